from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from numba import config
from scipy.sparse import csr_array
from scipy.stats import false_discovery_control, hypergeom

import stratnet as sn
from stratnet.inference.permutation import chance_tests, verdicts
from stratnet.inference.permutation.pvalues import Effort
from stratnet.inference.permutation.strata import strata_of
from stratnet.inference.permutation.tails import peaks_of, spreads, upper_tail
from stratnet.model.adjacency import adjacency_of

P = ["reciprocity_p", "cycles_p", "closure_p"]


def network_of(a, team=None, **fields):
    network = sn.Network.from_matrix(a)
    if team is not None:
        fields["attributes"] = pd.DataFrame({"team": team}, index=network.labels)
    return replace(network, **fields)


def run(network, actors=None, same=(), seed=0):
    actors = np.arange(len(network)) if actors is None else np.array(actors, dtype=np.int64)
    return chance_tests(network, adjacency_of(network), actors, same=same, seed=seed, progress=None)


def flagged(table):
    return table["chance"].isin(["more", "fewer"])


def random_ties(rng, size, degree, odds=1.0):
    """Each actor names ``degree`` others, in proportion to ``odds``."""
    race = rng.exponential(size=(size, size)) / odds
    np.fill_diagonal(race, np.inf)
    return (race.argsort().argsort() < degree).astype(float)


def preferential_ties(rng, size, degree):
    a = np.zeros((size, size))
    for i in rng.permutation(np.repeat(np.arange(size), degree)):
        odds = (1 + a.sum(0)) * (1 - a[i]) * (np.arange(size) != i)
        a[i, rng.choice(size, p=odds / odds.sum())] = 1
    return a


def plant_seeker(a, i, degree):
    """Give ``i`` the most closed row that a greedy search finds."""
    a[i] = 0
    both, rows = a + a.T, []
    others = np.delete(np.arange(len(a)), i)
    for start in others[:60]:
        row = [start]
        while len(row) < degree:
            rest = np.setdiff1d(others, row)
            row.append(rest[both[row].sum(0)[rest].argmax()])
        rows.append(row)
    a[i, max(rows, key=lambda row: a[np.ix_(row, row)].sum())] = 1


def brute_force(a, i, free, kind, term):
    """Return the p-value, the statistic and its mean over every permutation within strata."""

    def feature(row):
        cycles = a[:, i] * a[:, i].sum() + (a @ a)[:, i]
        return [row @ a[:, i], row @ cycles, row @ a @ row][term]

    popularity = np.delete(a, i, axis=0).sum(0) / a[a > 0].mean()
    strata = {}
    for k in np.flatnonzero(free):
        alike = int(np.log2(1 + popularity[k] + 1e-9)), kind[k], term > 0 and a[k, i] > 0
        strata.setdefault(alike, []).append(k)
    values = []
    for arrangement in product(*(set(permutations(a[i, s])) for s in strata.values())):
        row = a[i].copy()
        for s, strengths in zip(strata.values(), arrangement, strict=True):
            row[s] = strengths
        values.append(feature(row))
    gaps = np.array(values) - feature(a[i])
    p = min(1, 2 * np.mean(gaps > -1e-9), 2 * np.mean(gaps < 1e-9))
    return p if np.ptp(gaps) > 1e-9 else np.nan, feature(a[i]), np.mean(values)


@pytest.mark.parametrize("rules", ["none", "locked", "groups", "same", "locked groups same"])
@pytest.mark.parametrize("strengths", [[1.0], [0.3, 0.7, 1.0]])
@pytest.mark.parametrize("seed", range(4))
def test_exact_results_match_brute_force(rules, strengths, seed):
    rng = np.random.default_rng(seed)
    size = 12 if "groups" in rules or "same" in rules else 9
    others = ~np.eye(size, dtype=bool)
    a = (rng.random((size, size)) < 0.2 + seed / 10) * rng.choice(strengths, (size, size)) * others
    locked = (rng.random((size, size)) < 0.2 * ("locked" in rules)) & others
    unknown = locked & (a == 0) & (rng.random((size, size)) < 0.5)
    groups = (np.arange(size) % 3 == 0) * int("groups" in rules)
    team = np.where(np.arange(size) < 7, "a", None) if "same" in rules else np.full(size, "a")
    fixed = csr_array(locked & ~unknown)
    network = network_of(a, team, unknown=csr_array(unknown), fixed=fixed, groups=groups)
    table = run(network, same=("team",))
    for i in range(size):
        free = others[i] & ~locked[i] & (groups == groups[i])
        p, triads, mean = np.transpose([brute_force(a, i, free, team, term) for term in range(3)])
        found = table.loc[i, [*P, "triads", "expected_triads"]].to_numpy(float)
        np.testing.assert_allclose(found, [*p, triads[2], mean[2]], atol=1e-9)


@pytest.mark.parametrize("strengths", [[1.0], [0.01, 1.0]])
def test_exact_results_around_hubs_match_brute_force(strengths):
    rng = np.random.default_rng(14)
    a = random_ties(rng, 10, 2)
    a[:, [4, 9]], a[9, ::2] = 1, 1
    a *= rng.choice(strengths, a.shape) * (1 - np.eye(10))
    table = run(network_of(a))
    for i in range(10):
        p, *_ = brute_force(a, i, np.arange(10) != i, np.zeros(10), 2)
        assert table["closure_p"][i] == pytest.approx(p, nan_ok=True)


EFFORTS = {
    "sampled": Effort(0, 1999, 10**8),
    "refined": Effort(0, 1999, 800),
    "unplanned": Effort(0, 0, 0),
}


@pytest.mark.parametrize("effort", EFFORTS)
@pytest.mark.parametrize("weighted", [False, True])
def test_inexact_p_values_are_valid_under_the_null(monkeypatch, effort, weighted):
    monkeypatch.setattr(verdicts, "_effort", lambda size: EFFORTS[effort])
    rng = np.random.default_rng(1)
    networks = [
        random_ties(rng, 100, 5) * (rng.uniform(0.1, 1, (100, 100)) if weighted else 1)
        for _ in range(40)
    ]
    p = pd.concat(run(network_of(a), seed=s) for s, a in enumerate(networks))[P]
    for level in (0.002, 0.01, 0.05, 0.2):
        assert ((p <= level).mean() <= level + 3 * np.sqrt(level / len(p))).all()


def test_samples_track_exact_p_values_and_bounds_lie_above_them(monkeypatch):
    rng = np.random.default_rng(2)
    team = np.arange(40) // 8
    network = network_of(random_ties(rng, 40, 3, 1 + 30 * (team == team[:, None])))
    exact = run(network)[P].to_numpy()
    monkeypatch.setattr(verdicts, "_effort", lambda size: EFFORTS["unplanned"])
    monkeypatch.setattr(verdicts, "_NETWORK_STEPS", 0)
    assert not (run(network)[P].to_numpy() < exact - 1e-12).any()
    monkeypatch.setattr(verdicts, "_effort", lambda size: Effort(0, 50_000, 10**8))
    sampled = run(network)[P].to_numpy()
    np.testing.assert_array_equal(np.isnan(sampled), np.isnan(exact))
    small = (exact > 0.002) & (exact < 0.2)
    assert small.sum() > 20
    assert np.median(sampled[small] / exact[small]) == pytest.approx(1, abs=0.2)


def test_results_depend_on_the_seed_alone(monkeypatch):
    rng = np.random.default_rng(3)
    network = network_of(random_ties(rng, 80, 8) * rng.uniform(0.1, 1, (80, 80)))
    tables = []
    for threads in (1, 5):
        monkeypatch.setattr(config, "NUMBA_NUM_THREADS", threads)
        tables.append(run(network))
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    np.testing.assert_array_equal(run(network, [7, 2])[P], tables[0].loc[[7, 2], P])
    assert not run(network, seed=1)[P].equals(tables[0][P])


def test_nothing_to_permute_is_untestable():
    a = random_ties(np.random.default_rng(4), 30, 5)
    a[:2] = 0
    table = run(network_of(a, answered=np.arange(30) > 0), [0, 1])
    assert table[P].isna().all(axis=None)
    assert list(table["chance"]) == ["untestable"] * 2
    assert set(run(network_of(np.zeros((3, 3))))["chance"]) == {"untestable"}
    assert run(network_of(a), []).shape == (0, 6)


def test_permutations_among_a_clique_are_untestable():
    a = 1 - np.eye(40)
    a[:, 0] = a[0, 20:] = 0
    assert run(network_of(a), [0])["chance"][0] == "untestable"


@pytest.mark.parametrize("ties", [random_ties, preferential_ties])
@pytest.mark.parametrize(("size", "degree"), [(18, 4), (60, 6), (200, 8)])
def test_few_are_flagged_without_a_closure_motive(ties, size, degree):
    rng = np.random.default_rng(5)
    tables = [run(network_of(ties(rng, size, degree))) for _ in range(600 // size)]
    assert flagged(pd.concat(tables)).mean() <= 0.05


def test_discoveries_are_those_of_scipy_among_the_testable():
    rng = np.random.default_rng(13)
    for power in np.linspace(1, 6, 50):
        p = rng.choice(rng.random(30) ** power, 40)
        expected = false_discovery_control(p) <= 0.05
        assert list(verdicts._discoveries(np.append(p, [np.nan] * 40))) == [*expected, *[0] * 40]


def test_shared_groups_explain_closure_only_when_named():
    team = np.arange(200) // 20
    a = random_ties(np.random.default_rng(6), 200, 8, 1 + 60 * (team == team[:, None]))
    table = run(network_of(a))
    assert flagged(table).mean() > 0.5
    assert list(flagged(table)) == list(false_discovery_control(table["closure_p"]) <= 0.05)
    assert flagged(run(network_of(a, team), same=("team",))).mean() <= 0.05


@pytest.mark.parametrize(("size", "share"), [(30, 0.5), (60, 0.9), (200, 1), (2000, 1)])
def test_the_most_closed_rows_of_a_random_network_are_found(size, share):
    rng = np.random.default_rng(7)
    found = []
    for _ in range(max(1, 600 // size)):
        a = random_ties(rng, size, 5)
        for i in range(3):
            plant_seeker(a, i, 8)
        table = run(network_of(a))
        found.extend(table["chance"][:3] == "more")
        assert flagged(table[3:]).sum() <= 0.05 * size + 1
    assert np.mean(found) >= share


@pytest.mark.parametrize("size", [30, 45, 60])
def test_an_actor_who_names_a_whole_clique_is_found(size):
    a = random_ties(np.random.default_rng(8), size, 3)
    a[:7] = 0
    a[:7, 1:7] = 1 - np.eye(7)[:, 1:]
    a[7:, :7] = 0
    assert run(network_of(a))["chance"][0] == "more"


def test_a_broker_between_cliques_has_fewer_triads():
    team = np.arange(81) // 8
    a = (team == team[:, None]) - np.eye(81)
    a[80, :80:8] = 1
    assert run(network_of(a), [80])["chance"][0] == "fewer"


def tail_bounds(network, table):
    adj = adjacency_of(network)
    strata = strata_of(network, adj, ())
    rows = np.flatnonzero(table["triads"] > table["expected_triads"] + 1e-9)
    spread = spreads(adj, strata, peaks_of(network, strata), rows)
    return rows, spread, upper_tail(table["triads"].to_numpy()[rows], spread, strata.weakest)


@pytest.mark.parametrize("strengths", [[1.0], [0.5, 1.0]])
def test_the_mean_pull_and_rise_cover_their_definitions(strengths):
    rng = np.random.default_rng(9)
    a = preferential_ties(rng, 60, 5) * rng.choice(strengths, (60, 60))
    both = a + a.T
    rank = (both > 0).sum(1).argsort(kind="stable").argsort()
    rises = (both * (rank > rank[:, None])).sum(1)
    rows, spread, _ = tail_bounds(network_of(a), run(network_of(a)))
    assert len(rows) > 10
    for i, (mean, pull, rise, *_) in zip(rows, spread, strict=True):
        level = np.log2(1 + 1e-9 + (a.sum(0) - a[i]) / a[a > 0].mean()).astype(int)
        kind = np.where(np.arange(60) == i, -1, 2 * level + (a[:, i] > 0))
        m = pd.Series(a[i]).groupby(kind).transform("mean").to_numpy()
        assert mean == pytest.approx(m @ a @ m)
        assert pull >= (both @ m)[m > 0].max() - 1e-9
        assert rise >= rises[m > 0].max() - 1e-9


@pytest.mark.parametrize(("size", "chosen"), [(4, 4), (6, 5), (10, 8), (30, 20)])
@pytest.mark.parametrize("strength", [1.0, 0.5])
def test_tail_bounds_lie_above_the_chance_of_filling_a_clique(size, chosen, strength):
    """Among ``chosen`` of 2,000 actors, those in a lone clique are hypergeometric."""
    inside = np.arange(2, chosen + 1)
    m, tie = strength * chosen / 2000, 2 * strength
    spread = [tie * m * m * size * (size - 1) / 2, tie * m * (size - 1), tie * (size - 1)]
    triads = inside * (inside - 1) * strength**3
    bounds = upper_tail(triads, np.tile([*spread, *spread[:2], 0], (len(inside), 1)), strength)
    assert (bounds >= hypergeom.sf(inside - 1, 2000, size, chosen)).all()
    assert bounds[-1] < 1e-4


@pytest.mark.parametrize("returned", [0, 1, 2])
def test_tail_bounds_lie_above_exact_p_values(monkeypatch, returned):
    a = random_ties(np.random.default_rng(12), 300, 2)
    a[:5] = 0
    a[:5, 1:5] = 1 - np.eye(5)[:, 1:]
    a[:, 0] = (np.arange(300) > 0) & (np.arange(300) <= returned)
    monkeypatch.setattr(verdicts, "_effort", lambda size: Effort(10**7, 0, 10**9))
    table = run(network_of(a))
    rows, _, bounds = tail_bounds(network_of(a), table)
    assert (2 * bounds >= table["closure_p"].to_numpy()[rows]).all()
    assert 2 * bounds[0] < 1


def sparse_ties(rng, size, cliques):
    """Random ties to skewed targets; each of the first actors names a clique of 8, and no more."""
    odds = rng.lognormal(0, 1, size)
    sender = np.repeat(np.arange(cliques, size), 5)
    pairs = [np.array([sender, rng.choice(size, len(sender), p=odds / odds.sum())])]
    for i in range(cliques):
        members = 100 + 8 * i + np.arange(8)
        pairs.append(np.array(list(product([i, *members], members))).T)
    pairs = np.unique(np.hstack(pairs), axis=1)
    return pairs[:, pairs[0] != pairs[1]]


@pytest.mark.parametrize("returned", [0, 3])
def test_seekers_are_found_in_a_large_sparse_network(monkeypatch, returned):
    monkeypatch.setattr(verdicts, "_NETWORK_STEPS", 10_000_000)
    pairs = sparse_ties(np.random.default_rng(10), 30_000, 3)
    back = np.array([[100 + 8 * i + k, i] for i in range(3) for k in range(returned)], int)
    pairs = np.hstack([pairs, back.reshape(-1, 2).T])
    ties = csr_array((np.ones(pairs.shape[1]), pairs), (30_000, 30_000))
    table = run(network_of(ties))
    assert list(table["chance"][:3]) == ["more"] * 3
    assert flagged(table[124:]).sum() <= 1


def test_refinement_for_large_networks_is_valid_under_the_null(monkeypatch):
    monkeypatch.setattr(verdicts, "_LARGE", 0)
    monkeypatch.setattr(verdicts, "_PROMISING", 0.5)
    monkeypatch.setattr(verdicts, "_effort", lambda size: EFFORTS["unplanned"])
    rng = np.random.default_rng(11)
    tables = [run(network_of(random_ties(rng, 200, 6)), seed=s) for s in range(20)]
    p = pd.concat(tables)["closure_p"]
    assert (p <= 0.05).any()
    for level in (0.002, 0.01, 0.05, 0.2):
        assert (p <= level).mean() <= level + 3 * np.sqrt(level / len(p))
