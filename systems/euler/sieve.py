"""Sorts out, in two straight passes, the bodies that will meet nothing in a substep.

Most bodies fly free most of the time. This only saves them the search for islands and events; it
changes no result.
"""

from carom.engine.collision.piece import POINT
from carom.engine.flight.forces import euler_velocity
from carom.engine.jit.helper import helper
from carom.engine.records import NONE, Record, Table
from carom.engine.timeline.boxes import stays_in_box
from carom.engine.timeline.tables import Pair, Timeline
from carom.engine.tolerances import SLOP

_PAIRS_FOR_A_BODY = 32


class Stride(Record):
    """Where a body starts a substep, and how far it goes if nothing touches it."""

    x: float
    y: float
    dx: float
    dy: float
    reach: float
    stamp: int
    """That of the substep, unless the body is asleep."""
    alone: bool


@helper
def sieve(line: Timeline, strides: Table[Stride], count: int) -> None:
    """Set `alone` for the first `count` stepped bodies, whose paths start now."""
    h = line.clock.tick_end - line.clock.tick_start
    worthwhile = line.clock.pairs_made < _PAIRS_FOR_A_BODY * count  # Else most pairs are of sleepers.
    for i in range(count):
        row = line.stepped[i]
        mover, stride = line.movers[row], strides[row]
        vx, vy = euler_velocity(mover.forces, mover.path.vx, mover.path.vy, h)
        stride.x, stride.y, stride.dx, stride.dy = mover.path.x, mover.path.y, vx * h, vy * h
        stride.reach = mover.radius * (1.0 + 2.0 * SLOP)
        plain = line.places[row] == 0 and abs(vx) + abs(vy) < line.world.max_speed and not line.clock.borrows
        box = line.mover_grid.entries[row]
        plain = plain and worthwhile and not (mover.hull or mover.first_joint)
        stride.stamp = line.clock.stamp
        stride.alone = plain and (mover.radius == 0.0 or stays_in_box(mover, box, stride.dx, stride.dy))
    for index in range(1, line.clock.pairs_made + 1 if worthwhile else 0):
        pair = line.pairs[index]
        if pair.a != NONE and (pair.held or pair.touching or pair.inside or _may_meet(line, strides, pair)):
            strides[pair.a].alone = strides[pair.b].alone = False


@helper
def _may_meet(line: Timeline, strides: Table[Stride], pair: Pair) -> bool:
    a = strides[pair.a]
    if pair.piece != POINT:
        box, far = line.piece_grid.entries[pair.piece], a.reach + abs(a.dx) + abs(a.dy)
        return (
            (box.left < a.x + far)
            & (a.x - far < box.right)
            & (box.bottom < a.y + far)
            & (a.y - far < box.top)
        )
    b = strides[pair.b]
    if a.stamp != b.stamp:
        return True
    x, y, dx, dy = a.x - b.x, a.y - b.y, a.dx - b.dx, a.dy - b.dy
    # Over the substep |p + s d|^2 is at least |p|^2 + 2 s p.d.
    return x * x + y * y + 2.0 * min(x * dx + y * dy, 0.0) < (a.reach + b.reach) ** 2
