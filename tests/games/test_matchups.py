import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import stratnet as sn
from stratnet.cli import main
from stratnet.games.equilibrium import cycles, dominated, equilibrium

GAME = np.array([[0.5, 0.6, 0.3], [0.4, 0.5, 0.8], [0.7, 0.2, 0.5]])
LOG = "player_a,strategy_a,player_b,strategy_b,winner\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "game.csv").write_text(text)
        return sn.read_matchups(tmp_path / "game.csv", **options)

    return read


def simulated(loyalty, players=600, matches=30_000, size=6, seed=0):
    """A log in which the better a player is, the weaker their favourite strategy."""
    rng = np.random.default_rng(seed)
    skill, strength = np.sort(rng.normal(size=players)), np.linspace(0.5, -0.5, size)
    noise = np.triu(rng.normal(0, 0.3, (size, size)), 1)
    lead = strength[:, None] - strength + noise - noise.T
    favourite = np.argsort(np.argsort(skill + rng.normal(0, 0.7, players))) * size // players
    a, b = seats = rng.integers(players, size=(2, matches))
    others = rng.integers(size, size=seats.shape)
    s, t = np.where(rng.random(seats.shape) < loyalty, favourite[seats], others)
    won = rng.random(matches) < expit(skill[a] - skill[b] + lead[s, t])
    rows = zip(a, s, b, t, np.where(won, a, b), strict=True)
    text = "".join("p{:04},s{},p{:04},s{},p{:04}\n".format(*row) for row in rows)
    return LOG + text, expit(lead), skill - skill.mean()


@pytest.mark.parametrize(
    "text",
    [
        ".5,.6,.3\n.4,.5,.8\n.7,.2,.5",
        ",6,3\n4,,8\n7,2,",
        "Season 2,,,\n,A,B,C\nA,-,60%,30%\nB,40%,-,80%\nC,70%,20%,-",
        "vs,C,A,B\nA,30,50,60\nB,80,40,50\nC,50,70,20",
        "A,B,C\nA,5,6,3\nB,4,5,8\nC,7,2,5",
        "A,B,C\n5,6,3\n4,5,8\n7,2,5",
        "strategy,1,2,3\n1,,0.6,0.3\n2,,,0.8\n3,,,",
        ";X;Y;Z\nX;x;0,6;0,3\nY;0,4;x;0,8\nZ;0,7;0,2;x",
        "deck,versus,Wins,Losses\nA,B,6,4\nB,A,4,6\nC,A,3,3\nC,A,4,0\nB,C,8,2",
    ],
)
def test_every_layout_gives_the_same_game(read, text):
    game = read(text)
    read_as = game.table.to_numpy() if game.raw is None else np.nan_to_num(game.raw, nan=0.5)
    assert read_as == pytest.approx(GAME)
    assert not game.unplayed
    assert not game.inconsistent


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (",A,B,C\nA,,6,3\nB,,,8\nC,,,", "wins out of 10: scale=10"),
        (",A,B\nA,,14\nB,6,", "add up to about 20"),
        (",A,B,C\nA,,6,3\nB,4,,8", "square"),
        (",A,B,C\nA,,6,3\nB,4,,80\nC,7,2,", "'B' against 'C' is 80"),
        ("deck,versus,won,lost\nA,B,-1,2", "Give a count"),
        (LOG + "Ann,x,Bo,y,Cy", "neither player"),
        (LOG + "b,x,a,y,a", "the columns, or the players"),
        ("player_a,player_b,winner\nAnn,Bo,a", "lacks a role"),
    ],
)
def test_a_doubtful_file_is_refused(read, text, message):
    with pytest.raises(sn.InputError, match=message):
        read(text)


def test_unplayed_and_inconsistent_pairs_are_named(read):
    game = read(",A,B,C\nA,,6,\nB,6,,8\nC,,2,")
    assert (game.unplayed, game.inconsistent) == ([("A", "C")], [("A", "B")])
    assert game.table.loc["A"].tolist() == [0.5, 0.5, 0.5]


def test_the_published_files(shared, read):
    folder = shared / "data" / "matchups"
    assert sn.read_matchups(folder / "guilty_gear_celestial.csv").table.shape == (17, 17)
    modern = sn.read_matchups(folder / "mtg_modern_counts.csv")
    assert (len(modern.table), modern.played.sum()) == (28, 2 * 81)
    assert (
        modern.pair_frame().set_index(["strategy", "versus"]).games["Green Tron", "Spirits"] == 37
    )
    rates = sn.read_matchups(folder / "pokemon_win_rates.csv")
    assert (len(rates.table), rates.games[0].max() > 200) == (27, True)
    yomi = sn.read_matchups(folder / "yomi_log.csv.gz")
    assert (len(yomi.matches), len(yomi.table)) == (25_313, 20)
    assert yomi.matches.date.dt.year.agg(["min", "max"]).tolist() == [2014, 2023]
    text = (folder / "fantasy_strike_season9.csv").read_text("utf-8")
    with pytest.raises(sn.InputError, match=r"Argagarg.*'\.5'.*last row.*'\.'"):
        read(text)
    mended = read(text.replace("Argagarg,.5,", "Argagarg,").rstrip().removesuffix("."))
    assert mended.table.loc["Argagarg", "Onimaru"] == 0.25


def test_equilibria_and_cycles_match_closed_forms():
    found = equilibrium(GAME)
    assert found.unique
    assert found.share == pytest.approx(np.array([3, 2, 1]) / 6)
    twins = equilibrium(GAME[np.ix_([0, 1, 2, 0], [0, 1, 2, 0])])
    assert not twins.unique
    assert twins.share == pytest.approx([1 / 4, 1 / 3, 1 / 6, 1 / 4], abs=1e-6)
    assert (twins.low[0], twins.high[0]) == pytest.approx((0, 0.5))
    played, rating = ~np.eye(3, dtype=bool), np.arange(3.0)
    ring = np.roll(np.eye(3), 1, axis=1)
    assert cycles(0.5 + 0.2 * (ring - ring.T), played) == pytest.approx((1, 1, 1))
    assert cycles(expit(rating[:, None] - rating), played) == pytest.approx((0, 0, 1))


def test_a_strategy_that_only_a_mix_dominates():
    worse = (GAME[0] + GAME[1]) / 2 - 0.02
    table = np.block([[GAME, 1 - worse[:, None]], [worse, 0.5]])
    ((k, (mix, strict)),) = dominated(table).items()
    assert (k, strict) == (3, True)
    assert mix.max() < 1
    assert (mix @ table > table[3]).all()


def test_the_fit_recovers_what_raw_win_rates_miss(read):
    text, truth, skill = simulated(0.7)
    game = read(text)
    (low, high), played, skills = game.interval, game.played, game.skills.sort_index()
    assert abs(game.table.to_numpy() - truth).max() < 0.04
    assert abs(game.raw - truth)[played].max() > 0.25
    assert ((low < truth) & (truth < high))[played].mean() > 0.8
    assert 0.92 < ((skills.skill_low < skill) & (skill < skills.skill_high)).mean() < 0.98


def test_without_switching_the_fit_says_that_it_cannot_tell(read):
    text, truth, _ = simulated(1, 120, 4000)
    game = read(text)
    assert "cannot be told apart" in game.summary()
    assert ((game.interval[0] < truth) & (truth < game.interval[1]))[game.played].mean() > 0.8


def test_strategies_that_no_switcher_reaches_are_named(read):
    game = read(LOG + "Ann,x,Bo,y,a\nAnn,y,Cy,z,b")
    assert game.confounded
    assert game.notes[-1].startswith("No player switches between z and the other strategies")


def test_neither_row_order_nor_the_way_of_naming_winners_matters(read):
    one = read(LOG + "Ann,x,Bo,y,Ann\nBo,x,Cy,y,cy\nAnn,y,Cy,x,draw")
    other = read(LOG + "Ann,y,Cy,x,Tie\nBo,x,Cy,y,B\nAnn,x,Bo,y,a\nAnn,x,Bo,y,")
    assert one.skills.equals(other.skills)
    assert "1 drawn game counted" in " ".join(one.reading())
    assert "Left out 1 row" in " ".join(other.reading())


def test_the_commands_write_a_chart_that_reads_back_and_hide_the_players(tmp_path):
    log, out, run = tmp_path / "log.csv", tmp_path / "out", tmp_path / "run"
    log.write_text(simulated(0.5, 20, 400, 3)[0])
    for line in (
        ["matchups", log, "-o", out, "--pseudonyms"],
        ["simulate", "--matchups", log, "-o", run, "--agents=20", "--rounds=5", "--no-report"],
    ):
        with pytest.raises(SystemExit, match=r"^0$"):
            main(list(map(str, line)))
    assert sn.read_matchups(out / "matchups.csv").table.equals(sn.read_matchups(log).table)
    assert list(pd.read_csv(out / "equilibrium.csv")) == [
        "strategy",
        "share",
        "low",
        "high",
        "point",
    ]
    assert "p0001" in log.read_text("utf-8")
    assert not any("p0001" in file.read_text("utf-8") for file in out.glob("*.csv"))
    assert ">p0001" not in (out / "report.html").read_text("utf-8")
    assert list(pd.read_csv(run / "usage.csv")) == ["round", "s0", "s1", "s2"]
    assert json.loads((run / "run.json").read_text("utf-8"))["inputs"][0]["name"] == "log.csv"


def test_a_ladder_gets_no_intervals_for_skill(read):
    game = read(LOG + "".join(f"{a},x,{a + k},y,b\n" for a in range(99) for k in range(1, 9)))
    assert "ladder" in " ".join(game.reading())
    assert game.skills.skill_low.isna().all()
