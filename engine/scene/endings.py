"""Ends a path where its body stops, stops turning, or reaches a cap on its speed."""

import math

from carom.engine.core.elementary import log
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.motion.caps import cap_arc, cap_step
from carom.engine.motion.forces import acceleration, time_to_stop
from carom.engine.motion.path import shorten
from carom.engine.motion.roots import time_to_close
from carom.engine.motion.tolerances import FLIGHT_STEP, LONGEST_PIECE
from carom.engine.scene.body_tables import CARRIES_ON, OPEN, STOPS, STOPS_ROLLING, STOPS_TURNING, BodyState
from carom.engine.scene.tolerances import ARC_TURN, LAST_STRETCH, SLEEP_DRIFT, WEIGHTLESS_SLEEP_TIME


@inlined
def end_flight(state: BodyState, is_arc: bool, may_sleep: bool) -> None:
    """Cut short a flight that has just been planned, where it would no longer hold."""
    path, forces = state.path, state.forces
    if path.ax != 0.0 or path.ay != 0.0:
        seconds = cap_arc(path, state.caps) if is_arc else 0.0
        if seconds > 0.0:
            _end_after(state, seconds, CARRIES_ON)
        else:
            _step_within_caps(state, FLIGHT_STEP if is_arc else path.span)
    if forces.spin_dry > 0.0:
        _brake_spin(state)
    if may_sleep and is_arc and (path.k > 0.0 or path.spin_k > 0.0):
        fade_out(state, False)
    if state.noncircular:
        _end_after(state, time_to_close(ARC_TURN, -abs(path.spin), -abs(path.spin_a)), CARRIES_ON)


@helper
def end_orbit(state: BodyState, is_kepler: bool) -> None:
    """A path that takes an attractor's pull to be steady holds only for a step, unless it stays put."""
    path = state.path
    if is_kepler:
        state.exact = path.bend_x != 0.0 or path.bend_y != 0.0  # Else a cap has straightened it.
    elif abs(path.vx) + abs(path.vy) + abs(path.ax) + abs(path.ay) > 0.0:
        state.exact = False
        if path.span > LONGEST_PIECE or path.k > 0.0:
            _end_after(state, FLIGHT_STEP, CARRIES_ON)


@inlined
def _end_after(state: BodyState, seconds: float, finish: int) -> None:
    if seconds < state.path.span:
        shorten(state.path, seconds)
        state.finish = finish


@helper
def _step_within_caps(state: BodyState, longest: float) -> None:
    state.path.span = min(state.path.span, longest)
    if cap_step(state.path, state.caps):
        state.finish = OPEN
    else:
        state.exact, state.finish = False, state.finish or CARRIES_ON


@helper
def _brake_spin(state: BodyState) -> None:
    path, dry = state.path, state.forces.spin_dry
    if path.spin == 0.0:
        path.spin_a -= min(max(path.spin_a, -dry), dry)
        return
    path.spin_a -= math.copysign(dry, path.spin)
    if path.spin_a * path.spin < 0.0:
        _end_after(state, time_to_stop(abs(path.spin), abs(path.spin_a), path.spin_k), STOPS_TURNING)


@helper
def fade_out(state: BodyState, rolls: bool) -> None:
    """Under linear drag alone a body nears a place for ever. Let it get there, and to its last angle.

    The way left is v / k. The last of that is covered in 2 / k seconds, at a steady deceleration.
    """
    path = state.path
    if path.ax == 0.0 and path.ay == 0.0 and _is_last_stretch(state, length(path.vx, path.vy), path.k):
        _end_after(state, 2.0 / path.k, STOPS_ROLLING if rolls else STOPS)
        path.ax, path.ay, path.k = -0.5 * path.k * path.vx, -0.5 * path.k * path.vy, 0.0
        if rolls:
            path.spin_a, path.spin_k = -0.5 * path.spin_k * path.spin, 0.0
    rim = abs(path.spin) * max(state.extent, state.size)
    if not rolls and path.spin_a == 0.0 and _is_last_stretch(state, rim, path.spin_k):
        _end_after(state, 2.0 / path.spin_k, STOPS_TURNING)
        path.spin_a, path.spin_k = -0.5 * path.spin_k * path.spin, 0.0


@helper
def _is_last_stretch(state: BodyState, speed: float, k: float) -> bool:
    """If it is not, the path ends where that starts."""
    if speed == 0.0 or k == 0.0:
        return False
    stretches = speed / (k * LAST_STRETCH * state.size)
    if stretches > 2.0:
        _end_after(state, log(stretches) / k, CARRIES_ON)
    return stretches <= 2.0


@helper
def has_petered_out(state: BodyState) -> bool:
    """Whether quadratic drag, which stops nothing, has slowed a free body enough for it to sleep."""
    ax, ay = acceleration(state.forces, 0.0, 0.0, 0.0)
    way = length(state.path.vx, state.path.vy) * WEIGHTLESS_SLEEP_TIME
    return ax == 0.0 and ay == 0.0 and state.forces.dry == 0.0 and way < SLEEP_DRIFT * state.size
