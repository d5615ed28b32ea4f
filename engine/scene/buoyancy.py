"""The lift and the drag of fluids."""

from carom.engine.core.kernel import helper
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.ecs.body import HAS_SENSOR
from carom.engine.geometry.axes import put
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.immersion import Moments, area_of_ours, common_moments
from carom.engine.motion.boundaries import contains
from carom.engine.motion.path import pose_at
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.place_tables import FLUID
from carom.engine.scene.policy import tick_length
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import DIP
from carom.engine.scene.zones import locate


@helper
def immerse(
    scene: Scene, slot: int, count: int, x: float, y: float, angle: float, gravity_x: float, gravity_y: float
) -> None:
    """Add to a body's forces those of the fluids among the zones found, given its pose and its gravity."""
    state, environment, now = scene.states[slot], scene.environment, scene.world.time
    forces, medium, reach, h = state.forces, state.medium, reach_of_body(state), tick_length(scene)
    path, clipper, gravity = (
        environment.sampling.carried,
        environment.sampling.clipper,
        length(gravity_x, gravity_y),
    )
    medium.lift = heave = roll = 0.0
    if reach > 0.0:
        for i in range(count):
            zone = environment.zones[environment.found[i]]
            if not (
                zone.kind == FLUID
                and locate(scene, zone.carrier)[0]
                and contains(path, zone.collider, reach, x, y, now)
            ):
                continue
            medium.is_stepped = True
            medium.is_driven |= path.vx != 0.0 or path.vy != 0.0 or path.spin != 0.0
            at_x, at_y, turn = pose_at(path, now)
            put(clipper.theirs, zone.collider, at_x - x, at_y - y, turn)
            whole, wet = _measure(scene, slot, angle)
            if wet[0] <= DIRECTION_ROUNDING * whole:
                continue
            share, rate = zone.density * wet[0] * state.inverse_mass, zone.drag_rate * wet[0] / whole
            medium.lift += share * gravity
            forces.ax += rate * zone.wind_x - share * gravity_x
            forces.ay += rate * zone.wind_y - share * gravity_y
            forces.spin_a += zone.density * (wet[2] * gravity_x - wet[1] * gravity_y) * state.inverse_moment
            forces.k, forces.spin_k = forces.k + rate, forces.spin_k + rate * (state.inverse_moment > 0.0)
            weight = zone.density * gravity
            if may_be_stiff(weight, reach, state.inverse_mass, state.inverse_moment, h):
                down_x, down_y = DIP * reach * gravity_x / gravity, DIP * reach * gravity_y / gravity
                put(clipper.theirs, clipper.theirs, -down_x, -down_y, 0.0)
                line, second = waterline(wet, _measure(scene, slot, angle)[1], down_x, down_y)
                heave, roll = heave + weight * line, roll + weight * second
    if heave > 0.0:
        forces.k += implicit_drag(heave * state.inverse_mass, h)
        forces.spin_k += implicit_drag(roll * state.inverse_moment, h)


@helper
def may_be_stiff(weight: float, reach: float, inverse_mass: float, inverse_moment: float, h: float) -> bool:
    """Whether a body could bob or rock within a step, in a fluid of this weight for each unit of area."""
    return 2.0 * reach * weight * (inverse_mass + reach * reach * inverse_moment) * h * h > 1.0


@helper
def waterline(wet: Moments, deeper: Moments, down_x: float, down_y: float) -> tuple[float, float]:
    """Its length, and about its second moment, from what is wet before and after a small move down."""
    gained, dip = deeper[0] - wet[0], length(down_x, down_y)
    # A body that is all under loses its lift within twice its reach.
    line = max(gained / dip, 0.5 * DIP * wet[0] / dip)
    arm = ((deeper[1] - wet[1]) * down_y - (deeper[2] - wet[2]) * down_x) / (line * dip * dip)
    return line, line * (arm * arm + line * line / 12.0)


@helper
def implicit_drag(stiffness: float, h: float) -> float:
    """A surface is a spring. What a step cannot follow of it is taken at the step's end, and so as drag."""
    return max(h * stiffness - 1.0 / h, 0.0)


@helper
def _measure(scene: Scene, slot: int, angle: float) -> tuple[float, Moments]:
    """A body's area, and the moments about its centre of what lies in the clipper's other collider."""
    state, clipper = scene.states[slot], scene.environment.sampling.clipper
    whole = area = x = y = 0.0
    index = state.first_collider
    while True:
        collider = scene.colliders[index]
        # A part that is a sensor has no mass, and displaces nothing.
        if index == POINT or collider.entity == slot or not scene.bodies[collider.entity].has & HAS_SENSOR:
            put(clipper.ours, collider, 0.0, 0.0, 0.0 if index == POINT else angle)
            clipper.ours.radius += state.radius
            part, part_x, part_y = common_moments(clipper)
            whole, area, x, y = whole + area_of_ours(clipper), area + part, x + part_x, y + part_y
        index = collider.next
        scene.clock.work += 1
        if index == POINT:
            return whole, (area, x, y)
