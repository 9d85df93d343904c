"""The page for :func:`stratnet.sweep`. Its size does not grow with the runs or the grid."""

from functools import partial
from itertools import islice, product

import numpy as np
import pandas as pd

from stratnet.core.headers import spare
from stratnet.core.prose import count, some
from stratnet.experiments.result import Sweep
from stratnet.report.pages.blocks import Block, Cell, Facts, Findings, Page, Table, Text, picture
from stratnet.report.plot.sweeps import heatmap, label, sweep, varied
from stratnet.report.text.ranges import number

_MOST_DRAWN, _MOST_COLUMNS, _MOST_ROWS = 4, 4, 200
_METHOD = (
    "Each grid point was run once for each trial, with a seed of its own unless it is paired. "
    "A mean is taken over the runs that finished and in which the metric is defined; for a "
    "yes-or-no metric it is the share of yes. Intervals are 95% t intervals over those runs, and "
    "need at least two. They show how much the mean owes to chance, are rough with few trials, and "
    "are not corrected for the number of grid points. means.csv has every mean, and runs.csv every "
    "run with its seed."
)


def page(result: Sweep) -> Page:
    """Lay out a sweep: what failed, the leading metrics over the grid, then every metric."""
    spec = result.spec
    metrics = [name for name in result.metrics if result.means[name].count()]
    sections: dict[str, list[Block]] = {
        "Summary": [Findings(result.findings())],
        "Failed runs": _failures(result) if result.failed else [],
        "Means": _lines(result, metrics) if varied(result) else [],
        "Heat maps": _maps(result, metrics) if len(varied(result)) > 1 else [],
        "Grid points": _points(result, metrics) if varied(result) and metrics else [],
        "Every metric": _metrics(result, metrics) if metrics else [],
        "Method": [_METHOD, Facts(settings_of(result))],
    }
    size = f"{count(len(result.means), 'grid point')}, {count(spec.trials, 'trial')} each"
    return Page(f"A sweep of the {label(spec.model)} model", size, sections)


def settings_of(result: Sweep) -> dict[str, str]:
    """Return the spec as short texts."""
    spec = result.spec
    settings = {"model": label(spec.model), "trials": f"{spec.trials:,}", "seed": str(spec.seed)}
    headers = spare(settings, [*spec.fixed, *spec.grid])
    settings = {headers[name]: value for name, value in settings.items()}
    settings |= {name: label(value) for name, value in spec.fixed.items()}
    if spec.paired:
        settings["sharing their seeds"] = some(spec.paired)
    return settings | {name: some([*map(label, values)], 12) for name, values in spec.grid.items()}


def _failures(result: Sweep) -> list[Block]:
    runs = result.spec.headers["runs"]
    lacking = result.means[result.means[runs] < result.spec.trials]
    shown = lacking.head(_MOST_ROWS)
    causes = {"Cause": result.causes, "Runs": result.causes.values()}
    where = _grid(result, shown) | {_own(result, "Failed runs"): result.spec.trials - shown[runs]}
    notice = "The means leave out failed runs, which may differ from those that finished."
    blocks: list[Block] = [Text(notice, "notice"), Table("causes", causes)]
    if varied(result):
        blocks += [*_cut(len(lacking), "grid points with failures"), Table("failures", where)]
    return blocks


def _lines(result: Sweep, metrics: list[str]) -> list[Block]:
    intervals = ", with 95% intervals" if result.spec.trials > 1 else ""
    return [
        picture(partial(sweep, result, name), f"Mean {name}{intervals}.")
        for name in metrics[:_MOST_DRAWN]
    ]


def _maps(result: Sweep, metrics: list[str]) -> list[Block]:
    """Map the leading metrics or, with a third setting, the first few slices of the grid."""
    x, y, *others = varied(result)
    values = product(*(result.spec.grid[name] for name in others))
    slices = [dict(zip(others, each, strict=True)) for each in islice(values, _MOST_DRAWN)]
    total = len(result.means) // (len(result.spec.grid[x]) * len(result.spec.grid[y]))
    note = f"The first {len(slices)} of {total:,} slices of the grid. plot.heatmap draws any other."
    blocks: list[Block] = [note] if metrics and total > len(slices) else []
    for name, at in product(metrics[: _MOST_DRAWN // len(slices)], slices):
        held = "".join(f", at {setting} {label(value)}" for setting, value in at.items())
        grey = " A grey cell has no mean." if result.means[name].isna().any() else ""
        caption = f"Mean {name} by {x} and {y}{held}.{grey}"
        blocks.append(picture(partial(heatmap, result, name, x, y, at=at), caption))
    return blocks


def _points(result: Sweep, metrics: list[str]) -> list[Block]:
    shown = result.means.head(_MOST_ROWS)
    columns = _grid(result, shown) | {_own(result, "Runs"): shown[result.spec.headers["runs"]]}
    columns |= {
        name: [_mean(result, name, row) for row in range(len(shown))]
        for name in metrics[:_MOST_COLUMNS]
    }
    return [*_cut(len(result.means), "grid points"), Table("means", columns)]


def _metrics(result: Sweep, metrics: list[str]) -> list[Block]:
    """Give each metric's mean or, over a grid, its lowest and highest."""
    means, names = result.means, metrics[:_MOST_ROWS]
    columns: dict[str, object] = {"Metric": names}
    if not varied(result):
        columns["Mean"] = [_mean(result, name, 0) for name in names]
    else:
        for end, find in (("Lowest", np.nanargmin), ("Highest", np.nanargmax)):
            rows = [int(find(means[name])) for name in names]
            columns[f"{end} mean"] = [_mean(result, *two) for two in zip(names, rows, strict=True)]
            columns[f"{end} at"] = [
                ", ".join(f"{name} {label(means[name].iloc[row])}" for name in varied(result))
                for row in rows
            ]
    return [*_cut(len(metrics), "metrics"), Table("metrics", columns)]


def _grid(result: Sweep, rows: pd.DataFrame) -> dict[str, object]:
    def cell(value: object) -> Cell:
        return Cell(label(value), (value,) if isinstance(value, int | float) else ())

    names = (name for name in result.spec.grid if name in varied(result))
    return {name: [cell(value) for value in rows[name].tolist()] for name in names}


def _own(result: Sweep, header: str) -> str:
    return spare([header], result.means)[header]


def _mean(result: Sweep, metric: str, row: int) -> Cell:
    mean, low, high = (float(result.means[name].iloc[row]) for name in result.headers[metric])
    interval = "" if np.isnan(low) else f"{number(low)} to {number(high)}"
    return Cell(number(mean), (mean,), interval, "number")


def _cut(total: int, things: str) -> list[Block]:
    note = f"The first {_MOST_ROWS} of {total:,} {things}. means.csv has them all."
    return [note] if total > _MOST_ROWS else []
