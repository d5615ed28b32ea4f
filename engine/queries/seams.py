"""Joins adjacent colliders into one surface, so that no cast slips through a seam or snags on it."""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import Collider, is_one_way, nearest, on_face
from carom.engine.queries.entering import approach, blocks, sideways_span
from carom.engine.queries.probe import ALL_LEVELS, gap_to, gather, gather_near, set_bounds, slack_of
from carom.engine.queries.tables import Probe, Space, Touch
from carom.engine.queries.tolerances import OFF_CORNER


@helper
def centre_at(probe: Probe, distance: float) -> tuple[float, float]:
    return probe.x + distance * probe.dx, probe.y + distance * probe.dy


@helper
def point_of(probe: Probe, touch: Touch) -> tuple[float, float]:
    x, y = centre_at(probe, touch.distance)
    return x - touch.gap * touch.nx, y - touch.gap * touch.ny


@helper
def pass_containers(space: Space) -> None:
    """Leave out the entities that contain the start: in a part, or on a cut between two of their parts."""
    probe = space.probe
    count = gather_near(space, probe.x, probe.y, 2.0 * OFF_CORNER * slack_of(probe, space.colliders[0]))
    for place in range(count):
        collider = space.colliders[space.near[place]]
        if gap_to(collider, probe.x, probe.y) <= slack_of(probe, collider):
            space.owners[collider.slot].skipped = probe.stamp
    for place in range(count):
        collider = space.colliders[space.near[place]]
        slack = slack_of(probe, collider)
        if abs(gap_to(collider, probe.x, probe.y)) <= slack:
            for face in range(collider.count):
                if collider.count <= 2 or (
                    is_at_face(collider, face, probe.x, probe.y, 0.0, slack)
                    and not is_buried(space, count, collider, face, probe.x, probe.y, True)
                ):
                    space.owners[collider.slot].skipped = 0


@helper
def is_pinched(space: Space, touch: Touch) -> bool:
    """Whether a ray that grazes a collider has another on its other side, and so runs into a seam."""
    probe, collider = space.probe, space.colliders[touch.collider]
    slack = slack_of(probe, collider)
    # A ray that starts between two corners may be leaving both.
    x, y = centre_at(probe, touch.distance if touch.distance > slack else OFF_CORNER * slack)
    doubt = slack + probe.wobble * touch.distance
    if gap_to(collider, x, y) > 2.0 * doubt:
        return False
    on_left = sideways_span(probe, collider)[1] > 0.0
    for place in range(gather_near(space, x, y, 2.0 * doubt)):
        other = space.colliders[space.near[place]]
        low, high = sideways_span(probe, other)
        # A ray along a thin wall is on neither side of it, so it stops where the wall bends.
        bends = collider.count == 2 and other.count == 2 and low >= 0.0 >= high
        opposite = low < 0.0 if on_left else high > 0.0
        solid = not is_one_way(other) or approach(probe, other.way_x, other.way_y) > probe.wobble
        if (opposite or bends) and solid and gap_to(other, x, y) <= doubt + slack_of(probe, other):
            return True
    return False


@helper
def sunken_gap(space: Space, touch: Touch) -> float:
    """If a circle only meets a seam of a surface that it is sunk in, its centre's gap to that; else infinity.

    As for a ball's contacts, a point is a seam if it lies on another collider that the centre is nearer to,
    or behind one.
    """
    probe, collider = space.probe, space.colliders[touch.collider]
    slack, least = slack_of(probe, collider), math.inf
    x, y = point_of(probe, touch)
    centre_x, centre_y = centre_at(probe, touch.distance)
    set_bounds(space, x, y, centre_x, centre_y, 2.0 * slack)
    for place in range(gather(space, ALL_LEVELS, space.near)):
        other = space.colliders[space.near[place]]
        distance, nx, ny, room = nearest(other, centre_x, centre_y)
        gap = distance - other.radius
        hides = is_one_way(collider) or blocks(probe, other, nx, ny, room >= 0.0, gap)
        if hides and gap < min(least, touch.gap - 0.5 * slack):
            both = slack + slack_of(probe, other)
            if gap_to(other, x, y) <= both or _screens(probe, other, centre_x, centre_y, x, y):
                least = gap
    return least


@helper
def _screens(probe: Probe, collider: Collider, x: float, y: float, far_x: float, far_y: float) -> bool:
    """Whether a collider's core lies between a circle's centre and a point."""
    slack, dx, dy = slack_of(probe, collider), far_x - x, far_y - y
    low, high = math.inf, -math.inf
    for i in range(collider.count):
        out, far_out = on_face(collider, i, x, y)[0], on_face(collider, i, far_x, far_y)[0]
        # A centre on a thin wall is on the side that it leaves by.
        leaves = collider.count > 2 or approach(probe, collider.nx[i], collider.ny[i]) <= probe.wobble
        if far_out >= -slack and (out > slack or (out >= -slack and leaves)):
            return False
        left = dx * (collider.y[i] - y) - dy * (collider.x[i] - x)
        low, high = min(low, left), max(high, left)
    doubt = slack * length(dx, dy)
    return low <= doubt and high >= -doubt


@helper
def choose_face(space: Space, touch: Touch) -> None:
    """Give a touch to the open face there that is met most squarely, if any is: rounding chose at a seam."""
    probe, slack = space.probe, slack_of(space.probe, space.colliders[touch.collider])
    x, y = point_of(probe, touch)
    centre_x, centre_y = centre_at(probe, touch.distance)
    count, best = gather_near(space, x, y, 2.0 * OFF_CORNER * slack), probe.wobble
    for place in range(count):
        index = space.near[place]
        collider = space.colliders[index]
        both = slack + slack_of(probe, collider)
        if collider.count > 1:
            for face in range(collider.count):
                nx, ny = collider.nx[face], collider.ny[face]
                rate = approach(probe, nx, ny)
                if (
                    (rate > best or (rate == best and precedes(space, index, touch.collider)))
                    and is_at_face(collider, face, centre_x, centre_y, touch.gap, both)
                    and (
                        collider.count > 2
                        or touch.gap > both
                        or on_face(collider, face, probe.x, probe.y)[0] > slack
                    )
                    and blocks(probe, collider, nx, ny, True, touch.gap)
                    and not is_buried(space, count, collider, face, centre_x, centre_y, False)
                ):
                    best, touch.collider, touch.nx, touch.ny = rate, index, nx, ny


@helper
def precedes(space: Space, index: int, other: int) -> bool:
    """An order of colliders that depends on entity ids alone."""
    ours, theirs = space.colliders[index], space.colliders[other]
    if ours.slot == theirs.slot:
        return ours.part < theirs.part
    return space.owners[ours.slot].id < space.owners[theirs.slot].id


@helper
def is_at_face(collider: Collider, face: int, x: float, y: float, gap: float, slack: float) -> bool:
    """Whether a point is `gap` in front of a face."""
    out, along, short = on_face(collider, face, x, y)
    return abs(out - collider.radius - gap) <= slack and min(along, short) >= -slack


@helper
def is_buried(
    space: Space, count: int, collider: Collider, face: int, x: float, y: float, by_own: bool
) -> bool:
    """Whether a collider in `near`, or one of the same entity, covers a face across from a point."""
    probe, nx, ny = space.probe, collider.nx[face], collider.ny[face]
    slack = slack_of(probe, collider)
    _, along, short = on_face(collider, face, x, y)
    margin = min(OFF_CORNER * slack, 0.5 * (along + short))
    along = min(max(along, margin), along + short - margin)
    foot_x, foot_y = collider.x[face] - ny * along, collider.y[face] + nx * along
    for place in range(count):
        other = space.colliders[space.near[place]]
        both = slack + slack_of(probe, other)
        out = collider.radius + 2.0 * both
        if gap_to(other, foot_x + out * nx, foot_y + out * ny) <= both and (
            not by_own or (other.slot == collider.slot and _is_cut(collider, face, other, both))
        ):
            return True
    return False


@helper
def is_seam(space: Space, count: int, collider: Collider, face: int) -> bool:
    """Whether a face lies flush against one of a solid in `near`."""
    for place in range(count):
        other = space.colliders[space.near[place]]
        both = slack_of(space.probe, collider) + slack_of(space.probe, other)
        if other.count > 2 and _is_cut(collider, face, other, both):
            return True
    return False


@helper
def _is_cut(collider: Collider, face: int, other: Collider, slack: float) -> bool:
    """Whether a face lies along one of another part. The sides of a fine crack meet only at its tip."""
    for theirs in range(other.count):
        if collider.nx[face] * other.nx[theirs] + collider.ny[face] * other.ny[theirs] < 0.0 and (
            min(_astray(collider, face, other, theirs), _astray(other, theirs, collider, face)) <= slack
        ):
            return True
    return False


@helper
def _astray(collider: Collider, face: int, other: Collider, theirs: int) -> float:
    """How far a face gets from the line of another."""
    end = (face + 1) % collider.count
    first = on_face(other, theirs, collider.x[face], collider.y[face])[0]
    return max(abs(first), abs(on_face(other, theirs, collider.x[end], collider.y[end])[0]))
