"""One of Pymunk's contacts, as its ball sees it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

import pymunk


class Meeting(NamedTuple):
    ball: int
    other: int
    """The ids of a dynamic entity and of what it meets."""
    point: pymunk.Vec2d
    """On the ball."""
    normal: pymunk.Vec2d
    """From the ball to the other."""
    depth: float
    approach: float
    """How fast the depth grows."""


def meeting_of(
    a: pymunk.Shape, b: pymunk.Shape, points: pymunk.ContactPointSet, rows: Mapping[int, Any]
) -> Meeting | None:
    """None if neither side is dynamic, as such pairs never meet. `rows` holds each body's row by its id."""
    normal = points.normal
    if not is_ball(a):
        a, b, normal = b, a, -normal
    ball, other = a.body, b.body
    if not (ball and other and is_ball(a)):
        return None
    row = rows[ball.id]
    point = ball.position + normal * float(row["radius"])
    approach = (ball.velocity - other.velocity_at_world_point(point)).dot(normal)
    return Meeting(
        int(row["id"]), int(rows[other.id]["id"]), point, normal, -points.points[0].distance, approach
    )


def is_ball(shape: pymunk.Shape) -> bool:
    """Whether a shape is that of a dynamic body."""
    return shape.body is not None and shape.body.body_type == pymunk.Body.DYNAMIC
