"""Chains whose ends move as far apart as they allow, and further."""

from itertools import pairwise

import numpy as np
import pytest

from carom import (
    DistanceJoint,
    Drag,
    HingeJoint,
    Kinematic,
    Layers,
    Mass,
    Motor,
    Position,
    PulleyJoint,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_rigid_system, play
from support.chains import LINK, chain, planar

APART = Layers(2, 1)


def xy(point):
    return point.real, point.imag


def gaps(joints):
    """By how much each hinge is open, or each rod or rope longer than a link."""
    ends = np.array([joint.joint_anchors for joint in joints])
    return np.hypot(*(ends[:, 0] - ends[:, 1]).T) - LINK * (DistanceJoint in joints[0])


def string_up(world, kind, points, end):
    """Links between points, from the origin to a body on the last one. They do not meet each other."""
    if kind == "hinges":
        bodies = chain(world, points)
        world.spawn(HingeJoint(bodies[0], None, (0, 0)))
        world.spawn(HingeJoint(bodies[-1], end, xy(points[-1])))
    else:
        bodies = [ball_at(world, xy(point), (0, 0), radius=4) for point in points[1:-1]]
        world.spawn(DistanceJoint(bodies[0], None, at_b=(0, 0), rope=kind == "ropes"))
        for a, b in pairwise([*bodies, end]):
            world.spawn(DistanceJoint(a, b, rope=kind == "ropes"))
    for body in bodies:
        body.set(APART)
    return bodies


def vee(system, kind, count):
    """An even count of links that hangs in a V from the origin to a kinematic hand."""
    world = World(system(), gravity=(0, -G))
    points = np.append(0, np.cumsum(LINK * np.exp(0.5j * np.repeat([-1, 1], count // 2))))
    hand = world.spawn(Position(*xy(points[-1])), Kinematic())
    bodies = string_up(world, kind, points, hand)
    for body in bodies:
        body.set(Drag(2))
    return world, hand, bodies, list(world.query(HingeJoint if kind == "hinges" else DistanceJoint))


def move(world, hand, goal, is_written):
    """In half a second."""
    if not is_written:
        hand.move_to(xy(goal), seconds=0.5)
    for point in np.linspace(complex(*hand[Position]), goal, 31)[1:]:
        if is_written:
            hand.set(Position(*xy(point)))
        world.step(1 / 60)


@each_rigid_system
@pytest.mark.parametrize("is_written", [False, True])
@pytest.mark.parametrize("kind", ["hinges", "rods", "ropes"])
@pytest.mark.parametrize(("count", "stretch"), [(4, 1.1), (12, 1.02), (12, 2), (24, 1.3)])
def test_an_overstretched_chain_lies_still_and_opens_evenly(system, is_written, kind, count, stretch):
    world, hand, bodies, joints = vee(system, kind, count)
    home, direction = complex(*hand[Position]), np.exp(0.3j)
    move(world, hand, stretch * count * LINK * direction, is_written)
    play(world, 2)
    for _ in range(30):
        before = planar(bodies)
        world.step(1 / 60)
        assert abs(planar(bodies) - before).max() < 0.2
    assert abs((planar(bodies) / direction).imag).max() < 0.05 * LINK
    assert gaps(joints) == pytest.approx((stretch - 1) * count * LINK / len(joints), rel=0.05)
    move(world, hand, home, is_written)
    play(world, 0.5)
    assert gaps(joints).max() < 0.01


@each_rigid_system
@pytest.mark.parametrize("count", [4, 24])
def test_a_bridge_that_is_pulled_apart_under_a_crate_stays_slow(system, count):
    world, hand, links, _ = vee(system, "hinges", count)
    crate = crate_at(world, (hand[Position].x / 2, 20), (0, 0), Mass(30), size=(40, 20))
    play(world, 2)
    hand.move_to((count * LINK + 10, 0), seconds=3)
    for _ in range(1200):
        world.step(1 / 240)
        assert abs(planar([*links, crate], Velocity)).max() < 500
    assert crate[Position].y == pytest.approx(13, abs=0.5)


@each_rigid_system
def test_a_strong_winch_stalls_on_a_taut_chain_and_does_not_open_it(system):
    world, points = World(system(), gravity=(0, -G)), LINK * np.arange(11) + 0j
    links = chain(world, points)
    world.spawn(HingeJoint(links[0], None, (0, 0)))
    rope = DistanceJoint(links[-1], None, at_a=xy(points[-1]), at_b=(400, 0), length=220, rope=True)
    winch = world.spawn(rope, Motor(-100, max_force=1e8))
    play(world, 1.5)
    assert gaps(list(world.query(HingeJoint))).max() < 0.05
    assert np.hypot(*winch.joint_force) == pytest.approx(1e8)


@each_rigid_system
def test_a_chain_that_is_pulled_apart_breaks_at_its_weak_link(system):
    world, hand, links, joints = vee(system, "hinges", 12)
    joints[-1].despawn()
    weak = world.spawn(HingeJoint(links[-1], hand, tuple(hand[Position]), break_force=1e8))
    hand.move_to((15 * LINK, 0), seconds=1)
    assert [event.joint for event in world.step(1).breaks] == [weak]


@each_rigid_system
@pytest.mark.parametrize("mass", [1, 300])
def test_a_chain_stays_closed_while_its_anchor_is_moved_by_writes(system, mass):
    world, points = World(system(), gravity=(0, -G)), -1j * LINK * np.arange(21)
    links, hook = chain(world, points), world.spawn(Position(0, 0))
    world.spawn(HingeJoint(links[0], hook, (0, 0)))
    for link in links:
        link.set(APART)
    links[-1].set(Mass(mass))
    joints = list(world.query(HingeJoint))
    for frame in range(180):
        hook.set(Position(100 * np.sin(frame / 15), 30 * np.sin(frame / 9)))
        world.step(1 / 60)
        assert gaps(joints).max() < 0.05 * LINK


@each_rigid_system
@pytest.mark.parametrize("swing", [0, 30, 80])
def test_a_crate_stays_at_its_pulley_while_the_other_end_is_pulled_too_far(system, swing):
    world = World(system(), gravity=(0, -G))
    crate, hand = crate_at(world, (-50, -100), (swing, 0)), world.spawn(Position(50, -100), Kinematic())
    world.spawn(PulleyJoint(crate, hand, (-50, 0), (50, 0)))
    hand.move_to((250, 200), seconds=1)
    play(world, 1.5)
    for _ in range(30):
        world.step(1 / 240)
        assert (crate[Position] - (-50, 0)).length < 2


@each_rigid_system
@pytest.mark.parametrize("kind", ["hinges", "rods", "ropes"])
@pytest.mark.parametrize("speed", [100, 500, 1500])
@pytest.mark.parametrize("seed", range(4))
def test_a_zigzag_that_a_heavy_load_snaps_taut_stops_it_at_its_length(system, kind, speed, seed):
    """The load overshoots by under two ticks of its way, and the chain is within 1% after three frames."""
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(seed)
    sides = (-1) ** (np.arange(12) // random.integers(1, 4))
    points = np.append(0, np.cumsum(-1j * LINK * np.exp(1j * random.uniform(0.4, 1.2) * sides)))
    load = ball_at(world, xy(points[-1]), (0, -speed), Mass(1000), APART)
    string_up(world, kind, points, load)
    stretches = []
    for _ in range(240):
        world.step(1 / 240)
        stretches.append(np.hypot(*load[Position]) - 12 * LINK)
    assert max(stretches) < 2 * np.sqrt(speed**2 + 2 * G * 12 * LINK) / 240
    assert np.count_nonzero(np.array(stretches) > 0.01 * 12 * LINK) <= 12
