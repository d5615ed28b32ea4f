"""Small heaps under loads that no ratio of two masses tells of, against statics."""

from math import cos, pi, sin

import numpy as np
import pytest

from carom import (
    Box,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    Polygon,
    Position,
    Spin,
    Velocity,
    WeldJoint,
    World,
)
from support import G, crate_at, each_system, load_on, near, on_floor, play
from support.saving import step_beside_twins
from support.tables import check_tables

ROUGH = Friction(0.8)


def tower(world, masses, size=32):
    """It is a little crooked."""
    return [
        crate_at(
            world, (size * (n % 3 - 1) / 50, size * (n + 0.5)), (0, 0), ROUGH, Mass(m), size=(size, size)
        )
        for n, m in enumerate(masses)
    ]


@each_system
@pytest.mark.parametrize("masses", [[1] * 4 + [25] * 6, [1, 1, 20, 1, 20, 20, 20, 1, 20, 20]])
def test_a_tower_bears_the_sum_of_its_masses(system, masses):
    world, floor = on_floor(system(), ROUGH)
    top = tower(world, masses)[-1]
    play(world, 4)
    check_tables(world)
    assert world.at_rest
    assert top[Position].y == near(32 * 9.5, 0.2)
    assert load_on(world, floor) == pytest.approx(G * sum(masses), rel=0.01)


@each_system
@pytest.mark.parametrize(("size", "gravity"), [(32, 300_000), (1, 5_000), (1, 10_000)])
def test_a_tower_stands_under_strong_gravity(system, size, gravity):
    world, _ = on_floor(system(), ROUGH, gravity=(0, -gravity))
    top = tower(world, [1] * 9, size)[-1]
    play(world, 3)
    assert world.at_rest
    assert top[Position].y == near(8.5 * size, 0.01 * size)


@each_system
def test_a_tower_keeps_its_height_in_a_lift_that_speeds_up(system):
    world = World(system(), gravity=(0, -G))
    lift = world.spawn(Position(0, -10), Box(300, 20), Kinematic(), ROUGH)
    top = tower(world, [1] * 8 + [30])[-1]
    for frame in range(240):
        lift.set(Velocity(0, 10 * G * frame / 240))
        world.step(1 / 240)
    assert top[Position].y - lift[Position].y == near(10 + 32 * 8.5, 0.5)


@each_system
def test_legs_bear_a_deck_of_welded_crates(system):
    world, _ = on_floor(system(), ROUGH)
    for place in [(x, 8 + 16 * n) for n in range(3) for x in (-100, 100)]:
        crate_at(world, place, (0, 0), ROUGH, size=(24, 16))
    deck = crate_at(world, (0, 53), (0, 0), ROUGH, Mass(30), size=(400, 10))
    for n in range(30):
        crate = crate_at(world, (33 * (n % 10 - 4.5), 74 + 32 * (n // 10)), (0, 0), Mass(30))
        world.spawn(WeldJoint(crate, deck))
    play(world, 4)
    assert world.at_rest
    assert deck[Position].y == near(53, 0.1)


@each_system
def test_an_arch_with_a_heavy_crown_comes_to_rest(system):
    world, _ = on_floor(system(), ROUGH)
    for n in range(15):
        left, right = pi * n / 15, pi * (n + 1) / 15
        corners = [
            (r * cos(a), r * sin(a)) for r, a in [(100, left), (170, left), (170, right), (100, right)]
        ]
        world.spawn(Position(0, 0), Spin(0), Polygon(corners), ROUGH, Mass(25 if 4 <= n <= 10 else 1))
    play(world, 4)
    assert world.at_rest


@each_system
@pytest.mark.parametrize("depth", [0.5, 4])
@pytest.mark.parametrize("mass", [300, 3000])
def test_a_load_that_is_put_into_a_stack_rises_and_squeezes_no_crate_out(system, depth, mass):
    world, _ = on_floor(system(), ROUGH)
    tilts = [0, 0.01, -0.01, 0.01]
    legs = [
        crate_at(world, (x, 12 + (24 - depth) * n), (0, 0), ROUGH, size=(40, 24), angle=tilt)
        for n, tilt in enumerate(tilts)
        for x in (-80, 80)
    ]
    load = crate_at(world, (0, 106 - 4 * depth), (0, 0), ROUGH, Mass(mass), size=(200, 20))
    play(world, 3)
    assert load[Position].y == near(106, 0.1)
    assert np.abs([leg[Position].x for leg in legs]) == near(80, 1)


def test_a_tower_turns_rigid_alike_at_any_frame_rate_and_in_its_twins():
    worlds = [on_floor(ExactSystem(), ROUGH)[0] for _ in range(2)]
    towers = [tower(world, [1] * 4 + [25] * 6) for world in worlds]
    for _ in range(16):
        step_beside_twins(worlds[0], 1 / 16)
    worlds[1].step(1)
    assert [crate[Position] for crate in towers[0]] == [crate[Position] for crate in towers[1]]
