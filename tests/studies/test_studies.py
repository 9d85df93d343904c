import math
from dataclasses import replace

import pandas as pd
import pytest

import stratnet as sn
from stratnet.report.study import Claim, Study
from stratnet.studies import reproduce
from stratnet.studies.motives import HIGH, NEGATIVE, POSITIVE


@pytest.mark.parametrize(
    ("region", "low", "high", "verdict"),
    [
        (NEGATIVE, -math.inf, -1, "holds"),
        (NEGATIVE, -math.inf, 0, "not determined"),
        (POSITIVE, -math.inf, 1e-12, "does not hold"),
        (HIGH, 1 - 1e-12, 1, "holds"),
        (HIGH, 0, math.inf, "not determined"),
    ],
)
def test_a_claim_is_judged_on_the_whole_range(region, low, high, verdict):
    assert region.judge(low, high) == verdict


def test_the_medici_table_matches_the_reference(paper, shared, declared):
    study = declared("medici", data=paper)
    reference = pd.read_csv(shared / "reference" / "paper_estimates.csv").iloc[:3, 2:]
    table = study.tables[0].frame[reference.columns]
    assert table.to_numpy() == pytest.approx(reference.to_numpy(), abs=1e-4)


def test_every_claim_of_the_paper_about_the_medici_holds(paper):
    assert set(reproduce("medici", data=paper).to_frame()["verdict"]) == {"holds"}


def test_the_bank_claims_that_the_ranges_do_not_bear_out(paper, declared):
    verdicts = declared("bank", data=paper).to_frame().set_index("claim")["verdict"]
    assert verdicts[verdicts != "holds"].to_dict() == {
        "Deputy-Manager leans to brokerage": "not determined",
        "Teller-1 leans to closure": "does not hold",
        "Teller-3 values reciprocity highly": "not determined",
        "Teller-4 values reciprocity highly": "not determined",
        "The employees have little taste for cycles": "not determined",
        "Ties between different ranks are not common": "does not hold",
    }


def test_findings_tally_all_claims_or_those_of_each_preset():
    claims = [Claim("Up (a)", "", "1", "holds"), Claim("Up (b)", "", "0", "does not hold")]
    study = Study("Title", "", "", claims, ["A remark."], [], [])
    assert study.summary().splitlines() == [
        "In “Title”, 1 of 2 claims holds and 1 does not.",
        "The claim “Up (b)” does not hold (measured: 0).",
        "A remark.",
    ]
    assert replace(study, presets=["a", "b"]).findings() == [
        "Under the a preset, 1 of 1 claim holds.",
        "Under the b preset, 0 of 1 claim hold and 1 does not.",
        "A remark.",
    ]


def test_an_unknown_study_lists_the_known_ones():
    with pytest.raises(sn.InputError, match="medici, bank"):
        reproduce("florence")
