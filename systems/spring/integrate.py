"""One step of Bogacki and Shampine's Runge-Kutta 2(3) pair for an island, with its own error control."""

import math

from carom.engine.core.elementary import cbrt
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.motion.forces import drag_rate
from carom.engine.motion.roots import time_to_close
from carom.engine.scene.polygon_contact import smaller_size
from carom.systems.spring.blocks import blocks_for, fill_blocks, lane_of_touch
from carom.systems.spring.forces import evaluate
from carom.systems.spring.law import response
from carom.systems.spring.tables import Phase, SpringSimulation
from carom.systems.spring.tolerances import (
    CROWD,
    CROWD_RTOL,
    LEAST_SWING,
    LONGEST_STEP,
    NONCIRCULAR_TRAVEL,
    STABLE_STEP,
    STEP_TRAVEL,
    STEP_TURN,
)

# For each stage: its weight in the third-order result, and in that minus the second-order one.
_RESULT = (2 / 9, 1 / 3, 4 / 9, 0.0)
_ERROR = (-5 / 72, 1 / 12, 1 / 9, -1 / 8)
# How far along the last stage's rate the next is taken. The fourth is taken at the result.
_AHEAD = (1 / 2, 3 / 4, 1.0)

# The usual bounds on how the error control changes a step, and its margin.
_SHRINK, _GROW, _SAFETY = 0.1, 5.0, 0.9
_MAX_TRIES = 40


@helper
def integrate(sim: SpringSimulation, size: int, count: int, step: float) -> tuple[float, float]:
    """Leave each particle's `state` one step on, trying `step` first. Return the step taken, and the next."""
    for i in range(1, size):
        particle = sim.particles[i]
        path, start = sim.states[particle.slot].path, particle.start
        start.vx, start.vy, start.spin = path.vx, path.vy, path.spin
        _combine(particle.state, start, start, 0.0)
    fill_blocks(sim, count)
    evaluate(sim, size, count, 0.0)
    for i in range(1, size):
        _combine(sim.particles[i].first_rate, sim.particles[i].rate, sim.particles[i].rate, 0.0)
    for i in range(blocks_for(count)):
        sim.touch_blocks[i].first_push = sim.touch_blocks[i].push
    step = min(step, _stable_step(sim, size, count), _safe_step(sim, count))
    suggested, located = step, False
    for _ in range(_MAX_TRIES):
        _try_step(sim, size, count, step)
        error = _error(sim, size, count)
        factor = min(max(_SAFETY / cbrt(error), _SHRINK), _GROW) if error == error else _SHRINK
        if not error <= 1.0:
            step *= factor
            continue
        if located:
            break
        suggested, share = step * factor, 1.0
        for i in range(count):
            if sim.touches[i].located:
                share = min(share, _switch_share(sim, i, step))
        if share == 1.0:
            break
        step, located = step * share, True
    return step, suggested


@helper
def _combine(out: Phase, base: Phase, rate: Phase, h: float) -> None:
    out.x, out.y, out.angle = base.x + h * rate.x, base.y + h * rate.y, base.angle + h * rate.angle
    out.vx, out.vy, out.spin = base.vx + h * rate.vx, base.vy + h * rate.vy, base.spin + h * rate.spin


@helper
def _try_step(sim: SpringSimulation, size: int, count: int, h: float) -> None:
    zero = sim.particles[0].start
    for stage in range(4):
        if stage:
            evaluate(sim, size, count, h * _AHEAD[stage - 1])
        for i in range(blocks_for(count)):
            block = sim.touch_blocks[i]
            block.mean_push = (
                block.mean_push + _RESULT[stage] * block.push if stage else _RESULT[0] * block.first_push
            )
        for i in range(1, size):
            p = sim.particles[i]
            rate = p.rate if stage else p.first_rate
            _combine(p.result, p.result if stage else p.start, rate, h * _RESULT[stage])
            _combine(p.error, p.error if stage else zero, rate, h * _ERROR[stage])
            if stage < 2:
                _combine(p.state, p.start, rate, h * _AHEAD[stage])
            else:
                _combine(p.state, p.result, zero, 0.0)


@helper
def _error(sim: SpringSimulation, size: int, count: int) -> float:
    """The step's error over what is allowed: the worst body's, or in a crowd their root mean square."""
    worst = total = 0.0
    for i in range(1, size):
        p = sim.particles[i]
        state, error = sim.states[p.slot], p.error
        rim = state.extent if state.noncircular else state.radius
        # All is measured as a speed. That of a spring at its turning point is in its acceleration.
        pull = length(p.first_rate.vx, p.first_rate.vy) + length(state.forces.ax, state.forces.ay)
        speed = max(length(p.start.vx, p.start.vy), length(p.state.vx, p.state.vy)) + pull / p.frequency
        speed += rim * (abs(p.start.spin) + LEAST_SWING * p.frequency)
        wrong = length(error.vx, error.vy) + p.frequency * length(error.x, error.y) + rim * abs(error.spin)
        share = wrong / speed if wrong != 0.0 else 0.0
        worst, total = max(worst, share), total + share * share
    if count > CROWD or total != total:
        return math.sqrt(total / (size - 1)) / max(sim.settings.rtol, CROWD_RTOL)
    return worst / sim.settings.rtol


@helper
def _stable_step(sim: SpringSimulation, size: int, count: int) -> float:
    """Bound each body's fastest mode by the sum over its springs (Gershgorin), and the step by that."""
    for i in range(1, size):
        sim.particles[i].stiffness = sim.particles[i].damping = 0.0
    for i in range(count):
        touch = sim.touches[i]
        pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
        _, stiffness, damping = response(spring, touch.first_depth)
        if touch.friction > 0.0 or touch.rolling > 0.0:
            inverse_mass = sim.states[pair.a].inverse_mass + sim.states[pair.b].inverse_mass
            damping = max(abs(damping), 2.0 * math.sqrt(spring.stiffness / inverse_mass))
        # A spring between two that move counts twice, for the other end can swing against it.
        for end in (touch.a, touch.b):
            share = 2.0 if touch.b else 1.0
            state, shift = (sim.states[pair.a], 0.0) if end == touch.a else (sim.states[pair.b], touch.shift)
            if state.noncircular:  # Off its centre a non-circular body gives way more easily.
                arm = max(abs(touch.along + shift), abs(touch.other_along + shift))
                share *= 1.0 + arm * arm * state.inverse_moment / state.inverse_mass
            sim.particles[end].stiffness += stiffness * share
            sim.particles[end].damping += abs(damping) * share
    fastest = 0.0
    for i in range(1, size):
        p = sim.particles[i]
        state = sim.states[p.slot]
        damping = p.damping * state.inverse_mass + drag_rate(state.forces, p.start.vx, p.start.vy)
        if state.forces.dry + state.forces.spin_dry > 0.0:
            damping += 1.0 / sim.settings.contact_time
        p.frequency = max(math.sqrt(p.stiffness * state.inverse_mass), damping, STABLE_STEP / LONGEST_STEP)
        fastest = max(fastest, p.frequency, state.forces.spin_k)
    return min(STABLE_STEP / fastest, sim.settings.max_step)


@helper
def _safe_step(sim: SpringSimulation, count: int) -> float:
    """A step in which no contact changes its side or leaps into the hard end of its spring."""
    step = math.inf
    for i in range(count):
        touch = sim.touches[i]
        pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
        p, q = sim.particles[touch.a], sim.particles[touch.b]
        ax, ay = p.first_rate.vx - q.first_rate.vx, p.first_rate.vy - q.first_rate.vy
        a, b = sim.states[pair.a], sim.states[pair.b]
        reach = a.radius + b.radius + sim.colliders[pair.collider].radius
        if a.noncircular or b.noncircular:
            reach = NONCIRCULAR_TRAVEL * smaller_size(a, b)
            turning = abs(p.start.spin) * a.noncircular + abs(q.start.spin)
            step = min(
                step,
                time_to_close(
                    STEP_TURN, -turning, -abs(p.first_rate.spin) * a.noncircular - abs(q.first_rate.spin)
                ),
            )
        speed = length(p.start.vx - pair.vx, p.start.vy - pair.vy)
        travel, inward = STEP_TRAVEL * reach, -(pair.nx * ax + pair.ny * ay)
        step = min(step, time_to_close(travel, -abs(touch.first_rate), -abs(inward)))
        # Along a face, only its end is a change.
        step = min(step, time_to_close(travel + max(pair.room, 0.0), -speed, -length(ax, ay)))
        if touch.surface_spin != 0.0:
            step = min(step, STEP_TURN / abs(touch.surface_spin))
        room = max(spring.wall - touch.first_depth, 0.0) + spring.hardening
        step = min(step, time_to_close(room, -touch.first_rate, -max(inward, 0.0)))
    return step


@helper
def _switch_share(sim: SpringSimulation, place: int, h: float) -> float:
    """The share of a step after which a contact starts or ends; 1 if it does neither.

    It is a root of the cubic through the depths and their rates at both ends, found by bisection.
    """
    touch, end = sim.touches[place], lane_of_touch(sim, place)
    side = 1.0 if sim.springs[touch.pair].pressed else -1.0
    # Aim a little past zero: a change below the rounding would be lost, and located again for ever.
    past = 2.0 * side * touch.rounding
    d0, d1, r0, r1 = touch.first_depth + past, end.depth + past, touch.first_rate * h, end.rate * h
    if side * d1 >= 0.0:
        return 1.0
    c2, c3 = 3.0 * (d1 - d0) - 2.0 * r0 - r1, 2.0 * (d0 - d1) + r0 + r1
    low, high = 0.0, 1.0
    for _ in range(32):
        s = 0.5 * (low + high)
        if side * (d0 + s * (r0 + s * (c2 + s * c3))) >= 0.0:
            low = s
        else:
            high = s
    # One that is on the wrong side from the start, by rounding, is switched after a short step.
    return high if low > 0.0 else 1.0 / 64.0
