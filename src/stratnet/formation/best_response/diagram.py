"""Branch and bound over an actor's rows, with branches that share a future merged into one.

Targets are decided one at a time. What is left to gain depends only on how strongly the chosen
targets are linked to each open one (and on the ties used, under a cap), so branches that agree in
that become one node of a decision diagram. Every row worth more than a floor is a path through it.

See Bergman, Cire, van Hoeve and Hooker (2016), *Decision Diagrams for Optimization*. A diagram that
outgrows its room is what they call restricted.
"""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Floats, Indices
from stratnet.core.kernels import bare_subkernel, inline_subkernel, kernel, vector_subkernel
from stratnet.core.rows import grown, merge, thin
from stratnet.core.seeds import uniform
from stratnet.formation.best_response.choice import Choice

TOLERANCE = 1e-9
"""A gain no larger than this, per unit of cost, is rounding."""

FIRST_ROOM, SAMPLE_ROOM, MOST_ROOM = 1 << 12, 1 << 18, 1 << 26
"""The steps, and about the floats, that one layer may take: at first, once the search can no longer
be complete, and at the very most."""

AHEAD, LINKED, GAINS = range(3)
_USED, _VALUE = -2, -1
_NODE_STEPS, _FEW_TIES = 40, 16
_ROUNDING = 1e-13


class Diagram(NamedTuple):
    """The rows worth more than a floor. Node 0 is the root; depth ``j`` decides target ``j``."""

    nodes: Floats
    """For each node: the most still to be gained (``AHEAD``), the link from the chosen targets to
    this one (``LINKED``, in levels), and from ``GAINS`` on what each level gains."""
    child: Indices
    """The node that each level leads to, or -1."""
    complete: bool
    """False if a layer outgrew its room, so that only the most promising rows are present."""
    steps: int


class _Search(NamedTuple):
    """What :func:`build` was asked, and its linear bound on the open targets (see `_balance`)."""

    gain: Floats
    closure: float
    crowding: float
    best: bool
    slack: float
    """How far the floor stays below a row that was reached: more than any bound's rounding."""
    share: Floats
    hope: Floats
    leaders: Floats
    """Scratch space for `_few`."""


class _Layer(NamedTuple):
    """The branches at one depth."""

    states: Floats
    """Each open target's link to the chosen ones, then the ties ``_USED`` and their ``_VALUE``."""
    promise: Floats
    """A bound on the payoff of each branch's rows; minus infinity once it is dropped."""


@kernel
def build(
    choice: Choice,
    gain: Floats,
    closure: float,
    crowding: float,
    floor: float,
    levels: int,
    room: int,
    best: bool,
) -> Diagram:
    """Return the diagram of rows whose payoff exceeds ``floor``.

    A tie is worth ``gain`` alone and ``closure`` for each link, at one of ``levels`` even strengths
    from 0 to 1, less ``crowding`` for each tie before it. A layer may cost ``room`` steps. If
    ``best``, only a best row need be present.
    """
    n, links = len(gain), len(choice.link_idx)
    slack = TOLERANCE + _ROUNDING * _scale(choice, gain, closure, crowding)
    search = _Search(
        gain, closure, crowding, best, slack, np.zeros(links), gain.copy(), np.empty(n + 1)
    )
    for p in range(links):
        search.hope[choice.link_idx[p]] += max(closure, 0.0) * choice.link_w[p]
    rebate = _balance(choice, search, 0, 8)

    layer = _Layer(np.zeros((1, n + 2)), np.zeros(1))
    nodes, child = np.empty((4 * n + 4, GAINS + levels)), np.empty((4 * n + 4, levels), np.int32)
    spare, in_use = np.empty(0), np.empty(0)
    start, count, steps, complete = 0, 1, 40 * links, True
    for j in range(n):
        rest, end, arcs = n - j - 1, start + count, count * levels
        cost = rest + _NODE_STEPS
        rebate = _retire(choice, search, j, rebate)
        if count * cost > 8 * (links - choice.link_ptr[j + 1]):
            rebate += _balance(choice, search, j + 1, 2)
        nodes, child = grown(nodes, end + arcs), grown(child, end + arcs)
        size = arcs * (rest + 2)
        spare, in_use = in_use, spare if len(spare) >= size else np.empty(2 * size)
        below = _Layer(in_use[:size].reshape((arcs, rest + 2)), np.empty(arcs))
        made, floor, extra = _branch(
            choice, search, j, rebate, floor, layer, below, nodes[start:end], child[start:end]
        )
        place = merge(below.states, made, rest + 1, False)
        layer = _Layer(below.states, np.empty(place[made]))
        _join(place, below.promise, layer.promise, floor, child[start:end], end)
        start, count, steps = end, len(layer.promise), steps + extra + arcs * cost
        if count > 1 + room // (levels * cost):
            room, complete = min(room, SAMPLE_ROOM), False
            thin(layer.promise, 1 + room // (levels * cost))
        if not count:
            break
    _look_back(nodes, child, start, count)
    return Diagram(nodes[: start + count], child[: start + count], complete, steps)


@bare_subkernel
def _scale(choice: Choice, gain: Floats, closure: float, crowding: float) -> float:
    """Return the total size of the terms that a bound adds up."""
    total = 0.0
    for alone in gain:
        total += abs(alone) + crowding
    for link in choice.link_w:
        total += abs(closure * link)
    return total


@kernel
def best_row(diagram: Diagram, targets: int) -> Floats:
    """Return the strengths of the diagram's best row, which must have one."""
    nodes, levels, row, node = diagram.nodes, diagram.child.shape[1], np.zeros(targets), 0
    for j in range(targets):
        for level in range(levels):
            to = diagram.child[node, level]
            if to >= 0 and nodes[node, GAINS + level] + nodes[to, AHEAD] >= nodes[node, AHEAD]:
                node, row[j] = to, level / (levels - 1)
                break
    return row


@bare_subkernel
def _branch(
    choice: Choice,
    search: _Search,
    j: int,
    rebate: float,
    floor: float,
    layer: _Layer,
    below: _Layer,
    nodes: Floats,
    child: Indices,
) -> tuple[int, float, int]:
    """Try each level of target ``j`` on each branch; put ``below`` those that may pass the floor.

    Return how many they are, the floor (which rises if only the best row is sought), and the steps
    spent on second bounds.
    """
    gain, closure, crowding, best = search.gain, search.closure, search.crowding, search.best
    states, slots, rest, top = layer.states, choice.slots, len(gain) - j - 1, child.shape[1] - 1
    counted = slots < len(gain) or crowding > 0
    made, steps, onward = 0, 0, 0.0
    for p in range(choice.link_ptr[j], choice.link_ptr[j + 1]):
        onward += closure * choice.link_w[p]
    for s in range(len(nodes)):
        nodes[s, LINKED], used, value = states[s, 0], states[s, _USED], states[s, _VALUE]
        margin = gain[j] + closure * states[s, 0] / top - crowding * used
        never = used == slots or (best and margin + max(onward, 0.0) <= 0)
        always = best and not (never or counted) and margin + min(onward, 0.0) >= 0
        for level in range(top + 1):
            child[s, level] = -1
            if layer.promise[s] == -np.inf or (never if level else always):
                continue
            left, reached = slots - int(used) - (level > 0), value + margin * level / top
            _follow(choice, j, level, left, states, s, below.states, made)
            bound = rebate + _hoped(below.states, made, search.hope, j + 1, closure / top)
            if (left < rest or crowding > 0) and reached + bound > floor:
                few = _few(search, below.states, made, j + 1, closure / top, slots - left, left)
                bound, steps = min(bound, few), steps + 8 * rest
            if reached + bound > floor:
                below.states[made, _USED] = slots - left if counted else 0
                below.states[made, _VALUE], below.promise[made] = reached, reached + bound
                child[s, level], nodes[s, GAINS + level] = made, reached - value
                made += 1
                if best:
                    floor = max(floor, reached - search.slack)
    return made, floor, steps


@inline_subkernel
def _follow(
    choice: Choice, j: int, level: int, left: int, states: Floats, s: int, below: Floats, c: int
) -> None:
    """Write the links of branch ``s`` once ``j`` is decided. With no tie ``left``, none matters."""
    for k in range(len(choice.held) - j - 1):
        below[c, k] = states[s, k + 1] if left else 0.0
    if level and left:
        for p in range(choice.link_ptr[j], choice.link_ptr[j + 1]):
            below[c, choice.link_idx[p] - j - 1] += level * choice.link_w[p]


@bare_subkernel
def _join(
    place: Indices, bounds: Floats, promise: Floats, floor: float, child: Indices, first: int
) -> None:
    """Give merged branches their best bound, and point their parents to nodes from ``first`` on."""
    for s in range(len(promise)):
        promise[s] = floor
    for s in range(len(child)):
        for level in range(child.shape[1]):
            c = child[s, level]
            if c >= 0:
                promise[place[c]] = max(promise[place[c]], bounds[c])
                child[s, level] = first + place[c]


@bare_subkernel
def _look_back(nodes: Floats, child: Indices, leaves: int, count: int) -> None:
    """Give each node the exact most that a path from it gains."""
    for node in range(leaves + count - 1, -1, -1):
        most = -np.inf if node < leaves else 0.0
        for level in range(child.shape[1] if node < leaves else 0):
            if child[node, level] >= 0:
                most = max(most, nodes[node, GAINS + level] + nodes[child[node, level], AHEAD])
        nodes[node, AHEAD] = most


@bare_subkernel
def _retire(choice: Choice, search: _Search, j: int, rebate: float) -> float:
    """Take target ``j``'s links out of the linear bound, and return the bound's new constant."""
    for p in range(choice.link_ptr[j], choice.link_ptr[j + 1]):
        worth, share = search.closure * choice.link_w[p], search.share[p]
        search.hope[choice.link_idx[p]] -= worth - share if search.closure > 0 else share
        rebate += min(share, 0.0)
    return rebate


@bare_subkernel
def _balance(choice: Choice, search: _Search, first: int, sweeps: int) -> float:
    r"""Tighten the linear bound on the links among the open targets; return its constant's change.

    A link worth :math:`v a_k a_l` is at most :math:`s a_k + (v - s) a_l` for :math:`0 \le s \le v`,
    or :math:`s (a_k + a_l - 1)` for :math:`v \le s \le 0`. ``hope`` is each target's gain plus
    these shares. Evening it out tends to the best such bound, which is the roof dual
    (Hammer, Hansen and Simeone 1984, "Roof duality, complementation and persistency in quadratic
    0-1 optimization").
    """
    closure, share, hope, change = search.closure, search.share, search.hope, 0.0
    for sweep in range(sweeps):
        for k in range(first, len(hope)):
            start, end = choice.link_ptr[k], choice.link_ptr[k + 1]
            # Starting each target's links at another place mixes dense groups far sooner.
            p = start + int(uniform(np.uint64(sweep * len(hope) + k)) * (end - start))
            for _ in range(end - start):
                p = p + 1 if p + 1 < end else start
                other, worth = choice.link_idx[p], closure * choice.link_w[p]
                sign = -1.0 if closure > 0 else 1.0
                wanted = share[p] - (hope[k] + sign * hope[other]) / 2
                move = min(max(wanted, min(worth, 0.0)), max(worth, 0.0)) - share[p]
                share[p] += move
                hope[k] += move
                hope[other] += sign * move
                change -= max(sign, 0.0) * move
    return change


@vector_subkernel
def _hoped(states: Floats, s: int, hope: Floats, first: int, pull: float) -> float:
    """Bound the open targets' gain by taking each one whose hope is positive."""
    total = 0.0
    for k in range(np.uint64(len(hope) - first)):
        worth = hope[np.uint64(first) + k] + pull * states[s, k]
        total += worth if worth > 0 else 0.0
    return total


@bare_subkernel
def _few(
    search: _Search, states: Floats, s: int, first: int, pull: float, used: int, left: int
) -> float:
    """Bound the gain from at most ``left`` more ties, each with at most ``left - 1`` links."""
    gain, closure, crowding, _, _, _, hope, leaders = search
    if not left:
        return 0.0
    total = 0.0
    for shared in (True, False):
        size = 0
        for k in range(first, len(gain)):
            links = 0.0
            if closure > 0:
                links = min(hope[k] - gain[k], 2 * closure * (left - 1))
                links = links if shared else closure * (left - 1)
            worth = gain[k] + pull * states[s, k - first] + links - crowding * used
            if worth > (leaders[left - 1] if size == left else 0.0):
                at = min(size, left - 1)
                size = at + 1
                while at and leaders[at - 1] < worth:
                    leaders[at] = leaders[at - 1]
                    at -= 1
                leaders[at] = worth
        found = 0.0
        for at in range(size):
            found += max(leaders[at] - crowding * at, 0.0)
        total = found if shared else min(total, found)
        if closure <= 0 or left > _FEW_TIES:
            break
    return total
