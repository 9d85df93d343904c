import numpy as np
import pytest
from matplotlib.figure import Figure

import stratnet as sn
from stratnet.report.pages.blocks import PERSON_NOTICE

WANTS = sn.Preferences.from_motives(reciprocity=1.2, cycles=0.01, closure=-0.3)
RESULTS = {
    "stability": lambda fit: sn.stability(fit.network, WANTS),
    "formation": lambda fit: sn.form(start=fit.network, preferences=WANTS),
    "what-if": lambda fit: sn.what_if(fit, cost=3, draws=2),
    "leaver": lambda fit: sn.what_if(fit, remove="<b>Ann</b>", draws=2),
    "departure": lambda fit: sn.what_if(sn.population(fit.network), remove="<b>Ann</b>"),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_page_leads_with_its_findings_keeps_labels_as_text_and_fits_a_phone(
    open_report, odd, kind
):
    page = open_report(result := RESULTS[kind](odd))
    assert page.locator("#summary .findings li").all_inner_texts() == result.findings()
    assert page.locator(".notice").inner_text() == PERSON_NOTICE.text
    assert {"<b>Ann</b>", r"$\nosuchcommand$"} <= set(page.locator("svg text").all_text_contents())
    assert page.locator("b, img, main script").count() == 0
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_large_unstable_network_gets_a_chart_and_a_short_list(open_report, large):
    page = open_report(RESULTS["stability"](large))
    assert "too large to draw" in page.locator("#network").inner_text()
    assert page.locator("#actors svg").count() == 1
    assert page.locator("#actors tbody tr").count() == 300


def test_instability_under_inferred_motives_is_told_as_a_miss_of_the_model(sampson, tmp_path):
    missed = int((~sampson.to_frame()["equilibrium"]).sum())
    sampson.to_frame().to_csv(tmp_path / "actors.csv")
    for motives in (sampson, sn.read_preferences(tmp_path / "actors.csv")):
        first = sn.stability(sampson.network, motives).findings()[0]
        assert first.startswith(f"These motives do not explain the ties of {missed} of 18 actors")
    assert sn.stability(sampson.network, WANTS).findings()[0].startswith("Not Nash stable")


def test_a_gain_is_told_in_ties_whatever_the_unit_of_payoff(sampson):
    one, other = (sn.Preferences(2 * unit, -unit, unit) for unit in (1, 8))
    assert len({sn.stability(sampson.network, each).summary() for each in (one, other)}) == 1


def test_a_stable_network_lists_no_changes(open_report):
    page = open_report(sn.stability(np.zeros((4, 4)), sn.Preferences(alpha=0.1, beta=0)))
    assert page.locator("#verdicts td:nth-child(2)").all_inner_texts() == ["yes"] * 3
    assert page.locator("#actors, #pairs").count() == 0


def test_the_bars_are_the_results_own_numbers(sampson):
    verdict, result = RESULTS["stability"](sampson), RESULTS["what-if"](sampson)
    sn.plot.gains(verdict, ax=(ax := Figure().subplots()))
    heights = [bar.get_height() for bar in ax.patches]
    assert (heights[0], sum(heights)) == (verdict.to_frame()["content"].sum(), 18)
    sn.plot.agreement(result, ax=(ax := Figure().subplots()))
    top = result.to_frame().head(20)
    assert [bar.get_width() / 100 for bar in ax.patches if bar.get_alpha()] == [
        *-top["lost"],
        *top["gained"],
    ]
