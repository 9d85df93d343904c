"""A user's own model or metric: what identifies it, how it travels, and what it may return."""

import inspect
import sys
from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any, TypeAlias

import cloudpickle
import numpy as np
import pandas as pd

from stratnet.core.errors import InputError
from stratnet.experiments.digests import Digest

Measures: TypeAlias = dict[str, Any]


class Function:
    """A function, with the digest that it had when the sweep began."""

    def __init__(self, call: Callable[..., Any], name: str | None = None) -> None:
        self.call, self.name, self._digest = call, name or name_of(call), Digest(call)
        self._packed = b""

    def record(self) -> dict[str, str]:
        """Return what the store keeps of it."""
        return {"name": self.name, "digest": self._digest.text}

    def pack(self) -> bytes:
        """Return the function itself, for a worker. Importing it there might find other code."""
        self._packed = self._packed or self._pickled()
        return self._packed

    def _pickled(self) -> bytes:
        registered = cloudpickle.list_registry_pickle_by_value()
        modules = [sys.modules[n] for n in self._digest.modules - registered - {"__main__"}]
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(self.call))
        except Exception as error:
            raise InputError(
                f"{self.name} cannot be sent to a worker: {error}. Create that object inside the "
                "function, or pass workers=1."
            ) from error
        finally:
            for module in modules:
                cloudpickle.unregister_pickle_by_value(module)

    def __getstate__(self) -> tuple[str, bytes]:
        return self.name, self.pack()

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self.name, self._packed = state

    def __call__(self, *values: Any, **settings: Any) -> Any:
        if not hasattr(self, "call"):  # Unpacked here, so that a failure is this run's alone.
            self.call = cloudpickle.loads(self._packed)
        return self.call(*values, **settings)


def name_of(call: Any) -> str:
    """Return the name of a function, of the one in a ``partial``, or of a callable's class."""
    return str(getattr(getattr(call, "func", call), "__name__", type(call).__name__))


def metrics_of(given: Any) -> tuple[Function, ...]:
    """Return the metrics in a function, a list of them, or a mapping from names to them."""
    listed = given if isinstance(given, list | tuple) else [given]
    pairs = given.items() if isinstance(given, Mapping) else [(name_of(f), f) for f in listed]
    if not all(callable(call) for _, call in pairs):
        raise InputError("metrics takes functions of a run's result, from Python, by name.")
    names = ["value" if name == "<lambda>" else str(name) for name, _ in pairs]
    if len({*names}) < len(names):
        raise InputError("Two metrics have one name. Give metrics as a dict of names to functions.")
    return tuple(Function(call, name) for name, (_, call) in zip(names, pairs, strict=True))


def arguments(model: Function, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return every setting that a user's model would get, its defaults included."""
    signature = inspect.signature(model.call)
    try:
        signature.bind_partial(seed=0, **settings)  # This names a misspelt setting first.
        signature.bind(seed=0, **settings)
    except TypeError as error:
        raise InputError(
            f"{model.name} cannot be called: {error}. A model takes seed, and each setting of "
            "fixed and grid, as keywords."
        ) from None
    own = (p for p in signature.parameters.values() if p.name != "seed")
    return {p.name: p.default for p in own if p.default is not p.empty} | dict(settings)


def recorded(value: Any) -> Any:
    """Return a setting as JSON can hold it: itself, or else its digest."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if isinstance(value, int | float | str | None) else f"digest {Digest(value).text}"


def measures_of(returned: Any, name: str) -> Measures:
    """Return the columns that a function's answer fills. A single value goes under ``name``."""
    if callable(metrics := getattr(returned, "metrics", None)):
        returned = metrics()
    elif hasattr(returned, "_asdict"):
        returned = returned._asdict()
    named = returned.items() if isinstance(returned, Mapping | pd.Series) else [(name, returned)]
    return {str(column): _cell(column, value) for column, value in named}


def _cell(column: object, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and not value.ndim:
        value = value.item()
    if isinstance(value, int | str):
        return value
    if value is None or isinstance(value, Real):
        return np.nan if value is None else float(value)
    raise InputError(
        f"{column} is of type {type(value).__name__}. Return a number, True or False, text, or a "
        "dict of those."
    )
