"""The page for :func:`stratnet.form`."""

from stratnet.formation.dynamics import Formation
from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Findings, Page, Table, picture
from stratnet.report.pages.explorer import MOST_DRAWN, network_picture, tie_changes

_MOST_TIES = 800
_MEASURES = {
    "ties": "Ties",
    "returned": "Ties that are returned",
    "most_sent": "Most ties sent by one actor",
    "most_received": "Most ties received by one actor",
    "isolates": "Actors with no ties",
}
DYNAMICS = {
    "best": "Actors took turns in a seeded order, each moving to its best set of ties.",
    "logit": "Actors revised one tie at a time, choosing the better state more often than not.",
    "pairwise": "Pairs met in a seeded order, and changed the ties between them when that paid.",
}


def page(formed: Formation) -> Page:
    """Lay out a run: how it ended, the network that it left, and the way there."""
    method = (
        f"Payoffs are those of Pagan and Dörfler (2019). {DYNAMICS[formed.dynamics]} This is one "
        f"run, with seed {formed.seed}: another seed or another start can end in another network."
    )
    preferences = f"Preferences: {formed.preferences}."
    observed = formed.start.origin.sha256 or formed.start.origin.citation
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(formed.findings()), blocks.PERSON_NOTICE],
        **run_sections(formed),
        "The start": blocks.what_was_read(formed.start) if observed else [],
        "Method": blocks.payoff_method(formed.variants, method, preferences),
    }
    size = f"{len(formed.network):,} actors and, at the end, {formed.network.ties.nnz:,} ties"
    return Page("The network that forms", size, sections)


def run_sections(formed: Formation) -> dict[str, list[Block]]:
    """Return the sections that show one run."""
    measures = formed.measures().rename(_MEASURES)
    columns = {"Measure": measures.index, "Start": measures["start"], "End": measures["end"]}
    rounds = "The ties after each round. Round 0 is the start."
    return {
        "At the end": [_end(formed), Table("start and end", columns)],
        "Round by round": [picture(lambda: plot.history(formed), rounds)],
    }


def _end(formed: Formation) -> Block:
    net = formed.network
    if len(net) > MOST_DRAWN or net.ties.nnz > _MOST_TIES:
        caption = "How many ties actors send. The network is too large or too dense to draw."
        return picture(lambda: plot.degrees(formed), caption)
    if not net.ties.nnz:
        return "There are no ties at the end."
    caption = "The network after the last round. Actors are placed near those they are tied to."
    changes = tie_changes(formed.start, net, net, "the start")
    return network_picture(lambda: plot.network(net), caption, relations=changes)
