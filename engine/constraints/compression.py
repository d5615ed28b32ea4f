"""Finds simple heaps whose hulls press each other harder than the soft step bears well.

Loads add up, and grow with gravity or in a lift, whatever the ratios of the masses. On springs that are
much compressed, hulls rock, creep and buckle. The direct solve would cost a large heap too much.
"""

from carom.engine.constraints.junctions import is_column
from carom.engine.constraints.refinement import is_simple_and_calm
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    CRUSHING_LOAD,
    LEAST_OVERLOAD,
    OVERLOAD,
    POLYGON_MANIFOLD_MARGIN,
    RELIEF,
    SMALL_HEAP,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import bits_of, smaller
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.sleep import collect_island
from carom.engine.scene.weights import usual_acceleration
from carom.engine.solver.colouring import has_three_partners, level_of_block, list_blocks, list_owners
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, LEVELS
from carom.engine.solver.union_find import root_of, unite_contacts


@helper
def review_loads(sim: Simulation, h: float) -> None:
    """Give the direct solve the overloaded contacts of simple heaps."""
    count, taken = list_loaded(sim, h, OVERLOAD), sim.clock.stamp + 1
    sim.clock.stamp = taken
    for i in range(_keep_those_of_simple_sets(sim, count) if count else 0):
        pair = sim.pairs[sim.stale[i]]
        if sim.states[pair.a].stays_soft or yields(sim, pair):
            continue
        if sim.states[pair.a].stamp < taken:
            _mark_if_cheap(sim, pair.a, taken)
        if sim.slot_marks[pair.a] == taken:
            review_pair(sim, pair)
            pair.burdened = True


@inlined
def _mark_if_cheap(sim: Simulation, slot: int, mark: int) -> None:
    """Stamp all of a body's heap, so that it is looked at once, and mark it if it is simple and calm."""
    count = collect_island(sim, slot, LEVELS, len(sim.states))
    for i in range(count if is_simple_and_calm(sim, count) or _is_crushing_column(sim, count) else 0):
        sim.slot_marks[sim.found[i]] = mark


@helper
def _is_crushing_column(sim: Simulation, count: int) -> bool:
    """Whether the listed heap would bounce under its own weight until it buckles, and never grow calm."""
    weight = weakness = 0.0
    for i in range(count):
        state = sim.states[sim.found[i]]
        weight = max(weight, usual_acceleration(sim.world, state) / state.inverse_mass)
        weakness = max(weakness, state.inverse_mass / state.size)
    return 2.0 * count * weight * weakness > CRUSHING_LOAD and is_column(sim, count)


@inlined
def stays_overloaded(sim: Simulation, pair: Pair) -> bool:
    """For a contact of the direct solve. It does between reviews, since a heap hops as it turns rigid."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    load = pair.force * (a.inverse_mass + b.inverse_mass) / smaller_size(a, b)
    is_relieved = sim.progress.is_review and load < RELIEF * LEAST_OVERLOAD
    return pair.burdened and a.noncircular and b.noncircular and not is_relieved


@helper
def list_loaded(sim: Simulation, h: float, load: float) -> int:
    """Into `stale`: the soft contacts of dynamic hulls that have more than such a load."""
    solver, count, most = sim.solver, 0, load * h / POLYGON_MANIFOLD_MARGIN
    list_blocks(solver)
    for i in range(solver.tally.blocks):
        block, shelf = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf
        if shelf & 1 and shelf < FIRST_FIXED_SHELF and level_of_block(solver, solver.order[i]) == 0:
            impulse = smaller(block.tick_impulse, block.last_impulse)
            kick = impulse * (block.inverse_mass_a + block.inverse_mass_b)
            count = list_owners(block, bits_of(kick > most * block.margin), sim.stale, count)
    return count


@inlined
def _keep_those_of_simple_sets(sim: Simulation, count: int) -> int:
    """For speed: the soft contacts alone tell of most heaps that they are not."""
    solver, junctions, kept = sim.solver, sim.found, 0
    for i in range(sim.counts.stepped):
        solver.roots[sim.stepped[i] + 1], junctions[sim.stepped[i] + 1] = sim.stepped[i] + 1, 0
    unite_contacts(solver)
    for i in range(sim.counts.stepped):
        junctions[root_of(solver.roots, sim.stepped[i] + 1)] += has_three_partners(solver, sim.stepped[i] + 1)
    for i in range(count):
        sim.stale[kept] = sim.stale[i]
        kept += junctions[root_of(solver.roots, sim.pairs[sim.stale[i]].a + 1)] <= SMALL_HEAP
    return kept
