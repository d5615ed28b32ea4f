"""An impact between two rigid bodies, treated apart from lasting contact so that it keeps its energy."""

from carom.engine.collision.materials import pair_friction, pair_restitution
from carom.engine.flight.forces import length
from carom.engine.jit.helper import helper
from carom.engine.timeline.contact import pressing, reduced_mass, report_hit, smaller_radius
from carom.engine.timeline.modes import enlist, limit_speed
from carom.engine.timeline.tables import STATIC, Mover, Pair, Timeline
from carom.engine.tolerances import GRAZE, LEAST_STRAIN, MAX_STRAIN, SLOP, TICK


@helper
def absorbed_speed(line: Timeline, pair: Pair) -> float:
    """The speed that the force on a measured pair would take away within a tick.

    Anything slower is part of a lasting contact. Where nothing presses, the slowest ball bounces.
    """
    a, b = line.movers[pair.a], line.movers[pair.b]
    h = line.clock.tick_end - line.clock.tick_start
    speed = pressing(pair, a, b) * h
    if pair.force > 0.0:
        speed = max(speed, min(pair.force * h / reduced_mass(a, b), SLOP * smaller_radius(a, b) / h))
    return speed


@helper
def restitution_between(line: Timeline, pair: Pair) -> float:
    mass = reduced_mass(line.movers[pair.a], line.movers[pair.b])
    return pair_restitution(line.bodies[pair.a], line.bodies[pair.b], mass)


@helper
def strike(
    line: Timeline, pair: Pair, approach: float, restitution: float, feeble: float, again: bool
) -> bool:
    """Bounce a measured pair whose paths start now, and tell whether it parts.

    A rebound no faster than `feeble` is none. `again` says that the two were touching already.
    """
    a, b, clock = line.movers[pair.a], line.movers[pair.b], line.clock
    # A straight segment's velocity is that of mid-tick. What is reflected is the velocity at the
    # surface; the same shift back is then part of the new segment, and the energy is kept.
    late = line.world.time - 0.5 * (clock.tick_start + clock.tick_end)
    speed = approach + late * (pair.nx * (b.lag_x - a.lag_x) + pair.ny * (b.lag_y - a.lag_y))
    parts = restitution * speed > feeble
    impulse = reduced_mass(a, b) * max((1.0 + restitution) * speed if parts else 0.0, max(approach, 0.0))
    speeds = abs(a.path.vx) + abs(a.path.vy) + abs(b.path.vx) + abs(b.path.vy)
    if speed > GRAZE * speeds and (parts or (speed > feeble and not again)):
        report_hit(line, pair, speed, impulse)
    pair.touching = not parts

    slip = pair.nx * (a.path.vy - b.path.vy) - pair.ny * (a.path.vx - b.path.vx)
    slip -= a.path.spin * a.radius + b.path.spin * b.radius
    give = a.inverse_mass + b.inverse_mass + a.inverse_moment * a.radius**2 + b.inverse_moment * b.radius**2
    most = pair_friction(line.bodies[pair.a], line.bodies[pair.b])[0] * impulse
    rub = min(max(-slip / give, -most), most)
    jx, jy = pair.nx * impulse - pair.ny * rub, pair.ny * impulse + pair.nx * rub
    _kick(a, jx, jy, rub, line.world.max_speed)
    _kick(b, -jx, -jy, rub, line.world.max_speed)
    return parts


@helper
def _kick(mover: Mover, jx: float, jy: float, rub: float, max_speed: float) -> None:
    if mover.mode != STATIC:
        mover.path.vx += jx * mover.inverse_mass
        mover.path.vy += jy * mover.inverse_mass
        mover.path.spin -= rub * mover.radius * mover.inverse_moment
        mover.struck = True
        limit_speed(mover, max_speed)


@helper
def add_strain(mover: Mover, restitution: float, now: float) -> None:
    """Count an impact against a body, and jam it if its impacts seem endless."""
    moved = length(mover.path.x - mover.strain_x, mover.path.y - mover.strain_y)
    if moved > SLOP * mover.radius or now - mover.strain_since > TICK:
        mover.strain, mover.strain_since = 0.0, now
    mover.strain_x, mover.strain_y = mover.path.x, mover.path.y
    mover.strain += max(1.0 - restitution * restitution, LEAST_STRAIN)
    if mover.strain > MAX_STRAIN:
        mover.jammed = True


@helper
def carry_on(line: Timeline, row: int) -> None:
    """Put a body on a segment for the rest of the tick. A jammed one keeps its velocity, but waits."""
    mover = line.movers[row]
    enlist(line, row)
    if mover.jammed:
        path = mover.path
        mover.push_x, mover.push_y, path.vx, path.vy = -path.vx, -path.vy, 0.0, 0.0
