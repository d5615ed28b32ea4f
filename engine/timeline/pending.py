"""Finds the next event of each body whose path has changed, and queues it."""

import math

from carom.engine.core.kernel import helper, inlined, prefetch, prefetch_lines
from carom.engine.core.records import lines_of
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.geometry.convex import POINT
from carom.engine.motion.ball_search import balls_miss
from carom.engine.scene.ball_bounds import chord_until, misses, renew_ball_bounds, time_in_bounds
from carom.engine.scene.body_tables import FLYING, KINEMATIC, OPEN, STATIC, STEPPED, BodyState
from carom.engine.scene.collider_bounds import renew_collider_bounds, time_in_collider_bounds
from carom.engine.scene.kinematic_bounds import renew_kinematic_bounds
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.neighbours import follow_disc, reach_of_body
from carom.engine.scene.pairs import drop_pair, follow_link, is_idle
from carom.engine.scene.residents import catch_up, prefetch_state, read_residence
from carom.engine.scene.tolerances import SLOP
from carom.engine.timeline.casting import cast_path
from carom.engine.timeline.cell_impacts import (
    follow_member,
    note_shelter,
    time_suspects,
)
from carom.engine.timeline.crossings import schedule_crossing
from carom.engine.timeline.impacts import schedule_pair
from carom.engine.timeline.queue import (
    LEAVES_BOUNDS,
    NO_EVENT,
    PATH_ENDS,
    Event,
    end_of_instant,
    requeue,
)
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import CELLS_REACH, LONGEST_CAST, WORK_PER_CALL

_REACH = lines_of(BodyState, "reach")


@inlined
def find_pending_events(timeline: Timeline) -> bool:
    """False if some table is too small."""
    while timeline.counts.pending and timeline.clock.work <= WORK_PER_CALL:
        timeline.counts.pending -= 1
        slot = timeline.pending[timeline.counts.pending]
        if timeline.counts.pending >= 2:
            prefetch_schedule(timeline, timeline.pending[timeline.counts.pending - 2])
            prefetch(timeline.states[timeline.pending[timeline.counts.pending - 2]], 9)
            if timeline.residence[timeline.pending[timeline.counts.pending - 2]]:
                _prefetch_residents(timeline)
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
def prefetch_schedule(timeline: Timeline, slot: int) -> None:
    prefetch(timeline.queue.events[slot], 1)
    prefetch(timeline.ball_grid.entries[slot], 2)


@helper
def _prefetch_residents(timeline: Timeline) -> None:
    """For the next two that are pending, which mostly have left their bounds."""
    following, later = (
        timeline.pending[timeline.counts.pending - 1],
        timeline.pending[timeline.counts.pending - 2],
    )
    prefetch(timeline.residents[later], 5)
    prefetch(timeline.bodies[later], 2)
    prefetch_lines(timeline.states[later], _REACH)
    link = timeline.states[following].first_link
    while link:
        index, _, link = follow_link(timeline, link)
        prefetch(timeline.pairs[0 if timeline.solver.places[index] else index], 1)


@inlined
def _has_no_event(timeline: Timeline, slot: int) -> bool:
    """Whether a member of the cell list can meet only others until the window ends, and so is not queued."""
    state, member = timeline.states[slot], timeline.cells.members[timeline.cells.places[slot]]
    link = state.first_link
    while link:
        index, other, link = follow_link(timeline, link)
        if timeline.cells.places[other] and is_idle(timeline.pairs[index]):
            drop_pair(timeline, index)
    if state.has_disc or state.finish != OPEN or len(timeline.environment.zones):
        return False
    if not state.has_bounds:
        if not _renew_bounds(timeline, slot):
            return False
        note_shelter(timeline, member, state.radius)
    if state.first_link or not member.is_sheltered:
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
    state, event, now = timeline.states[slot], timeline.queue.events[slot], timeline.world.time
    fits, stay = _keep_in_bounds(timeline, slot)
    if not fits:
        return False
    event.time = max(state.path.t0 + state.path.span, now)
    event.kind = NO_EVENT if state.finish == OPEN else PATH_ENDS
    event.first_id, event.second_id, event.part, event.tied = state.id, 0, 0, False
    leaves = max(now + stay, now * (1.0 + GAP_ROUNDING / 32.0))
    if leaves < event.time:
        event.time, event.kind = leaves, LEAVES_BOUNDS
    if len(timeline.environment.zones) and KINEMATIC < state.mode != STEPPED:
        schedule_crossing(timeline, event, slot)
    if state.casts:
        # The next body's state has arrived by now, and leads to its pairs, one after the other.
        link = timeline.states[timeline.agenda.following].first_link
        prefetch(timeline.pairs[link >> 1], 4)
        prefetch(timeline.edges[link], 1)
        if not cast_path(timeline, event, slot):
            return False
        prefetch(timeline.pairs[follow_link(timeline, link)[2] >> 1], 4)
    if state.first_link and state.mode != KINEMATIC:
        _schedule_pairs(timeline, event, slot)
    timeline.clock.work += 1 + timeline.agenda.ball_search.looks + timeline.agenda.advancement.looks
    timeline.agenda.ball_search.looks = timeline.agenda.advancement.looks = 0
    if event.kind != NO_EVENT or timeline.queue.places[slot]:
        requeue(timeline.queue, slot)
    return True


@inlined
def _keep_in_bounds(timeline: Timeline, slot: int) -> tuple[bool, float]:
    """Renew a body's fat bounds if need be. Return whether their pairs fit, and for how long they hold."""
    state, now = timeline.states[slot], timeline.world.time
    stay = renew_kinematic_bounds(timeline, slot) if state.mode == KINEMATIC else math.inf
    if state.has_disc:
        follow_disc(timeline, slot)
    if state.radius > 0.0:
        bounds, holds = timeline.ball_grid.entries[slot], state.mode == FLYING or not state.casts
        stay = time_in_bounds(state, bounds, now) if state.has_bounds and holds else -1.0
        if stay < 0.0:
            if not _renew_bounds(timeline, slot):
                return False, stay
            timeline.cells.members[timeline.cells.places[slot]].is_sheltered = False
            stay = time_in_bounds(state, bounds, now)
        stay = min(stay, LONGEST_CAST) if state.casts else stay
    elif state.noncircular:
        stay = time_in_collider_bounds(timeline, slot) if state.has_bounds else -1.0
        if stay < 0.0:
            if not renew_collider_bounds(timeline, slot):
                return False, stay
            stay = time_in_collider_bounds(timeline, slot)
    if state.has_disc and timeline.residence[slot]:
        read_residence(timeline, slot)
    return True, stay


@inlined
def _renew_bounds(timeline: Timeline, slot: int) -> bool:
    window = timeline.cells.window
    if not timeline.cells.places[slot]:
        return renew_ball_bounds(timeline, slot, 0.0, math.inf)
    return renew_ball_bounds(
        timeline, slot, window.cell, window.cell * (1.0 if window.is_among_others else CELLS_REACH)
    )


@inlined
def _schedule_pairs(timeline: Timeline, event: Event, slot: int) -> None:
    state, link = timeline.states[slot], timeline.states[slot].first_link
    x = y = dx = dy = reach = math.nan
    if state.radius > 0.0 and event.time < math.inf and not state.casts:
        x, y, dx, dy, reach = chord_until(state, timeline.world.time, event.time)
    if timeline.counts.stepped and not (state.casts or timeline.residence[slot]):
        _prefetch_partners(timeline, link)
    while link:
        index, other, link = follow_link(timeline, link)
        pair = timeline.pairs[index]
        timeline.clock.work += 1
        if timeline.residence[slot] and timeline.solver.places[index] and timeline.residence[other]:
            continue  # The soft step holds it, and neither is swept or struck.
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
            if timeline.states[other].mode > KINEMATIC:
                if _passes_body(timeline, state, other, event):
                    continue
            elif not timeline.colliders[pair.collider].moves and misses(
                timeline.collider_grid.entries[pair.collider], x, y, dx, dy, reach
            ):
                continue
        # A dynamic body that is still pending will have this pair looked at.
        if not timeline.states[other].pending or timeline.states[other].mode <= KINEMATIC:
            catch_up(timeline, other)
            schedule_pair(timeline, event, pair, other)


@inlined
def _prefetch_partners(timeline: Timeline, link: int) -> None:
    while link:
        index, other, link = follow_link(timeline, link)
        prefetch(timeline.pairs[index], 1)
        prefetch_state(timeline, other)


@inlined
def _passes_body(timeline: Timeline, state: BodyState, other: int, event: Event) -> bool:
    """Whether the circles round two dynamic bodies stay apart until the event."""
    catch_up(timeline, other)
    reach = (1.0 + SLOP) * (reach_of_body(state) + reach_of_body(timeline.states[other]))
    return balls_miss(state.path, timeline.states[other].path, reach, end_of_instant(event.time))
