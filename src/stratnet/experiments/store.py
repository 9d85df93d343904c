"""The folder of a sweep. Runs go into one SQLite file, each in a transaction of its own."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from stratnet.core.errors import InputError
from stratnet.core.options import option
from stratnet.experiments.defaults import FIRST_DEFAULTS, unsaid
from stratnet.experiments.functions import Measures
from stratnet.experiments.hiding import names_attributes
from stratnet.experiments.spec import Plan, Task
from stratnet.io.folder import STORE as FILE

FORMAT_VERSION = 2
MIGRATED = 0
"""The origin of the runs from a store of version 1."""

_SWEEP = "CREATE TABLE sweep (identity TEXT NOT NULL)"
_ORIGINS = "CREATE TABLE origins (id INTEGER PRIMARY KEY, record TEXT NOT NULL UNIQUE)"
_RUNS = """CREATE TABLE runs (
    key TEXT, code TEXT, origin INTEGER NOT NULL REFERENCES origins, seed INTEGER NOT NULL,
    error TEXT NOT NULL, measures TEXT NOT NULL, PRIMARY KEY (key, code)
) WITHOUT ROWID"""
"""``key`` hashes the settings, data, seed and trial, and ``code`` the rules and functions."""


class Store:
    """The runs that have ended. A plan sees those that its own code made."""

    def __init__(self, database: sqlite3.Connection, plan: Plan) -> None:
        self._ask, self._plan = database.execute, plan
        self._code = _code(plan.code.record())
        self._origins: dict[int, int] = {}

    def get(self, key: str) -> tuple[str, Measures] | None:
        """Return a run's error, which is empty if it succeeded, and its measures."""
        query = "SELECT error, measures FROM runs WHERE key = ? AND code = ?"
        row = self._ask(query, [key, self._code]).fetchone()
        return row and (row[0], json.loads(row[1]))

    def lacks(self, key: str) -> bool:
        """Whether a run has yet to succeed."""
        query = "SELECT 1 FROM runs WHERE key = ? AND code = ? AND error = ''"
        return not self._ask(query, [key, self._code]).fetchone()

    def put(self, task: Task, error: str, measures: Measures) -> None:
        if task.point not in self._origins:
            record = [json.dumps(self._plan.origin(task.point))]
            self._ask("INSERT OR IGNORE INTO origins (record) VALUES (?)", record)
            found = self._ask("SELECT id FROM origins WHERE record = ?", record)
            self._origins[task.point] = found.fetchone()[0]
        row = task.key, self._code, self._origins[task.point], task.seed, error
        self._ask("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?)", [*row, json.dumps(measures)])

    def made_otherwise(self, tasks: Iterator[Task]) -> list[tuple[dict[str, Any], int]]:
        """Return the origins of these runs as other code last made them, and how many each has."""
        if not self._ask("SELECT 1 FROM runs WHERE code != ?", [self._code]).fetchone():
            return []
        query = "SELECT max(origin) FROM runs WHERE key = ? AND code != ? AND error = ''"
        runs = Counter(self._ask(query, [task.key, self._code]).fetchone()[0] for task in tasks)
        origins = self._ask("SELECT id, record FROM origins")
        return [(json.loads(record), runs[number]) for number, record in origins if runs[number]]

    def migrated_and_unplanned(self) -> int:
        """Return the number of finished runs from version 1 that are not among the plan's."""
        query = "SELECT key FROM runs WHERE origin = ? AND error = ''"
        keys = {key for (key,) in self._ask(query, [MIGRATED])}
        return len(keys.difference(task.key for task in self._plan.all_tasks()))


def _code(record: dict[str, Any]) -> str:
    return sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()[:16]


class Past(NamedTuple):
    """What a folder's earlier runs settle for those that join them."""

    first_format: bool = False
    unpaired: bool = False


class Terms(NamedTuple):
    """Who asks for a folder, and on what terms."""

    command: str
    overwrite: bool
    pseudonyms: bool


def past_of(folder: Path) -> Past:
    """Look into a folder's store, and change nothing."""
    if not (folder / FILE).is_file():
        return Past()
    with _connected(folder) as database:
        if not (version := _version(database, folder)):
            return Past()
        held, query = _identity(database), "SELECT 1 FROM origins WHERE id = ?"
        first = version == 1 or bool(database.execute(query, [MIGRATED]).fetchone())
        return Past(first, "patch" in held.varied and not held.paired and held.command != "sweep")


@contextmanager
def opened(folder: Path, plan: Plan, terms: Terms) -> Iterator[Store]:
    """Lock a folder's store, or start one. The lock ends with the process, however that ends."""
    with _connected(folder, None if terms.overwrite else plan) as database:
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE;")
        if not (version := _version(database, folder)):
            _create(database, folder)
        elif version == 1:
            _migrate(database)
        if terms.pseudonyms:
            _check_nameless(database, folder, plan)
        _claim(database, folder, plan, version, terms)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        database.execute("COMMIT")  # A folder that is refused stays as it was, even in version 1.
        if terms.pseudonyms:
            database.execute("VACUUM")  # Free pages may still hold the errors of earlier tries.
        yield Store(database, plan)


@contextmanager
def _connected(folder: Path, plan: Plan | None = None) -> Iterator[sqlite3.Connection]:
    path = folder / FILE
    try:
        if plan and folder.is_dir() and not path.exists() and _holds_other_files(folder, plan):
            raise InputError(
                f"{folder} holds other files. Give {option('out', flag='-o')} a new or empty "
                f"folder, or pass {option('overwrite', True)} to write there all the same."
            )
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as database:
            yield database
    except (sqlite3.Error, OSError) as error:
        if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
            raise InputError(
                f"Another sweep is writing to {folder}. Wait for it, or use another."
            ) from None
        raise InputError(
            f"Cannot use {path}: {error}. Finished runs are kept; mend that and run it again."
        ) from error


def _holds_other_files(folder: Path, plan: Plan) -> bool:
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return not all(any(map(file.samefile, plan.files)) for file in visible)


def _version(database: sqlite3.Connection, folder: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise InputError(f"{folder} was written by a newer stratnet. Upgrade to open it.")
    return version


def _create(database: sqlite3.Connection, folder: Path) -> None:
    if database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise InputError(f"{folder / FILE} is not a sweep's store. Use another folder.")
    for table in (_SWEEP, _ORIGINS, _RUNS):
        database.execute(table)


class _Identity(NamedTuple):
    """The sweep that last used a store. Earlier versions left out the later fields."""

    first: dict[str, Any]
    """The first point's identity."""
    varied: list[str]
    paired: Sequence[str] = ()
    command: str | None = None
    pseudonyms: bool = False


def _identity(database: sqlite3.Connection) -> _Identity:
    row = database.execute("SELECT identity FROM sweep").fetchone()
    return _Identity(*json.loads(row[0])) if row else _Identity({}, [])


def _migrate(database: sqlite3.Connection) -> None:
    """Record that the runs of version 1 had the first rules, and the defaults of 0.2.0.

    That version kept the grid's values only as the hash in each key.
    """
    first, varied, *_ = _identity(database)
    model = first.get("model", "metagame")
    code = {"model": model, "rules": {model: 1}}
    fixed = {name: value for name, value in first.items() if name not in (*varied, "model", "seed")}
    inputs = {name: fixed.pop(name) for name in ("network", "matchups", "patch") if name in fixed}
    defaults = FIRST_DEFAULTS[model]
    settings = {name: value for name, value in (defaults | fixed).items() if name not in varied}
    record = code | {"version": "0.2.0 or earlier", "settings": settings, "inputs": inputs}
    record |= {"varied": varied, "defaults": defaults}
    database.create_function("seed_of", 1, lambda key: int(key[:12], 16))
    for step in ("ALTER TABLE runs RENAME TO old", _ORIGINS, _RUNS):
        database.execute(step)
    database.execute("INSERT INTO origins VALUES (?, ?)", [MIGRATED, json.dumps(record)])
    copy = "INSERT INTO runs SELECT key, ?, ?, seed_of(key), error, measures FROM old"
    database.execute(copy, [_code(code), MIGRATED])
    database.execute("DROP TABLE old")


def _check_nameless(database: sqlite3.Connection, folder: Path, plan: Plan) -> None:
    """Refuse runs made without pseudonyms, unless they hold only settings, hashes and numbers."""
    if _identity(database).pseudonyms:
        return
    origins = [json.loads(text) for (text,) in database.execute("SELECT record FROM origins")]
    own_code = any(origin.get("function") or origin.get("metrics") for origin in origins)
    failed = database.execute("SELECT 1 FROM runs WHERE error != ''").fetchone()
    named = any(names_attributes(origin["settings"]) for origin in origins)
    if own_code or failed or named or plan.inputs.refitted:  # Refitting copies the old table.
        raise InputError(
            f"{folder} holds runs made without {option('pseudonyms', True)}, whose settings, "
            f"errors or measures may show real names. Give {option('out', flag='-o')} a new folder."
        )


def _claim(
    database: sqlite3.Connection, folder: Path, plan: Plan, version: int, terms: Terms
) -> None:
    """Check that the stored runs belong to this experiment, though perhaps to another grid.

    Overwriting deletes no run. Another experiment's have other keys, so they only lie unused.
    """
    ours = {**plan.points[0].identity, "model": plan.code.model, "seed": plan.spec.seed}
    held = _identity(database)
    varied = {*plan.spec.grid}
    varied |= {
        n for p in plan.points for n in p.identity | ours if p.identity.get(n) != ours.get(n)
    } - {"model", "seed"}
    ours = plan.stored(ours)
    free = {*varied, *held.varied, *(plan.inputs.refitted if version == 1 else ())}
    if not (other := _other_work(held, ours, free, terms.command)):
        varied |= {*held.varied}
    elif not terms.overwrite:
        raise InputError(
            f"{folder} holds {other}, or pass {option('overwrite', True)}, which replaces its "
            "tables and keeps its runs."
        )
    claim = _Identity(ours, sorted(varied), plan.spec.paired, terms.command, terms.pseudonyms)
    database.execute("REPLACE INTO sweep (rowid, identity) VALUES (1, ?)", [json.dumps(claim)])


def _other_work(held: _Identity, ours: dict[str, Any], free: set[str], command: str) -> str | None:
    """Return what sets the stored experiment apart from ours, and what to do about it."""
    if held.command not in (None, command):
        return f"the runs of another command, {held.command}. Use another folder"
    theirs = held.first
    odd = [n for n in ours | theirs if n not in free and ours.get(n) != theirs.get(n)]
    if not (theirs and odd):
        return None
    name = "model" if "model" in odd else odd[0]
    there, here = (side.get(name, unsaid(ours["model"]).get(name)) for side in (theirs, ours))
    plain = all(value is not None and len(str(value)) < 30 for value in (there, here))
    values = f" ({there} there, {here} here)" if plain else ""
    return (
        f"another sweep, with a different {name}{values}. Use another folder, put both values in "
        "the grid"
    )
