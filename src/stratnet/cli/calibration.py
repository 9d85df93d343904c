"""The command that fits a choice rule to a match log."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.games import MinGames, Since, Until
from stratnet.cli.options import ColumnsOption, Encoding, RunOptions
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
    since: Since = None,
    until: Until = None,
    min_games: MinGames = None,
    columns: ColumnsOption = None,
    encoding: Encoding = None,
) -> None:
    """Find what drives players' picks in a log, and forecast the next period's."""
    from stratnet.io.output import write_csv
    from stratnet.learning.players import FILE

    run = Run("calibrate", options, [*(f"{name}.csv" for name in _TABLES), FILE], [log])
    reading: dict[str, Any] = {"columns": columns, "encoding": encoding}
    reading |= {"since": since, "until": until, "min_games": min_games}
    with watching() as progress:
        game = sn.read_matchups(log, **reading, seed=options.seed)
        game = game.pseudonymised() if options.pseudonyms else game
        result = sn.calibrate(game, period=period, seed=options.seed, progress=progress)
    run.record_file("log", log)
    with run.writing(result, reading | {"period": result.period}) as out:
        for name in _TABLES:
            write_csv(out / f"{name}.csv", getattr(result, name))
        result.players.save(out / FILE)


COMMANDS = (calibrate,)
