"""Keep machine code on disk, under a name that changes with anything compiled into it.

Numba's own cache watches only the kernel's file, so it misses a changed subkernel, constant or
field elsewhere. It also numbers its data files and writes the index first, so a second process, or
one that was killed, can pair a new index with the wrong code. Its documented hook,
``NUMBA_CACHE_LOCATOR_CLASSES``, cannot mend that and would apply to every library in the process.
This module therefore takes the place of the dispatcher's cache, and leaves to Numba the choice of
folder and the form of the stored code.
"""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any
from uuid import uuid4

import numba
import numpy as np
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.serialize import dumps

from stratnet.core.writable import check_writable

OPTIONS: dict[object, str] = {}
"""Every function that is compiled, with its options."""


class KernelCache(NullCache):  # type: ignore[misc]
    """One file for each signature and processor. With nowhere to write, it keeps nothing."""

    def __init__(self, function: Any) -> None:
        self._function = function

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not (store := storage(self._function)):
            return None
        context.refresh()
        try:
            code = pickle.loads(self._path(store, signature, context.codegen()).read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        return store.rebuild(context, code)

    def lacks(self, signature: Any, context: Any) -> bool:
        """Return whether the code for a signature could be stored, and is not."""
        store = storage(self._function)
        return bool(store) and not self._path(store, signature, context.codegen()).exists()

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not ((store := storage(self._function)) and store.check_cachable(compiled)):
            return
        path = self._path(store, signature, compiled.codegen)
        name, source, _ = path.name.split("-")
        with suppress(OSError):
            draft = path.with_suffix(f".{uuid4().hex[:8]}")
            draft.write_bytes(dumps(store.reduce(compiled)))
            draft.replace(path)
            for other in path.parent.glob(f"{name}-*-*"):
                if other.name.split("-")[1] != source:
                    other.unlink()

    def _path(self, store: Any, signature: Any, codegen: Any) -> Path:
        # Numba's name is module.function-line.python, but moving a kernel down changes nothing.
        name, python = store.filename_base.split("-")[0], store.filename_base.split(".")[-1]
        source = _digest(self._function, numba.__version__, np.__version__)
        target = _digest(tuple(signature), codegen.magic_tuple())
        return Path(store.locator.get_cache_path(), f"{name}.{python}-{source}-{target}.nbc")


def _ensure_cache_path(locator: Any) -> None:
    folder = Path(locator.get_cache_path())
    folder.mkdir(parents=True, exist_ok=True)
    check_writable(folder)


class _Storage(CompileResultCacheImpl):  # type: ignore[misc]
    """Numba's folders, tried without ``TemporaryFile``, which can hang on Windows."""

    _locator_classes = tuple(
        type(locator.__name__, (locator,), {"ensure_cache_path": _ensure_cache_path})
        for locator in CompileResultCacheImpl._locator_classes
    )


def storage(function: Any) -> Any:
    """Return Numba's store for a function, or None if no folder that it tries is writable."""
    try:
        return _Storage(function)
    except RuntimeError:
        return None


def _digest(*values: object) -> str:
    return sha256(repr(list(_facts(values, set()))).encode()).hexdigest()[:16]


def _facts(value: Any, seen: set[object]) -> Iterator[object]:
    """Yield all that the compiler can learn from a value, in terms that every process shares."""
    value = getattr(value, "py_func", value)
    parts: Any = ()
    if isinstance(value, FunctionType) and value in OPTIONS:
        yield value.__module__, value.__qualname__, OPTIONS[value]
        if value not in seen:
            seen.add(value)
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            parts = (value.__code__, value.__defaults__, *cells, *_globals(value))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names, value.co_varnames
        parts = value.co_consts
    elif isinstance(value, numba.types.Type):
        yield str(value)
        parts = (getattr(value, "instance_class", None), *getattr(value, "types", ()))
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None)
        parts = (getattr(value, "_field_defaults", None), getattr(value, "__members__", None))
    elif isinstance(value, tuple):
        yield len(value)
        parts = (type(value), *value)
    elif isinstance(value, np.ndarray):
        yield str(value.dtype), value.shape, value.tobytes()
    elif isinstance(value, ModuleType) or callable(value):
        yield getattr(value, "__name__", None)
    else:
        yield repr(value)
    for part in parts:
        yield from _facts(part, seen)


def _globals(function: FunctionType) -> list[object]:
    """Return the globals that a function names, also those written as ``module.name``."""
    codes, spaces, found = [function.__code__], [function.__globals__], []
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    names = [name for code in codes for name in code.co_names]
    package = function.__module__.split(".")[0]
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            found.append(value)
            own = isinstance(value, ModuleType) and value.__name__.split(".")[0] == package
            if own and not any(vars(value) is known for known in spaces):
                spaces.append(vars(value))
    return found
