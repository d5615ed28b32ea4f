"""What kernels can do with memory beyond indexing it."""

from typing import Any, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, type_callable

from carom.engine.jit.layout import element_of
from carom.engine.jit.pointers import Pointer, Span
from carom.engine.records import CACHE_LINE, Record, Table

T = TypeVar("T")

_INT = ir.IntType(32)


def prefetch(record: Record, lines: int) -> None:
    """Have the processor start to load the first cache lines of a record: a constant number of them."""


def tail(rows: Table[T], start: int) -> Table[T]:
    """The rest of a table from a row on."""
    return rows[start:]  # type: ignore[return-value]


type_callable(prefetch)(lambda context: lambda record, lines: types.none)
type_callable(tail)(lambda context: lambda rows, start: rows)


def _prefetch(context: Any, builder: Any, declared: Any, args: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT, _INT, _INT])
    hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    for line in range(-(-element_of(declared.args[0].kind).itemsize // CACHE_LINE)):
        with builder.if_then(builder.icmp_signed("<", args[1].type(line), args[1])):
            # For reading, to be kept, as data.
            builder.call(hint, [builder.gep(args[0], [_INT(line * CACHE_LINE)]), _INT(0), _INT(3), _INT(1)])


def _tail(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    rows, start = args
    skipped = builder.mul(start, start.type(element_of(declared.args[0].element).itemsize))
    rest = builder.insert_value(rows, builder.gep(builder.extract_value(rows, 0), [skipped]), 0)
    return builder.insert_value(rest, builder.sub(builder.extract_value(rows, 1), start), 1)


lower_builtin(prefetch, Pointer, types.Integer)(_prefetch)
lower_builtin(tail, Span, types.Integer)(_tail)
