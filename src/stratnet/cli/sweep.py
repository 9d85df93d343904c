"""``stratnet sweep`` and ``stratnet patch``."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import stratnet as sn
from stratnet.cli.options import NoReport, Out, Pseudonyms, Seed


@dataclass(frozen=True)
class SweepOptions:
    """Where a sweep runs and is kept. It names no actor, so pseudonyms change nothing."""

    out: Out
    workers: Annotated[
        int | None, Option(metavar="N", help="Local processes. [default: one for each core]")
    ] = None
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None
    no_report: NoReport = False
    pseudonyms: Pseudonyms = False


def sweep(
    spec: Annotated[Path, Argument(metavar="SPEC", help="A TOML file with the grid.")],
    options: SweepOptions,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="The master seed, if the spec has none.")
    ] = None,
) -> None:
    """Run a grid of settings times trials. The same command resumes."""
    _run(spec, options, seed)


def patch(
    matchups: Annotated[Path, Argument(metavar="GAME", help="The matchups as they are.")],
    patched: Annotated[Path, Argument(metavar="PATCHED", help="The matchups after the patch.")],
    options: SweepOptions,
    trials: Annotated[int, Option(metavar="N", help="The runs with and without it.")] = 30,
    agents: Annotated[int, Option(metavar="N", help="The number of agents.")] = 2500,
    rounds: Annotated[int, Option(metavar="N", help="The number of rounds.")] = 1000,
    patch_round: Annotated[
        int | None, Option(metavar="N", help="When the patch comes. [default: half-way]")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Compare a patch of a real game with no patch, over many seeds."""
    from stratnet.sweep.patch import patch_spec

    fixed = {"agents": agents, "rounds": rounds}
    fixed |= {} if patch_round is None else {"patch_round": patch_round}
    _run(patch_spec(matchups, patched, trials, seed, **fixed), options, compare=True)


def _run(
    spec: Path | Mapping[str, Any],
    options: SweepOptions,
    seed: int | None = None,
    compare: bool = False,
) -> None:
    from stratnet.cli.progress import watching
    from stratnet.core.output import write_csv
    from stratnet.sweep.patch import PatchEffect

    lines = []

    def finish(result: sn.Sweep, folder: Path) -> None:
        lines.append(result.summary())
        if compare and not result.failed:
            effect = PatchEffect.of(result)
            write_csv(folder / "patch.csv", effect.table)
            lines.append(effect.summary())
        if not options.no_report:
            sn.write_report(result, folder / "report.html")

    with watching() as progress:
        where = {"workers": options.workers, "scheduler": options.scheduler}
        result = sn.sweep(spec, options.out, **where, seed=seed, progress=progress, finish=finish)  # type: ignore[arg-type]
    report = options.out / "report.html"
    print(*lines, f"Results: {options.out}" if options.no_report else f"Report: {report}", sep="\n")
    if result.failed:
        raise Exit(1)
