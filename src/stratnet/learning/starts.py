"""What a user can say of the agents: their first strategies, and a value for each."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Indices
from stratnet.core.checks import amount
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import some
from stratnet.io.tables import drop_titles, is_value, naming, numbers, read_cells


def starting_shares(start: Any, names: pd.Index) -> Floats:
    """Return the shares that a mapping, a Series or a table gives, scaled to add up to 1."""
    if isinstance(start, str | Path | pd.DataFrame):
        start = _read_shares(start)
    if not isinstance(start, Mapping | pd.Series):
        raise InputError("start takes shares by strategy: a mapping, a Series or a file.")
    what, given = option("start"), _by_label(start)
    if len(unknown := given.index.difference(names)):
        raise InputError(f"{what} has {some(unknown)}, but the strategies are {some(names)}.")
    if given.index.has_duplicates:
        twice = given.index[given.index.duplicated()].unique()
        raise InputError(f"{what} repeats {some(twice)}. Give each strategy one share.")
    shares = _floats(what, given.reindex(names, fill_value=0))
    if len(bad := names[~np.isfinite(shares) | (shares < 0)]):
        raise InputError(f"{what} must give {some(bad)} a share of 0 or more.")
    if not shares.any():
        raise InputError(f"{what} must give some strategy a share above 0.")
    amount("start", float(shares.max()), 0)
    return np.asarray(shares / shares.sum())


def _read_shares(table: str | Path | pd.DataFrame) -> "pd.Series[float]":
    cells = drop_titles(read_cells(table)[0])
    with naming(table):
        if cells.shape[1] != 2:
            raise InputError("Starting shares need two columns: the strategy, then its share.")
        shares = cells.iloc[:, 1].str.removesuffix("%").str.strip()
        first = 0 if is_value(shares.iloc[:1]).all() else 1
        return pd.Series(numbers(shares.iloc[first:]), cells.iloc[first:, 0])


def apportioned(shares: Floats, size: int, rng: np.random.Generator) -> Indices:
    """Return ``size`` places among the shares in random order, by systematic sampling.

    Each place, and each run of neighbouring places, comes within one of its due.
    """
    reach = shares.cumsum()
    spots = (np.arange(size) + rng.random()) / size
    places = np.searchsorted(reach[:-1] / reach[-1], spots, side="right")
    return rng.permutation(places).astype(np.int32)


def for_each_agent(name: str, values: Any, labels: pd.Index | None) -> Floats | None:
    """Return a setting's value for each agent, or None if it is one value for all."""
    if isinstance(values, Mapping | pd.Series):
        values = _by_label(values)
        if labels is not None:
            if len(missing := labels.difference(values.index)):
                raise InputError(f"{name} lacks {some(missing)}. Give each actor a value.")
            if values.index.has_duplicates:
                raise InputError(f"{name} repeats an actor. Give each actor one value.")
            values = values[labels]
    elif not pd.api.types.is_list_like(values):
        return None
    each = _floats(name, values)
    if each.ndim != 1:
        raise InputError(f"{name} needs one value for each agent, but its shape is {each.shape}.")
    fine = (each <= 1) & (each > 0 if name == "skill" else each >= 0)
    if not fine.all():
        limits = "above 0 and up to 1" if name == "skill" else "from 0 to 1"
        raise InputError(f"{name} cannot be {each[~fine][0]:g}. Each value must be {limits}.")
    return each


def _by_label(values: Any) -> "pd.Series[Any]":
    return pd.Series(values).rename(index=str)


def _floats(what: str, values: Any) -> Floats:
    try:
        return np.array(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must hold numbers.") from None
