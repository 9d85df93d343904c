import json
from dataclasses import fields

import pandas as pd
import pytest

import stratnet as sn
from stratnet.cli import main
from stratnet.cli.learning import SettingOptions
from stratnet.learning.settings import SimulationSettings


def status(out, options):
    with pytest.raises(SystemExit) as stop:
        main(["simulate", "-o", str(out), "--rounds", "20", *options.split()])
    return stop.value.code


def test_every_setting_has_an_option_that_states_its_default():
    options = {field.name: field.type.__metadata__[0].help for field in fields(SettingOptions)}
    assert {*options, "seed"} == set(SimulationSettings.model_fields)
    for name in options.keys() - {"pair_counts"}:
        default = str(SimulationSettings.model_fields[name].default).removesuffix(".0")
        assert options[name].endswith(f"[default: {default}]")


def test_the_files_hold_the_library_s_result(tmp_path):
    options = "--agents 40 --peer-weight 0.25 --preset printed --seed 3 --pair-counts --no-report"
    assert status(tmp_path, options) == 0
    run = sn.simulate(agents=40, rounds=20, peer_weight=0.25, preset="printed", seed=3)
    agents = pd.read_csv(tmp_path / "agents.csv")
    assert list(agents) == ["agent", "skill", "peer_weight", "performance", "strategy", "ndcg"]
    assert agents["performance"].to_numpy() == pytest.approx(run.performance)
    assert pd.read_csv(tmp_path / "usage.csv").shape == (20, 51)
    assert pd.read_csv(tmp_path / "pair_counts.csv")["games"].sum() == 40 * 20
    assert len(sn.read(tmp_path / "trust.csv", undirected=True).ties.data) == 2 * (3 * 40 - 6)
    assert json.loads((tmp_path / "summary.json").read_text("utf-8"))["top_share"] == run.top_share
    assert json.loads((tmp_path / "run.json").read_text("utf-8"))["settings"]["trust"] == "coins"


def test_pseudonyms_keep_a_real_network_s_names_out(tmp_path):
    assert status(tmp_path, "--network dataset:sampson --pseudonyms") == 0
    text = "".join(file.read_text("utf-8") for file in tmp_path.iterdir())
    assert not [name for name in sn.datasets.sampson().labels if len(name) > 5 and name in text]
    assert list(pd.read_csv(tmp_path / "trust.csv")) == ["source", "target", "weight"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [("--balance 2", "balance"), ("--skill some", "skill"), ("--undirected", "--network")],
)
def test_bad_options_are_named_and_nothing_is_written(tmp_path, capsys, options, cause):
    assert status(tmp_path, options) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
