"""The commands that carry out many runs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Exit, Option

import stratnet as sn
from stratnet import studies
from stratnet.cli.options import (
    ColumnsOption,
    Data,
    Encoding,
    NoReport,
    Out,
    Overwrite,
    Pseudonyms,
    RunOptions,
    Scale,
    Seed,
    whole_or_name,
)
from stratnet.cli.progress import watching
from stratnet.cli.run import Run, where_to_look
from stratnet.core.errors import InputError

_Result = TypeVar("_Result", "sn.Sweep", "sn.Patch")


@dataclass(frozen=True)
class SweepOptions:
    """Where a sweep runs and is kept."""

    out: Out
    workers: Annotated[
        int | None, Option(metavar="N", help="Local processes. [default: up to one a core]")
    ] = None
    scheduler: Annotated[
        str | None,
        Option(metavar="ADDRESS", help="Run on this Dask scheduler, or the one in a .json file."),
    ] = None
    no_report: NoReport = False
    pseudonyms: Pseudonyms = False
    overwrite: Overwrite = False


def sweep(
    spec: Annotated[Path, Argument(metavar="SPEC", help="A TOML file with the grid.")],
    options: SweepOptions,
    seed: Annotated[
        int | None, Option(min=0, metavar="N", help="The master seed, if the spec has none.")
    ] = None,
) -> None:
    """Run simulate or form over a grid of settings.

    Each run is kept as it ends, so the same command resumes.
    """
    if _run(partial(sn.sweep, spec, seed=seed), options).failed:
        raise Exit(1)


def patch(
    matchups: Annotated[Path, Argument(metavar="GAME", help="The matchups as they are.")],
    patched: Annotated[
        Path | None, Argument(metavar="[PATCHED]", help="The matchups after the patch.")
    ] = None,
    *,
    options: SweepOptions,
    ban: Annotated[
        list[str] | None, Option(metavar="NAME", help="A strategy to remove. Repeat for more.")
    ] = None,
    calibrated: Annotated[
        Path | None, Option(metavar="DIR", help="Forecast real players: calibrate's folder.")
    ] = None,
    start: Annotated[
        Path | None, Option(metavar="FILE", help="Each strategy's share in the first round.")
    ] = None,
    loyalty: Annotated[
        float | None,
        Option(
            metavar="X", help="The pull of one's last pick, in log-odds. [default: 0 or fitted]"
        ),
    ] = None,
    forgetting: Annotated[
        float | None,
        Option(metavar="X", help="The share of memory lost each game. [default: 0 or fitted]"),
    ] = None,
    trials: Annotated[
        int, Option(metavar="N", help="The pairs of runs, with and without the patch.")
    ] = 30,
    agents: Annotated[int, Option(metavar="N", help="The number of agents.")] = 2500,
    rounds: Annotated[
        int | None, Option(metavar="N", help="The number of rounds. [default: 1000 or a period]")
    ] = None,
    patch_round: Annotated[
        int | None, Option(metavar="N", help="The first patched round. [default: 1]")
    ] = None,
    columns: ColumnsOption = None,
    encoding: Encoding = None,
    scale: Scale = None,
    seed: Seed = 0,
) -> None:
    """Simulate how a patch or a ban changes what players pick."""
    homes = {file.resolve().parent for file in (matchups, patched) if file}
    if options.overwrite and (columns or encoding or scale) and options.out.resolve() in homes:
        # Games that are read here reach the library without their files, so it cannot spare them.
        raise InputError("--overwrite could remove an input from that folder. Choose another -o.")
    read = partial(sn.read_matchups, columns=columns, encoding=encoding, scale=whole_or_name(scale))
    old, new = (read(f) if f and (columns or encoding or scale) else f for f in (matchups, patched))
    compare = partial(sn.patch, old, new, ban=ban or (), patch_round=patch_round)
    compare = partial(compare, calibrated=calibrated, start=start)
    compare = partial(compare, loyalty=loyalty, forgetting=forgetting, agents=agents, rounds=rounds)
    if _run(partial(compare, trials=trials, seed=seed), options).sweep.failed:
        raise Exit(1)


def _run(analysis: Callable[..., _Result], options: SweepOptions) -> _Result:

    def finish(result: _Result, folder: Path) -> None:
        if not options.no_report:
            sn.write_report(result, folder / "report.html")

    with watching() as progress:
        where = {"out": options.out, "workers": options.workers, "scheduler": options.scheduler}
        where |= {"overwrite": options.overwrite, "pseudonyms": options.pseudonyms}
        result = analysis(**where, progress=progress, finish=finish)
    print(
        result.summary(),
        where_to_look(options.out, options.no_report, options.pseudonyms),
        sep="\n",
    )
    return result


def reproduce(
    name: Annotated[str, Argument(metavar="NAME", help=f"One of: {', '.join(studies.NAMES)}.")],
    options: RunOptions,
    quick: Annotated[bool, Option("--quick", help="Run a long study at a smaller size.")] = False,
    data: Data = None,
) -> None:
    """Run a published analysis again, and check its claims."""
    if options.pseudonyms:
        raise InputError(
            "A reproduction checks published claims about named actors, so it cannot hide their "
            "names. Leave out --pseudonyms."
        )
    run = Run("reproduce", options, studies.files_of(name))
    with watching() as progress:
        study = studies.reproduce(
            name,
            data=data,
            quick=quick,
            seed=options.seed,
            progress=progress,
            folder=options.out / "sweeps",
            overwrite=options.overwrite,
        )
    hashes = {network.origin.name: network.origin.sha256 for network in study.networks}
    settings = {"study": name, "quick": quick}
    with run.writing(study, settings, datasets=hashes) as out:
        study.save(out)


COMMANDS = sweep, patch, reproduce
