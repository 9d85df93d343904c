r"""Tell a strategy's strength from the skill of those who pick it.

.. math:: \operatorname{logit} P(i \text{ with } s \text{ beats } j \text{ with } t)
          = a_i - a_j + m_{st}

The penalties are normal priors. A skill :math:`a_i` is shrunk towards :math:`\sum_s f_{is} g_s`,
where :math:`f_{is}` is how often the player picks :math:`s`. Shrinking it towards 0 instead would
credit a strategy with part of its players' skill. A lead :math:`m_{st}` is shrunk towards
:math:`b_s - b_t`. The spread of skills is estimated, and :math:`g` is given the same spread. The
fit ends in each pair's evidence, from which ``posterior`` estimates the matchups.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit

from stratnet.core.arrays import Floats, Ints
from stratnet.core.errors import LimitError
from stratnet.games.posterior import Evidence, laplacian, quadratic

_CLOSED_VARIANCE = 1.0
"""Of :math:`g`, for a strategy whose players play nothing else: no result can check it."""
_MOST_ROUNDS = 200
_BATCH = 16


class Estimates(NamedTuple):
    """Skills, which average 0, their standard errors, and what is left to say of the matchups."""

    skill: Floats
    skill_error: Floats
    evidence: Evidence


def fit(
    seats: Ints, picks: Ints, score: Floats, ratings: float, counters: float, seed: int
) -> Estimates:
    """Fit matches given as 2 x M players, 2 x M strategies and the first player's score.

    ``ratings`` and ``counters`` are the variances that the raw results suggest.
    """
    players, size = int(seats.max()) + 1, int(picks.max()) + 1
    key = ((seats[0] * players + seats[1]) * size + picks[0]) * size + picks[1]
    order = np.argsort(3 * key + (2 * score).astype(np.int64))
    model = _Model(seats[:, order], picks[:, order], ratings, counters)
    point = model.maximise(score[order])
    error = np.sqrt(model.variances(np.random.default_rng(seed)))
    skill = point[:players] - point[:players].mean()
    return Estimates(skill, error[:players], model.evidence(point))


class _Model:
    """The unknowns are (a, m, g, b), and the curvature is H = X'WX + R'LR.

    ``design`` is X and ``prior`` is R, whose rows are the quantities that are shrunk to 0. The
    columns of ``broad`` move a whole strategy, or all its players, at once. Those are the
    directions in which conjugate gradients are slow, so they are solved for directly.
    """

    def __init__(self, seats: Ints, picks: Ints, ratings: float, counters: float):
        self.ratings = ratings
        self.seats, self.players = seats, int(seats.max()) + 1
        size, matches = int(picks.max()) + 1, seats.shape[1]
        pair, sign = picks.min(axis=0) * size + picks.max(axis=0), np.sign(picks[1] - picks[0])
        played = np.flatnonzero(np.bincount(pair[sign != 0]))
        self.pairs = np.divmod(played, size)
        fine = self.players + len(played)
        columns = np.column_stack([*seats, self.players + np.searchsorted(played, pair)])
        apart = (seats[0] != seats[1]).astype(float)
        entries = np.column_stack([apart, -apart, sign]).ravel()
        starts = np.arange(0, 3 * matches + 1, 3, dtype=np.int32)
        self.design = sparse.csr_array(
            (entries, columns.ravel().astype(np.int32), starts), (matches, fine + 2 * size)
        )
        self.squares = self.design.power(2).T
        share = 1 / np.bincount(seats.ravel())[seats.ravel()]
        habits = sparse.coo_array((share, (seats.ravel(), picks.ravel()))).tocsr()
        self.habits = habits
        self.closed = (habits.T @ (np.diff(habits.indptr) > 1)) == 0
        each = sparse.eye_array(size, format="csr")
        means = sparse.block_diag([habits, each[self.pairs[0]] - each[self.pairs[1]]])
        top = sparse.eye_array(2 * size)
        self.broad = sparse.vstack([means, top], format="csr")
        self.prior = sparse.block_array([[sparse.eye_array(fine), -means], [None, top]]).tocsr()
        self.precision = np.full(fine + 2 * size, 1 / counters)
        self._spread_skills(1.0)
        self._weigh(np.full(matches, 0.2))
        self._solve_broad()

    def maximise(self, score: Floats) -> Floats:
        r"""Take Newton steps, updating the spread of skills after each (MacKay 1992).

        A match's chance is averaged over the doubt :math:`v` in its two skills, as
        :math:`\sigma(\eta / \sqrt{1 + \pi v / 8})`. Without that, players with few matches would
        pull every lead towards 0.
        """
        point, players = np.zeros(len(self.precision)), slice(self.players)
        for _ in range(_MOST_ROUNDS):
            doubt = 1 / self.diagonal[players]
            damping = 1 / np.sqrt(1 + np.pi / 8 * (doubt[self.seats[0]] + doubt[self.seats[1]]))
            chance = expit(damping * (self.design @ point))
            self._weigh(damping * chance * (1 - chance))
            self.slope = self.design.T @ (score - chance)
            slope = self.slope - self.prior.T @ (self.precision * (self.prior @ point))
            step = self._solve(slope[:, None], 0.03)[:, 0]
            point += step / max(1, abs(step).max() / 2)
            own, before = (self.prior @ point)[players], self.precision[0]
            # Two imagined players of skill 1 keep the spread finite and above 0 in a small log.
            known = (1 - before / self.diagonal[players]).sum()
            self._spread_skills((own @ own + 2) / (known + 2))
            if abs(step).max() < 3e-3 and abs(self.precision[0] / before - 1) < 2e-3:
                self._weigh(self.weight)
                return point
        raise LimitError("The fit did not settle. Drop the players with the fewest matches.")

    def variances(self, rng: np.random.Generator) -> Floats:
        """Return the diagonal of the inverse of H, with skills measured from their mean.

        It is the sum of three independent parts. Each unknown's variance given all the others and
        the part along the broad directions are exact; the small remainder comes from draws.
        """
        pushed = self._solve_broad()
        own = np.ones(len(self.diagonal))
        own[: self.players] -= 1 / self.players

        def rest(moves: Floats, forces: Floats) -> Floats:
            moves[: self.players] -= moves[: self.players].mean(axis=0)
            return np.asarray(((moves - (own / self.diagonal)[:, None] * forces) ** 2).sum(axis=1))

        root = np.linalg.cholesky(self.inverse)
        total = own**2 / self.diagonal + rest(np.asarray(self.broad @ root), pushed @ root)
        batches = int(np.clip(200_000 // len(self.weight), 1, 8))
        for _ in range(batches):
            forces: Any = sum(
                rows.T @ (np.sqrt(weight)[:, None] * rng.choice([-1.0, 1.0], (len(weight), _BATCH)))
                for rows, weight in ((self.design, self.weight), (self.prior, self.precision))
            )
            forces -= pushed @ (self.inverse @ (self.broad.T @ forces))
            total += rest(self._solve(forces, 0.01), forces) / (batches * _BATCH)
        return np.asarray(total)

    def evidence(self, point: Floats) -> Evidence:
        """Return the likelihood of the leads near ``point``, with the skills integrated out.

        Doubt about skills blurs each pair on its own, and all the pairs of a strategy together.
        """
        size, at = self.habits.shape[1], slice(self.players, self.players + len(self.pairs[0]))
        skills, leads = self.design[:, : self.players], self.design[:, at]
        weighted = (skills.T * self.weight).tocsr()
        links, whole = weighted @ leads, leads.power(2).T @ self.weight
        blur = links.power(2).T @ (1 / self.diagonal[: self.players])
        full, weight, slope, lead, games = np.zeros((5, size, size))
        games[self.pairs] = abs(leads).sum(axis=0)
        full[self.pairs], weight[self.pairs] = whole, whole**2 / (whole + blur)
        slope[self.pairs], lead[self.pairs] = self.slope[at], point[at]
        weight, slope, lead = weight + weight.T, slope - slope.T, lead - lead.T
        each = sparse.eye_array(size, format="csr")
        forces = (links @ (each[self.pairs[0]] - each[self.pairs[1]])).toarray()
        left = laplacian(full + full.T) - self._absorbed(weighted @ skills, forces)
        sharpness, axes = np.linalg.eigh(laplacian(weight))
        seen = sharpness > 1e-10 * sharpness[-1]
        axes = axes[:, seen] / np.sqrt(sharpness[seen])
        part, turn = np.linalg.eigh(axes.T @ left @ axes)
        doubt = axes @ turn[:, part < 1] * np.sqrt(1 / part[part < 1].clip(1e-12) - 1)
        bias = -doubt @ (slope.sum(axis=1) @ doubt)
        return Evidence(*quadratic(weight, slope, lead, games + games.T), bias, doubt)

    def _absorbed(self, meetings: Any, forces: Floats) -> Floats:
        """Return the precision of the ratings that is lost because skills can stand in for them."""
        habits, precision = self.habits, self.precision[0]
        following = self.precision[-2 * habits.shape[1] : -habits.shape[1]] / precision
        pooled = np.linalg.inv((habits.T @ habits).toarray() + np.diag(following))

        def curve(moves: Floats) -> Floats:
            own = moves - habits @ (pooled @ (habits.T @ moves))
            return np.asarray(meetings @ moves + precision * own)

        among = np.asarray(habits.T @ curve(habits.toarray()), float)
        broad = np.linalg.pinv(among, 1e-12, hermitian=True)
        diagonal = self.diagonal[: self.players, None]
        moves = _conjugate_gradients(
            curve, lambda left: left / diagonal + habits @ (broad @ (habits.T @ left)), forces, 0.01
        )
        # In this form the solver's error counts only by its square.
        return np.asarray(forces.T @ moves + moves.T @ (forces - curve(moves)))

    def _spread_skills(self, variance: float) -> None:
        """Set the priors that depend on skill, which can hide a rating from the raw results."""
        size = self.habits.shape[1]
        self.precision[: self.players] = 1 / variance
        following = np.where(self.closed, max(variance, _CLOSED_VARIANCE), variance)
        self.precision[-2 * size : -size] = 1 / following
        self.precision[-size:] = 1 / (self.ratings + variance)

    def _weigh(self, weight: Floats) -> None:
        self.weight = weight
        self.diagonal = self.squares @ weight + self.prior.power(2).T @ self.precision

    def _curve(self, moves: Floats) -> Floats:
        odds = self.design @ moves
        odds *= self.weight[:, None]
        shrunk = self.precision[:, None] * (self.prior @ moves)
        return np.asarray(self.design.T @ odds + self.prior.T @ shrunk)

    def _solve_broad(self) -> Floats:
        """Invert H among the broad directions, and return H times them."""
        starts = range(0, self.broad.shape[1], _BATCH)
        pushed = np.hstack([self._curve(self.broad[:, k : k + _BATCH].toarray()) for k in starts])
        self.inverse = np.linalg.inv(np.asarray(self.broad.T @ pushed, float))
        return pushed

    def _solve(self, forces: Floats, tolerance: float) -> Floats:
        def guess(left: Floats) -> Floats:
            broad = self.broad @ (self.inverse @ (self.broad.T @ left))
            return np.asarray(left / self.diagonal[:, None] + broad)

        return _conjugate_gradients(self._curve, guess, forces, tolerance)


def _conjugate_gradients(
    curve: Callable[[Floats], Floats],
    precondition: Callable[[Floats], Floats],
    forces: Floats,
    tolerance: float,
) -> Floats:
    """Solve curve(x) = forces, for all columns in one pass over the log.

    SciPy's takes one column at a time, and its stopping rule would change the estimates.
    """
    found, direction, left = np.zeros_like(forces), np.zeros_like(forces), forces.copy()
    before, goal = np.ones(forces.shape[1]), None
    for _ in range(1000):
        guess = precondition(left)
        size = (left * guess).sum(axis=0)
        goal = tolerance**2 * size + 1e-20 if goal is None else goal
        if (size <= goal).all():
            break
        direction = guess + size / (before + 1e-300) * direction
        curved = curve(direction)
        length = size / ((direction * curved).sum(axis=0) + 1e-300)
        found, left, before = found + length * direction, left - length * curved, size
    return found
