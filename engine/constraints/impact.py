"""An impact between two rigid bodies, treated apart from lasting contact so that it keeps its energy."""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    COLLAPSE_LOSS,
    CRUSHING_COUNT,
    LEAST_COLLAPSE_LOSS,
    SQUEEZE_ALLOWANCE,
)
from carom.engine.core.elementary import cos_sin
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length, turned
from carom.engine.geometry.convex import POINT
from carom.engine.motion.ball_search import turning_jerk
from carom.engine.scene.accounts import book
from carom.engine.scene.body_tables import CARRIED, CRUSHED, FREE, JAMMED, KINEMATIC, STATIC, BodyState
from carom.engine.scene.contact import (
    inverse_tangent_mass,
    middle_of,
    motion_now,
    reduced_mass,
    speeds_of,
    update_manifold,
)
from carom.engine.scene.materials import pair_friction
from carom.engine.scene.modes import enter_solver, limit_speed
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import body_velocity
from carom.engine.scene.tolerances import GRAZE, OVERLAP, SLOP, TICK
from carom.engine.scene.touches import add_blow, begin_touch, least_blow, report_hit


@helper
def resolve_ball_impact(
    sim: Simulation, pair: Pair, approach: float, restitution: float, threshold: float
) -> bool:
    """Bounce a measured pair whose paths start now, and tell whether it parts.

    A rebound no faster than `threshold` is none.
    """
    a, b = sim.states[pair.a], sim.states[pair.b]
    speed = approach + lateness(sim, pair)
    parts = restitution * speed > threshold
    impulse = reduced_mass(a, b) * max((1.0 + restitution) * speed if parts else 0.0, max(approach, 0.0))
    note_impact(sim, pair, speed, impulse, parts, threshold)
    book(sim, pair, impulse)

    slip = pair.nx * (a.path.vy - pair.vy) - pair.ny * (a.path.vx - pair.vx)
    coefficient, _, surface_speed = pair_friction(sim, pair)
    slip -= a.path.spin * a.radius + b.path.spin * b.radius - surface_speed
    most = coefficient * impulse
    friction = min(max(-slip / inverse_tangent_mass(a, b), -most), most)
    jx, jy = pair.nx * impulse - pair.ny * friction, pair.ny * impulse + pair.nx * friction
    _kick(sim, a, jx, jy, friction)
    _kick(sim, b, -jx, -jy, friction)
    return parts


@helper
def lateness(sim: Simulation, pair: Pair) -> float:
    """By how much a measured pair closes in faster than its paths do.

    A straight segment's velocity is that of mid-tick. What is reflected is the velocity at the
    surface; the same shift back is then part of the new segment, and the energy is kept.
    """
    a, b, clock = sim.states[pair.a], sim.states[pair.b], sim.clock
    late = sim.world.time - 0.5 * (clock.tick_start + clock.tick_end)
    return late * (pair.nx * (b.lag_x - a.lag_x) + pair.ny * (b.lag_y - a.lag_y))


@helper
def note_impact(
    sim: Simulation, pair: Pair, speed: float, impulse: float, parts: bool, threshold: float
) -> None:
    """Log an impact unless it is a graze, and note whether the two now touch."""
    least = max(GRAZE * speeds_of(pair, sim.states[pair.a]), 0.0 if parts else threshold)
    if speed > least and (parts or not pair.touching):
        report_hit(sim, pair, speed, impulse, parts)
        pair.touching = not parts
    elif not parts:
        pair.touching = True
        begin_touch(sim, pair)
        if pair.blow or speed > max(least, least_blow(sim, pair)):
            add_blow(sim, pair, speed, impulse, pair.load, middle_of(pair))


@inlined
def _kick(sim: Simulation, state: BodyState, jx: float, jy: float, friction: float) -> None:
    if state.mode > KINEMATIC:
        path, state.struck = state.path, True
        vx, vy = path.vx + jx * state.inverse_mass, path.vy + jy * state.inverse_mass
        set_velocity(sim, state, vx, vy, path.spin - friction * state.radius * state.inverse_moment)


@inlined
def set_velocity(sim: Simulation, state: BodyState, vx: float, vy: float, spin: float) -> None:
    """Give a body its velocity after an impact, and keep that from before."""
    path = state.path
    (state.before_vx, state.before_vy), state.before_spin = (
        body_velocity(sim, state, path.vx, path.vy),
        path.spin,
    )
    path.vx, path.vy, path.spin = vx, vy, spin
    limit_speed(state, sim.world.max_speed)
    # What a cap takes back is lost like a dead impact's energy, and may bring the same impact again.
    state.collapse += (path.vx != vx) | (path.vy != vy)


@inlined
def loss_for(sim: Simulation, pair: Pair, slot: int, restitution: float) -> float:
    """What the impact that has been handed out counts for one of its bodies.

    A ball turns back one of M times its mass in pi sqrt(M) elastic impacts (Galperin, 2003). Those do
    end, so each takes back most of what the wall's has added.
    """
    state, other = sim.states[slot], sim.states[pair.a + pair.b - slot]
    # A polygon's impacts on what holds it are a bite apart, which is too far for them to add up.
    if other.jam != FREE and pair.held and pair.own != POINT:
        return 2.0 * COLLAPSE_LOSS
    # A jammed body does not get away, whatever velocity it is given, nor does one that is buried.
    if other.jam != FREE or (sim.agenda.delay == 0.0 and pair.gap < -OVERLAP * state.size):
        return 1.0
    if restitution < 1.0 or other.mode <= KINEMATIC or sim.agenda.delay == 0.0:
        return max(1.0 - restitution * restitution, LEAST_COLLAPSE_LOSS)
    share = min(SQUEEZE_ALLOWANCE * math.sqrt(other.inverse_mass / state.inverse_mass), 1.0)
    return LEAST_COLLAPSE_LOSS * (2.0 * share - 1.0)


@inlined
def count_towards_collapse(state: BodyState, loss: float, now: float) -> None:
    """Count an impact against a body, and jam it if its impacts seem endless."""
    moved = length(state.path.x - state.collapse_x, state.path.y - state.collapse_y)
    if state.jam == FREE and (moved > SLOP * state.size or now - state.collapse_since > TICK):
        state.collapse, state.collapse_since = 0.0, now
    state.collapse_x, state.collapse_y = state.path.x, state.path.y
    state.collapse = max(state.collapse + (loss if state.jam == FREE else 0.0), 0.0)
    if state.collapse > COLLAPSE_LOSS and state.jam == FREE:
        state.jam, state.carried_x, state.carried_y, state.collapse = JAMMED, 0.0, 0.0, COLLAPSE_LOSS


@helper
def carry_on(sim: Simulation, pair: Pair, slot: int) -> None:
    """After an impact, put one of the pair on a segment for the rest of the tick."""
    state, other = sim.states[slot], sim.states[pair.b if slot == pair.a else pair.a]
    enter_solver(sim, slot)
    if state.jam != FREE:
        _give_way(sim, pair, state, other)
        coast(sim, slot)
    elif not state.noncircular:
        outrun_turning(sim, pair)


@helper
def coast(sim: Simulation, slot: int) -> None:
    """Put a body, whose path starts now, on a segment for the rest of the tick."""
    state, path = sim.states[slot], sim.states[slot].path
    enter_solver(sim, slot)
    if state.jam != FREE:
        # It keeps its velocity for the next tick's solver, and until then goes where it must.
        state.correction_x, state.correction_y = state.carried_x - path.vx, state.carried_y - path.vy
        path.vx, path.vy = state.carried_x, state.carried_y
        if state.noncircular or state.first_joint:
            rides = state.jam == CARRIED and state.carrier != NONE and state.inverse_moment > 0.0
            spin = sim.states[state.carrier].path.spin if rides else 0.0
            state.correction_spin, path.spin = spin - path.spin, spin


@helper
def _give_way(sim: Simulation, pair: Pair, state: BodyState, other: BodyState) -> None:
    """Choose the motion of a jammed body that has met another."""
    state.collapse += other.mode <= KINEMATIC
    if state.jam == CRUSHED or (state.jam == CARRIED and state.collapse > CRUSHING_COUNT):
        state.jam, state.carried_x, state.carried_y = CRUSHED, 0.0, 0.0
        state.path.vx = state.path.vy = state.path.spin = 0.0
    elif other.mode == KINEMATIC:
        _ride(sim, state, pair.b)
    elif other.jam == CARRIED and state.jam == JAMMED:
        state.jam, state.carrier, state.collapse = CARRIED, NONE, COLLAPSE_LOSS
        state.carried_x, state.carried_y = other.carried_x, other.carried_y
    elif other.mode == STATIC:
        into = min(pair.nx * state.carried_x + pair.ny * state.carried_y, 0.0)
        state.carried_x, state.carried_y = state.carried_x - into * pair.nx, state.carried_y - into * pair.ny
        state.carrier = NONE


@helper
def _ride(sim: Simulation, state: BodyState, carrier: int) -> None:
    """Aim a body at where it would be at the end of the tick if it were part of a kinematic one."""
    x, y, vx, vy = motion_now(sim.states[carrier], sim.world.time)
    spin = sim.states[carrier].path.spin
    # The chord of an arc is its tangent turned by half the angle, and shorter by sin(half) / half.
    half = 0.5 * spin * state.path.span
    cos, sin = cos_sin(half)
    rate = spin * sin / half if half != 0.0 else spin
    ux, uy = turned(y - state.path.y, state.path.x - x, cos, sin)
    state.jam, state.carrier, state.carried_x, state.carried_y = (
        CARRIED,
        carrier,
        vx + rate * ux,
        vy + rate * uy,
    )


@helper
def outrun_turning(sim: Simulation, pair: Pair) -> None:
    """Tilt a body's segment so that a turning surface, which curves towards it, stays behind it."""
    body, shape = sim.states[pair.a], sim.states[pair.b]
    if shape.mode != KINEMATIC or shape.path.spin == 0.0:
        return
    path, approach = body.path, update_manifold(sim, pair)
    x, y, vx, vy = motion_now(shape, sim.world.time)
    arm, speed = length(path.x - x, path.y - y), length(path.vx - vx, path.vy - vy)
    jerk = turning_jerk(shape.path.spin, arm, speed, 0.0, path.span)
    short = approach + 0.5 * path.span * (jerk * path.span - min(pair.frame_acceleration, 0.0))
    if short > 0.0:
        path.vx, path.vy = path.vx + short * pair.nx, path.vy + short * pair.ny
        body.correction_x, body.correction_y = (
            body.correction_x + short * pair.nx,
            body.correction_y + short * pair.ny,
        )
