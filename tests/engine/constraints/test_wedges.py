"""What a kinematic body wedges is squeezed out, and not fired off."""

import numpy as np
import pytest

from carom import (
    Box,
    Chain,
    Circle,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    Position,
    Restitution,
    Segment,
    Spin,
    Velocity,
    World,
)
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


def fastest_in_press(count, shape, size, speed, restitution):
    """The row lies on a floor, and the press closes all the way to the wall."""
    world = World(ExactSystem(), gravity=(0, -G))
    world.spawn(Position(0, -20), Box(8000, 40))
    world.spawn(Position(20, 500), Box(40, 1000))
    places = [(-1.02 * size * (n + 0.5), size / 2) for n in range(count)]
    row = world.spawn_many({Position: places}, Spin(0), shape, Restitution(restitution))
    way, fastest = 1.02 * size * count + 10, 0
    world.spawn(Position(-way - 20, 100), Box(40, 200), Kinematic(), Velocity(speed, 0))
    while world.time < way / speed:
        world.step(1 / 60)
        fastest = max(fastest, np.hypot(*row[Velocity].T).max())
    return fastest


@pytest.mark.parametrize("count", range(3, 13))
def test_a_wedge_that_only_a_rebound_closes_fires_no_box_off(count):
    for speed in range(150, 400, 25):
        assert fastest_in_press(count, Box(24, 24), 24, speed, 0.6) < 100 * speed


@pytest.mark.parametrize("count", range(3, 8))
def test_balls_that_are_pressed_slowly_into_one_spot_keep_no_spring_to_fire_them(count):
    """A spring of 700 rad/s that is compressed by a fifth gives 140 sizes a second, and the next as much."""
    for speed in range(40, 120, 20):
        assert fastest_in_press(count, Circle(15), 30, speed, 0) < 280 * 30


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_of_crates_with_no_way_out_is_crushed_quietly(seed):
    world = World(ExactSystem(), gravity=(0, -G))
    world.spawn(Chain([(0, 3000), (0, 0), (318, 0), (318, 3000)]))
    places = np.array([(16 + 22 * (n % 14), 11 + 22 * (n // 14)) for n in range(100)], float)
    places += np.random.default_rng(seed).uniform(-1, 1, places.shape)
    crates = world.spawn_many({Position: places}, Spin(0), Box(18, 18), Friction(0.4))
    world.spawn(Position(159, 236), Box(370, 80), Kinematic(), Velocity(0, -60))
    for _ in range(110):
        world.step(1 / 60)
        assert np.hypot(*crates[Velocity].T).max() < 5 * 100**0.5 * 60  # What one solve may give to one.
    assert (crates[Position] > 0).all() and (crates[Position][:, 0] < 318).all()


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


@each_rigid_system
@pytest.mark.parametrize("rise", [1e-6, 0.01, 0.1])
def test_a_platform_that_hardly_rises_is_no_wedge_for_the_load_that_it_speeds_up(system, rise):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, -10), Box(4000, 20), Kinematic(), Velocity(200, rise), Friction(0.5))
    crate = world.spawn(Position(0, 16), Spin(0), Box(32, 32), Friction(0.5))
    world.spawn(Position(0, 40), Spin(0), Box(32, 16), Friction(0.5), Mass(300))
    for _ in range(60):
        world.step(1 / 60)
        assert crate[Position].y == near(16 + rise * world.time, 0.02)
