"""Boxes, capsules and polygons under PymunkSystem, against closed forms."""

import cmath
import math

import numpy as np
import pytest
from scipy.integrate import quad

from carom import (
    Box,
    Capsule,
    Character,
    Circle,
    Drag,
    Friction,
    Layers,
    Mass,
    OneWay,
    Polygon,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    Velocity,
    World,
)
from support import G, ball_at, load_on, near, on_floor, play

H = 1 / 240
# Three squares of side 20, centred on (10, 10), (30, 10) and (10, 30).
ELL = [(0, 0), (40, 0), (40, 20), (20, 20), (20, 40), (0, 40)]
ELL_CENTRE = 50 / 3 * (1 + 1j)
ELL_GYRATION = 20**2 / 6 + sum(abs(c - ELL_CENTRE) ** 2 for c in (10 + 10j, 30 + 10j, 10 + 30j)) / 3
ARCH = [(-30, 0), (-20, 0), (-20, 20), (20, 20), (20, 0), (30, 0), (30, 30), (-30, 30)]


def capsule_gyration(length, radius):
    def half(y):
        return length / 2 + math.sqrt(radius**2 - y**2)

    moment = quad(lambda y: 2 * half(y) ** 3 / 3 + 2 * half(y) * y**2, -radius, radius, epsrel=1e-12)[0]
    return moment / (2 * radius * length + math.pi * radius**2)


def regular(corners, radius):
    return [(z.real, z.imag) for z in radius * np.exp(2j * np.pi * np.arange(corners) / corners)]


@pytest.mark.parametrize(
    ("shape", "centre", "gyration"),
    [
        (Box(30, 40), 0, 2500 / 12),
        (Polygon(ELL), ELL_CENTRE, ELL_GYRATION),
        (Polygon(ELL[::-1]), ELL_CENTRE, ELL_GYRATION),
        (Polygon(regular(40, 9)), 0, 81 / 6 * (1 + 2 * math.cos(math.pi / 40) ** 2)),
        (Capsule((10, 0), (34, 32), 7), 22 + 16j, capsule_gyration(40, 7)),
        (Capsule((5, 6), (5, 6), 4), 5 + 6j, 8),
    ],
)
def test_a_body_turns_about_the_centre_of_its_uniform_shape_and_has_its_moment(shape, centre, gyration):
    world = World(PymunkSystem())
    body = world.spawn(shape, Position(3, 4), Rotation(1), Velocity(5, 0), Spin(2), Mass(3))
    world.step(0.5)
    body.set(Friction(1))
    world.step(0.5)
    origin = 8 + 4j + centre * (cmath.exp(1j) - cmath.exp(3j))
    assert (*body[Position], body[Rotation].angle) == near((origin.real, origin.imag, 3), 1e-9)
    assert body[Velocity] == Velocity(5, 0)
    # One implicit substep of angular drag c divides the spin by 1 + c h / I.
    body.set(Drag(angular=3 * gyration / H))
    world.step(H)
    assert body[Spin].rate == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize(
    ("parts", "moment"), [([Spin(0)], 3 * 10400 / 12), ([Spin(0), Mass(3, moment=500)], 500), ([], math.inf)]
)
def test_a_ball_that_strikes_a_plank_off_centre_shares_its_momentum_by_the_moment(parts, moment):
    world = World(PymunkSystem())
    plank = world.spawn(Box(20, 100), Position(0, 0), Velocity(0, 0), Mass(3))
    plank.set(*parts)
    ball = ball_at(world, (-51, 30), (300, 0), Restitution(0.5))
    (hit,) = world.step(0.15).hits.between(ball)
    impulse = 1.5 * 300 / (1 + 1 / 3 + 30**2 / moment)
    assert (hit.time, hit.speed, hit.impulse, *hit.normal) == near((31 / 300, 300, impulse, 1, 0), 1e-6)
    assert (ball[Velocity].x, plank[Velocity].x) == pytest.approx((300 - impulse, impulse / 3))
    assert (plank[Spin].rate if parts else 0) == pytest.approx(-30 * impulse / moment)


@pytest.mark.parametrize(("angle", "slides"), [(0.45, False), (0.48, True), (0.7, True)])
def test_a_box_holds_on_a_slope_below_the_angle_of_friction_and_slides_above_it(angle, slides):
    world, _ = on_floor(PymunkSystem(), gravity=(G * math.sin(angle), -G * math.cos(angle)))
    box = world.spawn(Box(60, 20), Position(0, 9.95), Spin(0), Friction(0.5))
    assert not world.step(1).hits
    assert box[Velocity].x == near(slides * G * (math.sin(angle) - 0.5 * math.cos(angle)), 1e-3)


def test_a_box_that_lands_flat_gives_one_hit_in_the_middle_and_one_separation():
    world, floor = on_floor(PymunkSystem(), gravity=(0, 0))
    box = world.spawn(Box(40, 20), Position(7, 51), Velocity(0, -300), Spin(0), Mass(2), Restitution(0.5))
    seen = []
    world.on_hit(Box, floor, lambda hit: seen.append(hit.a[Velocity].y))
    events = world.step(1)
    (hit,) = events.hits.between(box)
    assert (hit.time, hit.speed, hit.impulse, *hit.point) == near((41 / 300, 300, 900, 7, 0), 1e-5)
    assert (seen, len(events.separations)) == (near([150], 1e-5), 1)


def test_a_spinning_box_hits_at_the_speed_of_its_corner():
    h = 1e-5
    world, _ = on_floor(PymunkSystem(max_step=h), gravity=(0, 0))
    world.spawn(Polygon([(0, 0), (80, 0), (80, 60), (0, 60)]), Position(-40, 10), Spin(20), Restitution(1))
    # The corner is 50 from the centre, and meets the floor 40 below it and 30 to the left.
    (hit,) = world.step(0.02).hits
    assert hit.time == near((math.asin(0.8) - math.asin(0.6)) / 20, h)
    assert (hit.speed, *hit.point) == (near(600, 20 * h * 800), near(-30, 20 * h * 40), near(0, 1e-9))


@pytest.mark.parametrize(
    ("shape", "places"),
    [(Polygon(ARCH), [-25, 25]), (Capsule((-9, 5), (9, 5), 5), [0]), (Polygon(ARCH[::-1]), [-25, 25])],
)
def test_each_part_that_touches_is_one_contact_and_together_they_carry_the_weight(shape, places):
    world, _ = on_floor(PymunkSystem())
    body = world.spawn(shape, Position(0, 0), Spin(0), Mass(3), Friction(0.5))
    assert not world.step(2).hits
    contacts = world.contacts(body)
    assert sorted(contact.point[0] for contact in contacts) == near(places, 0.01)
    assert sum(contact.force for contact in contacts) == pytest.approx(3 * G)
    assert all(contact.normal == near((0, -1), 1e-3) for contact in contacts)
    assert not body.is_asleep


def test_a_pyramid_stands_silent_under_uneven_frames():
    world, floor = on_floor(PymunkSystem())
    places = [(32 * i + 16 * row, 16 + 32 * row) for row in range(5) for i in range(5 - row)]
    boxes = world.spawn_many({Position: places}, Box(32, 32), Spin(0), Friction(0.8))
    world.step(1)
    assert not any(world.step(dt).hits for dt in np.random.default_rng(1).uniform(0.005, 0.03, 60))
    assert np.abs(boxes[Position] - places).max() < 2
    world.step(0.25)
    assert load_on(world, floor) == pytest.approx(15 * G, rel=0.01)


@pytest.mark.parametrize("shape", [Box(60, 2), Capsule((-30, 0), (30, 0), 1), Polygon(ARCH)])
def test_no_thin_body_passes_through_a_thin_wall(shape):
    for speed in np.geomspace(1e3, 1e5, 5):
        world, _ = on_floor(PymunkSystem(), gravity=(0, 0))
        body = world.spawn(shape, Position(0, 20.3), Velocity(0, -speed), Restitution(1))
        assert len(world.step(40 / speed).hits) == 1
        assert body[Velocity].y == pytest.approx(speed)


def test_a_fast_spinning_blade_passes_through_no_thin_post():
    for angle in np.linspace(0.5, 1.5, 7):
        world = World(PymunkSystem())
        world.spawn(Box(200, 2), Spin(100))
        world.spawn(Circle(0.5), Position(90 * math.cos(angle), 90 * math.sin(angle)))
        assert world.step(0.02).hits[0].time == near((angle - math.asin(1.5 / 90)) / 100, 1e-4)


def test_dry_drag_acts_on_the_centre_of_mass_and_leaves_the_spin():
    world = World(PymunkSystem())
    body = world.spawn(Polygon(ELL), Velocity(6, 8), Spin(1), Drag(dry=20))
    world.step(0.25)
    world.step(1e-5)
    assert (*body[Velocity], body[Spin].rate) == pytest.approx((3 - 12e-5, 4 - 16e-5, 1))


@pytest.mark.parametrize("probe_is_sensor", [False, True])
def test_a_concave_body_enters_and_leaves_a_sensor_once(probe_is_sensor):
    world = World(PymunkSystem())
    body = world.spawn(Polygon(ELL), Position(-100.1, 0), Velocity(100, 0))
    zone = world.spawn(Box(20, 200))
    world.spawn(Box(20, 200), Position(-30, 0), Layers(2, 2))
    (body if probe_is_sensor else zone).set(Sensor())
    events = world.step(2)
    assert [each.time for each in (*events.entries, *events.exits)] == near([0.501, 1.101], 1e-9)
    assert (len(events.hits), body[Velocity]) == (0, Velocity(100, 0))


@pytest.mark.parametrize("ledge", [Box(600, 4), Segment((-300, 2), (300, 2))])
@pytest.mark.parametrize("shape", [Polygon([(-9, 0), (9, 0), (9, 30), (-9, 30)]), Polygon(ARCH)])
def test_only_a_body_that_has_wholly_cleared_a_one_way_ledge_lands_on_it(ledge, shape):
    world, _ = on_floor(PymunkSystem())
    world.spawn(ledge, Position(0, 98), OneWay())
    apexes = np.array([60, 75, 85, 92, 97, 103, 150])
    throws = np.column_stack([0 * apexes, np.sqrt(2 * G * apexes)])
    bodies = world.spawn_many({Velocity: throws}, Position(0, 0), shape, Layers(2, 1))
    play(world, 1.5)
    assert bodies[Position][:, 1] == near(np.where(apexes > 100, 100, 0), 0.5)


def test_a_character_is_refused_and_nothing_is_lost():
    world, _ = on_floor(PymunkSystem(), gravity=(0, 0))
    body = world.spawn(Box(9, 9), Position(0, 50), Velocity(10, 0), Character())
    with pytest.raises(ValueError, match=f"Character, but entity {body.id}"):
        world.step(1)
    assert (world.time, body[Position]) == (0, Position(0, 50))
    body.remove(Character)
    world.step(1)
    assert body[Position].x == pytest.approx(10)
