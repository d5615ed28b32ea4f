"""Where two colliders touch across one of their axes: one point, or two by reference-face clipping."""

from typing import Annotated

import numpy as np

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE, Record, Small, Table
from carom.engine.core.vectors import turned
from carom.engine.geometry.axes import CORNERS, OUR_FACE, SeparatingAxes, faces_of, furthest, kind_of
from carom.engine.geometry.convex import Collider

PerPoint = Annotated[Table[float], (np.float64, 2)]


class Manifold(Record):
    """Points at `lever * n + along * t` from our centre, with n the normal and t = (-ny, nx)."""

    points: Small
    deepest: Small
    face: Small
    """The reference face, of whichever has it; NONE for a lone corner."""
    lever: float
    along: PerPoint
    """In rising order, which keeps each point's place as the two move."""
    gap: PerPoint


@helper
def span_along(collider: Collider, tx: float, ty: float) -> tuple[float, float]:
    """The projection of a collider on a line."""
    low = high = tx * collider.x[0] + ty * collider.y[0]
    for i in range(1, collider.count):
        along = tx * collider.x[i] + ty * collider.y[i]
        low, high = min(low, along), max(high, along)
    return low - collider.radius, high + collider.radius


@helper
def face_span(collider: Collider, face: int, tx: float, ty: float) -> tuple[float, float]:
    """The projection of one face on a line along it."""
    end = face + 1 if face + 1 < collider.count else 0
    first, second = tx * collider.x[face] + ty * collider.y[face], tx * collider.x[end] + ty * collider.y[end]
    return min(first, second), max(first, second)


@helper
def find_points(manifold: Manifold, axes: SeparatingAxes, axis: int, slack: float) -> None:
    """Fill in the points across an axis; none if the two pass each other by more than `slack`."""
    nx, ny, kind = axes.nx[axis], axes.ny[axis], kind_of(axes, axis)
    if kind == CORNERS:
        single_point(manifold, axes, axis)
    elif kind == OUR_FACE:
        _clip(manifold, axes.ours, axis - faces_of(axes.theirs), axes.theirs, -1.0, nx, ny, slack)
    else:
        _clip(manifold, axes.theirs, axis, axes.ours, 1.0, nx, ny, slack)


@helper
def single_point(manifold: Manifold, axes: SeparatingAxes, axis: int) -> None:
    """One point, at the corner that reaches furthest across an axis."""
    nx, ny, gap = axes.nx[axis], axes.ny[axis], axes.gap[axis]
    side = 1.0 if kind_of(axes, axis) == OUR_FACE else -1.0
    collider = axes.theirs if side > 0.0 else axes.ours
    reach, corner = furthest(collider, side * nx, side * ny)
    manifold.points, manifold.deepest, manifold.gap[0], manifold.face = 1, 0, gap, NONE
    manifold.lever = side * (reach + collider.radius + 0.5 * gap)
    manifold.along[0] = nx * collider.y[corner] - ny * collider.x[corner]


@helper
def _clip(
    manifold: Manifold,
    base: Collider,
    face: int,
    other: Collider,
    side: float,
    nx: float,
    ny: float,
    slack: float,
) -> None:
    """Clip the incident edge of `other` to the reference face, whose normal is `side * n`."""
    mx, my, manifold.face = side * nx, side * ny, face
    first = _incident_edge(other, mx, my)
    second = first + 1 if first + 1 < other.count else 0
    u0, u1 = nx * other.y[first] - ny * other.x[first], nx * other.y[second] - ny * other.x[second]
    if u1 < u0:
        first, second, u0, u1 = second, first, u1, u0
    surface = mx * base.x[face] + my * base.y[face] + base.radius
    gap0 = mx * other.x[first] + my * other.y[first] - other.radius - surface
    gap1 = mx * other.x[second] + my * other.y[second] - other.radius - surface
    low, high = face_span(base, face, -ny, nx)
    _cut(manifold, u0, u1, gap0, gap1, low - slack, high + slack)
    manifold.points = min(manifold.points, other.count)
    manifold.lever = side * (surface + 0.5 * manifold.gap[manifold.deepest])


@inlined
def _incident_edge(collider: Collider, x: float, y: float) -> int:
    """The face whose normal is most opposed to a direction."""
    edge, least = 0, x * collider.nx[0] + y * collider.ny[0]
    for i in range(1, collider.count):
        along = x * collider.nx[i] + y * collider.ny[i]
        edge, least = i if along < least else edge, min(least, along)
    return edge


@inlined
def _cut(manifold: Manifold, u0: float, u1: float, gap0: float, gap1: float, low: float, high: float) -> None:
    """Make points of the ends of the part of an edge, from u0 to u1, that lies between two limits."""
    manifold.points = 0 if (u1 < low) | (u0 > high) else 2
    manifold.along[0], manifold.along[1] = max(u0, low), min(u1, high)
    manifold.gap[0] = gap0 + (gap1 - gap0) * (low - u0) / (u1 - u0) if (u0 < low) & (low <= u1) else gap0
    manifold.gap[1] = gap1 + (gap0 - gap1) * (u1 - high) / (u1 - u0) if (u0 <= high) & (high < u1) else gap1
    manifold.deepest = int(manifold.gap[1] < manifold.gap[0])


@inlined
def follow_face(
    manifold: Manifold, base: Collider, other: Collider, side: float, dx: float, dy: float, inset: float
) -> tuple[bool, float, float, int]:
    """Find the points on a manifold's reference face again, without testing the other axes.

    Both are polygons that have been through `turn_to`. `other` is at (dx, dy) from `base`, which is ours if
    `side` is -1. Returns whether the deepest corner is `inset` within the face, which makes that the axis of
    the widest gap; the normal; and the incident edge.
    """
    face, cos, sin = manifold.face, other.last_cos, other.last_sin
    mx, my = turned(base.nx[face], base.ny[face], base.last_cos, base.last_sin)
    x, y = turned(mx, my, cos, -sin)
    edge = _incident_edge(other, x, y)
    # Along the face, from its start to its end, the edge runs backwards.
    following, end = edge + 1 if edge + 1 < other.count else 0, face + 1 if face + 1 < base.count else 0
    nx, ny, out, across = base.nx[face], base.ny[face], mx * dx + my * dy, mx * dy - my * dx
    surface = nx * base.x[face] + ny * base.y[face] + base.radius
    low, high = nx * base.y[face] - ny * base.x[face], nx * base.y[end] - ny * base.x[end]
    u0 = across + x * other.y[following] - y * other.x[following]
    u1 = across + x * other.y[edge] - y * other.x[edge]
    gap0 = out + x * other.x[following] + y * other.y[following] - other.radius - surface
    gap1 = out + x * other.x[edge] + y * other.y[edge] - other.radius - surface
    tip, room = u1 if gap1 < gap0 else u0, inset - min(gap0, gap1, 0.0)
    if side > 0.0:
        _cut(manifold, u0 - across, u1 - across, gap0, gap1, low - across, high - across)
    else:
        _cut(manifold, -u1, -u0, gap1, gap0, -high, -low)
    manifold.lever = side * (surface + 0.5 * manifold.gap[manifold.deepest] - (out if side > 0.0 else 0.0))
    return (low + room < tip) & (tip < high - room), side * mx, side * my, edge
