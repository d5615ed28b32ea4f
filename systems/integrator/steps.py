"""Lists the bodies in free flight, and makes an integrator's steps their paths."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import kernel
from carom.engine.core.records import Record, Table
from carom.engine.motion.caps import cap_step
from carom.engine.motion.forces import Forces
from carom.engine.motion.path import elapsed, fit_step, state_at
from carom.engine.scene.body_tables import CARRIES_ON, FLYING
from carom.engine.scene.modes import bring_to_now, limit_speed, path_changed
from carom.engine.scene.tolerances import ARC_TURN


class FreeBody(Record):
    """A free body's centre of mass: first where it is, and then where its step ends."""

    id: int
    slot: int
    x: float
    y: float
    vx: float
    vy: float
    forces: Forces


@kernel
def list_free_bodies(sim: Simulation, free: Table[FreeBody], h: float) -> int:
    """Fill a table, which has a row for each moving body, with those in free flight; return how many.

    Dry drag is a contact with a table, which can hold a body still, so it stays with the engine. So do
    a non-circular body that turns further in one step than a search can follow, and one under a PointGravity.
    """
    count = 0
    for i in range(sim.counts.moving):
        state, body = sim.states[sim.moving[i]], free[count]
        whirls = state.noncircular and abs(state.path.spin) * h > ARC_TURN
        is_plain = state.forces.dry + state.forces.spin_dry == 0.0 and not (whirls or state.medium.is_pulled)
        if state.mode == FLYING and is_plain:
            body.id, body.slot, body.forces = state.id, sim.moving[i], state.forces
            body.x, body.y, body.vx, body.vy, _, _ = state_at(state.path, elapsed(state.path, sim.world.time))
            count += 1
    return count


@kernel
def set_steps(sim: Simulation, free: Table[FreeBody], h: float) -> None:
    """Put each body on a curve that reaches the position and the velocity in its row after `h` seconds."""
    for i in range(len(free)):
        body = free[i]
        state = sim.states[body.slot]
        path = state.path
        bring_to_now(sim, body.slot)
        limit_speed(state, sim.world.max_speed)
        fit_step(path, h, body.x - path.x, body.y - path.y, body.vx, body.vy)
        cap_step(path, state.caps)
        path.span = h
        state.finish, state.exact = CARRIES_ON, False
        path_changed(sim, body.slot)
