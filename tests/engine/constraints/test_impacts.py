"""Elastic and simultaneous impacts, against symmetry and the laws of conservation."""

import cmath
import math

import numpy as np
import pytest

from carom import (
    ExactSystem,
    Friction,
    HingeJoint,
    Mass,
    Position,
    Restitution,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import ball_at, crate_at, each_rigid_system, near, on_floor, play

ELASTIC = Restitution(1)


def xy(number):
    return number.real, number.imag


@each_rigid_system
@pytest.mark.parametrize("angle", [0, 0.7, 2.9])
@pytest.mark.parametrize("bystanders", [0, 100])
def test_a_ball_that_strikes_two_at_once_treats_them_alike(system, angle, bystanders):
    world, way = World(system()), cmath.rect(1, angle)
    balls = [ball_at(world, xy(way * place), (0, 0), ELASTIC) for place in (-60, 12j, -12j)]
    balls[0].set(Velocity(*xy(100 * way)))
    for n in range(bystanders):  # So many bring on the cell list.
        ball_at(world, (300 + 40 * (n % 10), 40 * (n // 10)), (30, 0), ELASTIC)
    assert len(play(world, 1)) == 2
    # Each leaves along its normal (0.8, 0.6) at a speed s. Momentum and energy give s = 2 v c / (1 + 2 c^2).
    speed = 2 * 100 * 0.8 / (1 + 2 * 0.8**2)
    right = [100 - 2 * 0.8 * speed, speed * (0.8 + 0.6j), speed * (0.8 - 0.6j)]
    assert [complex(*ball[Velocity]) / way for ball in balls] == near(right, 1e-6)


@each_rigid_system
def test_a_ball_that_flies_into_the_middle_of_a_groove_comes_straight_back(system):
    world = World(system())
    for side in (-1, 1):
        world.spawn(Segment((0, 0), (100 * side, 60)))
    ball = ball_at(world, (0, 100), (0, -200), ELASTIC)
    play(world, 1)
    assert [*ball[Velocity]] == near([0, 200], 1e-6)


@each_rigid_system
def test_a_plank_that_lands_on_two_crates_stays_level(system):
    world, _ = on_floor(system())
    for x in (-80, 80):
        crate_at(world, (x, 16))
    plank = crate_at(world, (0, 100), (0, 0), Mass(20), size=(200, 10))
    play(world, 1)
    assert [*plank[Position]] == near([0, 37], 0.05)


@pytest.mark.parametrize("ratio", [1e4, 3e8, 1e9])
def test_a_ball_between_a_wall_and_a_heavy_one_has_galperins_number_of_impacts(ratio):
    world = World(ExactSystem())
    world.spawn(Segment((0, -50), (0, 50)))
    light = ball_at(world, (40, 0), (0, 0), ELASTIC)
    heavy = ball_at(world, (100, 0), (-120, 0), ELASTIC, Mass(ratio))
    assert len(world.step(60).hits) == math.floor(math.pi / math.atan(ratio**-0.5))
    assert light[Velocity].x ** 2 / ratio + heavy[Velocity].x ** 2 == pytest.approx(120**2, rel=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_an_elastic_box_that_tumbles_on_a_floor_keeps_its_energy(seed):
    (world, _), random = on_floor(ExactSystem(), gravity=(0, -900)), np.random.default_rng(seed)
    width, angle, spin = random.uniform((32, 0, -6), (80, 3, 6))
    box = crate_at(world, (0, 120), (0, 0), ELASTIC, size=(width, 32), angle=angle, spin=spin)

    def energy():
        turning = (width**2 + 32**2) / 24 * box[Spin].rate ** 2
        return 900 * box[Position].y + math.hypot(*box[Velocity]) ** 2 / 2 + turning

    start = energy()
    world.step(10)
    assert energy() == pytest.approx(start, rel=1e-3)


@each_rigid_system
@pytest.mark.parametrize(
    ("friction", "restitution", "x", "angle", "vx", "tilt"),
    [(0.7, 0.3, 0, 0.1, 200, 0), (0.5, 0.3, 5, 0.1, -100, 0.4), (0.7, 0.8, 13, 1.1, 100, 0.1)],
)
def test_a_rebound_from_a_crate_that_friction_locks_makes_no_energy(
    system, friction, restitution, x, angle, vx, tilt
):
    material, size = (Friction(friction), Restitution(restitution)), (16, 16)
    world, _ = on_floor(system(), *material, gravity=(0, 0))
    light = crate_at(
        world, (0, 8 * (math.cos(tilt) + math.sin(tilt))), (0, 0), *material, size=size, angle=tilt
    )
    heavy = crate_at(world, (x, 40), (vx, -300), Mass(300), *material, size=size, angle=angle)
    hinged = crate_at(world, (x - 24, 40), (vx, -300), Mass(14), *material, size=size)
    world.spawn(HingeJoint(heavy, hinged, (x - 12, 40)))
    for _ in range(30):
        world.step(1 / 240)
        bodies = light, heavy, hinged
        twice = sum(b.mass * math.hypot(*b[Velocity]) ** 2 + b.moment * b[Spin].rate ** 2 for b in bodies)
        assert twice < 1.01 * 314 * (vx**2 + 300**2)
