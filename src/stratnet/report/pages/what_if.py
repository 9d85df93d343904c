"""The page for :func:`stratnet.what_if`."""

import pandas as pd

from stratnet.report import plot
from stratnet.report.pages import blocks
from stratnet.report.pages.blocks import Block, Cell, Facts, Findings, Page, Table, picture
from stratnet.report.pages.explorer import network_picture, too_large
from stratnet.report.pages.formation import DYNAMICS, run_sections
from stratnet.report.pages.losses import loss_facts, losses_table
from stratnet.report.plot.changes import MOST_ARROWS
from stratnet.report.text.what_if import change_text, checks
from stratnet.scenarios.result import WhatIf

_TERMS = {
    "Gained, lost": "Present at the end of the run with the change but not of the run without it, "
    "and the reverse.",
    "Simulation": "Two runs of the game, with the change and without. They share an order of "
    "moves, and a set of motives for each actor from among those that fit equally well.",
    "Robust": "A change is robust in a simulation if it also comes with slightly stronger habits "
    "and, where the cost changes, does not already come with the least move of the cost. Bold "
    "marks 90% of simulations or more, which says what the game implies and is no forecast.",
    "Change anyway": "The ties that a run adds to the observed network or drops from it when "
    "nothing has changed. The more there are, the less the model explains.",
    "Habit": "An actor's reluctance to change ties: an extra cost of dropping an observed tie or "
    "adding another. It stands for whatever the three motives miss.",
}
_TOTALS = (
    "The ties gained and lost in each simulation, beside those that change anyway, with nobody "
    "removed and costs as they are. The wider a row spreads, the more the data leave open."
)


def page(result: WhatIf) -> Page:
    """Lay out a comparison: the findings, the ties, then how much the draws differ."""
    net, ties = result.network, result.to_frame()
    lone = len(result.draws) == 1
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings()), blocks.PERSON_NOTICE],
        "Who loses a tie": losses_table(result.losses, net, {}, ".losses in Python"),
        "Network": _network(result),
        "What the game assumes": [*checks(result)],
        "Simulations": [] if lone else [picture(lambda: plot.totals(result), _TOTALS)],
        "Ties": _ties(result, ties) if len(ties) else [],
        **(run_sections(result.changed) if lone else {}),
        "What was read": blocks.what_was_read(net),
        "Terms": [Facts(_TERMS)] if result.fit else [],
        "Method": blocks.payoff_method(result.settings.variants, _method(result)),
    }
    title = f"The network {change_text(result.settings)}"
    return Page(title, blocks.subtitle(net), sections)


def _network(result: WhatIf) -> list[Block]:
    if refusal := too_large(net := result.network):
        return refusal
    caption = f"Up to {MOST_ARROWS} ties that the game gains and loses, over the observed network."
    if len(result.draws) > 1:
        caption += " The paler an arrow, the fewer the simulations that agree on it."
    if result.to_frame().empty:
        caption = "The observed network. The game gains and loses no tie among those who stay."
    return [network_picture(lambda: plot.what_if(result), caption, loss_facts(result.losses, net))]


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
            columns[f"{way.capitalize()} in"] = map(_share, listed[way])
        columns["Robust in"] = map(_share, listed["robust"], listed["firm"])
        caption = (
            "The changes that the game implies most steadily. The dashed line marks 90% of "
            "simulations, which is agreement within the game and not a chance that the change will "
            "happen. The pale part of a bar vanishes if people hold on to their ties a little "
            "more, or would come with any move of the cost."
        )
        above.append(picture(lambda: plot.agreement(result), caption))
        above.append(f"Each percentage is a share of the {len(result.draws):,} simulations.")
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
            f"Each of {settings.draws:,} simulations took each actor's motives uniformly from "
            "those that fit best. Where the ties put no limit on a motive, it could exceed the "
            f"most extreme value that the ties call for by {settings.bound:g} times the cost of "
            "a tie."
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
