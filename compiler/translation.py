"""Translates one function to LLVM's intermediate code, by Numba's compiler cut down to plain arithmetic.

Callees are only declared, from their annotations, so no translation waits for or depends on another.
"""

import gc
import operator
from functools import cache
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import cgutils, compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.errors import NumbaError
from numba.core.ir_utils import find_const, guard
from numba.core.registry import cpu_target
from numba.core.target_extension import target_override
from numba.core.typing.templates import signature

from carom.engine.core.checkout import CHECKED
from carom.engine.core.kernel import symbol_of
from carom.engine.core.records import tag_of
from compiler import lanes
from compiler.functions import callees_of, hints_of, inlining_of, overrides_of, reachable
from compiler.intrinsics import STAND_INS, intrinsic
from compiler.pointers import ADDRESS, fail, load_tag, numba_type

# Translating makes millions of objects. At Python's usual pace a tenth of the time goes to collecting them.
gc.set_threshold(200_000)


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


class _Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        manager = PassManager("carom")
        for each in _PASSES:
            manager.add_pass(each, each.name())
        manager.finalize()
        return [manager]


class _Library(JITCodeLibrary):  # type: ignore[misc]
    """Keeps a function's code tidied but not optimised, where Numba's own would make machine code of it."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())

    def finalize(self) -> None:
        self._finalized = True


@cache
def signature_of(function: Any) -> Any:
    *parameters, result = map(numba_type, hints_of(function))
    return signature(result, *parameters)


def _declare(context: Any, module: Any, function: Any) -> Any:
    """It returns a fault's message, or null, and its result. LLVM drops what no caller reads."""
    declared = signature_of(function)
    returned = ir.LiteralStructType([ADDRESS, context.get_value_type(declared.return_type)])
    kind = ir.FunctionType(returned, [context.get_value_type(each) for each in declared.args])
    return cgutils.get_or_insert_function(module, kind, symbol_of(function))


def emit_call(context: Any, builder: Any, function: Any, args: Any) -> tuple[Any, Any]:
    """Call a function by its symbol. Return the fault and the result."""
    returned = builder.call(_declare(context, builder.module, function), args)
    return builder.extract_value(returned, 0), builder.extract_value(returned, 1)


def _wrap(context: Any, function: Any, name: str) -> Any:
    """A module that defines a function by Numba's of this name, which returns all through memory."""
    declared, convention, module = signature_of(function), context.call_conv, context.create_module(name)
    kind = convention.get_function_type(declared.return_type, declared.args)
    inner, outer = ir.Function(module, kind, name), _declare(context, module, function)
    if inlining := inlining_of(function):
        outer.attributes.add(inlining)
    builder = ir.IRBuilder(outer.append_basic_block())
    status, result = convention.call_function(builder, inner, declared.return_type, declared.args, outer.args)
    fault = builder.select(status.is_error, builder.bitcast(status.excinfoptr, ADDRESS), ADDRESS(None))
    builder.ret(cgutils.make_anonymous_struct(builder, [fault, result]))
    return llvm.parse_assembly(str(module))


def _stand_in(function: Any) -> Any:
    def lower(context: Any, builder: Any, declared: Any, args: Any) -> Any:
        """A call, or for a virtual function a switch over the classes that override it."""
        if not overrides_of(function):
            return _checked_call(context, builder, function, args)
        result = cgutils.alloca_once(builder, context.get_value_type(declared.return_type))
        usual, end = builder.append_basic_block(), builder.append_basic_block()
        switch, blocks = builder.switch(load_tag(builder, args[0]), usual), {function: usual}
        for kind, override in overrides_of(function).items():
            blocks[override] = blocks.get(override) or builder.append_basic_block()
            switch.add_case(tag_of(kind), blocks[override])
        for callee, block in blocks.items():
            builder.position_at_end(block)
            builder.store(_checked_call(context, builder, callee, args), result)
            builder.branch(end)
        builder.position_at_end(end)
        return builder.load(result)

    count = function.__code__.co_argcount
    return intrinsic(lambda *args: signature_of(function) if len(args) == count else None, lower)


def _checked_call(context: Any, builder: Any, function: Any, args: Any) -> Any:
    fault, result = emit_call(context, builder, function, args)
    if CHECKED:  # Nothing else fails.
        with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, fault)):
            fail(context, builder, fault)
    return result


@cache
def _prepared() -> tuple[Any, dict[Any, Any]]:
    """Numba's context, and a stand-in for every function."""
    stand_ins = {function: _stand_in(function) for function in reachable().values()}
    cpu_target.typing_context.refresh()
    cpu_target.target_context.refresh()
    return cpu_target.target_context, stand_ins


def translate(function: Any) -> Any:
    """A module that defines the function under its symbol, and nothing else that others can see."""
    context, stand_ins = _prepared()
    names = (
        function.__globals__
        | STAND_INS
        | lanes.STAND_INS
        | {n: stand_ins[f] for n, f in callees_of(function).items()}
    )
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    # Division by zero gives infinity or NaN. Without `fastmath` no sum is reordered or fused with a product.
    flags.nrt, flags.error_model = False, "numpy"
    declared, library = signature_of(function), _Library(context.codegen(), function.__name__)
    pipeline = _Pipeline(
        context.typing_context, context, library, declared.args, declared.return_type, flags, {}
    )
    try:
        with target_override("cpu"):
            translated = pipeline.compile_extra(FunctionType(function.__code__, names, function.__name__))
    except (NumbaError, AttributeError, TypeError) as error:
        raise SystemExit(f"{symbol_of(function)} cannot be compiled. {error}") from None
    module = library._final_module
    for used in dict.fromkeys(library._linking_libraries):  # Numba's own code, as for `abs`.
        if used.name != "nrt":
            module.link_in(used._get_module_for_linking(), preserve=True)
    module.get_function(translated.fndesc.mangled_name).add_function_attribute("alwaysinline")
    module.link_in(_wrap(context, function, translated.fndesc.mangled_name))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != symbol_of(function):
            each.linkage = "internal"
    return module
