"""The page for :func:`stratnet.patch`."""

import pandas as pd

from stratnet.core.prose import some
from stratnet.experiments.metagame import LONG_RUN, OVERALL
from stratnet.experiments.patch import Patch
from stratnet.report import plot
from stratnet.report.pages import sweep as sweep_page
from stratnet.report.pages.blocks import Block, Cell, Facts, Findings, Page, Table, picture
from stratnet.report.plot.real_game import MOST_BARS
from stratnet.report.text.patch import horizon

_VARIETY = (
    "Mean shares can look even when each run is led by another strategy. These two metrics are "
    "taken within each run, so they show whether agents still herd."
)
_PAIRED = (
    "Each trial ran the game twice from one seed, as it is and patched, so the two runs are the "
    "same until the patch. Intervals are Student's, on the differences within trials."
)
_UNPAIRED = (
    "The game was simulated as it is and, in as many other runs, patched. Intervals are Welch's."
)
_INTERVALS = (
    "Those of the strategies hold together at 95%, by Bonferroni's correction. They cover the luck "
    "of the runs alone: both sets of matchups, and the agents' rule of choice, are taken as exact."
)
_REAL = (
    "The agents start with the picks, habits and skills of the calibration's real players, and "
    "choose by the rule fitted to them. They learn of the patch only through games, not from its "
    "notes. A share is a mean over all the rounds, and over the runs."
)
_INVENTED = (
    "The agents are not fitted to real players. A share is a mean over the second half of the "
    "rounds, and over the runs."
)
_LONG_RUN = (
    "The long run is that of agents who never knew the old game: they start at random, with no "
    "record and no loyalty."
)


def page(result: Patch) -> Page:
    """Lay out what a patch changes or, if runs failed, the sweep that says why."""
    if result.sweep.failed:
        return sweep_page.page(result.sweep)
    shares, apart = result.shares(long_run=True), result.sweep.settings.get("long_run")
    caption = f"{horizon(result)}: the change in each strategy's share, with its interval."
    if len(shares) > MOST_BARS:
        caption += f" These are the {MOST_BARS} largest."
    overall = result.to_frame().loc[[LONG_RUN + name if apart else name for name in OVERALL]]
    overall = overall.mul([100, 1], axis=0)
    overall = overall.set_axis(["A run's largest share (%)", "Equally used strategies"])
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings())],
        "Strategies": [
            picture(lambda: plot.patch(result), caption),
            "Mean shares of the agents, without the patch and with it.",
            _changes("strategies", "Strategy", 100 * shares, " (%)"),
        ],
        "Before the long run": _short_run(result) if apart else [],
        "Variety": [_VARIETY, _changes("metrics", "Metric", overall)],
        "Method": [*_method(result), Facts(_settings(result))],
    }
    size = f"{len(shares)} strategies, {result.sweep.spec.trials:,} runs each way"
    return Page("What the patch changes", size, sections)


def _short_run(result: Patch) -> list[Block]:
    return [
        "Shares among agents with the starting shares, loyalty and patch round listed below.",
        _changes("short-run", "Strategy", 100 * result.shares(), " (%)"),
    ]


def _method(result: Patch) -> list[Block]:
    agents = _REAL if result.calibrated else _INVENTED
    if result.paired and not result.calibrated:
        agents += f" {_LONG_RUN}"
    return [agents, f"{_PAIRED if result.paired else _UNPAIRED} {_INTERVALS}"]


def _settings(result: Patch) -> dict[str, str]:
    given, used = sweep_page.settings_of(result.sweep), result.sweep.settings
    hidden = "model", "long_run", "ban", "sharing their seeds"
    settings = {name: text for name, text in given.items() if name not in hidden}
    settings["patch"] = settings["patch"].removeprefix("none and ")
    settings |= {name: f"{used[name]:,}" for name in ("agents", "rounds", "patch_round")}
    return settings | ({"banned": some(result.banned, 40)} if result.banned else {})


def _changes(name: str, first: str, table: pd.DataFrame, unit: str = "") -> Table:
    columns: dict[str, object] = {first: table.index}
    for side in ("without", "with"):
        columns[side.capitalize() + unit] = [
            Cell(_tenths(x), (x,), tone="number") for x in table[side]
        ]
    changes = map(_change, table["change"], table["low"], table["high"])
    return Table(name, columns | {"Change, with its interval": changes})


def _change(change: float, low: float, high: float) -> Cell:
    tone = "number quiet" if low <= 0 <= high else "number"
    return Cell(_tenths(change, "+"), (change,), f"{_tenths(low)} to {_tenths(high)}", tone)


def _tenths(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.1f}".replace("-", "\N{MINUS SIGN}")
