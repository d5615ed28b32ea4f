"""Finds each body's next event, and hands out the events in order."""

import math

from carom.engine.jit.helper import helper
from carom.engine.records import NONE
from carom.engine.timeline.boxes import renew_box, time_in_box
from carom.engine.timeline.crossing import leave, try_to_enter
from carom.engine.timeline.examine import examine
from carom.engine.timeline.hulls import renew_boxes, time_in_boxes
from carom.engine.timeline.modes import ask_for_event
from carom.engine.timeline.pairs import event_pair, follow_link
from carom.engine.timeline.queue import requeue
from carom.engine.timeline.report import has_room_for_events
from carom.engine.timeline.scenery import arrive, renew_driven_boxes
from carom.engine.timeline.tables import (
    AGAIN,
    DONE,
    DRIVEN,
    FULL,
    LEAVES_BOX,
    NO_EVENT,
    OPEN,
    PARTS,
    PATH_ENDS,
    SPENT,
    STATIC,
    WATCHED,
    Timeline,
)
from carom.engine.tolerances import (
    GAP_ROUNDING,
    MAX_STRIKES,
    WORK_PER_CALL,
)


@helper
def next_event(line: Timeline, until: float) -> tuple[int, int]:
    """Move the world's time to the next event that a system must handle, and return its body.

    That is a solid meeting or the end of a path. Without one the body is NONE, and the status is
    DONE if `until` was reached.
    """
    clock, world = line.clock, line.world
    while True:
        if clock.watched:
            clock.watched = False
            return NONE, WATCHED
        if not (_find_pending_events(line) and has_room_for_events(line, MAX_STRIKES)):
            return NONE, FULL
        if clock.work > WORK_PER_CALL:
            return NONE, SPENT
        if clock.queue_length == 0 or line.queue[1].time > until:
            world.time = until
            return NONE, DONE
        row = line.queue[1].row
        mover = line.movers[row]
        event = mover.event
        world.time = event.time
        clock.work += 1
        ask_for_event(line, row)
        if event.kind == LEAVES_BOX:
            mover.boxed = False
        elif event.kind == PATH_ENDS:
            if mover.mode != DRIVEN:
                return row, DONE
            arrive(line, row)
            return NONE, AGAIN
        elif event.version == line.movers[event.other].version:
            index = event_pair(line, row)
            if index == 0:  # A joint has been made between the two since.
                continue
            if event.kind == PARTS:
                leave(line, line.pairs[index])
            elif not try_to_enter(line, line.pairs[index]):
                line.island.struck = False
                return row, DONE


@helper
def _find_pending_events(line: Timeline) -> bool:
    clock = line.clock
    while clock.pending_count and clock.work <= WORK_PER_CALL:
        clock.pending_count -= 1
        row = line.pending[clock.pending_count]
        line.movers[row].pending = False
        if line.movers[row].mode != STATIC and not (_trace(line, row) and _find_event(line, row)):
            ask_for_event(line, row)
            return False
    return True


@helper
def _trace(line: Timeline, row: int) -> bool:
    """In a prediction, keep each path of the body in row 0. False if there is no room."""
    clock, mover = line.clock, line.movers[row]
    if row == 0 and clock.borrows and clock.traced_version != mover.version:
        if clock.traced == len(line.trace):
            return False
        line.trace[clock.traced] = mover.path
        clock.traced, clock.traced_version = clock.traced + 1, mover.version
    return True


@helper
def _find_event(line: Timeline, row: int) -> bool:
    """Queue a body's next event. False if its pairs do not fit."""
    mover, now = line.movers[row], line.world.time
    stay = renew_driven_boxes(line, row) if mover.mode == DRIVEN else math.inf
    if mover.radius > 0.0:
        box = line.mover_grid.entries[row]
        stay = time_in_box(mover, box, now) if mover.boxed else -1.0
        if stay < 0.0:
            if not renew_box(line, row):
                return False
            stay = time_in_box(mover, box, now)
    elif mover.hull:
        stay = time_in_boxes(line, row) if mover.boxed else -1.0
        if stay < 0.0:
            if not renew_boxes(line, row):
                return False
            stay = time_in_boxes(line, row)
    event = mover.event
    event.time = max(mover.path.t0 + mover.path.span, now)
    event.kind = NO_EVENT if mover.finish == OPEN else PATH_ENDS
    event.first_id, event.second_id, event.part = mover.id, 0, 0
    leaves = max(now + stay, now * (1.0 + GAP_ROUNDING / 32.0))
    if leaves < event.time:
        event.time, event.kind = leaves, LEAVES_BOX
    link = 0 if mover.mode == DRIVEN else mover.first_link
    while link:
        index, other, link = follow_link(line, link)
        line.clock.work += 1
        # A body that is still pending will have this pair looked at.
        if not line.movers[other].pending:
            examine(line, event, line.pairs[index], other)
    line.clock.work += 1 + line.clock.sweep.looks + line.clock.advance.looks
    line.clock.sweep.looks = line.clock.advance.looks = 0
    if event.kind != NO_EVENT or line.places[row]:
        requeue(line, row)
    return True
