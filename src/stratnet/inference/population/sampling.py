"""Warm several chains up, and run them until they have converged or the work runs out."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from stratnet.core.arrays import Bools, Floats, Ints
from stratnet.core.parallel import Progress, in_batches
from stratnet.core.seeds import generator
from stratnet.inference.population.chain import Chain, plain_frame
from stratnet.inference.population.choices import TERM_COUNT, Approximation
from stratnet.inference.population.diagnostics import effective_size, r_hat
from stratnet.inference.population.posterior import EFFECTS, POPULARITY, Frame, Point, parts_of
from stratnet.inference.population.priors import ACTIVITY, MEAN, Problem
from stratnet.inference.population.tuning import curvature, information, reframe, root_of

MOST_R_HAT, LEAST_SIZE = 1.05, 200
_WINDOWS = 1, 1, 2, 2, 3, 4, 6, 9, 14, 20, 30, 15
"""The sweeps of warm-up, before each window of which the frame is fitted again."""
_ACCEPTANCE, _LENGTH = 0.8, 2.5
_ADRIFT = 1.5
"""An R-hat at which the first draws show that the warm-up was too short."""
_VAGUE = 0.75
"""A term that keeps this share of its prior's standard deviation has been told little."""
_WORK_FOR_NOTHING = 0.01
"""The share of the allowed work that a fit with only such terms may take."""
_FEWEST_SWEEPS, _FIRST_SWEEPS, _MOST_SWEEPS, _MOST_WORK = 8, 100, 10_000, 8e11
_WORK_BETWEEN_REPORTS = 5e9
_MOST_COUNTS_FOR_FOUR = 1_000_000
"""A larger problem gets two chains, not four, since each must warm up."""
_T = TypeVar("_T")


@dataclass(frozen=True, slots=True)
class Sampling:
    """How the posterior was sampled."""

    chains: int
    sweeps: int
    """Of each chain, warm-up included."""
    r_hat: float
    ess: float
    """The worst R-hat and effective sample size among the means and the covariates."""
    batches: int | None
    """In how many batches an actor with more choices than that made them; None if one by one."""
    alternatives: int | None
    """How many of each actor's near alternatives were sampled, at least; None if all counted."""
    uninformed: bool = False
    """Whether the chains were stopped short because the data say little about any such term."""

    @property
    def converged(self) -> bool:
        """Whether R-hat is at most 1.05 and the effective size at least 200."""
        return self.r_hat <= MOST_R_HAT and self.ess >= LEAST_SIZE


class Draws(NamedTuple):
    """Arrays by chain and draw."""

    common: Floats
    effects: Floats
    scores: Floats
    curvatures: Floats
    """By motive, the log likelihood's gradient and curvature in its mean, slope and spread."""


def sample(
    problem: Problem,
    watched: Ints,
    approximation: Approximation,
    seed: int,
    progress: Progress | None,
) -> tuple[Draws, Sampling]:
    """Sample until the common parameters in ``watched`` have converged."""
    run = _Run(
        problem,
        4 if problem.choices.choosers.count_ptr[-1] < _MOST_COUNTS_FOR_FOUR else 2,
        seed,
        progress,
    )
    blocks, wanted = [], _FIRST_SWEEPS
    run.warm_up(_WINDOWS)
    while True:
        blocks.append(run.draw(max(min(wanted, run.affordable()), _FEWEST_SWEEPS)))
        common = _after_burn_in([block.common for block in blocks], run.sweeps)
        columns = [common[:, :, place] for place in watched]
        worst = max(map(r_hat, columns)), min(map(effective_size, columns))
        sampling = Sampling(len(run.chains), run.sweeps, *worst, *approximation)
        slow = sampling.ess < LEAST_SIZE / 2 and run.spent() > _WORK_FOR_NOTHING
        if slow and _vague(problem, common, watched):
            sampling = replace(sampling, uninformed=True)
        if sampling.converged or sampling.uninformed or _hopeless(run, common, sampling.ess):
            parts = (_after_burn_in(list(part), run.sweeps) for part in zip(*blocks, strict=True))
            return Draws(*parts), sampling
        if len(blocks) == 1 and sampling.r_hat > _ADRIFT and run.affordable() > 3 * run.sweeps:
            blocks.clear()
            run.warm_up(_WINDOWS[-2:])
            wanted = run.sweeps
        else:
            wanted = int(common.shape[1] * np.clip(LEAST_SIZE / max(sampling.ess, 1) - 1, 0.2, 0.7))


def _vague(problem: Problem, common: Floats, watched: Ints) -> bool:
    """Whether each term is near 0, and wanders within a chain almost as it would with no data."""
    draws = common[:, :, watched]
    sd = np.sqrt(draws.var(axis=1).mean(axis=0))
    wide = sd * np.sqrt(problem.model.prior_precision[watched]) > _VAGUE
    return bool((wide & (abs(draws.mean(axis=(0, 1))) < sd)).all())


def _hopeless(run: "_Run", common: Floats, ess: float) -> bool:
    """Whether the limits are reached, or would be with under a fifth of the effective size.

    That is judged only on a quarter of all the draws that they allow, since a chain may be late.
    """
    made, left = common.shape[1], run.affordable()
    telling = made >= max(left / 3, _FIRST_SWEEPS)
    return left < _FEWEST_SWEEPS or (telling and ess * (made + left) / made < LEAST_SIZE / 5)


def _after_burn_in(blocks: list[Floats], sweeps: int) -> Floats:
    """Join blocks of draws. A run that had to be long loses its first tenth, like the warm-up."""
    return np.concatenate(blocks, axis=1)[:, -int(0.9 * sweeps) :]


class _Run:
    """Chains that share a frame and a stride, and run side by side."""

    def __init__(self, problem: Problem, chains: int, seed: int, progress: Progress | None) -> None:
        self._problem, self._progress, self.sweeps = problem, progress, 0
        self._frame, self._work, self._last_work = plain_frame(problem.model), 0, 1.0
        self._stride = len(problem.model.traits) ** -0.25
        self._stop: Bools = np.zeros(1, bool)
        streams = [generator(seed, number) for number in range(chains)]
        self.chains: list[Chain] = self._spread(lambda k: _start(problem, streams[k]), chains)

    def warm_up(self, windows: tuple[int, ...]) -> None:
        """Fit the frame and the stride, with at most half of the work that is allowed."""
        points, goal = [chain.point for chain in self.chains], self.sweeps + sum(windows)
        for window in windows:
            if self._work + window * self._last_work > _MOST_WORK / 2:
                break
            self._refit(points)
            found = self._each(partial(self._adapt, sweeps=window))
            points = [point for late, _ in found for point in late]
            self._stride = float(np.exp(np.mean([stride for _, stride in found])))
            self._count(window, "Warming up", goal)

    def draw(self, sweeps: int) -> Draws:
        blocks, goal = [], self.sweeps + sweeps
        while self.sweeps < goal:
            part = min(goal - self.sweeps, 1 + int(_WORK_BETWEEN_REPORTS / self._last_work))
            blocks.append(list(zip(*self._each(partial(self._record, sweeps=part)), strict=True)))
            self._count(part, "Sampling", goal)
        return Draws(*(np.concatenate(each, axis=1) for each in zip(*blocks, strict=True)))

    def spent(self) -> float:
        """Return the share of the allowed work that has been done."""
        return self._work / _MOST_WORK

    def affordable(self) -> int:
        """Return how many more sweeps the limits allow. They count steps, never seconds."""
        return int(min((_MOST_WORK - self._work) / self._last_work, _MOST_SWEEPS - self.sweeps))

    def _refit(self, points: list[Point]) -> None:
        effects = np.mean([point.effects for point in points], axis=0)
        scores = np.mean([point.scores for point in points], axis=0)
        free = self._problem.free
        personal = free[self._problem.layout.spreads].astype(float)
        n = np.mean(self._each(lambda chain: information(chain, effects)), axis=0).clip(0)
        n *= personal
        frame = Frame(n, (n * effects + scores) * personal, self._frame.root, personal)

        def measure(chain: Chain) -> Floats:
            reframe(chain, frame)
            return curvature(chain, chain.point.position, frame, np.flatnonzero(free))

        root = root_of(self._each(measure), self.chains[0], frame, free)
        self._frame = frame._replace(root=root)

    def _adapt(self, chain: Chain, sweeps: int) -> tuple[list[Point], float]:
        """Return the later points, and the log of a stride that is accepted often enough."""
        points, strides = list[Point](), [np.log(self._stride)]
        while len(points) < sweeps and not self._stop[0]:
            done = self.sweeps + len(points)
            chain.move_times()
            chain.climb(self._frame, self._problem.free)
            length = min(0.5 + done / 10, _LENGTH)
            point, acceptance = chain.glide(self._frame, float(np.exp(strides[-1])), length)
            points.append(point)
            strides.append(strides[-1] + 2 / np.sqrt(8 + done) * (acceptance - _ACCEPTANCE))
        return points[sweeps // 2 :], float(np.mean(strides[-(sweeps + 1) // 2 :]))

    def _record(self, chain: Chain, sweeps: int) -> Draws:
        traits, size = chain.model.traits, len(chain.model.prior_mean)
        draws = Draws(
            np.empty((sweeps, size)),
            np.empty((sweeps, len(traits), EFFECTS), np.float32),
            np.empty((sweeps, TERM_COUNT, 3)),
            np.empty((sweeps, TERM_COUNT, 3, 3)),
        )
        basis = np.empty((TERM_COUNT, 3, len(traits)))
        basis[:, 0], basis[:, 1] = traits[:, MEAN], traits[:, ACTIVITY]
        n = self._frame.information.T[:TERM_COUNT, None]
        for at in range(sweeps):
            if self._stop[0]:
                break
            chain.move_times()
            point = chain.glide(self._frame, self._stride, _LENGTH).point
            basis[:, 2] = point.deviations.T[:TERM_COUNT]
            draws.common[at], draws.effects[at] = point.position[:size], point.effects
            draws.scores[at] = (basis @ point.scores.T[:TERM_COUNT, :, None])[:, :, 0]
            draws.curvatures[at] = basis * n @ basis.swapaxes(1, 2)
        return draws

    def _count(self, sweeps: int, stage: str, goal: int) -> None:
        work = sum(chain.work for chain in self.chains)
        self.sweeps += sweeps
        self._work, self._last_work = work, (work - self._work) / sweeps
        if self._progress:
            self._progress(stage, self.sweeps, goal)

    def _each(self, work: Callable[[Chain], _T]) -> list[_T]:
        return self._spread(lambda k: work(self.chains[k]), len(self.chains))

    def _spread(self, work: Callable[[int], _T], count: int) -> list[_T]:
        numbers = np.arange(count)
        return in_batches(lambda k: work(k[0]), numbers, stage="", batch=1, stop=self._stop)


def _start(problem: Problem, rng: np.random.Generator) -> Chain:
    """Return a chain that starts at random means, with popularity read off the in-degrees."""
    choices, model, at = problem.choices, problem.model, problem.layout
    position = np.concatenate([model.prior_mean, rng.standard_normal(at.residuals.size)])
    parts = parts_of(position, model.traits)
    parts.regression[MEAN, :TERM_COUNT] = rng.uniform(-0.5, 1, TERM_COUNT)
    parts.spreads[:] = rng.uniform(0.1, 0.4, EFFECTS)
    chosen = choices.pairs.target[choices.events.pair[choices.events.tie < choices.added]]
    received = np.log1p(np.bincount((chosen - 1) % len(model.traits), minlength=len(model.traits)))
    parts.spreads[POPULARITY] += received.std() / 2
    parts.residuals[:, POPULARITY] = 0.8 * (received - received.mean()) / parts.spreads[POPULARITY]
    fixed = np.flatnonzero(~problem.free)
    position[fixed] = model.prior_mean[fixed]
    return Chain(choices, model, position, rng)
