"""The table of who loses what, which both kinds of what-if show."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from stratnet.network.network import Network
from stratnet.report.pages.blocks import MOST_ROWS, Block, Cell, Table, Text
from stratnet.report.text.losses import UNDIRECTED_WAYS, WAYS

_SEPARATED = Text(
    "The main component is the largest piece that remains of those who were connected, by ties in "
    "either direction. If the largest pieces are equal, all count as separated. Only what the "
    "departure causes is marked.",
    "aside",
)


def losses_table(
    losses: pd.DataFrame, net: Network, more: Mapping[str, list[Cell]], everyone: str
) -> list[Block]:
    """List the worst hit, with ``more`` columns for them. ``everyone`` says where the rest are."""
    if losses.empty:
        return []
    shown = losses.head(MOST_ROWS)
    columns = loss_facts(shown, net)
    cut_off = "Cut off" in columns
    lead = "Each person's ties before and after the departure, the worst hit first."
    if len(shown) < len(losses):
        lead += f" These are the first {len(shown)} of {len(losses):,}; {everyone} has everyone."
    return [lead, Table("losses", {**columns, **more}), *([_SEPARATED] if cut_off else [])]


def loss_facts(losses: pd.DataFrame, net: Network) -> dict[str, Iterable[Any]]:
    """Return the columns of who loses what: ties before and after, and any way of being cut off."""
    ways = UNDIRECTED_WAYS if net.undirected else WAYS
    columns: dict[str, Iterable[Any]] = {"Actor": losses.index}
    answered = net.answered[net.labels.get_indexer(losses.index)]
    sent = map(_fall, losses["out_ties"], losses["lost_out"], answered)
    if net.undirected:
        columns["Ties"] = sent
    else:
        received = map(_fall, losses["in_ties"], losses["lost_in"])
        columns |= {"Ties sent": sent, "Ties received": received}
    marked = losses[list(ways)]
    if marked.any(axis=None):
        phrases = pd.Index(ways.values())
        columns["Cut off"] = [Cell("; ".join(phrases[row])) for row in marked.values]
    return columns


def _fall(kept: int, lost: int, known: bool = True) -> Cell:
    if not known:
        return Cell("no answer", tone="number quiet")
    if not lost:
        return Cell(f"{kept:,}", (0, -kept), tone="number quiet")
    return Cell(f"{kept + lost:,} → {kept:,}", (lost, -kept), tone="number")
