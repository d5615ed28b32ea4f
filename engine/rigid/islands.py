"""Gathers the bodies that lean on each other, and their contacts, in an order set by entity ids."""

from carom.engine.collision.materials import pair_friction
from carom.engine.collision.piece import POINT
from carom.engine.jit.helper import helper
from carom.engine.rigid.axes import lay_axis
from carom.engine.rigid.impact import absorbed_speed
from carom.engine.rigid.tables import GROUND, Constraint
from carom.engine.timeline.contact import (
    hidden_by,
    in_reach,
    insert_in_order,
    measure,
    speeds_of,
)
from carom.engine.timeline.crossing import is_solid
from carom.engine.timeline.modes import bring_to_now, enlist, wake
from carom.engine.timeline.pairs import follow_link
from carom.engine.timeline.report import separate
from carom.engine.timeline.tables import DRIVEN, FREE, STATIC, STEPPED, Mover, Pair, Timeline
from carom.engine.tolerances import DIRECTION_ROUNDING


@helper
def order_stepped(line: Timeline) -> int:
    """Drop from the list of stepped bodies those that no longer are, sort it by id, and return its length."""
    stepped, movers = line.stepped, line.movers
    count, last, in_order = 0, 0, True
    for i in range(line.clock.stepped_count):
        mover = movers[stepped[i]]
        mover.listed = mover.mode == STEPPED
        if mover.listed:
            stepped[count] = stepped[i]
            count, last, in_order = count + 1, mover.id, in_order and mover.id > last
    line.clock.stepped_count = count
    stride = 0 if in_order else count
    while stride > 1:  # Shell's sort, which needs no memory and is quick on a list that is nearly sorted.
        stride = max(stride * 5 // 11, 1)
        for i in range(stride, count):
            row, place = stepped[i], i
            while place >= stride and movers[stepped[place - stride]].id > movers[row].id:
                stepped[place] = stepped[place - stride]
                place -= stride
            stepped[place] = row
    return count


@helper
def gather_island(line: Timeline, root: int) -> tuple[int, int]:
    """Fill the tables of members and constraints with a body's island, and return both lengths.

    A body on a closed-form path that the island leans on is handed over with it.
    """
    size, count, visited = _join(line, root, 1), 0, 1
    while visited < size:
        near = _near_pairs(line, line.members[visited].row)
        visited += 1
        for place in range(near):
            pair = line.pairs[line.found[place]]
            if pair.held and hidden_by(line, line.found, near, place):
                pair.held = False
            if not pair.held:
                pair.force = pair.friction_force = pair.rolling_torque = 0.0
                continue
            size = _join(line, pair.b, _join(line, pair.a, size))
            _lay_constraint(line, line.constraints[count], line.found[place])
            count += 1
    return size, count


@helper
def _near_pairs(line: Timeline, row: int) -> int:
    """List in `found` a body's near pairs that this tick has not yet seen, and mark the lasting as held."""
    count, stamp = 0, line.clock.stamp
    link = line.movers[row].first_link
    while link:
        index, _, link = follow_link(line, link)
        pair = line.pairs[index]
        if pair.stamp == stamp or pair.sensor or pair.inside:
            continue
        pair.stamp = stamp
        a, b = line.movers[pair.a], line.movers[pair.b]
        approach = measure(line, pair)
        if in_reach(line, pair) and is_solid(line, pair):
            pair.held = _is_lasting(line, pair, approach, a, b)
            count = insert_in_order(line, line.found, count, index)
        else:
            separate(line, pair)
            pair.held = False
            pair.force = pair.friction_force = pair.rolling_torque = 0.0
    return count


@helper
def _is_lasting(line: Timeline, pair: Pair, approach: float, a: Mover, b: Mover) -> bool:
    """Whether a near pair is the solver's. Otherwise it is about to collide, or merely passes by."""
    if a.jam != FREE or b.jam != FREE or (pair.held and pair.touching and not (a.struck or b.struck)):
        return True
    slow = absorbed_speed(line, pair) + DIRECTION_ROUNDING * speeds_of(pair, a)
    passing = a.mode != STEPPED or (b.mode != STEPPED and b.mode > DRIVEN)
    return approach <= slow and not (passing and approach < -slow)


@helper
def _join(line: Timeline, row: int, size: int) -> int:
    """Make a body a member, unless it is one or is static, and return the new size."""
    mover = line.movers[row]
    if mover.stamp == line.clock.stamp or mover.mode <= DRIVEN:
        return size
    if mover.mode != STEPPED:
        wake(line, row)
        bring_to_now(line, row)
        enlist(line, row)
    mover.stamp, mover.member = line.clock.stamp, size
    member = line.members[size]
    member.row, member.inverse_mass, member.inverse_moment = row, mover.inverse_mass, mover.inverse_moment
    return size + 1


@helper
def _lay_constraint(line: Timeline, contact: Constraint, index: int) -> None:
    """The axes of a contact between round bodies, whose normal passes through their centres."""
    pair, h = line.pairs[index], line.clock.tick_end - line.clock.tick_start
    ours, theirs = line.movers[pair.a], line.movers[pair.b]
    contact.pair, contact.a, contact.b = index, ours.member, theirs.member if pair.piece == POINT else GROUND
    contact.firm = theirs.mode == STATIC
    a, b = line.members[contact.a], line.members[contact.b]
    # The ground is still, so the motion of a kinematic surface goes into the targets.
    vx, vy, spin = (0.0, 0.0, 0.0) if pair.piece == POINT else (pair.vx, pair.vy, theirs.path.spin)
    contact.normal.target = pair.nx * vx + pair.ny * vy - max(pair.gap, 0.0) / h
    contact.tangent.target, contact.roll.target, contact.direction = pair.nx * vy - pair.ny * vx, spin, 0.0
    contact.friction, rolling = pair_friction(line.bodies[pair.a], line.bodies[pair.b])
    contact.rolling = rolling * rolling_arm(ours, theirs)
    lay_axis(contact.normal, a, b, pair.nx, pair.ny, 0.0, 0.0)
    if contact.friction > 0.0:
        lay_axis(contact.tangent, a, b, -pair.ny, pair.nx, -ours.radius, theirs.radius)
    if contact.rolling > 0.0:
        lay_axis(contact.roll, a, b, 0.0, 0.0, 1.0, 1.0)
    contact.normal.impulse = pair.force * h
    contact.tangent.impulse = pair.friction_force * h if contact.friction > 0.0 else 0.0
    contact.roll.impulse = pair.rolling_torque * h if contact.rolling > 0.0 else 0.0


@helper
def rolling_arm(a: Mover, b: Mover) -> float:
    """The torque, for each unit of load and of rolling resistance, that slows a ball at `rolling * g`.

    A torque T slows a rolling ball at T / (m r + I / r). Of two that can turn, the smaller counts.
    """
    ball = b if a.inverse_moment == 0.0 or (b.inverse_moment > 0.0 and b.radius < a.radius) else a
    if ball.inverse_moment == 0.0:
        return 0.0
    return ball.radius + ball.inverse_mass / (ball.inverse_moment * ball.radius)
