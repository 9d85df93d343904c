"""The estimator of Pagan and Dörfler (2019), from a network to a fit."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Ints
from stratnet.core.checks import any_seed, names
from stratnet.core.errors import InputError, LimitError
from stratnet.core.kernel_plans import prepare
from stratnet.core.parallel import Progress, in_batches
from stratnet.core.seeds import generator
from stratnet.formation.best_response.diagram import TOLERANCE
from stratnet.inference.individual.correction import correct_bias
from stratnet.inference.individual.fit import ChanceTests, Deviations, Fit, InferenceSettings
from stratnet.inference.individual.foresight import hopeless
from stratnet.inference.individual.loss import DIM
from stratnet.inference.individual.polyhedron import Estimates
from stratnet.inference.individual.rowwise import WholeRows
from stratnet.inference.individual.single import SingleTies
from stratnet.inference.individual.twins import first_twins
from stratnet.inference.permutation import chance_tests
from stratnet.model.adjacency import Adjacency, adjacency_of, check_caps
from stratnet.model.motives import TERMS
from stratnet.model.terms import CLOSURE, PAPER_MOTIVES
from stratnet.network.network import Network, NetworkLike, as_network
from stratnet.network.order import canonical_order

Interval: TypeAlias = Sequence[float | None]

_AUTO_STEPS = 4e9
_MOST_LEVELS = 21


def infer(
    network: NetworkLike,
    *,
    deviations: str = "auto",
    max_ties: int | str | None = None,
    same: str | Sequence[str] = (),
    correct: bool = False,
    actors: Iterable[object] | None = None,
    bounds: Sequence[Interval] | Mapping[str, Interval] | None = None,
    point: Literal["smallest", "largest"] = "smallest",
    seed: int = 0,
    progress: Progress | None = None,
) -> Fit:
    r"""Find the motives under which each actor's ties come closest to a best response.

    With :math:`e` the gain from switching to another row of ties, this minimises
    :math:`\sum \max(0, e)^2` over a set of such rows, and tests each actor against chance.

    Parameters
    ----------
    network : Network, or anything that converts to one
        Who names whom.
    deviations : str
        ``all`` 0/1 rows, ``single`` ties, ``grid:M`` strengths, or ``auto``, which is ``all`` if
        that fits a fixed number of steps and otherwise ``single``.
    max_ties : int or str, optional
        The most ties that an actor could name, or the attribute that holds it.
    same : str or sequence of str
        Attributes within whose values the chance tests shuffle ties.
    correct : bool
        Add the paper's bias correction and intervals.
    actors : iterable, optional
        The labels to estimate; everyone by default.
    bounds : sequence or mapping, optional
        (low, high) for reciprocity, cycles and closure, in that order or by name.
    point : {"smallest", "largest"}
        Which member of each solution set to show, by Euclidean norm.
    seed : int
        Fixes the chance tests and the intervals.
    progress : callable, optional
        Called with the name of a stage, the units done and the units in all.

    Returns
    -------
    Fit
        Each actor's point, ranges and test against chance.

    Raises
    ------
    InputError
        If a setting is not valid, an actor has more ties than its cap, or the largest member of
        an open set is asked for.
    LimitError
        If the deviations asked for are too many to search.

    References
    ----------
    Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social
    networks. *Nature Communications* 10, 5507.

    Examples
    --------
    Two actors who name each other must value being named back at the cost of a tie, or more.

    >>> fit = sn.infer([[0, 1, 0], [1, 0, 0], [0, 0, 0]], bounds={"cycles": (0, 0)})
    >>> fit.to_frame().loc["1", ["reciprocity_low", "reciprocity_high"]].astype(float).tolist()
    [1.0, inf]
    """
    net, same, limits = as_network(network), names(same), _limits(bounds)
    if point not in ("smallest", "largest"):
        raise InputError(f"point must be 'smallest' or 'largest', not {point!r}.")
    for name in same:
        net.column(name)
    asked = InferenceSettings(
        deviations, deviations == "auto", max_ties, same, correct, point, limits, seed
    )
    fit = _fit(net, asked, actors, progress, "chance")
    fit._chance.table(progress)
    return fit


def estimate(
    network: Network,
    *,
    deviations: str = "auto",
    max_ties: int | str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    plans: Sequence[str] = (),
) -> Fit:
    """Return the fit of :func:`infer`, but leave the chance tests until something reads them."""
    asked = InferenceSettings(
        deviations, deviations == "auto", max_ties, (), False, "smallest", _limits(None), seed
    )
    return _fit(network, asked, None, progress, *plans)


def _fit(
    net: Network,
    asked: InferenceSettings,
    actors: Iterable[object] | None,
    progress: Progress | None,
    *plans: str,
) -> Fit:
    """Estimate the actors. ``plans`` names other kernels to compile alongside."""
    any_seed(asked.seed)
    order = canonical_order(net)
    sorted_net = net.take(order)
    adj = adjacency_of(sorted_net, asked.max_ties)
    rows = np.argsort(order)[net.positions(actors)]
    check_caps(sorted_net, adj, rows)
    answered, twin = pd.unique(rows[adj.answered[rows]]), first_twins(sorted_net, adj)
    distinct = pd.unique(twin[answered])  # No two threads may write one row.
    used = _deviations(asked.deviations, adj, np.array(asked.bounds), answered)
    prepare(*plans, "single" if isinstance(used, SingleTies) else "exact")
    try:
        everyone = used.solve(distinct, asked.point == "largest", progress)
    except LimitError:
        if not asked.automatic:
            raise
        used = SingleTies(adj, used.bounds)
        everyone = used.solve(distinct, asked.point == "largest", progress)
    loss, distance, *motives = (field[twin[rows]] for field in everyone)
    tidy = (np.where(abs(values) < TOLERANCE, 0.0, values.round(12)) for values in motives)
    solved = Estimates(loss, distance, *tidy)
    if asked.point == "largest" and np.isinf(solved.high - solved.low).any():
        raise InputError("An open solution set has no largest member. Give finite bounds.")

    columns = _columns(sorted_net, adj, rows, solved)
    if asked.correct:
        columns |= _corrections(used, rows, solved.point, asked.seed, progress)
    table = pd.DataFrame(columns, sorted_net.labels[rows].rename("actor"))
    tests = partial(chance_tests, sorted_net, adj, rows, same=asked.same, seed=asked.seed)
    settings = replace(asked, deviations=used.name)
    return Fit(net, settings, table, used, sorted_net.labels, twin, ChanceTests(tests))


def _limits(
    bounds: Sequence[Interval] | Mapping[str, Interval] | None,
) -> tuple[tuple[float, float], ...]:
    return tuple((low, high) for low, high in _box(bounds).tolist())


def _box(bounds: Sequence[Interval] | Mapping[str, Interval] | None) -> Floats:
    domain = np.array([(term.least, np.inf) for term in TERMS[:DIM]])
    if bounds is None:
        return domain
    if isinstance(bounds, Mapping):
        if unknown := set(bounds) - set(PAPER_MOTIVES):
            raise InputError(f"bounds names {min(unknown)!r}. Use {', '.join(PAPER_MOTIVES)}.")
        bounds = [bounds.get(name, (None, None)) for name in PAPER_MOTIVES]
    try:
        box = np.array(bounds, dtype=float).reshape(DIM, 2)
    except (TypeError, ValueError):
        raise InputError("bounds must be a (low, high) pair for each of three motives.") from None
    box = np.where(np.isnan(box), domain, box)
    box[:, 0] = np.maximum(box[:, 0], domain[:, 0])
    for name, (low, high) in zip(PAPER_MOTIVES, box, strict=True):
        if low > high or low == np.inf or high == -np.inf:
            raise InputError(f"The bounds leave no value for {name}: {low:g} to {high:g}.")
    return box


def _deviations(name: str, adj: Adjacency, box: Floats, rows: Ints) -> Deviations:
    """Return the set to try first."""
    if name == "auto":
        whole = WholeRows(adj, box, 2, _AUTO_STEPS)
        return whole if whole.can_start(rows) and not hopeless(adj, rows) else SingleTies(adj, box)
    if name == "single":
        return SingleTies(adj, box)
    if name == "all":
        return WholeRows(adj, box, 2)
    if (grid := re.fullmatch(r"grid:([0-9]+)", name)) and 2 <= int(grid[1]) <= _MOST_LEVELS:
        return WholeRows(adj, box, int(grid[1]))
    raise InputError(
        f"There is no deviation set {name!r}. "
        f"Use auto, all, single, or grid:M with M from 2 to {_MOST_LEVELS}."
    )


def _columns(net: Network, adj: Adjacency, rows: Ints, solved: Estimates) -> dict[str, object]:
    out_ties = np.diff(adj.out_ptr)[rows]
    columns: dict[str, object] = {
        "out_ties": out_ties,
        "in_ties": np.diff(adj.in_ptr)[rows],
        "equilibrium": solved.loss == 0,
        "loss": solved.loss,
        "distance": solved.distance,
    }
    for j, name in enumerate(PAPER_MOTIVES):
        at, low, high = solved.point[:, j], solved.low[:, j], solved.high[:, j]
        columns |= {name: at, f"{name}_low": low, f"{name}_high": high}
    closes, brokers = solved.low[:, CLOSURE] > 0, solved.high[:, CLOSURE] < 0
    returned = ((net.ties > 0) * (net.ties.T >= 1)).sum(axis=1)[rows] == out_ties
    reasons = {
        "no answer": ~adj.answered[rows],
        "no ties": out_ties == 0,
        "every tie returned": returned | net.undirected,
        "one tie": out_ties == 1,
    }
    return columns | {
        "leaning": np.select([closes, brokers], ["closure", "brokerage"], "none"),
        "reason": np.select(list(reasons.values()), list(reasons), ""),
    }


def _corrections(
    used: Deviations, rows: Ints, points: Floats, seed: int, progress: Progress | None
) -> dict[str, object]:
    table = np.full((len(rows), DIM, 3), np.nan)

    def work(places: Ints) -> None:
        for place in places:
            i, theta = int(rows[place]), points[place]
            rng = generator(seed, i)
            table[place] = correct_bias(used.rows(i, theta, -2 * TOLERANCE), theta, rng)

    solved = np.flatnonzero(~np.isnan(points[:, CLOSURE]))
    in_batches(work, solved, stage="Correcting", progress=progress, batch=4)
    return {
        f"{name}_{part}": table[:, j, k]
        for j, name in enumerate(PAPER_MOTIVES)
        for k, part in enumerate(("corrected", "ci_low", "ci_high"))
    }
