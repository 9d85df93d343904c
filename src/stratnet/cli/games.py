"""The command for real games, and the options for reading one."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import stratnet as sn
from stratnet.cli.options import ColumnsOption, Encoding, RunOptions, whole_or_name
from stratnet.cli.run import Run

Scale = Annotated[
    str | None,
    Option("--scale", metavar="SCALE", help="A chart's cells: 1, 10, 100, counts or payoffs."),
]
Since = Annotated[
    str | None, Option("--since", metavar="DATE", help="Use a log from this day, month or year.")
]
Until = Annotated[
    str | None, Option("--until", metavar="DATE", help="Use a log up to the end of this one.")
]
MinGames = Annotated[
    int | None,
    Option("--min-games", metavar="N", help="Leave out strategies with fewer games."),
]


def matchups(
    file: Annotated[Path, Argument(metavar="FILE", help="A chart, counts or a match log.")],
    options: RunOptions,
    columns: ColumnsOption = None,
    encoding: Encoding = None,
    scale: Scale = None,
    since: Since = None,
    until: Until = None,
    min_games: MinGames = None,
) -> None:
    """Find a real game's tiers, matchups and equilibrium, and how sure they are."""
    from stratnet.io.output import write_csv

    names = ["tiers.csv", "matchups.csv", "pairs.csv", "equilibrium.csv"]
    run = Run("matchups", options, names, [file])
    reading: dict[str, Any] = {
        "columns": columns,
        "encoding": encoding,
        "scale": whole_or_name(scale),
        "since": since,
        "until": until,
        "min_games": min_games,
    }
    game = sn.read_matchups(file, **reading, seed=options.seed)
    game = game.pseudonymised() if options.pseudonyms else game
    run.record_file("matchups", file)
    facts: dict[str, Any] = {"kind": game.kind, "unique_equilibrium": game.equilibrium.unique}
    with run.writing(game, reading, **facts) as out:
        write_csv(out / "tiers.csv", game.tiers.round(6))
        write_csv(out / "matchups.csv", game.table)
        write_csv(out / "pairs.csv", game.pair_frame())
        write_csv(out / "equilibrium.csv", game.to_frame())
        if game.trends is not None:
            write_csv(out / "trends.csv", game.trends.round(6).reset_index())
        if game.skills is not None:
            write_csv(out / "skills.csv", game.skills.round(6))


COMMANDS = (matchups,)
