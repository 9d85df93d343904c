"""What a patch changes, in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from stratnet.core.options import option
from stratnet.core.prose import count, some
from stratnet.report.text.simulation import named

if TYPE_CHECKING:
    from stratnet.experiments.patch import Patch

_SMALLEST = 0.001
"""The least change in a share that is worth a mention."""


def findings(result: Patch) -> Iterator[str]:
    """Give the changes whose intervals leave out 0, the largest first, and what they rest on."""
    if result.sweep.failed:
        yield from result.sweep.findings()
        return
    yield _lead(result)
    if not result.calibrated:
        yield (
            "This is not a forecast: the players are invented. To get one, run calibrate on a "
            f"match log and use {option('calibrated')}."
        )
    yield " ".join(filter(None, [_short_run(result), _held_by_peers(result)]))
    yield _diversity(result)
    yield _basis(result)
    yield from result.sweep.notes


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
    large = clear[clear.change.abs() >= _SMALLEST]
    large = large.sort_values("change", key=abs, ascending=False, kind="stable")
    moves = [_move(str(name), row["without"], row["with"]) for name, row in large.iterrows()]
    if moves:
        more = f", and shifts {len(moves) - 4:,} other strategies" if len(moves) > 5 else ""
        return f"moves {some(moves[:4] if more else moves)} of the players{more}"
    reach = 100 * max(shares.high.max(), -shares.low.min())
    if reach <= 100 * _SMALLEST:
        return "moves no share by more than 0.1 points"
    return (
        f"makes no clear change to a share; one of up to {reach:.1f} points "
        f"could be hidden by chance, and more {option('trials')} may show it"
    )


def _move(name: str, before: float, after: float) -> str:
    """Show a decimal where whole percentages would hide the move or double it."""
    places = 0 if abs(after - before) >= 0.02 else 1 if abs(after - before) >= 0.002 else 2
    return f"{named(name)} from {before:.{places}%} to {after:.{places}%}"


def _short_run(result: Patch) -> str:
    settings, said = result.sweep.settings, ""
    first, number = 1 if result.calibrated else settings["rounds"] // 2 + 1, settings["patch_round"]
    if settings.get("long_run"):
        marks = {
            f"meet it in round {number:,}": number > 1,
            "start from your shares": "start" in result.sweep.data,
            "are loyal": settings["loyalty"],
        }
        who = some([mark for mark, holds in marks.items() if holds])
        said = f"Among agents who {who}, it {_moves(result.shares())}."
    if number > first:
        said += (
            f" The shares over rounds {first:,} to {settings['rounds']:,} include some before it."
        )
    return said.strip()


def _held_by_peers(result: Patch) -> str:
    """Warn of a share that no result earns."""
    table, shares = result.patched, result.shares(long_run=True)["with"]
    beaten = table.index[(table < 0.5).sum(axis=1) == len(table) - 1]
    if result.calibrated or not len(beaten) or shares[beaten[0]] < 0.005:
        return ""
    return (
        f"{named(beaten[0])} loses every patched matchup and has no place in an equilibrium: its "
        f"{shares[beaten[0]]:.0%} are agents who follow their peers or an old record."
    )


def _diversity(result: Patch) -> str:
    frame = result.to_frame().T
    row = frame.get("long_run_diversity", frame["diversity"])
    before, after = f"{row['without']:.1f}", f"{row['with']:.1f}"
    if before == after:
        return f"Play is as diverse as {before} equally used strategies either way."
    doubt = "" if row["low"] * row["high"] > 0 else ", a gap that could be chance"
    return (
        f"Play is as diverse as {before} equally used strategies without the patch, and {after} "
        f"with it{doubt}."
    )


def _basis(result: Patch) -> str:
    trials, strategies = result.sweep.spec.trials, len(result.shares())
    judged = f"judged by 95% intervals corrected for {strategies} strategies"
    if not result.paired:
        return (
            f"This folder was begun unpaired, as by 0.2.0, and stays so: {trials:,} runs each way, "
            f"{judged}. For paired runs and the long-run effect, give {option('out', flag='-o')} "
            "a new folder."
        )
    exact = "; they take the charts and the fitted players as exact" if result.calibrated else ""
    return f"These are means of {trials:,} paired runs, {judged}{exact}."
