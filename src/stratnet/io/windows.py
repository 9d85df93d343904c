"""Cut a log into windows of time, which then serve as its waves."""

from __future__ import annotations

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stratnet.core.arrays import Bools, Ints
from stratnet.core.errors import InputError, LimitError
from stratnet.core.options import option
from stratnet.core.prose import count
from stratnet.io.source import MOST, Layer, Source

Span: TypeAlias = str | float | timedelta
"""``30d``, ``2w``, ``6h`` or ``3mo``, or a number in the units of a log's times."""
Times: TypeAlias = NDArray[Any]

MOST_WINDOWS = 500
_WHOLE = 0.9
"""A window at either end is whole with this part of its span, or of its neighbour's contacts."""
_SECONDS = {
    "s|secs?|seconds?": 1,
    "mins?|minutes?": 60,
    "h|hours?": 3600,
    "d|days?": 86_400,
    "w|weeks?": 604_800,
}
_MONTHS = {"mo|months?": 1, "q|quarters?": 3, "y|years?": 12}
_UNIX = {"seconds": 1e6, "milliseconds": 1e3, "microseconds": 1.0, "nanoseconds": 1e-3}
"""The microseconds in each unit of Unix time."""


def in_windows(source: Source, window: Span) -> Source:
    """Return a log with a wave for each window. An actor is absent until its first contact."""
    if source.waves or any(layer.times is None for layer in source.layers.values()):
        fault = "already has waves" if source.waves else "has no times"
        raise InputError(
            f"{option('window')} cuts a log, and this {fault}. Leave it out, or name a column of "
            f"times, as in {option('columns', 'source=1,target=2,time=3')}."
        )
    span, notes = _span(window), list[str]()
    logs = _contacts(source.layers, notes)
    times = np.concatenate([np.asarray(log.times) for log in logs.values()])
    if not len(times):
        raise InputError("No contact has a time, so there are no windows. Fill in the times.")
    times = _in_units_of(span, times, window, notes)
    edges = _whole_windows(_edges(times.min(), times.max(), span, window), times, notes)
    names = _names(edges[:-1])
    if len(names) * len(source.actors) > MOST["ties"]:
        raise LimitError(f"{len(names)} windows are too many for these actors. Use longer ones.")
    notes.insert(
        0,
        f"A log of {count(len(times), 'contact')} was cut into {count(len(names), 'window')} of "
        f"{window}, from {_shown(edges[0])} up to {_shown(edges[-1])}.",
    )
    starts = np.cumsum([len(log.values) for log in logs.values()])[:-1]
    places = np.split(np.searchsorted(edges, times, side="right") - 1, starts)
    layers, absent, relations = {}, {}, {}
    joined = _first_windows(list(logs.values()), places, len(source.actors))
    for (relation, log), place in zip(logs.items(), places, strict=True):
        relations[relation] = tuple(f"{relation} {n}" if len(logs) > 1 else n for n in names)
        order = np.argsort(place, kind="stable")
        rows = np.split(order, np.searchsorted(place[order], np.arange(len(edges))))[1:-1]
        for k, name in enumerate(relations[relation]):
            layers[name], absent[name] = log.take(rows[k]), joined > k
    return replace(
        source,
        layers=layers,
        origin=replace(source.origin, notes=(*source.origin.notes, *notes)),
        default_layer=None,
        waves=tuple(layers),
        relations=relations if len(logs) > 1 else {},
        absent=absent,
    )


def _span(window: Span) -> float | np.timedelta64:
    """Return a plain number, a number of microseconds or a number of calendar months."""
    text = f"{window.total_seconds()}s" if isinstance(window, timedelta) else str(window)
    if found := re.fullmatch(r"(\d*\.?\d+(?:e\+?\d+)?)? ?([a-z]*)", text.strip().lower()):
        number, unit = float(found[1] or 1), found[2]
        if found[1] and not unit and 0 < number < np.inf:
            return number
        for pattern, seconds in _SECONDS.items():
            if re.fullmatch(pattern, unit) and 1e-6 <= number * seconds < 1e11:
                return np.timedelta64(round(number * seconds * 1e6), "us")
        for pattern, months in _MONTHS.items():
            if re.fullmatch(pattern, unit) and number.is_integer() and 0 < number < 1e4:
                return np.timedelta64(int(number * months), "M")
    raise InputError(
        f"{option('window')} takes a span such as 15min, 6h, 30d, 2w, 3mo or 1y, or a number above "
        f"0 in the units of the times, not {window!r}."
    )


def _contacts(layers: dict[str, Layer], notes: list[str]) -> dict[str, Layer]:
    """Return the rows that have a time and two different ends."""
    kept, loops, undated = {}, 0, 0
    for name, log in layers.items():
        own, blank = log.senders == log.receivers, pd.isna(np.asarray(log.times))
        kept[name] = log.take(~own & ~blank)
        loops, undated = loops + int(own.sum()), undated + int((blank & ~own).sum())
    if loops:
        notes.append(f"Dropped {count(loops, 'loop')}.")
    if undated:
        notes.append(f"Left out {count(undated, 'contact')} with no time.")
    return kept


def _in_units_of(span: Any, times: Times, window: Span, notes: list[str]) -> Times:
    """Return numbers for a plain span, and dates for one with a unit."""
    dated = times.dtype.kind == "M"
    if isinstance(span, float) and dated:
        example = option("window", f"{span:g}d")
        raise InputError(f"The times are dates, so the window needs a unit, as in {example}.")
    if isinstance(span, float) or dated:
        return times
    for unit, microseconds in _UNIX.items():
        if 3e14 < np.median(times) * microseconds < 4e15:  # From 1979 to 2096.
            notes.append(f"The times were read as Unix {unit}, in UTC.")
            return (times * microseconds).clip(-1e18, 1e18).round().astype("datetime64[us]")
    raise InputError(
        f"The times run from {_shown(times.min())} to {_shown(times.max())}, which are neither "
        f"dates nor Unix times. In place of {window}, give {option('window')} a plain number in "
        "their units."
    )


def _edges(first: Any, last: Any, span: Any, window: Span) -> Times:
    """Return where windows start, and where the last ends. Months keep to the calendar."""
    start, end = first, last
    if isinstance(span, np.timedelta64) and span.dtype == "timedelta64[M]":
        start, end = first.astype("datetime64[M]"), last.astype("datetime64[M]")
        if not 12 % (months := int(span.astype(int))):
            start -= start.astype(int) % months
    if not (number := np.floor((end - start) / span) + 1) <= MOST_WINDOWS:
        unit = ", or a unit as in 30d" if isinstance(span, float) and first > 3e8 else ""
        raise LimitError(
            f"The log runs from {_shown(first)} to {_shown(last)}. That is {number:,.0f} windows "
            f"of {window}, and the limit is {MOST_WINDOWS}. Give {option('window')} a longer "
            f"span{unit}."
        )
    with np.errstate(over="ignore"):  # The spare edge after a vast window is dropped.
        edges: Times = (start + np.arange(int(number) + 2) * span).astype(first.dtype)
    return edges[: np.searchsorted(edges, last, side="right") + 1]


def _whole_windows(edges: Times, times: Times, notes: list[str]) -> Times:
    """Leave out a window at either end that is thin because the log covers only part of it."""
    contacts = np.bincount(np.searchsorted(edges, times, side="right") - 1)
    covered = np.diff(edges.clip(times.min(), times.max() + _step(times))) / np.diff(edges)
    keep: Bools = np.ones(len(contacts), bool)
    for end, at, beside in ("last", -1, -2), ("first", 0, 1):
        if keep.sum() > 1 and covered[at] < _WHOLE and contacts[at] < _WHOLE * contacts[beside]:
            keep[at] = False
            notes.append(
                f"The log covers {covered[at]:.0%} of its {end} window, so that window's "
                f"{count(int(contacts[at]), 'contact')} had to be left out."
            )
    return np.asarray(edges[np.append(keep, False) | np.append(False, keep)])


def _step(times: Times) -> Any:
    """Return how long a stamp lasts: a day for bare dates, and 1 for whole numbers."""
    if times.dtype.kind == "M":
        return np.timedelta64(int((times == times.astype("datetime64[D]")).all()), "D")
    return float((times == times.round()).all())


def _first_windows(logs: list[Layer], places: list[Ints], actors: int) -> Ints:
    """Return the window of each actor's first contact. A roster's isolates are always present."""
    first = np.full(actors, MOST_WINDOWS + 1)
    for log, place in zip(logs, places, strict=True):
        np.minimum.at(first, log.senders, place)
        np.minimum.at(first, log.receivers, place)
    first[first > MOST_WINDOWS] = 0
    return np.where(first <= np.sort(first)[:3].max(), 0, first)  # A network needs three actors.


def _names(starts: Times) -> list[str]:
    """Name windows by the day on which they start, if that tells them apart, or else from 1."""
    if starts.dtype.kind == "M":
        days = np.datetime_as_string(starts, "D").tolist()
        if len(set(days)) == len(days):
            return list(days)
    return [str(k + 1) for k in range(len(starts))]


def _shown(time: Any) -> str:
    if isinstance(time, np.datetime64):
        return str(time.astype("datetime64[s]")).replace("T", " ").removesuffix(" 00:00:00")
    return f"{time:.15g}"
