"""Solves an island whose joints' pull sets in within the tick, as when a slack chain snaps taut."""

from carom.engine.constraints.assembly import solve_island
from carom.engine.constraints.damping import damp, measure_pulls
from carom.engine.constraints.overstretch import yield_if_overstretched
from carom.engine.constraints.tables import DAMPER, Simulation
from carom.engine.constraints.tolerances import JERK, MOST_CHORD_WORK, MOST_JERKS
from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import restore_velocities


@helper
def solve_through_jerks(sim: Simulation) -> None:
    """Solve an island, and again for as long as its pulls turn out far greater than it is damped for.

    Such a jerk ends the arcs that its joints were following. To aim for those would fling a load back.
    """
    island = sim.island
    solve_island(sim)
    for _ in range(MOST_JERKS if island.task.jointed else 0):
        excess, work = measure_pulls(sim)
        if not (excess > JERK or _is_flung(sim, work)):
            return
        restore_velocities(island)
        for i in range(island.extent.count):
            if island.rows[i].role >= DAMPER:
                island.rows[i].target -= island.arcs[i].bend
                island.arcs[i].bend = 0.0
        if not yield_if_overstretched(sim):
            damp(sim)
        island.extent.factorised = False
        solve_island(sim)


@inlined
def _is_flung(sim: Simulation, work: float) -> bool:
    """Whether aiming for the chords has done more work than the solved island's energy could need."""
    island = sim.island
    for i in range(island.extent.size - 1, 0, -1):
        if work <= 0.0:
            break
        member, before = island.members[i], island.members[i].saved
        turning = before.angle**2 / member.inverse_moment if member.inverse_moment > 0.0 else 0.0
        work -= MOST_CHORD_WORK * 0.5 * ((before.x**2 + before.y**2) / member.inverse_mass + turning)
    return work > 0.0
