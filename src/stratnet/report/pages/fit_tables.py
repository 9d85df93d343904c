"""The tables of a fit's page."""

import pandas as pd

from stratnet.inference.individual.fit import Fit
from stratnet.model.terms import PAPER_MOTIVES
from stratnet.report.pages.blocks import Cell, Table
from stratnet.report.plot.looks import standing
from stratnet.report.text.ranges import number, range_text, range_texts, undetermined

_CHANCE = {"more": "more triads", "fewer": "fewer triads"}


def actors_table(fit: Fit, frame: pd.DataFrame) -> Table:
    """Return the chance test and the three ranges for these rows of a fit's frame."""
    frame = standing(frame)
    names = zip(frame.index, frame["reason"], strict=True)
    columns = {
        "Actor": [Cell(name, note=reason) for name, reason in names],
        "Against chance": map(_chance, frame["chance"].fillna(""), frame["beyond_chance"]),
        "Leaning": map(_leaning, frame["leaning"], frame["beyond_chance"]),
        **{name.capitalize(): range_cells(fit, frame, name) for name in PAPER_MOTIVES},
        "Ties sent": frame["out_ties"],
        "Ties received": frame["in_ties"],
        "Closed triads": map(_triads, frame["triads"], frame["expected_triads"]),
        "Distance": frame["distance"],
    }
    return Table("actors", columns)


def corrections_table(frame: pd.DataFrame) -> Table:
    """Return the paper's corrected estimates, each over its 95% interval."""
    columns = {name.capitalize(): corrected_cells(frame, name) for name in PAPER_MOTIVES}
    return Table("corrected estimates", {"Actor": frame.index, **columns})


def corrected_cells(frame: pd.DataFrame, name: str) -> list[Cell]:
    """Return a motive's corrected estimates. At loss 0 there is nothing to correct."""
    values = frame[["loss", f"{name}_corrected", f"{name}_ci_low", f"{name}_ci_high"]]
    return [
        Cell(number(value), (value,), range_text(low, high) if low < high else "", "number")
        if loss > 0
        else Cell("")
        for loss, value, low, high in values.to_numpy(float)
    ]


def range_cells(fit: Fit, frame: pd.DataFrame, name: str) -> list[Cell]:
    """Return a motive's ranges, which sort by their low end and then their high end."""
    ends = zip(frame[f"{name}_low"], frame[f"{name}_high"], strict=True)
    rows = zip(range_texts(fit, frame, name), undetermined(fit, frame, name), ends, strict=True)
    return [
        Cell(text, tone="number quiet") if whole else Cell(text, key, tone="number")
        for text, whole, key in rows
    ]


def _triads(observed: float, expected: float) -> Cell:
    if pd.isna(observed):
        return Cell("")
    note = "" if pd.isna(expected) else f"{number(round(expected, 2))} expected"
    return Cell(number(observed), (observed,), note, "number")


def _leaning(leaning: str, beyond: bool) -> Cell:
    if beyond:
        return Cell(leaning, tone=f"strong {leaning}")
    return Cell(leaning, note="" if leaning in ("none", "") else "could be chance", tone="quiet")


def _chance(verdict: str, beyond: bool) -> Cell:
    if beyond:
        return Cell("beyond chance", note=_CHANCE[verdict], tone="strong")
    if verdict in _CHANCE:
        return Cell(_CHANCE[verdict], note="no leaning that way")
    return Cell(verdict, tone="quiet")
