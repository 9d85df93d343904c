"""Test a calibration on games that it has not seen."""

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats, Ints
from stratnet.core.parallel import Progress, in_batches
from stratnet.learning.calibration.fitting import EVERYTHING, fit, sampled, scored
from stratnet.learning.calibration.forecast import forecast
from stratnet.learning.calibration.record import Record
from stratnet.learning.calibration.replay import PARAMETERS
from stratnet.learning.habits import FIELD, LOYALTY, TERM_COUNT

_FITTED_SHARE, _MOST_BACKTESTS = 0.7, 12
_PARTS = {
    "post": range(LOYALTY),
    "loyalty": range(LOYALTY, FIELD),
    "field": range(FIELD, TERM_COUNT),
}


def parts(record: Record, start: Floats, progress: Progress | None) -> pd.DataFrame:
    """Return the log loss of the later picks under each part of the rule, and without each.

    The parts keep the whole rule's rates of forgetting.
    """
    games, places = len(record.games.score), np.arange(PARAMETERS)
    cut = int(_FITTED_SHARE * games)
    later = sampled(record, games)[record.games.seats] & (np.arange(games) >= cut)[:, None]
    whole, terms = fit(record, cut, start).parameters, places < TERM_COUNT
    alone = {name: np.isin(places, part) for name, part in _PARTS.items()}
    without = {f"without_{name}": terms & ~free for name, free in alone.items()}
    models = {**alone, "all": EVERYTHING, **without}

    def loss(number: Ints) -> float:
        free = list(models.values())[number[0]]
        parameters = fit(record, cut, np.where(free | ~terms, whole, 0), free).parameters
        return float(scored(record, record.games, parameters).scores.losses[later].mean())

    found = in_batches(loss, np.arange(len(models)), stage="Parts", progress=progress, batch=1)
    losses = pd.Series([np.log(len(record.strategies)), *found], ["uniform", *models])
    gains = losses["uniform"] - losses
    explained = gains / gains["all"] if gains["all"] > 0 else np.nan
    return pd.DataFrame({"log_loss": losses, "explained": explained}).rename_axis("part")


def backtest(
    record: Record, usage: Floats, start: Floats, seed: int, progress: Progress | None
) -> pd.DataFrame:
    """Forecast each of the latest periods from a fit to the games before it."""

    def row(number: Ints) -> tuple[float, ...]:
        k = int(number[0])
        end = int(record.starts[k])
        share, low, high = forecast(record, end, fit(record, end, start), seed)
        errors = (abs(guess - usage[k]).sum() / 2 for guess in (share, usage[k - 1]))
        return record.starts[k + 1] - end, *errors, ((low <= usage[k]) & (usage[k] <= high)).mean()

    periods = np.arange(1, len(usage))[-_MOST_BACKTESTS:]
    rows = in_batches(row, periods, stage="Backtest", progress=progress, batch=1)
    labels = pd.Index([record.labels[k] for k in periods], dtype=str, name="period")
    return pd.DataFrame(rows, labels, ["games", "calibrated", "same_as_last", "covered"])
