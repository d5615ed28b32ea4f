"""Annotated classes as numpy record types, so that kernels read `body.vx` and mypy checks it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Index = Annotated[int, np.int32]
"""A row of some table, or NONE."""

NONE = -1

CACHE_LINE = 64

T = TypeVar("T")


class Record:
    """A description of one row of a table. It is never instantiated: rows live in arrays.

    A field is a float, an int, a bool, another Record, or `Annotated[..., dtype]`.
    """

    dtype: ClassVar[np.dtype[Any]]

    if TYPE_CHECKING:
        # Outside kernels a lone record is a table of one row, whose fields are read by name.
        def __getitem__(self, field: str) -> NDArray[Any]: ...

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        cls.dtype = np.dtype([(name, dtype_of(hint)) for name, hint in hints.items()], align=True)


class Table(Generic[T]):
    """The type of a one-dimensional array of T. At run time the value is an ndarray."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> T: ...
        @overload
        def __getitem__(self, index: str | slice | NDArray[Any]) -> NDArray[Any]: ...
        def __getitem__(self, index: Any) -> Any: ...
        def __setitem__(self, index: Any, value: T | Sequence[T] | NDArray[Any]) -> None: ...
        def __len__(self) -> int: ...


def dtype_of(hint: Any) -> np.dtype[Any]:
    """The numpy type that stores a field or a table's element."""
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[1]
    dtype: np.dtype[Any] = np.dtype(
        hint.dtype if isinstance(hint, type) and issubclass(hint, Record) else hint
    )
    return dtype


def table(element: Any, length: int) -> Any:
    """A table of zeros. Rows that are a whole number of cache lines long each start on one."""
    dtype = dtype_of(element)
    if dtype.itemsize % CACHE_LINE:
        return np.zeros(length, dtype)
    memory = np.zeros(length * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(length, dtype, memory.data, -memory.ctypes.data % CACHE_LINE)


def bytes_of(rows: Any) -> NDArray[np.uint8]:
    """A view of a table's bytes. Numpy copies these many times faster than records, field by field."""
    return rows.view(np.uint8)  # type: ignore[no-any-return]


def cells_of(column: NDArray[Any]) -> Any:
    """A view of a column that reads and writes single values as Python's own, faster than numpy does."""
    return column if column.dtype == object else column.data


def grown(old: Any, length: int, *, used: bool = True) -> Any:
    """A table with the rows of `old` and zeros up to `length`; `old` itself if that is long enough.

    Unless they are `used`, the rows are left behind, and so take no memory until they are written.
    """
    if len(old) >= length:
        return old
    if old.dtype == object:
        return np.concatenate([old, np.empty(length - len(old), object)])
    new = table(old.dtype, length)
    if used:
        bytes_of(new)[: old.nbytes] = bytes_of(old)
    return new
