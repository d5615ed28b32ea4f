"""The one geometric primitive, a convex outline with a radius, and the distance from a point to it."""

import math
from typing import Annotated

import numpy as np

from carom.engine.core.elementary import cos_sin, hypot
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Index, Record, Table
from carom.engine.core.vectors import length, turned

MAX_CORNERS = 8
"""Parts are kept this small so that one fits in a record of fixed size."""

PerCorner = Annotated[Table[float], (np.float64, MAX_CORNERS)]

POINT = 0
"""The collider that is a bare point at the origin. It stands for the centre of a circle."""


class ConvexPart(Record):
    """All within `radius` of a point (1 corner), a line (2) or a counter-clockwise convex polygon."""

    slot: Index
    """The caller's number for the shape that it is part of."""
    part: Index
    """Its place among that shape's parts."""
    count: Index
    radius: float
    way_x: float
    way_y: float
    """The unit direction of its OneWay, or 0."""
    x: PerCorner
    y: PerCorner


class Collider(Record):
    """A placed convex part. Face i runs from corner i to the next; a line has two faces."""

    slot: Index
    part: Index
    count: Index
    next: Index
    """The next collider of the same shape, or the next free one; POINT ends the list."""
    previous: Index
    moves: bool
    """Whether it is in its shape's own axes, and not in the world's."""
    entity: Index
    id: int
    """In a scene: the slot and the id of the entity whose shape it is, which may be a part of the body."""
    radius: float
    way_x: float
    way_y: float
    extent: float
    """The size of its coordinates, which sets the rounding of a distance to it."""
    swing: float
    """The most by which its reach in any one direction changes, for a radian that it turns."""
    last_angle: float
    last_cos: float
    last_sin: float
    """By which it was last turned. All its pairs ask for the same."""
    x: PerCorner
    y: PerCorner
    nx: PerCorner
    ny: PerCorner


@helper
def place(collider: Collider, convex: ConvexPart, x: float, y: float, angle: float) -> None:
    """Make a collider of a convex part that is turned by `angle` and moved to (x, y)."""
    collider.slot, collider.part, collider.count = convex.slot, convex.part, convex.count
    collider.radius = collider.extent = convex.radius
    cos, sin = cos_sin(angle)
    collider.way_x, collider.way_y = turned(convex.way_x, convex.way_y, cos, sin)
    for i in range(convex.count):
        corner_x, corner_y = turned(convex.x[i], convex.y[i], cos, sin)
        collider.x[i], collider.y[i] = x + corner_x, y + corner_y
        collider.extent = max(collider.extent, abs(collider.x[i]) + abs(collider.y[i]) + collider.radius)
        j = (i + 1) % convex.count
        dx, dy = convex.x[j] - convex.x[i], convex.y[j] - convex.y[i]
        size = hypot(dx, dy)
        if size > 0.0:
            collider.nx[i], collider.ny[i] = turned(dy / size, -dx / size, cos, sin)
    collider.swing = _swing_of(collider)


@helper
def _swing_of(collider: Collider) -> float:
    """The leading corner's arm across a direction. Round the origin, it is longest at a face's normal."""
    longest = across = 0.0
    for i in range(collider.count):
        longest = max(longest, length(collider.x[i], collider.y[i]))
        out, along, short = on_face(collider, i, 0.0, 0.0)
        across = max(across, abs(along), abs(short)) if out < 0.0 and collider.count > 2 else math.inf
    return min(longest, across)


@helper
def link_collider(colliders: Table[Collider], index: int, first: int) -> None:
    """Put a collider before the first of a shape's list."""
    colliders[index].next, colliders[index].previous = first, POINT
    if first != POINT:
        colliders[first].previous = index


@helper
def unlink_collider(colliders: Table[Collider], index: int, first: int) -> int:
    """Take a collider out of a shape's list, and return the first of what is left."""
    after, before = colliders[index].next, colliders[index].previous
    if after != POINT:
        colliders[after].previous = before
    if before == POINT:
        return after
    colliders[before].next = after
    return first


@helper
def bounds_of(collider: Collider, angle: float) -> tuple[float, float, float, float]:
    """Left, bottom, right and top of a collider that is turned about the origin."""
    cos, sin = cos_sin(angle)
    left, bottom, right, top = math.inf, math.inf, -math.inf, -math.inf
    for i in range(collider.count):
        x, y = turned(collider.x[i], collider.y[i], cos, sin)
        left, bottom, right, top = min(left, x), min(bottom, y), max(right, x), max(top, y)
    return left - collider.radius, bottom - collider.radius, right + collider.radius, top + collider.radius


@helper
def reach_of(collider: Collider) -> float:
    """How far it gets from the origin."""
    reach = 0.0
    for i in range(collider.count):
        reach = max(reach, length(collider.x[i], collider.y[i]))
    return reach + collider.radius


@inlined
def least_bend(collider: Collider) -> float:
    """The chord of the least angle between the normals of two faces that meet; 2 if there are no such."""
    cosine, last = -1.0, collider.count - 1
    for i in range(collider.count if collider.count > 2 else 0):
        cosine, last = max(cosine, collider.nx[i] * collider.nx[last] + collider.ny[i] * collider.ny[last]), i
    return math.sqrt(max(2.0 - 2.0 * cosine, 0.0))


@helper
def on_face(collider: Collider, i: int, x: float, y: float) -> tuple[float, float, float]:
    """How far a point is out from face i, along it from its start, and short of its end."""
    j = i + 1 if i + 1 < collider.count else 0
    nx, ny = collider.nx[i], collider.ny[i]
    dx, dy = x - collider.x[i], y - collider.y[i]
    return nx * dx + ny * dy, nx * dy - ny * dx, nx * (collider.y[j] - y) - ny * (collider.x[j] - x)


@helper
def nearest(collider: Collider, x: float, y: float) -> tuple[float, float, float, float]:
    """The distance of a point from a collider's core, the outward normal there, and the room on that face.

    The core is the collider without its radius. Inside a polygon the distance is negative. The room
    is the way to the nearer end of the face, and -1 if a corner is nearest.
    """
    corner = 0
    if collider.count > 1:
        # The face that the point is furthest out from is the nearest, or ends in the nearest corner.
        face, furthest = 0, -math.inf
        for i in range(collider.count):
            out = collider.nx[i] * (x - collider.x[i]) + collider.ny[i] * (y - collider.y[i])
            if out > furthest:
                face, furthest = i, out
        out, along, short = on_face(collider, face, x, y)
        if (along >= 0.0 and short >= 0.0) or (out <= 0.0 and collider.count > 2):
            return out, collider.nx[face], collider.ny[face], max(min(along, short), 0.0)
        corner = face if along < 0.0 else (face + 1) % collider.count
    return _from_corner(collider, corner, x, y)


@helper
def _from_corner(collider: Collider, corner: int, x: float, y: float) -> tuple[float, float, float, float]:
    dx, dy = x - collider.x[corner], y - collider.y[corner]
    distance = length(dx, dy)
    if distance == 0.0:
        return 0.0, 0.0, 1.0, -1.0
    return distance, dx / distance, dy / distance, -1.0


@inlined
def nearest_turned(collider: Collider, angle: float, x: float, y: float) -> tuple[float, float, float, float]:
    """`nearest` for a collider that is turned about the origin."""
    if angle != 0.0:
        return _nearest_turned(collider, angle, x, y)
    return _from_corner(collider, 0, x, y) if collider.count == 1 else nearest(collider, x, y)


@helper
def _nearest_turned(
    collider: Collider, angle: float, x: float, y: float
) -> tuple[float, float, float, float]:
    cos, sin = cos_sin(angle)
    x, y = turned(x, y, cos, -sin)
    distance, nx, ny, room = nearest(collider, x, y)
    nx, ny = turned(nx, ny, cos, sin)
    return distance, nx, ny, room


@inlined
def is_one_way(collider: Collider) -> bool:
    return collider.way_x != 0.0 or collider.way_y != 0.0
