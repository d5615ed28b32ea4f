"""How two paired bodies stand to each other now, and which of a ball's contacts are real."""

from carom.engine.collision.piece import POINT, nearest
from carom.engine.flight.path import elapsed, follow
from carom.engine.jit.helper import helper
from carom.engine.records import Index, Table
from carom.engine.timeline.tables import Mover, Pair, Timeline
from carom.engine.tolerances import WELD


@helper
def smaller_radius(a: Mover, b: Mover) -> float:
    """The length that a pair's tolerances are shares of."""
    return min(a.radius, b.radius) if b.radius > 0.0 else a.radius


@helper
def reduced_mass(a: Mover, b: Mover) -> float:
    return 1.0 / (a.inverse_mass + b.inverse_mass)


@helper
def motion_now(mover: Mover, now: float) -> tuple[float, float, float, float]:
    """Position and velocity."""
    path = mover.path
    if path.t0 == now or mover.inverse_mass == 0.0:
        return path.x, path.y, path.vx, path.vy
    return follow(path, elapsed(path, now))


@helper
def measure(line: Timeline, pair: Pair) -> float:
    """Bring a pair's gap and normal up to date, and return how fast the two approach."""
    a, b, piece = line.movers[pair.a], line.movers[pair.b], line.pieces[pair.piece]
    x, y, vx, vy = motion_now(a, line.world.time)
    other_x, other_y, other_vx, other_vy = motion_now(b, line.world.time)
    if pair.piece != POINT:
        x, y = x + a.lift_x, y + a.lift_y
    distance, pair.nx, pair.ny, pair.flat = nearest(piece, x - other_x, y - other_y)
    pair.gap = distance - (a.radius + b.radius + piece.radius)
    return pair.nx * (other_vx - vx) + pair.ny * (other_vy - vy)


@helper
def depth_of(pair: Pair, a: Mover) -> float:
    """The true overlap of a pair that has been measured."""
    return -pair.gap if pair.piece == POINT else pair.nx * a.lift_x + pair.ny * a.lift_y - pair.gap


@helper
def pressing(pair: Pair, a: Mover, b: Mover) -> float:
    """The acceleration with which a measured pair is driven together, if either leans on something or not."""
    ours = -(pair.nx * a.forces.ax + pair.ny * a.forces.ay)
    theirs = pair.nx * b.forces.ax + pair.ny * b.forces.ay
    observed = pair.nx * (b.lag_x - a.lag_x) + pair.ny * (b.lag_y - a.lag_y)
    most = max(max(ours + theirs, observed), 0.0)
    if b.supported:
        most = max(most, ours)
    if a.supported:
        most = max(most, theirs)
    return most


@helper
def report_hit(line: Timeline, pair: Pair, speed: float, impulse: float) -> None:
    """Record the hit of a measured pair whose paths start now. The caller has seen to the room."""
    a, hit = line.movers[pair.a], line.hits[line.world.hit_count]
    line.world.hit_count += 1
    hit.time, hit.a, hit.b = line.world.time, a.id, line.movers[pair.b].id
    hit.nx, hit.ny = 0.0 - pair.nx, 0.0 - pair.ny
    hit.x, hit.y = a.path.x + hit.nx * a.radius, a.path.y + hit.ny * a.radius
    hit.speed, hit.impulse = speed, impulse


@helper
def pair_precedes(line: Timeline, p: Pair, q: Pair) -> bool:
    """An order of pairs that depends on entity ids alone."""
    movers = line.movers
    if p.a != q.a:
        return movers[p.a].id < movers[q.a].id
    if p.b != q.b:
        return movers[p.b].id < movers[q.b].id
    return line.pieces[p.piece].part < line.pieces[q.piece].part


@helper
def insert_in_order(line: Timeline, near: Table[Index], count: int, index: int) -> int:
    """Add a pair to the first `count` in `near`, which are in order, and return the new count."""
    place = count
    while place and pair_precedes(line, line.pairs[index], line.pairs[near[place - 1]]):
        near[place] = near[place - 1]
        place -= 1
    near[place] = index
    return count + 1


@helper
def hidden_by(line: Timeline, near: Table[Index], count: int, place: int) -> int:
    """The pair, among a ball's measured pairs in `near`, that hides the one at `place`; else 0.

    Where static pieces adjoin they are one surface. A contact is a seam of that surface if its
    point lies on another piece that the ball is nearer to; of equals, the first counts.
    """
    pair = line.pairs[near[place]]
    if pair.piece == POINT:
        return 0
    ball = line.movers[pair.a]
    x = ball.path.x + ball.lift_x - pair.nx * (ball.radius + pair.gap)
    y = ball.path.y + ball.lift_y - pair.ny * (ball.radius + pair.gap)
    for other_place in range(count):
        other = line.pairs[near[other_place]]
        nearer = other.gap < pair.gap or (other.gap == pair.gap and other_place < place)
        if nearer and other.piece != POINT:
            piece = line.pieces[other.piece]
            if nearest(piece, x, y)[0] <= piece.radius + WELD * ball.radius:
                return near[other_place]
    return 0
