"""Wheels, gears, pulleys, servos and winches, against closed forms."""

import io
import math
from dataclasses import replace

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    DistanceJoint,
    Drag,
    DragJoint,
    ExactSystem,
    Friction,
    GearJoint,
    HingeJoint,
    Kinematic,
    Mass,
    Motor,
    Position,
    PulleyJoint,
    PymunkSystem,
    Rotation,
    Servo,
    SliderJoint,
    Spin,
    Velocity,
    WeldJoint,
    WheelJoint,
    World,
)
from support import G, Still, ball_at, crate_at, each_system, each_system_and_pymunk, near, on_floor
from support.saving import saved


def disc(world, x, radius=10, *more):
    wheel = world.spawn(Position(x, 0), Rotation(0), Spin(0), Circle(radius), *more)
    return wheel, world.spawn(HingeJoint(wheel, None, (x, 0)))


@each_system
@pytest.mark.parametrize(("heavy", "ratio"), [(3, 1), (1.1, 1), (300, 1), (3, 2)])
def test_atwoods_machine(system, heavy, ratio):
    world = World(system(), gravity=(0, -G))
    a, b = ball_at(world, (-50, -1000), (0, 0), Mass(heavy)), crate_at(world, (50, -1000))
    rope = world.spawn(PulleyJoint(a, b, (-50, 0), (50, 0), at_b=(50, -984), ratio=ratio))
    fall = G * (heavy - 1 / ratio) / (heavy + 1 / ratio**2)
    world.step(1)
    assert (a[Velocity].y, b[Velocity].y) == pytest.approx((-fall, fall / ratio), rel=1e-6)
    assert rope.joint_force == near((0, heavy * (G - fall)), 1e-3)
    assert (rope.joint_position, rope.joint_speed) == pytest.approx((1000 + fall / 2, fall), rel=5e-3)
    assert rope.joint_position + ratio * -rope.joint_anchors[1].y == near(rope.joint_length, 1e-6)


@each_system
def test_a_pulley_only_pulls_and_keeps_its_length_as_it_swings(system):
    world, _ = on_floor(system())
    a, b = ball_at(world, (-50, 10), (0, 0), Mass(5)), ball_at(world, (50, 100), (300, 0))
    rope = world.spawn(PulleyJoint(a, b, (-50, 300), (50, 300)))
    for _ in range(120):
        world.step(1 / 60)
        assert (b[Position] - (50, 300)).length == near(200, 0.02) and a[Position].y == near(10, 0.02)
    assert b[Velocity].length ** 2 / 2 + G * b[Position].y == pytest.approx(300**2 / 2 + G * 100, rel=0.01)
    b.set(Velocity(0, 500))
    world.step(0.1)
    assert rope.joint_force == (0, 0)


@each_system
@pytest.mark.parametrize("is_first", [False, True])
@pytest.mark.parametrize(("heavy", "ratio", "swing"), [(3, 1, 0), (30, 2, 3), (1000, 1, 30), (1000, 0.5, 90)])
def test_an_end_that_is_hauled_up_to_its_pulley_stops_there(system, is_first, heavy, ratio, swing):
    world = World(system(), gravity=(0, -G))
    light, load = ball_at(world, (-50, -300), (swing, 0)), ball_at(world, (50, -100), (0, 0), Mass(heavy))
    if is_first:
        rope = world.spawn(PulleyJoint(light, load, (-50, 0), (50, 0), ratio=ratio))
    else:
        rope = world.spawn(PulleyJoint(load, light, (50, 0), (-50, 0), ratio=1 / ratio))
    world.step(4)
    # The stop is at a tenth of the radius, and the rope still carries the load.
    assert (light[Position] - (-50, 0)).length == near(1, 0.01)
    assert tuple(load[Position]) == near((50, -100 - 299 / ratio), 0.05)
    assert np.hypot(*rope.joint_force) == pytest.approx(heavy * G / (ratio if is_first else 1), rel=1e-3)


def test_pymunk_names_the_pulley_that_it_lacks():
    world = World(PymunkSystem())
    world.spawn(PulleyJoint(ball_at(world, (0, 0)), ball_at(world, (50, 0)), (0, 9), (50, 9)))
    with pytest.raises(ValueError, match="cannot model a PulleyJoint"):
        world.step(0.1)


@each_system_and_pymunk
def test_a_gear_train_shares_a_torque_by_its_reflected_moments(system):
    world = World(system())
    first, second, third = (
        disc(world, 100 * i, 10, Mass(1, moment=moment))[0] for i, moment in enumerate((10, 40, 90))
    )
    world.spawn(GearJoint(second, first, -0.5))
    mesh = world.spawn(GearJoint(third, second, 3))
    gain = 1000 / (10 + 40 * 0.5**2 + 90 * 1.5**2)
    for _ in range(16):
        first.apply_torque(1000)
        world.step(1 / 16)
    assert [each[Spin].rate for each in (first, second, third)] == pytest.approx(
        [gain, -0.5 * gain, -1.5 * gain], rel=1e-4
    )
    assert third[Rotation].angle == near(-1.5 * first[Rotation].angle, 1e-4)
    assert (mesh.joint_torque, mesh.joint_speed) == pytest.approx((90 * -1.5 * gain, -1.5 * gain), rel=1e-3)


def servo_joints(world):
    rod = crate_at(world, (30, 0), size=(60, 4))
    return {
        "hinge": lambda: (HingeJoint(rod, None, (0, 0)), 0.0, 0.5),
        "slider": lambda: (SliderJoint(rod, crate_at(world, (-99, 0), (0, 0), Mass(3)), (1, 0)), 0.0, 2.0),
        "distance": lambda: (DistanceJoint(rod, None, at_b=(-70, 0)), 100.0, 130.0),
    }


@each_system_and_pymunk
@pytest.mark.parametrize("kind", ["hinge", "slider", "distance"])
@pytest.mark.parametrize("damping_ratio", [0, 0.3, 1])
def test_a_servo_is_an_oscillator_of_its_frequency_and_damping(system, kind, damping_ratio):
    world = World(system())
    joint, start, target = servo_joints(world)[kind]()
    servo, rate = world.spawn(joint, Servo(target, frequency=2, damping_ratio=damping_ratio)), 2 * math.tau
    swing = rate * math.sqrt(1 - damping_ratio**2) or 1e-6
    for _ in range(45):
        world.step(1 / 60)
        t = world.time
        left = math.exp(-damping_ratio * rate * t) * (
            math.cos(swing * t) + damping_ratio * rate / swing * math.sin(swing * t)
        )
        # A first-order step is half a tick ahead or behind.
        assert (target - servo.joint_position) / (target - start) == near(left, 0.04)


@each_system_and_pymunk
def test_a_servo_sags_by_g_over_its_rate_squared_and_gives_no_more_than_it_may(system):
    world = World(system(), gravity=(0, -G))
    strong, weak = (crate_at(world, (x, 0), (0, 0), Mass(4)) for x in (0, 99))
    held = world.spawn(SliderJoint(strong, None, (0, 1)), Servo(10))
    world.spawn(SliderJoint(weak, None, (0, 1)), Servo(1000, max_force=3 * G))
    world.step(1)
    assert held.joint_position == near(10 - G / (5 * math.tau) ** 2, 1e-3)
    assert (held.joint_force[1], weak[Velocity].y) == pytest.approx((4 * G, -G / 4), rel=1e-3)


@each_system_and_pymunk
def test_a_car_sags_on_its_springs_and_drives_at_its_wheels_rim_speed(system):
    world, _ = on_floor(system(), Friction(1))
    car = crate_at(world, (0, 40), (0, 0), Mass(4), size=(100, 20))
    wheels = [ball_at(world, (x, 15), (0, 0), Spin(0), radius=15) for x in (-40, 40)]
    axles = [world.spawn(WheelJoint(wheel, car, (0, 1))) for wheel in wheels]
    world.step(3)
    mass = 1 / (1 + 1 / 4 + 40**2 / car.moment)  # That of a wheel against its end of the car.
    assert [axle.joint_position for axle in axles] == pytest.approx(
        [2 * G / (mass * (4 * math.tau) ** 2)] * 2, rel=0.05
    )
    world.query(WheelJoint).set(Motor(-20, 1e4))
    world.step(4)
    assert car[Velocity].x == near(300, 0.1) and car[Rotation].angle == near(0, 0.005)
    assert (
        np.abs(world.query(WheelJoint).joint_anchors[:, 0] - [[*wheel[Position]] for wheel in wheels]).max()
        == 0
    )


@each_system_and_pymunk
def test_a_wheel_swings_at_its_frequency_within_its_limits(system):
    world = World(system())
    wheel = ball_at(world, (0, 0), (30, 100), Spin(3))
    axle = world.spawn(WheelJoint(wheel, None, (0, 2), frequency=1, damping_ratio=0, limits=(-5, 50)))
    world.step(0.25)
    assert (wheel[Position].x, axle.joint_position, wheel[Spin].rate) == near((0, 100 / math.tau, 3), 0.1)
    assert min(world.step(1 / 120) and axle.joint_position for _ in range(90)) == near(-5, 0.4)


@each_system_and_pymunk
@pytest.mark.parametrize("rope", [True, False], ids=["rope", "rod"])
def test_a_winch_keeps_the_angular_momentum_and_does_the_work(system, rope):
    world = World(system())
    ball = ball_at(world, (200, 0), (0, 200))
    winch = world.spawn(DistanceJoint(ball, None, at_b=(0, 0), rope=rope), Motor(-100, 1e6))
    world.step(1)
    (x, y), (vx, vy) = ball[Position], ball[Velocity]
    assert x * vy - y * vx == pytest.approx(40000, rel=1e-4)
    assert (winch[DistanceJoint].length, winch.joint_length, winch.joint_position) == near((100,) * 3, 0.6)
    assert ball[Velocity].length == pytest.approx(math.hypot(400, 100), rel=0.015)
    winch.remove(Motor)
    world.step(1)
    assert winch.joint_position == near(100, 1.2)


@each_system_and_pymunk
@pytest.mark.parametrize("stiffness", [None, 500])
def test_a_winch_lifts_what_it_can_and_slips_under_more(system, stiffness):
    world = World(system(), gravity=(0, -G))
    light, heavy = (ball_at(world, (x, -300), (0, 0), Mass(mass)) for x, mass in ((0, 1), (99, 4)))
    for ball in (light, heavy):
        rope = DistanceJoint(
            ball,
            None,
            at_b=(ball[Position].x, 0),
            rope=True,
            stiffness=stiffness,
            damping=20 * bool(stiffness),
        )
        world.spawn(rope, Motor(-50, 3 * G))
    world.step(1)
    before = heavy[Velocity].y
    world.step(1)
    assert light[Velocity].y == near(50, 0.1) and heavy[Velocity].y - before == pytest.approx(
        -G / 4, rel=0.02
    )


@each_system
def test_a_winch_takes_up_slack_stops_at_its_end_and_sleeps(system):
    world, _ = on_floor(system())
    crate = crate_at(world, (0, 16), (0, 0), Drag(5))
    winch = world.spawn(DistanceJoint(crate, None, at_b=(0, 116), length=150, rope=True), Motor(-50, 1e5))
    world.step(0.9)
    assert crate[Position].y == near(16, 0.02) and winch.joint_length == near(105, 0.3)
    twin, loaded = world.copy(), World.load(io.BytesIO(saved(world)), system())
    for each in (world, loaded):
        each.step(8)
    assert crate.is_asleep and crate[Position].y == near(116, 2) and loaded.checksum() == world.checksum()
    world.restore(twin)
    world.step(8)
    assert world.checksum() == loaded.checksum()


@each_system
@pytest.mark.parametrize("rate", [20, 60, 144, 500])
@pytest.mark.parametrize("kind", ["rope", "rod", "slider", "hinge"])
def test_a_range_that_is_written_in_every_frame_gives_its_speed(system, rate, kind):
    world = World(system())
    body, scale = crate_at(world, (1000, 0)), 0.002 if kind == "hinge" else 1
    made = {
        "rope": lambda at: DistanceJoint(body, None, at_b=(0, 0), rope=True, length=1000 + at),
        "rod": lambda at: DistanceJoint(body, None, at_b=(0, 0), length=1000 + at),
        "slider": lambda at: SliderJoint(body, None, (1, 0), limits=(-2000, at)),
        "hinge": lambda at: HingeJoint(body, None, (1000, 0), limits=(at - 1, at)),
    }[kind]
    joint = world.spawn(made(0))
    for frame in range(rate):
        joint.set(made(-600 * scale * frame / rate))
        world.step(1 / rate)
    assert joint.joint_speed == pytest.approx(-600 * scale, rel=0.2 if rate > 240 else 0.02)


@each_system
def test_one_great_change_of_length_is_no_catapult(system):
    world = World(system())
    rod, slack = (ball_at(world, (300, y)) for y in (0, 99))
    joints = [
        world.spawn(DistanceJoint(rod, None, at_b=(0, 0))),
        world.spawn(DistanceJoint(slack, None, at_b=(0, 99), length=900, rope=True)),
    ]
    world.step(0.1)
    for joint, length in zip(joints, (200, 290), strict=True):
        joint.set(replace(joint[DistanceJoint], length=length))
    world.step(0.1)
    assert (rod[Velocity].x, slack[Velocity].x) == pytest.approx((-500, -50))
    world.step(0.2)
    assert (rod[Position].x, rod[Velocity].x) == near((200, 0), 1e-6)


@each_system_and_pymunk
@pytest.mark.parametrize(("share", "breaks"), [(1.05, False), (0.95, True)])
def test_a_beam_snaps_at_its_torque_and_a_handler_hears_it_then(system, share, breaks):
    world = World(system(), gravity=(0, -G))
    wall, beam = (
        world.spawn(Position(0, 0), Velocity(0, 0), Kinematic(), Mass(0.5)),
        crate_at(world, (40, 0), size=(80, 8)),
    )
    weld, heard = world.spawn(WeldJoint(beam, wall, break_torque=share * 40 * G)), []
    world.on_break(weld, lambda snap: heard.append((snap, world.time)))
    world.on_break(WeldJoint, None, heard.append)
    world.on_break(Kinematic, beam, heard.append)
    world.on_break(HingeJoint, heard.append)
    snaps = world.step(0.5).breaks
    assert len(snaps) == breaks and weld.alive != breaks
    for snap in snaps:
        assert heard == [(snap, snap.time), snap, snap] and snap.torque == pytest.approx(share * 40 * G)


@each_system
def test_a_stalled_motor_sleeps(system):
    world = World(system())
    _, hinge = disc(world, 0)
    hinge.set(replace(hinge[HingeJoint], limits=(0, 1)), Motor(2, 1e4))
    world.step(3)
    assert world.at_rest and hinge.joint_position == near(1, 1e-3)


def test_a_system_reads_joints_before_any_step():
    world = World(Still())
    a, b = crate_at(world, (30, 40), (3, 4), spin=1), crate_at(world, (0, 0), spin=0.25)
    rod = world.spawn(DistanceJoint(a, b))
    world.spawn(HingeJoint(a, b, (30, 50)))
    world.spawn(DragJoint(a, (30, 40)), Position(30, 0))
    a.set(Rotation(math.pi / 2))
    joints = world.query(without=Box)
    assert (rod.joint_length, rod.joint_anchors) == (50, ((30, 40), (0, 0)))
    assert np.allclose([joints.joint_position, joints.joint_speed], [[50, math.pi / 2, 40], [5, 0.75, 4]])
    assert np.allclose(joints.joint_anchors[1], [(20, 40), (30, 50)]) and joints.joint_force.shape == (3, 2)
    with pytest.raises(ValueError, match="is not a joint"):
        _ = world.query().joint_position


BAD = {
    "Servo belongs": lambda a, b: [WeldJoint(a, b), Servo(1)],
    "Motor belongs": lambda a, b: [GearJoint(a, b, 2), Motor(1, 1)],
    "ratio must not be 0": lambda a, b: [GearJoint(a, b, 0)],
    "point that it hangs from": lambda a, b: [PulleyJoint(a, b, (0, 0), (5, 5))],
    "PulleyJoint.b must be an Entity": lambda a, b: [PulleyJoint(a, None, (1, 0), (5, 5))],
    "must point somewhere": lambda a, b: [WheelJoint(a, b, (0, 0))],
    "Servo.frequency": lambda a, b: [HingeJoint(a, b, (0, 0)), Servo(0, frequency=0)],
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_machine_is_named_and_spawns_nothing(cause):
    world = World(ExactSystem())
    a, b = ball_at(world, (0, 0)), ball_at(world, (50, 0))
    with pytest.raises((TypeError, ValueError), match=cause):
        world.spawn(*BAD[cause](a, b))
    assert len(world.query()) == 2
