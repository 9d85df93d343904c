"""The calibrated rule, against its definition, planted players, and players with no rule."""

import json

import numpy as np
import pandas as pd
import pytest
from oracles import loyal
from scipy.special import logit

import stratnet as sn
from stratnet.learning.calibration.fitting import scored
from stratnet.learning.calibration.record import record_of
from stratnet.learning.players import players_of

VALUES = 1.5, 0.8, 1.0, 0.5, -0.3, 0.3, 0.2, -0.5, 0.6, 0.2, 2.0
PLANTED = dict(zip(loyal.NAMES, VALUES, strict=True))


@pytest.fixture(scope="module")
def planted():
    log, logs = loyal.play(np.random.default_rng(0), PLANTED, 0.2, 200)
    return log, logs, sn.calibrate(log, period="month")


def test_each_pick_has_the_chance_that_the_definition_gives(planted):
    log, logs, _ = planted
    game = sn.read_matchups(log)
    record = record_of(game.matches, game.strategies, None)
    parameters = np.array([*VALUES, logit(0.2), np.log(200)])
    found = scored(record, record.games, parameters).scores
    assert found.losses.ravel() == pytest.approx(-logs)
    slopes = [
        (scored(record, record.games, parameters + step).scores.losses - found.losses).sum() / -1e-6
        for step in 1e-6 * np.eye(len(parameters))
    ]
    assert found.gradients.sum(axis=0) == pytest.approx(slopes, abs=0.05)


def test_planted_settings_are_recovered(planted):
    terms = planted[2].terms
    truth = pd.Series(PLANTED | {"forgetting": 0.2})
    assert (abs(terms.coefficient - truth) / terms.se).max() < 3
    assert (terms.low[["evidence", "peers", "loyalty", "habit"]] > 0).all()


def test_players_who_pick_at_random_show_no_rule():
    found = sn.calibrate(loyal.play(np.random.default_rng(1), {}, 0.2, 200, days=50)[0])
    terms = found.terms.loc[list(loyal.NAMES)]
    assert ((terms.low > 0) | (terms.high < 0)).sum() <= 2
    assert found.parts.log_loss["all"] == pytest.approx(np.log(5), abs=0.02)
    assert found.forecast.share.to_numpy() == pytest.approx(0.2, abs=0.04)


def test_a_backtest_is_the_forecast_that_the_earlier_games_give(planted):
    log, _, whole = planted
    forecast = sn.calibrate(log, period="month", until="2024-02-29").forecast
    march = log[log.date.dt.month == 3]
    real = pd.concat([march.strategy_a, march.strategy_b]).value_counts(normalize=True)
    row = whole.backtest.loc["2024-03"]
    assert row.same_as_last == pytest.approx(abs(forecast["last"] - real).sum() / 2)
    assert row.calibrated == pytest.approx(abs(forecast.share - real).sum() / 2, abs=0.01)
    assert forecast.share.sum() == pytest.approx(1)


def test_a_log_with_the_newest_game_first_gives_the_same_fit(planted):
    log, _, whole = planted
    again = sn.calibrate(log.iloc[::-1], period="month")
    pd.testing.assert_frame_equal(again.terms, whole.terms, atol=1e-6)


def test_players_read_back_and_hold_no_names(planted, tmp_path):
    players, path = planted[2].players, tmp_path / "players.json"
    players.save(path)
    assert players_of(tmp_path).to_dict() == players.to_dict()
    assert '"p1"' not in path.read_text("utf-8")
    stored = json.loads(path.read_text("utf-8"))
    for change, message in ({"format_version": 99}, "newer"), ({"skill": [0]}, "calibrate again"):
        path.write_text(json.dumps(stored | change))
        with pytest.raises(sn.InputError, match=message):
            players_of(path)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda log: log.drop(columns=["player_a", "player_b"]), {}, "both players named"),
        (lambda log: log.head(60), {}, "100 or more"),
        (lambda log: log.drop(columns="date"), {"period": "year"}, "no dates"),
        (lambda log: log, {"period": "day"}, "week, month"),
    ],
)
def test_a_log_that_cannot_be_followed_is_refused(planted, change, options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.calibrate(change(planted[0]), **options)


@pytest.mark.long
def test_yomis_picks_and_usage_are_predicted(shared):
    found = sn.calibrate(shared / "data/matchups/yomi_log.csv.gz", period="year")
    assert found.parts.log_loss["all"] < 1.79
    assert found.backtest.calibrated.mean() < found.backtest.same_as_last.mean()
