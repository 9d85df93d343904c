"""The command line. Commands import the library inside their bodies, to keep ``--help`` quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from stratnet import __version__
from stratnet.cli import (
    balance,
    calibration,
    demo,
    experiments,
    formation,
    games,
    inference,
    learning,
    networks,
    planar,
)
from stratnet.cli.help import Command, Commands
from stratnet.cli.options import with_groups
from stratnet.core.errors import StratnetError
from stratnet.core.options import in_shell

app = typer.Typer(
    cls=Commands,
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _area in (
    demo,
    networks,
    inference,
    formation,
    learning,
    games,
    balance,
    calibration,
    planar,
    experiments,
):
    for _command in _area.COMMANDS:
        app.command(cls=Command)(with_groups(_command))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"stratnet {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Strategic behaviour in social networks and games.

    For an example and the options, add --help to a command.
    """


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2, and Ctrl-C with 130."""
    # The libraries' many objects live to the end, so looking among them for garbage, while they
    # load and again at exit, would take a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # Matrices here are narrow. BLAS threads gain nothing on them, and spin on the kernels' cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # A name may not fit the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        with in_shell():
            app(arguments, prog_name="stratnet")
    except StratnetError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
