"""Hands out the events in order."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import ASLEEP, KINEMATIC
from carom.engine.scene.contact import search_start
from carom.engine.scene.crossing import leave, try_to_enter
from carom.engine.scene.modes import ask_for_event, bring_to, wake
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import find_pair
from carom.engine.scene.report import has_room_for_events
from carom.engine.timeline.cell_impacts import (
    first_impact,
    prefetch_body,
    take_impact,
)
from carom.engine.timeline.cell_windows import start_window, window_is_due
from carom.engine.timeline.pending import find_pending_events, prefetch_schedule
from carom.engine.timeline.queue import (
    CROSSES,
    LEAVES_BOUNDS,
    PATH_ENDS,
    SEPARATES,
    comes_before,
    end_of_instant,
    runner_up,
)
from carom.engine.timeline.tables import DONE, FULL, SPENT, WATCHED, Timeline
from carom.engine.timeline.tolerances import EVENTS_PER_IMPACT, PAIRS_PER_IMPACT, WORK_PER_CALL


@helper
def next_event(timeline: Timeline, until: float) -> tuple[int, int]:
    """Move the world's time to the next event that a system must handle, and return its body.

    That is the impact of `agenda.pair`, a crossing or the end of a path. Without one the body is NONE, and
    the status is DONE if `until` was reached.
    """
    clock, agenda, queue, cells = timeline.clock, timeline.agenda, timeline.queue, timeline.cells
    window, impacts = cells.window, cells.impacts.size
    while True:
        if clock.watched:
            clock.watched = False
            return NONE, WATCHED
        if window_is_due(timeline):
            start_window(timeline)
        if not (find_pending_events(timeline) and has_room_for_events(timeline, EVENTS_PER_IMPACT)):
            return NONE, FULL
        if clock.work > WORK_PER_CALL:
            return NONE, SPENT
        clock.work += 1
        slot, time = queue.heap[1].row, queue.heap[1].time if queue.size.length else math.inf
        first = cells.impacts.heap[1]
        cell_time = first.time if impacts.length else window.end if window.count else math.inf
        if min(time, cell_time) > until:
            timeline.world.time = until
            return NONE, DONE
        timeline.world.time, agenda.pair = min(time, cell_time), 0
        if impacts.length:
            timeline.counts.pairs_wanted = timeline.counts.pairs + PAIRS_PER_IMPACT
            if timeline.counts.pairs_wanted >= len(timeline.pairs):
                return NONE, FULL
        is_tied = cell_time == time and impacts.length > 0
        if cell_time < time or (is_tied and comes_before(first_impact(cells), queue.events[slot])):
            agenda.pair, agenda.tied = (
                take_impact(timeline) if impacts.length else 0,
                time <= end_of_instant(cell_time),
            )
        elif _take_event(timeline, slot):
            return slot, DONE
        agenda.tied |= impacts.length > 0 and first.time <= end_of_instant(timeline.world.time)
        if agenda.pair and not try_to_enter(timeline, timeline.pairs[agenda.pair]):
            return timeline.pairs[agenda.pair].a, DONE


@inlined
def _take_event(timeline: Timeline, slot: int) -> bool:
    """Deal with the first event of the queue as far as no system has a say. True if it ends a path."""
    event, second = timeline.queue.events[slot], runner_up(timeline.queue)
    following = timeline.agenda.following = second.row
    ask_for_event(timeline, slot)
    prefetch_body(timeline, following)
    prefetch_schedule(timeline, following)
    if event.kind == LEAVES_BOUNDS:
        timeline.states[slot].has_bounds = False
    elif event.kind == CROSSES:
        return event.version == timeline.states[event.other].version
    elif event.kind != PATH_ENDS and event.version == timeline.states[event.other].version:
        # The pair may be gone: a joint has been made between the two, or both are in the cell list.
        index = find_pair(timeline, slot, event.own, event.other, event.collider)
        if index and event.kind == SEPARATES:
            leave(timeline, timeline.pairs[index])
        else:
            timeline.agenda.pair, timeline.agenda.delay = index, event.delay
            has_rival = event.tied or (following != slot and second.time <= end_of_instant(event.time))
            timeline.agenda.tied = has_rival or timeline.pairs[index].held
    return event.kind == PATH_ENDS


@helper
def bring_to_impact(timeline: Timeline, pair: Pair) -> None:
    """Restart the paths of the pair whose impact has been handed out, from where they meet.

    A write may uncover an impact that lies back along both paths. To go back there would move the two
    against all else, and so through the wall of a fast vehicle.
    """
    start, delay = (
        search_start(timeline.states[pair.a], timeline.states[pair.b], False),
        timeline.agenda.delay,
    )
    if start + delay < timeline.world.time:
        start, delay = timeline.world.time, 0.0
    for slot in (pair.a, pair.b):
        state = timeline.states[slot]
        if state.mode > KINEMATIC:
            bring_to(state, (start - state.path.t0) + delay, timeline.world.time)
    for slot in (pair.a, pair.b):
        if timeline.states[slot].mode >= ASLEEP:
            wake(timeline, slot)
