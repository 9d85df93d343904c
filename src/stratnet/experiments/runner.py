"""Run what a sweep's folder still lacks, and write its tables."""

from collections.abc import Callable, Generator, Mapping
from contextlib import closing, nullcontext
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any, TypeAlias

from loky import cpu_count

from stratnet.core.checks import MOST_WORKERS, whole
from stratnet.core.errors import InputError
from stratnet.core.options import in_shell, option
from stratnet.core.parallel import Progress
from stratnet.experiments.functions import Measures
from stratnet.experiments.hiding import withheld
from stratnet.experiments.models import MODELS
from stratnet.experiments.notes import notes_on
from stratnet.experiments.result import Sweep, shown, write_runs
from stratnet.experiments.spec import Plan, Task
from stratnet.experiments.store import Store, Terms, opened, past_of
from stratnet.experiments.workers import results
from stratnet.io.folder import OutputFolder
from stratnet.io.output import PathLike, write_csv

_START_SECONDS = 4.0
_Ended: TypeAlias = Generator[tuple[Task, str, Measures]]


def sweep(
    spec: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    metrics: Any = None,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int | None = None,
    overwrite: bool = False,
    pseudonyms: bool = False,
    progress: Progress | None = None,
    finish: Callable[[Sweep, Path], object] | None = None,
) -> Sweep:
    """Run a grid of settings times trials. Called again on the same folder, it resumes.

    A run's seed depends on the master seed, its settings and its trial alone, so a wider grid
    or more trials reuse the runs that are finished. Runs that other rules or another function
    made are kept, but not reused.

    Parameters
    ----------
    spec
        A TOML file or a mapping: ``model``, ``trials``, ``seed``, ``fixed``, ``grid`` and
        ``paired``. ``model`` may be a function, which takes ``seed`` and each setting as keywords
        and returns a number or a dict of them.
    out
        The folder that keeps the runs. Without one, nothing is kept.
    metrics
        Functions of a run's result, such as a :class:`Simulation`: one, a list, or a dict by name.
        Each returns a number or a dict of them. A spec that is a mapping may hold them instead.
    workers
        Local processes; by default one for each core, unless the runs would be over before
        they had started.
    scheduler
        The address of a Dask scheduler, or its ``.json`` file, to use its workers instead.
    seed
        The master seed, for a spec that has none.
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
    Sweep
        The runs, and their means at each grid point. A failed run is recorded, not raised.

    Raises
    ------
    InputError
        If the spec is wrong, or the folder is in use or holds other work.
    LimitError
        If the grid is too large.

    Notes
    -----
    A model's ``seed`` is below 2**32. It may also return a :class:`Simulation`, truth values or
    text; a single value is named ``value``. Your metrics come before a built-in model's, and
    replace your own model's answer. Paired runs take the seeds of the setting's first value.
    ``runs.csv`` has 10 decimals, and is the same on any number of workers.

    Each run is stored with every setting, a hash of each input, the version of the model's rules,
    and a digest of each of your functions: in ``runs.sqlite`` (``user_version`` 2), a row of
    ``runs`` names a row of ``origins``, whose JSON ``record`` holds these. Old runs return with the
    old code, and are reused while a newly added setting has its neutral value.

    A digest covers a function's code, constants, defaults and closure, the globals that it names
    (even one that it alters), what it reaches in your own modules, and the version of Python.
    Comments and line numbers do not count.

    Examples
    --------
    >>> fixed, grid = {"agents": 20, "rounds": 5}, {"balance": [0, 1]}
    >>> spec = {"model": "metagame", "trials": 3, "fixed": fixed, "grid": grid}
    >>> sn.sweep(spec, "experiment")
    <Sweep of 6 runs, 0 failed>
    >>> sn.sweep(spec | {"trials": 4}, "experiment").findings()[1]
    'Over 2 combinations of settings, 8 of 8 runs finished, of which 6 had been run before.'
    >>> own = {"model": lambda seed, size: {"area": size**2}, "grid": {"size": [2, 3]}}
    >>> sn.sweep(own).means["area"].tolist()
    [4.0, 9.0]
    """
    terms = Terms("sweep", overwrite, pseudonyms)
    where: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "progress": progress}
    return carry_out(spec, out, terms, metrics=metrics, seed=seed, finish=finish, **where)


def carry_out(
    spec: PathLike | Mapping[str, Any],
    out: PathLike | None,
    terms: Terms,
    *,
    metrics: Any = None,
    seed: int | None = None,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
    finish: Callable[[Sweep, Path], object] | None,
) -> Sweep:
    """Do the work of :func:`sweep`, for the command that ``terms`` names."""
    if out is None:
        with TemporaryDirectory() as folder:
            where: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "finish": None}
            where |= {"metrics": metrics, "seed": seed, "progress": progress}
            done = carry_out(spec, folder, terms, **where)
            return replace(done, _source=done.to_frame())
    if workers is not None and whole("workers", workers, 1, MOST_WORKERS) and scheduler:
        raise InputError(f"Give {option('workers')} or {option('scheduler')}, but not both.")
    past = past_of(Path(out))
    # A sweep's settings are its spec's keys, even in a shell. A patch's are options.
    with in_shell(False) if terms.command == "sweep" else nullcontext():
        plan = Plan(spec, seed, metrics, past.first_format, terms.pseudonyms)
    names = ["runs.csv", "means.csv", *(["report.html"] if finish else [])]
    if terms.command == "patch":
        names.append("patch.csv")
    outputs = OutputFolder(out, names, plan.files, **terms._asdict())
    with opened(Path(out), plan, terms) as store:
        # One byte for each run, since there may be too many to hold as tasks.
        lacking = bytes(store.lacks(task.key) for task in plan.all_tasks())
        notes = tuple(notes_on(store, plan, compress(plan.all_tasks(), lacking), Path(out)))
        ended = _ended(plan, lacking, workers, scheduler, progress)
        _fill(store, ended, sum(lacking), progress, hidden=terms.pseudonyms)
        with outputs.writing(_record(plan)) as draft:
            means, measured, causes = write_runs(runs := draft / "runs.csv", plan, store)
            write_csv(draft / "means.csv", means)
            counts = plan.runs, plan.runs - sum(lacking), causes.total()
            given = _shared_settings(plan), plan.points[-1].data
            result = Sweep(plan.spec, *counts, dict(causes), means, measured, *given, notes, runs)
            if finish:
                finish(result, draft)
    return replace(result, _source=Path(out, "runs.csv").absolute())


def _fill(
    store: Store, ended: _Ended, total: int, progress: Progress | None, *, hidden: bool
) -> None:
    with closing(ended):
        for number, (task, error, measures) in enumerate(ended, 1):
            store.put(task, withheld() if error and hidden else error, measures)
            if progress:
                progress("Runs", number, total)


def _ended(
    plan: Plan,
    lacking: bytes,
    workers: int | None,
    scheduler: str | None,
    progress: Progress | None,
) -> _Ended:
    """Carry out the runs that the store lacks. A user's function is timed here until it is slow."""
    tasks, left = compress(plan.all_tasks(), lacking), sum(lacking)
    if not (workers or scheduler):
        seconds, spent, done = _seconds(plan), 0.0, 0
        while plan.code.functions and left and left * seconds < _START_SECONDS:
            began = perf_counter()
            (run,) = results(islice(tasks, 1), 1, None)
            spent, done, left = spent + perf_counter() - began, done + 1, left - 1
            seconds = spent / done if spent > _START_SECONDS / 4 else 0.0
            yield run
        workers = 1 if left * seconds < _START_SECONDS else int(cpu_count())
    if left:
        yield from results(tasks, min(workers or 1, left), scheduler, progress)


def _seconds(plan: Plan) -> float:
    """Return very roughly what the longest run takes, or 0 if that is unknown."""
    if plan.code.function:
        return 0.0
    return float(max(MODELS[plan.code.model].seconds(p.settings, p.data) for p in plan.points))


def _shared_settings(plan: Plan) -> dict[str, Any]:
    """Return the settings, defaults included, that have one value wherever they apply."""
    last = plan.origin(len(plan.points) - 1)["settings"]
    ours = plan.points[-1].settings
    differing = {*plan.spec.grid}
    if not plan.code.function:
        differing |= {n for p in plan.points for n in ours if p.settings.get(n, ours[n]) != ours[n]}
    return {name: value for name, value in last.items() if name not in differing}


def _record(plan: Plan) -> dict[str, Any]:
    spec = plan.spec
    settings: dict[str, Any] = {
        "model": shown(spec.model),
        "trials": spec.trials,
        "fixed": {name: shown(value) for name, value in spec.fixed.items()},
        "grid": {name: list(map(shown, values)) for name, values in spec.grid.items()},
    }
    if spec.paired:
        settings["paired"] = spec.paired
    made_by = plan.code.record() | {"settings": _shared_settings(plan)}
    hashes = {p.identity[name]: name for p in plan.points for name in p.data}
    inputs = [{"role": name, "sha256": digest} for digest, name in hashes.items()]
    record = {"seed": spec.seed, "settings": settings, "inputs": inputs}
    return record | {"made_by": made_by}
