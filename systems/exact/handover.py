"""The rigid solver's tick under ExactSystem, which takes back each island that no longer needs it."""

import math

from carom.engine.flight.forces import length
from carom.engine.flight.path import straighten
from carom.engine.jit.helper import helper
from carom.engine.rigid.islands import gather_island
from carom.engine.rigid.tables import GROUND
from carom.engine.rigid.tick import begin_tick, plan_island
from carom.engine.timeline.modes import launch, path_changed
from carom.engine.timeline.tables import FREE, RESTING, Timeline
from carom.engine.tolerances import CALM, CALM_TIME, PLAIN_TICKS, TICK
from carom.systems.exact.slide import try_slide


@helper
def tick(line: Timeline) -> None:
    """Plan every stepped island until the next multiple of TICK."""
    end = (math.floor(line.world.time / TICK + 0.5) + 1) * TICK
    for i in range(begin_tick(line, end)):
        row = line.stepped[i]
        if line.movers[row].stamp != line.clock.stamp:
            size, count = gather_island(line, row)
            if not (_take_back(line, row, size, count) or _come_to_rest(line, size, count)):
                plan_island(line, size, count)


@helper
def _take_back(line: Timeline, row: int, size: int, count: int) -> bool:
    """Put a lone body back on an arc or a slide, once that would have served for several ticks."""
    mover = line.movers[row]
    pair = line.pairs[line.constraints[0].pair if count else 0]
    plain = size == 2 and (count == 0 or (count == 1 and pair.room >= 0.0 and pair.force > 0.0))
    for i in range(1, size):
        member = line.movers[line.members[i].row]
        member.plain_ticks = min(member.plain_ticks + 1, PLAIN_TICKS) if plain else 0
    if mover.plain_ticks < PLAIN_TICKS:
        return False
    # The last segment's velocity was that of half a tick ago.
    path = mover.path
    vx, vy = path.vx, path.vy
    path.vx, path.vy = vx + 0.5 * TICK * mover.lag_x, vy + 0.5 * TICK * mover.lag_y
    if count == 0:
        launch(line, row)
    elif mover.struck or not try_slide(line, row, pair.nx, pair.ny):
        path.vx, path.vy = vx, vy
        return False
    return True


@helper
def _come_to_rest(line: Timeline, size: int, count: int) -> bool:
    """Stop an island that leans on something static and has been calm for long enough."""
    now, calm = line.world.time, True
    for i in range(1, size):
        mover = line.movers[line.members[i].row]
        if length(mover.path.x - mover.calm_x, mover.path.y - mover.calm_y) > CALM * mover.radius or (
            abs(mover.path.angle - mover.calm_angle) > CALM
        ):
            mover.calm_since, mover.calm_angle = now, mover.path.angle
            mover.calm_x, mover.calm_y = mover.path.x, mover.path.y
        pull = length(mover.forces.ax, mover.forces.ay)
        if pull > 0.0:
            calm = calm and now - mover.calm_since > CALM_TIME * math.sqrt(mover.radius / pull)
        else:
            calm = calm and now > mover.calm_since
    grounded = False
    for i in range(count):
        contact = line.constraints[i]
        if contact.b == GROUND:
            ground = line.movers[line.pairs[contact.pair].b].path
            if ground.vx != 0.0 or ground.vy != 0.0 or ground.spin != 0.0:
                calm, line.movers[line.pairs[contact.pair].a].calm_since = False, now
            grounded = grounded or contact.normal.impulse > 0.0
    if not (calm and grounded):
        return False
    for i in range(1, size):
        mover = line.movers[line.members[i].row]
        mover.mode, mover.exact = RESTING, True
        mover.path.vx = mover.path.vy = mover.path.spin = mover.lag_x = mover.lag_y = 0.0
        mover.struck, mover.jam = False, FREE
        straighten(mover.path, math.inf)
        path_changed(line, line.members[i].row)
    return True
