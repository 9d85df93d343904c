"""What actors want, in either of the paper's parametrisations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats
from stratnet.core.checks import LARGEST, span
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.model.motives import TERMS
from stratnet.model.terms import MOTIVES

PerActor: TypeAlias = "float | Sequence[float] | Floats | Mapping[Any, float] | pd.Series[float]"
"""One number for everyone, one for each actor in the network's order, or one for each label."""

WEIGHTS = ("alpha", "beta", "gamma", "delta")
LEAST = {"alpha": 0, "beta": -LARGEST, "gamma": 1 / LARGEST, "delta": 0}
LEAST |= {term.name: max(term.least, -LARGEST) for term in TERMS}
_NEGLIGIBLE = 1e-30
"""A smaller taste counts as 0 in finding alpha and delta, whose powers would overflow."""


@dataclass(frozen=True, init=False, eq=False)
class Preferences:
    r"""The weights in :math:`V = \alpha\,\text{influence}(\delta) + \beta\,\text{closure} - \gamma\,\text{ties}`.

    Choices depend only on :math:`\theta = (\alpha\delta, \alpha\delta^2, \beta) / \gamma`, the
    tastes for reciprocity, cycles and closure; :meth:`from_motives` takes those instead.
    Each value is one number, a sequence in the network's order, or a mapping from labels.

    Parameters
    ----------
    alpha
        The weight of influence, 0 or more.
    beta
        The weight of closed triads. A broker's is negative.
    gamma
        The cost of a tie, at least 1e-12.
    delta
        The discount for each further step of a walk, 0 or more.

    Raises
    ------
    InputError
        If a value is out of its range.

    Examples
    --------
    >>> print(sn.Preferences(alpha={"Ann": 1, "Bo": 2}, beta=-0.5))
    alpha 1 to 2, beta -0.5, gamma 1, delta 0.5
    """  # noqa: E501

    given: Mapping[str, Floats | pd.Series[float]]

    def __init__(
        self, alpha: PerActor, beta: PerActor, gamma: PerActor = 1.0, delta: PerActor = 0.5
    ) -> None:
        self._set(alpha=alpha, beta=beta, gamma=gamma, delta=delta)

    @classmethod
    def from_motives(
        cls, reciprocity: PerActor = 0.0, cycles: PerActor = 0.0, closure: PerActor = 0.0
    ) -> Preferences:
        """Return the preferences with these tastes, in units of the cost of a tie.

        Parameters
        ----------
        reciprocity
            The gain if named back, 0 or more.
        cycles
            The gain from each path back, 0 or more.
        closure
            The gain from a closed triad. A broker's is negative.

        Returns
        -------
        Preferences

        Raises
        ------
        InputError
            If a value is out of its range.

        Examples
        --------
        >>> print(sn.Preferences.from_motives(reciprocity=1.2, closure=[-0.1, 0, 0.3]))
        reciprocity 1.2, cycles 0, closure -0.1 to 0.3
        """
        return cls.of({"reciprocity": reciprocity, "cycles": cycles, "closure": closure})

    @classmethod
    def of(cls, values: Mapping[str, Any], prefix: str = "") -> Preferences:
        """Return the preferences that one set of named values gives: the weights or the motives.

        Parameters
        ----------
        values
            ``alpha`` and ``beta``, perhaps with ``gamma`` and ``delta``, or any of the motives.
        prefix
            What an error puts before each name, as a command's options have it.

        Returns
        -------
        Preferences

        Raises
        ------
        InputError
            If the names are not one set, or a value is out of its range.

        Examples
        --------
        >>> print(sn.Preferences.of({"closure": 0.2}))
        reciprocity 0, cycles 0, closure 0.2
        """
        if {"alpha", "beta"} <= values.keys() <= {*WEIGHTS}:
            return cls(**values)
        if values and values.keys() <= {*MOTIVES}:
            preferences = cls.__new__(cls)
            preferences._set(**{name: values.get(name, 0.0) for name in MOTIVES})
            return preferences
        found = " ".join(prefix + name for name in values)
        alpha, beta, gamma, delta, *motives = (prefix + name for name in WEIGHTS + MOTIVES)
        raise InputError(
            (f"{found} is not one set of preferences. " if found else "No preferences were given. ")
            + f"Give {alpha} and {beta} (and perhaps {gamma} and {delta}), or any of "
            f"{some(motives)}{f', or {prefix}preferences FILE' if prefix else ''}."
        )

    def _set(self, **values: PerActor) -> None:
        object.__setattr__(self, "given", {name: _checked(name, v) for name, v in values.items()})

    def __str__(self) -> str:
        """Return each value, or its span where actors differ."""
        spans = {name: (np.min(value), np.max(value)) for name, value in self.given.items()}
        return ", ".join(
            f"{name} {low:.4g}" + (f" to {high:.4g}" if high > low else "")
            for name, (low, high) in spans.items()
        )

    def to_frame(
        self, actors: Sequence[str] | pd.Index[str], needed: Bools | None = None
    ) -> pd.DataFrame:
        r"""Return both parametrisations for these actors.

        From motives, :math:`\gamma = 1`, :math:`\delta = \theta_2 / \theta_1` (which may exceed 1)
        and :math:`\alpha = \theta_1^2 / \theta_2`. Both are NaN when either taste is 0.

        Parameters
        ----------
        actors
            Their labels.
        needed
            Marks the actors who must have been given values; by default, all.

        Returns
        -------
        pandas.DataFrame
            The four weights and the motives, by actor.

        Raises
        ------
        InputError
            If an actor who is needed has no value.

        Examples
        --------
        >>> sn.Preferences(alpha=2, beta=0.1).to_frame(["Ann"]).reciprocity.to_dict()
        {'Ann': 1.0}
        """
        index = pd.Index(actors, name="actor")
        v = {name: _aligned(name, value, index, needed) for name, value in self.given.items()}
        if "alpha" in v:
            v["reciprocity"] = v["alpha"] * v["delta"] / v["gamma"]
            v["cycles"], v["closure"] = v["reciprocity"] * v["delta"], v["beta"] / v["gamma"]
            _check_implied(v)
        else:
            both = np.minimum(v["reciprocity"], v["cycles"]) > _NEGLIGIBLE
            known = np.where(both, v["reciprocity"], np.nan)
            v["delta"] = v["cycles"] / known
            v["alpha"], v["beta"] = known / v["delta"], v["closure"]
            v["gamma"] = np.ones(len(index))
        return pd.DataFrame({name: v.get(name, 0.0) for name in WEIGHTS + MOTIVES}, index)


def _checked(name: str, value: PerActor) -> Floats | pd.Series[float]:
    labelled = pd.Series(value) if isinstance(value, Mapping | pd.Series) else None
    if labelled is not None and labelled.index.dtype != "str":
        labelled = labelled.rename(str)
    try:
        numbers = np.array(value if labelled is None else labelled, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a number, or one for each actor ({error}).") from None
    least = LEAST[name]
    if (bad := np.flatnonzero(~((numbers >= least) & (numbers <= LARGEST)))).size:
        whose = "" if labelled is None else f" for actor {labelled.index[bad[0]]!r}"
        raise InputError(
            f"{name} must be a number {span(least, LARGEST)}, but it is "
            f"{numbers.flat[bad[0]]:g}{whose}."
        )
    if labelled is None:
        return numbers
    if labelled.index.has_duplicates:
        twice = labelled.index[labelled.index.duplicated()][0]
        raise InputError(f"{name} is given twice for actor {twice!r}. Keep one.")
    return pd.Series(numbers, labelled.index)


def _check_implied(values: Mapping[str, Floats]) -> None:
    for name in MOTIVES:
        if (most := np.nan_to_num(abs(np.asarray(values.get(name, 0)))).max(initial=0)) > LARGEST:
            raise InputError(
                f"alpha, beta, gamma and delta make {name} worth {most:.3g} ties, but it must be "
                f"{span(LEAST[name], LARGEST)}. Lower the others, or raise gamma."
            )


def _aligned(
    name: str, value: Floats | pd.Series[float], actors: pd.Index[str], needed: Bools | None
) -> Floats:
    if isinstance(value, pd.Series):
        asked = actors if needed is None else actors[needed]
        if len(missing := asked.difference(value.index, sort=False)):
            more = f" and {len(missing) - 1} more" if len(missing) > 1 else ""
            raise InputError(
                f"{name} is missing for actor {missing[0]!r}{more}. Give every actor's."
            )
        return np.asarray(value.reindex(actors), np.float64)
    if value.shape not in ((), (len(actors),)):
        raise InputError(f"{name} has {value.size} values for {len(actors)} actors. Give one each.")
    return np.broadcast_to(value, len(actors))
