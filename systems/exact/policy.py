"""What ExactSystem decides: an impact is an impulse, and a ball on one face slides in closed form."""

import math

from carom.engine.constraints.coasting import carry_on
from carom.engine.constraints.collapse import count_towards_collapse, loss_for
from carom.engine.constraints.impact import resolve_ball_impact
from carom.engine.constraints.simultaneous import resolve_simultaneous_impact
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.ties import is_simultaneous_impact
from carom.engine.constraints.tolerances import COLLAPSE_LOSS, LEAST_COLLAPSE_LOSS
from carom.engine.core.kernel import helper, overrides
from carom.engine.core.tolerances import DIRECTION_ROUNDING, GAP_ROUNDING
from carom.engine.geometry.axes import THEIR_FACE
from carom.engine.scene.body_tables import CARRIES_ON, KINEMATIC, SLIDING, STATIC, STEPPED, BodyState
from carom.engine.scene.contact import in_reach, speeds_of, update_manifold
from carom.engine.scene.modes import bring_to_end, enter_flight, needs_solver
from carom.engine.scene.nearby import read_forces_into
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import catch_up
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import TICK
from carom.engine.stepping.policy import (
    continue_path,
    reclaim_bodies,
    resolve_impact,
    resume_path,
    stays_with_heap,
)
from carom.engine.stepping.tolerances import PLAIN_TICKS
from carom.engine.timeline.schedule import bring_to_impact
from carom.systems.exact.slide import slide_on, try_slide
from carom.systems.exact.tolerances import HOP, LEAST_LOSS


class ExactSimulation(Simulation):
    """The tables of a world under ExactSystem."""


@overrides(continue_path)
def _slide_on_or_fly(sim: ExactSimulation, slot: int) -> None:
    bring_to_end(sim, slot)
    if not (sim.states[slot].mode == SLIDING and slide_on(sim, slot)):
        enter_flight(sim, slot)


@overrides(resume_path)
def _resume_slide_or_flight(sim: ExactSimulation, slot: int) -> None:
    sim.states[slot].finish = CARRIES_ON
    if not (sim.states[slot].mode == SLIDING and slide_on(sim, slot)):
        enter_flight(sim, slot)


@overrides(resolve_impact)
def _bounce_or_lie_down(sim: ExactSimulation, index: int) -> None:
    pair, delay = sim.pairs[index], sim.agenda.delay
    a, b = sim.states[pair.a], sim.states[pair.b]
    if is_simultaneous_impact(sim, pair):
        resolve_simultaneous_impact(sim)
        return
    bring_to_impact(sim, pair)
    approach, restitution = update_manifold(sim, pair), restitution_between(sim, pair)
    stepped = a.mode == STEPPED or b.mode == STEPPED
    leans = parts = False
    if in_reach(sim, pair):
        threshold = restitution_threshold(sim, pair) if stepped else _last_hop_speed(sim, pair, restitution)
        leans = approach <= threshold + 0.5 * DIRECTION_ROUNDING * speeds_of(pair, a)
        parts = resolve_ball_impact(sim, pair, approach, restitution, threshold)
        leans = leans or (stepped and not parts and threshold > 0.0)
    for each in (pair.a, pair.b):
        state = sim.states[each]
        if state.mode <= KINEMATIC:
            continue
        # Ever lower hops on one surface end by themselves; a collapse takes several, or a cap on the speed.
        partner = (b.id if each == pair.a else a.id) ^ sim.colliders[pair.collider].part
        if stepped or delay == 0.0 or partner != state.last_partner or state.collapse > COLLAPSE_LOSS:
            # Lying down again on the same floor, as after each blow from the side, loses nothing.
            resumes = leans and not stepped and partner == state.floor
            loss = (
                loss_for(sim, pair, each, restitution) if parts else LEAST_COLLAPSE_LOSS if resumes else 1.0
            )
            count_towards_collapse(state, loss, sim.world.time)
        state.last_partner = partner
        if state.mode == STEPPED or state.has_collapsed:
            carry_on(sim, pair, each)
        elif not leans:
            enter_flight(sim, each)
        elif b.mode == STATIC and try_slide(sim, each, pair.nx, pair.ny):
            state.floor = partner
        else:
            carry_on(sim, pair, each)


@helper
def _last_hop_speed(sim: Simulation, pair: Pair, restitution: float) -> float:
    """The rebound speed at which a pair's bouncing ends; 0 if nothing presses it together."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    press = _acceleration_along(b, pair) - _acceleration_along(a, pair) - pair.frame_acceleration
    if press <= 0.0:
        return 0.0
    if pair.feature != THEIR_FACE:  # Round a corner, sideways motion opens the gap.
        sideways = pair.nx * (a.path.vy - pair.vy) - pair.ny * (a.path.vx - pair.vx)
        press -= sideways * sideways / (a.radius + b.radius + sim.colliders[pair.collider].radius)
    size = sim.colliders[pair.collider].extent + abs(a.path.x) + abs(a.path.y)
    hop = max(HOP * smaller_size(a, b) / max(1.0 - restitution, LEAST_LOSS), 16.0 * GAP_ROUNDING * size)
    return math.sqrt(2.0 * max(press, 0.0) * hop)


@helper
def _acceleration_along(state: BodyState, pair: Pair) -> float:
    path = state.path
    return pair.nx * (path.ax - path.k * path.vx) + pair.ny * (path.ay - path.k * path.vy)


@overrides(reclaim_bodies)
def _take_back_lone_bodies(sim: ExactSimulation) -> None:
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        state, colours = sim.states[slot], sim.solver.colours[slot + 1]
        if stays_with_heap(sim, slot):
            continue
        if colours & colours - 1 or needs_solver(state) or state.seeded:
            state.plain_ticks = 0
        else:
            catch_up(sim, slot)
            _take_back(sim, slot, _only_contact(sim, slot) if colours else 0)


@helper
def _only_contact(sim: Simulation, slot: int) -> int:
    link = sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        if sim.solver.places[index]:
            return index
    return 0


@helper
def _take_back(sim: Simulation, slot: int, index: int) -> None:
    """Put a body with one contact, or none, on a slide or an arc, once that would have served for a while."""
    state, pair = sim.states[slot], sim.pairs[index]
    if index:
        read_forces_into(sim, index, pair)
    plain = index == 0 or (not state.noncircular and pair.feature == THEIR_FACE and pair.force > 0.0)
    state.plain_ticks = min(state.plain_ticks + 1, PLAIN_TICKS) if plain else 0
    if state.plain_ticks < PLAIN_TICKS:
        return
    # The last segment's velocity was that of half a tick ago.
    path = state.path
    vx, vy = path.vx, path.vy
    path.vx, path.vy = vx + 0.5 * TICK * state.lag_x, vy + 0.5 * TICK * state.lag_y
    if index == 0:
        enter_flight(sim, slot)
    elif state.struck or not try_slide(sim, slot, pair.nx, pair.ny):
        path.vx, path.vy = vx, vy
