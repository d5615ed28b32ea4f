"""The right-hand side of an island's equations of motion."""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.motion.forces import acceleration
from carom.engine.motion.orbits import pull_at
from carom.engine.scene.body_tables import BodyState
from carom.engine.scene.forces import gather_attractors
from carom.engine.scene.tolerances import TICK
from carom.systems.spring.law import friction_spring_force, normal_force
from carom.systems.spring.tables import Particle, Phase, SpringSimulation, Touch
from carom.systems.spring.tolerances import CROWD


@helper
def evaluate(sim: SpringSimulation, size: int, count: int, seconds: float) -> None:
    """Set each particle's `rate` for its `state`, some seconds into the step."""
    for i in range(1, size):
        particle = sim.particles[i]
        forces, state, rate = sim.states[particle.slot].forces, particle.state, particle.rate
        rate.x, rate.y, rate.angle = state.vx, state.vy, state.spin
        rate.vx, rate.vy = acceleration(forces, state.vx, state.vy, forces.dry * sim.settings.contact_time)
        if sim.states[particle.slot].medium.is_pulled:
            _follow_pull(sim, particle)
        creep = min(max(state.spin / sim.settings.contact_time, -forces.spin_dry), forces.spin_dry)
        rate.spin = forces.spin_a - forces.spin_k * state.spin - creep
    for i in range(count):
        _add_contact(sim, sim.touches[i], seconds, count > CROWD)
    sim.clock.work += size + count


@helper
def _follow_pull(sim: SpringSimulation, particle: Particle) -> None:
    """A body's forces have the pull of attractors as at the step's start. Add how it has changed since."""
    state = sim.states[particle.slot]
    gather_attractors(sim, particle.slot, state.path.x, state.path.y)
    x, y = pull_at(
        sim.environment.field, state.path.x + particle.state.x, state.path.y + particle.state.y, TICK
    )
    particle.rate.vx += x - state.medium.pull_x
    particle.rate.vy += y - state.medium.pull_y


@helper
def _add_contact(sim: SpringSimulation, touch: Touch, seconds: float, crowded: bool) -> None:
    pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
    ours, theirs = sim.particles[touch.a], sim.particles[touch.b]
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
    turn_a, turn_b = p.angle, q.angle + touch.surface_spin * seconds
    spin_a, spin_b = p.spin, q.spin + touch.surface_spin
    along, closing = touch.along, -(nx * dvx + ny * dvy)
    touch.depth = touch.first_depth - opened + (turn_a * along - turn_b * (along + touch.shift))
    touch.rate = closing + (spin_a * along - spin_b * (along + touch.shift))
    touch.shear = touch.twist = touch.push = 0.0
    # Outside a crowd a contact keeps its law to the step's end, so that the step is smooth.
    if not spring.pressed or (crowded and touch.depth < 0.0 and touch.points == 1):
        return
    a, b = sim.states[pair.a], sim.states[pair.b]
    push = touch.weight * normal_force(spring, touch.depth, touch.rate)
    moment = -push * along
    if touch.points == 2:
        # Either end may lift off while the other stays down. The error control finds that moment.
        apart = touch.other_along - along
        depth = touch.depth - touch.spare + (turn_a - turn_b) * apart
        other = touch.weight * normal_force(spring, depth, touch.rate + (spin_a - spin_b) * apart)
        if touch.depth < 0.0 and (crowded or depth > 0.0):
            push = moment = 0.0
        if depth > 0.0:
            push, moment = push + other, moment - other * touch.other_along
    friction, torque, touch.push = 0.0, 0.0, push
    if touch.friction > 0.0 or touch.rolling > 0.0:
        load = max(push, 0.0)
        frequency = math.sqrt(spring.stiffness * (a.inverse_mass + b.inverse_mass))
        shear = spring.shear.stretch + nx * dy - ny * dx + turn_a * touch.lever_a - turn_b * touch.lever_b
        slip = nx * dvy - ny * dvx + spin_a * touch.lever_a - spin_b * touch.lever_b
        shear, slip = shear + touch.belt_speed * seconds, slip + touch.belt_speed
        inverse_mass = a.inverse_mass + b.inverse_mass
        inverse_mass += a.inverse_moment * touch.lever_a**2 + b.inverse_moment * touch.lever_b**2
        friction, touch.shear = friction_spring_force(
            shear, slip, inverse_mass, frequency, touch.friction * load
        )
        if touch.rolling > 0.0:
            twist, inverse_mass = spring.twist.stretch + turn_a - turn_b, a.inverse_moment + b.inverse_moment
            torque, touch.twist = friction_spring_force(
                twist, spin_a - spin_b, inverse_mass, frequency, touch.rolling * load
            )
    fx, fy = nx * push - ny * friction, ny * push + nx * friction
    _accelerate(ours.rate, a, fx, fy, torque + moment + friction * touch.lever_a)
    _accelerate(theirs.rate, b, -fx, -fy, push * touch.shift - (torque + moment + friction * touch.lever_b))


@helper
def _accelerate(rate: Phase, state: BodyState, fx: float, fy: float, torque: float) -> None:
    rate.vx += fx * state.inverse_mass
    rate.vy += fy * state.inverse_mass
    rate.spin += torque * state.inverse_moment
