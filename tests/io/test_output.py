import json

import numpy as np
import pandas as pd
import pytest

from stratnet import InputError
from stratnet.io.folder import OutputFolder
from stratnet.io.output import write_json, write_text
from stratnet.io.spelling import csv_text


def run(path, *names):
    with OutputFolder(path, names, command="infer").writing({}) as folder:
        for name in names:
            write_text(folder / name, "result")


def test_a_rerun_removes_stale_outputs_only(tmp_path):
    run(tmp_path, "stale", "edited")
    (tmp_path / "edited").write_text("mine")
    (tmp_path / "own").write_text("mine")
    run(tmp_path, "new")
    assert {file.name for file in tmp_path.iterdir()} == {"edited", "own", "new", "run.json"}


def test_files_in_the_way_are_refused_before_the_work(tmp_path):
    own = write_text(tmp_path / "actors.csv", "mine")
    (tmp_path / "link").hardlink_to(own)
    with pytest.raises(InputError, match="overwrite an input"):
        OutputFolder(tmp_path, ["actors.csv"], [tmp_path / "link"], command="infer")
    with pytest.raises(InputError, match="would be overwritten"):
        OutputFolder(tmp_path, ["actors.csv"], command="infer")
    with pytest.raises(InputError, match="is a file"):
        OutputFolder(own / "below", command="infer")


def test_json_is_strict(tmp_path):
    path = write_json(tmp_path / "x.json", np.array([np.nan, np.inf, 1]))
    assert json.loads(path.read_text("utf-8")) == [None, "inf", 1]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["a,b", 'c"', "", None], 'x,n\n"a,b",0\n"c""",1\n,2\n,3\n'),
        (["#a", "b", "", None], '"x","n"\n"#a",0\n"b",1\n"",2\n"",3\n'),
    ],
)
def test_all_text_is_quoted_only_if_some_could_be_misread(cells, expected):
    assert csv_text(pd.DataFrame({"x": cells, "n": range(4)})) == expected


def test_objects_are_written_as_their_own_text():
    table = pd.DataFrame({"equal": [True, 1, 1.0], "unhashable": [[1], {}, None]}, dtype=object)
    assert csv_text(table) == "equal,unhashable\nTrue,[1]\n1,{}\n1.0,\n"
