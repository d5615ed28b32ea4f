"""The time of impact of a ball and a collider, both on paths, and the time at which they are clear again.

Both searches are conservative advancement of second order: each step provably passes over no root. The
steps depend on the two paths and the start alone. A horizon only ends a search, so the answer is the same
whenever it is asked for.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Record
from carom.engine.core.tolerances import DIRECTION_ROUNDING, GAP_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import Collider, nearest_turned
from carom.engine.motion.path import Path, follow, follow_parabola
from carom.engine.motion.roots import least_acceleration, time_to_close
from carom.engine.motion.tolerances import FAR_FUTURE, MAX_SEARCH_STEPS, TURN_STEP


class BallSearch(Record):
    """A search's question, and how things stand at the moment that it has reached."""

    start: float
    reach: float
    """The two touch when the ball's centre, moved by the shift, is this far from the collider's core."""
    shift_x: float
    shift_y: float
    graze: float
    """A corner that would be cut by less than this, or than rounding, is passed."""
    looks: int
    """How many moments have been looked at, as a measure of work."""
    # In the collider's own frame:
    distance: float
    room: float
    """As given by `nearest`."""
    rate: float
    sideways: float
    """The speed along the normal, and across it."""
    accel: float
    least: float
    most: float
    """The acceleration along the normal, and bounds on it for the next `valid` seconds."""
    pull: float
    """A bound on the size of the whole acceleration for as long."""
    valid: float
    rounding: float
    speeds: float
    pulls: float
    """The error of the distance, and the sizes that the errors of `rate` and `accel` are shares of."""


@helper
def frame_acceleration(spin: float, nx: float, ny: float, x: float, y: float, vx: float, vy: float) -> float:
    """Coriolis and centrifugal acceleration along a normal, in a frame that turns about the origin.

    With J a quarter turn, q = R(-spin t) r has q'' = R (r'' - 2 spin J r' - spin^2 r).
    """
    return spin * (2.0 * (nx * vy - ny * vx) - spin * (nx * x + ny * y))


@helper
def turning_jerk(spin: float, distance: float, speed: float, pull: float, seconds: float) -> float:
    """A bound on |q'''| in such a frame over some seconds, from the sizes of r, r' and r'' now."""
    speed += pull * seconds
    return abs(spin) * (3.0 * pull + abs(spin) * (3.0 * speed + abs(spin) * (distance + speed * seconds)))


@inlined
def straight_impact(ours: Path, theirs: Path, start: float, reach: float) -> float:
    """As `time_of_impact` for two balls that accelerate alike, and so move straight relative to each other.

    It is negative where that is not so, or where rounding has a say: for a graze, or if they touch already.
    """
    if ours.k != 0.0 or theirs.k != 0.0 or ours.ax != theirs.ax or ours.ay != theirs.ay:
        return -1.0
    x, y, vx, vy = follow(ours, start - ours.t0)
    other_x, other_y, other_vx, other_vy = follow(theirs, start - theirs.t0)
    blur = 64.0 * GAP_ROUNDING * reach * (abs(x) + abs(y) + abs(other_x) + abs(other_y) + reach)
    x, y, vx, vy = x - other_x, y - other_y, vx - other_vx, vy - other_vy
    closing, squared, clear = -(x * vx + y * vy), vx * vx + vy * vy, x * x + y * y - reach * reach
    if closing <= 0.0:
        return math.inf if clear > -blur else -1.0
    # The discriminant of |p + s v| = reach, in the form that does not cancel for a ball from far away.
    inside = squared * reach * reach - (x * vy - y * vx) ** 2
    if inside < -squared * blur:
        return math.inf
    return clear / (closing + math.sqrt(inside)) if inside > squared * blur and clear > blur else -1.0


@inlined
def balls_miss(ours: Path, theirs: Path, reach: float, until: float) -> bool:
    """Whether two centres without drag surely keep further apart than `reach`. It serves for short times."""
    start = max(ours.t0, theirs.t0)
    x, y, vx, vy = follow_parabola(ours, start - ours.t0)
    other_x, other_y, other_vx, other_vy = follow_parabola(theirs, start - theirs.t0)
    seconds = min(until, ours.t0 + ours.span, theirs.t0 + theirs.span) - start
    reach += 0.5 * (abs(ours.ax - theirs.ax) + abs(ours.ay - theirs.ay)) * seconds * seconds
    reach += (
        64.0 * GAP_ROUNDING * (abs(x) + abs(y) + abs(ours.x) + abs(ours.y) + abs(theirs.x) + abs(theirs.y))
    )
    x, y = x - other_x, y - other_y
    closing = max(x * (other_vx - vx) + y * (other_vy - vy), 0.0)
    return (ours.k + theirs.k == 0.0) & (x * x + y * y - 2.0 * closing * seconds > reach * reach)


@helper
def look(search: BallSearch, ours: Path, theirs: Path, collider: Collider, s: float) -> None:
    """Fill in how things stand `s` seconds after the start."""
    # The usual case gets a copy of its own, from which the compiler leaves out drag and turning.
    if ours.k == 0.0 and theirs.k == 0.0 and not collider.moves:
        _look(search, ours, theirs, collider, s)
    else:
        _look_in_general(search, ours, theirs, collider, s)


@helper
def _look_in_general(search: BallSearch, ours: Path, theirs: Path, collider: Collider, s: float) -> None:
    _look(search, ours, theirs, collider, s)


@inlined
def _look(search: BallSearch, ours: Path, theirs: Path, collider: Collider, s: float) -> None:
    search.looks += 1
    our_x, our_y, our_vx, our_vy = follow(ours, (search.start - ours.t0) + s)
    their_s = (search.start - theirs.t0) + s
    their_x, their_y, their_vx, their_vy = follow(theirs, their_s)
    x, y = our_x - their_x + search.shift_x, our_y - their_y + search.shift_y
    vx, vy = our_vx - their_vx, our_vy - their_vy
    spin = theirs.spin if collider.moves else 0.0
    angle = theirs.angle + spin * their_s if collider.moves else 0.0
    search.distance, nx, ny, search.room = nearest_turned(collider, angle, x, y)
    ux, uy = vx + spin * y, vy - spin * x
    search.rate, search.sideways = nx * ux + ny * uy, nx * uy - ny * ux

    ax, ay = ours.ax - ours.k * our_vx, ours.ay - ours.k * our_vy
    bx, by = theirs.ax - theirs.k * their_vx, theirs.ay - theirs.k * their_vy
    first, second = nx * ax + ny * ay, -(nx * bx + ny * by)
    search.accel, search.valid = first + second, math.inf
    search.least = least_acceleration(first, ours.k, second, theirs.k)
    search.most = -least_acceleration(-first, ours.k, -second, theirs.k)
    search.pull = abs(ax - bx) + abs(ay - by) if ours.k == theirs.k else abs(ax) + abs(ay) + abs(bx) + abs(by)
    search.speeds = abs(our_vx) + abs(our_vy) + abs(their_vx) + abs(their_vy)
    search.pulls = abs(ours.ax) + abs(ours.ay) + abs(theirs.ax) + abs(theirs.ay)
    search.pulls += (ours.k + theirs.k) * search.speeds
    size = abs(our_x) + abs(our_y) + abs(ours.x) + abs(ours.y) + abs(theirs.x) + abs(theirs.y)
    search.rounding = GAP_ROUNDING * (size + collider.extent * (1.0 + abs(angle)) + search.reach)
    if spin != 0.0:
        arm, speed = length(x, y), length(vx, vy)
        search.valid = TURN_STEP / abs(spin)
        change = turning_jerk(spin, arm, speed, search.pull, search.valid) * search.valid
        turning = frame_acceleration(spin, nx, ny, x, y, vx, vy)
        search.accel += turning
        search.least += turning - change
        search.most += turning + change
        search.pull += abs(spin) * (2.0 * speed + abs(spin) * arm) + change
        search.speeds += abs(spin) * arm


@helper
def time_of_impact(search: BallSearch, ours: Path, theirs: Path, collider: Collider, horizon: float) -> float:
    """Seconds from the start until the two touch and close in or press; infinity if not by `horizon`.

    The caller has looked at the start. A convex collider lies behind its tangent, so the gap is at
    least the distance to that line, and each step goes to where the path could first reach the
    line. That lands on a face at once, and nears a corner like Newton's method.
    """
    s = 0.0
    for _ in range(MAX_SEARCH_STEPS):
        gap, rate, rounding = search.distance - search.reach, search.rate, search.rounding
        if gap <= rounding:
            # The gap's second derivative: round a corner, sideways motion opens it.
            bend, shallow = search.accel, rounding
            if search.distance > 0.0 and (
                search.room < 0.0 or _flies_off_face(search, ours, theirs, collider, s)
            ):
                bend, shallow = bend + search.sideways**2 / search.distance, max(rounding, search.graze)
            if rate < -DIRECTION_ROUNDING * search.speeds and rate * rate > 4.0 * bend * shallow:
                return s + time_to_close(max(gap, 0.0), rate, min(bend, 0.0))
            pressed = bend < -DIRECTION_ROUNDING * search.pulls
            if pressed and (rate <= 0.0 or rate * rate < -4.0 * bend * rounding):
                return s
            # A graze, or on its way out. Unless it is sure to get clear, allow it to go that deep.
            if rate <= 0.0 or rate * rate < 2.0 * search.least * (gap - rounding):
                gap = shallow
        s += min(time_to_close(gap, rate, search.least), search.valid)
        if search.start + s > horizon or s > FAR_FUTURE:
            return math.inf
        look(search, ours, theirs, collider, s)
    return s


@helper
def _flies_off_face(search: BallSearch, ours: Path, theirs: Path, collider: Collider, s: float) -> bool:
    """Whether a ball is at the very end of a face, and leaves it too fast to follow the corner round."""
    if search.room > 4.0 * search.rounding or not search.sideways**2 > -search.accel * search.distance > 0.0:
        return False
    look(search, ours, theirs, collider, s + 16.0 * search.rounding / abs(search.sideways))
    beyond = search.room < 0.0
    look(search, ours, theirs, collider, s)
    return beyond


@helper
def time_of_parting(
    search: BallSearch, ours: Path, theirs: Path, collider: Collider, horizon: float
) -> float:
    """Seconds from the start until a gap opens that is clear of rounding; infinity if not by `horizon`.

    The caller has looked at the start.
    """
    s = 0.0
    for _ in range(MAX_SEARCH_STEPS):
        rounding = search.rounding + GAP_ROUNDING / 32.0 * search.speeds * search.start
        depth = search.reach + 8.0 * rounding - search.distance
        if depth <= 2.0 * rounding:
            return s
        s += min(time_to_recede(search, depth), search.valid)
        if search.start + s > horizon or s > FAR_FUTURE:
            return math.inf
        look(search, ours, theirs, collider, s)
    return s


@helper
def time_to_recede(search: BallSearch, depth: float) -> float:
    """For how long the distance is sure not to grow by `depth`.

    After a move by D, the distance d from the core has grown by at most |D|; by at most n.D + |D|^2 / 2d;
    and in front of a face by just n.D. This is the longest that one of these allows.
    """
    speed, pull = length(search.rate, search.sideways), search.pull
    step = time_to_close(depth, -speed, -pull)
    if search.distance > 0.0 and step < math.inf:
        near = time_to_close(search.distance, -speed, -pull)
        curve = (speed + 0.5 * pull * near) ** 2 / search.distance
        step = max(step, min(near, time_to_close(depth, -search.rate, -search.most - curve)))
        if search.room > 0.0:
            in_front = time_to_close(search.room, -speed, -pull)
            in_front = min(in_front, time_to_close(search.distance, search.rate, search.least))
            step = max(step, min(in_front, time_to_close(depth, -search.rate, -search.most)))
    return step
