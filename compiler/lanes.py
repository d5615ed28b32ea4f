"""The machine code of `engine/core/lanes.py`: LLVM's vectors, without any licence to round differently."""

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast

from carom.engine.core.lanes import QUAD, WIDTH
from compiler.intrinsics import intrinsic
from compiler.pointers import FOUR, LANES, WORD, LanePointer, Span, Vector, item_address

_DOUBLE, _INT = ir.DoubleType(), ir.IntType(32)

# The steps of a transposition. Each does the same in both halves, so that narrower processors can split it.
_EVEN, _ODD = (0, 8, 2, 10, 4, 12, 6, 14), (1, 9, 3, 11, 5, 13, 7, 15)
_FRONT, _BACK = (0, 1, 8, 9, 4, 5, 12, 13), (2, 3, 10, 11, 6, 7, 14, 15)


def _mask_of(vector: Vector) -> Vector:
    return Vector(ir.IntType(1), vector.width)


def _floats_of(vector: Vector) -> Vector:
    return Vector(_DOUBLE, vector.width)


def _shuffle(builder: Any, first: Any, second: Any, order: Sequence[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(list(order)))


def _broadcast(context: Any, builder: Any, given: Any, wanted: Vector, value: Any) -> Any:
    lone = builder.insert_element(wanted.llvm(ir.Undefined), value, _INT(0))
    return _shuffle(builder, lone, lone, [0] * wanted.width)


lower_cast(types.float64, Vector)(_broadcast)


def _operator(operation: Any, emit: Callable[..., Any], operands: int = 2, *, compares: bool = False) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = operation

        def generic(self, args: Any, keywords: Any) -> Any:
            vector = next((kind for kind in args if isinstance(kind, Vector)), None)
            return vector and signature(_mask_of(vector) if compares else vector, *[vector] * operands)

    infer_global(operation, types.Function(Typing))
    lower_builtin(operation, *[Vector] * operands)(lambda context, builder, _, args: emit(builder, *args))


def _of_llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, x: Any) -> Any:
        kind, symbol = ir.FunctionType(x.type, [x.type]), f"llvm.{name}.v{x.type.count}f64"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), [x])

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.fcmp_ordered(sign, x, y)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _operator(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _code))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _operator(getattr(operator, _name), _comparison(_sign), compares=True)
_operator(operator.and_, ir.IRBuilder.and_)
_operator(operator.or_, ir.IRBuilder.or_)
_operator(operator.neg, ir.IRBuilder.fneg, 1)
_operator(abs, _of_llvm("fabs"), 1)


def _function(typer: Callable[..., Any], emit: Callable[..., Any]) -> Any:
    return intrinsic(typer, lambda context, builder, _, args: emit(builder, *args))


def _extreme(sign: str) -> Any:
    return _function(
        lambda vector, _: signature(vector, vector, vector),
        lambda builder, x, y: builder.select(builder.fcmp_ordered(sign, x, y), x, y),
    )


def _rows(context: Any, builder: Any, declared: Any, args: Any) -> list[Any]:
    """The address of the row at each index."""
    indices = builder.bitcast(builder.extract_value(args[1], 0), WORD.as_pointer())
    loaded = [builder.load(builder.gep(indices, [WORD(lane)])) for lane in range(WIDTH)]
    return [item_address(context, builder, declared.args[0], args[0], index) for index in loaded]


def _quads(context: Any, builder: Any, declared: Any, args: Any) -> list[Any]:
    if declared.args[0].element.dtype.itemsize != 8 * QUAD:
        raise TypeError(f"the rows of a {declared.args[0]} are not a Quad long")
    return [builder.bitcast(row, FOUR.llvm.as_pointer()) for row in _rows(context, builder, declared, args)]


def _gather(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    rows = [builder.load(row, align=8) for row in _quads(context, builder, declared, args)]
    p, q, r, s = (_shuffle(builder, rows[lane], rows[lane + QUAD], range(WIDTH)) for lane in range(QUAD))
    fronts, backs = (
        (_shuffle(builder, p, r, part), _shuffle(builder, q, s, part)) for part in (_FRONT, _BACK)
    )
    columns = (
        _shuffle(builder, *fronts, _EVEN),
        _shuffle(builder, *fronts, _ODD),
        _shuffle(builder, *backs, _EVEN),
    )
    return context.make_tuple(builder, declared.return_type, columns)


def _scatter(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    rows, (x, y, z), zeros = _quads(context, builder, declared, args), args[2:], LANES.llvm(None)
    pairs = [(_shuffle(builder, x, y, part), _shuffle(builder, z, zeros, part)) for part in (_EVEN, _ODD)]
    for lane in range(QUAD):
        both = _shuffle(builder, *pairs[lane & 1], _BACK if lane & 2 else _FRONT)
        for first in (0, QUAD):
            builder.store(
                _shuffle(builder, both, both, range(first, first + QUAD)), rows[first + lane], align=8
            )
    return context.get_dummy_value()


def _add_to(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    for lane, row in enumerate(_rows(context, builder, declared, args)):
        total = builder.bitcast(row, _DOUBLE.as_pointer())
        builder.store(builder.fadd(builder.load(total), builder.extract_element(args[2], _INT(lane))), total)
    return context.get_dummy_value()


def _copy_lane(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    target, source = (builder.bitcast(address, WORD.as_pointer()) for address in args)
    for word in range(0, declared.args[0].kind.dtype.itemsize // 8, WIDTH):
        builder.store(builder.load(builder.gep(source, [WORD(word)])), builder.gep(target, [WORD(word)]))
    return context.get_dummy_value()


def _four_floats(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    if isinstance(kind, Span):
        item_address(context, builder, kind, value, WORD(QUAD - 1))  # For the check of its length.
        value = builder.extract_value(value, 0)
    return builder.bitcast(value, FOUR.llvm.as_pointer())


def _load(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    return builder.load(_four_floats(context, builder, declared.args[0], args[0]), align=8)


def _store(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    builder.store(args[1], _four_floats(context, builder, declared.args[0], args[0]), align=8)
    return context.get_dummy_value()


def _quad_of(builder: Any, *floats: Any) -> Any:
    quad = FOUR.llvm(ir.Undefined)
    for lane, value in enumerate(floats):
        quad = builder.insert_element(quad, value, _INT(lane))
    return quad


def _sum_of_three(builder: Any, lanes: Any) -> Any:
    return reduce(builder.fadd, [builder.extract_element(lanes, _INT(lane)) for lane in range(3)])


STAND_INS = {
    "sum_of_three": _function(lambda _: signature(types.float64, FOUR), _sum_of_three),
    "quad_of": _function(lambda *_: signature(FOUR, *[types.float64] * QUAD), _quad_of),
    "lane_at": _function(
        lambda vector, _: signature(types.float64, vector, types.int64), ir.IRBuilder.extract_element
    ),
    "first_lane": _function(
        lambda _: signature(types.int64, types.int64),
        lambda builder, bits: builder.cttz(bits, cgutils.true_bit),
    ),
    "load": intrinsic(lambda floats: signature(FOUR, floats), _load),
    "store": intrinsic(lambda floats, _: signature(types.none, floats, FOUR), _store),
    "where": _function(
        lambda mask, *_: signature(_floats_of(mask), mask, *[_floats_of(mask)] * 2), ir.IRBuilder.select
    ),
    "square_root": _function(lambda vector: signature(vector, vector), _of_llvm("sqrt")),
    "larger": _extreme(">"),
    "smaller": _extreme("<"),
    "bits_of": _function(
        lambda mask: signature(types.int64, mask),
        lambda builder, mask: builder.zext(builder.bitcast(mask, ir.IntType(mask.type.count)), WORD),
    ),
    "gather": intrinsic(lambda rows, indices: signature(types.UniTuple(LANES, 3), rows, indices), _gather),
    "scatter": intrinsic(
        lambda rows, indices, *_: signature(types.none, rows, indices, *[LANES] * 3), _scatter
    ),
    "add_to": intrinsic(lambda totals, indices, _: signature(types.none, totals, indices, LANES), _add_to),
    "lane_of": intrinsic(
        lambda block, lane: signature(LanePointer(block.kind), block, types.int64),
        lambda context, builder, _, args: builder.gep(args[0], [builder.mul(args[1], WORD(8))]),
    ),
    "copy_lane": intrinsic(lambda target, source: signature(types.none, target, target), _copy_lane),
}
