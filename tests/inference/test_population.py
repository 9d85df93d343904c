from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from oracles.planting import planted
from scipy.sparse import csr_array
from scipy.stats import spearmanr

import stratnet as sn
from stratnet.core.parallel import one_thread
from stratnet.inference.population import sampling
from stratnet.studies.recovery_generators import NULLS

MOTIVES = ["reciprocity", "cycles", "closure"]
SURE = 0.999
"""The level at which one network's interval must hold the truth."""
REAL = {
    "Sampson": ("networks/samplike_edges.csv", "networks/samplike_nodes.csv"),
    "Coleman": ("networks/coleman_fall_edges.csv", "networks/coleman_fall_nodes.csv"),
    "s50": ("networks/s50_w1_edges.csv", "networks/s50_w1_nodes.csv"),
    "Krackhardt": ("formats/krackhardt_advice.csv", None),
    "class555": ("formats/class555_edgelist.csv", None),
    "Lazega": ("networks/lazega_advice_edges.csv", "networks/lazega_nodes.csv"),
}


def with_attributes(ties, **columns):
    net = sn.Network.from_matrix(ties)
    return replace(net, attributes=pd.DataFrame(columns, net.labels))


def holds(fit, term, truth):
    return fit.terms.low[term] <= truth <= fit.terms.high[term]


def covered(table, motive, truth):
    return ((table[f"{motive}_low"] <= truth) & (truth <= table[f"{motive}_high"])).mean()


@pytest.fixture(scope="module")
def sampson():
    return sn.population(sn.datasets.sampson(), same="group")


def test_a_fit_is_converged_and_its_tables_agree(sampson):
    terms, motives = sampson.terms, sampson.motives
    assert sampson.verdict == "fitted"
    assert (terms.r_hat[[*MOTIVES, "same_group"]] <= 1.05).all()
    assert (terms.ess[[*MOTIVES, "same_group"]] >= 200).all()
    assert motives["mean"].tolist() == terms.coefficient[MOTIVES].tolist()
    draws = sampson.draws[terms.index]
    inside = (draws.ge(terms.low) & draws.le(terms.high)).mean()
    assert inside.tolist() == pytest.approx([0.9] * len(terms), abs=0.01)


def test_networks_without_closure_seldom_show_any():
    """At the promised 15%, five or more of nine would come up once in 180 tries."""
    drawn = [plant(np.random.default_rng([1, k])) for k, plant in enumerate(NULLS.values())]
    fits = [sn.population(each.network, **each.keywords) for each in drawn]
    assert sum(not holds(fit, "closure", 0) for fit in fits) <= 4
    assert np.mean([covered(fit.to_frame(), "closure", 0) for fit in fits]) >= 0.8
    assert sum(fit.motives.differ.any() for fit in fits) <= 3


def test_intervals_cover_actors_motives_even_at_equal_out_degrees():
    rates = []
    for seed in range(8):
        truth = np.random.default_rng([2, seed]).normal([[1.5], [1]], 0.7, (2, 25))
        ties = planted(seed, 25, reciprocity=truth[0], closure=truth[1])
        table = sn.population(ties, max_ties=5 if seed % 2 else None).to_frame()
        assert table[["closure_low", "closure_high"]].notna().all(axis=None)
        rates.append([covered(table, "reciprocity", truth[0]), covered(table, "closure", truth[1])])
    assert np.mean(rates, axis=0) == pytest.approx(0.9, abs=0.08)


def test_kinds_that_differ_are_told_apart():
    managers = np.arange(60) % 2 == 0
    ties = planted(3, 60, closure=np.where(managers, -0.5, 2.0))
    net = with_attributes(ties, role=np.where(managers, "manager", "teller"))
    fit = sn.population(net, kinds="role", level=SURE)
    row = fit.differences.set_index("motive").loc["closure"]
    assert (row.kind, row.other) == ("manager", "teller")
    assert row.low < -2.5 < row.high < 0
    assert not fit.motives.differ.closure


def test_people_who_differ_are_found_and_put_on_the_right_side():
    closure = np.where(np.arange(50) % 2, 3.0, -1.0)
    fit = sn.population(planted(4, names=7, closure=closure))
    side = fit.to_frame().closure_differs
    assert fit.motives.differ.closure
    assert closure[side == "above"].mean() > 2.5
    assert closure[side == "below"].mean() < -0.5


def test_classrooms_may_reuse_ids_and_nobody_chooses_across_them():
    fit = sn.population({f"room {seed}": planted(seed, 20, 3) for seed in range(3)}, level=SURE)
    assert fit.to_frame().index[[0, 20]].tolist() == ["room 0:1", "room 1:1"]
    assert holds(fit, "closure", 0)
    senders, targets = fit.simulate().ties.nonzero()
    assert (senders // 20 == targets // 20).all()


def test_covariates_are_found_in_their_own_units():
    rng = np.random.default_rng(5)
    team, age, pay = rng.integers(3, size=60), rng.uniform(20, 60, 60), rng.normal(5e4, 1e4, 60)
    near, role = rng.random((60, 60)) < 0.2, np.where(np.arange(60) < 15, "boss", "staff")
    bonus = 1.2 * (team[:, None] == team) - 0.06 * abs(age[:, None] - age) + near
    ties = planted(5, 60, bonus=bonus + 6e-5 * pay + 1.2 * (role == "boss"))
    fit = sn.population(
        with_attributes(ties, team=team, age=age, pay=pay, role=role),
        same="team",
        difference="age",
        covariates={"near": near},
        receiver=["pay", "role"],
        level=SURE,
    )
    truths = {"same_team": 1.2, "difference_age": -0.06, "near": 1, "receiver_pay": 6e-5}
    for term, truth in (truths | {"receiver_role_boss": 1.2}).items():
        assert holds(fit, term, truth), term
        assert not holds(fit, term, 0), term


def test_only_what_changed_since_the_previous_wave_counts():
    before = planted(6, 40, 4, closure=3.0)
    fit = sn.population(planted(7, 40, 3, start=before), previous=before, level=SURE)
    assert holds(fit, "closure", 0)
    assert fit.terms.high.closure < 1.5
    assert "popularity_earlier" in fit.terms.index
    assert not {"dropping", "keeping_popular"} & set(fit.terms.index)
    assert fit.notes
    assert (fit.simulate().ties.toarray() >= before).all()


def test_dropping_the_ties_that_are_worth_least_is_seen():
    before = planted(8, 40, reciprocity=2.5)
    kept = np.random.default_rng(8).random(before.shape) < np.where(before.T, 0.95, 0.4)
    after = planted(9, 40, 2, reciprocity=2.5, start=before * kept)
    assert sn.population(after, previous=before).terms.low.dropping > 0


def test_shared_motives_are_the_same_for_everyone():
    fit = sn.population(planted(10, 30, closure=1.0), shared=True, level=SURE)
    assert holds(fit, "reciprocity", 1.5)
    assert holds(fit, "closure", 1.0)
    assert (fit.motives.spread == 0).all()
    assert fit.motives.bayes_factor.isna().all()
    assert not fit.motives.differ.any()
    assert fit.to_frame().closure.tolist() == pytest.approx([fit.motives["mean"].closure] * 30)


def test_terms_choose_the_motives():
    fit = sn.population(sn.datasets.sampson(), terms=["reciprocity", "closure"])
    assert fit.motives.index.tolist() == ["reciprocity", "closure"]
    assert "cycles" not in fit.terms.index


@pytest.mark.parametrize("field", ["unknown", "fixed"])
def test_pairs_that_could_not_be_chosen_are_not_taken_for_closure(field):
    """Three cliques of candidates look like closure to a model that offers everyone."""
    apart = np.arange(36)[:, None] // 12 != np.arange(36) // 12
    net = sn.Network.from_matrix(planted(11, 36, 4, bonus=np.where(apart, -np.inf, 0)))
    fit = sn.population(replace(net, **{field: csr_array(apart)}), level=SURE)
    assert holds(fit, "closure", 0)
    assert not fit.simulate().ties.toarray()[apart].any()


def test_fixed_ties_are_no_choices_and_stay_in_every_draw():
    family = (np.arange(32)[:, None] // 4 == np.arange(32) // 4) & ~np.eye(32, dtype=bool)
    net = sn.Network.from_matrix(planted(12, 32, 3, reciprocity=0.0, start=family * 1.0))
    fit = sn.population(replace(net, fixed=csr_array(family)), level=SURE)
    assert holds(fit, "reciprocity", 0)
    assert fit.simulate().ties.toarray()[family].all()


def test_non_respondents_have_a_popularity_but_no_motives():
    ties = planted(13, 25, 4)
    ties[:3] = np.nan
    table = sn.population(ties).to_frame()
    assert table.closure.isna().tolist() == [True] * 3 + [False] * 22
    assert table.popularity.notna().all()


def test_covariates_that_the_choices_cannot_identify_are_left_out_with_a_note():
    net = with_attributes(planted(14, 20, 3), school=1, badge=np.arange(20), year=2000)
    by_sender = np.repeat(np.arange(20.0)[:, None], 20, axis=1)
    fit = sn.population(
        net, same=["school", "badge"], receiver="year", covariates={"keenness": by_sender}
    )
    assert fit.verdict == "fitted"
    for name in ("school", "badge", "year", "keenness"):
        assert not fit.terms.index.str.contains(name).any()
        assert any(name in note for note in fit.notes)


@pytest.mark.parametrize("shared_fit", [False, True])
def test_degenerate_networks_end_with_a_verdict(shared_fit):
    ties = planted(15, 20, 3)
    cases = [
        ("empty", np.zeros((9, 9)), None),
        ("empty", ties, ties),
        ("complete", 1 - np.eye(9), None),
    ]
    for verdict, matrix, previous in cases:
        fit = sn.population(matrix, shared=shared_fit, previous=previous)
        assert (fit.verdict, fit.estimated) == (verdict, False)
        assert fit.terms.coefficient.isna().all()
        assert fit.goodness is None


@pytest.mark.parametrize("ties", [[(0, 1)], [(k, 0) for k in range(1, 8)]], ids=["one tie", "star"])
def test_a_motive_that_no_choice_could_show_is_not_printed_from_its_prior(ties):
    matrix = np.zeros((8, 8))
    matrix[tuple(np.transpose(ties))] = 1
    fit = sn.population(matrix)
    assert not set(MOTIVES) & set(fit.terms.coefficient.dropna().index)
    assert fit.notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terms": "triangles"}, "triangles"),
        ({"terms": "closure,quadratic_cost"}, "quadratic_cost"),
        ({"terms": "closure,mutual"}, "two models"),
        ({"level": 90}, "level must be a number from"),
        ({"seed": -1}, "seed"),
        ({"max_ties": 1}, "max_ties"),
        ({"difference": "group"}, "has no number"),
        ({"same": "height"}, "height"),
        ({"receiver": "height"}, "height"),
        ({"kinds": "height"}, "height"),
        ({"covariates": {"mine": np.ones((3, 3))}}, "18 x 18"),
        ({"previous": [np.zeros((3, 3))] * 2}, "2 earlier waves"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(sn.InputError, match=message):
        sn.population(sn.datasets.sampson(), **options)


def test_a_fit_depends_on_the_seed_but_not_on_threads(sampson):
    with one_thread():
        alone = sn.population(sampson.network, same="group")
    pd.testing.assert_frame_equal(alone.draws, sampson.draws, check_exact=True)
    other = sn.population(sampson.network, same="group", seed=1).terms.coefficient
    gaps = ((other - sampson.terms.coefficient) / sampson.terms.se)[MOTIVES].abs()
    assert 0 < gaps.max() < 0.5


def test_neither_a_fit_nor_its_draws_depend_on_the_order_of_rows(sampson):
    order = np.random.default_rng(0).permutation(18)
    moved = sn.population(sampson.network.take(order), same="group")
    pd.testing.assert_frame_equal(moved.terms, sampson.terms)
    pd.testing.assert_frame_equal(moved.to_frame(), sampson.to_frame().iloc[order])
    assert (sampson.simulate(3).take(order).ties != moved.simulate(3).ties).nnz == 0


def test_a_covariate_with_unsorted_indices_is_left_as_it_was():
    net = sn.datasets.sampson()
    paths = net.ties.astype(int) @ net.ties.astype(int)
    before = paths.toarray()
    sn.population(net, covariates={"paths": paths}, shared=True, terms="reciprocity")
    assert (paths.toarray() == before).all()


SLOW = "Lazega", "Krackhardt"


def shape(network):
    """Count mutual ties and transitive triads, and take the spread of in-degree."""
    ties = (network.ties.toarray() > 0) * 1.0
    return np.array([(ties * ties.T).sum() / 2, (ties @ ties * ties).sum(), ties.sum(axis=0).std()])


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=pytest.mark.long) if n in SLOW else n for n in REAL]
)
def test_draws_look_like_real_networks(shared, name):
    ties, actors = (path and shared / "data" / path for path in REAL[name])
    net = sn.read(ties, actors=actors)
    fit = sn.population(net, same="office" if name == "Lazega" else ())
    drawn = np.array([shape(fit.simulate(seed)) for seed in range(60)])
    assert fit.verdict == "fitted"
    assert (shape(net) - drawn.mean(axis=0)) / drawn.std(axis=0) == pytest.approx(0, abs=3)
    if name == "Lazega":
        assert fit.terms.low.same_office > 0.5


@pytest.mark.long
def test_closure_planted_in_the_papers_game_is_ranked(shared):
    folder = shared / "data/planted"
    net = sn.read(folder / "planted_edges.csv", actors=folder / "planted_nodes.csv")
    truth = pd.read_csv(folder / "planted_truth.csv").closure
    assert spearmanr(sn.population(net, same="group").to_frame().closure, truth).statistic >= 0.8


def test_a_network_of_nothing_but_hubs_is_fitted():
    ties = 1 - np.eye(6) - np.roll(np.eye(6), 1, axis=1)
    assert sn.population(ties).verdict == "fitted"


def test_the_sampler_gives_up_early_only_where_the_ties_say_nothing(monkeypatch):
    monkeypatch.setattr(sampling, "LEAST_SIZE", 2000)
    monkeypatch.setattr(sampling, "_WORK_FOR_NOTHING", 0)
    monkeypatch.setattr(sampling, "_MOST_SWEEPS", 600)
    star = np.zeros((30, 30))
    star[1:, 0] = star[0, 1::2] = 1
    hub, monks = sn.population(star), sn.population(sn.datasets.sampson())
    assert hub.verdict == monks.verdict == "unconverged"
    assert hub.sampling.sweeps < 300
    assert "next to nothing" in hub.summary()
    assert not monks.sampling.uninformed


def test_the_sampler_gives_up_on_a_size_that_it_cannot_near(monkeypatch):
    monkeypatch.setattr(sampling, "LEAST_SIZE", 10**6)
    monkeypatch.setattr(sampling, "_MOST_SWEEPS", 1000)
    fit = sn.population(sn.datasets.sampson())
    assert fit.verdict == "unconverged"
    assert 300 < fit.sampling.sweeps < 500
