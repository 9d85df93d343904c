"""What two actors would do together: the search behind pairwise-Nash stability.

A pair may move both its ties if one gains and the other does not lose. Each actor's payoff is
linear in the tie that it sends and a rising quadratic in the one that it receives. Where neither
gains alone, a joint move raises both ties, and it still pays when scaled up until one tie reaches
1. So the top corner and the two edges that meet there settle a pair exactly.
"""

from typing import Any, NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import bare_subkernel, kernel
from stratnet.formation.best_response.candidates import in_reach
from stratnet.formation.best_response.diagram import TOLERANCE
from stratnet.model.adjacency import Adjacency, may_choose
from stratnet.model.game import SAME, Tastes, surcharge, worth
from stratnet.model.terms import (
    CLOSURE,
    CYCLES,
    MUTUAL,
    ONE_STEP,
    RECIPROCITY,
    STRENGTH,
    TWO_STEPS,
    WALK_ROWS,
    Neighbourhood,
    change_statistics,
    count_walks,
    received,
    received_statistics,
)

AMOUNTS = ("tie", "new_tie", "tie_back", "new_tie_back", "gain", "partner_gain")
_FIELDS = [("partner", int), *((name, float) for name in AMOUNTS), ("joint", bool)]
MOVE = np.dtype((np.record, np.dtype(_FIELDS, align=True)))
"""A change within one pair. ``partner`` is -1 when there is none."""

_COLUMNS = range(11)
_ALPHA, _RECIPROCITY, _CYCLES, _ONE, _TWO, _MUTUAL, _SLOPE, _KIND, _GROUP = _COLUMNS[:-2]
_MINUS_KIND, _MINUS_GROUP = _COLUMNS[-2:]
"""The tree holds maxima, so those of the negatives give a range's low ends."""
_ENOUGH = 100


class _Side(NamedTuple):
    """(P, R, S) of the tie received, then the slope, strength and top strength of the tie sent."""

    p: float
    r: float
    s: float
    slope: float
    tie: float
    top: float


class Standing(NamedTuple):
    """What each actor offers a distant partner, and a tree of maxima to rule out whole ranges."""

    walks: Floats
    order: Ints
    tree: Floats
    """A heap whose leaves, from ``len(tree) // 2`` on, are the actors in ``order``."""
    leaf: Ints
    """Each actor's node."""


def standing_of(adj: Adjacency, tastes: Tastes) -> Standing:
    """Rank the actors, alike ones together."""
    size = len(adj.cap)
    everyone, walks = np.arange(size, dtype=np.int32), np.zeros((len(WALK_ROWS), size))
    count_walks(adj, everyone, walks)
    alpha, leaves = np.nan_to_num(tastes.alpha).round(1), 1 << (size - 1).bit_length()
    order = np.lexsort((walks[TWO_STEPS], alpha, tastes.covariates.codes[:, SAME], adj.group))
    tree = np.full((2 * leaves, len(_COLUMNS)), -np.inf)
    standing = Standing(walks, order, tree, leaves + np.argsort(order))
    _place(adj, tastes, standing, everyone[order])
    return standing


def after_tie(adj: Adjacency, tastes: Tastes, standing: Standing, i: int, k: int) -> None:
    """Bring the standing up to date once the tie from ``i`` to ``k`` has changed.

    The order stays, which is valid too, if less sharp.
    """
    named = adj.out_idx[adj.out_ptr[k] : adj.out_end[k]]
    touched = np.concatenate([named, (i, k)], dtype=np.int32)
    count_walks(adj, touched, standing.walks)
    _place(adj, tastes, standing, touched)


@kernel
def _place(adj: Adjacency, tastes: Tastes, standing: Standing, actors: Indices) -> None:
    """Write these actors' leaves, and the maxima above them."""
    tree = standing.tree
    for j in actors:
        if not adj.answered[j] or np.isnan(tastes.alpha[j]):
            continue
        node, ties = standing.leaf[j], adj.out_end[j] - adj.out_ptr[j]
        tree[node, _ALPHA] = tastes.alpha[j]
        tree[node, _RECIPROCITY] = tastes.motives[j, RECIPROCITY]
        tree[node, _CYCLES] = tastes.motives[j, CYCLES]
        for column, row in ((_ONE, ONE_STEP), (_TWO, TWO_STEPS), (_MUTUAL, MUTUAL)):
            tree[node, column] = standing.walks[row, j]
        tree[node, _SLOPE] = -1 - surcharge(tastes, ties, adj.cap[j], bool(np.bool_(0)))
        kind = tastes.covariates.codes[j, SAME]
        tree[node, _KIND], tree[node, _MINUS_KIND] = kind, -kind
        tree[node, _GROUP], tree[node, _MINUS_GROUP] = adj.group[j], -adj.group[j]
        changed = True
        while changed and node > 1:
            node, changed = node // 2, False
            for column in range(tree.shape[1]):
                most = max(tree[2 * node, column], tree[2 * node + 1, column])
                changed |= most != tree[node, column]
                tree[node, column] = most


class Meeting(NamedTuple):
    """Scratch space beside a ``Neighbourhood``. Each thread needs its own."""

    back: Floats
    """The slopes of the ties received."""
    listed: Indices

    @classmethod
    def empty(cls, actors: int) -> "Meeting":
        return cls(np.zeros((actors, STRENGTH + 1)), np.empty(actors, np.int32))


def find_moves(
    adj: Adjacency,
    tastes: Tastes,
    standing: Standing,
    actors: Ints,
    around: Neighbourhood,
    meeting: Meeting,
) -> Any:
    """Return a ``MOVE`` for each actor: its best change of one tie, or else one with a partner."""
    moves = np.zeros(len(actors), MOVE)
    _find_moves(adj, tastes, standing, actors, around, meeting, moves.view(np.uint8))
    return moves


@kernel
def _find_moves(
    adj: Adjacency,
    tastes: Tastes,
    standing: Standing,
    actors: Ints,
    around: Neighbourhood,
    meeting: Meeting,
    raw: Any,
) -> None:
    """The moves come as bytes, since a plan for compiling cannot describe records."""
    moves, (back, listed) = raw.view(MOVE), meeting
    for at, i in enumerate(actors):
        move = moves[at]
        change_statistics(adj, i, around)
        _try_alone(adj, tastes, i, around, listed, move)
        if move.partner < 0 and adj.answered[i] and not np.isnan(tastes.alpha[i]):
            size = in_reach(adj, tastes, i, around, listed, 0.0, 0.0, -np.inf)
            received_statistics(adj, around, standing.walks[ONE_STEP], back)
            _try_partners(adj, tastes, standing, i, listed[:size], around, back, move)
            if move.partner < 0:
                _try_strangers(adj, tastes, standing, i, listed[:1], around, back, move)


@bare_subkernel
def _try_alone(
    adj: Adjacency, tastes: Tastes, i: int, around: Neighbourhood, listed: Indices, move: Any
) -> None:
    """Write the best change of one tie, if any gains."""
    ties, slopes = adj.out_end[i] - adj.out_ptr[i], around.slopes
    to_add = surcharge(tastes, ties, adj.cap[i], bool(np.bool_(0)))
    to_keep = surcharge(tastes, ties, adj.cap[i], bool(np.bool_(1)))
    size = in_reach(adj, tastes, i, around, listed, tastes.motives[i, CLOSURE], 0.0, to_add)
    move.partner = -1
    for k in listed[:size]:
        r = around.row[k]
        held = slopes[r, STRENGTH]
        slope = worth(tastes, i, k, slopes, r) - (to_keep if held else to_add)
        new = 1.0 if slope > 0 else 0.0
        if new != held and slope * (new - held) > max(move.gain, TOLERANCE):
            move.partner, move.tie, move.new_tie, move.gain = k, held, new, slope * (new - held)
            move.tie_back = move.new_tie_back = slopes[r, RECIPROCITY]


@bare_subkernel
def _try_partners(
    adj: Adjacency,
    tastes: Tastes,
    standing: Standing,
    i: int,
    partners: Indices,
    around: Neighbourhood,
    back: Floats,
    move: Any,
) -> None:
    """Keep in ``move`` the joint move with the largest total gain among those tried."""
    walks, motives, slopes = standing.walks, tastes.motives, around.slopes

    def side(a: int, b: int, table: Floats, row: int, free: bool) -> _Side:
        x, y = table[row, STRENGTH], table[row, RECIPROCITY]
        own = walks[ONE_STEP, a], walks[MUTUAL, a]
        other = walks[ONE_STEP, b], walks[TWO_STEPS, b]
        wants = tastes.alpha[a], motives[a, RECIPROCITY], motives[a, CYCLES]
        p, r, s = received(*wants, own, other, x, y)
        extra = surcharge(tastes, adj.out_end[a] - adj.out_ptr[a], adj.cap[a], x > 0)
        if free and extra < np.inf:
            return _Side(p, r, s, worth(tastes, a, b, table, row) - extra, x, 1.0)
        return _Side(p, r, s, 0.0, x, x)

    for tried, j in enumerate(partners):
        if tried >= _ENOUGH and move.partner >= 0:
            break
        row = around.row[j]
        if slopes[row, STRENGTH] + slopes[row, RECIPROCITY] == 2:
            continue
        if adj.answered[j] and not np.isnan(tastes.alpha[j]):
            mine = side(i, j, slopes, row, may_choose(adj, i, j))
            theirs = side(j, i, back, row, may_choose(adj, j, i))
            x, y, gain, partner_gain = _meet(mine, theirs, tastes.whole)
            if gain + partner_gain > move.gain + move.partner_gain:
                move.partner, move.tie, move.tie_back, move.joint = j, mine.tie, theirs.tie, True
                move.new_tie, move.new_tie_back = x, y
                move.gain, move.partner_gain = gain, partner_gain


@bare_subkernel
def _try_strangers(
    adj: Adjacency,
    tastes: Tastes,
    standing: Standing,
    i: int,
    one: Indices,
    around: Neighbourhood,
    back: Floats,
    move: Any,
) -> None:
    """Descend the tree wherever a partner with a range's best of everything would agree."""
    tree, leaves, walks = standing.tree, len(standing.tree) // 2, standing.walks
    own = walks[ONE_STEP, i], walks[MUTUAL, i]
    offered = walks[ONE_STEP, i], walks[TWO_STEPS, i]
    slope = -1 - surcharge(tastes, adj.out_end[i] - adj.out_ptr[i], adj.cap[i], bool(np.bool_(0)))
    kind, node = tastes.covariates.codes[i, SAME], 1
    while node and move.partner < 0:
        best = tree[node]
        hopeful = -best[_MINUS_GROUP] <= adj.group[i] <= best[_GROUP]
        if hopeful:
            alike = -best[_MINUS_KIND] <= kind <= best[_KIND] and kind >= 0
            extra = max(tastes.same_bonus, 0.0) if alike else 0.0
            tastes_i = tastes.alpha[i], tastes.motives[i, RECIPROCITY], tastes.motives[i, CYCLES]
            tastes_j = best[_ALPHA], best[_RECIPROCITY], best[_CYCLES]
            p, r, s = received(*tastes_i, own, (best[_ONE], best[_TWO]), 0.0, 0.0)
            mine = _Side(p, r, s, max(slope + extra, -1e300), 0.0, 1.0)
            p, r, s = received(*tastes_j, (best[_ONE], best[_MUTUAL]), offered, 0.0, 0.0)
            theirs = _Side(p, r, s, max(best[_SLOPE] + extra, -1e300), 0.0, 1.0)
            _, _, gain, partner_gain = _meet(mine, theirs, tastes.whole)
            hopeful = gain + partner_gain > 0
        if hopeful and node < leaves:
            node = 2 * node + 1
            continue
        if hopeful and standing.order[node - leaves] != i:
            one[0] = standing.order[node - leaves]
            _try_partners(adj, tastes, standing, i, one, around, back, move)
        while node % 2 == 0:
            node //= 2
        node -= 1


@bare_subkernel
def _meet(a: _Side, b: _Side, whole: bool) -> tuple[float, float, float, float]:
    """Return new strengths and gains for ``a`` and ``b``; the gains are 0 if they have no move."""
    for attempt in range(5):  # The top corner, a bargain on each edge, then each tie alone.
        x, y = a.top, b.top
        if attempt in (1, 2):
            if whole or a.tie == a.top or b.tie == b.top:
                continue
            x, y = (_bargain(a, b), y) if attempt == 1 else (x, _bargain(b, a))
        elif attempt:
            x, y = (a.tie, y) if attempt == 3 else (x, b.tie)
        gain, other_gain = _gain(a, x, b.tie, y), _gain(b, y, a.tie, x)
        if min(gain, other_gain) >= -TOLERANCE and max(gain, other_gain) > 2 * TOLERANCE:
            return x, y, gain, other_gain
    return 0.0, 0.0, 0.0, 0.0


@bare_subkernel
def _gain(side: _Side, sent: float, got_before: float, got: float) -> float:
    from_other = (got - got_before) * (side.p + sent * (side.r + side.s * (got + got_before)))
    return from_other + (sent - side.tie) * side.slope


@bare_subkernel
def _bargain(a: _Side, b: _Side) -> float:
    """With ``b``'s tie at 1, return midway between the least it asks and the most ``a`` gives."""
    start, loss = a.tie, (1 - b.tie) * b.slope
    rise = b.p + b.r + 2 * b.s * start
    least = start - 2 * loss / (rise + np.sqrt(rise * rise - 4 * b.s * loss)) if loss < 0 else start
    first, last = _gain(a, start, b.tie, 1.0), _gain(a, 1.0, b.tie, 1.0)
    most = 1.0 if last >= 0 else start + (1 - start) * first / (first - last)
    return float(least + most) / 2 if least <= most else start
