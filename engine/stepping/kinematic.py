"""Starts and stops the steady motion of kinematic bodies, and tells what they carry."""

import math

from carom.engine.character.footing import carry_riders
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.ecs.body import HAS_PARTS, HAS_PLACE, Body
from carom.engine.motion.path import restart, straighten
from carom.engine.scene.body_tables import KINEMATIC, OPEN, STATIC, STOPS, BodyState
from carom.engine.scene.colliders import wake_load
from carom.engine.scene.modes import join_moving, path_changed
from carom.engine.scene.zones import has_places
from carom.engine.stepping.places import follow_places


@helper
def arrive(sim: Simulation, slot: int) -> None:
    """Stop a kinematic body on the goal of its `move_to`."""
    body, state = sim.bodies[slot], sim.states[slot]
    wake_load(sim, slot)
    path = state.path
    restart(path, path.span, sim.world.time)
    path.x, path.y, path.angle = body.goal_x, body.goal_y, body.goal_angle
    path.vx = path.vy = path.spin = body.arrival = 0.0
    state.finish = OPEN
    path_changed(sim, slot)
    if sim.counts.noncircular:
        carry_riders(sim, slot)
    if has_places(sim) and body.has & (HAS_PLACE | HAS_PARTS):
        follow_places(sim)


@helper
def start_kinematic(sim: Simulation, slot: int) -> None:
    """Put a kinematic body on a path from the state in its columns."""
    body, state, now = sim.bodies[slot], sim.states[slot], sim.world.time
    if state.mode == STATIC:
        state.mode, state.exact = KINEMATIC, True
        join_moving(sim, slot)
    wake_load(sim, slot)
    read_motion(state, body, now)
    straighten(state.path, max(body.arrival - now, 0.0) if body.arrival > 0.0 else math.inf)
    state.finish = STOPS if body.arrival > 0.0 else OPEN
    path_changed(sim, slot)
    if sim.counts.noncircular:
        carry_riders(sim, slot)


@helper
def read_motion(state: BodyState, body: Body, now: float) -> None:
    path = state.path
    path.t0, path.x, path.y, path.vx, path.vy = now, body.x, body.y, body.vx, body.vy
    path.angle, path.spin = body.angle, body.spin
    path.bend_x = path.bend_y = path.bend_spin = state.correction_x = state.correction_y = (
        state.correction_spin
    ) = 0.0
    state.lift_x, state.lift_y = body.lift_x, body.lift_y
