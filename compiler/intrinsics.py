"""The built-in functions that kernels may call. Each is exact, and needs no C library.

Numba's own would call that library, or compile a function for each mix of types.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from types import ModuleType
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin

from carom.engine.core.records import CACHE_LINE, element_of
from compiler.pointers import ADDRESS, WORD

_DOUBLE, _INT = ir.DoubleType(), ir.IntType(32)
_REAL, _WHOLE = types.float64, types.int64
_BIAS, _FRACTION_BITS = 1023, 52


def intrinsic(typer: Callable[..., Any], lower: Callable[..., Any]) -> Callable[..., Any]:
    """A function for Numba to call: `typer(*types)` gives its signature, and `lower` emits its code."""

    def stand_in() -> None: ...

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = stand_in

        def generic(self, args: Any, keywords: Any) -> Any:
            return None if keywords else typer(*args)

    infer_global(stand_in, types.Function(Typing))
    lower_builtin(stand_in, types.VarArg(types.Any))(lower)
    return stand_in


def _simple(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Declare an intrinsic with one signature, from a function of the builder and the arguments."""
    return lambda emit: intrinsic(
        lambda *args: signature(result, *parameters) if len(args) == len(parameters) else None,
        lambda context, builder, declared, args: emit(builder, *args),
    )


def _llvm(builder: Any, name: str, result: Any, *args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), args)


def _of_reals(name: str, count: int) -> Callable[..., Any]:
    return _simple(_REAL, *[_REAL] * count)(lambda builder, *args: _llvm(builder, name, _DOUBLE, *args))


def _truncate(builder: Any, x: Any) -> Any:
    """Processors differ on a number that does not fit. This gives the nearest that does, and 0 for NaN."""
    return _llvm(builder, "fptosi.sat.i64.f64", WORD, x)


@_simple(_WHOLE, _REAL)
def _floor(builder: Any, x: Any) -> Any:
    whole = _truncate(builder, x)
    return builder.sub(
        whole, builder.zext(builder.fcmp_ordered(">", builder.sitofp(whole, _DOUBLE), x), WORD)
    )


@_simple(_WHOLE, _REAL)
def _ceil(builder: Any, x: Any) -> Any:
    whole = _truncate(builder, x)
    return builder.add(
        whole, builder.zext(builder.fcmp_ordered("<", builder.sitofp(whole, _DOUBLE), x), WORD)
    )


@_simple(_REAL, _REAL, _WHOLE)
def _ldexp(builder: Any, x: Any, power: Any) -> Any:
    """In two factors, each a normal number, so for powers up to 2044 either way."""
    half = builder.ashr(power, WORD(1))
    for part in (half, builder.sub(power, half)):
        bits = builder.shl(builder.add(part, WORD(_BIAS)), WORD(_FRACTION_BITS))
        x = builder.fmul(x, builder.bitcast(bits, _DOUBLE))
    return x


@_simple(types.Tuple([_REAL, _WHOLE]), _REAL)
def _frexp(builder: Any, x: Any) -> Any:
    size = _llvm(builder, "fabs.f64", _DOUBLE, x)
    tiny = builder.fcmp_ordered("<", size, _DOUBLE(math.ldexp(1.0, 1 - _BIAS)))
    bits = builder.bitcast(builder.select(tiny, builder.fmul(x, _DOUBLE(1 << 64)), x), WORD)
    power = builder.sub(builder.and_(builder.lshr(bits, WORD(_FRACTION_BITS)), WORD(0x7FF)), WORD(_BIAS - 1))
    share = builder.bitcast(builder.sub(bits, builder.shl(power, WORD(_FRACTION_BITS))), _DOUBLE)
    power = builder.sub(power, builder.select(tiny, WORD(64), WORD(0)))
    ordinary = builder.and_(
        builder.fcmp_ordered(">", size, _DOUBLE(0.0)), builder.fcmp_ordered("<", size, _DOUBLE(math.inf))
    )
    parts = builder.select(ordinary, share, x), builder.select(ordinary, power, WORD(0))
    return cgutils.make_anonymous_struct(builder, parts)


def _to_int(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    kind = declared.args[0]
    return _truncate(builder, args[0]) if kind == _REAL else context.cast(builder, args[0], kind, _WHOLE)


def _extreme(beats: Any) -> Callable[..., Any]:
    """`min` or `max` as Python has them: of equals, and against NaN, the first stays."""

    def typer(*args: Any) -> Any:
        kind = _REAL if _REAL in args else _WHOLE
        return signature(kind, *[kind] * len(args))

    def lower(context: Any, builder: Any, declared: Any, args: Any) -> Any:
        compare = context.get_function(beats, signature(types.boolean, *declared.args[:2]))
        return reduce(lambda best, new: builder.select(compare(builder, (new, best)), new, best), args)

    return intrinsic(typer, lower)


def _prefetch_lines(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    for line in range(-(-element_of(declared.args[0].kind).itemsize // CACHE_LINE)):
        with builder.if_then(builder.trunc(builder.lshr(args[1], WORD(line)), ir.IntType(1))):
            address = builder.bitcast(builder.gep(args[0], [_INT(line * CACHE_LINE)]), ADDRESS)
            # For reading, to be kept, as data.
            _llvm(builder, "prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))
    return context.get_dummy_value()


def _prefetch(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    lines = builder.sub(builder.shl(WORD(1), args[1]), WORD(1))
    return _prefetch_lines(context, builder, declared, (args[0], lines))


def _tail(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    rows, start = args
    skipped = builder.mul(start, WORD(element_of(declared.args[0].element).itemsize))
    rest = builder.insert_value(rows, builder.gep(builder.extract_value(rows, 0), [skipped]), 0)
    return builder.insert_value(rest, builder.sub(builder.extract_value(rows, 1), start), 1)


exact_math = ModuleType("the exact part of math (see engine/core/elementary.py for the rest)")
vars(exact_math).update(
    {name: getattr(math, name) for name in ("inf", "nan", "pi", "tau")},
    sqrt=_of_reals("sqrt.f64", 1),
    copysign=_of_reals("copysign.f64", 2),
    floor=_floor,
    ceil=_ceil,
    ldexp=_ldexp,
    frexp=_frexp,
)

STAND_INS = {
    "math": exact_math,
    "int": intrinsic(lambda kind: signature(_WHOLE, kind), _to_int),
    "bit_pattern": _simple(_WHOLE, _REAL)(lambda builder, x: builder.bitcast(x, WORD)),
    "min": _extreme(operator.lt),
    "max": _extreme(operator.gt),
    "prefetch": intrinsic(lambda record, lines: signature(types.none, record, _WHOLE), _prefetch),
    "prefetch_lines": intrinsic(lambda record, lines: signature(types.none, record, _WHOLE), _prefetch_lines),
    "tail": intrinsic(lambda rows, start: signature(rows, rows, _WHOLE), _tail),
}
"""What these names mean in compiled code."""
