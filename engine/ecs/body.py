"""The record in which kernels find an entity's built-in components."""

from typing import Any

from carom.components import (
    Area,
    Box,
    Capsule,
    Chain,
    Character,
    Circle,
    ContactSpring,
    Density,
    DistanceJoint,
    Drag,
    Fluid,
    Force,
    Friction,
    GravityScale,
    HingeJoint,
    Kinematic,
    Ladder,
    Layers,
    Mass,
    MaxSpeed,
    Motor,
    OneWay,
    PartOf,
    PointGravity,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Servo,
    SliderJoint,
    Spin,
    Steer,
    SurfaceSpeed,
    Terrain,
    Velocity,
    WheelJoint,
)
from carom.components.filtering import ALL_LAYERS
from carom.components.joint import JOINTS
from carom.components.shape import SHAPES
from carom.engine.core.records import Index, Record
from carom.engine.motion.caps import Caps

# An id is a serial number above a slot. The serial is the generation that tells a slot's
# present entity from earlier ones, and it makes ids sort in the order of spawning.
SLOT_BITS = 24
MAX_ENTITIES = 1 << SLOT_BITS
SLOT_MASK = MAX_ENTITIES - 1


class Footing(Record):
    """What a character feels, and what it has been told to do. Times are the world's."""

    wall: int
    ceiling: int
    ladder: int
    crusher: int
    """Ids, or 0."""
    bumped: float
    """When it last touched that ceiling."""
    nx: float
    ny: float
    """The normal of its ground."""
    up_x: float
    up_y: float
    """Against the gravity of a place; 0 under the world's."""
    left_ground: float
    jump_speed: float
    jump_until: float
    """Of a jump that waits for the ground."""
    dash_until: float
    climb_speed: float
    climbs: bool
    has_grace: bool
    """It has lost its ground without jumping or being thrown."""
    has_started: bool
    """Whether `left_ground` is known."""
    is_turned: bool
    """A place has turned it, and it is not yet upright under the world's gravity."""


class Body(Record, whole_lines=True):
    """One entity. The fields of a component that it lacks hold the values in ABSENT, or 0.

    But a part has its body's materials and layers there, and the velocity of its origin.
    """

    id: int
    """0 in a slot that no entity uses."""
    has: int
    """The BITS of the built-in components that were given, and those that follow from others."""
    x: float
    y: float
    vx: float
    vy: float
    angle: float
    spin: float
    # All that an impact reads lies in this one more cache line.
    restitution: float
    friction: float
    rolling: float
    surface_speed: float
    stiffness: float
    damping: float
    member: int
    mask: int
    lift_x: float
    lift_y: float
    """From a centre that has sunk into a soft wall to a point on the side it came from; else 0."""
    radius: float
    mass: float
    moment: float
    """In effect, parts included. The moment is 0 for that of the uniform shape."""
    force_x: float
    force_y: float
    applied_x: float
    applied_y: float
    applied_torque: float
    """The sum of the forces that last one step."""
    gravity_scale: float
    linear_drag: float
    quadratic_drag: float
    dry_drag: float
    angular_drag: float
    dry_angular_drag: float
    arrival: float
    """The world time at which `move_to` reaches the goal below; 0 if it is not under way."""
    goal_x: float
    goal_y: float
    goal_angle: float
    walk: float
    max_slope: float
    step: float
    acceleration: float
    air_control: float
    ground: int
    """The id of what a character stands on, or 0."""
    steer_x: float
    steer_y: float
    steer: float
    given_mass: float
    given_moment: float
    centre_x: float
    centre_y: float
    """With parts: the centre of mass of the whole, in its own axes."""
    owner: int
    """For a part: the id of its body, and below, its pose in that body's axes."""
    offset_x: float
    offset_y: float
    offset_angle: float
    caps: Caps
    """With a MaxSpeed."""
    outline: Index
    """Counts the writes of the shape, of OneWay and of the parts, whose fields lie elsewhere.

    For a Terrain it counts all writes but edits, which alone leave its colliders in place.
    """
    drops: bool
    """Whether it has been told to drop through the one-way shapes under it."""
    push_only: bool
    max_fall: float
    wall_slide: float
    coyote: float
    jump_buffer: float
    corner: float
    footing: Footing


APPLIED = "applied_x", "applied_y", "applied_torque"
ABSENT = {"mass": 1.0, "given_mass": 1.0, "gravity_scale": 1.0, "member": 1, "mask": ALL_LAYERS}

FIELDS: dict[type[Any], tuple[str, ...]] = {
    Position: ("x", "y"),
    Rotation: ("angle",),
    Velocity: ("vx", "vy"),
    Spin: ("spin",),
    Mass: ("given_mass", "given_moment"),
    Force: ("force_x", "force_y"),
    GravityScale: ("gravity_scale",),
    Drag: ("linear_drag", "quadratic_drag", "dry_drag", "angular_drag", "dry_angular_drag"),
    SurfaceSpeed: ("surface_speed",),
    Restitution: ("restitution",),
    Friction: ("friction", "rolling"),
    ContactSpring: ("stiffness", "damping", "push_only"),
    Layers: ("member", "mask"),
    Circle: ("radius",),
    Character: (
        "walk",
        "max_slope",
        "step",
        "acceleration",
        "air_control",
        "max_fall",
        "wall_slide",
        "coyote",
        "jump_buffer",
        "corner",
    ),
    Steer: ("steer_x", "steer_y", "steer"),
}
"""Where each component's fields lie in a Body, in their order. Other components have tables of their own."""

_APART = Box, Polygon, Capsule, Segment, Chain, Kinematic, Sensor, OneWay, PartOf, Density, MaxSpeed
PLACES = Area, Fluid, PointGravity
BITS: dict[type[Any], int] = {
    kind: 1 << place
    for place, kind in enumerate([*FIELDS, *_APART, *JOINTS, Motor, Servo, Terrain, Ladder, *PLACES])
}

# The bits that follow from other entities.
HAS_PARTS = 1 << len(BITS)
IS_CARRIED = HAS_PARTS << 1  # It is a part of a body that has a Velocity.
INHERITED = {
    kind: IS_CARRIED << 1 + place for place, kind in enumerate((Restitution, Friction, ContactSpring))
}
"""For a part that has such a material from its body."""

HAS_POSITION = BITS[Position]
HAS_ROTATION = BITS[Rotation]
HAS_VELOCITY = BITS[Velocity]
HAS_SPIN = BITS[Spin]
HAS_RESTITUTION = BITS[Restitution] | INHERITED[Restitution]
HAS_FRICTION = BITS[Friction] | INHERITED[Friction]
HAS_SPRING = BITS[ContactSpring] | INHERITED[ContactSpring]
HAS_MASS = BITS[Mass]
HAS_DENSITY = BITS[Density]
HAS_MAX_SPEED = BITS[MaxSpeed]
IS_PART = BITS[PartOf]
HAS_CIRCLE = BITS[Circle]
HAS_KINEMATIC = BITS[Kinematic]
HAS_AREA = BITS[Area]
HAS_FLUID = BITS[Fluid]
HAS_POINT_GRAVITY = BITS[PointGravity]
HAS_PLACE = HAS_AREA | HAS_FLUID | HAS_POINT_GRAVITY
HAS_LADDER = BITS[Ladder]
HAS_STEER = BITS[Steer]
HAS_SENSOR = BITS[Sensor] | HAS_AREA | HAS_FLUID | HAS_LADDER
"""Any of these makes a shape block nothing."""
HAS_TERRAIN = BITS[Terrain]
HAS_ONE_WAY = BITS[OneWay]
HAS_CHARACTER = BITS[Character]
HAS_MOTOR = BITS[Motor]
HAS_SERVO = BITS[Servo]
WINCH = HAS_MOTOR | BITS[DistanceJoint]
HAS_JOINT = sum(BITS[kind] for kind in JOINTS)
HAS_SHAPE = sum(BITS[kind] for kind in SHAPES)
HAS_MOTION = HAS_POSITION | HAS_ROTATION | HAS_VELOCITY | HAS_SPIN
MOVES = HAS_VELOCITY | IS_CARRIED
"""Those with which a system changes an entity's pose, unseen by the journals."""
HAS_OUTLINE = HAS_SHAPE & ~HAS_CIRCLE | HAS_ONE_WAY
HAS_FORM = (
    HAS_SHAPE | HAS_PARTS | IS_PART | HAS_VELOCITY | HAS_KINEMATIC | HAS_SENSOR | HAS_ONE_WAY | HAS_CHARACTER
) | HAS_PLACE
"""The components that decide how an entity takes part in collisions, and whether it is a place."""
NEEDS_VELOCITY = HAS_SPIN | HAS_KINEMATIC | HAS_CHARACTER | HAS_STEER
STILL_ONLY = BITS[Segment] | BITS[Chain] | HAS_ONE_WAY | HAS_AREA | HAS_FLUID | HAS_LADDER
_HAS_SOLID = HAS_CIRCLE | BITS[Box] | BITS[Polygon] | BITS[Capsule]
_DRIVABLE = BITS[HingeJoint] | BITS[SliderJoint] | BITS[DistanceJoint]


def is_dynamic(has: Any) -> Any:
    """Whether a bit set, or each of an array of them, is that of a body which forces move."""
    return has & (HAS_VELOCITY | HAS_KINEMATIC) == HAS_VELOCITY


def is_noncircular(has: Any) -> Any:
    """Whether a bit set, or each of an array of them, is that of a dynamic body other than a ball."""
    is_other = has & (HAS_CIRCLE | HAS_CHARACTER | HAS_PARTS) != HAS_CIRCLE
    return is_dynamic(has) & (has & (HAS_SHAPE | HAS_PARTS) != 0) & is_other


def check_combination(has: int) -> None:
    """Raise unless one entity can have all the components in the bit set `has`."""
    shapes = has & HAS_SHAPE
    if shapes & (shapes - 1):
        raise ValueError(f"an entity has at most one shape, not {_names(shapes)}: remove the old one first")
    if has & IS_PART and (clash := has & (HAS_VELOCITY | HAS_JOINT)):
        raise ValueError(
            f"a part moves with its body, so it cannot have {_names(clash | has & NEEDS_VELOCITY)}"
        )
    if has & IS_PART and has & HAS_PARTS:
        raise ValueError("a body that has parts cannot be a part itself")
    if has & IS_PART and not shapes:
        raise ValueError("an entity with PartOf needs a shape")
    if has & HAS_TERRAIN and has & (HAS_VELOCITY | IS_PART | HAS_PARTS | HAS_ONE_WAY):
        found = _names(has & (HAS_VELOCITY | NEEDS_VELOCITY | IS_PART | HAS_ONE_WAY)) or "parts"
        raise ValueError(f"a Terrain is a static shape on its own, so it cannot have {found}")
    if (filling := has & (HAS_AREA | HAS_FLUID)) and not has & _HAS_SOLID:
        raise ValueError(f"an entity with {_names(filling)} needs a Circle, a Box, a Polygon or a Capsule")
    check_still(has, has)
    if has & NEEDS_VELOCITY and not has & HAS_VELOCITY:
        needy = _names(has & NEEDS_VELOCITY)
        raise ValueError(f"an entity with {needy} needs its Velocity: remove {needy} first, or all at once")
    if has & HAS_CHARACTER and (clash := has & (HAS_SPIN | HAS_KINEMATIC)):
        raise ValueError(
            f"a Character is a dynamic body that stays upright, so it cannot have {_names(clash)}"
        )
    if has & HAS_STEER and (clash := has & (HAS_CHARACTER | HAS_KINEMATIC)):
        raise ValueError(f"Steer drives a plain dynamic body, so it cannot go with {_names(clash)}")
    joints = has & HAS_JOINT
    if joints and (joints & (joints - 1) or has & (HAS_SHAPE | HAS_VELOCITY)):
        found = _names(has & (HAS_JOINT | HAS_SHAPE | HAS_VELOCITY))
        raise ValueError(f"a joint needs an entity of its own, not one with {found}")
    if joints and has & HAS_PARTS:
        raise ValueError("a joint needs an entity of its own, not one with parts")
    if has & HAS_MOTOR and not has & (_DRIVABLE | BITS[WheelJoint]):
        raise ValueError(
            "a Motor belongs on the entity of a HingeJoint, SliderJoint, WheelJoint or DistanceJoint"
        )
    if has & HAS_SERVO and not has & _DRIVABLE:
        raise ValueError("a Servo belongs on the entity of a HingeJoint, SliderJoint or DistanceJoint")


def check_still(body: int, collider: int) -> None:
    """Raise unless a body with one bit set can have the shape, its own or a part's, with another."""
    if collider & STILL_ONLY and is_dynamic(body):
        raise ValueError(
            f"a dynamic body cannot have {_names(collider & STILL_ONLY)}: "
            "add Kinematic() or leave out Velocity and Spin"
        )


def _names(bits: int) -> str:
    return " and ".join(kind.__name__ for kind, bit in BITS.items() if bits & bit)
