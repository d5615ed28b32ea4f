"""A motor cart that carries a boulder to and fro over a bridge of hinged planks on ropes, in metres."""

import math
from dataclasses import dataclass
from itertools import pairwise

from carom import (
    Box,
    Chain,
    Circle,
    DistanceJoint,
    Drag,
    Entity,
    Friction,
    HingeJoint,
    Mass,
    Motor,
    Polygon,
    Position,
    Rotation,
    SliderJoint,
    Spin,
    System,
    Velocity,
    World,
    component,
)
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene, Setting

Vector = tuple[float, float]

GRAVITY = 9.81
BOUNDS = Bounds(-9.0, 9.0, -0.15, 6.3)
PLANKS, PITCH, THICKNESS, PLANK_MASS = 12, 0.8, 0.14, 40.0
HALF_SPAN = PLANKS * PITCH / 2
ROAD, PYLON, SAG = 2.6, 5.9, 2.0
"""The heights of the road and of the cable's ends, and how far the cable hangs below them."""
KNOT_MASS = 4.0
ROPE_STIFFNESS, ROPE_STRENGTH = 2e4, 2400.0
FRAYED, FRAYED_STRENGTH = 7, 600.0
"""Which of the ropes is weak, counted from the left."""
CABLE_STRENGTH, PIN_STRENGTH = 24_000.0, 12_000.0
TENSION = 3000.0
WHEEL, SPEED, TORQUE = 0.28, 2.0, 250.0
TURN_AT = 6.3
LOAD = Setting(60, 20, 1000, "kg")
_ROPE_DAMPING = 600.0
_BOULDER = 0.3
_TRAY = (-0.8, -0.1), (0.8, -0.1), (0.8, 0.42), (0.62, 0.42), (0, 0.08), (-0.62, 0.42), (-0.8, 0.42)


@component
class Hanger:
    """Marks the ropes between the cable and the planks."""


@component
class Fastening:
    """Where a rope or a pin holds its body `a`, in that body's axes. A rope ends at the origin of `b`."""

    at: Vector


class Driver:
    """Turns the cart round at either end of the road."""

    def __init__(self, cart: Entity, axles: list[Entity]) -> None:
        self.cart, self.axles = cart, axles
        self._drive(1)

    def step(self, world: World, dt: float, /) -> None:
        if self.cart[Position].x * self._heading > TURN_AT:
            self._drive(-self._heading)

    def _drive(self, heading: int) -> None:
        self._heading = heading
        for axle in self.axles:
            axle.set(Motor(-heading * SPEED / WHEEL, TORQUE))


@dataclass(frozen=True, kw_only=True)
class Gorge(Lane):
    driver: Driver
    hangers: list[Entity]
    """From left to right, the broken ones too."""
    cable: list[Entity]

    def headline(self) -> tuple[str, str]:
        return "Ropes", f"{len(self.world.query(Hanger))} of {len(self.hangers)}"


def strain_of(joint: Entity) -> float:
    """The force in a rope or a pin, as a share of that which breaks it."""
    strength = (joint[DistanceJoint] if DistanceJoint in joint else joint[HingeJoint]).break_force
    return math.hypot(*joint.joint_force) / (strength or math.inf)


def build(system: System, *, load: float = LOAD.default) -> list[Lane]:
    world = World(system, gravity=(0, -GRAVITY))
    world.spawn(Box(2 * BOUNDS.right + 2, 1), Position(0, -0.5))
    width, cliffs = BOUNDS.right - HALF_SPAN, []
    for side in (-1, 1):
        world.spawn(Chain([(side * BOUNDS.right, ROAD), (side * BOUNDS.right, 50)]))
        cliffs.append(world.spawn(Box(width, ROAD), Position(side * (HALF_SPAN + width / 2), ROAD / 2)))
    planks = _lay_planks(world, *cliffs)
    hangers, cable = _hang(world, planks)
    boulder, driver = _build_cart(world, -TURN_AT - 1, load)
    world.add_system(driver)
    return [
        Gorge("Boulder", palette.VIOLET, world, boulder, BOUNDS, driver=driver, hangers=hangers, cable=cable)
    ]


def tune(lanes: list[Lane], *, load: float) -> None:
    lanes[0].ball.set(Mass(load))


def _lay_planks(world: World, near: Entity, far: Entity) -> list[Entity]:
    """A deck that sags gets shorter, so it ends on a plate that a motor draws into the far cliff."""
    y, plank = ROAD - THICKNESS / 2, Box(0.96 * PITCH, THICKNESS)
    places = [PITCH * (n + 0.5) - HALF_SPAN for n in range(PLANKS + 1)]
    *planks, plate = [_add(world, (x, y), PLANK_MASS, plank, Friction(1)) for x in places]
    world.spawn(SliderJoint(plate, far, (1, 0), limits=(-PITCH, 0.1)), Motor(0.5, TENSION))
    for x, (before, after) in zip(places, pairwise([near, *planks, plate]), strict=True):
        pin = HingeJoint(after, before, (x - PITCH / 2, y), break_force=PIN_STRENGTH)
        world.spawn(pin, Fastening((-PITCH / 2, 0)))
    return planks


def _hang(world: World, planks: list[Entity]) -> tuple[list[Entity], list[Entity]]:
    """Equal weights at equal spacing hang a cable in a parabola, so the bridge starts in balance."""
    knots, hangers = [], []
    for n, plank in enumerate(planks[1:]):
        x, y = PITCH * (n + 1) - HALF_SPAN, ROAD - THICKNESS / 2
        top = PYLON - SAG * (1 - (x / HALF_SPAN) ** 2)
        knots.append(world.spawn(Position(x, top), Velocity(0, 0), Mass(KNOT_MASS), Drag(8)))
        rope = DistanceJoint(
            plank,
            knots[-1],
            (x, y),
            length=top - y - PLANK_MASS * GRAVITY / ROPE_STIFFNESS,
            rope=True,
            stiffness=ROPE_STIFFNESS,
            damping=_ROPE_DAMPING,
            break_force=FRAYED_STRENGTH if n == FRAYED else ROPE_STRENGTH,
        )
        hangers.append(world.spawn(rope, Hanger(), Fastening((-PITCH / 2, 0))))
    left, right = (world.spawn(Position(side * HALF_SPAN, PYLON)) for side in (-1, 1))
    cable = [
        world.spawn(DistanceJoint(a, b, rope=True, break_force=CABLE_STRENGTH), Fastening((0, 0)))
        for a, b in pairwise([left, *knots, right])
    ]
    return hangers, cable


def _build_cart(world: World, x: float, load: float) -> tuple[Entity, Driver]:
    y = ROAD + WHEEL
    cart, axles = _add(world, (x, y + 0.06), 25, Polygon(_TRAY), Friction(0.8)), []
    for at in ((x - 0.62, y), (x + 0.62, y)):
        axles.append(world.spawn(HingeJoint(_add(world, at, 10, Circle(WHEEL), Friction(1)), cart, at)))
    # It lies in the V of the tray, a radius from either slope.
    rise = _TRAY[4][1] + _BOULDER * math.hypot(1, (_TRAY[3][1] - _TRAY[4][1]) / _TRAY[3][0])
    return _add(world, (x, y + 0.06 + rise), load, Circle(_BOULDER), Friction(0.8)), Driver(cart, axles)


def _add(world: World, at: Vector, mass: float, *more: object) -> Entity:
    return world.spawn(Position(*at), Rotation(0), Spin(0), Mass(mass), *more)


SCENE = Scene(
    "bridge",
    "A motor cart crosses planks hung on ropes, which break under too much load.",
    build,
    15.0,
    settings={"load": LOAD},
    tune=tune,
)
