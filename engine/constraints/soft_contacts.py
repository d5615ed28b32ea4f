"""Writes measured pairs into the soft step's lanes, and gives it the kinematic bodies that they lean on."""

import math

from carom.components.rules import LARGEST
from carom.engine.constraints.bodies import masses_under_drag
from carom.engine.constraints.contact_rows import chord_arms, contact_friction, is_too_stiff
from carom.engine.constraints.manifolds import set_points, set_range
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    CORE,
    CORRECTION_SPEED,
    CRUSHED_DEPTH,
    FIXED_MANIFOLD_MARGIN,
    LEAST_IMPACT,
    LEEWAY,
    MANIFOLD_MARGIN,
    POLYGON_MANIFOLD_MARGIN,
    SETTLING,
    STABLE_SPRING,
)
from carom.engine.core.kernel import helper, inlined, kernel
from carom.engine.core.lanes import WIDTH, Lane, copy_lane, lane_of, store
from carom.engine.core.records import Table
from carom.engine.geometry.convex import POINT
from carom.engine.motion.path import elapsed, pose_at, state_at
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import point_count, speeds_of
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import drop_nearby, solver_body
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.ordering import key_pair
from carom.engine.scene.pair_tables import Blow, Pair
from carom.engine.scene.policy import has_soft_contacts, spring_of, yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import catch_up
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import FAST_TURN, GRAZE, SLOP
from carom.engine.solver.blocks import set_masses
from carom.engine.solver.colouring import add_contact, contact_at, list_blocks, note_materials
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, STILL, Block, ContactSolver


@helper
def prepare_contact(sim: Simulation, pair: Pair) -> None:
    """Fill the contact of a measured pair, starting from the pair's forces."""
    a, b, solver = sim.states[pair.a], sim.states[pair.b], sim.solver
    contact, h, size = contact_at(solver, solver.places[pair.index]), solver.tally.substep, smaller_size(a, b)
    tick = solver.tally.substeps * h
    x, y, angle_b = (
        pose_at(b.path, sim.world.time) if b.mode == KINEMATIC else (b.path.x, b.path.y, b.path.angle)
    )
    contact.dx, contact.dy, contact.angle_a, contact.angle_b = (
        a.path.x - x,
        a.path.y - y,
        a.path.angle,
        angle_b,
    )
    _set_limits(sim, pair, contact)
    spring = _followed_spring(sim, pair)
    give = spring[2]
    contact.parting = give + max(pair.gap, 0.0) + SLOP * size if pair.touching else math.inf
    contact.restitution = restitution_between(sim, pair)
    contact.threshold = max(
        restitution_threshold(sim, pair), GRAZE * speeds_of(pair, a), LEAST_IMPACT * size / tick
    )
    if yields(sim, pair):
        contact.threshold = LARGEST
    contact.inverse_mass_a, contact.inverse_moment_a = masses_under_drag(a, tick)
    contact.inverse_mass_b, contact.inverse_moment_b = masses_under_drag(b, tick)
    contact.lever_a, contact.lever_b, shift = chord_arms(sim, pair, tick)
    contact.friction, contact.rolling, contact.surface_speed = contact_friction(sim, pair)
    note_materials(solver, contact)
    contact.friction_impulse, contact.rolling_impulse = pair.friction_force * h, pair.rolling_torque * h
    set_points(pair, contact, shift, give, size, h)
    if b.mode > KINEMATIC:
        set_range(sim, pair, contact, give)
    _set_masses(sim, pair, contact)
    _set_spring(sim, pair, contact, spring)


@inlined
def _set_masses(sim: Simulation, pair: Pair, contact: Lane[Block]) -> None:
    turn = contact.inverse_moment_a + contact.inverse_moment_b
    contact.rolling_mass = 1.0 / turn if contact.rolling > 0.0 else 0.0
    set_masses(sim.solver.blocks[sim.solver.places[pair.index] // WIDTH], pair.own != POINT)


@inlined
def _followed_spring(sim: Simulation, pair: Pair) -> tuple[float, float, float, bool]:
    spring = spring_of(sim, pair)
    return (0.0, 0.0, 0.0, False) if is_too_stiff(sim, pair, spring[0]) else spring


@inlined
def _set_spring(
    sim: Simulation, pair: Pair, contact: Lane[Block], spring: tuple[float, float, float, bool]
) -> None:
    """Its force is taken at the start of a substep, which keeps its energy. A stiff one needs damping too."""
    if has_soft_contacts(sim):
        (stiffness, damping, contact.give, may_pull), h = spring, sim.solver.tally.substep
        damping = max(damping, h * stiffness - STABLE_SPRING * contact.mass / h)
        share = 1.0 / max(point_count(pair), 1)
        contact.stiffness, contact.damping = share * stiffness, share * damping
        contact.least_spring_impulse = -LARGEST if may_pull else 0.0


@inlined
def _set_limits(sim: Simulation, pair: Pair, contact: Lane[Block]) -> None:
    size, fixed = smaller_size(sim.states[pair.a], sim.states[pair.b]), sim.states[pair.b].mode <= KINEMATIC
    theirs = sim.colliders[pair.collider]
    contact.extent_a, contact.extent_b = (
        sim.colliders[pair.own].extent,
        theirs.extent if theirs.moves else 0.0,
    )
    share = MANIFOLD_MARGIN if pair.own == POINT else POLYGON_MANIFOLD_MARGIN
    contact.margin = (FIXED_MANIFOLD_MARGIN if fixed else share) * size
    # A limit would cap a spring's force, and one contact of a pressed row would then take all its shortening.
    contact.recovery = CORRECTION_SPEED * size if fixed else math.inf


@kernel
def renew_contacts(sim: Simulation, altered: Table[bool]) -> None:
    """Work out again what follows in each contact from its bodies and its geometry.

    A waiting write has changed the materials in the `altered` slots, whose contacts it will make anew.
    """
    for index in range(1, sim.counts.pairs_made + 1):
        if sim.solver.places[index]:
            pair, contact = sim.pairs[index], contact_at(sim.solver, sim.solver.places[index])
            _set_limits(sim, pair, contact)
            if not (altered[pair.a] or altered[pair.b]):
                contact.restitution = restitution_between(sim, pair)
                contact.friction, contact.rolling, contact.surface_speed = contact_friction(sim, pair)
                note_materials(sim.solver, contact)
            _set_masses(sim, pair, contact)
            h = sim.solver.tally.substep
            if contact.give > 0.0:  # A true contact has over twice this.
                least = 0.5 * h * contact.stiffness - STABLE_SPRING * contact.mass / h
                contact.damping = max(contact.damping, least)


@inlined
def note_touch(sim: Simulation, pair: Pair, touches: bool) -> None:
    """List a pair whose touch begins or ends. Beginnings are reported first, so that a seam is no parting."""
    if touches != pair.reported:
        sim.progress.touches += 1
        key_pair(sim, sim.hits[sim.progress.touches], pair, 0.0 if touches else 1.0)


@helper
def load_platforms(sim: Simulation, moves: bool) -> None:
    """Give the solver the kinematic bodies of its contacts, and if it `moves` them, list them as active."""
    solver = sim.solver
    list_blocks(solver)
    if not sim.counts.kinematic:
        return
    for i in range(_first_fixed_block(solver), solver.tally.blocks):
        for lane in range(WIDTH):
            body = solver.blocks[solver.order[i]].b[lane]
            if body != STILL and sim.states[body - 1].stamp != sim.clock.stamp:
                load_platform(sim, body - 1)
                sim.states[body - 1].stamp = sim.clock.stamp
                solver.active[solver.tally.bodies if moves else 0] = body
                solver.tally.bodies += moves


@helper
def load_platform(sim: Simulation, slot: int) -> None:
    path, pose, velocity = sim.states[slot].path, sim.solver.poses[slot + 1], sim.solver.velocities[slot + 1]
    pose.x, pose.y, velocity.x, velocity.y, pose.angle, velocity.angle = state_at(
        path, elapsed(path, sim.world.time)
    )
    store(sim.solver.kicks[slot + 1], 0.0)


@helper
def _first_fixed_block(solver: ContactSolver) -> int:
    first = solver.tally.blocks
    while first and solver.links[solver.order[first - 1]].shelf >= FIRST_FIXED_SHELF:
        first -= 1
    return first


@helper
def note_soft_sinking(sim: Simulation) -> None:
    """As `note_sinking`, once the segments are laid. A body that goes too deep is swept against its walls."""
    solver = sim.solver
    for i in range(_first_fixed_block(solver), solver.tally.blocks):
        block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1
        for lane in range(WIDTH):
            contact = lane_of(block, lane)
            if contact.a == STILL:
                break
            catch_up(sim, contact.a - 1)
            state, other = sim.states[contact.a - 1], solver.velocities[contact.b]
            path, least = state.path, contact.separation
            # The separations are those at the tick's end. One that is growing was less at its start.
            rate = contact.nx * (path.vx - other.x) + contact.ny * (path.vy - other.y)
            least -= path.span * max(rate + contact.arm_a * path.spin - contact.arm_b * other.angle, 0.0)
            if two_points:
                rate += contact.second_arm_a * path.spin - contact.second_arm_b * other.angle
                least = min(least, contact.second_separation - path.span * max(rate, 0.0))
            depth = max(-least, 0.0)
            sunk = depth + (2.0 * LEEWAY if two_points else SETTLING) * state.size
            state.sunk = min(max(state.sunk, sunk), (1.0 - CORE) * state.size)
            # A turning surface tilts under the body, and curves away from its tangent.
            turn = abs(other.angle) * path.span
            swerve = turn * (min(contact.extent_b, 2.0 * reach_of_body(state)) + turn * contact.extent_b)
            if -least > CRUSHED_DEPTH * state.size or swerve > FAST_TURN * state.size:
                state.swept, sim.residence[contact.a - 1] = True, 0
                ask_for_event(sim, contact.a - 1)


@helper
def adopt_pair(sim: Simulation, twin: Pair, pair: Pair, blow: Blow) -> None:
    """Give a new pair all that one of another scene remembers. It keeps its own place in the graph."""
    sim.pairs[0], own = twin, sim.pairs[0]
    sim.pairs[own.index] = pair
    twin.index, twin.a, twin.b, twin.own, twin.collider = own.index, own.a, own.b, own.own, own.collider
    twin.nearby, twin.origin = own.nearby, pair.index
    if pair.blow:
        twin.blow = sim.counts.blows = sim.counts.blows + 1
        sim.blows[twin.blow] = blow
        sim.blows[twin.blow].pair = twin.index
    if pair.hit_speed > 0.0:
        sim.progress.hits += 1
        key_pair(sim, sim.hits[sim.progress.hits], twin, pair.hit_time)


@helper
def adopt_contact(sim: Simulation, twin: Pair, colour: int, original: Lane[Block]) -> None:
    """Give such a pair a copy of the other's contact."""
    drop_nearby(sim, twin)
    a, b = solver_body(sim, twin.a), solver_body(sim, twin.b)
    contact = contact_at(
        sim.solver,
        add_contact(sim.solver, twin.index, a, b, colour, sim.states[twin.a].level, twin.own != POINT),
    )
    copy_lane(contact, original)
    note_materials(sim.solver, contact)
    contact.owner, contact.a, contact.b = twin.index, a, b
