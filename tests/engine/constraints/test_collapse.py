"""Impacts that would not end: they stop nothing that is free to move, and open no joint."""

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Circle,
    DistanceJoint,
    Friction,
    HingeJoint,
    Kinematic,
    Mass,
    PartOf,
    Position,
    Restitution,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import G, each_rigid_system, each_system, near
from support.saving import step_beside_twins
from support.tables import check_tables

SHAPES = pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["balls", "boxes"])
LINK = 12


def squeezed_row(world, shape, speed):
    """Four light bodies, which two heavy ones strike from both sides. All drift at a speed along the row."""
    places, masses = [-25, 0, 20, 40, 60, 87], [50, 1, 1, 1, 1, 30]
    velocities = [(speed + own, 0) for own in (900, 0, 0, 0, 0, -700)]
    columns = {Position: [(x, 0) for x in places], Velocity: velocities, Mass: masses}
    return world.spawn_many(columns, shape, Restitution(0)), np.array(masses)


@each_rigid_system
@SHAPES
@pytest.mark.parametrize("speed", [0, 3000, -20_000])
def test_the_centre_of_mass_of_a_collapse_moves_evenly(system, shape, speed):
    world = World(system())
    row, masses = squeezed_row(world, shape, speed)
    start, drift = masses @ row[Position][:, 0], masses @ row[Velocity][:, 0]
    for _ in range(6):
        world.step(1 / 60)
        # To a hundredth of their size, within which two count as touching.
        assert masses @ row[Position][:, 0] == near(start + drift * world.time, 0.1 * masses.sum())
        assert np.diff(row[Position][:, 0]).min() > 18
    assert row[Velocity][:, 0] == near(drift / masses.sum(), 0.03 * 1600)


def curtain(world, kind, bounce, speed):
    """Six strings that a kinematic body gathers up. They hang from a rail, and all moves at a speed."""
    rail = world.spawn(Position(0, 500), Kinematic(), Velocity(speed, 0))
    world.spawn(Position(-30, -60), Kinematic(), Velocity(speed + 200, 0), Box(20, 36), Restitution(bounce))
    material, joints = (Velocity(speed, 0), Spin(0), Restitution(bounce), Friction(0.5)), []
    for x in range(0, 84, 14):
        upper = rail
        for y in range(0, -8 * LINK, -LINK):
            if kind == "hinges":
                link = world.spawn(Position(x, y - LINK / 2), Capsule((0, -6), (0, 6), 2), *material)
                joints.append(world.spawn(HingeJoint(link, upper, (x, y))))
            else:
                link = world.spawn(Position(x, y - LINK), Circle(4), *material)
                joints.append(world.spawn(DistanceJoint(link, upper, at_b=(x, y), rope=kind == "ropes")))
            upper = link
    return joints


@each_rigid_system
@pytest.mark.parametrize("kind", ["rods", "ropes", "hinges"])
@pytest.mark.parametrize("bounce", [0, 0.8])
@pytest.mark.parametrize("speed", [0, 1500])
def test_strings_that_are_driven_into_each_other_keep_their_length(system, kind, bounce, speed):
    world = World(system(), gravity=(0, -G))
    joints = curtain(world, kind, bounce, speed)
    for _ in range(60):
        world.step(1 / 60)
        ends = np.array([joint.joint_anchors for joint in joints])
        gaps = np.hypot(*(ends[:, 0] - ends[:, 1]).T) - LINK * (kind != "hinges")
        assert gaps.max() < 0.1 * LINK


@each_rigid_system
@SHAPES
def test_a_boulder_that_lands_on_a_fast_truck_neither_tears_off_its_wheels_nor_holds_it_back(system, shape):
    world, along = World(system(), gravity=(0, -G)), Velocity(2000, 0)
    world.spawn(Segment((-100, 0), (3000, 0)), Friction(1))
    truck = world.spawn(Position(0, 25), along, Spin(0), Box(140, 6), Mass(30))
    for x in (-67, 67):
        world.spawn(PartOf(truck, offset=(x, 53)), Box(6, 100))
    wheels = world.spawn_many({Position: [(-50, 10), (50, 10)]}, along, Spin(-200), Circle(10), Mass(4))
    axles = [world.spawn(HingeJoint(wheel, truck, tuple(wheel[Position]))) for wheel in wheels]
    load = world.spawn_many({Position: [(0, 38 + 20 * n) for n in range(4)]}, along, shape)
    boulder = world.spawn(Position(0, 200), Velocity(2000, -1500), shape, Mass(100))
    for _ in range(20):
        world.step(1 / 60)
        assert max(np.hypot(*np.subtract(*axle.joint_anchors)) for axle in axles) < 0.5
        bodies = [truck, *wheels, *load, boulder]
        centre = np.average([body[Position].x for body in bodies], weights=[body.mass for body in bodies])
        assert centre == near(2000 * world.time, 0.1)


@each_system
@SHAPES
def test_a_row_that_is_crushed_goes_on_alike_in_its_twins(system, shape):
    world = World(system())
    world.spawn(Segment((110, -100), (110, 100)))
    world.spawn(Position(-65, 0), Kinematic(), Velocity(3000, 0), Box(100, 100))
    row = world.spawn_many({Position: [(21 * n, 0) for n in range(5)]}, Velocity(0, 0), shape)
    for _ in range(30):
        step_beside_twins(world, 0.0013)
        check_tables(world)
    assert row[Position][:, 0].max() < 110
