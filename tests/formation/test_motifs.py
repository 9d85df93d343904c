from itertools import product

import numpy as np
import pytest
from oracles import game

import stratnet as sn
from stratnet.formation.motifs import NAMES
from stratnet.formation.regions import windows
from stratnet.studies.motifs import compare


def brute_force(ties, *wants):
    """Nash over every 0/1 row, and pairwise-Nash over a grid of each pair's two strengths."""

    def gain(stack, i):
        return game.payoff(stack, i, *wants) - game.payoff(ties, i, *wants)

    nash = pairwise = True
    last = len(ties) - 1
    for i in (0, last):
        nash &= gain(game.with_rows(ties, i, game.alternatives(ties, i)), i).max() < 1e-9
        for j in {0, 1, last - 1, last} - {i}:
            stack = np.repeat(ties[None], 25, axis=0)
            stack[:, i, j], stack[:, j, i] = np.mgrid[0:1:5j, 0:1:5j].reshape(2, -1)
            willing = (gain(stack, j) > -1e-12) | (stack[:, j, i] == ties[j, i])
            pairwise &= not (willing & (gain(stack, i) > 1e-9)).any()
    return {"nash": nash, "pairwise_nash": pairwise}


@pytest.mark.parametrize(("size", "delta"), list(product((3, 4, 5, 7, 8), (0, 0.3, 1))))
def test_closed_forms_agree_with_brute_force_at_the_boundaries_and_at_random(size, delta):
    rng = np.random.default_rng(size)
    found = sn.phases(size, delta)
    for (motif, concept), region in found.regions.items():
        ties, window = sn.motifs.network(motif, size).ties.toarray(), windows([region])[0]
        middles = [np.array(ends, float).mean(axis=0) for _, *ends in region.edges(window)]
        drawn = rng.uniform(window[::2], window[1::2], (4, 2))
        for point, gamma in product([*middles, *drawn], (0.9999, 1.0001)):
            closed = getattr(sn.motifs.stable(motif, size, *point, gamma, delta), concept)
            assert closed == brute_force(ties, *point, gamma, delta)[concept], (motif, concept)


@pytest.mark.parametrize("size", range(3, 51))
def test_the_general_checker_agrees_on_both_sides_of_every_boundary(size):
    checks = compare(sn.phases(size, delta := (1, 0.5, 0.8)[size % 3]))
    assert checks[checks["closed_form"] != checks["checker"]].empty
    bounded = checks.query("motif != 'empty' or stability != 'nash'")
    assert (bounded["closed_form"].to_numpy().reshape(-1, 2).sum(axis=1) == 1).all()
    edges = (checks.groupby(["stability", "motif"]).size() // 2)["nash"]
    assert edges["complete"] == 2
    assert edges["star"] == 2 + (delta * (size - 3) > 1)


@pytest.mark.parametrize("size", [4, 9, 50])
@pytest.mark.parametrize("delta", [0, 0.01])
def test_the_general_checker_agrees_when_influence_barely_travels(size, delta):
    checks = compare(sn.phases(size, delta))
    assert (checks["closed_form"] == checks["checker"]).all()


@pytest.mark.parametrize(("motif", "wants"), [("complete", (0, 0.015)), ("star", (5, -50))])
def test_some_instabilities_need_a_change_of_many_ties(motif, wants):
    assert sn.motifs.stable(motif, 50, *wants) == (False, True)
    checked = sn.stability(sn.motifs.network(motif, 50), sn.Preferences(*wants))
    assert (checked.nash, checked.pairwise_nash) == (False, True)


@pytest.mark.parametrize("n", [4, 10, 50])
def test_arrays_broadcast_and_match_the_theorems_as_printed(n):
    rng = np.random.default_rng(n)
    a, d = 10 ** rng.uniform(-3, 1.5, (300, 1)), rng.random((300, 1))
    b, g, h = rng.choice([-1, 1], 200) * 10 ** rng.uniform(-3, 2, 200), 1.3, n / 2
    full, side = a * d * (1 + d * (2 * n - 3)), g <= a * d * (1 + d * h)
    printed = {
        "empty": (True, g >= a * (1 + d + d**2)),
        "complete": (g <= full + np.where(b > 0, b, 2 * b) * (n - 2), g <= full + 2 * b * (n - 2)),
        "bipartite": (
            side & (a * d**2 * h + 2 * b * h <= g),
            side & (a * (1 + d * (h + 1) + d**2 * (h**2 + 3 * h + 1)) + 2 * b * h <= g),
        ),
        "star": (
            (g <= a * d * (1 + d)) & (np.maximum(a * d**2 + 2 * b, a * d * (d - 1 / (n - 3))) <= g),
            (g <= a * d * (1 + d)) & (a * (1 + 2 * d + (n + 3) * d**2) + 2 * b <= g),
        ),
    }
    for motif in NAMES:
        for ours, theirs in zip(
            sn.motifs.stable(motif, n, a, b, g, d), printed[motif], strict=True
        ):
            assert ours.shape == (300, 200) and (ours == theirs).all()


@pytest.mark.parametrize(("size", "delta"), [(3, 0), (13, 0.1), (51, 1), (10**10, 1e-10)])
def test_each_corner_of_each_region_is_clear_of_the_axis_in_some_window(size, delta):
    regions = sn.phases(size, delta).regions.values()
    views = windows(regions)
    for x in {x for region in regions for x, _ in region.corners() if 0 < x < np.inf}:
        assert any(view.right / 15 <= x < view.right for view in views)


def test_overlaps_have_the_limits_that_the_theorems_give():
    table = sn.phases().overlaps().set_index(["motifs", "stability"])
    assert list(table.loc["star", "nash"]) == pytest.approx([1, 4 / 3, 188 / 45, -np.inf, 1 / 3])
    assert not table.loc[("complete + bipartite", "pairwise_nash"), "possible"]
    assert "only the empty and complete" in sn.phases(delta=0).summary()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: sn.motifs.network("ring", 5), "no motif 'ring'"),
        (lambda: sn.motifs.star(2), "size"),
        (lambda: sn.motifs.complete(10**6), "smaller size"),
        (lambda: sn.motifs.stable("star", 5, [1, -1], 0), "alpha"),
        (lambda: sn.motifs.stable("star", 5, 1, 0, gamma=0), "gamma"),
        (lambda: sn.motifs.stable("star", 5, [1, 2], [1, 2, 3]), "shapes"),
        (lambda: sn.phases(delta=1.5), "delta"),
        (lambda: sn.phases(delta=1e-300), "at least 1e-10"),
        (lambda: sn.plot.regions(sn.phases(), "ring"), "bipartite"),
    ],
)
def test_invalid_settings_are_refused(make, words):
    with pytest.raises(sn.StratnetError, match=words):
        make()
