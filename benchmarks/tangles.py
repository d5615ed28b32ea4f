"""Prints the frames of scenes that the solver finds hard: python benchmarks/tangles.py"""

import itertools
import time

import numpy as np

import carom
from carom import (
    Box,
    Capsule,
    Circle,
    DistanceJoint,
    Drag,
    Friction,
    HingeJoint,
    Kinematic,
    Layers,
    Mass,
    Motor,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Spin,
    Velocity,
    World,
)


def new_world(half_width: float | None = None) -> World:
    """With a floor and two walls, if it has a width."""
    world = World(carom.ExactSystem(), gravity=(0, -1000))
    if half_width:
        world.spawn(Position(0, -20), Box(2 * half_width + 80, 40), Friction(0.7))
        for side in (-1, 1):
            world.spawn(Position(side * (half_width + 20), 1000), Box(40, 2000), Friction(0.7))
    return world


def bead(world: World, x: float, y: float, *more: object) -> carom.Entity:
    return world.spawn(Position(x, y), Velocity(0, 0), Circle(4), Friction(0.7), *more)


def cloth(*, rope: bool = False, stiffness: float | None = None) -> World:
    """Hung from four points of its upper edge, and struck by a heavy ball."""
    world, grid = new_world(), itertools.product(range(20), repeat=2)
    points = {(x, y): bead(world, 10 * x, -10 * y, Layers(2, 1), Drag(0.3)) for x, y in grid}
    for (x, y), point in points.items():
        for other in filter(None, (points.get((x + 1, y)), points.get((x, y + 1)))):
            world.spawn(DistanceJoint(point, other, rope=rope, stiffness=stiffness))
    for x in range(0, 20, 6):
        world.spawn(HingeJoint(points[x, 0], None, (10 * x, 0)))
    world.spawn(Position(-100, -100), Velocity(500, 100), Circle(20), Mass(20))
    return world


def string() -> World:
    world, random = new_world(60), np.random.default_rng(1)
    beads = [bead(world, random.uniform(-1, 1), 20 + 10 * n) for n in range(200)]
    for lower, upper in itertools.pairwise(beads):
        world.spawn(DistanceJoint(upper, lower))
    return world


def curtain() -> World:
    world = new_world()
    for x in range(0, 180, 12):
        beads = [bead(world, x, -10 * n) for n in range(20)]
        world.spawn(DistanceJoint(beads[0], None, at_b=(x, 10)))
        for upper, lower in itertools.pairwise(beads):
            world.spawn(DistanceJoint(lower, upper))
    world.spawn(Position(-50, -120), Kinematic(), Velocity(80, 0), Box(20, 60))
    return world


def fragments(count: int) -> World:
    world, random = new_world(2000), np.random.default_rng(1)
    columns = {Velocity: random.normal(0, 200, (count, 2)), Rotation: random.random(count)}
    world.spawn_many(columns, Position(0, 6), Spin(0), Box(8, 8), Friction(0.6), Restitution(0.5))
    return world


def tank() -> World:
    """Its tread is a ring of 44 links, which three driven wheels turn by friction."""
    world, height, apart = new_world(1000), 28, Layers(2, 5)
    way = np.arange(44) / 44 * (320 + 48 * np.pi)
    half, along = np.divmod(way, 160 + 24 * np.pi)
    points = np.where(along < 160, along - 80 - 24j, 80 - 24j * np.exp(1j * (along - 160) / 24))
    points, links = points * (1 - 2 * half) + 1j * height, []
    for start, end in zip(points, np.roll(points, -1), strict=True):
        middle, reach = (start + end) / 2, abs(end - start) / 2
        pose = Position(middle.real, middle.imag), Rotation(np.angle(end - start))
        links.append(world.spawn(*pose, Spin(0), Capsule((-reach, 0), (reach, 0), 2), Friction(1), apart))
    for n, point in enumerate(points):
        world.spawn(HingeJoint(links[n], links[n - 1], (point.real, point.imag)))
    hull = world.spawn(Position(0, height), Spin(0), Box(120, 8), Mass(20))
    for x in (-80, 0, 80):
        wheel = world.spawn(Position(x, height), Spin(0), Circle(20), Mass(4), Friction(1))
        world.spawn(HingeJoint(wheel, hull, (x, height)), Motor(-6, max_force=4e5))
    return world


def brackets() -> World:
    """Each is an L, and so has two colliders."""
    world, random = new_world(300), np.random.default_rng(1)
    outline = [(-12, -12), (12, -12), (12, -4), (-4, -4), (-4, 12), (-12, 12)]
    places = [(36 * (n % 16 - 7.5), 20 + 36 * (n // 16)) for n in range(400)]
    columns = {Position: places, Rotation: random.uniform(0, 7, 400)}
    world.spawn_many(columns, Spin(0), Polygon(outline), Friction(0.6))
    return world


def report(label: str, world: World, seconds: int) -> None:
    times = [time.thread_time()]
    for _ in range(60 * seconds):
        world.step(1 / 60)
        times.append(time.thread_time())
    frames = 1e3 * np.diff(times)
    print(f"{label:36} {frames.mean():6.1f} ms, and {frames.max():4.0f} at worst")


if __name__ == "__main__":
    carom.warm_up()
    fragments(3).step(0.1)
    report("Cloth on rods", cloth(), 5)
    report("Cloth on ropes", cloth(rope=True), 5)
    report("Cloth on springs", cloth(stiffness=5000), 5)
    report("A string that falls into a jar", string(), 5)
    report("A curtain that is gathered up", curtain(), 5)
    report("A tank on a tread", tank(), 5)
    report("400 concave bodies that fall in a heap", brackets(), 3)
    for count in (30, 100):
        report(f"{count} fragments on one spot", fragments(count), 2)
