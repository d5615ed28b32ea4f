"""Each ball's fat bounds in the broad phase, which are renewed when the ball leaves them."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import Proxy, insert, overlap, remove, search, search_ordinary
from carom.engine.motion.path import elapsed, follow, most_pull
from carom.engine.motion.roots import time_to_close
from carom.engine.scene.body_tables import FLYING, STEPPED, BodyState
from carom.engine.scene.borrowing import borrow_near
from carom.engine.scene.kinematic_bounds import is_out_of_reach, proxy_of
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.neighbours import clearance, forget_neighbours, list_neighbour, need_no_pair
from carom.engine.scene.pairs import add_pair, drop_pair, follow_link, is_idle, may_meet
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import (
    BOUNDS_MARGIN,
    BOUNDS_SPREAD,
    CELLS_CLEAR,
    CELLS_LOOK,
    CELLS_NEAR,
    FEW_NEIGHBOURS,
    LEAST_REACH,
    LONG_LOOK,
    MANY_NEIGHBOURS,
    SHORT_LOOK,
    WIDE_SPREAD,
)


@helper
def stays_in_bounds(state: BodyState, bounds: Proxy, dx: float, dy: float) -> bool:
    """Whether a ball is still in its bounds after a straight move from the start of its path."""
    x, y, clear = state.path.x + dx, state.path.y + dy, clearance(state)
    return (
        (bounds.left < x - clear)
        & (x + clear < bounds.right)
        & (bounds.bottom < y - clear)
        & (y + clear < bounds.top)
    )


@helper
def time_in_bounds(state: BodyState, bounds: Proxy, now: float) -> float:
    """For how long a ball is sure to stay in its bounds; negative if it is outside."""
    path = state.path
    s = elapsed(path, now)
    x, y, vx, vy = follow(path, s)
    clear = clearance(state)
    left, right = x - clear - bounds.left, bounds.right - clear - x
    below, above = y - clear - bounds.bottom, bounds.top - clear - y
    if min(min(left, right), min(below, above)) < 0.0:
        return -1.0
    ax, ay = path.ax - path.k * vx, path.ay - path.k * vy
    if (
        state.mode == STEPPED
        and not state.walks
        and stays_in_bounds(state, bounds, vx * path.span, vy * path.span)
    ):
        return math.inf
    if ax == 0.0 and ay == 0.0:  # The same, without a branch that depends on the direction.
        return min(
            math.inf, (right if vx > 0.0 else left) / abs(vx), (above if vy > 0.0 else below) / abs(vy)
        )
    return min(_time_between(left, right, vx, ax, path.k), _time_between(below, above, vy, ay, path.k))


@inlined
def _time_between(low: float, high: float, v: float, a: float, k: float) -> float:
    # Under drag the acceleration fades, so it cannot be counted on to turn the ball round.
    up, down = (max(a, 0.0), min(a, 0.0)) if k > 0.0 else (a, a)
    return min(time_to_close(low, v, down), time_to_close(high, -v, -up))


@inlined
def chord_until(state: BodyState, now: float, until: float) -> tuple[float, float, float, float, float]:
    """The middle of the line between two places of a ball, half that line, and its reach from it."""
    path, seconds = state.path, until - now
    x, y, vx, vy = follow(path, elapsed(path, now))
    last_x, last_y, _, _ = follow(path, elapsed(path, until))
    bow = 0.125 * most_pull(path, vx, vy) * seconds * seconds
    reach = clearance(state) + bow + 4.0 * GAP_ROUNDING * (abs(x) + abs(y) + (abs(vx) + abs(vy)) * until)
    return 0.5 * (x + last_x), 0.5 * (y + last_y), 0.5 * (last_x - x), 0.5 * (last_y - y), reach


@inlined
def misses(bounds: Proxy, x: float, y: float, dx: float, dy: float, reach: float) -> bool:
    """Whether all within reach of such a chord is clear of a proxy."""
    wide, high = 0.5 * (bounds.right - bounds.left) + reach, 0.5 * (bounds.top - bounds.bottom) + reach
    x, y = x - 0.5 * (bounds.left + bounds.right), y - 0.5 * (bounds.bottom + bounds.top)
    beside = abs(x * dy - y * dx) > wide * abs(dy) + high * abs(dx)
    return (abs(x) > wide + abs(dx)) | (abs(y) > high + abs(dy)) | beside


@helper
def renew_ball_bounds(scene: Scene, slot: int, cell: float, most: float) -> bool:
    """Give a ball new fat bounds and their pairs. False, and no change, if those do not fit.

    `cell` is the side of the cells in which it finds other balls, if it is in the cell list; else 0.
    They reach no further ahead than `most`.
    """
    state, bounds, clock = scene.states[slot], scene.scratch.bounds, scene.clock
    x, y, vx, vy = follow(state.path, elapsed(state.path, scene.world.time))
    speed = length(vx, vy)
    least = LEAST_REACH * state.radius
    longest = CELLS_LOOK if cell else LONG_LOOK
    reach = max(min(2.0 * state.reach, speed * longest, most), least)
    bounds.member, bounds.mask, bounds.aloof = (
        scene.bodies[slot].member,
        scene.bodies[slot].mask,
        cell > 0.0,
    )
    may_cast = state.mode == FLYING and speed * LONG_LOOK > least and not (cell or scene.loans.borrows)
    is_drifting = bounds.aloof and state.path.ax == 0.0 and state.path.ay == 0.0
    spread = WIDE_SPREAD if is_drifting or (may_cast and state.casts) else BOUNDS_SPREAD
    while True:
        ahead = min(reach / speed, SHORT_LOOK if reach == least else longest)
        margin = clearance(state) + max(BOUNDS_MARGIN * state.radius, spread * speed * ahead)
        margin += GAP_ROUNDING * (abs(x) + abs(y) + speed * scene.world.time)
        bounds.left, bounds.right = x + min(vx * ahead, 0.0) - margin, x + max(vx * ahead, 0.0) + margin
        bounds.bottom, bounds.top = y + min(vy * ahead, 0.0) - margin, y + max(vy * ahead, 0.0) + margin
        if scene.loans.borrows and not borrow_near(scene, bounds):
            return False
        if bounds.aloof:
            balls = search_ordinary(scene.ball_grid, bounds, scene.found, 0)
        else:
            balls = search(scene.ball_grid, bounds, scene.found, 0)
        is_alone = may_cast and balls <= 1 and balls == _lists(scene, balls, slot)
        casts = is_alone and search_ordinary(scene.collider_grid, bounds, scene.found, balls) == balls
        balls = 0 if casts else balls
        count = 0 if casts else search(scene.collider_grid, bounds, scene.found, balls)
        clock.work += 1 + count
        if bounds.aloof and balls == 0:
            count = _cut_short_of_colliders(scene, count, x, y, CELLS_CLEAR * cell + clearance(state))
        crowded = count > MANY_NEIGHBOURS or (
            bounds.aloof and count > 0 and (reach > CELLS_NEAR * cell or _any_dynamic(scene, balls, count))
        )
        if not crowded or reach == least:
            break
        reach = max(reach / 4.0, least)
    scene.counts.pairs_wanted = scene.counts.pairs + count
    if scene.counts.pairs_wanted >= len(scene.pairs):
        return False
    others = count - _lists(scene, balls, slot) if count <= FEW_NEIGHBOURS + 1 else count
    state.reach = 4.0 * reach if others == 0 else reach if others <= FEW_NEIGHBOURS else reach / 4.0
    state.has_bounds, state.casts = True, casts
    remove(scene.ball_grid, slot)
    scene.ball_grid.entries[slot] = bounds
    insert(scene.ball_grid, slot)
    forget_neighbours(scene, slot)
    renew_pairs(scene, slot, POINT, balls, count)
    return True


@helper
def _cut_short_of_colliders(scene: Scene, count: int, x: float, y: float, near: float) -> int:
    """Cut the scratch bounds round (x, y) so that they miss the colliders in `found`, but for the near ones.

    Those stay in the list, and are counted.
    """
    bounds, kept = scene.scratch.bounds, 0
    for place in range(count):
        theirs = scene.collider_grid.entries[scene.found[place]]
        left, right, below, above = x - theirs.right, theirs.left - x, y - theirs.top, theirs.bottom - y
        gap = max(left, right, below, above)
        way = gap - 0.1 * near
        if way < near:
            scene.found[kept], kept = scene.found[place], kept + 1
        elif gap == left:
            bounds.left = max(bounds.left, x - way)
        elif gap == right:
            bounds.right = min(bounds.right, x + way)
        elif gap == below:
            bounds.bottom = max(bounds.bottom, y - way)
        else:
            bounds.top = min(bounds.top, y + way)
    return kept


@helper
def _lists(scene: Scene, balls: int, slot: int) -> int:
    """1 if a ball's old bounds are among those in `found`."""
    count = 0
    for place in range(balls):
        count += scene.found[place] == slot
    return count


@helper
def _any_dynamic(scene: Scene, balls: int, count: int) -> bool:
    """Whether a dynamic body is among the balls and colliders in `found`."""
    found = balls > 0
    if scene.counts.noncircular:
        for place in range(balls, count):
            found = found or scene.states[scene.colliders[scene.found[place]].slot].noncircular
    return found


@helper
def _crowd_out(scene: Scene, balls: int) -> None:
    """If many balls are in `found`, have those among them that took wide bounds take smaller ones."""
    if balls <= MANY_NEIGHBOURS:
        return
    for place in range(balls):
        slot = scene.found[place]
        bounds, state = scene.ball_grid.entries[slot], scene.states[slot]
        is_wide = scene.discs[slot].radius == 0.0 and (bounds.aloof or state.casts)
        if is_wide and bounds.right - bounds.left > 4.0 * LEAST_REACH * state.radius:
            state.reach, state.has_bounds = 0.0, False
            ask_for_event(scene, slot)


@helper
def renew_pairs(scene: Scene, slot: int, own: int, balls: int, count: int) -> None:
    """For a ball or a collider with new bounds: keep the pairs still needed, and add what is new in `found`.

    That lists some balls, then colliders.
    """
    scene.clock.stamp += 1
    stamp, bounds, link = scene.clock.stamp, scene.scratch.bounds, scene.states[slot].first_link
    while link:
        ours, collider = scene.edges[link ^ 1].collider, scene.edges[link].collider
        index, other, link = follow_link(scene, link)
        if own != ours:
            continue
        if (
            not scene.solver.places[index]
            and is_idle(scene.pairs[index])
            and (
                need_no_pair(scene, slot, other)
                or not overlap(bounds, proxy_of(scene, other, collider))
                or is_out_of_reach(scene, bounds, collider)
            )
        ):
            drop_pair(scene, index)
        elif collider == POINT:
            scene.slot_marks[other] = stamp
        else:
            scene.collider_marks[collider] = stamp
    for place in range(count):
        index = scene.found[place]
        other, collider = (index, POINT) if place < balls else (scene.colliders[index].slot, index)
        is_new = (scene.slot_marks[index] if place < balls else scene.collider_marks[index]) != stamp
        is_left = is_new & (not list_neighbour(scene, slot, own, other, collider, is_new))
        if is_left and not is_out_of_reach(scene, bounds, collider) and may_meet(scene, slot, other):
            add_pair(scene, slot, own, other, collider)
    _crowd_out(scene, balls)


@inlined
def keeps_bounds(scene: Scene, slot: int) -> bool:
    """Whether any dynamic body, whose straight segment starts now, stays in its bounds to the end."""
    state, compound = scene.states[slot], scene.compounds[slot]
    path = state.path
    if (
        state.noncircular
        and abs(path.angle + path.spin * path.span - compound.bounds_angle) > compound.bounds_turn
    ):
        return False
    return state.has_bounds and stays_in_bounds(
        state, scene.ball_grid.entries[slot], path.vx * path.span, path.vy * path.span
    )
