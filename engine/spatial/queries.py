"""Checks what a spatial query is asked, and turns its answer into entities."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, get_args

from carom.components.filtering import Bits
from carom.components.rules import FLAG, NON_NEGATIVE, check_point
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.ignored import Ignored, ignored_rows
from carom.engine.spatial.casts import cast
from carom.engine.spatial.index import SpatialIndex
from carom.engine.spatial.overlaps import overlapping
from carom.engine.spatial.tables import Space
from carom.engine.state import State

Vector = tuple[float, float]
Filter = tuple[int, Ignored | Iterable[Ignored], bool]
"""A query's `mask`, `ignore` and `sensors`."""

_MASK = get_args(Bits)[1]


@dataclass(frozen=True, slots=True)
class CastHit:
    """The first thing that a ray or a circle meets."""

    entity: Entity
    point: tuple[float, float]
    """On the entity's surface."""
    normal: tuple[float, float]
    """A unit vector out of that surface."""
    distance: float
    """How far the ray, or the circle's centre, has come from the start."""


class SpatialQueries:
    """Answers a world's spatial queries. It costs nothing until the first."""

    def __init__(self, state: State) -> None:
        self._state = state
        self._index: SpatialIndex | None = None

    def expire(self) -> None:
        """Note that the system has run."""
        if self._index is not None:
            self._index.expire()

    def forget(self) -> None:
        """Note that any shape may have been replaced, even by one with the same id."""
        if self._index is not None:
            self._index.close()
            self._index = None

    def cast(self, start: Vector, end: Vector, radius: float, seen: Filter) -> CastHit | None:
        start, end = check_point("start", start), check_point("end", end)
        radius = NON_NEGATIVE.check("radius", radius)
        query = self._begin(seen)
        if start == end:
            return None
        entity_id, x, y, nx, ny, distance = cast(*query, *start, *end, radius)
        return CastHit(Entity(self._state, entity_id), (x, y), (nx, ny), distance) if entity_id else None

    def at(self, point: Vector, seen: Filter) -> list[Entity]:
        x, y = check_point("point", point)
        query = self._begin(seen)
        return self._entities(query[0], overlapping(*query, x, y))

    def _begin(self, seen: Filter) -> tuple[Space, int, Any, bool]:
        """The arguments with which every query's kernel starts."""
        state, (mask, ignore, sensors) = self._state, seen
        checked = _MASK.check("mask", mask), ignored_rows(state, ignore), FLAG.check("sensors", sensors)
        if self._index is None:
            self._index = SpatialIndex(state.store)
        return self._index.space_at(state.time), *checked

    def _entities(self, space: Space, count: int) -> list[Entity]:
        ids = self._state.store.ids[space.found[:count]].tolist()
        return [Entity(self._state, entity_id) for entity_id in sorted(ids)]
