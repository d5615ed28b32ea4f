"""Finds hubs: bodies that so many others press in one direction that the soft step cannot bear them.

Gauss-Seidel hands a shelf's speed on from each crate to the next, and round again. With warm starting that
wave grows, until the crates hop and wander. A deep heap swallows it.
"""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import HUB_DEPTH, HUB_SHARES
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.sleep import collect_island
from carom.engine.solver.colouring import contact_at
from carom.engine.solver.contacts import LEVELS, MOVABLE_COLOURS

# Shares are summed as whole numbers of this part, since the order of a body's links must have no say.
_PARTS = 1024.0


@inlined
def joins_hub(sim: Simulation, pair: Pair) -> bool:
    """Whether either dynamic body of a new contact is one."""
    return _is_hub(sim, pair.a, pair.b) or _is_hub(sim, pair.b, pair.a)


@inlined
def _is_hub(sim: Simulation, slot: int, other: int) -> bool:
    """For speed it is asked only if it would be one with soft contacts that are all like the new one."""
    colours, count = sim.solver.colours[slot + 1] & MOVABLE_COLOURS, 1
    while colours:
        colours, count = colours & colours - 1, count + 1
    may_be = count * _share(sim.states[slot], sim.states[other]) > HUB_SHARES
    return may_be and cargo_of(sim, slot) > 0.0 and _is_in_shallow_heap(sim, slot)


@helper
def _is_in_shallow_heap(sim: Simulation, slot: int) -> bool:
    """Whether a hub's heap is too shallow to swallow its wave. If not, that is noted for a while."""
    enough, link = 0, sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        enough += HUB_DEPTH * sim.pairs[index].held
    sim.clock.stamp += 1
    is_shallow = collect_island(sim, slot, LEVELS, enough) <= enough
    sim.states[slot].stays_soft = not is_shallow
    return is_shallow


@helper
def cargo_of(sim: Simulation, slot: int) -> float:
    """At most the mass of all that a hub touches; 0 for any other body."""
    state, xx, xy, yy, count, least = sim.states[slot], 0, 0, 0, 0, math.inf
    link = state.first_link if state.level == 0 and not state.stays_soft else 0
    while link:
        index, other, link = follow_link(sim, link)
        pair, theirs = sim.pairs[index], sim.states[other]
        if pair.held and theirs.mode > KINEMATIC:
            contact = contact_at(sim.solver, sim.solver.places[index])
            nx, ny = (contact.nx, contact.ny) if contact.owner else (pair.nx, pair.ny)
            x, y = _PARTS * _share(state, theirs) * nx, _PARTS * _share(state, theirs) * ny
            xx, xy, yy = xx + int(x * nx), xy + int(x * ny), yy + int(y * ny)
            count, least = count + 1, min(least, theirs.inverse_mass)
    greatest_eigenvalue = 0.5 * (xx + yy) + length(0.5 * (xx - yy), float(xy))
    return count / least if greatest_eigenvalue > _PARTS * HUB_SHARES else 0.0


@inlined
def _share(state: BodyState, other: BodyState) -> float:
    """That of a body in how its contact with another responds to an impulse."""
    return state.inverse_mass / (state.inverse_mass + other.inverse_mass)
