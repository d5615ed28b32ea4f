"""Prints what Carom's operations cost, and its frames beside those of Pymunk: python benchmarks/costs.py"""

import statistics
import time
from collections.abc import Callable

import numpy as np
import pymunk
import pymunk.batch
from scenes import gas, level

import carom
from carom import (
    Box,
    Circle,
    EulerSystem,
    ExactSystem,
    Position,
    Restitution,
    SpringContactSystem,
    Velocity,
    World,
)

FRAME = 1 / 60


def medians(*actions: Callable[[], object], rounds: int) -> list[float]:
    """The median seconds of each action. They take turns, so that a noisy machine slows all alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(rounds):
        for action, spent in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            spent.append(time.perf_counter() - start)
    return [statistics.median(spent) for spent in times]


def pymunk_gas(count: int, *, hashed: bool) -> Callable[[], object]:
    """A frame of the gas in Pymunk itself, with all positions read back."""
    world, balls = gas(ExactSystem(), count)
    space = pymunk.Space()
    if hashed:
        space.use_spatial_hash(12, 10 * count)
    corners = world.query(carom.Chain)[0][carom.Chain].points
    shapes: list[pymunk.Shape] = [
        pymunk.Segment(space.static_body, corners[n - 1], corners[n], 0) for n in range(4)
    ]
    for position, velocity in zip(balls[Position].tolist(), balls[Velocity].tolist(), strict=True):
        body = pymunk.Body(1, float("inf"))
        body.position, body.velocity = position, velocity
        space.add(body)
        shapes.append(pymunk.Circle(body, 4))
    for shape in shapes:
        shape.elasticity = 1
    space.add(*shapes)
    buffer = pymunk.batch.Buffer()

    def frame() -> object:
        space.step(FRAME)
        buffer.clear()
        pymunk.batch.get_space_bodies(space, pymunk.batch.BodyFields.POSITION, buffer)
        return np.frombuffer(buffer.float_buf())

    return frame


def carom_gas(system: carom.System, count: int) -> Callable[[], object]:
    world, balls = gas(system, count)
    return lambda: (world.step(FRAME), balls[Position])


def frames() -> None:
    print("A frame of the gas, over the time of Pymunk with its better broad phase")
    for count in (100, 1000, 10_000):
        ours = [carom_gas(system(), count) for system in (ExactSystem, EulerSystem, SpringContactSystem)]
        tree, hashed, *times = medians(
            *(pymunk_gas(count, hashed=each) for each in (False, True)), *ours, rounds=60
        )
        ratios = (
            f"{name} {t / min(tree, hashed):.1f}"
            for name, t in zip(("Exact", "Euler", "Spring"), times, strict=True)
        )
        print(f"  {count:>6} balls: Pymunk {min(tree, hashed) * 1e3:.2f} ms;", ", ".join(ratios))


def impacts() -> None:
    print("An impact in the gas under ExactSystem")
    for count in (100, 1000, 10_000):
        world, _ = gas(ExactSystem(), count)
        world.step(1)
        hits: list[int] = []
        (seconds,) = medians(lambda w=world, n=count, h=hits: h.append(len(w.step(2000 / n).hits)), rounds=15)
        print(f"  {count:>6} balls: {seconds / statistics.median(hits) * 1e6:.1f} us")


def operations() -> None:
    print("Among 10,000 tiles and 1,000 balls")
    world, balls = level(ExactSystem())
    world.step(1)
    shot, tiles = [Position(500, 36), Velocity(300, 0), Circle(8), Restitution(0.9)], []
    bounces = len(world.predict(shot, 3).hits)
    ball = balls[500]
    costs = {
        "adding a tile, and step(0)": lambda: (
            tiles.append(world.spawn(Position(900, 90), Box(32, 32))),
            world.step(0),
        ),
        "removing it, and step(0)": lambda: (tiles.pop().despawn(), world.step(0)),
        "step(0) alone": lambda: world.step(0),
        f"predicting a shot for 3 s, with {bounces} bounces": lambda: world.predict(shot, 3),
        "reading a component": lambda: ball[Position],
    }
    for name, seconds in zip(costs, medians(*costs.values(), rounds=500), strict=True):
        print(f"  {name}: {seconds * 1e6:.1f} us")


def queries() -> None:
    print("Spatial queries among 10,000 tiles and 1,000 balls")
    world, balls = level(ExactSystem())
    world.step(1)
    ball, still, area = balls[500], Velocity(0, 0), Box(256, 64)
    costs = {
        "a ray of 100 px to the floor": lambda: world.cast_ray((5000, 100), (5000, -100)),
        "a ray of 1e9 px that hits after 300": lambda: world.cast_ray((5000, 100), (1e9, 1e9)),
        "a ray that passes 500 tiles": lambda: world.cast_ray((-100, 275), (17_000, 275)),
        "a ray of 1e9 px that hits nothing": lambda: world.cast_ray((-100, 100), (-1e9, 1e9)),
        "a circle cast of 100 px to the floor": lambda: world.cast_circle((5000, 100), (5000, -100), 8),
        "a point": lambda: world.entities_at((5000, -10)),
        "an area with 9 tiles in it": lambda: world.entities_in(area, (5000, 0), 0.1),
        "a write, then a point": lambda: (ball.set(still), world.entities_at((5000, -10))),
    }
    for name, action in costs.items():
        print(f"  {name}: {medians(action, rounds=2000)[0] * 1e6:.1f} us")
    _, seconds = medians(lambda: world.step(FRAME), costs["a point"], rounds=300)
    print(f"  the first query after a step: {seconds * 1e6:.1f} us")
    fresh = [level(ExactSystem())[0] for _ in range(9)]
    (seconds,) = medians(lambda: fresh.pop().entities_at((0, 0)), rounds=len(fresh))
    print(f"  a world's very first query: {seconds * 1e3:.1f} ms")


def spawning() -> None:
    print("Spawning and despawning one ball")
    parts = Position(0, 0), Velocity(0, 0), Circle(1)
    for count in (100, 100_000):
        world = World(ExactSystem())
        world.spawn_many({Position: np.zeros((count, 2))})
        (seconds,) = medians(lambda w=world: w.spawn(*parts).despawn(), rounds=2000)
        print(f"  among {count:>6}: {seconds * 1e6:.1f} us")


if __name__ == "__main__":
    carom.warm_up()
    for benchmark in (frames, impacts, operations, queries, spawning):
        benchmark()
