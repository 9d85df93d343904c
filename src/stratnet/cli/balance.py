"""The command that recommends a patch."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.games import MinGames, Scale, Since, Until
from stratnet.cli.options import ColumnsOption, Encoding, RunOptions, whole_or_name
from stratnet.cli.run import Run


def balance(
    file: Annotated[Path, Argument(metavar="FILE", help="A chart, counts or a match log.")],
    options: RunOptions,
    within: Annotated[
        float, Option(metavar="X", help="How far from 0.5 a win rate may be.")
    ] = 0.02,
    lock: Annotated[
        list[str] | None, Option(metavar="NAME", help="A strategy to leave as it is. Repeatable.")
    ] = None,
    ban: Annotated[
        list[str] | None, Option(metavar="NAME", help="A strategy to take out. Repeatable.")
    ] = None,
    against: Annotated[
        str, Option(metavar="uniform|usage", help="Weigh opponents equally, or by pick rate.")
    ] = "uniform",
    columns: ColumnsOption = None,
    encoding: Encoding = None,
    scale: Scale = None,
    since: Since = None,
    until: Until = None,
    min_games: MinGames = None,
) -> None:
    """Find the smallest patch that evens the win rates."""
    from stratnet.io.output import write_csv

    run = Run("balance", options, ["shifts.csv", "matchups.csv", "equilibrium.csv"], [file])
    reading: dict[str, Any] = {
        "columns": columns,
        "encoding": encoding,
        "scale": whole_or_name(scale),
        "since": since,
        "until": until,
        "min_games": min_games,
    }
    request: dict[str, Any] = {"within": within, "lock": lock, "ban": ban, "against": against}
    game = sn.read_matchups(file, **reading, seed=options.seed)
    game = game.pseudonymised() if options.pseudonyms else game
    result = sn.balance(game, **request, seed=options.seed)
    run.record_file("matchups", file)
    with run.writing(result, reading | request, size=result.size, tied=result.tied) as out:
        write_csv(out / "shifts.csv", result.to_frame())
        write_csv(out / "matchups.csv", result.table)
        write_csv(out / "equilibrium.csv", result.equilibrium_frame())


COMMANDS = (balance,)
