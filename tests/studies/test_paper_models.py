import numpy as np
import pytest
from oracles import game

import stratnet as sn
from stratnet.studies import attachment, small_world


def test_the_theorems_hold_and_two_remarks_on_them_do_not(declared):
    verdicts = declared("motifs", quick=True).to_frame().set_index("claim")["verdict"]
    assert list(verdicts.filter(like="theorem")) == ["holds"] * 8
    assert list(verdicts.filter(like="drops every tie")) == ["holds", "does not hold"]
    assert list(verdicts.filter(like="no interest in closure")) == ["does not hold"]


@pytest.mark.parametrize("seed", range(4))
def test_a_newborn_has_the_least_loss_among_rows_of_two_ties(seed):
    ties = sn.generators.preferential_attachment(10, seed=seed).ties.toarray()
    x, y = game.deviations(ties, 9, game.alternatives(ties, 9, cap=2))
    found = attachment._newborn(10, seed).iloc[0]
    loss = game.loss(x, y, np.array([found.reciprocity, 0, found.closure]))
    assert loss == pytest.approx(game.least_loss(x, y, attachment.BOX), abs=1e-6)


def test_the_tail_test_tells_a_power_law_from_an_exponential():
    rng = np.random.default_rng(0)
    assert attachment._heavy_tail("degree", rng.zipf(3, 10**6)).verdict == "holds"
    assert attachment._heavy_tail("degree", rng.geometric(0.1, 10**5)).verdict == "does not hold"


def test_the_mean_distance_matches_brute_force():
    theta, each = np.array([0.6, 0, 0.3]), []
    for seed in (1, 1, 2):
        ties = sn.generators.small_world(11, 2, 0.5, seed=seed).ties.toarray()
        for i in range(11):
            x, y = game.deviations(ties, i, game.alternatives(ties, i))
            each.append(np.sqrt(game.loss(x, y, theta) / 1024))
    found = small_world._mean_distance(2, 0.5, (1, 1, 2), theta[None])
    assert found == pytest.approx([np.mean(each)])


@pytest.mark.parametrize(
    ("name", "figure"), [("attachment", "Figure 9"), ("small-world", "Figure 10")]
)
def test_a_quick_run_says_so_and_draws_its_figures(name, figure, tmp_path, declared):
    study = declared(name, quick=True)
    page = sn.write_report(study, tmp_path / "report.html").read_text(encoding="utf-8")
    assert "This is a quick run" in page and figure in page
    assert page.count("<svg") == len(study.figures) > 0
