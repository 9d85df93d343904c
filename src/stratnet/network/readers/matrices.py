"""Text matrices: bare, stacked, or labelled. Rows send."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.errors import InputError
from stratnet.core.prose import some
from stratnet.core.tables import drop_titles, from_row, is_value, numbers
from stratnet.network.building import Layer, Source
from stratnet.network.convert import of_labelled, of_matrix

_SURVEY_CODES = {9, 10, 11}


def looks_like_matrix(cells: pd.DataFrame) -> bool:
    """Whether a table without an edge list's header is laid out as a matrix."""
    table = _below_titles(cells)
    rows, width = table.shape
    if width < 3 or (width < 5 and rows > width + 1):
        return False
    if _labelled(table):
        return True
    if not is_value(_flat(table.iloc[1:20, 1:])).all():
        return False
    if width < 5 and table.iloc[1:, 0].nunique() > 1 and not is_value(table.iloc[1:, 0]).all():
        return False
    if width >= 5:
        return True
    if rows < width or (rows > width and not table.iloc[0].is_unique):
        return False
    if is_value(_flat(table)).all() and np.nan_to_num(np.diag(_values(table)[-width:])).any():
        ids = _values(table.iloc[:, :2])
        if (ids == ids.round()).all() and ids.max() > 1:
            raise InputError("This could be a matrix or an edge list. Say which with --format.")
    return bool(is_value(table.iloc[0]).all() or rows > width)


def read_matrix(cells: pd.DataFrame) -> Source:
    """Return a matrix's layers. Blanks are unknown, unless the sheet marks only its ties."""
    table = _below_titles(cells)
    if pd.isna(table.iloc[0, -1]) and table.iloc[1:, -1].notna().all():
        table = pd.concat([table.iloc[:1].shift(axis=1).fillna(""), table.iloc[1:]])
    rows, width = table.shape
    if (short := table.isna().any(axis=1) & table.iloc[:, 1:].notna().any(axis=1)).any():
        raise InputError(
            f"The matrix's rows differ in length (see row {int(short.argmax()) + 1}). "
            "Give every row the same number of cells."
        )
    table = table.fillna("")
    if _labelled(table):
        return of_labelled(_ties(table.iloc[1:, 1:]), table.iloc[1:, 0], table.iloc[0, 1:])
    if rows == width + 1 and table.iloc[0].is_unique:
        return of_matrix(_ties(table.iloc[1:]), table.iloc[0])
    if width == rows + 1 and table.iloc[:, 0].is_unique:
        return of_matrix(_ties(table.iloc[:, 1:]), table.iloc[:, 0])
    if rows % width:
        raise InputError(
            f"A matrix must be square, or a stack of squares, and this is {rows} by {width}. "
            "For an edge list, head the columns 'source' and 'target'."
        )
    stack = np.split(_ties(table), rows // width)
    layers = {str(k): Layer.of_matrix(matrix) for k, matrix in enumerate(stack, 1)}
    return replace(of_matrix(stack[0]), layers=layers)


def _below_titles(cells: pd.DataFrame) -> pd.DataFrame:
    """Skip titles, also those that hold the separator and so fill several cells."""
    table = drop_titles(cells)
    for start in range(min(6, len(table) - 3)):
        if len(table) - start <= table.shape[1] and _labelled(part := from_row(table, start)):
            return part
    return table


def _labelled(table: pd.DataFrame) -> bool:
    """Whether the first row and the first column hold much the same labels."""
    across, down = table.iloc[0].dropna(), table.iloc[1:, 0]
    shared = set(across.iloc[-len(down) :]) & set(down) - {""}
    if len(shared) < max(3, 0.6 * len(down)) or across.iloc[1:].nunique() < 0.8 * (len(across) - 1):
        return False
    return across.iloc[0] != "0" or (shared == set(down) and len(down) > 5 and "0" in shared)


def _flat(table: pd.DataFrame) -> pd.Series[str]:
    return pd.Series(table.to_numpy().ravel(), dtype="str")


def _values(table: pd.DataFrame) -> Floats:
    return numbers(_flat(table)).reshape(table.shape)


def _ties(table: pd.DataFrame) -> Floats:
    values = _values(table.replace("-", ""))
    apart = np.arange(len(values))[:, None] % values.shape[1] != np.arange(values.shape[1])
    found = set(np.unique(values[apart & ~np.isnan(values)]).tolist())
    if found & _SURVEY_CODES and found <= _SURVEY_CODES | {0, 1}:
        codes = some([f"{code:g}" for code in sorted(found & _SURVEY_CODES)])
        raise InputError(
            f"This 0/1 matrix also holds {codes}, which surveys use for missing or fixed "
            "pairs. Replace each with NA, 0 or 1."
        )
    if 0 not in found:
        values[(table == "").to_numpy()] = 0
    return values
