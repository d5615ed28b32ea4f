"""What happened in a step: stored as arrays, and made into objects only when read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.entity import Entity, id_in
from carom.engine.state import State

Side = Entity | type[Any]


@dataclass(frozen=True, slots=True)
class Hit:
    """One impact."""

    time: float
    """The world time at which the two met."""
    a: Entity
    b: Entity
    point: tuple[float, float]
    normal: tuple[float, float]
    """A unit vector from `a` to `b`."""
    speed: float
    """How fast they approached along the normal."""
    impulse: float
    """The momentum passed along the normal."""


@dataclass(frozen=True, slots=True)
class Contact:
    """Two entities that press on each other."""

    a: Entity
    b: Entity
    point: tuple[float, float]
    normal: tuple[float, float]
    """A unit vector from `a` to `b`."""
    depth: float
    """How far they overlap."""
    force: float
    """The force along the normal; negative while a damper pulls."""


class Hits(Sequence[Hit]):
    """Hits in order of time."""

    __slots__ = ("_rows", "_state")

    def __init__(self, state: State, rows: NDArray[Any]) -> None:
        self._state = state
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Hit]:
        return map(self._hit, self._rows.tolist())

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> Hits: ...
    def __getitem__(self, index: int | slice) -> Hit | Hits:
        if isinstance(index, slice):
            return Hits(self._state, self._rows[index])
        return self._hit(self._rows[index].item())

    def __repr__(self) -> str:
        return f"<{len(self)} hits>"

    def between(self, x: Side, y: Side | None = None) -> Hits:
        """The hits of `x` with `y`, or with anything, turned so that `x` is `hit.a`.

        Each side is an entity, or a component type that stands for all entities that have it.
        """
        return Hits(self._state, select(self._state, self._rows, x, y))

    def _hit(self, row: tuple[Any, ...]) -> Hit:
        time, a, b, x, y, nx, ny, speed, impulse = row
        return Hit(time, Entity(self._state, a), Entity(self._state, b), (x, y), (nx, ny), speed, impulse)


@dataclass(frozen=True, slots=True)
class Events:
    """The events of one step."""

    hits: Hits
    entries: tuple[()] = ()
    exits: tuple[()] = ()


def select(state: State, rows: NDArray[Any], x: Side, y: Side | None) -> NDArray[Any]:
    """The rows of hits or contacts between `x` and `y`, turned so that `x` is side a."""
    a, b = rows["a"], rows["b"]
    forward, backward = _matches(state, a, x), _matches(state, b, x)
    if y is not None:
        forward &= _matches(state, b, y)
        backward &= _matches(state, a, y)
    either = forward | backward
    chosen, turned = rows[either], ~forward[either]
    chosen["a"][turned], chosen["b"][turned] = chosen["b"][turned], chosen["a"][turned]
    chosen["nx"][turned] *= -1
    chosen["ny"][turned] *= -1
    return chosen


def joined(state: State, steps: Sequence[Events]) -> Events:
    """The events of several steps in a row, or of none, as one."""
    if len(steps) == 1:
        return steps[0]
    return Events(Hits(state, np.concatenate([state.hits[:0], *(step.hits._rows for step in steps)])))


def _matches(state: State, ids: NDArray[np.int64], side: Side) -> NDArray[np.bool_]:
    if isinstance(side, Entity):
        same: NDArray[np.bool_] = ids == id_in(state, side)
        return same
    if not isinstance(side, type):
        raise TypeError(f"each side must be an entity or a component class, not {side!r}")
    return state.store.have(ids, side)
