"""Every private string in these inputs holds MARK, and nothing that a command leaves may."""

import base64
import contextlib
import json
import re
import zlib
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import app, main

MARK = "zqxjv"
PEOPLE = [f"zqxjv{letter}ann" for letter in "abcdefghijkl"]
POSTCODES = 7_654_321, 7_654_322
DIR = Path("zqxjv_folder")
OUT = DIR / "zqxjv_out"


def ties(seed, people=PEOPLE):
    pairs = np.array(list(permutations(people[:-2], 2)))
    kept = np.random.default_rng(seed).random(len(pairs)) < 0.3
    return pd.DataFrame(pairs[kept], columns=["from", "to"])


def grid(seed):
    edges = ties(seed)
    return pd.crosstab(edges["from"], edges["to"]).reindex(PEOPLE, columns=PEOPLE, fill_value=0)


def write_networks(save):
    roster = {"id": PEOPLE, "zqxjv_team": ["zqxjv_red", "zqxjv_blue"] * 6, "zqxjv_cap": 11}
    roster |= {"zqxjv_age": range(12), "zqxjv_post": np.repeat(POSTCODES, 6)}
    save("roster", pd.DataFrame(roster))
    save("wants", pd.DataFrame({"actor": PEOPLE, "alpha": 1, "beta": 0, "gamma": 1, "delta": 0.5}))
    for name, seed in ("one", 1), ("two", 2):
        save(name, ties(seed))
        waves = [ties(seed + k).assign(wave=f"zqxjv_term{k}") for k in range(3)]
        save(f"waves_{name}", pd.concat(waves))
    save("leavers", ties(3, ["zqxjv_gone", *PEOPLE]))
    layers = pd.concat(ties(k).assign(kind=f"zqxjv_likes{k}") for k in range(2))
    save("layers", layers.set_axis(["zqxjv_who", "zqxjv_whom", "zqxjv_how"], axis=1))
    save("grid", grid(1).add_prefix("Friends [").add_suffix("]").reset_index(names="Name"))
    days = pd.date_range("2024-01-01", periods=30).repeat(4)
    save("mail", ties(1).sample(120, replace=True, random_state=0).assign(date=days))
    ties(1).replace(PEOPLE[0], "zqxjv_Łucja").to_csv(
        "zqxjv_polish.csv", index=False, encoding="cp1250"
    )
    with pd.ExcelWriter("zqxjv_book.xlsx") as book:
        for k in range(2):
            grid(k).rename_axis(None).to_excel(book, sheet_name=f"zqxjv_sheet{k}")


def write_games(save):
    random, size = np.random.default_rng(0), 600
    first = random.integers(12, size=size)
    players = np.array(PEOPLE)[[first, (first + random.integers(1, 12, size)) % 12]]
    decks = random.choice(["rock", "paper", "knife"], (2, size))
    log = dict(zip(["zqxjv_w", "zqxjv_l", "zqxjv_a", "zqxjv_b"], [*players, *decks], strict=True))
    save("log", pd.DataFrame(log).assign(date=pd.date_range("2024-01-01", periods=size, freq="4h")))
    for name, edge in ("chart", 0.7), ("patched", 0.6):
        save(name, pd.DataFrame({"": ["x", "y"], "x": [0.5, 1 - edge], "y": [edge, 0.5]}))
    save("shares", pd.DataFrame({"strategy": ["x", "y"], "share": [0.3, 0.7]}))


def write_specs():
    graph = sn.read("zqxjv_one.csv", actors="zqxjv_roster.csv")
    sn.write(graph, "zqxjv_graph.graphml")
    sn.write(sn.read("zqxjv_graph.graphml", groups="zqxjv_team"), "zqxjv_converted.csv")
    fixed = 'model = "formation"\n[fixed]\nalpha = 1\nbeta = 0\nrounds = 2\n'
    fixed += 'network = "zqxjv_graph.graphml"\n'
    Path("zqxjv_form.toml").write_text(
        fixed
        + 'same_bonus = 1\nmax_ties = "zqxjv_cap"\n[grid]\nsame = ["zqxjv_team", "zqxjv_post"]'
    )
    Path("zqxjv_fails.toml").write_text(fixed + 'same_bonus = 1\nsame = "zqxjv_nothing"')
    Path("zqxjv_play.toml").write_text(
        'model = "metagame"\n[fixed]\nrounds = 2\nmatchups = "zqxjv_chart.csv"\n'
        '[grid]\nnetwork = ["zqxjv_one.csv", "zqxjv_two.csv"]'
    )


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp(MARK)

    def save(name, table):
        table.to_csv(f"zqxjv_{name}.csv", index=False)

    with contextlib.chdir(folder):
        write_networks(save)
        write_games(save)
        write_specs()
    return folder


@pytest.fixture
def command(inputs, tmp_path, monkeypatch):
    """Run a line in which @ stands for the mark, and a name such as @one for its file."""
    monkeypatch.chdir(tmp_path)
    files = {file.stem: str(file) for file in inputs.iterdir()}

    def run(line, out=OUT):
        words = re.sub(r"@\w+", lambda m: m[0].replace("@", "zqxjv_"), line).split()
        words = [re.sub(r"zqxjv_\w+$", lambda m: files.get(m[0], m[0]), word) for word in words]
        with pytest.raises(SystemExit) as stopped:
            main([*words, "-o", str(out)])
        return stopped.value.code

    return run


def readings(content):
    """Yield bytes as they are, and whatever base64 or zlib hides in them."""
    yield content
    for text in re.findall(rb"base64,([A-Za-z0-9+/=]+)", content):
        yield from readings(base64.b64decode(text))
    for packed in re.findall(rb"(?s)(?:zTXt[^\0]*\0\0|stream\n)(?=(.{1,100000}))", content):
        with contextlib.suppress(zlib.error):
            yield zlib.decompressobj().decompress(packed)


def leaks(content):
    secrets = "|".join([MARK, *(rf"(?<![\d.a-f]){code}" for code in POSTCODES)]).encode()
    plain = (each.replace(b"\0", b"") for each in readings(content))  # This undoes UTF-16 too.
    return [
        text[max(found.start() - 60, 0) : found.end() + 30]
        for text in plain
        for found in re.finditer(secrets, text, re.IGNORECASE)
    ][:3]


def test_the_search_finds_what_is_encoded():
    packed = b"zTXtTitle\0\0" + zlib.compress(MARK.encode() * 9)
    assert leaks(b"base64," + base64.b64encode(packed))
    assert leaks(MARK.upper().encode("utf-16"))


WANTS = "--alpha 1 --beta 0"
LAYERS = "@layers --columns source=@who,target=@whom,layer=@how"
ROSTER = "--actors @roster"
ERGM = "--terms edges,mutual"
LOG = "--columns winner=@w,loser=@l,strategy_a=@a,strategy_b=@b,date=date"
SMALL = "--trials 2 --agents 20 --rounds 4"
LINES = [
    f"infer {LAYERS} --layer @likes0 {ROSTER} --same @team --same @post --max-ties @cap --graphml",
    f"infer @book --layer @sheet0 --layer @sheet1 {ROSTER} --groups @team --no-report",
    "infer @converted --no-report",
    "infer @polish --encoding cp1250 --no-report",
    f"stability @book --layer @sheet1 {WANTS}",
    f"stability @grid --preferences @wants {ROSTER} --same @team --same-bonus 1 --json",
    f"form --start @waves_one --layer @term1 {ROSTER} --preferences @wants --remove zqxjvaann",
    f"form {ROSTER} --groups @team --max-ties @cap {WANTS}",
    "what-if @graph --remove zqxjvbann --draws 2 --same @post --same-bonus 1 --no-habit",
    f"population @one @two {ROSTER} --separate {ERGM} --same @team --receiver @team "
    "--difference @age --covariate near=@two --covariate near=@one",
    f"population {LAYERS} --layer @likes0 --previous @layers --previous-layer @likes1 {ERGM}",
    f"population @one --previous @leavers {ERGM} --no-report",
    f"population @waves_one @waves_two --waves --separate {ROSTER} --shared --same @team "
    "--remove @waves_one:zqxjvaann",
    f"population @one {ROSTER} --kinds @post",
    f"population @mail --window 15d {ERGM}",
    f"matchups @log {LOG}",
    f"balance @log {LOG}",
    f"calibrate @log {LOG}",
    f"simulate --network @book --layer @sheet0 {ROSTER} --matchups @log {LOG} --rounds 4",
    "simulate --matchups @chart --start @shares --agents 20 --rounds 4 --no-report",
    f"patch @chart @patched --start @shares {SMALL}",
    f"patch @log --ban rock {LOG} {SMALL} --no-report",
    "sweep @form",
    "sweep @play",
    "sweep @fails",
]


@pytest.mark.parametrize("line", LINES)
def test_nothing_private_is_written_or_printed(line, command, capfd):
    status = command(f"{line} --pseudonyms")
    printed = "".join(capfd.readouterr())
    assert status == (1 if "@fails" in line else 0), printed
    found = {"printed": leaks(printed.encode())}
    for file in OUT.rglob("*"):
        found[file.name] = leaks(file.name.encode() + file.read_bytes())
    assert "run.json" in found
    assert not {name: where for name, where in found.items() if where}


def test_every_command_that_takes_the_option_is_tried():
    taking = {
        each.callback.__name__.replace("_", "-")
        for each in app.registered_commands
        if "pseudonyms" in each.callback.__annotations__
    }
    assert taking - {line.split()[0] for line in LINES} == {"phases", "reproduce"}


def test_a_sweep_has_the_same_runs_under_pseudonyms_and_resumes(command, capsys):
    assert command("sweep @form --no-report", "open") == 0
    for _ in range(2):
        assert command("sweep @form --no-report --pseudonyms") == 0
    assert "2 had been run before" in capsys.readouterr().out
    plain, hidden = (pd.read_csv(Path(out, "runs.csv")) for out in ("open", OUT))
    assert hidden.pop("same").tolist() == ["column2", "column3"]
    assert hidden.equals(plain.drop(columns="same"))
    assert command("sweep @form --no-report --pseudonyms --overwrite", "open") == 2
    assert "may show real names" in capsys.readouterr().err


def test_estimates_are_the_same_and_the_key_undoes_the_names(command, inputs):
    line = f"infer @one {ROSTER} --same @post --no-report"
    assert command(line, "open") == command(f"{line} --pseudonyms") == 0
    key = sn.read(inputs / "zqxjv_one.csv", actors=inputs / "zqxjv_roster.csv").pseudonym_key()
    plain, hidden = (pd.read_csv(Path(out, "actors.csv"), index_col=0) for out in ("open", OUT))
    assert hidden.index.tolist() == key.index.tolist()
    pd.testing.assert_frame_equal(hidden.rename(index=key), plain.loc[key.tolist()])
    assert json.loads((OUT / "run.json").read_bytes())["settings"]["same"] == ["column1"]


def test_a_calibration_is_the_same(command):
    line = f"calibrate @log {LOG} --no-report"
    assert command(line, "open") == command(f"{line} --pseudonyms") == 0
    for name in ("players.json", "terms.csv", "forecast.csv"):
        assert Path("open", name).read_bytes() == (OUT / name).read_bytes()


def test_a_roster_without_ties_is_warned_of(command, capsys):
    assert command(f"form {ROSTER} {WANTS} --no-report --pseudonyms") == 0
    assert "anyone who has the list of names" in capsys.readouterr().out


def test_an_error_names_its_cause_and_writes_nothing(command, capsys):
    assert command(f"infer @one {ROSTER} --same @tean --pseudonyms") == 2
    assert "'zqxjv_tean'" in capsys.readouterr().err
    assert not OUT.exists()
