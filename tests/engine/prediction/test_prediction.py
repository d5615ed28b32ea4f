import numpy as np
import pytest

import carom
from carom import (
    Box,
    Capsule,
    Circle,
    ContactSpring,
    Drag,
    ExactSystem,
    Friction,
    Kinematic,
    OneWay,
    Position,
    Restitution,
    Segment,
    Sensor,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import ball_at, each_system, motion, near, on_floor, room


@carom.component
class Ghost:
    pass


class Wrapped:
    """A system of a user's own, of which the engine knows nothing."""

    def step(self, world, dt):
        ExactSystem().step(world, dt)


def course(system):
    world = World(system, gravity=(0, -900), wind=(-40, 0))
    room(world, 600, 600)
    world.spawn_many({Position: [(x, 16) for x in range(16, 600, 32)]}, Box(32, 32))
    world.spawn_many({Position: [(x, y) for x in range(50, 600, 70) for y in (250, 330)]}, Circle(8))
    world.spawn(Segment((0, 150), (600, 120)), OneWay())
    world.spawn(Position(300, 300), Box(500, 40), Sensor())
    world.spawn(Position(300, 190), Capsule((-60, 0), (60, 0), 5), Kinematic(), Spin(3))
    lift = world.spawn(Position(100, 180), Box(80, 10), Kinematic())
    lift.move_to((150, 200), seconds=2)
    return world


SHOTS = [
    [Restitution(0.8), Drag(0.3)],
    [Restitution(0.3), Friction(0.4, rolling=0.02), Spin(5)],
    [Drag(quadratic=0.001), ContactSpring(2e4, 40)],
]


@each_system
@pytest.mark.parametrize("parts", SHOTS)
@pytest.mark.parametrize("frames_before", [None, 0, 47, 200])
def test_the_prediction_is_the_flight_to_the_bit(system, parts, frames_before):
    world = course(system())
    world.step(0.123)
    parts = [Position(123, 500), Velocity(230, 100), Circle(9), *parts]
    if frames_before is None:
        path, ball = world.predict(parts, 3), world.spawn(*parts)
    else:
        ball = world.spawn(*parts)
        for _ in range(frames_before):
            world.step(1 / 64)
        path = world.predict(ball, 3, dt=1 / 64)
    start, hits, dt = world.time, [], 1 / 60 if frames_before is None else 1 / 64
    while world.time + dt - start <= 3:
        hits += world.step(dt).hits
        # The clock's rounding can make `start + seconds` another instant.
        if start + (world.time - start) == world.time:
            assert path.at(world.time - start) == tuple(ball[Position])
    predicted = [hit for hit in path.hits if hit.time <= world.time]
    assert [(h.time, h.b, h.speed) for h in predicted] == [(h.time, h.b, h.speed) for h in hits]
    assert hits or frames_before == 200


def heap(system):
    world = World(system, gravity=(0, -900))
    room(world, 100, 500)
    places = [(15 + 23 * (n % 4) + n % 3, 20 + 25 * (n // 4)) for n in range(16)]
    return world, world.spawn_many({Position: places}, Circle(10), Spin(0), Friction(0.5), Restitution(0.6))


@each_system
def test_with_the_others_moving_a_heap_is_predicted_from_mid_contact_and_left_alone(system):
    (world, balls), (untouched, twins) = heap(system()), heap(system())
    for each in (world, untouched):
        each.step(0.75)
    path = world.predict(balls[9], 0.5, others="moving", dt=0.5)
    for others in ("frozen", "absent"):
        world.predict(balls[5], 1, velocity=(50, 300), others=others)
    assert world.time == 0.75
    events = [each.step(0.5).hits for each in (world, untouched)]
    assert path.at(0.5) == tuple(balls[9][Position])
    assert motion(*balls) == motion(*twins)
    assert [hit.time for hit in events[0]] == [hit.time for hit in events[1]]


@pytest.mark.parametrize("system", [ExactSystem, Wrapped])
@pytest.mark.parametrize("stepped", [False, True])
def test_other_balls_stand_still_or_are_absent_or_move(system, stepped):
    world = World(system())
    cue = ball_at(world, (0, 0), (100, 0), Restitution(1))
    other = ball_at(world, (120, 0), (-100, 0), Ghost())
    if stepped:
        world.step(0)
    ends = [world.predict(cue, 2, others=how).at(2)[0] for how in ("frozen", "absent", "moving")]
    assert ends == near([0, 200, -100], 1e-9)
    for ignore in ([other], [Ghost], [world.query()], other):
        assert world.predict(cue, 2, ignore=ignore).at(2) == near((200, 0), 1e-9)
    (hit,) = world.predict([Position(120, 70), Circle(10)], 2, velocity=(0, -100)).hits
    assert (hit.a.alive, hit.b, hit.time) == (False, other, near(0.5, 1e-12))
    assert motion(cue, other) == [(0, 0, 100, 0), (120, 0, -100, 0)]


@each_system
def test_a_ball_falls_in_a_prediction_that_leaves_out_what_it_lies_on(system):
    world, floor = on_floor(system())
    lower, upper = ball_at(world, (0, 10)), ball_at(world, (0, 30))
    world.step(2)
    assert world.predict(upper, 1).at(1)[1] == near(30, 0.01)
    assert world.predict(upper, 1, others="absent").at(1)[1] == near(10, 0.01)
    assert world.predict(lower, 1, others="absent", ignore=[floor]).at(1)[1] == near(-490, 5)


def test_a_prediction_runs_no_handlers_and_outlives_later_ones():
    world, floor = on_floor(SpringContactSystem())
    ball = ball_at(world, (0, 135), (10, 0))
    world.on_hit(ball, floor, lambda hit: 1 / 0)
    world.add_system(lambda world, dt: 1 / 0)
    path = world.predict(ball, 1)
    world.predict(ball, 1, velocity=(500, 500))
    assert path.points(3) == near(np.array([(0, 135), (5, 10), (10, 10)]), 0.01)
    assert [hit.time for hit in path.hits] == near([0.5], 1e-9)


def test_static_and_kinematic_bodies_can_be_predicted():
    world = World(ExactSystem(), gravity=(0, -900))
    lift = world.spawn(Box(10, 10), Kinematic())
    lift.move_to((10, 20), seconds=1)
    assert world.predict(lift, 2).points(5).tolist() == [[0, 0], [5, 10], [10, 20], [10, 20], [10, 20]]
    assert world.predict(world.spawn(Position(3, 4)), 2).at(1) == (3, 4)


def test_a_shot_across_thousands_of_tiles_finds_room_to_borrow_them():
    world = World(ExactSystem(), gravity=(0, -900))
    world.spawn_many({Position: [(x, -16) for x in range(0, 96000, 32)]}, Box(32, 32))
    path = world.predict([Position(0, 10), Velocity(9000, 0), Circle(10)], 10)
    assert path.at(10) == near((90000, 10), 1e-6)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"seconds": -1}, ValueError, "seconds"),
        ({"seconds": 1e9}, ValueError, "at most"),
        ({"others": "still"}, ValueError, "'frozen', 'absent' or 'moving'"),
        ({"ignore": [3]}, TypeError, "ignore takes"),
        ({"velocity": (1,)}, TypeError, "velocity"),
        ({"body": Circle(1)}, TypeError, "list of components"),
        ({"body": [Velocity(0, 0), Segment((0, 0), (1, 1))]}, ValueError, "cannot have Segment"),
    ],
)
def test_bad_requests_are_refused(arguments, error, message):
    world = World(ExactSystem())
    ball = ball_at(world, (0, 0), (1, 0))
    with pytest.raises(error, match=message):
        world.predict(**{"body": ball, "seconds": 1, **arguments})
    assert world.predict(ball, 1).at(1) == (1, 0)
    with pytest.raises(ValueError, match=r"from 0 to the 1\.0 that were predicted"):
        world.predict(ball, 1).at(2)
