"""How a body of the solver spends the rest of a tick after an impact."""

from carom.engine.constraints.tables import FIRST_POINT, Simulation
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.motion.ball_search import turning_jerk
from carom.engine.scene.body_tables import KINEMATIC, STEPPED
from carom.engine.scene.contact import motion_now, update_manifold
from carom.engine.scene.modes import enter_solver
from carom.engine.scene.pair_tables import Pair


@helper
def carry_on(sim: Simulation, pair: Pair, slot: int) -> None:
    """After an impact, put one of the pair on a segment for the rest of the tick."""
    enter_solver(sim, slot)
    if not (sim.states[slot].noncircular or sim.states[slot].is_crushed):
        _outrun_turning(sim, pair)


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
            if state.mode == STEPPED and not (state.is_crushed or state.walks):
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
