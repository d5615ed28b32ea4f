"""What EulerSystem decides: every body takes equal substeps, and a free one takes them as one arc."""

import math

from carom.engine.constraints.coasting import carry_on
from carom.engine.constraints.collapse import count_towards_collapse, loss_for
from carom.engine.constraints.impact import resolve_ball_impact
from carom.engine.constraints.simultaneous import resolve_simultaneous_impact
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.ties import is_simultaneous_impact
from carom.engine.core.kernel import helper, overrides
from carom.engine.core.records import Record
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.motion.euler import arc_velocity, has_closed_form, ratio_and_lead, step_velocity
from carom.engine.scene.body_tables import FLYING, KINEMATIC, BodyState
from carom.engine.scene.contact import in_reach, update_manifold
from carom.engine.scene.forces import feel_places
from carom.engine.scene.modes import bring_to_now, enter_flight, enter_solver, needs_solver
from carom.engine.scene.policy import (
    adapt_arc,
    arc_lead,
    body_velocity,
    catch_up_tick,
    tick_length,
    uncorrected,
)
from carom.engine.scene.residents import catch_up
from carom.engine.scene.sleep import stays_put
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import TICK
from carom.engine.stepping.policy import (
    choose_tick_end,
    next_tick_start,
    reclaim_bodies,
    resolve_impact,
    start_free,
    stays_with_heap,
)
from carom.engine.timeline.schedule import bring_to_impact


class Settings(Record):
    max_step: float


class EulerSimulation(Simulation):
    settings: Settings


@overrides(next_tick_start)
def _always_tick(sim: EulerSimulation) -> float:
    return sim.clock.tick_end


@overrides(choose_tick_end)
def _start_substep(sim: EulerSimulation, until: float) -> float:
    end = _substep_end(sim.world.time, until, sim.settings.max_step)
    if abs(end - sim.world.time - sim.clock.period) > GAP_ROUNDING * end:
        _change_substep(sim, end - sim.world.time)
    return end


@overrides(catch_up_tick)
def _keep_substep(sim: EulerSimulation) -> None:
    """The substeps never pause."""


@overrides(tick_length)
def _substep_length(sim: EulerSimulation) -> float:
    clock = sim.clock
    return clock.tick_end - clock.tick_start if clock.tick_end > clock.tick_start else TICK


@overrides(adapt_arc)
def _pass_through_substeps(sim: EulerSimulation, state: BodyState) -> None:
    path, ratio = state.path, ratio_and_lead(state.forces.k, sim.clock.period)[0]
    path.ax, path.ay, path.k, state.exact = ratio * path.ax, ratio * path.ay, ratio * path.k, False


@overrides(body_velocity)
def _velocity_of_substep(sim: EulerSimulation, state: BodyState, vx: float, vy: float) -> tuple[float, float]:
    if state.mode == FLYING:
        return step_velocity(state.forces, state.path, vx, vy, sim.clock.period)
    return uncorrected(state, vx, vy)


@overrides(arc_lead)
def _half_substep(sim: EulerSimulation) -> float:
    return 0.5 * sim.clock.period


@overrides(start_free)
def _start_free(sim: EulerSimulation, slot: int) -> None:
    if sim.states[slot].noncircular or stays_put(sim.states[slot]):
        enter_solver(sim, slot)
    else:
        _start_arc(sim, slot)


@helper
def _start_arc(sim: Simulation, slot: int) -> None:
    """Send a body on from its own velocity: on the arc through its substeps' ends, if there is one."""
    state, clock = sim.states[slot], sim.clock
    feel_places(sim, slot)
    is_plain = not (needs_solver(state) or state.medium.is_pulled)
    if clock.continuous and has_closed_form(state.forces, clock.period) and is_plain:
        state.path.vx, state.path.vy = arc_velocity(state.forces, state.path.vx, state.path.vy, clock.period)
        enter_flight(sim, slot)
    else:
        enter_solver(sim, slot)


@overrides(reclaim_bodies)
def _fly_if_free(sim: EulerSimulation) -> None:
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        state = sim.states[slot]
        if stays_with_heap(sim, slot):
            continue
        if sim.solver.colours[slot + 1] or state.seeded or needs_solver(state) or state.medium.is_pulled:
            continue
        catch_up(sim, slot)
        flies = (
            not state.supported and sim.clock.continuous and has_closed_form(state.forces, sim.clock.period)
        )
        if flies and not (sim.world.allow_sleep and stays_put(state)):
            _start_arc(sim, slot)


@helper
def _substep_end(now: float, until: float, max_step: float) -> float:
    # The clock's rounding must not turn four substeps into five.
    left = (until - now) / max_step - GAP_ROUNDING * until / max_step
    if left <= 1.0:
        return until
    return max(now + (until - now) / math.ceil(left), now * (1.0 + GAP_ROUNDING))


@helper
def _change_substep(sim: Simulation, h: float) -> None:
    """Lay anew the arcs that stand for substeps of another length."""
    clock, old = sim.clock, sim.clock.period
    for i in range(sim.counts.moving):
        slot = sim.moving[i]
        state = sim.states[slot]
        path, forces = state.path, state.forces
        if state.mode == FLYING and (forces.ax != 0.0 or forces.ay != 0.0 or forces.k != 0.0):
            bring_to_now(sim, slot)
            clock.period = old
            path.vx, path.vy = body_velocity(sim, state, path.vx, path.vy)
            clock.period = h
            _start_arc(sim, slot)
    clock.period = h
    clock.work += sim.counts.moving


@overrides(resolve_impact)
def _bounce_or_land(sim: EulerSimulation, index: int) -> None:
    pair = sim.pairs[index]
    if is_simultaneous_impact(sim, pair):
        resolve_simultaneous_impact(sim)
        return
    bring_to_impact(sim, pair)
    approach, restitution = update_manifold(sim, pair), restitution_between(sim, pair)
    threshold = restitution_threshold(sim, pair)
    lands = restitution * approach <= threshold
    if lands:
        _land(sim, sim.states[pair.a])
        _land(sim, sim.states[pair.b])
        approach = update_manifold(sim, pair)
    parts = in_reach(sim, pair) and resolve_ball_impact(sim, pair, approach, restitution, threshold)
    for each in (pair.a, pair.b):
        state = sim.states[each]
        if state.mode > KINEMATIC:
            count_towards_collapse(
                state, loss_for(sim, pair, each, restitution) if parts else 1.0, sim.world.time
            )
            if parts and not lands and state.mode == FLYING and not state.has_collapsed:
                enter_flight(sim, each)
            else:
                carry_on(sim, pair, each)


@helper
def _land(sim: Simulation, state: BodyState) -> None:
    """Give a body that is about to leave its arc the velocity of this substep's segment."""
    if state.mode == FLYING:
        path, early = state.path, sim.clock.tick_end - 0.5 * sim.clock.period - sim.world.time
        path.vx, path.vy = (
            path.vx + early * (path.ax - path.k * path.vx),
            path.vy + early * (path.ay - path.k * path.vy),
        )
