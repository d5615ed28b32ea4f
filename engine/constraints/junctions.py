"""Tells which heaps are simple enough for the direct solve to take whole.

Eliminating a body with at most two partners adds no work, so a tower or a rope of any length is simple.
What costs is the junctions: bodies with more.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import SMALL_HEAP
from carom.engine.core.kernel import helper
from carom.engine.scene.pairs import follow_joint, follow_link, is_dynamic


@helper
def is_junction(sim: Simulation, slot: int) -> bool:
    partners, link = 0, sim.states[slot].first_link
    while link:
        index, other, link = follow_link(sim, link)
        partners += sim.pairs[index].held and is_dynamic(sim, other)
    link = sim.states[slot].first_joint
    while link:
        _, other, link = follow_joint(sim, link)
        partners += is_dynamic(sim, other)
    return partners > 2


@helper
def is_simple(sim: Simulation, count: int) -> bool:
    """For the heap that is listed in `found`."""
    return _has_at_most(sim, count, SMALL_HEAP)


@helper
def is_column(sim: Simulation, count: int) -> bool:
    return _has_at_most(sim, count, 0)


@helper
def _has_at_most(sim: Simulation, count: int, most: int) -> bool:
    junctions = 0
    for i in range(count):
        junctions += is_junction(sim, sim.found[i])
        if junctions > most:
            return False
    return True
