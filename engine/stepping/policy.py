"""The points at which a system decides what an event does, and what holds a lasting contact.

`scene/policy.py` has those that the scene asks too. A system overrides them for its own bundle.
"""

import math

from carom.engine.constraints.simultaneous import resolve_simultaneous_impact
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import inlined, virtual
from carom.engine.scene.modes import bring_to_end, enter_flight
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.residents import is_jointed, lies_in_heap
from carom.engine.scene.tolerances import TICK
from carom.engine.solver.contacts import MOVABLE_COLOURS
from carom.engine.stepping.tolerances import LINGERING_TICKS


@virtual
def start_free(sim: Simulation, slot: int) -> None:
    """Put a body that nothing holds on a path, from the velocity that the game has written."""
    enter_flight(sim, slot)


@virtual
def resume_path(sim: Simulation, slot: int) -> None:
    """Give a body that was flying or sliding, and whose forces have changed now, its next path."""
    start_free(sim, slot)


@virtual
def plan_paths(sim: Simulation) -> bool:
    """Give a path to each body that waits for one before time moves on. False if the log is too full."""
    return True


@virtual
def resolve_impact(sim: Simulation, index: int) -> None:
    """Treat the impact of a pair, and put all whom it moves on their next paths."""
    resolve_simultaneous_impact(sim)


@virtual
def continue_path(sim: Simulation, slot: int) -> None:
    """Give a dynamic body, whose path has ended, the next."""
    bring_to_end(sim, slot)
    enter_flight(sim, slot)


@inlined
def has_work(sim: Simulation) -> bool:
    """Whether a tick would do anything."""
    return sim.counts.stepped + sim.counts.blows > 0


@virtual
def next_tick_start(sim: Simulation) -> float:
    """When the next tick is due; infinity while none is needed."""
    return sim.clock.tick_end if has_work(sim) else math.inf


@virtual
def choose_tick_end(sim: Simulation, until: float) -> float:
    """The end of the tick that starts now, in a step that ends at `until`."""
    return (math.floor(sim.world.time / TICK + 0.5) + 1) * TICK


@virtual
def reclaim_bodies(sim: Simulation) -> None:
    """Take back from the solver the bodies that no longer need it. Their contacts are up to date."""


@virtual
def contact_force(sim: Simulation, pair: Pair) -> float:
    """The normal force of a held and measured pair at this instant."""
    return pair.force


@virtual
def publish_own(sim: Simulation) -> None:
    """Write to the columns what only this system knows."""


@inlined
def stays_with_heap(sim: Simulation, slot: int) -> bool:
    """For `reclaim_bodies`: count a tick for a body, and tell whether it is in a heap, or lingers after one.

    Its segments end on the parabola that it would fly. Under drag they would not, so then it does not stay.
    A jointed body cannot leave the solver, so it always stays, and its count waits until it is loose.
    """
    state = sim.states[slot]
    if sim.solver.colours[slot + 1] & MOVABLE_COLOURS:
        return True
    if not lies_in_heap(sim, slot):
        if is_jointed(sim, slot):
            return True
        state.plain_ticks += state.plain_ticks < 0
        return state.plain_ticks < 0
    drag = state.forces.k + state.forces.quadratic + state.forces.dry + state.forces.spin_k
    state.plain_ticks = 0 if drag > 0.0 else -LINGERING_TICKS
    return True
