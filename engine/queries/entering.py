"""Where a cast first meets one collider, in closed form."""

import math

from carom.engine.core.kernel import helper
from carom.engine.geometry.convex import Collider, is_one_way, nearest, on_face
from carom.engine.queries.probe import slack_of
from carom.engine.queries.tables import Probe, Touch
from carom.engine.scene.tolerances import ONE_WAY_CORNER, ONE_WAY_FACE, OVERLAP


@helper
def meet(touch: Touch, probe: Probe, collider: Collider, radius: float) -> bool:
    """Fill in where a circle or a ray on the probe's endless line meets a collider; tell if it does."""
    low, high = sideways_span(probe, collider)
    reach = radius + collider.radius
    touch.distance, touch.gap, touch.on_face, touch.grazes = math.inf, radius, True, False
    touch.aside = 0.0
    if reach > 2.0 * slack_of(probe, collider):
        if low < reach and high > -reach:
            _meet_rounded(touch, probe, collider, reach)
    elif low < 0.0 < high:
        _cross(touch, probe, collider)
    elif low < 0.0 or high > 0.0:
        _graze(touch, probe, collider)
    return touch.distance < math.inf


@helper
def sideways_span(probe: Probe, collider: Collider) -> tuple[float, float]:
    """How far left of the probe's line a collider's core surely starts and ends, whatever the rounding."""
    low, high = math.inf, -math.inf
    for i in range(collider.count):
        _, left, doubt = _corner(probe, collider, i)
        low, high = min(low, left + doubt), max(high, left - doubt)
    return low, high


@helper
def approach(probe: Probe, nx: float, ny: float) -> float:
    """The share of the probe's motion that goes into a surface with this normal."""
    return -(nx * probe.dx + ny * probe.dy)


@helper
def blocks(probe: Probe, collider: Collider, nx: float, ny: float, at_face: bool, gap: float) -> bool:
    """Whether a collider is solid where it has this normal and gap. A OneWay treats casts as balls."""
    if not is_one_way(collider):
        return True
    cleared = gap >= (1.0 - OVERLAP) * probe.radius - slack_of(probe, collider)
    return cleared and nx * collider.way_x + ny * collider.way_y > (
        ONE_WAY_FACE if at_face else ONE_WAY_CORNER
    )


@helper
def _corner(probe: Probe, collider: Collider, i: int) -> tuple[float, float, float]:
    """How far ahead of the start a corner is, how far to the left of the line, and the error of that."""
    x, y = collider.x[i] - probe.x, collider.y[i] - probe.y
    ahead = probe.dx * x + probe.dy * y
    return ahead, probe.dx * y - probe.dy * x, slack_of(probe, collider) + probe.wobble * abs(ahead)


@helper
def _meet_rounded(touch: Touch, probe: Probe, collider: Collider, reach: float) -> None:
    """The centre comes within `reach` of the core at a face moved out by that, or on a corner's circle."""
    slack = slack_of(probe, collider)
    distance, nx, ny, room = nearest(collider, probe.x, probe.y)
    if distance <= reach:
        # The distance from a convex collider is convex along a line: unless it falls now, it never will.
        has_side = collider.count > 2 or distance > slack
        low, high = sideways_span(probe, collider)
        skims = distance > 2.0 * slack and (low >= distance or high <= -distance)
        if has_side and not skims and approach(probe, nx, ny) > probe.wobble:
            touch.distance, touch.nx, touch.ny = 0.0, nx, ny
            touch.gap, touch.on_face = distance - collider.radius, room >= 0.0
        return
    for i in range(collider.count):
        ahead, left, _ = _corner(probe, collider, i)
        if ahead > 0.0 and abs(left) < reach:
            back = math.sqrt((reach - left) * (reach + left))
            if ahead - back < touch.distance:
                touch.distance, touch.on_face = max(ahead - back, 0.0), False
                touch.nx = (left * probe.dy - back * probe.dx) / reach
                touch.ny = -(left * probe.dx + back * probe.dy) / reach
        rate = approach(probe, collider.nx[i], collider.ny[i])
        out = on_face(collider, i, probe.x, probe.y)[0]
        if collider.count > 1 and rate > 0.0 and out >= reach - slack:
            s = max(out - reach, 0.0) / rate
            _, along, short = on_face(collider, i, probe.x + s * probe.dx, probe.y + s * probe.dy)
            if min(along, short) >= -slack and s <= touch.distance:
                touch.distance, touch.on_face, touch.nx, touch.ny = s, True, collider.nx[i], collider.ny[i]


@helper
def _cross(touch: Touch, probe: Probe, collider: Collider) -> None:
    """A ray enters by the face that runs from its left to its right, so none slips between two faces."""
    slack = slack_of(probe, collider)
    for i in range(collider.count):
        ahead, left, _ = _corner(probe, collider, i)
        next_ahead, next_left, _ = _corner(probe, collider, (i + 1) % collider.count)
        # A ray that starts on a thin wall is on neither side of it, and may be leaving.
        in_front = on_face(collider, i, probe.x, probe.y)[0] > (-slack if collider.count > 2 else slack)
        if left >= 0.0 > next_left and in_front:
            touch.distance = max(ahead + (next_ahead - ahead) * (left / (left - next_left)), 0.0)
            touch.nx, touch.ny = collider.nx[i], collider.ny[i]


@helper
def _graze(touch: Touch, probe: Probe, collider: Collider) -> None:
    """A ray touches a collider to one side of it at the first corner on its line."""
    slack = slack_of(probe, collider)
    corner, first, on_line = 0, math.inf, 0
    for i in range(collider.count):
        ahead, left, doubt = _corner(probe, collider, i)
        on_line += abs(left) <= doubt
        if abs(left) <= doubt and ahead < first:
            corner, first, touch.aside = i, ahead, left
    # A ray that starts on a corner of a solid is leaving it, unless it runs along a face.
    if first > (-slack if collider.count > 2 and on_line > 1 else slack):
        face, before = corner, (corner + collider.count - 1) % collider.count
        if approach(probe, collider.nx[before], collider.ny[before]) > approach(
            probe, collider.nx[face], collider.ny[face]
        ):
            face = before
        touch.distance, touch.grazes = max(first, 0.0), True
        touch.nx, touch.ny = collider.nx[face], collider.ny[face]
