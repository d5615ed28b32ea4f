"""Finds simple heaps whose hulls press each other harder than the soft step bears well.

Loads add up, and grow with gravity or in a lift, whatever the ratios of the masses. On springs that are
much compressed, hulls rock and creep. A column buckles under a load that falls with the square of its length,
and sways for long well before that. The direct solve would cost a large heap too much.
"""

from carom.engine.constraints.refinement import is_simple_and_calm
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    BUCKLING_LOAD,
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
from carom.engine.solver.colouring import contact_at, level_of_block, list_blocks, list_owners
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, LEVELS, MOVABLE_COLOURS
from carom.engine.solver.union_find import root_of, unite_contacts


@helper
def review_loads(sim: Simulation, h: float) -> None:
    """Give the direct solve the overloaded contacts of simple heaps."""
    count, taken = _list_loaded(sim, h), sim.clock.stamp + 1
    sim.clock.stamp = taken
    for i in range(_keep_overloaded(sim, count, h) if count else 0):
        pair = sim.pairs[sim.stale[i]]
        if sim.states[pair.a].stays_soft or yields(sim, pair):
            continue
        if sim.states[pair.a].stamp < taken:
            _mark_if_calm(sim, pair.a, taken)
        if sim.slot_marks[pair.a] == taken:
            review_pair(sim, pair)
            pair.burdened = True


@inlined
def _mark_if_calm(sim: Simulation, slot: int, mark: int) -> None:
    """Stamp all of a body's heap, so that it is looked at once, and mark it if it is simple and calm."""
    count = collect_island(sim, slot, LEVELS, len(sim.states))
    for i in range(count if is_simple_and_calm(sim, count) else 0):
        sim.slot_marks[sim.found[i]] = mark


@inlined
def stays_overloaded(sim: Simulation, pair: Pair) -> bool:
    """For a contact of the direct solve. It does between reviews, since a heap hops as it turns rigid."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    is_relieved = pair.force * (a.inverse_mass + b.inverse_mass) < RELIEF * LEAST_OVERLOAD * smaller_size(
        a, b
    )
    is_between_hulls = a.noncircular and b.noncircular
    return pair.burdened and is_between_hulls and not (is_relieved and sim.progress.is_review)


@inlined
def _list_loaded(sim: Simulation, h: float) -> int:
    """Into `stale`: the soft contacts that may be overloaded. It takes two ticks, unlike a blow."""
    solver, count, most = sim.solver, 0, LEAST_OVERLOAD * h / POLYGON_MANIFOLD_MARGIN
    list_blocks(solver)
    for i in range(solver.tally.blocks):
        block, shelf = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf
        if shelf & 1 and shelf < FIRST_FIXED_SHELF and level_of_block(solver, solver.order[i]) == 0:
            impulse = smaller(block.tick_impulse, block.last_impulse)
            kick = impulse * (block.inverse_mass_a + block.inverse_mass_b)
            count = list_owners(block, bits_of(kick > most * block.margin), sim.stale, count)
    return count


@inlined
def _keep_overloaded(sim: Simulation, count: int, h: float) -> int:
    """Those that are so in their set of soft contacts, unless that already shows their heap not simple."""
    solver, junctions, links, kept = sim.solver, sim.found, sim.solver.batch.bodies, 0
    for i in range(sim.counts.stepped):
        body = sim.stepped[i] + 1
        solver.roots[body], junctions[body], links[body] = body, 0, 0
    unite_contacts(solver)
    for i in range(sim.counts.stepped):
        body = sim.stepped[i] + 1
        colours, root = solver.colours[body] & MOVABLE_COLOURS, root_of(solver.roots, body)
        colours &= colours - 1  # A junction has one left when two are taken away.
        junctions[root] += colours & colours - 1 != 0
        links[root] += colours & colours - 1 == 0
    for i in range(count):
        contact = contact_at(solver, solver.places[sim.stale[i]])
        root, response = root_of(solver.roots, contact.a), contact.inverse_mass_a + contact.inverse_mass_b
        if junctions[root] <= SMALL_HEAP:
            most = min(OVERLOAD, BUCKLING_LOAD / max(links[root], 1) ** 2) * h / POLYGON_MANIFOLD_MARGIN
            sim.stale[kept] = sim.stale[i]
            kept += min(contact.tick_impulse, contact.last_impulse) * response > most * contact.margin
    return kept
