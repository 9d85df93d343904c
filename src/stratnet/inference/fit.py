"""What :func:`stratnet.infer` returns."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd
from numpy.typing import ArrayLike

from stratnet.core.arrays import Floats
from stratnet.network.network import Network


@dataclass(frozen=True, slots=True)
class Settings:
    """How a fit was made."""

    deviations: str
    """The set really used: ``all``, ``single`` or ``grid:M``."""
    automatic: bool
    """Whether ``auto`` chose it."""
    max_ties: int | str | None
    same: tuple[str, ...]
    correct: bool
    point: str
    bounds: tuple[tuple[float, float], ...]
    """Low and high for reciprocity, cycles and closure."""
    seed: int


@dataclass(frozen=True, slots=True, eq=False)
class SolutionSet:
    """Every (reciprocity, cycles, closure) that fits an actor best."""

    inequalities: Floats
    """Rows ``(a1, a2, a3, b)``, each meaning ``a . theta <= b``."""
    vertices: Floats
    rays: Floats
    """The directions in which the set is open."""

    def to_dict(self) -> dict[str, list[list[float]]]:
        raise NotImplementedError


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """Each actor's motives, as far as one network tells them."""

    network: Network
    settings: Settings

    def to_frame(self) -> pd.DataFrame:
        """One row an actor, indexed by `actor`, in network order; the other columns of actors.csv."""
        raise NotImplementedError

    def findings(self) -> list[str]:
        """Plain-language sentences, the most important first. They may name actors."""
        raise NotImplementedError

    def summary(self) -> str:
        """The findings as short text for a terminal."""
        raise NotImplementedError

    def best_deviations(self, actors: object = None) -> pd.DataFrame:
        """Indexed by `actor`: `drop` and `add` (tuples of labels) and `gain`, at the point estimate.

        `add` also lists weak ties raised to 1. Both are empty and gain is 0 when nothing gains.
        """
        raise NotImplementedError

    def solution_set(self, actor: object) -> SolutionSet:
        raise NotImplementedError

    def distance(self, actor: object, theta: ArrayLike) -> float | Floats:
        raise NotImplementedError
