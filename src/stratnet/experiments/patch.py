"""What a patch does to a real game, against the same game left alone."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from stratnet.core.checks import whole
from stratnet.core.errors import InputError, StratnetError
from stratnet.core.intervals import margin
from stratnet.core.options import option
from stratnet.core.parallel import Progress
from stratnet.core.results import Result
from stratnet.experiments.metagame import LONG_RUN, SHARE, banned_names, is_compared, patched_table
from stratnet.experiments.result import Sweep
from stratnet.experiments.runner import carry_out
from stratnet.experiments.store import Terms, past_of
from stratnet.io.output import PathLike, write_csv
from stratnet.learning.settings import SimulationSettings

_ALPHA = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Patch(Result):
    """A game simulated many times with a patch, and as many without it."""

    topic = "patch"

    sweep: Sweep
    """The runs of both kinds."""
    _comparison: pd.DataFrame | None

    @property
    def paired(self) -> bool:
        """Whether each trial's two runs share a seed. They do, except in a folder from 0.2.0."""
        return bool(self.sweep.spec.paired)

    @property
    def calibrated(self) -> bool:
        """Whether the agents were drawn from real players."""
        return "calibrated" in self.sweep.data

    @property
    def patched(self) -> pd.DataFrame:
        """The matchups after the patch, without the banned strategies."""
        return patched_table(self.sweep.settings, self.sweep.data)

    @property
    def banned(self) -> list[str]:
        """The strategies that the patch removes."""
        return list(self.sweep.data["matchups"].index.difference(self.patched.index, sort=False))

    def to_frame(self) -> pd.DataFrame:
        """Return metrics ``without`` and ``with`` the patch, as in ``patch.csv``.

        ``low`` and ``high`` are the ends of the ``change``'s interval. Those of the strategies
        hold together at 95%. If the long run needed runs of its own, its rows follow, and their
        names begin with ``long_run_``.
        """
        if self._comparison is None:
            raise StratnetError(f"Nothing is compared while runs fail. {self.sweep.summary()}")
        return self._comparison.copy()

    def shares(self, long_run: bool = False) -> pd.DataFrame:
        """Return the rows that are a strategy's share, by strategy, the largest gain first.

        Parameters
        ----------
        long_run
            Whether to take the rows for agents who never knew the old game, where those differ.

        Returns
        -------
        DataFrame
            The columns of :meth:`to_frame`.

        Examples
        --------
        >>> game, patched = [[0.5, 0.9], [0.1, 0.5]], [[0.5, 0.1], [0.9, 0.5]]
        >>> late = sn.patch(game, patched, patch_round=45, trials=5, agents=50, rounds=50)
        >>> [late.shares(long_run)["with"].idxmax() for long_run in (False, True)]
        ['1', '2']
        """
        prefix = LONG_RUN + SHARE if long_run and self.sweep.settings.get("long_run") else SHARE
        table = self.to_frame().filter(regex=f"^{prefix}", axis=0)
        names = table.index.str.removeprefix(prefix).rename("strategy")
        return table.set_axis(names).sort_values("change", ascending=False, kind="stable")

    def __repr__(self) -> str:
        return f"<Patch compared over {self.sweep.runs:,} runs>"


def _compared(sweep: Sweep) -> pd.DataFrame | None:
    if sweep.failed:
        return None
    runs, trials = sweep.to_frame(), sweep.spec.trials
    plain = [name for name in sweep.metrics if is_compared(name)]
    strategies = sum(name.startswith(SHARE) for name in plain)
    rows = {}
    for prefix in ("", LONG_RUN) if sweep.settings.get("long_run") else ("",):
        for name in plain:
            values = runs[prefix + name].fillna(runs[name]).to_numpy()
            before, after = values[:trials], values[trials:]
            level = 1 - _ALPHA / (strategies if name.startswith(SHARE) else 1)
            samples = [after - before] if sweep.spec.paired else [before, after]
            change, reach = (after - before).mean(), margin(*samples, level=level)
            rows[prefix + name] = (
                before.mean(),
                after.mean(),
                change,
                change - reach,
                change + reach,
            )
    columns = ["without", "with", "change", "low", "high"]
    return pd.DataFrame(list(rows.values()), list(rows), columns).rename_axis("measure")


def patch(
    matchups: Any,
    patched: Any = None,
    out: PathLike | None = None,
    *,
    ban: Iterable[str] | str = (),
    calibrated: Any = None,
    start: Any = None,
    loyalty: float | None = None,
    forgetting: float | None = None,
    agents: int | None = None,
    rounds: int | None = None,
    patch_round: int | None = None,
    network: Any = None,
    trials: int = 30,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    pseudonyms: bool = False,
    progress: Progress | None = None,
    finish: Callable[[Patch, Path], object] | None = None,
    **settings: Any,
) -> Patch:
    """Simulate a real game ``trials`` times with a patch and as often without, and compare them.

    A trial's two runs share their seed and their history up to the patch, so an unchanged game has
    exactly no effect. With ``calibrated`` the result is a forecast for the next period. Without,
    it is the long-run effect on invented agents. The other settings of :func:`stratnet.simulate`,
    such as ``peer_weight``, are keywords too.

    Parameters
    ----------
    matchups, patched
        The game as it is and after the patch: files, DataFrames, or games already read.
        The strategies that ``patched`` lacks are banned. With ``ban``, it may be left out.
    out
        The folder that keeps the runs and ``patch.csv``. It resumes as a sweep's does.
    ban
        The strategies that the patch removes.
    calibrated
        Real players: the result of :func:`stratnet.calibrate`, or its folder.
    start
        Each strategy's share in the first round: a mapping, a Series or a file.
    loyalty, forgetting
        As in :func:`stratnet.simulate`; by default the calibration's, or else 0.
    agents, rounds
        The size of a run: by default 2,500 agents, for a calibration's period or 1,000 rounds.
    patch_round
        The first round of the patched game; by default 1, or half-way in a folder from 0.2.0.
    network
        A real network, or its file, to use as the peer graph.
    trials
        The runs with the patch, and as many without; 2 or more.
    seed
        The master seed, from which each trial gets its own.
    workers
        Local processes; by default one for each core, unless the runs would be over before
        they had started.
    scheduler
        The address of a Dask scheduler, or its ``.json`` file, to use its workers instead.
    overwrite
        Replace other results in ``out``, or edited ones. No finished run is ever deleted.
    pseudonyms
        Make ``out`` safe to hand over whole, or refuse it.
    progress
        Called with a stage's name, the runs done and their total.
    finish
        Called with the result and a folder, to write further files, such as a report, that
        reach ``out`` together with the tables. Without ``out`` it is not called.

    Returns
    -------
    Patch
        The change in each strategy's share, with paired intervals that hold together at 95%.

    Raises
    ------
    InputError
        If the patch adds or renames a strategy, or a setting is wrong.

    Examples
    --------
    >>> game, patched = [[0.5, 0.9], [0.1, 0.5]], [[0.5, 0.1], [0.9, 0.5]]
    >>> result = sn.patch(game, patched, trials=5, agents=50, rounds=50)
    >>> list(result.shares().index)  # The largest gain comes first.
    ['2', '1']
    """
    if not (ban := banned_names(ban)) and patched is None:
        raise InputError(f"There is no patch. Give the patched matchups, {option('ban')}, or both.")
    matchups, patched = (str(g) if isinstance(g, Path) else g for g in (matchups, patched))
    paired = out is None or not past_of(Path(out)).unpaired
    if paired and patch_round is None:
        patch_round = 1
    settings |= {"ban": ban or None, "calibrated": calibrated, "start": start, "network": network}
    settings |= {"loyalty": loyalty, "forgetting": forgetting, "agents": agents, "rounds": rounds}
    settings |= {"patch_round": patch_round, "matchups": matchups}
    if paired and calibrated is None:
        settings["long_run"] = True
    spec = {
        "model": "metagame",
        "trials": whole("trials", trials, 2),
        "seed": seed,
        "fixed": {name: value for name, value in settings.items() if value is not None},
        "grid": {"patch": ["none", matchups if patched is None else patched]},
        "paired": ["patch"] if paired else [],
    }

    def compare(runs: Sweep, folder: Path) -> None:
        if (table := _compared(runs)) is not None:
            write_csv(folder / "patch.csv", table)
        if finish:
            finish(Patch(runs, table), folder)

    where: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "progress": progress}
    runs = carry_out(spec, out, Terms("patch", overwrite, pseudonyms), finish=compare, **where)
    return Patch(runs, _compared(runs))


def _list_settings(function: Any) -> None:
    """Show each simulation setting in place of ``**settings``, in the signature and the help."""
    signature = inspect.signature(function)
    *own, _ = signature.parameters.values()
    every = SimulationSettings.model_fields
    fields = {name: field for name, field in every.items() if name not in signature.parameters}
    keyword = inspect.Parameter.KEYWORD_ONLY
    own += [inspect.Parameter(name, keyword, default=f.default) for name, f in fields.items()]
    function.__signature__ = signature.replace(parameters=own)
    entries = "".join(f"\n{name}\n    {field.description}" for name, field in fields.items())
    text = inspect.getdoc(function) or ""
    function.__doc__ = text.replace("\n\nReturns", f"{entries}\n\nReturns")


_list_settings(patch)
