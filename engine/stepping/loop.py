"""The one event loop, on which every compiled system runs."""

from carom.engine.constraints.hits import log_next_hit, next_hit_time
from carom.engine.constraints.open_islands import has_room_for_rows
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined, nogil_kernel
from carom.engine.core.records import NONE
from carom.engine.scene.accounts import follow_step
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.report import has_room_for_events
from carom.engine.stepping.kinematic import arrive
from carom.engine.stepping.places import cross_boundary
from carom.engine.stepping.policy import (
    choose_tick_end,
    continue_path,
    has_work,
    next_tick_start,
    plan_paths,
    publish_own,
    resolve_impact,
)
from carom.engine.stepping.reads import publish
from carom.engine.stepping.tick import tick
from carom.engine.timeline.queue import CROSSES
from carom.engine.timeline.schedule import next_event
from carom.engine.timeline.tables import DONE, FULL


@nogil_kernel
def advance(sim: Simulation, until: float) -> int:
    """Run to the world time `until`, or until Python is needed, and return which."""
    sim.clock.work = 0
    follow_step(sim)
    status = _run(sim, until)
    publish(sim)
    publish_own(sim)
    return status


@helper
def _run(sim: Simulation, until: float) -> int:
    while plan_paths(sim):
        slot, status = next_event(sim, min(until, next_tick_start(sim), next_hit_time(sim)))
        if slot != NONE:
            _handle_event(sim, slot)
        elif status == DONE and sim.world.time >= next_hit_time(sim):
            log_next_hit(sim)
        # A tick at `until` waits for the next step, so that it comes after the game's writes.
        elif status != DONE or sim.world.time >= until:
            return status
        elif _has_room_for_tick(sim):
            tick(sim, choose_tick_end(sim, until))
        else:
            break
    return FULL


@inlined
def _has_room_for_tick(sim: Simulation) -> bool:
    if not has_work(sim):
        return has_room_for_events(sim, 0)
    return has_room_for_events(sim, sim.counts.pairs) and has_room_for_rows(sim)


@inlined
def _handle_event(sim: Simulation, slot: int) -> None:
    if sim.agenda.pair:
        sim.island.task.struck = False
        if sim.solver.places[sim.agenda.pair] or sim.pairs[sim.agenda.pair].nearby:
            review_pair(sim, sim.pairs[sim.agenda.pair])
        resolve_impact(sim, sim.agenda.pair)
    elif sim.states[slot].mode == KINEMATIC:
        arrive(sim, slot)
    elif sim.queue.events[slot].kind == CROSSES:
        cross_boundary(sim, slot)
    else:
        continue_path(sim, slot)
