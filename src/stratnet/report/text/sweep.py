"""A sweep in words."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from stratnet.core.prose import Caveat, count

if TYPE_CHECKING:
    from stratnet.experiments.result import Sweep

_SENTENCE_END = re.compile(r"(?<=[.!?]) +(?=[A-Z])")


def findings(result: Sweep) -> Iterator[str]:
    """Say where the first metric is lowest and highest, what ran and what failed."""
    if not result.failed:
        yield _extremes(result)
    reused = f", of which {result.reused:,} had been run before" if result.reused else ""
    points = count(len(result.means), "combination")
    yield Caveat(
        f"Over {points} of settings, {result.runs - result.failed:,} of "
        f"{count(result.runs, 'run')} finished{reused}."
    )
    for cause, runs in result.causes.items():
        yield from _SENTENCE_END.split(f"{count(runs, 'run')} failed: {cause.rstrip('.')}.")
    if result.failed:
        yield Caveat("The same sweep tries failed runs again.")
        yield _extremes(result)
    yield from map(Caveat, result.notes)


def _extremes(result: Sweep) -> str:
    if not result.metrics or not (mean := result.means[result.metrics[0]]).count():
        return ""
    if mean.min() == mean.max():
        return f"Mean {mean.name} is {mean.min():.3g}{' throughout' if mean.count() > 1 else ''}."
    digits = next(n for n in range(3, 18) if f"{mean.min():.{n}g}" != f"{mean.max():.{n}g}")
    low, high = (
        f"{mean.iloc[row]:.{digits}g} ({_settings(result, row)})"
        for row in (int(mean.argmin()), int(mean.argmax()))
    )
    return f"Mean {mean.name} runs from {low} to {high}."


def _settings(result: Sweep, row: int) -> str:
    values = {name: result.means[name].iloc[row] for name in result.spec.grid}
    return ", ".join(
        f"{name} = {value:{'g' if isinstance(value, float) else ''}}"
        for name, value in values.items()
    )
