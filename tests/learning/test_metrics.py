from itertools import combinations, permutations

import networkx as nx
import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

import stratnet as sn
from stratnet.learning.metrics import clusters, modes, outcomes, structure


@pytest.fixture(scope="module")
def run():
    return sn.simulate(agents=201, strategies=6, rounds=41, seed=1)


def test_ndcg_is_the_mean_over_every_order_of_tied_strategies():
    rng = np.random.default_rng(0)
    game, evidence = rng.random((5, 5)), rng.integers(3, size=(30, 5)) / 2
    gains = game.mean(axis=1) - game.mean(axis=1).min()
    dcg = {
        order: sum(gains[s] / np.log2(place + 2) for place, s in enumerate(order))
        for order in permutations(range(5))
    }
    expected = [
        np.mean([v for order, v in dcg.items() if (np.diff(row[list(order)]) <= 0).all()])
        for row in evidence
    ]
    best = max(dcg.values())
    assert outcomes.ndcg(evidence, game) == approx(np.array(expected) / best)
    assert outcomes.chance_ndcg(game) == approx(np.mean(list(dcg.values())) / best)


def test_ndcg_is_undefined_when_no_strategy_is_stronger():
    cycle = np.array([[0.5, 0.9, 0.1], [0.1, 0.5, 0.9], [0.9, 0.1, 0.5]])
    assert np.isnan(outcomes.ndcg(np.eye(3), cycle)).all()
    assert np.isnan(outcomes.chance_ndcg(cycle))


@pytest.mark.parametrize("size", [10, 300, 20_000])
@pytest.mark.parametrize(
    "law",
    [stats.binom(3, 0.5), stats.geom(0.01), stats.randint(0, 101), stats.betabinom(999, 9, 1.5)],
)
def test_skewed_flat_and_lattice_samples_have_one_mode(law, size):
    alarms = sum(modes.valley(law.rvs(size, random_state=seed)).clear for seed in range(40))
    assert alarms <= 2


def test_two_humps_are_found_with_the_valley_between():
    rng = np.random.default_rng(0)
    found = modes.valley(rng.normal(rng.choice([300, 700], 2500, p=[0.3, 0.7]), 90).astype(int))
    assert found.clear
    assert 400 < found.place < 560


def test_a_small_bump_is_no_second_mode():
    rng = np.random.default_rng(0)
    centres = rng.choice([300, 700], 20_000, p=[0.98, 0.02])
    assert not modes.valley(rng.normal(centres, 40).astype(int)).clear


@pytest.mark.parametrize("apart", [False, True])
def test_clusters_are_distinct_only_across_a_gap(apart):
    rng = np.random.default_rng(0)
    skill = rng.random(4000)
    r = np.where(skill > 0.5, 0.6, -0.6) if apart else skill - 0.5
    found = clusters.embed(skill, r + rng.normal(0, 0.05, 4000), rng.random((4000, 8)), 1000)
    assert found.valley.clear == apart
    assert not apart or np.mean(found.side == (skill[found.rows] > 0.5)) > 0.99


@pytest.mark.parametrize("shape", [(30, 6), (6, 30)])
def test_components_equal_the_singular_value_decomposition(shape):
    table = np.random.default_rng(0).random(shape)
    u, s, _ = np.linalg.svd(table - table.mean(axis=0), full_matrices=False)
    assert pdist(clusters.components(table, 2)) == approx(pdist((u * s)[:, :2]))


@pytest.mark.parametrize("direction", [0, 1])
def test_assortativity_equals_networkx(direction):
    ties = nx.to_scipy_sparse_array(nx.gnp_random_graph(60, 0.1, 1, bool(direction)), dtype=float)
    run = sn.simulate(network=ties, strategies=4, rounds=9)
    graph, found = run.trust.to_networkx(), run.metrics()
    for name in ("performance", "skill"):
        expected = nx.numeric_assortativity_coefficient(graph, name)
        assert found[f"{name}_assortativity"] == approx(expected)
    expected = nx.attribute_assortativity_coefficient(graph, "strategy")
    assert found["strategy_assortativity"] == approx(expected)


def test_the_core_fit_is_the_best_correlation_over_degree_cuts():
    graph = nx.karate_club_graph()
    fits = {}
    for least in range(3, 17):
        core = {v for v in graph if graph.degree[v] >= least}
        pairs = [(u, v) for u, v in combinations(graph, 2) if (u in core) == (v in core)]
        table = [(u in core, graph.has_edge(u, v)) for u, v in pairs]
        fits[np.corrcoef(np.array(table, float).T)[0, 1]] = len(core) / 34
    found = structure.core_periphery(nx.to_scipy_sparse_array(graph), np.arange(34.0))
    assert (found["core_fit"], found["core_share"]) == approx(max(fits.items()))


def test_a_graph_without_ties_has_no_structure():
    none, values = csr_array((5, 5)), np.arange(5.0)
    found = structure.mixing(none, values, values, np.arange(5))
    assert np.isnan([*(found | structure.core_periphery(none, values)).values()]).all()


def test_outcomes_equal_scipy(run):
    found, late = run.metrics(), run.usage_frame().loc[21:].mean()
    assert {type(value) for value in found.values()} == {float, bool}
    assert found["top_share"] == run.top_share == approx(late.max())
    assert found["diversity"] == approx(np.exp(stats.entropy(late)))
    assert found["performance_skew"] == approx(stats.skew(run.performance))
    assert found["skill_correlation"] == approx(stats.pearsonr(run.skill, run.performance)[0])
    assert "by construction" in " ".join(run.details())


def test_the_trust_graph_is_a_network_to_analyse(run):
    assert list(run.trust_frame()) == ["source", "target"]
    assert len(run.trust_frame()) == 3 * 201 - 6
    assert list(sn.infer(run.trust, deviations="single").to_frame().index) == list(run.agents)
