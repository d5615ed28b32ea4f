"""How tables are laid out, which compiled code takes on trust.

In a bundle, which is a named tuple, a field annotated `Table[T]` is an array, one annotated with a
Record is a table of one row that kernels see as that row, and one annotated with a bundle is that bundle.
"""

from __future__ import annotations

from functools import cache
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np

from carom.engine.records import Record, Table, dtype_of


def is_bundle(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, tuple)


def is_record(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Record)


def is_table(hint: Any) -> bool:
    return get_origin(hint) is Table


@cache
def fields_of(kind: type[Any]) -> dict[str, Any]:
    """The annotations of a bundle or a record."""
    return {name: hint for name, hint in get_type_hints(kind, include_extras=True).items() if name != "dtype"}


@cache
def element_of(hint: Any) -> np.dtype[Any]:
    return dtype_of(get_args(hint)[0] if is_table(hint) else hint)


def check_layout(value: Any, hint: Any) -> None:
    """Raise unless `value` is laid out as `hint` says."""
    if is_bundle(hint):
        for name, inner in fields_of(hint).items():
            check_layout(getattr(value, name), inner)
    else:
        check_table(value, element_of(hint))


def check_table(value: Any, dtype: np.dtype[Any]) -> None:
    if (value.dtype is not dtype and value.dtype != dtype) or value.ndim != 1 or not value.flags.c_contiguous:
        raise TypeError(f"expected a contiguous table of {dtype}, not {value.dtype} of shape {value.shape}")
