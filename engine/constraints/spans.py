"""Finds an open island's taut spans: jointed bodies without a drive, whose anchors pull against each other.

The soft step iterates an island's rows, so that a lid or a piston yields to what it presses on. A loaded
bridge's rows are so nearly dependent that this would pull its joints apart, so it keeps its solved motion.
"""

import math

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
            count, has_drive = _trace(sim, island.members[i].owner)
            for j in range(count if not has_drive and _is_taut(sim, count) else 0):
                store(sim.solver.inverse_masses[sim.found[j] + 1], 0.0)


@helper
def _trace(sim: Simulation, root: int) -> tuple[int, bool]:
    """List in `found` all that joints tie to a body. Return how many those are, and if any is driven."""
    count, done, has_drive = _reach(sim, root, 0), 0, False
    while done < count:
        link, done = sim.states[sim.found[done]].first_joint, done + 1
        while link:
            index, other, link = follow_joint(sim, link)
            has_drive |= sim.joints[index].spec.speed != 0.0 or sim.joints[index].spec.frequency > 0.0
            if not _is_fixed(sim, other):
                count = _reach(sim, other, count)
    return count, has_drive


@helper
def _is_taut(sim: Simulation, count: int) -> bool:
    """Whether the anchors of the listed bodies pull far more away from their middle than they carry.

    That pull is their virial over their radius of gyration.
    """
    origin, anchors = sim.solver.poses[sim.found[0] + 1], 0
    sum_x = sum_y = squares = carried_x = carried_y = virial = 0.0
    for i in range(count):
        link = sim.states[sim.found[i]].first_joint
        while link:
            index, other, link = follow_joint(sim, link)
            if _is_fixed(sim, other):
                joint = sim.joints[index]
                x, y = joint.x - origin.x, joint.y - origin.y
                sign = 1.0 if joint.spec.a == sim.found[i] else -1.0
                anchors, sum_x, sum_y, squares = anchors + 1, sum_x + x, sum_y + y, squares + x * x + y * y
                carried_x, carried_y = carried_x + sign * joint.force_x, carried_y + sign * joint.force_y
                virial += sign * (joint.force_x * x + joint.force_y * y)
    if anchors < 2:
        return False
    x, y = sum_x / anchors, sum_y / anchors
    radius = math.sqrt(max(squares / anchors - x * x - y * y, 0.0))
    return abs(virial - carried_x * x - carried_y * y) > TAUT * radius * length(carried_x, carried_y) > 0.0


@inlined
def _is_fixed(sim: Simulation, slot: int) -> bool:
    return slot == NONE or sim.states[slot].mode <= KINEMATIC


@inlined
def _reach(sim: Simulation, slot: int, count: int) -> int:
    own = sim.island.loads[sim.states[slot].solver_index]
    if own.is_traced:
        return count
    own.is_traced, sim.found[count] = True, slot
    return count + 1
