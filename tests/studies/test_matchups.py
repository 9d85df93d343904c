from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stratnet as sn
from stratnet.studies import matchups
from stratnet.studies.matchups_agents import agent_measures
from stratnet.studies.matchups_claims import RULES, Rule, Runs, estimate, judge


def test_intervals_match_scipy():
    rng = np.random.default_rng(0)
    a, b = pd.Series(rng.normal(1, 1, 7)), pd.Series(rng.normal(0, 3, 12))
    assert estimate(a)[1:] == pytest.approx(stats.ttest_1samp(a, 0).confidence_interval())
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert estimate(a, b)[1:] == pytest.approx(welch.confidence_interval())
    for yes in (0, 3, 20):
        exact = stats.binomtest(yes, 20).proportion_ci()
        assert estimate(pd.Series(np.arange(20) < yes))[1:] == pytest.approx(exact)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ([0.79, 0.8, 0.81], "holds"),
        ([0.6, 0.8, 1.0], "not determined"),
        ([0.49, 0.5, 0.51], "does not hold"),
        ([0.8, np.nan, np.nan], "not determined"),
    ],
)
def test_a_verdict_needs_the_whole_interval_and_only_its_own_runs(values, verdict):
    own = pd.DataFrame({"top_share": values, "top_five_share": 1, "peer_weight_correlation": 0})
    own = own.assign(preset="default", balance=0.0, peer_weight="uniform")
    others = [{"preset": "printed"}, {"balance": 1.0}, {"peer_weight": 0.5}]
    runs = pd.concat([own, *(own.assign(top_share=9, **o) for o in others)], ignore_index=True)
    rule = Rule("4.5", "About 80%", "top_share", (0.7, 0.9), Runs([0]))
    assert judge(rule, runs, "default").verdict == verdict


def test_measures_of_groups_on_a_run_worked_out_on_paper():
    run = replace(
        sn.simulate(agents=4, strategies=2, rounds=6),
        skill=np.array([0.1, 0.3, 0.6, 0.9]),
        performance=np.array([-0.62, -0.12, 0.22, 0.42]),
        strategy=np.array([1, 0, 0, 0]),
        usage=np.array([[1, 3], [3, 1]] * 3),
    )
    expected = {"skill_gap": 1.04, "skill_bend": 0.3, "middling_share": 0.25, "lead_changes": 2}
    expected |= {"winners_on_leader": 1, "losers_on_leader": 0.5, "bridging_share": 4 / 6}
    assert {name: agent_measures(run)[name] for name in expected} == pytest.approx(expected)


def test_the_quick_study_covers_the_design_and_draws_its_figures(declared):
    stages = set()
    study = declared("matchups", quick=True, progress=lambda name, *_: stages.add(name))
    runs = study.tables[0].frame
    assert runs.groupby(["preset", *matchups.GRID]).size().tolist() == [2] * 72
    assert len({claim.claim for claim in study.claims}) == 2 * len(RULES)
    assert len(stages) == 3
    assert "quick run" in study.summary()
    row = runs.dropna(subset="skill_gap").iloc[-1]
    again = sn.simulate(agents=100, rounds=30, **row[["preset", "seed", *matchups.GRID]].to_dict())
    assert again.top_share == pytest.approx(row["top_share"])
    assert all(figure.draw().axes[0].has_data() for figure in study.figures)
