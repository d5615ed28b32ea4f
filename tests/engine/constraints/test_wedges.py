"""What a kinematic body wedges is squeezed out, and not fired off."""

import numpy as np
import pytest

from carom import Box, Circle, Kinematic, Position, Segment, Spin, Velocity, World
from support import G, ball_at, each_rigid_system, each_system, near, room


@each_system
@pytest.mark.parametrize("shape", [Circle(8), Box(16, 16)], ids=["balls", "boxes"])
@pytest.mark.parametrize("speed", [300, 3000])
@pytest.mark.parametrize("seed", range(4))
def test_a_row_that_is_crushed_against_a_wall_is_not_fired_off(system, shape, speed, seed):
    world, random = World(system(), gravity=(0, -G * (seed % 2))), np.random.default_rng(seed)
    room(world, 200, 200)
    places = [(60 + 17 * n, 8.2 + random.uniform(0, 0.1)) for n in range(8)]
    row = world.spawn_many({Position: places}, Velocity(0, 0), Spin(0), shape)
    piston = world.spawn(Position(0, 100), Kinematic(), Box(100, 300))
    piston.move_to((120, 100), seconds=120 / speed)
    while world.time < 120 / speed + 0.1:
        world.step(1 / 240)
        # One solve may give one of the eight 5 sqrt(8) times the speed, and a tick may have several.
        assert np.hypot(*row[Velocity].T).max() < 100 * speed
    assert (abs(row[Position] - 100) < 100).all()


@each_rigid_system
@pytest.mark.parametrize("slope", [1, 0.5, 0.25])
def test_a_blunt_wedge_gives_a_ball_the_speed_that_its_slope_demands(system, slope):
    world = World(system())
    world.spawn(Segment((-100, 0), (1000, 0)))
    world.spawn(
        Segment((-50, 22 - 50 * slope), (50, 22 + 50 * slope)), Position(0, 4), Kinematic(), Velocity(0, -100)
    )
    ball = ball_at(world, (0, 10))
    world.step(0.1)
    assert tuple(ball[Velocity]) == near((100 / slope, 0), 1e-3)
