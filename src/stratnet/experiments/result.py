"""What :func:`stratnet.sweep` returns, and its tables, made from the store a batch at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.intervals import student
from stratnet.core.prose import count
from stratnet.core.results import Result
from stratnet.experiments.functions import Measures, name_of
from stratnet.experiments.spec import COLUMNS, Plan, Spec
from stratnet.experiments.store import Store
from stratnet.io.output import csv_text


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Result):
    """A sweep that has ended. The runs stay on disk until they are asked for."""

    topic = "sweep"

    spec: Spec
    runs: int
    reused: int
    """The runs that an earlier call had finished."""
    failed: int
    causes: dict[str, int]
    """The first few distinct errors, and how many runs each ended."""
    means: pd.DataFrame
    """For each grid point: ``runs``, and each metric's mean ``X`` with its 95% interval."""
    metrics: tuple[str, ...]
    settings: dict[str, Any]
    """Every setting that the grid does not vary, defaults included."""
    data: dict[str, Any]
    """What the last grid point's files held, by setting."""
    notes: tuple[str, ...]
    """Why stored runs were not reused, if any were not."""
    _source: Path | pd.DataFrame

    def to_frame(self) -> pd.DataFrame:
        """Return one row for each run, in grid order."""
        if isinstance(self._source, pd.DataFrame):
            return self._source.copy()
        return read_runs(self._source, self.spec)

    def __repr__(self) -> str:
        return f"<Sweep of {count(self.runs, 'run')}, {self.failed:,} failed>"

    def _repr_html_(self) -> str:
        return self.means.to_html(max_rows=60, max_cols=16, float_format="{:.3g}".format)


def read_runs(path: Path, spec: Spec) -> pd.DataFrame:
    """Return ``runs.csv``, with the grid's values as they were given."""
    runs = pd.read_csv(path, dtype={"error": str}).fillna({"error": ""})
    for name, values in grid_points(spec).items():
        runs[name] = values.repeat(spec.trials).to_numpy()
    return runs


def grid_points(spec: Spec) -> pd.DataFrame:
    """Return a row of settings for each grid point."""
    points = product(*(map(shown, values) for values in spec.grid.values()))
    return pd.DataFrame(list(map(list, points)), columns=list(spec.grid))


def shown(value: object) -> object:
    """Return a grid value as a table holds it."""
    if callable(value):
        return name_of(value)
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float | str) else str(value).partition("\n")[0]


_BATCH, _MOST_CAUSES = 2_000, 5


def write_runs(
    path: Path, plan: Plan, store: Store
) -> tuple[pd.DataFrame, tuple[str, ...], Counter[str]]:
    """Write the runs in grid order. Return the means, the metrics' names and the errors."""
    kinds = _measures(plan, store)
    metrics = [name for name, kind in kinds.items() if kind is not str]
    columns = [*plan.spec.grid, "trial", "seed", "error", *kinds]
    moments = np.zeros((3, len(plan.points), len(metrics)))  # Sums of 1, x and x squared.
    finished, causes = np.zeros(len(plan.points), int), Counter[str]()
    records = _records(plan, store)
    with path.open("w", encoding="utf-8", newline="") as file:
        while batch := list(islice(records, _BATCH)):
            points, rows = map(list, zip(*batch, strict=True))
            table = pd.DataFrame(rows, columns=columns)
            file.write(csv_text(table, header=not file.tell()))
            values = table[metrics].to_numpy(float)
            for power, sums in enumerate(moments):
                np.add.at(sums, points, np.where(np.isnan(values), 0, values**power))
            np.add.at(finished, points, (table.error == "").to_numpy())
            for cause in table.error[table.error != ""]:
                listed = cause in causes or len(causes) < _MOST_CAUSES
                causes[cause if listed else "other causes."] += 1
    means = _intervals(moments, metrics)
    ends = [name + end for name in metrics if kinds[name] is bool for end in ("_low", "_high")]
    means[ends] = means[ends].clip(0, 1)
    grid = grid_points(plan.spec).assign(runs=finished)
    return pd.concat([grid, means], axis=1), tuple(metrics), causes


def _measures(plan: Plan, store: Store) -> dict[str, type]:
    """Return every measure's name and type.

    One finished run at each point tells, unless a user's function may answer differently each time.
    """
    kinds: dict[str, type] = {}
    for number in range(len(plan.points)):
        ended = (store.get(task.key) for task in plan.tasks(number))
        finished = (_apart(plan, found[1]) for found in ended if found and not found[0])
        for measures in finished if plan.code.functions else islice(finished, 1):
            for name, kind in zip(measures, map(type, measures.values()), strict=True):
                if (known := kinds.setdefault(name, kind)) is not kind:
                    kinds[name] = str if str in (kind, known) else float
    return kinds


def _apart(plan: Plan, measures: Measures) -> Measures:
    """Rename a measure that would take the column of a setting, or one of the table's own."""
    taken = COLUMNS.union(plan.spec.grid)
    return {f"{name}_result" if name in taken else name: value for name, value in measures.items()}


def _records(plan: Plan, store: Store) -> Iterator[tuple[int, dict[str, Any]]]:
    for number, point in enumerate(plan.points):
        values = dict(zip(plan.spec.grid, map(shown, point.values), strict=True))
        for trial, task in enumerate(plan.tasks(number), 1):
            error, measures = store.get(task.key) or ("It was not run.", {})
            run = {"trial": trial, "seed": task.seed, "error": error}
            yield number, values | run | _apart(plan, measures)


def _intervals(moments: Floats, metrics: list[str]) -> pd.DataFrame:
    number, total, squares = moments
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = total / number
        variance = (squares - total * mean).clip(0) / (number - 1)
        reach = student(number - 1) * np.sqrt(variance / number)
    ends = {"": mean, "_low": mean - reach, "_high": mean + reach}
    return pd.DataFrame({m + end: ends[end][:, j] for j, m in enumerate(metrics) for end in ends})
