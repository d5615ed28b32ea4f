"""When two colliders that may both turn come to a given gap, by conservative advancement (Mirtich).

One collider stays behind the plane of their separating axis, in its own frame. Each step goes to
where a corner of the other could first reach that plane. As in `ball_search`, the steps depend on the
two paths and the start alone.
"""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.records import Index, Record
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.axes import OUR_FACE, SeparatingAxes, find_axes, furthest, kind_of, put
from carom.engine.geometry.convex import Collider
from carom.engine.motion.path import Path, follow, turn_at
from carom.engine.motion.roots import least_acceleration, time_to_close
from carom.engine.motion.tolerances import FAR_FUTURE, MAX_SEARCH_STEPS, TURN_STEP


class Motion(Record):
    """How a collider's pivot moves at the moment looked at, and bounds for the rest of its path."""

    x: float
    y: float
    vx: float
    vy: float
    ax: float
    ay: float
    k: float
    spin: float
    most_spin: float
    swing: float
    """The acceleration of a point that turns with it, for each unit of distance from the centre."""
    extent: float


class Advancement(Record):
    """A search's question, and how things stand at the moment that it has reached."""

    start: float
    radius: float
    shift_x: float
    shift_y: float
    """To add to our collider, and to its place: those of a ball."""
    looks: int
    ours: Motion
    theirs: Motion
    axis: Index
    gap: float
    rounding: float


@helper
def look_at_pair(
    search: Advancement,
    axes: SeparatingAxes,
    ours: Path,
    own: Collider,
    theirs: Path,
    collider: Collider,
    s: float,
) -> None:
    """Fill in how things stand `s` seconds after the start, as seen from our centre."""
    search.looks += 1
    a, b = search.ours, search.theirs
    our_angle = _move(a, ours, own, (search.start - ours.t0) + s)
    their_angle = _move(b, theirs, collider, (search.start - theirs.t0) + s)
    size = abs(a.x) + abs(a.y) + abs(ours.x) + abs(ours.y) + abs(theirs.x) + abs(theirs.y)
    size += own.extent * (1.0 + abs(our_angle)) + collider.extent * (1.0 + abs(their_angle))
    a.x, a.y, b.x, b.y = 0.0, 0.0, b.x - a.x - search.shift_x, b.y - a.y - search.shift_y
    put(axes.ours, own, 0.0, 0.0, our_angle)
    put(axes.theirs, collider, b.x, b.y, their_angle)
    axes.ours.radius += search.radius
    search.axis = find_axes(axes)
    search.gap, search.rounding = axes.gap[search.axis], GAP_ROUNDING * size


@helper
def _move(motion: Motion, path: Path, collider: Collider, s: float) -> float:
    """Fill in a motion, and return the angle."""
    motion.x, motion.y, motion.vx, motion.vy = follow(path, s)
    motion.ax, motion.ay, motion.k = path.ax - path.k * motion.vx, path.ay - path.k * motion.vy, path.k
    motion.spin = motion.most_spin = motion.swing = 0.0
    motion.extent = collider.extent
    if not collider.moves:
        return 0.0
    angle, motion.spin = turn_at(path, s)
    motion.most_spin = abs(motion.spin) + (abs(path.spin_a) * path.span if path.spin_a != 0.0 else 0.0)
    motion.swing = motion.most_spin * (motion.most_spin + path.spin_k) + abs(path.spin_a)
    return angle


@helper
def time_to_penetrate(
    search: Advancement,
    axes: SeparatingAxes,
    ours: Path,
    own: Collider,
    theirs: Path,
    collider: Collider,
    goal: float,
    within: float,
    horizon: float,
) -> float:
    """Seconds from the start until the gap is `within` of falling to `goal`; infinity if not by `horizon`.

    The caller has looked at the start.
    """
    s, span = 0.0, min(ours.span, theirs.span)
    for _ in range(MAX_SEARCH_STEPS):
        if search.gap <= goal + within:
            return s
        nx, ny = axes.nx[search.axis], axes.ny[search.axis]
        if kind_of(axes, search.axis) == OUR_FACE:
            step = _safe_step(axes.ours, search.ours, axes.theirs, search.theirs, -nx, -ny, goal, span)
        else:
            step = _safe_step(axes.theirs, search.theirs, axes.ours, search.ours, nx, ny, goal, span)
        s += max(step, _step_of_circles(search, axes, nx, ny))
        if search.start + s > horizon or s >= min(span, FAR_FUTURE):
            return math.inf
        look_at_pair(search, axes, ours, own, theirs, collider, s)
    return s


@helper
def _safe_step(
    base: Collider, p: Motion, other: Collider, q: Motion, nx: float, ny: float, goal: float, span: float
) -> float:
    """How long every corner of `other`, moving as q, stays in front of a plane that moves as p.

    With J a quarter turn, a corner at d from p's centre has d'' - 2 w J d' - w^2 d - w' J d for its
    acceleration in p's frame.
    """
    plane = furthest(base, nx, ny)[0] + base.radius + other.radius + goal
    vx, vy = q.vx - p.vx, q.vy - p.vy
    turns = p.most_spin > 0.0
    step = valid = min(TURN_STEP / p.most_spin, span) if turns else math.inf
    pull = _pull(p, q)
    straight = -pull if turns else least_acceleration(nx * q.ax + ny * q.ay, q.k, -nx * p.ax - ny * p.ay, p.k)
    for i in range(other.count):
        x, y = other.x[i], other.y[i]
        rx, ry, dx, dy = x - q.x, y - q.y, x - p.x, y - p.y
        rate = nx * (vx - q.spin * ry + p.spin * dy) + ny * (vy + q.spin * rx - p.spin * dx)
        arm = length(rx, ry) if q.swing > 0.0 else 0.0
        least = straight - q.swing * arm
        if turns:
            speed = length(vx, vy) + q.most_spin * arm + pull * valid
            least -= 2.0 * p.most_spin * speed + p.swing * (length(dx, dy) + speed * valid)
        step = min(step, time_to_close(nx * x + ny * y - plane, rate, least))
    return step


@helper
def _pull(a: Motion, b: Motion) -> float:
    """A bound on the relative acceleration of two centres from now on."""
    return length(a.ax - b.ax, a.ay - b.ay) if a.k == b.k else length(a.ax, a.ay) + length(b.ax, b.ay)


@helper
def _step_of_circles(search: Advancement, axes: SeparatingAxes, nx: float, ny: float) -> float:
    """How long the two stay apart however they turn, so that a fast spinner far off costs little."""
    a, b = search.ours, search.theirs
    near = -a.extent if a.most_spin > 0.0 else -furthest(axes.ours, -nx, -ny)[0] - axes.ours.radius
    far = nx * b.x + ny * b.y + b.extent
    if b.most_spin == 0.0:
        far = furthest(axes.theirs, nx, ny)[0] + axes.theirs.radius
    if near <= far:
        return 0.0
    least = least_acceleration(nx * a.ax + ny * a.ay, a.k, -nx * b.ax - ny * b.ay, b.k)
    return time_to_close(near - far, nx * (a.vx - b.vx) + ny * (a.vy - b.vy), least)


@helper
def time_to_clear(
    search: Advancement,
    axes: SeparatingAxes,
    ours: Path,
    own: Collider,
    theirs: Path,
    collider: Collider,
    goal: float,
    horizon: float,
) -> float:
    """Seconds from the start until the gap has opened to `goal`; infinity if not by `horizon`.

    The caller has looked at the start. No gap opens faster than the two colliders' points move.
    """
    s, a, b = 0.0, search.ours, search.theirs
    for _ in range(MAX_SEARCH_STEPS):
        if search.gap >= goal:
            return s
        speed = length(a.vx - b.vx, a.vy - b.vy) + a.most_spin * a.extent + b.most_spin * b.extent
        s += time_to_close(2.0 * goal - search.gap, -speed, -_pull(a, b))
        if search.start + s > horizon or s > FAR_FUTURE:
            return math.inf
        look_at_pair(search, axes, ours, own, theirs, collider, s)
    return s
