"""The page for :func:`stratnet.stability`."""

import pandas as pd

from stratnet.formation.verdict import Stability
from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Cell, Findings, Page, Table, picture
from stratnet.report.pages.explorer import network_picture, too_large
from stratnet.report.plot.changes import MOST_ARROWS
from stratnet.report.text.ranges import number
from stratnet.report.text.stability import checks, personal_motives

_TITLE = "Is the network stable?"
_VERDICTS = {
    True: Cell("yes", tone="holds"),
    False: Cell("no", tone="fails"),
    None: Cell("not settled", tone="quiet"),
}
_METHOD = (
    "Payoffs are those of Pagan and Dörfler (2019): influence through walks of up to three steps, "
    "plus a weight on closed triads, less a cost for each tie. Each actor's best response was "
    "sought over all its ties at once, with everyone else's held fixed. A “no” rests on a change "
    "that pays, and a “yes” on a proof that there is none; anything else is “not settled”. The "
    "verdicts hold for the preferences that were given, and say nothing of others."
)


def page(verdict: Stability) -> Page:
    """Lay out the verdicts, then the changes that break them."""
    net, preferences = verdict.network, f"Preferences: {verdict.preferences}."
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(verdict.findings()), blocks.PERSON_NOTICE],
        "Verdicts": [_verdicts(verdict), *checks(verdict)],
        "Network": _network(verdict),
        "Actors": _actors(verdict),
        "Pairs": _pairs(verdict.pairs),
        "What was read": blocks.what_was_read(net),
        "Method": blocks.payoff_method(verdict.variants, _METHOD, preferences),
    }
    title = "Do the motives explain the ties?" if personal_motives(verdict) else _TITLE
    return Page(title, blocks.subtitle(net), sections)


def _verdicts(verdict: Stability) -> Table:
    tests = {
        "Nash": (verdict.nash, "No actor gains by changing any number of its own ties."),
        "Pairwise-Nash": (
            verdict.pairwise_nash,
            "No actor gains by changing one tie, and no two can change the ties between them so "
            "that one gains and the other does not lose.",
        ),
        "First-order": (
            verdict.first_order,
            "No actor gains by changing one tie. Both of the others need this.",
        ),
    }
    columns = {
        "Condition": tests,
        "Holds": [_VERDICTS[holds] for holds, _ in tests.values()],
        "Meaning": [meaning for _, meaning in tests.values()],
    }
    return Table("verdicts", columns)


def _network(verdict: Stability) -> list[Block]:
    if refusal := too_large(verdict.network):
        return refusal
    caption = (
        "Arrows show the changes that would pay under these preferences if nobody else moved. They "
        "are no forecast. Where there are more than "
        f"{MOST_ARROWS} changes, only those of the actors who would gain most are drawn."
    )
    gaining = verdict.gaining()
    facts = {"Actor": gaining.index, "Gain from its best change": _gains(gaining)}
    return [network_picture(lambda: plot.stability(verdict), caption, facts)]


def _gains(actors: pd.DataFrame) -> list[Cell]:
    return [
        Cell(number(gain), (gain,), "" if proven else "or more", "number")
        for gain, proven in zip(actors["gain"], actors["proven"], strict=True)
    ]


def _actors(verdict: Stability) -> list[Block]:
    frame = verdict.to_frame()
    moving = frame[frame["content"].isin([False])]
    if moving.empty:
        return []
    listed = moving.sort_values("gain", ascending=False, kind="stable").head(blocks.MOST_ROWS)
    lead = (
        "The change of its own ties that would pay each actor most, in units of payoff: one tie "
        "costs 1, unless the preferences give another gamma. It shows where the model and the real "
        "ties disagree; it is not advice."
    )
    if len(listed) < len(moving):
        lead += (
            f" These are the {len(listed)} of {len(moving):,} who would gain most. Everyone is in "
            "deviations.csv, or to_frame() in Python."
        )
    table = blocks.deviations_table(listed)
    table.columns["Gain"] = _gains(listed)
    caption = "How much actors would gain by changing their ties."
    return [picture(lambda: plot.gains(verdict), caption), lead, table]


def _pairs(pairs: pd.DataFrame) -> list[Block]:
    if pairs.empty:
        return []
    listed = pairs.head(blocks.MOST_ROWS)
    lead = (
        "Changes within one pair that break pairwise-Nash, at most one for each actor. A strength "
        "of 0 is no tie. The partner's gain is blank where the actor needs no consent."
    )
    if len(listed) < len(pairs):
        lead += (
            f" These are the {len(listed)} of {len(pairs):,} found that gain most. The rest are in "
            "pairs.csv, or .pairs in Python."
        )
    columns = {
        "Actor": listed["actor"],
        "Partner": listed["partner"],
        "Tie to the partner": _moves(listed[["tie", "new_tie"]]),
        "Tie back": _moves(listed[["tie_back", "new_tie_back"]]),
        "Actor gains": listed["gain"],
        "Partner gains": listed["partner_gain"],
    }
    return [lead, Table("pairs", columns)]


def _moves(strengths: pd.DataFrame) -> list[Cell]:
    return [
        Cell(f"stays {number(old)}", (0,), tone="quiet")
        if old == new
        else Cell(f"{number(old)} → {number(new)}", (new - old,))
        for old, new in strengths.to_numpy(float)
    ]
