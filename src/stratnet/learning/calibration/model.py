"""From a log to a calibration."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.checks import any_seed
from stratnet.core.errors import InputError
from stratnet.core.intervals import student
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.games.reading import read_matchups
from stratnet.games.result import Matchups
from stratnet.io.roles import Columns
from stratnet.learning.calibration import checks
from stratnet.learning.calibration.fitting import Fit, fading, fit_afresh, sampled
from stratnet.learning.calibration.forecast import forecast, last_period
from stratnet.learning.calibration.record import Record, record_of
from stratnet.learning.calibration.result import Calibration
from stratnet.learning.habits import TERM_COUNT, TERMS, Memory
from stratnet.learning.players import Players

_FEWEST_GAMES_KEPT, _MOST_PLAYERS_KEPT, _DECIMALS = 500, 5_000, 6


def calibrate(
    log: Any,
    *,
    period: str | None = None,
    until: Any = None,
    columns: Columns = None,
    encoding: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Calibration:
    r"""Fit the choice rule to a match log, and forecast the next period's usage.

    A player picks strategy :math:`s` in proportion to :math:`\exp(\sum_k w_k x_{ks})`. The terms
    :math:`x` are its own results and its opponents' picks, as in the source's rule; its last pick
    and its habits; and the field's shares and win rates. All of them fade, at fitted rates.

    Parameters
    ----------
    log
        A file, a DataFrame or a game already read, with one game a row and both players named.
    period
        ``week``, ``month``, ``quarter`` or ``year``; by default the longest that fits four times.
    until
        The last date to use.
    columns, encoding
        How to read the file, as in :func:`stratnet.read_matchups`.
    seed
        Decides the plays behind the forecasts.
    progress
        Called with a stage, the units done and the units in all.

    Returns
    -------
    Calibration
        The weights, what each part explains, the forecast, its backtest, and the players.

    Raises
    ------
    InputError
        If the log names no players, has under 100 games, or has dates that cannot be read.

    Notes
    -----
    ``win_stay`` is 0.5 after a draw. ``pause`` is ``log(1 + days)``. ``habit`` is ``log(1 + n /
    0.02)`` of the fading count n, while ``favourite`` does not fade, and is 0 with no picks. The
    field's shares are relative to an even one, and its win rates start from 50 even games. Players
    see the field as it was the day before.

    The fit is by Fisher scoring with weak normal priors. When picks times strategies pass 5
    million, every game is remembered but only evenly spaced players are scored. The summary names a
    driver only if the rule makes the held-out picks 20 times as likely as uniform picks do.

    The next period is played on the last one's schedule, each time with weights drawn from their
    uncertainty and players drawn from the active, the absent and the new. The interval is the
    middle 95% of the plays. The shares are those that misallocate least on average: all at the one
    quantile at which they add up to 1. The backtest gives no verdict on fewer than three periods,
    and says that a gap could be chance if its paired 95% interval holds 0.

    The saved players are those of the last period, or of the last 500 games if it had fewer.

    References
    ----------
    Yelibi, "Understanding How Agents Learn in Multi-Strategy Games". Guadagni and Little (1983),
    A logit model of brand choice calibrated on scanner data, Marketing Science 2(3).

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> a, b, luck = np.random.default_rng(0).integers(20, size=(3, 400))
    >>> mains = np.array(["Fox", "Owl", "Elk", "Fox"] * 10)
    >>> log = pd.DataFrame({"player_a": a, "strategy_a": mains[a], "player_b": b + 20})
    >>> log = log.assign(strategy_b=mains[b], winner=np.where(luck < 10, "a", "b"))
    >>> sn.calibrate(log).forecast.index[0]
    'Fox'
    """
    seed, game = any_seed(seed), _read(log, until, columns, encoding)
    record = record_of(game.matches, game.strategies, period)
    end, size = len(record.games.score), len(record.strategies)
    found = fit_afresh(record, end)
    picks = (record.games.picks[a:b].ravel() for a, b in pairwise(record.starts))
    usage = np.array([np.bincount(each, minlength=size) / len(each) for each in picks])
    shares = forecast(record, end, found, seed)._asdict() | {"last": usage[-1]}
    return Calibration(
        period=record.period,
        next_period=record.labels[-1],
        games=end,
        player_count=len(record.players),
        scored=int(sampled(record, end)[record.games.seats].sum()),
        terms=_terms(found, len(record.players)),
        parts=checks.parts(record, found.parameters, progress),
        forecast=pd.DataFrame(shares, record.strategies).sort_values(
            "share", ascending=False, kind="stable"
        ),
        backtest=checks.backtest(record, usage, found.parameters, seed, progress),
        usage=pd.DataFrame(usage, pd.Index(record.labels[:-1], name="period"), record.strategies),
        notes=(*game.reading(), *record.notes),
        players=_players(record, found, game),
    )


def _read(log: Any, until: Any, columns: Columns, encoding: str | None) -> Matchups:
    if not isinstance(log, Matchups):
        return read_matchups(log, until=until, columns=columns, encoding=encoding)
    if until is not None or columns or encoding:
        raise InputError(
            f"This log is already read. Give {option('until')}, {option('columns')} and "
            f"{option('encoding')} to read_matchups."
        )
    return log


def _terms(found: Fit, players: int) -> pd.DataFrame:
    """The intervals of forgetting and the span are taken on the scales on which they are fitted."""
    error = np.sqrt(found.covariance.diagonal())
    margin = student(max(players - 1, 1)) * error
    value, low, high = (
        np.append(ends[:TERM_COUNT], fading(ends))
        for ends in (found.parameters, found.parameters - margin, found.parameters + margin)
    )
    forgetting, span = value[TERM_COUNT:]
    error[TERM_COUNT:] *= [forgetting * (1 - forgetting), span]
    names = pd.Index([*TERMS, "forgetting", "span"], name="term")
    table = pd.DataFrame({"coefficient": value, "se": error, "low": low, "high": high}, names)
    return table.where(pd.Series(found.identified, names), axis=0)


def _players(record: Record, found: Fit, game: Matchups) -> Players:
    """Keep the players of the last period, and look further back if it had few games.

    Of very many players, those at evenly spaced picks are kept.
    """
    games, end = record.games, len(record.games.score)
    period_games = end - last_period(record, end)
    first = max(end - max(period_games, _FEWEST_GAMES_KEPT), 0)
    seats = games.seats[first:].ravel()
    newcomers = len(np.setdiff1d(seats, games.seats[:first])) / len(seats)
    if len(np.unique(seats)) > _MOST_PLAYERS_KEPT:
        seats = np.sort(seats)[np.linspace(0, len(seats) - 1, _MOST_PLAYERS_KEPT).astype(int)]
    kept, picks = np.unique(seats, return_counts=True)
    skills = pd.Series(0.0, record.players) if game.skills is None else game.skills["skill"]
    return Players(
        matchups=game.table,
        weights=found.parameters[:TERM_COUNT].copy(),
        forgetting=found.state.forgetting,
        span=found.state.span,
        memory=Memory._make(part[kept].round(_DECIMALS) for part in found.state.memory),
        activity=picks / picks.sum(),
        skill=skills.reindex(record.players[kept], fill_value=0).to_numpy(float).round(_DECIMALS),
        field=found.state.field,
        newcomers=newcomers,
        pauses=np.quantile(games.pauses[first:], np.linspace(0.005, 0.995, 100)),
        period=record.period,
        period_games=period_games,
    )
