import numpy as np
import pytest

import stratnet as sn
from stratnet.formation.generators import preferential_attachment, small_world


@pytest.mark.parametrize(("m_in", "m_out"), [(2, 2), (1, 4), (5, 1)])
def test_each_newborn_gets_its_ties_and_growth_only_adds(m_in, m_out):
    ties = preferential_attachment(60, m_in, m_out, seed=3).ties.toarray()
    founders = max(m_in, m_out) + 1
    assert set(np.triu(ties).sum(axis=0)[founders:]) == {m_in}
    assert set(np.tril(ties).sum(axis=1)[founders:]) == {m_out}
    assert (preferential_attachment(20, m_in, m_out, seed=3).ties == ties[:20, :20]).all()


def test_degrees_follow_the_limiting_law_and_grow_independently():
    ties = preferential_attachment(50_000).ties
    received, sent = ties.sum(axis=0), ties.sum(axis=1)
    for k in (3, 5, 10, 20):
        for degrees in (received, sent):
            assert (degrees >= k).mean() == pytest.approx(6 / (k * (k + 1)), rel=0.1)
    assert np.corrcoef(received[-25_000:], sent[-25_000:])[0, 1] < 0.2


@pytest.mark.parametrize(("size", "k"), [(3, 1), (4, 1), (11, 4), (11, 5), (40, 3)])
def test_rewiring_starts_from_the_ring_and_keeps_out_degrees(size, k):
    steps = abs(np.subtract.outer(range(size), range(size)))
    apart = np.minimum(steps, size - steps)
    assert (small_world(size, k, 0).ties.toarray() == ((apart > 0) & (apart <= k))).all()
    for p in (0.4, 1):
        assert set(small_world(size, k, p).ties.sum(axis=1)) == {2 * k}


def test_a_share_p_of_ties_moves_to_uniform_targets():
    ties = small_world(20_000, 2, 0.3).ties.tocoo()
    steps = (ties.col - ties.row) % 20_000
    moved = steps[(steps > 2) & (steps < 19_998)]
    assert len(moved) / len(steps) == pytest.approx(0.3, abs=0.01)
    assert np.bincount(moved // 2_000) == pytest.approx(len(moved) / 10, rel=0.1)


@pytest.mark.parametrize(("model", "rest"), [(preferential_attachment, ()), (small_world, (2, 1))])
def test_the_seed_alone_decides(model, rest):
    first, again, other = (model(50, *rest, seed=seed).ties.toarray() for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: preferential_attachment(2), "size must be a whole number, 3"),
        (lambda: preferential_attachment(10.5), "size must be a whole number"),
        (lambda: preferential_attachment(5, m_out=5), "at least 6"),
        (lambda: preferential_attachment(9, m_in=0), "m_in"),
        (lambda: preferential_attachment(9, seed=-1), "seed"),
        (lambda: preferential_attachment(10**12), "smaller size"),
        (lambda: small_world(10, 5, 0.1), "at most 4"),
        (lambda: small_world(10, 2, float("nan")), "probability"),
        (lambda: small_world(10, 2, "0.1"), "probability"),
        (lambda: small_world(10**6, 10**5, 0.1), "smaller size"),
    ],
)
def test_invalid_settings_are_refused(make, words):
    with pytest.raises(sn.StratnetError, match=words):
        make()
