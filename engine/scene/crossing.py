"""Impacts that push nothing: sensors, one-way shapes from their open side, and the ends of overlaps."""

from carom.engine.core.elementary import cos_sin
from carom.engine.core.kernel import helper
from carom.engine.ecs.log import ENTRY, EXIT
from carom.engine.geometry.axes import THEIR_FACE
from carom.engine.geometry.convex import is_one_way
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.contact import angle_now, in_reach, update_manifold
from carom.engine.scene.modes import path_changed
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.policy import tick_length
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.report import other_parts, report
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import ONE_WAY_CORNER, ONE_WAY_FACE, OVERLAP, SLOP
from carom.engine.scene.touches import separate


@helper
def is_solid(scene: Scene, pair: Pair) -> bool:
    """Whether a measured pair that is about to touch will push."""
    if pair.sensor or pair.inside:
        return False
    body, collider = scene.states[pair.a], scene.colliders[pair.collider]
    one_way = is_one_way(collider)
    if pair.held or not (one_way or body.has_crossed):
        return True
    link = body.first_link
    while link:
        index, other, link = follow_link(scene, link)
        # Half way through, a body must not catch on the next part, or on the corner of the next tile.
        crossing = scene.pairs[index].inside and not scene.pairs[index].sensor
        is_same = other == pair.b and scene.colliders[scene.pairs[index].collider].id == collider.id
        if crossing and (is_same or (one_way and pair.feature != THEIR_FACE)):
            return False
    if not one_way:
        return True
    # What touched it before a change of shape has cleared it.
    cleared = pair.gap > -landing_depth(scene, pair) or pair.reported or not scene.clock.continuous
    return cleared and faces_solid_side(scene, pair)


@helper
def landing_depth(scene: Scene, pair: Pair) -> float:
    """How deep a body may be in a one-way collider, and still lie on it.

    Whatever comes from another side is `inside`. So a body that was not put there has sunk in from above.
    """
    body = scene.states[pair.a]
    return OVERLAP * body.size + body.sunk if is_newly_placed(scene, pair) else body.size


@helper
def is_newly_placed(scene: Scene, pair: Pair) -> bool:
    """Whether one of a pair has been put where it is so lately that no tick need have seen it yet."""
    a, b = scene.states[pair.a], scene.states[pair.b]
    placed = max(a.placed, b.path.t0 if b.mode == STATIC else b.placed)
    return scene.world.time - placed <= 2.0 * tick_length(scene)


@helper
def faces_solid_side(scene: Scene, pair: Pair) -> bool:
    """For a measured pair with a one-way collider."""
    collider = scene.colliders[pair.collider]
    cos, sin = cos_sin(angle_now(scene.states[pair.b], collider, scene.world.time))
    along, across = (
        pair.nx * collider.way_x + pair.ny * collider.way_y,
        pair.ny * collider.way_x - pair.nx * collider.way_y,
    )
    return along * cos + across * sin > (ONE_WAY_FACE if pair.feature == THEIR_FACE else ONE_WAY_CORNER)


@helper
def try_to_enter(scene: Scene, pair: Pair) -> bool:
    """Let a pair that meets start to overlap, unless it is solid; tell whether it was dealt with."""
    collider = scene.colliders[pair.collider]
    if not (pair.sensor or is_one_way(collider) or scene.states[pair.a].has_crossed):
        return False
    update_manifold(scene, pair)
    if is_solid(scene, pair):
        return False
    if in_reach(scene, pair):
        pair.inside = True
        review_pair(scene, pair)  # It is searched in every tick from now on.
        if not pair.sensor:
            scene.states[pair.a].has_crossed = True
        elif not other_parts(scene, pair)[1]:
            report(scene, pair, ENTRY, 0.0, 0.0)
    _search_from_now(scene, pair, not pair.sensor)
    return True


@helper
def leave(scene: Scene, pair: Pair) -> None:
    """End a pair's overlap, or its touch."""
    update_manifold(scene, pair)
    was_crossing = pair.inside and not pair.sensor
    if pair.gap > -SLOP * smaller_size(scene.states[pair.a], scene.states[pair.b]):  # Else the search paused.
        if pair.inside and pair.sensor and not other_parts(scene, pair)[1]:
            report(scene, pair, EXIT, 0.0, 0.0)
        pair.inside = False
        separate(scene, pair)
    _search_from_now(scene, pair, was_crossing)


@helper
def _search_from_now(scene: Scene, pair: Pair, for_impacts: bool) -> None:
    """Keep later searches from finding this crossing again. The paths go on untouched."""
    for slot in (pair.a, pair.b):
        state = scene.states[slot]
        if state.mode > KINEMATIC:
            state.sensed = scene.world.time
            if for_impacts:
                state.passed = max(state.passed, scene.world.time)
            path_changed(scene, slot)
