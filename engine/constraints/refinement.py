"""Gives a flowing heap of unequal masses more substeps, in place of the direct solve.

The direct solve carries any burden, and cheaply while the same contacts bear it. In a heap that flows, it
must search for them anew in each tick. A soft contact's stiffness grows with the square of the substeps'
rate (Macklin and others, 2019), so there a few times as many serve. All bodies that contacts and joints tie
together are on one level.
"""

import math

from carom.engine.constraints.gradation import are_even, stiffening
from carom.engine.constraints.hubs import cargo_of
from carom.engine.constraints.junctions import is_simple
from carom.engine.constraints.open_islands import kept_rows
from carom.engine.constraints.soft_contacts import load_platform
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.thrust import thrust_of
from carom.engine.constraints.tolerances import (
    CALM_REVIEWS,
    FLOW,
    MASS_RATIO,
    REVIEW_TICKS,
    SMALL_HEAP,
    STRAIN_TICKS,
    THRUST_LEVEL,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import lane_at, larger, load, smaller
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, review_pairs
from carom.engine.scene.policy import tick_length
from carom.engine.scene.residents import catch_up
from carom.engine.scene.sleep import collect_island
from carom.engine.solver.colouring import level_of_block, move_to_level
from carom.engine.solver.contacts import LEVELS
from carom.engine.solver.soft_step import soft_step


@inlined
def note_strain(sim: Simulation) -> None:
    """While an island's members have their solved velocities.

    It strains if it has had to search for the contacts that bear its burden, or leaves some to soft ones.
    """
    island = sim.island
    if island.survey.burden > 0.0 or island.survey.is_overloaded:
        is_strained = (island.extent.has_searched or island.task.is_open) and _flows(sim)
        for i in range(1, island.extent.size):
            state = sim.states[island.members[i].owner]
            state.strain = min(state.strain + 1, STRAIN_TICKS) if is_strained else 0


@helper
def _flows(sim: Simulation) -> bool:
    island, first, h = sim.island, sim.island.members[1], sim.island.task.h
    for i in range(2, island.extent.size):
        member = island.members[i]
        if _is_flow(sim.states[member.owner], member.vx - first.vx, member.vy - first.vy, h):
            return True
    return False


@inlined
def _is_flow(state: BodyState, vx: float, vy: float, h: float) -> bool:
    """Whether a body moves against another by more than a tower does while it takes up its load."""
    fall = length(state.forces.ax, state.forces.ay) * (STRAIN_TICKS + 1) * h
    return length(vx, vy) > fall + FLOW * state.size / h


@helper
def is_simple_and_calm(sim: Simulation, count: int) -> bool:
    """Whether the direct solve would bear the heap in `found` cheaply."""
    if not is_simple(sim, count):
        return False
    low = high = load(sim.solver.velocities[sim.found[0] + 1])
    for i in range(count):
        velocity = load(sim.solver.velocities[sim.found[i] + 1])
        low, high = smaller(low, velocity), larger(high, velocity)
    vx, vy, flows = lane_at(high - low, 0), lane_at(high - low, 1), False
    for i in range(count):
        flows |= _is_flow(sim.states[sim.found[i]], vx, vy, tick_length(sim))
    return not flows


@inlined
def refine_around(sim: Simulation, pair: Pair) -> None:
    """For a new or a direct contact: raise its heap to the level that its masses need, if it is strained."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    is_outgrown = b.mode > KINEMATIC and 0 < max(a.level, b.level) < LEVELS - 1 and not are_even(a, b)
    if max(a.strain, b.strain) >= STRAIN_TICKS or is_outgrown:
        count = _list_heap(sim, pair.a, LEVELS)
        stays_direct = max(a.level, b.level) == 0 and _is_small_and_jointed(sim, count)
        _set_level(sim, count, 0 if stays_direct else _level_for(sim, count))
        for i in range(count if a.level == 0 and not stays_direct else 0):
            sim.states[sim.found[i]].stays_soft = True
    elif b.mode > KINEMATIC:
        _even_out(sim, pair.a, pair.b)


@helper
def _is_small_and_jointed(sim: Simulation, count: int) -> bool:
    """Whether the listed heap is so. Its joints' rounds in each substep would cost more than the searches."""
    has_joint = False
    for i in range(count if count <= SMALL_HEAP else 0):
        has_joint |= sim.states[sim.found[i]].first_joint != 0
    return has_joint


@helper
def even_out_joints(sim: Simulation) -> None:
    for index in range(1, sim.counts.joints_made + 1):
        spec = sim.joints[index].spec
        if spec.id and spec.b != NONE and is_solved(sim.states[spec.a]) and is_solved(sim.states[spec.b]):
            _even_out(sim, spec.a, spec.b)


@inlined
def _even_out(sim: Simulation, slot: int, other: int) -> None:
    ours, theirs = sim.states[slot].level, sim.states[other].level
    if ours != theirs:
        level = max(ours, theirs)
        _set_level(sim, _list_heap(sim, slot if ours < theirs else other, level), level)


@helper
def review_levels(sim: Simulation) -> None:
    """Put each refined heap on the level that its masses need now, and let the others turn rigid again.

    A simple one that has settled goes back to the direct solve: on any level it might tremble and creep.
    """
    since = sim.clock.stamp
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        if sim.states[slot].level and is_solved(sim.states[slot]) and sim.states[slot].stamp <= since:
            count = _list_heap(sim, slot, LEVELS)
            has_settled = _has_settled(sim, count) or _is_small_and_jointed(sim, count)
            _set_level(sim, count, 0 if has_settled else _level_for(sim, count))
            for j in range(count):
                if has_settled or cargo_of(sim, sim.found[j]) > 0.0:
                    review_pairs(sim, sim.found[j])
        elif sim.states[slot].stays_soft:
            sim.states[slot].stays_soft = False
            if cargo_of(sim, slot) > 0.0:
                review_pairs(sim, slot)


@inlined
def _has_settled(sim: Simulation, count: int) -> bool:
    """Count this review for the listed heap, and tell whether it has been calm at enough."""
    is_calm, least = is_simple(sim, count) and not _has_flowed(sim, count), CALM_REVIEWS
    for i in range(count):
        state = sim.states[sim.found[i]]
        state.calm_reviews = min(state.calm_reviews + 1, CALM_REVIEWS) if is_calm else 0
        least = min(least, state.calm_reviews)
    return least == CALM_REVIEWS


@inlined
def _has_flowed(sim: Simulation, count: int) -> bool:
    """Since the last review. Its speeds now would not tell that from trembling."""
    drift_x, drift_y, flows, h = 0.0, 0.0, False, tick_length(sim)
    for i in range(count):
        catch_up(sim, sim.found[i])
        state, span = sim.states[sim.found[i]], REVIEW_TICKS * h
        vx, vy = (state.path.x - state.reviewed_x) / span, (state.path.y - state.reviewed_y) / span
        if i == 0:
            drift_x, drift_y = vx, vy
        flows |= _is_flow(state, vx - drift_x, vy - drift_y, h)
        state.reviewed_x, state.reviewed_y = state.path.x, state.path.y
    return flows


@inlined
def _list_heap(sim: Simulation, slot: int, below: int) -> int:
    sim.clock.stamp += 1
    return collect_island(sim, slot, below, len(sim.states))


@helper
def _level_for(sim: Simulation, count: int) -> int:
    """The lowest on which the lightest listed body bears the heaviest and each thrust, or the last."""
    least, most, ratio, level = math.inf, 0.0, 0.0, 0
    for i in range(count):
        state, ratio = sim.states[sim.found[i]], max(ratio, thrust_of(sim, sim.found[i])[1])
        if cargo_of(sim, sim.found[i]) * state.inverse_mass > MASS_RATIO:
            level = 1
        if not state.is_anchored:  # Its contacts are the direct solve's on any level.
            least, most = min(least, state.inverse_mass), max(most, state.inverse_mass)
    ratio = min(ratio, MASS_RATIO * stiffening(THRUST_LEVEL))
    while level < LEVELS - 1 and max(most / least, ratio) > MASS_RATIO * stiffening(level):
        level += 1
    return level


@helper
def _set_level(sim: Simulation, count: int, level: int) -> None:
    """Of the listed bodies and their contacts."""
    for i in range(count):
        state = sim.states[sim.found[i]]
        link = state.first_link if state.level != level else 0
        state.calm_reviews *= state.level == level
        state.level, state.strain, state.stays_soft = level, 0, False
        while link:
            index, _, link = follow_link(sim, link)
            if sim.solver.places[index]:
                move_to_level(sim.solver, index, level)


@helper
def step_levels(sim: Simulation) -> None:
    """Take the soft step's bodies through the tick, one level after the other."""
    solver, batch, levels = sim.solver, sim.solver.batch, sim.solver.tally.levels
    for level in range(LEVELS):
        if not levels >> level & 1:
            continue
        size, is_alone = batch.size, levels == 1 << level
        size.level, size.blocks, size.bodies = level, 0, 0
        for i in range(solver.tally.blocks):
            batch.blocks[size.blocks] = solver.order[i]
            size.blocks += is_alone or level_of_block(solver, solver.order[i]) == level
        for i in range(solver.tally.bodies):
            batch.bodies[size.bodies] = solver.active[i]
            size.bodies += is_alone or _moves_on_level(sim, solver.active[i] - 1, level)
        sim.progress.jumps = soft_step(solver, kept_rows(sim), sim.stale, sim.progress.jumps)


@inlined
def _moves_on_level(sim: Simulation, slot: int, level: int) -> bool:
    """A kinematic body does on each, and so is taken back to the tick's start."""
    if sim.states[slot].mode == KINEMATIC:
        load_platform(sim, slot)
        return True
    return sim.states[slot].level == level
