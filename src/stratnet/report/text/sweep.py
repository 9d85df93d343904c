"""A sweep in words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stratnet.core.prose import count

if TYPE_CHECKING:
    from stratnet.experiments.result import Sweep


def findings(result: Sweep) -> Iterator[str]:
    """Say what ran, what failed, and where the first metric is lowest and highest."""
    reused = f" {result.reused:,} had been run before." if result.reused else ""
    yield (
        f"{result.runs - result.failed:,} of {count(result.runs, 'run')} finished, at "
        f"{count(len(result.means), 'grid point')}.{reused}"
    )
    yield from result.notes
    for cause, runs in result.causes.items():
        yield f"{count(runs, 'run')} failed: {cause}"
    if result.failed:
        yield "The same sweep tries failed runs again."
    if result.metrics and (mean := result.means[result.metrics[0]]).count() > 1:
        low, high = (_mean_at(result, int(row)) for row in (mean.argmin(), mean.argmax()))
        yield f"Mean {mean.name} runs from {low} to {high}."


def _mean_at(result: Sweep, row: int) -> str:
    where = ", ".join(f"{name} {result.means[name].iloc[row]}" for name in result.spec.grid)
    return f"{result.means[result.metrics[0]].iloc[row]:.3g} ({where})"
