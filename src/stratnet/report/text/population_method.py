"""A population fit's methods paragraph and its references, ready for a paper."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet import __version__
from stratnet.core.prose import count, some
from stratnet.inference.population.posterior import POPULARITY_FREEDOM
from stratnet.model.motives import TERMS
from stratnet.report.text.population import approximation, conditions, fit_check, level
from stratnet.report.text.population_time import against_baselines, followed, ties

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population
    from stratnet.inference.population.settings import PopulationSettings

REFERENCES = {
    "Fellows": "Fellows, I. E. (2018). A new generative statistical model for graphs: the latent "
    "order logistic (LOLOG) model. arXiv:1804.04583.",
    "Snijders": "Snijders, T. A. B. (2001). The statistical evaluation of social network dynamics. "
    "Sociological Methodology 31, 361\N{EN DASH}395.",
    "Strauss": "Strauss, D. and Ikeda, M. (1990). Pseudolikelihood estimation for social networks. "
    "Journal of the American Statistical Association 85(409), 204\N{EN DASH}212.",
    "Vehtari": "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B. and Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: an improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis 16(2), 667\N{EN DASH}718.",
}


def choice_method(population: Population) -> list[str]:
    """Return the sentences on the choice model: its terms, priors, sampler and checks."""
    sentences = [
        f"We analysed {_data(population)} with the choice model of stratnet {__version__}, which "
        "takes its motives from Pagan and Dörfler (2019) and is related to actor-oriented "
        "(Snijders 2001) and latent-order models (Fellows 2018).",
        *_model(population),
        *_unknown(population),
        _priors(population),
        *_sampler(population),
        approximation(population),
        *_goodness(population),
        *_backtest(population),
    ]
    return [sentence for sentence in sentences if sentence]


def ergm_method(population: Population) -> list[str]:
    """Return the sentences on the maximum pseudo-likelihood estimate."""
    return [
        f"We fitted an exponential random graph model to {_data(population)} by maximum "
        f"pseudo-likelihood (Strauss and Ikeda 1990), with stratnet {__version__}.",
        f"The terms were {some(population.terms.index, len(population.terms))}.",
        "Coefficients are log-odds of a tie with all other ties held fixed. Their "
        f"{level(population)}s rest on sandwich standard errors, which let pairs with an actor in "
        "common depend on each other.",
        *_unknown(population),
        *_goodness(population),
    ]


def _goodness(population: Population) -> list[str]:
    return population.goodness.findings() if population.goodness else [fit_check(population)]


def _data(population: Population) -> str:
    settings, last = population.settings, population.waves[-1]
    size = count(ties(population), "undirected tie" if settings.undirected else "directed tie")
    groups = len(set(last.groups))
    apart = f" in {groups:,} separate groups" if groups > 1 else ""
    if settings.previous:
        return f"{followed(population)} ({size}{apart} at the last wave)"
    size += f" among {count(len(last), 'actor')}{apart}"
    return f"a log of {size}" if settings.log else size


def _unknown(population: Population) -> list[str]:
    if not (pairs := sum(wave.unknown_pairs for wave in population.waves)):
        return []
    over = ", summed over the waves" if population.settings.previous else ""
    return [f"We left out {count(pairs, 'pair')} whose tie was unknown{over}."]


def _period(settings: PopulationSettings) -> list[str]:
    """Say in what order the ties changed, and what was not modelled."""
    if settings.log:
        return [
            "A tie began at its first contact, and ties with one time stamp were all scored "
            "against the network before it.",
            "Who sent when, and any tie to someone not yet seen, were taken as given.",
        ]
    if settings.previous:
        given = "the numbers that each actor added and dropped"
        order = "Each tie that differs between consecutive waves changed once, in an unknown order"
    else:
        given = "the numbers that each actor sent"
        order = "Ties formed one at a time in an unknown order"
    if settings.undirected:
        given = "the numbers added and dropped" if settings.previous else "their numbers"
    sentences = [f"{order}, and {given} were taken as given."]
    if settings.undirected:
        sentences.append(
            "Which end proposed a tie was unknown, with chances in proportion to popularity, and "
            "closure counted common neighbours."
        )
    if settings.previous:
        sentences.append("An actor took part in a period only if present at both of its waves.")
    if settings.waves > 2:
        sentences.append("All periods shared the same parameters, each actor's included.")
    return sentences


def _model(population: Population) -> list[str]:
    settings, terms = population.settings, conditions(population)
    sentences = [
        *_period(settings),
        "Each choice of a target was a conditional logit on the network as it then stood, with "
        f"terms for {some([*terms, 'the popularity of each target'], len(terms) + 1)}.",
    ]
    if "returns" in population.terms.index:
        counted = "common neighbours" if settings.undirected else "triads or cycles"
        sentences.append(
            f"A count c of {counted} entered as ((1 + c)^κ \N{MINUS SIGN} 1) / "
            "(2^κ \N{MINUS SIGN} 1), so that the first counts 1."
        )
    sentences.append(
        f"Log popularity followed Student's t with {POPULARITY_FREEDOM} degrees of freedom"
        f"{_around(_standing(population))}."
    )
    if "dropping" in population.terms.index:
        sentences.append(
            f"Ties were dropped{' at either end' if settings.undirected else ''} by a second "
            "logit, on their worth and the target's ties at the period's start."
        )
    return [*sentences, _actors(population)]


def _standing(population: Population) -> list[str]:
    """Return what an actor's expected popularity depended on."""
    earlier = "earlier degree" if population.settings.undirected else "earlier in-degree"
    traits = {
        "popularity_activity": "out-degree",
        "popularity_earlier": earlier,
        "popularity_arrival": "place in the order of arrival",
    }
    return [trait for term, trait in traits.items() if term in population.terms.index]


def _around(traits: list[str]) -> str:
    return f" around a mean that depended on the actor's {some(traits)}" if traits else ""


def _actors(population: Population) -> str:
    settings = population.settings
    if settings.shared:
        return "All actors had the same motives."
    traits = [] if settings.undirected else ["out-degree"]
    if settings.kinds:
        traits.append(settings.kinds)
    return (
        f"Actors' motives were normal{_around(traits)}, and were said to differ if the "
        "Savage-Dickey Bayes factor against shared motives exceeded 10."
    )


def _priors(population: Population) -> str:
    motives = [term for term in TERMS if term.name in population.motives.index]
    fitted = population.terms.index
    priors = [f"N(0, {term.mean_prior:g}) for mean {term.name}" for term in motives]
    if motives and not population.settings.shared:
        scales = some([f"{term.spread_prior:g}" for term in motives])
        spreads = "their spreads" if len(motives) > 1 else "its spread"
        priors.append(f"half-normal with scale {scales} for {spreads}")
        if not population.settings.undirected:
            priors.append("N(0, 0.5) for their slopes on standardised log out-degree")
    if population.settings.kinds:
        priors.append("N(0, 1) for the effect of each kind on a motive")
    if len(conditions(population)) > len(motives):
        priors.append("N(0, 2) for covariates, standardised unless binary")
    if "returns" in fitted:
        priors.append("N(0, 0.7) for κ")
    if "dropping" in fitted:
        priors.append("N(0.7, 0.7) for the weight of a tie's worth in dropping it")
    if "popularity_arrival" in fitted:
        priors.append("N(0, 2) for the effect of the standardised log order of arrival")
    if "popularity_activity" in fitted or "popularity_earlier" in fitted:
        priors.append("N(0, 1) for the effects of degree")
    priors.append("half-normal(1) for the scale of popularity")
    return f"Priors, with standard deviations, were {'; '.join(priors)}."


def _backtest(population: Population) -> list[str]:
    if not population.forecasts or (test := population.backtest()) is None:
        return []
    return [
        against_baselines(test),
        f"Those comparisons rest on {level(population)}s of the differences in log loss, "
        "clustered by sender.",
    ]


def _sampler(population: Population) -> list[str]:
    if (sampling := population.sampling) is None:
        return []
    outcome = "converged" if population.verdict == "fitted" else "did not converge"
    steps = "" if population.settings.log else "the ties' times by Metropolis steps and "
    return [
        f"We ran {sampling.chains} chains of {sampling.sweeps:,} sweeps, warm-up included (seed "
        f"{population.settings.seed}); each sweep updated {steps}the parameters by Hamiltonian "
        "Monte Carlo.",
        f"The chains {outcome}: over the mean motives and covariates, the largest rank-normalised "
        f"split R-hat was {sampling.r_hat:.3f} and the smallest bulk effective sample size was "
        f"{sampling.ess:,.0f} (Vehtari et al. 2021).",
        "Estimates are posterior means in log-odds of being chosen, with central "
        f"{level(population)}s.",
    ]
