"""Where runs are carried out: in this process, on local cores, or on a Dask cluster."""

import signal
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager
from itertools import islice

from loky import ProcessPoolExecutor

from stratnet import __version__
from stratnet.core.errors import InputError, StratnetError
from stratnet.core.options import option
from stratnet.core.parallel import one_thread
from stratnet.core.prose import some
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
    tasks: Iterable[Task], workers: int, scheduler: str | None
) -> Generator[tuple[Task, str, Measures]]:
    """Yield each run, its error and its measures as it ends. Only a few are in flight at once."""
    if workers == 1 and not scheduler:
        yield from ((task, *attempt(task)) for task in tasks)
        return
    waiting, most = iter(tasks), _IN_FLIGHT_ON_CLUSTER if scheduler else 3 * workers
    running: dict[Future[tuple[str, Measures]], Task] = {}
    with _cluster(scheduler) if scheduler else _local(workers) as executor:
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
            for future in wait(running, return_when=FIRST_COMPLETED).done:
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
def _local(workers: int) -> Iterator[Executor]:
    """Unlike the standard pool, loky's needs no ``__main__`` guard, and idle workers end."""
    executor = ProcessPoolExecutor(workers, timeout=10, env=_ONE_THREAD, initializer=_ignore_ctrl_c)
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _ignore_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            f"{option('scheduler')} needs Dask. Install stratnet with its extra, [cluster]."
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Check the address."
        ) from None
    with client:
        # A lambda travels whole, so a worker of any version can run it.
        versions = client.run(lambda: __import__("stratnet").__version__, on_error="return")
        if others := {str(version) for version in versions.values()} - {__version__}:
            raise InputError(
                f"The workers' stratnet is not this one ({some(sorted(others))}). "
                f"Install {__version__} on every worker."
            )
        try:
            yield client.get_executor(pure=False)
        except Exception as error:
            if client.status == "running":
                raise
            raise StratnetError(
                f"The connection to the Dask scheduler at {address} was lost. Finished runs are "
                "kept: run the sweep again once it is back."
            ) from error
