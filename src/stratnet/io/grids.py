"""Grids of text cells. They are worked on as one long column, so that width costs little."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stratnet.core.arrays import Bools, Ints
from stratnet.io.files import check_shape
from stratnet.io.labels import unified
from stratnet.io.spelling import FORMULA

TEXT = pa.large_string()


def shown(value: object) -> str:
    """Return a value as a sheet shows it: the number 7.0 is ``7``, and the text ``007`` stays."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def columns_of(rows: Any, size: int) -> list[Any]:
    """Return the columns of an Arrow list of rows, from ``size`` bytes. Short rows get nulls."""
    offsets = rows.offsets.to_numpy()
    starts, widths = offsets[:-1], np.diff(offsets)
    check_shape(len(rows), width := int(widths.max(initial=0)), size)
    return [rows.values.take(pa.array(starts + k, mask=widths <= k)) for k in range(width)]


def grid(columns: list[Any]) -> pd.DataFrame:
    """Return Arrow columns of text as trimmed, unified cells, without empty rows or columns."""
    if not columns:
        return pd.DataFrame()
    height = len(columns[0])
    cells = unified(pc.utf8_trim_whitespace(joined(columns)))
    if pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, f"^'({FORMULA})", r"\1")
    filled = pc.not_equal(cells, "").fill_null(False).to_numpy().reshape(len(columns), height)
    down, across = filled.any(axis=0), filled.any(axis=1)
    if not (down.all() and across.all()) and not _is_bare_square(cells, down, across):
        cells = cells.filter(np.outer(across, down).ravel())
        height = int(down.sum())
    if not height:
        return pd.DataFrame()
    whole = pd.array(cells, dtype="str")
    parts = (whole[start : start + height] for start in range(0, len(whole), height))
    return pd.DataFrame(dict(enumerate(parts)), copy=False)


def _is_bare_square(cells: Any, down: Any, across: Any) -> bool:
    """Whether empty lines are actors: in a square of ticks, or as rows among zeros and ones."""
    if len(down) != len(across) or len(down) < 3 or cells.null_count:
        return False
    found = set(cells.unique().to_pylist()) - {""}
    return found in ({"1"}, {"x"}, {"X"}) or (across.all() and found == {"0", "1"})


def flat(table: pd.DataFrame) -> pd.Series[str]:
    """Return every cell, column after column."""
    cells = joined([pa.array(column.array) for _, column in table.items()])
    return pd.Series(pd.array(cells, dtype="str"))


def joined_cells(table: pd.DataFrame, between: str) -> pd.Series[str]:
    """Return each row's cells as one text."""
    return reduce(lambda left, right: left + between + right, (each for _, each in table.items()))


def among(cells: pd.Series[str] | pd.Index[str], others: pd.Series[str] | pd.Index[str]) -> Bools:
    """Return ``cells.isin(others)``, which pandas works out by a Python loop over ``others``."""
    texts, known = (joined([pa.array(each.array, TEXT)]) for each in (cells, others))
    return np.array(pc.is_in(texts, known.combine_chunks()), bool)


def places_among(cells: pd.Series[str], labels: pd.Index[str]) -> Ints:
    """Return ``labels.get_indexer(cells)``, without making a Python string of each cell."""
    texts, known = (joined([pa.array(each.array, TEXT)]) for each in (cells, labels))
    return np.array(pc.index_in(texts, known.combine_chunks()).fill_null(-1), np.int64)


def joined(columns: Iterable[Any]) -> Any:
    """Return Arrow columns of text end to end."""
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    return pa.chunked_array(chunks, TEXT)
