"""The command to try first."""

from pathlib import Path

import stratnet as sn
from stratnet.cli.options import Out, Overwrite, RunOptions, Seed
from stratnet.cli.progress import watching
from stratnet.cli.run import Run

NEXT = "stratnet population dataset:sampson --same group -o out/factions"


def demo(out: Out = Path("out/demo"), seed: Seed = 0, overwrite: Overwrite = False) -> None:
    """Find why 18 novices in a monastery like each other."""
    from stratnet.core.kernel_plans import prepare
    from stratnet.inference.individual.estimate import estimate
    from stratnet.report.demo import Demo

    run = Run("demo", RunOptions(out, seed, overwrite=overwrite), [])
    with watching() as progress:
        prepare("population", "exact")
        monks = run.adopt(sn.datasets.sampson())
        result = Demo(
            sn.population(monks, seed=seed, progress=progress),
            sn.population(monks, same="group", seed=seed, progress=progress),
            estimate(monks, seed=seed, progress=progress),
        )
        with run.writing(result, {}):
            pass
    run.say(f"Try next: {NEXT}")


COMMANDS = (demo,)
