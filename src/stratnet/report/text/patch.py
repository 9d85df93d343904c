"""What a patch changes, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.options import option
from stratnet.core.prose import Caveat, count, percent, some
from stratnet.report.text.names import SMALLEST_MOVE, move, named, several

if TYPE_CHECKING:
    from stratnet.experiments.patch import Patch


def findings(result: Patch) -> Iterator[str]:
    """Give the changes whose intervals leave out 0, the largest first, and what they rest on."""
    if result.sweep.failed:
        yield from result.sweep.findings()
        return
    yield _lead(result)
    if not result.calibrated:
        yield Caveat(
            "This is not a forecast, since the players are invented: for one, run calibrate on a "
            f"match log and use {option('calibrated')}."
        )
    yield from (*_short_run(result), _held_by_peers(result), _diversity(result))
    yield from map(Caveat, (_basis(result), *result.sweep.notes))


def horizon(result: Patch) -> str:
    """Return the time that the leading effect holds for, as a sentence begins."""
    settings = result.sweep.settings
    if result.calibrated:
        if "rounds" in result.sweep.spec.fixed:
            return f"Over the next {count(settings['rounds'], 'round')} of games"
        period = result.sweep.data["calibrated"].period
        return f"Over the next {'tenth of the log' if period == 'tenth' else period}"
    if result.paired:
        return "In the long run"
    return "In the second half of the rounds"


def _lead(result: Patch) -> str:
    if not result.to_frame()[["change", "low", "high"]].to_numpy().any():
        return "The patch has no effect: every share is the same with it and without it."
    shares, bans = result.shares(long_run=True), ""
    if banned := result.banned:
        used = shares["without"][banned].sum()
        played = f"{used:.0%}" if used >= 0.01 else "under 1%"
        bans = f"bans {some([*map(named, banned)])}, which {played} would have played, and "
    return f"{horizon(result)}, the patch {bans}{_moves(shares.drop(banned))}."


def _moves(shares: pd.DataFrame) -> str:
    clear = shares[shares.low * shares.high > 0]
    large = clear[clear.change.abs() >= SMALLEST_MOVE]
    large = large.sort_values("change", key=abs, ascending=False, kind="stable")
    moves = [f"{named(name)} {move(row['without'], row['with'])}" for name, row in large.iterrows()]
    if moves:
        moves[0] += " of the players"
        return f"moves {several(moves, 3, 'other strategies')}"
    reach = 100 * max(shares.high.max(), -shares.low.min())
    if reach <= 100 * SMALLEST_MOVE:
        return "moves no share by more than 0.1 percentage points"
    if reach >= 100:
        return f"makes no clear change, but the runs are too few to tell: raise {option('trials')}"
    return (
        f"makes no clear change to a share, though chance could hide one of up to {reach:.1f} "
        f"percentage points, which more {option('trials')} may show"
    )


def _short_run(result: Patch) -> Iterator[str]:
    settings = result.sweep.settings
    first, number = 1 if result.calibrated else settings["rounds"] // 2 + 1, settings["patch_round"]
    early = f"shares over rounds {first:,} to {settings['rounds']:,} include some before it"
    if settings.get("long_run"):
        marks = {
            f"meet it in round {number:,}": number > 1,
            "start from your shares": "start" in result.sweep.data,
            "are loyal": settings["loyalty"],
        }
        who = some([mark for mark, holds in marks.items() if holds])
        doubt = f" (the {early})" if number > first else ""
        yield f"Among agents who {who}, the patch {_moves(result.shares())}{doubt}."
    elif number > first:
        yield Caveat(f"The patch comes in round {number:,}, so the {early}.")


def _held_by_peers(result: Patch) -> str:
    """Warn of a share that no result earns."""
    table, shares = result.patched, result.shares(long_run=True)["with"]
    beaten = table.index[(table < 0.5).sum(axis=1) == len(table) - 1]
    if result.calibrated or not len(beaten) or shares[beaten[0]] < 0.005:
        return ""
    return (
        f"{named(beaten[0])} loses every patched matchup and has no place in an equilibrium: its "
        f"{percent(shares[beaten[0]])} of players follow their peers or an old record."
    )


def _diversity(result: Patch) -> str:
    frame = result.to_frame().T
    row = frame.get("long_run_diversity", frame["diversity"])
    before, after = f"{row['without']:.1f}", f"{row['with']:.1f}"
    if before == after:
        return f"Either way, play is as varied as if {before} strategies were used equally."
    doubt = "" if row["low"] * row["high"] > 0 else ", a gap that could be chance"
    return (
        f"Play is as varied as if {after} strategies were used equally, against {before} without "
        f"the patch{doubt}."
    )


def _basis(result: Patch) -> str:
    trials, strategies = result.sweep.spec.trials, len(result.shares())
    judged = f"judged by 95% intervals corrected for {strategies} strategies"
    if not result.paired:
        return (
            f"This folder was begun unpaired, as by 0.2.0, so its {trials:,} runs each way stay "
            f"so: for paired runs and the long-run effect, give {option('out', flag='-o')} a new "
            "folder."
        )
    exact = ", and take the charts and the fitted players as exact" if result.calibrated else ""
    return f"These are means of {trials:,} runs with the patch and without, {judged}{exact}."
