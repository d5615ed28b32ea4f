"""How a body of the solver spends the rest of a tick after an impact."""

from carom.engine.constraints.tables import FIRST_POINT, Simulation
from carom.engine.constraints.tolerances import (
    COLLAPSE_LOSS,
    CRUSHING_COUNT,
)
from carom.engine.core.elementary import cos_sin
from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length, turned
from carom.engine.motion.ball_search import turning_jerk
from carom.engine.scene.body_tables import (
    CARRIED,
    CRUSHED,
    FREE,
    JAMMED,
    KINEMATIC,
    STATIC,
    STEPPED,
    BodyState,
)
from carom.engine.scene.contact import (
    motion_now,
    update_manifold,
)
from carom.engine.scene.modes import enter_solver
from carom.engine.scene.pair_tables import Pair


@helper
def carry_on(sim: Simulation, pair: Pair, slot: int) -> None:
    """After an impact, put one of the pair on a segment for the rest of the tick."""
    state, other = sim.states[slot], sim.states[pair.b if slot == pair.a else pair.a]
    enter_solver(sim, slot)
    if state.jam != FREE:
        _give_way(sim, pair, state, other)
        coast(sim, slot)
    elif not state.noncircular:
        _outrun_turning(sim, pair)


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
def outrun_turning_walls(sim: Simulation) -> None:
    """For the members of an impact's island, unless that could lead one into something static."""
    island = sim.island
    for i in range(island.extent.count):
        if island.rows[i].is_static:
            return
    for i in range(island.extent.count):
        if island.rows[i].role == FIRST_POINT:
            pair = sim.pairs[island.rows[i].owner]
            state = sim.states[pair.a]
            if state.mode == STEPPED and state.jam == FREE and not state.walks:
                _outrun_turning(sim, pair)


@helper
def _outrun_turning(sim: Simulation, pair: Pair) -> None:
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
