"""Finds each body's next event, and hands out the events in order."""

import math

from carom.engine.core.kernel import helper, inlined, prefetch
from carom.engine.core.records import NONE
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.geometry.convex import POINT
from carom.engine.scene.ball_bounds import chord_until, misses, renew_ball_bounds, time_in_bounds
from carom.engine.scene.body_tables import ASLEEP, FLYING, KINEMATIC, OPEN, STATIC, STEPPED
from carom.engine.scene.collider_bounds import renew_collider_bounds, time_in_collider_bounds
from carom.engine.scene.colliders import renew_kinematic_bounds
from carom.engine.scene.contact import search_start
from carom.engine.scene.crossing import leave, try_to_enter
from carom.engine.scene.modes import ask_for_event, bring_to, wake
from carom.engine.scene.neighbours import follow_disc
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import drop_pair, find_pair, follow_link, is_idle
from carom.engine.scene.report import has_room_for_events
from carom.engine.scene.residents import catch_up, read_residence
from carom.engine.scene.tolerances import LONG_LOOK
from carom.engine.timeline.casting import cast_path
from carom.engine.timeline.cell_impacts import (
    first_impact,
    follow_member,
    note_shelter,
    prefetch_body,
    take_impact,
    time_suspects,
)
from carom.engine.timeline.cell_windows import start_window, window_is_due
from carom.engine.timeline.crossings import schedule_crossing
from carom.engine.timeline.impacts import schedule_pair
from carom.engine.timeline.queue import (
    CROSSES,
    LEAVES_BOUNDS,
    NO_EVENT,
    PATH_ENDS,
    SEPARATES,
    comes_before,
    end_of_instant,
    requeue,
    runner_up,
)
from carom.engine.timeline.tables import DONE, FULL, SPENT, WATCHED, Timeline
from carom.engine.timeline.tolerances import EVENTS_PER_IMPACT, WORK_PER_CALL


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
        if not (_find_pending_events(timeline) and has_room_for_events(timeline, EVENTS_PER_IMPACT)):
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
            timeline.counts.pairs_wanted = timeline.counts.pairs + EVENTS_PER_IMPACT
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
    event, following = timeline.queue.events[slot], runner_up(timeline.queue)
    ask_for_event(timeline, slot)
    timeline.agenda.following = following
    prefetch_body(timeline, following)
    prefetch(timeline.queue.events[following], 1)
    prefetch(timeline.ball_grid.entries[following], 2)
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
            timeline.agenda.tied = event.tied or (
                following != slot and timeline.queue.events[following].time <= end_of_instant(event.time)
            )
    return event.kind == PATH_ENDS


@inlined
def _find_pending_events(timeline: Timeline) -> bool:
    clock = timeline.clock
    while timeline.counts.pending and clock.work <= WORK_PER_CALL:
        timeline.counts.pending -= 1
        slot = timeline.pending[timeline.counts.pending]
        if timeline.counts.pending >= 2:
            later = timeline.pending[timeline.counts.pending - 2]
            prefetch(timeline.states[later], 9)
            prefetch(timeline.ball_grid.entries[later], 2)
            prefetch(timeline.queue.events[later], 1)
        if timeline.cells.places[slot]:
            follow_member(timeline, slot)
        timeline.states[slot].pending = False
        if timeline.cells.places[slot] and _has_no_event(timeline, slot):
            continue
        catch_up(timeline, slot)
        if timeline.states[slot].mode != STATIC and not (
            _trace(timeline, slot) and _find_event(timeline, slot)
        ):
            ask_for_event(timeline, slot)
            return False
    if timeline.cells.window.suspects:
        time_suspects(timeline)
    return True


@inlined
def _has_no_event(timeline: Timeline, slot: int) -> bool:
    """Whether a member of the cell list can meet only others until the window ends, and so is not queued."""
    state, member = timeline.states[slot], timeline.cells.members[timeline.cells.places[slot]]
    link = state.first_link
    while link:
        index, other, link = follow_link(timeline, link)
        if timeline.cells.places[other] and is_idle(timeline.pairs[index]):
            drop_pair(timeline, index)
    if not state.has_bounds:
        if not renew_ball_bounds(timeline, slot, timeline.cells.window.cell):
            return False
        note_shelter(timeline, member, state.radius)
    if not member.is_sheltered or state.first_link or state.finish != OPEN or len(timeline.environment.zones):
        return False
    if timeline.queue.places[slot]:
        timeline.queue.events[slot].kind = NO_EVENT
        requeue(timeline.queue, slot)
    return True


@inlined
def _trace(timeline: Timeline, slot: int) -> bool:
    """In a prediction, keep each path of one body. False if there is no room."""
    state = timeline.states[slot]
    if (
        timeline.loans.borrows
        and slot == timeline.loans.traced_slot
        and timeline.loans.traced_version != state.version
    ):
        if timeline.loans.traced == len(timeline.trace):
            return False
        timeline.trace[timeline.loans.traced] = state.path
        timeline.loans.traced, timeline.loans.traced_version = timeline.loans.traced + 1, state.version
    return True


@helper
def _find_event(timeline: Timeline, slot: int) -> bool:
    """Queue a body's next event. False if its pairs do not fit."""
    state, now = timeline.states[slot], timeline.world.time
    stay = renew_kinematic_bounds(timeline, slot) if state.mode == KINEMATIC else math.inf
    if state.has_disc:
        follow_disc(timeline, slot)
    if state.radius > 0.0:
        bounds = timeline.ball_grid.entries[slot]
        holds = state.has_bounds and (state.mode == FLYING or not state.casts)
        stay = time_in_bounds(state, bounds, now) if holds else -1.0
        if stay < 0.0:
            place = timeline.cells.places[slot]
            if not renew_ball_bounds(timeline, slot, timeline.cells.window.cell if place else 0.0):
                return False
            timeline.cells.members[place].is_sheltered = False
            stay = time_in_bounds(state, bounds, now)
        stay = min(stay, 2.0 * LONG_LOOK) if state.casts else stay
    elif state.noncircular:
        stay = time_in_collider_bounds(timeline, slot) if state.has_bounds else -1.0
        if stay < 0.0:
            if not renew_collider_bounds(timeline, slot):
                return False
            stay = time_in_collider_bounds(timeline, slot)
    if state.has_disc and timeline.residence[slot]:
        read_residence(timeline, slot)
    event = timeline.queue.events[slot]
    event.time = max(state.path.t0 + state.path.span, now)
    event.kind = NO_EVENT if state.finish == OPEN else PATH_ENDS
    event.first_id, event.second_id, event.part, event.tied = state.id, 0, 0, False
    leaves = max(now + stay, now * (1.0 + GAP_ROUNDING / 32.0))
    if leaves < event.time:
        event.time, event.kind = leaves, LEAVES_BOUNDS
    if len(timeline.environment.zones) and KINEMATIC < state.mode != STEPPED:
        schedule_crossing(timeline, event, slot)
    if state.casts:
        # The next body's state has arrived by now, and leads to its pairs.
        prefetch(timeline.pairs[timeline.states[timeline.agenda.following].first_link >> 1], 4)
        if not cast_path(timeline, event, slot):
            return False
    link = 0 if state.mode == KINEMATIC else state.first_link
    x = y = dx = dy = reach = math.nan
    if link and state.radius > 0.0 and event.time < math.inf and not state.casts:
        x, y, dx, dy, reach = chord_until(state, now, event.time)
    while link:
        index, other, link = follow_link(timeline, link)
        pair = timeline.pairs[index]
        timeline.clock.work += 1
        if state.casts and timeline.collider_grid.entries[pair.collider].aloof:
            if timeline.collider_marks[pair.collider] == timeline.clock.stamp:
                continue
            if is_idle(pair):
                drop_pair(timeline, index)
                continue
        if pair.held:
            is_soft = timeline.solver.places[index] and not (state.swept or timeline.states[other].swept)
            if (is_soft or pair.collider == POINT) and not (state.struck or timeline.states[other].struck):
                continue
        elif not (pair.touching or pair.reported or pair.inside or pair.blow):
            is_still = pair.collider != POINT and not timeline.colliders[pair.collider].moves
            if is_still and misses(timeline.collider_grid.entries[pair.collider], x, y, dx, dy, reach):
                continue
        # A body that is still pending will have this pair looked at, unless a write has made its slot static.
        if not timeline.states[other].pending or timeline.states[other].mode == STATIC:
            catch_up(timeline, other)
            schedule_pair(timeline, event, pair, other)
    timeline.clock.work += 1 + timeline.agenda.ball_search.looks + timeline.agenda.advancement.looks
    timeline.agenda.ball_search.looks = timeline.agenda.advancement.looks = 0
    if event.kind != NO_EVENT or timeline.queue.places[slot]:
        requeue(timeline.queue, slot)
    return True


@helper
def bring_to_impact(timeline: Timeline, pair: Pair) -> None:
    """Restart the paths of the pair whose impact has been handed out, from where they meet."""
    start = search_start(timeline.states[pair.a], timeline.states[pair.b], False)
    for slot in (pair.a, pair.b):
        state = timeline.states[slot]
        if state.mode > KINEMATIC:
            bring_to(state, (start - state.path.t0) + timeline.agenda.delay, timeline.world.time)
    for slot in (pair.a, pair.b):
        if timeline.states[slot].mode >= ASLEEP:
            wake(timeline, slot)
