from pathlib import Path

import pytest

import stratnet as sn
from stratnet import studies
from stratnet.cli import main


@pytest.fixture
def refusal(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("chart.csv").write_text(",A,B\nA,,6\nB,4,\n")

    def run(command):
        with pytest.raises(SystemExit) as stop:
            main([*command.split(), "-o", "out"])
        assert stop.value.code == 2
        return capsys.readouterr().err

    return run


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("simulate --peer-weight 2", "--peer-weight cannot be '2'"),
        ("simulate --peer-weight given", "--peer-weight cannot be 'given'"),
        ("simulate --matchups chart.csv --strategies 3", "--strategies is 3, but the data have 2"),
        ("patch chart.csv chart.csv --forgetting 2", "--forgetting cannot be 2"),
        ("patch chart.csv chart.csv --patch-round 0", "--patch-round cannot be 0"),
    ],
)
def test_a_setting_is_named_as_the_option_that_gave_it(refusal, command, message):
    assert f"Error: {message}" in refusal(command)


def test_a_specs_setting_is_named_as_its_key(refusal):
    Path("spec.toml").write_text('model = "metagame"\n[fixed]\npeer_weight = 2\n')
    assert "Error: peer_weight cannot be 2" in refusal("sweep spec.toml")


@pytest.mark.parametrize(
    ("command", "file"),
    [
        ("matchups chart.csv", "trends.csv"),
        ("matchups chart.csv", "skills.csv"),
        ("reproduce recovery", "ranking.pdf"),
        ("reproduce matchups", "means.csv"),
        ("phases", "figure5.png"),
        ("form --actors 5 --closure 0", "ties.actors.json"),
    ],
)
def test_a_file_in_the_way_is_refused_before_the_work(refusal, monkeypatch, command, file):
    def work(*_, **__):
        pytest.fail("The work began.")

    for name in ("read_matchups", "form", "write_report"):
        monkeypatch.setattr(sn, name, work)
    monkeypatch.setattr(studies, "reproduce", work)
    Path("out").mkdir()
    Path("out", file).write_text("mine")
    assert f"{file} would be overwritten" in refusal(command)
