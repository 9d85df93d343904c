import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stratnet as sn
from stratnet.cli import main
from stratnet.learning.habits import TERMS, blank_field, blank_memory
from stratnet.learning.players import Players

NAMES = ["rock", "paper", "fist"]
LEAD = np.array([[0, 0.3, 0.3], [-0.3, 0, 0.1], [-0.3, -0.1, 0]])
GAME, PATCHED = (
    pd.DataFrame(0.5 + sign * LEAD, NAMES, NAMES).rename_axis("strategy") for sign in (1, -1)
)
SMALL = {"agents": 100, "rounds": 60, "trials": 6, "workers": 1}


@pytest.fixture(scope="module")
def players():
    """Sixty loyal players, of whom half are on fist, which is the worst."""
    memory = blank_memory(60, 3)
    memory.last[:] = np.repeat([0, 1, 2], [10, 20, 30])
    weights = np.array([{"evidence": 3.0, "loyalty": 6.0}.get(term, 0.0) for term in TERMS])
    return Players(
        *(GAME, weights, 0.1, 100.0, memory, np.full(60, 1 / 60), np.zeros(60), blank_field(3)),
        *(0.0, np.zeros(1), "month", 300),
    )


def command(*line):
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["patch", *map(str, line), "--agents", "100", "--trials", "6", "--workers", "1"])


def test_the_intervals_are_paired_and_corrected(tmp_path):
    for name, game in (("game", GAME), ("patched", PATCHED)):
        game.to_csv(tmp_path / f"{name}.csv")
    command(tmp_path / "game.csv", tmp_path / "patched.csv", "-o", tmp_path / "out", "--rounds", 60)
    effect = pd.read_csv(tmp_path / "out/patch.csv", index_col="measure")
    assert effect.high.share_rock < 0 < effect.low.share_fist
    result = sn.patch(GAME, PATCHED, **SMALL)
    pd.testing.assert_frame_equal(result.to_frame(), effect)
    runs = result.sweep.to_frame()
    assert runs.seed[:6].tolist() == runs.seed[6:].tolist()
    paired = stats.ttest_rel(runs.share_rock[6:], runs.share_rock[:6])
    assert effect.loc["share_rock", ["low", "high"]].tolist() == pytest.approx(
        list(paired.confidence_interval(1 - 0.05 / 3))
    )
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert f"rock from {effect.without.share_rock:.0%} to" in page
    assert "not a forecast" in page


@pytest.mark.parametrize("more", [{}, {"patch_round": 20}, {"loyalty": 1, "forgetting": 0.1}])
def test_an_unchanged_chart_has_exactly_no_effect(more):
    result = sn.patch(GAME, GAME.iloc[::-1, ::-1], **SMALL, **more)
    assert not result.to_frame()[["change", "low", "high"]].to_numpy().any()
    assert result.findings()[0].startswith("The patch has no effect")


@pytest.mark.parametrize("more", [{"patch_round": 50}, {"start": {"rock": 1}, "loyalty": 20}])
def test_the_long_run_leads_though_old_players_stay(more):
    result = sn.patch(GAME, PATCHED, **SMALL, **more)
    later = result.shares(long_run=True)["with"].rock
    assert later < 0.2 < 0.5 < result.shares()["with"].rock
    assert re.match(f"In the long run.* rock from \\d+% to {later:.0%}", result.findings()[0])


def test_a_ban_is_a_chart_without_the_strategy(tmp_path):
    GAME.to_csv(game := tmp_path / "game.csv")
    command(game, "--ban", "rock", "-o", tmp_path / "out", "--rounds", 60, "--no-report")
    result = sn.patch(GAME, GAME.iloc[1:, 1:], **SMALL)
    effect = pd.read_csv(tmp_path / "out/patch.csv", index_col="measure")
    pd.testing.assert_frame_equal(result.to_frame(), effect)
    assert (result.banned, effect["with"].share_rock) == (["rock"], 0)
    assert "bans rock" in result.findings()[0]


def test_real_players_start_where_they_were_and_meet_the_patch_at_once(players, tmp_path):
    GAME.to_csv(game := tmp_path / "game.csv")
    players.save(tmp_path / "players.json")
    command(game, "--ban", "rock", "--calibrated", tmp_path, "-o", tmp_path / "out")
    result = sn.patch(GAME, ban="rock", calibrated=players, agents=100, trials=6)
    effect = pd.read_csv(tmp_path / "out/patch.csv", index_col="measure")
    pd.testing.assert_frame_equal(result.to_frame(), effect)
    assert effect.without[-3:].tolist() == pytest.approx([1 / 6, 1 / 3, 1 / 2], abs=0.05)
    assert effect["with"].share_rock == 0
    assert result.findings()[0].startswith("Over the next month, the patch bans rock")
    assert "not a forecast" not in result.summary()
    same = sn.patch(GAME, GAME, calibrated=players, agents=100, trials=2)
    assert not same.to_frame().change.any()


def test_a_small_move_is_shown_with_its_decimals():
    nudged = GAME - 0.05 * LEAD
    result = sn.patch(GAME, nudged, **SMALL | {"agents": 1000}, peer_weight=0, temperature=0.1)
    assert result.shares().change.abs().max() < 0.02
    moves = re.findall(r"from ([\d.]+)% to ([\d.]+)%", result.summary())
    assert moves
    assert all(before != after for before, after in moves)


def test_a_sweep_knows_starting_shares_by_their_content(tmp_path):
    (tmp_path / "start.csv").write_text("strategy,share\nfist,3\nrock,1\n")
    fixed = {"matchups": GAME, "agents": 100, "rounds": 1}
    for start, reused in ((tmp_path / "start.csv", 0), ({"rock": 0.25, "fist": 0.75}, 1)):
        spec = {"model": "metagame", "fixed": fixed | {"start": start}}
        result = sn.sweep(spec, tmp_path / "out")
        assert (result.reused, result.means.share_fist[0]) == (reused, 0.75)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({}, "There is no patch"),
        ({"ban": "rok"}, "Cannot ban rok"),
        ({"ban": ["rock", "fist"]}, "at least two"),
        ({"ban": "rock", "agnets": 20}, "Did you mean 'agents'"),
        ({"patched": GAME.rename(index={"fist": "x"}, columns={"fist": "x"})}, "has x, which"),
    ],
)
def test_a_wrong_patch_is_refused_before_any_run(given, message, tmp_path):
    with pytest.raises(sn.InputError, match=message):
        sn.patch(GAME, out=tmp_path / "out", **given)
    assert not (tmp_path / "out").exists()
