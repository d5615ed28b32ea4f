import math

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.optimize import brentq

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    Friction,
    Kinematic,
    Layers,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, by_system, each_system, motion, near, on_floor, play


@each_system
def test_move_to_derives_the_velocity_and_stops_on_arrival(system):
    world = World(system(), gravity=(0, -G))
    paddle = world.spawn(Position(1, 1), Box(10, 10), Kinematic())
    paddle.move_to((0.1, 31), 0.7, seconds=0.3)
    world.step(0.1)
    assert (*motion(paddle)[0], paddle[Rotation].angle) == near((0.7, 11, -3, 100, 0.7 / 3), 1e-12)
    paddle.set(Friction(1))
    world.step(1)
    assert (motion(paddle), paddle[Rotation], paddle[Spin]) == ([(0.1, 31, 0, 0)], Rotation(0.7), Spin(0))
    paddle.move_to((50, 31), seconds=0.1)
    paddle.set(Velocity(0, 1))
    world.step(1)
    assert motion(paddle)[0] == near((0.1, 32, 0, 1), 1e-12)
    with pytest.raises(ValueError, match="only a Kinematic"):
        ball_at(world, (0, 0)).move_to((1, 1), seconds=1)


@each_system
def test_a_flipper_strikes_when_and_as_hard_as_geometry_says(system):
    world = World(system())
    world.spawn(Capsule((0, 0), (100, 0), 4), Kinematic(), Spin(20))
    ball = ball_at(world, (40, 60), (100, -200), Restitution(1))

    def in_frame(t):
        return complex(40 + 100 * t, 60 - 200 * t) * np.exp(-20j * t)

    time = brentq(lambda t: in_frame(t).imag - 14, 0, 0.05, xtol=1e-15)
    normal = 1j * np.exp(20j * time)
    speed = 20 * in_frame(time).real - ((100 - 200j) / normal).real
    (hit,) = world.step(0.06).hits
    assert (hit.time, hit.speed) == (near(time, 1e-12), near(speed, 1e-8))
    after = 100 - 200j + 2 * speed * normal
    # The flipper turns by 0.04 while a spring pushes.
    assert tuple(ball[Velocity]) == near(
        (after.real, after.imag), by_system(system, exact=1e-8, euler=1e-8, spring=60)
    )


@each_system
def test_a_lift_carries_a_ball_and_throws_it_when_it_stops(system):
    world = World(system(), gravity=(0, -G))
    lift = world.spawn(Position(0, -5), Box(600, 10), Kinematic(), Friction(1))
    ball = ball_at(world, (0, 10))
    world.step(2)
    lift.move_to((100, 195), seconds=1)
    play(world, 0.9)
    assert motion(ball)[0] == near((90, 190, 100, 200), 0.1)
    play(world, 0.3)
    assert ball[Position].y == near(230, 1)


@each_system
def test_a_paddle_without_bounce_pushes_a_row_of_balls_ahead(system):
    world = World(system())
    world.spawn(Segment((0, -50), (0, 50)), Kinematic(), Velocity(5000, 0))
    balls = [ball_at(world, (30 + 25 * n, 0)) for n in range(5)]
    play(world, 1)
    assert np.array(motion(*balls))[:, 2] == near(
        5000, by_system(system, exact=1e-6, euler=1e-6, spring=5000)
    )
    assert all(ball[Position].x > 5009 + 20 * n for n, ball in enumerate(balls))


@each_system
def test_a_turning_drum_keeps_its_balls(system):
    world = World(system(), gravity=(0, -G))
    corners = [(100 * math.cos(n * math.pi / 3), 100 * math.sin(n * math.pi / 3)) for n in range(6)]
    world.spawn(Chain(corners, loop=True), Kinematic(), Spin(6), Friction(0.6))
    balls = world.spawn_many(
        {Position: [(x, 0) for x in range(-60, 61, 24)]}, Circle(10), Spin(0), Restitution(0.3)
    )
    for _ in range(200):
        world.step(1 / 60)
        assert np.hypot(*balls[Position].T).max() < 100 - 9 / math.cos(math.pi / 6)


@each_system
def test_a_crushed_ball_does_not_stall_the_world_or_leave_through_the_floor(system):
    world, _ = on_floor(system())
    ball = ball_at(world, (0, 10))
    press = world.spawn(Position(0, 40), Box(100, 20), Kinematic())
    press.move_to((0, 22), seconds=0.5)
    world.step(1)
    press.move_to((0, 60), seconds=0.5)
    world.step(4)
    assert tuple(ball[Position]) == near((0, 10), 0.1)


def shots(system, seed, count):
    """Balls that do not meet each other, at 100 to a million a second in all directions."""
    world, random = World(system(), gravity=(0, -G * (seed % 2))), np.random.default_rng(seed)
    angle, speed = random.uniform(0, 2 * np.pi, count), 10 ** random.uniform(2, 6, count)
    columns = {
        Position: random.uniform(30, 60, (count, 2)),
        Velocity: speed[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]),
        Circle: random.uniform(1, 8, count),
        Restitution: random.choice([0, 0.2, 0.5, 0.7], count),
    }
    return world, world.spawn_many(columns, Layers(2, 1))


@each_system
@pytest.mark.parametrize("scene", ["walls", "corners", "paddles", "flipper"])
def test_none_of_ten_thousand_shots_passes_through(system, scene):
    # Each scene is a closed cell of thin walls, so a ball that passed through anything ends outside.
    cell = {
        "walls": [(0, 0), (100, 0), (100, 100), (0, 100)],
        "corners": [(0, 0), (45, 18), (200, -40), (72, 45), (100, 100), (45, 72), (-90, 160), (18, 45)],
        "paddles": [(0, 0), (100, 0), (100, 100), (0, 100)],
        "flipper": [(0, 0), (150, 0), (100, 100), (0, 150)],
    }[scene]
    motions = {"paddles": [Kinematic(), Velocity(3000, -1000)], "flipper": [Kinematic(), Spin(20)]}
    hits = 0
    for seed in range(2):
        world, balls = shots(system, seed, 1250)
        walls = world.spawn(Position(0, 0), Rotation(0), Chain(cell, loop=True), *motions.get(scene, []))
        for _ in range(6):
            hits += len(world.step(1 / 60).hits)
            places = (
                (balls[Position] - tuple(walls[Position])) @ (1, 1j) * np.exp(-1j * walls[Rotation].angle)
            )
            assert Path(cell).contains_points(np.column_stack([places.real, places.imag])).all()
    assert hits > 2500


@each_system
def test_no_ball_gets_behind_a_thin_flipper_that_swings_at_twenty_radians_a_second(system):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(0)
    flipper = world.spawn(Rotation(-0.5), Segment((-1e5, 0), (1e5, 0)), Kinematic(), Friction(0.3))
    count = 500
    # Some lie on it, and the others are shot at it.
    places = (random.uniform(10, 120, count) + 1j * random.choice([5, 20, 60], count)) * np.exp(-0.5j)
    throws = (
        random.choice([0, 1], count)
        * 10 ** random.uniform(1, 6, count)
        * np.exp(-1j * random.uniform(1.5, 2.5, count))
    )
    columns = {
        Position: np.column_stack([places.real, places.imag]),
        Velocity: np.column_stack([throws.real, throws.imag]),
        Restitution: random.choice([0, 0.5], count),
    }
    balls = world.spawn_many(columns, Circle(5), Spin(0), Layers(2, 1))
    flipper.move_to((0, 0), 0.5, seconds=0.05)
    for _ in range(4):
        world.step(1 / 60)
        assert (balls[Position] @ (1, 1j) * np.exp(-1j * flipper[Rotation].angle)).imag.min() > 2.5
