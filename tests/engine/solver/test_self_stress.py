"""Redundant joints share a load as equally stiff ones would, and keep no stress of their own."""

import cmath
import itertools
import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    DistanceJoint,
    Friction,
    HingeJoint,
    Layers,
    Mass,
    Motor,
    Position,
    Rotation,
    Spin,
    Velocity,
    World,
)
from support import G, crate_at, each_system, near, on_floor, play


def braces(columns, rows):
    """The sides and both diagonals of each cell of a grid, as pairs of nodes."""
    nodes = itertools.product(range(columns), range(rows))
    return [(p, q) for p, q in itertools.combinations(nodes, 2) if math.dist(p, q) < 1.5]


def truss_of_beams(world, columns, rows, turn=0.0, height=0.0):
    """Balls 30 px apart, and between them beams that meet nothing."""
    at = {
        node: 30 * complex(*node) * cmath.exp(1j * turn) + 1j * height
        for node in itertools.product(range(columns), range(rows))
    }
    balls = {
        node: world.spawn(Position(z.real, z.imag), Velocity(0, 0), Circle(4), Friction(0.7))
        for node, z in at.items()
    }
    for p, q in braces(columns, rows):
        middle, (length, angle) = (at[p] + at[q]) / 2, cmath.polar(at[q] - at[p])
        pose = Position(middle.real, middle.imag), Rotation(angle)
        beam = world.spawn(*pose, Spin(0), Box(length, 3), Layers(2, 0))
        for node in (p, q):
            world.spawn(HingeJoint(beam, balls[node], (at[node].real, at[node].imag)))
    return world.query(Velocity)


def greatest_force(world):
    return np.hypot(*world.query(HingeJoint).joint_force.T).max()


@each_system
@pytest.mark.parametrize("rate", [2, 8])
@pytest.mark.parametrize("cells", [(3, 3), (5, 4)])
def test_a_braced_truss_goes_on_spinning_with_the_same_forces(system, cells, rate):
    world = World(system())
    bodies = truss_of_beams(world, *cells, turn=0.3)
    arms = bodies[Position] - bodies[Position].mean(axis=0)
    bodies.set(Velocity, rate * arms[:, ::-1] * (-1, 1))
    world.query(Spin).set(Spin(rate))
    play(world, 0.1)
    first = greatest_force(world)
    play(world, 6)
    assert world.query(Spin)[Spin].rate == pytest.approx(rate, rel=2e-3)
    assert greatest_force(world) == pytest.approx(first, rel=0.02)


@each_system
@pytest.mark.parametrize("columns", [3, 6, 12])
def test_a_truss_keeps_no_stress_from_its_fall(system, columns):
    world, _ = on_floor(system(), Friction(0.7))
    bodies = truss_of_beams(world, columns, 2, turn=0.3, height=200)
    play(world, 6)
    assert world.at_rest
    assert greatest_force(world) < bodies.mass.sum() * G


@each_system
@pytest.mark.parametrize("columns", [2, 5])
def test_the_rods_of_a_braced_cantilever_have_the_least_forces_that_statics_allows(system, columns):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(columns)
    nodes, rods = [*itertools.product(range(columns), range(2))], braces(columns, 2)
    at = {node: 40 * np.array(node) + random.uniform(-6, 6, 2) for node in nodes}
    balls = {node: world.spawn(Position(*at[node]), Velocity(0, 0), Circle(3)) for node in nodes}
    joints = [world.spawn(DistanceJoint(balls[p], balls[q])) for p, q in rods]
    world.spawn(HingeJoint(balls[0, 0], None, at[0, 0]))
    world.spawn(DistanceJoint(balls[0, 1], None, at_b=at[0, 1] - (30, 0)))
    play(world, 1)

    # A column for each rod, and three for the supports.
    balance = np.zeros((len(nodes), 2, len(rods) + 3))
    for column, (p, q) in enumerate(rods):
        along = (at[q] - at[p]) / math.dist(at[p], at[q])
        balance[nodes.index(p), :, column], balance[nodes.index(q), :, column] = along, -along
    balance[0, 0, -3] = balance[0, 1, -2] = balance[1, 0, -1] = 1
    least = np.linalg.lstsq(balance.reshape(2 * len(nodes), -1), np.tile([0, G], len(nodes)))[0]
    assert [math.hypot(*joint.joint_force) for joint in joints] == near(abs(least[:-3]), 1e-3 * G)


@each_system
@pytest.mark.parametrize("rope", [False, True])
@pytest.mark.parametrize("count", [3, 4, 5])
@pytest.mark.parametrize("load", [0.98, 1.002])
def test_a_bar_on_parallel_joints_falls_only_if_it_is_too_heavy_for_all(system, load, count, rope):
    world = World(system(), gravity=(0, -G))
    bar = crate_at(world, (0, 0), (0, 0), Mass(load * count), size=(200, 10))
    for x in np.linspace(-90, 90, count):
        world.spawn(DistanceJoint(bar, None, at_a=(x, 0), at_b=(x, 100), rope=rope, break_force=G))
    assert len(play(world, 1, "breaks")) == (count if load > 1 else 0)


@each_system
@pytest.mark.parametrize("friction", [0, 0.7])
def test_a_lid_that_has_slammed_shut_does_not_wrench_its_hinge(system, friction):
    world = World(system(), gravity=(0, -G))
    chest = world.spawn(Position(20, -20), Box(40, 40), Friction(friction))
    centre = complex(20, 2) * cmath.exp(1.3j)
    lid = crate_at(world, (centre.real, centre.imag), (0, 0), Friction(friction), size=(40, 4), angle=1.3)
    hinge = world.spawn(HingeJoint(lid, chest, (0, 0), collide=True))
    play(world, 2)
    assert lid[Rotation].angle == near(0, 1e-3)
    # The far edge bears half of the weight. The hinge and the near edge share the rest.
    assert 0 <= hinge.joint_force[1] <= G / 2 + 1e-3


@each_system
@pytest.mark.parametrize("seed", range(8))
def test_a_doll_with_stiff_joints_that_lies_on_its_own_limbs_does_not_creep(system, seed):
    (world, _), random = on_floor(system(), Friction(0.7)), np.random.default_rng(seed)
    height = random.uniform(60, 300)
    trunk = crate_at(world, (0, height), (0, 0), Friction(0.7), size=(16, 30), spin=random.uniform(-20, 20))
    for side in (-1, 1):
        for (x, y), (dx, dy), size in (((8, 10), (16, 0), (16, 6)), ((5, -15), (0, -18), (7, 18))):
            last = trunk
            for n in range(2):
                centre = side * (x + (n + 0.5) * dx), height + y + (n + 0.5) * dy
                limb = crate_at(world, centre, (0, 0), Friction(0.7), size=size)
                pivot = side * (x + n * dx), height + y + n * dy
                world.spawn(HingeJoint(limb, last, pivot, limits=(-2.8, 2.8)), Motor(0, 500))
                last = limb
    play(world, 8)
    assert world.at_rest
