"""Ghost contacts: which axes of a polygon belong to the true surface, where colliders adjoin."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.core.vectors import turned
from carom.engine.ecs.body import HAS_SENSOR
from carom.engine.geometry.axes import THEIR_FACE, SeparatingAxes, furthest, kind_of, put, turn_to
from carom.engine.geometry.convex import POINT, Collider, bounds_of, nearest
from carom.engine.geometry.grid import search
from carom.engine.geometry.manifold import face_span, span_along
from carom.engine.motion.path import pose_at
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import find_pair, follow_link, may_meet
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import CLEARANCE, SLOP, WELD


@helper
def is_exposed(scene: Scene, pair: Pair, axes: SeparatingAxes, axis: int, x: float, y: float) -> bool:
    """Whether an axis of a body, whose centre is at (x, y), is a normal of the union that it touches.

    A corner gives only normals that have the whole union around it behind them. A face counts if
    any of it under the body's shadow is bare.
    """
    nx, ny, theirs = axes.nx[axis], axes.ny[axis], axes.theirs
    reach, corner = furthest(theirs, nx, ny)
    reach += theirs.radius
    if kind_of(axes, axis) != THEIR_FACE:
        along = nx * theirs.y[corner] - ny * theirs.x[corner]
        return not _is_covered(scene, pair, x + reach * nx - along * ny, y + reach * ny + along * nx, nx, ny)
    low, high = face_span(theirs, axis, -ny, nx)
    inset = min(SLOP * scene.states[pair.a].size, 0.5 * (high - low))
    first, last = span_along(axes.ours, -ny, nx)
    first, last = min(max(first, low + inset), high - inset), min(max(last, low + inset), high - inset)
    tip = furthest(axes.ours, -nx, -ny)[1]
    deepest = min(max(nx * axes.ours.y[tip] - ny * axes.ours.x[tip], first), last)
    for along in (0.5 * (first + last), first, last, deepest):
        if not _is_covered(scene, pair, x + reach * nx - along * ny, y + reach * ny + along * nx, nx, ny):
            return True
    return False


@helper
def _is_covered(scene: Scene, pair: Pair, x: float, y: float, nx: float, ny: float) -> bool:
    """Whether a point of a pair's collider lies on an adjoining one that reaches beyond it along a normal."""
    state = scene.states[pair.a]
    weld, link = WELD * state.size + GAP_ROUNDING * (abs(x) + abs(y)), state.first_link
    if scene.states[pair.b].mode > KINEMATIC:
        return _is_covered_by_part(scene, pair, x, y, nx, ny, weld)
    while link:
        is_ours = scene.edges[link ^ 1].collider == pair.own  # Tells of most without loading their pairs.
        index, other, link = follow_link(scene, link)
        if not is_ours:
            continue
        near, bounds = scene.pairs[index], scene.collider_grid.entries[scene.pairs[index].collider]
        is_within = (
            bounds.left - weld <= x <= bounds.right + weld and bounds.bottom - weld <= y <= bounds.top + weld
        )
        if not is_within or near.a != pair.a or near.collider == pair.collider:
            continue
        if (
            not (near.sensor or near.inside)
            and _is_one_with(scene, pair, scene.states[other])
            and _covers(scene, pair, scene.states[other], scene.colliders[near.collider], x, y, nx, ny, weld)
        ):
            return True
    # Only what is next to the body is sure to have a pair with it.
    (at_x, at_y, _), reach = pose_at(state.path, scene.world.time), CLEARANCE * state.size - weld
    left, bottom, right, top = bounds_of(scene.scratch.axes.ours, 0.0)
    is_near = left - reach <= x - at_x <= right + reach and bottom - reach <= y - at_y <= top + reach
    return not is_near and _is_covered_afar(scene, pair, x, y, nx, ny, weld)


@helper
def _is_covered_by_part(
    scene: Scene, pair: Pair, x: float, y: float, nx: float, ny: float, weld: float
) -> bool:
    """Only its own colliders adjoin those of a dynamic body. They are asked in its axes."""
    (at_x, at_y, angle), theirs = (
        pose_at(scene.states[pair.b].path, scene.world.time),
        scene.colliders[pair.collider],
    )
    turn_to(theirs, angle)
    x, y = turned(x - at_x, y - at_y, theirs.last_cos, -theirs.last_sin)
    nx, ny = turned(nx, ny, theirs.last_cos, -theirs.last_sin)
    index = scene.states[pair.b].first_collider + 0
    while index != POINT:
        collider = scene.colliders[index]
        if (
            index != pair.collider
            and _holds_point(collider, x, y, weld)
            and furthest(collider, nx, ny)[0] + collider.radius > nx * x + ny * y + weld
            and (collider.entity == theirs.entity or _meets_part(scene, pair, index))
        ):
            return True
        index = collider.next
    return False


@inlined
def _holds_point(collider: Collider, x: float, y: float, weld: float) -> bool:
    """For speed, most points are told by lying too far out from a face."""
    out, reach = 0.0, collider.radius + weld
    for i in range(collider.count if collider.count > 1 else 0):
        out = max(out, collider.nx[i] * (x - collider.x[i]) + collider.ny[i] * (y - collider.y[i]))
    return out <= reach and nearest(collider, x, y)[0] <= reach


@inlined
def _meets_part(scene: Scene, pair: Pair, index: int) -> bool:
    ours, part = scene.bodies[scene.colliders[pair.own].entity], scene.bodies[scene.colliders[index].entity]
    return ours.member & part.mask != 0 and part.member & ours.mask != 0 and _is_solid_for(scene, pair, index)


@helper
def _is_covered_afar(scene: Scene, pair: Pair, x: float, y: float, nx: float, ny: float, weld: float) -> bool:
    """Likewise by the broad phase. A prediction may not have borrowed what lies there."""
    bounds, lender, ours = scene.scratch.bounds, scene.lender, scene.bodies[scene.colliders[pair.own].entity]
    bounds.left, bounds.right, bounds.bottom, bounds.top = x - weld, x + weld, y - weld, y + weld
    bounds.member, bounds.mask = ours.member, ours.mask
    for i in range(search(scene.collider_grid, bounds, scene.adjoining, 0)):
        index = scene.adjoining[i]
        collider, owner = scene.colliders[index], scene.states[scene.colliders[index].slot]
        if (
            index != pair.collider
            and _is_one_with(scene, pair, owner)
            and _covers(scene, pair, owner, collider, x, y, nx, ny, weld)
            and _is_solid_for(scene, pair, index)
        ):
            return True
    if scene.loans.borrows:
        for i in range(search(lender.collider_grid, bounds, lender.found, 0)):
            collider = lender.colliders[lender.found[i]]
            owner, loan = lender.states[collider.slot], lender.slot_loans[collider.entity]
            is_known = lender.collider_loans[lender.found[i]].stamp == scene.loans.stamp
            is_left_out = loan.stamp == scene.loans.stamp and loan.copy == NONE
            is_solid = not (is_known or is_left_out or lender.bodies[collider.entity].has & HAS_SENSOR)
            if (
                is_solid
                and _is_one_with(scene, pair, owner)
                and _covers(scene, pair, owner, collider, x, y, nx, ny, weld)
            ):
                return True
    return False


@helper
def _is_solid_for(scene: Scene, pair: Pair, index: int) -> bool:
    """Whether the pair's first body would meet a collider. This goes through all its pairs."""
    collider = scene.colliders[index]
    is_passed = scene.pairs[find_pair(scene, pair.a, pair.own, collider.slot, index) or pair.index].inside
    is_sensor = scene.bodies[collider.entity].has & HAS_SENSOR != 0
    return not (is_passed or is_sensor) and may_meet(scene, pair.a, collider.slot)


@helper
def _covers(
    scene: Scene,
    pair: Pair,
    owner: BodyState,
    collider: Collider,
    x: float,
    y: float,
    nx: float,
    ny: float,
    weld: float,
) -> bool:
    placed, (at_x, at_y, angle) = scene.scratch.neighbour, pose_at(owner.path, scene.world.time)
    put(placed, collider, at_x - x, at_y - y, angle)
    ahead = furthest(placed, nx, ny)[0] + placed.radius > weld
    if not (ahead and nearest(placed, 0.0, 0.0)[0] <= placed.radius + weld):
        return False
    if owner.mode != KINEMATIC or scene.states[pair.b].mode == KINEMATIC:
        return True
    # A press that has come to rest with the body inside it leaves the floor a floor.
    at_x, at_y, _ = pose_at(scene.states[pair.a].path, scene.world.time)
    return nearest(placed, at_x - x, at_y - y)[0] > placed.radius


@helper
def _is_one_with(scene: Scene, pair: Pair, p: BodyState) -> bool:
    """Whether a body is the pair's b, or moves as one with it."""
    q = scene.states[pair.b]
    alike = p.path.vx == q.path.vx and p.path.vy == q.path.vy and p.path.spin == q.path.spin
    return p.id == q.id or (alike and max(p.mode, q.mode) <= KINEMATIC)
