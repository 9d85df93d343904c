"""Check a matrix of matchups: how often each strategy beats each other."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.errors import InputError

_ROUNDING = 1e-6


def checked(matchups: Any, names: pd.Index | None = None) -> pd.DataFrame:
    """Return a user's matchups with text labels, matched to ``names`` if there are any."""
    matchups = as_read(matchups)
    if not isinstance(matchups, pd.DataFrame):
        matchups = getattr(matchups, "table", matchups)  # A game that was read from a file.
    table = matchups if isinstance(matchups, pd.DataFrame) else None
    try:
        values = np.array(matchups, dtype=float)
    except (TypeError, ValueError):
        raise InputError("Matchups must be a square table of win probabilities.") from None
    square = values.ndim == 2 and len(values) == values.shape[1]
    if not square or (names is not None and len(names) != len(values)):
        size = "square" if names is None else f"{len(names)} x {len(names)}"
        raise InputError(f"Matchups must be {size}, but their shape is {values.shape}.")
    if table is None:
        labels = numbered(len(values)) if names is None else names
        table = pd.DataFrame(values, labels, labels)
    table = table.rename(index=str, columns=str)
    names = table.index if names is None else names
    if names.has_duplicates or not set(table.index) == set(table.columns) == set(names):
        raise InputError("The rows and columns of the matchups must name each strategy once.")
    values = table.loc[names, names].to_numpy(float, copy=True)
    np.fill_diagonal(values, 0.5)
    fine = (values >= 0) & (values <= 1) & (abs(values + values.T - 1) <= _ROUNDING)
    if not fine.all():
        a, b = np.argwhere(~fine)[0]
        advice = " Divide percentages by 100." if values[a, b] > 10 else ""
        raise InputError(
            f"{names[a]!r} beats {names[b]!r} with probability {values[a, b]:g} and loses with "
            f"{values[b, a]:g}. Each must lie between 0 and 1, and they must add up to 1.{advice}"
        )
    return pd.DataFrame(values, names, names)


def as_read(matchups: Any) -> Any:
    """Return the game in a file or a log. Anything else is returned as it is."""
    if needs_reading(matchups):
        from stratnet.games.reading import read_matchups

        return read_matchups(matchups)
    return matchups


def needs_reading(matchups: Any) -> bool:
    """Whether this is a file, or a DataFrame with names in its cells, such as a log."""
    if isinstance(matchups, pd.DataFrame):
        cells = matchups.head(100).select_dtypes(exclude="number").to_numpy().ravel()
        return bool(pd.to_numeric(pd.Series(cells).dropna(), errors="coerce").isna().any())
    return isinstance(matchups, str | Path)


def numbered(size: int) -> "pd.Index[str]":
    """Return the labels 1 to ``size``."""
    return pd.RangeIndex(1, size + 1).astype("str")
