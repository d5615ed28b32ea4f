"""What a character does at a tick: it finds its ground, climbs a step, and drives itself along."""

import math

from carom.engine.character.footing import (
    forward_for,
    ground_velocity,
    height_of,
    is_thrown,
    is_walkable,
    leave_ground,
    normal_towards,
    partner_id,
    stand_on,
    stands_here,
    up_for,
)
from carom.engine.character.senses import is_in_the_way, is_overhead, is_still_crushed
from carom.engine.character.tolerances import (
    LEVEL,
    STEP_AHEAD,
    STEP_EDGE,
    STEP_LEEWAY,
    STEP_PRECISION,
    WALK_ACCELERATION,
)
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT, is_one_way
from carom.engine.scene.contact import in_reach, pair_precedes, point_count, update_manifold
from carom.engine.scene.crossing import faces_solid_side, is_solid
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.policy import yields
from carom.engine.scene.polygon_contact import find_pair_axes
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import SLOP, TICK


@helper
def find_ground(scene: Scene, slot: int, h: float) -> bool:
    """Choose what a character stands on for a tick: of all that it could, what would meet it first.

    Note what else it touches, and tell whether it walks against a wall.
    """
    body, state, compound = scene.bodies[slot], scene.states[slot], scene.compounds[slot]
    x, y = forward_for(scene, slot)
    pace = x * (state.path.vx - compound.vx) + y * (state.path.vy - compound.vy)
    gain = min(max(body.walk - pace, -walk_acceleration(scene, slot) * h), walk_acceleration(scene, slot) * h)
    vx, vy = state.path.vx + gain * x, state.path.vy + gain * y
    # Over a crest, the ground falls away by as much as it travels.
    down = body.step + min(2.0 * h * abs(pace), 0.5 * state.size) if compound.ground else 0.0
    slow = length(state.forces.ax, state.forces.ay) * h
    best = wall = beside = above = 0
    footing, is_flung, swung, flew = body.footing, False, False, compound.ground == 0
    _surface(scene, slot)
    soonest, link = -math.inf, state.first_link
    while link:
        index, _, link = follow_link(scene, link)
        pair = scene.pairs[index]
        if pair.sensor or pair.inside:
            continue
        approach = update_manifold(scene, pair)
        is_flung = is_flung or is_thrown(scene, pair, slot)
        is_soft = yields(scene, pair)
        swung = swung or (is_soft and stands_here(pair, slot))
        reach = SLOP * state.size + (0.0 if is_soft else down)
        if pair.gap >= reach or point_count(pair) == 0 or not is_solid(scene, pair):
            continue
        if not is_walkable(scene, pair, slot):
            if not in_reach(scene, pair):
                continue
            if is_overhead(scene, pair, slot):
                above = index if _is_first(scene, index, above) else above
            elif is_in_the_way(scene, pair, slot):
                wall = index if _is_first(scene, index, wall) else wall
            else:
                beside = index if _is_first(scene, index, beside) else beside
        elif compound.ground or (approach >= -slow and (approach <= slow or pair.touching)):
            (nx, ny), (ground_x, ground_y) = normal_towards(pair, slot), ground_velocity(scene, pair, slot)
            closing = nx * (ground_x - vx) + ny * (ground_y - vy) - max(pair.gap, 0.0) / h
            if closing > soonest or (closing == soonest and _is_first(scene, index, best)):
                best, soonest = index, closing
    if best == 0 or is_flung or (footing.climbs and footing.climb_speed > 0.0):
        leave_ground(scene, slot, True)
    else:
        stand_on(scene, scene.pairs[best], slot)
        wall = 0 if wall and climb(scene, scene.pairs[wall], slot) else wall
    # In the air its velocity is that of the present, and on a spring that of half a tick ago.
    swings = compound.ground != 0 and yields(scene, scene.pairs[best])
    shift = -0.5 * h if flew and swings else 0.5 * h if swung and not compound.ground else 0.0
    if shift != 0.0:
        state.path.vx += shift * state.forces.ax
        state.path.vy += shift * state.forces.ay
    footing.wall = partner_id(scene, scene.pairs[wall or beside], slot) if wall or beside else 0
    if above:
        footing.ceiling, footing.bumped = partner_id(scene, scene.pairs[above], slot), scene.world.time
    if footing.crusher and not is_still_crushed(scene, slot):
        footing.crusher = 0
    return wall != 0


@helper
def _surface(scene: Scene, slot: int) -> None:
    """Make solid again the one-way floors that a character has been in, and is now level with."""
    state, link = scene.states[slot], scene.states[slot].first_link if scene.states[slot].has_crossed else 0
    while link:
        index, _, link = follow_link(scene, link)
        pair, collider = scene.pairs[index], scene.colliders[scene.pairs[index].collider]
        if pair.inside and not pair.sensor and is_one_way(collider):
            is_leaving = update_manifold(scene, pair) <= SLOP * state.size / TICK
            if is_leaving and pair.gap > -LEVEL * state.size and faces_solid_side(scene, pair):
                pair.inside = False
                review_pair(scene, pair)


@helper
def _is_first(scene: Scene, index: int, rival: int) -> bool:
    return rival == 0 or pair_precedes(scene, scene.pairs[index], scene.pairs[rival])


@helper
def walk_acceleration(scene: Scene, slot: int) -> float:
    body = scene.bodies[slot]
    medium = scene.states[slot].medium
    gravity = length(scene.world.gravity_x, scene.world.gravity_y) * (abs(body.gravity_scale) or 1.0)
    gravity = length(medium.gravity_x, medium.gravity_y) if medium.has_gravity else gravity
    return body.acceleration or WALK_ACCELERATION * gravity or math.inf


@helper
def climb(scene: Scene, wall: Pair, slot: int) -> bool:
    """Put a character on top of what it walks into, if that is a step with room above it."""
    body, state = scene.bodies[slot], scene.states[slot]
    if body.step == 0.0 or wall.own == POINT or not is_in_the_way(scene, wall, slot):
        return False
    (x, y), (up_x, up_y), path = forward_for(scene, slot), up_for(scene, slot), state.path
    start_x, start_y, gap = path.x, path.y, max(wall.gap, 0.0)
    for bevel in (0.0, 0.5, 1.0):  # The top of a step with a steep face lies further on.
        ahead = math.copysign(gap + STEP_AHEAD * state.size + bevel * body.step, body.walk)
        path.x, path.y = start_x + ahead * x, start_y + ahead * y
        top, lift = _lift_over(scene, slot, up_x, up_y, body.step + STEP_LEEWAY * state.size + state.sunk)
        if top:
            path.x, path.y = path.x + lift * up_x, path.y + lift * up_y
            pair = scene.pairs[top]
            update_manifold(scene, pair)
            # A round foot gets on to an edge with less of a lift than that is high.
            is_low = lift + height_of(scene, pair, slot) < body.step + SLOP * state.size
            if point_count(pair) and is_low and is_walkable(scene, pair, slot):
                stand_on(scene, pair, slot)
                return True
    path.x, path.y = start_x, start_y
    update_manifold(scene, wall)
    return False


@helper
def slip_round_corner(scene: Scene, pair: Pair, slot: int) -> bool:
    """Put a rising character beside what its head meets, if that is near enough, and tell whether it did."""
    body, state, (x, y) = scene.bodies[slot], scene.states[slot], up_for(scene, slot)
    path, (nx, ny) = state.path, normal_towards(pair, slot)
    if body.corner == 0.0 or nx * x + ny * y > -STEP_EDGE or x * path.vx + y * path.vy <= 0.0:
        return False
    # A round head must get past with its full width.
    start_x, start_y, ahead, best = path.x, path.y, max(pair.gap, 0.0) + state.size, math.inf
    path.x, path.y = start_x + ahead * x, start_y + ahead * y
    for side in (1.0, -1.0):
        clipped, way = _lift_over(scene, slot, side * y, -side * x, body.corner + STEP_LEEWAY * state.size)
        if clipped and way < abs(best):
            best = side * (way + 0.5 * SLOP * state.size)
    path.x, path.y = start_x, start_y
    if best < math.inf and _is_free_after(scene, slot, best * y, -best * x):
        path.x, path.y = start_x + best * y, start_y - best * x
        update_manifold(scene, pair)
        return True
    return False


@helper
def _is_obstacle(scene: Scene, pair: Pair) -> bool:
    return not (pair.sensor or pair.inside or pair.own == POINT or is_one_way(scene.colliders[pair.collider]))


@helper
def _is_free_after(scene: Scene, slot: int, dx: float, dy: float) -> bool:
    link = scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        pair = scene.pairs[index]
        if (
            _is_obstacle(scene, pair)
            and _gap_after(scene, pair, slot, dx, dy) <= -SLOP * scene.states[slot].size
        ):
            return False
    return True


@helper
def _lift_over(scene: Scene, slot: int, x: float, y: float, most: float) -> tuple[int, float]:
    """The pair that a character is on after the least move along (x, y) that frees it, and that move."""
    state, top, lift = scene.states[slot], 0, 0.0
    link = state.first_link
    while link:
        index, _, link = follow_link(scene, link)
        pair = scene.pairs[index]
        if not _is_obstacle(scene, pair) or _gap_after(scene, pair, slot, 0.0, 0.0) > -SLOP * state.size:
            continue
        if _gap_after(scene, pair, slot, most * x, most * y) < 0.0:
            return 0, 0.0
        low, high = 0.0, most
        while high - low > STEP_PRECISION * state.size + STEP_PRECISION * high:
            middle = 0.5 * (low + high)
            is_free = _gap_after(scene, pair, slot, middle * x, middle * y) >= 0.0
            low, high = (low, middle) if is_free else (middle, high)
        if high > lift or (high == lift and _is_first(scene, index, top)):
            top, lift = index, high
    return (top, lift) if _is_free_after(scene, slot, lift * x, lift * y) else (0, 0.0)


@helper
def _gap_after(scene: Scene, pair: Pair, slot: int, dx: float, dy: float) -> float:
    side = 1.0 if pair.a == slot else -1.0
    return scene.scratch.axes.gap[find_pair_axes(scene, pair, side * dx, side * dy)]
