"""A recommended patch, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stratnet.core.prose import Caveat, count, percent, some
from stratnet.games.balancing import is_within
from stratnet.report.text.matchups import confounding, taken_as_exact
from stratnet.report.text.names import SMALLEST_MOVE, named, several

if TYPE_CHECKING:
    from stratnet.games.balanced import Balance

OPPONENTS = {"uniform": "all opponents equally", "usage": "opponents as often as they are picked"}


def details(result: Balance) -> list[str]:
    return result.reading()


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
    yield from _survival(result)
    yield _equilibrium(result) if result.drawn is None else _viable(result)
    if result.tied:
        yield Caveat(
            "Other patches are just as small, and this one spreads the change most evenly."
        )
    if result.game is not None:
        yield confounding(result.game)


def band(result: Balance) -> str:
    """Return the win rates that are allowed, as in ``48% to 52%``."""
    low, high = 50 - 100 * result.within, 50 + 100 * result.within
    return f"{low:g}% to {high:g}%" if result.within else "50%"


def _changes(frame: pd.DataFrame) -> str:
    ranked = (
        frame["points"].sort_index().sort_values(key=lambda p: -p.abs().round(6), kind="stable")
    )
    parts, unit = [], " percentage points of win rate"
    for verb, own in (("weaken", -ranked[ranked < 0]), ("strengthen", ranked[ranked > 0])):
        if steps := [f"{named(name)} by {_points(points)}" for name, points in own.items()]:
            parts.append(f"{verb} {several([steps[0] + unit, *steps[1:]], 3, 'other strategies')}")
            unit = " points"
    return ", and ".join(parts)


def _points(points: float) -> str:
    return f"{points:.1f}" if points >= 0.05 else "under 0.1"


def _effect(frame: pd.DataFrame) -> str:
    before, after = frame["win_rate_before"], frame["win_rate_after"]
    best, worst = (str(end.sort_index().round(9).idxmax()) for end in (before, -before))
    return (
        f"That changes {(frame['shift'] != 0).sum()} of {len(frame)} strategies: the strongest, "
        f"{named(best)}, {_wins(before[best], after[best])}, and the weakest, "
        f"{named(worst)}, {_wins(before[worst], after[worst])}."
    )


def _wins(before: float, after: float) -> str:
    if abs(after - before) < SMALLEST_MOVE:
        return f"still wins {after:.1%}"
    return f"goes from winning {before:.1%} to {after:.1%}"


def _survival(result: Balance) -> list[str]:
    if result.drawn is None:
        return [taken_as_exact(result.game)]
    before, after = (rates - 0.5 for rates in result.drawn)
    was, now = (is_within(gaps, result.within).sum(axis=1) for gaps in (before, after))
    low, high = np.quantile(now, [0.025, 0.975], method="nearest")
    expected = (
        f"As win rates are only estimates, expect {now.mean():.0f} of the {after.shape[1]} to be "
        f"truly in that range (95% interval {low} to {high})"
    )
    if not result.size:
        return [Caveat(f"{expected}.")]
    helps = (abs(after).mean(axis=1) < abs(before).mean(axis=1)).mean()
    return [
        Caveat(f"{expected}, against {was.mean():.0f} without the patch."),
        f"The chance that the patch brings win rates nearer to 50% on average is {percent(helps)}.",
    ]


def _equilibrium(result: Balance) -> str:
    share, _, _, unique = result.equilibrium
    shares = pd.Series(share, result.table.index).round(9).sort_index()
    used = shares[shares > 0].sort_values(ascending=False, kind="stable")
    mix = several(
        [f"{percent(part) if part < 1 else '100%'} {named(name)}" for name, part in used.items()], 3
    )
    which = "the equilibrium" if unique else "the most even of several equilibria"
    was = (result.original_equilibrium.share > 1e-9).sum()
    chart = "After the patch" if result.size else "In this chart"
    change = f" ({was} before)" if result.size else ""
    return (
        f"{chart}, {which} (the mix that nothing beats) uses {len(used)} of "
        f"{count(len(shares), 'strategy', 'strategies')}{change}: {mix}."
    )


def _viable(result: Balance) -> str:
    """Name those likeliest to be in the equilibrium, leaving out the rarely played."""
    assert result.game is not None
    viable = result.equilibrium_frame()["viable"]
    known = viable.drop(result.game.strategies[result.game.rare], errors="ignore").sort_index()
    top = known[known > 0].sort_values(ascending=False, kind="stable").head(3)
    likeliest = some([f"{named(name)} ({percent(chance)} chance)" for name, chance in top.items()])
    return (
        f"The {'patched ' if result.size else ''}equilibrium, the mix that nothing beats, is "
        f"expected to use {viable.sum():.0f} of the {len(viable)} strategies"
        + (f", most likely {likeliest}." if likeliest else ".")
    )
