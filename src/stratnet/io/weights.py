"""Read a matrix of weights from a square, a triangle or a long table."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import count
from stratnet.io.labels import is_total
from stratnet.io.pairs import ROLES, pair_columns, pair_matrix, pair_roles
from stratnet.io.roles import Columns, StatedColumns, ambiguous, stated_columns
from stratnet.io.squares import Square, labelled_square, with_corner
from stratnet.io.tables import (
    TableLike,
    drop_titles,
    from_row,
    is_value,
    numbers,
    read_cells,
    top_rows,
)

_DISTANCE = re.compile(r"dist|dissim", re.IGNORECASE)
_CORRELATION = re.compile(r"corr(el\w*)?$|^(r|rho|cor|pearson|spearman)$", re.IGNORECASE)
_SIMILARITY = re.compile(r"^(cov|sim)", re.IGNORECASE)


class WeightTable(NamedTuple):
    """A labelled matrix, and how it was read."""

    matrix: pd.DataFrame
    notes: tuple[str, ...]
    kind: Literal["similarities", "distances"] | None = None
    """What the table says that its values are."""
    spreads: Floats | None = None
    """The standard deviations of the series, if the matrix holds their correlations."""


def read_weights(
    given: TableLike, columns: Columns = None, encoding: str | None = None
) -> WeightTable:
    """Return the matrix that a table holds. An empty triangle stays empty."""
    stated = stated_columns(columns, ROLES)
    whole, notes = read_cells(given, encoding=encoding)
    steps = _staircase(whole)
    cells = drop_titles(whole) if steps is None else from_row(whole, steps)
    square = abs(len(cells) - cells.shape[1]) <= 1
    if stated or any(not (square and _is_numeric(cells, b)) for _, b in pair_columns(cells)):
        table = _long(cells, stated)
    elif steps is None and (found := _among_margins(cells)):
        table = _labelled(found)
    elif square:
        table = _square(cells, steps is not None)
    else:
        raise ambiguous(
            f"The table is {len(cells):,} by {cells.shape[1]:,}. It is not a square matrix, and "
            "does not list each pair once. Its columns may be series to correlate.",
            top_rows(cells),
            {
                "they are returns or other observations": {"correlate": "returns"},
                "they are prices": {"correlate": "prices"},
            },
        )
    return table._replace(notes=(*notes, *table.notes))


def _is_numeric(cells: pd.DataFrame, column: int) -> bool:
    return bool(is_value(cells.iloc[1:, column].replace("-", "")).all())


def _long(cells: pd.DataFrame, stated: StatedColumns) -> WeightTable:
    roles = pair_roles(cells, stated)
    table = WeightTable(pair_matrix(cells, roles), (roles.sentence(),))
    header = roles.header[roles.places["value"][0]] if roles.header else ""
    if _DISTANCE.search(header):
        return table._replace(kind="distances")
    if _CORRELATION.search(header):
        unlisted = np.eye(len(table.matrix), dtype=bool) & table.matrix.isna()
        return table._replace(matrix=table.matrix.mask(unlisted, 1.0), kind="similarities")
    return table._replace(kind="similarities") if _SIMILARITY.search(header) else table


def _among_margins(cells: pd.DataFrame) -> Square | None:
    """Return a labelled square that has totals, columns of text or respelled headers."""
    head, side = cells.iloc[0, 1:].fillna(""), cells.iloc[1:, 0].fillna("")
    plain = set(head) == set(side) and not is_total(head).any()
    if plain or is_value(head).all() or not (square := labelled_square(cells)):
        return None
    if sorted(square.places.values()) != sorted(square.labels):
        return None
    rowed = set(cells.iloc[1:, square.key])
    if any(square.header[k] in rowed and not _adds_up(square, k) for k in square.totals):
        return None  # A variable may be called Total.
    return None if any(_is_numeric(square.rows, k) for k in square.beside) else square


def _values(square: Square) -> Floats:
    return np.column_stack([cell_numbers(square.rows.iloc[:, k]) for k in square.places])


def _adds_up(square: Square, column: int) -> bool:
    """Whether a column holds the rows' sums, or their means with or without the diagonal."""
    sums, size = np.nansum(_values(square), axis=1), len(square.places)
    stated = cell_numbers(square.rows.iloc[:, column])
    return any(np.allclose(stated * parts, sums, rtol=0.02) for parts in (1, size, size - 1))


def _labelled(square: Square) -> WeightTable:
    matrix = pd.DataFrame(_values(square), square.labels, list(square.places.values()))
    notes = [f"Read as a matrix with labels in the header and in column {square.key + 1}."]
    if square.beside:
        notes.append(f"Left out {count(len(square.beside), 'column')} of text.")
    return WeightTable(matrix, (*notes, *square.notes))


def _staircase(cells: pd.DataFrame) -> int | None:
    """Return the row where lengths begin to run 1, 2, 3: a triangle's tip is not a title."""
    rows = top_rows(cells)
    lengths = [sum(map(bool, row)) for row in rows]
    start = next((k for k, length in enumerate(lengths) if length > 1), 0) - 1
    if start < 0 or lengths[start : start + 3] != [1, 2, 3]:
        return None
    last_cells = {row[k] for k, row in enumerate(rows[start : start + cells.shape[1]]) if k}
    is_title = len(last_cells) == 1 and not is_value(cells.iloc[start : start + 1, 0]).all()
    return None if is_title else start  # Below a title, labelled rows end in the diagonal.


def _square(cells: pd.DataFrame, staircase: bool) -> WeightTable:
    """Return a matrix with labels on both sides, one or none. Bare rows count from 0."""
    if staircase and len(cells) == cells.shape[1] and not _is_numeric(cells, 0):
        cells = cells.assign(diagonal=pd.Series("", cells.index, "str"))
    rows, width = cells.shape
    head = (with_corner(cells) if rows == width and not staircase else cells).iloc[0]
    across = rows == width + 1 or (rows == width and _has_labels(head, cells))
    down = width == rows + 1 or (rows == width and across)
    body = cells.iloc[int(across) :, int(down) :]
    columns = head.iloc[int(down) :].tolist() if across else None
    index = cells.iloc[int(across) :, 0].tolist() if down else columns
    values = np.array([cell_numbers(column) for _, column in body.items()]).T
    if not across:
        _refuse_unclear_triangle(values)
    sides = [side for side, used in (("the first row", across), ("the first column", down)) if used]
    labels = f"labels in {' and '.join(sides)}" if sides else "no labels, so vertices count from 0"
    matrix = pd.DataFrame(values, index, columns or index)
    return WeightTable(matrix, (f"Read as a matrix with {labels}.",))


def _has_labels(head: pd.Series[str], cells: pd.DataFrame) -> bool:
    """Whether the first row holds text, or has an empty corner that is not an empty diagonal."""
    if len(head) < 2:
        return False
    return not is_value(head.iloc[1:]).all() or (
        head.iloc[0] != cells.iat[1, 1]
        and (head.iloc[0] == "" or not is_value(head.iloc[:1]).all())
    )


def _refuse_unclear_triangle(values: Floats) -> None:
    above, empty = np.triu_indices(len(values), 1), np.isnan(values)
    if (empty[above].all() or empty.T[above].all()) and len(np.unique(values.diagonal())) > 1:
        raise InputError(
            "The triangle may or may not include its diagonal. Label its rows and its columns."
        )


def cell_numbers(column: pd.Series[str]) -> Floats:
    """Return a column as numbers, with NaN for a blank or a dash."""
    try:
        return np.asarray(pa.array(column).cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        return numbers(column.replace("-", ""))
