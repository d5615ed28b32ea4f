"""A soft reference ball beside variations on it, and three kinds of soft ground, in SI units."""

import math

import numpy as np
from numpy.typing import NDArray

from carom import Circle, ContactSpring, Mass, Position, Segment, System, Velocity, World, component
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene, Setting

STIFFNESS = Setting(5000, 1000, 50_000, "N/m")
DAMPING = Setting(5, 0.5, 100, "N s/m")
BOUNDS = Bounds(-0.1, 0.1, -0.03, 0.375)


@component
class Ground:
    """Marks a soft floor, with the damping ratio that it keeps at any stiffness."""

    ratio: float


def drop(
    system: System,
    label: str,
    note: str,
    color: palette.Color,
    *,
    height: float = 0.2,
    speed: float = 0.0,
    mass: float = 0.2,
    radius: float = 0.01,
    gravity: float = 9.81,
    ratio: float | None = None,
) -> Lane:
    """The reference drop, but for what is given. With a damping `ratio` the ground is soft, not the ball."""
    world = World(system, gravity=(0, -gravity))
    floor = world.spawn(Segment((BOUNDS.left, 0), (BOUNDS.right, 0)))
    if ratio is not None:
        floor.set(Ground(ratio))
    ball = world.spawn(Position(0, height), Velocity(0, speed), Circle(radius), Mass(mass))
    return Lane(label, color, world, ball, BOUNDS, note=note)


def tune(lanes: list[Lane], *, stiffness: float, damping: float) -> None:
    """Give each lane its spring. The damping ratio is z = c / sqrt(4 m k), and 1 is critical."""
    for lane in lanes:
        if grounds := lane.world.query(Ground):
            critical = math.sqrt(4 * lane.ball.mass * stiffness)
            grounds.set(ContactSpring(stiffness, grounds[0][Ground].ratio * critical))
        else:
            lane.world.query(Circle).set(ContactSpring(stiffness, damping))


def build(
    system: System, *, stiffness: float = STIFFNESS.default, damping: float = DAMPING.default
) -> list[Lane]:
    lanes = [
        drop(system, "Reference", "0.2 kg from 0.2 m", palette.TEXT),
        drop(system, "Higher", "from 0.35 m", palette.AMBER, height=0.35),
        drop(system, "Thrown", "up at 1 m/s", palette.ROSE, speed=1),
        drop(system, "Heavier, larger", "0.5 kg, radius 8 cm", palette.VIOLET, mass=0.5, radius=0.08),
        drop(system, "On the Moon", "g = 1.62 m/s²", palette.BLUE, gravity=1.62),
        drop(system, "Under-damped", "ground, ratio 0.1", palette.LIME, ratio=0.1),
        drop(system, "Critically damped", "ground, ratio 1", palette.TEAL, ratio=1),
        drop(system, "Over-damped", "ground, ratio 1.9", palette.ORANGE, ratio=1.9),
    ]
    tune(lanes, stiffness=stiffness, damping=damping)
    return lanes


def first_contact(lane: Lane, times: NDArray[np.float64]) -> NDArray[np.float64]:
    """Run a fresh lane, and return the height of the ball's underside at these times after it lands."""
    world, radius = lane.world, lane.ball[Circle].radius
    landing = math.sqrt(2 * (lane.ball[Position].y - radius) / -world.gravity[1])
    heights = []
    for time in times:
        world.step(landing + time - world.time)
        heights.append(lane.ball[Position].y - radius)
    return np.array(heights)


SCENE = Scene(
    "spring",
    "Soft contacts: how height, mass, gravity and damping shape a bounce.",
    build,
    2.5,
    system="spring",
    settings={"stiffness": STIFFNESS, "damping": DAMPING},
    tune=tune,
)
