"""The folder of one run's results: what a run may replace, and what may lie beside it."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from stratnet import __version__
from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.core.prose import count
from stratnet.core.writable import DRAFT, check_writable
from stratnet.io.output import FORMAT_VERSION, PathLike, sha256, write_json, writing_to
from stratnet.io.replacing import RECORD, alone_in, move, swap

STORE = "runs.sqlite"
"""A sweep's finished runs. They may have taken days, so nothing here ever removes them."""

_SWEEPS = "sweep", "patch"
_SYSTEM_FILES = ".DS_Store", "desktop.ini", "Thumbs.db"
_TWIN = "._"
"""On some disks, macOS keeps a file's attributes in a twin whose name starts so."""


class _Earlier(NamedTuple):
    """What ``run.json`` says of the run that wrote it."""

    commands: tuple[str, ...]
    outputs: dict[str, str]
    pseudonyms: bool


class OutputFolder:
    """A folder for one run, checked on creation so that no long work is wasted.

    ``run.json`` lists the command and the hash of each output. That is how a later run tells its
    own stale outputs, which it replaces or removes, from other work, which it refuses or leaves.
    """

    def __init__(
        self,
        path: PathLike,
        names: Iterable[str] = (),
        inputs: Iterable[Path] = (),
        *,
        command: str,
        overwrite: bool = False,
        pseudonyms: bool = False,
    ):
        self.path, self._command = Path(path), command
        self._overwrite, self._pseudonyms = overwrite, pseudonyms
        self._inputs = [file for file in inputs if os.path.exists(file)]  # noqa: PTH110
        with writing_to(self.path):
            nearest = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
            if not nearest.is_dir():
                raise InputError(f"{nearest} is a file. Give {_out()} a folder.")
            if nearest != self.path:
                check_writable(nearest)
                return
            with alone_in(self.path) as draft:
                for name in self._to_replace({*names, RECORD}, self._earlier(), draft):
                    move(self.path / name, self.path / name)  # Windows refuses if it is open.

    @contextmanager
    def writing(self, record: Mapping[str, Any]) -> Iterator[Path]:
        """Yield a scratch folder; its files and ``run.json`` then replace the earlier run."""
        with writing_to(self.path):
            self.path.mkdir(parents=True, exist_ok=True)
            with alone_in(self.path) as draft:
                yield draft
                files = (f for f in sorted(draft.iterdir()) if not f.name.startswith(_TWIN))
                outputs = {file.name: sha256(file) for file in files}
                head = {"format_version": FORMAT_VERSION, "version": __version__}
                whole = {**head, "command": self._command, **record, "outputs": outputs}
                if self._pseudonyms:
                    whole["settings"] = {**record.get("settings", {}), "pseudonyms": True}
                write_json(draft / RECORD, whole)
                earlier = self._earlier()
                going = self._to_replace({*outputs, RECORD}, earlier, draft)
                clean = self._untouched(earlier) if earlier and earlier.pseudonyms else set()
                swap(draft, going, erase_first=self._pseudonyms and not going <= clean)

    def _earlier(self) -> _Earlier | None:
        return _read_record(self.path / RECORD)

    def _to_replace(self, names: set[str], earlier: _Earlier | None, draft: Path) -> set[str]:
        """Return the files that make way for ``names``, or refuse the folder."""
        in_the_way = {name for name in names if os.path.lexists(self.path / name)}
        for file in (self.path / name for name in sorted(in_the_way)):
            if self._is_input(file):
                raise InputError(
                    f"The output {file} would overwrite an input. Choose another {_out()}."
                )
            if file.is_dir():
                raise InputError(f"{file} is a folder. Move it, or choose another {_out()}.")
        ours = self._untouched(earlier)
        if not self._overwrite and (cause := self._objection(earlier, in_the_way - ours)):
            raise InputError(
                f"{cause}. Choose another {_out()}, or pass {option('overwrite', True)} to write "
                "there all the same."
            )
        going = in_the_way | {name for name in ours if not self._is_input(self.path / name)}
        if self._pseudonyms:
            self._check_nothing_stays({*going, draft.parent.name})
        return going

    def _is_input(self, file: Path) -> bool:
        """Whether the run reads this file, or the folder that it is in."""
        places = (file, self.path) if file.exists() else ()
        return any(place.samefile(source) for place in places for source in self._inputs)

    def _untouched(self, earlier: _Earlier | None) -> set[str]:
        """Return the names of the last run's files that are still as it left them."""
        if not earlier:
            return set()
        hashes = earlier.outputs
        listed = (file for file in self.path.iterdir() if file.name in hashes and file.is_file())
        return {RECORD, *(file.name for file in listed if sha256(file) == hashes[file.name])}

    def _objection(self, earlier: _Earlier | None, others: set[str]) -> str | None:
        """Return why only a user who means it should write here."""
        if earlier and self._command not in earlier.commands:
            return f"{self.path} holds the results of another command, {earlier.commands[0]}"
        if not earlier and self._command not in _SWEEPS and (self.path / STORE).exists():
            return f"{self.path} holds the runs of an unfinished sweep or patch"
        if RECORD in others:
            return f"{self.path / RECORD} would be overwritten, and stratnet did not write it"
        if others:
            edited = earlier and min(others) in earlier.outputs
            cause = "it was edited" if edited else "it is not from an earlier run"
            return f"{self.path / min(others)} would be overwritten, and {cause}"
        if earlier and earlier.pseudonyms and not self._pseudonyms:
            return (
                f"{self.path} is fit to hand over, and a run without "
                f"{option('pseudonyms', True)} would put real names in it"
            )
        return None

    def _check_nothing_stays(self, going: set[str]) -> None:
        """Refuse whatever could hold real names. A file's own name could, so none is shown."""
        known = {*going, *_SYSTEM_FILES}
        if self._command in _SWEEPS:  # The store knows whether it holds names.
            known |= {STORE, f"{STORE}-journal"}
        for file in self.path.iterdir():
            if DRAFT.fullmatch(file.name):
                file.unlink()
        staying = [f for f in self.path.iterdir() if f.name.removeprefix(_TWIN) not in known]
        if not staying:
            return
        if any(map(self._is_input, staying)):
            what = "an input"
        elif self.path / STORE in staying:
            what = f"a sweep's runs, {STORE}"
        else:
            what = f"{count(len(staying), 'file')} of your own (edited, added or hidden)"
        raise InputError(
            f"{self.path} holds {what}, where real names may be. With "
            f"{option('pseudonyms', True)} the whole folder must be safe to hand over. Move that "
            f"out, or give {_out()} a new folder."
        )


def _out() -> str:
    return option("out", flag="-o")


def _read_record(file: Path) -> _Earlier | None:
    """Return what a record of ours says, or None for any other file."""
    try:
        record: Any = json.loads(file.read_bytes()) if file.is_file() else None
    except (ValueError, RecursionError):
        return None
    match record:
        case {"format_version": int(form), "version": str(), "command": str()} if (
            form > FORMAT_VERSION
        ):
            raise InputError(
                f"{file} was written by a newer stratnet. Upgrade, or choose another {_out()}."
            )
        case {"format_version": int(), "version": str(), "command": str(), "outputs": {**outputs}}:
            if all(re.fullmatch("[0-9a-f]{64}", str(digest)) for digest in outputs.values()):
                settings = record["settings"] if isinstance(record.get("settings"), dict) else {}
                hidden = settings.get("pseudonyms") is True
                return _Earlier(_commands(record, settings), record["outputs"], hidden)
    return None


def _commands(record: dict[str, Any], settings: dict[str, Any]) -> tuple[str, ...]:
    """Return the commands that could have written a record.

    Up to 0.2.0, a patch was called a sweep, and the demo was ``infer`` on Sampson's monastery.
    """
    match record:
        case {"version": "0.1.0" | "0.2.0", "command": "infer", "inputs": [{"name": name}]}:
            return ("infer", "demo") if name == "dataset:sampson" else ("infer",)
    if record["command"] != "sweep" or "made_by" in record:
        return (record["command"],)
    if "patch.csv" in record["outputs"]:
        return ("patch",)
    return _SWEEPS if [*settings.get("grid", ())] == ["patch"] else ("sweep",)
