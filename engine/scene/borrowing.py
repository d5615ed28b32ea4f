"""A prediction's scratch scene takes from the real one only what its bodies come near."""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_SENSOR
from carom.engine.geometry.axes import put
from carom.engine.geometry.convex import POINT, Collider
from carom.engine.geometry.grid import Proxy, search
from carom.engine.motion.path import Path, pose_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.colliders import attach_collider, new_collider
from carom.engine.scene.tables import Scene


@helper
def borrow_near(scene: Scene, bounds: Proxy) -> bool:
    """Copy the real colliders within some bounds, and the balls if they stand still. False without room."""
    lender = scene.lender
    colliders = search(lender.collider_grid, bounds, lender.found, 0)
    count = search(lender.ball_grid, bounds, lender.found, colliders) if scene.loans.freezes else colliders
    if not has_room_to_borrow(scene, count):
        return False
    for place in range(count):
        if place < colliders:
            borrow_collider(scene, lender.found[place])
        else:
            freeze(scene, lender.found[place])
    return True


@helper
def has_room_to_borrow(scene: Scene, count: int) -> bool:
    """For some colliders, each of which may bring a part and its body."""
    scene.loans.wanted = max(scene.loans.slots_made, scene.counts.colliders_made + 1) + 2 * count
    return scene.loans.wanted <= min(len(scene.states), len(scene.colliders))


@helper
def borrow_slot(scene: Scene, slot: int) -> int:
    """The scratch slot of a real one, which is made a static one on first use; NONE if it is left out."""
    loan = scene.lender.slot_loans[slot]
    if loan.stamp != scene.loans.stamp:
        loan.stamp, loan.copy = scene.loans.stamp, copy_slot(scene, slot)
    return loan.copy


@helper
def copy_slot(scene: Scene, slot: int) -> int:
    copy = scene.loans.slots_made
    scene.loans.slots_made += 1
    scene.bodies[copy] = scene.lender.bodies[slot]
    scene.states[copy] = scene.blank
    state = scene.states[copy]
    state.id, state.path.t0, state.path.span = (
        scene.bodies[copy].id,
        scene.lender.states[slot].path.t0,
        math.inf,
    )
    if scene.lender.states[slot].mode > KINEMATIC:
        state.path.t0 = scene.loans.borrowed_at
    return copy


@helper
def borrow_collider(scene: Scene, index: int) -> int:
    """The scratch copy of a real collider; NONE if its entity is left out."""
    loan = scene.lender.collider_loans[index]
    if loan.stamp != scene.loans.stamp:
        loan.stamp, loan.copy = scene.loans.stamp, NONE
        owner, entity = scene.lender.colliders[index].slot, scene.lender.colliders[index].entity
        real, lent = scene.lender.states[owner], is_lent(scene, owner)
        stays = not real.noncircular or (
            scene.loans.freezes and not scene.lender.bodies[entity].has & HAS_SENSOR
        )
        if (lent or stays) and min(borrow_slot(scene, owner), borrow_slot(scene, entity)) != NONE:
            loan.copy = new_collider(scene)
            scene.colliders[loan.copy] = scene.lender.colliders[index]
            if real.noncircular and not lent:
                _freeze_collider(scene, scene.colliders[loan.copy], real.path)
            scene.colliders[loan.copy].entity = borrow_slot(scene, entity)
            attach_collider(scene, loan.copy, borrow_slot(scene, owner))
    return loan.copy


@helper
def is_lent(scene: Scene, slot: int) -> bool:
    """Whether a real slot has a copy that moves."""
    loan = scene.lender.slot_loans[slot]
    return loan.stamp == scene.loans.stamp and loan.copy != NONE and scene.states[loan.copy].mode != STATIC


@helper
def _freeze_collider(scene: Scene, collider: Collider, path: Path) -> None:
    x, y, angle = pose_at(path, scene.loans.borrowed_at)
    put(collider, collider, x, y, angle)
    collider.extent += abs(x) + abs(y)


@helper
def freeze(scene: Scene, slot: int) -> None:
    """Make a real ball, unless it has been dealt with, a peg where it is now."""
    if (
        scene.lender.slot_loans[slot].stamp != scene.loans.stamp
        and not scene.lender.bodies[slot].has & HAS_SENSOR
    ):
        copy = borrow_slot(scene, slot)
        body, index = scene.bodies[copy], new_collider(scene)
        scene.colliders[index] = scene.colliders[POINT]
        collider = scene.colliders[index]
        collider.x[0], collider.y[0], collider.radius = body.x, body.y, body.radius
        collider.extent = abs(body.x) + abs(body.y) + body.radius
        collider.entity, collider.id = copy, body.id
        attach_collider(scene, index, copy)
