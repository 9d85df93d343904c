"""The actors file: a roster, labels for a bare matrix, and attributes."""

from __future__ import annotations

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.io.grids import among, joined_cells
from stratnet.io.labels import is_total
from stratnet.io.source import Source
from stratnet.io.tables import (
    BLANKS,
    ID_HEADERS,
    NUMBER,
    TITLES,
    TableLike,
    drop_titles,
    from_row,
    naming,
    read_content,
    top_rows,
)


def read_actors(given: TableLike, source: Source, encoding: str | None = None) -> pd.DataFrame:
    """Return attributes indexed by label, from the column that best matches the network's ids."""
    with naming(given):
        content = read_content(given, encoding)
        cells = content.table(spaces=False, headers=ID_HEADERS)
        if (
            source.labelled
            and cells.shape[1] == 1
            and not among(cells[0], source.actors.index).any()
        ):
            cells = content.table(headers=ID_HEADERS)
        return _actors(_from_header(cells).fillna(""), source)


def _actors(cells: pd.DataFrame, source: Source) -> pd.DataFrame:
    known = source.actors.index
    key, labels = _labels(cells, source)
    groups = _groups(cells, source)
    bare = not source.labelled and cells.shape[1] == 1 and len(cells) == len(known)
    listed = labels.iloc[0] in known or labels.str.isdigit().all()
    names = top_rows(cells, 1)[0]
    if listed or (bare and names[0].lower() not in ID_HEADERS):
        names = [""] * len(names)
    else:
        cells, labels = cells.iloc[1:], labels.iloc[1:]
    names = [name or f"column{k}" for k, name in enumerate(names, 1)]
    if len(set(names)) < len(names):
        raise InputError("Two columns share a name. Give each its own.")
    if (cells.iloc[:, key] == "").any():
        raise InputError(f"A row has no id in column {key + 1}. Fill it in, or remove it.")
    no_actor = (is_total(labels) | (labels == "```").to_numpy()) & ~among(labels, known)
    if no_actor.any() and (source.labelled or len(labels) != len(known)):
        stray = labels[no_actor].iloc[0]
        raise InputError(f"The row {stray!r} does not seem to be an actor. Remove it.")
    kept = {name: attribute(cells.iloc[:, k]) for k, name in enumerate(names) if k != key}
    if source.groups and groups is not None:
        kept[source.groups] = groups
    return pd.DataFrame(kept, cells.index).set_axis(pd.Index(labels).rename(None))


def _from_header(cells: pd.DataFrame) -> pd.DataFrame:
    for k, row in enumerate(top_rows(cells, TITLES)):
        if any(cell.lower() in ID_HEADERS for cell in row):
            return from_row(cells, k)
    return drop_titles(cells)


def _labels(cells: pd.DataFrame, source: Source) -> tuple[int, pd.Series[str]]:
    """Return the column of ids and its labels, which are ``group:id`` where ids restart."""
    names = [name.lower() for name in top_rows(cells, 1)[0]]
    if not source.labelled:
        has_row_names = len(names) > 1 and not names[0] and names[1] in ID_HEADERS
        return int(has_row_names), cells.iloc[:, int(has_row_names)]
    found = [(k, cells.iloc[:, k]) for k in range(len(names))]
    if (group := _groups(cells, source)) is not None:
        found += [(k, group + ":" + column) for k, column in found]
    known = source.actors.index
    return max(found, key=lambda each: (among(known, each[1]).sum(), names[each[0]] in ID_HEADERS))


def _groups(cells: pd.DataFrame, source: Source) -> pd.Series[str] | None:
    """Return each row's group, if the table has the columns that the network's groups came from."""
    names, wanted = [name.lower() for name in top_rows(cells, 1)[0]], (source.groups or "").lower()
    parts = [wanted] if wanted in names else wanted.split(":")
    if not wanted or not set(parts) <= set(names):
        return None
    return joined_cells(cells.iloc[:, [names.index(part) for part in parts]], ":")


def attribute(column: pd.Series[str]) -> pd.Series[str]:
    """Keep values as text. Among numbers, NA is a blank and a comma is a decimal point."""
    blank = column.str.lower().isin(BLANKS)
    if column[~blank].str.fullmatch(NUMBER).all():
        return column.mask(blank).str.replace(",", ".")
    return column.mask(column.isin(["", "NA", "N/A", "#N/A"]))
