"""What SpringContactSystem decides: an impact engages a spring, and each island takes its own steps.

Free bodies fly on exact arcs, whose impacts locate the start of a contact.
"""

from carom.engine.constraints.simultaneous import resolve_simultaneous_impact
from carom.engine.core.kernel import overrides
from carom.engine.scene.body_tables import COUPLED, KINEMATIC
from carom.engine.scene.modes import bring_to_end, enter_solver, wake
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import has_soft_contacts, spring_of, yields
from carom.engine.stepping.policy import (
    contact_force,
    continue_path,
    plan_paths,
    publish_own,
    reclaim_bodies,
    resolve_impact,
)
from carom.systems.spring.contacts import engage, spring_force
from carom.systems.spring.handover import spring_serves, take_back
from carom.systems.spring.law import is_slow, soft_row
from carom.systems.spring.stepping import plan_islands
from carom.systems.spring.tables import SpringSimulation


@overrides(has_soft_contacts)
def _has_springs(sim: SpringSimulation) -> bool:
    return True


@overrides(resolve_impact)
def _engage_if_soft(sim: SpringSimulation, index: int) -> None:
    a, b = sim.states[sim.pairs[index].a], sim.states[sim.pairs[index].b]
    if a.soft and (b.soft or b.mode <= KINEMATIC) and spring_serves(sim, sim.pairs[index]):
        engage(sim, index)
    else:
        resolve_simultaneous_impact(sim)


@overrides(spring_of)
def _read_given_spring(sim: SpringSimulation, pair: Pair) -> tuple[float, float, float, bool]:
    return soft_row(sim, pair)


@overrides(yields)
def _has_slow_spring(sim: SpringSimulation, pair: Pair) -> bool:
    return is_slow(sim, pair)


@overrides(continue_path)
def _ask_for_step(sim: SpringSimulation, slot: int) -> None:
    if sim.states[slot].mode == COUPLED:
        wake(sim, slot)
    else:
        bring_to_end(sim, slot)
        enter_solver(sim, slot)


@overrides(plan_paths)
def _step_islands(sim: SpringSimulation) -> bool:
    return sim.counts.unplanned == 0 or plan_islands(sim)


@overrides(reclaim_bodies)
def _give_springs_back(sim: SpringSimulation) -> None:
    take_back(sim)


@overrides(contact_force)
def _read_spring(sim: SpringSimulation, pair: Pair) -> float:
    return spring_force(sim, pair) if sim.states[pair.a].soft else pair.force


@overrides(publish_own)
def _publish_lifts(sim: SpringSimulation) -> None:
    for i in range(sim.counts.moving):
        body, state = sim.bodies[sim.moving[i]], sim.states[sim.moving[i]]
        body.lift_x, body.lift_y = state.lift_x, state.lift_y
