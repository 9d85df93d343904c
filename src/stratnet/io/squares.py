"""Find the square in a table whose rows and columns carry the same labels."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stratnet.io.grids import flat
from stratnet.io.labels import is_total
from stratnet.io.tables import NUMBER, TITLES, from_row, top_rows

_FEWEST = 3


@dataclass(frozen=True, slots=True, eq=False)
class Square:
    """A table below its titles and without its rows of totals. Columns count from 0."""

    header: list[str]
    rows: pd.DataFrame
    key: int
    """The column that labels the rows."""
    places: dict[int, str]
    """The columns that are headed by a row's label, each with that label."""
    totals: tuple[int, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def labels(self) -> list[str]:
        return self.rows.iloc[:, self.key].tolist()

    @property
    def beside(self) -> list[int]:
        """The columns that are neither labels nor totals, and have no row."""
        return sorted(set(range(len(self.header))) - {self.key, *self.places, *self.totals})


def labelled_square(cells: pd.DataFrame) -> Square | None:
    """Return the square of a table if most rows' labels, and three at least, head a column.

    Columns may come in any order, and may be spelled as R does: ``X101``, ``V1``, ``Ann.Lee``.
    """
    if len(cells) > 2 * cells.shape[1] + 20:
        return None
    filled = [sum(map(bool, row)) for row in top_rows(cells, TITLES)]
    for start in range(min(TITLES, len(cells) - _FEWEST)):
        if filled[start] < _FEWEST or filled[start] <= max(filled[:start], default=0):
            continue
        table = with_corner(from_row(cells, start)).fillna("")
        header, *top = top_rows(table)
        key = _key(header, top)
        labels = table.iloc[1:, key].tolist()
        places = {k: label for k, label in _places(header, labels).items() if k != key}
        if len(set(places.values())) >= max(_FEWEST, 0.6 * len(labels), 0.8 * len(places)):
            if header[key] == "0" and not (len(labels) > 5 and "0" in places.values()):
                return None  # A bare symmetric matrix starts with the same row and column.
            return _without_totals(Square(header, table.iloc[1:], key, places))
    return None


def with_corner(table: pd.DataFrame) -> pd.DataFrame:
    """Give a header that is one cell short, as R writes it, its empty corner."""
    if pd.isna(table.iat[0, -1]) and table.iloc[1:, -1].notna().all():
        return pd.concat([table.iloc[:1].shift(axis=1).fillna(""), table.iloc[1:]])
    return table


def _key(header: list[str], top: list[list[str]]) -> int:
    """Return the first column, unless more of a later one's first cells are headers."""
    heads = {*header, *(name[1:] for name in header if name.startswith(("X", "V")))} - {""}
    named = [k for k, name in enumerate(header) if not k or not re.fullmatch(NUMBER, name)]
    return max(named, key=lambda k: len(heads.intersection(row[k] for row in top)))


def _places(header: list[str], labels: list[str]) -> dict[int, str]:
    spelled = {f"V{label}": label for label in labels if label.isdecimal()}
    spelled |= {re.sub(r"[^\w.]", ".", re.sub(r"^(?=[\d_])", "X", x)): x for x in labels}
    if len(header) == len(labels) + 1 and not (header[0] and labels[0].isdecimal()):
        prefix = header[1].removesuffix(labels[0])
        spelled |= {prefix + label: label for label in labels if prefix != header[1]}
    spelled |= {label: label for label in labels}
    return {k: spelled[name] for k, name in enumerate(header) if name and name in spelled}


def _without_totals(square: Square) -> Square:
    """Leave out summaries. A label of both a row and a column, like Sum, may be somebody's name."""
    rows, places, labels = square.rows, square.places, pd.Index(square.labels)
    headed = set(np.flatnonzero(is_total(pd.Index(square.header))).tolist()) - {square.key}
    totals, named = headed - set(places), headed & set(places)
    summary = is_total(labels) & ~labels.isin(list(places.values()))
    for k in sorted({*named, max(places)}):
        own = labels == places[k]
        block = rows[~(own | summary)]
        others = block.iloc[:, [j for j in places if j != k and j not in named]]
        if _summarises(block.iloc[:, k], others, named=k in named):
            totals.add(k)
            summary |= own
    if not (totals or summary.any()):
        return square
    kept = {k: label for k, label in places.items() if k not in totals}
    notes = ("Left out the totals.",)
    return replace(square, rows=rows[~summary], places=kept, totals=tuple(totals), notes=notes)


def _summarises(column: pd.Series[str], others: pd.DataFrame, *, named: bool) -> bool:
    """Whether a column adds up the others or, if ``named`` as a summary, is unlike them."""
    if others.empty or (not named and len(others) < 4):
        return named
    codes, distinct = flat(others).factorize()
    if named and not column.isin(distinct).all():
        return True
    values = pd.to_numeric(pd.Series(distinct), errors="coerce").to_numpy(float)[codes]
    sums = np.nansum(values.reshape(-1, len(others)), axis=0)
    stated = pd.to_numeric(column, errors="coerce").to_numpy(float)
    return bool(np.allclose(stated, sums) and (named or sums.max() > np.nanmax(values, initial=0)))
