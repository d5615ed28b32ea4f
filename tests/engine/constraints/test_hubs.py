"""Light planks that carry many crates side by side, against statics."""

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    Drag,
    ExactSystem,
    Force,
    Friction,
    HingeJoint,
    Kinematic,
    Mass,
    Motor,
    Position,
    Spin,
    Velocity,
    World,
)
from support import G, crate_at, each_system, load_on, near, on_floor, play
from support.saving import step_beside_twins
from support.tables import check_tables

ROUGH = Friction(0.8)


def load(world, top, columns, rows, mass, drop=0):
    places = [
        (34 * (n - (columns - 1) / 2), top + 16 + 32 * row + drop * (row + 1 + n % 3))
        for row in range(rows)
        for n in range(columns)
    ]
    return world.spawn_many({Position: places}, Spin(0), Box(32, 32), ROUGH, Mass(mass))


def shelf(system, columns, legs=1, gravity=(0, -G)):
    world, floor = on_floor(system(), ROUGH, gravity=gravity)
    for x in (-14 * columns, 14 * columns):
        for n in range(legs):
            crate_at(world, (x, 8 + 16 * n), (0, 0), ROUGH, size=(40, 16))
    crate_at(world, (0, 16 * legs + 5), (0, 0), ROUGH, size=(34 * columns + 20, 10))
    return world, floor


@each_system
@pytest.mark.parametrize("drop", [0, 5])
@pytest.mark.parametrize(("columns", "rows", "mass"), [(16, 2, 1), (10, 1, 10), (4, 3, 30), (10, 9, 3)])
def test_crates_come_to_rest_on_a_shelf(system, columns, rows, mass, drop):
    world, floor = shelf(system, columns, legs=2)
    load(world, 42, columns, rows, mass, drop)
    play(world, 8)
    check_tables(world)
    assert world.at_rest
    weight = (columns * rows * mass + 5) * G
    assert load_on(world, floor) == pytest.approx(weight, rel=0.01)


@each_system
def test_crates_do_not_wander_down_a_sloping_shelf(system):
    world, _ = shelf(system, 16, gravity=(0.1 * G, -G))
    world.allow_sleep = False
    crates = load(world, 26, 16, 2, 1)
    play(world, 2)
    before = crates[Position]
    play(world, 4)
    assert crates[Position] == near(before, 0.02)


@each_system
def test_cargo_rides_on_a_light_cart(system):
    world, _ = on_floor(system(), ROUGH)
    cart = crate_at(world, (0, 40), (0, 0), ROUGH, Mass(0.3), size=(300, 10))
    for x in (-130, 130):
        wheel = world.spawn(Position(x, 15), Spin(0), Circle(15), ROUGH, Mass(0.1))
        world.spawn(HingeJoint(wheel, cart, (x, 15)), Motor(-10, 8000))
    crates = load(world, 45, 4, 3, 1)
    play(world, 3)
    before = crates[Position] - cart[Position]
    play(world, 5)
    assert cart[Velocity] == near(Velocity(150, 0), 0.5)
    assert crates[Position] - cart[Position] == near(before, 0.1)


def test_a_shaken_shelf_goes_on_alike_in_a_copy_and_from_a_file():
    world, floor = shelf(ExactSystem, 10)
    floor.set(Kinematic())
    load(world, 26, 10, 3, 2, drop=5)
    for n in range(25):
        floor.set(Velocity(150 * np.sin(n / 2) * (n < 15), 0))
        step_beside_twins(world, 0.11)


@each_system
def test_a_house_of_planks_and_many_pillars_of_one_mass_comes_to_rest(system):
    world, _ = on_floor(system(), ROUGH)
    for storey, pillars in enumerate([9, 7, 10, 6, 8]):
        for x in np.linspace(-190, 190, pillars):
            crate_at(world, (x, 50 * storey + 20), (0, 0), ROUGH, size=(20, 40))
        roof = crate_at(world, (0, 50 * storey + 45), (0, 0), ROUGH, size=(400, 10))
    play(world, 4)
    assert world.at_rest
    assert roof[Position] == near(Position(0, 245), 0.5)


@each_system
def test_a_light_blade_pushes_a_row_at_a_steady_speed(system):
    world = World(system())
    places = [(20, 21 * n - 136.5) for n in range(14)]
    world.spawn_many({Position: places}, Velocity(0, 0), Circle(10), Mass(5), Drag(20))
    blade = world.spawn(Velocity(0, 0), Box(20, 314), Force(14 * 20 * 100, 0))
    play(world, 3)
    for _ in range(30):
        world.step(1 / 60)
        assert blade[Velocity].x == near(100, 0.1)


@each_system
@pytest.mark.parametrize("moment", [0.1, 1, 10])
def test_crates_with_a_tiny_moment_stand(system, moment):
    world, _ = on_floor(system(), ROUGH)
    places = [(0.3 * (-1) ** n, 16 + 32 * n) for n in range(6)]
    crates = world.spawn_many({Position: places}, Spin(0), Box(32, 32), ROUGH, Mass(1, moment=moment))
    play(world, 4)
    assert world.at_rest
    assert crates[Position] == near(np.array(places), 0.5)
