"""Tell which layout a table with one respondent a row has, and read it."""

from __future__ import annotations

from dataclasses import replace
from itertools import chain

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.io.grids import among, flat
from stratnet.io.layouts.headers import row_holding
from stratnet.io.layouts.lists import SEPARATORS, parts_of, separator_in
from stratnet.io.layouts.matrices import read_bare, read_square, square_of_ties, unpacked
from stratnet.io.layouts.nominations import (
    guess_nominations,
    numbered_questions,
    read_nominations,
    refuse_unnumbered,
)
from stratnet.io.layouts.questions import questions_in
from stratnet.io.layouts.respondents import SAMPLE, Sheet
from stratnet.io.layouts.rosters import guess_grids, read_grids, stated_grids
from stratnet.io.roles import Roles, StatedColumns, roles_of
from stratnet.io.source import Reading
from stratnet.io.tables import TITLES, below_titles, is_value, top_rows

_MOST_UNNUMBERED = 200_000
"""A table with more rows is a survey only if its headers or the user say so."""


def read_wide(cells: pd.DataFrame, format: str | None, stated: StatedColumns) -> Reading | None:
    """Return the layers of a matrix, a roster grid or a nomination sheet; None for other tables."""
    if format == "edges":
        return None
    if "target" in stated:
        reading = _as_stated(cells, format, stated)
    elif format != "nominations" and (square := square_of_ties(cells)):
        reading = read_square(square, stated, certain=format is not None)
    elif stated and format:
        raise InputError(f"{option('columns')} needs a source and a target for each choice.")
    else:
        reading = None if stated else _guessed(cells, format)
    if reading is None:
        return None
    source = reading.source
    origin = replace(source.origin, format="matrix" if source.grid else "nominations")
    return replace(reading, source=replace(source, origin=origin))


def _guessed(cells: pd.DataFrame, format: str | None) -> Reading | None:
    if format != "nominations":
        cells = unpacked(cells)
    start = _header_row(cells)
    if format or _may_be_survey(cells, start):
        sheet = _sheet(cells, start, listing=format == "nominations")
        if format != "nominations" and (grids := guess_grids(sheet)):
            return grids
        if format != "matrix" and (found := guess_nominations(sheet, certain=bool(format))):
            return found
        if format == "nominations":
            slots = sheet.others([0])
            # What was taken for a header may be people's names, which notes must not hold.
            roles = Roles({"source": (0,), "target": tuple(slots)}, None, len(sheet.header))
            return read_nominations(sheet, roles, {"1": slots}, [])
        if not format and any(sheet.header) and not _is_square_of_values(sheet):
            refuse_unnumbered(sheet)
    return read_bare(cells, certain=format is not None)


def _is_square_of_values(sheet: Sheet) -> bool:
    square = len(sheet.rows) == len(sheet.header)
    return square and bool(is_value(flat(sheet.rows.head(20))).all())


def _may_be_survey(cells: pd.DataFrame, start: int) -> bool:
    """Whether a closer look is worth its time, which it is not for a long edge list."""
    top = Sheet.below(cells.head(SAMPLE), start)
    worded = any(map(str.isalpha, "".join(top.header)))
    return worded and (len(cells) <= _MOST_UNNUMBERED or bool(numbered_questions(top)))


def _header_row(cells: pd.DataFrame) -> int:
    """Return the first row that numbers a question, or else the first below the titles."""
    top = cells.head(SAMPLE)
    for start in range(min(TITLES, len(top) - 1)):  # A header has a row below it.
        header = top_rows(top.iloc[start:], 1)[0]
        full = sum(map(bool, header)) > len(header) / 2
        if (
            full
            and questions_in(dict(enumerate(header)))
            and numbered_questions(Sheet.below(top, start))
        ):
            return start
    return below_titles(top_rows(top))


def _sheet(cells: pd.DataFrame, start: int, *, listing: bool) -> Sheet:
    """Return the sheet from ``start``, which has no header if that row names somebody below."""
    sheet = Sheet.below(cells, start)
    if not _starts_with_data(sheet.head(SAMPLE), listing) or numbered_questions(sheet):
        return sheet
    blank = [""] * cells.shape[1]
    return Sheet(blank, cells.fillna("").reset_index(drop=True), blank)


def _starts_with_data(top: Sheet, listing: bool) -> bool:
    header = pd.Series([cell for cell in top.header if cell], dtype="str")
    first, below = (
        pd.concat([cells, parts_of(cells, SEPARATORS[1])]) for cells in (header, flat(top.rows))
    )
    if listing:
        return bool(among(first, below).any() or header.str.isdigit().any())
    chose = among(first, top.column(0)).any() and not is_value(flat(top.rows.iloc[:, 1:])).all()
    return bool(chose or among(header.head(1), below).any())


def _as_stated(cells: pd.DataFrame, format: str | None, stated: StatedColumns) -> Reading | None:
    if not format and len(stated["target"]) == 1 and stated.keys() & {"value", "time"}:
        return None
    if "source" not in stated or stated.keys() & {"value", "time"}:
        raise InputError(
            f"With one respondent a row, {option('columns')} needs a source, and takes target, "
            "group, attribute, wave and layer."
        )
    named = row_holding(cells, chain(*stated.values()))
    start = _header_row(cells) if named is None else named
    whole = cells if format or len(stated["target"]) > 1 else cells.head(SAMPLE)
    headed = named is not None or format == "matrix" or square_of_ties(cells) is not None
    sheet = Sheet.below(whole, start) if headed else _sheet(whole, start, listing=True)
    roles = roles_of(stated, sheet.header if any(sheet.header) else None, len(sheet.header))
    if not format and len(stated["target"]) == 1:
        ids, chosen = (sheet.column(roles.places[role][0]) for role in ("source", "target"))
        listed = separator_in(chosen, pd.Index(ids.unique()))
        return _as_stated(cells, "nominations", stated) if listed else None
    if format != "nominations" and (grids := stated_grids(sheet, roles, certain=bool(format))):
        return read_grids(sheet, roles, grids, [])
    return read_nominations(sheet, roles, _stated_questions(sheet, roles), [])


def _stated_questions(sheet: Sheet, roles: Roles) -> dict[str, list[int]]:
    """Return the targets by question if their headers number them all, and else as one."""
    targets = sorted(roles.places["target"])
    found = questions_in({k: sheet.header[k] for k in targets})
    return found if sum(map(len, found.values())) == len(targets) else {"1": targets}
