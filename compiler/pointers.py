"""Teaches Numba to see bundles, tables and records as bare pointers.

Its own arrays have strides and negative indices, and a tuple of them takes some hundred machine
arguments. These types make less code to compile and to run. Each field is also marked as memory of
its own kind, so that writing one does not make the processor read all others again.
"""

from __future__ import annotations

import operator
from functools import cache
from typing import Annotated, Any, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_global, signature
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
)

from carom.engine.core.checkout import CHECKED
from carom.engine.core.lanes import QUAD, WIDTH, Lane, Lanes, Mask, Quad
from carom.engine.core.records import dtype_of, element_of, fields_of, is_bundle, is_record, is_table

_BYTE, WORD = ir.IntType(8), ir.IntType(64)
ADDRESS = _BYTE.as_pointer()
_SPAN = ir.LiteralStructType([ADDRESS, WORD])
_SPAN_BYTES = 16


class Pointer(types.Type):  # type: ignore[misc]
    """The address of a record, or of a bundle's spans."""

    def __init__(self, kind: type[Any]) -> None:
        self.kind: Any = kind
        super().__init__(name=f"{kind.__module__}.{kind.__name__}")


class LanePointer(Pointer):
    """The address of a record of lanes, moved on to one of them."""

    def __init__(self, kind: type[Any]) -> None:
        super().__init__(kind)
        self.name = f"Lane[{kind.__module__}.{kind.__name__}]"


class Vector(types.Type):  # type: ignore[misc]
    """Lanes or a Quad, or the Mask of either."""

    def __init__(self, lane: Any, width: int) -> None:
        self.width, self.llvm = width, ir.VectorType(lane, width)
        super().__init__(name=str(self.llvm))


LANES, FOUR = Vector(ir.DoubleType(), WIDTH), Vector(ir.DoubleType(), QUAD)


class Span(types.Type):  # type: ignore[misc]
    """The address and the length of a table."""

    def __init__(self, element: Any) -> None:
        self.element = element if is_record(element) else dtype_of(element)
        super().__init__(name=f"Table[{Pointer(element) if is_record(element) else self.element}]")


@cache
def numba_type(hint: Any) -> Any:
    """The Numba type of a parameter, a result or a field. All whole numbers are widened to 64 bits."""
    if hint is type(None):
        return types.none
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([numba_type(inner) for inner in get_args(hint)])
    if hint in (Lanes, Quad):
        return LANES if hint is Lanes else FOUR
    if get_origin(hint) is Mask:
        return Vector(ir.IntType(1), numba_type(get_args(hint)[0]).width)
    if get_origin(hint) is Lane:
        return LanePointer(get_args(hint)[0])
    if is_bundle(hint) or is_record(hint):
        return Pointer(hint)
    if is_table(hint):
        return Span(get_args(hint)[0])
    dtype = dtype_of(hint)
    if dtype.shape:
        return Span(dtype.base)
    if dtype.kind == "f" and dtype != np.float64:
        raise TypeError(f"Kernels read and write only floats of 64 bits, not {dtype}")
    return {"b": types.boolean, "i": types.int64, "f": types.float64}[dtype.kind]


register_model(Pointer)(lambda manager, kind: models.PrimitiveModel(manager, kind, ADDRESS))
register_model(LanePointer)(lambda manager, kind: models.PrimitiveModel(manager, kind, ADDRESS))
register_model(Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))
register_model(Span)(lambda manager, kind: models.PrimitiveModel(manager, kind, _SPAN))


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        return numba_type(_field(pointer, name)[0]) if name in fields_of(pointer.kind) else None


def _field(pointer: Pointer, name: str) -> tuple[Any, str]:
    """The type of a field, and the label of its memory. Lanes are labelled as the tables that they are."""
    hint = fields_of(pointer.kind)[name]
    if hint is Lanes or isinstance(pointer, LanePointer):
        element = dtype_of(hint).base
        return element.type if isinstance(pointer, LanePointer) else hint, str(Span(element))
    return hint, f"{pointer}.{name}"


def _type_on_spans(operation: Any, typer: Any) -> None:
    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = operation

        def generic(self, args: Any, keywords: Any) -> Any:
            if isinstance(args[0], Span) and all(isinstance(index, types.Integer) for index in args[1:2]):
                return typer(args[0], numba_type(args[0].element))
            return None

    infer_global(operation, types.Function(Typing))


_type_on_spans(len, lambda span, element: signature(types.int64, span))
_type_on_spans(operator.getitem, lambda span, element: signature(element, span, types.int64))
_type_on_spans(operator.setitem, lambda span, element: signature(types.none, span, types.int64, element))


def _get_field(context: Any, builder: Any, pointer: Pointer, address: Any, name: str) -> Any:
    (hint, label), address = _field(pointer, name), _offset(builder, address, offsets_of(pointer.kind)[name])
    if is_bundle(hint):
        return address
    if is_bundle(pointer.kind):
        start, length = (
            _constant_load(builder, address, ADDRESS),
            _constant_load(builder, _offset(builder, address, 8), WORD),
        )
        return start if is_record(hint) else span_of(builder, start, length)
    if get_origin(hint) is Annotated and dtype_of(hint).shape:
        return span_of(builder, address, WORD(dtype_of(hint).shape[0]))
    return _load(builder, address, hint, label)


def _set_field(context: Any, builder: Any, declared: Any, args: Any, name: str) -> None:
    pointer = declared.args[0]
    (hint, label), address = _field(pointer, name), _offset(builder, args[0], offsets_of(pointer.kind)[name])
    if is_bundle(pointer.kind):
        raise TypeError(f"a kernel cannot replace {pointer}.{name}")
    value = context.cast(builder, args[1], declared.args[1], numba_type(hint))
    _store(builder, address, value, hint, label)


def _get_item(context: Any, builder: Any, declared: Any, args: Any) -> Any:
    span = declared.args[0]
    return _load(builder, item_address(context, builder, span, *args), span.element, str(span))


def _set_item(context: Any, builder: Any, declared: Any, args: Any) -> None:
    span = declared.args[0]
    _store(builder, item_address(context, builder, span, *args[:2]), args[2], span.element, str(span))


def _upcast(context: Any, builder: Any, given: Pointer, wanted: Pointer, address: Any) -> Any:
    if not issubclass(given.kind, wanted.kind):
        raise TypeError(f"expected a {wanted}, not a {given}")
    return address


def load_tag(builder: Any, bundle: Any) -> Any:
    return _constant_load(builder, _constant_load(builder, bundle, ADDRESS), WORD)


lower_cast(Pointer, Pointer)(_upcast)
lower_getattr_generic(Pointer)(_get_field)
lower_setattr_generic(Pointer)(_set_field)
lower_builtin(len, Span)(lambda context, builder, declared, args: builder.extract_value(args[0], 1))
lower_builtin(operator.getitem, Span, types.int64)(_get_item)
lower_builtin(operator.setitem, Span, types.int64, types.Any)(_set_item)


@cache
def offsets_of(kind: Any) -> dict[str, int]:
    """Where each field lies, in bytes. A bundle starts with its tag's span, and ends at the name ''."""
    if is_record(kind):
        return {name: field[1] for name, field in kind.dtype.fields.items()}
    sizes = [offsets_of(hint)[""] if is_bundle(hint) else _SPAN_BYTES for hint in fields_of(kind).values()]
    return dict(zip([*fields_of(kind), ""], np.cumsum([_SPAN_BYTES, *sizes]).tolist(), strict=True))


def _offset(builder: Any, address: Any, count: Any) -> Any:
    return builder.gep(address, [WORD(count) if isinstance(count, int) else count], inbounds=True)


def span_of(builder: Any, start: Any, length: Any) -> Any:
    return builder.insert_value(builder.insert_value(_SPAN(ir.Undefined), start, 0), length, 1)


def item_address(context: Any, builder: Any, span: Span, value: Any, index: Any) -> Any:
    if CHECKED:
        message = f"index out of the bounds of {span}"
        with cgutils.if_unlikely(
            builder, builder.icmp_unsigned(">=", index, builder.extract_value(value, 1))
        ):
            fail(context, builder, context.insert_const_string(builder.module, message))
    size = WORD(element_of(span.element).itemsize)
    return _offset(builder, builder.extract_value(value, 0), builder.mul(index, size))


def fail(context: Any, builder: Any, message: Any) -> None:
    """Return from every function up to the kernel, with the message where Numba puts an exception."""
    slot = context.call_conv._get_excinfo_argument(builder.function)
    builder.store(message, builder.bitcast(slot, ADDRESS.as_pointer()))
    context.call_conv._return_errcode_raw(builder, ir.IntType(32)(1))


def _constant_load(builder: Any, address: Any, kind: Any) -> Any:
    value = builder.load(builder.bitcast(address, kind.as_pointer()))
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


def _stored_type(dtype: np.dtype[Any]) -> Any:
    if dtype.shape:
        return LANES.llvm
    return ir.DoubleType() if dtype.kind == "f" else ir.IntType(8 * dtype.itemsize)


def _load(builder: Any, address: Any, hint: Any, label: str) -> Any:
    if is_record(hint):
        return address
    dtype = dtype_of(hint)
    value = builder.load(builder.bitcast(address, _stored_type(dtype).as_pointer()), align=dtype.alignment)
    _mark(builder, value, label)
    if dtype.kind == "b":
        return builder.trunc(value, ir.IntType(1))
    return builder.sext(value, WORD) if dtype.kind == "i" else value


def _store(builder: Any, address: Any, value: Any, hint: Any, label: str) -> None:
    dtype = dtype_of(hint)
    if is_record(hint):
        cgutils.raw_memmove(builder, address, value, WORD(dtype.itemsize), 1)
        return
    if dtype.base.kind != "f":
        value = (builder.zext if dtype.kind == "b" else builder.trunc)(value, _stored_type(dtype))
    _mark(
        builder,
        builder.store(value, builder.bitcast(address, value.type.as_pointer()), align=dtype.alignment),
        label,
    )


def _mark(builder: Any, access: Any, label: str) -> None:
    """Tell LLVM that accesses with different labels never touch the same bytes."""
    node = builder.module.add_metadata
    kind = node([label, node(["carom"]), WORD(0)])
    access.set_metadata("tbaa", node([kind, kind, WORD(0)]))
