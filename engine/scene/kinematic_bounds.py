"""The fat bounds of kinematic bodies, which hold for a fixed time, and the pairs that those need."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT, bounds_of, nearest_turned
from carom.engine.geometry.grid import Proxy, insert, overlap, remove, search, search_ordinary
from carom.engine.motion.path import elapsed, pose_at, state_at
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.pairs import drop_pair, find_pair, follow_link, is_idle
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import KINEMATIC_LOOK


@helper
def renew_kinematic_bounds(scene: Scene, slot: int) -> float:
    """Box a kinematic body's colliders for some time to come, and return for how long."""
    state = scene.states[slot]
    x, y, vx, vy, angle, spin = state_at(state.path, elapsed(state.path, scene.world.time))
    index = state.first_collider
    while index != POINT:
        collider, entry = scene.colliders[index], scene.collider_grid.entries[index]
        left, bottom, right, top = bounds_of(collider, angle)
        turn = collider.extent * min(abs(spin) * KINEMATIC_LOOK, 2.0)
        remove(scene.collider_grid, index)
        entry.left, entry.right = (
            x + left + min(vx, 0.0) * KINEMATIC_LOOK,
            x + right + max(vx, 0.0) * KINEMATIC_LOOK,
        )
        entry.bottom, entry.top = (
            y + bottom + min(vy, 0.0) * KINEMATIC_LOOK,
            y + top + max(vy, 0.0) * KINEMATIC_LOOK,
        )
        entry.left, entry.right = entry.left - turn, entry.right + turn
        entry.bottom, entry.top = entry.bottom - turn, entry.top + turn
        insert(scene.collider_grid, index)
        alert_bodies(scene, index)
        index = collider.next
    if state.path.t0 == scene.world.time:
        _alert_partners(scene, slot)
    return (
        KINEMATIC_LOOK
        if state.first_collider != POINT and (length(vx, vy) > 0.0 or spin != 0.0)
        else math.inf
    )


@inlined
def proxy_of(scene: Scene, slot: int, collider: int) -> Proxy:
    """The fat bounds of one side of a pair: a ball's, or a collider's."""
    return scene.ball_grid.entries[slot] if collider == POINT else scene.collider_grid.entries[collider]


@inlined
def is_out_of_reach(scene: Scene, bounds: Proxy, index: int) -> bool:
    """Whether a collider is a turning kinematic one that stays clear of some bounds until it renews its own.

    Those of a drum's wall or a windmill's sail are mostly empty.
    """
    collider = scene.colliders[index]
    if not collider.moves or scene.states[collider.slot].mode != KINEMATIC:
        return False
    return scene.states[collider.slot].path.spin != 0.0 and _clearance(scene, bounds, index) > 0.0


@helper
def _clearance(scene: Scene, bounds: Proxy, index: int) -> float:
    collider, path = scene.colliders[index], scene.states[scene.colliders[index].slot].path
    x, y, angle = pose_at(path, scene.world.time)
    x, y = 0.5 * (bounds.left + bounds.right) - x, 0.5 * (bounds.bottom + bounds.top) - y
    travel = (length(path.vx, path.vy) + abs(path.spin) * collider.extent) * KINEMATIC_LOOK
    reach = collider.radius + travel + 0.5 * length(bounds.right - bounds.left, bounds.top - bounds.bottom)
    return nearest_turned(collider, angle, x, y)[0] - reach


@helper
def alert_bodies(scene: Scene, index: int) -> None:
    """Have the dynamic bodies near a new or moved collider look for their pairs, unless they have one."""
    bounds, owner = scene.collider_grid.entries[index], scene.colliders[index].slot
    balls = search(scene.ball_grid, bounds, scene.found, 0)
    count = (
        search_ordinary(scene.collider_grid, bounds, scene.found, balls)
        if scene.counts.noncircular
        else balls
    )
    scene.clock.work += 1 + count
    for near in range(count):
        own = POINT if near < balls else scene.found[near] + 0
        slot = scene.found[near] if near < balls else scene.colliders[own].slot
        theirs = proxy_of(scene, slot, own)
        is_far = scene.states[slot].mode <= KINEMATIC or is_out_of_reach(scene, theirs, index)
        if not (is_far or find_pair(scene, slot, own, owner, index)):
            scene.states[slot].has_bounds = False
            ask_for_event(scene, slot)


@helper
def _alert_partners(scene: Scene, slot: int) -> None:
    """Have those that are paired with a kinematic body look for impacts on its new path, if they are near."""
    link = scene.states[slot].first_link
    while link:
        index, other, link = follow_link(scene, link)
        pair = scene.pairs[index]
        theirs = proxy_of(scene, other, pair.own)
        if is_idle(pair) and not overlap(theirs, scene.collider_grid.entries[pair.collider]):
            drop_pair(scene, index)
        else:
            ask_for_event(scene, other)
