"""What :func:`stratnet.sweep` returns, and its tables, made from the store a batch at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stratnet.core.arrays import Floats
from stratnet.core.headers import spare, with_intervals
from stratnet.core.intervals import student
from stratnet.core.prose import count
from stratnet.core.results import Result
from stratnet.experiments.functions import Measures, name_of
from stratnet.experiments.spec import Plan, Spec
from stratnet.experiments.store import Store
from stratnet.io.spelling import csv_text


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

    @cached_property
    def headers(self) -> dict[str, list[str]]:
        """Each metric's columns in ``means``: its mean, and the two ends of its interval."""
        return with_intervals(self.metrics, self.spec.grid)

    def __repr__(self) -> str:
        return f"<Sweep of {count(self.runs, 'run')}, {self.failed:,} failed>"

    def _repr_html_(self) -> str:
        return self.means.to_html(max_rows=60, max_cols=16, float_format="{:.3g}".format)


def read_runs(path: Path, spec: Spec) -> pd.DataFrame:
    """Return ``runs.csv``, with the grid's values as they were given."""
    error = spec.headers["error"]
    runs = pd.read_csv(path, dtype={error: str}).fillna({error: ""})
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
    own, headers = plan.spec.headers, with_intervals(metrics, plan.spec.grid)
    columns = [*plan.spec.grid, own["trial"], own["seed"], own["error"], *kinds]
    moments = _Moments(len(plan.points), len(metrics))
    finished, causes = np.zeros(len(plan.points), int), Counter[str]()
    records = _records(plan, store)
    with path.open("w", encoding="utf-8", newline="") as file:
        while batch := list(islice(records, _BATCH)):
            points, rows = map(list, zip(*batch, strict=True))
            table = pd.DataFrame(rows, columns=columns)
            file.write(csv_text(table, header=not file.tell()))
            moments.add(points, table[metrics].to_numpy(float))
            errors = table[own["error"]]
            np.add.at(finished, points, (errors == "").to_numpy())
            for cause in errors[errors != ""]:
                listed = cause in causes or len(causes) < _MOST_CAUSES
                causes[cause if listed else "other causes."] += 1
    means = moments.intervals([header for three in headers.values() for header in three])
    ends = [end for name in metrics if kinds[name] is bool for end in headers[name][1:]]
    means[ends] = means[ends].clip(0, 1)
    grid = grid_points(plan.spec).assign(**{own["runs"]: finished})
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
    headers = spare(measures, [*plan.spec.grid, *plan.spec.headers.values()], "_result")
    return {headers[name]: value for name, value in measures.items()}


def _records(plan: Plan, store: Store) -> Iterator[tuple[int, dict[str, Any]]]:
    own = plan.spec.headers
    for number, point in enumerate(plan.points):
        values = dict(zip(plan.spec.grid, map(shown, point.values), strict=True))
        for trial, task in enumerate(plan.tasks(number), 1):
            error, measures = store.get(task.key) or ("It was not run.", {})
            run = {own["trial"]: trial, own["seed"]: task.seed, own["error"]: error}
            yield number, values | run | _apart(plan, measures)


class _Moments:
    """Sums of 1, x and x squared, by grid point and metric.

    Each x is measured from the point's first, or a large mean would round its variance away.
    """

    def __init__(self, points: int, metrics: int) -> None:
        self._first = np.full((points, metrics), np.nan)
        self._sums = np.zeros((3, points, metrics))
        self._totals = np.zeros((points, metrics))

    def add(self, points: list[int], values: Floats) -> None:
        finite = pd.DataFrame(np.where(np.isfinite(values), values, np.nan))
        firsts = finite.groupby(np.array(points)).first()
        known = self._first[firsts.index]
        self._first[firsts.index] = np.where(np.isnan(known), firsts.to_numpy(float), known)
        with np.errstate(over="ignore", invalid="ignore"):
            np.add.at(self._totals, points, np.where(np.isnan(values), 0, values))
            gaps = values - np.nan_to_num(self._first[points])
            for power, sums in enumerate(self._sums):
                np.add.at(sums, points, np.where(np.isnan(gaps), 0, gaps**power))

    def intervals(self, headers: list[str]) -> pd.DataFrame:
        number, total, squares = self._sums
        with np.errstate(all="ignore"):
            variance = (squares - total * (total / number)).clip(0) / (number - 1)
            reach = student(number - 1) * np.sqrt(variance / number)
            # The plain mean of whole numbers is exact, but their sum may overflow.
            mean = np.where(
                np.isfinite(self._totals),
                self._totals / number,
                np.nan_to_num(self._first) + total / number,
            )
            ends = np.stack([mean, mean - reach, mean + reach], axis=-1)
        return pd.DataFrame(ends.reshape(len(ends), len(headers)), columns=headers)
