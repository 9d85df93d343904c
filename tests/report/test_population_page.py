import re
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import stratnet as sn
from stratnet.inference.population.backtest import Backtest
from stratnet.report.pages.blocks import Picture
from stratnet.report.pages.population import page
from stratnet.report.text.population import times, whether_people_differ
from stratnet.report.text.population_time import against_baselines, personal_against_shared

SCHOOL = Path(__file__).parents[2] / "examples" / "school"


@pytest.fixture(scope="module")
def monks():
    return sn.population(sn.datasets.sampson(), same="group")


def with_verdicts(fit, **actors):
    """Return the fit as if only these actors differed from the mean, and only in closure."""
    frame = fit.to_frame().assign(reciprocity_differs="", cycles_differs="", closure_differs="")
    for actor, way in actors.items():
        frame.loc[actor, "closure_differs"] = way
    differ = (fit.motives.index == "closure") & bool(actors)
    motives = fit.motives.assign(differ=differ, bayes_factor=np.where(differ, np.inf, 1))
    return replace(fit, motives=motives, _actors=frame)


def key(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().texts]


def marked(figure):
    return {line.get_gid(): len(line.get_xdata()) for line in figure.axes[0].lines}


@pytest.mark.parametrize(
    ("term", "words"),
    [("reciprocity", "returns a tie"), ("closure", "than none"), ("same_group", "same group")],
)
def test_the_summary_gives_each_ratio_with_its_interval(monks, term, words):
    pattern = rf"([\d.]+) times [^;(]*{words} \((?:90% interval )?([\d.]+) to ([\d.]+)(.*?)\)"
    *ratios, doubt = re.search(pattern, monks.summary()).groups()
    value, low, high = monks.terms.loc[term, ["coefficient", "low", "high"]]
    assert list(map(float, ratios)) == pytest.approx(np.exp([value, low, high]), rel=0.05)
    assert bool(doubt) == (low <= 0 <= high)


def test_a_ratio_near_1_keeps_its_side():
    ratios = [1.004, 0.9996, 1.26, 0.031, 1234, 1]
    assert [times(np.log(x)) for x in ratios] == ["1.004", "0.9996", "1.3", "0.031", "1,200", "1"]


def test_nobody_is_singled_out_unless_people_differ(monks):
    alike = with_verdicts(monks)
    assert "does not show that they are alike" in alike.summary()
    assert "look like closure" in alike.summary()
    sections = page(alike).sections
    assert sections["Who differs"] == []
    assert len(sections["Who spans groups"][-1].columns["Constraint"]) == 18
    assert key(sn.plot.intervals(alike)) == ["not clearly different", "mean"]
    assert "spread among actors" not in key(sn.plot.motives(alike))
    assert marked(sn.plot.network(alike))["group: Turks"] == 7


def test_those_who_differ_are_the_same_everywhere(monks):
    fit = with_verdicts(monks, Peter="above", Basil="below")
    assert "above the mean for 1 actor (Peter) and below the mean for 1 actor (Basil)" in (
        fit.summary()
    )
    blocks = page(fit).sections["Who differs"]
    columns = {name: [cell.text for cell in cells] for name, cells in blocks[-1].columns.items()}
    assert "Reciprocity" not in columns
    assert sum(isinstance(block, Picture) for block in blocks) == 1
    ways = dict(zip(columns["Actor"][:2], columns["Closure against the mean"], strict=False))
    assert ways == {"Peter": "above", "Basil": "below"}
    assert sorted(marked(sn.plot.network(fit)).values()) == [1, 1, 16]
    ax = sn.plot.intervals(fit).axes[0]
    (above,) = (line for line in ax.lines if line.get_marker() == "o")
    assert [ax.get_yticklabels()[row].get_text() for row in above.get_ydata()] == ["Peter"]


def test_an_unconverged_fit_leads_with_that_and_claims_nothing(monks):
    sampling = replace(monks.sampling, r_hat=1.4, alternatives=50)
    fit = replace(with_verdicts(monks, Peter="above"), verdict="unconverged", sampling=sampling)
    assert fit.findings()[0].startswith("The fit did not converge (R-hat 1.400")
    assert "Peter" not in fit.summary()
    assert key(sn.plot.motives(fit)) == ["90% interval (not converged)"]
    sections = page(fit).sections
    assert {cell.text for cell in sections["Population"][1].columns["Verdict"]} == {"not converged"}
    assert "did not converge" in sections["Method"][0]
    assert all("sample of at least 50" in text for text in (fit.summary(), sections["Method"][0]))


def test_the_summary_keeps_every_caveat_when_there_is_too_much_to_say(monks, school, brief):
    for fit in (monks, school):
        check = replace(fit.goodness, table=fit.goodness.table.assign(fits=False))
        doubtful = replace(fit, goodness=check, sampling=replace(fit.sampling, alternatives=50))
        for each in (doubtful, replace(doubtful, verdict="unconverged")):
            said = brief(each)
            assert "does not fully fit" in said and "approximate" in said
            assert "times as likely" in said
            assert each.details()
    assert "does not fully fit" in brief(sn.what_if(doubtful, remove="P01"))
    brief(doubtful.goodness)


def test_the_method_can_be_quoted(monks):
    paragraph, *references = page(monks).sections["Method"]
    sampling = monks.sampling
    for words in (sn.__version__, "Priors", f"{sampling.chains} chains", f"{sampling.r_hat:.3f}"):
        assert words in paragraph
    assert sorted(re.findall(r"\b20\d\d\b", paragraph))[:4] == ["2001", "2018", "2019", "2021"]
    assert len(references) == 4


def test_the_mple_gets_a_short_report_on_its_own_scale():
    fit = sn.population(sn.datasets.sampson(), terms=["edges", "mutual"])
    assert "log-odds of a tie" in fit.summary()
    assert "times as likely" not in fit.summary()
    sections = page(fit).sections
    assert "Who spans groups" not in sections
    assert "pseudo-likelihood (Strauss and Ikeda 1990)" in sections["Method"][0]


def test_intervals_are_drawn_where_the_table_has_them(monks):
    ax = Figure().add_subplot()
    sn.plot.motives(monks, ax=ax)
    drawn = sorted(tuple(line[:, 0]) for lines in ax.collections for line in lines.get_segments())
    assert drawn == sorted(map(tuple, monks.motives[["mean_low", "mean_high"]].to_numpy()))


def test_the_histogram_holds_everyone(monks):
    figure = sn.plot.distribution(with_verdicts(monks, Peter="above"))
    assert figure.axes[0].patches[-1].get_data().values.sum() == 18


def test_a_network_is_coloured_by_categories_or_numbers(monks):
    net = sn.datasets.sampson()
    attributes = net.attributes.assign(
        age=[None, *range(20, 37)], floor=[1, 2, None] * 6, team=[r"$\no$", "_x"] * 9
    )
    net = replace(net, attributes=attributes)
    floors = marked(sn.plot.network(net, colour="floor"))
    assert floors == {"floor: 1": 6, "floor: 2": 6, "blank": 6}
    figure = sn.plot.network(net, colour="team")
    assert figure._repr_png_()
    assert key(figure)[:2] == [r"team: $\no$", "team: _x"]
    ages = sn.plot.network(net, colour="age").axes[0].collections[0].get_array()
    assert ages.tolist() == list(range(20, 37))
    drawn = sn.plot.network(monks, colour="betweenness").axes[0].collections[0].get_array()
    assert drawn.tolist() == pytest.approx(monks.to_frame()["betweenness"].tolist())


def test_figures_name_what_the_fit_lacks(monks):
    with pytest.raises(sn.InputError, match="kinds="):
        sn.plot.differences(monks)
    with pytest.raises(sn.InputError, match="no motive 'greed'"):
        sn.plot.intervals(monks, "greed")
    with pytest.raises(sn.InputError, match=r"no 'rank' to colour by.*group"):
        sn.plot.network(monks, colour="rank")


@pytest.fixture(scope="module")
def school():
    files = [SCHOOL / f"{wave}.csv" for wave in ("autumn", "winter", "spring")]
    return sn.population(waves=sn.read_waves(files), terms="reciprocity", shared=True)


def texts(table):
    return {name: [cell.text for cell in cells] for name, cells in table.columns.items()}


def scored(converged=True, **gaps):
    """Return a backtest whose first row scores 0.2, with intervals of 0.01 round the gaps."""
    gap = pd.Series({"personal": 0.0, **gaps})
    margin = 0.01 * (gap.index != "personal")
    table = {"log_loss": 0.2 + gap, "gap": gap, "gap_low": gap - margin, "gap_high": gap + margin}
    return Backtest("pair", 100, converged, pd.DataFrame(table))


def test_a_baseline_that_wins_is_named_first():
    said = against_baselines(scored(shared=0, density=0.1, unchanged_rates=-0.05))
    assert re.search(r"0.2: worse than past rates.*\(0.15\), and better than density", said)
    close = against_baselines(scored(shared=0, unchanged_rates=0.009))
    assert "0.2: not clearly better or worse than past rates" in close


@pytest.mark.parametrize(
    ("test", "words"),
    [
        (scored(shared=0.02), "Personal motives predict better than shared ones, by 0.02"),
        (scored(shared=-0.02), "Shared motives predict better than personal ones, by 0.02"),
        (scored(shared=0.009), "do not predict clearly better or worse"),
        (scored(False, shared=0.02), "did not converge"),
    ],
)
def test_personal_motives_win_only_if_the_interval_says_so(test, words):
    assert words in personal_against_shared(test)


def test_waves_are_reported_with_those_who_came_and_went(school):
    sections = page(school).sections
    for text in (school.details()[-1], sections["Method"][0]):
        assert "3 waves of 40 actors, of whom 1 joined and 1 left" in text
    changes = texts(sections["Waves"][1])
    assert (changes["Joined"], changes["Left"]) == (["1", "0"], ["0", "1"])
    assert "P07" not in texts(sections["Who spans groups"][-1])["Actor"]
    scores = texts(sections["How well it predicts"][1])
    assert scores["Forecast"] == ["Shared motives", "Unchanged rates", "Density alone"]
    assert scores["Shared motives do"][-1] == "better than this"
    assert sn.compare([school]).facts.loc["Model"].item() == "choice, shared, 3 waves"


def test_the_likeliest_changes_are_the_forecasts_extremes(school):
    forecast = school.forecast().set_index(["source", "target"])
    new, old = (forecast["probability"][forecast["present"] == now] for now in (False, True))
    tables = page(school).sections["Forecast"][2::2]
    for table, chances, way in zip(tables, (new, 1 - old), ("form", "end"), strict=True):
        source, target, chance = (column[0] for column in texts(table).values())
        assert chances[source, target] == chances.max()
        assert float(chance[:-1]) == pytest.approx(100 * chances.max(), abs=0.5)
        assert f"to {way} is from {source} to {target} ({chance} chance)" in school.summary()
    assert "likeliest" not in replace(school, verdict="unconverged").summary()


def test_a_log_loses_no_tie_and_samples_no_times(brief):
    ends = np.random.default_rng(0).integers(15, size=(120, 2))
    log = sn.read(pd.DataFrame(ends, columns=["sender", "recipient"]).assign(time=range(120)))
    fit = sn.population(log, terms="reciprocity", shared=True)
    assert "first 70% of ties" in brief(fit)
    assert "likeliest tie to form" in fit.summary()
    assert "to end" not in fit.summary()
    assert "quiet people" not in fit.summary()
    personal = fit.motives.assign(differ=True)
    settings = replace(fit.settings, shared=False)
    assert "quiet people" in whether_people_differ(
        replace(fit, motives=personal, settings=settings)
    )
    method = page(fit).sections["Method"][0]
    assert "first contact" in method
    assert "Metropolis" not in method


def test_an_undirected_fit_speaks_of_common_neighbours(brief):
    fit = sn.population(nx.karate_club_graph())
    assert "common neighbour" in fit.findings()[0]
    assert "only the means have been checked" in brief(fit)
    shown = page(fit)
    method = shown.sections["Method"][0]
    assert all("78 undirected ties" in text for text in (shown.subtitle, method))
    assert not re.search("reciprocity|out-degree|triads or cycles", method)
    assert "Ties sent" not in shown.sections["Who spans groups"][-1].columns
    assert sn.compare([fit]).facts.loc["Ties"].item() == 78
