"""Kinematic bodies strike at the right time, however they turn and whatever they have passed before."""

import math

import pytest

from carom import Box, Kinematic, Position, Rotation, Spin, Velocity, World
from support import ball_at, crate_at, each_rigid_system, near, play


@each_rigid_system
@pytest.mark.parametrize("spin", [0.5, 3, 40])
@pytest.mark.parametrize("starts_still", [False, True])
def test_a_sail_strikes_a_ball_that_lay_far_from_it_within_its_bounds(system, spin, starts_still):
    world = World(system())
    sail = world.spawn(Position(0, 0), Rotation(-math.pi / 4), Box(800, 10), Kinematic(), Spin(0))
    ball_at(world, (150, 150))
    start = 0.5 * starts_still
    play(world, start)
    sail.set(Spin(spin))
    turn = math.pi / 2 - math.asin(15 / math.hypot(150, 150))
    assert play(world, turn / spin + 0.05)[0].time == near(start + turn / spin, 1e-6)


@each_rigid_system
@pytest.mark.parametrize("spawn", [ball_at, crate_at], ids=["ball", "crate"])
def test_a_pusher_that_is_turned_back_far_away_strikes_what_it_has_been_near(system, spawn):
    world = World(system())
    spawn(world, (0, 0))
    side = 10 if spawn is ball_at else 16
    pusher = world.spawn(Position(side + 11, 0), Box(20, 20), Kinematic(), Velocity(100, 0))
    assert not play(world, 1)
    pusher.set(Velocity(-100, 0))
    assert play(world, 1.1)[0].time == near(2.01, 1e-5)
