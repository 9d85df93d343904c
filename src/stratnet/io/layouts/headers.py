"""Where the rows of ties start in a table, and what its columns are called."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.prose import count
from stratnet.io.grids import among, flat
from stratnet.io.labels import is_blank
from stratnet.io.layouts.vocabulary import names_both_ends, role_named
from stratnet.io.roles import ambiguous
from stratnet.io.tables import ID_HEADERS, NUMBER, drop_titles, from_row, is_value, top_rows
from stratnet.io.times import are_dates


@dataclass(frozen=True, slots=True)
class Table:
    """Rows of ties, with columns numbered from 0, and their header if they have one."""

    header: list[str] | None
    rows: pd.DataFrame
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return self.header or [""] * self.rows.shape[1]

    def top(self) -> list[list[str]]:
        """Return the first rows, as a refusal shows them."""
        rows = top_rows(self.rows, 4)
        return [self.header, *rows] if self.header else rows


def header_row(cells: pd.DataFrame) -> int | None:
    """Return the first row that names a sender and a receiver column, if one near the top does."""
    return next((k for k, row in enumerate(top_rows(cells)) if names_both_ends(row)), None)


def header_in_comment(cells: pd.DataFrame) -> list[str]:
    """Return the words of the comment above a table, if there is one for each column."""
    words = re.split(r"\s*[,;\t|]\s*|\s+", cells.attrs.get("comment", ""))
    return words if len(words) == cells.shape[1] else []


def row_holding(cells: pd.DataFrame, stated: Iterable[str | int]) -> int | None:
    """Return the row near the top that holds most of the columns stated by name, if any does."""
    names = {str(name).casefold() for name in stated if not str(name).isdecimal()}
    if not names:
        return None
    shared = [len(names.intersection(map(str.casefold, row))) for row in top_rows(cells)]
    return shared.index(max(shared)) if any(shared) else None


def table_of(cells: pd.DataFrame, stated: Iterable[str | int], headed: bool | None) -> Table:
    """Return the table below any titles. Columns ``stated`` by name show where its header is."""
    start = row_holding(cells, stated)
    if start is None:
        start = header_row(cells)
    table = drop_titles(cells) if start is None else from_row(cells, start)
    skipped = len(cells) - len(table)
    _refuse_unsplit(table)
    if headed is None and (start is not None or cells.attrs.get("headed")):
        headed = True
    header, rows = _header_and_rows(table, header_in_comment(cells), headed)
    notes = (f"Skipped {count(skipped, 'line')} above the table.",) if skipped else ()
    return Table(header, rows.set_axis(range(rows.shape[1]), axis=1), notes)


def _refuse_unsplit(table: pd.DataFrame) -> None:
    if table.shape[1] < 2:
        raise InputError("There is only one column. Give each tie a sender and a receiver.")
    if not table.iloc[:, 1].hasnans:
        return
    lone = table.iloc[:, 0][table.iloc[:, 1].isna()]
    if len(odd := lone[lone.str.contains(r"[\s,;|`]")]):
        raise InputError(
            f"The line {odd.iloc[0]!r} lacks the separator. Add it, or remove the line."
        )


def _header_and_rows(
    table: pd.DataFrame, comment: list[str], headed: bool | None
) -> tuple[list[str] | None, pd.DataFrame]:
    first = top_rows(table, 1)[0]
    if headed is not False and _lacks_a_corner(table):
        return ["", *first[:-1]], table.iloc[1:].fillna("")
    table = table.fillna("")
    if len(first) > 2 and first[2].startswith("{") and table.iloc[:, 2].str.match(r"\{['}]").all():
        return ["source", "target", "weight"], _from_networkx(table)
    if not headed and len(comment) == len(first) and names_both_ends(comment):
        return comment, table
    if not (_has_header(table) if headed is None else headed):
        return None, table
    rows = table.iloc[1:]
    if (again := rows.iloc[:, 0] == first[0]).any():
        others = rows[~(again & (rows.iloc[:, 1] == first[1]))]
        # Joined files repeat their header. It is a tie only if both its words name actors.
        rows = rows if all((others == word).any(axis=None) for word in first[:2]) else others
    return first, rows


def _lacks_a_corner(table: pd.DataFrame) -> bool:
    """Whether the header is one cell short, as R writes it above numbered rows."""
    if len(table) < 2 or table.shape[1] < 3 or pd.notna(table.iat[0, -1]):
        return False
    if any(re.fullmatch(NUMBER, name) for name in top_rows(table, 1)[0]):
        return False
    numbers = table.iloc[1:, 0]
    full = table.iloc[1:, -1].notna().all()
    return bool(full and numbers.str.isdigit().all() and numbers.is_unique)


def _from_networkx(table: pd.DataFrame) -> pd.DataFrame:
    """Return the ends and weights of rows like ``a b {'weight': 0.5}``."""
    data = table.iloc[:, 2]
    for _, column in table.iloc[:, 3:].items():
        data = data + " " + column
    weights = data.str.extract(r"'weight': (?:np\.\w+\()?([^\s,})]+)")[0].fillna("1")
    return table.iloc[:, :2].assign(weight=weights)


def _has_header(table: pd.DataFrame) -> bool:
    """Whether a first row without the usual column names is a header all the same."""
    first, rest = table.iloc[0], table.iloc[1:]
    if rest.empty or first.iloc[:2].str.fullmatch(NUMBER).all():
        return False
    if first.iloc[0] == "" and len(first) > 2:
        return True
    if among(flat(rest.iloc[:, :2]), first.iloc[:2][first.iloc[:2] != ""]).any():
        return False
    if re.fullmatch(r"(\D+)[1aAiI]\n\1[2bBjJ]", "\n".join(first.iloc[:2])):
        stem = first.iloc[0][:-1]  # "Actor 1, Actor 2" is a header, unless others are named so.
        return not rest.iloc[:, 0].str.startswith(stem).any()
    for name, (_, column) in zip(first, rest.head(1000).items(), strict=True):
        if _heads(name, column[column != ""]):
            return True
    if any(re.fullmatch(NUMBER, name) for name in first) or are_dates(first.iloc[2:3]):
        return False
    if first.iloc[0].lower() in ID_HEADERS:
        return True
    if any(role_named(name) in ("source", "target", "value") for name in first):
        return True
    raise ambiguous(
        "The first row could be a header or a tie.",
        top_rows(table),
        {"it is a header": {"header": True}, "it is a tie": {"header": False}},
    )


def _heads(name: str, cells: pd.Series[str]) -> bool:
    """Whether a word stands above numbers, truth values or dates."""
    top = pd.Series([name])
    if cells.empty or is_blank(top).all() or re.fullmatch(NUMBER, name) or are_dates(top):
        return False
    if is_value(top).all():
        return bool(cells.str.fullmatch(NUMBER).all())
    return bool(is_value(cells).all() or are_dates(cells))
