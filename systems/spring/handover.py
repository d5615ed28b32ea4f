"""The rigid solver's tick under SpringContactSystem, for joints, characters and all that leans on them."""

from carom.engine.jit.helper import helper
from carom.engine.rigid.islands import gather_island
from carom.engine.rigid.tick import begin_tick, next_tick, plan_island
from carom.engine.timeline.modes import enlist
from carom.engine.timeline.pairs import release_pairs
from carom.engine.timeline.tables import FREE, Timeline
from carom.engine.tolerances import PLAIN_TICKS, TICK


@helper
def tick(line: Timeline) -> None:
    """Plan every rigid island until the next multiple of TICK."""
    for i in range(begin_tick(line, next_tick(line.world.time))):
        row = line.stepped[i]
        if line.movers[row].stamp != line.clock.stamp:
            gather_island(line, row)
            if not _take_back(line):
                plan_island(line)


@helper
def _take_back(line: Timeline) -> bool:
    """Give the gathered island its springs again, once it has had no joint or character for several ticks."""
    island, plain = line.island, True
    for i in range(1, island.size):
        mover = line.movers[line.members[i].row]
        mover.plain_ticks = 0 if island.bound else mover.plain_ticks + 1
        plain = plain and mover.plain_ticks >= PLAIN_TICKS
    for i in range(1, island.size if plain else 0):
        row = line.members[i].row
        mover, path = line.movers[row], line.movers[row].path
        # The last segment's velocity was that of half a tick ago.
        path.vx, path.vy = path.vx + 0.5 * TICK * mover.lag_x, path.vy + 0.5 * TICK * mover.lag_y
        mover.soft, mover.jam, mover.lag_x, mover.lag_y, mover.sunk = True, FREE, 0.0, 0.0, 0.0
        release_pairs(line, row)
        enlist(line, row)
    return plain
