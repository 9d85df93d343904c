"""Matrices: labelled, bare or stacked. Rows send."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from stratnet.core.arrays import Bools, Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import count, some
from stratnet.io.grids import flat
from stratnet.io.labels import is_total
from stratnet.io.layouts.actors import attribute
from stratnet.io.memory import of_matrix, refuse_repeats
from stratnet.io.roles import Roles, StatedColumns, ambiguous, roles_of
from stratnet.io.source import Layer, Origin, Reading, Source
from stratnet.io.squares import Square, labelled_square, with_corner
from stratnet.io.tables import drop_titles, is_value, numbers, top_rows

_TWO_MODE = (
    "a two-mode table, such as people by events, which cannot be read. A network's matrix has the "
    "same actors in its rows and columns"
)


def square_of_ties(cells: pd.DataFrame) -> Square | None:
    """Return a table's labelled square, if it holds values and not names."""
    square = labelled_square(cells)
    if square is None or is_value(flat(square.rows.iloc[:20, list(square.places)])).mean() < 0.7:
        return None
    return square


def read_square(square: Square, stated: StatedColumns, *, certain: bool) -> Reading:
    """Return the layer of a labelled matrix. Whoever has a column but no row did not answer."""
    if odd := sorted(set(square.labels) - set(square.places.values())):
        raise InputError(
            f"The matrix has only a row for {some(odd)}. Give rows and columns the same labels."
        )
    named = roles_of(stated, square.header, len(square.header)).places.get("attribute", ())
    absent = _absent(square, [k for k in square.beside if k not in named], certain or bool(stated))
    people = square.places | {k: re.sub(r"^[XV](?=\d+$)", "", square.header[k]) for k in absent}
    columns, rows = pd.Index(list(people.values())), pd.Index(square.labels)
    refuse_repeats(rows, columns)
    labels = rows.append(columns.difference(rows, sort=False))
    places = np.array(list(people))[columns.get_indexer(labels)]
    values = tie_values(
        flat(square.rows.iloc[:, places]), np.eye(len(rows), len(labels), dtype=bool)
    )
    beside = named if stated else [k for k in square.beside if k not in absent and square.header[k]]
    kept = {square.header[k]: attribute(square.rows.iloc[:, k]).array for k in beside}
    notes = ["Rows send to the columns with their labels.", *square.notes]
    if kept:
        notes.append(f"Took {count(len(kept), 'column')} beside the matrix for attributes.")
    actors, layers = pd.DataFrame(kept, rows).reindex(labels), {"1": Layer.of_matrix(values)}
    source = Source(actors, layers, Origin(notes=tuple(notes)), grid=True)
    return Reading(source, {"1": rows} if absent else {})


def _absent(square: Square, places: list[int], certain: bool) -> list[int]:
    """Return the columns without a row that are people, and ask about those that may be."""
    if not places:
        return []
    header, labels = square.header, square.labels
    top = _largest(flat(square.rows.iloc[:, list(square.places)]))
    reach = 1 if top <= 1 else 2 * top
    alike = [k for k in places if header[k] and _largest(square.rows.iloc[:, k]) <= reach]
    if all(label.isdigit() for label in labels):
        sure = [k for k in places if re.fullmatch(r"[XV]?\d+", header[k])]
    else:
        inside = range(min(square.places), max(square.places))
        sure = [k for k in alike if k in inside and header[k].istitle() == labels[0].istitle()]
    if not certain and (unsure := [k for k in alike if k not in sure]):
        beside = tuple(k for k in places if k not in sure)
        roles = Roles({"source": (square.key,), "attribute": beside}, tuple(header), len(header))
        raise ambiguous(
            f"The matrix has a column but no row for {some([square.header[k] for k in unsure])}.",
            [square.header, *top_rows(square.rows, 3)],
            {
                "they are people who did not answer": {"format": "matrix"},
                "they are attributes": {"format": "matrix", "columns": roles.stated()},
            },
        )
    return sorted({*alike, *sure})


def _largest(cells: pd.Series[str]) -> float:
    """Return the largest value, which is infinite for text."""
    distinct = cells[cells != "-"].drop_duplicates()
    return float(np.nanmax(numbers(distinct), initial=0)) if is_value(distinct).all() else np.inf


def read_bare(cells: pd.DataFrame, *, certain: bool) -> Reading | None:
    """Return the layers of a matrix that is labelled on one side at most."""
    square = len(cells) == cells.shape[1] and is_value(cells.iloc[:, 0]).all()
    table = cells if square else drop_titles(cells)
    if not certain:
        _refuse_two_mode(table)
        if not _looks_like_matrix(table):
            return None
    source = _layers(_filled(with_corner(table)), certain)
    note = "Rows send to the columns, taken in the same order."
    return Reading(replace(source, origin=Origin(notes=(note, *source.origin.notes))))


def unpacked(table: pd.DataFrame) -> pd.DataFrame:
    """Spread out a matrix whose rows each stand in one cell, after a label."""
    if table.shape[1] != 2 or not 3 <= len(table) <= len(top_rows(table, 2)[-1][1]):
        return table
    rows = [re.findall(r"[^\s,;[\]]+", cell) for _, cell in top_rows(table, len(table))]
    start = int(len(rows[0]) != len(rows))
    if any(len(row) != len(rows) - start for row in rows[start:]):
        return table
    spread = pd.DataFrame(rows[start:], table.index[start:], dtype="str")
    if not is_value(flat(spread)).all():
        return table
    return pd.concat([table.iloc[start:, :1], spread], axis=1, ignore_index=True)


def _refuse_two_mode(table: pd.DataFrame) -> None:
    """Refuse a block of ticks, labelled on both sides, whose rows and columns are different."""
    body, header = table.iloc[1:, 1:], pd.Series(top_rows(table, 1)[0][1:], dtype="str")
    if min(body.shape) < 3 or header.isin(["", "0"]).any() or not header.is_unique:
        return
    if not table.iloc[1:, 0].is_unique:
        return
    cause = f"The columns' labels are not the rows', so this may be {_TWO_MODE}."
    cells = flat(body.head(100)).fillna("")
    if len(body) == len(header) and not is_value(header).any() and is_value(cells).all():
        ways = {"the columns are the rows' actors, in order": {"format": "matrix"}}
        raise ambiguous(cause, top_rows(table), ways)
    if cells.isin(["", "0", "1", "x", "X"]).all():
        raise InputError(cause)


def _looks_like_matrix(table: pd.DataFrame) -> bool:
    rows, width = table.shape
    if width < 3 or not is_value(flat(table.iloc[1:20, 1:])).all():
        return False
    if width >= 5:
        return bool(is_value(table.iloc[0]).any() or abs(rows - width) <= 1)
    if rows > width + 1:
        return bool(flat(table.head(100)).isin(["0", "1"]).all())
    if table.iloc[1:, 0].nunique() > 1 and not is_value(table.iloc[1:, 0]).all():
        return False
    if rows < width or (rows > width and not table.iloc[0].is_unique):
        return False
    if is_value(block := flat(table.iloc[-width:])).all():
        values = numbers(block).reshape(width, width).T
        whole = (values[:, :2] == values[:, :2].round()).all() and values[:, :2].max() > 1
        if whole and np.nan_to_num(np.diag(values)).any():
            ways = {
                "it is a matrix": {"format": "matrix"},
                "each row is a tie": {"format": "edges"},
            }
            raise ambiguous("This could be a matrix or an edge list.", top_rows(table), ways)
    return bool(is_value(table.iloc[0]).all() or rows > width)


def _filled(table: pd.DataFrame) -> pd.DataFrame:
    rows, width = table.shape
    lengths = flat(table).notna().to_numpy().reshape(width, rows).sum(axis=0)
    if (short := (lengths > 1) & (lengths < width)).any():
        raise ambiguous(
            f"The matrix's rows differ in length (see row {int(short.argmax()) + 1}). "
            "Give every row the same number of cells.",
            top_rows(table),
            {"each row lists whom its first actor chose": {"format": "nominations"}},
        )
    return table.fillna("") if (lengths < width).any() else table


def _layers(table: pd.DataFrame, certain: bool) -> Source:
    rows, width = table.shape
    if rows == width + 1 and table.iloc[0].is_unique:
        return _in_order(_ties(table.iloc[1:]), table.iloc[0])
    if width == rows + 1 and table.iloc[:, 0].is_unique:
        return _in_order(_ties(table.iloc[:, 1:]), table.iloc[:, 0])
    if rows == width and not is_value(table.iloc[0, 1:]).any():
        return _in_order(_ties(table.iloc[1:, 1:]), table.iloc[1:, 0])
    if rows % width:
        raise InputError(
            f"A matrix must be square, or a stack of squares, and this is {rows} by {width}. "
            f"It may be {_TWO_MODE}. For an edge list, head the columns 'source' and 'target'."
        )
    stack = np.split(_ties(table), rows // width)
    if (
        not certain
        and len(stack) > 1
        and any(len(np.unique(np.diag(m)[np.diag(m) <= 1])) > 1 for m in stack)
    ):
        ways = {f"it is {len(stack)} matrices, one below the other": {"format": "matrix"}}
        raise ambiguous(
            f"This is {rows} by {width}, and may be {_TWO_MODE}.", top_rows(table), ways
        )
    layers = {str(k): Layer.of_matrix(matrix) for k, matrix in enumerate(stack, 1)}
    return replace(of_matrix(stack[0]), layers=layers)


def _in_order(values: Floats, labels: pd.Series[str]) -> Source:
    """Return the layer of a matrix with one list of labels, whose last may be that of totals."""
    if is_total(labels)[-1] and np.allclose(np.nansum(values[:-1, :-1], axis=1), values[:-1, -1]):
        source = of_matrix(values[:-1, :-1], labels.iloc[:-1])
        return replace(source, origin=Origin(notes=("Left out the totals.",)))
    return of_matrix(values, labels)


def _ties(table: pd.DataFrame) -> Floats:
    if table.empty:
        raise InputError("The matrix has labels but no cells. Check that the whole file was saved.")
    rows, width = table.shape
    return tie_values(flat(table), np.tile(np.eye(width, dtype=bool), (rows // width, 1)))


def tie_values(cells: pd.Series[str], own: Bools) -> Floats:
    """Return cells, given column after column, as numbers. ``own`` marks the diagonal.

    Blanks are unknown, unless the sheet marks only its ties.
    """
    blank = cells.isin(["", "-"])
    values = numbers(cells.mask(blank, "") if blank.any() else cells).reshape(own.shape[::-1]).T
    if not ((values == 0) & ~own).any():
        values[blank.to_numpy().reshape(own.shape[::-1]).T] = 0
    return values
