"""Whether a pair rebounds: its restitution, and the speed below which it only leans."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.scene.body_tables import FLYING, KINEMATIC, BodyState
from carom.engine.scene.contact import pressing, reduced_mass
from carom.engine.scene.identity import entities_of
from carom.engine.scene.materials import pair_restitution
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import tick_length
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import SLOP


@helper
def restitution_threshold(scene: Scene, pair: Pair) -> float:
    """The speed that the force on a measured pair would take away within a tick.

    Anything slower is part of a lasting contact. Where nothing presses, the slowest ball bounces. Deep in
    a heap, where both are pressed from all sides, a rebound would be taken away as quickly.
    """
    a, b, h = scene.states[pair.a], scene.states[pair.b], tick_length(scene)
    load = 0.0 if a.mode == FLYING else scene.solver.loads[pair.a + 1]
    if load > 0.0:
        load = min(load, scene.solver.loads[pair.b + 1]) if b.mode > KINEMATIC else load * a.in_heap
    speed = max(pressing(pair, a, b), load) * h
    if pair.force > 0.0:
        speed = max(speed, min(pair.force * h / reduced_mass(a, b), SLOP * smaller_size(a, b) / h))
    return speed


@inlined
def restitution_between(scene: Scene, pair: Pair) -> float:
    mass = reduced_mass(scene.states[pair.a], scene.states[pair.b])
    ours, theirs = entities_of(scene, pair)
    return pair_restitution(scene.bodies[ours], scene.bodies[theirs], mass)


@helper
def waits_for_tick(pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether two bodies may sink into each other until then, since no impact has kept them apart."""
    return pair.held and (a.is_crushed if b.mode == KINEMATIC else a.gives_way and b.gives_way)
