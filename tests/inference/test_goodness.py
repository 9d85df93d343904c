from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest

import stratnet as sn
from stratnet.inference.population.goodness import goodness_of_fit


def coins(seed, size=30):
    return (np.random.default_rng(seed).random((size, size)) < 0.15) * (1 - np.eye(size))


def fitted(matrix, draw=coins):
    """A model whose ties are independent coins, whatever was observed."""
    return SimpleNamespace(
        verdict="fitted",
        network=sn.Network.from_matrix(matrix),
        simulate=lambda seed, most_ties: sn.Network.from_matrix(draw(seed)),
    )


def test_statistics_match_their_definitions():
    a = coins(1)
    a[3] = a[:, 4] = a[:, 5] = 0
    triples = list(permutations(range(30), 3))
    expected = [
        a.sum(),
        a.sum(axis=1).std(),
        a.sum(axis=0).std(),
        (a.sum(axis=1) == 0).sum(),
        (a.sum(axis=0) == 0).sum(),
        (a * a.T).sum() / a.sum(),
        sum(a[i, j] * a[j, k] * a[i, k] for i, j, k in triples),
        sum(a[i, j] * a[j, k] * a[k, i] for i, j, k in triples if i < min(j, k)),
    ]
    check = goodness_of_fit(fitted(a / 2), draws=3)
    assert check.table["observed"].tolist() == pytest.approx(expected)
    seen = check.degrees.loc["in", "observed"]
    assert np.repeat(seen.index, seen).tolist() == sorted(a.sum(axis=0))


def test_the_true_model_rarely_misses_even_with_few_draws():
    checks = [goodness_of_fit(fitted(coins(k)), draws=5, seed=k) for k in range(40)]
    assert np.mean([check.table["fits"] for check in checks]) > 0.97


def test_a_miss_is_named():
    half = np.triu(coins(2))
    check = goodness_of_fit(fitted(half + half.T))
    assert check.table.loc["ties", "fits"]
    assert "share of ties returned (0.1" in check.summary()


def test_draws_that_run_away_never_pass_for_a_fit():
    def erratic(seed):
        return (np.random.default_rng(seed).random((30, 30)) < 0.5 + seed % 2 / 2) * 1

    check = goodness_of_fit(fitted(coins(2), erratic), draws=5)
    assert not check.table.loc["ties", "fits"]
    assert "5 of 5 networks drawn from the fit drifted" in check.summary()


def test_draws_are_compared_on_known_pairs_alone():
    truth = coins(3)
    seen = truth.copy()
    seen[0], seen[1:, :5] = np.nan, np.nan
    table = goodness_of_fit(fitted(seen, lambda _: truth), draws=2).table
    assert table["observed"].tolist() == table["simulated"].tolist()


def test_a_large_network_is_refused_before_any_draw():
    large = SimpleNamespace(verdict="fitted", network=sn.motifs.star(20_000))
    with pytest.raises(sn.LimitError, match="too large to simulate"):
        goodness_of_fit(large)
