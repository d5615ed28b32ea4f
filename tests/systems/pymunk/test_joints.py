"""Joints under PymunkSystem, against statics and closed forms."""

import cmath
import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ellipk

from carom import (
    Box,
    Circle,
    DistanceJoint,
    DragJoint,
    HingeJoint,
    Kinematic,
    Mass,
    Motor,
    Polygon,
    Position,
    PymunkSystem,
    Rotation,
    Sensor,
    SliderJoint,
    Spin,
    Velocity,
    WeldJoint,
    World,
)
from support import G, ball_at, near

H = 1 / 240
# From its origin, 100 along x and 10 thick.
BEAM = Polygon([(0, -5), (100, -5), (100, 5), (0, 5)])
BEAM_MOMENT = (100**2 + 10**2) / 12


def hanging(gravity=(0, -G), **settings):
    return World(PymunkSystem(**settings), gravity=gravity)


def beam_in(world, *more):
    beam = world.spawn(BEAM, Position(0, 0), Rotation(0), Spin(0), Mass(2))
    beam.set(*more)
    return beam


def period_of(world, reading):
    """Twice the time between the first two changes of sign."""
    zeros, last = [], reading()
    while len(zeros) < 2:
        assert world.time < 5
        world.step(H)
        if (now := reading()) * last < 0:
            zeros.append(world.time - H * now / (now - last))
        last = now
    return 2 * (zeros[1] - zeros[0])


def test_a_hinged_beam_swings_with_the_period_of_a_compound_pendulum():
    world = hanging(max_step=1e-3)
    beam = beam_in(world, Rotation(1 - math.pi / 2))
    world.spawn(HingeJoint(beam, None, (0, 0)))
    period = 4 * math.sqrt((BEAM_MOMENT + 50**2) / (G * 50)) * ellipk(math.sin(0.5) ** 2)
    assert period_of(world, lambda: beam[Rotation].angle + math.pi / 2) == pytest.approx(period, rel=2e-3)


@pytest.mark.parametrize(
    ("options", "sag"),
    [
        ({}, 0),
        ({"rope": True}, 0),
        ({"length": 80}, -20),
        ({"length": 130, "rope": True}, 30),
        ({"stiffness": 500, "damping": 60}, 6),
        ({"stiffness": 500, "damping": 60, "rope": True, "length": 110}, 16),
        ({"stiffness": 3e7, "damping": 1e4}, 1e-4),
    ],
)
def test_a_hanging_load_pulls_with_its_weight(options, sag):
    world = hanging()
    load = ball_at(world, (0, -100), (0, 0), Mass(3))
    joint = world.spawn(DistanceJoint(load, None, at_b=(0, 0), **options))
    assert joint.joint_force == (0, 0)
    world.step(0.05 if 0 < sag < 1 else 3)
    assert load[Position].y == near(-100 - sag, 1e-5)
    assert (*joint.joint_force, joint.joint_torque) == near((0, 3 * G, 0), 1e-3)


@pytest.mark.parametrize(
    ("options", "force"), [({}, 3 * G), ({"rope": True}, 0), ({"rope": True, "stiffness": 900}, 0)]
)
def test_a_rod_pushes_and_a_rope_does_not(options, force):
    world = hanging()
    load, foot = ball_at(world, (0, 100), (0, 0), Mass(3)), world.spawn(Position(0, 0))
    joint = world.spawn(DistanceJoint(foot, load, **options))
    world.step(0.25)
    assert (*joint.joint_force, load[Velocity].y) == near((0, -force, 0 if force else -G / 4), 1e-6)


def test_the_damper_of_an_elastic_rope_does_not_push():
    world = hanging(gravity=(0, 0))
    load = ball_at(world, (101, 0), (-50, 0))
    world.spawn(DistanceJoint(load, None, at_b=(0, 0), length=100, rope=True, stiffness=10, damping=5))
    world.step(0.5)
    assert load[Velocity] == Velocity(-50, 0)


def test_two_bodies_on_a_spring_swing_at_their_reduced_mass():
    world = hanging(gravity=(0, 0))
    light, heavy = ball_at(world, (0, 0), (0, 0), Mass(2)), ball_at(world, (100, 0), (0, 0), Mass(6))
    world.spawn(DistanceJoint(light, heavy, length=80, stiffness=150))
    period = period_of(world, lambda: heavy[Position].x - light[Position].x - 80)
    assert period == pytest.approx(2 * math.pi * math.sqrt(1.5 / 150), rel=1e-3)


def test_a_spring_too_stiff_to_step_is_an_error_that_names_it():
    world = hanging()
    load = ball_at(world, (0, -100))
    joint = world.spawn(DistanceJoint(load, None, at_b=(0, 0), stiffness=1e14))
    with pytest.raises(RuntimeError, match=f"joint {joint.id} is too stiff"):
        world.step(1)
    joint.despawn()
    world.step(1)
    assert (world.time, load[Velocity].y) == pytest.approx((1, -G))


@pytest.mark.parametrize(
    ("make", "arm"),
    [
        (lambda beam: [WeldJoint(beam, None)], 50),
        (lambda beam: [HingeJoint(beam, None, (20, 0), limits=(0, 1))], 30),
        (lambda beam: [HingeJoint(beam, None, (90, 0), limits=(-1, 0))], -40),
        (lambda beam: [HingeJoint(beam, None, (20, 0), limits=(0, 0))], 30),
        (lambda beam: [HingeJoint(beam, None, (20, 0)), Motor(0, 1e6)], 30),
        (lambda beam: [SliderJoint(beam, None, (1, 0))], 50),
        (lambda beam: [SliderJoint(beam, None, (1, 1), limits=(0, 9))], 50),
        (lambda beam: [SliderJoint(beam, None, (1, 1), limits=(0, 0))], 50),
        (lambda beam: [SliderJoint(beam, None, (1, 1)), Motor(0, 1e6)], 50),
    ],
)
def test_a_cantilever_bears_its_weight_and_its_torque_whatever_the_frames(make, arm):
    world = hanging()
    joint = world.spawn(*make(beam_in(world)))
    for dt in [0.1, 1e-3, H, 1e-5, 0.01]:
        world.step(dt)
        assert (*joint.joint_force, joint.joint_torque / arm) == near((0, 2 * G, 2 * G), 0.1)


def test_a_hinges_limits_count_from_its_making_and_a_against_b():
    world = hanging(gravity=(0, 0))
    a, b = beam_in(world, Rotation(2), Spin(1)), beam_in(world, Rotation(-1))
    world.spawn(HingeJoint(a, b, (0, 0), limits=(-0.1, 0.5)), Motor(1, 1e4))
    world.step(2)
    assert a[Rotation].angle - b[Rotation].angle == near(3.5, 1e-4)


def test_a_motor_gains_speed_by_its_torque_and_can_be_rewritten_and_removed():
    world = hanging(gravity=(0, 0))
    wheel = ball_at(world, (0, 0), (0, 0), Spin(0), Mass(2))
    axle = world.spawn(HingeJoint(wheel, None, (0, 0)), Motor(3, 400))
    world.step(0.5)
    world.step(1e-4)
    assert (wheel[Spin].rate, axle.joint_torque) == pytest.approx((4 * 0.5001, 400))
    world.step(1)
    assert (wheel[Spin].rate, axle.joint_torque) == near((3, 0), 1e-9)
    axle.set(Motor(-9, 100))
    world.step(1)
    axle.remove(Motor)
    world.step(1)
    assert wheel[Spin].rate == pytest.approx(2)


def test_a_body_slides_down_an_endless_rail_without_turning():
    world = hanging()
    beam = beam_in(world, Rotation(0.3))
    world.spawn(SliderJoint(beam, None, (4, -3)))
    world.step(1)
    assert (*beam[Velocity], beam[Rotation].angle) == near((0.48 * G, -0.36 * G, 0.3), 1e-6)


@pytest.mark.parametrize(("speed", "force", "gain"), [(30, 2 * G + 40, 20), (-900, 100, -G - 50)])
def test_a_sliders_motor_lifts_as_its_force_allows_up_to_its_speed_and_its_limit(speed, force, gain):
    world = hanging()
    beam = beam_in(world)
    lift = world.spawn(SliderJoint(beam, None, (0, 2), limits=(-800, 40)), Motor(speed, force))
    world.step(0.5)
    assert (beam[Velocity].y, lift.joint_force[1]) == pytest.approx((gain / 2, math.copysign(force, speed)))
    lift.set(Motor(speed, 1e5))
    world.step(0.25)
    assert (beam[Velocity].y, lift.joint_force[1]) == pytest.approx((speed, 2 * G))
    world.step(3)
    assert beam[Position].y == near(40 if speed > 0 else -800, 1e-3)


def test_a_slider_between_free_bodies_keeps_to_its_axis_and_to_their_momentum():
    world = hanging(gravity=(0, 0), max_step=1e-3)
    a, b = beam_in(world, Position(30, 40), Rotation(1)), beam_in(world, Rotation(0.5), Mass(5))
    world.spawn(SliderJoint(a, b, (1, 0)), Motor(50, 1e6))
    world.step(1)
    turn = b[Rotation].angle - 0.5
    offset = (complex(*a[Position]) - complex(*b[Position])) * cmath.exp(-1j * turn)
    assert abs(turn) > 0.1
    assert (offset.real, offset.imag, a[Rotation].angle - turn) == near((80, 40, 1), 0.1)
    assert 2 * np.array([*a[Velocity]]) == near(-5 * np.array([*b[Velocity]]), 1e-6)


def test_bodies_that_cannot_turn_or_move_take_any_joint():
    world = hanging()
    post, cart = world.spawn(Circle(1), Position(0, 50)), world.spawn(Kinematic(), Velocity(10, 0))
    box = world.spawn(Box(9, 9), Position(0, 0), Velocity(10, 0))
    idle = [world.spawn(WeldJoint(post, cart)), world.spawn(DragJoint(cart, (5, 5)))]
    held = world.spawn(HingeJoint(box, cart, (3, 0), limits=(1, 2)), Motor(1, 1))
    world.step(1)
    assert (*box[Position], *held.joint_force, held.joint_torque) == near((10, 0, 0, G, 0), 1e-6)
    assert [joint.joint_force for joint in idle] == [(0, 0)] * 2


def test_a_dragged_body_closes_in_critically_damped():
    world = hanging(gravity=(0, 0), max_step=1e-4)
    ball = ball_at(world, (0, 0), (0, 0), Mass(3))
    world.spawn(DragJoint(ball, (0, 0), frequency=2), Position(30, -20))
    world.step(0.1)
    phase = 2 * math.pi * 2 * 0.1
    share = 1 - (1 + phase) * math.exp(-phase)
    assert tuple(ball[Position]) == pytest.approx((30 * share, -20 * share), rel=2e-3)


@pytest.mark.parametrize("frequency", [5, 40])
def test_a_drag_joint_holds_the_grabbed_point_until_it_is_given_a_position(frequency):
    world = hanging()
    beam = beam_in(world, Rotation(-math.pi / 2))
    hand = world.spawn(DragJoint(beam, (0, 0), frequency=frequency))
    sag = G / (2 * math.pi * frequency) ** 2
    world.step(0.6)
    assert (*beam[Position], *hand.joint_force) == near((0, -sag, 0, 2 * G), 0.01)
    hand.set(Position(0, 20))
    world.step(0.6)
    assert beam[Position].y == near(20 - sag, 1e-3)


@pytest.mark.parametrize(("given", "force"), [(70, 70), (None, (10 * math.pi) ** 2 * 5 * 10)])
def test_a_drag_joints_force_is_bounded(given, force):
    world = hanging(gravity=(0, 0))
    hand = world.spawn(DragJoint(ball_at(world, (0, 0)), (0, 0), max_force=given), Position(3e4, 4e4))
    world.step(0.01)
    assert hand.joint_force == pytest.approx((0.6 * force, 0.8 * force))


def test_a_rope_breaks_in_mid_step_where_the_swing_pulls_hard_enough():
    world = hanging(max_step=5e-4)
    bob = ball_at(world, (100, 0))
    rope = world.spawn(DistanceJoint(bob, None, at_b=(0, 0), rope=True, break_force=1.5 * G))
    # Let go from the level, it pulls with 3 m g sin(angle), so it breaks 50 lower at sqrt(2 g 50).
    (broken,) = world.step(0.5).breaks
    assert (broken.joint, broken.a, broken.b, rope.alive) == (rope, bob, None, False)
    assert (broken.force, *broken.point) == pytest.approx((1.5 * G, 50 * math.sqrt(3), -50), rel=0.01)
    assert bob[Velocity].x == pytest.approx(-math.sqrt(100 * G) / 2, rel=0.01)


@pytest.mark.parametrize(("share", "breaks"), [(0.999, 1), (1.001, 0)])
def test_a_taut_rope_breaks_only_below_the_weight_whatever_the_frames(share, breaks):
    world = hanging()
    world.spawn(DistanceJoint(ball_at(world, (0, -100)), None, at_b=(0, 0), rope=True, break_force=share * G))
    assert sum(len(world.step(dt).breaks) for dt in [H, 1e-4, 1, 1e-6, 0.01]) == breaks


@pytest.mark.parametrize("collide", [False, True])
@pytest.mark.parametrize("sensor", [False, True])
def test_joined_bodies_meet_only_if_told_to_or_once_the_joint_is_gone(collide, sensor):
    world = hanging(gravity=(0, 0))
    wall, ball = world.spawn(Box(20, 20), *[Sensor()] * sensor), ball_at(world, (19.95, 0))
    joint = world.spawn(DistanceJoint(ball, wall, rope=True, collide=collide))
    assert len(world.step(0.1).entries) + len(world.contacts()) == collide
    joint.remove(DistanceJoint)
    assert len(world.step(0.1).entries) + len(world.contacts()) == (not (collide and sensor))


def test_joints_follow_writes_to_themselves_and_to_their_bodies():
    world = hanging()
    hook = world.spawn(Position(0, 0))
    upper, lower = ball_at(world, (0, -50)), ball_at(world, (0, -100))
    top, bottom = world.spawn(DistanceJoint(upper, hook)), world.spawn(DistanceJoint(lower, upper))
    world.step(0.1)
    lower.set(Mass(4))
    upper.remove(Circle)
    upper.set(Box(5, 5), Spin(0))
    hook.set(Position(0, 10))
    bottom.set(replace(bottom[DistanceJoint], length=70))
    world.step(0)
    assert top.joint_force == pytest.approx((0, 2 * G))
    world.step(3)
    assert (lower[Position].y, top.joint_force[1]) == pytest.approx((-110, 5 * G))
    lower.despawn()
    heirs = [world.spawn(WeldJoint(upper, None)) for _ in range(2)]
    assert [heir.joint_force for heir in heirs] == [(0, 0)] * 2
    for heir in heirs:
        heir.despawn()
    world.step(0.1)
    assert (bottom.alive, top.joint_force) == (False, pytest.approx((0, G)))
    hook.despawn()
    world.step(0.1)
    assert upper[Velocity].y == near(-G / 10, 1e-3)


def test_each_link_of_a_loaded_chain_carries_all_below_it():
    world = hanging()
    links = [world.spawn(Box(4, 20), Position(0, -10 - 20 * n), Spin(0)) for n in range(20)]
    links[-1].set(Mass(20))
    pins = [world.spawn(HingeJoint(links[n], links[n - 1] if n else None, (0, -20 * n))) for n in range(20)]
    world.step(2)
    assert [pin.joint_force[1] for pin in pins] == pytest.approx(G * np.arange(39, 19, -1), rel=1e-3)
    assert links[-1][Position].y == near(-390, 0.1)


def test_a_prediction_swings_on_the_joint_too():
    world = hanging()
    bob = ball_at(world, (100, 0))
    world.spawn(DistanceJoint(bob, None, at_b=(0, 0)))
    path = world.predict(bob, 0.5)
    world.step(0.5)
    assert tuple(path.at(0.5)) == near(tuple(bob[Position]), 0.01)
    assert math.hypot(*bob[Position]) == near(100, 1)
