"""What a population fit shows. The page, the figures and comparisons take their verdicts here."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, some
from stratnet.report.text.names import actors
from stratnet.report.text.population_time import predictions, what_was_fitted
from stratnet.report.text.ranges import number

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population

_MOTIVES = {
    "reciprocity": "if that returns a tie",
    "cycles": "if that closes one three-cycle rather than none",
    "closure": "if that closes one triad rather than none",
}
_UNDIRECTED_MOTIVES = {"closure": "if the two have one common neighbour, not none"}
UNDIRECTED = (
    "The ties are undirected, so reciprocity cannot be seen, and only the means have been "
    "checked in simulations, not the differences between people."
)
_NO_ESTIMATE = {
    "empty": "no tie was chosen or changed.",
    "complete": "every tie that could be chosen exists.",
    "separable": "the terms predict some ties perfectly (the data are separable), so their "
    "coefficients have no finite value, and you need fewer terms or more networks.",
}
_MOST_EFFECTS = 3
_MOST_ERGM_TERMS = 6


def findings(population: Population) -> list[str]:
    """Return the answers and their limits, unless there is no estimate to trust."""
    if not population.estimated:
        return [f"Nothing can be estimated: {_NO_ESTIMATE[population.verdict]}"]
    answers = _ergm_answers(population) if population.settings.ergm else _answers(population)
    return [_unconverged(population), *answers, Caveat(approximation(population))]


def details(population: Population) -> list[str]:
    """Return what was left out of the fit, and what kind of data it follows."""
    return [*population.notes, what_was_fitted(population)]


def fit_check(population: Population) -> str:
    """Return a sentence on the goodness of fit."""
    if population.goodness is None:
        return Caveat(
            "The goodness of fit was not checked, as the network is too large to simulate."
        )
    sentence = population.goodness.findings()[0]
    return sentence if population.goodness.fits else Caveat(sentence)


def approximation(population: Population) -> str:
    """Name the approximation, if the fit used one."""
    sampling, parts = population.sampling, []
    if sampling and sampling.batches:
        parts.append(
            f"an actor with over {sampling.batches} choices made them in that many batches"
        )
    if sampling and sampling.alternatives:
        parts.append(
            "each actor's choices were compared with a weighted sample of at least "
            f"{sampling.alternatives:,} nearby alternatives, which in simulations overstated "
            "closure by up to a third"
        )
    return f"The likelihood is approximate: {', and '.join(parts)}." if parts else ""


def side(population: Population, low: float, high: float) -> int:
    """Return 1 for an interval clearly above 0, -1 for one clearly below, and otherwise 0."""
    return int(low > 0) - int(high < 0) if population.verdict == "fitted" else 0


def personal_motives(population: Population) -> list[str]:
    """Return the motives in which people clearly differ."""
    if population.verdict != "fitted":
        return []
    return [str(name) for name, differ in population.motives["differ"].items() if differ]


def conditions(population: Population) -> dict[str, str]:
    """Return, for each fitted term that makes a target likelier or not, when it applies."""
    settings = population.settings
    motives = _UNDIRECTED_MOTIVES if settings.undirected else _MOTIVES
    phrases = {name: motives.get(name, f"with {name}") for name in population.motives.index}
    phrases |= {f"same_{name}": f"if both have the same {name}" for name in settings.same}
    phrases |= {f"difference_{n}": f"for each unit of gap in {n}" for n in settings.difference}
    phrases |= {name: f"for each unit of {name}" for name in settings.covariates}
    for name in sorted(settings.receiver, key=len):
        stem = f"receiver_{name}"
        for term in population.terms.index:
            if term == stem:
                phrases[term] = f"for each unit of their {name}"
            elif term.startswith(f"{stem}_") and term not in settings.covariates:
                phrases[term] = f"if their {name} is {term[len(stem) + 1 :]}, not the commonest"
    return {term: phrases[term] for term in population.terms.index if term in phrases}


def times(log_odds: float) -> str:
    """Return a ratio to two figures, or to as many as tell it from 1."""
    with np.errstate(over="ignore"):
        ratio = float(np.exp(log_odds))
    if not 1e-4 < ratio < 1e6 or ratio == 1:
        return f"{ratio:.2g}"
    decimals = 1 - math.floor(math.log10(ratio))
    if abs(ratio - 1) < 0.1:
        decimals = -math.floor(math.log10(abs(ratio - 1)))
    return f"{round(ratio, decimals):,.{max(decimals, 0)}f}"


def level(population: Population) -> str:
    """Return ``90% interval``."""
    return f"{100 * population.settings.level:g}% interval"


def bayes_factor(value: float) -> str:
    """Return a Bayes factor, without the digits that draws cannot give far from 1."""
    if value > 100:
        return "over 100"
    return "under 0.01" if value < 0.01 else number(float(f"{value:.2g}"))


def whether_people_differ(population: Population) -> str:
    """Say in which motives people differ. Too little evidence does not make them alike."""
    if population.settings.shared:
        return "Everyone was given the same motives, so whether people differ was not tested."
    if population.verdict != "fitted":
        return "Whether people differ cannot be judged from chains that did not converge."
    kinds = population.settings.kinds
    beyond = f" beyond what {kinds} explains" if kinds else ""
    if not (personal := personal_motives(population)):
        return (
            f"There is no clear evidence that people differ in their motives{beyond}, "
            "which does not show that they are alike."
        )
    factors = population.motives["bayes_factor"]
    shown = [f"{name} (Bayes factor {bayes_factor(factors[name])})" for name in personal]
    doubt = ""
    if population.settings.undirected:
        doubt = ", though for undirected ties that test is unchecked in simulations"
    elif population.settings.log and "reciprocity" in personal:
        doubt = ", though in a log quiet people can seem more reciprocal than they are"
    return f"People differ in their taste for {some(shown)}{beyond}{doubt}."


def who_differs(population: Population, motive: str) -> str:
    """Name those whose motive is clearly above or below the mean, the furthest first."""
    frame = population.to_frame().sort_values(motive, kind="stable")
    verdicts = frame[f"{motive}_differs"]
    sides = {
        "above": frame.index[verdicts == "above"][::-1],
        "below": frame.index[verdicts == "below"],
    }
    parts = [
        f"{way} the mean for {count(len(names), 'actor')} ({actors(names, 3)})"
        for way, names in sides.items()
        if len(names)
    ]
    if not parts:
        return f"No single actor's {motive} can be told from the mean."
    return f"{motive.capitalize()} is clearly {' and '.join(parts)}."


def _unconverged(population: Population) -> str:
    if population.verdict != "unconverged" or (sampling := population.sampling) is None:
        return ""
    if sampling.uninformed:
        return (
            "These ties say next to nothing about any motive, so the fit was stopped before it "
            "converged, and none of its numbers is a finding."
        )
    return (
        f"The fit did not converge (R-hat {sampling.r_hat:.3f}, effective sample size "
        f"{sampling.ess:,.0f}), so its numbers are provisional and none is a finding: "
        f"try fewer terms, or {option('shared', True)}."
    )


def _answers(population: Population) -> list[str]:
    (test, forecast), fit = predictions(population), fit_check(population)
    return [
        *_likelier(population),
        fit if isinstance(fit, Caveat) else "",
        _kinds(population),
        test,
        whether_people_differ(population) if len(population.motives) else "",
        forecast,
        UNDIRECTED if population.settings.undirected else "",
        *(who_differs(population, name) for name in personal_motives(population)),
        _hidden_groups(population) if "closure" in population.motives.index else "",
        "" if isinstance(fit, Caveat) else fit,
    ]


def _likelier(population: Population) -> list[str]:
    """Give returned ties and triads one sentence, and the other terms another."""
    phrases, terms = conditions(population), population.terms
    main = [term for term in ("reciprocity", "closure") if term in phrases]
    rest = [term for term in phrases if term not in population.motives.index]
    if "cycles" in phrases and (
        not main or side(population, terms["low"]["cycles"], terms["high"]["cycles"])
    ):
        rest.append("cycles")
    chosen = "newly chosen" if population.settings.previous else "chosen"
    sentences: list[str] = []
    for group in [part for part in (main, rest) if part]:
        effects = [_effect(population, term, phrases[term]) for term in group[:_MOST_EFFECTS]]
        (ratio, condition, interval), *others = effects
        lead = "Someone"
        if not sentences:
            lead, interval = "Other things equal, someone", f"{level(population)} {interval}"
        parts = [f"{lead} is {ratio} times as likely to be {chosen} {condition} ({interval})"]
        parts += ["{} times as likely {} ({})".format(*effect) for effect in others]
        more = len(group) - _MOST_EFFECTS
        rest_of = f", with {count(more, 'more term')} in the table of terms" if more > 0 else ""
        sentences.append(f"{some(parts)}{rest_of}.")
    return sentences


def _effect(population: Population, term: str, condition: str) -> tuple[str, str, str]:
    """Return a term's ratio, when it applies, and its interval."""
    value, low, high = population.terms.loc[[term], ["coefficient", "low", "high"]].to_numpy()[0]
    interval = f"{times(low)} to {times(high)}"
    if population.verdict == "fitted" and not side(population, low, high):
        interval += ", so no clear effect"
    return times(value), condition, interval


def _kinds(population: Population) -> str:
    if population.differences.empty or population.verdict != "fitted":
        return ""
    clear = []
    for row in population.differences.to_dict("records"):
        if way := side(population, row["low"], row["high"]):
            higher, lower = (row["kind"], row["other"])[::way]
            clear.append(f"{row['motive']} is higher for {higher} than for {lower}")
    if not clear:
        return (
            f"There is no clear evidence that mean motives differ by {population.settings.kinds}."
        )
    return f"By {population.settings.kinds}, {some(clear, 3)}."


def _hidden_groups(population: Population) -> str:
    fitted = population.terms.index
    closure = "closure"
    if population.settings.log:
        closure += ", as do people who are active at the same time"
    if same := [f"“{name}”" for name in population.settings.same if f"same_{name}" in fitted]:
        return f"Hidden groups look like {closure}, and the model allows only for {some(same)}."
    sentence = (
        f"Hidden groups, such as teams, look like {closure}, and the model allows for none: "
        f"name them with {option('same')}."
    )
    low, high = (population.terms[end]["closure"] for end in ("low", "high"))
    return Caveat(sentence) if side(population, low, high) > 0 else sentence


def _ergm_answers(population: Population) -> list[str]:
    listed = [
        f"{value:.3g} for {term} ({low:.3g} to {high:.3g})"
        for term, value, low, high in population.terms[["coefficient", "low", "high"]].itertuples()
    ]
    return [
        f"By ergm's maximum pseudo-likelihood (MPLE), the log-odds of a tie, with "
        f"{level(population)}s, are {some(listed, _MOST_ERGM_TERMS)}.",
        "This model has no term for popularity, which can then pass for closed triads: "
        f"leave out {option('terms')} to fit the choice model.",
        fit_check(population),
    ]
