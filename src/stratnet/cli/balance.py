"""The command that recommends a patch."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.options import GameOptions, RunOptions
from stratnet.cli.run import Run


def balance(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A match log, win counts or a matchup chart.")
    ],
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
    *,
    source: GameOptions,
) -> None:
    """Find the smallest patch that evens the win rates."""
    from stratnet.io.output import write_csv

    run = Run("balance", options, ["shifts.csv", "matchups.csv", "equilibrium.csv"], [file])
    request: dict[str, Any] = {"within": within, "lock": lock, "ban": ban, "against": against}
    game = run.read_game(file, source)
    result = sn.balance(game, **request, seed=options.seed)
    run.say("\n".join(result.reading()))
    with run.writing(result, request, size=result.size, tied=result.tied) as out:
        write_csv(out / "shifts.csv", result.to_frame())
        write_csv(out / "matchups.csv", result.table)
        write_csv(out / "equilibrium.csv", result.equilibrium_frame())


COMMANDS = (balance,)
