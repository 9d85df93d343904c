import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.sparse import csr_array

from stratnet.inference.population.baselines import log_chances
from stratnet.inference.population.period import END, Clock, Period

SIZE, SPLIT, LAST = 24, 28, 40


class Log:
    """A random log in dense arrays, with groups, locked pairs, newcomers and shared stamps."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.groups, self.locked = np.arange(SIZE) % 3 // 2, rng.random((SIZE, SIZE)) < 0.05
        self.ties = (rng.random((SIZE, SIZE)) < 0.6 * rng.random(SIZE)) & ~np.eye(SIZE, dtype=bool)
        self.times = self.ties * 2 * rng.integers(0, LAST // 2, (SIZE, SIZE), np.int32)
        self.arrivals = np.append(rng.integers(-20, LAST, SIZE - 1).clip(1), END).astype(np.int32)
        self.free = (self.groups[:, None] == self.groups) & ~self.locked & ~np.eye(SIZE, dtype=bool)
        self.chosen = self.free & (self.times > self.arrivals)

    def period(self, first, last):
        end = self.ties & (self.times < last)
        start = end & ~(self.chosen & (self.times >= first))
        clock = Clock(csr_array(self.times), self.arrivals)
        pairs = map(csr_array, (start, end, self.locked))
        return Period(*pairs, np.ones(SIZE, bool), self.groups, clock=clock)

    def choices(self, period, rule):
        """Yield the log of 1 plus the count for each choice's target, and for its candidates."""
        start = period.start.toarray()
        for i, k in np.argwhere(period.end.toarray() & ~start):
            before = self.ties & (self.times < self.times[i, k])
            either = (before | before.T).astype(int)
            counts = before.sum(axis=0) if rule == "popularity" else either[i] @ either
            able = self.free[i] & ~start[i] & ~before[i] & (self.arrivals < self.times[i, k])
            yield np.log1p(counts[k]), np.log1p(counts[able])


def scores(choices, exponent):
    return [exponent * own - np.log(np.exp(exponent * every).sum()) for own, every in choices]


def slope(exponent, choices):
    return sum(own - np.average(every, weights=np.exp(exponent * every)) for own, every in choices)


@pytest.mark.parametrize("seed", range(4))
def test_chances_match_brute_force(seed):
    log = Log(seed)
    earlier, later = log.period(0, SPLIT), log.period(SPLIT, LAST)
    found = log_chances(earlier, later)
    assert list(found) == ["popularity", "common_neighbours", "uniform"]
    assert later.added.nnz > 10
    for rule, chances in found.items():
        known = list(log.choices(earlier, rule))
        exponent = 0 if rule == "uniform" else brentq(slope, -10, 10, (known,))
        assert chances == pytest.approx(scores(log.choices(later, rule), exponent), abs=1e-4)


def test_with_nothing_to_learn_from_every_rule_is_uniform():
    log = Log(0)
    nothing, later = log.period(0, 0), log.period(0, LAST)
    for chances in log_chances(nothing, later).values():
        assert chances == pytest.approx(scores(log.choices(later, "uniform"), 0))
    assert [len(chances) for chances in log_chances(later, nothing).values()] == [0, 0, 0]
