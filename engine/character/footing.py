"""A character's hold on the ground, and its flight without one."""

from carom.engine.character.tolerances import STEP_EDGE
from carom.engine.core.elementary import cos_sin
from carom.engine.core.kernel import helper
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.core.vectors import length, turned_by
from carom.engine.ecs.body import HAS_SENSOR
from carom.engine.ecs.upright import forward_on, up_of
from carom.engine.geometry.axes import OUR_FACE, THEIR_FACE, furthest
from carom.engine.geometry.convex import POINT
from carom.engine.motion.forces import acceleration
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import motion_now, pair_precedes, update_manifold, where_they_touch
from carom.engine.scene.identity import entities_of, ids_of
from carom.engine.scene.modes import bring_to_now, enter_solver, wake
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.policy import yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import SLOP, TICK


@helper
def up_for(scene: Scene, slot: int) -> tuple[float, float]:
    state, medium = scene.states[slot], scene.states[slot].medium
    if not medium.has_gravity:
        return up_of(scene.bodies[slot].gravity_scale, scene.world.gravity_x, scene.world.gravity_y)
    if medium.gravity_x == 0.0 and medium.gravity_y == 0.0:
        return turned_by(0.0, 1.0, state.path.angle)
    return up_of(1.0, medium.gravity_x, medium.gravity_y)


@helper
def forward_for(scene: Scene, slot: int) -> tuple[float, float]:
    """The direction of a positive walk: along the ground, or level in the air."""
    compound, is_local = scene.compounds[slot], scene.states[slot].medium.has_gravity
    x, y = up_for(scene, slot)
    return (
        forward_on(compound.nx, compound.ny, x, y, is_local)
        if compound.ground
        else forward_on(x, y, x, y, is_local)
    )


@helper
def normal_towards(pair: Pair, slot: int) -> tuple[float, float]:
    return (pair.nx, pair.ny) if pair.a == slot else (-pair.nx, -pair.ny)


@helper
def partner_id(scene: Scene, pair: Pair, slot: int) -> int:
    ours, theirs = ids_of(scene, pair)
    return theirs if pair.a == slot else ours


@helper
def stands_here(pair: Pair, slot: int) -> bool:
    return pair.stands & (1 if pair.a == slot else 2) != 0


@helper
def is_walkable(scene: Scene, pair: Pair, slot: int) -> bool:
    """Whether a character can stand on a measured pair: a gentle slope, or the edge of a low step."""
    body = scene.bodies[slot]
    (nx, ny), (x, y) = normal_towards(pair, slot), up_for(scene, slot)
    rise = nx * x + ny * y
    if rise >= cos_sin(body.max_slope)[0] - DIRECTION_ROUNDING:
        return True
    if rise < STEP_EDGE or pair.own == POINT or pair.feature == (THEIR_FACE if pair.a == slot else OUR_FACE):
        return False
    return height_of(scene, pair, slot) < body.step


@helper
def height_of(scene: Scene, pair: Pair, slot: int) -> float:
    """How far above a character's lowest point a measured pair touches it."""
    path, (x, y) = scene.states[slot].path, up_for(scene, slot)
    down_x, down_y = turned_by(-x, -y, -path.angle)
    sole, index = 0.0, scene.states[slot].first_collider
    while index != POINT:
        collider = scene.colliders[index]
        if not scene.bodies[collider.entity].has & HAS_SENSOR:
            sole = max(sole, furthest(collider, down_x, down_y)[0] + collider.radius)
        index = collider.next
    edge_x, edge_y = where_they_touch(scene, pair, 0.0)
    at_x, at_y, _, _ = motion_now(scene.states[slot], scene.world.time)
    return sole + (edge_x - at_x) * x + (edge_y - at_y) * y


@helper
def wall_normal(scene: Scene, pair: Pair) -> tuple[float, float, float]:
    """A measured pair's normal, but along a character's ground if it is a wall that would lift it off that.

    Such a normal is blind to motion across the ground, so the speed at which that closes the pair comes with
    it. A dynamic body that has sunk in gets the true normal.
    """
    a, b = scene.states[pair.a], scene.states[pair.b]
    if b.mode > KINEMATIC and pair.gap < -SLOP * smaller_size(a, b):
        return pair.nx, pair.ny, 0.0
    for slot in (pair.a, pair.b):
        ground = scene.compounds[slot]
        if scene.states[slot].walks and ground.ground:
            rise = pair.nx * ground.nx + pair.ny * ground.ny
            x, y = pair.nx - rise * ground.nx, pair.ny - rise * ground.ny
            lifts, along = (rise if slot == pair.a else -rise) > 0.0, length(x, y)
            if lifts and along > DIRECTION_ROUNDING and not is_walkable(scene, pair, slot):
                across = ground.nx * (pair.vx - ground.vx) + ground.ny * (pair.vy - ground.vy)
                return x / along, y / along, 0.0 if b.mode > KINEMATIC else rise * across / along
    return pair.nx, pair.ny, 0.0


@helper
def ground_velocity(scene: Scene, pair: Pair, slot: int) -> tuple[float, float]:
    """That of the surface that a character touches, where it does."""
    ours, theirs = entities_of(scene, pair)
    if pair.a == slot:
        speed = scene.bodies[theirs].surface_speed
        return pair.vx + speed * pair.ny, pair.vy - speed * pair.nx
    other = scene.states[pair.a]
    x, y, vx, vy = motion_now(other, scene.world.time)
    at_x, at_y = where_they_touch(scene, pair, 0.0)
    speed, spin = scene.bodies[ours].surface_speed, other.path.spin
    return vx - spin * (at_y - y) - speed * pair.ny, vy + spin * (at_x - x) + speed * pair.nx


@helper
def stand_on(scene: Scene, pair: Pair, slot: int) -> None:
    """Make a measured pair the ground of a character whose path starts now.

    From other ground it keeps its pace, whichever way the new one lies and moves. A dynamic body
    cannot lend it speed for nothing, so there it only stops rising, and is not drawn after ground that sinks.
    On a soft spring it swings freely.
    """
    compound, path, other = (
        scene.compounds[slot],
        scene.states[slot].path,
        scene.states[pair.a + pair.b - slot],
    )
    x, y = forward_for(scene, slot)
    pace, was_grounded = x * (path.vx - compound.vx) + y * (path.vy - compound.vy), compound.ground != 0
    leave_ground(scene, slot, True)
    pair.stands, pair.held = pair.stands | (1 if pair.a == slot else 2), True
    (compound.nx, compound.ny), (compound.vx, compound.vy) = (
        normal_towards(pair, slot),
        ground_velocity(scene, pair, slot),
    )
    compound.ground = partner_id(scene, pair, slot)
    if yields(scene, pair):
        return
    if was_grounded and other.mode <= KINEMATIC:
        x, y = forward_for(scene, slot)
        path.vx, path.vy = compound.vx + pace * x, compound.vy + pace * y
    elif was_grounded:
        rising = max(min(rising_speed(scene, slot), compound.nx * path.vx + compound.ny * path.vy), 0.0)
        path.vx, path.vy = path.vx - rising * compound.nx, path.vy - rising * compound.ny


@helper
def rising_speed(scene: Scene, slot: int) -> float:
    """How fast a character leaves its ground."""
    compound, path = scene.compounds[slot], scene.states[slot].path
    return compound.nx * (path.vx - compound.vx) + compound.ny * (path.vy - compound.vy)


@helper
def is_thrown(scene: Scene, pair: Pair, slot: int) -> bool:
    """Whether a character's dynamic ground, measured, has stopped under it from a speed that is no bump."""
    compound, state = scene.compounds[slot], scene.states[slot]
    if not stands_here(pair, slot) or scene.states[pair.a + pair.b - slot].mode <= KINEMATIC:
        return False
    (x, y), (vx, vy) = up_for(scene, slot), ground_velocity(scene, pair, slot)
    carried = min(x * compound.vx + y * compound.vy, x * state.path.vx + y * state.path.vy)
    speed = max(carried - max(x * vx + y * vy, 0.0), 0.0)
    bump = scene.bodies[slot].step + state.size
    return speed * speed > 2.0 * length(state.forces.ax, state.forces.ay) * bump


@helper
def ground_of(scene: Scene, slot: int) -> tuple[int, float, float]:
    """The id of what a character stands on, or 0, and its normal.

    A character that is wedged on a slope too steep to walk on stands too, or it could never jump out.
    """
    state, compound = scene.states[slot], scene.compounds[slot]
    if compound.ground:
        return compound.ground, compound.nx, compound.ny
    x, y = up_for(scene, slot)
    slow = length(state.forces.ax, state.forces.ay) * TICK
    left = right = False
    ground, best, most, link = (0, 0.0, 0.0), 0, STEP_EDGE, state.first_link
    while link:
        index, _, link = follow_link(scene, link)
        pair = scene.pairs[index]
        if not (pair.held and pair.force > 0.0):
            continue
        (nx, ny), (vx, vy) = normal_towards(pair, slot), ground_velocity(scene, pair, slot)
        rise, side = nx * x + ny * y, nx * y - ny * x
        if nx * (state.path.vx - vx) + ny * (state.path.vy - vy) <= slow:
            left, right = left or side > 0.0, right or side < 0.0
            if rise > most or (rise == most and best != 0 and pair_precedes(scene, pair, scene.pairs[best])):
                ground, best, most = (partner_id(scene, pair, slot), nx, ny), index, rise
    return ground if left and right else (0, 0.0, 0.0)


@helper
def leave_ground(scene: Scene, slot: int, has_grace: bool) -> None:
    """`has_grace` tells whether it may still jump for a while."""
    footing = scene.bodies[slot].footing
    if scene.compounds[slot].ground:
        footing.left_ground, footing.has_grace = scene.world.time, has_grace
    scene.compounds[slot].ground = 0
    link = scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        scene.pairs[index].stands &= 2 if scene.pairs[index].a == slot else 1


@helper
def fall(scene: Scene, slot: int) -> None:
    """Bend the segment of a character in the air into its true parabola, which no tick's length changes."""
    state = scene.states[slot]
    x, y = up_for(scene, slot)
    ax, ay = acceleration(state.forces, state.path.vx, state.path.vy, 0.0)
    pull = x * ax + y * ay
    state.path.ax, state.path.ay, state.lag_x, state.lag_y = pull * x, pull * y, 0.0, 0.0


@helper
def carry_riders(scene: Scene, slot: int) -> None:
    """Give the characters on a kinematic body its new velocity at once."""
    link = scene.states[slot].first_link
    while link:
        index, rider, link = follow_link(scene, link)
        if scene.pairs[index].stands:
            wake(scene, rider)
            bring_to_now(scene, rider)
            update_manifold(scene, scene.pairs[index])
            if is_walkable(scene, scene.pairs[index], rider):
                stand_on(scene, scene.pairs[index], rider)
            enter_solver(scene, rider)
