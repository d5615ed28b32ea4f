"""Optimises the translated functions as one program, and makes machine code of it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from compiler.targets import TABLE, Target

# LLVM's own functions that are plain instructions on every target, or copies of memory. Another, such
# as `llvm.sin`, would call the C library, whose results differ from one platform to the next.
_ALLOWED = (
    *("abs", "smax", "smin", "umax", "umin", "usub.sat", "fshl", "ctpop", "cttz", "scmp"),
    *("fabs", "sqrt", "copysign", "fptosi.sat", "is.fpclass"),
    *("memcpy", "memmove", "memset", "experimental.memset.pattern", "prefetch"),
    *("assume", "lifetime", "experimental.noalias"),
)

# Hot loops choose between numbers with `&` and `x if c else y` where no branch could be predicted. These
# keep LLVM from making branches of them again.
_OPTIONS = "-x86-cmov-converter=false", "-jump-is-expensive"

for _option in _OPTIONS:
    llvm.set_option("", _option)


def optimise(parts: Iterable[Path], target: Target) -> bytes:
    """Link files of bitcode, and optimise them for a processor."""
    machine = _machine(target, "baseline")
    modules = [llvm.parse_bitcode(part.read_bytes()) for part in parts]
    while len(modules) > 1:  # In pairs, since a link takes time in proportion to both sides.
        for first, second in zip(modules[::2], modules[1::2], strict=False):
            first.link_in(second)
        modules = modules[::2]
    module = modules[0]
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != TABLE:
            each.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_unrolling = options.loop_vectorization = options.slp_vectorization = False
    builder = llvm.create_pass_builder(machine, options)
    builder.getModulePassManager().run(module, builder)
    module.verify()
    _refuse_outside_calls(module)
    bitcode: bytes = module.as_bitcode()
    return bitcode


def emit(bitcode: bytes, target: Target, variant: str) -> bytes:
    """An object file, whose only visible symbol is its table of entries."""
    module = llvm.parse_bitcode(bitcode)
    table = module.get_global_variable(TABLE)
    table.name, table.visibility = f"{TABLE}_{variant}", "hidden"
    code: bytes = _machine(target, variant).emit_object(module)
    return code


def _machine(target: Target, variant: str) -> Any:
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    cpu, features = target.variants[variant]
    return llvm.Target.from_triple(target.llvm).create_target_machine(
        cpu=cpu, features=features, opt=2, reloc="pic", codemodel="small"
    )


def _refuse_outside_calls(module: Any) -> None:
    allowed = tuple(f"llvm.{name}." for name in _ALLOWED)
    declared = [each.name for each in (*module.functions, *module.global_variables) if each.is_declaration]
    outside = [name for name in declared if not f"{name}.".startswith(allowed)]
    if outside:
        raise SystemExit(f"compiled code must not call the C library, but needs {', '.join(outside)}")
