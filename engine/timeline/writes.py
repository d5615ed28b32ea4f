"""Brings the game's writes into a timeline."""

import math

from carom.engine.collision.grid import remove
from carom.engine.ecs.body import HAS_FORM, HAS_KINEMATIC, HAS_SPIN, HAS_VELOCITY, Body
from carom.engine.flight.forces import read_forces
from carom.engine.flight.path import straighten
from carom.engine.jit.helper import helper
from carom.engine.jit.kernel import kernel
from carom.engine.log import MAYBE_EXIT
from carom.engine.records import Index, Table
from carom.engine.timeline.contact import in_reach, measure, motion_now
from carom.engine.timeline.modes import (
    enlist,
    join_moving,
    launch,
    limit_speed,
    lose_support,
    path_changed,
    wake,
)
from carom.engine.timeline.pairs import drop_pair, follow_link, release_pairs
from carom.engine.timeline.queue import requeue
from carom.engine.timeline.report import other_parts, report
from carom.engine.timeline.scenery import drop_pieces, wake_load
from carom.engine.timeline.tables import (
    DRIVEN,
    FREE,
    NO_EVENT,
    OPEN,
    STATIC,
    STEPPED,
    STOPS,
    Mover,
    Pair,
    Timeline,
)


@kernel("writes")
def take_writes(line: Timeline, rows: Table[Index]) -> None:
    """Start the rows that changed afresh from their columns.

    Shapes other than balls may then need `add_pieces`. The log must have a free row for each pair.
    """
    for i in range(len(rows)):
        row = rows[i]
        body, mover = line.bodies[row], line.movers[row]
        wake(line, row)
        if not (mover.mode != STATIC and _same_form(body, mover)):
            if mover.id == body.id:
                _surface(body)
            _retire(line, row)
        mover.id, mover.form, mover.outline = body.id, body.has & HAS_FORM, body.outline
        mover.size, mover.layers = body.radius, body.member << 32 ^ body.mask
        if body.has & HAS_KINEMATIC:
            _drive(line, row)
        elif body.has & HAS_VELOCITY:
            _start(line, row)


@kernel("pass_through")
def let_pass(line: Timeline, row: int, other: int) -> None:
    """Let two rows that have just hit cross, and put back in the columns the velocities they had."""
    for each in (row, other):
        body, mover = line.bodies[each], line.movers[each]
        if body.id == mover.id and mover.mode > DRIVEN and not line.clock.soft:
            # What the handler has written since the bounce stands.
            if body.vx == mover.path.vx - mover.push_x and body.vy == mover.path.vy - mover.push_y:
                body.vx, body.vy = mover.before_vx, mover.before_vy
            if body.spin == mover.path.spin:
                body.spin = mover.before_spin
    link = line.movers[row].first_link
    while link:
        index, partner, link = follow_link(line, link)
        pair = line.pairs[index]
        if partner == other:
            measure(line, pair)
            if in_reach(line, pair):
                pair.inside, pair.held, pair.touching = True, False, False
                line.movers[pair.a].has_crossed = True


@kernel("sensors")
def forget_overlaps(line: Timeline) -> None:
    """Log every sensor's overlaps as doubtful. The log must have a free row for each pair."""
    for index in range(1, line.clock.pairs_made + 1):
        _forget_overlap(line, line.pairs[index])


@helper
def _forget_overlap(line: Timeline, pair: Pair) -> None:
    if pair.inside and pair.sensor and not other_parts(line, pair)[1]:
        report(line, pair, MAYBE_EXIT, 0.0, 0.0)
    pair.inside = False


@helper
def _same_form(body: Body, mover: Mover) -> bool:
    """Whether a written row is still the same shape on the same layers, so that its pairs can stay."""
    same_shape = (
        mover.form == body.has & HAS_FORM and mover.outline == body.outline and mover.size == body.radius
    )
    return mover.id == body.id and same_shape and mover.layers == body.member << 32 ^ body.mask


@helper
def _retire(line: Timeline, row: int) -> None:
    """Take a row out of everything, and leave it as that of a static entity without pieces."""
    mover, clock = line.movers[row], line.clock
    while mover.first_link:
        index, other, _ = follow_link(line, mover.first_link)
        if line.pairs[index].held:
            lose_support(line, other)
        _forget_overlap(line, line.pairs[index])
        drop_pair(line, index)
    drop_pieces(line, row)
    if mover.mode != STATIC:
        remove(line.mover_grid, row)
        mover.event.kind = NO_EVENT
        requeue(line, row)
        clock.driven_count -= mover.mode == DRIVEN
        clock.moving_count -= 1
        last = line.moving[mover.place] = line.moving[clock.moving_count]
        line.movers[last].place = mover.place
    version, pending, listed = mover.version, mover.pending, mover.listed
    line.movers[row] = line.blank
    mover.version, mover.pending, mover.listed = version + 1, pending, listed
    mover.path.t0, mover.path.span = line.world.time, math.inf


@helper
def _drive(line: Timeline, row: int) -> None:
    """Put a kinematic body on a path from the state in its columns."""
    body, mover, now = line.bodies[row], line.movers[row], line.world.time
    if mover.mode == STATIC:
        mover.mode, mover.exact = DRIVEN, True
        join_moving(line, row)
    wake_load(line, row)
    _read_motion(mover, body, now)
    straighten(mover.path, max(body.arrival - now, 0.0) if body.arrival > 0.0 else math.inf)
    mover.finish = STOPS if body.arrival > 0.0 else OPEN
    path_changed(line, row)


@helper
def _start(line: Timeline, row: int) -> None:
    """Put a dynamic body on a path from the state in its columns."""
    body, mover, clock = line.bodies[row], line.movers[row], line.clock
    x, y, _, _ = motion_now(mover, line.world.time)
    if mover.mode == STATIC:
        join_moving(line, row)
    elif body.x != x or body.y != y:
        release_pairs(line, row)
        mover.supported, mover.sunk = False, 0.0
    if not clock.soft:
        _surface(body)
    _read_motion(mover, body, line.world.time)
    mover.struck, mover.jam, mover.strain, mover.calm_since = True, FREE, 0.0, line.world.time
    mover.radius, mover.inverse_mass = body.radius, 1.0 / body.mass
    # A body without a shape turns like a disc of radius 1.
    size = body.radius if body.radius > 0.0 else 1.0
    moment = body.moment if body.moment > 0.0 else 0.5 * body.mass * size * size
    mover.inverse_moment = 1.0 / moment if body.has & HAS_SPIN else 0.0
    read_forces(mover.forces, body, line.world, mover.inverse_moment)
    limit_speed(mover, line.world.max_speed)
    if clock.only_stepped or (mover.mode == STEPPED and mover.supported):
        enlist(line, row)
    else:
        launch(line, row)


@helper
def _surface(body: Body) -> None:
    """Put a ball that has sunk behind a soft wall back on its own side, now that its spring is gone."""
    body.x, body.y = body.x + body.lift_x, body.y + body.lift_y
    body.lift_x = body.lift_y = 0.0


@helper
def _read_motion(mover: Mover, body: Body, now: float) -> None:
    path = mover.path
    path.t0, path.x, path.y, path.vx, path.vy = now, body.x, body.y, body.vx, body.vy
    path.angle, path.spin = body.angle, body.spin
    path.bend_x = path.bend_y = path.bend_spin = mover.push_x = mover.push_y = 0.0
    mover.lift_x, mover.lift_y = body.lift_x, body.lift_y
