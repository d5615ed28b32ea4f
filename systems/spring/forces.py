"""The right-hand side of an island's equations of motion."""

from carom.engine.core.kernel import helper
from carom.engine.motion.forces import acceleration
from carom.engine.motion.orbits import pull_at
from carom.engine.scene.body_tables import BodyState
from carom.engine.scene.forces import gather_attractors
from carom.engine.scene.tolerances import TICK
from carom.systems.spring.blocks import blocks_for, evaluate_block, lane_of_touch
from carom.systems.spring.tables import Particle, Phase, SpringSimulation
from carom.systems.spring.tolerances import CROWD


@helper
def evaluate(sim: SpringSimulation, size: int, count: int, seconds: float) -> None:
    """Set each particle's `rate` for its `state`, some seconds into the step."""
    for i in range(1, size):
        particle = sim.particles[i]
        forces, state, rate = sim.states[particle.slot].forces, particle.state, particle.rate
        pose, velocity = sim.poses[i], sim.velocities[i]
        pose.x, pose.y, pose.angle = state.x, state.y, state.angle
        rate.x, rate.y, rate.angle = velocity.x, velocity.y, velocity.angle = state.vx, state.vy, state.spin
        rate.vx, rate.vy = acceleration(forces, state.vx, state.vy, forces.dry * sim.settings.contact_time)
        if sim.states[particle.slot].medium.is_pulled:
            _follow_pull(sim, particle)
        creep = min(max(state.spin / sim.settings.contact_time, -forces.spin_dry), forces.spin_dry)
        rate.spin = forces.spin_a - forces.spin_k * state.spin - creep
    for i in range(blocks_for(count)):
        evaluate_block(sim, sim.touch_blocks[i], seconds, count > CROWD)
    for i in range(count):
        lane = lane_of_touch(sim, i)
        pair = sim.pairs[lane.pair]
        _accelerate(sim.particles[lane.a].rate, sim.states[pair.a], lane.fx, lane.fy, lane.torque_a)
        _accelerate(sim.particles[lane.b].rate, sim.states[pair.b], -lane.fx, -lane.fy, lane.torque_b)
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
def _accelerate(rate: Phase, state: BodyState, fx: float, fy: float, torque: float) -> None:
    rate.vx += fx * state.inverse_mass
    rate.vy += fy * state.inverse_mass
    rate.spin += torque * state.inverse_moment
