"""One tick of the solver, stage by stage."""

import math

from carom.engine.character.moves import make_moves, turn_upright
from carom.engine.character.walking import find_ground
from carom.engine.constraints.assembly import is_outside, take_turns
from carom.engine.constraints.blows import follow_blows
from carom.engine.constraints.bodies import apply_forces, lay_segments, prepare_bodies
from carom.engine.constraints.buckling import review_columns
from carom.engine.constraints.compression import review_loads
from carom.engine.constraints.hits import absorb_impacts, take_impacts
from carom.engine.constraints.islands import solve_around
from carom.engine.constraints.joint_loads import break_joints
from carom.engine.constraints.narrow_phase import update_contacts
from carom.engine.constraints.open_islands import list_active
from carom.engine.constraints.proximity import guard_nearby, pair_up_neighbours
from carom.engine.constraints.refinement import even_out_joints, review_levels, step_levels
from carom.engine.constraints.soft_contacts import load_platforms, note_soft_sinking
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import LOAD_TICKS, REVIEW_TICKS
from carom.engine.core.kernel import helper
from carom.engine.scene.anchoring import find_anchored
from carom.engine.scene.forces import read_forces
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.ordering import key_body, sort_keys, sort_slots
from carom.engine.scene.policy import has_soft_contacts, tick_length
from carom.engine.scene.sleep import put_islands_to_sleep
from carom.engine.scene.tolerances import SLEEP_TICKS
from carom.engine.scene.zones import has_places
from carom.engine.solver.soft_step import choose_substeps, warm_start
from carom.engine.stepping.places import feel_places_at_tick
from carom.engine.stepping.policy import has_work, reclaim_bodies


@helper
def tick(sim: Simulation, end: float) -> None:
    """Give every body of the solver its straight segment from now until `end`."""
    clock = sim.clock
    clock.tick_start, clock.tick_end = sim.world.time, end
    clock.work += 1 + sim.counts.stepped + sim.solver.tally.contacts
    sim.progress.prepared = sim.progress.hits = sim.progress.hits_logged = sim.progress.jumps = 0
    if not has_work(sim):
        return
    sim.progress.first_stamp = clock.stamp = clock.stamp + 1
    h = tick_length(sim)
    choose_substeps(sim.solver, h)
    sim.solver.tally.has_springs = has_soft_contacts(sim)
    if has_places(sim):
        feel_places_at_tick(sim)
    number = math.floor(end / h + 0.5)
    if sim.world.allow_sleep and number % SLEEP_TICKS == 0:
        put_islands_to_sleep(sim)

    # Who holds what.
    if clock.rejoined:
        find_anchored(sim)
        even_out_joints(sim)
    prepare_bodies(sim)
    sim.progress.is_review = number % REVIEW_TICKS == 0
    if sim.progress.is_review:
        review_levels(sim)
        sort_slots(sim.stepped, sim.counts.stepped, sim.keys)  # For speed alone.
    if number % LOAD_TICKS == 0:
        review_loads(sim, h)
        review_columns(sim, h)
    clock.stamp += 1
    load_platforms(sim, False)
    _move_characters(sim)
    update_contacts(sim)
    reclaim_bodies(sim)

    # The impulses.
    clock.stamp += 1
    load_platforms(sim, False)
    take_impacts(sim)
    clock.stamp += 1
    sim.progress.kept_rows = sim.solver.tally.islands = 0
    seeds, breaks = apply_forces(sim), sim.counts.breaks
    sort_keys(sim.keys, seeds)
    take_turns(sim, seeds)
    for i in range(1, seeds + 1):
        while is_outside(sim, sim.keys[i].item):
            solve_around(sim, sim.keys[i].item)
    if seeds:
        list_active(sim)
    load_platforms(sim, True)
    warm_start(sim.solver)
    absorb_impacts(sim)
    step_levels(sim)
    follow_blows(sim)

    # The segments, and which of them the timeline must search.
    lay_segments(sim)
    note_soft_sinking(sim)
    break_joints(sim, breaks)
    pair_up_neighbours(sim)
    guard_nearby(sim)
    if sim.loans.borrows and is_solved(sim.states[sim.loans.traced_slot]):
        ask_for_event(sim, sim.loans.traced_slot)  # That is when a prediction notes the path of its subject.


@helper
def _move_characters(sim: Simulation) -> None:
    if sim.counts.characters == 0:
        return
    count = 0
    for i in range(sim.counts.stepped):
        if sim.states[sim.stepped[i]].walks:
            count += 1
            key_body(sim, sim.keys[count], sim.stepped[i])
    sort_keys(sim.keys, count)
    for i in range(1, count + 1):
        slot, h = sim.keys[i].item, sim.clock.tick_end - sim.clock.tick_start
        state = sim.states[slot]
        if not has_places(sim):  # The last tick's moves may have changed them.
            read_forces(state.forces, sim.bodies[slot], sim.world, 0.0)
        turn_upright(sim, slot, h)
        make_moves(sim, slot, h, find_ground(sim, slot, h))
        velocity = sim.solver.velocities[slot + 1]
        velocity.x, velocity.y, sim.solver.poses[slot + 1].angle = (
            state.path.vx,
            state.path.vy,
            state.path.angle,
        )
