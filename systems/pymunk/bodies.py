"""Builds the Pymunk body, shapes and joint that stand for one entity."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, assert_never

import pymunk

from carom.components import Box, Capsule, Chain, Circle, Polygon, Segment
from carom.components.outline import Point, without_repeats
from carom.components.shape import Shape
from carom.engine.collision.convex import convex_parts
from carom.engine.ecs.body import HAS_KINEMATIC, HAS_SPIN, is_dynamic
from carom.systems.pymunk.pairs import give_material


@dataclass(frozen=True, slots=True)
class Twin:
    """An entity as Pymunk has it."""

    body: pymunk.Body
    attached: list[pymunk.Shape | pymunk.Constraint]
    reach: float
    """The fastest that a turn at one radian a second moves its outline."""


def twin_of(row: Any, shape: Shape | None, ground: pymunk.Body) -> Twin:
    """The twin of the entity in a row of the store. `ground` is the space's own static body."""
    dynamic = is_dynamic(row["has"])
    if dynamic:
        body = pymunk.Body(row["mass"], _moment(row))
    else:
        body = pymunk.Body(
            body_type=pymunk.Body.KINEMATIC if row["has"] & HAS_KINEMATIC else pymunk.Body.STATIC
        )
    place(body, row)
    parts = [] if shape is None else _parts(body, shape)
    for part in parts:
        give_material(part, row)
    twin = Twin(body, [*parts], max(map(_reach, parts), default=0.0) if row["has"] & HAS_KINEMATIC else 0.0)
    if dynamic and row["dry_drag"]:
        # A joint that corrects no position and has a limited force is Pymunk's top-down friction.
        brake = pymunk.PivotJoint(ground, body, (0, 0), (0, 0))
        brake.max_bias, brake.max_force = 0, row["dry_drag"]
        twin.attached.append(brake)
    return twin


def place(body: pymunk.Body, row: Any) -> None:
    """Give a body the pose and the motion in a row of the store."""
    body.position, body.angle = (row["x"], row["y"]), row["angle"]
    body.velocity, body.angular_velocity = (row["vx"], row["vy"]), row["spin"]


def _moment(row: Any) -> float:
    if not row["has"] & HAS_SPIN:
        return math.inf
    # Without a shape there is no size to go by, and the moment is that of a disc of radius 1.
    return float(row["moment"]) or pymunk.moment_for_circle(row["mass"], 0, row["radius"] or 1.0)


def _reach(part: pymunk.Shape) -> float:
    if isinstance(part, pymunk.Poly):
        return max(math.hypot(*corner) for corner in part.get_vertices())
    if isinstance(part, pymunk.Segment):
        return max(math.hypot(*part.a), math.hypot(*part.b))
    assert isinstance(part, pymunk.Circle)
    return math.hypot(*part.offset)


def _parts(body: pymunk.Body, shape: Shape) -> Sequence[pymunk.Shape]:
    match shape:
        case Circle():
            return [pymunk.Circle(body, shape.radius)]
        case Box():
            return [pymunk.Poly.create_box(body, (shape.width, shape.height))]
        case Polygon():
            return [pymunk.Poly(body, part) for part in convex_parts(shape.points)]
        case Capsule() if shape.a == shape.b:
            return [pymunk.Circle(body, shape.radius, shape.a)]
        case Capsule():
            return [pymunk.Segment(body, shape.a, shape.b, shape.radius)]
        case Segment():
            return [pymunk.Segment(body, shape.a, shape.b, 0)]
        case Chain():
            return _links(body, without_repeats(shape.points, closed=shape.loop), loop=shape.loop)
        case _:
            assert_never(shape)


def _links(body: pymunk.Body, points: list[Point], *, loop: bool) -> list[pymunk.Segment]:
    padded = [points[-1], *points, *points[:2]] if loop else [points[0], *points, points[-1]]
    links = []
    for before, a, b, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        link = pymunk.Segment(body, a, b, 0)
        link.set_neighbors(before, after)  # so that a ball does not trip on the joints
        links.append(link)
    return links
