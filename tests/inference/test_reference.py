"""Results computed by the authors' own programs, and real networks."""

import numpy as np
import pandas as pd
import pytest

import stratnet as sn


def test_loss_and_ranges_match_the_authors_functions(shared, paper):
    reference = pd.read_csv(shared / "reference/paper_estimates.csv")
    assert len(reference) == 14
    for name, expected in reference.groupby("network"):
        if name == "bank_confiding":
            net = sn.datasets.bank(data=paper)
        else:
            net = sn.datasets.medici(name.removesuffix("_directed"), data=paper)
        found = sn.infer(net, deviations="all").to_frame().loc[expected.actor]
        columns = expected.columns[2:]
        np.testing.assert_allclose(found[columns], expected[columns], atol=6e-5)


def test_the_correction_gives_the_known_medici_figures(paper):
    def medici(layer):
        net = sn.datasets.medici(layer, data=paper)
        return sn.infer(net, correct=True).to_frame().loc["Medici"]

    both = medici("combined")
    corrected = both[["reciprocity_corrected", "cycles_corrected", "closure_corrected"]]
    assert corrected.tolist() == pytest.approx([0, 0.0812, 0.3123], abs=5e-5)
    assert [both.closure_ci_low, both.closure_ci_high] == pytest.approx([0.302, 0.322], abs=1e-3)
    assert medici("marriage").closure_corrected == pytest.approx(-0.6667, abs=5e-5)
    assert medici("business").closure_corrected == pytest.approx(-0.6957, abs=5e-5)


def test_negative_closure_grows_with_the_grid(paper):
    bank = sn.datasets.bank(data=paper)
    fits = [sn.infer(bank, deviations=f"grid:{m}", actors=["Branch-Manager"]) for m in (2, 3, 4)]
    closure = [fit.to_frame().closure.iloc[0] for fit in fits]
    assert closure == pytest.approx([-1.3, -5.6, -11.9], abs=0.05)


def test_s50_defaults_to_all_rows_and_only_actors_with_a_loss_would_deviate(shared):
    folder = shared / "data/networks"
    fit = sn.infer(sn.read(folder / "s50_w1_edges.csv", actors=folder / "s50_w1_nodes.csv"))
    assert fit.settings.deviations == "all"
    found = fit.to_frame()
    assert len(found) == 50
    assert ((fit.best_deviations().gain == 0) == found.equilibrium).all()
