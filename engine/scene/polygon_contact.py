"""Measures a pair whose `a` is a non-circular body: its normal, and the points at which the two touch."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.geometry.axes import SeparatingAxes, find_axes, kind_of, put
from carom.engine.geometry.manifold import find_points, single_point, span_along
from carom.engine.motion.ball_search import frame_acceleration
from carom.engine.motion.path import motion_at, pose_at
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import give_of
from carom.engine.scene.seams import is_exposed
from carom.engine.scene.speculation import speculative_distance
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import BURIED, OVERLAP, SLOP, WELD


@helper
def smaller_size(a: BodyState, b: BodyState) -> float:
    """The length that a pair's tolerances are shares of."""
    return min(a.size, b.size) if b.size > 0.0 else a.size


@helper
def find_pair_axes(scene: Scene, pair: Pair, dx: float, dy: float) -> int:
    """Fill the scratch `axes` as if `a` were moved by (dx, dy), and return the axis of the widest gap."""
    axes, now = scene.scratch.axes, scene.world.time
    x, y, angle = pose_at(scene.states[pair.a].path, now)
    other_x, other_y, other_angle = pose_at(scene.states[pair.b].path, now)
    put(axes.ours, scene.colliders[pair.own], 0.0, 0.0, angle)
    put(axes.theirs, scene.colliders[pair.collider], other_x - x - dx, other_y - y - dy, other_angle)
    return find_axes(axes)


@helper
def update_polygon_manifold(scene: Scene, pair: Pair) -> float:
    """As `update_manifold`. There may be no points: the two are far apart, or pass each other at a seam."""
    a, b, axes, touch = scene.states[pair.a], scene.states[pair.b], scene.scratch.axes, pair.touch
    axis, size = find_pair_axes(scene, pair, 0.0, 0.0), smaller_size(a, b)
    x, y, vx, vy, spin = motion_at(a.path, scene.world.time)
    pair.gap = pair.distance = axes.gap[axis]
    touch.points = 0
    # A character looks further, for ground to step down to.
    sight = speculative_distance(a, b) + max(_sight_of(scene, pair.a), _sight_of(scene, pair.b))
    if pair.gap < sight and not (pair.sensor or pair.inside):
        widest, axis = axis, _find_contact(scene, pair, axis, x, y)
        # While it gets shallower along another axis than the widest, it may still cut a corner.
        pair.distance = axes.gap[axis] if axis == widest or axes.gap[axis] > 0.0 else -math.inf
    if touch.points:
        pair.gap = touch.gap[touch.deepest]
    else:
        single_point(touch, axes, axis)
        touch.points = 0
    nx, ny, kind = axes.nx[axis], axes.ny[axis], kind_of(axes, axis)
    pair.nx, pair.ny = nx, ny
    pair.feature, pair.room = kind, 0.0

    other_x, other_y, other_vx, other_vy, other_spin = motion_at(b.path, scene.world.time)
    along = pair.middle = touch.along[touch.deepest]
    if touch.points == 2 and lies_flat(pair, size):
        # The end that closes in faster counts.
        pair.middle, along = 0.5 * (touch.along[0] + touch.along[1]), touch.along[int(spin > other_spin)]
    rx, ry = touch.lever * nx - along * ny, touch.lever * ny + along * nx
    pair.vx, pair.vy = other_vx - other_spin * (y - other_y + ry), other_vy + other_spin * (x - other_x + rx)
    if b.mode == KINEMATIC:
        dx, dy = x - other_x, y - other_y
        pair.frame_acceleration = frame_acceleration(other_spin, nx, ny, dx, dy, vx - other_vx, vy - other_vy)
    return nx * (pair.vx - vx) + ny * (pair.vy - vy) + spin * along


@inlined
def lies_flat(pair: Pair, size: float) -> bool:
    """Whether both points of a measured pair are near."""
    return pair.touch.gap[1 - pair.touch.deepest] < max(pair.gap, 0.0) + SLOP * size


@helper
def _sight_of(scene: Scene, slot: int) -> float:
    return scene.bodies[slot].step + scene.states[slot].size if scene.states[slot].walks else 0.0


@helper
def _find_contact(scene: Scene, pair: Pair, widest: int, x: float, y: float) -> int:
    """Fill in the points across the best axis that is not a seam's, and return that axis."""
    a, b, axes, touch = scene.states[pair.a], scene.states[pair.b], scene.scratch.axes, pair.touch
    size, gap = smaller_size(a, b), axes.gap[widest]
    # A surface's own normal serves in place of a seam's unless it lies much deeper: then it is the far side.
    sunk = a.sunk + give_of(scene, pair)
    least = BURIED * min(gap, 0.0) - sunk - OVERLAP * size if gap > -0.5 * size else -math.inf
    adjoined = b.mode <= KINEMATIC or scene.colliders[b.first_collider].next != 0
    tried = 0
    while True:
        axis = _best_axis(axes, tried, WELD * size)
        if axis == NONE and least == -math.inf:
            axis, tried = widest, 0
            break
        if axis == NONE or axes.gap[axis] < least:
            return widest
        if not adjoined or is_exposed(scene, pair, axes, axis, x, y):
            break
        tried |= 1 << axis
    radii = axes.ours.radius + axes.theirs.radius
    if b.mode > KINEMATIC and _shared_width(axes, axis) < SLOP * size:
        return axis  # The corners of two crates in a row brush past each other.
    if gap > SLOP * size and axes.gap[axis] < 0.0:
        return axis  # It is behind that face, and clear of the collider.
    # A face that is preferred by WELD serves a round end this far beyond its own.
    find_points(touch, axes, axis, WELD * size + 4.0 * math.sqrt(WELD * size * radii))
    if touch.points == 0 and tried == 0 and gap < 0.0:
        single_point(touch, axes, axis)
    return axis


@helper
def _best_axis(axes: SeparatingAxes, tried: int, bias: float) -> int:
    """That of the widest gap, apart from those in the bit set `tried`. Faces come first among near equals."""
    best, most = NONE, -math.inf
    for axis in range(axes.count):
        if not tried >> axis & 1 and axes.gap[axis] > most:
            best, most = axis, axes.gap[axis] + bias
    return best


@helper
def _shared_width(axes: SeparatingAxes, axis: int) -> float:
    our_low, our_high = span_along(axes.ours, -axes.ny[axis], axes.nx[axis])
    low, high = span_along(axes.theirs, -axes.ny[axis], axes.nx[axis])
    return min(our_high, high) - max(our_low, low)
