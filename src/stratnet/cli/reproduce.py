"""``stratnet reproduce``."""

from typing import Annotated

from typer import Argument, Option

from stratnet import studies
from stratnet.cli.options import Data, RunOptions
from stratnet.core.errors import InputError


def reproduce(
    name: Annotated[str, Argument(metavar="NAME", help=f"One of: {', '.join(studies.NAMES)}.")],
    options: RunOptions,
    quick: Annotated[bool, Option("--quick", help="Run a long study at a smaller size.")] = False,
    data: Data = None,
) -> None:
    """Run a published analysis or the recovery study, and check each of its claims."""
    from stratnet.cli.progress import watching
    from stratnet.cli.run import Run

    if options.pseudonyms:
        raise InputError(
            "A reproduction checks published claims about named actors, so it cannot hide their "
            "names. Leave out --pseudonyms."
        )
    run = Run("reproduce", options, ["claims.csv"])
    with watching() as progress:
        study = studies.reproduce(
            name,
            data=data,
            quick=quick,
            seed=options.seed,
            progress=progress,
            folder=options.out / "sweeps",
        )
    hashes = {network.origin.name: network.origin.sha256 for network in study.networks}
    settings = {"study": name, "quick": quick}
    with run.writing(study, study.summary(), settings, datasets=hashes) as out:
        study.save(out)
