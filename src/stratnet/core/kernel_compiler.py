"""Spare Numba the work that our kernels do not need. The machine code is as fast as before."""

import gc
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.datamodel import default_manager


class _Unbuilt(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into its callers, and optimised and assembled there."""

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _Entered(JITCodeLibrary):  # type: ignore[misc]
    """Code with an entry from Python. That only unpacks arguments, and is not worth optimising."""

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if function.name.startswith("_ZN7cpython") and not function.is_declaration:
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)


class _Inherited(Flags):  # type: ignore[misc]
    """Numba compiles a function again for each caller with other flags, even ones it never sees."""

    def _passed_on(self) -> tuple[object, ...]:
        return self.nrt, self.forceinline, self.fastmath, self.error_model

    def __hash__(self) -> int:
        return hash((self.nrt, self.forceinline))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Inherited) and self._passed_on() == other._passed_on()


class _Compiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.flags = _Inherited(self.state.flags)


class SubkernelCompiler(_Compiler):
    """Numba would build each function anew at every level of calls above it."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Unbuilt(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class KernelCompiler(_Compiler):
    """Compiling makes millions of objects, and searching them for garbage is a fifth of it."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _Entered(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _Whole:
    """Pass a named tuple as one value. Numba would spell out seven arguments for each array."""

    def get_argument_type(self: Any) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


def _model(usual: Any, whole: Any, manager: Any, kind: Any) -> Any:
    """Other libraries' tuples keep Numba's convention, which their stored code relies on."""
    ours = kind.instance_class.__module__.startswith("stratnet.")
    return (whole if ours else usual)(manager, kind)


for _kind in (types.NamedTuple, types.NamedUniTuple):
    _usual = default_manager._handlers[_kind]
    default_manager.register(_kind, partial(_model, _usual, type("Whole", (_Whole, _usual), {})))
