"""One Markov chain: it moves the times given the parameters, then the parameters given those."""

from typing import NamedTuple

import numpy as np

from stratnet.core.arrays import Bools, Floats
from stratnet.inference.population.choices import NOTHING, TERM_COUNT, Choices
from stratnet.inference.population.likelihood import Stretches, find_stretches, room_for_stretches
from stratnet.inference.population.moves import move_initiators, move_times
from stratnet.inference.population.period import END
from stratnet.inference.population.posterior import EFFECTS, Frame, Model, Point, leapfrog
from stratnet.inference.population.times import times_of

_MOST_STEPS = 64
_SHIFTS = END // 10, 4 * END // 10
"""The least and the most by which an event moves. Half of the period would have no direction."""


class Glide(NamedTuple):
    point: Point
    acceptance: float


class Chain:
    """A chain that starts from ``position`` and a random order of events."""

    def __init__(
        self, choices: Choices, model: Model, position: Floats, rng: np.random.Generator
    ) -> None:
        self.choices, self.model, self.rng = choices, model, rng
        self.work, self._moving = 0, _work_of_moving(choices)
        """A count of elementary steps, weighted to be near nanoseconds."""
        self.times, self._scratch = times_of(choices, rng)
        self._shifts = rng.choice(np.array([-1, 1], np.int32), len(choices.events.pair))
        self._room = room_for_stretches(choices)
        self.stretches = self._stretches()
        self.point = self.point_at(position, plain_frame(model))

    def point_at(self, position: Floats, frame: Frame) -> Point:
        """Return the density at a position, under the present order of events."""
        given = self.choices, self.times, self.stretches, self.model, frame
        self.work += self._weighing()
        return leapfrog(*given, position, position, 0.0, 0)[0]

    def move_times(self) -> None:
        """Offer each event a new time, unless the times are known."""
        choices, choosers, odds = self.choices, self.choices.choosers, self.point.odds
        if len(choices.stamps):
            return
        state = choices, self.times, odds, self._scratch
        count = len(self._shifts)
        self._shifts = np.sign(self._shifts) * self.rng.integers(*_SHIFTS, count, np.int32)
        move_times(*state, self._shifts, self.rng.random(count))
        if len(choices.initiators.group):
            popularity = odds.weights[NOTHING + 1 + choosers.row]
            eagerness = np.where(choosers.drops, choosers.holdings, popularity)
            proposed = self.rng.integers(END, size=choices.changed, dtype=np.int32)
            move_initiators(*state, eagerness, proposed, self.rng.random(choices.changed))
        self.work += self._moving
        self.stretches = self._stretches()

    def climb(self, frame: Frame, moving: Bools) -> None:
        """Take a damped Newton step in the ``moving`` common parameters, if they are far out.

        This is for the warm-up alone. From far out, a trajectory overshoots and is refused.
        """
        here = self.point = self.point_at(self.point.position, frame)
        pull = frame.root.T @ (here.gradient[: len(moving)] * moving)
        step = np.pad(frame.root @ pull, (0, len(here.position) - len(moving)))
        for share in 0.5 ** np.arange(8 if pull @ pull > 10 * moving.sum() else 0):
            there = self.point_at(here.position + share * step, frame)
            if there.density - here.density > share * (pull @ pull) / 4:
                self.point = there
                break

    def glide(self, frame: Frame, stride: float, length: float) -> Glide:
        """Follow one trajectory of about this length."""
        # Random strides and lengths keep a trajectory from returning to where it began.
        shorter, longer, threshold = self.rng.random(3)
        steps = int(min(1 + length * (0.5 + longer) / stride, _MOST_STEPS))
        momentum = self.rng.standard_normal(len(self.point.position))
        kinetic = momentum @ momentum / 2
        given = self.choices, self.times, self.stretches, self.model, frame
        stride *= 0.8 + 0.4 * shorter
        start, end = leapfrog(*given, self.point.position, momentum, stride, steps)
        with np.errstate(all="ignore"):
            gain = float(end.density - start.density + kinetic - momentum @ momentum / 2)
        acceptance = float(np.exp(min(gain, 0))) if np.isfinite(gain) else 0.0
        self.point = end if threshold < acceptance else start
        self.work += (1 + steps) * self._weighing()
        return Glide(self.point, acceptance)

    def _weighing(self) -> int:
        """Return the work of one gradient."""
        sizes = len(self.stretches.pair), len(self.choices.sums.sign), self.choices.changed
        return int(20 * (sum(sizes) + self.choices.choosers.factor_ptr[-1]))

    def _stretches(self) -> Stretches:
        room, made = self._room, find_stretches(self.choices, self.times, self._room)
        ranges = room.pair[:made], room.first[:made], room.last[:made]
        return Stretches(*ranges, room.factors[:made], room.own_factors, room.weight)


def _work_of_moving(choices: Choices) -> int:
    choosers = choices.choosers
    paths = np.diff(choices.pairs.path_ptr[choosers.pair_ptr * TERM_COUNT])
    pairs, readings = np.diff(choosers.pair_ptr), np.diff(choosers.reading_ptr)
    unbatched = readings * (readings == np.diff(choosers.event_ptr))
    cache_misses = np.clip(paths.sum() / 1e6, 1, 20) ** 0.5
    return int(cache_misses * (unbatched @ (paths + 15 * pairs) + paths @ (60 + 3 * readings)))


def plain_frame(model: Model) -> Frame:
    """Return the frame in which a residual is the actor's standard deviation from its mean."""
    blank = np.zeros((len(model.traits), EFFECTS))
    return Frame(blank, blank, np.eye(len(model.prior_mean)), np.ones(EFFECTS))
