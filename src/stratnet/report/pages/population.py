"""The page for :func:`stratnet.population`."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.prose import count
from stratnet.network.spanning import sampled_sources
from stratnet.report import plot
from stratnet.report.pages.blocks import (
    CITATION,
    MOST_ROWS,
    PERSON_NOTICE,
    Block,
    Cell,
    Facts,
    Findings,
    Page,
    Table,
    Text,
    cap_used,
    picture,
)
from stratnet.report.pages.explorer import network_picture, tie_changes, too_large
from stratnet.report.pages.population_time import backtest, forecast, read, waves
from stratnet.report.plot.estimates import rounded
from stratnet.report.plot.graph import by_side, default_colour
from stratnet.report.plot.looks import by_band
from stratnet.report.text import population as text
from stratnet.report.text.population_method import REFERENCES, choice_method, ergm_method
from stratnet.report.text.population_time import ties
from stratnet.report.text.ranges import number, range_text

if TYPE_CHECKING:
    from stratnet.inference.population.result import Population

_MEANINGS = {
    "reciprocity": "The target already names the chooser.",
    "cycles": "The target names someone who names the chooser.",
    "closure": "The target names, or is named by, someone whom the chooser names. Below 0 it is "
    "brokerage, a taste for contacts who are not tied to each other.",
    "returns": "How further triads count (κ): at 1 each as much as the first, at 0 as their "
    "logarithm, and below 0 less still.",
    "popularity_spread": "How much people differ in being chosen for reasons outside the model: "
    "the scale of log popularity.",
    "popularity_activity": "Above 0, those who name many are also chosen more.",
    "popularity_earlier": "Above 0, those whom many named at a period's start are chosen more.",
    "popularity_arrival": "Below 0, those who appeared early in the log are chosen more.",
    "dropping": "Above 0, what makes a tie likelier to be added also protects it from being "
    "dropped; at 1, as strongly.",
    "keeping_popular": "Above 0, ties to those whom many named are dropped less.",
    "previous": "The tie existed in the earlier wave.",
    "edges": "Any tie.",
    "mutual": "A pair who name each other.",
    "ttriple": "A transitive triple: A names B and C, and B names C.",
    "ctriple": "A cyclic triple: A names B, B names C, and C names A.",
}
_UNDIRECTED_MEANINGS = {
    "closure": "The two have a common neighbour. Below 0 it is brokerage, a taste for contacts "
    "who are not tied to each other.",
    "returns": _MEANINGS["returns"].replace("triads", "common neighbours"),
    "popularity_spread": "How much people differ in making ties for reasons outside the model: "
    "the scale of log popularity.",
    "popularity_earlier": "Above 0, those with many ties at a period's start are chosen more.",
    "keeping_popular": "Above 0, ties to those who had many are dropped less.",
}
_NEIGHBOURS = (
    "A common neighbour is someone who is already tied to both. Either end may have proposed a "
    "tie, and the model weighs both possibilities."
)
_TRIADS = (
    "Choosing someone closes a triad if they name, or are named by, a person whom the chooser "
    "already names. It closes a three-cycle if they name a person who names the chooser."
)
_DISTRIBUTIONS = {
    "in": "Actors by the ties that they receive.",
    "partners": "Ties by the partners that their two ends share.",
    "distance": "Pairs by the length of the shortest path between them.",
}


def page(population: Population) -> Page:
    """Lay out a population fit: the findings, everyone, each actor, then the checks."""
    ergm = population.settings.ergm
    sections: dict[str, list[Block]] = {"Summary": [Findings(population.findings())]}
    if population.estimated and ergm:
        sections |= {
            "Coefficients": _ergm(population),
            "Network": _network(population),
            "Goodness of fit": _goodness(population),
        }
    elif population.estimated:
        sections["Summary"].append(PERSON_NOTICE)
        sections |= {
            "Population": _effects(population),
            "Kinds of actor": _kinds(population),
            "Whether people differ": _spreads(population),
            "Who differs": _actors(population),
            "How well it predicts": backtest(population),
            "Forecast": forecast(population),
            "Network": _network(population),
            "Who spans groups": _spanning(population),
            "Goodness of fit": _goodness(population),
            "Coefficients": _coefficients(population),
        }
    sections |= {"Waves": waves(population), "What was read": read(population)}
    sections["Method"] = method(population) if population.estimated else []
    title = "Ties by pseudo-likelihood" if ergm else "Motives in the population"
    return Page(title, _subtitle(population), sections)


def _subtitle(population: Population) -> str:
    settings, last = population.settings, population.waves[-1]
    noun = "undirected tie" if settings.undirected else "tie"
    size = f"{count(len(last), 'actor')} and {count(ties(population), noun)}"
    if settings.previous:
        size += f" in the last of {settings.waves} waves"
    return f"{last.origin.name} · {size}"


def _intervals(table: pd.DataFrame, *columns: str) -> list[Cell]:
    """Return each estimate over its interval."""
    rows = rounded(table[list(columns)])
    return [Cell(number(x), (x,), range_text(low, high), "number") for x, low, high in rows]


def _verdicts(population: Population, table: pd.DataFrame, more: str, less: str) -> list[Cell]:
    unclear = "no clear effect" if population.verdict == "fitted" else "not converged"
    words = {
        1: Cell(more, tone="holds"),
        -1: Cell(less, tone="fails"),
        0: Cell(unclear, tone="none"),
    }
    return [words[text.side(population, *ends)] for ends in table[["low", "high"]].to_numpy()]


def _effects(population: Population) -> list[Block]:
    if not (phrases := text.conditions(population)):
        return []
    table = population.terms.loc[list(phrases)]
    columns = {
        "Choosing someone": [Cell(phrase, note=term) for term, phrase in phrases.items()],
        "Times as likely": [
            Cell(text.times(x), (x,), f"{text.times(low)} to {text.times(high)}", "number")
            for x, low, high in table[["coefficient", "low", "high"]].to_numpy()
        ],
        "Verdict": _verdicts(population, table, "likelier", "less likely"),
    }
    lead = (
        "Each row compares two people whom a typical actor could choose, and who are alike in all "
        f"else, popularity included. Under each ratio is its {text.level(population)}. A ratio of "
        "1 means no effect."
    )
    caption = "The mean motives in log-odds, which are the logarithms of the ratios above."
    if text.personal_motives(population):
        caption += " Where people differ, the grey bar holds about two in three of them."
    blocks: list[Block] = [lead, Table("effects", columns)]
    if len(population.motives):
        key = _NEIGHBOURS if population.settings.undirected else _TRIADS
        blocks += [Text(key, "aside"), picture(partial(plot.motives, population), caption)]
    return blocks


def _kinds(population: Population) -> list[Block]:
    if (table := population.differences.dropna()).empty:
        return []
    caption = (
        f"The first kind's mean minus the second's, with {text.level(population)}s. Each "
        "interval stands alone, so among many a few will miss 0 by chance."
    )
    shown = table.head(MOST_ROWS)
    columns = {
        **{name.capitalize(): shown[name] for name in ("motive", "kind", "other")},
        "Difference": _intervals(shown, "difference", "low", "high"),
        "Verdict": _verdicts(population, shown, "higher", "lower"),
    }
    blocks: list[Block] = [picture(partial(plot.differences, population), caption)]
    if len(shown) < len(table):
        blocks.append(f"These are the first {len(shown)} of the {len(table):,} in differences.csv.")
    return [*blocks, Table("differences", columns)]


def _spreads(population: Population) -> list[Block]:
    table, personal = population.motives, text.personal_motives(population)
    if population.settings.shared or table.empty:
        return []
    unclear = "no clear evidence" if population.verdict == "fitted" else "not converged"
    columns = {
        "Motive": table.index.str.capitalize(),
        "People differ": [
            Cell("yes", tone="holds") if name in personal else Cell(unclear, tone="none")
            for name in table.index
        ],
        "Bayes factor": [
            Cell(text.bayes_factor(x), (x,), tone="number") for x in table["bayes_factor"]
        ],
        "Spread": _intervals(table, "spread", "spread_low", "spread_high"),
    }
    key = (
        "The Bayes factor says how much better personal motives explain the ties than shared ones "
        "do, and over 10 counts as evidence. The spread is the standard deviation among actors, in "
        "log-odds. Its interval never reaches 0, so it is no test. Personal motives are shown only "
        "where people differ."
    )
    if population.settings.undirected:
        key += f" {text.UNDIRECTED}"
    return [text.whether_people_differ(population), Table("spreads", columns), Text(key, "aside")]


def _actors(population: Population) -> list[Block]:
    if not (personal := text.personal_motives(population)):
        return []
    frame = population.to_frame().dropna(subset=personal)
    figure = plot.distribution if len(frame) > MOST_ROWS else plot.intervals
    blocks: list[Block] = []
    for name in personal:
        caption = (
            f"Actors' {name}. Only those who clearly differ from the mean are coloured. Each "
            "estimate is shrunk towards the mean, the more so the less the actor's ties tell."
        )
        blocks += [
            text.who_differs(population, name),
            picture(partial(figure, population, name), caption),
        ]
    shown = _clearest(frame, population.motives["mean"][personal])
    columns: dict[str, object] = {"Actor": shown.index}
    for name in personal:
        columns[name.capitalize()] = _intervals(shown, name, f"{name}_low", f"{name}_high")
        columns[f"{name.capitalize()} against the mean"] = [
            Cell(way, tone="holds" if way == "above" else "fails")
            for way in shown[f"{name}_differs"]
        ]
    columns["Ties" if population.settings.undirected else "Ties sent"] = shown["out_ties"]
    lead = (
        f"The clearest differences come first. Each estimate stands over its "
        f"{text.level(population)}. The verdict rests on the interval of the actor's gap from the "
        "mean, and among many actors a few will differ by chance."
    )
    return [*blocks, lead + _cut(shown, frame), Table("actors", columns)]


def _clearest(frame: pd.DataFrame, means: pd.Series[float]) -> pd.DataFrame:
    """Return those who differ, then the rest by their distance from a mean in interval widths."""
    distances = [
        (frame[str(name)] - mean).abs() / (frame[f"{name}_high"] - frame[f"{name}_low"])
        for name, mean in means.items()
    ]
    order = {
        "differs": frame[[f"{name}_differs" for name in means.index]].ne("").any(axis=1),
        "distance": pd.concat(distances, axis=1).max(axis=1),
    }
    return frame.loc[
        pd.DataFrame(order).sort_values(list(order), ascending=False).index[:MOST_ROWS]
    ]


def _cut(shown: pd.DataFrame, whole: pd.DataFrame) -> str:
    if len(shown) == len(whole):
        return ""
    return f" These are the first {len(shown)} of {len(whole):,}; actors.csv has everyone."


def _network(population: Population) -> list[Block]:
    if refusal := too_large(net := population.network):
        return refusal
    colour = default_colour(population)
    caption = "The ties of the last wave" if population.settings.previous else "The observed ties"
    caption += f", with actors coloured by {colour}." if colour else "."
    if len(population.network) > len(population.waves[-1]):
        caption += " Those who left are drawn without ties."
    frame, personal = population.to_frame().reindex(net.labels), text.personal_motives(population)
    positions = [name for name in ("betweenness", "constraint") if name in frame]
    facts = {
        "Actor": frame.index,
        **{f"{name.capitalize()}, in log-odds": _personal(frame, name) for name in personal},
        **{name.capitalize(): frame[name] for name in positions},
    }
    colourings = [
        *(by_side(population, name) for name in personal if name != colour),
        *(by_band(name.capitalize(), frame[name]) for name in positions),
    ]
    last = population.waves[-2:]
    changes = tie_changes(last[0], last[1], net, "the wave before") if len(last) == 2 else []
    return [network_picture(partial(plot.network, population), caption, facts, colourings, changes)]


def _personal(frame: pd.DataFrame, motive: str) -> list[Cell]:
    return _intervals(frame, motive, f"{motive}_low", f"{motive}_high")


def _spanning(population: Population) -> list[Block]:
    net = population.waves[-1]
    frame = population.to_frame().loc[net.labels]
    shown = frame.sort_values("betweenness", ascending=False, kind="stable").head(MOST_ROWS)
    rows = net.labels.get_indexer(shown.index)
    degrees = {"Ties sent": shown["out_ties"], "Ties received": shown["in_ties"]}
    columns = {
        "Actor": [
            Cell(actor, note="" if answered else "no answer")
            for actor, answered in zip(shown.index, net.answered[rows], strict=True)
        ],
        "Betweenness": shown["betweenness"],
        "Constraint": shown["constraint"],
        **({"Ties": shown["out_ties"]} if population.settings.undirected else degrees),
    }
    lead = (
        "This describes where people stand, and says nothing of their motives. Someone who spans "
        "groups has high betweenness (many shortest paths run through them) and low constraint "
        "(Burt's measure of how far their contacts are tied to each other). Both also depend on "
        "the number of ties."
    )
    if sources := sampled_sources(population.network):
        lead += f" Betweenness is estimated from the paths of {sources:,} sampled actors."
    return [lead + _cut(shown, frame), Table("positions", columns)]


def _goodness(population: Population) -> list[Block]:
    if (check := population.goodness) is None:
        return [text.fit_check(population)]
    caption = (
        f"The last wave against {check.draws} simulated from the fit, from the wave before."
        if population.settings.previous and not population.settings.ergm
        else f"The observed network against {check.draws} simulated from the fit."
    ) + (
        " A miss means that something outside the model shapes the ties, and the estimates may "
        "have absorbed it."
    )
    return [
        " ".join(check.findings()),
        picture(partial(plot.goodness, check), caption),
        *(picture(partial(plot.degree_fit, check, k), what) for k, what in _DISTRIBUTIONS.items()),
    ]


def _coefficients(population: Population) -> list[Block]:
    table = population.terms
    columns = {
        "Term": table.index,
        "Coefficient": _intervals(table, "coefficient", "low", "high"),
        "Posterior sd": table["se"],
        "R-hat": [Cell(f"{x:.3f}", (x,), tone="number") for x in table["r_hat"]],
        "Effective size": table["ess"].round(),
    }
    lead = (
        f"Every term of the model with its {text.level(population)}, as in terms.csv. An R-hat "
        "near 1 means that the chains agree, and the effective size is the number of independent "
        "samples that they are worth. Convergence is judged on the motives and covariates."
    )
    return [lead, Table("terms", columns), _glossary(population)]


def _ergm(population: Population) -> list[Block]:
    table = population.terms
    caption = (
        "What one more of each term adds to the log-odds of a tie, with all other ties as they "
        "are. These are not the choice model's log-odds of being chosen."
    )
    columns = {
        "Term": table.index,
        "Coefficient": _intervals(table, "coefficient", "low", "high"),
        "Standard error": table["se"],
    }
    figure = picture(partial(plot.terms, population), caption)
    return [figure, Table("terms", columns), _glossary(population)]


def _glossary(population: Population) -> Facts:
    meanings = _MEANINGS | _UNDIRECTED_MEANINGS if population.settings.undirected else _MEANINGS
    return Facts({term: meanings[term] for term in population.terms.index if term in meanings})


def method(population: Population) -> list[Block]:
    """Return a paragraph to quote, and its references."""
    settings = population.settings
    sentences = ergm_method(population) if settings.ergm else choice_method(population)
    paragraph = " ".join([*sentences, *cap_used(settings.max_ties)])
    cited = [Text(entry, "aside") for author, entry in REFERENCES.items() if author in paragraph]
    return [
        paragraph,
        *sorted(cited if settings.ergm else [CITATION, *cited], key=lambda t: t.text),
    ]
