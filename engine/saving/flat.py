"""Records as plain numbers, with nothing of their padding, their widths or their lanes."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.lanes import WIDTH
from carom.engine.solver.contacts import Block

_WHOLE = np.dtype(np.int64), np.dtype(np.int32), np.dtype(np.int8), np.dtype(np.bool_)
_FLOAT = np.dtype(np.float64)
_BLOCK: Any = Block.dtype

CONTACT = np.dtype([(name, _BLOCK[name].base) for name in _BLOCK.names])
"""One lane of a Block."""


class Flat:
    """Some fields of a record as two arrays, of floats and of whole numbers, with a row for each record.

    A field within a field has a dotted name, and naming the outer one takes in all that it has. The columns
    are in the order of the names, whatever the layout.
    """

    def __init__(
        self, dtype: np.dtype[Any], *, only: Collection[str] = (), but: Collection[str] = ()
    ) -> None:
        self.dtype = dtype
        leaves = [each for each in _leaves(dtype, "", 0) if not only or _is_among(each[0], only)]
        leaves = sorted(each for each in leaves if not _is_among(each[0], [*but, "padding"]))
        self._places = {
            kind: np.array([offset // kind.itemsize for _, own, offset in leaves if own == kind], np.intp)
            for kind in (_FLOAT, *_WHOLE)
        }
        self.float_names = [name for name, kind, _ in leaves if kind == _FLOAT]
        self.int_names = [name for kind in _WHOLE for name, own, _ in leaves if own == kind]

    def floats(self, rows: NDArray[Any]) -> NDArray[np.float64]:
        return self._view(rows, _FLOAT).take(self._places[_FLOAT], axis=1)

    def ints(self, rows: NDArray[Any]) -> NDArray[np.int64]:
        parts = [self._view(rows, kind).take(self._places[kind], axis=1) for kind in _WHOLE]
        return np.concatenate(parts, axis=1, dtype=np.int64)

    def rows(self, floats: NDArray[np.float64], ints: NDArray[np.int64]) -> NDArray[Any]:
        """The reverse, with 0 in the other fields. A number that does not fit its field raises."""
        rows, start = np.zeros(len(floats), self.dtype), 0
        self._view(rows, _FLOAT)[:, self._places[_FLOAT]] = floats
        for kind in _WHOLE:
            end = start + len(self._places[kind])
            self._view(rows, kind)[:, self._places[kind]], start = ints[:, start:end], end
        if (misfits := (self.ints(rows) != ints).any(axis=0)).any():
            raise ValueError(f"{self.int_names[misfits.argmax()]} is out of range")
        return rows

    def _view(self, rows: NDArray[Any], kind: np.dtype[Any]) -> NDArray[Any]:
        return rows.view(kind).reshape(len(rows), self.dtype.itemsize // kind.itemsize)


@cache
def whole(dtype: np.dtype[Any]) -> Flat:
    return Flat(dtype)


def contacts_in(blocks: NDArray[Any]) -> NDArray[Any]:
    """A row for each lane."""
    lanes = blocks.view(np.int64).reshape(len(blocks), len(_BLOCK), WIDTH).transpose(0, 2, 1)
    return lanes.ravel().view(CONTACT)


def blocks_of(contacts: NDArray[Any]) -> NDArray[Any]:
    lanes = np.pad(contacts.view(np.int64), (0, -len(contacts) % WIDTH * len(_BLOCK)))
    return lanes.reshape(-1, WIDTH, len(_BLOCK)).transpose(0, 2, 1).ravel().view(Block.dtype)


def _leaves(dtype: Any, name: str, offset: int) -> Iterator[tuple[str, np.dtype[Any], int]]:
    for inner in dtype.names or ():
        kind, start = dtype.fields[inner]
        yield from _leaves(kind, f"{name}.{inner}".lstrip("."), offset + start)
    if dtype.names is None:
        yield from (
            (name, dtype.base, start) for start in range(offset, offset + dtype.itemsize, dtype.base.itemsize)
        )


def _is_among(name: str, names: Collection[str]) -> bool:
    return any(f".{each}." in f".{name}." for each in names)
