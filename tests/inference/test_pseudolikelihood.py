import itertools
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from oracles import game
from scipy.sparse import block_diag, csr_array
from scipy.special import expit

import stratnet as sn
from stratnet.inference.pseudolikelihood.fitting import ERGM_TERMS, fit_mple
from stratnet.model.covariates import covariates_of


def mple(net, terms=ERGM_TERMS, same=(), difference=(), listed=None, receiver=(), **options):
    net = net if isinstance(net, sn.Network) else sn.Network.from_matrix(net)
    covariates = covariates_of(net, np.arange(len(net)), same, difference, listed)
    names = [*same, *difference, *(listed or ())]
    receivers = net.attributes[list(receiver)].add_prefix("receiver_")
    options = {"previous": None, "max_ties": None, "level": 0.9, "progress": None} | options
    return fit_mple(net, terms, covariates, names, receivers, **options)


def with_attributes(ties, **columns):
    net = sn.Network.from_matrix(ties)
    return replace(net, attributes=pd.DataFrame(columns, net.labels))


def statistics(ties):
    """Return ergm's four statistics, from their definitions."""
    paths = ties @ ties
    return np.array(
        [ties.sum(), paths.trace() / 2, (paths * ties).sum(), (paths * ties.T).sum() / 3]
    )


def changes(ties, i, k):
    without, with_it = ties.copy(), ties.copy()
    without[i, k], with_it[i, k] = 0, 1
    return statistics(with_it) - statistics(without)


@pytest.mark.parametrize("name", ["sampson", "coleman"])
def test_the_coefficients_are_ergms(name):
    fits = json.loads((Path(__file__).parent / "reference/ergm_mple.json").read_bytes())["fits"]
    found = mple(sn.read(f"dataset:{name}")).terms.coefficient.to_dict()
    assert found == pytest.approx(fits[name], abs=1e-5)


def test_the_coefficients_of_s50_are_ergms(shared):
    expected = json.loads((shared / "reference/ergm_mple.json").read_bytes())["fits"]["s50_w1"]
    folder = shared / "data/networks"
    net = sn.read(folder / "s50_w1_edges.csv", actors=folder / "s50_w1_nodes.csv")
    assert mple(net).terms.coefficient.to_dict() == pytest.approx(expected, abs=1e-5)


def test_a_fit_matches_statsmodels_on_explicit_rows():
    rng, n = np.random.default_rng(0), 60
    ties, before = game.random_ties(rng, n, 0.09), game.random_ties(rng, n, 0.1)
    unknown, forgotten, fixed = (game.random_ties(rng, n, 0.05) > 0 for _ in range(3))
    ties[0] = ties[unknown] = before[1] = before[forgotten] = 0
    team = rng.choice(["a", "b", None], n)
    floor, age, rank = rng.integers(3, size=n), rng.integers(9, size=n), rng.normal(size=n)
    own, room = game.random_ties(rng, n, 0.1, "any"), rng.integers(4, size=n) // 3
    cap = np.where(rng.random(n) < 0.2, ties.sum(axis=1), n)
    net = with_attributes(ties, team=team, floor=floor, age=age, rank=rank, cap=cap)
    locks = {"fixed": csr_array(fixed & ~unknown), "unknown": csr_array(unknown)}
    net = replace(net, groups=room, answered=np.arange(n) > 0, **locks)
    earlier = sn.Network.from_matrix(before)
    earlier = replace(earlier, unknown=csr_array(forgotten), answered=np.arange(n) != 1)
    columns = {"same": ["team", "floor"], "difference": ["age"], "receiver": ["rank"]}
    shuffled = earlier.take(rng.permutation(n))
    found = mple(net, **columns, listed={"own": own}, previous=shuffled, max_ties="cap").terms

    before[1] = before[forgotten] = 0.5
    rows = []
    for i, k in np.argwhere((room[:, None] == room) & ~fixed & ~unknown & ~np.eye(n, dtype=bool)):
        if i and ties[i].sum() - ties[i, k] < cap[i]:
            alike = team[i] is not None and team[i] == team[k], floor[i] == floor[k]
            pair = abs(age[i] - age[k]), own[i, k], rank[k], before[i, k]
            rows.append([*changes(ties, i, k), *alike, *pair, ties[i, k]])
    rows = np.array(rows, float)
    expected = sm.Logit(rows[:, -1], rows[:, :-1]).fit(disp=0)
    assert found.index[-3:].tolist() == ["own", "receiver_rank", "previous"]
    assert found.coefficient.tolist() == pytest.approx(expected.params, abs=1e-6)
    assert (found.se >= expected.bse * (1 - 1e-4)).all()


def test_sandwich_intervals_cover_where_naive_ones_would_not():
    rng, hits = np.random.default_rng(1), []
    truth, weights = np.array([-3, 3]), np.exp([0, -3, -3, -6 + 3])
    for _ in range(150):
        state = np.triu(rng.choice(4, (60, 60), p=weights / weights.sum()), 1)
        terms = mple(state % 2 + (state // 2).T, ["edges", "mutual"]).terms
        hits.append((terms.low <= truth) & (truth <= terms.high))
    assert np.mean(hits, axis=0) == pytest.approx(0.92, abs=0.06)


def test_a_receiver_effect_has_the_sandwich_error_of_explicit_rows():
    rng, n = np.random.default_rng(5), 200
    senior, others = rng.integers(2, size=n), 1 - np.eye(n)
    ties = others * (rng.random((n, n)) < expit(senior - 4.5 + rng.normal(size=n)))
    found = mple(with_attributes(ties, senior=senior), ["edges"], receiver=["senior"]).terms
    x = np.dstack([others, others * senior])
    chance = expit(x @ found.coefficient.to_numpy())
    scores = x * (ties - chance)[..., None]
    totals = scores.sum(axis=0) + scores.sum(axis=1)
    spread = totals.T @ totals - np.einsum("ika,ikb->ab", scores, scores)
    naive = np.linalg.inv(np.einsum("ika,ik,ikb->ab", x, chance * (1 - chance), x))
    assert found.se.tolist() == pytest.approx(np.sqrt((naive @ spread @ naive).diagonal()), 0.05)


def test_a_large_network_rounds_its_measurements_but_not_its_categories():
    rng, n = np.random.default_rng(6), 3000
    age, rare = rng.normal(size=n), 1.0 * (rng.random(n) > 0.02)
    i, k = np.nonzero(rng.random((n, n)) < expit(-6 - abs(age[:, None] - age)))
    ties = csr_array((1.0 * (i != k), (i, k)), shape=(n, n))
    net = with_attributes(ties, age=age, rare=rare)
    found = mple(net, ["edges"], difference=["age"], receiver=["rare"])
    assert found.notes == ("To fit a network this large, age was rounded.",)
    assert found.terms.coefficient.age == pytest.approx(-1, abs=0.05)
    assert found.affordable_draws == 0
    with pytest.raises(sn.LimitError, match="9,000,000 pairs"):
        found.draw(0, np.inf)


def test_degenerate_networks_end_with_a_verdict():
    ties = game.random_ties(np.random.default_rng(2), 20, 0.15)
    cases = {
        "empty": np.zeros((9, 9)),
        "complete": 1 - np.eye(9),
        "separable": np.maximum(ties, ties.T),
    }
    for verdict, matrix in cases.items():
        found = mple(matrix)
        assert (found.verdict, found.affordable_draws) == (verdict, 0)
        assert found.terms.isna().all(axis=None)


def test_a_term_that_others_imply_is_left_out():
    ties = game.random_ties(np.random.default_rng(3), 30, 0.15)
    found = mple(with_attributes(ties, firm=["a"] * 30), same=["firm"])
    assert found.notes == ("Left out, as constant or implied by the other terms: firm.",)
    assert np.allclose(found.terms, mple(ties).terms)


def test_draws_resemble_the_network():
    ties = game.random_ties(np.random.default_rng(4), 60, 0.08)
    fit = mple(ties)
    drawn = [fit.draw(seed, np.inf).nnz for seed in range(5)]
    assert np.mean(drawn) == pytest.approx(ties.sum(), rel=0.1)
    assert fit.affordable_draws == 40


def test_draws_have_the_means_of_the_model_summed_over_all_networks():
    rng, rooms = np.random.default_rng(7), 150
    free = ~np.eye(4, dtype=bool)
    every = np.zeros((4096, 4, 4))
    every[:, free] = list(itertools.product([0, 1], repeat=12))
    every = every[(every.sum(axis=2) <= 2).all(axis=1)]
    age, before = np.array([0, 1, 1, 3]), np.roll(np.eye(4), 1, axis=1)
    before[0] = 0.5
    pairs = abs(age[:, None] - age), np.tile(age, (4, 1)), before
    counts = np.array([[*statistics(y), *((y * x).sum() for x in pairs)] for y in every])

    def chances(coefficients):
        weights = np.exp(counts @ coefficients)
        return weights / weights.sum()

    def blocks(ties):
        return ties.toarray().reshape(rooms, 4, rooms, 4)[np.arange(rooms), :, np.arange(rooms)]

    truth = [-1, 1, 0.6, -0.8, -0.4, 0.3, 1]
    ties = csr_array(block_diag(every[rng.choice(len(every), rooms, p=chances(truth))]))
    net = with_attributes(ties, age=np.tile(age, rooms))
    net = replace(net, groups=np.arange(4 * rooms) // 4)
    earlier = sn.Network.from_matrix(csr_array(block_diag([before // 1] * rooms)))
    earlier = replace(earlier, answered=np.arange(4 * rooms) % 4 > 0)
    fit = mple(net, difference=["age"], receiver=["age"], previous=earlier, max_ties=2)
    drawn = np.concatenate([blocks(fit.draw(seed, np.inf)) for seed in range(20)])
    found = np.array([[*statistics(y), *((y * x).sum() for x in pairs)] for y in drawn])
    expected = chances(fit.terms.coefficient.to_numpy()) @ counts
    assert drawn.sum(axis=2).max() == 2
    assert (abs(found.mean(axis=0) - expected) < 4 * found.std(axis=0) / len(found) ** 0.5).all()


def test_a_draw_that_runs_away_can_be_stopped():
    fit = mple(sn.datasets.coleman())
    assert 400 < fit.draw(0, 400).nnz < fit.draw(0, np.inf).nnz
