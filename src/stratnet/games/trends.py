"""A log's usage and win rates over time."""

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.intervals import Z95

_MOST_PERIODS, _MOST_NUMBERS = 16, 100


def over_time(matches: pd.DataFrame) -> pd.DataFrame | None:
    """Return each strategy's picks and raw win rate in each period, if there are several."""
    periods = _periods(matches["date"]) if "date" in matches else None
    if periods is None or periods.nunique() < 2:
        return None
    codes, labels = periods.factorize(sort=True)
    names, dated = matches["strategy_a"].cat.categories, matches[codes >= 0]
    picks = np.array([dated[side].cat.codes for side in ("strategy_a", "strategy_b")])
    cells, score = codes[codes >= 0] * len(names) + picks, dated["score"].to_numpy()
    index = pd.MultiIndex.from_product([labels.astype(str), names], names=["period", "strategy"])

    def total(each: Floats) -> Floats:
        weights = np.broadcast_to(each * dated["games"].to_numpy(), cells.shape)
        return np.bincount(cells.ravel(), weights.ravel(), len(index)).astype(float)

    apart = (picks[0] != picks[1]).astype(float)
    games, decisive = total(np.ones(len(dated))), total(apart)
    rate = total(apart * [score, 1 - score]) / np.where(decisive > 0, decisive, np.nan)
    frame = pd.DataFrame({"games": games.astype(np.int64)}, index)
    frame["pick_rate"] = frame["games"] / frame.groupby("period")["games"].transform("sum")
    low, high = _wilson(rate, decisive)
    return frame.assign(win_rate=rate, low=low, high=high)


def _periods(dates: pd.Series) -> pd.Series | None:
    """Return the finest calendar unit that gives few periods. Numbers, such as seasons, stay."""
    if pd.api.types.is_numeric_dtype(dates):
        return dates.convert_dtypes() if dates.nunique() <= _MOST_NUMBERS else None
    if not pd.api.types.is_datetime64_any_dtype(dates) or dates.isna().all():
        return None
    dates = dates.dt.tz_localize(None)
    for unit in "DWMQY":
        if (dates.max().to_period(unit) - dates.min().to_period(unit)).n < _MOST_PERIODS:
            break
    return pd.Series(dates.dt.to_period(unit))


def _wilson(chance: Floats, games: Floats) -> tuple[Floats, Floats]:
    """Return the score interval of Wilson (1927). SciPy's takes no half wins."""
    z = Z95
    centre = (games * chance + z**2 / 2) / (games + z**2)
    half = z * np.sqrt(games * chance * (1 - chance) + z**2 / 4) / (games + z**2)
    return (centre - half).clip(0, 1), (centre + half).clip(0, 1)
