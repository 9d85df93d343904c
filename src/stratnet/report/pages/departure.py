"""The page for a departure: its own sections, above those of the fit that it rests on."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from stratnet.core.prose import percent
from stratnet.report import plot
from stratnet.report.pages import population
from stratnet.report.pages.blocks import (
    MOST_ROWS,
    PERSON_NOTICE,
    Block,
    Cell,
    Findings,
    Page,
    Text,
)
from stratnet.report.pages.explorer import MOST_DRAWN, network_picture
from stratnet.report.pages.losses import loss_facts, losses_table
from stratnet.report.plot.changes import MOST_ARROWS
from stratnet.report.text.departure import flat
from stratnet.report.text.names import actors
from stratnet.scenarios.departure import CHANCES, CHOICES, Departure

_RANKS = ("Likeliest new tie", "Second", "Third")


def page(result: Departure) -> Page:
    """Lay out the findings, the losses and the next choices, then the whole fit."""
    fit = population.page(result.population)
    rest = dict(fit.sections)
    sections: dict[str, Sequence[Block]] = {
        "Summary": [Findings(result.findings()), PERSON_NOTICE],
        "Who loses a tie": _losses(result),
        fit.title: [
            Text("The rest of this page describes the fit itself, with nobody removed.", "aside"),
            *(block for block in rest.pop("Summary") if block is not PERSON_NOTICE),
        ],
        **rest,
    }
    return Page(f"The network without {actors(result.leavers)}", fit.subtitle, sections)


def _losses(result: Departure) -> list[Block]:
    if (table := result.to_frame()).empty:
        return []
    choices = _choices(table.head(MOST_ROWS))
    blocks = losses_table(table, result.network, choices, "departure.csv")
    if choices:
        method = (
            "A chance is the fitted model's probability that the person's next new tie goes to "
            "that candidate, in the network without the leavers and before anyone else reacts, "
            f"averaged over {result.draws:,} samples from the posterior. Choices are in grey where "
            "the likeliest has less than about twice an even share."
        )
        blocks.append(Text(method, "aside"))
    if len(result.network) <= MOST_DRAWN:
        caption = (
            f"The ties to those who leave, and up to {MOST_ARROWS} people's likeliest new tie. "
            "The paler that arrow, the smaller its chance."
        )
        facts = loss_facts(table, result.network) | {
            f"{k} likeliest": choices[k] for k in _RANKS[1:] if k in choices
        }
        blocks.insert(0, network_picture(partial(plot.what_if, result), caption, facts))
    return blocks


def _choices(shown: pd.DataFrame) -> dict[str, list[Cell]]:
    tones = ["quiet" if unclear else "" for unclear in flat(shown)]
    return {
        rank: list(map(_choice, shown[choice], shown[chance], tones))
        for rank, choice, chance in zip(_RANKS, CHOICES, CHANCES, strict=True)
        if shown[choice].notna().any()
    }


def _choice(target: str, chance: float, tone: str) -> Cell:
    return Cell("") if pd.isna(target) else Cell(target, (chance,), percent(chance), tone)
