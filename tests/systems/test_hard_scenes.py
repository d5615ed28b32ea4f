"""Scenes that break engines end sensibly under each of our systems."""

import itertools
import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    EulerSystem,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, by_system, each_system, load_on, motion, near, on_floor, play, room

each_shape = pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["ball", "box"])

WEEK = 7 * 24 * 3600.0


def body_at(world, shape, position, velocity=(0, 0), *more):
    return world.spawn(Position(*position), Velocity(*velocity), Spin(0), shape, *more)


def fastest(world, seconds):
    """The highest speed of any dynamic body in any frame."""
    bodies, most = world.query(Velocity, without=[Kinematic]), 0.0
    for _ in range(round(60 * seconds)):
        world.step(1 / 60)
        most = max(most, np.hypot(*bodies[Velocity].T).max())
    return most


@each_system
@each_shape
def test_bodies_on_one_spot_part_without_being_fired_off(system, shape):
    world = World(system())
    bodies = [body_at(world, shape, (0, 0), (0, 0), Restitution(1)) for _ in range(6)]
    assert fastest(world, 3) < 1
    # Each holds a disc of radius 10, and may rest 2% of that deep. In a row, six reach 50 from the middle.
    assert min(math.dist(a[Position], b[Position]) for a, b in itertools.combinations(bodies, 2)) > 19.8
    assert max(math.hypot(*body[Position]) for body in bodies) < 100


@each_system
def test_a_hundred_fragments_on_one_spot_of_a_floor_part_and_stay_on_it(system):
    (world, _), random = on_floor(system()), np.random.default_rng(1)
    for _ in range(100):
        body_at(world, Box(8, 8), (0, 6), (0, 0), Rotation(random.random()), Friction(0.6))
    bodies = world.query(Velocity)
    for _ in range(120):
        world.step(1 / 60)
        assert bodies[Position][:, 1].min() > 3.8
    assert max(contact.depth for contact in world.contacts()) < 0.5


@each_system
@each_shape
@pytest.mark.parametrize("depth", [-5, 0, 30])
def test_a_body_inside_a_wall_comes_out_by_the_nearest_face(system, shape, depth):
    world = World(system())
    world.spawn(Position(-100, 0), Box(200, 1000))
    body = body_at(world, shape, (-depth, 0), (0, 0), Restitution(1))
    assert fastest(world, 1) < 1
    assert tuple(body[Position]) == near((10, 0), 0.2)


@each_system
@each_shape
def test_a_body_that_a_kinematic_wall_crushes_stays_in_the_room_and_is_not_fired_off(system, shape):
    world = World(system(), gravity=(0, -G))
    room(world, 200, 100)
    body = body_at(world, shape, (150, 10), (0, 0), Restitution(0.5), Friction(0.3))
    press = world.spawn(Position(50, 50), Box(100, 98), Kinematic())
    for goal in (148, 50):
        press.move_to((goal, 50), seconds=1)
        for _ in range(70):
            world.step(1 / 60)
            assert 0 < body[Position].x < 200 and 0 < body[Position].y < 100
    # Neither the press nor a fall from the ceiling gives more than this.
    assert fastest(world, 0.5) < 2 * 98 + math.sqrt(2 * G * 100)


@each_system
@each_shape
def test_bumpers_all_round_drive_a_body_to_the_speed_limit_and_no_further(system, shape):
    world = World(system(), gravity=(0, -G))
    room(world, 400, 400, Restitution(2))
    body = world.spawn(Position(200, 200), Velocity(3000, 1700), shape)
    while math.hypot(*body[Velocity]) < world.max_speed / 2:
        assert world.time < 1
        world.step(0.001)
    for _ in range(10):
        assert world.step(0.001).hits
        assert all(0 < each < 400 for each in body[Position])
        assert world.contacts() or math.hypot(*body[Velocity]) < world.max_speed * 1.001


@each_system
@each_shape
def test_a_body_carries_one_a_million_times_as_heavy(system, shape):
    world, floor = on_floor(
        system(), Friction(0.5)
    )  # Without it the least tilt would squirt the light one out.
    light = body_at(world, shape, (0, 10))
    heavy = body_at(world, shape, (0, 30), (0, 0), Mass(1e6), Friction(0.5))
    play(world, 0.5)
    # A derived spring gives by up to half a radius, and a rigid contact by a hundredth.
    give = by_system(system, exact=0.1, euler=0.1, spring=5)
    assert (light[Position].y, heavy[Position].y - light[Position].y) == near((10, 20), give)
    assert load_on(world, floor) == pytest.approx(G * (1e6 + 1), rel=0.01)


@each_system
@each_shape
def test_a_body_strikes_one_a_million_times_as_light(system, shape):
    world = World(system())
    heavy = body_at(world, shape, (0, 0), (100, 0), Mass(1e6), Restitution(1))
    light = body_at(world, shape, (50, 0))
    play(world, 1)
    assert light[Velocity].x == pytest.approx(200e6 / (1e6 + 1), rel=1e-4)
    assert 1e6 * heavy[Velocity].x + light[Velocity].x == near(1e8, 1e-4)


@each_system
@pytest.mark.parametrize("shape", [Circle(1000), Box(2000, 2000)], ids=["ball", "box"])
def test_one_huge_body_ploughs_through_thousands_of_tiny_ones(system, shape):
    world = World(system())
    huge = world.spawn(Position(-1001, 0), Velocity(100, 0), shape, Mass(1e5), Restitution(1))
    places = (
        np.random.default_rng(0).uniform(0, 2, (3000, 2)) + 3 * np.array([*np.ndindex(30, 100)]) - (0, 150)
    )
    tiny = world.spawn_many({Position: places}, Velocity(0, 0), Circle(0.1), Restitution(1))
    # Under springs, every step of a bounce looks at all that is near the huge one.
    assert len(play(world, by_system(system, exact=0.25, euler=0.25, spring=0.035), dt=0.005)) > 15
    offsets = tiny[Position] - tuple(huge[Position])
    assert np.linalg.norm(offsets, 2 if isinstance(shape, Circle) else np.inf, axis=1).min() > 1000
    assert 1e5 * huge[Velocity].x + tiny[Velocity][:, 0].sum() == near(1e7, 1e-3)
    energy = 1e5 * math.hypot(*huge[Velocity]) ** 2 + np.square(tiny[Velocity]).sum()
    assert energy == pytest.approx(1e9, rel=1e-4)


@each_system
@pytest.mark.parametrize(("shape", "seconds"), [(Circle(10), 3600), (Box(20, 20), 120)], ids=["ball", "box"])
def test_bodies_fall_on_and_on(system, shape, seconds):
    world, _ = on_floor(system())
    bodies = [body_at(world, shape, (2e4 + 30 * i, 0), (0, 0)) for i in range(2)]
    assert not world.step(seconds).hits
    fall = G * seconds * (seconds + (system is EulerSystem) / 240) / 2  # Euler falls further by g t h / 2.
    # The clock's rounding may make one substep more, which changes that by g h^2 / 2.
    assert motion(bodies[1])[0] == pytest.approx((2e4 + 30, -fall, 0, -G * seconds), rel=1e-9, abs=G / 240**2)


def yard(system, origin=0.0, start=0.0):
    """A ball bounces, a crate slides, and a stack stands. Returns the time of the first hit, and them."""
    world = World(ExactSystem(), gravity=(0, -G))
    world.step(start)
    world.system = system()
    world.spawn(Position(origin, origin), Segment((-500, 0), (500, 0)), Friction(0.5))
    ball = ball_at(world, (origin - 300, origin + 135), (0, 0), Restitution(0.5))
    crate = body_at(world, Box(20, 20), (origin, origin + 10), (200, 0))
    stack = [body_at(world, Box(20, 20), (origin + 300, origin + y)) for y in (10, 30, 50)]
    hits = [hit for hit in play(world, 2.5) if ball in (hit.a, hit.b)]
    return [hit.time - start for hit in hits[:2]], (ball, crate, stack[-1])


@each_system
@pytest.mark.parametrize("far", [{"origin": 1e7}, {"start": WEEK}], ids=["1e7 away", "a week on"])
def test_far_from_the_origin_of_space_or_time_all_is_as_usual(system, far):
    times, bodies = yard(system, **far)
    # It falls 125 in 0.5 s, and is in the air as long again. The crate slides v^2 / (2 mu g).
    assert times == near([0.5, 1.0], by_system(system, exact=1e-8, euler=1 / 240, spring=0.004))
    (ball, crate, top) = (np.array([*body[Position]]) - far.get("origin", 0) for body in bodies)
    assert (*ball, *top, crate[1]) == near((-300, 10, 300, 50, 10), 0.05)
    assert crate[0] == near(40, 200 / 240)
    assert all(body.is_asleep and body[Velocity] == Velocity(0, 0) for body in bodies)


@each_system
def test_steps_of_no_length_change_nothing(system):
    def end(pauses):
        world, _ = on_floor(system(), Friction(0.5))
        bodies = [
            body_at(world, Circle(10), (0, 12), (30, 0), Restitution(0.5)),
            body_at(world, Box(20, 20), (25, 14), (0, 0), Rotation(0.2)),
        ]
        for _ in range(30):
            for _ in range(pauses):
                before = world.time, motion(*bodies)
                assert not world.step(0).hits
                assert (world.time, motion(*bodies)) == before
            world.step(1 / 60)
        return motion(*bodies)

    assert end(2) == end(0)


@each_system
def test_one_step_of_an_hour(system):
    world = World(system(), gravity=(0, -G))
    room(world, 400, 400, Friction(0.5, rolling=0.05))
    shapes = [Circle(10), Box(20, 20)] * 2
    bodies = [
        body_at(world, shape, (50 + 90 * i, 200), (70, 0), Restitution(0.6)) for i, shape in enumerate(shapes)
    ]
    assert len(world.step(3600).hits) > 20
    assert world.time == 3600
    assert [(body[Position].y, *body[Velocity]) for body in bodies] == [near((10, 0, 0), 0.05)] * 4
