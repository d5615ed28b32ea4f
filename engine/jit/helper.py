"""Functions that kernels call, each translated once for the one signature that its annotations give.

Numba would optimise every callee into machine code of its own, again inside each of its callers,
and again for each mix of integer types. Here a helper stays intermediate code until a kernel is
linked, which halves the time to compile.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from carom.engine.jit.bundle import numba_type

F = TypeVar("F", bound=Callable[..., Any])


def helper(function: F) -> F:
    """Let kernels call a function. Called from Python it stays plain Python."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            declared = _signature(function)
            return declared if len(args) == len(declared.args) and not keywords else None

    def call(context: Any, builder: Any, declared: Any, args: Any) -> Any:
        if function not in _translated:
            _translated[function] = _translate(context, function)
        context.active_code_library.add_linking_library(_translated[function].library)
        return context.call_internal(builder, _translated[function].fndesc, declared, args)

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def inlined(function: F) -> F:
    """A helper on a hot path, whose code goes into its callers. Each use costs time to compile."""
    _inlined.add(function)
    return helper(function)


_translated: dict[object, Any] = {}
_inlined: set[object] = set()


class _Intermediate(JITCodeLibrary):  # type: ignore[misc]
    """A library that is only ever linked into others."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _signature(function: Any) -> Any:
    hints = get_type_hints(function, include_extras=True)
    return signature(numba_type(hints.pop("return")), *map(numba_type, hints.values()))


def _translate(context: Any, function: Any) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", function in _inlined
    declared, library = _signature(function), _Intermediate(context.codegen(), function.__name__)
    return compiler.compile_internal(
        context.typing_context, context, library, function, declared.args, declared.return_type, flags, {}
    )
