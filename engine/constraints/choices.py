"""The list of the bodies that a survey has chosen so far, and of those that a burden has reached."""

from carom.engine.constraints.assembly import is_outside
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.pair_tables import Pair


@inlined
def place_of(sim: Simulation, slot: int) -> int:
    """A body's row of `chosen`, or NONE."""
    place = sim.island.chosen_places[slot]
    return place if place < sim.island.survey.chosen and sim.island.chosen[place].slot == slot else NONE


@inlined
def _is_laden(sim: Simulation, slot: int) -> bool:
    place = place_of(sim, slot)
    return place != NONE and sim.island.chosen[place].is_laden


@inlined
def is_burdened(sim: Simulation, pair: Pair) -> bool:
    """Whether a burden has reached the dynamic bodies of a member's contact."""
    return _is_laden(sim, pair.a) and (sim.states[pair.b].mode <= KINEMATIC or _is_laden(sim, pair.b))


@helper
def choose(sim: Simulation, slot: int) -> None:
    """Nothing happens to a body that is fixed, chosen already, or in another island."""
    island, survey = sim.island, sim.island.survey
    if is_outside(sim, slot) and place_of(sim, slot) == NONE:
        choice = island.chosen[survey.chosen]
        choice.slot, choice.is_laden, choice.is_source = slot, False, False
        island.chosen_places[slot], survey.chosen = survey.chosen, survey.chosen + 1
        survey.heaviest = max(survey.heaviest, 1.0 / sim.states[slot].inverse_mass)


@helper
def lay_burden_on(sim: Simulation, slot: int) -> None:
    """Choose a body, and list it in `laden`."""
    island, survey = sim.island, sim.island.survey
    choose(sim, slot)
    choice = island.chosen[island.chosen_places[slot]]
    if is_outside(sim, slot) and not choice.is_laden:
        choice.is_laden, island.laden[survey.laden], survey.laden = True, slot, survey.laden + 1
