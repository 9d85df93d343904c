"""Waves and logs as users give them: who takes part, what is forecast, and how it is scored."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.sparse import csr_array

import stratnet as sn
from stratnet.inference.population import backtest, turnover
from stratnet.inference.population.forecast import Chances
from stratnet.inference.population.history import history_of


def drifting(seed, size=14, count=3):
    """Waves in which a third of the ties go, and new ones favour those who name the sender."""
    rng = np.random.default_rng(seed)
    waves = [rng.random((size, size)) < 0.2]
    for _ in range(count - 1):
        ties = waves[-1]
        waves.append(rng.random(ties.shape) < np.where(ties, 0.67, np.where(ties.T, 0.5, 0.05)))
    return [sn.Network.from_matrix(ties * (1 - np.eye(size))) for ties in waves]


def without(wave, *labels):
    return wave.take(np.flatnonzero(~wave.labels.isin(labels)))


def silent(wave, row):
    ties = wave.ties.toarray()
    ties[row] = np.nan
    return sn.Network.from_matrix(ties, wave.labels)


@pytest.fixture(scope="module")
def changing():
    """Actor 1 leaves after the second wave, 2 joins at it, and 4 does not answer the third."""
    first, second, third = drifting(0)
    waves = [without(first, "2"), second, without(silent(third, 3), "1")]
    return waves, sn.population(waves=waves, max_ties=8)


def test_everyone_is_one_person_through_all_the_waves(changing):
    _, fit = changing
    assert sorted(fit.to_frame().index, key=int) == [str(k) for k in range(1, 15)]
    assert fit.to_frame()["reciprocity"].notna().all()
    assert fit.terms.low["reciprocity"] > 0


def test_a_forecast_is_for_those_present_and_keeps_to_the_cap(changing):
    waves, fit = changing
    forecast = fit.forecast()
    assert "1" not in {*forecast.source, *forecast.target}
    assert not (forecast.source == forecast.target).any()
    assert forecast.groupby("source").probability.sum().max() <= 8
    last_told = set(waves[1].labels[waves[1].ties[[3]].indices]) - {"1"}
    assert set(forecast.query("source == '4' and present").target) == last_told


def test_neither_labels_nor_their_order_alter_the_fit():
    waves = drifting(1, 10, 2)
    shuffled = [wave.take(np.random.default_rng(k).permutation(10)) for k, wave in enumerate(waves)]
    fit = sn.population(waves=waves, shared=True)
    pd.testing.assert_frame_equal(fit.terms, sn.population(waves=shuffled, shared=True).terms)
    previous = sn.population(waves[1], previous=waves[0], shared=True)
    pd.testing.assert_frame_equal(fit.terms, previous.terms)
    assert fit.backtest() is None


def test_a_backtest_scores_the_forecast_that_the_earlier_waves_give():
    waves = drifting(2, 12)
    table = sn.population(waves=waves, shared=True).backtest().table
    first, second, third = (wave.ties.toarray() > 0 for wave in waves)
    off = ~np.eye(12, dtype=bool)

    def loss(chances):
        return -np.log(np.where(third, chances, 1 - chances))[off].mean()

    unchanged = np.where(second, second[first].mean(), second[~first & off].mean())
    assert table.log_loss["unchanged_rates"] == pytest.approx(loss(unchanged), rel=0.02)
    assert table.log_loss["density"] == pytest.approx(loss(second[off].mean()), rel=0.01)
    forecast, chances = (
        sn.population(waves=waves[:2], shared=True).forecast(),
        np.full((12, 12), 1e-3),
    )
    chances[forecast.source.astype(int) - 1, forecast.target.astype(int) - 1] = forecast.probability
    assert table.log_loss["shared"] == pytest.approx(loss(chances), rel=0.04)
    assert table.gap_low["density"] > 0


def test_only_pairs_seen_in_both_waves_are_scored(changing):
    waves, fit = changing
    rng, labels = np.random.default_rng(0), fit.network.labels
    period = history_of(waves, labels, False, False).periods[-1]
    start, end = period.start.toarray(), period.end.toarray()
    listed = rng.uniform(0.1, 0.9, start.shape) * (start | (rng.random(start.shape) < 0.3))
    np.fill_diagonal(listed, 0)
    chances = Chances(csr_array(listed), rng.uniform(0.01, 0.1, len(labels)))
    dense = np.where(listed > 0, listed, chances.others[:, None])
    known = np.outer(~labels.isin(["1", "4"]), labels != "1") & ~np.eye(len(labels), dtype=bool)
    expected = -(np.log(np.where(end, dense, 1 - dense)) * known).sum(axis=1)
    assert backtest._pair_losses(chances, period) == pytest.approx(expected)


@pytest.mark.parametrize("binomial", [False, True])
def test_turnover_recovers_planted_rates_and_their_spread(binomial):
    rng = np.random.default_rng(0)
    x, trials = rng.normal(size=(4000, 2)), rng.integers(1, 9, 4000)
    linear = 0.3 + x @ [0.4, -0.2]
    if binomial:
        share = 1 / (1 + np.exp(-linear))
        counts = rng.binomial(trials, rng.beta(4 * share, 4 * (1 - share)))
        given, family = np.column_stack([counts, trials - counts]), sm.families.Binomial()
    else:
        given = counts = rng.poisson(rng.gamma(5, np.exp(linear) / 5))
        family = sm.families.Poisson()
    rate = turnover._regress(x, counts, trials if binomial else None, x)
    expected = sm.GLM(given, sm.add_constant(x), family).fit().fittedvalues
    assert rate.mean == pytest.approx(expected, rel=0.06)
    assert rate.dispersion == pytest.approx(0.2, abs=0.04)


def test_undirected_waves_forecast_each_pair_once():
    waves = [replace(wave, ties=wave.ties.maximum(wave.ties.T)) for wave in drifting(3, 10, 2)]
    fit = sn.population(waves=waves, shared=True)
    pairs = fit.forecast()[["source", "target"]].apply(frozenset, axis=1)
    assert list(fit.motives.index) == ["closure"]
    assert pairs.is_unique
    assert fit.forecast().present.sum() == waves[1].ties.nnz // 2


def test_replies_in_a_log_are_predicted_better_than_by_the_baselines():
    rng, rows = np.random.default_rng(0), []
    for time in range(0, 300, 2):
        i, k = rng.choice(25, 2, replace=False)
        rows += [(i, k, time), (k, i, time + 1)]
    log = sn.Network.from_pandas(pd.DataFrame(rows[:-1], columns=["source", "target", "time"]))
    fit = sn.population(log, shared=True)
    assert fit.settings.log
    assert (fit.backtest().table.gap_low.drop("shared") > 0).all()
    new = fit.forecast().query("not present").probability.sum()
    assert new == pytest.approx(0.3 * log.ties.nnz, rel=0.1)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda w: {"waves": w[:1]}, "two waves or more"),
        (lambda w: {"waves": w, "networks": w[0]}, "Give either"),
        (lambda w: {"waves": w, "terms": "edges"}, "one wave or two"),
        (lambda w: {"waves": [w[:2], w]}, "one each"),
    ],
)
def test_waves_that_make_no_sense_are_refused(given, message):
    with pytest.raises(sn.InputError, match=message):
        sn.population(**given(drifting(0)))


@pytest.mark.parametrize("number", [0, 1, 2, pytest.param(3, marks=pytest.mark.long)])
def test_forecasts_of_real_waves_beat_rsienas(shared, number):
    case = json.loads((shared / "reference/rsiena_forecasts.json").read_text("utf-8"))["cases"][
        number
    ]
    stem = shared / "data/time" / case["data"]
    *earlier, held = (
        sn.read(f"{stem}.csv", actors=f"{stem}_actors.csv", layer=str(k)) for k in case["waves"]
    )
    forecast = sn.population(waves=earlier, same=list(held.attributes)).forecast()
    chances = np.zeros(held.ties.shape)
    chances[tuple(map(held.labels.get_indexer, (forecast.source, forecast.target)))] = (
        forecast.probability
    )
    right = np.where(held.ties.toarray(), chances, 1 - chances).clip(0.001, 0.999)
    loss = -np.log(right[~np.eye(len(held), dtype=bool)]).mean()
    assert loss < min(case["rsiena"], case["unchanged_rates"])
