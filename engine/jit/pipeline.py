"""Numba's compiler, cut down to the plain arithmetic that kernels are made of.

Numba would optimise every callee into machine code of its own, and again inside each of its
callers. Here a helper stays intermediate code until a kernel is linked and optimised as a whole.
"""

from __future__ import annotations

import builtins
import operator
from collections.abc import Callable
from functools import reduce
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from numba.core import typed_passes, types, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.ir_utils import find_const, guard
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin


@register_pass(mutates_CFG=False, analysis_only=False)
class _Squares(FunctionPass):  # type: ignore[misc]
    """Makes `x ** 2` a product. Numba makes it a loop, and no loop is unrolled here."""

    _name = "carom_squares"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for expression in block.find_exprs("binop"):
                if expression.fn is operator.pow and guard(find_const, state.func_ir, expression.rhs) == 2:
                    expression.fn, expression.rhs = operator.mul, expression.lhs
        return True


_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    _Squares,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.InlineOverloads,
    typed_passes.IRLegalization,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class Part(JITCodeLibrary):  # type: ignore[misc]
    """The tidied intermediate code of one function, and the libraries that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def finalize(self) -> None:
        self._finalized = True


class Program(Part):
    """A kernel with all that it calls."""

    def finalize(self) -> None:
        module, waiting, linked = self._final_module, list(self._linking_libraries), set()
        entries = {function.name for function in module.functions if not function.is_declaration}
        while waiting:
            if (library := waiting.pop()) not in linked:
                linked.add(library)
                is_ours = isinstance(library, Part)
                code = library._final_module if is_ours else library._get_module_for_linking()
                module.link_in(code, preserve=True)
                waiting += library._linking_libraries if is_ours else []
        for function in module.functions:
            if not function.is_declaration and function.name not in entries:
                function.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(module, builder)
        module.verify()
        self._finalize_final_module()


class Pipeline(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:
            self.state.library = Program(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
        manager = PassManager("carom")
        for each in _PASSES:
            manager.add_pass(each, each.name())
        manager.finalize()
        return [manager]


def _extreme(builtin: Callable[..., Any], beats: Any) -> Callable[..., Any]:
    """A stand-in for `min` or `max` of numbers. Numba's own compile a function for each mix of types."""

    def stand_in(*values: Any) -> Any:
        return builtin(*values)

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = stand_in

        def generic(self, args: Any, keywords: Any) -> Any:
            kind = types.float64 if types.float64 in args else types.int64
            return signature(kind, *[kind] * len(args))

    def lower(context: Any, builder: Any, declared: Any, args: Any) -> Any:
        compare = context.get_function(beats, signature(types.boolean, *declared.args[:2]))
        return reduce(lambda best, new: builder.select(compare(builder, (new, best)), new, best), args)

    infer_global(stand_in, types.Function(Typing))
    lower_builtin(stand_in, types.VarArg(types.Any))(lower)
    return stand_in


_STAND_INS = {"min": _extreme(builtins.min, operator.lt), "max": _extreme(builtins.max, operator.gt)}


def for_compiling(function: Any) -> Any:
    """A copy of a function that sees the stand-ins."""
    return FunctionType(function.__code__, function.__globals__ | _STAND_INS, function.__name__)
