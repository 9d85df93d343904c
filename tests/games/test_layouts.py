"""Game data as it comes: each layout reads rightly, directly or by following its refusal."""

import io
import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.core.errors import AmbiguousError
from stratnet.experiments.spec import Plan

EVERYDAY = Path(__file__).parents[1] / "io" / "everyday"
MATCHES = [("X", "Y", 1), ("Y", "X", 0), ("X", "Y", 0), ("Y", "Z", 1), ("Z", "X", 1), ("X", "Y", 1)]
CHANCES = [3 / 4, 0, 1]  # X v Y, X v Z and Y v Z.


def frame(text):
    return pd.read_csv(io.StringIO(text))


def log(header, first, second):
    """Write MATCHES with one pattern for the first side's wins and one for the second's."""
    rows = [(first if won else second).format(a=a, b=b) for a, b, won in MATCHES]
    return "\n".join([header, *rows]).strip()


def chances(game):
    return game.pair_frame()["chance" if game.raw is None else "raw"].tolist()


def counted(game):
    return game.table if game.raw is None else pd.DataFrame(game.raw, *game.table.axes).fillna(0.5)


def command(*line, status=0):
    with pytest.raises(SystemExit, match=f"^{status}$"):
        main(list(map(str, line)))


@pytest.fixture
def file(tmp_path):
    def file(text, encoding="utf-8"):
        (tmp_path / "game.csv").write_text(text, encoding)
        return tmp_path / "game.csv"

    return file


@pytest.mark.parametrize(
    ("name", "rush_v_turtle", "games", "said"),
    [
        ("win_counts_matrix", 0.3, 220, "4 strategies and 6 pairs"),
        ("payoff_pm1", 0, None, "33.3% Rush, 33.3% Turtle and 33.3% Boom"),
        ("seat_advantage", 0.3, None, "The row wins 55% of an even matchup"),
        ("chart_overall_row", 0.3, None, "left out: Overall"),
        ("chart_6_4", 0.3, None, "wins out of 10"),
        ("long_winrate", 0.3, 1200, "4 strategies and 6 pairs"),
        ("counts_char1_wins", 0.3, 600, "won is 'char1_wins'; lost is 'char2_wins'"),
        ("arena", None, 120, "8 drawn games"),
        ("winner_loser", None, 112, "winner is 'winner'; loser is 'loser'"),
        ("log_1_2_ours", None, 112, "8 players"),
    ],
)
def test_everyday_files(name, rush_v_turtle, games, said):
    game = sn.read_matchups(path := EVERYDAY / f"{name}.csv")
    assert sorted(game.strategies) == ["Boom", "Raid", "Rush", "Turtle"]
    assert not game.inconsistent
    assert said in " ".join([*game.reading(), *game.findings()])
    assert games == (None if game.games is None else game.games.sum() / 2)
    if rush_v_turtle is not None:
        assert counted(game).loc["Rush", "Turtle"] == pytest.approx(rush_v_turtle)
    table = pd.read_csv(path, index_col=0 if path.read_text("utf-8").startswith(",") else None)
    assert sn.read_matchups(table).pair_frame().equals(game.pair_frame())


def test_winners_coded_1_and_2_agree_with_the_same_log_as_winner_and_loser():
    coded, ranked = (
        sn.read_matchups(EVERYDAY / f"{n}.csv") for n in ("log_1_2_ours", "winner_loser")
    )
    assert coded.pair_frame().raw.tolist() == pytest.approx(chances(ranked))


@pytest.mark.parametrize("name", ["thousands", "counts_reversed"])
def test_counts_with_thousands_or_in_another_order(name):
    game = sn.read_matchups(EVERYDAY / f"{name}.csv")
    assert game.pair_frame().set_index(["strategy", "versus"]).games["Paper", "Rock"] == 2910
    assert counted(game).loc["Rock", "Scissors"] == 0.8


def test_look_alike_strategies_are_refused():
    with pytest.raises(sn.InputError, match=r"Paper and Paper\. may be one"):
        sn.read_matchups(EVERYDAY / "log_period.csv")


def test_a_strategy_called_strategy_is_written_and_reads_back(tmp_path):
    command("matchups", EVERYDAY / "reserved_name.csv", "-o", tmp_path)
    assert list(sn.read_matchups(tmp_path / "matchups.csv").strategies) == ["strategy", "b", "c"]


@pytest.mark.parametrize(
    "text",
    [
        log("deck,opponent,result", "{a},{b},W", "{a},{b},L"),
        log("Opponent Deck,My Deck,Won", "{b},{a},TRUE", "{b},{a},FALSE"),
        log("p1_char,p2_char,p2_won", "{a},{b},0", "{a},{b},1"),
        log("hero2,hero1,winner", "{b},{a},1", "{b},{a},2"),
        log("race_1,race_2,winner", "{a},{b},Player 1", "{a},{b},Player 2"),
        log("white,black,result", "{a},{b},1-0", "{a},{b},0-1"),
        log("home,away,winner", "{a},{b},{a}", "{a},{b},{b}"),
        log("round,winner,opponent", "Final,{a},{b}", "Heat,{b},{a}"),
        log("Season 2,\nloser,winner", "{b},{a}", "{a},{b}"),
        log(
            "model_a,model_b,winner_model_a,winner_model_b,winner_tie",
            "{a},{b},1,0,0",
            "{a},{b},0,1,0",
        ),
        "winner,loser,won,lost\nX,Y,3,1\nZ,X,1,0\nY,Z,1,0",
        "deck,versus,wins,games\nX,Y,3,4\nX,Z,0,1\nY,Z,1,1\nTotal,,4,6",
        "season,deck,versus,won,lost\n1,X,Y,3,0\n2,X,Y,0,1\nTotal,X,Y,3,1\n1,Z,X,1,0\n1,Y,Z,1,0",
        ",X,Y,Z,Total\nX,-,3-1,0-1,3-2\nY,1-3,-,1-0,2-3\nZ,1-0,0-1,-,1-1",
    ],
)
def test_results_are_read_in_any_words(file, text):
    game = sn.read_matchups(file(text))
    assert chances(game) == CHANCES
    assert game.pair_frame().games.tolist() == [4, 1, 1]


@pytest.mark.parametrize(
    "text",
    [
        log("deck_a,deck_b,winner", "{a},{b},0", "{a},{b},1"),
        log("deck_a,deck_b,winner", "{a},{b},1", "{a},{b},0"),
        log("mazo,rival,ganador", "{a},{b},{a}", "{a},{b},{b}"),
        log("", "{a},{b}", "{b},{a}"),
        log("Player A,Player B,Game", "{a},{b},1-0", "{a},{b},0-1"),
        "winner,loser,count\nX,Y,3\nY,X,1\nY,Z,1\nZ,X,1",
        "X,Y,3,1\nX,Z,0,1\nY,Z,1,0",
        "mazo,rival,no perdió,perdió\nX,Y,3,1\nX,Z,0,1\nY,Z,1,0",
        "deck,versus,match wins,game wins,losses\nX,Y,3,7,1\nX,Z,0,1,1\nY,Z,1,2,0",
        ",X,Y,Z,Total\nX,,3,0,3\nY,1,,1,2\nZ,1,0,,1\nTotal,2,3,1,6",
        ",X,Y,Z\nX,0,1,-2\nY,-1,0,2\nZ,2,-2,0",
        ",X,Y,Z\nX,0,15,0\nY,5,0,20\nZ,20,0,0",
    ],
)
def test_one_way_out_of_a_question_is_the_right_reading(file, text):
    with pytest.raises(AmbiguousError) as asked:
        sn.read_matchups(path := file(text))
    assert CHANCES in [chances(sn.read_matchups(path, **way)) for way in asked.value.ways]


def test_sides_with_unequal_numbers_of_games_are_separate_matches(file):
    rows = "X,Y,100,60\nY,X,50,40\nX,Z,20,50\nZ,X,30,50\nY,Z,10,70\nZ,Y,30,50"
    pairs = sn.read_matchups(file(f"deck,versus,games,win_rate\n{rows}")).pair_frame()
    assert pairs.games.tolist() == [150, 50, 40]
    assert pairs.raw.tolist() == pytest.approx([90 / 150, 25 / 50, 22 / 40])


def test_a_question_can_be_pasted_into_a_shell(file, tmp_path, capsys):
    path = file(log("Deck A,Deck B,winner", "{a},{b},1", "{a},{b},0").replace("Z", "Ż"), "cp1250")
    line = ["matchups", path, "-o", tmp_path / "out", "--no-report", "--encoding", "cp1250"]
    command(*line, status=2)
    (advice,) = (row for row in capsys.readouterr().err.splitlines() if "first side won" in row)
    command(*line, *shlex.split(advice.partition(": ")[2]))
    pairs = pd.read_csv(tmp_path / "out/pairs.csv")
    assert (pairs.raw.tolist(), pairs.versus[2]) == (CHANCES, "Ż")
    assert (
        json.loads((tmp_path / "out/run.json").read_text("utf-8"))["settings"]["encoding"]
        == "cp1250"
    )


def test_stated_columns_win_over_the_header(file):
    path = file(log("winner,loser", "{b},{a}", "{a},{b}"))
    assert chances(sn.read_matchups(path, columns={"winner": 2, "loser": "winner"})) == CHANCES
    with pytest.raises(sn.InputError, match="too few roles"):
        sn.read_matchups(path, columns="winner=1")


def test_a_log_keeps_its_matches_and_hides_their_players():
    text = "date,winner,loser,winner_deck,loser_deck\n13/01/2024,Ann,Bo,X,Y\n02/03/2024,Bo,Cy,Y,X"
    game = sn.read_matchups(frame(text))
    assert game.matches.date.dt.month.tolist() == [1, 3]
    assert game.matches.iloc[0, 1:].tolist() == ["Ann", "X", "Bo", "Y", 1, 1]
    hidden = game.pseudonymised().matches
    assert hidden.player_a[0] == f"Player {game.skills.index.get_loc('Ann') + 1}"
    assert hidden.player_b[0] == hidden.player_a[1]
    assert sn.read_matchups(frame(text.replace("13/", "12/"))).matches.date[0] == "12/01/2024"


def test_simulate_gives_each_file_its_own_roles(file, tmp_path, capsys, monkeypatch):
    def stop(matchups, network, **_):
        raise sn.InputError(f"{chances(matchups)} {network and list(network.labels)}")

    monkeypatch.setattr(sn, "simulate", stop)
    (tmp_path / "net.csv").write_text("x,y,z\nq,a,b\nq,b,c\n")
    line = [
        "simulate",
        "-o",
        tmp_path / "out",
        "--matchups",
        file(log("x,y", "{b},{a}", "{a},{b}")),
    ]
    command(*line, "--columns=winner=y,loser=x", status=2)
    assert "[0.75, 0.0, 1.0] None" in capsys.readouterr().err
    both = "--columns=winner=y,source=y,loser=x,target=z"
    command(*line, both, "--network", tmp_path / "net.csv", status=2)
    assert "[0.75, 0.0, 1.0] ['a', 'b', 'c']" in capsys.readouterr().err


def test_a_sweep_seeds_a_log_alike_from_a_file_and_a_frame():
    path = EVERYDAY / "arena.csv"
    plans = [
        Plan({"model": "metagame", "fixed": {"matchups": g}}) for g in (path, pd.read_csv(path))
    ]
    one, other = (next(plan.tasks(0)).seed for plan in plans)
    assert one == other


@pytest.mark.parametrize("name", ["arena", "winner_loser", "long_winrate", "counts_char1_wins"])
def test_shuffled_renamed_and_added_columns_give_the_same_game_or_a_refusal(name):
    rng, table = np.random.default_rng(0), pd.read_csv(EVERYDAY / f"{name}.csv")
    truth, read = counted(sn.read_matchups(table)), 0
    for _ in range(25):
        extras = {
            "round": rng.integers(1, 3, len(table)),
            "map": rng.choice(["Dunes", "Keep"], len(table)),
            "banned": rng.choice(truth.index, len(table)),
        }
        changed = table.assign(**{k: v for k, v in extras.items() if rng.random() < 0.4})
        changed = changed[rng.permutation(changed.columns)].rename(columns=str.upper)
        changed = changed.rename(columns={rng.choice(changed.columns): "other"})
        try:
            game = sn.read_matchups(changed)
        except sn.InputError:
            continue
        read += 1
        pd.testing.assert_frame_equal(counted(game), truth, obj=str(list(changed)))
    assert read
