"""Follows runs of ever heavier or ever lighter bodies in contact.

Masses of 900, 30 and 1 on top of each other crush the last as much as 900 would by itself.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import BALL_RUN_RATIO, GRADE, MASS_RATIO
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.solver.contacts import substeps_at


@inlined
def stiffening(level: int) -> float:
    """How many times as stiff the soft step's contacts are on a level."""
    return float(substeps_at(level)) ** 2


@inlined
def bearable_ratio(state: BodyState) -> float:
    """How many times its own mass the soft step lets a body bear."""
    return MASS_RATIO * stiffening(state.level)


@inlined
def are_even(a: BodyState, b: BodyState) -> bool:
    """Whether the soft step lets either of two dynamic bodies bear the other."""
    most = max(bearable_ratio(a), bearable_ratio(b)) * min(a.inverse_mass, b.inverse_mass)
    return max(a.inverse_mass, b.inverse_mass) <= most


@inlined
def forget_runs(sim: Simulation) -> None:
    """Call this before asking about runs, if contacts may have changed."""
    sim.island.survey.last_climb = NONE


@helper
def steep_run_through(sim: Simulation, slot: int) -> tuple[int, int]:
    """The heavy and the light end of a run that is too steep for the soft step; NONE without one."""
    above, below = _next_in_run(sim, slot)
    heavy = above if above == slot else _end_of_run(sim, above, True)
    light = below if below == slot else _end_of_run(sim, below, False)
    if _is_too_steep(sim, heavy, light):
        return heavy, light
    return (slot, below) if _ratio(sim, slot, below) > bearable_ratio(sim.states[below]) else (NONE, NONE)


@inlined
def is_in_steep_run(sim: Simulation, pair: Pair) -> bool:
    """Whether a contact of two dynamic bodies is a step in such a run."""
    heavy, light = (pair.a, pair.b) if _ratio(sim, pair.a, pair.b) > 1.0 else (pair.b, pair.a)
    is_step = _ratio(sim, heavy, light) > GRADE
    return is_step and _is_too_steep(sim, _end_of_run(sim, heavy, True), _end_of_run(sim, light, False))


@inlined
def _is_too_steep(sim: Simulation, heavy: int, light: int) -> bool:
    most = MASS_RATIO if sim.states[light].noncircular else BALL_RUN_RATIO
    return _ratio(sim, heavy, light) > most * stiffening(sim.states[light].level)


@helper
def _end_of_run(sim: Simulation, slot: int, rises: bool) -> int:
    survey, last, following = sim.island.survey, NONE, slot
    if rises and slot == survey.last_climb:  # All of a ship's cargo asks about the ship.
        return survey.last_top
    while following != last:
        last, (heavier, lighter) = following, _next_in_run(sim, following)
        following = heavier if rises else lighter
    if rises:
        survey.last_climb, survey.last_top = slot, last
    return last


@helper
def _next_in_run(sim: Simulation, slot: int) -> tuple[int, int]:
    """The heaviest neighbour and the lightest, where that is a step of GRADE. Else the body itself."""
    heavier = lighter = slot
    rise, fall, link = GRADE, GRADE, sim.states[slot].first_link
    while link:
        index, other, link = follow_link(sim, link)
        up, down = _ratio(sim, other, slot), _ratio(sim, slot, other)
        if (max(up, down) >= GRADE) & sim.pairs[index].held & (sim.states[other].mode > KINEMATIC):
            if up > rise or (up == rise and sim.states[other].id < sim.states[heavier].id):
                heavier, rise = other, up
            if down > fall or (down == fall and sim.states[other].id < sim.states[lighter].id):
                lighter, fall = other, down
    return heavier, lighter


@inlined
def _ratio(sim: Simulation, slot: int, other: int) -> float:
    return sim.states[other].inverse_mass / sim.states[slot].inverse_mass
