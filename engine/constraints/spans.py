"""Finds an open island's taut spans: jointed bodies without a drive, whose anchors pull against each other.

The soft step iterates an island's rows, so that a lid or a piston yields to what it presses on. A loaded
bridge's rows are so nearly dependent that this would pull its joints apart, so it keeps its solved motion.
"""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import TAUT
from carom.engine.core.kernel import helper
from carom.engine.core.lanes import store
from carom.engine.core.vectors import length
from carom.engine.scene.anchoring import list_linkage
from carom.engine.scene.pairs import follow_joint, is_dynamic


@helper
def fix_taut_spans(sim: Simulation) -> None:
    """Make their bodies immovable in the soft step. The joints have their solved forces."""
    for i in range(1, sim.island.extent.size):
        slot = sim.island.members[i].owner
        count = list_linkage(sim, slot) if sim.states[slot].is_anchored else 0
        if count and _is_taut(sim, count):
            for j in range(count):
                store(sim.solver.inverse_masses[sim.found[j] + 1], 0.0)


@helper
def _is_taut(sim: Simulation, count: int) -> bool:
    """Whether the listed bodies have no drive, and their anchors pull apart far more than they carry.

    That pull is their virial over their radius of gyration.
    """
    origin, anchors = sim.solver.poses[sim.found[0] + 1], 0
    sum_x = sum_y = squares = carried_x = carried_y = virial = 0.0
    for i in range(count):
        link = sim.states[sim.found[i]].first_joint
        while link:
            index, other, link = follow_joint(sim, link)
            joint = sim.joints[index]
            if joint.spec.speed != 0.0 or joint.spec.frequency > 0.0:
                return False
            if not is_dynamic(sim, other):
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
