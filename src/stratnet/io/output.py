"""Write results whole or not at all, and never over a user's own files."""

import errno
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.writable import draft_in
from stratnet.io.spelling import csv_text

PathLike: TypeAlias = str | os.PathLike[str]
FORMAT_VERSION = 1


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn the system's refusal to write into an error that names the place."""
    try:
        yield
    except OSError as error:
        fix = "Choose another place"
        if error.errno == errno.ENOSPC:
            fix = "Make room and run it again"
        elif isinstance(error, PermissionError) and os.path.lexists(path):
            fix = "If another program has it open, close it; or choose another place"
        raise InputError(f"Cannot write {path}: {error.strerror}. {fix}.") from error


def write_together(contents: Mapping[Path, str | bytes]) -> None:
    """Write files, making their folders. If one cannot be written, each is left as it was.

    Text becomes UTF-8. A folder of results, which must also outlast a kill, has ``replacing``.
    """
    drafts = {path: draft_in(path.parent) for path in contents}
    with ExitStack() as undo:
        for path, content in contents.items():
            with writing_to(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                undo.callback(_discard, drafts[path])
                drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        earlier = []
        for number, (path, draft) in enumerate(drafts.items(), 1):
            with writing_to(path):
                if not path.exists():
                    undo.callback(_discard, path)
                elif number < len(drafts):  # Nothing can fail after the last.
                    earlier.append(path.replace(draft.with_suffix(".old")))
                    undo.callback(earlier[-1].replace, path)
                draft.replace(path)
        undo.pop_all()
    for file in earlier:
        _discard(file)


def _discard(file: Path) -> None:
    with writing_to(file):
        file.unlink(missing_ok=True)


def write_bytes(path: PathLike, content: bytes) -> Path:
    """Write one file in one step."""
    write_together({Path(path): content})
    return Path(path)


def write_text(path: PathLike, text: str) -> Path:
    """Write UTF-8 text."""
    return write_bytes(path, text.encode())


def write_json(path: PathLike, value: object, *, indent: int | None = 2) -> Path:
    """Write strict JSON: NaN becomes null, and infinities the strings ``inf`` and ``-inf``."""
    loose = json.dumps(value, default=lambda v: v.tolist() if hasattr(v, "tolist") else str(v))
    strict = json.loads(loose, parse_constant={"Infinity": "inf", "-Infinity": "-inf"}.get)
    return write_text(path, json.dumps(strict, indent=indent, ensure_ascii=False) + "\n")


def write_csv(path: PathLike, frame: pd.DataFrame) -> Path:
    """Write a table, with its index if that has a name. Text stays text in a spreadsheet."""
    return write_text(path, csv_text(frame))


def check_files(
    outputs: Iterable[Path | None], inputs: Iterable[PathLike | None], overwrite: bool = False
) -> None:
    """Refuse outputs that name a folder, an input, each other or, unless told, any file."""
    files = [file for file in outputs if file]
    sources = [source for source in inputs if source and Path(source).exists()]
    if len({file.resolve() for file in files}) < len(files):
        raise InputError("Two outputs name the same file. Give each its own.")
    for file in files:
        if file.is_dir():
            raise InputError(f"{file} is a folder. Give the name of a file.")
        if file.exists() and any(map(file.samefile, sources)):
            raise InputError(f"The output {file} would overwrite an input. Choose another name.")
    for file in files:
        if file.exists() and not overwrite:
            raise InputError(
                f"{file} exists. Choose another name, or pass {option('overwrite', True)} to "
                "replace it."
            )


def sha256(path: Path) -> str:
    """Return the hash of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
