"""The columns of one component type."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from carom.components.declare import spec_of
from carom.components.rules import Number
from carom.engine.core.objects import Objects
from carom.engine.core.records import bytes_of, cells_of, grown
from carom.engine.ecs.body import ABSENT, BITS, FIELDS

C = TypeVar("C")

Slots = int | NDArray[np.intp]

_FLOAT = np.dtype(float)


class Columns(Generic[C]):
    """One array a field, with a row for every slot, and a mark on the slots that have it."""

    def __init__(self, kind: type[C], bodies: Any) -> None:
        self.kind = kind
        self.spec = spec_of(kind)
        self.is_pair = self.spec.is_pair
        self.built_in = kind in BITS
        self.bit = BITS.get(kind, 1)
        self.marks: NDArray[Any] = np.zeros(0, np.int8)
        self.fields: dict[str, Any] = {
            name: np.zeros(0, rule.kind) if isinstance(rule, Number) else Objects()
            for name, rule in self.spec.rules.items()
        }
        self._optional = [
            name for name, rule in self.spec.rules.items() if isinstance(rule, Number) and rule.optional
        ]
        self._absent = [ABSENT.get(name, 0) for name in FIELDS.get(kind, ())] or [0] * len(self.fields)
        self.fit(bodies)

    def fit(self, bodies: Any) -> None:
        """Follow the store's table of bodies, which has just been made or has grown."""
        self.marks = bodies["has"] if self.built_in else grown(self.marks, len(bodies))
        if self.kind in FIELDS:
            self.fields = {name: bodies[at] for name, at in zip(self.fields, FIELDS[self.kind], strict=True)}
        else:
            self.fields = {
                name: column.grow(len(bodies)) if column.dtype == object else grown(column, len(bodies))
                for name, column in self.fields.items()
            }
        self.mark_cells = cells_of(self.marks)
        self._cells = [
            (name, column.cells if column.dtype == object else cells_of(column))
            for name, column in self.fields.items()
        ]
        self.points: NDArray[np.complex128] | None = None
        if self.is_pair and self.kind in FIELDS:
            # A Body has y right after x, so one pass over the rows fetches both.
            start = bodies.dtype.fields[FIELDS[self.kind][0]][1]
            self.points = np.ndarray(
                (len(bodies), 1), complex, bytes_of(bodies).data, start, (*bodies.strides, 16)
            )

    def has(self, slot: int) -> bool:
        return bool(self.mark_cells[slot] & self.bit)

    def holds(self, slot: int, values: Mapping[str, Any]) -> bool:
        """Whether a slot has the component with just these values."""
        return self.has(slot) and all(
            name in values and cells[slot] == values[name] for name, cells in self._cells
        )

    def read(self, slot: int) -> C:
        """The component in a slot. Its values were checked on their way in, so it skips `__init__`."""
        value = object.__new__(self.kind)
        fields = value.__dict__
        for name, cells in self._cells:
            fields[name] = cells[slot]
        for name in self._optional:
            fields[name] = fields[name] or None
        return value

    def pairs(self, slots: NDArray[np.intp] | slice) -> NDArray[np.float64]:
        """A copy of the fields `x` and `y` in these slots, as an (n, 2) array."""
        if self.points is None:
            return np.column_stack([self.fields["x"][slots], self.fields["y"][slots]])
        return (self.points[slots].copy() if isinstance(slots, slice) else self.points[slots]).view(_FLOAT)

    def write(self, slots: Slots, values: Mapping[str, Any]) -> None:
        """Store checked values, which for many slots come from `carom.engine.ecs.bulk`."""
        fields = self.fields
        for name, value in values.items():
            if name in fields:
                fields[name][slots] = 0 if value is None and name in self._optional else value
        if not self.built_in:
            self.marks[slots] = 1

    def clear(self, slots: Slots) -> None:
        """Put back the values of an absent component, and let go of objects."""
        for column, absent in zip(self.fields.values(), self._absent, strict=True):
            column[slots] = absent
        if not self.built_in:
            self.marks[slots] = 0
