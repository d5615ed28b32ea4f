"""Chooses between Runge-Kutta and the solver, where the game's springs are soft rows and the rest rigid.

A derived spring gives its restitution only to a pair that is alone. Under a load it would store the blow and
give it back, and at a seam it would be two springs.
"""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.geometry.convex import POINT
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import in_reach, point_count, update_manifold
from carom.engine.scene.modes import clear_collapse, enter_solver, make_rigid, needs_solver
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, release_contacts
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import catch_up
from carom.engine.scene.thresholds import restitution_between
from carom.engine.scene.tolerances import OVERLAP, TICK
from carom.engine.solver.rows import GROUND
from carom.engine.stepping.tolerances import PLAIN_TICKS
from carom.systems.spring.law import given_stiffness, tune
from carom.systems.spring.tables import Spring, SpringSimulation
from carom.systems.spring.tolerances import CROWD, CRUSHING, SHORT_STEP, SHORT_STEPS, TOUCHES_PER_BODY


@helper
def own_pace(sim: SpringSimulation, slot: int) -> None:
    """Start a slot's pace afresh if it is still that of an earlier entity."""
    state, pace = sim.states[slot], sim.paces[slot]
    if not state.paced:
        state.paced, pace.step, pace.until, pace.strain = True, math.inf, 0.0, 0.0


@helper
def note_step(sim: SpringSimulation, slot: int, step: float) -> None:
    """Count a step against a body if it is far shorter than an ordinary bounce needs."""
    settings, pace = sim.settings, sim.paces[slot]
    short = SHORT_STEP * min(settings.contact_time * settings.fineness, settings.max_step)
    pace.strain = max(pace.strain + (1.0 - step / short) * settings.fineness, 0.0)


@helper
def spring_serves(sim: SpringSimulation, pair: Pair) -> bool:
    """Whether the pair whose impact has been handed out, both free of the solver, is to get a spring."""
    if given_stiffness(sim, pair) > 0.0:
        return True
    copy, spring = sim.pairs[0], sim.springs[0]
    sim.pairs[0] = pair
    tune(sim, copy, spring, update_manifold(sim, copy), sim.settings.contact_time)
    at_wall, is_alone, is_bouncing = _is_ball_at_wall(sim, pair), True, False
    if _is_dead(sim, pair, spring) and not at_wall:
        return False
    for slot in (pair.a, pair.b):
        link = sim.states[slot].first_link if sim.states[slot].mode > KINEMATIC else 0
        while link:
            index, _, link = follow_link(sim, link)
            other = sim.pairs[index]
            if (
                index == pair.index
                or other.sensor
                or other.inside
                or (at_wall and _is_ball_at_wall(sim, other))
            ):
                continue
            is_grounded = sim.states[slot].noncircular and sim.states[other.b].mode <= KINEMATIC
            own = sim.springs[index]
            if other.held and (
                _is_dead(sim, other, own) or (is_grounded and not own.given and own.damping > 0.0)
            ):
                return False
            is_bouncing = is_bouncing or other.held
            # Two balls that merely touch may have no pair, so they cannot count.
            if not other.held and other.collider != POINT and given_stiffness(sim, other) == 0.0:
                sim.pairs[0] = other
                update_manifold(sim, copy)
                is_alone = is_alone and not (in_reach(sim, copy) and point_count(copy) > 0)
    # The solver would lose what a spring holds in the middle of its bounce.
    return is_alone or is_bouncing


@helper
def _is_dead(sim: Simulation, pair: Pair, spring: Spring) -> bool:
    """Whether a spring stands in for a contact that does not rebound."""
    return not spring.given and (spring.settling or restitution_between(sim, pair) == 0.0)


@helper
def _is_ball_at_wall(sim: Simulation, pair: Pair) -> bool:
    return not sim.states[pair.a].noncircular and sim.states[pair.b].mode <= KINEMATIC


@helper
def hand_over(sim: SpringSimulation, size: int, count: int) -> bool:
    """Give the gathered island to the solver if Runge-Kutta does not serve it, and tell whether it went.

    Springs would fire off bodies that were put deep into each other, and stiffen without end in a crush.
    In a heap they would take a hundred times as long.
    """
    # Among seams, a spring may have no point to act at.
    goes = _is_crushed(sim, count) or (count == 0 and _is_held(sim, sim.particles[1].slot, 0.0))
    goes = goes or count > CROWD + TOUCHES_PER_BODY * size
    # A free and elastic island flies apart by itself, and the solver would lose what its springs hold.
    may_last = False
    for i in range(count):
        pair, spring = sim.pairs[sim.touches[i].pair], sim.springs[sim.touches[i].pair]
        may_last = may_last or sim.touches[i].b == GROUND or spring.damping > 0.0
        goes = goes or (_is_dead(sim, pair, spring) and (size > 2 or not _is_ball_at_wall(sim, pair)))
        goes = goes or spring.offset > OVERLAP * smaller_size(sim.states[pair.a], sim.states[pair.b])
    goes = goes or (may_last and count > CROWD)
    for i in range(1, size):
        slot = sim.particles[i].slot
        goes = goes or (may_last and sim.paces[slot].strain > SHORT_STEPS) or needs_solver(sim.states[slot])
    if goes:
        for i in range(1, size):
            slot = sim.particles[i].slot
            sim.paces[slot].strain = 0.0
            make_rigid(sim, slot)
            enter_solver(sim, slot)
    return goes


@helper
def _is_held(sim: Simulation, slot: int, gap: float) -> bool:
    """Whether a body has a contact that is nearer than a gap."""
    link = sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        if sim.pairs[index].held and sim.pairs[index].gap < gap:
            return True
    return False


@helper
def _is_crushed(sim: SpringSimulation, count: int) -> bool:
    """Whether a kinematic body has squeezed a spring to its hard end, against another."""
    hardened, squeezed = 0, False
    for i in range(count):
        touch, spring = sim.touches[i], sim.springs[sim.touches[i].pair]
        hardened += touch.first_depth > spring.wall
        if sim.states[sim.pairs[touch.pair].b].mode == KINEMATIC:
            squeezed = squeezed or touch.first_depth > spring.wall + CRUSHING * spring.hardening
    return squeezed and hardened > 1


@helper
def take_back(sim: SpringSimulation) -> None:
    """Take from the solver each body that has touched nothing for several ticks."""
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        state = sim.states[slot]
        if is_solved(state):
            stays = sim.solver.colours[slot + 1] != 0 or needs_solver(state) or _is_held(sim, slot, math.inf)
            state.plain_ticks = 0 if stays else min(state.plain_ticks + 1, PLAIN_TICKS)
            if state.plain_ticks == PLAIN_TICKS:
                _soften(sim, slot)


@helper
def _soften(sim: SpringSimulation, slot: int) -> None:
    state, path = sim.states[slot], sim.states[slot].path
    catch_up(sim, slot)
    # The last segment's velocity was that of half a tick ago.
    path.vx, path.vy = path.vx + 0.5 * TICK * state.lag_x, path.vy + 0.5 * TICK * state.lag_y
    state.soft, state.lag_x, state.lag_y, state.sunk = True, 0.0, 0.0, 0.0
    clear_collapse(state)
    release_contacts(sim, slot)
    enter_solver(sim, slot)
