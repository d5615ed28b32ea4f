"""Takes out of a simulation what it remembers of moving bodies, and puts that into the same or another.

Only values go along. Lists, links, bounds, idle pairs and events are built again, which changes no
result. Static entities stay where they are, unless a write to them has yet to be delivered.
"""

import math

from carom.engine.constraints.soft_contacts import adopt_contact, adopt_pair
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined, kernel
from carom.engine.core.lanes import WIDTH, copy_lane, lane_of
from carom.engine.core.records import NONE, Index, Record, Table
from carom.engine.geometry.convex import POINT, Collider
from carom.engine.geometry.grid import remove
from carom.engine.scene.body_tables import STATIC, STEPPED, BodyState, Compound
from carom.engine.scene.colliders import attach_collider, drop_colliders, find_collider, new_collider
from carom.engine.scene.joint_tables import Joint
from carom.engine.scene.joints import adopt_joint
from carom.engine.scene.modes import ask_for_event, join_moving, list_as_stepped
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.neighbours import lay_disc
from carom.engine.scene.ordering import sort_keys
from carom.engine.scene.pair_tables import Blow, Pair
from carom.engine.scene.pairs import add_pair, follow_link, is_idle
from carom.engine.scene.residents import clear_solver_rows
from carom.engine.solver.colouring import clear_contacts, colour_at, contact_at
from carom.engine.solver.contacts import Block
from carom.engine.timeline.queue import NO_EVENT


class KeptClock(Record):
    published: float
    tick_start: float
    tick_end: float
    period: float
    substep: float
    substeps: int


class KeptBody(Record):
    state: BodyState
    compound: Compound
    load: float
    slot: int


class KeptPair(Record):
    pair: Pair
    blow: Blow
    own_part: Index
    part: Index
    """Of its two colliders; NONE for a ball."""
    colour: int
    """Of its contact, which is in the lane with this row's number; NONE without one."""


@kernel
def count_kept(sim: Simulation, written: Table[Index]) -> tuple[int, int, int]:
    """List in `found` the slots to keep. Return their number, and those of their colliders and pairs."""
    count = colliders = pairs = 0
    for i in range(sim.counts.moving + len(written)):
        slot = sim.moving[i] if i < sim.counts.moving else written[i - sim.counts.moving]
        state = sim.states[slot]
        if i >= sim.counts.moving and (state.mode != STATIC or state.id == 0):
            continue
        sim.found[count], count = slot, count + 1
        index, link = state.first_collider, 0 if state.mode == STATIC else state.first_link
        while index != POINT:
            index, colliders = sim.colliders[index].next, colliders + 1
        while link:
            index, _, link = follow_link(sim, link)
            pairs += _is_kept(sim, sim.pairs[index], slot)
    return count, colliders, pairs


@inlined
def _is_kept(sim: Simulation, pair: Pair, slot: int) -> bool:
    """A write looks at the idle pairs of a character or a collapsed body before they could be made again."""
    return pair.a == slot and (not is_idle(pair) or sim.states[slot].walks or sim.states[slot].has_collapsed)


@kernel
def pack(
    sim: Simulation,
    clock: Table[KeptClock],
    bodies: Table[KeptBody],
    colliders: Table[Collider],
    pairs: Table[KeptPair],
    contacts: Table[Block],
    joints: Table[Joint],
) -> None:
    """Fill tables of the lengths that `count_kept` has just given."""
    kept, own, tally = clock[0], sim.clock, sim.solver.tally
    kept.published, kept.tick_start, kept.tick_end = own.published, own.tick_start, own.tick_end
    kept.period, kept.substep, kept.substeps = own.period, tally.substep, tally.substeps
    parts = count = 0
    for i in range(len(bodies)):
        body, slot = bodies[i], sim.found[i]
        body.slot, body.state, body.load = slot, sim.states[slot], sim.solver.loads[slot + 1]
        if body.state.noncircular:
            body.compound = sim.compounds[slot]
        index, link = body.state.first_collider, 0 if body.state.mode == STATIC else body.state.first_link
        while index != POINT:
            colliders[parts] = sim.colliders[index]
            index, parts = sim.colliders[index].next, parts + 1
        while link:
            index, _, link = follow_link(sim, link)
            if _is_kept(sim, sim.pairs[index], slot):
                _pack_pair(sim, sim.pairs[index], pairs[count], contacts[count // WIDTH], count % WIDTH)
                count += 1
    count = 0
    if len(joints):
        for index in range(1, sim.counts.joints_made + 1):
            if sim.joints[index].spec.id:
                joints[count], count = sim.joints[index], count + 1


@helper
def _pack_pair(sim: Simulation, pair: Pair, kept: KeptPair, block: Block, lane: int) -> None:
    kept.pair, place = pair, sim.solver.places[pair.index]
    if pair.blow:
        kept.blow = sim.blows[pair.blow]
    kept.own_part = NONE if pair.own == POINT else sim.colliders[pair.own].part
    kept.part = NONE if pair.collider == POINT else sim.colliders[pair.collider].part
    kept.colour = colour_at(sim.solver, place) if place else NONE
    if place:
        copy_lane(lane_of(block, lane), contact_at(sim.solver, place))


@kernel
def clear(sim: Simulation, others: Table[Index]) -> None:
    """Take out all that moves, every pair and joint, and the entities in some other slots."""
    counts, window = sim.counts, sim.cells.window
    clear_contacts(sim.solver)
    for index in range(1, counts.joints_made + 1):
        spec = sim.joints[index].spec
        if spec.id:
            sim.states[spec.slot].joint = sim.states[spec.a].first_joint = 0
            sim.states[spec.a if spec.b == NONE else spec.b].first_joint = 0
    for i in range(counts.pending):
        sim.states[sim.pending[i]].pending = False
    for i in range(counts.stepped):
        sim.states[sim.stepped[i]].listed = False
    for i in range(counts.unplanned):
        sim.states[sim.unplanned[i]].unplanned = False
    for i in range(counts.moving):
        _clear_slot(sim, sim.moving[i])
    for i in range(len(others)):
        _clear_slot(sim, others[i])
    counts.moving = counts.kinematic = counts.noncircular = counts.characters = counts.flights_started = 0
    counts.pending = counts.stepped = counts.unplanned = counts.nearby = counts.neighbours = counts.blows = 0
    counts.pairs = counts.pairs_made = counts.free_pair = counts.pairs_wanted = counts.breaks = 0
    counts.joints = counts.joints_made = counts.free_joint = 0
    sim.queue.size.length = sim.cells.impacts.size.length = window.count = window.suspects = 0
    sim.progress.hits = sim.progress.hits_logged = 0
    window.end, sim.clock.watched, sim.island.task.struck = 0.0, False, False


@helper
def _clear_slot(sim: Simulation, slot: int) -> None:
    link = sim.states[slot].first_link
    while link:
        _, other, link = follow_link(sim, link)
        if sim.states[other].mode == STATIC:
            sim.states[other].first_link = 0
    drop_colliders(sim, slot)
    remove(sim.ball_grid, slot)
    sim.states[slot], sim.queue.events[slot].kind = sim.blank, NO_EVENT
    sim.queue.places[slot] = sim.cells.places[slot] = 0
    clear_solver_rows(sim, slot)


@kernel
def unpack(
    sim: Simulation,
    clock: Table[KeptClock],
    bodies: Table[KeptBody],
    colliders: Table[Collider],
    pairs: Table[KeptPair],
    contacts: Table[Block],
    joints: Table[Joint],
) -> bool:
    """Fill a cleared simulation that has the room. The pairs get the indices from 1 on, in order.

    False, and the simulation is spoilt, if one names a part that is not there.
    """
    kept, own, tally = clock[0], sim.clock, sim.solver.tally
    own.published, own.tick_start, own.tick_end = kept.published, kept.tick_start, kept.tick_end
    own.laid_at, own.laid_span = own.tick_start, own.tick_end - own.tick_start
    own.period, tally.substep, tally.substeps = kept.period, kept.substep, kept.substeps
    for i in range(len(bodies)):
        _unpack_body(sim, bodies[i])
    for i in range(len(colliders) - 1, -1, -1):
        index = new_collider(sim)
        sim.colliders[index] = colliders[i]
        attach_collider(sim, index, colliders[i].slot)
    for i in range(len(joints)):
        sim.states[joints[i].spec.slot].joint = adopt_joint(sim, joints[i].spec, joints[i])
    for i in range(len(pairs)):
        pair = pairs[i].pair
        ours = find_collider(sim, pair.a, pairs[i].own_part, pair.own, pair.b)
        theirs = find_collider(sim, pair.b, pairs[i].part, pair.collider, pair.a)
        if ours == NONE or theirs == NONE:
            return False
        twin = sim.pairs[add_pair(sim, pair.a, ours, pair.b, theirs)]
        adopt_pair(sim, twin, pair, pairs[i].blow)
        if pairs[i].colour != NONE:
            adopt_contact(sim, twin, pairs[i].colour, lane_of(contacts[i // WIDTH], i % WIDTH))
    sort_keys(sim.hits, sim.progress.hits)
    return True


@helper
def _unpack_body(sim: Simulation, body: KeptBody) -> None:
    slot = body.slot
    sim.states[slot], sim.solver.loads[slot + 1] = body.state, body.load
    state = sim.states[slot]
    state.first_link = state.first_collider = state.first_joint = state.joint = state.stamp = state.landed = 0
    state.pending = state.listed = state.unplanned = state.has_bounds = False
    state.has_disc &= is_solved(state) and state.path.span < math.inf
    if state.mode == STATIC:
        return
    if state.noncircular:
        sim.compounds[slot] = body.compound
        sim.counts.noncircular += 1
        sim.counts.characters += state.walks
    sim.counts.flights_started += state.meets_own_layers
    join_moving(sim, slot)
    ask_for_event(sim, slot)
    if state.mode == STEPPED:
        list_as_stepped(sim, slot)
    if state.has_disc:
        lay_disc(state, sim.discs[slot])
