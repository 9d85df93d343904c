"""The command that reports on a real game."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from stratnet.cli.options import GameOptions, RunOptions
from stratnet.cli.run import Run


def matchups(
    file: Annotated[
        Path, Argument(metavar="FILE", help="A match log, win counts or a matchup chart.")
    ],
    options: RunOptions,
    source: GameOptions,
) -> None:
    """Get a tier list, counters and the equilibrium from results."""
    from stratnet.io.output import write_csv

    names = ["tiers.csv", "matchups.csv", "pairs.csv", "equilibrium.csv"]
    names += ["trends.csv", "skills.csv"]
    run = Run("matchups", options, names, [file])
    game = run.read_game(file, source)
    run.say("\n".join(game.reading()))
    facts: dict[str, Any] = {"kind": game.kind, "unique_equilibrium": game.equilibrium.unique}
    with run.writing(game, {}, **facts) as out:
        write_csv(out / "tiers.csv", game.tiers.round(6))
        write_csv(out / "matchups.csv", game.table)
        write_csv(out / "pairs.csv", game.pair_frame())
        write_csv(out / "equilibrium.csv", game.to_frame())
        if game.trends is not None:
            write_csv(out / "trends.csv", game.trends.round(6).reset_index())
        if game.skills is not None:
            write_csv(out / "skills.csv", game.skills.round(6))


COMMANDS = (matchups,)
