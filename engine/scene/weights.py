"""What a body usually weighs, and whether its forces go far beyond that."""

from carom.engine.core.kernel import inlined
from carom.engine.core.vectors import length
from carom.engine.ecs.state import Globals
from carom.engine.scene.body_tables import BodyState
from carom.engine.scene.tolerances import PROPELLED, USUAL_ACCELERATION


@inlined
def usual_acceleration(world: Globals, state: BodyState) -> float:
    return max(length(world.gravity_x, world.gravity_y), USUAL_ACCELERATION * state.size)


@inlined
def is_propelled(world: Globals, state: BodyState) -> bool:
    ax, ay, most = state.forces.ax, state.forces.ay, PROPELLED * usual_acceleration(world, state)
    return ax * ax + ay * ay > most * most
