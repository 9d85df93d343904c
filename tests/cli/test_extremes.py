"""Every numeric option, at values that give either a finite result or a refusal that names it."""

import inspect
import re
from dataclasses import fields
from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np
import pandas as pd
import pytest
import typer.main

import stratnet as sn
from stratnet.cli import app, main
from stratnet.cli.options import ReadingOptions
from stratnet.core.checks import LARGEST, MOST

EXAMPLES = Path(__file__).parents[2] / "examples"
CHART, MONKS = EXAMPLES / "chart.csv", "dataset:sampson"
SMALL = "--agents", 8, "--rounds", 4
COMMANDS = {
    "describe": ["ties.csv", "--columns", "source=1,target=2,time=3"],
    "infer": [MONKS],
    "population": [MONKS, "--terms", "edges,mutual"],
    "stability": [MONKS],
    "form": ["--actors", 6, "--rounds", 3],
    "what-if": ["four.csv", "--cost", 1.2, "--draws", 1, "--rounds", 2, "--no-habit"],
    "phases": [],
    "simulate": [*SMALL, "--strategies", 3],
    "matchups": ["log.csv"],
    "balance": ["log.csv"],
    "calibrate": ["log.csv"],
    "sweep": ["spec.toml"],
    "patch": [CHART, "--ban", "Mage", "--trials", 2, *SMALL],
    "reproduce": ["motifs", "--quick"],
}
COMPANIONS = {"same_bonus": ["--same", "group"], "exploration": ["--learner", "thompson"]}
REALS = "1e308", "-1e308", "1e-320", "inf", "nan", "0", "-1", LARGEST
WHOLES = 10**400, MOST, 0, -1
NUMBER_OR_NAME = {"max_ties": WHOLES, "scale": WHOLES, "skill": REALS, "peer_weight": REALS}
SLOW = {"phases --seed", "reproduce --seed", "calibrate --seed", "calibrate --min-games"}
BUILT_ONCE = cache(typer.main.get_command)  # Building the commands takes longer than most cases.
READING = {field.name for field in fields(ReadingOptions)}


def numeric_options():
    for command in app.registered_commands:
        name = command.callback.__name__.replace("_", "-")
        for keyword, parameter in inspect.signature(command.callback).parameters.items():
            kind = get_args(parameter.annotation)[0]
            kinds = {kind, *get_args(kind)}
            values = REALS if float in kinds else WHOLES if int in kinds else None
            values = NUMBER_OR_NAME.get(keyword, values)
            if (name, keyword) == ("form", "actors"):
                values = WHOLES
            if values and name != "demo" and (name == "describe" or keyword not in READING):
                label = f"{name} --{keyword.replace('_', '-')}"
                marks = [pytest.mark.long] if label in SLOW else []
                yield pytest.param(name, keyword, values, id=label, marks=marks)


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(typer.main, "get_command", BUILT_ONCE)
    log = (EXAMPLES / "simulated_matches.csv").read_text().splitlines()
    Path("log.csv").write_text("\n".join(log[:: len(log) // 400]))
    Path("ties.csv").write_text("from,to,time\nA,B,1\nB,C,2\nC,A,3\n")
    Path("four.csv").write_text("source,target\nA,B\nB,A\nB,C\nC,A\nD,A\n")
    Path("people.csv").write_text("id,group\nA,x\nB,x\nC,y\nD,y\n")
    Path("spec.toml").write_text('model = "metagame"\n[fixed]\nagents = 8\nrounds = 4\n')


def outcome(capsys, *arguments, out):
    """Return a refusal's last line, or None after checking that the result is finite."""
    where = [] if arguments[0] == "describe" else ["-o", out, "--no-report"]
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in (*arguments, *where)])
    printed = capsys.readouterr()
    if stop.value.code:
        assert stop.value.code == 2, (arguments, printed.out)
        return printed.err.strip().splitlines()[-1]
    assert not re.search(r"\b(nan|inf)\b", printed.out), arguments
    if arguments[0] not in ("infer", "phases"):  # Their ranges may be open.
        for file in (*Path(out).glob("*.csv"), *Path(out).glob("*.json")):
            assert not re.search(r"\binf\b", file.read_text()), (arguments, file.name)
    return None


def preferences_for(command, keyword):
    if command not in ("stability", "form"):
        return ["--actors", "people.csv"] if command == "what-if" else []
    if keyword in ("alpha", "beta", "gamma", "delta"):
        return ["--alpha", 2, "--beta", 0.1]
    return ["--reciprocity", 1.2, "--cycles", 0.1]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("command", "keyword", "values"), list(numeric_options()))
def test_an_extreme_option_works_or_is_refused_by_name(inputs, capsys, command, keyword, values):
    others = [*COMMANDS[command], *preferences_for(command, keyword)]
    if (command, keyword) == ("form", "same_bonus"):
        others += ["--actors", "people.csv"]
    others += COMPANIONS.get(keyword, [])
    for number, value in enumerate(values):
        given = f"--{keyword.replace('_', '-')}={value}"
        refusal = outcome(capsys, command, *others, given, out=f"out{number}")
        assert refusal is None or re.search(keyword.replace("_", "[-_]"), refusal), refusal
        assert refusal or value not in ("inf", "nan"), given


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", REALS)
@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        (
            "actor,alpha,beta,gamma,delta\nA,1,0,X,1\nB,X,0,1,1\nC,1,X,1,1\nD,1,0,1,1\n",
            ["stability", "four.csv", "--preferences"],
        ),
        (
            "actor,reciprocity,cycles,closure\nA,X,1,0\nB,1,X,0\nC,1,1,X\nD,X,X,X\n",
            ["form", "--start", "four.csv", "--preferences"],
        ),
        (",A,B,C\nA,0,X,1\nB,-X,0,1\nC,-1,-1,0\n", ["matchups", "--scale", "payoffs"]),
        (",A,B,C\nA,0.5,X,0.4\nB,1,0.5,0.7\nC,0.6,0.3,0.5\n", ["balance"]),
        ("a,b,wins,losses\nA,B,X,3\nB,C,X,X\nC,A,4,5\n", ["matchups"]),
        ("strategy,share\nMage,X\nGolem,X\n", ["simulate", *SMALL, "--matchups", CHART, "--start"]),
        (
            "id,age\nA,X\nB,0\nC,-X\nD,0\n",
            ["population", "four.csv", "--terms", "edges", "--difference", "age", "--actors"],
        ),
        (
            'model = "formation"\ntrials = 2\n[fixed]\nactors = 5\n[grid]\nclosure = [X, 2]\n',
            ["sweep"],
        ),
    ],
    ids=["weights", "motives", "payoffs", "chart", "counts", "shares", "attribute", "spec"],
)
def test_an_extreme_cell_works_or_is_refused(inputs, capsys, text, arguments, value):
    file = Path("given.toml" if arguments == ["sweep"] else "given.csv")
    file.write_text(text.replace("X", str(value)).replace("--", ""))
    refusal = outcome(capsys, *arguments, file, out="out")
    assert refusal is None or refusal.startswith("Error: ")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("mean", [1e9, 1e308])
def test_a_sweep_of_large_numbers_keeps_its_interval(mean):
    spec = {"model": lambda seed: {"small": seed % 2, "large": mean + seed % 2}, "trials": 8}
    found = sn.sweep(spec, workers=1).means.iloc[0]
    assert found.small_high > found.small_low
    for end in ("", "_low", "_high"):
        assert found[f"large{end}"] == pytest.approx(mean + found[f"small{end}"], rel=1e-15)


def test_what_could_never_end_or_fit_is_refused():
    with pytest.raises(sn.InputError, match=r"rounds .* 10,000,000"):
        sn.form(5, sn.Preferences(2, 0), noise=1, rounds=10**12)
    with pytest.raises(sn.LimitError, match="memory"):
        sn.read_matchups(pd.DataFrame({"winner": [*"ABA"], "loser": [*"BAB"]})).draws(10**15)


@pytest.mark.parametrize("scale", [1e6, 1e9, LARGEST])
def test_huge_motives_find_the_gain_that_exact_arithmetic_finds(scale):
    def payoff(ties, i, motives):
        paths = (
            (ties @ ties)[:, i].sum(),
            (ties @ ties @ ties)[:, i].sum(),
            ties[i] @ ties @ ties[i],
        )
        return sum(Fraction(m) * int(p) for m, p in zip(motives, paths, strict=True)) - int(
            ties[i].sum()
        )

    rng = np.random.default_rng(0)
    for _ in range(12):
        ties = (rng.random((5, 5)) < rng.random()) * (1 - np.eye(5, dtype=int))
        motives = rng.choice([0.75, 0.7123456789 * scale, 0.3141592653 * scale], 3) * [1, 1, -1]
        found = sn.best_response(ties, sn.Preferences.from_motives(*motives)).gain
        for i in range(5):
            changed, best = ties.copy(), -np.inf
            for row in product((0, 1), repeat=4):
                changed[i] = np.insert(row, i, 0)
                best = max(best, payoff(changed, i, motives))
            exact = float(best - payoff(ties, i, motives))
            assert found.iloc[i] == pytest.approx(exact, abs=1e-14 * scale)
