from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles.orders import log_likelihood
from scipy.sparse import csr_array

import stratnet as sn
from stratnet.inference.population.period import Parameters, Period
from stratnet.model.covariates import covariates_of
from stratnet.scenarios.replacements import Replacements

SIZE = 40


@pytest.fixture(scope="module")
def monks():
    return sn.population(sn.datasets.sampson(), same="group")


def drawn(rng, spread):
    motives, popularity = rng.normal(0, 1, (SIZE, 3)), rng.normal(0, spread, SIZE)
    return Parameters(motives, popularity, rng.normal(0, 1, 3), rng.normal(), 0.0, np.zeros(SIZE))


def by_definition(ties, free, i, draw, pairs, undirected):
    """Return the chance of each target. An undirected tie has only common neighbours, once."""
    pair = pairs @ draw.coefficients
    if undirected:
        closed = ((1.0 + ties @ ties) ** draw.kappa - 1) / (2**draw.kappa - 1)
        pair, draw = pair + draw.motives[:, 2:] * closed, draw._replace(motives=0 * draw.motives)
    rest = draw.motives, draw.popularity, pair, draw.kappa
    chances = np.zeros(SIZE)
    for k in np.flatnonzero(free[i] & (ties[i] == 0)):
        chances[k] = np.exp(log_likelihood(ties, free, [(i, k)], *rest))
    return chances


@pytest.mark.parametrize(
    ("density", "spread", "undirected"),
    [(0.03, 0.3, False), (0.15, 1, False), (0.85, 30, False), (0.04, 1, True)],
)
def test_the_chances_are_the_models_own_without_the_leavers(density, spread, undirected):
    rng = np.random.default_rng(1)
    groups, gone = rng.choice(2, SIZE, p=[0.75, 0.25]), np.arange(SIZE) < 3
    inside = (groups[:, None] == groups) & ~np.eye(SIZE, dtype=bool)
    ties, locked = (inside & (rng.random((SIZE, SIZE)) < share) for share in (density, 0.05))
    ties = ties | ties.T if undirected else ties
    team, age = rng.choice(3, SIZE), rng.choice(4, SIZE)
    listed = rng.normal(0, 2, (SIZE, SIZE)) * (rng.random((SIZE, SIZE)) < 0.05)
    net = sn.Network.from_matrix(ties)
    net = replace(net, attributes=pd.DataFrame({"team": team, "age": age}, net.labels))
    covariates = covariates_of(net, np.arange(SIZE), ["team"], ["age"], {"own": listed})
    period = Period(*map(csr_array, (ties, ties, locked)), np.ones(SIZE, bool), groups, undirected)
    draws = [drawn(rng, spread) for _ in range(3)]

    found = list(Replacements(period, covariates, draws, gone, np.arange(3, SIZE, 2)))

    after, free = 1.0 * ties * np.outer(~gone, ~gone), inside & ~locked & ~gone
    pairs = np.dstack([team[:, None] == team, abs(age[:, None] - age), listed])
    assert sorted(each.actor for each in found) == list(range(3, SIZE, 2))
    for i, candidates, targets, chances in found:
        expected = np.mean([by_definition(after, free, i, d, pairs, undirected) for d in draws], 0)
        assert candidates == (free[i] & (after[i] == 0)).sum()
        assert chances == pytest.approx(expected[targets], rel=1e-6)
        assert chances == pytest.approx(np.sort(expected)[::-1][: min(3, candidates)], rel=1e-6)


def test_only_those_who_named_a_leaver_get_choices_and_each_is_new(monks):
    result, graph = sn.what_if(monks, remove=["Peter", "Basil"]), monks.network.to_networkx()
    table = result.to_frame().dropna(subset="choice_1")
    fans = {*graph.predecessors("Peter"), *graph.predecessors("Basil")} - {"Peter", "Basil"}
    assert set(table.index) == fans
    for actor, row in table.iterrows():
        free = set(graph) - {actor, "Peter", "Basil", *graph.successors(actor)}
        assert row["candidates"] == len(free) and set(row.filter(like="choice")) <= free
    assert len(result.findings()) == 5


def test_with_waves_the_last_one_counts_and_whoever_has_left_is_nobodys_choice(monks):
    second = monks.simulate(seed=1)
    last = monks.network.take(np.flatnonzero(monks.network.labels != "Gregory"))
    fit = sn.population(waves=[monks.network, second, last], shared=True)
    table = sn.what_if(fit, remove="John Bosco").to_frame().dropna(subset="choice_1")
    assert set(table.index) == set(last.to_networkx().predecessors("John Bosco"))
    assert (table["candidates"] == len(last) - 2 - table["out_ties"]).all()
    with pytest.raises(sn.InputError, match="Gregory left before the last wave"):
        sn.what_if(fit, remove="Gregory")


def test_the_order_of_rows_does_not_matter(monks):
    shuffled = monks.network.take(np.random.default_rng(0).permutation(18))
    fits = monks, sn.population(shuffled, same="group")
    pd.testing.assert_frame_equal(*(sn.what_if(fit, remove="Peter").to_frame() for fit in fits))


def test_even_chances_are_not_passed_off_as_an_answer(monks):
    result = sn.what_if(monks, remove="Peter")
    table = result.to_frame()
    even = dict.fromkeys(table.filter(like="chance"), 1 / table["candidates"].astype(float))
    summary = replace(result, _actors=table.assign(**even)).summary()
    assert "cannot say to whom" in summary and "wide open" in summary
    assert "cannot say" not in result.summary()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "Nobody would leave"),
        ({"remove": "peter"}, "Did you mean 'Peter'"),
        ({"remove": sn.datasets.sampson().labels}, "Nobody would be left"),
        ({"remove": "Peter", "cost": 2, "habit": False}, "takes cost= and habit="),
        ({"remove": "Peter", "pair_bonus": csr_array((18, 18))}, "takes pair_bonus="),
    ],
)
def test_bad_settings_are_named(monks, settings, message):
    with pytest.raises(sn.InputError, match=message):
        sn.what_if(monks, **settings)


def test_a_fit_without_choices_is_refused():
    with pytest.raises(sn.InputError, match="ergm's terms"):
        sn.what_if(
            sn.population(sn.datasets.sampson(), terms=["edges"], shared=True), remove="Peter"
        )
    with pytest.raises(sn.InputError, match="verdict is empty"):
        sn.what_if(sn.population(np.zeros((4, 4))), remove=1)
