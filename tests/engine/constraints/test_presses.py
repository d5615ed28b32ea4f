"""Stacks under forces, motors and lids, against statics."""

import pytest

from carom import (
    Box,
    Chain,
    Character,
    Circle,
    DistanceJoint,
    ExactSystem,
    Fluid,
    Force,
    Friction,
    GravityScale,
    HingeJoint,
    Layers,
    Mass,
    Motor,
    Position,
    Servo,
    SliderJoint,
    Spin,
    Velocity,
    WeldJoint,
    World,
)
from support import G, crate_at, each_system, load_on, near, on_floor, play
from support.saving import step_beside_twins
from support.tables import check_tables

ROUGH, APART = Friction(0.8), Layers(2, 1)

PRESSES = {
    "force": lambda world, body, force: body.set(Force(0, -force)),
    "gravity": lambda world, body, force: body.set(GravityScale(1 + force / G)),
    "motor": lambda world, body, force: world.spawn(SliderJoint(body, None, (0, 1)), Motor(-50, force)),
    "winch": lambda world, body, force: world.spawn(
        DistanceJoint(body, None, at_b=(0, -500)), Motor(-50, force)
    ),
}


def tower(system, count):
    world, floor = on_floor(system(), ROUGH)
    return world, floor, [crate_at(world, (0, 16 + 32 * n), (0, 0), ROUGH) for n in range(count)]


@each_system
@pytest.mark.parametrize("press", PRESSES)
@pytest.mark.parametrize("weights", [1e3, 1e6])
def test_a_tower_stands_under_a_great_force(system, press, weights):
    world, floor, _ = tower(system, 6)
    top = world.spawn(Position(0, 208), Velocity(0, 0), Box(32, 32), ROUGH)
    PRESSES[press](world, top, weights * G)
    play(world, 3)
    assert top[Position] == near(Position(0, 208), 1)
    assert load_on(world, floor) == pytest.approx((weights + 7) * G, rel=1e-3)
    assert world.at_rest


@each_system
def test_a_force_that_is_applied_to_a_settled_tower_is_borne(system):
    world, _, crates = tower(system, 5)
    world.allow_sleep = False
    play(world, 1)
    for _ in range(60):
        crates[-1].apply_force((0, -1e4 * G))
        world.step(1 / 60)
    assert crates[-1][Position].y == near(144, 0.5)


@each_system
def test_corks_stack_up_under_a_roof(system):
    world = World(system(), gravity=(0, -G))
    world.spawn(Box(4000, 4000), Fluid(1, drag_rate=2))
    roof = world.spawn(Position(0, 20), Box(1000, 40))
    corks = [crate_at(world, (0, -16 - 32 * n), (0, 0), ROUGH) for n in range(5)]
    play(world, 2)
    assert corks[-1][Position].y == near(-144, 0.5)
    assert load_on(world, roof) == pytest.approx(5 * (32 * 32 - 1) * G, rel=1e-3)


@each_system
def test_a_gripper_that_is_not_anchored_holds_three_crates(system):
    world = World(system())
    crates = [crate_at(world, (32 * n, 0), (0, 0), ROUGH) for n in (-1, 0, 1)]
    left, right = (crate_at(world, (x, 0), (0, 0), ROUGH, Mass(4)) for x in (-70, 70))
    world.spawn(SliderJoint(left, right, (1, 0)), Motor(40, 1e8))
    play(world, 2)
    assert right[Position].x - left[Position].x == near(128, 1)
    assert load_on(world, crates[1]) == pytest.approx(2e8, rel=1e-3)


@each_system
def test_a_heavy_runner_does_not_crush_a_row_against_a_wall(system):
    world, _ = on_floor(system(), ROUGH)
    world.spawn(Position(170, 50), Box(20, 100))
    for n in range(5):
        crate_at(world, (16 + 32 * n, 16), (0, 0), ROUGH)
    runner = world.spawn(Position(-20, 14), Box(16, 28), Mass(25), Character(400))
    play(world, 2)
    assert runner[Position].x == near(-8, 0.03 * 160)


def cylinder(system, force):
    world = World(system(), gravity=(0, -G))
    world.spawn(Chain([(0, 900), (0, 0), (110, 0), (110, 900)]), Layers(4, 1))
    places = [(12 + 22 * (n % 4) + 7 * (n // 4 % 3), 11 + 21 * (n // 4)) for n in range(40)]
    balls = world.spawn_many({Position: places}, Spin(0), Circle(10), Friction(0.5))
    piston = world.spawn(Position(55, 250), Velocity(0, 0), Box(150, 40), Mass(10), APART)
    world.spawn(SliderJoint(piston, None, (0, 1)), Motor(-300, force))
    return world, balls, piston


@each_system
@pytest.mark.parametrize("force", [1e6, 1e7, 1e8])
def test_a_piston_stalls_on_a_heap_of_balls(system, force):
    world, balls, piston = cylinder(system, force)
    play(world, 2)
    world.step(1)
    check_tables(world)
    assert balls.contacts().depth.max() < 1.5
    assert piston.contact_impulse == pytest.approx(force + piston.mass * G, rel=0.02)


@pytest.mark.parametrize("force", range(600_000, 1_400_000, 100_000))
def test_a_pressed_heap_of_balls_does_not_give_way_once_it_has_settled(force):
    world, balls, _ = cylinder(ExactSystem, force)
    play(world, 5)
    assert balls.contacts().depth.max() < 0.025 * 20


def test_a_pressed_heap_goes_on_alike_in_a_copy_and_from_a_file():
    world, _, _ = cylinder(ExactSystem, 1e7)
    for _ in range(12):
        step_beside_twins(world, 0.06)


def hinge(world, lid, y, force):
    world.spawn(HingeJoint(lid, None, (-100, y)), *[Motor(-0.5, 100 * force)] * (force > 0))


def spring(world, lid, y, force):
    world.spawn(SliderJoint(lid, None, (0, 1)), Servo(-100, frequency=20, max_force=force + 1))


def ram(world, lid, y, force):
    world.spawn(HingeJoint(lid, None, (-100, y)))
    world.spawn(DistanceJoint(lid, None, at_a=(-80, y), at_b=(-180, y + 100)), Motor(5, 5 * force + 1))


def parallelogram(world, lid, y, force):
    for height in (y, y + 40):
        arm = crate_at(world, (-150, height), (0, 0), APART, size=(100, 8))
        world.spawn(HingeJoint(lid, arm, (-100, height)))
        world.spawn(HingeJoint(arm, None, (-200, height)), *[Motor(-0.3, 50 * force)] * (force > 0))


@each_system
@pytest.mark.parametrize("mount", [hinge, spring, ram, parallelogram])
@pytest.mark.parametrize("weights", [0, 30])
def test_a_mounted_lid_comes_to_rest_on_a_tower(system, mount, weights):
    world, _, _ = tower(system, 3)
    lid = crate_at(world, (-40, 104), (0, 0), ROUGH, APART, Mass(5), size=(120, 16))
    mount(world, lid, 104, weights * G)
    play(world, 4)
    assert world.at_rest
    assert lid[Position].y == near(104, 0.5)


@each_system
@pytest.mark.parametrize("mass", [0.1, 5])
def test_a_long_lever_of_welded_parts_comes_to_rest_on_a_tower(system, mass):
    world, floor, _ = tower(system, 3)
    material = Friction(0), Mass(mass)
    pad, weight = (crate_at(world, (x, 104), (0, 0), *material, size=(32, 16)) for x in (0, 1000))
    world.spawn(HingeJoint(pad, None, (-60, 104)))
    world.spawn(WeldJoint(weight, pad))
    play(world, 4)
    assert world.at_rest
    assert weight[Position].y == near(104, 1)
    # The tower bears the least if the pad lies on its far corner.
    assert load_on(world, floor) > (3 + mass * (60 + 1060) / 76) * G * 0.99


@each_system
def test_a_nearly_straight_bridge_holds_together_as_a_heap_falls_on_it(system):
    world, last = World(system(), gravity=(0, -G)), None
    for n in range(4):
        plank = crate_at(world, (150 * n - 225, 0), (0, 0), ROUGH, size=(150, 6))
        world.spawn(HingeJoint(plank, last, (150 * n - 300, 0)))
        last = plank
    world.spawn(HingeJoint(last, None, (300, 0)))
    world.spawn(Chain([(-101, -300), (-101, 900), (101, 900), (101, -300)]), Layers(2, 4))
    places = [(22 * (n % 9) - 89 + n % 2, 112 + 22 * (n // 9)) for n in range(150)]
    world.spawn_many({Position: places}, Spin(0), Circle(10), Friction(0.5), Layers(5, 7))
    for _ in range(180):
        world.step(1 / 60)
        ends = world.query(HingeJoint).joint_anchors
        assert abs(ends[:, 0] - ends[:, 1]).max() < 1
