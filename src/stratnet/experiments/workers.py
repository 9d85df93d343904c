"""Where runs are carried out: in this process, on local cores, or on a Dask cluster."""

import signal
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import contextmanager
from itertools import islice

from loky import ProcessPoolExecutor

from stratnet import __version__
from stratnet.core.errors import StratnetError
from stratnet.core.options import option
from stratnet.core.parallel import Progress, first_done, one_thread
from stratnet.experiments.cluster import cluster
from stratnet.experiments.functions import Measures
from stratnet.experiments.spec import Task

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_IN_FLIGHT_ON_CLUSTER = 2_000


def attempt(task: Task) -> tuple[str, Measures]:
    """Return a run's error, which is empty if it succeeded, and its measures."""
    try:
        return "", task.code.run(task.settings, task.data, task.seed)
    except Exception as error:
        return _cause(error), {}


def _on_worker(task: Task, version: str) -> tuple[str, Measures]:
    """Keep to one thread, which Dask does not see to, and check a worker that joined late."""
    if version != __version__:
        return f"A worker has stratnet {__version__}. Install {version} on every worker.", {}
    with one_thread():
        return attempt(task)


def results(
    tasks: Iterable[Task], workers: int, scheduler: str | None, progress: Progress | None = None
) -> Generator[tuple[Task, str, Measures]]:
    """Yield each run, its error and its measures as it ends. Only a few are in flight at once."""
    if workers == 1 and not scheduler:
        yield from ((task, *attempt(task)) for task in tasks)
        return
    waiting, most = iter(tasks), _IN_FLIGHT_ON_CLUSTER if scheduler else 3 * workers
    running: dict[Future[tuple[str, Measures]], Task] = {}
    with cluster(str(scheduler), progress) if scheduler else _local(workers) as (executor, idle):
        while True:
            try:
                for task in islice(waiting, most - len(running)):
                    for function in task.code.functions:
                        function.pack()
                    running[executor.submit(_on_worker, task, __version__)] = task
            except BrokenExecutor:
                if not running:
                    raise StratnetError(
                        "A worker was killed, perhaps for want of memory. Finished runs are kept: "
                        f"run the sweep again, with fewer {option('workers')} if need be."
                    ) from None
            if not running:
                return
            for future in first_done(running, idle):
                task = running.pop(future)
                if future.cancelled():
                    yield task, "The connection to the cluster was lost.", {}
                elif error := future.exception():
                    yield task, _cause(error), {}
                else:
                    yield task, *future.result()


def _cause(error: BaseException) -> str:
    kind = "" if isinstance(error, StratnetError) else f"{type(error).__name__}: "
    return kind + " ".join(str(error).split())


@contextmanager
def _local(workers: int) -> Iterator[tuple[Executor, Callable[[], object]]]:
    """Unlike the standard pool, loky's needs no ``__main__`` guard, and idle workers end."""
    executor = ProcessPoolExecutor(workers, timeout=10, env=_ONE_THREAD, initializer=_ignore_ctrl_c)
    try:
        yield executor, lambda: None
    finally:
        executor.shutdown(kill_workers=True)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
