"""The smallest patch, against a search of a grid and against closed forms."""

import re
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import stratnet as sn
from stratnet.cli import main


def chart(upper, names="ABCDEF"):
    """Return the chart whose cells above the diagonal are these, row by row."""
    size = round((1 + (1 + 8 * len(upper)) ** 0.5) / 2)
    table, at = np.full((size, size), 0.5), np.triu_indices(size, 1)
    table[at], table.T[at] = upper, 1 - np.array(upper)
    return pd.DataFrame(table, list(names[:size]), list(names[:size]))


def worst_gaps(table, shifts, mix):
    """Multiply the odds, for each row of shifts."""
    won = np.asarray(table) * np.exp(shifts)[..., None]
    return abs((won / (won + won.swapaxes(-1, -2))) @ mix - 0.5).max(axis=-1)


def grid(locked, reach=2.5, points=200_000):
    """Return every patch on a grid. Without locks the first shift is 0, and a median is removed."""
    free = ~locked if locked.any() else np.arange(len(locked)) > 0
    axis = np.linspace(-reach, reach, int(points ** (1 / free.sum())) | 1)
    shifts = np.zeros((len(axis) ** free.sum(), len(locked)))
    shifts[:, free] = np.stack(np.meshgrid(*[axis] * free.sum()), -1).reshape(-1, free.sum())
    return shifts if locked.any() else shifts - np.median(shifts, axis=1, keepdims=True)


def counted(table, games):
    rows = [
        (a, b, round(n * table.at[a, b]), n - round(n * table.at[a, b]))
        for (a, b), n in zip(table.stack().index, np.resize(games, table.size), strict=True)
        if a < b
    ]
    return sn.read_matchups(pd.DataFrame(rows, columns=["deck", "versus", "won", "lost"]))


@pytest.mark.parametrize("seed", range(8))
def test_no_patch_on_a_grid_is_smaller(seed):
    rng = np.random.default_rng(seed)
    size, against = 3 + seed % 2, ["uniform", "usage"][seed // 2 % 2]
    table = chart(rng.uniform(0.15, 0.85, size * (size - 1) // 2))
    game, locked = counted(table, rng.integers(50, 2000, 16)), np.arange(size) < seed // 4
    result = sn.balance(game, within=0.04, lock=game.strategies[locked], against=against)
    mix = game.pick_rates.to_numpy() if against == "usage" else np.full(size, 1 / size)
    shifts = grid(locked)
    least = abs(shifts[worst_gaps(game.table, shifts, mix) <= 0.04]).sum(axis=1).min()
    assert least - 0.3 < result.size <= least + 1e-6
    assert worst_gaps(game.table, result.shifts.to_numpy(), mix) <= 0.04
    assert not result.shifts[locked].any()


def test_a_tie_is_split_evenly_and_reported():
    result = sn.balance(chart([0.7]))
    half = (np.log(0.7 / 0.3) - np.log(0.54 / 0.46)) / 2
    assert result.shifts.tolist() == approx([-half, half], abs=1e-6)
    assert "just as small" in result.summary()
    locked = sn.balance(chart([0.7]), lock="A")
    assert locked.shifts.tolist() == approx([0, 2 * half], abs=1e-6)
    assert not locked.tied


def test_the_order_of_the_strategies_does_not_matter():
    table = chart([0.5, 0.7, 0.7, 0.7, 0.7, 0.5])
    first = sn.balance(table).shifts
    assert first.tolist() == approx(first["C"] * np.array([-1, -1, 1, 1]), abs=1e-6)
    for order in map(list, list(permutations("ABCD"))[5::9]):
        assert sn.balance(table.loc[order, order]).shifts.to_dict() == first.to_dict()


def test_no_tolerance_recovers_a_planted_ranking_in_a_large_game():
    strength = np.exp(np.random.default_rng(0).normal(size=61))
    result = sn.balance(strength[:, None] / (strength[:, None] + strength), within=0)
    assert result.shifts.tolist() == approx(np.log(np.median(strength) / strength), abs=1e-6)


def test_an_even_game_is_left_exactly_as_it_is():
    table = chart([0.9, 0.1, 0.9])
    result = sn.balance(table)
    assert (result.table.to_numpy() == table.to_numpy()).all()
    assert result.findings()[0].startswith("No shift is needed")
    assert "no sampling error to show" in result.summary()


def test_certain_matchups_stay_and_a_ban_removes_a_strategy():
    result = sn.balance(
        chart([1, 0.5, 0.5, 0.9, 0.5, 0.5, 0.9, 0.5, 0.9, 0.9]), within=0.05, ban="E"
    )
    assert list(result.table) == list(result.to_frame().index) == list("ABCD")
    assert result.table.at["A", "B"] == 1
    assert result.table.mean(axis=1).between(0.45, 0.55).all()


def test_locks_that_cannot_hold_are_refused_with_the_least_tolerance():
    table = chart([0.7, 0.6, 0.4])
    with pytest.raises(sn.InputError, match=r"locks.*A at 60.0% and B at 40.0%.*within=0.1001"):
        sn.balance(table, lock=["A", "B"])
    assert worst_gaps(table, grid(np.arange(3) < 2), np.full(3, 1 / 3)).min() == approx(0.1)


def test_a_sure_winner_is_refused_and_the_suggested_tolerance_works():
    table = chart([1, 1, 0.6])
    with pytest.raises(sn.InputError, match=r"100% cannot move.*A at 83.3%.*within=0.3334"):
        sn.balance(table, lock="B")
    assert sn.balance(table, within=0.3334).size == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_tolerance_that_a_refusal_names_can_be_met(seed):
    table = chart(np.random.default_rng(seed).uniform(0.05, 0.95, 10))
    with pytest.raises(sn.InputError) as refusal:
        sn.balance(table, lock=["A", "B", "C"])
    least = float(re.search(r"within=([\d.]+)", str(refusal.value))[1])
    rates = sn.balance(table, lock=["A", "B", "C"], within=least).table.mean(axis=1)
    assert (abs(rates - 0.5) <= least).all()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"within": 2}, "within=0.02"),
        ({"within": float("nan")}, "from 0 to 0.5"),
        ({"lock": "a"}, "Did you mean 'A'"),
        ({"lock": "A", "ban": "A"}, "both locked and banned"),
        ({"ban": ["A", "B"]}, "at least two"),
        ({"against": "usage"}, "how often"),
        ({"against": "field"}, "uniform or usage"),
    ],
)
def test_a_bad_request_is_refused(settings, said):
    with pytest.raises(sn.InputError, match=said):
        sn.balance(chart([0.7, 0.6, 0.4]), **settings)


def test_intervals_after_the_patch_have_the_binomial_width():
    frame = sn.balance(counted(chart([0.7]), 10_000)).to_frame()
    error = 0.54 * 0.46 / np.sqrt(10_000 * 0.7 * 0.3) / 2
    assert (frame["high"] - frame["low"]).tolist() == approx([2 * 1.96 * error] * 2, rel=0.15)
    assert frame["within_after"].tolist() == approx([0.5, 0.5], abs=0.06)
    assert not frame["within_before"].any()


def test_a_patched_cycle_is_surely_viable_and_a_ban_is_left_out_of_the_draws():
    result = sn.balance(counted(chart([0.9, 0.3, 0.2, 0.8, 0.5, 0.5]), 5000), ban="D", within=0)
    frame = result.equilibrium_frame()
    assert frame["share"].tolist() == approx([1 / 3] * 3)
    assert ((frame["low"] < 1 / 3) & (frame["high"] > 1 / 3) & (frame["viable"] == 1)).all()
    assert "expected to use 3 of the 3" in result.summary()


def test_the_commands_chart_meets_the_tolerance_when_read_back(tmp_path, capsys):
    names = ["<b>$x$", "=1+1", "C", "D"]
    chart([0.7, 0.6, 0.8, 0.45, 0.6, 0.65], names).to_csv(tmp_path / "chart.csv")
    with pytest.raises(SystemExit) as end:
        main(["balance", str(tmp_path / "chart.csv"), "--lock", "C", "-o", str(tmp_path / "out")])
    assert not end.value.code
    assert "weaken <b>$x$ by" in capsys.readouterr().out
    rates = sn.read_matchups(tmp_path / "out" / "matchups.csv").table.mean(axis=1)
    assert list(rates.index) == names
    assert (abs(rates - 0.5) <= 0.02).all()
    shifts = pd.read_csv(tmp_path / "out" / "shifts.csv")
    assert shifts["win_rate_after"].tolist() == approx(rates.tolist())
    assert "<b>$x$" not in (tmp_path / "out" / "report.html").read_text("utf-8")
