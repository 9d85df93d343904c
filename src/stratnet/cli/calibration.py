"""The command that fits a choice rule to a match log."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.options import LogOptions, RunOptions
from stratnet.cli.progress import watching
from stratnet.cli.run import Run

_TABLES = ("terms", "parts", "forecast", "backtest")


def calibrate(
    log: Annotated[Path, Argument(metavar="LOG", help="A match log that names the players.")],
    options: RunOptions,
    period: Annotated[
        str | None,
        Option(
            "--period",
            metavar="SPAN",
            help="week, month, quarter or year. [default: by the log's length]",
        ),
    ] = None,
    *,
    source: LogOptions,
) -> None:
    """Find what drives players' picks, and forecast their usage."""
    from stratnet.io.output import write_csv
    from stratnet.learning.players import FILE

    run = Run("calibrate", options, [*(f"{name}.csv" for name in _TABLES), FILE], [log])
    with watching() as progress:
        game = run.read_game(log, source, "log")
        result = sn.calibrate(game, period=period, seed=options.seed, progress=progress)
    run.say("\n".join(result.notes))
    with run.writing(result, {"period": result.period}) as out:
        for name in _TABLES:
            write_csv(out / f"{name}.csv", getattr(result, name))
        result.players.save(out / FILE)


COMMANDS = (calibrate,)
