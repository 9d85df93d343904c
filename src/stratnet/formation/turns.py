"""What an actor does on its turn, under each kind of dynamics."""

import numpy as np

from stratnet.core.arrays import Floats, Indices, Ints
from stratnet.core.kernels import kernel
from stratnet.core.seeds import mix, uniform
from stratnet.formation import pairs
from stratnet.formation.board import Board, may_choose
from stratnet.formation.game import Game, Tastes, surcharge, worth
from stratnet.formation.live import LiveBoard
from stratnet.formation.response import respond
from stratnet.formation.terms import CLOSURE, STRENGTH, Neighbourhood, shift_closure, survey

_STEPS_EACH = 2e8


class Turns:
    """A network in motion. Each turn returns how many ties it changed."""

    def __init__(self, game: Game, keys: Ints, noise: float) -> None:
        """``keys`` are random numbers that belong to the actors, whoever else takes part."""
        self.live, self.tastes, self.keys, self.noise = (
            LiveBoard(game.board),
            game.tastes,
            keys,
            noise,
        )
        size, group = len(keys), game.board.group
        self._around, self._back = Neighbourhood.empty(size), np.zeros((size, 4))
        by_group = np.argsort(group, kind="stable").astype(np.int32)
        self._peers = np.split(by_group, game.board.group_size.cumsum())
        self._standing: pairs.Standing | None = None
        self._ranked: Ints | None = None
        self.start_round(0)

    def start_round(self, number: int) -> None:
        self._round, self._ranked, self.proven = number, None, True

    def best(self, i: int) -> int:
        """Switch to a best response, if that gains."""
        board = self.live.board
        found = respond(
            board, self.tastes, i, self._around, self._peers[board.group[i]], _STEPS_EACH
        )
        self.proven &= found.proven
        return self._set(i, found.targets, found.strengths)

    def logit(self, i: int) -> int:
        """Redraw each tie in turn, with log-odds of its marginal payoff over the noise."""
        board = self.live.board
        peers = self._peers[board.group[i]]
        drawn = _redraw(
            board, self.tastes, i, self._around, peers, self.keys, self._round, self.noise
        )
        return self._set(i, *drawn)

    def pairwise(self, i: int) -> int:
        """Change single ties while that gains, then make one move that a partner agrees to."""
        changes = 0
        while True:
            if self._standing is None:
                self._standing = pairs.standing_of(self.live.board, self.tastes, self._ranked)
                self._ranked = self._standing.order
            scratch = self._around, self._back
            move = pairs.find_moves(
                self.live.board, self.tastes, self._standing, np.array([i]), *scratch
            )[0]
            if (j := int(move[pairs.PARTNER])) < 0:
                return changes
            for a, b, old, new in (
                (i, j, pairs.TIE, pairs.NEW_TIE),
                (j, i, pairs.TIE_BACK, pairs.NEW_TIE_BACK),
            ):
                if move[old] != move[new]:
                    changes += self._set(a, np.array([b], np.int32), move[[new]])
            if move[pairs.JOINT]:
                return changes

    def _set(self, i: int, targets: Indices, strengths: Floats) -> int:
        if len(targets):
            self.live.set_ties(i, targets, strengths)
            self._standing = None
        return len(targets)


@kernel
def _redraw(
    board: Board,
    tastes: Tastes,
    i: int,
    around: Neighbourhood,
    peers: Indices,
    keys: Ints,
    number: int,
    noise: float,
) -> tuple[Indices, Floats]:
    survey(board, i, around)
    slopes, shifts = around.slopes, np.zeros(len(keys))
    targets, strengths, made = np.empty(len(peers), np.int32), np.empty(len(peers)), 0
    ties, locks = board.out_end[i] - board.out_ptr[i], board.locked_ptr[i + 1] > board.locked_ptr[i]
    stream = mix(np.uint64(keys[i] + number))
    first = int(uniform(stream) * len(peers))
    last_gain, chance = np.nan, 0.0
    for at in range(first - len(peers), first):
        k = peers[at]
        if k == i or (locks and not may_choose(board, i, k)):
            continue
        held = slopes[k, STRENGTH]
        gain = worth(tastes, i, k, slopes, k) + tastes.motives[i, CLOSURE] * shifts[k]
        gain -= surcharge(tastes, ties, board.cap[i], held > 0)
        if gain != last_gain:  # Most targets are distant, and alike.
            last_gain, chance = gain, 1 / (1 + np.exp(-gain / noise))
        new = 1.0 if uniform(stream + np.uint64(keys[k])) < chance else 0.0
        if new != held:
            shift_closure(board, k, new - held, shifts)
            targets[made], strengths[made] = k, new
            made, ties = made + 1, ties + (new > 0) - (held > 0)
    return targets[:made], strengths[:made]


@kernel
def snapshot(board: Board, tastes: Tastes, around: Neighbourhood) -> tuple[int, int, float]:
    """Return the ties, those of them that are returned, and the payoff that actors control."""
    ties, returned, payoff, slopes = 0, 0, 0.0, around.slopes
    for i in range(len(board.cap)):
        survey(board, i, around)
        sent = board.out_idx[board.out_ptr[i] : board.out_end[i]]
        for k in sent:
            # A closed triad is in the slopes of both its ties.
            twice = tastes.motives[i, CLOSURE] * slopes[k, CLOSURE] / 2
            payoff += slopes[k, STRENGTH] * (worth(tastes, i, k, slopes, k) - twice)
            returned += slopes[k, 0] > 0
        ties, payoff = ties + len(sent), payoff - tastes.quadratic * len(sent) ** 2
    return ties, returned, payoff
