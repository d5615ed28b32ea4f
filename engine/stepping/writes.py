"""Brings the game's writes into a simulation."""

import math

from carom.engine.character.moves import follow_write
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined, kernel, prefetch
from carom.engine.core.records import Index, Table
from carom.engine.core.vectors import length
from carom.engine.ecs.body import (
    HAS_CHARACTER,
    HAS_CIRCLE,
    HAS_FORM,
    HAS_FRICTION,
    HAS_JOINT,
    HAS_KINEMATIC,
    HAS_MAX_SPEED,
    HAS_PARTS,
    HAS_PLACE,
    HAS_RESTITUTION,
    HAS_SENSOR,
    HAS_SHAPE,
    HAS_SPIN,
    HAS_TERRAIN,
    HAS_VELOCITY,
    Body,
)
from carom.engine.ecs.state import Globals
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import remove
from carom.engine.motion.caps import Caps, capped
from carom.engine.motion.path import elapsed, state_at
from carom.engine.scene.accounts import follow_step
from carom.engine.scene.body_tables import KINEMATIC, STATIC, STEPPED, BodyState
from carom.engine.scene.colliders import drop_colliders
from carom.engine.scene.forces import feel_at, read_forces, read_pull
from carom.engine.scene.joints import drop_joint
from carom.engine.scene.mass import centre_offset
from carom.engine.scene.modes import (
    ask_for_event,
    clear_collapse,
    enter_solver,
    is_bound,
    join_moving,
    limit_speed,
    lose_support,
    path_changed,
    slot_ahead,
    wake,
    wake_joined,
)
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.neighbours import forget_neighbours
from carom.engine.scene.pairs import drop_pair, follow_link, release_contacts, review_pairs
from carom.engine.scene.policy import body_velocity, has_soft_contacts
from carom.engine.scene.residents import admit, catch_up, clear_solver_rows, read_residence
from carom.engine.scene.zones import has_places
from carom.engine.solver.contacts import MOVABLE_COLOURS
from carom.engine.stepping.doubts import forget_touches_of
from carom.engine.stepping.kinematic import read_motion, start_kinematic
from carom.engine.stepping.policy import start_free
from carom.engine.stepping.tolerances import NUDGE
from carom.engine.timeline.cell_impacts import leave_cell_list
from carom.engine.timeline.queue import NO_EVENT, requeue


@kernel
def take_writes(sim: Simulation, slots: Table[Index]) -> None:
    """Start the slots that changed afresh from their columns.

    Shapes other than balls may then need `add_colliders`, and such a body starts only when it is written
    again after that. Joints need `add_joints`, and edited terrain a patch. The log must have room for
    every pair.
    """
    follow_step(sim)
    for i in range(len(slots)):
        slot = slots[i]
        body, state = sim.bodies[slot], sim.states[slot]
        wake(sim, slot)
        if state.joint and not (state.id == body.id and body.has & HAS_JOINT):
            drop_joint(sim, state.joint)
        if not (
            (state.mode != STATIC or state.noncircular or body.has & HAS_TERRAIN) and _same_form(body, state)
        ):
            if state.id == body.id:
                _surface(body)
            _retire(sim, slot)
        state.id, state.form, state.outline = body.id, body.has & HAS_FORM, body.outline
        state.given_radius, state.layers = body.radius, body.member << 32 ^ body.mask
        if body.has & HAS_KINEMATIC:
            start_kinematic(sim, slot)
        elif body.has & HAS_VELOCITY:
            state.walks = body.has & HAS_CHARACTER != 0 and body.has & (HAS_SHAPE | HAS_PARTS) != 0
            state.noncircular = state.walks or body.has & (HAS_SHAPE | HAS_PARTS) & ~HAS_CIRCLE != 0
            if state.first_collider != POINT or not state.noncircular:
                _start(sim, slot)


@kernel
def take_plain_writes(sim: Simulation, slots: Table[Index]) -> bool:
    """Take writes that leave dynamic bodies what they were. False, and no change, if any does more.

    Unlike `take_writes`, this lets the states of other residents be behind.
    """
    for i in range(len(slots)):
        body, state = sim.bodies[slots[i]], sim.states[slots[i]]
        if state.mode <= KINEMATIC or state.walks or body.has & (HAS_PLACE | HAS_JOINT) or state.joint:
            return False
        if not _same_form(body, state):
            return False
    for i in range(len(slots)):
        catch_up(sim, slots[i])
    take_writes(sim, slots)
    return True


@kernel
def take_fields(sim: Simulation) -> int:
    """Give a new gravity or wind to the bodies of the soft step, and to those that linger after a heap.

    Each tick reads their forces. List in `found` the other dynamic bodies, which must start afresh, and
    count them.
    """
    count = 0
    for i in range(sim.counts.moving):
        slot = sim.moving[i]
        later = slot_ahead(sim, i)
        prefetch(sim.bodies[later], 4)
        prefetch(sim.states[later].forces, 2)
        state, pull = sim.states[slot], sim.residents[slot].pull
        stays = sim.solver.colours[slot + 1] != 0 or (state.plain_ticks < 0 and is_solved(state))
        if stays and state.id == sim.bodies[slot].id and not state.walks:
            read_pull(state.forces, sim.bodies[slot], sim.world)
            state.sleep_since, pull.x, pull.y = sim.world.time, state.forces.ax, state.forces.ay
        elif state.mode > KINEMATIC and state.id == sim.bodies[slot].id:
            sim.found[count], count = slot, count + 1
    return count


@helper
def _same_form(body: Body, state: BodyState) -> bool:
    """Whether a written slot is still the same shape on the same layers, so that its pairs can stay."""
    same_shape = (
        state.form == body.has & HAS_FORM
        and state.outline == body.outline
        and state.given_radius == body.radius
    )
    return state.id == body.id and same_shape and state.layers == body.member << 32 ^ body.mask


@helper
def _retire(sim: Simulation, slot: int) -> None:
    """Take a slot out of everything, and leave it as that of a static entity without colliders."""
    state = sim.states[slot]
    forget_touches_of(sim, slot)
    wake_joined(sim, slot)
    if sim.cells.places[slot]:
        leave_cell_list(sim, slot)
    while state.first_link:
        index, other, _ = follow_link(sim, state.first_link)
        if sim.pairs[index].held or (sim.states[other].walks and sim.bodies[other].footing.wall == state.id):
            lose_support(sim, other)
        drop_pair(sim, index)
    drop_colliders(sim, slot)
    if state.mode != STATIC:
        remove(sim.ball_grid, slot)
        sim.queue.events[slot].kind = NO_EVENT
        requeue(sim.queue, slot)
        sim.counts.kinematic -= state.mode == KINEMATIC
        sim.counts.noncircular -= state.noncircular
        sim.counts.characters -= state.walks
        sim.counts.moving -= 1
        last = sim.moving[state.place] = sim.moving[sim.counts.moving]
        sim.states[last].place = state.place
    version, pending, listed, unplanned = state.version, state.pending, state.listed, state.unplanned
    joint, first_joint = state.joint, state.first_joint
    sim.states[slot] = sim.blank
    clear_solver_rows(sim, slot)
    forget_neighbours(sim, slot)
    state.version, state.pending, state.listed, state.unplanned = version + 1, pending, listed, unplanned
    state.joint, state.first_joint = joint, first_joint
    sim.clock.rejoined |= first_joint != 0
    state.path.t0, state.path.span = sim.world.time, math.inf


@helper
def _start(sim: Simulation, slot: int) -> None:
    """Put a dynamic body on a path from the state in its columns."""
    body, state = sim.bodies[slot], sim.states[slot]
    now, path = sim.world.time, state.path
    x, y, vx, vy, angle, spin = state_at(path, elapsed(path, now))
    dx, dy = centre_offset(sim, slot, angle)
    turn, is_new = body.angle - angle, state.mode == STATIC
    moved = is_new or body.x != x - dx or body.y != y - dy or (state.noncircular and turn != 0.0)
    pushed = (body.vx, body.vy) != body_velocity(sim, state, vx, vy)
    spun = body.spin != spin - state.correction_spin
    way = length(body.x + dx - x, body.y + dy - y) + abs(turn) * state.extent * state.noncircular
    is_stepped = is_solved(state) and not state.walks
    is_nudged = moved and is_stepped and way < NUDGE * state.size
    if is_new:
        _join(sim, slot)
    elif is_nudged:
        review_pairs(sim, slot)
    elif moved:
        release_contacts(sim, slot)
        state.supported, state.sunk = False, 0.0
    state.placed, state.sleep_since = now if moved else state.placed, now
    in_contact = sim.solver.colours[slot + 1] != 0
    _read_properties(sim, slot)
    if not (moved or pushed or spun or turn != 0.0) and _keeps_segment(sim, slot, in_contact):
        if sim.residence[slot]:
            read_residence(sim, slot)
        return
    if moved:
        dx, dy = centre_offset(sim, slot, body.angle)
    is_held = is_nudged or (
        is_stepped and not moved and (in_contact or state.seeded or state.first_joint != 0)
    )
    if is_held and path.t0 == sim.clock.tick_start and not state.is_crushed:
        if moved or turn != 0.0:
            _shift_segment(sim, slot, moved * (body.x + dx - x), moved * (body.y + dy - y), turn)
        if pushed or spun or not moved:
            _wait_for_tick(sim, slot)
        return
    if state.noncircular or not state.soft:
        _surface(body)
    read_motion(state, body, now)
    state.struck = True
    clear_collapse(state)
    state.collapse = 0.0 if moved or pushed else state.collapse
    if state.noncircular:
        path.x, path.y = (body.x + dx, body.y + dy) if moved else (x, y)
    limit_speed(state, sim.world.max_speed)
    if state.mode == STEPPED and (state.supported or in_contact or is_nudged):
        enter_solver(sim, slot)
    else:
        start_free(sim, slot)
    if state.walks:
        follow_write(sim, slot, moved, pushed)


@inlined
def _join(sim: Simulation, slot: int) -> None:
    state = sim.states[slot]
    join_moving(sim, slot)
    state.soft = has_soft_contacts(sim) and not is_bound(state)
    sim.counts.noncircular += state.noncircular
    sim.counts.characters += state.walks


@inlined
def _keeps_segment(sim: Simulation, slot: int, in_contact: bool) -> bool:
    """After a write that leaves a body's motion as it is. Each tick reads the forces anyway.

    Were a struck body started afresh by its hit's handler, it would never collapse.
    """
    body, state = sim.bodies[slot], sim.states[slot]
    is_kept = in_contact or (is_solved(state) and not state.walks and state.struck)
    return is_kept and capped(state.caps, body.vx, body.vy) == (body.vx, body.vy)


@inlined
def _shift_segment(sim: Simulation, slot: int, dx: float, dy: float, turn: float) -> None:
    path = sim.states[slot].path
    path.x, path.y, path.angle = path.x + dx, path.y + dy, path.angle + turn
    path_changed(sim, slot)


@helper
def _wait_for_tick(sim: Simulation, slot: int) -> None:
    """Give a body that the solver holds its written velocity, but keep its segment.

    Until the next tick no contact or joint would resist, so a steered crowd would cave in.
    """
    body, state = sim.bodies[slot], sim.states[slot]
    (vx, vy), path = capped(state.caps, body.vx, body.vy), state.path
    most_spin = sim.world.max_speed / state.extent
    state.correction_x, state.correction_y = path.vx - vx, path.vy - vy
    state.correction_spin = path.spin - min(max(body.spin, -most_spin), most_spin)
    # A heap's contacts rebound in the soft step. Others must be told to leave that to the timeline.
    state.struck |= state.seeded or sim.solver.colours[slot + 1] & MOVABLE_COLOURS == 0
    if state.struck:
        path_changed(sim, slot)
    elif sim.residence[slot]:
        admit(sim, slot)


@helper
def _read_properties(sim: Simulation, slot: int) -> None:
    """Take a dynamic body's size, masses, friction and forces from its columns."""
    body, state = sim.bodies[slot], sim.states[slot]
    if state.noncircular:
        uniform = body.mass * sim.compounds[slot].gyration
    else:
        # A body without a shape turns, and comes to rest, like a disc of radius 1.
        state.radius, state.size = body.radius, body.radius if body.radius > 0.0 else 1.0
        state.meets_own_layers = (
            body.radius > 0.0 and body.member & body.mask != 0 and not body.has & HAS_SENSOR
        )
        uniform = 0.5 * body.mass * state.size * state.size
    inverse_moment = 1.0 / (body.moment if body.moment > 0.0 else uniform) if body.has & HAS_SPIN else 0.0
    if state.noncircular and (state.walks or inverse_moment != state.inverse_moment):
        state.has_bounds = False  # Its bounds were made for another step, or for a body that cannot turn.
    before = _contact_properties(state)
    state.inverse_mass, state.inverse_moment, state.rolling = 1.0 / body.mass, inverse_moment, body.rolling
    state.friction = body.friction if body.has & HAS_FRICTION else -1.0
    state.restitution = body.restitution if body.has & HAS_RESTITUTION else -1.0
    state.stiffness, state.damping, state.surface_speed = body.stiffness, body.damping, body.surface_speed
    read_caps(state.caps, body, sim.world)
    if has_places(sim):
        dx, dy = centre_offset(sim, slot, body.angle)
        feel_at(sim, slot, body.x + dx, body.y + dy, body.angle)
    else:
        read_forces(state.forces, body, sim.world, inverse_moment)
    if is_solved(state) and before != _contact_properties(state):
        sim.residence[slot] = 0
        review_pairs(sim, slot)
        ask_for_event(sim, slot)


@inlined
def _contact_properties(
    state: BodyState,
) -> tuple[float, float, float, float, float, float, float, float, float, float]:
    return (
        state.inverse_mass,
        state.inverse_moment,
        state.forces.k,
        state.forces.spin_k,
        state.friction,
        state.rolling,
        state.restitution,
        state.stiffness,
        state.damping,
        state.surface_speed,
    )


@helper
def _surface(body: Body) -> None:
    """Put a ball that has sunk behind a soft wall back on its own side, now that its spring is gone."""
    body.x, body.y = body.x + body.lift_x, body.y + body.lift_y
    body.lift_x = body.lift_y = 0.0


@helper
def read_caps(caps: Caps, body: Body, world: Globals) -> None:
    if body.has & HAS_MAX_SPEED:
        own = body.caps
        caps.low_x, caps.high_x, caps.low_y, caps.high_y = own.low_x, own.high_x, own.low_y, own.high_y
        caps.speed = min(own.speed, world.max_speed)
    else:
        caps.low_x, caps.high_x, caps.low_y, caps.high_y = -math.inf, math.inf, -math.inf, math.inf
        caps.speed = world.max_speed
