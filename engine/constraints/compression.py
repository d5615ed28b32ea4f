"""Finds simple heaps whose hulls press each other harder than the soft step bears well.

Loads add up, and grow with gravity or in a lift, whatever the ratios of the masses. On springs that are
much compressed, hulls rock and creep. A column buckles under a load that falls with the square of its length.
The direct solve would cost a large heap too much.
"""

from carom.engine.constraints.junctions import is_column
from carom.engine.constraints.refinement import is_simple_and_calm
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    BUCKLING_LOAD,
    LEAN,
    LEAST_OVERLOAD,
    LOAD_TICKS,
    OVERLOAD,
    POLYGON_MANIFOLD_MARGIN,
    RELIEF,
    SMALL_HEAP,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import Lane, bits_of, smaller
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.sleep import collect_island
from carom.engine.solver.colouring import contact_at, level_of_block, list_blocks, list_owners
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, LEVELS, MOVABLE_COLOURS, Block
from carom.engine.solver.union_find import root_of, unite_contacts


@helper
def review_loads(sim: Simulation, h: float) -> None:
    """Give the direct solve the overloaded contacts of simple heaps."""
    count = _list_loaded(sim, h)
    count = _keep_simple(sim, count) if count else 0
    count = _keep_overloaded(sim, count, h)
    calm = sim.clock.stamp = sim.clock.stamp + 2
    for i in range(count):
        pair = sim.pairs[sim.stale[i]]
        if sim.states[pair.a].stays_soft or yields(sim, pair):
            continue
        if sim.states[pair.a].stamp < calm:
            _mark_heap(sim, pair.a, calm)
        # A column that is pressed so hard bounces and buckles, and never grows calm.
        is_pressed = _load_on(contact_at(sim.solver, sim.solver.places[pair.index]), h) > OVERLOAD
        if sim.slot_marks[pair.a] >= calm - is_pressed:
            review_pair(sim, pair)
            pair.burdened = True


@inlined
def _mark_heap(sim: Simulation, slot: int, calm: int) -> None:
    """Stamp a body's heap, so that it is looked at once. Mark it if calm, or with 1 less if a column."""
    count = collect_island(sim, slot, LEVELS, len(sim.states))
    mark = calm if is_simple_and_calm(sim, count) else (calm - 1) * is_column(sim, count)
    for i in range(count):
        sim.slot_marks[sim.found[i]] = mark


@inlined
def _load_on(contact: Lane[Block], h: float) -> float:
    """In sizes a second squared, for two ticks."""
    kick: float = min(contact.tick_impulse, contact.last_impulse) * (
        contact.inverse_mass_a + contact.inverse_mass_b
    )
    size: float = contact.margin / POLYGON_MANIFOLD_MARGIN
    return kick / (h * size)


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
def _keep_simple(sim: Simulation, count: int) -> int:
    """Drop those whose soft contacts alone show that their heap is not. Most are, so this is for speed.

    It leaves in `found`, for the root of each set of soft contacts, how many of its bodies are no junctions.
    """
    solver, links, junctions, kept = sim.solver, sim.found, sim.solver.batch.bodies, 0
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
        sim.stale[kept] = sim.stale[i]
        kept += (
            junctions[root_of(solver.roots, contact_at(solver, solver.places[sim.stale[i]]).a)] <= SMALL_HEAP
        )
    return kept


@inlined
def _keep_overloaded(sim: Simulation, count: int, h: float) -> int:
    """A set's length counts if it leans slowly. Until its manifolds turn, it cannot buckle.

    If it turns faster it topples anyway, which would cost the direct solve many searches.
    """
    solver, kept, leans = sim.solver, 0, sim.clock.stamp + 1
    topples = sim.clock.stamp = leans + 1
    for i in range(count):
        contact = contact_at(solver, solver.places[sim.stale[i]])
        root, least = root_of(solver.roots, contact.a) - 1, LEAN * contact.margin / contact.extent_a
        if abs(solver.velocities[contact.a].angle) * LOAD_TICKS * h > least:
            sim.slot_marks[root] = topples
        elif abs(solver.poses[contact.a].angle - contact.angle_a) > least:
            sim.slot_marks[root] = max(sim.slot_marks[root], leans)
    for i in range(count):
        contact = contact_at(solver, solver.places[sim.stale[i]])
        root = root_of(solver.roots, contact.a)
        length = max(sim.found[root], 1) if sim.slot_marks[root - 1] == leans else 1
        sim.stale[kept] = sim.stale[i]
        kept += _load_on(contact, h) > min(OVERLOAD, BUCKLING_LOAD / (length * length))
    return kept
