"""Heavy on light, and bodies that are driven at a wall, against statics and geometry."""

import cmath
import math

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Chain,
    Character,
    Circle,
    DistanceJoint,
    Drag,
    ExactSystem,
    Friction,
    GearJoint,
    HingeJoint,
    Kinematic,
    Layers,
    Mass,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Segment,
    Servo,
    Spin,
    Velocity,
    WeldJoint,
    World,
)
from support import (
    SYSTEMS,
    G,
    ball_at,
    crate_at,
    each_rigid_system,
    each_system,
    load_on,
    near,
    on_floor,
    play,
)

APART = Layers(2, 1)


def linked(world, count, length, joint, *more):
    """A level row of bars, whose first is joined to the origin."""
    bars = [crate_at(world, (length * (n + 0.5), 0), (0, 0), *more, size=(length, 6)) for n in range(count)]
    for n, (bar, before) in enumerate(zip(bars, [None, *bars], strict=False)):
        world.spawn(HingeJoint(bar, before, (length * n, 0)) if joint is HingeJoint else joint(bar, before))
    return bars


def farthest(world, seconds, measure):
    return max((world.step(1 / 60), measure())[1] for _ in range(round(60 * seconds)))


@each_system
def test_a_pyramid_carries_a_crate_of_300_times_the_mass_that_falls_on_it(system):
    world, _ = on_floor(system(), Friction(0.8), gravity=(0, -500))
    places = [(80 * n + 40 * row, 40 + 80 * row) for row in range(7) for n in range(8 - row)]
    world.spawn_many({Position: places}, Spin(0), Box(80, 80), Friction(0.8))
    heavy = crate_at(world, (280, 680), (0, 0), Friction(0.8), Mass(300), size=(80, 80))
    play(world, 4)
    assert heavy[Position].y == near(600, 1)


@each_rigid_system
def test_a_stack_of_thin_plates_stands(system):
    world, _ = on_floor(system(), Friction(0.7))
    places = [(0, 1 + 2 * n) for n in range(12)]
    plates = world.spawn_many({Position: places}, Spin(0), Box(120, 2), Friction(0.7))
    play(world, 3)
    assert plates[Position] == near(np.array(places), 0.5)


@each_system
@pytest.mark.parametrize("mass", [100, 1000])
def test_a_wrecking_ball_stretches_its_chain_by_under_a_hundredth(system, mass):
    world = World(system(), gravity=(0, -G))
    last = linked(world, 20, 20, HingeJoint, APART)[-1]
    ball = ball_at(world, (420, 0), (0, 0), Spin(0), Mass(mass), APART, radius=20)
    world.spawn(HingeJoint(ball, last, (400, 0)))
    assert farthest(world, 4, lambda: math.hypot(*ball[Position])) < 1.01 * 420


@each_system
def test_a_rope_of_light_knots_holds_a_thousand_times_their_mass(system):
    world, last = World(system(), gravity=(0, -G)), None
    for n in range(1, 16):
        knot = ball_at(world, (20 * n, 0), (0, 0), Mass(1000 if n == 15 else 1), APART, radius=4)
        world.spawn(DistanceJoint(knot, last) if last else DistanceJoint(knot, None, at_b=(0, 0)))
        last = knot
    assert farthest(world, 4, lambda: math.hypot(*last[Position])) < 1.01 * 300


@each_system
def test_a_long_welded_beam_stays_level(system):
    world = World(system(), gravity=(0, -G))
    world.allow_sleep = False
    tip = linked(world, 24, 32, WeldJoint)[-1]
    assert farthest(world, 5, lambda: abs(tip[Position].y)) < 0.5


@each_rigid_system
def test_a_taut_bridge_with_drag_comes_to_rest_under_a_crate(system):
    world = World(system(), gravity=(0, -G))
    planks = linked(world, 20, 30, HingeJoint, Friction(0.8), Drag(1, angular=80))
    world.spawn(HingeJoint(planks[-1], None, (600, 0)))
    crate = crate_at(world, (300, 28), (0, 0), Mass(20), Friction(0.8), Drag(20), size=(50, 50))
    play(world, 15)
    height = crate[Position].y
    assert farthest(world, 3, lambda: abs(crate[Position].y - height)) < 1


@each_system
@pytest.mark.parametrize("drag", [Drag(6), Drag(quadratic=2)], ids=["linear", "quadratic"])
def test_drag_hides_no_weight(system, drag):
    world, floor = on_floor(system())
    lamp = ball_at(world, (0, 100), (0, 0), Mass(0.1), drag)
    rod = world.spawn(DistanceJoint(lamp, None, at_b=(0, 150)))
    crate_at(world, (200, 16), (0, 0), Mass(0.1), drag)
    play(world, 1)
    assert rod.joint_force[1] == pytest.approx(0.1 * G, rel=1e-6)
    assert load_on(world, floor) == pytest.approx(0.1 * G, rel=1e-3)


@each_system
@pytest.mark.parametrize("wind", [-20, -300, 10])
def test_quadratic_drag_in_a_draught_adds_its_force_to_the_weight(system, wind):
    world, floor = on_floor(system())
    world.wind, drag = (0, wind), Drag(quadratic=0.1)
    lamp = ball_at(world, (0, 100), (0, 0), Mass(0.1), drag)
    rod = world.spawn(DistanceJoint(lamp, None, at_b=(0, 150)))
    crate_at(world, (200, 16), (0, 0), Mass(0.1), drag)
    play(world, 1)
    load = 0.1 * G - 0.1 * abs(wind) * wind
    assert rod.joint_force[1] == pytest.approx(load, rel=1e-6)
    assert load_on(world, floor) == pytest.approx(load, rel=1e-3)


@each_rigid_system
@pytest.mark.parametrize(("count", "top"), [(8, 1), (8, 20), (16, 1), (30, 1), (60, 1)])
def test_a_column_of_balls_stops_ringing_and_presses_with_its_weight(system, count, top):
    world, floor = on_floor(system())
    world.allow_sleep = False
    for n in range(count):
        world.spawn(Position(0, 16 + 32 * n), Velocity(0, 0), Circle(16), Mass(top if n == count - 1 else 1))
    world.step(5)
    weight = (count - 1 + top) * G
    assert farthest(world, 0.5, lambda: abs(sum(c.force for c in world.contacts(floor)) / weight - 1)) < 2e-3


@each_system
@pytest.mark.parametrize("stop", [4, 0, -12])
@pytest.mark.parametrize(
    "parts", [(Capsule((0, -10), (0, 10), 10), Character()), (Box(40, 40), Spin(0))], ids=["hero", "box"]
)
def test_a_press_does_not_drive_a_body_through_the_floor(system, stop, parts):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, -12), Box(2000, 24))
    body = world.spawn(Position(0, 20), *parts)
    world.spawn(Position(0, 110), Box(120, 120), Kinematic()).move_to((0, 60 + stop), seconds=0.4)
    assert farthest(world, 1.5, lambda: -body[Position].y) < -14


@each_system
@pytest.mark.parametrize("angle", [0, 0.3, 0.6, 0.9])
def test_a_press_that_stops_level_with_a_thin_floor_leaves_a_plank_on_it(system, angle):
    world = World(system(), gravity=(0, -G))
    world.spawn(Segment((-500, 0), (500, 0)))
    plank = crate_at(world, (0, 6), (0, 0), size=(12, 2), angle=angle)
    world.spawn(Position(0, 300), Box(400, 100), Kinematic()).move_to((0, 50), seconds=0.1)
    assert farthest(world, 1, lambda: -plank[Position].y) < 0


@each_system
def test_a_joint_does_not_pull_a_crate_through_the_floor(system):
    world, _ = on_floor(system())
    crate = crate_at(world, (0, 16))
    world.spawn(DistanceJoint(crate, None, at_b=(0, -200), length=20))
    assert farthest(world, 2, lambda: -crate[Position].y) < -12


@each_system
@pytest.mark.parametrize("joint", [DistanceJoint, WeldJoint])
@pytest.mark.parametrize("seconds", [None, 0.1, 2])
@pytest.mark.parametrize("size", [(8, 8), (30, 5)])
def test_nor_does_one_to_a_kinematic_body_that_goes_far_below_it(system, joint, seconds, size):
    world, _ = on_floor(system())
    crate = crate_at(world, (0, size[1] / 2), size=size)
    tug = world.spawn(Position(10, -100), Kinematic())
    world.spawn(joint(crate, tug))
    if seconds:
        tug.move_to((60, -400), seconds=seconds)
    else:
        tug.set(Position(0, -300))
    assert farthest(world, 3, lambda: -crate[Position].y) < 0


@each_system
@pytest.mark.parametrize("speed", [50, 500])
@pytest.mark.parametrize("angle", [0.03, 0.38, 5.0])
def test_an_elastic_crate_does_not_rattle_its_way_through_a_wall(system, speed, angle):
    world = World(system())
    world.spawn(Segment((0, -1e4), (0, 1e4)), Friction(0.6))
    crate = crate_at(world, (-30, 0), (0, 0), Restitution(1), Friction(0.6), size=(30, 30), angle=angle)
    world.spawn(DistanceJoint(crate, world.spawn(Position(50, 0), Kinematic(), Velocity(speed, 0))))
    assert farthest(world, 60 / speed, lambda: crate[Position].x) < -12


@each_system
@pytest.mark.parametrize("rate", [60, 144, 360])
@pytest.mark.parametrize("held_by", ["rope", "wall", "row"])
def test_a_velocity_that_is_written_in_every_frame_takes_no_crate_past_what_holds_it(system, rate, held_by):
    world = World(system())
    crate, count = crate_at(world, (0, 0), (0, 0), Mass(100)), 5 * (held_by == "row")
    for n in range(count):
        crate_at(world, (32 + 32 * n, 0))
    if held_by == "rope":
        world.spawn(DistanceJoint(crate, None, at_b=(-50, 0), rope=True))
    else:
        world.spawn(Position(32 + 32 * count, 0), Box(32, 200))
    for _ in range(2 * rate):
        crate.set(Velocity(200, 0))
        world.step(1 / rate)
    assert crate[Position].x == near(0, 0.1)


@each_rigid_system
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("count", "top"), [(16, 1), (10, 10), (6, 30)])
def test_a_crooked_tower_stops_swaying_and_sleeps(system, seed, count, top):
    (world, _), random = on_floor(system(), Friction(0.8)), np.random.default_rng(seed)
    for n in range(count + 1):
        place, mass = (random.uniform(-1.6, 1.6), 8 + 16 * n), top if n == count else 1
        crate = crate_at(world, place, (0, 0), Friction(0.8), Mass(mass), size=(32, 16))
    world.step(25)
    assert world.at_rest and crate[Position].y == pytest.approx(8 + 16 * count, rel=0.01)


@each_system
@pytest.mark.parametrize("count", [2, 5])
def test_a_stack_on_a_light_swing_carries_300_times_a_crates_mass(system, count):
    world = World(system(), gravity=(0, -G))
    swing = crate_at(world, (0, 0), (0, 0), Mass(5), Friction(0.7), size=(200, 20))
    for x in (-100, 100):
        world.spawn(DistanceJoint(swing, None, (x, 0), (x + 30, 300)))
    for n in range(count + 1):
        mass = Mass(300 if n == count else 1)
        top = crate_at(world, (0, 18 + 16 * n), (0, 0), mass, Friction(0.7), size=(100 - 4 * n, 16))
    assert farthest(world, 6, lambda: (top[Position] - swing[Position] - (0, 18 + 16 * count)).length) < 1


@each_system
@pytest.mark.parametrize("start", [(100, 50), (-200, 180), (30, -220)])
def test_a_fast_drum_keeps_its_crate(system, start):
    world = World(system(), gravity=(0, -900))
    corners = [(-280, -280), (280, -280), (280, 280), (-280, 280)]
    drum = world.spawn(Chain(corners, loop=True), Rotation(0), Kinematic(), Spin(5))
    crate = crate_at(world, start, (0, 0), Friction(0.5))

    def reach():
        place = complex(*crate[Position]) * cmath.rect(1, -drum[Rotation].angle)
        return max(abs(place.real), abs(place.imag))

    assert farthest(world, 4, reach) < 280 - 16 + (8 if system is SYSTEMS["spring"] else 1)


@each_system
@pytest.mark.parametrize("spin", [15, -30])
@pytest.mark.parametrize("friction", [0, 0.7])
def test_a_centrifuge_keeps_its_small_bodies(system, spin, friction):
    world = World(system(), gravity=(0, -900))
    corners = [(-300, -300), (300, -300), (300, 300), (-300, 300)]
    drum = world.spawn(Chain(corners, loop=True), Rotation(0), Kinematic(), Spin(spin))
    places = [(120 * (n % 4) - 180, 120 * (n // 4) - 180) for n in range(16)]
    bodies = [
        crate_at(world, at, (0, 0), Friction(friction), size=[(12, 2), (8, 8), (30, 5)][n % 3], angle=n)
        for n, at in enumerate(places)
    ]

    def reach():
        inside = [complex(*body[Position]) * cmath.rect(1, -drum[Rotation].angle) for body in bodies]
        return np.abs([np.real(inside), np.imag(inside)]).max()

    assert farthest(world, 3, reach) < 300


@each_rigid_system
def test_a_crate_does_not_creep_along_the_wall_of_a_centrifuge(system):
    world = World(system())
    wall = world.spawn(Segment((-200, -300), (200, -300)), Rotation(0), Kinematic(), Spin(10), Friction(1))
    crate = crate_at(world, (0, -296), (2960, 0), Friction(1), size=(16, 8), spin=10)
    play(world, 4)
    # A chord that is too long by the arc's third order would move it on by 3 px.
    assert abs(complex(*crate[Position]) * cmath.rect(1, -wall[Rotation].angle) + 296j) < 0.3


@each_rigid_system
def test_friction_does_not_creep_on_a_tilting_platform(system):
    world = World(system(), gravity=(0, -G))
    platform = world.spawn(Position(0, 0), Rotation(0), Box(600, 20), Kinematic(), Spin(0.1), Friction(1))
    crate = crate_at(world, (200, 26), (-2.6, 20), Friction(1), spin=0.1)
    play(world, 4)
    place = complex(*crate[Position]) * cmath.rect(1, -platform[Rotation].angle)
    assert abs(place - (200 + 26j)) < 0.05


@pytest.mark.parametrize("system", [*SYSTEMS.values(), PymunkSystem])
@pytest.mark.parametrize("turns", [1, -3])
@pytest.mark.parametrize("limits", [None, (-1, 1), (-3, 3)], ids=["weld", "narrow", "wide"])
def test_an_angle_that_is_written_whole_turns_away_is_the_same_pose(system, turns, limits):
    world = World(system())
    bar = crate_at(world, (40, 0), size=(80, 8), angle=0.2)
    world.spawn(HingeJoint(bar, None, (0, 0), limits=limits) if limits else WeldJoint(bar, None))
    play(world, 0.2)
    bar.set(Rotation(0.2 + turns * math.tau))
    assert farthest(world, 0.5, lambda: abs(math.remainder(bar[Rotation].angle - 0.2, math.tau))) < 1e-6


@pytest.mark.parametrize("system", [*SYSTEMS.values(), PymunkSystem])
@pytest.mark.parametrize("turns", [1, -3])
@pytest.mark.parametrize("written", [0, 1])
@pytest.mark.parametrize("kind", ["servo", "winding", "gear"])
def test_whole_turns_move_no_joint_that_counts_them(system, turns, written, kind):
    world = World(system())
    a, b = wheels = [crate_at(world, (100 * n, 0), angle=0.2) for n in range(2)]
    kits = {
        "servo": [HingeJoint(a, b, (50, 0)), Servo(0)],
        "winding": [HingeJoint(a, b, (50, 0), limits=(-4, 4))],
        "gear": [GearJoint(a, b, 0.3)],
    }
    joint = world.spawn(*kits[kind])
    play(world, 0.2)
    wheels[written].set(Rotation(0.2 + turns * math.tau))
    assert farthest(world, 0.5, lambda: abs(a[Spin].rate) + abs(b[Spin].rate)) < 1e-6
    assert [math.remainder(each[Rotation].angle, math.tau) for each in wheels] == near([0.2, 0.2], 1e-6)
    assert kind == "gear" or joint.joint_position == near(0, 1e-6)


def test_any_other_written_angle_counts_in_full():
    world = World(ExactSystem())
    drum = crate_at(world, (0, 0))
    hinge = world.spawn(HingeJoint(drum, None, (0, 0), limits=(-20, 20)))
    for angle in (6.3, 15, 0):
        world.query(Rotation).set(Rotation, angle=[angle])
        world.step(0.1)
        assert hinge.joint_position == near(angle, 1e-9)


@each_system
@pytest.mark.parametrize("mass", [10, 30, 100])
@pytest.mark.parametrize(("count", "size"), [(4, (32, 32)), (7, (32, 32)), (8, (64, 8))])
def test_a_dead_load_does_not_rebound_from_a_light_stack(system, mass, count, size):
    world, _ = on_floor(system(), Friction(0.8))
    for n in range(count):
        crate_at(world, (0, size[1] * (n + 0.5)), (0, 0), Friction(0.8), size=size)
    rest = count * size[1] + 16
    load = crate_at(world, (0, rest + 100), (0, 0), Mass(mass), Friction(0.8))
    world.step(math.sqrt(2 * 100 / G))
    # A rebound to 4% of the height is one of a fifth of the speed.
    assert farthest(world, 1, lambda: load[Position].y - rest) < 4


@each_system
def test_a_fort_of_wood_and_stone_comes_to_rest(system):
    world, _ = on_floor(system(), Friction(0.7))
    for storey, (pillar, beam) in enumerate([(4, 6), (1, 6), (20, 40), (20, 40), (1, 40)]):
        for x in (-50, 50):
            crate_at(world, (x, 50 * storey + 20), (0, 0), Friction(0.7), Mass(pillar), size=(20, 40))
        crate_at(world, (0, 50 * storey + 45), (0, 0), Friction(0.7), Mass(beam), size=(120, 10))
    play(world, 8)
    assert world.at_rest
