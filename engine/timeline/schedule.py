"""Finds each body's next event, and hands out the events in order."""

import math

from carom.engine.collision.piece import POINT, nearest
from carom.engine.collision.sweep import time_of_impact
from carom.engine.flight.path import follow
from carom.engine.jit.helper import helper
from carom.engine.records import NONE
from carom.engine.rigid.impact import absorbed_speed
from carom.engine.timeline.boxes import renew_box, time_in_box
from carom.engine.timeline.contact import smaller_radius
from carom.engine.timeline.modes import ask_for_event
from carom.engine.timeline.pairs import follow_link
from carom.engine.timeline.queue import comes_before, requeue
from carom.engine.timeline.tables import (
    DONE,
    FULL,
    LEAVES_BOX,
    MEETS,
    NO_EVENT,
    OPEN,
    PATH_ENDS,
    SPENT,
    STATIC,
    STEPPED,
    Event,
    Mover,
    Pair,
    Timeline,
)
from carom.engine.tolerances import GAP_ROUNDING, OVERLAP, WORK_PER_CALL


@helper
def next_event(line: Timeline, until: float) -> tuple[int, int]:
    """Move the world's time to the next event that a system must handle, and return its body.

    That is a meeting or the end of a path. Without one the body is NONE, and the status tells
    whether `until` was reached.
    """
    clock, world = line.clock, line.world
    while True:
        if not _find_pending_events(line) or world.hit_count == len(line.hits):
            return NONE, FULL
        if clock.work > WORK_PER_CALL:
            return NONE, SPENT
        if clock.queue_length == 0 or line.movers[line.queue[1]].event.time > until:
            world.time = until
            return NONE, DONE
        row = line.queue[1]
        mover = line.movers[row]
        event = mover.event
        world.time = event.time
        clock.work += 1
        ask_for_event(line, row)
        if event.kind == LEAVES_BOX:
            mover.boxed = False
        elif event.kind == PATH_ENDS or event.version == line.movers[event.other].version:
            return row, DONE


@helper
def _find_pending_events(line: Timeline) -> bool:
    clock = line.clock
    while clock.pending_count:
        row = line.pending[clock.pending_count - 1]
        mover = line.movers[row]
        if mover.mode != STATIC and not _find_event(line, row):
            return False
        mover.pending = False
        clock.pending_count -= 1
    return True


@helper
def _find_event(line: Timeline, row: int) -> bool:
    """Queue a body's next event. False if its pairs do not fit."""
    mover, now = line.movers[row], line.world.time
    stay = math.inf
    if mover.radius > 0.0:
        while True:
            if not mover.boxed and not renew_box(line, row):
                return False
            stay = time_in_box(mover, line.mover_grid.entries[row], now)
            if stay >= 0.0:
                break
            mover.boxed = False
    event = mover.event
    event.time = mover.path.t0 + mover.path.span
    event.kind = NO_EVENT if mover.finish == OPEN else PATH_ENDS
    event.first_id, event.second_id, event.part = mover.id, 0, 0
    leaves = max(now + stay, now * (1.0 + GAP_ROUNDING / 32.0))
    if leaves < event.time:
        event.time, event.kind = leaves, LEAVES_BOX
    link = mover.first_link
    while link:
        index, other, link = follow_link(line, link)
        pair = line.pairs[index]
        line.clock.work += 1
        # A body that is still pending will look at this pair itself.
        if not line.movers[other].pending:
            delay = _meeting_delay(line, pair, event.time)
            if delay < math.inf:
                _consider(line, event, pair, other, delay)
    line.clock.work += 1
    if event.kind != NO_EVENT or event.place:
        requeue(line, row)
    return True


@helper
def _meeting_delay(line: Timeline, pair: Pair, horizon: float) -> float:
    a, b, piece = line.movers[pair.a], line.movers[pair.b], line.pieces[pair.piece]
    if pair.held and _stays_held(line, pair, a, b):
        return math.inf
    reach, shift = a.radius + b.radius + piece.radius, (0.0, 0.0)
    if pair.piece != POINT:
        reach, shift = reach - a.sunk, (a.lift_x, a.lift_y)
    start = max(a.path.t0, b.path.t0)
    if a.mode != STEPPED or (b.mode != STEPPED and b.mode != STATIC):
        x, y, _, _ = follow(a.path, start - a.path.t0)
        other_x, other_y, _, _ = follow(b.path, start - b.path.t0)
        distance = nearest(piece, x - other_x + shift[0], y - other_y + shift[1])[0]
        if distance < reach - OVERLAP * smaller_radius(a, b) and not (a.supported and a.mode == b.mode):
            return 0.0
    horizon = min(horizon, min(a.path.t0 + a.path.span, b.path.t0 + b.path.span))
    delay = time_of_impact(a.path, b.path, piece, reach, shift, horizon if line.clock.swept else start)
    return delay if start + delay <= horizon else math.inf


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
def _consider(line: Timeline, event: Event, pair: Pair, other: int, delay: float) -> None:
    """Make a meeting the body's event if it comes before the one found so far."""
    a, b, rival = line.movers[pair.a], line.movers[pair.b], line.clock.rival
    rival.time = max(max(a.path.t0, b.path.t0) + delay, line.world.time)
    rival.kind = MEETS
    rival.first_id, rival.second_id, rival.part = a.id, b.id, line.pieces[pair.piece].part
    if event.kind == NO_EVENT or comes_before(rival, event):
        event.time, event.kind, event.delay = rival.time, MEETS, delay
        event.first_id, event.second_id, event.part = a.id, b.id, rival.part
        event.other, event.piece, event.version = other, pair.piece, line.movers[other].version
