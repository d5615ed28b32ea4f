"""The rules by which two entities' materials make those of their pair."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.ecs.body import HAS_FRICTION, HAS_RESTITUTION, HAS_SPRING, Body
from carom.engine.motion.oscillator import restitution_of
from carom.engine.scene.identity import entities_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tables import Scene


@helper
def _product(a: Body, of_a: float, b: Body, of_b: float, bit: int) -> float:
    """Values multiply, an entity without the component has no say, and neither having it gives 0."""
    if a.has & bit:
        return of_a * of_b if b.has & bit else of_a
    return of_b


@helper
def pair_friction(scene: Scene, pair: Pair) -> tuple[float, float, float]:
    """Coulomb's coefficient, the rolling resistance, and what running surfaces add to the slip."""
    ours, theirs = entities_of(scene, pair)
    a, b = scene.bodies[ours], scene.bodies[theirs]
    friction = _product(a, a.friction, b, b.friction, HAS_FRICTION)
    return friction, max(a.rolling, b.rolling), a.surface_speed + b.surface_speed


@helper
def is_conveyed(scene: Scene, pair: Pair) -> bool:
    """Whether a running surface drags one of a pair that touches along the other."""
    friction, _, surface_speed = pair_friction(scene, pair)
    return surface_speed != 0.0 and ((friction > 0.0 and pair.touching) or pair.stands != 0)


@helper
def pair_spring(a: Body, b: Body) -> tuple[float, float]:
    """Stiffness and damping of the two springs in series; zeros if neither has one."""
    if not a.has & HAS_SPRING:
        return b.stiffness, b.damping
    if not b.has & HAS_SPRING:
        return a.stiffness, a.damping
    share_a, share_b = b.stiffness / (a.stiffness + b.stiffness), a.stiffness / (a.stiffness + b.stiffness)
    return a.stiffness * share_a, a.damping * share_a * share_a + b.damping * share_b * share_b


@inlined
def pair_restitution(a: Body, b: Body, reduced_mass: float) -> float:
    """The pair's one restitution, the same under every system."""
    if (a.has | b.has) & HAS_RESTITUTION:
        return _product(a, a.restitution, b, b.restitution, HAS_RESTITUTION)
    stiffness, damping = pair_spring(a, b)
    if stiffness == 0.0:
        return 0.0
    return restitution_of(damping / math.sqrt(4.0 * reduced_mass * stiffness), a.push_only or b.push_only)
