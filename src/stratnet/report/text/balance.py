"""A recommended patch, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stratnet.core.prose import count, percent, some
from stratnet.games.balancing import is_within

if TYPE_CHECKING:
    from stratnet.games.balanced import Balance

OPPONENTS = {"uniform": "all opponents equally", "usage": "opponents as often as they are picked"}


def summary(result: Balance) -> str:
    return "\n".join([*reading(result), *result.findings()])


def reading(result: Balance) -> Iterator[str]:
    """Say what was read, and what was asked for."""
    if result.game is not None:
        yield from result.game.reading()
    if result.banned:
        yield f"Banned, and left out of all win rates, before and after: {some(result.banned, 10)}."
    if result.locked:
        yield f"Locked: {some(result.locked, 10)}."


def findings(result: Balance) -> Iterator[str]:
    """Give the patch, its effect, how sure that is, and the equilibrium."""
    frame = result.to_frame()
    goal = f"{band(result)} against {OPPONENTS[result.against]}"
    if result.size:
        yield f"For every strategy to win {goal}, {_changes(frame)}."
        yield _effect(frame)
    else:
        yield f"No shift is needed: every strategy is already estimated to win {goal}."
    yield _survival(result)
    yield _equilibrium(result) if result.drawn is None else _viable(result)
    if result.tied:
        yield "Other patches are just as small; this one spreads the change most evenly."


def band(result: Balance) -> str:
    """Return the win rates that are allowed, as in ``48% to 52%``."""
    low, high = 50 - 100 * result.within, 50 + 100 * result.within
    return f"{low:g}% to {high:g}%" if result.within else "50%"


def _changes(frame: pd.DataFrame) -> str:
    ranked = (
        frame["points"].sort_index().sort_values(key=lambda p: -p.abs().round(6), kind="stable")
    )
    parts = [
        f"{verb} {some([f'{name} by {_points(points)}' for name, points in own.items()], 4)}"
        for verb, own in (("weaken", -ranked[ranked < 0]), ("strengthen", ranked[ranked > 0]))
        if len(own)
    ]
    return f"{', and '.join(parts)} (in points of win rate in an even matchup)"


def _points(points: float) -> str:
    return f"{points:.1f}" if points >= 0.05 else "under 0.1"


def _effect(frame: pd.DataFrame) -> str:
    before, after = frame["win_rate_before"], frame["win_rate_after"]
    best, worst = (str(end.sort_index().round(9).idxmax()) for end in (before, -before))
    return (
        f"That changes {(frame['shift'] != 0).sum()} of {len(frame)} strategies: the strongest, "
        f"{best}, goes from winning {before[best]:.1%} to {after[best]:.1%}, and the weakest, "
        f"{worst}, from {before[worst]:.1%} to {after[worst]:.1%}."
    )


def _survival(result: Balance) -> str:
    if result.drawn is None:
        return "The chart has no counts, so there is no uncertainty to show: it is taken as exact."
    before, after = (rates - 0.5 for rates in result.drawn)
    was, now = (is_within(gaps, result.within).sum(axis=1) for gaps in (before, after))
    low, high = np.quantile(now, [0.025, 0.975], method="nearest")
    expected = (
        f"Given the chart's uncertainty, expect {now.mean():.0f} of the {after.shape[1]} to be "
        f"truly in that range (95% interval {low} to {high})"
    )
    if not result.size:
        return f"{expected}."
    helps = (abs(after).mean(axis=1) < abs(before).mean(axis=1)).mean()
    return (
        f"{expected}, against {was.mean():.0f} without the patch; the chance that it brings win "
        f"rates nearer to 50% on average is {percent(helps)}."
    )


def _equilibrium(result: Balance) -> str:
    share, _, _, unique = result.equilibrium
    shares = pd.Series(share, result.table.index).round(9).sort_index()
    used = shares[shares > 0].sort_values(ascending=False, kind="stable")
    mix = some(
        [f"{percent(part) if part < 1 else '100%'} {name}" for name, part in used.items()], 3
    )
    which = "the equilibrium" if unique else "the most even of several equilibria"
    was = (result.original_equilibrium.share > 1e-9).sum()
    chart = "In the patched chart" if result.size else "In this chart"
    change = f" ({was} before)" if result.size else ""
    return (
        f"{chart}, {which}, a mix that nothing beats, uses {len(used)} of "
        f"{count(len(shares), 'strategy', 'strategies')}{change}: {mix}."
    )


def _viable(result: Balance) -> str:
    """Name those likeliest to be in the equilibrium, leaving out the rarely played."""
    assert result.game is not None
    viable = result.equilibrium_frame()["viable"]
    known = viable.drop(result.game.strategies[result.game.rare], errors="ignore").sort_index()
    top = known[known > 0].sort_values(ascending=False, kind="stable").head(3)
    named = some([f"{name} ({percent(chance)})" for name, chance in top.items()])
    return (
        f"The {'patched ' if result.size else ''}equilibrium, a mix that nothing beats, is "
        f"expected to use {viable.sum():.0f} of the {len(viable)}"
        + (f"; likeliest to be in it, of those with enough games: {named}." if named else ".")
    )
