"""Run a network forward with and without a change, and compare the two."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from inspect import signature
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.checks import amount, check_memory, whole
from stratnet.core.errors import InputError
from stratnet.core.interrupts import between_kernels
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.prose import some
from stratnet.core.seeds import generator
from stratnet.formation.dynamics import Formation, form
from stratnet.inference.individual.estimate import estimate
from stratnet.inference.individual.fit import Fit
from stratnet.inference.population.result import Population
from stratnet.model.covariates import covariates_of
from stratnet.model.game import variants_of
from stratnet.model.preferences import Preferences
from stratnet.model.terms import MOTIVES, PAPER_MOTIVES
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.network.order import canonical_order
from stratnet.scenarios.departure import Departure, departure
from stratnet.scenarios.draws import draw_points, least_habit, with_habit
from stratnet.scenarios.result import WhatIf, WhatIfSettings

_SMALL, _MANY_DRAWS, _FEW_DRAWS, _MOST_DRAWS = 200, 50, 20, 10_000
_BARE_DRAWS = 10
"""Runs without habits can fill the whole network, which is slow, so few draws get one, and none
after one that ends unsettled."""
_NUDGE = 1e-5
"""The least move of the cost, which shows the changes that rest on exact indifference."""
_TIE_BREAK = 1e-10
"""At the least habit an actor is indifferent about some ties. This much more, which is above
rounding but too little to move for, settles those in favour of the observed row."""
_POINTS, _ORDERS = 101, 102
"""The random streams."""
_IN_UNITS_OF_COST = ("quadratic_cost", "change_cost", "same_bonus", "pair_bonus")
_FOR_A_POPULATION = ("source", "remove", "seed", "progress")


@overload
def what_if(
    source: Population,
    *,
    remove: object | Iterable[object],
    seed: int = ...,
    progress: Progress | None = ...,
) -> Departure: ...


@overload
def what_if(
    source: Fit | NetworkLike,
    *,
    remove: object | Iterable[object] = ...,
    cost: float = ...,
    draws: int | None = ...,
    bound: float = ...,
    habit: bool = ...,
    preferences: Preferences | None = ...,
    dynamics: Literal["auto", "best", "logit", "pairwise"] = ...,
    noise: float = ...,
    rounds: int | None = ...,
    seed: int = ...,
    progress: Progress | None = ...,
    max_ties: int | str | None = ...,
    quadratic_cost: float | None = ...,
    change_cost: float | None = ...,
    same: str | None = ...,
    same_bonus: float | None = ...,
    pair_bonus: Any = ...,
    groups: str | None = ...,
) -> WhatIf: ...


def what_if(
    source: Population | Fit | NetworkLike,
    *,
    remove: object | Iterable[object] = (),
    cost: float = 1.0,
    draws: int | None = None,
    bound: float = 1.0,
    habit: bool = True,
    preferences: Preferences | None = None,
    dynamics: Literal["auto", "best", "logit", "pairwise"] = "auto",
    noise: float = 0.0,
    rounds: int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    max_ties: int | str | None = None,
    quadratic_cost: float | None = None,
    change_cost: float | None = None,
    same: str | None = None,
    same_bonus: float | None = None,
    pair_bonus: Any = None,
    groups: str | None = None,
) -> Departure | WhatIf:
    """Say what follows if actors leave, or if the cost of a tie changes.

    For a population fit, find who loses a tie, who is cut off, and whom each would most likely
    name next. That takes only ``remove`` and ``progress``, and does not depend on ``seed``.

    For anything else, find the same losses and then what the best-response game implies, which is
    not a prediction. Each draw takes a point from every actor's solution set and an order of
    moves, and runs :func:`stratnet.form` from the observed network with the change and without it.

    Parameters
    ----------
    source : Population, Fit or network
        A result of :func:`stratnet.population` or :func:`stratnet.infer`, or a network for the
        latter to fit.
    remove : label or iterable of labels
        The actors who leave.
    cost : float
        The new cost of a tie, as a multiple of the present one, from 0.001 to 1,000.
    draws : int, optional
        At most 10,000. The default is 50, and 20 above 200 actors.
    bound : float
        How far past its vertices an open solution set is followed.
    habit : bool
        Give each actor the least attachment to its observed ties that makes them a best response,
        so that the unchanged run stays where it starts.
    preferences : Preferences, optional
        Known preferences, in place of inferred ones. No habit is added to them, and draws differ
        only in the run's seed.
    dynamics, noise, rounds
        How actors revise their ties, and for how long, as in :func:`stratnet.form`.
    seed : int
        Decides the points and the orders of moves.
    progress : callable, optional
        Called with a stage's name, the work done and its total.
    max_ties : int or str, optional
        The most ties that an actor may hold, or the attribute that says so. By default a fit's cap
        is kept.
    quadratic_cost, change_cost, same, same_bonus, pair_bonus, groups : optional
        Variants of the game, as in :func:`stratnet.form`, in units of the present cost of a tie.
        They need ``habit=False`` or ``preferences``.

    Returns
    -------
    Departure or WhatIf
        For a population, a ``Departure``, whose ``to_frame()`` lists the actors affected.
        Otherwise a ``WhatIf``: ``losses`` lists those actors, ``to_frame()`` the ties that the game
        changes, and ``draws`` each draw's totals.

    Raises
    ------
    InputError
        If nothing would change, an actor is unknown, a setting is out of range, or habits are
        combined with a variant that was not fitted. For a population, also if it has no estimate
        or has ergm's terms, or if a setting of the game is given.

    References
    ----------
    Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social
    networks. *Nature Communications* 10, 5507. Habits are not part of the paper.

    Examples
    --------
    >>> trio = [[0, 1, 1, 0], [1, 0, 1, 0], [1, 1, 0, 0], [0, 0, 0, 0]]
    >>> network = sn.Network.from_matrix(trio, ["Ann", "Bo", "Cy", "Di"])
    >>> wants = sn.Preferences.from_motives(reciprocity=0.8, closure=0.3)
    >>> result = sn.what_if(network, remove="Ann", preferences=wants, draws=3)
    >>> result.to_frame()[["source", "target", "lost"]]
      source target  lost
    0     Bo     Cy   1.0
    1     Cy     Bo   1.0
    >>> departure = sn.what_if(sn.population(sn.datasets.sampson()), remove="Peter")
    >>> departure.to_frame().loc["Louis", ["lost_out", "out_ties", "candidates"]].tolist()
    [1, 4, 12]
    """
    if isinstance(source, Population):
        _refuse_game_settings(locals())
        return departure(source, _leavers(source.network, remove), progress)
    net = source.network if isinstance(source, Fit) else as_network(source)
    gone = _leavers(net, remove)
    if draws is None:
        draws = _MANY_DRAWS if len(net) <= _SMALL else _FEW_DRAWS
    given = variants_of(max_ties, quadratic_cost, change_cost, same, same_bonus, pair_bonus)
    variants = {**given} if groups is None else {**given, "groups": groups}
    settings = WhatIfSettings(gone, cost, draws, bound, habit and not preferences, seed, variants)
    _check(settings)
    check_memory(0 if preferences else 8 * len(MOTIVES) * draws * len(net), "draws")
    if preferences and not isinstance(preferences, Preferences):
        raise InputError("preferences must be a stratnet.Preferences. Pass a fit as the source.")
    _check_amounts(net, settings, preferences)
    fit = None
    if not preferences:
        infer = partial(estimate, max_ties=max_ties, progress=progress, plans=("response",))
        fit = source if isinstance(source, Fit) else infer(net)
        if max_ties is None and fit.settings.max_ties is not None:
            settings = replace(settings, variants={**variants, "max_ties": fit.settings.max_ties})
    run = partial(form, dynamics=dynamics, noise=noise, rounds=rounds)
    runs = _draws(net, fit, settings, preferences, run, progress)
    return _gather(net, fit, settings, runs, progress)


def _leavers(net: Network, remove: object) -> tuple[str, ...]:
    return tuple(net.labels[net.positions(() if remove is None else remove)])


def _refuse_game_settings(arguments: dict[str, Any]) -> None:
    given = [
        option(name)
        for name, each in signature(what_if).parameters.items()
        if name not in _FOR_A_POPULATION and not np.array_equal(arguments[name], each.default)
    ]
    if given:
        raise InputError(
            f"Only the best-response what-if takes {some(given)}; a population's says what follows "
            f"when actors leave. Give just {option('remove')}, or pass the network in place of "
            "the population fit."
        )


def _check(settings: WhatIfSettings) -> None:
    amount("cost", settings.cost, 1e-3, 1e3)
    amount("bound", settings.bound, 1e-3, 1e3)
    whole("draws", settings.draws, 1, _MOST_DRAWS)
    if not settings.remove and settings.cost == 1:
        raise InputError(
            f"Nothing would change. Name an actor with {option('remove')}, or give a "
            f"{option('cost')} other than 1 (1.2 makes each tie a fifth dearer)."
        )
    if settings.habit and (others := sorted(settings.variants.keys() - {"max_ties"})):
        raise InputError(
            f"Habits are measured under the payoff that was fitted, which has no {others[0]}. "
            f"Leave that out, or turn habits off with {option('habit', False)}."
        )


def _check_amounts(net: Network, settings: WhatIfSettings, known: Preferences | None) -> None:
    """Refuse before any work a cost that would take an amount, in its units, past the limit."""
    given = {name: settings.variants.get(name, 0) for name in _IN_UNITS_OF_COST}
    if "pair_bonus" in settings.variants:
        listed = {"pair_bonus": given["pair_bonus"]}
        bonuses = covariates_of(net, np.arange(len(net)), listed=listed).listed
        given["pair_bonus"] = float(abs(bonuses).max(initial=0))

    def check(cost: float) -> None:
        for name, value in given.items():
            amount(name, amount(name, value) * (1 / cost))
        if known:
            _dearer(known, cost).to_frame(net.labels, net.answered)

    check(1.0)
    try:
        check(settings.cost)
    except InputError as error:
        raise InputError(
            f"At the new cost of a tie, {error} Give a {option('cost')} nearer 1, or less extreme "
            "amounts."
        ) from None


def _drawn(fit: Fit, settings: WhatIfSettings, progress: Progress | None) -> Floats:
    """Return draws x actors x motives, with zeros for non-respondents and for terms not fitted."""
    net, rng = fit.network, generator(settings.seed, _POINTS)
    points = np.zeros((settings.draws, len(net), len(MOTIVES)))
    with between_kernels(progress) as report:
        for done, i in enumerate(canonical_order(net), 1):
            if net.answered[i]:
                fits = fit.solution_set(net.labels[i])
                drawn = draw_points(fits, settings.draws, settings.bound, rng)
                points[:, i, : len(PAPER_MOTIVES)] = drawn
            report("Drawing motives", done, len(net))
    return points


_Draw = tuple[dict[str, Formation], Floats]
"""One draw's runs by name, and its habits."""


def _draws(
    net: Network,
    fit: Fit | None,
    settings: WhatIfSettings,
    known: Preferences | None,
    run: partial[Formation],
    progress: Progress | None,
) -> Iterator[_Draw]:
    """Yield the runs of each draw. The first has the seed itself, as a lone run would."""
    start = replace(net, ties=net.ties.sign()) if settings.habit else net
    cap, none = settings.variants.get("max_ties"), np.zeros(len(net))
    # A row that gains at one minimiser gains as much at all, if the fit compared these very rows.
    alike = fit and (fit.settings.deviations, fit.settings.max_ties) == ("all", cap)
    shape = settings.draws, len(net), len(MOTIVES)
    points = _drawn(fit, settings, progress) if fit else np.broadcast_to(0.0, shape)
    seeds = generator(settings.seed, _ORDERS).integers(2**31, size=len(points) - 1).tolist()
    habit, k, bare = none, 0, settings.habit and len(net) <= _SMALL

    def report(stage: str, done: int, total: int) -> None:
        if progress:
            progress(f"Simulation {k + 1:,} of {settings.draws:,}, {stage.lower()}", done, total)

    def play(theta: Floats, seed: int, habit: Floats, cost: float, gone: Any = ()) -> Formation:
        game = with_habit(start, theta, habit, cost)
        for name, value in settings.variants.items():
            game[name] = value * (1 / cost) if name in _IN_UNITS_OF_COST and cost != 1 else value
        if known:
            game["preferences"] = _dearer(known, cost)
        return run(start=start, remove=gone, seed=seed, progress=report, **game)

    for k, (theta, seed) in enumerate(zip(points, [settings.seed, *seeds], strict=True)):
        if settings.habit and (k == 0 or not alike or net.weighted):
            habit = least_habit(start, theta, cap, report)
        held = habit + _TIE_BREAK if settings.habit else none
        runs = {
            "unchanged": play(theta, seed, held, 1.0),
            "changed": play(theta, seed, held, settings.cost, settings.remove),
        }
        if bare and k < _BARE_DRAWS:
            runs["bare"] = play(theta, seed, none, 1.0)
            bare = runs["bare"].outcome != "unsettled"
        if settings.habit:
            more = held + WhatIf.MORE_HABIT
            runs["stubborn"] = play(theta, seed, more, settings.cost, settings.remove)
        if fit and settings.cost != 1:
            runs["nudged"] = play(theta, seed, held, 1 + _NUDGE * np.sign(settings.cost - 1))
        yield runs, habit


def _dearer(preferences: Preferences, cost: float) -> Preferences:
    given: dict[str, Any] = dict(preferences.given)
    if "gamma" in given:
        return Preferences.of(given | {"gamma": given["gamma"] * cost})
    return Preferences.of({name: value / cost for name, value in given.items()})


def _gather(
    net: Network,
    fit: Fit | None,
    settings: WhatIfSettings,
    draws: Iterator[_Draw],
    progress: Progress | None,
) -> WhatIf:
    """Tally the draws as they come, keeping only the first one's networks."""
    observed, gone = _pairs(net, net), net.labels.isin(settings.remove)
    tally = pd.DataFrame({"gained": [], "lost": [], "robust": []}, np.zeros(0, np.int64))
    rows, habits = [], np.zeros(len(net))
    for k, (runs, habit) in enumerate(draws):
        if k == 0:
            first = runs["unchanged"], runs["changed"]
        ends = {name: _pairs(net, run.network) for name, run in runs.items()}
        changes = _changes(ends, gone)
        tally = tally.add(changes[list(tally)], fill_value=0)
        counts = changes.drop(columns="robust").sum().to_dict()
        for run, column in (("unchanged", "drift"), ("bare", "drift_without_habit")):
            if run in ends:
                counts[column] = len(np.setxor1d(ends[run], observed))
        rows.append(counts | {name: runs[name].outcome for name in ("unchanged", "changed")})
        habits += habit / settings.draws
        if progress:
            progress("Simulations", k + 1, settings.draws)
    totals = pd.DataFrame(rows, pd.RangeIndex(1, len(rows) + 1, name="draw"))
    ties = _ties(net, observed, tally / settings.draws)
    return WhatIf(net, fit, settings, totals, pd.Series(habits, net.labels), *first, ties)


def _changes(ends: dict[str, Ints], gone: Bools) -> pd.DataFrame:
    """Return the ties that one draw changes, and whether its side runs change them too."""
    i, j = np.divmod(ends["unchanged"], len(gone))
    before = ends["unchanged"][~gone[i] & ~gone[j]]  # The ties of those who leave are no finding.
    pairs = np.setxor1d(ends["changed"], before)
    lost = np.isin(pairs, before)
    columns = {"gained": ~lost, "lost": lost}
    for run, column in (("stubborn", "with_more_habit"), ("nudged", "knife_edge")):
        if run in ends:
            columns[column] = np.isin(pairs, ends[run]) != lost
    robust = columns.get("with_more_habit", True) & ~columns.get("knife_edge", np.False_)
    return pd.DataFrame({**columns, "robust": robust}, pairs, dtype=np.int64)


def _pairs(full: Network, part: Network) -> Ints:
    """Return each tie of ``part`` as ``sender * N + receiver``, in the rows of ``full``."""
    rows = full.labels.get_indexer(part.labels).astype(np.int64)
    i, j = part.ties.nonzero()
    return np.asarray(rows[i] * len(full) + rows[j])


def _ties(net: Network, observed: Ints, shares: pd.DataFrame) -> pd.DataFrame:
    pairs = shares.index.to_numpy(np.int64)
    i, j = np.divmod(pairs, len(net))
    ends = {"source": net.labels[i], "target": net.labels[j], "observed": np.isin(pairs, observed)}
    table = pd.DataFrame(ends).join(shares.reset_index(drop=True))
    table["top"] = table[["gained", "lost"]].max(axis=1)
    table["firm"] = table[["top", "robust"]].min(axis=1) >= WhatIf.FIRM
    keys, ascending = ["robust", "top", "source", "target"], [False, False, True, True]
    return table.sort_values(keys, ascending=ascending, ignore_index=True).drop(columns="top")
