import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stratnet as sn


@pytest.fixture(scope="module")
def choice():
    return sn.population(sn.datasets.sampson(), same="group", shared=True)


@pytest.fixture(scope="module")
def mple():
    return sn.population(sn.datasets.sampson(), same="group", terms=["edges", "mutual"])


def test_the_csv_holds_each_fits_numbers(choice, tmp_path):
    text = sn.compare([choice, choice]).to_csv(tmp_path / "models.csv")
    assert (tmp_path / "models.csv").read_text("utf-8") == text
    table = pd.read_csv(io.StringIO(text), index_col="term")
    numbers = table.loc[choice.terms.index, ["Fit 2", "Fit 2_low", "Fit 2_high"]].astype(float)
    np.testing.assert_array_equal(numbers, choice.terms[["coefficient", "low", "high"]])
    assert table.loc[["Actors (N)", "Ties", "Converged"], "Fit 1"].tolist() == ["18", "88", "yes"]
    assert (table.loc["Goodness of fit", "Fit 1"] == "fits") == choice.goodness.fits


def test_the_two_scales_never_share_a_row(choice, mple):
    table = sn.compare({"ergm": mple, "ours": choice})
    rows = table.estimates.xs("coefficient", axis=1, level=1)
    assert (rows.notna().sum(axis=1) == 1).all()
    assert rows.loc["same_group (MPLE)", "ergm"] == mple.terms.coefficient["same_group"]
    for text in (str(table), table.to_latex(), table._repr_html_()):
        assert "cannot be compared" in text


def test_names_stay_text(mple):
    odd = replace(mple, terms=mple.terms.rename(index={"mutual": "[a]_b"}))
    table = sn.compare({"=1+1": odd, r"<b>5% & \input{x}": mple})
    assert pd.read_csv(io.StringIO(table.to_csv())).columns[1] == "'=1+1"
    assert "<b>" not in table._repr_html_()
    latex = table.to_latex()
    assert r"\textless{}b\textgreater{}5\% \& \textbackslash{}input\{x\}" in latex
    assert "\n{[a]\\_b} & $" in latex
    assert {line.count(" & ") for line in latex.splitlines() if line.endswith(r"\\")} == {2}


def test_a_failed_fit_is_shown_as_one(choice):
    fits = {"short": replace(choice, verdict="unconverged"), "full": sn.population(1 - np.eye(5))}
    table = sn.compare(fits)
    assert table.facts.loc["Converged"].tolist() == ["no", "no estimate (complete)"]
    assert "short did not converge" in str(table)
    assert "nan" not in (str(table) + table.to_latex() + table.to_csv()).lower()


@pytest.mark.parametrize(
    ("fits", "words"), [([], "list of population fits"), ({"a": 1}, "a is not a population fit")]
)
def test_anything_else_is_refused(fits, words):
    with pytest.raises(sn.InputError, match=words):
        sn.compare(fits)
