"""Read prices or returns, one series in each column, as the correlations of the returns."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.checks import check_scale
from stratnet.core.errors import AmbiguousError, InputError
from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.io.labels import is_total, refuse_look_alikes
from stratnet.io.roles import (
    Columns,
    Roles,
    StatedColumns,
    ambiguous,
    any_by_header,
    roles_of,
    stated_columns,
)
from stratnet.io.tables import TableLike, drop_titles, is_value, read_cells, top_rows
from stratnet.io.times import times_of
from stratnet.io.weights import WeightTable, cell_numbers

_TIME_HEADER = re.compile(r"|date\w*|time(stamp)?|day|week|month|year|period|index|unnamed: 0")
_AROUND_NUMBERS = "()-\N{MINUS SIGN}$€£% "
_LONG = ["time", "series", "value"]
_FEWEST = 3
_FLAT = 1e-12


def read_correlations(
    given: TableLike, kind: str, columns: Columns = None, encoding: str | None = None
) -> WeightTable:
    """Return the correlations of returns, or of the log returns of prices."""
    if kind not in ("prices", "returns"):
        raise InputError(f"{option('correlate')} must be 'prices' or 'returns', not {kind!r}.")
    stated = stated_columns(
        columns, ("time", "series", "value", "skip"), repeatable=("value", "skip")
    )
    whole, notes = read_cells(given, encoding=encoding)
    cells = drop_titles(whole)
    if len(cells) <= _FEWEST:
        raise InputError("There are too few rows to correlate. Give one row for each time.")
    if "series" in stated:
        said = roles_of(stated, _header(cells, stated), cells.shape[1])
        cells, stated = _widened(cells, said), {"time": [1]}
        roles = _roles(cells, stated)
    else:
        roles = said = _roles(cells, stated)
    places = roles.places["value"]
    labels = pd.Index([roles.header[k] for k in places] if roles.header else range(len(places)))
    body = cells.iloc[1:] if roles.header else cells
    if (time := roles.one("time")) is not None:
        body = body[~is_total(body.iloc[:, time])]
        body = _in_order(body, time) if kind == "prices" else body
    values = np.column_stack([cell_numbers(body.iloc[:, k]) for k in places])
    values = _returns(values[~np.isnan(values).all(axis=1)], kind, labels)
    for name, series in zip(labels, values.T, strict=True):
        check_scale(f"Series {name!r}", series[~np.isnan(series)])
    if flat := [k for k, series in zip(places, values.T, strict=True) if _is_flat(series)]:
        raise _unusable(cells, roles, stated, flat, "never varies, or is nearly empty")
    matrix = pd.DataFrame(_correlations(values, labels), labels, labels)
    notes = (*notes, said.sentence(), _sentence(values, kind))
    return WeightTable(matrix, notes, "similarities", np.nanstd(values, axis=0, ddof=1))


def _roles(cells: pd.DataFrame, stated: StatedColumns) -> Roles:
    """Return the stated roles. Otherwise a column of times is the time, and the rest are series."""
    width = cells.shape[1]
    header = _header(cells, stated)
    places = dict(roles_of(stated, header, width).places)
    used = {k for each in places.values() for k in each}
    free = [k for k in range(width) if k not in used]
    texts = _text_columns(cells, free)
    if "time" not in places:
        headed = [k for k in free if _headed_as_time(cells, k, header)]
        dated = [k for k in texts if cells.iloc[1:20, k].str.contains(r"\d").all()]
        places["time"] = tuple((dated or headed)[:1])
    rest = tuple(k for k in free if k not in places["time"])
    roles = Roles({"time": places["time"], "value": places.get("value", rest)}, header, width)
    if not roles.places["value"]:
        raise InputError("No column is left to correlate. Give one column for each series.")
    if "value" not in places:
        if wordy := [k for k in rest if k in texts]:
            _ask_if_long(cells, roles, wordy)
            raise _unusable(cells, roles, stated, wordy, "holds text")
        if counters := [k for k in rest if _counts_time(cells, k, header)]:
            raise _unusable(cells, roles, stated, counters, "seems to count rows or times")
    return roles


def _ask_if_long(cells: pd.DataFrame, roles: Roles, wordy: list[int]) -> None:
    """Refuse a table whose times repeat, once for each name in a column of text."""
    time = roles.one("time")
    if time is None or cells.iloc[:, time].is_unique:
        return
    long = [
        replace(roles, places={"time": (time,), "series": (series,), "value": (value,)}).stated()
        for series in wordy
        if not cells.iloc[:, [time, series]].duplicated().any()
        for value in roles.places["value"]
        if value not in wordy
    ]
    if long:
        ways = {f"it is {columns}": {"columns": columns} for columns in long}
        raise ambiguous("Each row seems to hold one series at one time.", top_rows(cells), ways)


def _widened(cells: pd.DataFrame, roles: Roles) -> pd.DataFrame:
    """Return a table with a row for each series at each time as one with a column for each."""
    if any(len(roles.places.get(role, ())) != 1 for role in _LONG):
        raise InputError(f"With series, {option('columns')} needs one time and one value.")
    places = [roles.places[role][0] for role in _LONG]
    long = cells.iloc[int(bool(roles.header)) :, places].fillna("").set_axis(_LONG, axis=1)
    for time, series, _ in long[long.duplicated(["time", "series"])].head(1).to_numpy():
        raise InputError(f"{series!r} has several values at {time!r}. Keep one.")
    refuse_look_alikes(long["series"], "Spell each series in one way.")
    wide = long.pivot(index="time", columns="series", values="value").fillna("")
    wide = wide.loc[long["time"].unique(), long["series"].unique()]
    cells = pd.DataFrame([["", *wide.columns], *wide.itertuples(name=None)], dtype="str")
    cells.attrs["headed"] = True
    return cells


def _header(cells: pd.DataFrame, stated: StatedColumns) -> tuple[str, ...] | None:
    return tuple(top_rows(cells, 1)[0]) if any_by_header(stated) or _is_headed(cells) else None


def _is_headed(cells: pd.DataFrame) -> bool:
    """Whether the first row has words that never recur, or whole numbers above fractions."""
    first, second = cells.iloc[0].fillna(""), cells.iloc[1].fillna("")
    words = ~is_value(first) & (is_value(second) | ~first.str.contains(r"\d")) & (first != "-")
    lone = (not cells.iloc[1:, k].eq(first.iloc[k]).any() for k in np.flatnonzero(words).tolist())
    if cells.attrs.get("headed") or any(lone):
        return True
    names = first.iloc[1:]
    whole = names.str.fullmatch(r"\d+").all() and names.is_unique
    return bool(whole and (first.iloc[0] == "" or not second.iloc[1:].str.isdecimal().any()))


def _text_columns(cells: pd.DataFrame, places: list[int]) -> list[int]:
    sample = cells.iloc[1:20, places].to_numpy(object, na_value="")
    text = ~is_value(pd.Series(sample.ravel(), dtype="str").str.strip(_AROUND_NUMBERS)).to_numpy()
    mostly = text.reshape(sample.shape).mean(axis=0) > 0.5
    return [k for k, is_text in zip(places, mostly, strict=True) if is_text]


def _headed_as_time(cells: pd.DataFrame, place: int, header: tuple[str, ...] | None) -> bool:
    """Whether a header names a time. An ``index`` of fractions that rise and fall is a series."""
    if not header or not _TIME_HEADER.fullmatch(name := header[place].lower()):
        return False
    if name not in ("index", "period") or _text_columns(cells, [place]):
        return True
    values = cell_numbers(cells.iloc[1:, place])
    steps = np.diff(values[np.isfinite(values)])
    return not ((steps % 1 > 0).any() and (steps > 0).any() and (steps < 0).any())


def _counts_time(cells: pd.DataFrame, place: int, header: tuple[str, ...] | None) -> bool:
    """Whether a column is headed as a time, or holds whole numbers that only rise or only fall."""
    if _headed_as_time(cells, place, header):
        return True
    if not all(str(cell).isdecimal() for cell in cells.iloc[1:4, place]):
        return False
    steps = np.diff(cell_numbers(cells.iloc[1:, place]))
    return bool((steps > 0).all() or (steps < 0).all())


def _unusable(
    cells: pd.DataFrame,
    roles: Roles,
    stated: StatedColumns,
    wrong: list[int],
    fault: str,
) -> InputError:
    """Return a refusal whose way forward is to leave out the ``wrong`` columns."""
    places = dict(roles_of(stated, roles.header, roles.width).places)
    if "value" in places:
        places["value"] = tuple(k for k in places["value"] if k not in wrong)
    places["skip"] = (*places.get("skip", ()), *wrong)
    names = some([repr(roles.header[k]) if roles.header else str(k + 1) for k in wrong])
    subject = f"Column {names}" if len(wrong) == 1 else f"Each of the columns {names}"
    way = {"columns": Roles(places, roles.header, roles.width).stated()}
    return ambiguous(
        f"{subject} {fault}. Each series needs a column of its own, with numbers that vary.",
        top_rows(cells),
        {"the other columns are the series": way},
    )


def _in_order(body: pd.DataFrame, time: int) -> pd.DataFrame:
    """Return prices in order of time, forwards or backwards: the correlations are the same."""
    times = body.iloc[:, time].fillna("")
    if times.duplicated().any():
        raise InputError(
            f"The time {times[times.duplicated()].iloc[0]!r} stands twice. Give one row for each "
            "time, and one column for each series."
        )
    readings = _readings(times)
    if not readings or any(
        t.is_monotonic_increasing or t.is_monotonic_decreasing for t in readings
    ):
        return body
    orders = {tuple(reading.argsort().tolist()) for reading in readings}
    if len(orders) > 1:
        raise InputError(
            "The dates are out of order, and may be day or month first. Sort the rows."
        )
    return body.iloc[list(orders.pop())]


def _readings(times: pd.Series[str]) -> list[pd.Index[Any]]:
    """Return the times in each way that all of them can be read."""
    try:
        return [pd.Index(times_of(times))]
    except AmbiguousError:
        return [pd.Index(times_of(times, day_first)) for day_first in (True, False)]
    except InputError:
        return []


def _returns(values: Floats, kind: str, labels: pd.Index[Any]) -> Floats:
    if (infinite := np.isinf(values).any(axis=0)).any():
        raise InputError(
            f"Series {labels[int(infinite.argmax())]!r} has an infinite value. Empty it."
        )
    if kind == "returns":
        return values
    if (wrong := (values <= 0).any(axis=0)).any():
        raise InputError(
            f"Series {labels[int(wrong.argmax())]!r} has a price of zero or less. Empty it, or "
            f"give {option('correlate', 'returns')} if these are returns."
        )
    return np.diff(np.log(values), axis=0)


def _is_flat(series: Floats) -> bool:
    known = series[~np.isnan(series)]
    return len(known) < _FEWEST or bool(np.ptp(known) <= _FLAT * abs(known).max())


def _correlations(values: Floats, labels: pd.Index[Any]) -> Floats:
    """Return Pearson's correlations, each over the rows that both series have."""
    known = (~np.isnan(values)).astype(float)
    z = np.nan_to_num((values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0))
    rows, sums = known.T @ known, z.T @ known
    means = sums / np.maximum(rows, 1)
    squares = (z * z).T @ known - sums * means
    if (unknown := (rows < _FEWEST) | (squares <= _FLAT * rows)).any():
        a, b = (labels[k] for k in np.argwhere(unknown)[0])
        raise InputError(
            f"Series {a!r} and {b!r} share too few rows that vary to be correlated. "
            f"Leave one out with {option('columns', 'skip=COLUMN')}."
        )
    correlations: Floats = ((z.T @ z - sums * means.T) / np.sqrt(squares * squares.T)).clip(-1, 1)
    return (correlations + correlations.T) / 2


def _sentence(values: Floats, kind: str) -> str:
    said = f"Correlated {len(values):,} rows of {'log returns' if kind == 'prices' else 'returns'}."
    if gaps := int(np.isnan(values).sum()):
        said += f" With {count(gaps, 'gap')}, each pair uses the rows that both series have."
    return said
