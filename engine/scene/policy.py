"""The points at which a system decides what path a free body takes, and when the ticks fall.

Each function here does what `ExactSystem` needs, and another system overrides it for its own bundle.
"""

import math

from carom.engine.core.kernel import inlined, virtual
from carom.engine.scene.body_tables import BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import TICK


@virtual
def adapt_arc(scene: Scene, state: BodyState) -> None:
    """Turn the true arc, which has just been laid for a free body, into the system's."""


@virtual
def body_velocity(scene: Scene, state: BodyState, vx: float, vy: float) -> tuple[float, float]:
    """A body's velocity when that of its path is (vx, vy)."""
    return uncorrected(state, vx, vy)


@virtual
def arc_lead(scene: Scene) -> float:
    """By how many seconds the velocity of an arc without drag is ahead of its body's."""
    return 0.0


@inlined
def uncorrected(state: BodyState, vx: float, vy: float) -> tuple[float, float]:
    return vx - state.correction_x, vy - state.correction_y


@virtual
def has_soft_contacts(scene: Scene) -> bool:
    """Whether the system has contacts of its own, for bodies that do not need the solver."""
    return False


@virtual
def spring_of(scene: Scene, pair: Pair) -> tuple[float, float, float, bool]:
    """The soft row of a pair in the solver, or zeros for a rigid one.

    That is its stiffness, its damping, the depth at which it bottoms out, and whether its damper may pull.
    """
    return 0.0, 0.0, 0.0, False


@inlined
def give_of(scene: Scene, pair: Pair) -> float:
    """How deep a pair may sink before it is rigid."""
    return spring_of(scene, pair)[2]


@virtual
def yields(scene: Scene, pair: Pair) -> bool:
    """Whether a pair's spring is slow enough for the ticks to follow its bounce, so that it has no impact."""
    return False


@virtual
def tick_length(scene: Scene) -> float:
    """The length of a tick, the same whether or not some island keeps the clock going."""
    return TICK


@virtual
def catch_up_tick(scene: Scene) -> None:
    """Make the present tick that in which now lies. The ticks pause while the solver has no bodies."""
    clock, now = scene.clock, scene.world.time
    if now > clock.tick_end:
        number = math.ceil(now / TICK)
        clock.tick_start, clock.tick_end = (number - 1) * TICK, max(number * TICK, now)
