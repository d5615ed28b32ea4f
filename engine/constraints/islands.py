"""Solves one island directly in a tick: a body that needs it, and the others that the survey chooses."""

from carom.engine.constraints.assembly import (
    add_member,
    is_outside,
    start_island,
)
from carom.engine.constraints.bodies import evict_in_tick, free_velocity, masses_under_drag
from carom.engine.constraints.choices import is_burdened
from carom.engine.constraints.contact_rows import add_contact_rows
from carom.engine.constraints.correction import correct_poses, correct_positions, note_sinking
from carom.engine.constraints.crushing import give_way_to_walls, note_crushed
from carom.engine.constraints.damping import damp_for_last_pulls
from carom.engine.constraints.jerks import solve_through_jerks
from carom.engine.constraints.joint_loads import (
    clear_loads,
    keep_load,
    note_if_overloaded,
)
from carom.engine.constraints.joint_rows import add_joint_rows
from carom.engine.constraints.open_islands import (
    apply_soft_contacts,
    keep_rows,
    spread_velocities,
)
from carom.engine.constraints.refinement import note_strain
from carom.engine.constraints.spans import fix_taut_spans
from carom.engine.constraints.survey import choose_members, own_contacts
from carom.engine.constraints.tables import (
    DAMPER,
    FIRST_POINT,
    FRICTION,
    SECOND_POINT,
    WALK,
    Simulation,
)
from carom.engine.constraints.walk_row import add_walk_row
from carom.engine.constraints.wedges import yield_if_wedged
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.scene.accounts import set_load
from carom.engine.scene.contact import point_count, update_manifold
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_joint, hold
from carom.engine.scene.policy import yields
from carom.engine.scene.residents import DRAGGED, JOINTED
from carom.engine.scene.touches import begin_touch
from carom.engine.solver.rows import JOINT, Row
from carom.engine.solver.tolerances import JUMP


@helper
def solve_around(sim: Simulation, root: int) -> None:
    """Leave the island's velocities and poses with the solver, and its forces with its pairs and joints."""
    island = sim.island
    _gather(sim, root)
    if island.extent.count == 0 and island.task.is_open:  # The soft step has all that holds them.
        _move_members(sim, False)
        return
    if island.task.displaced:
        note_crushed(sim)
        give_way_to_walls(sim)
    if island.task.is_open:
        apply_soft_contacts(sim)
    if island.extent.count:
        solve_through_jerks(sim)
        yield_if_wedged(sim)
    note_strain(sim)
    _keep_forces(sim)
    if island.task.is_open:
        fix_taut_spans(sim)
        spread_velocities(sim)
        keep_rows(sim)
    _move_members(sim, island.task.is_open)
    if island.task.displaced:
        correct_positions(sim)
    if island.task.has_contacts:
        note_sinking(sim)
    if island.task.displaced:
        correct_poses(sim)
    if island.task.breakable:
        for i in range(island.extent.count):
            if island.rows[i].role >= JOINT:
                note_if_overloaded(sim, island.rows[i].owner)


@helper
def _move_members(sim: Simulation, is_substepped: bool) -> None:
    """Take those that the soft step will not move through the tick, at their solved velocities."""
    island, solver = sim.island, sim.solver
    for i in range(1, island.extent.size):
        member, body = island.members[i], island.members[i].owner + 1
        state = sim.states[member.owner]
        state.supported |= island.loads[i].is_pushed
        state.is_substepped = is_substepped
        if not (is_substepped or solver.colours[body]):
            store(solver.velocities[body], load(member))
            store(solver.poses[body], load(island.loads[i].pose) + island.task.h * load(member))
            solver.loads[body] = 0.0


@helper
def _gather(sim: Simulation, root: int) -> None:
    """Fill the members and the rows, breadth first, in an order that entity ids decide."""
    island, stamp, visited = sim.island, sim.clock.stamp, 1
    start_island(sim, sim.clock.tick_end - sim.clock.tick_start)
    island.survey.burden, island.survey.is_overloaded = 0.0, False
    if sim.solver.tally.contacts or sim.counts.nearby:  # Without any pairs there is nothing to choose.
        root = choose_members(sim, root)
    _join(sim, root)
    while visited < island.extent.size:
        slot, visited = island.members[visited].owner, visited + 1
        for place in range(own_contacts(sim, slot)):
            pair = sim.pairs[sim.found[place]]
            if sim.solver.places[pair.index]:
                review_pair(sim, pair)
                update_manifold(sim, pair)
                pair.burdened = True
            pair.burdened = pair.burdened and is_burdened(sim, pair)
            sim.pair_marks[pair.index] = stamp
            hold(sim, pair, point_count(pair) > 0)
            for each in (pair.a, pair.b):  # Even if it has let go: nothing else may move them now.
                evict_in_tick(sim, each)
                _join(sim, each)
            if pair.held:
                island.task.has_contacts = True
                add_contact_rows(sim, pair.index, False)
        link = sim.states[slot].first_joint
        while link:
            index, other, link = follow_joint(sim, link)
            if sim.joints[index].stamp != stamp:
                sim.joints[index].stamp = stamp
                _join(sim, other)
                add_joint_rows(sim, index)
                clear_loads(sim.joints[index])
        if sim.states[slot].walks:
            add_walk_row(sim, slot)
    if island.task.jointed:
        damp_for_last_pulls(sim)


@inlined
def _join(sim: Simulation, slot: int) -> None:
    if is_outside(sim, slot):
        is_resident, state, h = sim.residence[slot] & JOINTED != 0, sim.states[slot], sim.island.task.h
        if not is_resident:
            evict_in_tick(sim, slot)
        member = add_member(sim, slot, is_resident)
        if is_resident:
            store(member, load(sim.residents[slot].free))
        else:
            member.vx, member.vy, member.spin = free_velocity(state, h)
        if not is_resident or sim.residence[slot] & DRAGGED:
            member.inverse_mass, member.inverse_moment = masses_under_drag(state, h)


@helper
def _keep_forces(sim: Simulation) -> None:
    island, rate = sim.island, sim.island.task.rate
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.role >= JOINT:
            keep_load(sim.joints[row.owner], row, row.impulse * rate)
        elif row.role == WALK:
            sim.compounds[row.owner].drive = row.impulse * rate
        elif row.role != DAMPER:
            _keep_force(sim.pairs[row.owner], row, row.impulse * rate)
            if row.impulse != 0.0:
                island.loads[row.a].is_pushed = island.loads[row.b].is_pushed = True
    for i in range(island.extent.count if island.task.has_contacts else 0):
        if island.rows[i].role == FIRST_POINT:
            _note_load(sim, sim.pairs[island.rows[i].owner])


@helper
def _note_load(sim: Simulation, pair: Pair) -> None:
    pair.last_load = pair.load
    set_load(sim, pair, pair.force, sim.clock.tick_end)
    if pair.touching and pair.hit_speed == 0.0 and not yields(sim, pair):
        begin_touch(sim, pair)
    if pair.force > JUMP * pair.last_load and not yields(sim, pair):
        sim.stale[sim.progress.jumps] = pair.index
        sim.progress.jumps += 1


@inlined
def _keep_force(pair: Pair, row: Row, force: float) -> None:
    """Note the force along one of a pair's rows. They come in order."""
    if row.role == FIRST_POINT:
        pair.force, pair.second_force = force, 0.0
    elif row.role == SECOND_POINT:
        pair.force, pair.second_force = pair.force + force, force
    elif row.role == FRICTION:
        pair.friction_force = force
    else:
        pair.rolling_torque = force
    pair.touching = pair.touching or force > 0.0
