"""Follows runs of ever heavier or ever lighter bodies in contact.

Masses of 900, 30 and 1 on top of each other crush the last as much as 900 would by itself.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import GRADE, MASS_RATIO
from carom.engine.core.kernel import helper, inlined
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link


@helper
def end_of_run(sim: Simulation, slot: int, rises: bool) -> int:
    """Go on to the heaviest neighbour, or to the lightest, for as long as that is a step of GRADE."""
    while True:
        best, steepest, link = slot, GRADE, sim.states[slot].first_link
        while link:
            index, other, link = follow_link(sim, link)
            if sim.pairs[index].held and sim.states[other].mode > KINEMATIC:
                step = _ratio(sim, other, slot) if rises else _ratio(sim, slot, other)
                if step > steepest or (step == steepest and sim.states[other].id < sim.states[best].id):
                    best, steepest = other, step
        if best == slot:
            return slot
        slot = best


@inlined
def is_too_heavy(sim: Simulation, heavy: int, light: int) -> bool:
    return _ratio(sim, heavy, light) > MASS_RATIO


@inlined
def is_in_steep_run(sim: Simulation, pair: Pair) -> bool:
    """Whether a contact of two dynamic bodies is a step in a run that is too steep for the soft step."""
    heavy, light = (pair.a, pair.b) if _ratio(sim, pair.a, pair.b) > 1.0 else (pair.b, pair.a)
    is_step = _ratio(sim, heavy, light) > GRADE
    return is_step and is_too_heavy(sim, end_of_run(sim, heavy, True), end_of_run(sim, light, False))


@inlined
def _ratio(sim: Simulation, slot: int, other: int) -> float:
    return sim.states[other].inverse_mass / sim.states[slot].inverse_mass
