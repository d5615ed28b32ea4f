"""Keeps a kinematic body from firing off what it wedges, as it does a row that it crushes against a wall.

The rows of a nearly straight column promise any way out, for an endless speed sideways. Where such speeds
show, the contacts are regularised as overstretched joints are: each becomes a stiff damper. Walls stay rigid.
"""

from carom.engine.constraints.assembly import solve_island
from carom.engine.constraints.tables import SECOND_POINT, Simulation
from carom.engine.constraints.tolerances import MOST_WEDGING
from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import GROUND, greatest_lack, restore_velocities


@helper
def yield_if_wedged(sim: Simulation) -> None:
    """Solve an island again, if it has given its loose bodies far more speed than any row lacked."""
    island = sim.island
    if not _is_pushed(sim):
        return
    mass = gain = 0.0
    for i in range(1, island.extent.size):
        member = island.members[i]
        mass += 1.0 / member.inverse_mass
        if not sim.states[member.owner].first_joint:  # A lever may well be that fast.
            change = (member.vx - member.saved.x) ** 2 + (member.vy - member.saved.y) ** 2
            gain += change / member.inverse_mass
    if not gain > MOST_WEDGING * mass * greatest_lack(island) ** 2 > 0.0:
        return
    restore_velocities(island)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.impulse = min(max(0.0, row.least), row.most)
        if row.role <= SECOND_POINT and not row.is_static:
            row.softness = max(row.softness, 1.0 / (MOST_WEDGING * mass))
    island.extent.factorised = False
    solve_island(sim)


@inlined
def _is_pushed(sim: Simulation) -> bool:
    """Whether a kinematic body presses on the solved island."""
    for i in range(sim.island.extent.count if sim.island.task.has_contacts or sim.island.task.struck else 0):
        row = sim.island.rows[i]
        if row.role <= SECOND_POINT and row.b == GROUND and not row.is_static and row.impulse > 0.0:
            return True
    return False
