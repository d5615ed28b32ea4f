"""The colliders of all shapes but balls, and their bounds in the broad phase."""

from carom.engine.core.kernel import helper, kernel
from carom.engine.core.records import NONE, Table
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.geometry.convex import (
    POINT,
    ConvexPart,
    bounds_of,
    link_collider,
    place,
    reach_of,
    unlink_collider,
)
from carom.engine.geometry.grid import insert, remove, search
from carom.engine.motion.path import pose_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.kinematic_bounds import alert_bodies
from carom.engine.scene.modes import wake, wake_joined
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.residents import evict
from carom.engine.scene.tables import Scene


@kernel
def add_colliders(scene: Scene, parts: Table[ConvexPart]) -> None:
    """Place the parts of all shapes but balls. The caller has seen to the room, and to `set_mass_data`."""
    for i in range(len(parts)):
        convex = parts[i]
        entity, index = scene.bodies[convex.slot], new_collider(scene)
        slot, collider = entity.owner & SLOT_MASK if entity.owner else convex.slot + 0, scene.colliders[index]
        state, compound = scene.states[slot], scene.compounds[slot]
        if state.noncircular:
            x, y = entity.offset_x - compound.centre_x, entity.offset_y - compound.centre_y
            place(collider, convex, x, y, entity.offset_angle)
            collider.extent = reach_of(collider)
            state.extent = max(state.extent, collider.extent)
        elif state.mode == KINEMATIC:
            place(collider, convex, entity.offset_x, entity.offset_y, entity.offset_angle)
        else:
            place(collider, convex, entity.x, entity.y, entity.angle)
        collider.entity, collider.id = convex.slot, entity.id
        attach_collider(scene, index, slot)
        if not collider.moves:
            alert_bodies(scene, index)


@helper
def new_collider(scene: Scene) -> int:
    index = scene.counts.free_collider
    if index:
        scene.counts.free_collider = scene.colliders[index].next
    else:
        scene.counts.colliders_made += 1
        index = scene.counts.colliders_made
    scene.counts.colliders += 1
    return index


@helper
def attach_collider(scene: Scene, index: int, slot: int) -> None:
    """Give a new collider to its owner. A moving one gets its bounds with its next event."""
    collider, entry, owner = scene.colliders[index], scene.collider_grid.entries[index], scene.states[slot]
    collider.slot, collider.moves = slot, owner.mode == KINEMATIC or owner.noncircular
    link_collider(scene.colliders, index, owner.first_collider)
    owner.first_collider = index
    entry.member, entry.mask = scene.bodies[collider.entity].member, scene.bodies[collider.entity].mask
    entry.aloof = not collider.moves
    if not collider.moves:
        entry.left, entry.bottom, entry.right, entry.top = bounds_of(collider, 0.0)
        insert(scene.collider_grid, index)


@helper
def drop_colliders(scene: Scene, slot: int) -> None:
    while scene.states[slot].first_collider != POINT:
        drop_collider(scene, scene.states[slot].first_collider)


@helper
def drop_collider(scene: Scene, index: int) -> None:
    collider, owner = scene.colliders[index], scene.states[scene.colliders[index].slot]
    remove(scene.collider_grid, index)
    owner.first_collider = unlink_collider(scene.colliders, index, owner.first_collider)
    collider.slot, collider.next = NONE, scene.counts.free_collider
    scene.counts.free_collider = index
    scene.counts.colliders -= 1


@helper
def find_collider(scene: Scene, slot: int, part: int, guess: int, near: int) -> int:
    """The collider of one part of a shape: POINT for the part NONE, and NONE if there is no such part.

    It may well have the index `guess`, or lie next to the body in the slot `near`.
    """
    if part == NONE:
        return POINT
    index = scene.states[slot].first_collider
    way = scene.colliders[index].part - part
    # The parts of a long chain mostly lie in a row.
    for likely in (guess + 0, index - way, index + way):
        is_made = 0 < likely <= scene.counts.colliders_made
        if is_made and scene.colliders[likely].slot == slot and scene.colliders[likely].part == part:
            return likely
    if scene.states[slot].mode == STATIC and scene.colliders[index].next != POINT:
        state, bounds = scene.states[near], scene.scratch.bounds
        (x, y, _), reach = pose_at(state.path, scene.world.time), 2.0 * reach_of_body(state)
        bounds.left, bounds.right, bounds.bottom, bounds.top = x - reach, x + reach, y - reach, y + reach
        bounds.member, bounds.mask = -1, -1
        for i in range(search(scene.collider_grid, bounds, scene.found, 0)):
            if scene.colliders[scene.found[i]].slot == slot and scene.colliders[scene.found[i]].part == part:
                return scene.found[i]
    while index != POINT and scene.colliders[index].part != part:
        index = scene.colliders[index].next
    return NONE if index == POINT else index


@helper
def wake_load(scene: Scene, slot: int) -> None:
    """Wake whatever leans on a body whose motion is about to change."""
    wake_joined(scene, slot)
    link = scene.states[slot].first_link
    while link:
        index, other, link = follow_link(scene, link)
        if scene.pairs[index].held:
            wake(scene, other)
            evict(scene, other)
            review_pair(scene, scene.pairs[index])
            scene.states[other].struck = True
