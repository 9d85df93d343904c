"""Edge lists: one tie a row."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.prose import count, some
from stratnet.core.tables import NUMBER, drop_titles, from_row, is_value, numbers
from stratnet.network.building import Layer, Source
from stratnet.network.convert import edge_columns, of_edges
from stratnet.network.network import Origin

_LAYERS = ("layer", "relation", "wave")
_COUNTER = r"(\D+?)[ _.]*\d+"


def header_row(cells: pd.DataFrame) -> int | None:
    """Return the first row that names a sender and a receiver column, if one near the top does."""
    for k, row in enumerate(cells.head(20).fillna("").to_numpy().tolist()):
        if None not in edge_columns(row)[:2]:
            return k
    return None


def read_edges(cells: pd.DataFrame) -> Source:
    """Return the ties of a table with a sender, a receiver and perhaps a value and a layer."""
    start = header_row(cells)
    table = drop_titles(cells) if start is None else from_row(cells, start)
    skipped = len(cells) - len(table)
    notes = [f"Skipped {count(skipped, 'line')} above the table."] if skipped else []
    if table.shape[1] < 2:
        raise InputError("There is only one column. Give each tie a sender and a receiver.")
    lone = table.iloc[:, 0][table.iloc[:, 1].isna()]
    if len(odd := lone[lone.str.contains(r"[\s,;|`]")]):
        raise InputError(
            f"The line {odd.iloc[0]!r} lacks the separator. Add it, or remove the line."
        )
    table, names = table.fillna(""), [""] * table.shape[1]
    if start is not None or _has_header(table):
        names, table = table.iloc[0].tolist(), table.iloc[1:]
        table = table[(table.iloc[:, 0] != names[0]) | (table.iloc[:, 1] != names[1])]
    sender, receiver, value = edge_columns(names)
    if sender is None or receiver is None:
        if receiver == 0 or sender == 1 or value in (0, 1):
            raise InputError("A sender or receiver column is missing. Head them 'source,target'.")
        sender, receiver = 0, 1
        _refuse_nominations(table, names)
    layer = next((k for k, name in enumerate(names) if name.lower() in _LAYERS), None)
    if value is None:
        others = [k for k in range(max(sender, receiver) + 1, len(names)) if k != layer]
        value = _value_column(table, names, others)
        if value is not None:
            notes.append(f"Tie values came from column {value + 1}.")
    values = np.ones(len(table)) if value is None else numbers(table.iloc[:, value])
    if value is not None and (stray := (table.iloc[:, receiver] == "") & (values > 0)).any():
        raise InputError(
            f"The row of {table.iloc[int(stray.argmax()), sender]!r} has a value but no receiver. "
            "Complete or remove it."
        )
    source = of_edges(table.iloc[:, sender], table.iloc[:, receiver], values)
    if layer is not None and source.layers["1"].values.size:
        kinds = table.iloc[:, layer][table.iloc[:, receiver] != ""]
        source = replace(source, layers=_split(source.layers["1"], kinds))
    return replace(source, origin=Origin(notes=tuple(notes)))


def _has_header(table: pd.DataFrame) -> bool:
    """Whether a first row without the usual column names is a header all the same."""
    first, rest = table.iloc[0], table.iloc[1:]
    if rest.empty or first.iloc[:2].str.fullmatch(NUMBER).all():
        return False
    if rest.iloc[:, :2].isin(first.iloc[:2].tolist()).any(axis=None):
        return False
    for name, column in zip(first, rest.head(1000).T.to_numpy(), strict=True):
        filled = [cell for cell in column if cell]
        if filled and not re.fullmatch(NUMBER, name) and is_value(pd.Series(filled)).all():
            return True
    if len(first) > 2 and re.fullmatch(NUMBER, first.iloc[2]):
        return False
    if any(place is not None for place in edge_columns(first.tolist())):
        return True
    _refuse_nominations(rest, first.tolist())
    raise InputError(
        f"The first row ({some(first.tolist())}) could be a header or a tie. "
        "Head the sender and receiver columns 'source' and 'target'."
    )


def _refuse_nominations(table: pd.DataFrame, names: list[str]) -> None:
    """Refuse rows that list several receivers, whose later ones would be lost."""
    stems = [found[1] for name in names[1:] if (found := re.fullmatch(_COUNTER, name))]
    several = len(set(stems)) < len(stems)
    if table.shape[1] > 2 and table.iloc[:, 0].is_unique:
        third = table.iloc[:, 2][table.iloc[:, 2] != ""]
        named = third.isin(table.iloc[:, 0]).mean() > 0.5
        several |= bool(named and (table.shape[1] > 3 or not is_value(third).all()))
    if several:
        raise InputError(
            "Each row seems to list several nominations, which cannot be read. "
            "Give one tie a row, under the header 'source,target'."
        )


def _value_column(table: pd.DataFrame, names: list[str], others: list[int]) -> int | None:
    """Return the column of values when no name marks it: the one that is mostly numbers."""
    samples = {k: table.iloc[:, k][table.iloc[:, k] != ""].head(1000) for k in others}
    numeric = [k for k, sample in samples.items() if is_value(sample).mean() > 0.5]
    if len(numeric) > 1 and (any(names) or len(names) > 4):
        raise InputError(
            f"Columns {some([names[k] or k + 1 for k in numeric])} could each hold the ties' "
            "values. Head one 'weight' or remove them; for a matrix, pass --format matrix."
        )
    return numeric[0] if numeric else None


def _split(ties: Layer, kinds: pd.Series[str]) -> dict[str, Layer]:
    codes, names = kinds.factorize(sort=True)
    return {
        name: Layer(ties.senders[codes == k], ties.receivers[codes == k], ties.values[codes == k])
        for k, name in enumerate(names)
    }
