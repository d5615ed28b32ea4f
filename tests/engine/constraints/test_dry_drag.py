"""Dry drag holds against a push, as a table seen from above does."""

import math

import pytest

from carom import Box, Circle, DistanceJoint, Drag, Force, Position, Velocity, World
from support import ball_at, each_system, near, play


@each_system
@pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["ball", "box"])
@pytest.mark.parametrize("way", ["pushed", "towed"])
@pytest.mark.parametrize("force", [60, 300])
def test_it_moves_only_by_what_exceeds_the_drag(system, shape, way, force):
    world = World(system())
    load = world.spawn(Position(0, 0), Velocity(0, 0), shape, Drag(dry=100))
    driver = world.spawn(Position(-20 if way == "pushed" else 40, 0), Velocity(0, 0), shape, Force(force, 0))
    if way == "towed":
        world.spawn(DistanceJoint(load, driver))
    play(world, 1)
    start = load[Position].x
    play(world, 2)
    # Both together gain (force - 100) / 2 in a second, and so go four times that from the first to the third.
    assert load[Position].x - start == (near(400, 1) if force > 100 else near(0, 1e-3))


@each_system
@pytest.mark.parametrize("speed", [40, 120])
def test_a_ball_slides_along_a_wall_to_its_stop_while_the_walls_push_fades_away(system, speed):
    world = World(system())
    world.spawn(Position(20, 0), Box(20, 2000))
    ball = ball_at(world, (0, 0), (0, speed), Drag(0.8, dry=50), Force(100, 0))
    play(world, 0.1)
    ball.remove(Force)
    start, speed = ball[Position].y, ball[Velocity].y
    play(world, 3)
    way = (speed - 50 / 0.8 * math.log1p(0.8 * speed / 50)) / 0.8
    assert tuple(ball[Position]) == near((0, start + way), 1)
