"""What drives a log's picks, what comes next, and how such forecasts have fared."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from stratnet.core.intervals import margin
from stratnet.core.options import option
from stratnet.core.prose import count, percent
from stratnet.report.text.names import SMALLEST_MOVE, move, named, several

if TYPE_CHECKING:
    from stratnet.learning.calibration.result import Calibration

PARTS = {
    "loyalty": "what a player picked before",
    "field": "what is popular and winning",
    "post": "own results and opponents' picks",
}
FEWEST_PERIODS = 3
"""A backtest of fewer periods gets no verdict."""
_HELD_OUT = 0.3
_TOO_NARROW = 0.85
"""Intervals at 95% that held less often than this get a warning."""


def details(result: Calibration) -> list[str]:
    """Say how much of a log the rule was fitted to."""
    size = f"{count(result.games, 'game')} of {count(result.player_count, 'player')}"
    return [*result.notes, f"Fitted a choice rule to {size}."]


def findings(result: Calibration) -> Iterator[str]:
    """Give what drives picks, the forecast, and its record."""
    yield _drivers(result)
    yield _leader(result)
    yield _moves(result)
    yield against_baseline(result)
    yield coverage(result)


def predictable(result: Calibration) -> bool:
    """Return whether the rule makes the held-out picks 20 times as likely as a blind guess does.

    Blind picks do that at most one time in 20, by Markov's inequality.
    """
    losses = result.parts["log_loss"]
    return bool((losses["uniform"] - losses["all"]) * _HELD_OUT * result.scored > math.log(20))


def _drivers(result: Calibration) -> str:
    if not predictable(result):
        return (
            "Nothing in the model predicts a player's next pick clearly better than a blind guess."
        )
    shares = result.parts["explained"][list(PARTS)].clip(0, 1)
    (best, most), *others = shares.sort_values(ascending=False, kind="stable").items()
    rest = " and ".join(f"{share:.0%} for {PARTS[str(part)]}" for part, share in others)
    return (
        f"Picks are best predicted by {PARTS[str(best)]}, which alone gives {most:.0%} "
        f"of what the fitted model explains, against {rest}."
    )


def ahead(result: Calibration) -> str:
    """Return the forecast's period, as it follows ``in``."""
    worded = {"tenth": "a further tenth of the log", "week": f"the week of {result.next_period}"}
    return worded.get(result.period, result.next_period)


def _leader(result: Calibration) -> str:
    name = result.forecast["share"].idxmax()
    share, low, high, last = map(percent, result.forecast.T[name][["share", "low", "high", "last"]])
    before = f"the last {result.period}"
    if len(result.backtest):
        before += f"'s {count(int(result.backtest['games'].iloc[-1]), 'game')}"
    return (
        f"The forecast for {ahead(result)} puts {named(str(name))} first, with {share} of picks "
        f"(95% interval {low} to {high}), after {last} in {before}."
    )


def _moves(result: Calibration) -> str:
    clear = result.forecast.query("last < low or last > high")
    clear = clear[(clear["share"] - clear["last"]).abs() >= SMALLEST_MOVE]
    if clear.empty:
        return "It shows no clear rise or fall in any strategy."
    largest = (clear["share"] - clear["last"]).abs().sort_values(ascending=False, kind="stable")
    moves = [
        f"{named(str(name))} ({move(row['last'], row['share'])})"
        for name, row in clear.loc[largest.index].iterrows()
    ]
    return f"It expects a clear change in the shares of {several(moves, 3)}."


def against_baseline(result: Calibration) -> str:
    """Say whether past forecasts beat repeating the period before, or that it cannot be told."""
    tests, period = result.backtest, result.period
    baseline = f"“same as last {period}”"
    shorter = "" if period in ("week", "tenth") else f" (a shorter {option('period')} gives more)"
    if tests.empty:
        return f"The forecast is untested against {baseline}: the log has too few periods{shorter}."
    own, plain = tests["calibrated"], tests["same_as_last"]
    scores = f"gave {own.mean():.1%} of picks to the wrong strategy, against {plain.mean():.1%}"
    past = count(len(tests), f"past {period}")
    if len(tests) < FEWEST_PERIODS:
        return (
            f"There are too few periods to judge the forecast{shorter}: in {past} it {scores} "
            f"for {baseline}."
        )
    lead = plain - own
    doubt = "" if abs(lead.mean()) > margin(lead) else ", by a gap that could be chance"
    verdict = "beats" if lead.mean() > 0 else "loses to"
    if not lead.mean():
        verdict, doubt = "ties with", ""
    return f"The forecast {verdict} {baseline}{doubt}: over {past} it {scores}."


def coverage(result: Calibration) -> str:
    """Say how often the intervals of past forecasts held."""
    if result.backtest.empty:
        return ""
    held = result.backtest["covered"].mean()
    warning = ", so take them as too narrow" if held < _TOO_NARROW else ""
    return f"In those tests, its 95% intervals held {held:.0%} of the real shares{warning}."
