"""Replace a folder's files all together or not at all, one process at a time.

A process works in a scratch folder of its own, inside the folder of results. It drafts in ``new``,
moves the earlier files to ``old``, and moves the drafts out, the record last. So old and new files
never lie side by side, and a folder that has a record is whole. The scratch folder alone tells how
far a process got, so one function tidies up after success, failure and death.
"""

import json
import os
import re
import secrets
import shutil
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from stratnet.core.errors import InputError
from stratnet.io.output import sha256

RECORD = "run.json"
_SCRATCH = re.compile(r"\.part-([0-9a-f]{16}|[a-z0-9_]{8})")  # The short form is 0.2.0's.
_PATIENCE_SECONDS = 60.0


@contextmanager
def alone_in(folder: Path) -> Iterator[Path]:
    """Wait for other writers, tidy up after dead ones, and yield an empty folder for drafts."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with ExitStack() as stack:
            if scratch := _claim(folder, stack):
                (scratch / "new").mkdir()
                try:
                    yield scratch / "new"
                finally:
                    _settle(scratch)
                return
        time.sleep(0.02 + secrets.randbelow(200) / 1000)  # Two that gave way must not meet again.
    raise InputError(f"Another run is writing to {folder}. Wait for it, or use another folder.")


def swap(draft: Path, earlier: Iterable[str], *, erase_first: bool) -> None:
    """Put the drafts in place of the ``earlier`` files, inside :func:`alone_in`.

    With ``erase_first``, the record appears only when no earlier file is left, even a hidden one.
    """
    folder, old = draft.parent.parent, draft.with_name("old")
    names = [*_drafted(draft)]
    for name in [*names, RECORD]:
        with (draft / name).open("r+b") as file:
            os.fsync(file.fileno())  # Some disks say only now that they are full.
    old.mkdir()
    for name in sorted(earlier, key=lambda name: (name != RECORD, name)):
        move(folder / name, old / name)
    for name in names:
        (draft / name).replace(folder / name)
    if erase_first:
        old.replace(old.with_name("spent"))
    else:
        (draft / RECORD).replace(folder / RECORD)


def move(file: Path, target: Path) -> None:
    """Rename a result, or say that another program holds it."""
    try:
        file.replace(target)
    except PermissionError as error:
        raise InputError(
            f"Cannot replace {file}: it is open in another program, such as Excel, or is "
            "protected. No result is lost. Close it and run the command again."
        ) from error


def _claim(folder: Path, stack: ExitStack) -> Path | None:
    """Return a locked scratch folder, or None if another process has one too.

    Each locks its own before it looks for others, so two cannot both miss each other.
    """
    scratch = folder / f".part-{secrets.token_hex(8)}"
    scratch.mkdir()
    stack.callback(_discard, scratch)
    with suppress(FileNotFoundError):  # Not yet locked, it may have been taken for a dead one's.
        (scratch / "lock").touch()
    if not _lock(scratch, stack):
        return None
    others = [each for each in folder.iterdir() if each != scratch and _is_scratch(each)]
    if any(map(_is_alive, others)) or not (scratch / "lock").exists():
        return None
    for other in others:
        _settle(other)
        _discard(other)
    return scratch


def _is_scratch(path: Path) -> bool:
    return bool(_SCRATCH.fullmatch(path.name)) and path.is_dir() and not path.is_symlink()


def _is_alive(scratch: Path) -> bool:
    with ExitStack() as stack:
        return os.path.lexists(scratch / "lock") and not _lock(scratch, stack)


def _lock(scratch: Path, stack: ExitStack) -> bool:
    """Take a lock without waiting. SQLite's works on every system, and ends with the process."""
    try:
        database = sqlite3.connect(scratch / "lock", timeout=0, isolation_level=None)
        stack.enter_context(closing(database))
        database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY" or not (scratch / "lock").exists():
            return False
        raise OSError(0, f"it cannot be locked ({error})") from error
    return True


def _settle(scratch: Path) -> None:
    """Undo a swap that was cut short, or finish one that had begun to erase the earlier files."""
    if not _is_midway(scratch):
        return
    if (scratch / "old").exists():
        _undo(scratch)
        return
    try:
        for file in (scratch / "spent").iterdir():
            file.unlink()
        (scratch / "new" / RECORD).replace(scratch.parent / RECORD)
    except OSError as error:
        raise InputError(
            f"Cannot finish {scratch.parent}: {error.strerror}. It may still hold real names. "
            "Run the command again."
        ) from error


def _undo(scratch: Path) -> None:
    folder, draft, old = scratch.parent, scratch / "new", scratch / "old"
    for name, digest in _drafted(draft).items():
        file = folder / name
        if not (draft / name).exists() and file.is_file() and sha256(file) == digest:
            move(file, draft / name)
    for file in sorted(old.iterdir(), key=lambda file: file.name == RECORD):
        taken = os.path.lexists(folder / file.name)  # By a file of the user's, since the kill.
        file.replace(folder / (f"earlier-{scratch.name[-6:]}-{file.name}" if taken else file.name))
    old.rmdir()


def _drafted(draft: Path) -> dict[str, str]:
    return dict(json.loads((draft / RECORD).read_bytes())["outputs"])


def _is_midway(scratch: Path) -> bool:
    begun = os.path.lexists(scratch / "old") or os.path.lexists(scratch / "spent")
    return begun and (scratch / "new" / RECORD).exists()


def _discard(scratch: Path) -> None:
    """Remove a scratch folder that is no longer needed. What stays is left to the next run."""
    with suppress(OSError):
        if not _is_midway(scratch):
            shutil.rmtree(scratch)
