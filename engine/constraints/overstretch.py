"""Lets joints give way if they are asked for more length than they have, as by an anchor that moves off.

The rows of a nearly straight chain promise any length, for an endless pull and for turns far beyond straight.
So where that pull shows, they are regularised (Levenberg and Marquardt): each becomes a stiff damper, and the
links' turning is damped for the pull that is left. The chain then lies straight, and its joints open evenly.
"""

import math

from carom.engine.constraints.assembly import is_saturated
from carom.engine.constraints.damping import damp, measure_pulls
from carom.engine.constraints.tables import SECOND_POINT, Simulation
from carom.engine.constraints.tolerances import MOST_LEVERAGE, OVERSTRETCH_DAMPING
from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import (
    BOUNDED,
    GROUND,
    JOINT,
    Row,
    greatest_lack,
    only_turns,
    restore_velocities,
)


@helper
def yield_if_overstretched(sim: Simulation) -> bool:
    """For an island that has been solved. If it yields, it is put back and made ready for another solve."""
    island, (pull, cause, lack) = sim.island, _weigh_pull(sim)
    most = MOST_LEVERAGE * cause
    if not (pull > most and lack > 0.0):
        return False
    restore_velocities(island)
    for i in range(island.extent.count):
        row = island.rows[i]
        if _holds_length(row):
            row.impulse *= most / pull
        # Contacts between its bodies give way too, or an overlap would open the joints.
        if _holds_length(row) or (row.role <= SECOND_POINT and row.b != GROUND):
            row.softness = max(row.softness, lack / (most * row.priority))
    island.task.overdamping = OVERSTRETCH_DAMPING
    measure_pulls(sim)
    damp(sim)
    for i in range(island.extent.count):
        if _holds_length(island.rows[i]):
            island.rows[i].impulse = 0.0
    island.extent.factorised = False
    return True


@inlined
def _weigh_pull(sim: Simulation) -> tuple[float, float, float]:
    """The joints' greatest impulse, its cause, and the greatest speed that a row lacked.

    The cause is the impulse that would give the whole island that speed, or that of a drive or a spring.
    """
    island, mass, pull, lack, drive = sim.island, 0.0, 0.0, greatest_lack(sim.island), 0.0
    for i in range(1, island.extent.size):
        mass += 1.0 / island.members[i].inverse_mass
    for i in range(island.extent.count):
        row = island.rows[i]
        if _holds_length(row):
            pull = max(pull, abs(row.impulse))
        is_spring = row.kind == BOUNDED and row.softness > 0.0
        if row.role >= JOINT and (is_spring or is_saturated(row)):
            drive = max(drive, abs(row.impulse) * math.sqrt(mass / row.mass))
    return pull, max(mass * lack, drive), lack


@inlined
def _holds_length(row: Row) -> bool:
    return row.role >= JOINT and row.kind != BOUNDED and not (only_turns(row) or row.is_static)
