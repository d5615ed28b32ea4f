"""Elastic and simultaneous impacts, against symmetry and the laws of conservation."""

import cmath
import math

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    DistanceJoint,
    ExactSystem,
    Friction,
    HingeJoint,
    Kinematic,
    Mass,
    Position,
    Restitution,
    Segment,
    SliderJoint,
    Spin,
    Velocity,
    WeldJoint,
    WheelJoint,
    World,
)
from support import (
    ball_at,
    crate_at,
    each_rigid_system,
    each_system,
    kinetic_energy,
    near,
    on_floor,
    play,
    room,
)

ELASTIC = Restitution(1)


def xy(number):
    return number.real, number.imag


@each_rigid_system
@pytest.mark.parametrize("angle", [0, 0.7, 2.9])
@pytest.mark.parametrize("bystanders", [0, 100])
def test_a_ball_that_strikes_two_at_once_treats_them_alike(system, angle, bystanders):
    world, way = World(system()), cmath.rect(1, angle)
    balls = [ball_at(world, xy(way * place), (0, 0), ELASTIC) for place in (-60, 12j, -12j)]
    balls[0].set(Velocity(*xy(100 * way)))
    for n in range(bystanders):  # So many bring on the cell list.
        ball_at(world, (300 + 40 * (n % 10), 40 * (n // 10)), (30, 0), ELASTIC)
    assert len(play(world, 1)) == 2
    # Each leaves along its normal (0.8, 0.6) at a speed s. Momentum and energy give s = 2 v c / (1 + 2 c^2).
    speed = 2 * 100 * 0.8 / (1 + 2 * 0.8**2)
    right = [100 - 2 * 0.8 * speed, speed * (0.8 + 0.6j), speed * (0.8 - 0.6j)]
    assert [complex(*ball[Velocity]) / way for ball in balls] == near(right, 1e-6)


@pytest.mark.parametrize("rows", [2, 3, 5])
@pytest.mark.parametrize("bystanders", [0, 100])
@each_rigid_system
def test_a_rack_that_is_struck_head_on_breaks_symmetrically(system, rows, bystanders):
    world = World(system())
    places = [
        (row * 10 * math.sqrt(3), 20 * n - 10 * row) for row in range(1, rows + 1) for n in range(row + 1)
    ]
    rack = [ball_at(world, place, (0, 0), ELASTIC) for place in places]
    cue = ball_at(world, (-40, 0), (600, 0), ELASTIC)
    for n in range(bystanders):
        ball_at(world, (900 + 40 * (n % 10), 40 * (n // 10)), (30, 0), ELASTIC)
    play(world, 0.2)
    velocities = {place: complex(*ball[Velocity]) for place, ball in zip(places, rack, strict=True)}
    assert [velocities[x, -y].conjugate() for x, y in places] == near([*velocities.values()], 1e-6)
    assert sum(abs(complex(*ball[Velocity])) ** 2 for ball in (cue, *rack)) == pytest.approx(600**2)


def row_between_strikers(system, count, shape, has_floor, restitution, mass, origin=0.0):
    """The bodies from left to right, spawned in a shuffled order. All but the outer two touch."""
    world = on_floor(system())[0] if has_floor else World(system())
    places = origin + 20.0 * (np.arange(count + 2) - (count + 1) / 2)
    places[[0, -1]] += -30, 30
    bodies = {
        i: world.spawn(Position(places[i], 10), Velocity(0, 0), shape, Restitution(restitution))
        for i in np.random.default_rng(count).permutation(count + 2)
    }
    for i, speed in ((0, 300), (count + 1, -300)):
        bodies[i].set(Velocity(speed, 0), Mass(mass))
    return world, [bodies[i] for i in range(count + 2)]


each_shape = pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["balls", "boxes"])


@each_rigid_system
@each_shape
@pytest.mark.parametrize("has_floor", [False, True])
@pytest.mark.parametrize("count", [1, 2, 5, 8])
def test_two_blows_pass_through_each_other_in_an_elastic_row(system, shape, has_floor, count):
    world, bodies = row_between_strikers(system, count, shape, has_floor, 1, 1)
    play(world, 0.3)
    # Equal masses swap their velocities, so each blow ends in the far striker.
    assert [body[Velocity].x for body in bodies] == near([-300, *[0] * count, 300], 1e-6)


@each_rigid_system
@each_shape
@pytest.mark.parametrize("count", [3, 4, 7])
@pytest.mark.parametrize(
    ("has_floor", "restitution", "mass", "origin"),
    [(False, 1, 3, 0), (True, 1, 3, 0), (False, 0.9, 1, 1234.5), (False, 0.8, 0.3, -77.7)],
)
def test_a_row_that_is_struck_at_both_ends_stays_symmetric(
    system, shape, has_floor, count, restitution, mass, origin
):
    world, bodies = row_between_strikers(system, count, shape, has_floor, restitution, mass, origin)
    play(world, 0.3)
    speeds = np.array([body[Velocity].x for body in bodies])
    assert speeds[0] < 0 and speeds == near(-speeds[::-1], 1e-3)


@each_rigid_system
@pytest.mark.parametrize("seed", range(3))
def test_elastic_boxes_keep_their_energy_in_a_room_that_they_nearly_fill(system, seed):
    world, random = World(system()), np.random.default_rng(seed)
    room(world, 176, 176)
    places = 11.0 + 22 * np.array(list(np.ndindex(8, 8)))
    velocities = random.uniform(-200, 200, places.shape)
    boxes = world.spawn_many({Position: places, Velocity: velocities}, Box(20, 20), ELASTIC)
    play(world, 2)
    assert (boxes[Velocity] ** 2).sum() == pytest.approx((velocities**2).sum(), rel=0.01)


@each_system
@pytest.mark.parametrize("gap", [0, 1e-6, 0.01, 0.09, 0.2])
@pytest.mark.parametrize("speed", [30, 300])
def test_an_elastic_crate_loses_nothing_to_a_wall_close_behind_the_one_it_strikes(system, gap, speed):
    world = World(system())
    world.spawn(Segment((16 + gap, -50), (16 + gap, 50)))
    crates = [crate_at(world, (0, 0), (0, 0), ELASTIC), crate_at(world, (-40, 0), (speed, 0), ELASTIC)]
    play(world, 0.5)
    assert crates[1][Velocity].x < 0 and kinetic_energy(crates) == pytest.approx(speed**2 / 2, rel=1e-3)


@each_system
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_plank_that_strikes_two_balls_at_once_stays_level(system, restitution):
    world = World(system())
    balls = [ball_at(world, (x, 0)) for x in (-60, 60)]
    plank = crate_at(world, (0, 50), (0, -300), Restitution(restitution), size=(200, 10))
    play(world, 0.3)
    # As one ball of twice the plank's mass would.
    assert [ball[Velocity].y for ball in balls] == near([-100 * (1 + restitution)] * 2, 0.1)
    assert plank[Spin].rate == near(0, 1e-6)


@each_rigid_system
@pytest.mark.parametrize("place", [-12, -4, 4, 12])
@pytest.mark.parametrize("spin", [60, -120, 200])
def test_a_ball_rebounds_from_a_fast_spinner_with_all_its_energy(system, place, spin):
    world = World(system())
    bodies = [
        crate_at(world, (0, 0), (0, 0), ELASTIC, size=(48, 8), spin=spin),
        ball_at(world, (-60, place), (1000, 0), ELASTIC, Spin(0), radius=8),
    ]
    start = kinetic_energy(bodies)
    assert play(world, 0.5) and kinetic_energy(bodies) == pytest.approx(start, rel=1e-3)


@pytest.mark.parametrize("spin", [15, 25, 40, 60])
def test_an_elastic_plank_that_lands_flat_on_two_tiles_while_one_end_rises_keeps_its_energy(spin):
    world = World(ExactSystem())
    world.spawn_many({Position: [(0, -30), (60, -30)]}, Box(60, 60))
    plank = crate_at(world, (20, 4), (0, -300), ELASTIC, size=(48, 8), spin=spin)
    start = kinetic_energy([plank])
    assert play(world, 0.2) and kinetic_energy([plank]) == pytest.approx(start, rel=1e-4)


@each_rigid_system
@pytest.mark.parametrize("height", range(160, 220, 7))
def test_a_whirling_dumbbell_keeps_its_energy_as_it_strikes_a_floor(system, height):
    world, _ = on_floor(system(), gravity=(0, 0))
    light = ball_at(world, (150, height), (0, 2000), ELASTIC, Spin(0))
    heavy = ball_at(world, (0, height), (0, -220), ELASTIC, Spin(0), Mass(100))
    world.spawn(DistanceJoint(light, heavy))
    start = kinetic_energy([light, heavy])
    hits = len(play(world, 1.5))
    # A chord's speed is out by the square of a tick's turn. A hit stops the drift along it, at a small loss.
    assert hits and 1 - 0.01 * hits < kinetic_energy([light, heavy]) / start < 1 + (2220 / 150 / 240) ** 2


@each_rigid_system
def test_a_ball_that_flies_into_the_middle_of_a_groove_comes_straight_back(system):
    world = World(system())
    for side in (-1, 1):
        world.spawn(Segment((0, 0), (100 * side, 60)))
    ball = ball_at(world, (0, 100), (0, -200), ELASTIC)
    play(world, 1)
    assert [*ball[Velocity]] == near([0, 200], 1e-6)


@each_rigid_system
def test_a_plank_that_lands_on_two_crates_stays_level(system):
    world, _ = on_floor(system())
    for x in (-80, 80):
        crate_at(world, (x, 16))
    plank = crate_at(world, (0, 100), (0, 0), Mass(20), size=(200, 10))
    play(world, 1)
    assert [*plank[Position]] == near([0, 37], 0.05)


@pytest.mark.parametrize("ratio", [1e4, 3e8, 1e9])
def test_a_ball_between_a_wall_and_a_heavy_one_has_galperins_number_of_impacts(ratio):
    world = World(ExactSystem())
    world.spawn(Segment((0, -50), (0, 50)))
    light = ball_at(world, (40, 0), (0, 0), ELASTIC)
    heavy = ball_at(world, (100, 0), (-120, 0), ELASTIC, Mass(ratio))
    assert len(world.step(60).hits) == math.floor(math.pi / math.atan(ratio**-0.5))
    assert light[Velocity].x ** 2 / ratio + heavy[Velocity].x ** 2 == pytest.approx(120**2, rel=1e-9)


@each_rigid_system
@pytest.mark.parametrize("seconds", [1, 1.001])
def test_a_velocity_that_is_written_in_a_leaning_cradle_runs_through_it(system, seconds):
    world = World(system(), gravity=(0, -1000))
    world.allow_sleep = False
    balls = [ball_at(world, (20 * n, 0), (0, 0), ELASTIC) for n in range(3)]
    for n, ball in enumerate(balls):
        world.spawn(DistanceJoint(ball, None, at_b=(2 + 18 * n, 200)))
    world.step(seconds)
    balls[0].set(Velocity(200, 0))
    world.step(0.02)
    assert [ball[Velocity].x for ball in balls] == near([0, 0, 200], 2)


@each_system
@pytest.mark.parametrize(("count", "raised"), [(6, 3), (8, 3), (8, 4)])
def test_a_cradle_of_crates_that_touch_keeps_its_energy(system, count, raised):
    world, crates = World(system(), gravity=(0, -1000)), []
    for n in range(count):
        place = 20 * n + cmath.rect(300, -math.pi / 2 - 0.1 * (n < raised))
        crates.append(world.spawn(Position(*xy(place)), Velocity(0, 0), Box(20, 20), ELASTIC))
        world.spawn(DistanceJoint(crates[n], None, at_b=(20 * n, 0)))
    play(world, 5)
    energy = sum(math.hypot(*crate[Velocity]) ** 2 / 2 + 1000 * (300 + crate[Position].y) for crate in crates)
    assert energy == pytest.approx(raised * 1000 * 300 * (1 - math.cos(0.1)), rel=0.05)


@pytest.mark.parametrize("seed", range(6))
def test_an_elastic_box_that_tumbles_on_a_floor_keeps_its_energy(seed):
    (world, _), random = on_floor(ExactSystem(), gravity=(0, -900)), np.random.default_rng(seed)
    width, angle, spin = random.uniform((32, 0, -6), (80, 3, 6))
    box = crate_at(world, (0, 120), (0, 0), ELASTIC, size=(width, 32), angle=angle, spin=spin)

    def energy():
        turning = (width**2 + 32**2) / 24 * box[Spin].rate ** 2
        return 900 * box[Position].y + math.hypot(*box[Velocity]) ** 2 / 2 + turning

    start = energy()
    world.step(10)
    assert energy() == pytest.approx(start, rel=1e-3)


@each_rigid_system
@pytest.mark.parametrize(
    ("friction", "restitution", "x", "angle", "vx", "tilt"),
    [(0.7, 0.3, 0, 0.1, 200, 0), (0.5, 0.3, 5, 0.1, -100, 0.4), (0.7, 0.8, 13, 1.1, 100, 0.1)],
)
def test_a_rebound_from_a_crate_that_friction_locks_makes_no_energy(
    system, friction, restitution, x, angle, vx, tilt
):
    material, size = (Friction(friction), Restitution(restitution)), (16, 16)
    world, _ = on_floor(system(), *material, gravity=(0, 0))
    light = crate_at(
        world, (0, 8 * (math.cos(tilt) + math.sin(tilt))), (0, 0), *material, size=size, angle=tilt
    )
    heavy = crate_at(world, (x, 40), (vx, -300), Mass(300), *material, size=size, angle=angle)
    hinged = crate_at(world, (x - 24, 40), (vx, -300), Mass(14), *material, size=size)
    world.spawn(HingeJoint(heavy, hinged, (x - 12, 40)))
    for _ in range(30):
        world.step(1 / 240)
        bodies = light, heavy, hinged
        twice = sum(b.mass * math.hypot(*b[Velocity]) ** 2 + b.moment * b[Spin].rate ** 2 for b in bodies)
        assert twice < 1.01 * 314 * (vx**2 + 300**2)


@each_rigid_system
def test_a_tethered_plank_rebounds_from_its_far_end_while_the_near_one_hovers(system):
    world, _ = on_floor(system())
    world.gravity = 0, 0
    angle, spin = 0.04, -20
    corner = complex(-20, -4) * cmath.rect(1, angle)
    velocity = -1j * spin * corner + 1j
    place = 0, 0.02 - corner.imag
    plank = crate_at(
        world, place, (velocity.real, velocity.imag), ELASTIC, size=(40, 8), angle=angle, spin=spin
    )
    world.spawn(DistanceJoint(plank, None, at_b=(0, 100), length=1000, rope=True))
    start = kinetic_energy([plank])
    assert play(world, 0.1) and kinetic_energy([plank]) == pytest.approx(start, rel=1e-3)


@each_rigid_system
@pytest.mark.parametrize("joint", [WeldJoint, SliderJoint, WheelJoint])
def test_small_bodies_that_are_joined_far_apart_keep_their_energy_as_they_spin(system, joint):
    world = World(system())
    ends = [crate_at(world, (75 * side, 0), (0, 900 * side), size=(12, 12), spin=12) for side in (1, -1)]
    world.spawn(joint(*ends) if joint is WeldJoint else joint(*ends, (1, 0), limits=(-10, 0)))
    world.step(0.05)
    start = kinetic_energy(ends)
    world.step(1)
    assert kinetic_energy(ends) == pytest.approx(start, rel=0.01)


@each_rigid_system
@pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["balls", "boxes"])
@pytest.mark.parametrize("phase", np.arange(8) / 8)
def test_a_dead_hit_on_a_row_has_its_speed_wherever_it_falls_in_a_tick(system, shape, phase):
    world, _ = on_floor(system())
    world.allow_sleep, speed = False, 100
    world.spawn_many({Position: [(20 * n, 10) for n in range(8)]}, Spin(0), shape)
    way = speed * (24 + phase) / 240
    pusher = world.spawn(Position(-20 - way, 10), Kinematic(), Velocity(speed, 0), Box(20, 10))
    first, *_ = (hit for hit in play(world, 0.5) if pusher in (hit.a, hit.b))
    assert first.speed == near(speed, 1e-3)
    assert first.time == near(way / speed, 1 / 480)  # A substep.
