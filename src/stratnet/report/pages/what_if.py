"""The page for :func:`stratnet.what_if`."""

import pandas as pd

from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Cell, Facts, Findings, Page, Table, picture
from stratnet.report.pages.formation import DYNAMICS, run_sections
from stratnet.report.pages.losses import losses_table
from stratnet.report.plot.changes import MOST_ARROWS, MOST_DRAWN
from stratnet.report.text.what_if import change_text, checks
from stratnet.scenarios.result import WhatIf

_TERMS = {
    "Gained, lost": "Present at the end of the run with the change but not of the run without it, "
    "and the reverse.",
    "Draw": "One simulation, with a set of motives for each actor, from all those that fit equally "
    "well, and an order of moves. Its runs with and without the change share both.",
    "Robust": "A change is robust in a draw if it also comes with slightly stronger habits and, "
    "where the cost changes, does not already come with the least move of the cost.",
    "Firm": "Robust in at least nine draws of ten. That says what the game implies. It is no "
    "forecast, and real people may well do otherwise.",
    "Drift": "The ties that a run adds to the observed network or drops from it when nothing has "
    "changed. The larger it is, the less the model explains.",
    "Habit": "What it costs an actor to depart from one observed tie or to add another. It stands "
    "for whatever the three motives miss.",
}
_TOTALS = (
    "The totals of each draw. The wider a row spreads, the more the answer depends on what the "
    "data leave open. Drift is how far a run moves when nothing has changed."
)


def page(result: WhatIf) -> Page:
    """Lay out a comparison: the findings, the ties, then how much the draws differ."""
    net, ties = result.network, result.to_frame()
    lone = len(result.draws) == 1
    drawn = len(net) <= MOST_DRAWN and (len(ties) or result.settings.remove)
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings()), blocks.PERSON_NOTICE],
        "Who loses a tie": losses_table(result.losses, net, {}, ".losses in Python"),
        "Network": _network(result) if drawn else [],
        "What the game assumes": [*checks(result)],
        "Draws": [] if lone else [picture(lambda: plot.totals(result), _TOTALS)],
        "Ties": _ties(result, ties) if len(ties) else [],
        **(run_sections(result.changed) if lone else {}),
        "What was read": blocks.what_was_read(net),
        "Terms": [Facts(_TERMS)] if result.fit else [],
        "Method": blocks.payoff_method(result.settings.variants, _method(result)),
    }
    title = f"The network {change_text(result.settings)}"
    return Page(title, blocks.subtitle(net), sections)


def _network(result: WhatIf) -> list[Block]:
    caption = f"Up to {MOST_ARROWS} ties that the game gains and loses, over the observed network."
    if len(result.draws) > 1:
        caption += " The paler an arrow, the fewer the draws in which it is robust."
    return [picture(lambda: plot.what_if(result), caption)]


def _ties(result: WhatIf, ties: pd.DataFrame) -> list[Block]:
    listed = ties.head(blocks.MOST_ROWS)
    columns: dict[str, object] = {
        "From": listed["source"],
        "To": listed["target"],
        "Observed": ["yes" if observed else "no" for observed in listed["observed"]],
    }
    above: list[Block] = []
    if len(result.draws) == 1:
        columns["Change"] = ["gained" if share else "lost" for share in listed["gained"]]
    else:
        for way in ("gained", "lost"):
            columns[f"Draws {way}"] = map(_share, listed[way])
        columns["Draws robust"] = map(_share, listed["robust"], listed["firm"])
        caption = (
            "The changes that the game implies most steadily. The dashed line marks 90% of draws, "
            "which is agreement within the game and not a chance that the change will happen."
        )
        above.append(picture(lambda: plot.agreement(result), caption))
    if (listed["observed"] & (listed["gained"] > 0)).any():
        above.append("An observed tie is gained where only the unchanged run drops it.")
    if len(listed) < len(ties):
        above.append(
            f"These are the first {len(listed)} of {len(ties):,} ties that change. All are in "
            "changes.csv, or to_frame() in Python."
        )
    return [*above, Table("ties", columns)]


def _share(share: float, firm: bool = False) -> Cell:
    tone = "number strong" if firm else "number" if share else "number quiet"
    return Cell(f"{100 * share:.3g}%", (share,), tone=tone)


def _method(result: WhatIf) -> str:
    settings, sentences = result.settings, ["Payoffs are those of Pagan and Dörfler (2019)."]
    if result.fit:
        sentences.append(
            f"Motives were inferred against the deviation set “{result.fit.settings.deviations}”. "
            f"Each of {settings.draws:,} draws took a point uniformly from each actor's set of "
            f"best fits, an open set being cut off {settings.bound:g} past its vertices."
        )
    if settings.habit:
        sentences.append(
            "Each actor was given the least cost of departing from an observed tie or non-tie "
            "that makes its observed ties a best response; that is not part of the paper."
        )
    sentences.append(
        "Two runs started from the observed network, one with the change and one without, sharing "
        f"their preferences and their seed. {DYNAMICS[result.changed.dynamics]}"
    )
    return " ".join([*sentences, f"The seed was {settings.seed}."])
