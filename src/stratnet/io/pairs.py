"""A long table, with one pair of vertices and its value in each row, as a matrix."""

from __future__ import annotations

from itertools import combinations

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.io.labels import refuse_look_alikes
from stratnet.io.roles import Roles, StatedColumns, ambiguous, any_by_header, roles_of
from stratnet.io.tables import is_value, numbers, top_rows

ROLES = ("source", "target", "value")
_WIDEST = 20


def pair_columns(cells: pd.DataFrame) -> list[tuple[int, int]]:
    """Return each two columns that name the same vertices, and about every pair of them once."""
    if cells.shape[1] > _WIDEST:
        return []
    rows = len(cells) - 1
    found = (column.iloc[1:].unique() for _, column in cells.items())
    names = {k: set(each) for k, each in enumerate(found) if len(each) ** 2 <= 4 * rows}
    return [
        (a, b)
        for a, b in combinations(names, 2)
        if len(names[a] & names[b]) >= max(2, len(names[a] | names[b]) / 2)
        and rows <= len(names[a] | names[b]) ** 2
    ]


def pair_roles(cells: pd.DataFrame, stated: StatedColumns) -> Roles:
    """Return the stated roles, with the others filled in if they can be in only one way."""
    first, width = top_rows(cells, 1)[0], cells.shape[1]
    given = roles_of(stated, first, width).places
    fits = [dict(given)] if len(given) == len(ROLES) else _completions(cells, dict(given))
    ways = [
        Roles(places, tuple(first) if _is_headed(cells, places, stated) else None, width)
        for places in fits
    ]
    if not ways:
        example = option("columns", "source=1,target=2,value=3")
        raise InputError(f"The pairs and their values were not found. Name them, as in {example}.")
    if len(ways) > 1:
        readings = {f"it is {roles.stated()}": {"columns": roles.stated()} for roles in ways}
        raise ambiguous("Several columns may hold the pairs' values.", top_rows(cells), readings)
    return ways[0]


def _completions(
    cells: pd.DataFrame, given: dict[str, tuple[int, ...]]
) -> list[dict[str, tuple[int, ...]]]:
    named = [given[role][0] for role in ("source", "target") if role in given]
    ends = [tuple(named)] if len(named) == 2 else pair_columns(cells)
    values = given.get("value") or [k for k in range(cells.shape[1]) if _measures(cells.iloc[:, k])]
    return [
        {"source": (a,), "target": (b,), "value": (value,)}
        for a, b in ends
        for value in values
        if set(named) <= {a, b} and value not in (a, b)
    ]


def _measures(column: pd.Series[str]) -> bool:
    """Whether a column holds numbers, other than the rows' own under no header."""
    body = column.iloc[1:1000]
    counts = any(body.tolist() == list(map(str, range(k, k + len(body)))) for k in (0, 1))
    numeric = body.str.contains(r"\d") & is_value(body)
    return numeric.mean() > 0.5 and not (counts and column.iloc[0] in ("", "Unnamed: 0"))


def _is_headed(
    cells: pd.DataFrame, places: dict[str, tuple[int, ...]], stated: StatedColumns
) -> bool:
    """Whether the first row is a header: it was named, has no value, or has no known vertex."""
    if any_by_header(stated):
        return True
    ends = cells.iloc[:, [*places["source"], *places["target"]]]
    known = any(ends.iloc[1:].eq(name).any(axis=None) for name in ends.iloc[0])
    return not (known and is_value(cells.iloc[:1, places["value"][0]]).all())


def pair_matrix(cells: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """Return the matrix of a long table. A pair that is listed one way round holds both ways."""
    body = cells.iloc[1:] if roles.header else cells
    source, target, value = (body.iloc[:, roles.places[role][0]] for role in ROLES)
    codes, labels = pd.concat([source, target]).fillna("").factorize(sort=True)
    if "" in labels:
        raise InputError("A row lacks one of its two vertices. Fill it in, or delete the row.")
    refuse_look_alikes(labels, "Spell each vertex in one way.")
    if len(labels) * (len(labels) - 1) > 4 * len(body):
        raise InputError(
            f"{len(body):,} rows hold too few of the pairs of {len(labels):,} vertices. "
            "The filter needs a value for every pair."
        )
    (i, j), values = codes.reshape(2, -1), numbers(value)
    matrix = np.full((len(labels), len(labels)), np.nan)
    matrix[i, j] = values
    if (clash := (matrix[i, j] != values) & ~np.isnan(values)).any():
        row = clash.argmax()
        raise InputError(
            f"The pair {labels[i[row]]!r}, {labels[j[row]]!r} has several values. "
            "Keep the rows of one time, group or measure."
        )
    return pd.DataFrame(np.where(np.isnan(matrix), matrix.T, matrix), labels, labels)
