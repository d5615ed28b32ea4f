"""Keeps the colliders of a spatial index where the columns say that their entities are."""

import math

from carom.engine.core.kernel import helper, kernel
from carom.engine.core.records import Index, Table
from carom.engine.ecs.body import HAS_SHAPE, MOVES
from carom.engine.geometry.convex import ConvexPart, bounds_of, link_collider, place, unlink_collider
from carom.engine.geometry.grid import insert, remove
from carom.engine.geometry.patches import Patch, find_outdated
from carom.engine.queries.tables import Space
from carom.engine.queries.tolerances import FLUSH

_FORM = HAS_SHAPE | MOVES
_LAYERS = 62  # As many as fit in an entry. Levels that share one cost time, and change no result.


@kernel
def follow_slots(space: Space, written: Table[Index], moved: bool) -> int:
    """Catch up with written slots, and with all moving ones if they may have `moved`.

    Returns how many of the written slots have a shape and no colliders, and so need `add_parts`.
    """
    bare = 0
    for i in range(len(written)):
        slot = written[i]
        body, owner = space.bodies[slot], space.owners[slot]
        same_shape = owner.outline == body.outline and owner.radius == body.radius
        if not (owner.id == body.id and owner.form == body.has & _FORM and same_shape):
            _start_afresh(space, slot)
        _follow(space, slot)
        bare += body.has & HAS_SHAPE != 0 and owner.first_collider == 0
    if moved:
        for i in range(space.counts.moving):
            _follow(space, space.moving[i + 1])
    return bare


@kernel
def add_parts(space: Space, parts: Table[ConvexPart]) -> None:
    """Give slots the colliders of their shapes. The caller has seen to the room."""
    counts = space.counts
    for i in range(len(parts)):
        index = counts.free_collider
        if index:
            counts.free_collider = space.colliders[index].next
        else:
            counts.colliders_made += 1
            index = counts.colliders_made
        counts.colliders += 1
        owner = space.owners[parts[i].slot]
        space.parts[index] = parts[i]
        link_collider(space.colliders, index, owner.first_collider)
        owner.first_collider = index
        _put(space, index)


@kernel
def drop_tiles(space: Space, patch: Patch) -> None:
    """Take out the colliders of the tiles that an edit of a terrain has changed."""
    first = space.owners[patch.site.slot].first_collider
    for i in range(find_outdated(patch, first, space.colliders, space.grid, space.found)):
        _drop(space, patch.outdated[i])


@helper
def _drop(space: Space, index: int) -> None:
    owner, counts = space.owners[space.colliders[index].slot], space.counts
    remove(space.grid, index)
    owner.first_collider = unlink_collider(space.colliders, index, owner.first_collider)
    space.colliders[index].next, counts.free_collider = counts.free_collider, index
    counts.colliders -= 1


@helper
def _start_afresh(space: Space, slot: int) -> None:
    """Drop a slot's colliders, and note what it holds now."""
    body, owner, counts = space.bodies[slot], space.owners[slot], space.counts
    while owner.first_collider:
        _drop(space, owner.first_collider)
    if owner.place:
        last = space.moving[owner.place] = space.moving[counts.moving]
        space.owners[last].place = owner.place
        owner.place = 0
        counts.moving -= 1
    if body.has & MOVES and body.has & HAS_SHAPE:
        counts.moving += 1
        owner.place = counts.moving
        space.moving[owner.place] = slot
    owner.id, owner.form, owner.outline, owner.radius = (
        body.id,
        body.has & _FORM,
        body.outline,
        body.radius,
    )


@helper
def _follow(space: Space, slot: int) -> None:
    body, owner = space.bodies[slot], space.owners[slot]
    if owner.x != body.x or owner.y != body.y or owner.angle != body.angle:
        owner.x, owner.y, owner.angle = body.x, body.y, body.angle
        index = owner.first_collider
        while index:
            _put(space, index)
            index = space.colliders[index].next


@helper
def _put(space: Space, index: int) -> None:
    """Place a collider where its owner is, and enter its bounds in the grid."""
    collider, convex, entry = space.colliders[index], space.parts[index], space.grid.entries[index]
    owner = space.owners[convex.slot]
    place(collider, convex, owner.x, owner.y, owner.angle)
    left, bottom, right, top = bounds_of(collider, 0.0)
    pad = 2.0 * FLUSH * collider.extent
    remove(space.grid, index)
    entry.left, entry.bottom, entry.right, entry.top = left - pad, bottom - pad, right + pad, top + pad
    size = max(entry.right - entry.left, entry.top - entry.bottom)
    entry.member, entry.mask = 1 << math.frexp(size)[1] % _LAYERS, -1
    insert(space.grid, index)
