"""A digest of a user's function or value, which is the same in every process.

It covers code, constants, defaults, closures and the globals that the code names, and follows them
through the user's own modules. What is installed counts by name alone. Comments, line numbers and
the file's path do not count.
"""

import dis
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from stratnet import __version__

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__module__", "__doc__", "__firstlineno__", "__slotnames__"),
    *("__dataclass_fields__", "__dataclass_params__", "_abc_impl", "__networkx_cache__"),
}


class Digest:
    """The digest of one value, and the user's modules that it reaches."""

    def __init__(self, value: Any) -> None:
        self.modules: set[str] = set()
        self._home = _package(getattr(value, "__module__", None)) if callable(value) else None
        self._seen: dict[int, tuple[Any, bytes]] = {}
        self.text = self._of(value).hex()[:32]

    def _of(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return sha256(repr(value).encode()).digest()
        if id(value) not in self._seen:
            self._seen[id(value)] = value, b"itself"  # Holding the value keeps its id its own.
            parts = b"".join(map(self._of, self._parts(value)))
            self._seen[id(value)] = value, sha256(b"(" + parts).digest()
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        if type(value) in (list, tuple):
            return type(value).__name__, *value
        if type(value) is dict:
            return "dict", *value, *value.values()
        if isinstance(value, set | frozenset):
            return "set", *sorted(map(self._of, value))
        if isinstance(value, CodeType):
            counts = value.co_argcount, value.co_kwonlyargcount, value.co_exceptiontable
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, counts
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, type):
            if self._is_own(value.__module__):
                return value.__name__, value.__bases__, _state(vars(value), object)
            return _installed(value.__module__, value.__qualname__)
        if isinstance(value, ModuleType):
            return _installed(value.__name__)
        return _data(value) or _object(value)

    def _function(self, function: FunctionType) -> Iterator[Any]:
        space = function.__globals__
        if not self._is_own(space.get("__name__")):
            yield _installed(space["__name__"], function.__qualname__)
            yield getattr(function, "__wrapped__", None)
            return
        steps = list(_instructions(function.__code__))
        names = sorted({s.argval for s in steps if s.opname in ("LOAD_GLOBAL", "LOAD_NAME")})
        reached = [space[name] for name in names if name in space]
        reached += map(_content, function.__closure__ or ())
        yield function.__code__, function.__defaults__, function.__kwdefaults__, vars(function)
        attributes = sorted({s.argval for s in steps if s.opcode in dis.hasname})
        for value in reached:  # It grows by what the code may read as ``module.name``.
            yield value
            if isinstance(value, ModuleType) and self._is_own(value.__name__):
                found = (vars(value)[name] for name in attributes if name in vars(value))
                reached += [new for new in found if not any(new is old for old in reached)]
        for step in steps:
            if step.opname == "IMPORT_NAME":
                yield _own_source(step.argval)

    def _is_own(self, module: str | None) -> bool:
        package = _package(module)
        if package == "stratnet" or package in sys.stdlib_module_names:
            return False
        file = getattr(sys.modules.get(module or ""), "__file__", None)
        own = package in ("__main__", self._home) or not file or _is_own_file(file)
        if own and module and file:
            self.modules.add(module)
        return own


def _package(module: str | None) -> str:
    return (module or "__main__").partition(".")[0]


def _is_own_file(file: str) -> bool:
    return file.endswith(".py") and not {"site-packages", "dist-packages"} & {*Path(file).parts}


def _installed(module: str, name: str = "") -> tuple[str, ...]:
    return module, name, __version__ if _package(module) == "stratnet" else ""


def _own_source(module: str) -> bytes | None:
    """Return the file of a user's module that a function imports as it runs."""
    if _package(module) in {"stratnet", "__main__", *sys.stdlib_module_names}:
        return None
    try:
        file = getattr(find_spec(module), "origin", None)
    except (ImportError, ValueError):
        return None
    return Path(file).read_bytes() if file and _is_own_file(file) else None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _instructions(inner)


def _content(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # The variable has no value yet.
        return None


def _data(value: Any) -> tuple[Any, ...]:
    """Return the content of an array or a table, however it is laid out in memory."""
    if type(value) is np.ndarray:
        cells = value.tolist() if value.dtype.kind in "OT" else sha256(value.tobytes()).digest()
        return str(value.dtype), value.shape, cells
    if isinstance(value, pd.DataFrame):
        return value.index, value.columns, *(column.to_numpy() for _, column in value.items())
    if isinstance(value, pd.Series):
        return value.name, value.index, value.to_numpy()
    if isinstance(value, pd.Index):
        return list(value.names), value.to_numpy()
    if issparse(value):
        cells = cast("Any", value).tocsr().sorted_indices()
        return cells.shape, cells.indptr, cells.indices, cells.data
    return ()


def _object(value: Any) -> tuple[Any, ...]:
    """Return what a decorator wraps, or what pickle would keep, or else the type alone."""
    if isinstance(value, property):
        return value.fget, value.fset
    if isinstance(value, cached_property):
        return (value.func,)
    try:
        if callable(wrapped := getattr(value, "__wrapped__", None)):
            return type(value), wrapped
        reduced = value.__reduce_ex__(4)
    except Exception:  # An open file or a lock has no content to go by.
        return (type(value),)
    if isinstance(reduced, str):
        return type(value), reduced
    parts = [list(part) if isinstance(part, Iterator) else part for part in reduced]
    return tuple(_state(part, type(value)) if type(part) is dict else part for part in parts)


def _state(attributes: Any, kind: type) -> dict[Any, Any]:
    """Return attributes without those that fill as an object is used."""
    return {
        name: value
        for name, value in attributes.items()
        if name not in _BOOKKEEPING
        and not isinstance(getattr(kind, str(name), None), cached_property)
    }
