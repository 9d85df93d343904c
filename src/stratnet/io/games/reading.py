"""From a table's cells to the roles of its columns, and from those to a game's results."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import pandas as pd

from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.options import option, options
from stratnet.io.games.charts import Chart, Scale, parse_chart
from stratnet.io.games.columns import ROLES, STRATEGIES, Layouts, Places, is_complete, is_log
from stratnet.io.games.counts import Counts, parse_counts, parse_rates, square_counts
from stratnet.io.games.headers import heading, result_role
from stratnet.io.games.logs import Log, parse_log
from stratnet.io.games.squares import is_chart, split_square
from stratnet.io.labels import is_total
from stratnet.io.roles import (
    Columns,
    Roles,
    StatedColumns,
    ambiguous,
    any_by_header,
    roles_of,
    stated_columns,
)
from stratnet.io.tables import TITLES, below_titles, drop_titles, is_value, top_rows

Parsed = tuple[Chart | Counts | Log, tuple[str, ...]]
"""A game's results, and notes on how they were found."""

_SAMPLE, _MOST_TRIED, _MOST_SHOWN = 2000, 40, 12
_NEEDED = (
    "A game needs strategy_a and strategy_b with winner, won and lost, or win_rate; or else winner "
    "and loser. Players come as both player_a and player_b"
)


def parse_game(cells: pd.DataFrame, columns: Columns, scale: Scale | None) -> Parsed:
    """Return the results in a table: by its stated columns, else by its header, else as a chart."""
    stated = stated_columns(columns, ROLES)
    start = None if not stated and is_chart(cells) else _header_row(cells)
    if stated:
        return _by_roles(*_stated_roles(cells, stated, start), scale, sure=True)
    if start is not None:
        return _by_roles(cells.iloc[start + 1 :], _guessed_roles(cells.iloc[start:]), scale)
    try:
        square = split_square(cells)
        counts = square_counts(square, scale)
        return counts or parse_chart(square, scale), square.notes
    except InputError:
        if not is_chart(cells):
            table = drop_titles(cells)
            _ask(
                "The header does not say what the columns are.", table, _layouts(table).by_content()
            )
        raise


def _header_row(cells: pd.DataFrame) -> int | None:
    """Return the first row that names a result, and is more than a title."""
    for k, row in enumerate(top_rows(cells, TITLES)):
        results = {*map(result_role, row)} & {"winner", "won", "lost", "win_rate"}
        sides = sum(heading(cell).kind in ("strategy", "player") for cell in row)
        if sum(map(bool, row)) > 1 and (results or sides > 1):
            return k
    return None


def _layouts(table: pd.DataFrame) -> Layouts:
    return Layouts(top_rows(table, 1)[0], table.iloc[:: 1 + len(table) // _SAMPLE])


def _guessed_roles(table: pd.DataFrame) -> Roles:
    layouts = _layouts(table)
    ways = layouts.by_header()
    if len(ways) == 1:
        return _roles(table, ways[0])
    _ask("The columns can be read in several ways.", table, ways)
    _ask("The header lacks the strategies or their results.", table, layouts.by_content())
    raise InputError(f"The header lacks a role. {_NEEDED}. Name them with {option('columns')}.")


def _roles(table: pd.DataFrame, places: Places) -> Roles:
    ordered = {role: (places[role],) for role in ROLES if role in places}
    return Roles(ordered, tuple(top_rows(table, 1)[0]), table.shape[1])


def _ask(cause: str, table: pd.DataFrame, layouts: Iterable[Places]) -> None:
    """Refuse with those of the layouts that can read the first rows, if there are any."""
    ways: dict[str, dict[str, object]] = {}
    headed = _header_row(table) == 0
    for places in islice(layouts, _MOST_TRIED):
        roles = _roles(table, places)
        if not headed:
            roles = replace(roles, header=None)
        reading = ", ".join(f"{role} is column {at[0] + 1}" for role, at in roles.places.items())
        ways |= _working(table.head(_SAMPLE), reading, roles.stated())
    if ways:
        raise ambiguous(cause, top_rows(table), dict(islice(ways.items(), _MOST_SHOWN))) from None


def _working(table: pd.DataFrame, reading: str, columns: str) -> dict[str, dict[str, object]]:
    """Return the keywords that give a reading, with the answers to any further question."""
    try:
        parse_game(table, columns, None)
    except AmbiguousError as error:
        return {f"{reading} ({options(way)})": {"columns": columns} | way for way in error.ways}
    except InputError:
        return {}
    return {reading: {"columns": columns}}


def _stated_roles(
    cells: pd.DataFrame, stated: StatedColumns, start: int | None
) -> tuple[pd.DataFrame, Roles]:
    """Return the rows of results and their roles. The header is the row that has the names."""
    if not is_complete(stated):
        raise InputError(f"{option('columns')} names too few roles. {_NEEDED}.")
    top, width = top_rows(cells, TITLES), cells.shape[1]
    first = below_titles(top)
    if any_by_header(stated):
        for k, row in enumerate(top):
            with suppress(InputError):
                return cells.iloc[k + 1 :], roles_of(stated, row, width)
        roles_of(stated, top[first if start is None else start], width)  # This names the fault.
    roles, rows = roles_of(stated, None, width), cells.iloc[first:]
    if start is not None and _is_headed(cells.iloc[start:], roles):
        return cells.iloc[start + 1 :], replace(roles, header=tuple(top[start]))
    return rows.iloc[int(_is_headed(rows, roles)) :], roles


def _is_headed(rows: pd.DataFrame, roles: Roles) -> bool:
    """Whether the first row has text in place of a number or, in a log, no known strategy."""
    counted = [roles.places[r][0] for r in ("won", "lost", "win_rate") if r in roles.places]
    if counted and not is_log(roles.places):
        return not is_value(rows.iloc[0, counted].astype("str").str.rstrip("% ")).all()
    sides = STRATEGIES if "strategy_a" in roles.places else ("winner", "loser")
    names = rows.iloc[:, [roles.places[role][0] for role in sides]]
    return not names.iloc[1:].isin(list(names.iloc[0])).any(axis=None)


def _by_roles(body: pd.DataFrame, roles: Roles, scale: Scale | None, sure: bool = False) -> Parsed:
    if scale and "win_rate" not in roles.places:
        raise InputError("A scale is only for a chart or for win rates. Leave it out.")
    notes = [roles.sentence()]
    body = body.set_axis(range(1, len(body) + 1))
    totals = _totals(body, roles)
    if totals.any():
        notes.append(f"Rows that sum up others were left out: {totals.sum():,}.")
        body = body[~totals]
    rows = pd.DataFrame({role: body.iloc[:, k].fillna("") for role, (k,) in roles.places.items()})
    if is_log(roles.places):
        return parse_log(rows, roles, top_rows(body), sure), tuple(notes)
    return parse_rates(rows, scale) if "win_rate" in rows else parse_counts(rows), tuple(notes)


def _totals(body: pd.DataFrame, roles: Roles) -> pd.Series[bool]:
    """Mark the rows of counts that say ``Total`` or the like, in a column where others do not."""
    found = pd.Series(False, body.index)
    if not is_log(roles.places):
        for _, column in body.items():
            if not (marked := is_total(column)).all():
                found |= marked
    return found
