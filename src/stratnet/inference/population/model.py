"""From networks and settings to a fitted population."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.logistic import Logistic, fit_logistic, independent_columns
from stratnet.core.parallel import Progress
from stratnet.core.prose import some
from stratnet.core.seeds import generator
from stratnet.formation.board import board_of, check_caps
from stratnet.formation.terms import MOTIVES
from stratnet.inference.population import tables
from stratnet.inference.population.choices import TERMS, Choices, choices_of, distinct, score_spread
from stratnet.inference.population.covariates import covariates_of, earlier_wave, own_terms
from stratnet.inference.population.pooling import pool
from stratnet.inference.population.result import Population, Settings, Verdict
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.network.pooling import pooled

_DEFAULT = (*MOTIVES, "cost", "quadratic_cost")
_MOST_KINDS = 20
_DENSE = (
    "Actors average over 40 ties and name over a fifth of those they could. In networks so dense, "
    "intervals for motives missed the truth in simulations, so there are none."
)


def population(
    networks: NetworkLike | Sequence[NetworkLike] | Mapping[str, NetworkLike],
    *,
    same: str | Sequence[str] = (),
    difference: str | Sequence[str] = (),
    covariates: Mapping[str, Any] | None = None,
    terms: str | Sequence[str] | None = None,
    shared: bool = False,
    previous: Any = None,
    max_ties: int | str | None = None,
    kinds: str | None = None,
    level: float = 0.9,
    seed: int = 0,
    progress: Progress | None = None,
) -> Population:
    """Estimate motives with intervals, letting each actor borrow strength from the others.

    Each tie has a logit probability in its marginal payoff, and each actor's tastes are drawn round
    a common mean.

    Args:
        networks: One network, or several in a list or by name.
        same: Attributes for which a shared value may make a tie likelier. Blanks never match.
        difference: Numeric attributes whose absolute difference may matter.
        covariates: Terms of your own, as matrices by name.
        terms: The network's own terms; by default the motives, ``cost`` and ``quadratic_cost``.
        shared: Give everyone the same coefficients, which with ergm's terms is its MPLE.
        previous: An earlier wave of each network, which adds a cost of change.
        kinds: An attribute whose values have mean tastes of their own.
    """
    if not 0 < level < 1:
        raise InputError(f"level must lie between 0 and 1, such as 0.9, not {level:g}.")
    generator(seed)
    net, notes = _joined(networks), list[str]()
    if net.weighted:
        net = replace(net, ties=csr_array(net.ties.ceil()))
        notes.append("The model takes ties as present or absent, so every tie counted as 1.")
    asked = terms.split(",") if isinstance(terms, str) else terms
    chosen = tuple(dict.fromkeys(name.strip() for name in asked)) if asked else None
    settings = Settings(
        _names(same),
        _names(difference),
        tuple(covariates or ()),
        chosen,
        shared,
        previous is not None,
        max_ties,
        kinds,
        level,
        seed,
    )
    listed = own_terms(net, covariates or {})
    if previous is not None:
        listed.append(earlier_wave(net, _joined(_like(previous, networks))))
    return _Model(net, settings, listed, notes, progress).fit()


def _names(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _several(networks: Any) -> bool:
    """Whether this is a collection of networks, and not the rows of one matrix."""
    return isinstance(networks, list | tuple) and not (
        networks and isinstance(networks[0], list | tuple) and np.ndim(networks[0]) == 1
    )


def _joined(networks: Any) -> Network:
    if _several(networks):
        networks = {str(number): each for number, each in enumerate(networks, 1)}
    if not isinstance(networks, dict):
        return as_network(networks)
    if not networks:
        raise InputError("Give at least one network.")
    each = {str(name): as_network(network) for name, network in networks.items()}
    return pooled(each) if len(each) > 1 else next(iter(each.values()))


def _like(previous: Any, networks: Any) -> Any:
    """Return the earlier waves under the names of the later ones."""
    sizes = [
        len(each) if _several(each) or isinstance(each, dict) else 1
        for each in (previous, networks)
    ]
    if sizes[0] != sizes[1]:
        raise InputError(
            f"There are {sizes[0]} earlier waves for {sizes[1]} networks. Give one each."
        )
    return (
        dict(zip(networks, previous, strict=True))
        if isinstance(networks, dict) and _several(previous)
        else previous
    )


class _Model:
    """The terms, which may be cut down to those that the network can tell apart."""

    def __init__(
        self,
        net: Network,
        settings: Settings,
        listed: list[Any],
        notes: list[str],
        progress: Progress | None,
    ) -> None:
        self.net, self.settings, self.notes, self.progress = net, settings, notes, progress
        extra = [
            *(f"same_{name}" for name in settings.same),
            *(f"difference_{name}" for name in settings.difference),
            *settings.covariates,
            *["change_cost"] * settings.previous,
        ]
        self.every = [*TERMS, *extra]
        if len(set(self.every)) < len(self.every):
            raise InputError(f"Two terms share a name, among {some(self.every, 30)}. Rename yours.")
        self.names = [*_own_terms(settings), *extra]
        self.covariates = covariates_of(net, settings.same, settings.difference, listed, notes)
        self.board = board_of(net, settings.max_ties)
        check_caps(net, self.board, np.flatnonzero(net.answered))
        self.swaps = False
        self.kinds, self.kind_names = self._kinds()

    def fit(self) -> Population:
        numbers = np.array([self.every.index(name) for name in self.names])
        choices = choices_of(self.board, self.covariates, numbers, self.progress)
        if self.swaps and "closure" in self.names:
            # Where out-degree is fixed, a new tie would replace one, and lose that one's triads.
            ties = np.diff(self.board.out_ptr).clip(1).repeat(np.diff(choices.ptr))
            choices.rows[:, self.names.index("closure")] *= 1 - (1 - choices.rows[:, -2]) / ties
        rows = distinct(choices.rows)
        if not rows[:, -2].any():
            return self._result("empty")
        if rows[:, -2].all():
            return self._with_equal_degrees() or self._result("complete")
        if not (told := independent_columns(rows[:, :-2])).all():
            lost = [name for name, kept in zip(self.names, told, strict=True) if not kept]
            self.notes.append(f"Left out, as constant or implied by the other terms: {some(lost)}.")
            self.names = [name for name in self.names if name not in lost]
            return self.fit()
        plain = fit_logistic(rows[:, :-2], rows[:, -2], rows[:, -1])
        if plain.separable:
            return self._with_equal_degrees() or self._result("separable")
        if self.settings.shared:
            return self._shared(
                plain, score_spread(self.board, self.covariates, numbers, plain.coefficients)
            )
        found, ties = self._pooled(choices, plain), rows[:, -2] @ rows[:, -1]
        if found.verdict == "fitted" and ties > max(40 * len(self.net), rows[:, -1].sum() / 5):
            return _withheld(found, _DENSE)
        return found

    def _shared(self, plain: Logistic, spread: Floats) -> Population:
        naive = np.linalg.inv(plain.information)
        variances = np.maximum((naive @ spread @ naive).diagonal(), naive.diagonal())
        terms = tables.terms(self.names, plain.coefficients, variances, self._width())
        return replace(self._result("fitted"), terms=terms)

    def _pooled(self, choices: Choices, plain: Logistic) -> Population:
        motives = [name for name in self.names if name in MOTIVES]
        if not motives or "cost" not in self.names:
            return self._result("separable")
        if plain.coefficients[self.names.index("cost")] <= 0 and (
            simpler := self._without_quadratic()
        ):
            return simpler
        fit = pool(choices, motives, plain.coefficients, self.kinds, self.progress)
        cost = self.names.index("cost") - len(motives)
        sureness = fit.parameters[cost] / np.sqrt(fit.covariance[cost, cost])
        if (sureness < 3 or not fit.converged) and (simpler := self._without_quadratic()):
            return simpler
        if not fit.converged:
            self.notes.append(
                "The fit did not settle, as happens when ties are nearly predictable."
            )
            return self._result("separable")
        if sureness < 2:
            self.notes.append(
                "Ties show no clear cost, so motives cannot be given in units of it. "
                "The terms give them on the logit scale."
            )
        scale = tables.Scale(
            fit, self.names, motives, self.kinds, self.net.answered, self._width(), sureness >= 2
        )
        return replace(
            self._result("fitted"),
            terms=scale.terms(),
            motives=scale.motives(),
            differences=scale.differences(self.kind_names),
            _actors=scale.actors(self.net.labels),
            _tastes=dict(zip(motives, fit.tastes.T, strict=True)),
            _taste_variances=dict(zip(motives, fit.variances.T, strict=True)),
        )

    def _with_equal_degrees(self) -> Population | None:
        """Fit a network whose out-degrees a cap or habit fixes, which hides what a tie costs."""
        degrees = np.diff(self.board.out_ptr)[self.board.answered]
        if np.ptp(degrees) > 1 and (degrees < self.board.cap[self.board.answered]).mean() > 0.5:
            return self._without_quadratic()
        self.swaps = not self.settings.shared
        simpler = self._without_cap() or self._without_quadratic()
        if not simpler or simpler.verdict != "fitted" or self.settings.shared:
            return simpler
        note = (
            "Out-degrees are all but fixed, so the cost of a tie is unknown. Motives rank the "
            "actors but are too small by an unknown factor, and get no intervals."
        )
        return _withheld(simpler, note)

    def _without_quadratic(self) -> Population | None:
        if "quadratic_cost" not in self.names or self.settings.terms:
            return None
        self.names.remove("quadratic_cost")
        simpler = self.fit()
        note = (
            "The quadratic cost was left out, since these ties cannot tell it from the linear one. "
            "That makes differences between actors look smaller than they are."
        )
        return (
            replace(simpler, notes=(*simpler.notes, note))
            if simpler.verdict == "fitted"
            else simpler
        )

    def _without_cap(self) -> Population | None:
        if self.settings.shared or not (np.diff(self.board.out_ptr) == self.board.cap).any():
            return None
        self.board = board_of(self.net)
        self.notes.append(
            "Too many actors are at the cap to fit it, so its pull is part of the cost."
        )
        return self.fit()

    def _kinds(self) -> tuple[Any, list[str]]:
        if (name := self.settings.kinds) is None:
            return np.zeros(len(self.net), np.int64), [""]
        if self.settings.shared:
            raise InputError("--kinds compares actors' own tastes, so it cannot go with --shared.")
        found, first, kinds = np.unique(
            self.net.codes(name), return_index=True, return_inverse=True
        )
        if len(found) > _MOST_KINDS:
            raise InputError(
                f"Column {name!r} has {len(found)} values. Use one with up to {_MOST_KINDS}."
            )
        values = self.net.column(name).iloc[first]
        return kinds, [
            str(v) if code >= 0 else "(blank)" for code, v in zip(found, values, strict=True)
        ]

    def _width(self) -> float:
        return tables.half_width(self.settings.level, int(self.net.answered.sum()))

    def _result(self, verdict: Verdict) -> Population:
        blank = tables.blank(self.names, self.net.labels, self.settings.shared)
        return Population(
            self.net, self.settings, verdict, tuple(self.notes), *blank, self.covariates, {}, {}
        )


def _withheld(fit: Population, why: str) -> Population:
    """Return a fit without its intervals, where they would not cover."""
    found = fit.terms, fit.motives, fit.differences, fit.to_frame()
    terms, motives, differences, actors = map(tables.without_intervals, found)
    notes = tuple(dict.fromkeys([*fit.notes, why]))
    return replace(
        fit, notes=notes, terms=terms, motives=motives, differences=differences, _actors=actors
    )


def _own_terms(settings: Settings) -> list[str]:
    """Return the network's terms; in a pooled model, the motives come first."""
    names = list(settings.terms or _DEFAULT)
    if unknown := [name for name in names if name not in TERMS]:
        raise InputError(f"There is no term {unknown[0]!r}. The terms are {some(TERMS, 9)}.")
    if settings.shared:
        return names
    if not set(names) & set(MOTIVES) or "edges" in names:
        raise InputError(f"Actors' own tastes are {some(MOTIVES)}. For ergm's terms, add --shared.")
    return sorted({*names, "cost"}, key=TERMS.index)
