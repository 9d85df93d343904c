import io
import json
import shlex
import subprocess
import sys

import pytest

import stratnet as sn
from stratnet.cli import main


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(each) for each in arguments])
    return stop.value.code


def test_help_needs_no_heavy_library():
    code = "import sys, stratnet.cli; assert not {'numpy', 'pandas', 'numba'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_describe(capsys):
    assert status("describe", "dataset:sampson", "--json") == 0
    assert json.loads(capsys.readouterr().out)["ties"] == 88


def test_bad_input_gives_one_line(capsys, tmp_path):
    assert status("describe", tmp_path / "absent.csv") == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_advice_can_be_pasted_into_a_shell(capsys, tmp_path):
    (path := tmp_path / "ties.csv").write_text("Name,Sex,Works with\na,f,b\nb,m,c\nc,f,a\na,f,c\n")
    options = []
    while status("describe", path, "--json", *options) == 2 and len(options) < 6:
        advice = next(line for line in capsys.readouterr().err.splitlines() if "  If " in line)
        options += shlex.split(advice.rpartition(": ")[2])
    found = json.loads(capsys.readouterr().out)
    assert (found["actors"], found["ties"]) == (3, 4)


def test_the_sample_of_an_encoding_is_shown_but_not_under_pseudonyms(capsys, tmp_path):
    (path := tmp_path / "ties.csv").write_text("from,to\nŁucja,Bo\nBo,Cy\n", encoding="cp1250")
    assert status("describe", path, "--encoding", "cp1250") == 0
    assert "Łucja" in capsys.readouterr().out
    assert "Łucja" not in sn.describe(sn.read(path, encoding="cp1250").pseudonymised()).summary()


def test_infer_under_pseudonyms_leaves_no_real_name(capsys, tmp_path):
    command = "infer", "dataset:sampson", "-o", tmp_path, "--same", "group"
    assert status(*command, "--no-report") == 0
    assert "John Bosco" in (tmp_path / "actors.csv").read_text("utf-8")
    capsys.readouterr()
    assert status(*command, "--pseudonyms") == 0
    text = capsys.readouterr().out + "".join(f.read_text("utf-8") for f in tmp_path.iterdir())
    assert not [name for name in sn.datasets.sampson().labels if len(name) > 5 and name in text]


def test_a_name_that_the_terminal_cannot_show_is_escaped(tmp_path, monkeypatch):
    (path := tmp_path / "ties.csv").write_text("source,target\n李,Bo\nBo,Cy\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(raw := io.BytesIO(), "ascii"))
    with pytest.raises(SystemExit, match="0"):
        main(["convert", str(path), "-o", str(tmp_path / "李.csv")])
    sys.stdout.flush()
    assert rb"\u674e.csv" in raw.getvalue()
