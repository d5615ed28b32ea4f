"""Finds each body's next event, and hands out the events in order."""

import math

from carom.engine.collision.piece import POINT
from carom.engine.collision.sweep import cannot_meet, look, time_of_impact, time_of_parting
from carom.engine.jit.helper import helper
from carom.engine.records import NONE
from carom.engine.rigid.impact import absorbed_speed, waits_for_tick
from carom.engine.timeline.boxes import renew_box, time_in_box
from carom.engine.timeline.contact import search_start, smaller_radius
from carom.engine.timeline.crossing import leave, try_to_enter
from carom.engine.timeline.modes import ask_for_event
from carom.engine.timeline.pairs import event_pair, follow_link
from carom.engine.timeline.queue import comes_before, requeue
from carom.engine.timeline.report import has_room_for_events
from carom.engine.timeline.scenery import arrive, renew_driven_boxes
from carom.engine.timeline.tables import (
    AGAIN,
    DONE,
    DRIVEN,
    FULL,
    LEAVES_BOX,
    MEETS,
    NO_EVENT,
    OPEN,
    PARTS,
    PATH_ENDS,
    RESTING,
    SLIDING,
    SPENT,
    STATIC,
    STEPPED,
    WATCHED,
    Event,
    Mover,
    Pair,
    Timeline,
)
from carom.engine.tolerances import GAP_ROUNDING, OVERLAP, SNAP, WELD, WORK_PER_CALL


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
        if not (_find_pending_events(line) and has_room_for_events(line, 2)):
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
            pair = line.pairs[event_pair(line, row)]
            if event.kind == PARTS:
                leave(line, pair)
            elif not try_to_enter(line, pair):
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
            _examine(line, event, line.pairs[index], other)
    line.clock.work += 1 + line.clock.sweep.looks
    line.clock.sweep.looks = 0
    if event.kind != NO_EVENT or line.places[row]:
        requeue(line, row)
    return True


@helper
def _examine(line: Timeline, event: Event, pair: Pair, other: int) -> None:
    """Make a pair's next meeting or parting the body's event, if it comes before the one found so far."""
    a, b, piece, sweep = line.movers[pair.a], line.movers[pair.b], line.pieces[pair.piece], line.clock.sweep
    if (pair.held and _stays_held(line, pair, a, b)) or waits_for_tick(pair, a, b):
        return
    horizon = min(event.time, min(a.path.t0 + a.path.span, b.path.t0 + b.path.span))
    reach = a.radius + b.radius + piece.radius
    is_piece = pair.piece != POINT
    sweep.shift_x, sweep.shift_y = (a.lift_x, a.lift_y) if is_piece else (0.0, 0.0)
    # The solvers look after the touches of their own bodies.
    if pair.inside or (pair.touching and max(a.mode, b.mode) < STEPPED):
        sweep.start = search_start(a, b, pair.sensor or not pair.inside)
        sweep.reach = reach if pair.inside else reach + WELD * smaller_radius(a, b)
        look(sweep, a.path, b.path, piece, 0.0)
        _consider(
            line, event, pair, other, PARTS, time_of_parting(sweep, a.path, b.path, piece, horizon), horizon
        )
        if pair.inside:
            return
    sweep.start = search_start(a, b, pair.sensor)
    if not is_piece and cannot_meet(a.path, b.path, sweep.start, reach, horizon):
        return
    sweep.reach = reach - a.sunk if is_piece and not pair.sensor else reach
    sweep.graze = WELD * a.radius if is_piece and a.mode == SLIDING else 0.0
    look(sweep, a.path, b.path, piece, 0.0)
    delay = 0.0
    if sweep.reach - sweep.distance <= _tolerated_overlap(pair, a, b) + sweep.rounding:
        delay = time_of_impact(sweep, a.path, b.path, piece, horizon if line.clock.swept else sweep.start)
    _consider(line, event, pair, other, MEETS, delay, horizon)


@helper
def _tolerated_overlap(pair: Pair, a: Mover, b: Mover) -> float:
    """How deep in each other two may start their paths without that being a meeting in itself."""
    if pair.sensor:
        return 0.0
    if (a.mode == STEPPED or a.mode == RESTING) and (b.mode == a.mode or b.mode <= DRIVEN):
        return math.inf  # The rigid solver parts them, or has done what it can.
    return (OVERLAP if pair.piece == POINT else SNAP) * smaller_radius(a, b)


@helper
def _stays_held(line: Timeline, pair: Pair, a: Mover, b: Mover) -> bool:
    """Whether what holds a pair can be left to keep it apart."""
    if a.mode != STEPPED:
        return True
    if pair.piece != POINT:
        return False
    if not (a.struck or b.struck):
        return True
    approach = pair.nx * (b.path.vx - a.path.vx) + pair.ny * (b.path.vy - a.path.vy)
    return approach <= absorbed_speed(line, pair)


@helper
def _consider(
    line: Timeline, event: Event, pair: Pair, other: int, kind: int, delay: float, horizon: float
) -> None:
    time, rival = line.clock.sweep.start + delay, line.clock.rival
    if time > horizon or delay == math.inf:
        return
    rival.time, rival.kind, rival.part = max(time, line.world.time), kind, line.pieces[pair.piece].part
    rival.first_id, rival.second_id = line.movers[pair.a].id, line.movers[pair.b].id
    if event.kind == NO_EVENT or comes_before(rival, event):
        event.time, event.kind, event.delay = rival.time, kind, delay
        event.first_id, event.second_id, event.part = rival.first_id, rival.second_id, rival.part
        event.other, event.piece, event.version = other, pair.piece, line.movers[other].version
