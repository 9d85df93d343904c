import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main

NAMES = np.array(["<b>Fox</b>", "$Owl_$", "=Elk"])


def log(loyal, games=600):
    rng = np.random.default_rng(0)
    a, b = rng.integers(15, size=(2, games)) + np.array([[0], [15]])
    keeps = rng.random((2, games)) < loyal
    s, t = np.where(keeps, [a % 3, b % 3], rng.integers(3, size=(2, games)))
    sides = {"player_a": a, "strategy_a": NAMES[s], "player_b": b, "strategy_b": NAMES[t]}
    dates = pd.date_range("2024-01-01", "2024-06-30", periods=games).date
    table = pd.DataFrame({"date": dates, **sides, "winner": rng.choice(["a", "b"], games)})
    return table.assign(player_a="person" + table.player_a.astype(str)).astype({"player_b": str})


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["calibrate", *map(str, arguments)])
    return stop.value.code


@pytest.fixture(scope="module")
def fit():
    return sn.calibrate(log(0.8))


def with_backtest(fit, own, plain, covered=0.95):
    table = {"games": 100, "calibrated": own, "same_as_last": plain, "covered": covered}
    return replace(fit, backtest=pd.DataFrame(table))


def test_the_files_hold_the_library_s_result_and_name_no_player(tmp_path):
    file, out = tmp_path / "log.csv", tmp_path / "out"
    log(0.8).to_csv(file, index=False)
    assert status(file, "--period", "month", "--until", "2024-05-31", "--seed", 2, "-o", out) == 0
    result = sn.calibrate(file, period="month", until="2024-05-31", seed=2)
    assert result.next_period == "2024-06"
    for name in ("terms", "parts", "forecast", "backtest"):
        table = pd.read_csv(out / f"{name}.csv", index_col=0)
        np.testing.assert_allclose(table, getattr(result, name))
    assert (out / "forecast.csv").read_text("utf-8").startswith("strategy,share,low,high")
    assert json.loads((out / "players.json").read_text("utf-8")) == result.players.to_dict()
    assert not [path for path in out.iterdir() if "person" in path.read_text("utf-8")]
    page = (out / "report.html").read_text("utf-8")
    assert "<b>Fox" not in page
    assert "same as last month" in page
    assert "leaves out" in page


def test_a_chart_is_refused_and_nothing_is_written(tmp_path, capsys):
    (tmp_path / "chart.csv").write_text(",A,B,C\nA,,6,3\nB,4,,8\nC,7,2,")
    assert status(tmp_path / "chart.csv", "-o", tmp_path / "out") == 2
    assert "both players named" in capsys.readouterr().err
    assert not (tmp_path / "out" / "forecast.csv").exists()


def test_only_picks_that_can_be_predicted_get_a_driver(fit):
    assert fit.findings()[0].startswith("Picks are best predicted by what a player picked before")
    assert sn.calibrate(log(0)).findings()[0].startswith("Nothing in the model predicts")


@pytest.mark.parametrize(
    ("own", "plain", "said"),
    [
        ([0.1, 0.11, 0.12], [0.2, 0.2, 0.2], "beats “same as last month”: over 3 past months"),
        ([0.2, 0.2, 0.2], [0.1, 0.11, 0.12], "loses to “same as last month”: over 3 past months"),
        (
            [0.1, 0.3, 0.1],
            [0.2, 0.2, 0.2],
            "beats “same as last month”, by a gap that could be chance",
        ),
        ([0.0, 0.0, 0.0], [0.0, 0.0, 0.0], "ties with “same as last month”"),
        ([0.1, 0.1], [0.2, 0.2], "too few periods to judge"),
    ],
)
def test_the_summary_says_who_won_the_backtest(fit, own, plain, said):
    assert said in with_backtest(fit, own, plain).summary()


def test_intervals_that_often_missed_are_called_too_narrow(fit):
    summary = with_backtest(fit, [0.1] * 3, [0.2] * 3, covered=0.6).summary()
    assert "held 60% of the real shares, so take them as too narrow" in summary


def test_a_report_without_a_backtest_says_so(tmp_path):
    result = sn.calibrate(log(0.8), period="year")
    page = sn.write_report(result, tmp_path / "report.html").read_text("utf-8")
    assert "untested against “same as last year”" in page
    with pytest.raises(sn.InputError, match="too few periods"):
        sn.plot.backtest(result)
