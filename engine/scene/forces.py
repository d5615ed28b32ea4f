"""The forces on a body: its own, the world's, and those of the places where it is."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.core.vectors import turned_by
from carom.engine.ecs.body import HAS_POINT_GRAVITY, Body
from carom.engine.ecs.state import Globals
from carom.engine.motion.boundaries import contains
from carom.engine.motion.forces import Forces
from carom.engine.motion.orbits import pull_at
from carom.engine.motion.path import pose_at
from carom.engine.scene.body_tables import KINEMATIC, STEPPED
from carom.engine.scene.buoyancy import immerse
from carom.engine.scene.place_tables import AREA, Zone
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import TICK
from carom.engine.scene.zones import find_zones, has_places, locate


@helper
def read_forces(forces: Forces, body: Body, world: Globals, inverse_moment: float) -> None:
    """Those outside all places."""
    forces.k = body.linear_drag / body.mass
    forces.quadratic = body.quadratic_drag / body.mass
    forces.dry = body.dry_drag / body.mass
    forces.steer, forces.steer_x, forces.steer_y = body.steer, body.steer_x, body.steer_y
    forces.spin_a = world.applying * body.applied_torque * inverse_moment
    forces.spin_k, forces.spin_dry = (
        body.angular_drag * inverse_moment,
        body.dry_angular_drag * inverse_moment,
    )
    read_pull(forces, body, world)


@inlined
def read_pull(forces: Forces, body: Body, world: Globals) -> None:
    forces.wind_x, forces.wind_y = world.wind_x, world.wind_y
    _read_steady(forces, body, world, world.gravity_x, world.gravity_y)


@inlined
def _read_steady(forces: Forces, body: Body, world: Globals, gravity_x: float, gravity_y: float) -> None:
    fx, fy = body.force_x + world.applying * body.applied_x, body.force_y + world.applying * body.applied_y
    forces.ax = gravity_x * body.gravity_scale + fx / body.mass + forces.k * forces.wind_x
    forces.ay = gravity_y * body.gravity_scale + fy / body.mass + forces.k * forces.wind_y


@inlined
def feel_places(scene: Scene, slot: int) -> None:
    """Give a dynamic body, whose path starts now, the forces where it is."""
    state = scene.states[slot]
    if has_places(scene) or state.medium.is_pulled or state.medium.is_stepped:
        feel_at(scene, slot, state.path.x, state.path.y, state.path.angle)


@helper
def feel_at(scene: Scene, slot: int, x: float, y: float, angle: float) -> None:
    """Give it those at a pose of its centre of mass, and leave its field in the environment."""
    state, body, field = scene.states[slot], scene.bodies[slot], scene.environment.field
    forces, medium = state.forces, state.medium
    read_forces(forces, body, scene.world, state.inverse_moment)
    zones = find_zones(scene, slot, x, y, 0.0, 0.0)
    gravity_x, gravity_y, in_area = _feel_areas(scene, slot, zones, x, y)
    _read_steady(forces, body, scene.world, gravity_x, gravity_y)
    medium.steady_x, medium.steady_y = field.background.ax, field.background.ay = forces.ax, forces.ay
    medium.is_stepped, medium.is_driven = gather_attractors(scene, slot, x, y)
    medium.is_pulled, (medium.pull_x, medium.pull_y) = field.background.count > 0, pull_at(field, x, y, TICK)
    if medium.is_pulled:
        forces.ax, forces.ay = forces.ax + medium.pull_x, forces.ay + medium.pull_y
    scale = body.gravity_scale
    medium.has_gravity = in_area or medium.is_pulled
    medium.gravity_x, medium.gravity_y = (
        (scale or 1.0) * gravity_x + medium.pull_x,
        (scale or 1.0) * gravity_y + medium.pull_y,
    )
    immerse(
        scene, slot, zones, x, y, angle, scale * gravity_x + medium.pull_x, scale * gravity_y + medium.pull_y
    )


@helper
def _feel_areas(scene: Scene, slot: int, count: int, x: float, y: float) -> tuple[float, float, bool]:
    """Take the drags and the wind of the areas found. Return the gravity, and whether it is an area's."""
    environment, forces = scene.environment, scene.states[slot].forces
    zones, gravity, wind, last = environment.zones, NONE + 0, NONE + 0, 0
    for i in range(count):
        index = environment.found[i] + 0
        zone = zones[index]
        if zone.kind != AREA or zone.id == last or not locate(scene, zone.carrier)[0]:
            continue
        if contains(environment.sampling.carried, zone.collider, 0.0, x, y, scene.world.time):
            last, forces.k, forces.dry = zone.id, forces.k + zone.drag_rate, forces.dry + zone.deceleration
            if zone.has_gravity and (gravity == NONE or _outranks(zone, zones[gravity])):
                gravity = index
            if zone.has_wind and (wind == NONE or _outranks(zone, zones[wind])):
                wind, forces.wind_x, forces.wind_y = index, zone.wind_x, zone.wind_y
    if gravity == NONE:
        return scene.world.gravity_x, scene.world.gravity_y, False
    return zones[gravity].gravity_x, zones[gravity].gravity_y, True


@helper
def _outranks(zone: Zone, other: Zone) -> bool:
    return zone.id > other.id if zone.priority == other.priority else zone.priority > other.priority


@helper
def gather_attractors(scene: Scene, slot: int, x: float, y: float) -> tuple[bool, bool]:
    """Fill the field with the sources that pull a body at a point. Return `is_stepped` and `is_driven`."""
    environment, body, now = scene.environment, scene.bodies[slot], scene.world.time
    field, path, count = environment.field, environment.sampling.carried, 0
    is_stepped, is_driven = body.has & HAS_POINT_GRAVITY != 0, False
    for i in range(len(environment.sources)):
        source = environment.sources[i]
        (is_there, owner), strength = locate(scene, source.carrier), source.strength * body.gravity_scale
        is_stepped |= is_there and owner == slot
        if not is_there or owner == slot or strength == 0.0:
            continue
        if source.zone != NONE and not contains(
            path, environment.zones[source.zone].collider, 0.0, x, y, now
        ):
            continue
        attractor, (at_x, at_y, angle), count = field.attractors[count], pose_at(path, now), count + 1
        dx, dy = turned_by(source.x, source.y, angle)
        attractor.x, attractor.y, attractor.strength = at_x + dx, at_y + dy, strength
        attractor.falloff, attractor.min_distance = source.falloff, source.min_distance
        if owner != NONE and scene.states[owner].mode > KINEMATIC:
            is_stepped = True
            is_driven |= scene.states[owner].mode == STEPPED and not scene.states[owner].sleepy
        elif path.vx != 0.0 or path.vy != 0.0 or (path.spin != 0.0 and (dx != 0.0 or dy != 0.0)):
            is_stepped = is_driven = True
    field.background.count = count
    scene.clock.work += len(environment.sources) >> 2
    return is_stepped, is_driven
