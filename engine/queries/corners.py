"""Settles the point and the normal of a hit so that a beam, reflected there, stays on its own side.

A cast that starts on a thin wall, or on the very tip of a solid, passes it. So where a hit is too near
such a wall to meet it next, as in the corner of a room, its one reflection must lead away from both.
"""

from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import Collider, nearest, on_face
from carom.engine.queries.entering import approach, blocks
from carom.engine.queries.probe import gather_near, slack_of
from carom.engine.queries.seams import centre_at, is_at_face, is_buried, is_seam, point_of
from carom.engine.queries.tables import Probe, Space, Touch
from carom.engine.queries.tolerances import CORNER, CRACK, OFF_CORNER


@helper
def settle(space: Space, touch: Touch) -> tuple[float, float]:
    """Return the point of a touch, and in a corner give it a normal that reflects out of there."""
    probe, hit = space.probe, space.colliders[touch.collider]
    slack, nx, ny = slack_of(probe, hit), touch.nx, touch.ny
    x, y = point_of(probe, touch)
    # Measured from a distant start, the point is further off the surface than a cast from it allows for.
    distance, out_x, out_y, _ = nearest(hit, x, y)
    x, y = x - (distance - hit.radius) * out_x, y - (distance - hit.radius) * out_y
    eye_x, eye_y = centre_at(probe, touch.distance if touch.gap > CORNER * slack else 0.0)
    rate = approach(probe, nx, ny)
    on_x, on_y = probe.dx + 2.0 * rate * nx, probe.dy + 2.0 * rate * ny
    # The normals of the corner that are turned furthest from the hit's, to its left and to its right.
    left_x, left_y, right_x, right_y = nx, ny, nx, ny
    concave = blocked = stopped = False
    steepest = 0.0
    count = gather_near(space, x, y, 2.0 * OFF_CORNER * slack)
    for place in range(count):
        collider = space.colliders[space.near[place]]
        near = CORNER * max(slack, slack_of(probe, collider))
        if collider.count > 1 and collider.radius == 0.0:
            for face in range(collider.count):
                mx, my = collider.nx[face], collider.ny[face]
                if not (
                    is_at_face(collider, face, x, y, 0.0, near)
                    and _faces(probe, collider, face, eye_x, eye_y)
                    and blocks(probe, collider, mx, my, True, touch.gap)
                ):
                    continue
                out, along, short = on_face(collider, face, x, y)
                cos, sin = nx * mx + ny * my, nx * my - ny * mx
                buried = collider.count > 2 and is_buried(space, count, collider, face, x, y, False)
                if buried and (cos > CRACK or is_seam(space, count, collider, face)):
                    continue
                rises = _rises(collider, face, x, y, nx, ny, near)
                concave |= rises
                if rises and 0.0 < -out < OFF_CORNER * slack * abs(sin):
                    x, y = x + ny * out / sin, y - nx * out / sin
                clear = near / (along + short) + CORNER * probe.wobble
                steepest = max(steepest, clear)
                if on_x * mx + on_y * my < clear:
                    blocked = True
                    stopped |= cos > CRACK and _stops(space, count, collider, face, x, y, on_x, on_y, near)
                if sin > 0.0 and cos < nx * left_x + ny * left_y:
                    left_x, left_y = mx, my
                if sin <= 0.0 and cos < nx * right_x + ny * right_y:
                    right_x, right_y = mx, my
    if concave and blocked and not stopped:
        # Straight back, as from two mirrors at a right angle, or else along the middle of the corner.
        touch.nx, touch.ny = -probe.dx, -probe.dy
        size = length(left_x + right_x, left_y + right_y)
        if size > 0.0 and min(approach(probe, left_x, left_y), approach(probe, right_x, right_y)) < steepest:
            nx, ny = (left_x + right_x) / size - probe.dx, (left_y + right_y) / size - probe.dy
            if length(nx, ny) > steepest:
                touch.nx, touch.ny = nx / length(nx, ny), ny / length(nx, ny)
    return x, y


@helper
def _stops(
    space: Space,
    count: int,
    collider: Collider,
    face: int,
    x: float,
    y: float,
    dx: float,
    dy: float,
    near: float,
) -> bool:
    """Whether a ray from a point on a face is sure to meet it: it goes into a solid, and not at its tip."""
    for side in range(collider.count):
        out, along, short = on_face(collider, side, x, y)
        if out > -near and (
            (dx * collider.nx[side] + dy * collider.ny[side]) * (along + short) > -near
            or (side != face and not is_buried(space, count, collider, side, x, y, False))
        ):
            return False
    return True


@helper
def _rises(collider: Collider, face: int, x: float, y: float, nx: float, ny: float, height: float) -> bool:
    """Whether a face reaches this far in front of the surface that has this point and normal."""
    end = (face + 1) % collider.count
    first = (collider.x[face] - x) * nx + (collider.y[face] - y) * ny
    return max(first, (collider.x[end] - x) * nx + (collider.y[end] - y) * ny) > height


@helper
def _faces(probe: Probe, collider: Collider, face: int, x: float, y: float) -> bool:
    """Whether the cast is in front of a face at a point on its way, or is leaving the face there."""
    out = on_face(collider, face, x, y)[0]
    if abs(out) > slack_of(probe, collider):
        return out > 0.0
    return approach(probe, collider.nx[face], collider.ny[face]) < -probe.wobble
