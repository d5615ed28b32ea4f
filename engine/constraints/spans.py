"""Finds an open island's taut spans: jointed bodies without a drive, whose anchors pull against each other.

The soft step iterates an island's rows, so that a lid or a piston yields to what it presses on. A loaded
bridge's rows are so nearly dependent that this would pull its joints apart, so it keeps its solved motion.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import TAUT
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import store
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.pairs import follow_joint


@helper
def fix_taut_spans(sim: Simulation) -> None:
    """Make their bodies immovable in the soft step. The joints have their solved forces."""
    island = sim.island
    for i in range(1, island.extent.size):
        island.loads[i].is_traced = False
    for i in range(1, island.extent.size):
        if sim.states[island.members[i].owner].is_anchored and not island.loads[i].is_traced:
            count, is_taut = _trace(sim, island.members[i].owner)
            for j in range(count if is_taut else 0):
                store(sim.solver.inverse_masses[sim.found[j] + 1], 0.0)


@helper
def _trace(sim: Simulation, root: int) -> tuple[int, bool]:
    """List in `found` all that joints tie to a body. Return how many those are, and whether they are taut."""
    count, done, x, y, total = _reach(sim, root, 0), 0, 0.0, 0.0, 0.0
    has_drive = False
    while done < count:
        slot, done = sim.found[done], done + 1
        link = sim.states[slot].first_joint
        while link:
            index, other, link = follow_joint(sim, link)
            joint = sim.joints[index]
            has_drive |= joint.spec.speed != 0.0 or joint.spec.frequency > 0.0
            if other != NONE and sim.states[other].mode > KINEMATIC:
                count = _reach(sim, other, count)
            else:
                sign = 1.0 if joint.spec.a == slot else -1.0
                x, y = x + sign * joint.force_x, y + sign * joint.force_y
                total += length(joint.force_x, joint.force_y)
    return count, total > TAUT * length(x, y) and not has_drive


@inlined
def _reach(sim: Simulation, slot: int, count: int) -> int:
    own = sim.island.loads[sim.states[slot].solver_index]
    if own.is_traced:
        return count
    own.is_traced, sim.found[count] = True, slot
    return count + 1
