"""Break the n-th change that a piece of work makes to the disk, or die there."""

import errno
import io
import os
import signal
import sys
import warnings
from contextlib import contextmanager

import pytest

CAN_FORK = sys.platform == "linux"  # macOS can fork, but not safely once its frameworks are loaded.
KILLED = 137


def contents(folder):
    """Every file under a folder, hidden ones too."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def visible(folder):
    return {name: data for name, data in contents(folder).items() if not name.startswith(".")}


@contextmanager
def broken(at, lasting=False, die=False):
    """Fail change number ``at``, and with ``lasting`` all later ones. Yield the changes tried."""
    tried = []

    def watched(function, changes=lambda *_, **__: True):
        def call(*arguments, **keywords):
            if changes(*arguments, **keywords) and "__pycache__" not in str(arguments[0]):
                tried.append(function.__name__)
                if len(tried) == at or (lasting and len(tried) > at):
                    if die:
                        os._exit(KILLED)
                    raise OSError(errno.ENOSPC, "No space left on device")
            return function(*arguments, **keywords)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "mkdir", "rmdir", "unlink", "fsync"):
            patch.setattr(os, name, watched(getattr(os, name)))
        patch.setattr(io, "open", watched(io.open, lambda _, mode="r", *a, **k: "w" in mode))
        yield tried


def killed(work, at):
    """Do the work in a process that dies at change number ``at``. Return whether it got there."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Of forking beside idle threads.
        child = os.fork()
    if not child:
        try:
            signal.alarm(60)
            with broken(at, die=True):
                work()
            os._exit(0)
        finally:
            os._exit(1)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, KILLED)
    return status == KILLED
