"""The fat bounds of the colliders of dynamic bodies other than balls."""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT, bounds_of
from carom.engine.geometry.grid import insert, remove, search
from carom.engine.motion.path import elapsed, state_at, turn_at
from carom.engine.scene.ball_bounds import renew_pairs, time_in_bounds
from carom.engine.scene.borrowing import borrow_near
from carom.engine.scene.neighbours import forget_neighbours
from carom.engine.scene.speculation import berth_of
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import (
    BOUNDS_MARGIN,
    BOUNDS_SPREAD,
    CLEARANCE,
    COLLIDER_REACH,
    LONE_REACH,
    LONG_LOOK,
    MOST_LONE_REACH,
    SHORT_LOOK,
    TICK,
)


@helper
def time_in_collider_bounds(scene: Scene, slot: int) -> float:
    """For how long a body's colliders are sure to stay in their bounds; negative if one may be outside."""
    state, compound, now = scene.states[slot], scene.compounds[slot], scene.world.time
    path = state.path
    angle, spin = turn_at(path, elapsed(path, now))
    left = compound.bounds_turn - abs(angle - compound.bounds_angle)
    if left < 0.0:
        return -1.0
    spin = abs(spin) + (abs(path.spin_a) * path.span if path.spin_a != 0.0 else 0.0)
    stay = time_in_bounds(state, scene.ball_grid.entries[slot], now)
    return min(stay, left / spin) if spin > 0.0 else stay


@helper
def renew_collider_bounds(scene: Scene, slot: int) -> bool:
    """Give a body's colliders new bounds and pairs. False if those do not fit, and this must be done again.

    They hold while the angle stays in a range, and the centre in bounds of its own, outside the grid.
    """
    state, compound, bounds, home = (
        scene.states[slot],
        scene.compounds[slot],
        scene.scratch.bounds,
        scene.ball_grid.entries[slot],
    )
    x, y, vx, vy, angle, spin = state_at(state.path, elapsed(state.path, scene.world.time))
    speed = length(vx, vy)
    ahead = max(max(state.reach, COLLIDER_REACH * state.extent) / speed, TICK / 8.0)
    ahead = min(ahead, LONG_LOOK if state.reach > LONE_REACH * state.extent else SHORT_LOOK)
    margin = max(BOUNDS_MARGIN * state.size, BOUNDS_SPREAD * speed * ahead)
    margin += GAP_ROUNDING * (abs(x) + abs(y) + speed * scene.world.time)
    home.left, home.right = x + min(vx * ahead, 0.0) - margin, x + max(vx * ahead, 0.0) + margin
    home.bottom, home.top = y + min(vy * ahead, 0.0) - margin, y + max(vy * ahead, 0.0) + margin
    may_turn = state.inverse_moment > 0.0 or spin != 0.0  # A segment keeps its spin until the tick ends.
    turn = margin / state.extent + abs(spin) * ahead if may_turn else 0.0
    compound.bounds_angle, compound.bounds_turn, state.has_bounds = (
        angle,
        turn if turn < 1.0 else math.inf,
        False,
    )
    # A character feels for steps, up and down, and round corners.
    body = scene.bodies[slot]
    reach = CLEARANCE * berth_of(state) + (2.0 * body.step + body.corner + state.size if state.walks else 0.0)
    forget_neighbours(scene, slot)
    # If its colliders find nothing, the next bounds reach further.
    state.reach = min(max(LONE_REACH * state.extent, 2.0 * speed * ahead), MOST_LONE_REACH * state.extent)
    index = state.first_collider
    while index != POINT:
        collider = scene.colliders[index]
        entity = scene.bodies[collider.entity]
        bounds.member, bounds.mask, bounds.aloof = entity.member, entity.mask, False
        left, bottom, right, top = bounds_of(collider, angle)
        extent, swept = collider.extent, collider.extent * compound.bounds_turn
        bounds.left = home.left + max(left - swept, -extent) - reach
        bounds.right = home.right + min(right + swept, extent) + reach
        bounds.bottom = home.bottom + max(bottom - swept, -extent) - reach
        bounds.top = home.top + min(top + swept, extent) + reach
        if not _renew_collider(scene, slot, index):
            return False
        index = collider.next
    state.has_bounds = True
    return True


@helper
def _renew_collider(scene: Scene, slot: int, own: int) -> bool:
    """Give a collider the scratch bounds, keep its pairs that still overlap, and add those that are new."""
    clock, bounds = scene.clock, scene.scratch.bounds
    if scene.loans.borrows and not borrow_near(scene, bounds):
        return False
    balls = search(scene.ball_grid, bounds, scene.found, 0)
    count = search(scene.collider_grid, bounds, scene.found, balls)
    clock.work += 1 + count
    scene.counts.pairs_wanted = scene.counts.pairs + count
    if scene.counts.pairs_wanted >= len(scene.pairs):
        return False
    if count > 1:
        scene.states[slot].reach = 0.0
    remove(scene.collider_grid, own)
    scene.collider_grid.entries[own] = bounds
    insert(scene.collider_grid, own)
    renew_pairs(scene, slot, own, balls, count)
    return True
