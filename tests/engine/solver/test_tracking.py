"""Bodies that lean on dynamic ones fall as inverted pendulums do (Housner, 1963)."""

import math

import numpy as np
import pytest
from scipy.integrate import quad

from carom import (
    Box,
    Capsule,
    Circle,
    ExactSystem,
    Friction,
    Mass,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_system, near, on_floor, play, room
from support.saving import step_beside_twins

ROUGH = Friction(1), Restitution(0)
# A manifold lags by up to 0.02 rad, about the lean at the start, until it is first turned.
LAG = 0.1


def time_to_fall(length, start, end):
    """That of an inverted pendulum from rest, between two angles off the vertical."""

    def pace(root):  # The angle is start + root^2, which takes out the pole.
        return 2 * root / math.sqrt(2 * G / length * (math.cos(start) - math.cos(start + root**2)))

    return quad(pace, 0, math.sqrt(end - start))[0]


def time_until(world, has_fallen):
    while world.time < 4 and not has_fallen():
        world.step(1 / 480)
    return world.time


def slab_on_floor(system):
    world, _ = on_floor(system(), *ROUGH)
    return world, crate_at(world, (0, 16), (0, 0), Mass(4), *ROUGH, size=(400, 32))


@each_system
@pytest.mark.parametrize("lean", [0.02, -0.05])
def test_a_crate_on_its_corner_falls_over_on_a_loose_slab(system, lean):
    (world, _), reach = slab_on_floor(system), 16 * math.sqrt(2)
    place = reach * math.sin(lean), 32 + reach * math.cos(lean)
    crate = crate_at(world, place, (0, 0), Mass(1), *ROUGH, angle=math.pi / 4 - lean)
    time = time_until(world, lambda: abs(crate[Rotation].angle - math.pi / 4) > 0.5)
    assert time == pytest.approx(time_to_fall(4 / 3 * reach, abs(lean), 0.5), rel=LAG)


@each_system
def test_a_capsule_rolls_over_on_its_round_end(system):
    """Its centre of mass falls by `half (1 - cos)`, and turns about the point under the end's centre."""
    (world, _), half, radius, lean = slab_on_floor(system), 20, 10, 0.02
    place = half * math.sin(lean), 32 + radius + half * math.cos(lean)
    shape = Capsule((0, -half), (0, half), radius)
    body = world.spawn(Position(*place), Velocity(0, 0), Rotation(-lean), Spin(0), shape, Mass(1), *ROUGH)

    def pace(root):
        angle = lean + root**2
        moment = body.moment + half**2 + radius**2 + 2 * half * radius * math.cos(angle)
        return 2 * root / math.sqrt(2 * G * half * (math.cos(lean) - math.cos(angle)) / moment)

    time = time_until(world, lambda: body[Rotation].angle < -0.6)
    assert time == pytest.approx(quad(pace, 0, math.sqrt(0.6 - lean))[0], rel=LAG)


@each_system
@pytest.mark.parametrize("count", [3, 6, 10])
def test_a_tower_that_leans_too_far_topples_like_one_block(system, count):
    (world, _), tipping = on_floor(system(), *ROUGH), math.atan(1 / count)
    turn = np.exp(-1.1j * tipping)
    places = [turn * complex(-16, 16 + 32 * n) for n in range(count)]
    tower = [crate_at(world, (at.real, at.imag), (0, 0), *ROUGH, angle=-1.1 * tipping) for at in places]
    time = time_until(world, lambda: tower[count // 2][Rotation].angle < -2 * tipping)
    length = 4 / 3 * 16 * math.hypot(1, count)
    assert time == pytest.approx(time_to_fall(length, 0.1 * tipping, tipping), rel=LAG)


@each_system
def test_a_ball_slides_off_a_loose_ball_in_a_socket(system):
    world, _ = on_floor(system(), Restitution(0))
    for x in (-10, 10):
        world.spawn(Segment((x, 0), (x, 11)), Restitution(0))
    ball_at(world, (0, 10), (0, 0), Restitution(0))
    top = ball_at(world, (20 * math.sin(0.01), 10 + 20 * math.cos(0.01)), (0, 0), Restitution(0))
    time = time_until(world, lambda: top[Position].x > 20 * math.sin(0.7))
    assert time == pytest.approx(time_to_fall(20, 0.01, 0.7), rel=LAG)


@each_system
def test_a_crate_that_is_pushed_along_a_loose_slab_tips_at_its_end(system):
    world, _ = slab_on_floor(system)
    crate = crate_at(world, (170, 48), (0, 0), Mass(0.2), Friction(0), Restitution(0))
    crate.set(Velocity(10, 0))
    time_until(world, lambda: crate[Rotation].angle < -0.05)
    # Its centre has then been past the end for as long as a turn of G x / (I / m) takes with x = 10 t.
    late = (0.05 * 6 * 32**2 / 6 / (10 * G)) ** (1 / 3)
    assert crate[Position].x == near(200 + 10 * late, 1.5)


def test_a_flowing_heap_of_mixed_shapes_goes_on_alike_in_its_twins():
    world = World(ExactSystem(), gravity=(0.7 * G, -0.7 * G))
    room(world, 400, 400, *ROUGH)
    shapes = Circle(9), Box(16, 16), Capsule((-4, 0), (4, 0), 6)
    for n in range(90):
        place = Position(12 + 22 * (n % 6) + n % 5 / 5, 12 + 22 * (n // 6))
        world.spawn(place, Velocity(0, 0), Rotation(0), Spin(0), shapes[n % 7 % 3], Friction(0.5))
    for _ in range(12):
        play(world, 0.1)
        step_beside_twins(world, 0.05)
