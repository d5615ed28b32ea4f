"""Hands the bodies of a tick to the solver, and makes its answers their next segments."""

from carom.engine.character.footing import fall, up_for
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.thrust import overload_of
from carom.engine.constraints.tolerances import FREE_FALL
from carom.engine.core.kernel import helper, inlined, prefetch, prefetch_lines
from carom.engine.core.lanes import bits_of, load, quad_of, store
from carom.engine.core.records import lines_of
from carom.engine.core.tolerances import NEGLIGIBLE
from carom.engine.core.vectors import length
from carom.engine.motion.forces import euler_velocity
from carom.engine.motion.path import elapsed, straighten
from carom.engine.scene.ball_bounds import keeps_bounds
from carom.engine.scene.body_tables import BodyState, Resident
from carom.engine.scene.modes import ask_for_event, bring_to, clear_collapse, is_bound, limit_speed
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.neighbours import lay_disc, place_disc
from carom.engine.scene.ordering import key_body
from carom.engine.scene.residents import (
    DRAGGED,
    IN_HEAP,
    JOINTED,
    RESTARTED,
    STEERED,
    UNWRITTEN,
    admit,
    evict,
    note_support,
    start_of_tick,
    stepped_ahead,
)
from carom.engine.scene.tolerances import FAST_TURN
from carom.engine.scene.weights import is_propelled
from carom.engine.solver.contacts import MOVABLE_COLOURS

_SEEDED = lines_of(BodyState, "id inverse_mass")
_MOVED = lines_of(Resident, "start after correction reach low high")


@helper
def prepare_bodies(sim: Simulation) -> None:
    """Bring to now the stepped bodies that this tick has not yet seen, and drop those that no longer are."""
    count = sim.progress.prepared
    for i in range(count, sim.counts.stepped):
        slot = sim.stepped[i]
        state, in_heap = sim.states[slot], sim.solver.colours[slot + 1] & MOVABLE_COLOURS != 0
        if sim.residence[slot]:
            sim.stepped[count], count = slot, count + 1
            sim.residence[slot] = sim.residence[slot] & ~IN_HEAP | IN_HEAP * in_heap | RESTARTED
        elif is_solved(state):
            sim.stepped[count], count, state.seeded, state.in_heap = slot, count + 1, False, in_heap
            state.is_forced = False
            bring_to(state, elapsed(state.path, sim.world.time), sim.world.time)
            path, pose, velocity = state.path, sim.solver.poses[slot + 1], sim.solver.velocities[slot + 1]
            pose.x, pose.y, pose.angle = path.x, path.y, path.angle
            velocity.x, velocity.y, velocity.angle = path.vx, path.vy, path.spin
        else:
            state.listed = False
    sim.progress.prepared = sim.counts.stepped = count


@inlined
def free_velocity(state: BodyState, h: float) -> tuple[float, float, float]:
    """A body's velocity and spin after a step of Euler under its own forces."""
    forces = state.forces
    # Dry drag holds against what contacts and joints added in the last tick, too.
    x, y = (state.kick_x, state.kick_y) if forces.dry > 0.0 else (0.0, 0.0)
    vx, vy = euler_velocity(forces, state.path.vx + x, state.path.vy + y, h)
    vx, vy = vx - x, vy - y
    spin = state.path.spin + forces.spin_a * h
    if forces.spin_dry > 0.0:
        spin = min(max(-state.spin_kick, spin - forces.spin_dry * h), spin + forces.spin_dry * h)
    return vx, vy, spin * (1.0 / (1.0 + forces.spin_k * h)) if forces.spin_k != 0.0 else spin


@inlined
def masses_under_drag(state: BodyState, h: float) -> tuple[float, float]:
    """Drag is taken at the end of a step, so it resists a contact's impulse like more mass."""
    forces = state.forces
    if forces.k + forces.quadratic + forces.spin_k == 0.0:
        return state.inverse_mass, state.inverse_moment
    rate = _drag_rate(state, h)
    return state.inverse_mass / (1.0 + rate * h), state.inverse_moment / (1.0 + forces.spin_k * h)


@helper
def _drag_rate(state: BodyState, h: float) -> float:
    """The slope of the drag from the free velocity to the present one, which a steady contact restores."""
    forces = state.forces
    if forces.quadratic == 0.0:
        return forces.k
    vx, vy = euler_velocity(forces, state.path.vx, state.path.vy, h)
    free_x, free_y = vx - forces.wind_x, vy - forces.wind_y
    held_x, held_y = state.path.vx - forces.wind_x, state.path.vy - forces.wind_y
    free, held, change = (
        length(free_x, free_y),
        length(held_x, held_y),
        length(held_x - free_x, held_y - free_y),
    )
    cosine = (held - free) / change if change > 0.0 else 0.0
    return forces.k + forces.quadratic * 0.5 * (held + free) * (1.0 + min(cosine * cosine, 1.0))


@inlined
def set_free_velocity(sim: Simulation, slot: int, vx: float, vy: float, spin: float) -> None:
    """Say what velocity a body would end the tick with, but for the soft step."""
    velocity, kick = sim.solver.velocities[slot + 1], sim.solver.kicks[slot + 1]
    if sim.solver.colours[slot + 1]:
        share = 1.0 / sim.solver.tally.substeps
        kick.x, kick.y, kick.angle = (
            share * (vx - velocity.x),
            share * (vy - velocity.y),
            share * (spin - velocity.angle),
        )
    else:
        velocity.x, velocity.y, velocity.angle = vx, vy, spin
        kick.x = kick.y = kick.angle = 0.0


@helper
def apply_forces(sim: Simulation) -> int:
    """Give each body its free velocity. List in `keys` those that need the direct solve, and count them."""
    solver, h, seeds, active = sim.solver, sim.clock.tick_end - sim.clock.tick_start, 0, 0
    share = 1.0 / solver.tally.substeps
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        solver.active[active] = slot + 1
        prefetch(sim.residents[stepped_ahead(sim, i)], 2)
        if sim.residence[slot]:
            resident, velocity = sim.residents[slot], load(solver.velocities[slot + 1])
            free = velocity + load(resident.pull) * h
            if sim.residence[slot] & DRAGGED:
                free *= 1.0 / (1.0 + load(resident.drag) * h)
            store(resident.before, velocity)
            store(resident.free, free)
            if sim.residence[slot] & STEERED:
                before, steered = resident.before, resident.free
                steered.x, steered.y = euler_velocity(sim.states[slot].forces, before.x, before.y, h)
                free = load(steered)
            if solver.colours[slot + 1]:
                store(solver.kicks[slot + 1], share * (free - velocity))
                active += 1
            else:
                store(solver.velocities[slot + 1], free)
                store(solver.kicks[slot + 1], 0.0)
            if sim.residence[slot] & JOINTED:
                prefetch_lines(sim.states[stepped_ahead(sim, i)], _SEEDED)
                seeds = _add_seed(sim, slot, seeds, 0.0)
        elif is_solved(sim.states[slot]):
            state = sim.states[slot]
            vx, vy, spin = _start_tick(state, h)
            set_free_velocity(sim, slot, vx, vy, spin)
            active += solver.colours[slot + 1] != 0
            may_overload = (state.seeded and state.first_joint != 0) or is_propelled(sim.world, state)
            overload = overload_of(sim, slot) if may_overload else 0.0
            state.seeded |= overload > 0.0
            if state.seeded or state.was_seeded or is_bound(state):
                seeds = _add_seed(sim, slot, seeds, overload)
            state.was_seeded = state.seeded
    solver.tally.bodies = active
    return seeds


@inlined
def _add_seed(sim: Simulation, slot: int, seeds: int, overload: float) -> int:
    """The heaviest goes first, since its burden cannot enter an island that is solved."""
    key_body(sim, sim.keys[seeds + 1], slot)
    sim.keys[seeds + 1].time = min(sim.states[slot].inverse_mass, 1.0 / overload)
    return seeds + 1


@inlined
def _start_tick(state: BodyState, h: float) -> tuple[float, float, float]:
    """Return a body's free velocity, and forget what held it."""
    (vx, vy, spin), rate = free_velocity(state, h), 1.0 / h
    state.lag_x, state.lag_y = (vx - state.path.vx) * rate, (vy - state.path.vy) * rate
    state.supported, state.sunk = False, 0.0
    return vx, vy, spin


@helper
def evict_in_tick(sim: Simulation, slot: int) -> None:
    """If a body is a resident, make it an ordinary one, after the forces have been applied."""
    if sim.residence[slot]:
        evict(sim, slot)
        _start_tick(sim.states[slot], sim.clock.tick_end - sim.clock.tick_start)


@inlined
def is_substepped(sim: Simulation, slot: int) -> bool:
    """Whether the soft step moves a body in this tick, once the islands are solved."""
    if sim.solver.colours[slot + 1]:
        return True
    return sim.states[slot].is_substepped and sim.states[slot].stamp == sim.clock.stamp


@helper
def lay_segments(sim: Simulation) -> None:
    """Put each body on its straight segment for the tick. Only one that may have an event asks for it."""
    solver, clock = sim.solver, sim.clock
    h, per_second = clock.tick_end - clock.tick_start, 1.0 / (solver.tally.substeps * solver.tally.substep)
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        prefetch_lines(sim.residents[stepped_ahead(sim, i)], _MOVED)
        if sim.residence[slot]:
            if _move_resident(sim, slot, h, per_second):
                continue
            evict_in_tick(sim, slot)
        if is_solved(sim.states[slot]):
            _lay_segment(sim, slot, h, per_second)
    clock.laid_at, clock.laid_span = clock.tick_start, h


@inlined
def _move_resident(sim: Simulation, slot: int, h: float, per_second: float) -> bool:
    """As `_lay_segment`, on the three coordinates at once. False, and no change, if it nears a limit."""
    resident, pose, velocity = (
        sim.residents[slot],
        sim.solver.poses[slot + 1],
        sim.solver.velocities[slot + 1],
    )
    start, after = start_of_tick(sim, slot), load(velocity)
    correction = (load(pose) - start) * per_second - after
    if not (sim.solver.colours[slot + 1] or sim.residence[slot] & JOINTED):
        correction, sim.solver.loads[slot + 1] = quad_of(0.0, 0.0, 0.0, 0.0), 0.0
    chord, speed = after + correction, abs(after)
    end = start + chord * h
    fades = (speed > 0.0) & (speed < 2.0 * NEGLIGIBLE)
    whirls = (abs(velocity.angle) > resident.most_spin) | (
        bits_of(abs(chord * h) > resident.most_turn) >> 2 & 1
    )
    if whirls | bits_of(fades | (speed > resident.most_speed)):
        return False
    store(resident.start, start)
    store(resident.after, after)
    store(resident.correction, correction)
    store(pose, end)
    store(velocity, chord - correction)
    first, state = resident.start, sim.states[slot]
    place_disc(sim.discs[slot], first.x, first.y, pose.x - first.x, pose.y - first.y, resident.reach)
    sim.residence[slot] = sim.residence[slot] & ~RESTARTED | UNWRITTEN
    if bits_of((end < load(resident.low)) | (end > load(resident.high))):
        state.has_bounds = False
        ask_for_event(sim, slot)
    elif sim.queue.places[slot]:
        ask_for_event(sim, slot)
    return True


@helper
def _lay_segment(sim: Simulation, slot: int, h: float, per_second: float) -> None:
    solver, rate = sim.solver, 1.0 / h
    state, velocity, pose = sim.states[slot], solver.velocities[slot + 1], solver.poses[slot + 1]
    path, is_member = state.path, state.stamp == sim.clock.stamp
    is_posed = is_substepped(sim, slot) or (is_member and not state.walks)
    falls = state.walks and _falls_freely(
        sim, slot, (velocity.x - path.vx) * rate, (velocity.y - path.vy) * rate
    )
    if is_posed:
        # The solver has moved its pose, perhaps along a curve, and the segment is the chord.
        state.correction_x += (pose.x - path.x) * per_second - velocity.x
        state.correction_y += (pose.y - path.y) * per_second - velocity.y
        state.correction_spin += (pose.angle - path.angle) * per_second - velocity.angle
    else:
        solver.loads[slot + 1] = 0.0
    note_support(state, path.vx, path.vy, velocity, rate, is_posed or state.first_joint != 0)
    if state.forces.dry + state.forces.spin_dry > 0.0:
        vx, vy, spin = free_velocity(state, h)
        state.kick_x, state.kick_y, state.spin_kick = velocity.x - vx, velocity.y - vy, velocity.angle - spin
    path.vx, path.vy, path.spin = velocity.x, velocity.y, velocity.angle
    limit_speed(state, sim.world.max_speed)
    if (path.vx != velocity.x or path.vy != velocity.y) and state.supported and not is_bound(state):
        _keep_shove(state, velocity.x - path.vx, velocity.y - path.vy, h)
    straighten(path, h)
    if falls and path.vx == velocity.x and path.vy == velocity.y:
        fall(sim, slot)
        path.vx, path.vy = path.vx - path.ax * h, path.vy - path.ay * h
    path.vx += state.correction_x
    path.vy += state.correction_y
    path.spin += state.correction_spin
    pose.x, pose.y, pose.angle = path.x + path.vx * h, path.y + path.vy * h, path.angle + path.spin * h
    state.struck, state.collapse = False, 0.0
    clear_collapse(state)
    state.swept = abs(path.spin) * h * state.extent > FAST_TURN * state.size
    state.version += 1
    if not state.walks:
        lay_disc(state, sim.discs[slot])
    state.has_bounds = keeps_bounds(sim, slot)
    if state.swept or sim.queue.places[slot] or not state.has_bounds:
        ask_for_event(sim, slot)
    is_plain = not is_member or (state.first_joint != 0 and not state.seeded)
    if is_plain and state.has_disc and not state.swept:
        admit(sim, slot)


@helper
def _keep_shove(state: BodyState, x: float, y: float, h: float) -> None:
    """A cap has taken a velocity from a body. It still moves by what its own forces cannot account for.

    That is a shove by its contacts, which would otherwise go through it.
    """
    taken, own = length(x, y), (length(state.forces.ax, state.forces.ay) + state.forces.steer) * h
    if taken > own:
        state.correction_x += (1.0 - own / taken) * x
        state.correction_y += (1.0 - own / taken) * y


@helper
def _falls_freely(sim: Simulation, slot: int, ax: float, ay: float) -> bool:
    """Whether nothing has changed how fast a character in the air rises or falls."""
    state, (x, y) = sim.states[slot], up_for(sim, slot)
    free = x * state.lag_x + y * state.lag_y
    return not sim.compounds[slot].ground and abs(x * ax + y * ay - free) <= FREE_FALL * abs(free)
