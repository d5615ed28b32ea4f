"""The narrow phase: how two paired bodies stand to each other now.

A pair is *measured* when `update_manifold` has been called for it at the present time.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import Index, Table
from carom.engine.geometry.axes import CORNERS, THEIR_FACE
from carom.engine.geometry.convex import POINT, Collider, nearest_turned
from carom.engine.motion.ball_search import frame_acceleration
from carom.engine.motion.path import elapsed, motion_at, state_at, turn_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC, BodyState
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import part_number
from carom.engine.scene.polygon_contact import smaller_size, update_polygon_manifold
from carom.engine.scene.residents import catch_up
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import HULL_TRANSIT, SLOP, TRANSIT, TRANSIT_SHARE, WELD


@helper
def reduced_mass(a: BodyState, b: BodyState) -> float:
    return 1.0 / (a.inverse_mass + b.inverse_mass)


@helper
def search_start(a: BodyState, b: BodyState, pushes_nothing: bool) -> float:
    """From when a pair's next event is looked for. Sensors have no say in when a solid one is."""
    crossed = max(a.sensed, b.sensed) if pushes_nothing else max(a.passed, b.passed)
    return max(max(a.path.t0, b.path.t0), crossed)


@inlined
def transit_time(now: float, is_hull: bool) -> float:
    return (HULL_TRANSIT if is_hull else TRANSIT) + TRANSIT_SHARE * now


@inlined
def motion_now(state: BodyState, now: float) -> tuple[float, float, float, float]:
    """Position and velocity."""
    path = state.path
    if path.t0 == now or state.mode == STATIC:
        return path.x, path.y, path.vx, path.vy
    x, y, vx, vy, _, _ = state_at(path, elapsed(path, now))
    return x, y, vx, vy


@helper
def angle_now(state: BodyState, collider: Collider, now: float) -> float:
    """By how much a collider is turned from its own coordinates."""
    return turn_at(state.path, elapsed(state.path, now))[0] if collider.moves else 0.0


@helper
def update_manifold(scene: Scene, pair: Pair) -> float:
    """Bring a pair's gap, normal and surface up to date, and return how fast the two approach."""
    catch_up(scene, pair.a)
    catch_up(scene, pair.b)
    if pair.own != POINT:
        return update_polygon_manifold(scene, pair)
    a, b, collider, now = (
        scene.states[pair.a],
        scene.states[pair.b],
        scene.colliders[pair.collider],
        scene.world.time,
    )
    x, y, vx, vy = motion_now(a, now)
    other_x, other_y, pair.vx, pair.vy = motion_now(b, now)
    x, y = x - other_x, y - other_y
    if pair.collider != POINT:
        x, y = x + a.lift_x, y + a.lift_y
    distance, pair.nx, pair.ny, pair.room = nearest_turned(collider, angle_now(b, collider, now), x, y)
    pair.feature = THEIR_FACE if pair.room >= 0.0 else CORNERS
    pair.gap = pair.distance = distance - (a.radius + b.radius + collider.radius)
    if collider.moves:
        spin, arm = turn_at(b.path, elapsed(b.path, now))[1], a.radius + pair.gap
        if b.mode == KINEMATIC:
            ux, uy = vx - pair.vx, vy - pair.vy
            pair.frame_acceleration = frame_acceleration(spin, pair.nx, pair.ny, x, y, ux, uy)
        pair.vx, pair.vy = pair.vx - spin * (y - pair.ny * arm), pair.vy + spin * (x - pair.nx * arm)
    return pair.nx * (pair.vx - vx) + pair.ny * (pair.vy - vy)


@helper
def in_reach(scene: Scene, pair: Pair) -> bool:
    """Whether a measured pair is near enough to touch. At an impact that is not, the search only paused."""
    return pair.gap < SLOP * smaller_size(scene.states[pair.a], scene.states[pair.b])


@helper
def point_count(pair: Pair) -> int:
    """At how many points a measured pair may push."""
    return 1 if pair.own == POINT else pair.touch.points


@helper
def point_of(pair: Pair, point: int) -> tuple[float, float]:
    """Where along the tangent one of those points is, from the centre of a, and its gap."""
    return (0.0, pair.gap) if pair.own == POINT else (pair.touch.along[point], pair.touch.gap[point])


@inlined
def arms_of(scene: Scene, pair: Pair) -> tuple[float, float, float]:
    """From each centre to a measured pair's contact along the normal; from b's to a's along the tangent."""
    a, b = scene.states[pair.a], scene.states[pair.b]
    x, y, _, _ = motion_now(a, scene.world.time)
    other_x, other_y, _, _ = motion_now(b, scene.world.time)
    return arms_at(pair, a, b, x - other_x, y - other_y)


@inlined
def arms_at(pair: Pair, a: BodyState, b: BodyState, dx: float, dy: float) -> tuple[float, float, float]:
    """The same, with a at (dx, dy) from b."""
    lever = -a.radius if pair.own == POINT else pair.touch.lever
    if pair.collider == POINT or b.mode == STATIC:
        return lever, b.radius, 0.0
    return lever, lever + pair.nx * dx + pair.ny * dy, pair.nx * dy - pair.ny * dx


@inlined
def where_they_touch(scene: Scene, pair: Pair, depth: float) -> tuple[float, float]:
    """The point of a measured pair, which for a ball lies `depth` under its surface."""
    a = scene.states[pair.a]
    x, y, _, _ = motion_now(a, scene.world.time)
    if pair.own == POINT:
        return x - pair.nx * (a.radius - depth), y - pair.ny * (a.radius - depth)
    lever = pair.touch.lever
    return x + lever * pair.nx - pair.middle * pair.ny, y + lever * pair.ny + pair.middle * pair.nx


@helper
def approach_at(scene: Scene, pair: Pair, along: float) -> float:
    """How fast a measured pair closes in at a point so far along the tangent from the centre of a."""
    _, _, vx, vy, spin = motion_at(scene.states[pair.a].path, scene.world.time)
    _, _, other_vx, other_vy, other_spin = motion_at(scene.states[pair.b].path, scene.world.time)
    turning = spin * along - other_spin * (along + arms_of(scene, pair)[2])
    return pair.nx * (other_vx - vx) + pair.ny * (other_vy - vy) + turning


@helper
def impact_mass(scene: Scene, pair: Pair) -> float:
    """The impulse that stops a measured pair, for each unit of approach, if nothing stands behind it."""
    a, b, along = scene.states[pair.a], scene.states[pair.b], middle_of(pair)
    turning = a.inverse_moment * along**2 + b.inverse_moment * (along + arms_of(scene, pair)[2]) ** 2
    return 1.0 / (a.inverse_mass + b.inverse_mass + turning)


@inlined
def middle_of(pair: Pair) -> float:
    return 0.0 if pair.own == POINT else pair.middle


@helper
def speeds_of(pair: Pair, a: BodyState) -> float:
    """The size that the rounding of a measured pair's approach is a share of."""
    return abs(a.path.vx) + abs(a.path.vy) + abs(pair.vx) + abs(pair.vy) + abs(a.path.spin) * a.extent


@helper
def inverse_tangent_mass(a: BodyState, b: BodyState) -> float:
    """How much a unit of impulse along the tangent changes the slip."""
    return a.inverse_mass + b.inverse_mass + a.inverse_moment * a.radius**2 + b.inverse_moment * b.radius**2


@helper
def depth_of(pair: Pair, a: BodyState) -> float:
    """The true overlap of a pair that has been measured."""
    return -pair.gap if pair.collider == POINT else pair.nx * a.lift_x + pair.ny * a.lift_y - pair.gap


@helper
def pressing(pair: Pair, a: BodyState, b: BodyState) -> float:
    """The acceleration with which a measured pair is driven together, if either leans on something or not."""
    ours = -(pair.nx * a.forces.ax + pair.ny * a.forces.ay)
    theirs = pair.nx * b.forces.ax + pair.ny * b.forces.ay
    observed = pair.nx * (b.lag_x - a.lag_x) + pair.ny * (b.lag_y - a.lag_y)
    most = max(max(ours + theirs, observed) - min(pair.frame_acceleration, 0.0), 0.0)
    if b.supported:
        most = max(most, ours)
    if a.supported:
        most = max(most, theirs)
    return most


@inlined
def pair_precedes(scene: Scene, p: Pair, q: Pair) -> bool:
    """An order of pairs that depends on entity ids alone."""
    states = scene.states
    if p.a != q.a:
        return states[p.a].id < states[q.a].id
    if p.b != q.b:
        return states[p.b].id < states[q.b].id
    return part_number(scene, p) < part_number(scene, q)


@inlined
def insert_in_order(scene: Scene, near: Table[Index], count: int, index: int) -> int:
    """Add a pair to the first `count` in `near`, which are in order, and return the new count."""
    place = count
    while place and pair_precedes(scene, scene.pairs[index], scene.pairs[near[place - 1]]):
        near[place] = near[place - 1]
        place -= 1
    near[place] = index
    return count + 1


@helper
def hidden_by(scene: Scene, near: Table[Index], count: int, place: int) -> int:
    """The pair, among a ball's measured pairs in `near`, that hides the one at `place`; else 0."""
    pair = scene.pairs[near[place]]
    if pair.collider != POINT and pair.own == POINT:
        for other in range(count):
            if hides(scene, scene.pairs[near[other]], pair, other < place):
                return near[other]
    return 0


@helper
def hides(scene: Scene, other: Pair, pair: Pair, is_first: bool) -> bool:
    """Whether a ball's measured pair with a collider is a ghost contact, because of another.

    Where colliders adjoin they are one surface. A contact is a seam of that surface if its point lies
    on another collider that the ball is nearer to; of equals, the first counts.
    """
    nearer = other.gap < pair.gap or (other.gap == pair.gap and is_first)
    if not nearer or other.collider == POINT or other.a != pair.a:
        return False
    ball, collider, owner, now = (
        scene.states[pair.a],
        scene.colliders[other.collider],
        scene.states[other.b],
        scene.world.time,
    )
    x = ball.path.x + ball.lift_x - pair.nx * (ball.radius + pair.gap)
    y = ball.path.y + ball.lift_y - pair.ny * (ball.radius + pair.gap)
    at_x, at_y, _, _ = motion_now(owner, now)
    distance = nearest_turned(collider, angle_now(owner, collider, now), x - at_x, y - at_y)[0]
    # Colliders that move apart from each other are never one surface, nor are those that a push would part.
    are_fixed = max(owner.mode, scene.states[pair.b].mode) <= KINEMATIC
    together = other.b == pair.b or (are_fixed and other.vx == pair.vx and other.vy == pair.vy)
    return together and distance <= collider.radius + WELD * ball.radius
