"""What happened in a step: stored as arrays, and made into objects only when read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import or_
from typing import Any, Self, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.log import CHANNELS, ENTRIES, EXITS, HITS, SEPARATIONS, TOUCHES, BreakRow, EventRow
from carom.engine.ecs.state import State

Side = Entity | type[Any]

_KINDS = [
    reduce(or_, (1 << kind for kind in CHANNELS if channel in CHANNELS[kind])) for channel in range(EXITS + 1)
]
"""For each channel, a bit for each kind of row that it hears of."""


@dataclass(frozen=True, slots=True)
class Encounter:
    """A touch, a separation, an entry or an exit."""

    time: float
    """The world time at which it happened, in seconds."""
    a: Entity
    """One of the two: the side named first in `between` or for a handler."""
    b: Entity
    """The other."""
    point: tuple[float, float]
    """Where they met or parted, in world axes."""
    normal: tuple[float, float]
    """A unit vector from `a` to `b`."""


@dataclass(frozen=True, slots=True)
class Hit(Encounter):
    """One impact."""

    speed: float
    """How fast the two approached along the normal, in units a second."""
    impulse: float
    """The momentum passed along the normal: mass times units a second."""
    _undo: Callable[[], None] | None = field(default=None, repr=False, compare=False)

    def pass_through(self) -> None:
        """Undo the bounce and let the two cross. Only the hit's handler can call this."""
        if self._undo is None:
            raise RuntimeError("pass_through can only be called by the hit's handler; see World.on_hit")
        self._undo()


@dataclass(frozen=True, slots=True)
class Break:
    """A joint's force has reached its `break_force`, or its torque its `break_torque`."""

    time: float
    """The world time at which it happened, in seconds."""
    joint: Entity
    """The joint's entity, which has been despawned."""
    a: Entity
    """The joint's first body."""
    b: Entity | None
    """Its second, or None for the fixed world."""
    point: tuple[float, float]
    """Where it held `a`, in world axes."""
    force: float
    """The size of its force as it broke."""
    torque: float = 0.0
    """Likewise of its torque."""


E = TypeVar("E", bound=Encounter)


class EventList(Sequence[E]):
    """Events of one kind, in order of time: a read-only sequence."""

    __slots__ = ("_rows", "_state")

    def __init__(self, state: State, rows: NDArray[Any]) -> None:
        self._state = state
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[E]:
        return map(self._make, self._rows.tolist())

    @overload
    def __getitem__(self, index: int) -> E: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> E | Self:
        if isinstance(index, slice):
            return type(self)(self._state, self._rows[index])
        event: E = self._make(self._rows[index].item())
        return event

    def __repr__(self) -> str:
        return f"<{len(self)} events>"

    def between(self, x: Side, y: Side | None = None) -> Self:
        """The events of `x` with `y`, or with anything, turned so that `x` is `a`.

        Each side is an entity, or a component type that stands for all entities that have it. A body
        stands for its parts too.
        """
        return type(self)(self._state, select(self._state, self._rows, x, y))

    def _make(self, row: tuple[Any, ...]) -> Any:
        return encounter_from(self._state, row)


class _Hits(EventList[Hit]):
    __slots__ = ()

    def _make(self, row: tuple[Any, ...]) -> Any:
        return hit_from(self._state, row)


class Events:
    """The events of one step."""

    __slots__ = ("_breaks", "_log", "_rows", "_state")

    def __init__(self, state: State, log: bytes, breaks: Sequence[BreakRow] = ()) -> None:
        self._breaks = breaks
        self._state = state
        self._log = log
        self._rows: NDArray[Any] | None = None

    @property
    def hits(self) -> EventList[Hit]:
        """Impacts, slaps of two that already touch, and blows passed on. Lying still gives none."""
        return _Hits(self._state, self._of(HITS))

    @property
    def touches(self) -> EventList[Encounter]:
        """The starts of touches, with or without an impact. Touches and separations alternate."""
        return EventList(self._state, self._of(TOUCHES))

    @property
    def separations(self) -> EventList[Encounter]:
        """The ends of touches. That of a rigid bounce comes at the time of its hit."""
        return EventList(self._state, self._of(SEPARATIONS))

    @property
    def entries(self) -> EventList[Encounter]:
        """The starts of overlaps in which either side is a `Sensor`."""
        return EventList(self._state, self._of(ENTRIES))

    @property
    def exits(self) -> EventList[Encounter]:
        """The ends of those overlaps."""
        return EventList(self._state, self._of(EXITS))

    @property
    def breaks(self) -> list[Break]:
        """The joints that broke."""
        return [break_from(self._state, row) for row in sorted(self._breaks)]

    def __repr__(self) -> str:
        counts = (
            f"{len(getattr(self, name))} {name}"
            for name in ("touches", "hits", "separations", "entries", "exits", "breaks")
        )
        return f"<Events: {', '.join(counts)}>"

    def _ordered(self) -> NDArray[Any]:
        """The rows in order of time. Most steps' events are never read, so they are sorted only now."""
        if self._rows is None:
            rows = np.frombuffer(self._log, EventRow.dtype)
            self._rows = rows.take(rows["time"].argsort(kind="stable")) if len(rows) > 1 else rows
        return self._rows

    def _of(self, channel: int) -> NDArray[Any]:
        rows = self._ordered()
        return rows.compress(_KINDS[channel] >> rows["kind"] & 1) if len(rows) else rows


def hit_from(state: State, row: tuple[Any, ...], undo: Callable[[], None] | None = None) -> Hit:
    time, a, b, x, y, nx, ny, speed, impulse, _ = row
    return Hit(time, Entity(state, a), Entity(state, b), (x, y), (nx, ny), speed, impulse, undo)


def encounter_from(state: State, row: tuple[Any, ...]) -> Encounter:
    time, a, b, x, y, nx, ny, *_ = row
    return Encounter(time, Entity(state, a), Entity(state, b), (x, y), (nx, ny))


def break_from(state: State, row: BreakRow) -> Break:
    b = Entity(state, row.b) if row.b else None
    return Break(
        row.time, Entity(state, row.joint), Entity(state, row.a), b, row.point, row.force, row.torque
    )


def select(state: State, rows: NDArray[Any], x: Side, y: Side | None) -> NDArray[Any]:
    """The rows of events or contacts between `x` and `y`, turned so that `x` is side a."""
    a, b = rows["a"], rows["b"]
    forward, backward = matches(state, a, x), matches(state, b, x)
    if y is not None:
        forward &= matches(state, b, y)
        backward &= matches(state, a, y)
    either = forward | backward
    chosen, turned = rows.compress(either), ~forward[either]
    if turned.any():
        chosen["a"][turned], chosen["b"][turned] = chosen["b"][turned], chosen["a"][turned]
        chosen["nx"][turned], chosen["ny"][turned] = 0.0 - chosen["nx"][turned], 0.0 - chosen["ny"][turned]
    return chosen


def matches(state: State, ids: NDArray[np.int64], side: Side) -> NDArray[np.bool_]:
    """Which of these entities a side stands for. A body stands for its parts too."""
    found, store = _are_named(state, ids, side), state.store
    if store.compounds.body_of or store.departed:
        found |= _are_named(state, store.bodies_of(ids), side)
    return found


def _are_named(state: State, ids: NDArray[np.int64], side: Side) -> NDArray[np.bool_]:
    if isinstance(side, Entity):
        same: NDArray[np.bool_] = ids == id_in(state, side)
        return same
    if not isinstance(side, type):
        raise TypeError(f"each side must be an entity or a component class, not {side!r}")
    return state.store.have(ids, side)


def joined(state: State, steps: Sequence[Events]) -> Events:
    """The events of several successive steps, or of none, as one."""
    if len(steps) == 1:
        return steps[0]
    log = b"".join([step._log for step in steps])
    return Events(state, log, [broken for step in steps for broken in step._breaks])
