"""Structures that friction holds by a narrow margin, and whose pressure grows with that friction."""

from math import cos, radians, sin, sqrt, tan

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Circle,
    DistanceJoint,
    Friction,
    HingeJoint,
    Mass,
    Polygon,
    Position,
    Spin,
    Velocity,
    World,
)
from support import G, each_system, on_floor, play

# Each takes the load's mass, and how many times the friction is what statics asks for.


def ladder(system, load, share):
    """It leans on a smooth wall, whose push balances the weights' moments about the foot."""
    x, y, radius = 100 * cos(radians(55)), 100 * sin(radians(55)), 3
    push = (0.5 + 0.4 * load) * x / (y + radius)
    world, _ = on_floor(system(), Friction(share * push / (1 + load)))
    world.spawn(Position(x + radius + 20, 300), Box(40, 600), Friction(0))
    rails = world.spawn(Position(0, radius), Spin(0), Capsule((0, 0), (x, y), radius), Friction(1))
    rung = (0.4 * x, radius + 0.4 * y)
    world.spawn(HingeJoint(world.spawn(Position(*rung), Velocity(0, 0), Mass(load)), rails, rung))
    return world


def trestle(system, load, share):
    """The moments on each leg about the hinge at the top balance."""
    x, y, radius = 60 * cos(radians(50)), 60 * sin(radians(50)), 3
    world, _ = on_floor(system(), Friction(share * (1 + load) * x / (y + radius) / (2 + load)))
    left, right = (
        world.spawn(Position(0, radius), Spin(0), Capsule((foot, 0), (0, y), radius), Friction(1))
        for foot in (-x, x)
    )
    top = (0, y + radius)
    world.spawn(HingeJoint(left, right, top))
    world.spawn(HingeJoint(world.spawn(Position(*top), Velocity(0, 0), Mass(load)), left, top))
    return world


def logs(system, load, share):
    """The top log's force on a lower one must point at its foot: half the angle of their centres' line."""
    angle, radius = radians(40), 10
    world, _ = on_floor(system(), Friction(3))
    log = Spin(0), Circle(radius), Friction(sqrt(share * tan(angle / 2)))
    for side in (-1, 1):
        world.spawn(Position(side * 2 * radius * sin(angle), radius), *log)
    world.spawn(Position(0, radius + 2 * radius * cos(angle)), *log, Mass(load))
    return world


SLANT = tan(radians(20))


def wedge(system, load, share):
    """It is smooth, and so pushes each of two blocks aside with half its weight over the slant."""
    world, _ = on_floor(system(), Friction(share * load / SLANT / (2 + load)))
    for side in (-1, 1):
        corners = [(20, 0), (900, 0), (900, 100), (20 + 100 * SLANT, 100)]
        world.spawn(Spin(0), Polygon([(side * x, y) for x, y in corners]), Friction(1))
    corners = [(side * (20 + y * SLANT), y) for side, y in ((-1, 80), (1, 80), (1, 200), (-1, 200))]
    world.spawn(Position(0, 0), Spin(0), Polygon(corners), Mass(load), Friction(0))
    return world


def way_moved(world, seconds):
    bodies = world.query(Position, Velocity)
    before = bodies[Position]
    play(world, seconds)
    return np.abs(bodies[Position] - before).max()


@each_system
@pytest.mark.parametrize("load", [100, 1000])
@pytest.mark.parametrize("build", [ladder, trestle, logs, wedge])
def test_a_hundredth_more_friction_than_statics_needs_holds_any_load(system, build, load):
    world = build(system, load, 1.01)
    assert way_moved(world, 5) < 0.1
    assert world.at_rest


@each_system
@pytest.mark.parametrize("load", [100, 1000])
@pytest.mark.parametrize("build", [ladder, trestle, logs, wedge])
def test_a_little_less_lets_it_slip(system, build, load):
    assert way_moved(build(system, load, 0.97), 2) > 3


@each_system
@pytest.mark.parametrize("drop", [15, 30])
@pytest.mark.parametrize("share", [1.01, 1.5])
def test_a_toggle_that_may_either_lock_or_slide_down_a_shaft_locks(system, share, drop):
    """The moments on each arm about the hinge balance. A weak spring only keeps its tip at the wall."""
    world, reach, radius = World(system(), gravity=(0, -G)), 60, 3
    friction = Friction(share * 1.5 * drop / (1.5 * (reach + radius) - reach / 2))
    tips = [(side * reach, -drop) for side in (-1, 1)]
    for side in (-1, 1):
        world.spawn(Position(side * (reach + radius + 20), 0), Box(40, 8000), friction)
    arms = [world.spawn(Position(0, 0), Spin(0), Capsule((0, 0), tip, radius), Friction(1)) for tip in tips]
    world.spawn(HingeJoint(*arms, (0, 0)))
    world.spawn(HingeJoint(world.spawn(Position(0, 0), Velocity(0, 0)), arms[0], (0, 0)))
    world.spawn(DistanceJoint(*arms, *tips, length=2 * reach + 10, stiffness=20))
    assert way_moved(world, 5) < 0.1
    assert world.at_rest


@each_system
@pytest.mark.parametrize("share", [0.9, 0.97])
def test_a_wedge_that_slips_gains_speed_by_coulombs_law(system, share):
    load = 1000
    world = wedge(system, load, share)
    friction = share * load / SLANT / (2 + load)
    # A block's equation of motion, with the wedge's reduced weight as its push and part of its pressure.
    drive = load / 2 * (1 / SLANT - friction)
    fall = G * (drive - friction) / (SLANT + drive)
    (falling,) = world.query(Mass)
    world.step(1 / 60)
    speed = falling[Velocity].y
    world.step(1 / 60)
    assert speed - falling[Velocity].y == pytest.approx(fall / 60, rel=0.01)
