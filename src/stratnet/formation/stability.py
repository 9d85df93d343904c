"""Whether a network is stable, and who would change it if not."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Ints
from stratnet.core.checks import amount
from stratnet.core.interrupts import between_kernels
from stratnet.core.kernel_plans import prepare
from stratnet.core.parallel import Progress, in_batches, per_thread
from stratnet.formation import pairs
from stratnet.formation.best_response.candidates import Shortlist, ladder_of
from stratnet.formation.best_response.response import CONTENT, Response, respond
from stratnet.formation.verdict import Stability
from stratnet.model.adjacency import batch_size
from stratnet.model.game import Game, HasPreferences, game_of, variants_of
from stratnet.model.preferences import Preferences
from stratnet.model.terms import Neighbourhood
from stratnet.network.network import NetworkLike, as_network
from stratnet.network.order import canonical_order

MAX_STEPS = 4e10
_DETAIL_SHARE, _MOST_DETAILED = 1 / 80, 2_000
_FEW = 24
"""Among so few actors, starting threads takes longer than the work."""


def stability(
    network: NetworkLike,
    preferences: Preferences | HasPreferences,
    *,
    max_steps: float = MAX_STEPS,
    progress: Progress | None = None,
    max_ties: int | str | None = None,
    quadratic_cost: float | None = None,
    change_cost: float | None = None,
    same: str | None = None,
    same_bonus: float | None = None,
    pair_bonus: Any = None,
) -> Stability:
    """Check whether a network is Nash and pairwise-Nash stable.

    It is Nash stable if no actor gains by changing any number of its own ties. It is pairwise-Nash
    stable if no actor gains by changing one, and no pair can move the two ties between them so
    that one gains and the other does not lose.

    Parameters
    ----------
    network : Network, graph or matrix
        The ties, with strengths from 0 to 1.
    preferences
        What each actor wants, or a fit from :func:`stratnet.infer`.
    max_steps
        The most steps that the search may take, over all actors.
    progress
        Called with the stage, the work done and the work in all.
    max_ties
        The most ties that an actor may hold, or the attribute that says so.
    quadratic_cost
        ``q``, which makes ``d`` ties cost ``d + q d^2``. Costs and bonuses are in units of the
        cost of one tie.
    change_cost
        The cost of making or dropping a tie.
    same, same_bonus
        An attribute, and what a tie gains when both actors have the same value of it.
    pair_bonus
        What each tie gains, as a matrix, dense or sparse, in the network's order.

    Returns
    -------
    Stability
        The verdicts ``nash`` and ``pairwise_nash``, and the changes that break them. A verdict is
        True only when proven, and None when the search ends at ``max_steps`` or the preferences
        cannot decide it.

    Raises
    ------
    InputError
        If an actor has no preferences or exceeds ``max_ties``, or a variant does not suit the ties.

    References
    ----------
    Pagan and Dörfler (2019). Game theoretical inference of human behavior in social networks.
    Nature Communications 10, 5507.

    Examples
    --------
    >>> sn.stability(sn.datasets.sampson(), sn.Preferences(alpha=2, beta=-0.5))
    <Stability nash=False, pairwise_nash=False>
    """
    net = as_network(network)
    steps = amount("max_steps", max_steps, 0, np.inf)
    variants = variants_of(max_ties, quadratic_cost, change_cost, same, same_bonus, pair_bonus)
    game = game_of(net, preferences, variants, canonical_order(net))
    prepare("stability")
    moves = _moves(game, progress)
    actors = _frame(game, _responses(game, moves, steps, progress)).loc[net.labels]
    content, listed = actors.content[net.answered], _pairs(game, moves)
    undefined = np.isnan(game.tastes.alpha) & game.adj.answered
    blind = (undefined & _can_rise(game)).any()
    return Stability(
        net,
        nash=False if not content.all() else None if content.hasnans else True,
        pairwise_nash=False if len(listed) else None if blind else True,
        first_order=not listed.partner_gain.hasnans,
        pairs=listed,
        undetermined=tuple(sorted(game.network.labels[undefined])),
        preferences=game.preferences,
        variants=variants,
        _actors=actors.rename_axis("actor"),
    )


def best_response(
    network: NetworkLike,
    preferences: Preferences | HasPreferences,
    actors: Iterable[object] | object = None,
    *,
    max_steps: float = MAX_STEPS,
    progress: Progress | None = None,
    max_ties: int | str | None = None,
    quadratic_cost: float | None = None,
    change_cost: float | None = None,
    same: str | None = None,
    same_bonus: float | None = None,
    pair_bonus: Any = None,
) -> pd.DataFrame:
    """Return the best change of all its ties at once, for one actor, several or everyone.

    Parameters
    ----------
    network : Network, graph or matrix
        The ties, with strengths from 0 to 1.
    preferences
        What each actor wants, or a fit from :func:`stratnet.infer`.
    actors
        One label or several; by default, everyone.
    max_steps
        The most steps that the search may take, over all actors.
    progress
        Called with the stage, the work done and the work in all.
    max_ties
        The most ties that an actor may hold, or the attribute that says so.
    quadratic_cost
        ``q``, which makes ``d`` ties cost ``d + q d^2``. Costs and bonuses are in units of the
        cost of one tie.
    change_cost
        The cost of making or dropping a tie.
    same, same_bonus
        An attribute, and what a tie gains when both actors have the same value of it.
    pair_bonus
        What each tie gains, as a matrix, dense or sparse, in the network's order.

    Returns
    -------
    pandas.DataFrame
        By actor: ``drop`` and ``add``, tuples of labels, ``add`` including weak ties raised to 1;
        the ``gain``; and ``proven``, which is False if the search ended at ``max_steps``, so that
        a better row may exist.

    Raises
    ------
    InputError
        If an actor has no preferences or exceeds ``max_ties``, or a variant does not suit the ties.

    References
    ----------
    Pagan and Dörfler (2019). Game theoretical inference of human behavior in social networks.
    Nature Communications 10, 5507.

    Examples
    --------
    >>> chain = sn.Network.from_matrix([[0, 1, 0], [0, 0, 1], [0, 0, 0]], ["Ann", "Bo", "Cy"])
    >>> sn.best_response(chain, sn.Preferences.from_motives(reciprocity=1.5), "Bo").to_dict("index")
    {'Bo': {'drop': ('Cy',), 'add': ('Ann',), 'gain': 1.5, 'proven': True}}
    """
    net = as_network(network)
    steps = amount("max_steps", max_steps, 0, np.inf)
    variants = variants_of(max_ties, quadratic_cost, change_cost, same, same_bonus, pair_bonus)
    game = game_of(net, preferences, variants, canonical_order(net))
    rows = game.network.labels.get_indexer(net.labels[net.positions(actors)])
    responses: dict[int, Response] = {}
    prepare("response")
    _search(game, rows[game.adj.answered[rows]], steps, responses, progress)
    return _frame(game, responses).iloc[rows].drop(columns="content")


def _moves(game: Game, progress: Progress | None) -> Any:
    size, standing = len(game.network), pairs.standing_of(game.adj, game.tastes)
    scratch = per_thread(lambda: (Neighbourhood.empty(size), pairs.Meeting.empty(size)))

    def work(part: Ints) -> Any:
        return pairs.find_moves(game.adj, game.tastes, standing, part, *scratch())

    batch = size if size <= _FEW else min(batch_size(game.adj), 1 + size // 8)
    return np.concatenate(
        in_batches(work, np.arange(size), stage="Checking pairs", progress=progress, batch=batch)
    )


def _responses(
    game: Game, moves: Any, steps: float, progress: Progress | None
) -> dict[int, Response]:
    """Search until someone is found to gain, or everyone is proven content."""
    partner, new_tie, gain = moves["partner"].astype(np.int32), moves["new_tie"], moves["gain"]
    alone, actors = (partner >= 0) & ~moves["joint"], np.flatnonzero(game.adj.answered)
    responses = {
        i: Response(partner[i : i + 1], new_tie[i : i + 1], gain[i], False)
        for i in np.flatnonzero(alone).tolist()
    }
    if responses:
        # The verdict is in. Spend a little on the whole best responses of those who gain most.
        keenest = actors[np.argsort(-(gain * alone)[actors], kind="stable")[:_MOST_DETAILED]]
        _search(game, keenest, steps * _DETAIL_SHARE, responses, progress)
    else:
        _search(game, actors, steps / 2, responses, progress)
        if not any(response.gain for response in responses.values()):
            again = np.array([i for i in actors.tolist() if not responses[i].proven], np.int64)
            _search(game, again, steps / 2, responses, progress)
    return responses


def _search(
    game: Game,
    actors: Ints,
    steps: float,
    responses: dict[int, Response],
    progress: Progress | None,
) -> None:
    """Share the steps among these actors, and keep each response that is proven or better."""
    size, ladder, each = len(game.network), ladder_of(game.adj), steps / max(len(actors), 2)
    scratch = per_thread(lambda: (Neighbourhood.empty(size), Shortlist.empty(size)))

    def work(part: Ints) -> None:
        while len(part):
            at, found = respond(game.adj, game.tastes, ladder, part, *scratch(), each)
            responses.update(dict.fromkeys(part[:at].tolist(), CONTENT))
            i, part = int(part[at]), part[at + 1 :]
            if found.proven or i not in responses or found.gain > responses[i].gain:
                responses[i] = found

    batch = _FEW if size <= _FEW else min(batch_size(game.adj), 1 + len(actors) // 64)
    with between_kernels(progress) as report:
        in_batches(work, actors, stage="Finding best responses", progress=report, batch=batch)


def _frame(game: Game, responses: dict[int, Response]) -> pd.DataFrame:
    size, labels = len(game.network), game.network.labels.to_numpy()
    drop: list[tuple[str, ...]] = [()] * size
    add, gain, proven = drop.copy(), np.where(game.adj.answered, 0, np.nan), np.zeros(size, bool)
    for i, response in responses.items():
        gain[i], proven[i] = response.gain * game.gamma[i], response.proven
        drop[i] = tuple(sorted(labels[response.targets[response.strengths == 0]]))
        add[i] = tuple(sorted(labels[response.targets[response.strengths == 1]]))
    content = pd.arrays.BooleanArray(gain == 0, ~(proven | (gain > 0)))
    columns = {"content": content, "drop": drop, "add": add, "gain": gain, "proven": proven}
    return pd.DataFrame(columns, game.network.labels.rename("actor"))


def _can_rise(game: Game) -> Bools:
    """Mark those in whose group a tie can rise. Only there can alpha matter."""
    group = game.adj.group
    room = np.bincount(group, game.adj.group_size[group] - 1.0)
    return np.asarray(room != np.bincount(group, game.network.ties.sum(axis=1)))[group]


def _pairs(game: Game, moves: Any) -> pd.DataFrame:
    """List each move once, the largest gains first. A lone move has no ``partner_gain``."""
    labels, actor = game.network.labels, np.arange(len(moves))
    partner, joint = moves["partner"], moves["joint"]
    repeated = joint & joint[partner] & (partner[partner] == actor) & (partner < actor)
    amounts = {name: moves[name].clip(0) for name in pairs.AMOUNTS}
    amounts["gain"] *= game.gamma
    amounts["partner_gain"] *= np.where(joint, game.gamma[partner], np.nan)
    table = pd.DataFrame({"actor": labels, "partner": labels[partner], **amounts})
    listed: pd.DataFrame = table[(partner >= 0) & ~repeated]
    return listed.sort_values("gain", ascending=False, kind="stable", ignore_index=True)
