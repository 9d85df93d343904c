import json

import pandas as pd
import pytest
from matplotlib.figure import Figure

import stratnet as sn
from stratnet.cli import main


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["phases", *map(str, arguments)])
    return stop.value.code


def test_the_smallest_diagram_writes_every_file(tmp_path):
    assert status("-o", tmp_path, "--size", 3, "--delta", 0) == 0
    record = json.loads((tmp_path / "run.json").read_text("utf-8"))
    figures = {f"figure{n}.{kind}" for n in (4, 5) for kind in ("png", "svg", "pdf")}
    assert set(record["outputs"]) == {"regions.csv", "overlaps.csv", "report.html", *figures}
    regions = pd.read_csv(tmp_path / "regions.csv").groupby(["motif", "stability"])["condition"]
    assert regions.first()["star", "nash"] == "never"
    assert regions.first()["complete", "pairwise_nash"] == "beta/gamma >= 0.5"
    assert "never stable" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("arguments", [("--size", 2), ("--delta", "nan"), ("--delta", -0.1)])
def test_bad_input_gets_one_message_and_no_files(arguments, tmp_path, capsys):
    assert status("-o", tmp_path / "out", *arguments) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert arguments[0].strip("-") in message
    assert not list(tmp_path.iterdir())


def test_one_panel_goes_on_the_callers_axes():
    ax = Figure().add_subplot()
    assert sn.plot.phases(sn.phases(), "nash", ax=ax) is ax.figure
    assert len(ax.patches) == 2 * 4
    with pytest.raises(sn.InputError, match="one panel"):
        sn.plot.regions(sn.phases(), ax=ax)
