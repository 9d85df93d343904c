import json

import pandas as pd
import pytest

from stratnet.cli import main


def status(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(["reproduce", *map(str, arguments)])
    return stop.value.code


def test_a_study_writes_its_files_and_the_same_bytes_again(paper, tmp_path, capsys):
    written = []
    for _ in range(2):
        assert status("medici", "-o", tmp_path, "--data", paper) == 0
        written.append({file.name: file.read_bytes() for file in tmp_path.glob("*.*")})
    assert written[0] == written[1]
    record = json.loads(written[0]["run.json"])
    figures = {f"figure6.{kind}" for kind in ("png", "svg", "pdf")}
    assert set(record["outputs"]) == {"claims.csv", "table1.csv", "report.html", *figures}
    claims = pd.read_csv(tmp_path / "claims.csv")
    assert list(claims) == ["claim", "source_value", "measured", "verdict"]
    assert "printed estimates were not available" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["florence"], "medici, bank"), (["bank", "--pseudonyms"], "Leave out --pseudonyms")],
)
def test_bad_input_gets_advice_and_no_files(arguments, words, tmp_path, capsys):
    assert status(*arguments, "-o", tmp_path / "out", "--data", tmp_path) == 2
    assert words in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
