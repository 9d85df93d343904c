import json
import re
import shlex

import numpy as np
import pytest
from matplotlib.figure import Figure
from typer.main import get_command

import stratnet as sn
from stratnet.cli import app, main
from stratnet.cli.help import EXAMPLES


def run(capsys, *line):
    with pytest.raises(SystemExit) as end:
        main(list(line))
    said = capsys.readouterr()
    return end.value.code, said.out + said.err


@pytest.fixture(scope="module")
def both():
    monks = sn.datasets.sampson()
    return sn.population(monks), sn.infer(monks)


def as_by_020(folder, name):
    record = {"format_version": 1, "version": "0.2.0", "command": "infer", "outputs": {}}
    folder.mkdir(parents=True)
    (folder / "run.json").write_text(json.dumps(record | {"inputs": [{"name": name}]}))


@pytest.mark.parametrize("seed", ["0", "3"])
def test_the_demo_replaces_the_old_one_and_says_what_the_factions_leave(
    seed, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    as_by_020(tmp_path / "out/demo", "dataset:sampson")
    code, said = run(capsys, "demo", "--seed", seed)
    assert not code
    assert len(re.findall(r"\.$", said, re.MULTILINE)) <= 5
    for words in ("novices differ", "still counts", "neither closure", "Try next"):
        assert words in said
    page = (tmp_path / "out/demo/report.html").read_text("utf-8")
    assert page.index("novices differ") < page.index("<svg") < page.index("The paper's estimator")


def test_the_demo_spares_an_analysis_of_other_data(capsys, tmp_path):
    as_by_020(tmp_path / "mine", "ties.csv")
    code, said = run(capsys, "demo", "-o", str(tmp_path / "mine"))
    assert code == 2
    assert "another command, infer" in said


def marks(panel, side):
    """Return the value of each mark of one side, by its row."""
    lines = [line for line in panel.lines if line.get_gid() == f"side {side}"]
    return {y: x for line in lines for x, y in line.get_xydata()}


def test_each_actor_has_its_two_estimates_in_one_row_and_only_evidence_has_colour(both):
    population, fit = both
    left, right = sn.plot.beside(*both, ax=Figure().add_subplot()).axes[0].child_axes
    names = {tick.get_position()[1]: tick.get_text() for tick in left.get_yticklabels()}
    own = {names[row]: x for row, x in marks(right, 0).items()}
    assert own == pytest.approx(fit.to_frame()["closure"].to_dict())
    frame = population.to_frame()
    for side, word, means in ((1, "above", {"Reciprocity", "Closure"}), (-1, "below", set())):
        coloured = {names[row]: x for row, x in marks(left, side).items()}
        differ = frame["closure"][frame["closure_differs"] == word]
        assert set(coloured) == {*differ.index, *means}
        assert [coloured[name] for name in differ.index] == pytest.approx(list(differ))


def test_a_closure_beyond_chance_is_coloured_and_a_crowd_is_thinned():
    ties = np.kron(np.eye(8), np.ones((6, 6))) - np.eye(48)
    ties[np.random.default_rng(0).random(ties.shape) < 0.15] = 0
    fit = sn.infer(ties)
    left, right = sn.plot.beside(sn.population(ties, shared=True), fit).axes[0].child_axes
    names = {tick.get_position()[1]: tick.get_text() for tick in left.get_yticklabels()}
    shown = {name for row, name in names.items() if row >= 0}
    beyond = shown & set(fit.to_frame().query("beyond_chance == True").index)
    assert len(shown) == 40
    assert {names[row] for row in marks(right, 1)} == beyond != set()


def test_estimates_of_other_actors_are_refused(both):
    with pytest.raises(sn.InputError, match="same network"):
        sn.plot.beside(both[0], sn.infer([[0, 1, 0], [1, 0, 0], [0, 0, 0]]))


def test_the_help_gives_every_command_one_whole_line(capsys):
    _, said = run(capsys, "--help")
    for name, command in get_command(app).commands.items():
        first = re.escape(command.help.splitlines()[0])
        assert re.search(rf"^  {name} +{first}$", said, re.MULTILINE)


@pytest.mark.parametrize("name", [name for group in EXAMPLES.values() for name in group])
def test_a_commands_help_has_an_example_that_parses_and_every_option(name, capsys):
    _, said = run(capsys, name, "--help")
    command = get_command(app).commands[name]
    example = re.search(rf"^  stratnet {name}(.*)$", said, re.MULTILINE)[1]
    assert not command.make_context(name, shlex.split(example)).args
    assert all(flag in said for each in command.params for flag in each.opts if flag[0] == "-")
