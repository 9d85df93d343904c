from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.stats import chisquare

from stratnet.inference.population import draws
from stratnet.inference.population.draws import Player, most_readings
from stratnet.inference.population.period import END, Clock, Parameters, Period
from stratnet.model.covariates import Covariates


class World:
    """A random period and parameters, in dense arrays."""

    def __init__(self, seed, size=7, density=0.3, kappa=-0.5, scale=1.0):
        rng = np.random.default_rng(seed)
        others = ~np.eye(size, dtype=bool)
        self.start = (rng.random((size, size)) < density) & others
        self.locked = (rng.random((size, size)) < 0.1) & others
        self.groups = (np.arange(size) == 3).astype(np.int64)
        self.free = others & ~self.locked & (self.groups[:, None] == self.groups)
        codes, numbers = rng.integers(-1, 2, size), rng.random(size)
        listed = csr_array(rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.15))
        self.covariates = Covariates(
            codes[:, None].copy(),
            numbers[:, None].copy(),
            listed.indptr.astype(np.int64),
            listed.indices.astype(np.int32),
            listed.data[:, None].copy(),
        )
        same = (codes[:, None] == codes) & (codes >= 0)
        weights = scale * np.array([0.8, (-1) ** seed * 1.5, 1.0])
        columns = np.dstack([same, abs(numbers[:, None] - numbers), listed.toarray()])
        self.bonus = columns @ weights
        motives = scale * rng.normal(0.4, 0.7, (size, 3))
        popularity, retention = rng.normal(size=(2, size))
        self.parameters = Parameters(motives, popularity, weights, kappa, 0.7, retention)
        start, locked = csr_array(self.start), csr_array(self.locked)
        self.period = Period(start, start, locked, np.ones(size, bool), self.groups)

    def draw(self, rng, adds, drops):
        player = Player(self.period, self.covariates)
        return player.draw(self.parameters, rng, adds=adds, drops=drops).toarray()

    def check(self, exact, repeats=6000, **numbers):
        """Test the frequency of each end against its exact chance."""
        player, rng, seen = (
            Player(self.period, self.covariates),
            np.random.default_rng(0),
            Counter(),
        )
        for _ in range(repeats):
            flipped = np.zeros_like(self.start)
            flipped[player.changes(self.parameters, rng, **numbers)] = True
            if self.period.undirected:
                flipped = flipped | flipped.T
            seen[(self.start ^ flipped).tobytes()] += 1
        assert set(seen) <= set(exact)
        expected, counts = np.array([(repeats * p, seen[end]) for end, p in exact.items()]).T
        bins = np.unique(np.where(expected < 5, -1, np.arange(len(exact))), return_inverse=True)[1]
        assert bins.max() > 3
        assert chisquare(np.bincount(bins, counts), np.bincount(bins, expected)).pvalue > 0.001

    def paths(self, a, i):
        return np.array([a[:, i], (a @ a)[:, i], (a @ a + a @ a.T)[i]])

    def chances(self, ties, i, adding):
        p, counts = self.parameters, self.paths(ties.astype(int), i)
        g = ((1 + counts) ** p.kappa - 1) / (2**p.kappa - 1) if p.kappa else np.log2(1 + counts)
        worth = p.motives[i] @ g + self.bonus[i]
        weights = np.exp(p.popularity + worth if adding else -p.phi * worth - p.retention)
        weights *= self.free[i] & (ties[i] == self.start[i]) & (ties[i] != adding)
        return weights / (weights.sum() or 1)

    def outcomes(self, ties, moves, chance, found):
        """Add up the chance of each end, over every order of the moves and every choice."""
        if not moves:
            found[ties.tobytes()] += chance
        for at, (i, adding) in enumerate(moves):
            rest, chances = moves[:at] + moves[at + 1 :], self.chances(ties, i, adding)
            if not chances.any():
                self.outcomes(ties, rest, chance / len(moves), found)
            for k in np.flatnonzero(chances):
                after = ties.copy()
                after[i, k] = adding
                self.outcomes(after, rest, chance * chances[k] / len(moves), found)
        return found


class UndirectedWorld(World):
    def __init__(self, seed, groups, **settings):
        super().__init__(seed, len(groups), **settings)
        self.start, self.locked = (np.triu(a) | np.triu(a).T for a in (self.start, self.locked))
        self.groups = np.array(groups)
        self.free = (
            (self.groups[:, None] == groups) & ~self.locked & ~np.eye(len(groups), dtype=bool)
        )
        start, locked = csr_array(self.start), csr_array(self.locked)
        self.period = Period(start, start, locked, self.period.choosing, self.groups, True)

    def paths(self, a, i):
        return np.outer([0, 0, 1], (a @ a)[i])

    def outcomes(self, ties, moves, chance, found):
        """Here a move belongs to a group, and its initiator is one who still has a candidate."""
        if not moves:
            found[ties.tobytes()] += chance
        for at, (group, adding) in enumerate(moves):
            rest = moves[:at] + moves[at + 1 :]
            keen = np.exp(self.parameters.popularity) if adding else (self.start & self.free).sum(1)
            pairs = np.array([self.chances(ties, i, adding) for i in range(len(ties))])
            pairs *= (keen * (self.groups == group))[:, None]
            if not pairs.any():
                self.outcomes(ties, rest, chance / len(moves), found)
            for i, k in np.argwhere(np.triu(pairs + pairs.T)):
                after = ties.copy()
                after[i, k] = after[k, i] = adding
                share = (pairs[i, k] + pairs[k, i]) / pairs.sum()
                self.outcomes(after, rest, chance * share / len(moves), found)
        return found


class LogWorld(World):
    """Actor 0 writes to two as actor 1 writes to one. Later, actor 1 writes again."""

    def __init__(self, seed):
        super().__init__(seed, size=8, density=0.25, scale=2.0)
        self.arrivals = np.array([1, 1, 1, 1, 2, 1, 3, END], np.int32)
        self.began = self.start * np.random.default_rng(seed).integers(0, 6, (8, 8))
        times = self.began.astype(np.int32)
        for i, sent in ((0, [3, 3]), (1, [3, 5])):
            times[i, np.flatnonzero(self.free[i] & ~self.start[i])[:2]] = sent
        end, clock = csr_array(self.start | (times > 0)), Clock(csr_array(times), self.arrivals)
        self.period = replace(self.period, end=end, clock=clock)

    def outcomes(self, chosen, moves, chance, found):
        """Here a move is a sender and a time, and ``chosen`` holds the times of those made."""
        if not moves:
            found[(self.start | (chosen > 0)).tobytes()] += chance
            return found
        i, now = moves[0]
        before = (self.start & (self.began < now)) | ((chosen > 0) & (chosen < now))
        p, counts = self.parameters, self.paths(before.astype(int), i)
        g = ((1 + counts) ** p.kappa - 1) / (2**p.kappa - 1)
        weights = np.exp(p.popularity + p.motives[i] @ g + self.bonus[i])
        weights *= self.free[i] & ~self.start[i] & (chosen[i] == 0) & (self.arrivals < now)
        if not weights.any():
            self.outcomes(chosen, moves[1:], chance, found)
        for k in np.flatnonzero(weights):
            after = chosen.copy()
            after[i, k] = now
            self.outcomes(after, moves[1:], chance * weights[k] / weights.sum(), found)
        return found


@pytest.mark.parametrize(
    ("seed", "density", "kappa"), [(0, 0.3, -0.5), (1, 0.0, 0.0), (2, 0.5, 1.0), (3, 0.2, 0.0)]
)
def test_draws_follow_the_exact_chances(seed, density, kappa):
    world = World(seed, density=density, kappa=kappa)
    moves = [(0, True), (0, True), (1, True), (0, False)]
    exact = world.outcomes(world.start, moves, 1.0, defaultdict(float))
    adds, drops = np.bincount([0, 0, 1], minlength=7), np.bincount([0], minlength=7)
    world.check(exact, adds=adds, drops=drops)


@pytest.mark.parametrize(
    ("seed", "density", "groups", "moves"),
    [
        (0, 0.3, [0, 0, 0, 0, 0], [(0, True), (0, True), (0, False)]),
        (1, 0.0, [0, 0, 0, 0], [(0, True)] * 3),
        (2, 0.6, [0, 0, 0, 0, 0], [(0, False)] * 3),
        (3, 0.4, [1, 0, 1, 0, 1, 0, 0], [(0, True), (0, False), (1, True)]),
    ],
)
def test_undirected_draws_follow_the_exact_chances(seed, density, groups, moves):
    world, ends = UndirectedWorld(seed, groups, density=density), np.zeros((2, len(groups)), int)
    for group, adding in moves:
        ends[int(adding), np.flatnonzero(world.groups == group)[:2]] += 1
    exact = world.outcomes(world.start, moves, 1.0, defaultdict(float))
    world.check(exact, adds=ends[1], drops=ends[0])


@pytest.mark.parametrize("seed", [0, 1, 2, 4])
def test_a_replayed_log_follows_the_exact_chances(seed):
    world, moves = LogWorld(seed), [(0, 3), (0, 3), (1, 3), (1, 5)]
    world.check(world.outcomes(np.zeros((8, 8), int), moves, 1.0, defaultdict(float)))


def test_a_log_takes_no_other_numbers():
    with pytest.raises(ValueError, match="Remove its clock"):
        LogWorld(0).draw(np.random.default_rng(0), np.ones(8, int), None)


@pytest.mark.parametrize("steps", [draws._MOST_STEPS, 0])
@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_undirected_groups_change_as_many_ties_as_observed(monkeypatch, steps, share):
    monkeypatch.setattr(draws, "_MOST_STEPS", steps)
    world, rng = UndirectedWorld(6, np.arange(45) % 3 // 2), np.random.default_rng(0)
    flipped = np.triu(world.free & (rng.random((45, 45)) < share))
    start, end = world.start, world.start ^ (flipped | flipped.T)
    player = Player(replace(world.period, end=csr_array(end)), world.covariates)
    drawn = player.draw(world.parameters, np.random.default_rng(1)).toarray()
    assert (drawn == drawn.T).all()
    assert (drawn == start)[~world.free].all()
    for rows in (world.groups == 0, world.groups == 1):
        assert (drawn > start)[rows].sum() == (end > start)[rows].sum()
        assert (drawn < start)[rows].sum() == (end < start)[rows].sum()
    changes = np.column_stack(player.changes(world.parameters, np.random.default_rng(1)))
    assert sorted(changes.tolist()) == np.argwhere(np.triu(drawn != start)).tolist()


def test_threads_can_share_a_player():
    world, numbers = World(7, size=60), np.full(60, 8)
    player = Player(world.period, world.covariates)

    def changes(seed):
        rng = np.random.default_rng(seed)
        return player.changes(world.parameters, rng, adds=numbers, drops=numbers)

    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(changes, range(20))), list(map(changes, range(20))))


@pytest.mark.parametrize("steps", [draws._MOST_STEPS, 0])
@pytest.mark.parametrize("scale", [1.0, 500.0])
def test_actors_make_their_choices_while_candidates_last(monkeypatch, steps, scale):
    monkeypatch.setattr(draws, "_MOST_STEPS", steps)
    world, rng = World(4, size=40, kappa=1.0, scale=scale), np.random.default_rng(0)
    adds, drops = rng.integers(0, 35, 40), rng.integers(0, 15, 40)
    assert most_readings(world.period, adds + drops) == (None if steps else 4)
    end, start, free = world.draw(rng, adds, drops), world.start, world.free
    assert ((end > start).sum(1) == np.minimum(adds, (free & ~start).sum(1))).all()
    assert ((end < start).sum(1) == np.minimum(drops, (free & start).sum(1))).all()
    assert (end == start)[~free].all()


def test_the_observed_numbers_are_the_default_and_the_seed_decides():
    world, rng = World(5, size=20), np.random.default_rng(0)
    end = world.start ^ (world.free & (rng.random((20, 20)) < 0.2))
    period = Period(**{**vars(world.period), "end": csr_array(end)})
    first, again, other = (
        Player(period, world.covariates)
        .draw(world.parameters, np.random.default_rng(seed))
        .toarray()
        for seed in (1, 1, 2)
    )
    assert (first.sum(1) == end.sum(1)).all()
    assert (first == again).all()
    assert (first != other).any()
