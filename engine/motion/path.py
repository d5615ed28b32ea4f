"""Motion under a steady acceleration and linear drag, in closed form."""

import math

from carom.engine.core.elementary import exp, expm1
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Record


class Path(Record):
    """The solution of `v' = a - k v` from a state at time `t0`, and likewise for the spin.

    An arc, a slide, rest and one step of a numerical method are all paths. Frames only evaluate
    them, which is why the frame rate changes nothing.
    """

    t0: float
    span: float
    """For how many seconds it holds."""
    x: float
    y: float
    vx: float
    vy: float
    ax: float
    ay: float
    k: float
    angle: float
    spin: float
    spin_a: float
    spin_k: float
    bend_x: float
    bend_y: float
    bend_spin: float
    """What a numerical step's last velocity has beyond that of the parabola through its ends."""


@inlined
def decay(k: float, s: float) -> tuple[float, float, float]:
    """exp(-k s) and its first two integrals from 0, which tend to 1, s and s^2 / 2 as k vanishes."""
    if k == 0.0:
        return 1.0, s, 0.5 * s * s
    return _decay_under_drag(k, s)


@helper
def _decay_under_drag(k: float, s: float) -> tuple[float, float, float]:
    z = k * s
    if z > 0.25:
        f1 = -expm1(-z) / k
        return exp(-z), f1, (s - f1) / k
    # s - f1 would cancel, so sum f2 = s^2 (1/2! - z/3! + z^2/4! - ...) to the last bit.
    series = 1.0
    for n in range(13, 2, -1):
        series = 1.0 - z * series * (1.0 / n)
    f2 = 0.5 * s * s * series
    f1 = s - k * f2
    return 1.0 - k * f1, f1, f2


@inlined
def follow(path: Path, s: float) -> tuple[float, float, float, float]:
    """The position and the path's own velocity, `s` seconds along it."""
    fade, f1, f2 = decay(path.k, s)
    return _weigh(path, fade, f1, f2)


@inlined
def follow_parabola(path: Path, s: float) -> tuple[float, float, float, float]:
    """The same, for one that is known to have no drag."""
    return _weigh(path, 1.0, s, 0.5 * s * s)


@inlined
def _weigh(path: Path, fade: float, f1: float, f2: float) -> tuple[float, float, float, float]:
    return (
        path.x + (path.vx * f1 + path.ax * f2),
        path.y + (path.vy * f1 + path.ay * f2),
        path.vx * fade + path.ax * f1,
        path.vy * fade + path.ay * f1,
    )


@inlined
def is_straight(path: Path) -> bool:
    """Whether it moves and turns steadily."""
    return abs(path.ax) + abs(path.ay) + path.k + abs(path.spin_a) + path.spin_k == 0.0


@inlined
def most_pull(path: Path, vx: float, vy: float) -> float:
    """A bound on the size of a path's acceleration, from where its velocity is (vx, vy) on."""
    return abs(path.ax - path.k * vx) + abs(path.ay - path.k * vy)


@inlined
def turn_at(path: Path, s: float) -> tuple[float, float]:
    """The angle and the path's own spin, `s` seconds along it."""
    fade, f1, f2 = decay(path.spin_k, s)
    return path.angle + (path.spin * f1 + path.spin_a * f2), path.spin * fade + path.spin_a * f1


@inlined
def state_at(path: Path, s: float) -> tuple[float, float, float, float, float, float]:
    """Position, velocity, angle and spin, `s` seconds along a path."""
    x, y, vx, vy = follow(path, s)
    angle, spin = turn_at(path, s)
    if path.bend_x != 0.0 or path.bend_y != 0.0 or path.bend_spin != 0.0:
        weight = _bend_at(s / path.span)
        vx += weight * path.bend_x
        vy += weight * path.bend_y
        spin += weight * path.bend_spin
    return x, y, vx, vy, angle, spin


@inlined
def _bend_at(share: float) -> float:
    """The slope of the Hermite cubic that keeps both ends and adds 1 to the last velocity."""
    return share * (3.0 * share - 2.0)


@helper
def shorten(path: Path, span: float) -> None:
    """End a path sooner, at the velocity that it has there."""
    if path.bend_x != 0.0 or path.bend_y != 0.0:
        weight = _bend_at(span / path.span)
        path.bend_x, path.bend_y = weight * path.bend_x, weight * path.bend_y
    path.span = span


@helper
def elapsed(path: Path, now: float) -> float:
    """How far along a path `now` is. At its end that is the span itself, free of the clock's rounding."""
    return path.span if now >= path.t0 + path.span else now - path.t0


@helper
def pose_at(path: Path, now: float) -> tuple[float, float, float]:
    """Position and angle at a world time."""
    if path.t0 == now:
        return path.x, path.y, path.angle
    x, y, _, _, angle, _ = state_at(path, elapsed(path, now))
    return x, y, angle


@helper
def motion_at(path: Path, now: float) -> tuple[float, float, float, float, float]:
    """Position, velocity and spin at a world time."""
    if path.t0 == now:
        return path.x, path.y, path.vx, path.vy, path.spin
    x, y, vx, vy, _, spin = state_at(path, elapsed(path, now))
    return x, y, vx, vy, spin


@inlined
def restart(path: Path, s: float, now: float) -> None:
    """Make the state `s` seconds along a path its start, at the time `now`."""
    path.x, path.y, path.vx, path.vy, path.angle, path.spin = state_at(path, s)
    path.t0 = now
    path.span = math.inf
    path.bend_x = path.bend_y = path.bend_spin = 0.0


@helper
def straighten(path: Path, span: float) -> None:
    """Keep the velocity and the spin as they are for `span` seconds."""
    path.ax = path.ay = path.k = path.spin_a = path.spin_k = 0.0
    path.span = span


@helper
def fit_step(path: Path, span: float, dx: float, dy: float, vx: float, vy: float) -> None:
    """Make a path the parabola that moves by (dx, dy) in `span` seconds and ends at the velocity given."""
    path.span = span
    path.k = 0.0
    path.ax, path.bend_x = fit_axis(span, path.vx, dx, vx)
    path.ay, path.bend_y = fit_axis(span, path.vy, dy, vy)


@helper
def fit_axis(span: float, first: float, distance: float, last: float) -> tuple[float, float]:
    """The acceleration and the bend that take one coordinate over `distance` between two speeds."""
    a = 2.0 * (distance / span - first) / span
    return a, last - (first + a * span)
