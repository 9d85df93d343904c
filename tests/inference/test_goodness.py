from collections import Counter
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array

import stratnet as sn
from stratnet.inference.population.goodness import STATISTICS, check_fit
from stratnet.report.plot.goodness import degree_fit, goodness

SIZE = 30
NOWHERE, EVERYONE = np.zeros((SIZE, SIZE), bool), np.ones(SIZE, bool)


def coins(seed, chance=0.15):
    return (np.random.default_rng(seed).random((SIZE, SIZE)) < chance) * (1 - np.eye(SIZE))


def both_ways(seed, chance=0.12):
    half = np.triu(coins(seed, chance))
    return half + half.T


def checked(matrix, draw=coins, draws=None, unknown=NOWHERE, answered=EVERYONE, **more):
    seen = {"unknown": csr_array(unknown), "answered": answered, **more}
    return check_fit(csr_array(matrix), lambda k: csr_array(draw(k)), **seen, draws=draws, seed=0)


def observed(tally):
    return {value: count for value, count in tally["observed"].items() if count}


def test_statistics_match_their_definitions():
    a = coins(1)
    a[3] = a[:, 4] = a[:, 5] = 0
    triples, partners = list(permutations(range(SIZE), 3)), (a @ a)[a > 0]
    paths = nx.all_pairs_shortest_path_length(nx.DiGraph(a))
    lengths = [length for _, row in paths for length in row.values() if length]
    expected = {
        "ties": a.sum(),
        "out_spread": a.sum(axis=1).std(),
        "send_none": (a.sum(axis=1) == 0).sum(),
        "mutual": np.triu(a * a.T).sum(),
        "transitive": sum(a[i, j] * a[j, k] * a[i, k] for i, j, k in triples),
        "cyclic": sum(a[i, j] * a[j, k] * a[k, i] for i, j, k in triples if i < min(j, k)),
        "partnered": (partners > 0).sum(),
        "in_spread": a.sum(axis=0).std(),
        "in_largest": a.sum(axis=0).max(),
        "receive_none": (a.sum(axis=0) == 0).sum(),
        "reach": len(lengths) / SIZE,
        "distance": np.mean(lengths),
    }
    check = checked(a / 2, draws=3)
    assert check.to_frame()["observed"].to_dict() == pytest.approx(expected)
    assert list(check.table.index) == list(STATISTICS)
    assert observed(check.degrees.loc["in"]) == Counter(a.sum(axis=0))
    assert observed(check.partners) == Counter(partners)
    assert observed(check.distances) == Counter(lengths)


def test_undirected_statistics_count_everything_once():
    a, answered, unknown = both_ways(1), np.arange(SIZE) > 0, NOWHERE.copy()
    a[3] = a[:, 3] = 0
    graph = nx.Graph(a[1:, 1:])
    i, k = next(iter(graph.edges))
    graph.remove_edge(i, k)
    unknown[i + 1, k + 1] = True
    degrees = [degree for _, degree in graph.degree]
    partners = [len(list(nx.common_neighbors(graph, *tie))) for tie in graph.edges]
    paths = nx.all_pairs_shortest_path_length(graph)
    lengths = [length for i, row in paths for k, length in row.items() if i < k]
    expected = {
        "ties": len(graph.edges),
        "triangles": sum(nx.triangles(graph).values()) / 3,
        "partnered": np.count_nonzero(partners),
        "degree_spread": np.std(degrees),
        "degree_largest": max(degrees),
        "isolates": nx.number_of_isolates(graph),
        "reach": 2 * len(lengths) / len(graph),
        "distance": np.mean(lengths),
    }
    check = checked(a, both_ways, 20, unknown, answered, undirected=True)
    assert check.table["observed"].to_dict() == pytest.approx(expected)
    assert list(check.table.index) == list(check.statistics)
    assert observed(check.degrees.loc["both"]) == Counter(degrees)
    assert observed(check.partners) == Counter(partners)
    assert observed(check.distances) == Counter(lengths)
    assert "like the observed one in triangles, shared" in check.summary()


def test_an_undirected_miss_is_told_and_drawn_in_its_own_words():
    a = both_ways(2)
    a[0, 1:] = a[1:, 0] = 1
    check = checked(a, both_ways, 30, undirected=True)
    assert "too few triangles (" in check.summary()
    assert "the largest degree" in check.summary()
    assert "Triangles" in [label.get_text() for label in goodness(check).axes[0].get_yticklabels()]
    for direction in ("in", "out"):
        (ax,) = degree_fit(check, direction).axes
        assert ax.get_xlabel() == "Degree"
        assert dict(ax.lines[0].get_xydata().tolist()) == Counter(a.sum(axis=0))


@pytest.mark.parametrize("draws", [5, 30])
def test_the_true_model_rarely_misses(draws):
    fits = [checked(coins([n, 99]), lambda k, n=n: coins([n, k]), draws).fits for n in range(60)]
    assert np.mean(fits) >= 0.9


def test_a_miss_is_named_with_its_size_and_direction():
    half = np.triu(coins(2))
    check = checked(half + half.T)
    assert (check.draws, check.fits) == (100, False)
    assert "mutual" in check.missed
    assert "ties" not in check.missed
    assert "too few mutual pairs (" in check.summary()
    assert f"against {half.sum():.0f} observed" in check.summary()


@pytest.mark.parametrize("chances", [(1, 1), (0.5, 1), (0.15, 1), (0, 0.15)])
def test_draws_that_run_away_never_pass_for_a_fit(chances):
    check = checked(coins(2), lambda k: coins(k, chances[k % 2]), draws=6)
    assert not check.fits
    assert "of 6 networks simulated from it drifted" in check.summary()


def test_draws_are_compared_on_known_pairs_alone_and_what_is_given_is_left_out():
    truth, unknown, answered = coins(3), coins(4) > 0, np.arange(SIZE) > 2
    seen = truth * ~unknown * answered[:, None]
    check = checked(seen, lambda _: truth, 2, unknown, answered)
    assert check.table["observed"].tolist() == check.table["simulated"].tolist()
    assert check.fits
    assert "ties" not in check.table.index


def test_a_large_network_is_measured_from_a_sample_of_sources():
    size = 100_000
    line, nothing = eye_array(size, k=1, format="csr"), csr_array((size, size), dtype=bool)
    everyone = np.ones(size, bool)
    check = check_fit(line, lambda _: line, unknown=nothing, answered=everyone, draws=2, seed=0)
    assert check.distances["observed"][1] == check.sources < 100
    assert check.fits


def test_figures_show_the_observed_counts():
    check = checked(coins(9), draws=5)
    assert len(goodness(check).axes[0].get_yticklabels()) == len(check.table)
    tallies = {"in": check.degrees.loc["in"], "partners": check.partners}
    for direction, tally in {**tallies, "distance": check.distances}.items():
        (dots,) = degree_fit(check, direction).axes[0].lines
        assert dict(dots.get_xydata().tolist()) == observed(tally)
    with pytest.raises(sn.InputError, match="'partners'"):
        degree_fit(check, "sideways")
