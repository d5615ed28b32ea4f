"""Teaches Numba to pass a named tuple of tables by reference.

Numba spreads a tuple of arrays over some hundred machine arguments at every call. A pointer to it
costs one, both to run and to compile. In a bundle, a field annotated `Table[T]` is an array, one
annotated with a Record is a table of one row that kernels see as that row, and one annotated with
another bundle is that bundle.
"""

from __future__ import annotations

from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numba
from numba.core import cgutils, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

from carom.engine.records import Record, Table, dtype_of


class Reference(types.Type):  # type: ignore[misc]
    """The Numba type of a pointer to a bundle."""

    def __init__(self, bundle: type[Any]) -> None:
        self.bundle: Any = bundle
        super().__init__(name=f"{bundle.__module__}.{bundle.__name__}")


def numba_type(hint: Any) -> Any:
    """The Numba type of a parameter or a result."""
    if hint is type(None):
        return types.none
    if get_origin(hint) is tuple:
        return types.BaseTuple.from_types([numba_type(inner) for inner in get_args(hint)])
    if _is_bundle(hint):
        return Reference(hint)
    return _stored_type(hint).dtype if _is_record(hint) else _stored_type(hint)


def check_layout(value: Any, hint: Any) -> None:
    """Raise unless `value` is laid out as `hint` says. Compiled code takes that on trust."""
    if _is_bundle(hint):
        for name, inner in _hints(hint).items():
            check_layout(getattr(value, name), inner)
    elif value.dtype != _element_of(hint) or value.ndim != 1 or not value.flags.c_contiguous:
        raise TypeError(f"expected a contiguous table of {hint}, not {value.dtype} of shape {value.shape}")


def _is_bundle(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, tuple)


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Record)


@cache
def _hints(bundle: type[Any]) -> dict[str, Any]:
    return get_type_hints(bundle, include_extras=True)


@cache
def _element_of(hint: Any) -> Any:
    return dtype_of(get_args(hint)[0] if get_origin(hint) is Table else hint)


@cache
def _stored_type(hint: Any) -> Any:
    if _is_bundle(hint):
        return types.Tuple([_stored_type(inner) for inner in _hints(hint).values()])
    element = numba.from_dtype(_element_of(hint))
    return types.Array(element, 1, "C") if get_origin(hint) is Table or _is_record(hint) else element


def _model(manager: Any, reference: Reference) -> Any:
    stored = manager.lookup(_stored_type(reference.bundle)).get_value_type()
    return models.PrimitiveModel(manager, reference, stored.as_pointer())


class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = Reference

    def generic_resolve(self, reference: Reference, name: str) -> Any:
        hint = _hints(reference.bundle).get(name)
        return None if hint is None else numba_type(hint)


def _lower_field(context: Any, builder: Any, reference: Reference, pointer: Any, name: str) -> Any:
    hints = _hints(reference.bundle)
    hint = hints[name]
    field = cgutils.gep_inbounds(builder, pointer, 0, list(hints).index(name))
    if _is_bundle(hint):
        return field
    array = builder.load(field)
    return context.make_array(_stored_type(hint))(context, builder, array).data if _is_record(hint) else array


def _unbox(reference: Reference, value: Any, boxer: Any) -> Any:
    native = boxer.unbox(_stored_type(reference.bundle), value)
    pointer = cgutils.alloca_once_value(boxer.builder, native.value)
    return NativeValue(pointer, is_error=native.is_error, cleanup=native.cleanup)


register_model(Reference)(_model)
infer_getattr(_Fields)
lower_getattr_generic(Reference)(_lower_field)
unbox(Reference)(_unbox)
