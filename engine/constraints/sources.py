"""Finds where burdens start: atop a steep run, at a light jointed body, a thrust, a hub or a forced body."""

import math

from carom.engine.constraints.choices import lay_burden_on, place_of
from carom.engine.constraints.gradation import bearable_ratio, steep_run_through
from carom.engine.constraints.hubs import cargo_of
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.thrust import overload_of
from carom.engine.constraints.tolerances import (
    FORCED_LAYER,
    STRAIN_TICKS,
    THRUST_LEVEL,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE


@inlined
def find_source(sim: Simulation, slot: int) -> None:
    """Add to the survey any burden that starts at a chosen body."""
    state, survey = sim.states[slot], sim.island.survey
    is_uneven = sim.island.chosen[place_of(sim, slot)].is_uneven
    heavy, light = steep_run_through(sim, slot) if is_uneven else (NONE, NONE)
    if heavy != NONE:
        survey.burden += _add_source(sim, heavy) / sim.states[heavy].inverse_mass
        lay_burden_on(sim, light)
    if state.first_joint and survey.heaviest * state.inverse_mass > bearable_ratio(state):
        survey.burden = max(survey.burden, survey.heaviest)
        _add_source(sim, slot)
    if state.first_joint or state.seeded:
        _note_thrust(sim, slot)
    if state.seeded and cargo_of(sim, slot) > 0.0:
        survey.burden = math.inf
        _add_source(sim, slot)
    if state.is_forced:
        survey.least_layer = max(survey.least_layer, FORCED_LAYER / state.inverse_mass)
        _add_source(sim, slot)


@helper
def _note_thrust(sim: Simulation, slot: int) -> None:
    """A refined heap has flowed before, and gets yet more substeps instead of a burden."""
    state, survey, overload = sim.states[slot], sim.island.survey, overload_of(sim, slot)
    if overload > 0.0 and state.level == 0:
        survey.burden += overload
        survey.least_layer = max(survey.least_layer, overload / bearable_ratio(state))
        _add_source(sim, slot)
    elif overload > 0.0 and state.level < THRUST_LEVEL:
        state.strain = STRAIN_TICKS


@helper
def _add_source(sim: Simulation, slot: int) -> bool:
    """False if it is one already, or in another island."""
    lay_burden_on(sim, slot)
    if place_of(sim, slot) == NONE or sim.island.chosen[place_of(sim, slot)].is_source:
        return False
    sim.island.chosen[place_of(sim, slot)].is_source = True
    sim.island.survey.sources += 1
    return True
