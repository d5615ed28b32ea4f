"""The time of impact between a ball on a path and a piece, which may be on a path too."""

import math

from carom.engine.collision.piece import Piece, nearest
from carom.engine.flight.path import Path, follow
from carom.engine.flight.roots import least_acceleration, time_to_close
from carom.engine.jit.helper import helper
from carom.engine.tolerances import DIRECTION_ROUNDING, FAR_FUTURE, GAP_ROUNDING, MAX_SEARCH_STEPS


@helper
def time_of_impact(
    ours: Path, theirs: Path, piece: Piece, reach: float, shift: tuple[float, float], horizon: float
) -> float:
    """Seconds from the later path's start until the ball meets the piece; infinity if not by `horizon`.

    They meet when the ball's centre, moved by `shift`, is within `reach` of the piece's core and
    closing in on it or pressed against it.

    A convex piece lies behind its tangent, so the gap is at least the distance to that line. Each
    step goes to where the path could first reach the line. That can pass over no root, lands on a
    face at once, and nears a corner like Newton's method. The steps depend on the two paths alone:
    the horizon only ends the search, so the answer is the same whenever it is asked for.
    """
    start = max(ours.t0, theirs.t0)
    size = piece.extent + reach + abs(ours.x) + abs(ours.y) + abs(theirs.x) + abs(theirs.y)
    s = 0.0
    for _ in range(MAX_SEARCH_STEPS):
        x, y, vx, vy = follow(ours, (start - ours.t0) + s)
        other_x, other_y, other_vx, other_vy = follow(theirs, (start - theirs.t0) + s)
        distance, nx, ny, flat = nearest(piece, x - other_x + shift[0], y - other_y + shift[1])
        gap = distance - reach
        rate = nx * (vx - other_vx) + ny * (vy - other_vy)
        ax, ay = ours.ax - ours.k * vx, ours.ay - ours.k * vy
        other_ax, other_ay = theirs.ax - theirs.k * other_vx, theirs.ay - theirs.k * other_vy
        accel, other_accel = nx * ax + ny * ay, -(nx * other_ax + ny * other_ay)
        least = least_acceleration(accel, ours.k, other_accel, theirs.k)
        rounding = GAP_ROUNDING * (size + abs(x) + abs(y))
        if gap <= rounding:
            # The gap's second derivative: round a corner, sideways motion opens it.
            sideways = nx * (vy - other_vy) - ny * (vx - other_vx)
            bend = accel + other_accel + (0.0 if flat or distance == 0.0 else sideways * sideways / distance)
            speeds = abs(vx) + abs(vy) + abs(other_vx) + abs(other_vy)
            if rate < -DIRECTION_ROUNDING * speeds and rate * rate > 4.0 * bend * rounding:
                return s + max(gap, 0.0) / -rate
            pulls = abs(ours.ax) + abs(ours.ay) + abs(theirs.ax) + abs(theirs.ay)
            pulls += (ours.k + theirs.k) * speeds
            if bend < -DIRECTION_ROUNDING * pulls and (rate <= 0.0 or rate * rate < -4.0 * bend * rounding):
                return s
            # A graze, or on its way out. Unless it is sure to get clear, allow for the rounding.
            if rate <= 0.0 or rate * rate < 2.0 * least * (gap - rounding):
                gap = rounding
        s += time_to_close(gap, rate, least)
        if start + s > horizon or s > FAR_FUTURE:
            return math.inf
    return s
