"""The post's figures, with a row or a column for each preset."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from stratnet.report import plot
from stratnet.report.export import Drawing
from stratnet.report.plot import canvas

if TYPE_CHECKING:
    from stratnet import Simulation, Sweep

BALANCES = (0.0, 0.5, 1.0)
Key: TypeAlias = tuple[str, float]
"""A preset and a balance."""
_MOST_DOTS, _MOST_TIES = 4000, 2000


def drawings(
    sweeps: Mapping[str, Sweep], agents: pd.DataFrame, examples: Mapping[Key, Simulation]
) -> list[Drawing]:
    """Return the figures. ``agents`` pools the repeated runs; ``examples`` has one of each kind."""

    def pooled(key: Key) -> pd.DataFrame:
        return agents[(agents["preset"] == key[0]) & (agents["balance"] == key[1])]

    def scatter(ax: Axes, key: Key) -> None:
        own = pooled(key).iloc[:: len(pooled(key)) // _MOST_DOTS + 1]
        _dots(ax, own[["skill", "performance"]].to_numpy(), own["peer_weight"], 0)

    def histogram(ax: Axes, key: Key) -> None:
        # Performance is a lattice, so every bin must span equally many of its steps.
        rounds = len(examples[key].usage)
        wins = ((pooled(key)["performance"] + 1) * rounds / 2).round().astype(int)
        counts = np.bincount(wins // (width := max(1, rounds // 50)))
        edges = 2 * (width * np.arange(len(counts) + 1) - 0.5) / rounds - 1
        ax.stairs(100 * counts / counts.sum(), edges, fill=True, color=canvas.PALETTE[1])

    def usage(ax: Axes, key: Key) -> None:
        run = examples[key]
        shares = run.usage_frame().iloc[:: len(run.usage) // 250 + 1]
        ax.set_prop_cycle(color=canvas.PALETTE)
        ax.plot(shares.index, 100 * shares.to_numpy()[:, np.argsort(-run.shares)[:5]], lw=1)

    def clusters(ax: Axes, key: Key) -> None:
        run = examples[key]
        _dots(ax, run.embedding.xy, run.performance[run.embedding.rows], -1)

    def trust(ax: Axes, key: Key) -> None:
        run = examples[key]
        ties = run.influence.tocoo()
        ends = np.column_stack([ties.row, ties.col])[:: ties.nnz // _MOST_TIES + 1]
        _dots(ax, run.skill[ends], run.performance[ends[:, 0]], -1)

    panels = partial(partial, _panels, list(examples))
    return [
        Drawing(
            "figure2",
            "Performance against skill with mixed peer weights, in a sample of the repeated runs.",
            panels(scatter, "Skill", "Performance", ("Peer weight", 0)),
        ),
        Drawing(
            "figure3a",
            "The distribution of performance with mixed peer weights, over the repeated runs.",
            panels(histogram, "Performance", "Share of agents (%)"),
        ),
        Drawing(
            "figure3b",
            "Mean NDCG with 95% intervals. Only the gain over the dashed line is learning.",
            partial(_learning, sweeps),
        ),
        Drawing(
            "dominance",
            "The leading strategy's mean share, over the whole design.",
            partial(_dominance, sweeps),
        ),
        Drawing(
            "usage",
            "The five leading strategies in the first Boltzmann trial with mixed peer weights.",
            panels(usage, "Round", "Share of agents (%)"),
        ),
        Drawing(
            "figure4",
            "The agents of that trial, mapped by skill, performance and evidence. The test for "
            "clusters looks along one line, and can miss bands that run parallel to it.",
            panels(clusters, "First component", "Second component", ("Performance", -1)),
        ),
        Drawing(
            "trust",
            "A sample of that trial's last ties. Those on the diagonal join agents of like skill.",
            panels(trust, "Skill of the agent", "Skill of the peer", ("Agent's performance", -1)),
        ),
    ]


def _panels(
    keys: list[Key],
    draw: Callable[[Axes, Key], None],
    across: str,
    up: str,
    scale: tuple[str, float] | None = None,
) -> Figure:
    sheet = canvas.Sheet(figsize=(7.5, 5), dpi=130)
    margins = {"left": 0.1, "right": 0.85 if scale else 0.98, "top": 0.94, "hspace": 0.25}
    grid = sheet.subplots(2, len(BALANCES), sharex=True, sharey=True, gridspec_kw=margins)
    for ax, key in zip(grid.flat, keys, strict=True):
        draw(canvas.axes(ax, 0), key)
        ax.set_title(f"{key[0]}, balance {key[1]:g}", size=10)
    sheet.supxlabel(across, size=10)
    sheet.supylabel(up, size=10)
    if scale:
        colours = ScalarMappable(Normalize(scale[1], 1))
        sheet.colorbar(colours, sheet.add_axes((0.87, 0.2, 0.015, 0.65)), label=scale[0])
    return sheet


def _dots(ax: Axes, xy: Any, values: Any, least: float) -> None:
    ax.scatter(xy[:, 0], xy[:, 1], 4, values, vmin=least, vmax=1, lw=0, rasterized=True)


def _learning(sweeps: Mapping[str, Sweep]) -> Figure:
    sheet = canvas.Sheet(figsize=(7.5, 4.2), dpi=130)
    margins = {"left": 0.1, "right": 0.98, "top": 0.8, "bottom": 0.13}
    grid = sheet.subplots(1, len(sweeps), sharey=True, gridspec_kw=margins)
    for ax, (preset, result) in zip(grid, sweeps.items(), strict=True):
        plot.sweep(result, "ndcg", "balance", "peer_weight", ax=ax)
        chance = result.means.groupby("balance")["ndcg_chance"].mean()
        ax.plot(chance, "--", color=canvas.INK, label="a random ranking")
        ax.get_legend().remove()
        ax.set_title(preset, size=10)
        ax.label_outer()
    sheet.legend(
        handles=list(grid[0].lines), loc="upper center", ncols=4, frameon=False, fontsize=8
    )
    return sheet


def _dominance(sweeps: Mapping[str, Sweep]) -> Figure:
    sheet = canvas.Sheet(figsize=(7.5, 6.5), dpi=130, layout="constrained")
    for row, (preset, result) in zip(sheet.subplots(2, 2), sweeps.items(), strict=True):
        for ax, rule in zip(row, result.spec.grid["rule"], strict=True):
            plot.heatmap(result, "top_share", "balance", "peer_weight", at={"rule": rule}, ax=ax)
            ax.images[0].set_clim(0, 1)
            ax.set_title(preset, size=10)
    return sheet
