"""Caps on speed hold at all times, and what has stopped sleeps."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    Drag,
    EulerSystem,
    ExactSystem,
    Friction,
    HingeJoint,
    Integrator,
    Kinematic,
    Mass,
    MaxSpeed,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Segment,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_system, each_system_and_pymunk, near, on_floor, play

SHAPES = pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["ball", "crate"])


class Verlet(Integrator):
    def advance(self, bodies, h):
        pull = bodies.acceleration(bodies.velocity)
        return bodies.position + h * bodies.velocity + h * h / 2 * pull, bodies.velocity + h * pull


every_system = pytest.mark.parametrize(
    "system", [EulerSystem, ExactSystem, SpringContactSystem, PymunkSystem, Verlet]
)


@every_system
@SHAPES
@pytest.mark.parametrize(
    "cap", [MaxSpeed(400), MaxSpeed(y=(-400, math.inf)), None], ids=["speed", "axis", "world"]
)
def test_a_fall_goes_on_at_the_cap(system, shape, cap):
    world = World(system(), gravity=(0, -G))
    body = world.spawn(Position(0, 0), Velocity(0, 0), shape, *[cap] * bool(cap))
    world.max_speed = 1e7 if cap else 400
    for _ in range(101):
        world.step(0.01)
        assert body[Velocity].y >= -400
    assert body[Velocity].y == near(-400, 1e-9)
    assert body[Position].y == near(
        -80 - 400 * 0.61, 1e-9 if system in (ExactSystem, SpringContactSystem) else 1
    )


@every_system
def test_a_shot_at_the_cap_turns_downwards_along_the_gudermannian(system):
    """Its direction obeys a' = -(g / v) cos a."""
    world = World(system(), gravity=(0, -G))
    ball = ball_at(world, (0, 0), (900, 0), MaxSpeed(500))
    for _ in range(70):
        world.step(1 / 140)
        assert 499 < ball[Velocity].length <= 500 + 1e-9
    assert math.atan2(ball[Velocity].y, ball[Velocity].x) == near(-math.atan(math.sinh(1)), 0.005)


@every_system
@pytest.mark.parametrize("drag", [Drag(0.5), Drag(quadratic=0.001)], ids=["linear", "quadratic"])
def test_an_axis_is_capped_under_drag_and_the_other_is_left_alone(system, drag):
    world = World(system(), gravity=(0, -G), wind=(300, 0))
    ball = ball_at(world, (0, 0), (0, 600), drag, MaxSpeed(x=(0, 20)))
    for _ in range(120):
        world.step(1 / 60)
        assert 0 <= ball[Velocity].x <= 20
    assert ball[Velocity].x == near(20, 1e-9) and ball[Velocity].y < -500 and 33 < ball[Position].x < 40


@each_system_and_pymunk
@SHAPES
def test_a_cap_holds_on_a_slope_and_after_a_bumper(system, shape):
    world = World(system(), gravity=(0, -G))
    world.spawn(Segment((-100, 50), (4000, -2000)))
    world.spawn(Segment((300, -300), (300, 300)), Restitution(3))
    body = world.spawn(Position(0, 12), Rotation(-math.atan(0.5)), Spin(0), shape, MaxSpeed(150))
    speeds = [world.step(1 / 100) and body[Velocity].length for _ in range(400)]
    assert max(speeds) <= 150 + 1e-9 and np.median(speeds[50:150]) == near(150, 0.1)


@each_system
def test_a_capped_flight_is_previewed_and_aimed(system):
    world = World(system(), gravity=(0, -G))
    ball = ball_at(world, (0, 0), (0, 0), MaxSpeed(y=(-200, 900)))
    (shot,) = world.aim(ball, (500, 0), seconds=1.5)
    ball.set(Velocity(*shot.velocity))
    path = world.predict(ball, 1.5)
    play(world, 1.5)
    assert path.at(1.5) == near(tuple(ball[Position]), 1e-9) and path.at(1.5) == near((500, 0), 1e-3)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "needs a value"),
        ({"x": (5, 9)}, "allow rest"),
        ({"y": (3, -3)}, "above"),
        ({"value": 0}, "positive"),
        ({"x": (math.nan, 1)}, "a speed"),
    ],
)
def test_a_bad_cap_is_named(fields, cause):
    with pytest.raises(ValueError, match=cause):
        MaxSpeed(**fields)


@each_system
@SHAPES
def test_a_dragged_body_sleeps_where_the_closed_form_ends(system, shape):
    world = World(system())
    body = world.spawn(
        Position(0, 0),
        Rotation(0),
        Velocity(300, 0),
        Spin(4),
        shape,
        Mass(1, moment=50),
        Drag(1, angular=100),
    )
    play(world, 15, dt=0.25)
    assert body.is_asleep and world.at_rest and (*body[Velocity], body[Spin].rate) == (0, 0, 0)
    assert (body[Position].x, body[Rotation].angle) == near((300, 2), 0.03 if system is EulerSystem else 1e-4)


@each_system
@pytest.mark.parametrize(
    "more", [[], [Spin(0), Friction(1)], [Drag(quadratic=5)]], ids=["sliding", "rolling", "quadratic"]
)
@pytest.mark.parametrize("gravity", [0, -G])
def test_a_dragged_ball_sleeps_on_a_floor_or_without_one(system, more, gravity):
    world, _ = on_floor(system(), gravity=(0, gravity))
    ball = ball_at(world, (0, 10), (100, 0), Drag(2))
    ball.set(*more)
    # Quadratic drag slows it as 1 / t, and under springs it must be a hundred times as still.
    world.step(2000 if system is SpringContactSystem and Drag(quadratic=5) in more else 40)
    assert ball.is_asleep


@each_system_and_pymunk
@SHAPES
def test_dry_angular_drag_stops_a_top_after_a_known_angle(system, shape):
    world = World(system())
    top = world.spawn(Rotation(0), Spin(10), shape, Mass(1, moment=50), Drag(dry_angular=250))
    world.step(1)
    assert top[Spin].rate == near(5, 1e-9)
    world.step(2)
    assert (top[Spin].rate, top[Rotation].angle) == (near(0, 1e-9), near(10, 0.03))


@each_system_and_pymunk
@pytest.mark.parametrize(("brake", "holds"), [(1.1, True), (0.5, False)])
def test_dry_angular_drag_holds_a_lever_against_a_smaller_torque(system, brake, holds):
    world = World(system(), gravity=(0, -G))
    world.allow_sleep = False
    lever = crate_at(world, (30, 0), (0, 0), Drag(dry_angular=brake * 30 * G), size=(60, 4))
    world.spawn(HingeJoint(lever, None, (0, 0)))
    world.step(0.5)
    early = lever[Rotation].angle
    world.step(2)
    assert (abs(early) < 0.02 and abs(lever[Rotation].angle - early) < 1e-3) == holds


@each_system
@SHAPES
@pytest.mark.parametrize("pusher", [Kinematic(), Mass(1000)], ids=["kinematic", "heavy"])
def test_a_faster_body_shoves_capped_ones_along(system, shape, pusher):
    world, _ = on_floor(system())
    row = world.spawn_many({Position: [(21 * n, 10) for n in range(3)]}, Spin(0), shape, MaxSpeed(50))
    truck = world.spawn(Position(-30, 10), Velocity(300, 0), Box(20, 20), pusher)
    for _ in range(60):
        world.step(1 / 60)
        assert np.diff([truck[Position].x, *row[Position][:, 0]]).min() > 18
        assert abs(row[Velocity]).max() <= 50
    assert truck[Position].x > 150
