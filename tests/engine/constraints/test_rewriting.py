"""Bodies that the game writes to in every frame keep their contacts."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    Friction,
    Kinematic,
    Mass,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Spin,
    Velocity,
    World,
)
from support import crate_at, each_system, on_floor, play

PLANKS = [
    Box(60, 10),
    Polygon([(-30, -5), (30, -5), (30, 5), (-30, 5)]),
    Capsule((-25, 0), (25, 0), 5),
]


def planks_on_slope(system, shape):
    """Gravity leans by 0.35, and friction holds up to 0.49."""
    world, _ = on_floor(system(), Friction(0.7), gravity=(350, -1000))
    planks = [world.spawn(Position(0, 5 + 10 * n), Spin(0), shape, Friction(0.7)) for n in range(3)]
    play(world, 1)
    return world, planks


def creep_and_hits(world, planks, rate, write):
    start, hits = [plank[Position].x for plank in planks], 0
    for frame in range(2 * rate):
        for plank in planks:
            write(plank, frame)
        hits += len(world.step(1 / rate).hits)
    return max(abs(plank[Position].x - x) for plank, x in zip(planks, start, strict=True)), hits


@each_system
@pytest.mark.parametrize("rate", [60, 144])
@pytest.mark.parametrize("shape", PLANKS, ids=["boxes", "polygons", "capsules"])
def test_planks_that_are_given_their_shape_again_neither_creep_nor_hit(system, rate, shape):
    creep, hits = creep_and_hits(*planks_on_slope(system, shape), rate, lambda plank, _: plank.set(shape))
    assert creep < 0.02 and hits == 0


@each_system
@pytest.mark.parametrize("rate", [60, 144])
def test_planks_that_are_nudged_to_and_fro_neither_creep_nor_hit(system, rate):
    def nudge(plank, frame):
        plank.set(Position(*plank[Position] + (0.01 * (-1) ** frame, 0)))

    creep, hits = creep_and_hits(*planks_on_slope(system, PLANKS[0]), rate, nudge)
    assert creep < 0.1 and hits == 0


@each_system
@pytest.mark.parametrize("rate", [60, 144, 240])
def test_a_crowd_that_is_moved_to_one_point_by_its_positions_keeps_apart(system, rate):
    world = World(system())
    places = 21.0 * (np.array(list(np.ndindex(7, 7))) - 3) + np.random.default_rng(0).uniform(0, 0.5, (49, 2))
    crowd = world.spawn_many({Position: places}, Velocity(0, 0), Circle(10))
    for _ in range(3 * rate):
        places = crowd[Position]
        crowd.set(Position, places * (1 - 20 / rate / np.maximum(np.hypot(*places.T), 1))[:, None])
        world.step(1 / rate)
    assert pdist(crowd[Position]).min() > 17


@each_system
@pytest.mark.parametrize("rate", [60, 144])
@pytest.mark.parametrize("seed", range(3))
def test_crates_stay_in_a_thin_box_that_is_shaken_at_speed(system, rate, seed):
    world, random = World(system(), gravity=(0, -1000)), np.random.default_rng(seed)
    walls = world.spawn(
        Position(0, 0), Chain([(-40, -40), (40, -40), (40, 40), (-40, 40)], loop=True), Kinematic()
    )
    places = 19.0 * np.array(list(np.ndindex(4, 3))) - (28, 19)
    crates = world.spawn_many({Position: places, Rotation: random.random(12)}, Spin(0), Box(6, 2))
    for frame in range(rate):
        walls.set(Velocity(3000 * math.cos(20 * frame / rate), 3000 * math.sin(13 * frame / rate)))
        world.step(1 / rate)
        assert abs(crates[Position] - walls[Position]).max() < 40


@each_system
@pytest.mark.parametrize("seed", [2, 3, 30])
def test_a_bouncy_crowd_of_unequal_masses_that_is_forced_into_a_wedge_stays_in_it(system, seed):
    world, random = World(system()), np.random.default_rng(seed)
    world.spawn(Chain([(0, 0), (400, -200), (400, 200)], loop=True))
    places = np.array(list(np.ndindex(3, 8))) * (9.6, 9) + (200, -31.5)
    columns = {Position: places, Mass: 100 ** random.random(24)}
    crowd = world.spawn_many(columns, Velocity(0, 0), Box(8, 3), Restitution(0.5))
    for _ in range(144):
        places = crowd[Position]
        crowd.apply_force(-3000 * places * (crowd.mass / np.hypot(*places.T))[:, None])
        world.step(1 / 144)
        x, y = crowd[Position].T
        assert (abs(y) < x / 2).all()


@each_system
@pytest.mark.parametrize("seed", [3, 6])
def test_planks_that_are_driven_into_a_wedge_in_every_frame_do_not_sink_through_by_degrees(system, seed):
    world, random = World(system()), np.random.default_rng(seed)
    world.spawn(Chain([(0, 0), (400, -200), (400, 200)], loop=True))
    places = np.array(list(np.ndindex(3, 6))) * (9.6, 9) + (80, -22.5)
    columns = {Position: places, Mass: 100 ** random.random(18)}
    crowd = world.spawn_many(columns, Spin(0), Box(8, 1), Restitution(0.5))
    for _ in range(288):
        places = crowd[Position]
        crowd.set(Velocity, -600 * places / np.hypot(*places.T)[:, None])
        world.step(1 / 144)
        x, y = crowd[Position].T
        assert (abs(y) < x / 2).all()


@each_system
@pytest.mark.parametrize("seconds", [0.0501, 0.1001, 0.2021])
def test_a_crate_that_loses_its_spin_as_it_topples_stops_turning(system, seconds):
    world, _ = on_floor(system())
    crate = crate_at(world, (0, 16 * (math.cos(0.7) + math.sin(0.7))), angle=0.7)
    world.step(seconds)
    angle, rate = crate[Rotation].angle, crate[Spin].rate
    crate.remove(Spin)
    world.step(0.5)
    assert rate < 0
    assert crate[Rotation].angle == pytest.approx(angle, abs=-rate / 240)


@each_system
@pytest.mark.parametrize("rate", [30, 60, 120])
def test_a_crate_keeps_its_place_on_a_platform_that_is_steered_in_every_frame(system, rate):
    """The sum of the frames is now above and now below the time of a tick."""
    world = World(system(), gravity=(0, -1000))
    platform = world.spawn(Position(0, -10), Box(400, 20), Kinematic(), Friction(1))
    crate = crate_at(world, (0, 16), (0, 0), Friction(1))
    play(world, 0.5, dt=1 / rate)
    offsets = []
    for frame in range(25 * rate):
        platform.set(Velocity(50 * math.sin(frame / rate), 0))
        world.step(1 / rate)
        offsets.append(crate[Position].x - platform[Position].x)
    assert np.ptp(offsets) < 0.02  # A lag of one tick would be 0.2 px.
