"""Prints what Carom's operations and its start-up cost: python benchmarks/costs.py

With --compiling it times a copy of the checkout as it compiles instead, which takes about two minutes.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from scenes import FRAME

import carom
from carom import (
    Box,
    Circle,
    Drag,
    ExactSystem,
    Position,
    Query,
    Restitution,
    Sensor,
    System,
    Velocity,
    World,
    ballistics,
)

ROOT = Path(__file__).resolve().parents[1]

FIRST_STEPS = """
from carom import *
for system in (ExactSystem(), EulerSystem(), SpringContactSystem()):
    world = World(system, gravity=(0, -900))
    world.spawn(Position(0, -10), Box(1000, 20))
    world.spawn(Position(0, 100), Velocity(0, 0), Circle(10), Restitution(0.9))
    world.step(1 / 60)
"""


def medians(*actions: Callable[[], object], rounds: int) -> list[float]:
    """The median seconds of each action. They take turns, so that a noisy machine slows all alike."""
    times: list[list[float]] = [[] for _ in actions]
    for _ in range(rounds):
        for action, spent in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            spent.append(time.perf_counter() - start)
    return [statistics.median(spent) for spent in times]


def repeated(action: Callable[[], object], times: int) -> Callable[[], None]:
    """For an action so short that reading the clock would count."""

    def run() -> None:
        for _ in range(times):
            action()

    return run


def level(system: System, floors: int = 20) -> tuple[World, Query]:
    """Floors of 500 tiles of 32 px, 320 px apart, with 50 elastic balls over each."""
    world = World(system, gravity=(0, -900))
    tiles = [(32 * column, 320 * floor - 16) for floor in range(floors) for column in range(500)]
    world.spawn_many({Position: tiles}, Box(32, 32))
    places = [(300 * column + 450, 320 * floor + 200) for floor in range(floors) for column in range(50)]
    return world, world.spawn_many({Position: places}, Velocity(0, 0), Circle(8), Restitution(1))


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
        "writing a velocity, and step(0)": lambda: (ball.set(ball[Velocity]), world.step(0)),
        "the same, with that prediction between": lambda: (
            ball.set(ball[Velocity]),
            world.predict(shot, 3),
            world.step(0),
        ),
    }
    for name, seconds in zip(costs, medians(*costs.values(), rounds=500), strict=True):
        print(f"  {name}: {seconds * 1e6:.1f} us")


def queries() -> None:
    print("Spatial queries among 10,000 tiles and 1,000 balls")
    world, balls = level(ExactSystem())
    world.step(1)
    ball, still, area = balls[500], Velocity(0, 0), Box(256, 64)
    costs = {
        "a ray of 100 px to the floor": lambda: world.raycast((5000, 100), (5000, -100)),
        "a ray of 1e9 px that hits after 300": lambda: world.raycast((5000, 100), (1e9, 1e9)),
        "a ray that passes 500 tiles": lambda: world.raycast((-100, 275), (17_000, 275)),
        "a ray of 1e9 px that hits nothing": lambda: world.raycast((-100, 100), (-1e9, 1e9)),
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


def entities() -> None:
    print("Entities")
    parts = Position(0, 0), Velocity(0, 0), Circle(1)
    for count in (100, 100_000):
        world = World(ExactSystem())
        world.spawn_many({Position: np.zeros((count, 2))})
        both = repeated(lambda w=world: w.spawn(*parts).despawn(), 20)
        (seconds,) = medians(both, rounds=100)
        print(f"  spawning and despawning a ball among {count}: {seconds / 20 * 1e6:.1f} us")
    world = World(ExactSystem())
    ball = world.spawn(*parts)
    costs = {
        "spawning a ball": lambda: world.spawn(*parts),
        "reading a component": lambda: ball[Position],
        "writing a component": lambda: ball.set(parts[1]),
    }
    for name, action in costs.items():
        print(f"  {name}: {medians(repeated(action, 50), rounds=200)[0] / 50 * 1e6:.2f} us")
    columns = dict.fromkeys((Position, Velocity), np.random.default_rng(0).random((100_000, 2)))
    (seconds,) = medians(lambda: World(ExactSystem()).spawn_many(columns, Circle(1)), rounds=15)
    print(f"  spawn_many of 100,000 balls in a new world: {seconds * 1e3:.1f} ms")
    balls = World(ExactSystem()).spawn_many(columns, Circle(1))
    print(f"  reading their positions: {medians(lambda: balls[Position], rounds=50)[0] * 1e3:.2f} ms")


def tiles() -> None:
    print("A frame of 50 balls on 500 tiles, alone and with 100,000 more tiles that nothing touches")

    def frame(idle: int, busy: bool) -> Callable[[], object]:
        world, balls = level(ExactSystem(), floors=1)
        far = np.column_stack(np.divmod(np.arange(idle), 500)) * 32.0 + (0, 1000)
        world.spawn_many({Position: far}, Box(32, 32))
        world.step(1)
        if not busy:
            return lambda: world.step(FRAME)
        world.on_hit(Circle, Box, lambda hit: None)
        player, shot = balls[0], (Position(100, 200), Velocity(100, 0), Circle(2))

        def play() -> None:
            bullet = world.spawn(*shot)
            player.apply_force((0, 1))
            world.step(FRAME)
            bullet.despawn()

        return play

    for name, busy in (("left alone", False), ("with a handler, a force, a spawn and a despawn", True)):
        few, many = medians(frame(0, busy), frame(100_000, busy), rounds=500)
        print(f"  {name}: {few * 1e6:.1f} us and {many * 1e6:.1f} us")


def handlers() -> None:
    print("A step in which each of 1,000 balls bounces once, among 10,000 tiles")
    (plain, _), (unmatched, _), (matched, _) = (level(ExactSystem()) for _ in range(3))
    calls: list[None] = []
    unmatched.on_hit(Circle, Sensor, lambda hit: calls.append(None))
    matched.on_hit(Circle, Box, lambda hit: calls.append(None))
    period = 2 * (2 * (200 - 8) / 900) ** 0.5
    rounds = 15
    steps = [lambda w=world: w.step(period) for world in (plain, unmatched, matched)]
    none, idle, busy = medians(*steps, rounds=rounds)
    print(f"  without a handler: {none * 1e3:.2f} ms")
    print(f"  with one that matches none: {idle * 1e3:.2f} ms")
    print(f"  with one that matches all: {busy * 1e3:.2f} ms")
    print(f"  each matched hit: {(busy - none) * rounds / len(calls) * 1e6:.1f} us")


def aiming() -> None:
    print("One aim by seconds, by speed and by angle, at a range of 350 over a floor")
    for drag in (Drag(0.5), Drag(quadratic=0.001)):
        world, shell = World(ExactSystem(), gravity=(0, -900)), [Position(0, 20), Circle(3), drag]
        world.spawn(Position(0, -10), Box(9000, 20))
        ball = world.spawn(Position(350, 200), Velocity(0, 0), Circle(8), Restitution(0.8))
        for name, target in (("a point", (350, 20)), ("a bouncing ball", ball)):
            aims = [
                partial(world.aim, shell, target, **given)
                for given in ({"seconds": 1}, {"speed": 900}, {"angle": 1})
            ]
            times = ", ".join(f"{each * 1e3:.2f}" for each in medians(*aims, rounds=11))
            print(f"  {'linear' if drag.linear else 'quadratic'} drag, {name}: {times} ms")
    speeds, air = np.linspace(700, 900, 1000), {"gravity": (0, -900), "drag_rate": 0.5}
    velocities = np.column_stack([speeds, speeds])
    formulas = {
        "position_at": partial(ballistics.position_at, (0, 100), velocities, 1, **air),
        "time_to_impact": partial(ballistics.time_to_impact, (0, 100), velocities, (0, 0), (0, 1), **air),
        "angles_to_reach": partial(ballistics.angles_to_reach, (0, 0), (350, 0), speeds, **air),
    }
    for name, seconds in zip(formulas, medians(*formulas.values(), rounds=11), strict=True):
        print(f"  {name}, for each element of an array: {seconds / len(speeds) * 1e6:.1f} us")


def in_new_process(*arguments: str, folder: Path | None = None) -> Callable[[], object]:
    return lambda: subprocess.run([sys.executable, *arguments], cwd=folder, check=True, capture_output=True)


def start_up() -> None:
    print("A new process, from its start to its end")
    numpy, steps = medians(in_new_process("-c", "import numpy"), in_new_process("-c", FIRST_STEPS), rounds=15)
    print(f"  import numpy: {numpy:.3f} s")
    print(f"  a step of each of the three systems: {steps:.3f} s, or {steps / numpy:.1f} times as long")


def compiling() -> None:
    print("Compiling a checkout")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch)
        for folder in ("compiler", "components", "engine", "systems"):
            shutil.copytree(ROOT / folder, copy / folder)
        shutil.copy(ROOT / "pyproject.toml", copy)
        edited = copy / "engine/core/elementary.py"
        text = edited.read_text("utf-8")
        assert "_EIGHTH_TURN = " in text
        versions = {
            "the first time": text,
            "after an edit to Python code alone": f"{text}# A remark.\n",
            "after an edit to compiled code": text.replace("_EIGHTH_TURN = ", "_EIGHTH_TURN = 1e-9 + "),
        }
        for name, version in versions.items():
            edited.write_text(version, "utf-8")
            print(f"  {name}: {medians(in_new_process('-m', 'compiler', folder=copy), rounds=1)[0]:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compiling", action="store_true", help="time the compiler, and nothing else")
    parser.add_argument("--start-up", action="store_true", help="time a new process, and nothing else")
    given = parser.parse_args()
    if given.compiling:
        compiling()
    else:
        carom.warm_up()
        for benchmark in () if given.start_up else (entities, operations, tiles, handlers, queries, aiming):
            benchmark()
        start_up()
