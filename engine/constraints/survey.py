"""Chooses the members of an island of the direct solve.

Those are a body and all that joints and direct contacts tie to it. But a heavy member would crush the soft
contacts of the light ones under it. So those are taken in too, layer by layer, until there is mass enough to
spread its burden: a tower down to its foot, but of a large heap only the part round it.
"""

from carom.engine.constraints.choices import choose, is_burdened, lay_burden_on, place_of
from carom.engine.constraints.compression import stays_overloaded
from carom.engine.constraints.gradation import bearable_ratio, forget_runs
from carom.engine.constraints.junctions import is_junction
from carom.engine.constraints.sources import find_source
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    BALL_BEARS,
    CRATE_BEARS,
    MOST_BREADTH,
    SMALL_HEAP,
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
    """Fill `chosen`, and note whether any of those keeps a contact in the soft step.

    Returns where to gather from: the oldest, as a stack's foot. Joints alone need no survey, and keep `root`.
    """
    island, survey, has_contacts = sim.island, sim.island.survey, False
    survey.heaviest = survey.borne = survey.least_layer = 0.0
    survey.chosen = survey.laden = survey.sources = survey.breadth = linked = passed = 0
    forget_runs(sim)
    choose(sim, root)
    while linked < survey.chosen or passed < survey.laden:
        first = linked
        while linked < survey.chosen:
            has_contacts |= _choose_partners(sim, island.chosen[linked].slot)
            linked += 1
        for i in range(first, linked):
            find_source(sim, island.chosen[i].slot)
        first, passed = passed, survey.laden
        if not _is_last_layer(sim, first, passed):
            for i in range(first, passed):
                _pass_burden_on(sim, island.laden[i])
    if has_contacts and _needs_whole_heap(sim):
        _take_in_rest(sim)
    for i in range(survey.chosen):
        slot = island.chosen[i].slot
        island.task.is_open = island.task.is_open or _keeps_soft_contact(sim, slot)
        root = slot if has_contacts and sim.states[slot].id < sim.states[root].id else root
    return root


@inlined
def _needs_whole_heap(sim: Simulation) -> bool:
    """In a heap that has not flowed: under a burden, or with an overload or an anchored linkage on a hull.

    Soft storeys of hulls may rock for ever. Walls keep a burden from spreading among balls.
    """
    survey, anchored, has_bearer, has_hull = sim.island.survey, 0, False, False
    for i in range(survey.chosen):
        state = sim.states[sim.island.chosen[i].slot]
        bears = state.level == 0 and not state.is_anchored
        anchored, has_bearer = anchored + state.is_anchored, has_bearer | bears
        has_hull |= bears and state.noncircular
    return (has_bearer and survey.burden > 0.0) or (has_hull and (survey.is_overloaded or anchored > 1))


@helper
def _take_in_rest(sim: Simulation) -> None:
    """Burden the whole heap if it is simple. In any other, an overloaded column stays as rigid as it is."""
    island, survey, done = sim.island, sim.island.survey, 0
    before, junctions = survey.chosen, 0
    while done < survey.chosen and junctions <= SMALL_HEAP:
        slot, done = island.chosen[done].slot, done + 1
        junctions += is_junction(sim, slot)
        _choose_partners(sim, slot)
        colours = sim.solver.colours[slot + 1] & MOVABLE_COLOURS
        while colours:
            choose(sim, partner_of(sim.solver, slot + 1, first_lane(colours)) - 1)
            colours &= colours - 1
    if junctions <= SMALL_HEAP:
        for i in range(survey.chosen):
            island.chosen[i].is_laden = True
        return
    survey.chosen = before
    if survey.is_overloaded and survey.sources == 0:
        for i in range(before):
            island.chosen[i].is_laden |= not is_junction(sim, island.chosen[i].slot)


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
    is_inside = place_of(sim, pair.a) != NONE and place_of(sim, pair.b) != NONE
    is_fixed = sim.states[pair.b].mode <= KINEMATIC
    return is_fixed or (is_inside and (not sim.island.task.is_open or is_burdened(sim, pair)))


@inlined
def _choose_partners(sim: Simulation, slot: int) -> bool:
    """Choose what direct contacts and joints tie to a body. Return whether it has any contact."""
    state, count, colours = sim.states[slot], _direct_contacts(sim, slot), sim.solver.colours[slot + 1]
    has_contact, choice = count > 0 or colours != 0, sim.island.chosen[place_of(sim, slot)]
    choice.is_uneven, colours = count > 0, colours & MOVABLE_COLOURS
    while colours:
        other, colours = partner_of(sim.solver, slot + 1, first_lane(colours)) - 1, colours & colours - 1
        choice.is_uneven |= sim.states[other].inverse_mass != state.inverse_mass
    for i in range(count):
        pair = sim.pairs[sim.found[i]]
        sim.island.survey.is_overloaded |= stays_overloaded(sim, pair)
        choose(sim, pair.a + pair.b - slot)
    link = sim.states[slot].first_joint
    while link:
        _, other, link = follow_joint(sim, link)
        choose(sim, other)
    return has_contact


@inlined
def _pass_burden_on(sim: Simulation, slot: int) -> None:
    count, colours = _direct_contacts(sim, slot), sim.solver.colours[slot + 1]
    while colours:
        count = insert_in_order(sim, sim.found, count, owner_of(sim.solver, slot + 1, first_lane(colours)))
        colours &= colours - 1
    for i in range(count):
        pair = sim.pairs[sim.found[i]]
        lay_burden_on(sim, pair.a + pair.b - slot)


@helper
def _keeps_soft_contact(sim: Simulation, slot: int) -> bool:
    """One with a body that is left out; or any, in a long linkage that lies on itself with no burden."""
    colours = sim.solver.colours[slot + 1] & MOVABLE_COLOURS
    survey = sim.island.survey
    if colours and sim.states[slot].first_joint and survey.chosen > SMALL_HEAP and survey.sources == 0:
        return True
    while colours:
        if place_of(sim, partner_of(sim.solver, slot + 1, first_lane(colours)) - 1) == NONE:
            return True
        colours &= colours - 1
    return False
