"""Functions that kernels call, each translated once for the one signature that its annotations give."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, get_type_hints

import llvmlite.binding as llvm
import numba
from numba.core import cgutils, compiler, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, type_callable

from carom.engine.jit.pipeline import Part, Pipeline, for_compiling
from carom.engine.jit.pointers import numba_type

F = TypeVar("F", bound=Callable[..., Any])

# A helper of more lines stays a function. Copying it into its callers would double the time to compile.
_SHORT = 7


def helper(function: F) -> F:
    """Let kernels call a function. Called from Python it stays plain Python."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, args: Any, keywords: Any) -> Any:
            declared = _signature(function)
            return declared if len(args) == len(declared.args) and not keywords else None

    def call(context: Any, builder: Any, declared: Any, args: Any) -> Any:
        if function in _cells:
            kind = context.call_conv.get_function_type(declared.return_type, declared.args).as_pointer()
            callee = builder.bitcast(builder.load(_cell(builder, function)), kind)
        else:
            callee = _declare(context, builder, function)
        status, result = context.call_conv.call_function(
            builder, callee, declared.return_type, declared.args, args
        )
        if numba.config.BOUNDSCHECK:  # Nothing else raises.
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return result

    infer_global(function, types.Function(Typing))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def inlined(function: F) -> F:
    """A helper on a hot path, whose code goes into its callers. Each use costs time to compile."""
    _inlined.add(function)
    return helper(function)


def deferred(function: F) -> F:
    """A helper that is left out of its callers. They reach it by an address that `provide` fills in."""
    _cells[function] = cell = ctypes.c_void_p()
    llvm.add_symbol(_cell_name(function), ctypes.addressof(cell))
    return helper(function)


def provide(function: Callable[..., Any]) -> None:
    """In a kernel: compile a deferred helper, and let all other kernels call it from now on."""


@type_callable(provide)  # type: ignore[untyped-decorator]
def _type_provide(context: Any) -> Any:
    return lambda function: types.none


@lower_builtin(provide, types.Function)  # type: ignore[untyped-decorator]
def _lower_provide(context: Any, builder: Any, declared: Any, args: Any) -> None:
    function = declared.args[0].typing_key
    builder.store(
        builder.bitcast(_declare(context, builder, function), cgutils.voidptr_t), _cell(builder, function)
    )


_translated: dict[object, Any] = {}
_cells: dict[object, ctypes.c_void_p] = {}
_inlined: set[object] = set()


def _cell_name(function: Any) -> str:
    return f"{function.__module__}.{function.__name__}"


def _cell(builder: Any, function: Any) -> Any:
    name = _cell_name(function)
    return builder.module.globals.get(name) or cgutils.add_global_variable(
        builder.module, cgutils.voidptr_t, name
    )


def _declare(context: Any, builder: Any, function: Any) -> Any:
    if function not in _translated:
        _translated[function] = _translate(context, function)
    context.active_code_library.add_linking_library(_translated[function].library)
    return context.declare_function(builder.module, _translated[function].fndesc)


@cache
def _signature(function: Any) -> Any:
    hints = get_type_hints(function, include_extras=True)
    return signature(numba_type(hints.pop("return")), *map(numba_type, hints.values()))


def _translate(context: Any, function: Any) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt, flags.error_model, flags.forceinline = False, "numpy", function in _inlined
    declared, library = _signature(function), Part(context.codegen(), function.__name__)
    pipeline = Pipeline(
        context.typing_context, context, library, declared.args, declared.return_type, flags, {}
    )
    translated = pipeline.compile_extra(for_compiling(function))
    if function not in _inlined and len({line for *_, line in function.__code__.co_lines()}) > _SHORT:
        library.get_function(translated.fndesc.mangled_name).add_function_attribute("noinline")
    return translated
