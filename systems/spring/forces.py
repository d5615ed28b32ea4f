"""The right-hand side of an island's equations of motion."""

import math

from carom.engine.flight.forces import acceleration, length
from carom.engine.jit.helper import helper
from carom.engine.timeline.contact import tangent_give
from carom.engine.timeline.tables import Mover, Timeline
from carom.engine.tolerances import CROWD
from carom.systems.spring.law import grip_force, normal_force
from carom.systems.spring.tables import Phase, Springs, Touch


@helper
def evaluate(line: Timeline, soft: Springs, size: int, count: int, seconds: float) -> None:
    """Set each particle's `rate` for its `state`, some seconds into the step."""
    for i in range(1, size):
        particle = soft.particles[i]
        forces, state, rate = line.movers[particle.row].forces, particle.state, particle.rate
        rate.x, rate.y, rate.angle = state.vx, state.vy, state.spin
        rate.vx, rate.vy = acceleration(forces, state.vx, state.vy, forces.dry * soft.settings.contact_time)
        rate.spin = -forces.spin_k * state.spin
    for i in range(count):
        _add_contact(line, soft, soft.touches[i], seconds, count > CROWD)
    line.clock.work += size + count


@helper
def _add_contact(line: Timeline, soft: Springs, touch: Touch, seconds: float, crowded: bool) -> None:
    pair, spring = line.pairs[touch.pair], soft.springs[touch.pair]
    ours, theirs = soft.particles[touch.a], soft.particles[touch.b]
    p, q = ours.state, theirs.state
    dx, dy = p.x - q.x - touch.surface_vx * seconds, p.y - q.y - touch.surface_vy * seconds
    dvx, dvy = p.vx - q.vx - touch.surface_vx, p.vy - q.vy - touch.surface_vy
    nx, ny = pair.nx, pair.ny
    opened = nx * dx + ny * dy
    if not touch.plane:
        x, y = nx * touch.distance + dx, ny * touch.distance + dy
        distance = length(x, y)
        # The change of distance, from the difference of squares, which does not cancel.
        opened = (2.0 * touch.distance * opened + dx * dx + dy * dy) / (distance + touch.distance)
        nx, ny = x / distance, y / distance
    touch.depth, touch.rate = touch.first_depth - opened, -(nx * dvx + ny * dvy)
    touch.shear = touch.twist = 0.0
    # Outside a crowd a contact keeps its law to the step's end, so that the step is smooth.
    if not spring.pressed or (crowded and touch.depth < 0.0):
        return
    a, b = line.movers[pair.a], line.movers[pair.b]
    push = normal_force(spring, touch.depth, touch.rate)
    rub = torque = 0.0
    if touch.friction > 0.0 or touch.rolling > 0.0:
        load = max(push, 0.0)
        frequency = math.sqrt(spring.stiffness * (a.inverse_mass + b.inverse_mass))
        shear = spring.shear.stretch + nx * dy - ny * dx - p.angle * a.radius - q.angle * b.radius
        slip = nx * dvy - ny * dvx - p.spin * a.radius - q.spin * b.radius
        rub, touch.shear = grip_force(shear, slip, tangent_give(a, b), frequency, touch.friction * load)
        if touch.rolling > 0.0:
            twist = spring.twist.stretch + p.angle - q.angle - touch.surface_spin * seconds
            turning, give = p.spin - q.spin - touch.surface_spin, a.inverse_moment + b.inverse_moment
            torque, touch.twist = grip_force(twist, turning, give, frequency, touch.rolling * load)
    fx, fy = nx * push - ny * rub, ny * push + nx * rub
    _accelerate(ours.rate, a, fx, fy, torque - rub * a.radius)
    _accelerate(theirs.rate, b, -fx, -fy, -torque - rub * b.radius)


@helper
def _accelerate(rate: Phase, mover: Mover, fx: float, fy: float, torque: float) -> None:
    rate.vx += fx * mover.inverse_mass
    rate.vy += fy * mover.inverse_mass
    rate.spin += torque * mover.inverse_moment
