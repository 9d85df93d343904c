"""Connect to a Dask cluster, check what it has installed, and say when it has no workers."""

import json
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from stratnet import __version__
from stratnet.core.errors import InputError, StratnetError
from stratnet.core.options import option
from stratnet.core.parallel import WAKE_SECONDS, Progress
from stratnet.core.prose import some

_FILE_SECONDS = 120
"""How long a scheduler may take to write its file. A network disk can show it a minute late."""


@contextmanager
def cluster(
    scheduler: str, progress: Progress | None = None
) -> Iterator[tuple[Executor, Callable[[], object]]]:
    """Yield an executor once there is a worker, and a function to call while no run ends."""
    with _connect(scheduler, progress or _warn) as client:

        def deserted() -> bool:
            if none := not client.nthreads():
                (progress or _warn)("Waiting for a Dask worker to join", 0, 1)
            return none

        def idle() -> None:
            with suppress(OSError):  # The runs themselves report a lost connection.
                if client.status == "running":
                    deserted()

        try:
            _check_scheduler(client)
            while deserted():
                sleep(WAKE_SECONDS)
            _check_workers(client)
            yield client.get_executor(pure=False), idle
        except Exception as error:
            if client.status == "running":
                raise
            raise StratnetError(
                f"The connection to the Dask scheduler at {scheduler} was lost. Finished runs are "
                "kept: run the sweep again once it is back."
            ) from error


def _warn(stage: str, done: int, total: int) -> None:
    """A wait may never end, so even a caller who asked for no progress is told."""
    warnings.warn(f"{stage}.", stacklevel=1)


def _connect(scheduler: str, progress: Progress) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            f"{option('scheduler')} needs Dask. Install stratnet with its extra, [cluster]."
        ) from None
    in_file = scheduler.endswith(".json")
    address, identity = _read(Path(scheduler), progress) if in_file else (scheduler, None)
    fix = f"Delete {scheduler} and start a scheduler again." if in_file else "Check the address."
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}). {fix}") from None
    except TypeError as error:  # Dask's messages change between its versions.
        raise InputError(
            f"The Dask scheduler at {address} did not understand this Dask ({error}). Install the "
            "same versions of Dask and stratnet on every machine."
        ) from None
    if in_file and client.scheduler_info()["id"] != identity:
        client.close()
        raise InputError(f"Another Dask scheduler has taken over {address}. {fix}")
    return client


def _read(file: Path, progress: Progress) -> tuple[str, str]:
    """Return the scheduler's address and id. Dask's own reader would wait for ever, in silence."""
    end = monotonic() + _FILE_SECONDS
    while monotonic() < end:
        with suppress(OSError, ValueError, KeyError, TypeError):  # It may be half written.
            written = json.loads(file.read_bytes())
            return written["address"], written["id"]
        progress("Waiting for the Dask scheduler's file", 0, 1)
        sleep(WAKE_SECONDS)
    raise InputError(
        f"No Dask scheduler has written {file}. Start one with that as its scheduler file, on a "
        "disk that this machine sees."
    )


def _version_there() -> Callable[[], str]:
    """A lambda travels whole, so a machine with any stratnet, or none, can run it."""
    return lambda: __import__("stratnet").__version__


def _check_scheduler(client: Any) -> None:
    """The scheduler unpacks each run before it passes it on."""
    try:
        version = client.run_on_scheduler(_version_there())
    except ImportError as error:
        version = error
    if version != __version__:
        raise InputError(
            f"The Dask scheduler's stratnet is not this one ({version}). "
            f"Install {__version__} on every worker and on the scheduler."
        )


def _check_workers(client: Any) -> None:
    versions = client.run(_version_there(), on_error="return")
    if others := {str(version) for version in versions.values()} - {__version__}:
        raise InputError(
            f"The workers' stratnet is not this one ({some(sorted(others))}). "
            f"Install {__version__} on every worker."
        )
