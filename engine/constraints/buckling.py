"""Finds columns of hulls that are about to buckle on their soft contacts, and gives them to the direct solve.

The mean load that buckles a column falls with the square of its length (Euler, 1744). Until it leans, its
manifolds do not turn, so it cannot buckle. If it turns fast it topples anyway, at less cost in the soft step.
"""

from carom.engine.constraints.compression import list_loaded
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    BUCKLING_LOAD,
    LEAN,
    LEAST_OVERLOAD,
    LOAD_TICKS,
    POLYGON_MANIFOLD_MARGIN,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import Lane
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.policy import yields
from carom.engine.solver.colouring import contact_at, has_three_partners
from carom.engine.solver.contacts import Block
from carom.engine.solver.union_find import root_of, unite

# How a column stands, by the worst of its contacts.
_UPRIGHT, _LEANS, _TOPPLES = range(3)


@helper
def review_columns(sim: Simulation, h: float) -> None:
    solver, lengths, stances, loads = sim.solver, sim.found, sim.solver.batch.bodies, sim.keys
    count = _unite_columns(sim, list_loaded(sim, h, LEAST_OVERLOAD))
    for i in range(count):
        root = root_of(solver.roots, contact_at(solver, solver.places[sim.stale[i]]).a)
        lengths[root], stances[root], loads[root].item = 1, _UPRIGHT, 0
    for i in range(count):
        contact = contact_at(solver, solver.places[sim.stale[i]])
        root, least = root_of(solver.roots, contact.a), LEAN * contact.margin / contact.extent_a
        leans = abs(solver.poses[contact.a].angle - contact.angle_a) > least
        topples = abs(solver.velocities[contact.a].angle) * LOAD_TICKS * h > least
        lengths[root] += 1
        loads[root].item += int(min(_load_on(contact, h), BUCKLING_LOAD))  # Whole numbers, in any order.
        stances[root] = max(stances[root], _LEANS * leans, _TOPPLES * topples)
    for i in range(count):
        pair, contact = sim.pairs[sim.stale[i]], contact_at(solver, solver.places[sim.stale[i]])
        root = root_of(solver.roots, contact.a)
        buckles = stances[root] == _LEANS and loads[root].item * lengths[root] > BUCKLING_LOAD
        if buckles and not (sim.states[pair.a].stays_soft or yields(sim, pair)):
            review_pair(sim, pair)
            pair.burdened = True


@inlined
def _load_on(contact: Lane[Block], h: float) -> float:
    """How fast its force would part two hulls, in sizes a second squared. A blow of one tick is none."""
    impulse, response = (
        min(contact.tick_impulse, contact.last_impulse),
        contact.inverse_mass_a + contact.inverse_mass_b,
    )
    load: float = impulse * response * POLYGON_MANIFOLD_MARGIN / (h * contact.margin)
    return load


@inlined
def _unite_columns(sim: Simulation, count: int) -> int:
    """Keep in `stale` the contacts whose bodies are no junctions, and count them."""
    solver, kept = sim.solver, 0
    for i in range(count):
        contact, sim.stale[kept] = contact_at(solver, solver.places[sim.stale[i]]), sim.stale[i]
        solver.roots[contact.a], solver.roots[contact.b] = contact.a, contact.b
        kept += not (has_three_partners(solver, contact.a) | has_three_partners(solver, contact.b))
    for i in range(kept):
        contact = contact_at(solver, solver.places[sim.stale[i]])
        unite(solver.roots, contact.a, contact.b)
    return kept
