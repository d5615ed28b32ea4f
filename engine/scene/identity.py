"""Whose shapes a pair joins: those of its bodies, or of parts of them."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.geometry.convex import POINT
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tables import Scene


@inlined
def entities_of(scene: Scene, pair: Pair) -> tuple[int, int]:
    """Their slots."""
    return (
        pair.a if pair.own == POINT else scene.colliders[pair.own].entity,
        pair.b if pair.collider == POINT else scene.colliders[pair.collider].entity,
    )


@inlined
def ids_of(scene: Scene, pair: Pair) -> tuple[int, int]:
    return (
        scene.states[pair.a].id if pair.own == POINT else scene.colliders[pair.own].id,
        scene.states[pair.b].id if pair.collider == POINT else scene.colliders[pair.collider].id,
    )


@helper
def are_of_same_entities(scene: Scene, p: Pair, q: Pair) -> bool:
    return p.a == q.a and p.b == q.b and ids_of(scene, p) == ids_of(scene, q)
