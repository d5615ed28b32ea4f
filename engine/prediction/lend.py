"""Sets up a scratch timeline with the bodies that move in a prediction, their paths and their contacts."""

from carom.engine.constraints.soft_contacts import adopt_contact, adopt_pair
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, kernel
from carom.engine.core.records import NONE, Index, Table
from carom.engine.core.vectors import turned_by
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import remove
from carom.engine.motion.path import Path, elapsed, state_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC, STEPPED
from carom.engine.scene.borrowing import borrow_collider, copy_slot, freeze, has_room_to_borrow, is_lent
from carom.engine.scene.joints import adopt_joint
from carom.engine.scene.modes import ask_for_event, join_moving, list_as_stepped, lose_support
from carom.engine.scene.ordering import sort_keys
from carom.engine.scene.pairs import add_pair, follow_joint, follow_link
from carom.engine.scene.residents import clear_solver_rows
from carom.engine.solver.colouring import clear_contacts, colour_at, contact_at
from carom.engine.timeline.queue import NO_EVENT

# What becomes of the other dynamic bodies.
FROZEN, ABSENT, MOVING = 0, 1, 2


@kernel
def lend(sim: Simulation, real: Simulation, subject: int, others: int, ignored: Table[Index]) -> bool:
    """Make the scratch `sim` start as `real` stands. False if it needs more room.

    The real slot `subject` becomes slot 0; for NONE that slot is left empty for a body yet to be made.
    """
    _clear(sim, real, others)
    loans = sim.lender.slot_loans
    for i in range(len(ignored)):
        loans[ignored[i]].stamp, loans[ignored[i]].copy = sim.loans.stamp, NONE
    if subject == NONE:
        sim.states[0], sim.queue.events[0].kind = sim.blank, NO_EVENT
        sim.loans.slots_made = 1
    elif not _lend_mover(sim, real, subject):
        return False
    if others == MOVING or real.counts.kinematic:
        for i in range(real.counts.moving):
            slot = real.moving[i]
            wanted = others == MOVING or real.states[slot].mode == KINEMATIC
            if wanted and loans[slot].stamp != sim.loans.stamp and not _lend_mover(sim, real, slot):
                return False
    lent = int(subject == NONE)
    while lent < sim.loans.slots_made:
        if sim.states[lent].mode > KINEMATIC and not _lend_joints(sim, real, lent):
            return False
        lent += 1
    for copy in range(subject == NONE, lent):
        if sim.states[copy].mode > KINEMATIC and not _lend_pairs(sim, real, copy):
            return False
    sort_keys(sim.hits, sim.progress.hits)
    for copy in range(lent):
        if sim.states[copy].lost_support:
            lose_support(sim, copy)
    # Bodies that were written since the last step have no bounds yet by which to be found.
    if others == FROZEN:
        for i in range(real.counts.pending):
            if not has_room_to_borrow(sim, 1):
                return False
            if real.states[real.pending[i]].radius > 0.0:
                freeze(sim, real.pending[i])
            elif not _lend_colliders(sim, real, real.pending[i]):
                return False
    return True


@kernel
def positions_along(trace: Table[Path], times: Table[float], x: float, y: float, out: Table[float]) -> None:
    """Write the origin's x and y, in turn, for each world time, from the last path that has started by then.

    The paths are those of the centre of mass, which is at (x, y) in the body's own axes.
    """
    for i in range(len(times)):
        low, high = 0, len(trace)
        while high - low > 1:
            middle = (low + high) // 2
            if trace[middle].t0 <= times[i]:
                low = middle
            else:
                high = middle
        centre_x, centre_y, _, _, angle, _ = state_at(trace[low], elapsed(trace[low], times[i]))
        dx, dy = turned_by(x, y, angle)
        out[2 * i], out[2 * i + 1] = centre_x - dx, centre_y - dy


@helper
def _clear(sim: Simulation, real: Simulation, others: int) -> None:
    clock = sim.clock
    for slot in range(sim.loans.slots_made):
        remove(sim.ball_grid, slot)
        sim.queue.places[slot] = 0
        clear_solver_rows(sim, slot)
    for index in range(1, sim.counts.colliders_made + 1):
        remove(sim.collider_grid, index)
    sim.world.time = sim.loans.borrowed_at = real.world.time
    sim.world.gravity_x, sim.world.gravity_y = real.world.gravity_x, real.world.gravity_y
    sim.world.wind_x, sim.world.wind_y = real.world.wind_x, real.world.wind_y
    sim.world.max_speed, sim.world.logged, sim.world.doubts = real.world.max_speed, 0, 0
    sim.world.allow_sleep = real.world.allow_sleep
    clock.tick_start, clock.tick_end = real.clock.tick_start, real.clock.tick_end
    clock.period = real.clock.period
    clock.stamp = max(clock.stamp, real.clock.stamp) + 1
    sim.loans.stamp += 1
    sim.loans.traced_slot = 0
    sim.loans.borrows, sim.loans.freezes, sim.loans.traced, sim.loans.traced_version = (
        True,
        others == FROZEN,
        0,
        NONE,
    )
    sim.loans.slots_made = sim.counts.moving = sim.counts.kinematic = sim.queue.size.length = 0
    sim.counts.pending = sim.counts.stepped = sim.counts.unplanned = sim.counts.noncircular = 0
    clear_contacts(sim.solver)
    sim.solver.tally.substep, sim.solver.tally.substeps = (
        real.solver.tally.substep,
        real.solver.tally.substeps,
    )
    sim.progress.hits = sim.progress.hits_logged = sim.counts.nearby = sim.counts.characters = (
        sim.counts.blows
    ) = 0
    sim.counts.joints = sim.counts.joints_made = sim.counts.free_joint = 0
    sim.counts.pairs = sim.counts.pairs_made = sim.counts.free_pair = sim.counts.neighbours = 0
    sim.counts.colliders = sim.counts.colliders_made = sim.counts.free_collider = 0


@helper
def _lend_mover(sim: Simulation, real: Simulation, slot: int) -> bool:
    if not has_room_to_borrow(sim, 1):
        return False
    copy, loan = copy_slot(sim, slot), sim.lender.slot_loans[slot]
    loan.stamp, loan.copy = sim.loans.stamp, copy
    sim.states[copy] = real.states[slot]
    state, sim.solver.loads[copy + 1] = sim.states[copy], real.solver.loads[slot + 1]
    state.origin, state.first_link, state.first_collider = slot, 0, POINT
    state.pending = state.listed = state.unplanned = state.has_bounds = state.has_disc = False
    state.first_joint = 0
    if state.noncircular:
        sim.compounds[copy] = real.compounds[slot]
        sim.counts.noncircular += 1
        sim.counts.characters += state.walks
    sim.queue.events[copy].kind = NO_EVENT
    join_moving(sim, copy)
    ask_for_event(sim, copy)
    if state.mode == STEPPED:
        list_as_stepped(sim, copy)
    return _lend_colliders(sim, real, slot)


@helper
def _lend_colliders(sim: Simulation, real: Simulation, slot: int) -> bool:
    """From the last to the first, so that they keep their order, in which sums over them are taken."""
    index = real.states[slot].first_collider
    while real.colliders[index].next != POINT:
        index = real.colliders[index].next
    while index != POINT:
        if not has_room_to_borrow(sim, 1):
            return False
        borrow_collider(sim, index)
        index = real.colliders[index].previous
    return True


@helper
def _lend_joints(sim: Simulation, real: Simulation, copy: int) -> bool:
    """Copy a lent body's joints. The dynamic bodies at their other ends move with it."""
    slot, loans = sim.states[copy].origin, sim.lender.slot_loans
    link = real.states[slot].first_joint
    while link:
        index, other, link = follow_joint(real, link)
        joint = real.joints[index]
        sim.counts.joints_wanted = sim.counts.joints + 1
        if sim.counts.joints_wanted >= len(sim.joints) or not has_room_to_borrow(sim, 1):
            return False
        partner, left_out = NONE, loans[joint.spec.slot].stamp == sim.loans.stamp
        if other != NONE and not left_out:
            if loans[other].stamp != sim.loans.stamp and not _lend_joined(sim, real, other):
                return False
            partner = loans[other].copy
        if left_out or (other != NONE and partner == NONE):
            sim.states[copy].lost_support = True
        elif partner == NONE or partner > copy or sim.states[partner].mode <= KINEMATIC:
            spec = sim.scratch.spec
            sim.scratch.spec = joint.spec
            spec.slot = NONE
            spec.a, spec.b = (copy, partner) if joint.spec.a == slot else (partner, copy)
            adopt_joint(sim, spec, joint)
    return True


@helper
def _lend_joined(sim: Simulation, real: Simulation, slot: int) -> bool:
    if real.states[slot].mode != STATIC:
        return _lend_mover(sim, real, slot)
    loan = sim.lender.slot_loans[slot]
    loan.stamp, loan.copy = sim.loans.stamp, copy_slot(sim, slot)
    return True


@helper
def _lend_pairs(sim: Simulation, real: Simulation, copy: int) -> bool:
    """Copy the pairs of which a lent body is `a`. If it has lost something that it leant on, mark it."""
    slot = sim.states[copy].origin
    link = real.states[slot].first_link
    while link:
        index, other, link = follow_link(real, link)
        pair = real.pairs[index]
        sim.counts.pairs_wanted = sim.counts.pairs + 1
        if sim.counts.pairs_wanted >= len(sim.pairs) or not has_room_to_borrow(sim, 1):
            return False
        own = collider = NONE
        if real.states[other].mode == STATIC or is_lent(sim, other):
            own = POINT if pair.own == POINT else borrow_collider(sim, pair.own)
            collider = POINT if pair.collider == POINT else borrow_collider(sim, pair.collider)
        if own == NONE or collider == NONE:
            sim.states[copy].lost_support = sim.states[copy].lost_support or pair.held
        elif pair.a == slot:
            twin = sim.pairs[add_pair(sim, copy, own, sim.lender.slot_loans[other].copy, collider)]
            adopt_pair(sim, twin, pair, real.blows[pair.blow])
            place = real.solver.places[index]
            if place:
                adopt_contact(sim, twin, colour_at(real.solver, place), contact_at(real.solver, place))
    return True
