"""Find the names and the cells of a square with one row and one column for each strategy."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.checks import LARGEST, span
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.games.headers import heading
from stratnet.io.games.strategies import MOST_STRATEGIES, ONE_SPELLING, check_size
from stratnet.io.labels import is_total, refuse_look_alikes
from stratnet.io.tables import BLANKS, NUMBER, drop_titles, numbers, top_rows

_PART, _DASH = r"(\d+(?:[.,]\d+)?)", " ?[-:\N{EN DASH}] ?"
RECORD = f"{_PART}{_DASH}{_PART}(?:{_DASH}{_PART})?"
"""Wins, losses and perhaps draws in one cell, as in ``6-4``."""
_EMPTY = [*BLANKS, "-", "--", "\N{EN DASH}", "\N{EM DASH}", "?", "x"]


class Square(NamedTuple):
    """S x S cells of text, with the columns in the order of the rows."""

    names: pd.Index[str]
    cells: np.ndarray
    notes: tuple[str, ...]


def is_chart(cells: pd.DataFrame) -> bool:
    """Whether the header names most of the rows below it, each of which comes once."""
    if len(cells) > 2 * MOST_STRATEGIES:
        return False
    header, *rows = top_rows(drop_titles(cells), len(cells))
    side = {row[0] for row in rows}
    return len(side) == len(rows) and len(side.intersection(header[1:])) >= max(2, len(side) / 2)


def split_square(cells: pd.DataFrame) -> Square:
    """Return the square in a grid of text, without its titles and summaries."""
    if max(cells.shape) > 2 * MOST_STRATEGIES:
        raise InputError(
            f"{len(cells):,} rows and {cells.shape[1]:,} columns are no chart of up to "
            f"{MOST_STRATEGIES} strategies. {_others()}"
        )
    if len(cells) != cells.shape[1] - 1:  # Else the top row may be a lower triangle's empty one.
        cells = drop_titles(cells)
    grid = cells.fillna("").to_numpy(object)
    rows, columns = _summaries(grid[:, 0], grid[0]), _summaries(grid[0], grid[:, 0])
    names, body, renamed = _square(np.delete(np.delete(grid, rows, 0), columns, 1))
    notes = ["Each cell is its row's result against its column."]
    if summaries := dict.fromkeys([*grid[rows, 0], *grid[0, columns]]):
        notes.append(f"Summaries were left out: {some(list(summaries))}.")
    if matched := [f"{column} is {row}" for column, row in renamed.items()]:
        notes.append(f"Columns were matched to rows by position: {some(matched)}.")
    return Square(names, body, tuple(notes))


def _others() -> str:
    return f"If each row is a match or a pair, say what the columns are with {option('columns')}."


def _summaries(labels: np.ndarray, across: np.ndarray) -> list[int]:
    """Return where labels, after the corner, head totals or overall win rates."""
    totals = is_total(pd.Index(labels, dtype="str"))
    return [
        k
        for k, label in enumerate(labels)
        if k and (totals[k] or (heading(label).kind == "win_rate" and label not in across))
    ]


def _is_text(cells: np.ndarray) -> np.ndarray:
    plain = _plain(cells)
    return np.asarray(~plain.str.fullmatch(f"{NUMBER}|{RECORD}") & (plain != ""))


def _plain(cells: np.ndarray) -> pd.Series[str]:
    text = pd.Series(cells.ravel(), dtype="str").str.replace(r"\s*%$", "", regex=True)
    return text.mask(text.str.lower().isin(_EMPTY), "")


def cell_values(cells: np.ndarray, *, counts: bool = False) -> Floats:
    """Return cells as numbers, without any percent sign, and with NaN for the empty."""
    return bounded(numbers(_plain(cells), counts=counts)).reshape(cells.shape)


def bounded(values: Floats) -> Floats:
    """Return a game's numbers, unless one is too large to be a count, a chance or a payoff."""
    for value in values[abs(values) > LARGEST][:1]:
        raise InputError(f"A cell is {value:g}, but must be {span(-LARGEST, LARGEST)}. Mend it.")
    return values


def _square(grid: np.ndarray) -> tuple[pd.Index[str], np.ndarray, dict[str, str]]:
    """Split a grid into its names and its cells, with the columns in the order of the rows."""
    top, side = list(grid[0, 1:]), list(grid[1:, 0])
    if len(side) > 1 and top[-1:] == [""] and {grid[0, 0], *top[:-1]} == set(side):
        grid[0] = np.roll(grid[0], 1)  # R writes no corner cell.
        top = list(grid[0, 1:])
    alike = len(set(top)) == len(top) > 1 and set(top) == set(side)
    alike = alike and (top == side or _is_text(grid[:1, 0])[0])
    headed = alike or _is_text(grid[0, 1:]).any()
    labelled = alike or _is_text(grid[int(headed) :, 0]).any()
    body = grid[int(headed) :, int(labelled) :]
    columns = list(grid[0, int(labelled) :]) if headed else []
    numbered = [str(k + 1) for k in range(len(body))]
    rows = list(grid[int(headed) :, 0]) if labelled else columns or numbered
    size = sum(map(bool, rows))
    if len(rows) != len(body) or body.shape[1] < size or sum(map(bool, columns)) not in (0, size):
        raise InputError(
            f"A chart is square, but this has {len(body)} rows and {body.shape[1]} columns of "
            f"values. Give each strategy one row and one column. {_others()}"
        )
    check_size(size)
    _check_strays(body, rows, size)
    names = pd.Index(rows)
    if len(twice := names[names.str.casefold().duplicated()]):
        raise InputError(f"{twice[0]!r} has two rows. Give each strategy one.")
    refuse_look_alikes(names, ONE_SPELLING)
    order, renamed = _column_order(rows, columns or rows)
    return names, body[:, order], renamed


def _column_order(rows: list[str], columns: list[str]) -> tuple[list[int], dict[str, str]]:
    down, across = ([name.casefold() for name in each] for each in (rows, columns))
    if set(down) == set(across):
        return [across.index(name) for name in down], {}
    for k, name in enumerate(across):
        meant = [row for row in down if row == name] or [r for r in down if r.startswith(name)]
        if meant and down[k] not in meant and (name in down or name[0] != down[k][0]):
            raise InputError(
                f"Column {columns[k]!r} stands in the place of row {rows[k]!r}, and the labels "
                "differ too much to match by name. Give rows and columns the same names."
            )
    return list(range(len(rows))), {c: r for c, r in zip(columns, rows, strict=True) if c != r}


def _check_strays(body: np.ndarray, rows: list[str], size: int) -> None:
    faults = []
    for k, (name, row) in enumerate(zip(rows, body, strict=True)):
        if not name:
            where = "the last row" if k == len(rows) - 1 else f"row {k + 1}"
            faults.append(f"{where} has no name but holds {next(filter(None, row), '')!r}")
        elif extra := list(filter(None, row[size:])):
            fault = f"the {name} row runs past the last of {size} columns, to {extra[-1]!r}"
            faults.append(fault + _suspect(row[: size + 1], body[:size, min(k, size - 1)]))
    if faults:
        raise InputError(
            f"There are stray cells: {'; '.join(faults[:10])}. Remove them, so that each strategy "
            "has one row and one column."
        )


def _suspect(row: np.ndarray, column: np.ndarray) -> str:
    """Name the cell without which a row that is one too long mirrors its column."""
    if not _plain(np.append(row, column)).str.fullmatch(f"{NUMBER}|").all():
        return ""
    own, mirror = cell_values(row), cell_values(column)
    for k in range(len(column)):
        sums = np.delete(own, k) + mirror
        if np.isfinite(sums).sum() >= max(len(column) - 1, 2) and np.nanstd(sums) < 1e-6:
            return f" (without its cell {k + 1}, {row[k]!r}, it would fit)"
    return ""
