"""The page for ``stratnet demo``."""

from functools import partial

from stratnet.core.options import option
from stratnet.inference.population.result import Population
from stratnet.report import plot
from stratnet.report.demo import Demo
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Cell, Facts, Findings, Page, Table, picture
from stratnet.report.pages.explorer import network_picture
from stratnet.report.pages.population import method
from stratnet.report.text import population as text

_TERMS = {
    "reciprocity": "likes him back",
    "closure": "is a friend of a friend",
    "cycles": "names someone who names him",
    "same_group": "is in his faction",
}
_BESIDE = (
    "Left: the population model learns from all the novices at once, and gives intervals. Right: "
    "Pagan and Dörfler's estimator finds the values that best explain one novice's ties. Those are "
    "no evidence until “stratnet infer” has tested them, since a random network would give some "
    "too. The axes are in different units, so compare only signs and order. Closure below 0 is "
    "brokerage: a taste for friends who are not tied to each other. Several novices are at the "
    "edge of differing from the mean, so another seed can colour more or fewer of them."
)
_FACTIONS = (
    "Friends of friends are mostly in the same faction, so a taste for one's own faction looks "
    "like closure. One network cannot say which came first: the factions may themselves have grown "
    "from closure. Each cell says how many times as likely a novice is to name such a person, all "
    "else being equal. A ratio of 1 means no effect."
)


def page(demo: Demo) -> Page:
    """Lay out the finding with its figure, then the check on it, and what to try next."""
    network = demo.fit.network
    figure = picture(partial(plot.beside, demo.population, demo.fit, chance=False), _BESIDE)
    factions = partial(plot.network, network, colour="group")
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(demo.findings()), figure, blocks.PERSON_NOTICE],
        "Closure or factions": [
            f"{_FACTIONS} Under it is its {text.level(demo.population)}.",
            _ratios(demo),
            network_picture(factions, "Who names whom as liked, with the three factions."),
        ],
        "Try next": [_next_steps()],
        "What was read": blocks.what_was_read(network),
        "Method": method(demo.population),
    }
    return Page("Why do the novices like each other?", blocks.subtitle(network), sections)


def _ratios(demo: Demo) -> Table:
    columns = {
        "Someone who": list(_TERMS.values()),
        "Without factions": [_ratio(demo.population, term) for term in _TERMS],
        "Allowing for factions": [_ratio(demo.within_factions, term) for term in _TERMS],
    }
    return Table("ratios", columns)


def _ratio(population: Population, term: str) -> Cell:
    if term not in population.terms.index:
        return Cell("")
    x, low, high = (population.terms[column][term] for column in ("coefficient", "low", "high"))
    return Cell(text.times(x), (x,), f"{text.times(low)} to {text.times(high)}", "number")


def _next_steps() -> Facts:
    out, same = option("out", flag="-o"), option("same", "group")
    steps = {
        "The full report, with factions": f"population dataset:sampson {same} {out} out/factions",
        "Each novice against chance": f"infer dataset:sampson {out} out/novices",
        "Your own network": f"population ties.csv {out} out/ties",
        "Your own game": f"matchups matches.csv {out} out/matches",
    }
    return Facts({aim: f"stratnet {line}" for aim, line in steps.items()})
