"""The traffic between the world's columns and a timeline: writes come in, and motion goes out."""

import math

from carom.engine.collision.grid import insert, remove, search
from carom.engine.collision.piece import POINT, Outline, bounds, place
from carom.engine.ecs.body import HAS_SPIN, HAS_VELOCITY, Body
from carom.engine.flight.forces import read_forces
from carom.engine.flight.path import elapsed, state_at
from carom.engine.jit.helper import helper
from carom.engine.jit.kernel import kernel
from carom.engine.records import Index, Table
from carom.engine.state import ContactRow
from carom.engine.timeline.contact import depth_of, measure, motion_now
from carom.engine.timeline.modes import (
    ask_for_event,
    bring_to_now,
    enlist,
    launch,
    limit_speed,
    wake,
)
from carom.engine.timeline.pairs import drop_pair, follow_link, release_pairs
from carom.engine.timeline.queue import requeue
from carom.engine.timeline.tables import NO_EVENT, SLIDING, STATIC, STEPPED, Mover, Timeline


@kernel("writes")
def take_writes(line: Timeline, rows: Table[Index]) -> None:
    """Start the rows that changed afresh from their columns. Static ones then need `add_pieces`."""
    for i in range(len(rows)):
        row = rows[i]
        body, mover = line.bodies[row], line.movers[row]
        moves = body.has & HAS_VELOCITY != 0
        wake(line, row)
        if not (moves and mover.mode != STATIC and _same_body(line, row)):
            _retire(line, row)
        mover.id = body.id
        if moves:
            _start(line, row)


@kernel("static shapes")
def add_pieces(line: Timeline, outlines: Table[Outline]) -> None:
    """Place the parts of static shapes. The caller has seen to the room."""
    clock = line.clock
    for i in range(len(outlines)):
        index = clock.free_piece
        if index:
            clock.free_piece = line.pieces[index].next
        else:
            clock.pieces_made += 1
            index = clock.pieces_made
        clock.piece_count += 1
        outline, piece, entry = outlines[i], line.pieces[index], line.piece_grid.entries[index]
        body, owner = line.bodies[outline.row], line.movers[outline.row]
        place(piece, outline, body.x, body.y, body.angle)
        piece.next = owner.first_piece
        owner.first_piece = index
        entry.left, entry.bottom, entry.right, entry.top = bounds(piece)
        entry.member, entry.mask = body.member, body.mask
        insert(line.piece_grid, index)
        for near in range(search(line.mover_grid, entry, line.found, 0)):
            line.movers[line.found[near]].boxed = False
            ask_for_event(line, line.found[near])


@helper
def publish(line: Timeline) -> None:
    """Write where every body is now to the world's columns."""
    now = line.clock.published = line.world.time
    for i in range(line.clock.moving_count):
        row = line.moving[i]
        body, mover = line.bodies[row], line.movers[row]
        body.x, body.y, vx, vy, body.angle, body.spin = state_at(mover.path, elapsed(mover.path, now))
        body.vx, body.vy = vx - mover.push_x, vy - mover.push_y
        body.lift_x, body.lift_y = mover.lift_x, mover.lift_y


@kernel("contacts")
def list_contacts(line: Timeline, contacts: Table[ContactRow]) -> int:
    """Fill a table, which has a row for each pair, with those that are in contact; return how many."""
    count = 0
    for index in range(1, line.clock.pairs_made + 1):
        pair = line.pairs[index]
        if not pair.held:
            continue
        ball, contact = line.movers[pair.a], contacts[count]
        measure(line, pair)
        depth = depth_of(pair, ball)
        if pair.force != 0.0 or (line.clock.soft and pair.touching):
            x, y, _, _ = motion_now(ball, line.world.time)
            contact.a, contact.b = ball.id, line.movers[pair.b].id
            contact.nx, contact.ny = 0.0 - pair.nx, 0.0 - pair.ny
            contact.x, contact.y = x - pair.nx * (ball.radius - depth), y - pair.ny * (ball.radius - depth)
            contact.depth, contact.force = max(depth, 0.0), pair.force
            count += 1
    return count


@helper
def _same_body(line: Timeline, row: int) -> bool:
    """Whether a written row is still the same ball on the same layers, so that its pairs can stay."""
    body, mover, box = line.bodies[row], line.movers[row], line.mover_grid.entries[row]
    same_layers = box.level == 0 or (box.member == body.member and box.mask == body.mask)
    return mover.id == body.id and mover.radius == body.radius and same_layers


@helper
def _retire(line: Timeline, row: int) -> None:
    """Take a row out of everything, and leave it as that of a static entity without pieces."""
    mover, clock = line.movers[row], line.clock
    while mover.first_link:
        index, other, _ = follow_link(line, mover.first_link)
        pair = line.pairs[index]
        if pair.held:
            wake(line, other)
            if line.movers[other].mode == SLIDING:
                bring_to_now(line, other)
                launch(line, other)
        drop_pair(line, index)
    while mover.first_piece != POINT:
        index = mover.first_piece
        remove(line.piece_grid, index)
        mover.first_piece = line.pieces[index].next
        line.pieces[index].next = clock.free_piece
        clock.free_piece = index
        clock.piece_count -= 1
    if mover.mode != STATIC:
        remove(line.mover_grid, row)
        mover.event.kind = NO_EVENT
        requeue(line, row)
        clock.moving_count -= 1
        last = line.moving[mover.place] = line.moving[clock.moving_count]
        line.movers[last].place = mover.place
    version, pending, listed = mover.version, mover.pending, mover.listed
    line.movers[row] = line.blank
    mover.version, mover.pending, mover.listed = version + 1, pending, listed
    mover.path.t0, mover.path.span = line.world.time, math.inf


@helper
def _start(line: Timeline, row: int) -> None:
    """Put a moving body on a path from the state in its columns."""
    body, mover, clock = line.bodies[row], line.movers[row], line.clock
    x, y, _, _ = motion_now(mover, line.world.time)
    is_new = mover.mode == STATIC
    placed = is_new or body.x != x or body.y != y
    if is_new:
        mover.place = clock.moving_count
        line.moving[mover.place] = row
        clock.moving_count += 1
    if placed:
        release_pairs(line, row)
        mover.supported, mover.sunk = False, 0.0
    if not clock.soft:
        body.x, body.y = body.x + body.lift_x, body.y + body.lift_y
        body.lift_x = body.lift_y = 0.0
    _read_body(mover, body, line.world.time)
    read_forces(mover.forces, body, line.world, mover.inverse_moment)
    limit_speed(mover, line.world.max_speed)
    if clock.only_stepped or (mover.mode == STEPPED and mover.supported):
        enlist(line, row)
    else:
        launch(line, row)


@helper
def _read_body(mover: Mover, body: Body, now: float) -> None:
    path = mover.path
    path.t0, path.x, path.y, path.vx, path.vy = now, body.x, body.y, body.vx, body.vy
    path.angle, path.spin = body.angle, body.spin
    path.bend_x = path.bend_y = path.bend_spin = mover.push_x = mover.push_y = mover.strain = 0.0
    mover.lift_x, mover.lift_y = body.lift_x, body.lift_y
    mover.struck, mover.jammed = True, False
    mover.calm_since = now
    mover.radius, mover.inverse_mass = body.radius, 1.0 / body.mass
    # A body without a shape turns like a disc of radius 1.
    size = body.radius if body.radius > 0.0 else 1.0
    moment = body.moment if body.moment > 0.0 else 0.5 * body.mass * size * size
    mover.inverse_moment = 1.0 / moment if body.has & HAS_SPIN else 0.0
