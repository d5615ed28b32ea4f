"""One tick of the rigid solver: a step of semi-implicit Euler that plans each body's next segment."""

from carom.engine.flight.forces import euler_velocity, length
from carom.engine.flight.path import straighten
from carom.engine.jit.helper import helper, inlined
from carom.engine.rigid.axes import shortfall
from carom.engine.rigid.islands import order_stepped
from carom.engine.rigid.solver import solve
from carom.engine.rigid.tables import GROUND, Member
from carom.engine.timeline.contact import smaller_radius
from carom.engine.timeline.modes import bring_to_now, limit_speed, path_changed
from carom.engine.timeline.tables import FREE, Mover, Timeline
from carom.engine.tolerances import CORE, PUSH_SHARE, PUSH_SPEED, SETTLING


@helper
def begin_tick(line: Timeline, end: float) -> int:
    """Start a tick that lasts until `end`, and return how many rows of `stepped` need a plan."""
    count = order_stepped(line)
    for i in range(count):
        bring_to_now(line, line.stepped[i])
    line.clock.tick_start, line.clock.tick_end = line.world.time, end
    line.clock.stamp += 1
    line.clock.work += 1 + count
    return count


@helper
def plan_island(line: Timeline, size: int, count: int) -> None:
    """Give each member of the gathered island its segment for this tick."""
    h = line.clock.tick_end - line.clock.tick_start
    for i in range(1, size):
        _accelerate(line.members[i], line.movers[line.members[i].row], h)
    if count:
        solve(line.members, size, line.constraints, count)
        _keep_forces(line, count, h)
    for i in range(1, size):
        _lay_segment(line.members[i], line.movers[line.members[i].row], h, line.world.max_speed)
        path_changed(line, line.members[i].row)
    if count:
        _part_overlaps(line, size, count, h)
        _note_sinking(line, count, h)


@helper
def plan_alone(line: Timeline, row: int) -> None:
    """Give a body its segment, when that is known to bring no event."""
    mover, h = line.movers[row], line.clock.tick_end - line.clock.tick_start
    _accelerate(line.members[1], mover, h)
    _lay_segment(line.members[1], mover, h, line.world.max_speed)
    mover.version += 1


@inlined
def _accelerate(member: Member, mover: Mover, h: float) -> None:
    member.vx, member.vy = euler_velocity(mover.forces, mover.path.vx, mover.path.vy, h)
    member.spin = mover.path.spin / (1.0 + mover.forces.spin_k * h)
    mover.lag_x, mover.lag_y = (member.vx - mover.path.vx) / h, (member.vy - mover.path.vy) / h
    mover.supported, mover.sunk = False, 0.0


@helper
def _keep_forces(line: Timeline, count: int, h: float) -> None:
    for i in range(count):
        contact = line.constraints[i]
        pair = line.pairs[contact.pair]
        pair.force = contact.normal.impulse / h
        pair.friction_force, pair.rolling_torque = contact.tangent.impulse / h, contact.roll.impulse / h
        if pair.force > 0.0:
            pair.touching = line.movers[pair.a].supported = True
            line.movers[pair.b].supported = contact.b != GROUND


@inlined
def _lay_segment(member: Member, mover: Mover, h: float, max_speed: float) -> None:
    path = mover.path
    if mover.supported:
        # What is left of the free acceleration, as on a slope. More than that was a jolt.
        lag_x, lag_y = (member.vx - path.vx) / h, (member.vy - path.vy) / h
        steady = lag_x * lag_x + lag_y * lag_y <= mover.lag_x**2 + mover.lag_y**2
        mover.lag_x, mover.lag_y = (lag_x, lag_y) if steady else (0.0, 0.0)
    path.vx, path.vy, path.spin = member.vx, member.vy, member.spin
    limit_speed(mover, max_speed)
    straighten(path, h)
    mover.struck, mover.jam, mover.strain = False, FREE, 0.0


@helper
def _part_overlaps(line: Timeline, size: int, count: int, h: float) -> None:
    """Solve the island again for a motion that shrinks overlaps, and that the bodies do not keep."""
    needed = False
    for i in range(count):
        contact = line.constraints[i]
        pair = line.pairs[contact.pair]
        a, b = line.movers[pair.a], line.movers[pair.b]
        radius = smaller_radius(a, b)
        if pair.gap < 0.0:
            contact.normal.target = min(-pair.gap * PUSH_SHARE / h, PUSH_SPEED * radius)
            needed = needed or pair.gap < -SETTLING * radius
        else:
            spare = shortfall(contact.normal, line.members[contact.a], line.members[contact.b])
            contact.normal.target = min(spare, 0.0)
        contact.normal.impulse = contact.friction = contact.rolling = 0.0
    if not needed:
        return
    for i in range(1, size):
        line.members[i].vx = line.members[i].vy = line.members[i].spin = 0.0
    solve(line.members, size, line.constraints, count)
    for i in range(1, size):
        member = line.members[i]
        mover = line.movers[member.row]
        share = min(2.0 * PUSH_SPEED * mover.radius / length(member.vx, member.vy), 1.0)
        mover.push_x, mover.push_y = share * member.vx, share * member.vy
        mover.path.vx += mover.push_x
        mover.path.vy += mover.push_y


@helper
def _note_sinking(line: Timeline, count: int, h: float) -> None:
    """Let each ball lie as deep in all static pieces as it does in those that hold it.

    So it passes over the seams of a floor, and meets a wall only if it would go deeper.
    """
    for i in range(count):
        if line.constraints[i].b == GROUND:
            pair = line.pairs[line.constraints[i].pair]
            ball = line.movers[pair.a]
            least = pair.gap + min(
                h * (pair.nx * (ball.path.vx - pair.vx) + pair.ny * (ball.path.vy - pair.vy)), 0.0
            )
            if pair.force > 0.0 or least < 0.0:
                sunk = max(-least, 0.0) + SETTLING * ball.radius
                ball.sunk = min(max(ball.sunk, sunk), (1.0 - CORE) * ball.radius)
