"""Logs of contacts: ``source, target, time`` in order of time, with actors by position."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stratnet.core.arrays import Ints
from stratnet.io.source import Layer


def log_of(layers: Sequence[Layer], undirected: bool) -> pd.DataFrame:
    """Return the contacts of some layers. A mutual contact is listed in both directions."""
    parts = []
    for ties in layers:
        parts.append(_contacts(ties.senders, ties.receivers, ties.times))
        if undirected or ties.mutual:
            parts.append(_contacts(ties.receivers, ties.senders, ties.times))
    return _in_order(pd.concat(parts, ignore_index=True))


def log_among(log: pd.DataFrame, rows: Ints, actors: int) -> pd.DataFrame:
    """Return the contacts among the actors in ``rows``, who are numbered in that order."""
    place = np.full(actors, -1)
    place[rows] = np.arange(len(rows))
    moved = _contacts(place[log["source"]], place[log["target"]], log["time"])
    return _in_order(moved[(moved["source"] >= 0) & (moved["target"] >= 0)])


def frequent(log: pd.DataFrame, least: int) -> pd.DataFrame:
    """Return the contacts of the pairs that have at least so many."""
    contacts = log.groupby(["source", "target"], sort=False)["source"].transform("size")
    return log[contacts >= least].reset_index(drop=True)


def pooled_log(logs: Sequence[pd.DataFrame | None], sizes: Sequence[int]) -> pd.DataFrame | None:
    """Return the log of networks side by side, if each has one and their times are of one kind."""
    starts = np.cumsum([0, *sizes[:-1]])
    parts = [
        _contacts(log["source"] + start, log["target"] + start, log["time"])
        for log, start in zip(logs, starts, strict=True)
        if log is not None
    ]
    if len(parts) < len(logs) or len({part["time"].dtype.kind == "M" for part in parts}) > 1:
        return None
    return _in_order(pd.concat(parts, ignore_index=True))


def _contacts(senders: object, receivers: object, times: object) -> pd.DataFrame:
    ends = {"source": np.asarray(senders, np.int32), "target": np.asarray(receivers, np.int32)}
    return pd.DataFrame({**ends, "time": np.asarray(times)}, copy=False)


def _in_order(log: pd.DataFrame) -> pd.DataFrame:
    """Sort by time, with blanks last. Simultaneous contacts go by actor, not by row."""
    times = log["time"].to_numpy()
    # Dates sort far faster as integers. Less one, NaT wraps round from the first place to the last.
    order = np.argsort(times.view(np.int64) - 1 if times.dtype.kind == "M" else times)
    times = times[order]
    same = np.zeros(len(log) + 1, bool)
    same[1:-1] = (times[1:] == times[:-1]) | pd.isna(times[:-1])
    tied = np.flatnonzero(same[1:] | same[:-1])
    senders, receivers = log["source"].to_numpy(), log["target"].to_numpy()
    rows = order[tied]
    pairs = (senders[rows].astype(np.int64) << 32) + receivers[rows]
    order[tied] = rows[_sorted_within(np.cumsum(~same[tied]), pairs)]
    return _contacts(senders[order], receivers[order], times)


def _sorted_within(runs: Ints, keys: Ints) -> Ints:
    """Return the order of ``np.lexsort((keys, runs))``, by two sorts that are much quicker."""
    by_key = np.argsort(keys)
    packed = (runs[by_key] << 32) + np.arange(len(keys))
    packed.sort()
    return np.asarray(by_key[packed & 0xFFFFFFFF])
