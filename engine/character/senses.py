"""What a character feels beside its ground: walls, ceilings, ladders, and being crushed."""

from carom.engine.character.footing import (
    forward_for,
    ground_of,
    is_walkable,
    normal_towards,
    partner_id,
    up_for,
)
from carom.engine.character.tolerances import OVERHEAD
from carom.engine.core.kernel import helper
from carom.engine.ecs.body import HAS_LADDER
from carom.engine.scene.contact import pair_precedes
from carom.engine.scene.identity import entities_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.tables import Scene


@helper
def is_in_the_way(scene: Scene, pair: Pair, slot: int) -> bool:
    (nx, ny), (x, y) = normal_towards(pair, slot), forward_for(scene, slot)
    return scene.bodies[slot].walk * (nx * x + ny * y) < 0.0


@helper
def is_overhead(scene: Scene, pair: Pair, slot: int) -> bool:
    (nx, ny), (x, y) = normal_towards(pair, slot), up_for(scene, slot)
    return nx * x + ny * y < -OVERHEAD


@helper
def feel_impact(scene: Scene, pair: Pair, slot: int) -> None:
    """Note a wall or a ceiling that a character has struck. Either ends a dash."""
    footing = scene.bodies[slot].footing
    if is_overhead(scene, pair, slot):
        footing.ceiling, footing.bumped, footing.dash_until = (
            partner_id(scene, pair, slot),
            scene.world.time,
            0.0,
        )
    elif not is_walkable(scene, pair, slot):
        footing.wall, footing.dash_until = partner_id(scene, pair, slot), 0.0


@helper
def ladder_of(scene: Scene, slot: int) -> int:
    """The first of a character's pairs by which it overlaps a ladder, or 0."""
    found, link = 0, scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        pair = scene.pairs[index]
        is_ladder = pair.inside and scene.bodies[entities_of(scene, pair)[1]].has & HAS_LADDER != 0
        if is_ladder and (found == 0 or pair_precedes(scene, pair, scene.pairs[found])):
            found = index
    return found


@helper
def publish_footing(scene: Scene, slot: int) -> None:
    body, footing, ladder = scene.bodies[slot], scene.bodies[slot].footing, ladder_of(scene, slot)
    body.ground, footing.nx, footing.ny = ground_of(scene, slot)
    footing.ladder = partner_id(scene, scene.pairs[ladder], slot) if ladder else 0
    footing.up_x, footing.up_y = up_for(scene, slot) if scene.states[slot].medium.has_gravity else (0.0, 0.0)


@helper
def is_still_crushed(scene: Scene, slot: int) -> bool:
    link = scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        if (
            scene.pairs[index].inside
            and partner_id(scene, scene.pairs[index], slot) == scene.bodies[slot].footing.crusher
        ):
            return True
    return False
