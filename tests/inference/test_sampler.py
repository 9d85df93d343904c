"""The population model's sampler, against its definition and other programs."""

from collections import Counter
from dataclasses import replace
from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from oracles import game, orders
from scipy.sparse import csr_array
from scipy.special import softmax
from statsmodels.discrete.conditional_models import ConditionalLogit

import stratnet as sn
from stratnet.inference.population import choices as choosing
from stratnet.inference.population import diagnostics
from stratnet.inference.population.chain import Chain, plain_frame
from stratnet.inference.population.period import period_of
from stratnet.inference.population.posterior import EARLIER, KAPPA, PHI, PSI, parts_of
from stratnet.inference.population.priors import problem_of
from stratnet.inference.population.settings import PopulationSettings
from stratnet.model.covariates import covariates_of


def case(seed, size, density, waves=False):
    """A chain at random parameters, on a period with every kind of covariate and barred pair."""
    rng = np.random.default_rng(seed)
    team, floor = rng.choice(["a", "b", None], size), rng.integers(2, size=size)
    age, own = rng.random(size), game.random_ties(rng, size, 0.3, "any")
    room, fixed = np.arange(size) // max(size - 4, 6), game.random_ties(rng, size, 0.08) > 0
    free = (room[:, None] == room) & ~fixed & ~np.eye(size, dtype=bool)
    end = density if np.ndim(density) else game.random_ties(rng, size, density)
    start = np.where(free, end * 0, end)
    if waves:
        start = np.where(free & (rng.random(end.shape) < 0.4), rng.random(end.shape) < density, end)
    if (start == end).all():
        return SimpleNamespace(changes=())
    net = sn.Network.from_matrix(end)
    attributes = pd.DataFrame({"team": team, "floor": floor, "age": age}, net.labels)
    net = replace(net, attributes=attributes, groups=room, fixed=csr_array(fixed))
    period = period_of(net, sn.Network.from_matrix(start) if waves else None)
    names = ("team", "floor"), ("age",)
    covariates = covariates_of(net, np.arange(size), *names, {"own": own})
    settings = PopulationSettings(
        *names, ("own",), (), None, False, 1 + waves, False, False, None, None, 0.9, 0
    )
    choices = choosing.choices_of([period], covariates, 0)[0]
    problem = problem_of([period], choices, settings, np.zeros(size, int), pd.DataFrame())
    position = rng.normal(0, 0.6, problem.layout.residuals.max() + 1)
    alike = (team[:, None] == team) & pd.notna(team), floor[:, None] == floor
    return SimpleNamespace(
        chain=Chain(problem.choices, problem.model, position, rng),
        problem=problem,
        start=start,
        free=free,
        changes=np.vstack([np.argwhere(end > start), np.argwhere(end < start)]),
        values=np.stack([*alike, abs(age[:, None] - age), own], axis=-1),
    )


def by_definition(c, order):
    point, at, standing = c.chain.point, c.problem.layout, c.problem.model.standing
    x = point.position
    pair = c.values @ (x[at.coefficients] / c.problem.units[at.coefficients])
    popularity = point.effects[:, 3] + x[EARLIER] * standing
    given = point.effects[:, :3], popularity, pair, x[KAPPA], x[PHI], x[PSI] * standing
    return orders.log_likelihood(c.start, c.free, c.changes[list(order)], *given)


def present_order(c):
    return c.chain.times.time[: len(c.changes)].argsort()


def log_chance(point):
    return np.log(point.odds.taken / point.odds.total).sum()


@pytest.mark.parametrize("waves", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_likelihood_matches_its_definition_as_the_times_move(seed, waves):
    c = case(seed, 14, 0.35, waves)
    for _ in range(4):
        before = present_order(c)
        assert log_chance(c.chain.point) == pytest.approx(by_definition(c, before))
        c.chain.move_times()
        assert (present_order(c) != before).any()
        assert log_chance(c.chain.point) == pytest.approx(by_definition(c, present_order(c)))
        c.chain.point = c.chain.point_at(c.chain.point.position, plain_frame(c.problem.model))


def test_enormous_weights_do_not_swamp_the_later_choices():
    c = case(0, 14, 0.6)
    position = c.chain.point.position.copy()
    position[KAPPA], position[c.problem.places["closure"]] = 1, 7
    c.chain.point = c.chain.point_at(position, plain_frame(c.problem.model))
    assert c.chain.point.odds.total.max() > 1e20
    assert log_chance(c.chain.point) == pytest.approx(by_definition(c, present_order(c)))


@pytest.mark.parametrize("hubs", [1, 2])
def test_hubs_popularity_does_not_swamp_their_own_choices(hubs):
    ties = np.zeros((9, 9))
    ties[:, :hubs] = ties[0, 2:5] = 1
    np.fill_diagonal(ties, 0)
    net = sn.Network.from_matrix(ties)
    periods, covariates = [period_of(net)], covariates_of(net, np.arange(9))
    settings = PopulationSettings(*[()] * 4, None, False, 1, False, False, None, None, 0.9, 0)
    choices = choosing.choices_of(periods, covariates, 0)[0]
    problem = problem_of(periods, choices, settings, np.zeros(9, int), pd.DataFrame())
    rng, at = np.random.default_rng(0), problem.layout
    position = rng.normal(0, 0.6, at.residuals.max() + 1)
    position[at.spreads[3]], position[at.residuals[:hubs, 3]] = 1, 50
    c = SimpleNamespace(
        chain=Chain(problem.choices, problem.model, position, rng),
        problem=problem,
        start=0 * ties,
        free=~np.eye(9, dtype=bool),
        changes=np.argwhere(ties),
        values=np.zeros((9, 9, 0)),
    )
    assert log_chance(c.chain.point) == pytest.approx(by_definition(c, present_order(c)))


def in_batches(monkeypatch, batches, alternatives=None):
    """Have actors choose in batches, among a sample of their alternatives."""
    approximation = choosing.Approximation(batches, alternatives)
    monkeypatch.setattr(choosing, "_approximation", lambda *_: approximation)
    monkeypatch.setattr("stratnet.inference.population.alternatives.CHOICES_PER_SAMPLE", 100)


def test_moves_between_batches_keep_the_odds_and_are_in_balance(monkeypatch):
    in_batches(monkeypatch, 2)
    ties = np.zeros((7, 7))
    ties[0, [1, 2, 3]] = ties[1, [0, 2, 4]] = 1
    c, seen, likelihoods = case(1, 7, ties), Counter(), {}
    frame, position = plain_frame(c.problem.model), c.chain.point.position * 1.5
    c.chain.point = c.chain.point_at(position, frame)
    for _ in range(6000):
        c.chain.move_times()
        seen[state := c.chain.times.reading.tobytes()] += 1 / 6000
        if state not in likelihoods:
            fresh = c.chain.point_at(position, frame)
            likelihoods[state] = fresh.likelihood
            assert c.chain.point.odds.total == pytest.approx(fresh.odds.total)
            assert c.chain.point.odds.taken == pytest.approx(fresh.odds.taken)
    exact = softmax(list(likelihoods.values()))
    assert abs(exact - 1 / len(exact)).sum() > 0.3
    assert abs(exact - [seen[state] for state in likelihoods]).sum() < 0.12


@pytest.mark.parametrize("approximate", [False, True])
@pytest.mark.parametrize("waves", [False, True])
def test_the_gradient_is_the_slope_of_the_density(waves, approximate, monkeypatch):
    if approximate:
        in_batches(monkeypatch, 2, alternatives=1)
    c, rng = case(5, 12, 0.35, waves), np.random.default_rng(0)
    frame = plain_frame(c.problem.model)
    frame = frame._replace(information=rng.random((12, 4)) * 3, pull=rng.normal(size=(12, 4)))
    x = c.chain.point.position
    scaled = c.chain.point_at(x, frame).odds.multiple < c.problem.choices.pairs.multiple
    assert scaled.any() == approximate or waves

    def density(position):
        return c.chain.point_at(position, frame).density

    slopes = [(density(x + step) - density(x - step)) / 2e-5 for step in 1e-5 * np.eye(len(x))]
    assert c.chain.point_at(x, frame).gradient == pytest.approx(slopes, abs=1e-5)


@pytest.mark.parametrize(("seed", "waves"), [(3, False), (2, True)])
def test_the_times_follow_the_sum_over_all_orders(seed, waves):
    cases = (case(k, 4, 0.55, waves) for k in range(100 * seed, 100 * seed + 100))
    c = next(each for each in cases if len(each.changes) == 5)
    position = c.chain.point.position * 2.5
    c.chain.point = c.chain.point_at(position, plain_frame(c.problem.model))
    every = list(permutations(range(5)))
    exact = softmax([by_definition(c, order) for order in every])
    seen = dict.fromkeys(every, 0)
    for _ in range(6000):
        c.chain.move_times()
        seen[tuple(present_order(c))] += 1 / 6000
    assert abs(exact - 1 / len(every)).sum() > 0.4
    assert abs(exact - list(seen.values())).sum() < 0.15


def test_the_posterior_matches_a_sum_over_all_orders(monkeypatch):
    """Draws from the priors, weighted by the likelihood summed over the 120 orders of five ties."""
    ties, rng, n = np.zeros((6, 6)), np.random.default_rng(0), 120_000
    changes = [(0, 1), (1, 0), (0, 2), (1, 2), (3, 2)]
    ties[tuple(np.transpose(changes))] = 1
    activity = np.log1p(ties.sum(axis=1))
    activity = (activity - activity.mean()) / activity.std()

    def normal(sd, *shape):
        return rng.normal(0, sd, (n, *shape))

    means, spreads = normal([3, 2, 2], 3), abs(normal([1, 0.5, 1], 3))
    motives = means[:, None] + normal(0.5, 1, 3) * activity[:, None]
    motives += spreads[:, None] * normal(1, 6, 3)
    popularity = normal(1, 1) * activity + normal(1, 1) * rng.standard_t(4, (n, 6))
    kappa, weights, chances = normal(0.7, 1, 1), np.zeros(n), {}
    for order in permutations(changes):
        product = 1.0
        for now, i, k, candidates in orders.choices(0 * ties, ~np.eye(6, dtype=bool), order):
            if (key := (now.tobytes(), i, k)) not in chances:
                odds = (motives[:, i, :, None] * orders.statistics(now, i, kappa)).sum(axis=1)
                chances[key] = softmax(np.where(candidates, odds + popularity, -np.inf), 1)[:, k]
            product = product * chances[key]
        weights += product
    expected = weights @ means / weights.sum()
    sd = np.sqrt(weights @ (means - expected) ** 2 / weights.sum())
    # Each side's standard error is then about 0.04.
    monkeypatch.setattr("stratnet.inference.population.sampling.LEAST_SIZE", 3000)
    found = sn.population(ties).terms.loc[["reciprocity", "closure"]]
    assert found.coefficient.tolist() == pytest.approx(expected[[0, 2]], abs=0.15)
    assert found.se.tolist() == pytest.approx(sd[[0, 2]], rel=0.08)


def test_known_times_give_statsmodels_conditional_logit():
    c, rows = case(1, 25, 0.25), []
    ordered = orders.choices(c.start, c.free, c.changes[present_order(c)])
    for event, (ties, i, k, candidates) in enumerate(ordered):
        terms = np.column_stack([orders.statistics(ties, i, 0.5).T, c.values[i]])
        rows += [(event, j == k, *terms[j]) for j in np.flatnonzero(candidates)]
    rows = np.array(rows, float)
    fit = ConditionalLogit(rows[:, 1], rows[:, 2:], groups=rows[:, 0]).fit(method="newton", disp=0)
    model = c.problem.model._replace(prior_precision=0 * c.problem.model.prior_precision)
    position = np.zeros(len(c.chain.point.position))
    parts, at = parts_of(position, model.traits), c.problem.layout
    position[KAPPA], parts.regression[0, :3] = 0.5, fit.params[:3]
    parts.coefficients[:] = fit.params[3:] * c.problem.units[at.coefficients]
    c.chain.model = model
    point = c.chain.point_at(position, plain_frame(model))
    assert log_chance(point) == pytest.approx(fit.llf)
    assert point.gradient[[*at.regression[0, :3], *at.coefficients]] == pytest.approx(0, abs=1e-5)


def test_sampled_alternatives_give_each_choice_its_total_on_average(monkeypatch):
    exact = case(2, 60, 0.12).chain.point.odds.total
    in_batches(monkeypatch, 60, alternatives=12)
    whole, totals = choosing.choices_of, []
    for seed in range(12):
        monkeypatch.setattr(choosing, "choices_of", lambda *a, k=seed: whole(*a[:2], k))
        totals.append(case(2, 60, 0.12).chain.point.odds.total)
    errors = np.array(totals) / exact - 1
    assert np.median(abs(errors.mean(axis=0))) < np.median(abs(errors)) / 2
    assert errors.mean() == pytest.approx(0, abs=0.02)


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize(("memory", "offset"), [(0, 0), (0.9, 0), (-0.4, 0), (0.5, 1)])
def test_diagnostics_match_arviz(memory, offset):
    import arviz
    from scipy.signal import lfilter

    draws = lfilter([1], [1, -memory], np.random.default_rng(0).standard_t(3, (4, 501)))
    draws[0] += offset
    assert diagnostics.r_hat(draws) == pytest.approx(arviz.rhat(draws))
    assert diagnostics.effective_size(draws) == pytest.approx(arviz.ess(draws), rel=0.03)
