"""What :func:`stratnet.infer` returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import exp, inf, log

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import InputError
from stratnet.core.interrupts import between_kernels
from stratnet.core.parallel import Progress
from stratnet.core.results import Result
from stratnet.formation.best_response.diagram import TOLERANCE
from stratnet.inference.individual.loss import DIM, loss_at
from stratnet.inference.individual.polyhedron import SCALE
from stratnet.inference.individual.rowwise import WholeRows
from stratnet.inference.individual.single import SingleTies
from stratnet.io.output import FORMAT_VERSION, PathLike, write_json
from stratnet.model.preferences import Preferences
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.network.network import Network

Deviations = WholeRows | SingleTies
"""The alternative rows that each actor is compared with. Both have the same methods."""
_LISTED_WHOLE = 1 << 16


@dataclass(frozen=True, slots=True)
class InferenceSettings:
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

    def __contains__(self, theta: ArrayLike) -> bool:
        """Whether a point meets every inequality, up to rounding."""
        return bool((self.inequalities @ np.append(np.asarray(theta, float), -1) <= 1e-8).all())

    def to_dict(self) -> dict[str, list[list[float]]]:
        return {name: getattr(self, name).tolist() for name in ("inequalities", "vertices", "rays")}


@dataclass(eq=False)
class ChanceTests:
    """The tests of one fit, which run once, when they are first read."""

    run: Callable[..., pd.DataFrame] | pd.DataFrame

    def table(self, progress: Progress | None = None) -> pd.DataFrame:
        if not isinstance(self.run, pd.DataFrame):
            self.run = self.run(progress=progress)
        return self.run


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Result):
    """Each actor's motives, as far as one network tells them."""

    topic = "fit"

    network: Network
    settings: InferenceSettings
    _table: pd.DataFrame
    """The columns that need no chance test."""
    _deviations: Deviations
    _sorted_labels: pd.Index[str]
    _twin: Ints
    """By sorted row, the one that was solved in its place."""
    _chance: ChanceTests

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each actor, with the columns of ``actors.csv``."""
        table, tests = self._table.copy(), self._chance.table().set_axis(self._table.index)

        def insert(name: str, values: pd.Series, after: str) -> None:
            table.insert(list(table).index(after) + 1, name, values.array)

        for name in PAPER_MOTIVES:
            insert(f"{name}_p", tests[f"{name}_p"], f"{name}_high")
        answered, verdict = table["reason"] != "no answer", tests["chance"]
        agrees = table["leaning"].map({"closure": "more", "brokerage": "fewer", "none": ""})
        insert("chance", verdict, "leaning")
        insert("triads", tests["triads"].where(answered), "chance")
        insert("expected_triads", tests["expected_triads"].where(answered), "triads")
        insert("beyond_chance", agrees == verdict, "expected_triads")
        return table

    def __repr__(self) -> str:
        return f"<Fit of {len(self._table):,} actors, deviations {self.settings.deviations}>"

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(max_rows=60, float_format="{:.3g}".format)

    def preferences(self) -> Preferences:
        """Return each estimated actor's point, which is one of many that may fit as well."""
        points = self._table[list(PAPER_MOTIVES)].dropna()
        return Preferences.from_motives(*(points[name] for name in PAPER_MOTIVES))

    def solution_set(self, actor: object) -> SolutionSet:
        """Return all the points that reach the actor's least loss.

        Parameters
        ----------
        actor : label
            An actor that was estimated.

        Returns
        -------
        SolutionSet
            A polyhedron, by its inequalities and by its vertices and rays.

        Raises
        ------
        InputError
            If the actor has no estimate.

        Examples
        --------
        >>> fit = sn.infer([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
        >>> (1, 0, 0) in fit.solution_set(1), (0.5, 0, 0) in fit.solution_set(1)
        (True, False)
        """
        return _solution_set(*self._deviations.minimisers(int(self._twin[self._row(actor)])))

    def distance(self, actor: object, theta: ArrayLike) -> float | Floats:
        r"""Return :math:`\sqrt{\text{loss} / |D|}` at a point, or at each of an array of points.

        Parameters
        ----------
        actor : label
            An actor that was estimated.
        theta : array_like
            Reciprocity, cycles and closure, along the last axis.

        Returns
        -------
        float or ndarray
            The root mean square of what the deviations :math:`D` gain; 0 if none does.

        Raises
        ------
        InputError
            If the actor has no estimate, or a point is not three finite numbers.

        Examples
        --------
        >>> fit = sn.infer([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
        >>> fit.distance(1, [(1, 0, 0), (0, 0, 0)]).round(3).tolist()
        [0.0, 0.5]
        """
        points = np.array(theta, dtype=float, order="C")
        if points.shape[-1:] != (DIM,) or not np.isfinite(points).all():
            raise InputError("theta must be three finite numbers: reciprocity, cycles, closure.")
        i, flat = self._row(actor), points.reshape(-1, DIM)
        size = max(self._deviations.size(i), 1)
        if size <= _LISTED_WHOLE:
            rows = self._deviations.rows(i, np.zeros(DIM), -inf)
            losses = [loss_at(rows, at) for at in flat]
        else:
            losses = [loss_at(self._deviations.rows(i, at, TOLERANCE), at) for at in flat]
        distances = np.sqrt(losses).reshape(points.shape[:-1]) * exp(-log(size) / 2)
        return distances if points.ndim > 1 else float(distances)

    def best_deviations(self, actors: Iterable[object] | None = None) -> pd.DataFrame:
        """Return the change that would gain each actor most at its point estimate.

        Parameters
        ----------
        actors : iterable, optional
            Labels; by default those of the fit.

        Returns
        -------
        DataFrame
            The ``gain``, and ``drop`` and ``add`` as tuples of labels, ``add`` including weak ties
            raised to 1. Both are empty when nothing gains. Of equal changes, one is given.

        Raises
        ------
        InputError
            If an actor who answered was not estimated.

        Examples
        --------
        >>> fit = sn.infer([[0, 1, 0], [1, 0, 0], [0, 0, 0]])
        >>> fit.best_deviations([1]).to_dict("records")
        [{'drop': (), 'add': (), 'gain': 0.0}]
        """
        labels = self._table.index if actors is None else pd.Index(map(str, actors), name="actor")
        records: list[tuple[tuple[str, ...], tuple[str, ...], float]] = []
        for label in labels:
            if self.network.answered[self.network.position(label)]:
                i = self._row(label)
                theta = np.array([self._table.at[label, name] for name in PAPER_MOTIVES], float)
                targets, change, gain = self._deviations.best(i, theta)
                named = self._sorted_labels[targets].to_numpy()
                drop, add = sorted(named[change < 0]), sorted(named[change > 0])
                records.append((tuple(drop), tuple(add), gain))
            else:
                records.append(((), (), np.nan))
        return pd.DataFrame(records, labels, columns=["drop", "add", "gain"])

    def _row(self, actor: object) -> int:
        if not self.network.answered[self.network.position(actor)]:
            raise InputError(f"Actor {str(actor)!r} did not answer, and so has no estimate.")
        if str(actor) not in self._table.index:
            raise InputError(f"Actor {str(actor)!r} was not estimated. Include it in actors=.")
        return int(self._sorted_labels.get_loc(str(actor)))  # type: ignore[arg-type]


def _solution_set(corners: Floats, planes: Floats) -> SolutionSet:
    vertices, rays = corners[corners[:, SCALE] > 0], corners[corners[:, SCALE] == 0]
    binding = planes[(planes @ vertices.T > -TOLERANCE).any(axis=1)] * [1, 1, 1, -1]
    parts = binding, vertices[:, :DIM] / vertices[:, SCALE:], rays[:, :DIM]
    return SolutionSet(*map(_sorted_rows, parts))


def _sorted_rows(table: Floats) -> Floats:
    """Round the rows and drop repeats. On so few, ``np.unique`` takes ten times as long."""
    rows = sorted(set(map(tuple, (table.round(12) + 0.0).tolist())))
    return np.array(rows, float).reshape(-1, table.shape[1])


def estimates_of(fit: Fit) -> pd.DataFrame:
    """Return the table without the chance tests' columns, and so without running those tests."""
    return fit._table.copy()


def write_solution_sets(fit: Fit, path: PathLike, progress: Progress | None = None) -> None:
    """Write the solution set of every estimated actor as JSON."""
    estimated = fit._table["loss"].dropna().index
    twins, places = np.unique(
        fit._twin[fit._sorted_labels.get_indexer(estimated)], return_inverse=True
    )
    listed = []
    with between_kernels(progress) as report:
        for i in twins.tolist():
            listed.append(_solution_set(*fit._deviations.minimisers(i)).to_dict())
            report("Listing solution sets", len(listed), len(twins))
    sets = {actor: listed[at] for actor, at in zip(estimated, places, strict=True)}
    write_json(path, {"format_version": FORMAT_VERSION, "actors": sets}, indent=None)
