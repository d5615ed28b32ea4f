"""One of Pymunk's contacts, as its dynamic side sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import pymunk

from carom.systems.pymunk.bodies import Twin


class Meeting(NamedTuple):
    mover: int
    other: int
    """The ids of a dynamic entity and of what it meets."""
    point: pymunk.Vec2d
    """The deepest point of the mover."""
    normal: pymunk.Vec2d
    """From the mover to the other."""
    depth: float
    approach: float
    """How fast the depth grows."""


def meeting_of(
    a: pymunk.Shape, b: pymunk.Shape, points: pymunk.ContactPointSet, twins: Mapping[int, Twin]
) -> Meeting | None:
    """None if neither side is dynamic, as such pairs never meet. `twins` holds each body's by its id."""
    normal = points.normal
    deepest = max(points.points, key=lambda each: (each.point_a - each.point_b).dot(normal))
    point, depth = deepest.point_a, (deepest.point_a - deepest.point_b).dot(normal)
    if not is_mover(a):
        a, b, normal, point = b, a, -normal, deepest.point_b
    mover, other = a.body, b.body
    if not (mover and other and is_mover(a)):
        return None
    approach = (mover.velocity_at_world_point(point) - other.velocity_at_world_point(point)).dot(normal)
    return Meeting(
        int(twins[mover.id].row["id"]), int(twins[other.id].row["id"]), point, normal, depth, approach
    )


def is_mover(shape: pymunk.Shape) -> bool:
    """Whether a shape is that of a dynamic body."""
    return shape.body is not None and shape.body.body_type == pymunk.Body.DYNAMIC
