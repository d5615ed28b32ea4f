"""Sensors and one-way shapes."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    Friction,
    Kinematic,
    Layers,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    Velocity,
    World,
)
from support import SYSTEMS, G, ball_at, each_system, motion, near, on_floor, play


def crossings(events):
    return [each.time for each in events.entries], [each.time for each in events.exits]


@each_system
def test_one_arc_enters_a_sensor_on_its_way_up_and_again_on_its_way_down(system):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, 200), Box(100, 20), Sensor())
    ball_at(world, (0, 0), (0, 1000))
    low, high = (math.sqrt(1 - y / 500) for y in (180, 220))
    tolerance = 0.005 if "Euler" in repr(system) else 1e-12
    entries, exits = crossings(world.step(2))
    assert (entries, exits) == (near([1 - low, 1 + high], tolerance), near([1 - high, 1 + low], tolerance))


@each_system
def test_a_sensor_of_several_parts_is_entered_once(system):
    world = World(system())
    world.spawn(Polygon([(0, -20), (300, -20), (300, 20), (200, 5), (100, 20), (50, 5), (0, 20)]), Sensor())
    ball = ball_at(world, (-50, 0), (100, 0))
    assert crossings(world.step(4)) == (near([0.4], 1e-10), near([3.6], 1e-10))
    assert motion(ball)[0] == near((350, 0, 100, 0), 1e-9)


@each_system
def test_a_ball_that_is_a_sensor_passes_through_walls_and_balls(system):
    world = World(system())
    probe = ball_at(world, (0, 0), (100, 0), Sensor())
    wall, ball = world.spawn(Segment((50, -9), (50, 9))), ball_at(world, (200, 0), (-50, 0), Layers(1, 1))
    events = world.step(1.6)
    assert [(each.b, each.time) for each in events.entries.between(probe)] == [
        (wall, near(0.4, 1e-12)),
        (ball, near(1.2, 1e-12)),
    ]
    assert len(events.exits) == 2
    assert not events.hits


@each_system
def test_a_turning_sensor_sweeps_over_a_resting_ball(system):
    world, _ = on_floor(system())
    world.spawn(Position(0, 110), Segment((0, 0), (150, 0)), Sensor(), Kinematic(), Spin(-1))
    ball_at(world, (0, 10))
    half = math.asin(0.1)
    assert crossings(world.step(3)) == (near([math.pi / 2 - half], 1e-5), near([math.pi / 2 + half], 1e-5))


@each_system
def test_an_overlap_outlasts_writes_and_swaps_and_ends_once(system):
    world = World(system())
    zone, ball = world.spawn(Box(100, 100), Sensor()), ball_at(world, (0, 0))
    entered = []
    world.on_enter(ball, zone, entered.append)
    assert crossings(world.step(1)) == ([0], [])
    changes = [
        lambda: zone.set(Position(5, 0)),
        lambda: ball.set(Circle(3)),
        lambda: ball.set(Position(9, 9)),
    ]
    changes += [lambda other=other: setattr(world, "system", other()) for other in SYSTEMS.values()]
    for change in changes:
        change()
        assert crossings(world.step(1)) == ([], [])
    zone.set(Position(500, 0))
    assert crossings(world.step(1)) == ([], [7])
    ball.set(Position(500, 0))
    assert crossings(world.step(1)) == ([8], [])
    zone.despawn()
    assert crossings(world.step(1)) == ([], [])
    assert len(entered) == 2


@each_system
@pytest.mark.parametrize("ledge", [Box(32, 8), Segment((-16, 4), (16, 4))])
def test_only_a_ball_that_has_cleared_one_way_tiles_lands_on_them(system, ledge):
    world, _ = on_floor(system())
    world.spawn_many({Position: [(x, 96) for x in range(-320, 640, 32)]}, ledge, OneWay())
    apexes = np.repeat([60, 95, 104, 109, 112, 150], 8)
    starts = [(4 * (n % 8), 10) for n in range(len(apexes))]
    throws = np.column_stack([np.full(len(apexes), 150), np.sqrt(2 * G * (apexes - 10))])
    balls = world.spawn_many({Position: starts, Velocity: throws}, Circle(10), Layers(2, 1))
    play(world, 2)
    assert balls[Position][:, 1] == near(np.where(apexes > 110, 110, 10), 0.01)
    assert balls[Velocity][:, 0] == near(150, 0.1)


@each_system
@pytest.mark.parametrize(
    "parts",
    [[OneWay((-3, 0))], [OneWay(), Rotation(math.pi / 2)], [OneWay(), Rotation(math.pi / 2), Kinematic()]],
)
def test_a_one_way_direction_turns_with_its_entity(system, parts):
    world = World(system())
    world.spawn(Box(20, 20), *parts)
    ball = ball_at(world, (50, 0), (-100, 0), Restitution(1))
    assert not play(world, 1)
    ball.set(Velocity(100, 0))
    assert [hit.point for hit in play(world, 1)] == [near((-10, 0), 1e-9)]


@each_system
@pytest.mark.parametrize("speed", [0, 600])
@pytest.mark.parametrize("seed", range(4))
def test_a_bouncy_heap_stays_on_a_one_way_lift(system, speed, seed):
    world, random = World(system(), gravity=(0, -1000)), np.random.default_rng(seed)
    lift = world.spawn(Position(0, 0), Segment((-2000, 0), (2000, 0)), OneWay(), Kinematic())
    places = 10.0 * np.array(list(np.ndindex(4, 5))) + (0, 6) + random.random((20, 2))
    columns = {Position: places, Rotation: random.random(20)}
    heap = world.spawn_many(columns, Spin(0), Box(9, 2), Friction(0.7), Restitution(0.4))
    for frame in range(200):
        lift.set(Velocity(0, speed * math.sin(frame / 30)))
        world.step(1 / 144)
        assert heap[Position][:, 1].min() > lift[Position].y
