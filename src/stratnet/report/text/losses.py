"""Who loses a tie and who is cut off, in two sentences that both kinds of what-if open with."""

from __future__ import annotations

from typing import TYPE_CHECKING

from stratnet.core.prose import count
from stratnet.report.text.names import actors

if TYPE_CHECKING:
    import pandas as pd

WAYS = {
    "names_nobody": "left naming nobody",
    "named_by_nobody": "named by nobody",
    "separated": "separated from the main component",
}
UNDIRECTED_WAYS = {"names_nobody": "left with no tie", "separated": WAYS["separated"]}


def plain_facts(losses: pd.DataFrame, leavers: tuple[str, ...], undirected: bool) -> list[str]:
    """Return who loses a tie and who is cut off."""
    if not leavers:
        return []
    lead = f"If {actors(leavers)} left,"
    if losses.empty:
        return [f"{lead} nobody else would lose a tie or be cut off."]
    return [f"{lead} {_lost(losses, leavers, undirected)}.", _cut_off(losses, undirected)]


def _lost(losses: pd.DataFrame, leavers: tuple[str, ...], undirected: bool) -> str:
    naming, named = (losses.index[losses[way] > 0] for way in ("lost_out", "lost_in"))
    if not len(naming):
        whose = "nobody would lose a person whom they name"
    else:
        what = "a tie" if undirected else "someone whom they name"
        whose = f"{count(len(naming), 'person', 'people')} would lose {what} ({actors(naming)})"
    if undirected or not len(named):
        return whose
    by = actors(leavers) if len(leavers) == 1 else "a leaver"
    return f"{whose}, and {count(len(named), 'person', 'people')} would lose a tie from {by}"


def _cut_off(losses: pd.DataFrame, undirected: bool) -> str:
    ways = UNDIRECTED_WAYS if undirected else WAYS
    if not (total := int(losses[list(ways)].any(axis=1).sum())):
        *others, last = ways.values()
        return f"Nobody would be cut off ({', '.join(others)} or {last})."
    parts = [
        f"{actors(losses.index[losses[way]], 3)} would be {phrase}"
        for way, phrase in ways.items()
        if losses[way].any()
    ]
    return f"That would cut off {count(total, 'person', 'people')}: {', and '.join(parts)}."
