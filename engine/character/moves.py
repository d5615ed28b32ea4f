"""What a character does beyond walking: dashes, ladders, capped falls, waiting jumps, and turning upright."""

import math

from carom.engine.character.footing import fall, ground_velocity, leave_ground, rising_speed, up_for
from carom.engine.character.senses import ladder_of
from carom.engine.character.tolerances import LEVEL, TURNING_SPEED
from carom.engine.character.walking import walk_acceleration
from carom.engine.core.elementary import atan2
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import turned_by
from carom.engine.geometry.convex import is_one_way
from carom.engine.motion.forces import acceleration
from carom.engine.scene.contact import in_reach, update_manifold
from carom.engine.scene.pairs import follow_link, release_pair
from carom.engine.scene.policy import tick_length
from carom.engine.scene.tables import Scene


@helper
def follow_write(scene: Scene, slot: int, moved: bool, pushed: bool) -> None:
    """Take a character that has been written off the ground, if it was moved, sent up or told to drop."""
    body, now = scene.bodies[slot], scene.world.time
    if not body.footing.has_started:
        body.footing.has_started, body.footing.left_ground = True, now
    if body.drops:
        moved, body.drops = _drop(scene, slot) or moved, False
    if moved or not body.ground or (pushed and rising_speed(scene, slot) > 0.0):
        leave_ground(scene, slot, False)
        _hold_back(scene, slot, max(scene.clock.tick_end - now, 0.0), False)
        fall(scene, slot)


@helper
def _drop(scene: Scene, slot: int) -> bool:
    """Let it into the one-way shapes that it is on, and tell whether it stood on any."""
    state, stood, link = scene.states[slot], False, scene.states[slot].first_link
    way, (x, y) = 0.0, up_for(scene, slot)
    while link:
        index, _, link = follow_link(scene, link)
        pair, collider = scene.pairs[index], scene.colliders[scene.pairs[index].collider]
        if is_one_way(collider) and not (pair.sensor or pair.inside):
            update_manifold(scene, pair)
            if in_reach(scene, pair) or pair.stands:
                release_pair(scene, pair)
                pair.inside = state.has_crossed = True
                # While it is level with the floor, it would stand on that again at once.
                stood, way = (
                    stood or pair.stands != 0,
                    max(way, max(pair.gap, 0.0) + 2.0 * LEVEL * state.size),
                )
    state.path.x, state.path.y = state.path.x - way * x, state.path.y - way * y
    return stood


@helper
def turn_upright(scene: Scene, slot: int, h: float) -> None:
    """Under the gravity of a place, and after that until it is upright under the world's."""
    state, footing = scene.states[slot], scene.bodies[slot].footing
    is_weightless = (
        not state.medium.has_gravity and scene.world.gravity_x == 0.0 and scene.world.gravity_y == 0.0
    )
    if (state.medium.has_gravity or footing.is_turned) and not is_weightless:
        x, y = up_for(scene, slot)
        x, y = turned_by(x, y, -state.path.angle)
        turn, most = atan2(-x, y), TURNING_SPEED * h
        state.path.angle += min(max(turn, -most), most)
        footing.is_turned = state.medium.has_gravity or abs(turn) > most


@helper
def make_moves(scene: Scene, slot: int, h: float, hugs_wall: bool) -> None:
    """Adapt the forces of a character, whose ground has been found, for the tick that starts now."""
    footing, compound, now = scene.bodies[slot].footing, scene.compounds[slot], scene.world.time
    ladder = ladder_of(scene, slot) if footing.climbs else 0
    if footing.climbs:
        footing.left_ground, footing.has_grace = now, True
        footing.climbs = ladder != 0 and not compound.ground
    if footing.climbs:
        update_manifold(scene, scene.pairs[ladder])
        compound.vx, compound.vy = ground_velocity(scene, scene.pairs[ladder], slot)
    if compound.ground and footing.jump_until > 0.0 and now <= footing.jump_until + h:
        (x, y), path = up_for(scene, slot), scene.states[slot].path
        gain = footing.jump_speed + max(x * compound.vx + y * compound.vy, 0.0) - (x * path.vx + y * path.vy)
        path.vx, path.vy, scene.states[slot].struck = path.vx + gain * x, path.vy + gain * y, True
        footing.dash_until = footing.jump_until = 0.0
        leave_ground(scene, slot, False)
    _hold_back(scene, slot, h, hugs_wall)


@helper
def dash_share(scene: Scene, slot: int, seconds: float) -> float:
    """The share of the next seconds in which it dashes."""
    left = scene.bodies[slot].footing.dash_until - scene.world.time
    return 0.0 if left <= 0.0 else 1.0 if left >= seconds else left / seconds


@helper
def _hold_back(scene: Scene, slot: int, seconds: float, hugs_wall: bool) -> None:
    """Take from its forces what a dash, a ladder or a cap on its fall cancels in the next seconds."""
    body, state, compound = scene.bodies[slot], scene.states[slot], scene.compounds[slot]
    path, forces, (x, y) = state.path, state.forces, up_for(scene, slot)
    (ax, ay), share = acceleration(forces, path.vx, path.vy, 0.0), dash_share(scene, slot, seconds)
    if share > 0.0:
        forces.ax, forces.ay = forces.ax - share * ax, forces.ay - share * ay
        return
    rise, pull, seconds = x * path.vx + y * path.vy, x * ax + y * ay, seconds or tick_length(scene)
    cap = min(body.max_fall or math.inf, (body.wall_slide or math.inf) if hugs_wall else math.inf)
    if body.footing.climbs:
        lacking, most = (
            x * compound.vx + y * compound.vy + body.footing.climb_speed - rise,
            walk_acceleration(scene, slot),
        )
        change = min(max(lacking / seconds, -most), most) - pull
    elif compound.ground or rise + pull * seconds >= -cap:
        return
    else:
        excess = max(-cap - rise, 0.0)
        path.vx, path.vy = path.vx + excess * x, path.vy + excess * y
        change = max((-cap - rise - excess) / seconds - pull, 0.0)
    forces.ax, forces.ay = forces.ax + change * x, forces.ay + change * y
