"""Simple heaps under loads that no ratio of two masses tells of, against statics."""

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
from carom.engine.ecs.state import state_of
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
@pytest.mark.parametrize(("size", "count"), [(16, 60), (32, 25), (32, 30), (32, 35), (128, 45)])
def test_a_slender_tower_that_is_nudged_does_not_buckle(system, size, count):
    """The nudge has a hundredth of the energy that would tip it over as one block."""
    world, _ = on_floor(system(), ROUGH)
    crates = tower(world, [1] * count, size)
    play(world, 0.5)
    spin = 0.1 * (1.5 * G / (size * count**3)) ** 0.5
    for crate in crates:
        crate.set(Velocity(spin * crate[Position].y, 0), Spin(-spin))
    play(world, 12)
    assert tuple(crates[-1][Position]) == near((0, (count - 0.5) * size), 0.25 * size)


@pytest.mark.parametrize(("rows", "masses"), [(12, [1] * 30), (8, [1] * 13 + [16])])
@pytest.mark.parametrize("seed", range(3))
def test_a_slender_tower_on_a_large_heap_does_not_buckle(rows, masses, seed):
    """Its middle is within 5 px of that of its foot, with 16 to spare."""
    world, _ = on_floor(ExactSystem(), ROUGH)
    for row in range(rows):
        for n in range(rows - row):
            crate_at(world, (35 * (n - (rows - row - 1) / 2), 16 + 32 * row), (0, 0), ROUGH)
    offsets = np.random.default_rng(seed).uniform(-2.5, 2.5, len(masses))
    for n, (x, mass) in enumerate(zip(offsets, masses, strict=True)):
        top = crate_at(world, (x, 16 + 32 * (rows + n)), (0, 0), ROUGH, Mass(mass))
    play(world, 15)
    assert top[Position].x == near(0, 16)


def test_a_stout_column_that_is_only_landing_is_left_to_the_soft_step():
    world, _ = on_floor(ExactSystem(), ROUGH)
    for n in range(12):
        crate_at(world, (n % 3 / 2, 30 + 20 * n), (0, 0), ROUGH, size=(14, 14))
    for _ in range(120):
        world.step(1 / 240)
        assert not state_of(world).workspace.sim.pairs["burdened"].any()


@each_system
def test_a_stack_of_combs_comes_to_rest_where_it_stands(system):
    world, _ = on_floor(system(), ROUGH)
    teeth = [(x + dx, y) for x in range(-75, 60, 20) for dx, y in [(0, -10), (10, -10), (10, 0), (20, 0)]]
    outline = [*teeth, (65, -10), (75, -10), (75, 10), (-75, 10)]
    places = [(n % 3 - 1, 10 + 20 * n) for n in range(8)]
    combs = [world.spawn(Position(*place), Spin(0), Polygon(outline), ROUGH) for place in places]
    play(world, 5)
    assert world.at_rest
    assert np.array([tuple(comb[Position]) for comb in combs]) == near(np.array(places), 0.5)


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


def plates(world, count, thickness):
    offsets = np.random.default_rng(0).uniform(-5, 5, count)
    size = 100, thickness
    return [
        crate_at(world, (x, thickness * (n + 0.5)), (0, 0), ROUGH, size=size) for n, x in enumerate(offsets)
    ]


@each_system
@pytest.mark.parametrize(("count", "thickness"), [(60, 2), (60, 5), (120, 5)])
@pytest.mark.parametrize("mass", [20, 300])
def test_a_stack_of_any_number_of_plates_neither_sags_nor_buckles(system, count, thickness, mass):
    world, _ = on_floor(system(), ROUGH)
    stack = plates(world, count, thickness)
    start = [plate[Position].x for plate in stack]
    load = crate_at(world, (0, count * thickness + 25), (0, 0), ROUGH, Mass(mass), size=(40, 40))
    play(world, 5)
    assert world.at_rest
    assert load[Position].y == near(count * thickness + 20, 0.5)
    assert [plate[Position].x for plate in stack] == near(start, 1)


@each_system
@pytest.mark.parametrize("seed", range(6))
def test_unequal_slabs_that_are_stacked_into_each_other_rise_as_one_and_gain_no_speed(system, seed):
    world, _ = on_floor(system(), ROUGH)
    random = np.random.default_rng(seed)
    heights = random.choice([2, 4, 10, 30], 16)
    overlaps = random.uniform(0, 0.3, 16) * np.minimum(heights, np.roll(heights, 1))
    for y, height in zip(np.cumsum(heights - overlaps) - heights / 2, heights, strict=True):
        mass = Mass(random.choice([1, 1, 10, 300]))
        crate_at(world, (random.uniform(-2, 2), y), (0, 0), ROUGH, mass, size=(100, height))
    slabs = world.query(Velocity)
    for _ in range(150):
        world.step(1 / 60)
        assert np.abs(slabs[Velocity]).max() < 1
    assert slabs[Position][:, 1] == near(np.cumsum(heights) - heights / 2, 0.2)
