"""How far apart two convex colliders are, by the separating axis test.

Two convex cores are furthest apart along a face's normal, or along the line between their nearest
corners. If they overlap, the least penetration is along a face's normal.
"""

import math
from typing import Annotated

import numpy as np

from carom.engine.core.elementary import cos_sin, cos_sin_of_lanes
from carom.engine.core.kernel import helper, inlined, tail
from carom.engine.core.lanes import QUAD, lane_at, load, quad_of, smaller, store
from carom.engine.core.records import Index, Record, Table
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import MAX_CORNERS, Collider

PerAxis = Annotated[Table[float], (np.float64, 2 * MAX_CORNERS + 1)]

# What an axis is normal to.
THEIR_FACE = 0
OUR_FACE = 1
CORNERS = 2


class SeparatingAxes(Record):
    """Two colliders in one frame, and their axes: their faces, then ours, then that between corners."""

    ours: Collider
    theirs: Collider
    count: Index
    nx: PerAxis
    ny: PerAxis
    """From theirs to ours."""
    gap: PerAxis


@inlined
def turn_to(collider: Collider, angle: float) -> None:
    """Give a collider the cosine and the sine of an angle."""
    if angle == 0.0:
        collider.last_angle, collider.last_cos, collider.last_sin = 0.0, 1.0, 0.0
    elif angle != collider.last_angle:
        collider.last_angle, (collider.last_cos, collider.last_sin) = angle, cos_sin(angle)


@inlined
def turn_both(ours: Collider, our_angle: float, theirs: Collider, their_angle: float) -> None:
    if (our_angle != ours.last_angle) | (their_angle != theirs.last_angle) | (our_angle * their_angle == 0.0):
        cos, sin = cos_sin_of_lanes(quad_of(our_angle, their_angle, 0.0, 0.0))
        ours.last_angle, ours.last_cos, ours.last_sin = our_angle, lane_at(cos, 0), lane_at(sin, 0)
        theirs.last_angle, theirs.last_cos, theirs.last_sin = their_angle, lane_at(cos, 1), lane_at(sin, 1)


@helper
def put(copy: Collider, collider: Collider, x: float, y: float, angle: float) -> None:
    """Copy a collider's geometry, turned by `angle` and then moved by (x, y). The two may be the same."""
    copy.count, copy.radius = collider.count, collider.radius
    turn_to(collider, angle)
    cos, sin = collider.last_cos, collider.last_sin
    for i in range(0, collider.count, QUAD):
        xs, ys = load(tail(collider.x, i)), load(tail(collider.y, i))
        nx, ny = load(tail(collider.nx, i)), load(tail(collider.ny, i))
        store(tail(copy.x, i), x + (cos * xs - sin * ys))
        store(tail(copy.y, i), y + (sin * xs + cos * ys))
        store(tail(copy.nx, i), cos * nx - sin * ny)
        store(tail(copy.ny, i), sin * nx + cos * ny)


@helper
def faces_of(collider: Collider) -> int:
    return collider.count if collider.count > 1 else 0


@inlined
def furthest(collider: Collider, x: float, y: float) -> tuple[float, int]:
    """The support function: how far a collider's core reaches in a direction, and with which corner."""
    most, corner = -math.inf, 0
    for i in range(collider.count):
        along = x * collider.x[i] + y * collider.y[i]
        if along > most:
            most, corner = along, i
    return most, corner


@helper
def kind_of(axes: SeparatingAxes, axis: int) -> int:
    theirs = faces_of(axes.theirs)
    return THEIR_FACE if axis < theirs else OUR_FACE if axis < theirs + faces_of(axes.ours) else CORNERS


@helper
def find_axes(axes: SeparatingAxes) -> int:
    """Fill in the axes, and return that of the widest gap. The colliders overlap if that is negative."""
    ours, theirs = axes.ours, axes.theirs
    radii, count = ours.radius + theirs.radius, faces_of(theirs) + faces_of(ours)
    _add_faces(axes, 0, theirs, ours, 1.0)
    _add_faces(axes, faces_of(theirs), ours, theirs, -1.0)
    # Sharp polygons touch just when no face parts them, so they can do without the last axis.
    if radii > 0.0 or max(ours.count, theirs.count) <= 2:
        nx, ny = _between_corners(ours, theirs)
        gap = -furthest(ours, -nx, -ny)[0] - furthest(theirs, nx, ny)[0]
        axes.nx[count], axes.ny[count], axes.gap[count] = nx, ny, gap - radii
        count += 1
    axes.count, widest, most = count, 0, axes.gap[0]
    for i in range(1, count):
        widest += (i - widest) * (axes.gap[i] > most)
        most = max(most, axes.gap[i])
    return widest


@inlined
def _add_faces(axes: SeparatingAxes, first: int, base: Collider, other: Collider, side: float) -> None:
    """Fill in the axes of one collider's faces, four at a time. Up to three after them are overwritten."""
    for i in range(0, faces_of(base), QUAD):
        nx, ny = load(tail(base.nx, i)), load(tail(base.ny, i))
        nearest = nx * other.x[0] + ny * other.y[0]
        for j in range(1, other.count):
            nearest = smaller(nearest, nx * other.x[j] + ny * other.y[j])
        surface = nx * load(tail(base.x, i)) + ny * load(tail(base.y, i))
        store(tail(axes.gap, first + i), nearest - surface - (base.radius + other.radius))
        store(tail(axes.nx, first + i), side * nx)
        store(tail(axes.ny, first + i), side * ny)


@helper
def _between_corners(ours: Collider, theirs: Collider) -> tuple[float, float]:
    least, x, y = math.inf, 0.0, 0.0
    for i in range(ours.count):
        for j in range(theirs.count):
            dx, dy = ours.x[i] - theirs.x[j], ours.y[i] - theirs.y[j]
            if dx * dx + dy * dy < least:
                least, x, y = dx * dx + dy * dy, dx, dy
    distance = length(x, y)
    return (x / distance, y / distance) if distance > 0.0 else (0.0, 1.0)
