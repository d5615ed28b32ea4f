"""Plans the steps of the islands that springs hold.

Each takes steps of its own size, and every step is laid as a path, so that the rest of the world
can run into it at any moment.
"""

import math

from carom.engine.constraints.tolerances import CORRECTION_SPEED
from carom.engine.core.kernel import helper
from carom.engine.motion.caps import time_to_cap
from carom.engine.motion.forces import acceleration, drag_rate
from carom.engine.motion.path import fit_axis, fit_step, pose_at
from carom.engine.motion.tolerances import STIFF_DRAG
from carom.engine.scene.accounts import set_load
from carom.engine.scene.body_tables import CARRIES_ON, COUPLED, OPEN, STEPPED, BodyState
from carom.engine.scene.contact import reduced_mass
from carom.engine.scene.endings import has_petered_out
from carom.engine.scene.forces import feel_places
from carom.engine.scene.modes import enter_flight, limit_speed, path_changed
from carom.engine.scene.ordering import key_body, sort_keys
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.report import has_room_for_events
from carom.engine.scene.sleep import put_to_sleep, run_sleep_timer
from carom.engine.scene.tolerances import SLOP
from carom.engine.solver.rows import GROUND
from carom.systems.spring.blocks import lane_of_touch
from carom.systems.spring.handover import hand_over, note_step, own_pace
from carom.systems.spring.integrate import integrate
from carom.systems.spring.islands import gather_island
from carom.systems.spring.points import stored_squeeze
from carom.systems.spring.tables import SpringSimulation
from carom.systems.spring.tolerances import LONGEST_STEP, SPRING_SLEEP_DRIFT


@helper
def plan_islands(sim: SpringSimulation) -> bool:
    """Give every body that waits for one its next step. False if their events might not fit."""
    clock = sim.clock
    if not has_room_for_events(sim, sim.counts.pairs):
        return False
    clock.stamp += 1
    for i in range(1, _order_unplanned(sim) + 1):
        slot = sim.keys[i].item
        state = sim.states[slot]
        if state.stamp != clock.stamp:
            size, count = gather_island(sim, slot)
            for place in range(1, size):
                own_pace(sim, sim.particles[place].slot)
                feel_places(sim, sim.particles[place].slot)
            forces = state.forces
            smooth = forces.dry == 0.0 and drag_rate(forces, state.path.vx, state.path.vy) < STIFF_DRAG
            if hand_over(sim, size, count) or (count and _come_to_rest(sim, size, count)):
                continue
            if count or (forces.quadratic > 0.0 and smooth and not _needs_flight(state)):
                _step_island(sim, size, count)
            else:
                for place in range(1, size):
                    free = sim.particles[place].slot
                    sim.paces[free].strain = 0.0
                    limit_speed(sim.states[free], sim.world.max_speed)
                    enter_flight(sim, free)
    sim.counts.unplanned = 0
    return True


@helper
def _needs_flight(state: BodyState) -> bool:
    """Whether a free body is about to stop, or is at a cap, neither of which a smooth step can follow."""
    path = state.path
    ax, ay = acceleration(state.forces, path.vx, path.vy, 0.0)
    is_capped = time_to_cap(state.caps, path.vx, path.vy, ax, ay, 0.0) < LONGEST_STEP
    return is_capped or state.forces.spin_dry > 0.0 or has_petered_out(state)


@helper
def _come_to_rest(sim: SpringSimulation, size: int, count: int) -> bool:
    """Stop an island that leans on something still and has been calm for long enough."""
    held = driven = False
    for i in range(count):
        touch = sim.touches[i]
        held = held or (touch.b == GROUND and sim.springs[touch.pair].pressed)
        driven = driven or touch.surface_vx != 0.0 or touch.surface_vy != 0.0 or touch.surface_spin != 0.0
        driven = driven or touch.friction * touch.belt_speed != 0.0
    calm = held and sim.world.allow_sleep
    for i in range(1, size):
        state = sim.states[sim.particles[i].slot]
        pose, disturbed = pose_at(state.path, sim.world.time), driven or not state.supported
        calm = run_sleep_timer(state, pose, sim.world.time, disturbed, SPRING_SLEEP_DRIFT) and calm
    if calm:
        for i in range(1, size):
            put_to_sleep(sim, sim.particles[i].slot)
    return calm


@helper
def _step_island(sim: SpringSimulation, size: int, count: int) -> None:
    step = math.inf
    for i in range(1, size):
        slot = sim.particles[i].slot
        limit_speed(sim.states[slot], sim.world.max_speed)
        step = min(step, sim.paces[slot].step)
    step, suggested = integrate(sim, size, count, step)
    for i in range(1, size):
        particle = sim.particles[i]
        state, end, pace = sim.states[particle.slot], particle.state, sim.paces[particle.slot]
        path = state.path
        fit_step(path, step, end.x, end.y, end.vx, end.vy)
        path.spin_k = 0.0
        path.spin_a, path.bend_spin = fit_axis(step, path.spin, end.angle, end.spin)
        # The first member's event ends the step for all.
        state.mode, state.finish = COUPLED, CARRIES_ON if i == 1 else OPEN
        state.supported = count > 0
        pace.step, pace.until = suggested, sim.world.time + step
        note_step(sim, particle.slot, step)
        path_changed(sim, particle.slot)
    for i in range(count):
        touch, lane = sim.touches[i], lane_of_touch(sim, i)
        spring = sim.springs[touch.pair]
        turning = 0.25 * step * abs(touch.first_rate - lane.rate)
        spring.deepest = max(touch.first_depth, lane.depth) + turning + 0.5 * spring.hardening
        turn = sim.poses[touch.a].angle - sim.poses[touch.b].angle - touch.surface_spin * step
        spring.stored = stored_squeeze(touch, lane.depth, turn)
        spring.shear.rate = (lane.shear - spring.shear.stretch) / step
        spring.twist.rate = (lane.twist - spring.twist.stretch) / step
        set_load(sim, sim.pairs[touch.pair], lane.mean_push, 0.0)
        _ease_overlap(sim, i, step)


@helper
def _ease_overlap(sim: SpringSimulation, place: int, step: float) -> None:
    """Move two bodies that were put into each other a little apart, without giving them any speed."""
    touch = sim.touches[place]
    pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
    a, b = sim.states[pair.a], sim.states[pair.b]
    radius = smaller_size(a, b)
    ease = min(spring.offset - 0.5 * SLOP * radius, CORRECTION_SPEED * radius * step)
    if ease > 0.0 and touch.first_depth < SLOP * radius:
        spring.offset -= ease
        ease *= reduced_mass(a, b)
        a.path.x += ease * a.inverse_mass * pair.nx
        a.path.y += ease * a.inverse_mass * pair.ny
        b.path.x -= ease * b.inverse_mass * pair.nx
        b.path.y -= ease * b.inverse_mass * pair.ny


@helper
def _order_unplanned(sim: SpringSimulation) -> int:
    """Sort into `keys` the bodies that still wait for a step, and count them."""
    count = 0
    for i in range(sim.counts.unplanned):
        state = sim.states[sim.unplanned[i]]
        state.unplanned = False
        if state.mode == STEPPED and state.soft:
            count += 1
            key_body(sim, sim.keys[count], sim.unplanned[i])
    sort_keys(sim.keys, count)
    return count
