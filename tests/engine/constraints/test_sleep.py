"""What puts an island to sleep, and what wakes it."""

import pytest

from carom import Box, Friction, HingeJoint, Kinematic, Position, Spin, Velocity, World
from support import G, ball_at, crate_at, each_system, play


def sleeping_stacks(system):
    """Two stacks of two on floors of their own."""
    world = World(system(), gravity=(0, -G))
    floor = world.spawn(Position(0, -10), Box(100, 20), Kinematic())
    world.spawn(Position(500, -10), Box(100, 20))
    crates = [crate_at(world, (x, y), (0, 0), Friction(0.5)) for x in (0, 500) for y in (16, 48)]
    play(world, 2)
    assert all(crate.is_asleep for crate in crates)
    return world, floor, crates


CAUSES = {
    "touch": lambda world, floor, low: ball_at(world, (-40, 16), (600, 0)),
    "write": lambda world, floor, low: low.apply_impulse((200, 0)),
    "removed floor": lambda world, floor, low: floor.despawn(),
    "removed crate": lambda world, floor, low: low.despawn(),
    "moved crate": lambda world, floor, low: low.set(Position(200, 16)),
    "moving floor": lambda world, floor, low: floor.set(Velocity(0, 50)),
}


@each_system
@pytest.mark.parametrize("cause", CAUSES.values(), ids=CAUSES)
def test_a_disturbance_wakes_its_island_alone(system, cause):
    world, floor, (low, top, *others) = sleeping_stacks(system)
    before = top[Position]
    cause(world, floor, low)
    play(world, 0.1)
    assert not top.is_asleep
    assert top[Position] != before
    assert all(other.is_asleep for other in others)


@each_system
def test_a_change_of_gravity_wakes_all(system):
    world, _, crates = sleeping_stacks(system)
    world.gravity = (0, G)
    play(world, 0.1)
    assert [crate[Velocity].y for crate in crates] == pytest.approx([0.1 * G] * 4, rel=0.02)


@each_system
def test_sleep_can_be_forbidden(system):
    world, _, crates = sleeping_stacks(system)
    world.allow_sleep = False
    play(world, 2)
    assert not any(crate.is_asleep for crate in crates)


@each_system
def test_a_hanging_body_sleeps_until_its_joint_goes(system):
    world = World(system(), gravity=(0, -G))
    crate = crate_at(world, (0, 0))
    joint = world.spawn(HingeJoint(crate, None, (0, 50)))
    play(world, 2)
    assert crate.is_asleep
    assert joint.joint_force == pytest.approx((0, G), abs=1e-6)
    joint.despawn()
    play(world, 0.1)
    assert crate[Velocity].y == pytest.approx(-0.1 * G, rel=0.05)


@each_system
def test_one_restless_body_keeps_its_own_stack_awake_and_no_other(system):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, -10), Box(2000, 20), Friction(0.5))
    stacks = [
        [crate_at(world, (x, 16 + 32 * row), (0, 0), Friction(0.5)) for row in range(4)] for x in (0, 99)
    ]
    ball_at(world, (0, 138), (0, 0), Spin(20), Friction(0))
    play(world, 3)
    assert [[crate.is_asleep for crate in stack] for stack in stacks] == [[False] * 4, [True] * 4]
