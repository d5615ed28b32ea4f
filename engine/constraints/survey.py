"""Chooses the members of an island of the direct solve.

Those are a body and all that joints and direct contacts tie to it. But a heavy member would crush the soft
contacts of the light ones under it. So those are taken in too, layer by layer, until there is mass enough to
spread its burden: a tower down to its foot, but of a large heap only the part round it.
"""

import math

from carom.engine.constraints.assembly import is_outside
from carom.engine.constraints.compression import stays_overloaded
from carom.engine.constraints.gradation import bearable_ratio, forget_runs, steep_run_through
from carom.engine.constraints.hubs import cargo_of
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.thrust import overload_of
from carom.engine.constraints.tolerances import (
    BALL_BEARS,
    CRATE_BEARS,
    FORCED_LAYER,
    MOST_BREADTH,
    SMALL_HEAP,
    STRAIN_TICKS,
    THRUST_LEVEL,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import first_lane
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import insert_in_order
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_joint, follow_link
from carom.engine.solver.colouring import owner_of, partner_of
from carom.engine.solver.contacts import MOVABLE_COLOURS


@helper
def choose_members(sim: Simulation, root: int) -> int:
    """Fill `chosen`, and note whether any of those leans on a body that is left out.

    Returns where to gather from: the oldest, as a stack's foot. Joints alone need no survey, and keep `root`.
    """
    island, survey, has_contacts = sim.island, sim.island.survey, False
    survey.heaviest = survey.burden = survey.borne = survey.least_layer = 0.0
    survey.chosen = survey.laden = survey.sources = survey.breadth = linked = passed = 0
    survey.is_overloaded = False
    forget_runs(sim)
    _choose(sim, root)
    while linked < survey.chosen or passed < survey.laden:
        first = linked
        while linked < survey.chosen:
            has_contacts |= _choose_partners(sim, island.chosen[linked].slot)
            linked += 1
        for i in range(first, linked):
            _find_source(sim, island.chosen[i].slot)
        first, passed = passed, survey.laden
        if not _is_last_layer(sim, first, passed):
            for i in range(first, passed):
                _pass_burden_on(sim, island.laden[i])
    if has_contacts and _may_rock(sim):
        _take_in_rest(sim)
    for i in range(survey.chosen):
        slot = island.chosen[i].slot
        island.task.is_open = island.task.is_open or _leans_outwards(sim, slot)
        root = slot if has_contacts and sim.states[slot].id < sim.states[root].id else root
    return root


@inlined
def _may_rock(sim: Simulation) -> bool:
    """Whether a burden, an overload or an anchored linkage is on a hull, in a heap that has not flowed."""
    survey, anchored, has_hull = sim.island.survey, 0, False
    for i in range(survey.chosen):
        state = sim.states[sim.island.chosen[i].slot]
        anchored += state.is_anchored
        has_hull |= state.noncircular and state.level == 0 and not state.is_anchored
    return has_hull and (survey.burden > 0.0 or survey.is_overloaded or anchored > 1)


@helper
def _take_in_rest(sim: Simulation) -> None:
    """Burden the whole heap if it is small. Soft storeys may rock for ever."""
    island, survey, done = sim.island, sim.island.survey, 0
    before = survey.chosen
    while done < survey.chosen and survey.chosen <= SMALL_HEAP:
        slot, done = island.chosen[done].slot, done + 1
        _choose_partners(sim, slot)
        colours = sim.solver.colours[slot + 1] & MOVABLE_COLOURS
        while colours:
            _choose(sim, partner_of(sim.solver, slot + 1, first_lane(colours)) - 1)
            colours &= colours - 1
    if survey.chosen > SMALL_HEAP:
        survey.chosen = before
    else:
        for i in range(survey.chosen):
            island.chosen[i].is_laden = True


@inlined
def _is_last_layer(sim: Simulation, first: int, end: int) -> bool:
    """Add some rows of `laden` to those that bear the burden, and tell whether that is enough."""
    island, survey, mass, width = sim.island, sim.island.survey, 0.0, 0
    for i in range(first, end):
        state = sim.states[island.laden[i]]
        if not island.chosen[island.chosen_places[island.laden[i]]].is_source:
            mass, width = mass + 1.0 / state.inverse_mass, width + 1
            survey.borne += (CRATE_BEARS if state.noncircular else BALL_BEARS) / state.inverse_mass
    survey.breadth += width * width
    least = max(survey.heaviest / bearable_ratio(sim.states[island.chosen[0].slot]), survey.least_layer)
    is_spread = survey.borne >= survey.burden and mass >= least
    return is_spread or survey.breadth > MOST_BREADTH * survey.sources


@inlined
def _direct_contacts(sim: Simulation, slot: int) -> int:
    """List in `found`, in order, a body's contacts that are not the soft step's and have no rows yet."""
    count, link = 0, sim.states[slot].first_link if sim.states[slot].seeded else 0
    while link:
        index, _, link = follow_link(sim, link)
        pair = sim.pairs[index]
        if pair.held & (sim.solver.places[index] == 0) & (sim.pair_marks[index] != sim.clock.stamp):
            count = insert_in_order(sim, sim.found, count, index)
    return count


@inlined
def own_contacts(sim: Simulation, slot: int) -> int:
    """Likewise for a member, with those that the surveyed island takes over from the soft step."""
    count, colours = _direct_contacts(sim, slot), sim.solver.colours[slot + 1]
    while colours:
        index, colours = owner_of(sim.solver, slot + 1, first_lane(colours)), colours & colours - 1
        if _takes_over(sim, sim.pairs[index]):
            count = insert_in_order(sim, sim.found, count, index)
    return count


@inlined
def _takes_over(sim: Simulation, pair: Pair) -> bool:
    is_inside = _place_of(sim, pair.a) != NONE and _place_of(sim, pair.b) != NONE
    is_fixed = sim.states[pair.b].mode <= KINEMATIC
    return is_fixed or (is_inside and (not sim.island.task.is_open or is_burdened(sim, pair)))


@inlined
def is_burdened(sim: Simulation, pair: Pair) -> bool:
    """Whether a burden has reached the dynamic bodies of a member's contact."""
    return _is_laden(sim, pair.a) and (sim.states[pair.b].mode <= KINEMATIC or _is_laden(sim, pair.b))


@inlined
def _place_of(sim: Simulation, slot: int) -> int:
    """A body's row of `chosen`, or NONE."""
    place = sim.island.chosen_places[slot]
    return place if place < sim.island.survey.chosen and sim.island.chosen[place].slot == slot else NONE


@inlined
def _is_laden(sim: Simulation, slot: int) -> bool:
    place = _place_of(sim, slot)
    return place != NONE and sim.island.chosen[place].is_laden


@helper
def _choose(sim: Simulation, slot: int) -> None:
    island, survey = sim.island, sim.island.survey
    if is_outside(sim, slot) and _place_of(sim, slot) == NONE:
        choice = island.chosen[survey.chosen]
        choice.slot, choice.is_laden, choice.is_source = slot, False, False
        island.chosen_places[slot], survey.chosen = survey.chosen, survey.chosen + 1
        survey.heaviest = max(survey.heaviest, 1.0 / sim.states[slot].inverse_mass)


@helper
def _burden(sim: Simulation, slot: int) -> None:
    island, survey = sim.island, sim.island.survey
    _choose(sim, slot)
    choice = island.chosen[island.chosen_places[slot]]
    if is_outside(sim, slot) and not choice.is_laden:
        choice.is_laden, island.laden[survey.laden], survey.laden = True, slot, survey.laden + 1


@inlined
def _choose_partners(sim: Simulation, slot: int) -> bool:
    """Choose what direct contacts and joints tie to a body. Return whether it has any contact."""
    state, count, colours = sim.states[slot], _direct_contacts(sim, slot), sim.solver.colours[slot + 1]
    has_contact, choice = count > 0 or colours != 0, sim.island.chosen[_place_of(sim, slot)]
    choice.is_uneven, colours = count > 0, colours & MOVABLE_COLOURS
    while colours:
        other, colours = partner_of(sim.solver, slot + 1, first_lane(colours)) - 1, colours & colours - 1
        choice.is_uneven |= sim.states[other].inverse_mass != state.inverse_mass
    for i in range(count):
        pair = sim.pairs[sim.found[i]]
        sim.island.survey.is_overloaded |= stays_overloaded(sim, pair)
        _choose(sim, pair.a + pair.b - slot)
    link = sim.states[slot].first_joint
    while link:
        _, other, link = follow_joint(sim, link)
        _choose(sim, other)
    return has_contact


@inlined
def _find_source(sim: Simulation, slot: int) -> None:
    """A burden starts atop a steep run, at a light jointed body, at a thrust, a hub or a forced body."""
    state, survey = sim.states[slot], sim.island.survey
    is_uneven = sim.island.chosen[_place_of(sim, slot)].is_uneven
    heavy, light = steep_run_through(sim, slot) if is_uneven else (NONE, NONE)
    if heavy != NONE:
        survey.burden += _add_source(sim, heavy) / sim.states[heavy].inverse_mass
        _burden(sim, light)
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
    _burden(sim, slot)
    if _place_of(sim, slot) == NONE or sim.island.chosen[_place_of(sim, slot)].is_source:
        return False
    sim.island.chosen[_place_of(sim, slot)].is_source = True
    sim.island.survey.sources += 1
    return True


@inlined
def _pass_burden_on(sim: Simulation, slot: int) -> None:
    count, colours = _direct_contacts(sim, slot), sim.solver.colours[slot + 1]
    while colours:
        count = insert_in_order(sim, sim.found, count, owner_of(sim.solver, slot + 1, first_lane(colours)))
        colours &= colours - 1
    for i in range(count):
        pair = sim.pairs[sim.found[i]]
        _burden(sim, pair.a + pair.b - slot)


@helper
def _leans_outwards(sim: Simulation, slot: int) -> bool:
    colours = sim.solver.colours[slot + 1] & MOVABLE_COLOURS
    while colours:
        if _place_of(sim, partner_of(sim.solver, slot + 1, first_lane(colours)) - 1) == NONE:
            return True
        colours &= colours - 1
    return False
