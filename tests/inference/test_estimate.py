from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles import game
from scipy.sparse import csr_array

import stratnet as sn
from stratnet.inference.individual import estimate as estimator
from stratnet.inference.individual.fit import estimates_of

MOTIVES = ["reciprocity", "cycles", "closure"]
ENDS = [f"{name}_{end}" for name in MOTIVES for end in ("low", "high")]
DOMAIN = [(0, np.inf), (0, np.inf), (-np.inf, np.inf)]


def check_actor(fit, ties, i, rows, bounds=DOMAIN):
    found = fit.to_frame().loc[str(i + 1)]
    x, y = game.deviations(ties, i, rows)
    theta = found[MOTIVES].to_numpy(float)
    assert found.loss == pytest.approx(game.loss(x, y, theta), rel=1e-7, abs=1e-12)
    assert found.loss <= game.least_loss(x, y, bounds) * (1 + 1e-9) + 1e-12
    assert found.distance == pytest.approx(np.sqrt(found.loss / len(rows)))
    ends = game.ranges(x, y, theta, bounds).ravel()
    assert found[ENDS].to_numpy(float) == pytest.approx(ends, rel=1e-4, abs=1e-4)
    assert game.is_nearest_origin(x, y, theta, bounds)
    best = fit.best_deviations([i + 1]).gain.iloc[0]
    assert best == pytest.approx(max(0, (x @ theta - y).max()), abs=1e-7)


@pytest.mark.parametrize("strengths", [None, [0.25, 0.5, 1], "any"])
@pytest.mark.parametrize(("kind", "actors"), [("all", 10), ("single", 14), ("grid:3", 7)])
@pytest.mark.parametrize("density", [0.15, 0.35, 0.7])
def test_estimates_match_brute_force(kind, actors, density, strengths):
    ties = game.random_ties(np.random.default_rng(int(100 * density)), actors, density, strengths)
    fit = sn.infer(ties, deviations=kind)
    for i in range(5):
        check_actor(fit, ties, i, game.alternatives(ties, i, kind))


@pytest.mark.parametrize("kind", ["all", "single", "grid:3"])
def test_caps_bounds_groups_and_locked_pairs_match_brute_force(kind):
    rng = np.random.default_rng(3)
    ties = game.random_ties(rng, 10, 0.35)
    groups = np.array([0] * 8 + [1] * 2)
    fixed = game.random_ties(rng, 10, 0.1) > 0
    unknown = (game.random_ties(rng, 10, 0.1) > 0) & ~fixed & (ties == 0)
    caps = np.count_nonzero(ties, axis=1) + rng.integers(0, 2, 10)
    net = sn.Network.from_matrix(ties)
    net = replace(
        net,
        groups=groups,
        fixed=csr_array(fixed),
        unknown=csr_array(unknown),
        attributes=pd.DataFrame({"cap": caps}, net.labels),
    )
    bounds = [(0, 2), (0, 0.1), (-2, np.inf)]
    fit = sn.infer(net, deviations=kind, max_ties="cap", bounds=bounds)
    for i in range(8):
        free = [k for k in range(8) if k != i and not fixed[i, k] and not unknown[i, k]]
        check_actor(fit, ties, i, game.alternatives(ties, i, kind, caps[i], free), bounds)


def test_the_solution_set_holds_exactly_the_minimisers():
    rng = np.random.default_rng(4)
    ties = game.random_ties(rng, 9, 0.25)
    ties = np.maximum(ties, ties.T * (rng.random((9, 9)) < 0.8))
    fit, inside = sn.infer(ties), 0
    for i, least in enumerate(fit.to_frame().loss):
        x, y = game.deviations(ties, i, game.alternatives(ties, i))
        found = fit.solution_set(i + 1)
        for corner in [*found.vertices, *(found.vertices[0] + 5 * found.rays)]:
            assert game.loss(x, y, corner) == pytest.approx(least, abs=1e-8)
        for theta in rng.uniform([0, 0, -1], [2, 0.3, 1], (200, 3)):
            assert (theta in found) == (game.loss(x, y, theta) <= least + 1e-12)
            inside += theta in found
    assert inside > 20


@pytest.mark.parametrize("kind", ["all", "single"])
@pytest.mark.parametrize("strengths", [None, "any"])
def test_relabelling_and_reordering_change_nothing(kind, strengths):
    rng = np.random.default_rng(5)
    ties, order = game.random_ties(rng, 15, 0.25, strengths), rng.permutation(15)
    first = sn.infer(ties, deviations=kind).to_frame().iloc[order]
    second = sn.infer(ties[np.ix_(order, order)], deviations=kind).to_frame()
    pd.testing.assert_frame_equal(first.reset_index(drop=True), second.reset_index(drop=True))


@pytest.mark.parametrize(("kind", "actors"), [("all", 8), ("all", 18), ("single", 8)])
def test_distance_at_any_point(kind, actors):
    rng = np.random.default_rng(6)
    ties = game.random_ties(rng, actors, 0.3)
    fit = sn.infer(ties, deviations=kind, actors=[1])
    x, y = game.deviations(ties, 0, game.alternatives(ties, 0, kind))
    points = rng.uniform([0, 0, -1], [2, 0.3, 1], (4, 3))
    expected = [np.sqrt(game.loss(x, y, theta) / len(y)) for theta in points]
    assert fit.distance(1, points) == pytest.approx(expected)
    assert fit.distance("1", points[0]) == pytest.approx(expected[0])


def test_the_largest_point_is_the_farthest_corner_of_a_box():
    ties = np.zeros((4, 4))
    ties[0, 1] = ties[1, 0] = 1
    box = {"reciprocity": (0, 2), "cycles": (0, 0), "closure": (-2, 1)}
    found = sn.infer(ties, bounds=box, point="largest").to_frame()
    assert found.loc["1", MOTIVES].tolist() == [2, 0, -2]
    with pytest.raises(sn.InputError, match="no largest member"):
        sn.infer(ties, point="largest")


def test_reasons_say_why_there_is_nothing_to_find():
    ties = np.zeros((6, 6))
    ties[[0, 0, 1, 2, 2, 3], [1, 2, 0, 0, 3, 4]] = 1
    net = replace(sn.Network.from_matrix(ties), answered=np.arange(6) != 5)
    found = sn.infer(net).to_frame()
    returned = "every tie returned"
    assert found.reason.tolist() == [returned, returned, "", "one tie", "no ties", "no answer"]
    assert found.loc["6", ["loss", *MOTIVES, *ENDS]].isna().all()


def test_an_undirected_network_says_so_first():
    ties = game.random_ties(np.random.default_rng(7), 12, 0.2)
    fit = sn.infer(np.maximum(ties, ties.T))
    assert "undirected" in fit.findings()[0]
    assert fit.to_frame().equilibrium.all()
    assert all((1, 0, 0) in fit.solution_set(actor) for actor in fit.network.labels)


def test_a_search_that_cannot_finish_is_refused_or_replaced():
    ties = game.random_ties(np.random.default_rng(8), 70, 0.25)
    assert sn.infer(ties).settings.deviations == "single"
    with pytest.raises(sn.LimitError, match="deviations='single'"):
        sn.infer(ties, deviations="all")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"deviations": "grid:1"}, "no deviation set"),
        ({"max_ties": 1}, "has 2 ties, more than the cap of 1"),
        ({"max_ties": -1}, "whole number"),
        ({"actors": ["Zed"]}, "no actor 'Zed'"),
        ({"bounds": {"closure": (1, 0)}}, "no value for closure"),
        ({"same": "team"}, "team"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.infer(1 - np.eye(3), **options)


@pytest.mark.parametrize("ratio", [0, np.inf])
@pytest.mark.parametrize("spare", [None, 0])
def test_searches_that_outgrow_their_room_match_brute_force(monkeypatch, ratio, spare):
    monkeypatch.setattr("stratnet.inference.individual.search._ENUMERATION_RATIO", ratio)
    ties = game.random_ties(np.random.default_rng(9), 14, 0.35)
    for i in range(3):
        cap = None if spare is None else int(ties[i].sum())
        fit = sn.infer(ties, actors=[i + 1], max_ties=cap)
        check_actor(fit, ties, i, game.alternatives(ties, i, cap=cap))


@pytest.mark.parametrize("kind", ["all", "single"])
@pytest.mark.parametrize("seed", range(6))
def test_tiny_networks_whose_sets_are_wide_open_match_brute_force(kind, seed):
    rng = np.random.default_rng(seed)
    ties = game.random_ties(rng, 3 + seed % 3, 0.4, [0.3, 1])
    ties[0, 1] = 1
    fit = sn.infer(ties, deviations=kind)
    for i in range(len(ties)):
        check_actor(fit, ties, i, game.alternatives(ties, i, kind))


@pytest.mark.parametrize("deviations", ["all", "single"])
def test_weak_ties_leave_nobody_without_an_estimate(deviations):
    rng = np.random.default_rng(0)
    networks = [(sn.datasets.sampson().ties > 0) * 0.001]
    for _ in range(25):
        ties = (rng.random((9, 9)) < 0.4) * (1 - np.eye(9))
        networks += [ties * 1e-4, ties * rng.choice([1, 0.001], (9, 9))]
    for ties in networks:
        fit = estimator.estimate(sn.Network.from_matrix(ties), deviations=deviations)
        for actor, found in estimates_of(fit).iterrows():
            reached = fit.distance(actor, found[MOTIVES].to_numpy(float))
            assert reached == pytest.approx(found.distance, rel=1e-3, abs=1e-6)


def test_a_search_that_cannot_finish_is_neither_tried_nor_compiled(monkeypatch):
    ties = (np.random.default_rng(0).random((300, 300)) < 0.02) * (1 - np.eye(300))
    plans = []
    monkeypatch.setattr(estimator, "prepare", lambda *names: plans.extend(names))
    monkeypatch.delattr(estimator.WholeRows, "solve")
    assert sn.infer(ties).settings.deviations == "single"
    assert plans == ["chance", "single"]


def test_large_networks_with_few_kinds_of_link_are_still_searched():
    place = np.arange(100)
    chain, clique = place == place[:, None] + 1, place != place[:, None]
    star = clique & ((place == 0) | (place[:, None] == 0))
    for ties in (chain, clique, star):
        assert sn.infer(ties, actors=[1, 2]).settings.deviations == "all"


@pytest.mark.parametrize("deviations", ["all", "single"])
def test_twins_share_an_estimate_only_under_the_same_rules(monkeypatch, deviations):
    ties = np.zeros((14, 14))
    ties[2:, 0], ties[2:, 1], ties[0, 2:5], ties[1, 0], ties[5, 1] = 1, 1, 1, 1, 0.5
    place, labels = np.arange(14), sn.Network.from_matrix(ties).labels
    network = replace(
        sn.Network.from_matrix(ties),
        fixed=csr_array((place[:, None] == 6) & (place == 1)),
        attributes=pd.DataFrame({"cap": np.where(place == 7, 2, 9)}, labels),
    )
    twins = estimator.first_twins(network, estimator.adjacency_of(network, "cap"))
    assert twins.tolist() == [0, 1, 2, 2, 2, 5, 6, 7, *[8] * 6]
    shared = sn.infer(network, deviations=deviations, max_ties="cap")
    monkeypatch.setattr(estimator, "first_twins", lambda *_: place)
    apart = sn.infer(network, deviations=deviations, max_ties="cap")
    pd.testing.assert_frame_equal(shared.to_frame(), apart.to_frame())
    for actor in labels:
        assert shared.solution_set(actor).vertices == pytest.approx(
            apart.solution_set(actor).vertices
        )


def test_estimates_alone_leave_the_chance_tests_until_they_are_read(monkeypatch):
    monks, calls = sn.datasets.sampson(), []
    whole, tests = sn.infer(monks, seed=3).to_frame(), estimator.chance_tests
    monkeypatch.setattr(
        estimator, "chance_tests", lambda *a, **k: calls.append(1) or tests(*a, **k)
    )
    fit = estimator.estimate(monks, seed=3)
    alone = estimates_of(fit)
    assert alone.equals(whole[alone.columns])
    assert not calls
    assert fit.to_frame().equals(whole)
    assert fit.summary()
    assert calls == [1]
