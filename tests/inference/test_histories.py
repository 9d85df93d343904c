"""The likelihood of several waves, a log and undirected ties, against their definitions."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise, permutations, product
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from oracles import orders
from scipy.special import softmax

import stratnet as sn
from stratnet.inference.population import choices as choosing
from stratnet.inference.population.chain import Chain, plain_frame
from stratnet.inference.population.history import history_of
from stratnet.inference.population.posterior import EARLIER, KAPPA, PHI, PSI
from stratnet.inference.population.priors import problem_of
from stratnet.inference.population.settings import PopulationSettings
from stratnet.model.covariates import covariates_of


def started(waves, seed, log=False, undirected=False, scale=0.6):
    """A chain at random parameters, with a shared value, a gap and a listed covariate."""
    rng, net = np.random.default_rng(seed), waves[-1]
    size = len(net)
    team, age = rng.integers(2, size=size), rng.integers(3, size=size)
    own = rng.random((size, size)) * (rng.random((size, size)) < 0.3)
    net = replace(net, attributes=pd.DataFrame({"team": team, "age": age}, net.labels))
    names = ("team",), ("age",)
    covariates = covariates_of(net, np.arange(size), *names, {"own": own})
    kind = len(waves), log, undirected
    settings = PopulationSettings(*names, ("own",), (), None, False, *kind, None, None, 0.9, 0)
    periods = history_of(waves, net.labels, log, undirected).periods
    choices = choosing.choices_of(periods, covariates, 0)[0]
    problem = problem_of(periods, choices, settings, np.zeros(size, int), pd.DataFrame())
    x = rng.normal(0, scale, problem.layout.residuals.max() + 1)
    chain = Chain(problem.choices, problem.model, x, rng)
    at = problem.layout.coefficients
    values = np.stack([team[:, None] == team, abs(age[:, None] - age), own], axis=-1)
    return SimpleNamespace(
        chain=chain,
        x=x,
        motives=chain.point.effects[:, :3],
        popularity=chain.point.effects[:, 3],
        pair=values @ (x[at] / problem.units[at]),
    )


def standing(ties):
    received = np.log1p(ties.sum(axis=0))
    return (received - received.mean()) / received.std() if np.ptp(received) else 0 * received


def random_waves(seed, size, count, undirected=False):
    ties = np.random.default_rng(seed).random((count, size, size)) < 0.35
    if undirected:
        ties = np.triu(ties, 1) | np.triu(ties, 1).swapaxes(1, 2)
    return ties * (1 - np.eye(size))


def events_of(chain, size):
    """Return each change's period, sender and target, in their present order."""
    pairs, chosen = chain.choices.pairs, chain.times.chosen
    rows = chain.choices.choosers.row[pairs.chooser[chosen]]
    events = np.column_stack([rows // size, rows % size, (pairs.target[chosen] - 1) % size])
    return events[chain.times.time[: len(chosen)].argsort()].astype(int)


def of_period(c, start, changes, undirected):
    y = standing(start)
    given = c.motives, c.popularity + c.x[EARLIER] * y, c.pair, c.x[KAPPA], c.x[PHI], c.x[PSI] * y
    if undirected:
        return orders.undirected_log_likelihood(start, changes, *given)
    return orders.log_likelihood(start, ~np.eye(len(start), dtype=bool), changes, *given)


def refreshed(c):
    c.chain.point = c.chain.point_at(c.x, plain_frame(c.chain.model))
    return c.chain.point


@pytest.mark.parametrize("undirected", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_several_periods_share_each_actors_effects(seed, undirected):
    ties = random_waves(seed, 11, 3, undirected)
    c = started([sn.Network.from_matrix(each) for each in ties], seed, undirected=undirected)
    for _ in range(3):
        c.chain.move_times()
        kept, fresh, events = c.chain.point.odds, refreshed(c), events_of(c.chain, 11)
        assert kept.total == pytest.approx(fresh.odds.total)
        assert kept.taken == pytest.approx(fresh.odds.taken)
        expected = 0.0
        for k, (start, end) in enumerate(pairwise(ties)):
            changes = events[events[:, 0] == k, 1:]
            assert len(changes) * (1 + undirected) == (start != end).sum()
            expected += of_period(c, start, changes, undirected)
            if undirected:  # Who drops a tie does not depend on the parameters.
                droppers = [i for i, j in changes if start[i, j]]
                expected -= np.log(start.sum(axis=1)[droppers] / start.sum()).sum()
        assert fresh.likelihood == pytest.approx(expected)


def test_initiators_and_times_follow_the_sum_over_all_of_both():
    start, end = np.zeros((2, 5, 5))
    start[0, [1, 2, 3]] = end[0, [1, 2]] = end[1, 2] = end[2, 3] = 1
    start, end = start + start.T, end + end.T
    c = started([*map(sn.Network.from_matrix, (start, end))], 4, undirected=True, scale=1.0)
    every = [
        tuple(pair[::way] for pair, way in zip(order, ways, strict=True))
        for order in permutations([(0, 3), (1, 2), (2, 3)])
        for ways in product([1, -1], repeat=3)
    ]
    exact, seen = softmax([of_period(c, start, each, True) for each in every]), Counter()
    for _ in range(5000):
        c.chain.move_times()
        seen[tuple(map(tuple, events_of(c.chain, 5)[:, 1:].tolist()))] += 1 / 5000
    assert abs(exact - 1 / len(every)).sum() > 0.4
    assert abs(exact - [seen[each] for each in every]).sum() < 0.12


def test_undirected_batches_keep_their_odds(monkeypatch):
    monkeypatch.setattr(choosing, "_approximation", lambda *_: choosing.Approximation(2))
    c = started([sn.Network.from_matrix(random_waves(0, 12, 1, True)[0])], 0, undirected=True)
    for _ in range(3):
        before = c.chain.times.chosen.copy()
        c.chain.move_times()
        assert (before != c.chain.times.chosen).any()
        assert c.chain.point.odds.total == pytest.approx(refreshed(c).odds.total)


def random_log(seed, size=12, mails=70):
    """Mails to one, two or three recipients, among people who arrive one after another."""
    rng, rows = np.random.default_rng(seed), []
    for mail in range(mails):
        sender, *recipients = rng.permutation(min(size, 4 + mail // 5))[: rng.integers(2, 5)]
        rows += [(sender, k, mail // 2) for k in recipients]
    frame = pd.DataFrame(rows, columns=["source", "target", "time"])
    return sn.Network.from_pandas(frame, columns={name: name for name in frame})


@pytest.mark.parametrize("seed", range(3))
def test_a_log_scores_each_first_contact_against_the_network_before_it(seed):
    net = random_log(seed)
    c = started([net], seed, log=True)
    contacts = net.log[["source", "target", "time"]].to_numpy(int)
    expected = orders.log_chances(len(net), contacts, c.motives, c.popularity, c.pair, c.x[KAPPA])
    odds = c.chain.point.odds
    found = np.log(odds.own / odds.total[c.chain.times.reading])
    assert len(expected) < net.ties.nnz
    assert found == pytest.approx([expected[pair] for pair in sorted(expected)])


@pytest.mark.parametrize("kind", ["waves", "undirected", "log"])
def test_the_gradient_is_the_slope_of_the_density(kind):
    waves = [sn.Network.from_matrix(t) for t in random_waves(1, 8, 3, kind == "undirected")]
    c = started([random_log(1)] if kind == "log" else waves, 1, kind == "log", kind == "undirected")
    frame = plain_frame(c.chain.model)

    def density(position):
        return c.chain.point_at(position, frame).density

    slopes = [(density(c.x + h) - density(c.x - h)) / 2e-5 for h in 1e-5 * np.eye(len(c.x))]
    assert c.chain.point.gradient == pytest.approx(slopes, abs=1e-5)
