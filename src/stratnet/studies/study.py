"""What every study is given, and how it judges a claim."""

from dataclasses import dataclass

from stratnet.core.parallel import Progress
from stratnet.core.prose import Caveat
from stratnet.io.output import PathLike
from stratnet.report.study import Claim, Verdict


@dataclass(frozen=True, slots=True)
class Options:
    """What every study is given."""

    data: PathLike | None
    """A folder that holds the source's files, which are otherwise fetched."""
    quick: bool
    """Whether a long study should run at a smaller size."""
    seed: int
    progress: Progress | None = None
    folder: PathLike | None = None
    """Where a study that sweeps keeps its runs, so that it can resume."""
    overwrite: bool = False

    def caveat(self, shortcut: str) -> list[str]:
        """Return the remark that a quick run owes its reader."""
        remark = Caveat(
            f"This is a quick run, with {shortcut}, so a full run's verdicts may differ."
        )
        return [remark] if self.quick else []


def verdict(holds: object, *, possible: object = False) -> Verdict:
    """Judge a claim that the data prove (``holds``), leave ``possible``, or rule out."""
    return "holds" if holds else "not determined" if possible else "does not hold"


def check(claim: str, source: str, measured: str, holds: object, possible: object = False) -> Claim:
    """Return a claim with its verdict."""
    return Claim(claim, source, measured, verdict(holds, possible=possible))


def read_as(reading: str) -> str:
    """Say how a claim is read for which the source gives no number."""
    return f"no figure (read as: {reading})"
