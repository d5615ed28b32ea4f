"""Annotated classes as numpy records and bundles of tables, so that kernels read `body.vx`."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    TypeVar,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.extension import extension

Index = Annotated[int, np.int32]
"""A row of some table, or NONE."""

Small = Annotated[int, np.int8]

NONE = -1

CACHE_LINE = 64

T = TypeVar("T")


class Record:
    """A description of one row of a table. It is never instantiated: rows live in arrays.

    A field is a float, an int, a bool, another Record, or `Annotated[..., dtype]`. With `whole_lines` a
    row is padded to whole cache lines, so that its first fields lie in as few as they can.
    """

    dtype: ClassVar[np.dtype[Any]]

    if TYPE_CHECKING:
        # Outside kernels a lone record is a table of one row, whose fields are read by name.
        def __getitem__(self, field: str) -> NDArray[Any]: ...

    def __init_subclass__(cls, *, whole_lines: bool = False) -> None:
        hints = get_type_hints(cls, include_extras=True)
        del hints["dtype"]
        layout: Any = {"names": list(hints), "formats": [dtype_of(hint) for hint in hints.values()]}
        if whole_lines:
            layout["itemsize"] = -(-np.dtype(layout, align=True).itemsize // CACHE_LINE) * CACHE_LINE
        cls.dtype = np.dtype(layout, align=True)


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


@dataclass_transform(frozen_default=True)
class Bundle:
    """Tables that go to a kernel together. A subclass is a frozen dataclass.

    A field annotated `Table[T]` is an array, one annotated with a Record is a table of one row that
    kernels see as that row, and one annotated with a Bundle is that bundle. A subclass adds its tables
    after those of its base, and goes wherever that does.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False, repr=False)(cls)

    @cached_property
    def pinned(self) -> object:
        """The tables' addresses and lengths, checked against the annotations. A kernel's call reads this."""
        return extension().pin(tuple(self._tables()), _elements_in(self._kind))

    def by_name(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in fields_of(self._kind)}

    @property
    def _kind(self) -> type:
        return type(self)

    def _tables(self) -> Iterator[object]:
        yield _tag_table(self._kind)
        for part in self.by_name().values():
            if isinstance(part, Bundle):
                yield from part._tables()
            else:
                yield part


def is_bundle(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Bundle)


def is_record(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, Record)


def is_table(hint: Any) -> bool:
    return get_origin(hint) is Table


@cache
def fields_of(kind: type) -> dict[str, Any]:
    """The annotations of a bundle or a record."""
    return {name: hint for name, hint in get_type_hints(kind, include_extras=True).items() if name != "dtype"}


def element_of(hint: Any) -> np.dtype[Any]:
    """The numpy type of the rows of a table, or of a lone record."""
    return dtype_of(get_args(hint)[0] if is_table(hint) else hint)


@cache
def _elements_in(kind: type) -> tuple[np.dtype[Any], ...]:
    inner = (
        _elements_in(hint) if is_bundle(hint) else [element_of(hint)] for hint in fields_of(kind).values()
    )
    return (np.dtype(np.int64), *(element for elements in inner for element in elements))


def tag_of(kind: type[Bundle]) -> int:
    """The number by which compiled code tells a bundle's class. It is the bundle's first table."""
    return zlib.crc32(f"{kind.__module__}.{kind.__name__}".encode())


@cache
def _tag_table(kind: type) -> NDArray[np.int64]:
    return np.array([tag_of(kind)], np.int64)


def dtype_of(hint: Any) -> np.dtype[Any]:
    """The numpy type that stores a field or a table's element."""
    if get_origin(hint) is Annotated:
        hint = get_args(hint)[1]
    dtype: np.dtype[Any] = np.dtype(
        hint.dtype if isinstance(getattr(hint, "dtype", None), np.dtype) else hint
    )
    return dtype


def lines_of(kind: type[Record], names: str) -> int:
    """A bit for each cache line of a record that holds some of these fields, which spaces separate."""
    fields: Any = kind.dtype.fields
    spans = [(start, start + field.itemsize - 1) for field, start in map(fields.get, names.split())]
    lines = {line for first, last in spans for line in range(first // CACHE_LINE, last // CACHE_LINE + 1)}
    return reduce(or_, (1 << line for line in lines))


def table(element: Any, length: int) -> Any:
    """A table of zeros. If its rows are whole halves of a cache line long, it starts on one."""
    dtype = dtype_of(element)
    if dtype.itemsize % (CACHE_LINE // 2):
        return np.zeros(length, dtype)
    memory = np.zeros(length * dtype.itemsize + CACHE_LINE, np.uint8)
    return np.ndarray(length, dtype, memory.data, -memory.ctypes.data % CACHE_LINE)


def bytes_of(rows: Any) -> NDArray[np.uint8]:
    """A view of a table's bytes. Numpy copies these many times faster than records, field by field."""
    return rows.view(np.uint8)  # type: ignore[no-any-return]


def cells_of(column: NDArray[Any]) -> Any:
    """A view of a column that reads and writes single values as Python's own, faster than numpy does."""
    return column.data


def grown(old: Any, length: int, *, used: int | None = None) -> Any:
    """A table with the rows of `old` and zeros up to `length`; `old` itself if that is long enough.

    Rows beyond the number `used` are left behind, and so take no memory until they are written.
    """
    if len(old) >= length:
        return old
    new = table(old.dtype, length)
    kept = bytes_of(old[:used])
    bytes_of(new)[: len(kept)] = kept
    return new
