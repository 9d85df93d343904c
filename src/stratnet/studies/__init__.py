"""The experiments of the sources, run through the public API.

Each is a module here with ``run(options) -> Study``, listed in :data:`NAMES`.
"""

from __future__ import annotations

from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from stratnet.core.errors import InputError

if TYPE_CHECKING:
    from stratnet.core.parallel import Progress
    from stratnet.report.study import Study

_PARTS = {
    "medici": ("table1", "figure6"),
    "bank": ("actors", "figure7 figure8"),
    "motifs": ("checks", "figure4 figure5"),
    "attachment": ("newborns", "figure9 degrees"),
    "small-world": ("best_fits", "figure10"),
    "matchups": ("runs means", "figure2 figure3a figure3b dominance usage figure4 trust"),
    "recovery": ("false_closure coverage ranking calibration networks", "false_closure ranking"),
}
"""Each study's tables and figures."""
NAMES = tuple(_PARTS)


def files_of(name: str) -> list[str]:
    """Return the files that a study will save, so that a folder can be checked before it runs."""
    from stratnet.report.export import FORMATS

    tables, figures = _PARTS[_known(name)]
    drawn = (f"{figure}.{kind}" for figure in figures.split() for kind in FORMATS)
    return ["claims.csv", *(f"{table}.csv" for table in tables.split()), *drawn]


def _known(name: str) -> str:
    if name not in NAMES:
        raise InputError(f"There is no study {name!r}. Choose one of: {', '.join(NAMES)}.")
    return name


def reproduce(
    name: str,
    *,
    data: str | PathLike[str] | None = None,
    quick: bool = False,
    seed: int = 0,
    progress: Progress | None = None,
    folder: str | PathLike[str] | None = None,
    overwrite: bool = False,
) -> Study:
    """Run a published analysis again, and check each of its claims.

    Parameters
    ----------
    name : {"medici", "bank", "motifs", "attachment", "small-world", "matchups", "recovery"}
        The study. ``recovery`` is no reproduction: it plants preferences and estimates them.
    data : path, optional
        A folder that holds the files of ``medici`` or ``bank``, which are otherwise fetched.
    quick : bool, default False
        Run a long study at a smaller size, which may change its verdicts.
    seed : int, default 0
        The same seed gives the same study.
    progress : callable, optional
        ``matchups`` calls it with a stage's name, the steps done and the steps in all.
    folder : path, optional
        Where a full run of ``matchups`` keeps its sweeps, and resumes them from.
    overwrite : bool, default False
        Replace those sweeps' tables even if they were edited.

    Returns
    -------
    Study
        ``to_frame()`` has each claim with its verdict, ``save(folder)`` writes the tables and
        figures, and :func:`stratnet.write_report` makes its page.

    Raises
    ------
    InputError
        If there is no such study, or its data cannot be read.
    StratnetError
        If a run of a study's sweep fails.

    References
    ----------
    Pagan, N. and Dörfler, F. (2019). Game theoretical inference of human behavior in social
    networks. Nature Communications 10, 5507.

    Examples
    --------
    >>> from stratnet.studies import reproduce
    >>> claims = reproduce("motifs", quick=True).to_frame()
    >>> claims.loc[0, ["claim", "verdict"]].tolist()
    ['The theorem on the empty network (Nash)', 'holds']
    """
    from stratnet.studies.study import Options

    module = import_module(f"stratnet.studies.{_known(name).replace('-', '_')}")
    study: Study = module.run(Options(data, quick, seed, progress, folder, overwrite))
    return study
