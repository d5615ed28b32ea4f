"""Heaps with joints or heavy bodies in them, which the soft step and the direct solve share."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    ExactSystem,
    Friction,
    HingeJoint,
    Kinematic,
    Mass,
    Motor,
    Position,
    Restitution,
    SliderJoint,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_rigid_system, each_system, near, on_floor, play, room
from support.chains import LINK, ROUGH, chain, planar, widest_gap
from support.tables import check_tables


def loaded_bridge(system, count, mass):
    """Crates that are about to fall on a slack bridge between smooth walls, and the hinges at its ends."""
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(0)
    points = np.append(0, np.cumsum(LINK * np.exp(1j * np.linspace(-0.45, 0.45, 20))))
    links = chain(world, points)
    ends = [world.spawn(HingeJoint(links[i], None, (points[i].real, 0))) for i in (0, -1)]
    for x in (-15, points[-1].real + 15):
        world.spawn(Position(x, 500), Box(20, 1000), Friction(0))
    places = [(20 + 24 * (n % 15) + random.uniform(-2, 2), 30 + 24 * (n // 15)) for n in range(count)]
    crates = [crate_at(world, place, (0, 0), Mass(mass), ROUGH, size=(16, 16)) for place in places]
    return world, links, ends, crates


@each_rigid_system
@pytest.mark.parametrize(("count", "mass"), [(30, 10), (15, 30), (22, 100)])
def test_heavy_crates_that_fall_on_a_light_bridge_gain_no_energy(system, count, mass):
    world, _, _, crates = loaded_bridge(system, count, mass)
    start = planar(crates).imag.mean()
    for _ in range(60):
        world.step(1 / 60)
        assert np.mean(planar(crates).imag + abs(planar(crates, Velocity)) ** 2 / (2 * G)) < start + 1


@each_rigid_system
@pytest.mark.parametrize(("count", "mass"), [(120, 1), (45, 10)])
def test_a_bridge_carries_the_weight_of_a_heap(system, count, mass):
    world, links, ends, crates = loaded_bridge(system, count, mass)
    world.allow_sleep = False
    play(world, 9)
    check_tables(world)
    assert sum(end.joint_force[1] for end in ends) == pytest.approx((20 + count * mass) * G, rel=0.01)
    assert widest_gap(links) < 0.01 and np.median(abs(planar(crates, Velocity))) < 1


def tangle(system):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(1)
    room(world, 160, 1000, ROUGH)
    chains = [
        chain(world, complex(random.uniform(5, 70), 10 + 14 * n) + LINK * np.arange(5)) for n in range(24)
    ]
    return world, chains


@each_system
def test_a_heap_of_loose_chains_holds_together_and_settles(system):
    world, chains = tangle(system)
    for _ in range(20):
        play(world, 0.1)
        check_tables(world)
        # A link may be stopped for a tick before its neighbour hears of it.
        assert max(map(widest_gap, chains)) < G * world.time / 240
    play(world, 6)
    assert np.median([*map(widest_gap, chains)]) < 0.001
    # An end that dangles swings on, as hinges have no friction.
    assert np.median(abs(planar([link for each in chains for link in each], Velocity))) < 0.1


@each_system
def test_a_chain_that_is_hung_up_and_cut_loose_in_a_heap_goes_as_in_a_copy(system):
    world, chains = tangle(system)
    play(world, 0.3)
    hinge = world.spawn(HingeJoint(chains[9][0], None, tuple(chains[9][0][Position])))
    for change in (lambda: None, hinge.despawn):
        change()
        twin = world.copy()
        play(world, 0.3)
        play(twin, 0.3)
        assert twin.checksum() == world.checksum()


@each_rigid_system
@pytest.mark.parametrize(
    "masses", [[1] * 100 + [300], [1, 30, 900], [1, 4, 16, 64, 256]], ids=["tall", "steep", "graded"]
)
def test_a_tower_carries_its_heavy_top_without_sinking(system, masses):
    world, _ = on_floor(system(), ROUGH)
    tower = [crate_at(world, (0, 16 + 32 * n), (0, 0), Mass(mass), ROUGH) for n, mass in enumerate(masses)]
    play(world, 2)
    # A contact may rest a thousandth of a crate's half deep, and is pushed out from twice that.
    assert np.diff(planar(tower)) == near(32j, 0.032) and tower[-1].is_asleep


@each_rigid_system
@pytest.mark.parametrize("count", [60, 100, 130])
@pytest.mark.parametrize("order", [1, -1], ids=["upwards", "downwards"])
def test_a_tall_tower_takes_up_its_heavy_top_calmly_in_either_order(system, count, order):
    world, _ = on_floor(system(), ROUGH)
    masses = [*enumerate([1] * count + [300])][::order]
    tower = [crate_at(world, (0, 16 + 32 * n), (0, 0), Mass(mass), ROUGH) for n, mass in masses]
    for _ in range(30):
        world.step(1 / 240)
        assert abs(planar(tower, Velocity)).max() < 2 * G / 240


@each_rigid_system
def test_a_pyramid_of_120_crates_carries_a_thousand_times_the_mass_of_one(system):
    world, _ = on_floor(system(), ROUGH)
    places = [(33 * n + 16.5 * row, 16 + 32 * row) for row in range(15) for n in range(15 - row)]
    crates = [crate_at(world, place, (0, 0), ROUGH) for place in places]
    crates.append(crate_at(world, (231, 496), (0, 0), Mass(1000), ROUGH))
    start = planar(crates)
    play(world, 2)
    assert planar(crates) == near(start, 0.5) and crates[-1].is_asleep


@each_rigid_system
@pytest.mark.parametrize("restitution", [0, 0.3, 0.8])
@pytest.mark.parametrize(("between", "mass"), [(1, 100), (3, 100), (3, 3000)])
@pytest.mark.parametrize("speed", [250, 700])
def test_a_heavy_crate_does_not_sink_through_light_ones_that_lie_on_another(
    system, restitution, between, mass, speed
):
    material = ROUGH, Restitution(restitution**0.5)
    world, _ = on_floor(system(), *material)
    masses = [mass, *[1] * between, mass]
    tower = [
        crate_at(world, (0, 7 + 14 * n), (0, 0), Mass(each), *material, size=(14, 14))
        for n, each in enumerate(masses)
    ]
    tower[-1].set(Position(0, 14 * len(tower) + 2), Velocity(0, -speed))
    for _ in range(80):
        world.step(1 / 240)
        assert abs(np.diff(planar(tower))).min() > 13


def test_what_a_heavy_crate_has_pressed_stays_still_when_that_is_taken_away():
    world, _ = on_floor(ExactSystem(), ROUGH)
    world.allow_sleep = False
    tower = [crate_at(world, (0, 16 + 32 * n), (0, 0), Mass(300 if n == 6 else 1), ROUGH) for n in range(7)]
    play(world, 0.5)
    tower.pop().despawn()
    for _ in range(30):
        world.step(1 / 60)
        assert abs(planar(tower, Velocity)).max() < G / 60


@each_rigid_system
def test_a_ball_that_is_put_into_a_row_moves_it_without_setting_it_going(system):
    world = World(system(), gravity=(0, 0))
    row = [ball_at(world, (20 * n, 0)) for n in range(6)]
    play(world, 0.1)
    row.insert(0, ball_at(world, (-8, 0)))
    play(world, 2)
    assert np.diff(planar(row).real).min() > 19.9 and abs(planar(row, Velocity)).max() < 1


@each_rigid_system
@pytest.mark.parametrize("shape", [Box(32, 32), Circle(16)], ids=["crates", "balls"])
@pytest.mark.parametrize("count", [3, 5])
def test_a_row_that_a_piston_has_crushed_is_not_fired_off(system, shape, count):
    world, _ = on_floor(system())
    world.spawn(Position(32 * count + 10, 50), Box(20, 100))
    world.spawn(Position(0, 43), Box(2000, 20))
    world.spawn(Position(-30, 16), Box(40, 30), Kinematic(), Velocity(60, 0))
    row = [world.spawn(Position(16 + 32 * n, 16), Velocity(0, 0), Spin(0), shape) for n in range(count)]
    for _ in range(32 * count + 90):
        world.step(1 / 60)
        assert abs(planar(row, Velocity)).max() < 5 * 60 and planar(row).real.max() < 32 * count


def test_a_pyramid_of_unequal_crates_stays_on_a_driven_platform():
    """The direct solve searches in every tick here, and in one its path strays far."""
    tilt = 0.015170371949672657
    world = World(ExactSystem(), gravity=(G * math.sin(tilt), -G * math.cos(tilt)))
    platform = crate_at(world, (0, -10), (0, 0), Friction(1), size=(900, 20))
    world.spawn(SliderJoint(platform, None, (1, 0)), Motor(-16.638506590306456, max_force=1e9))
    for row, kinds in enumerate(
        ["001011000", "00020102", "0210020", "011002", "02220", "1001", "002", "02", "1"]
    ):
        for n, kind in enumerate(kinds):
            place = -73.92366410672065 + 25 * (n - (len(kinds) - 1) / 2), 12 * (row + 0.5)
            crate_at(world, place, (0, 0), Friction(0.6), Mass((1, 10, 300)[int(kind)]), size=(24, 12))
    play(world, 7)
    assert np.ptp(world.query(Velocity)[Velocity], axis=0) == near(0, 1e-3)
