"""The machine code of `engine/core/lanes.py`: LLVM's vectors, without any licence to round differently."""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import lower_builtin, lower_cast

from carom.engine.core.lanes import WIDTH
from compiler.intrinsics import intrinsic
from compiler.pointers import LANES, MASK, VECTOR, WORD, LanePointer, Span, Vector, item_address

_DOUBLE, _INT = ir.DoubleType(), ir.IntType(32)
_PAIR = ir.VectorType(_DOUBLE, 2)


def _shuffle(builder: Any, first: Any, second: Any, *order: int) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(order))(list(order)))


def _broadcast(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    lone = builder.insert_element(VECTOR(ir.Undefined), value, _INT(0))
    return _shuffle(builder, lone, lone, *[0] * WIDTH)


lower_cast(types.float64, LANES)(_broadcast)


def _operator(operation: Any, operands: list[Any], result: Any, emit: Callable[..., Any]) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = operation

        def generic(self, args: Any, keywords: Any) -> Any:
            return signature(result, *operands) if operands[0] in args else None

    infer_global(operation, types.Function(Typing))
    lower_builtin(operation, *[Vector] * len(operands))(
        lambda context, builder, _, args: emit(builder, *args)
    )


def _of_llvm(name: str) -> Callable[..., Any]:
    kind, symbol = ir.FunctionType(VECTOR, [VECTOR]), f"llvm.{name}.v{WIDTH}f64"
    return lambda builder, x: builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), [x])


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.fcmp_ordered(sign, x, y)


for _name, _code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in ("", "i"):
        _operator(getattr(operator, _prefix + _name), [LANES] * 2, LANES, getattr(ir.IRBuilder, _code))
for _name, _sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _operator(getattr(operator, _name), [LANES] * 2, MASK, _comparison(_sign))
_operator(operator.and_, [MASK] * 2, MASK, ir.IRBuilder.and_)
_operator(operator.or_, [MASK] * 2, MASK, ir.IRBuilder.or_)
_operator(operator.neg, [LANES], LANES, ir.IRBuilder.fneg)
_operator(abs, [LANES], LANES, _of_llvm("fabs"))


def _function(result: Any, parameters: list[Any], emit: Callable[..., Any]) -> Any:
    return intrinsic(
        lambda *args: signature(result, *parameters), lambda context, builder, _, args: emit(builder, *args)
    )


def _extreme(sign: str) -> Any:
    return _function(
        LANES, [LANES] * 2, lambda builder, x, y: builder.select(builder.fcmp_ordered(sign, x, y), x, y)
    )


def _rows(context: Any, builder: Any, declared: Any, args: Any) -> list[tuple[Any, Any]]:
    """For each index: the address of its row's first two floats, and that of the third."""
    indices, rows = builder.bitcast(builder.extract_value(args[1], 0), WORD.as_pointer()), []
    for lane in range(WIDTH):
        index = builder.load(builder.gep(indices, [WORD(lane)]))
        row = item_address(context, builder, declared.args[0], args[0], index)
        third = builder.gep(builder.bitcast(row, _DOUBLE.as_pointer()), [WORD(2)])
        rows.append((builder.bitcast(row, _PAIR.as_pointer()), third))
    return rows


def _gather(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    rows, z = _rows(context, builder, declared, args), VECTOR(ir.Undefined)
    pairs = [builder.load(pair, align=8) for pair, _ in rows]
    even, odd = (_shuffle(builder, pairs[lane], pairs[lane + 2], 0, 1, 2, 3) for lane in (0, 1))
    for lane, (_, third) in enumerate(rows):
        z = builder.insert_element(z, builder.load(third), _INT(lane))
    x, y = _shuffle(builder, even, odd, 0, 4, 2, 6), _shuffle(builder, even, odd, 1, 5, 3, 7)
    return context.make_tuple(builder, declared.return_type, [x, y, z])


def _scatter(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    x, y, z = args[2:]
    for lane, (pair, third) in enumerate(_rows(context, builder, declared, args)):
        builder.store(_shuffle(builder, x, y, lane, WIDTH + lane), pair, align=8)
        builder.store(builder.extract_element(z, _INT(lane)), third)
    return context.get_dummy_value()


def _add_to(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    for lane, (row, _) in enumerate(_rows(context, builder, declared, args)):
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
        item_address(context, builder, kind, value, WORD(WIDTH - 1))  # For the check of its length.
        value = builder.extract_value(value, 0)
    return builder.bitcast(value, VECTOR.as_pointer())


def _load(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    return builder.load(_four_floats(context, builder, declared.args[0], args[0]), align=8)


def _store(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    builder.store(args[1], _four_floats(context, builder, declared.args[0], args[0]), align=8)
    return context.get_dummy_value()


def _lanes_of(builder: Any, *floats: Any) -> Any:
    lanes = VECTOR(ir.Undefined)
    for lane, value in enumerate(floats):
        lanes = builder.insert_element(lanes, value, _INT(lane))
    return lanes


def _sum_of_three(builder: Any, lanes: Any) -> Any:
    return reduce(builder.fadd, [builder.extract_element(lanes, _INT(lane)) for lane in range(3)])


STAND_INS = {
    "sum_of_three": _function(types.float64, [LANES], _sum_of_three),
    "lanes_of": _function(LANES, [types.float64] * WIDTH, _lanes_of),
    "lane_at": _function(types.float64, [LANES, types.int64], ir.IRBuilder.extract_element),
    "first_lane": _function(
        types.int64, [types.int64], lambda builder, bits: builder.cttz(bits, cgutils.true_bit)
    ),
    "load": intrinsic(lambda floats: signature(LANES, floats), _load),
    "store": intrinsic(lambda floats, _: signature(types.none, floats, LANES), _store),
    "where": _function(LANES, [MASK, LANES, LANES], ir.IRBuilder.select),
    "square_root": _function(LANES, [LANES], _of_llvm("sqrt")),
    "larger": _extreme(">"),
    "smaller": _extreme("<"),
    "bits_of": _function(
        types.int64,
        [MASK],
        lambda builder, mask: builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), WORD),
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
