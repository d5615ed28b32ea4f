"""Keeps a kinematic body from firing off what it wedges, as it does a row that it crushes against a wall.

The rows of a nearly straight column promise any way out, for an endless speed sideways. Where such speeds
show, the contacts are regularised as overstretched joints are: each becomes a stiff damper. Walls stay rigid.
So they are where there is no way out, since such rows have endless impulses, which the soft step would use.
"""

from carom.engine.constraints.assembly import driven_speed, solve_island
from carom.engine.constraints.tables import SECOND_POINT, Simulation
from carom.engine.constraints.tolerances import MOST_WEDGING, WEDGE_SOLVES
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.solver.rows import GROUND, greatest_lack, restore_velocities


@helper
def yield_if_wedged(sim: Simulation) -> None:
    """Solve an island again, if a push has crushed its loose bodies, or sped them up far too much."""
    island, softness = sim.island, 0.0
    for _ in range(WEDGE_SOLVES):
        work, speed = _measure_push(sim)
        if work <= 0.0:
            return
        mass, momentum, gain = _measure_members(sim)
        spent = min(work, gain) if island.task.is_satisfied else work
        impulse = MOST_WEDGING * max(mass * speed, momentum)  # The slowest lift bears a weight or a blow.
        excess = spent / (0.5 * impulse * speed)
        if not excess > 1.0:
            return
        # The first guess is for one contact that pushes.
        softness = max(greatest_lack(island) / impulse, 2.0 * excess * softness)
        restore_velocities(island)
        for i in range(island.extent.count):
            row = island.rows[i]
            row.impulse = min(max(0.0, row.least), row.most)
            if row.role <= SECOND_POINT and not row.is_static:
                row.softness = max(row.softness, softness)
        island.extent.factorised = False
        solve_island(sim)


@inlined
def _measure_members(sim: Simulation) -> tuple[float, float, float]:
    """Their mass, their summed momenta before the solve, and the energy that loose ones have gained."""
    island, mass, momentum, gain = sim.island, 0.0, 0.0, 0.0
    for i in range(1, island.extent.size):
        after, before = island.members[i], island.members[i].saved
        mass += 1.0 / after.inverse_mass
        rim_speed = abs(before.angle) * sim.states[after.owner].extent
        momentum += (length(before.x, before.y) + rim_speed) / after.inverse_mass
        if not sim.states[after.owner].first_joint:  # A lever may well be that fast.
            gain += 0.5 * (after.vx**2 + after.vy**2 - before.x**2 - before.y**2) / after.inverse_mass
    return mass, momentum, gain


@inlined
def _measure_push(sim: Simulation) -> tuple[float, float]:
    """The work that kinematic bodies have done along their contacts' normals, and their greatest speed."""
    island, work, speed = sim.island, 0.0, 0.0
    for i in range(island.extent.count if island.task.has_contacts or island.task.struck else 0):
        row = island.rows[i]
        if row.role <= SECOND_POINT and row.b == GROUND and not row.is_static and row.impulse > 0.0:
            push = driven_speed(sim, sim.pairs[row.owner].b, (row.of_b.x, row.of_b.y, row.of_b.angle))
            work, speed = work + row.impulse * push, max(speed, abs(push))
    return work, speed
