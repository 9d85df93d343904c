"""The page for :func:`stratnet.patch`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pandas as pd

from stratnet.report import plot, sweep_page
from stratnet.report.blocks import (
    Block,
    Facts,
    Findings,
    Page,
    Table,
    Text,
    cells,
    estimate_cells,
    picture,
)
from stratnet.report.plot.real_game import MOST_BARS

if TYPE_CHECKING:
    from stratnet.sweep.patch import Patch

_METHOD = (
    "The game was simulated as it is and, in as many other runs, with the patched matchups taking "
    "over at the patch's round, which is half-way unless it is listed below. A share is a mean "
    "over the second half of the rounds, and over the runs. Intervals are Welch's at 95%, and are "
    "not corrected for the number of strategies. They cover the luck of the runs alone: both sets "
    "of matchups are taken as exact, and the agents are not fitted to real players."
)


def page(result: Patch) -> Page:
    """Lay out what a patch changes or, if runs failed, the sweep that says why."""
    if result.sweep.failed:
        return sweep_page.page(result.sweep)
    shares, frame = result.shares(), result.to_frame()
    caption = "The change in each strategy's share of the agents, with its 95% interval."
    caption += f" These are the {MOST_BARS} largest." * (len(shares) > MOST_BARS)
    overall = frame.loc[["top_share", "diversity"]].mul([100, 1], axis=0)
    overall = overall.set_axis(["A run's largest share (%)", "Equally used strategies"])
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings())],
        "Strategies": [
            picture(lambda: plot.patch(result), caption),
            _changes("strategies", "Strategy", 100 * shares, " (%)"),
        ],
        "Variety": [
            Text("Means can be even although one strategy leads in each run. These show that."),
            _changes("metrics", "Metric", overall),
        ],
        "Method": [Text(_METHOD), Facts(sweep_page.settings_of(result.sweep))],
    }
    size = f"{len(shares)} strategies, {result.sweep.spec.trials:,} runs each way"
    return Page("What the patch changes", size, sections)


def _changes(name: str, first: str, table: pd.DataFrame, unit: str = "") -> Table:
    rounded = table.round(1)
    changes = estimate_cells(rounded[["change", "low", "high"]].to_numpy())
    means = {f"{side.capitalize()}{unit}": cells(rounded[side]) for side in ("without", "with")}
    return Table(name, {first: cells(table.index), **means, "Change": changes})
