"""Dynamic boxes, capsules and polygons against what mechanics says of them."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Circle,
    ContactSpring,
    EulerSystem,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import (
    G,
    ball_at,
    by_system,
    crate_at,
    each_rigid_system,
    each_system,
    load_on,
    near,
    on_floor,
    play,
    room,
)

ELL = [(0, 0), (60, 0), (60, 20), (20, 20), (20, 60), (0, 60)]


def on_slope(system, angle, friction):
    world = World(system(), gravity=(0, -G))
    world.spawn(Segment((-1e4, 0), (1e4, 0)), Rotation(angle))
    position = (-16 * math.sin(angle), 16 * math.cos(angle))
    return world, crate_at(world, position, (0, 0), Friction(friction), size=(64, 32), angle=angle)


@each_system
@pytest.mark.parametrize("friction", [0.2, 0.6, 1.0])
def test_a_box_holds_just_below_the_angle_of_friction(system, friction):
    world, bounds = on_slope(system, math.atan(0.99 * friction), friction)
    start = [*bounds[Position]]
    play(world, 3)
    assert [*bounds[Position]] == near(start, 0.05)
    assert [*bounds[Velocity]] == near([0, 0], 1e-3)


@each_system
@pytest.mark.parametrize("friction", [0.2, 0.6, 1.0])
@pytest.mark.parametrize("excess", [1.02, 1.5])
def test_a_box_slides_above_the_angle_of_friction(system, friction, excess):
    angle = math.atan(excess * friction)
    world, bounds = on_slope(system, angle, friction)
    play(world, 0.5)
    before = math.hypot(*bounds[Velocity])
    play(world, 1)
    expected = G * (math.sin(angle) - friction * math.cos(angle))
    assert math.hypot(*bounds[Velocity]) - before == pytest.approx(expected, rel=0.01)
    assert bounds[Rotation].angle == near(angle, 1e-3)


@each_system
def test_a_pyramid_of_twenty_rows_stands_and_sleeps(system):
    world, _ = on_floor(system(), gravity=(0, -900))
    places = [(32 * i + 16 * row, 16 + 32 * row) for row in range(20) for i in range(20 - row)]
    boxes = world.spawn_many({Position: places}, Spin(0), Box(32, 32), Friction(math.sqrt(0.6)))
    play(world, 60)
    assert np.hypot(*(boxes[Position] - places).T).max() < 2
    assert all(bounds.is_asleep for bounds in boxes)


@each_system
def test_a_tower_stands(system):
    world, _ = on_floor(system())
    places = [(0, 16 + 32 * row) for row in range(15)]
    boxes = world.spawn_many({Position: places}, Spin(0), Box(32, 32), Friction(0.7))
    world.allow_sleep = False
    play(world, 2)
    assert boxes[Position] == near(np.array(places), 0.5)


@each_system
def test_a_heavy_crate_does_not_press_a_light_one_into_the_floor(system):
    world, _ = on_floor(system())
    crate_at(world, (0, 16), (0, 0), Friction(0.5))
    heavy = crate_at(world, (3, 48), (0, 0), Friction(0.5), Mass(1000))
    play(world, 1)
    assert [*heavy[Position]] == near([3, 48], 0.5 if system is not SpringContactSystem else 1.0)


@each_system
def test_a_ball_that_strikes_a_free_crate_keeps_the_momentum(system):
    world = World(system())
    crate = crate_at(world, (100, 0), (0, 0), Mass(3), Restitution(0.8))
    ball = ball_at(world, (0, 10), (400, 0), radius=5)
    (hit,) = play(world, 1)
    # The impulse j = (1 + e) v / (1 / m + 1 / M + arm^2 / I), with I = M (w^2 + h^2) / 12.
    moment = 3 * 2 * 32**2 / 12
    impulse = 1.8 * 400 / (1 + 1 / 3 + 10**2 / moment)
    tolerance = by_system(system, euler=1e-9, exact=1e-9, spring=1e-2)
    assert np.add([*ball[Velocity]], 3 * np.array([*crate[Velocity]])) == near([400, 0], 1e-9)
    assert hit.impulse == pytest.approx(impulse, rel=tolerance)
    assert crate[Velocity].x == pytest.approx(impulse / 3, rel=tolerance)
    assert crate[Spin].rate == pytest.approx(-10 * impulse / moment, rel=tolerance)
    assert ball.is_exact == (system is not EulerSystem)


def test_a_ball_is_exact_again_after_knocking_a_crate_along_the_floor():
    world, floor = on_floor(ExactSystem())
    crate = crate_at(world, (100, 16), (0, 0), Friction(0.3), Mass(2))
    ball = ball_at(world, (0, 40), (900, 0), Restitution(0.9), radius=5)
    hits = play(world, 0.15)
    assert [{hit.a, hit.b} for hit in hits] == [{ball, crate}, {crate, floor}]
    assert crate[Velocity].x > 0
    assert ball.is_exact


@each_system
@pytest.mark.parametrize("outline", [ELL, ELL[::-1]], ids=["counter-clockwise", "clockwise"])
def test_a_concave_body_turns_about_its_centre_of_mass_with_its_moment(system, outline):
    # Two rectangles: 60 by 20 about (30, 10), and 20 by 40 about (10, 40).
    centre = (1200 * np.array([30, 10]) + 800 * np.array([10, 40])) / 2000
    gyration = 0.6 * ((60**2 + 20**2) / 12 + np.sum((centre - (30, 10)) ** 2))
    gyration += 0.4 * ((20**2 + 40**2) / 12 + np.sum((centre - (10, 40)) ** 2))
    world = World(system())
    body = world.spawn(Position(0, 0), Spin(0), Polygon(outline), Restitution(1))
    ball_at(world, (50, -30), (0, 100), radius=5)
    play(world, 0.3)
    assert body[Spin].rate / body[Velocity].y == pytest.approx((50 - centre[0]) / gyration, rel=1e-2)
    body.set(Position(1000, 0), Rotation(0), Velocity(0, 0), Spin(math.pi))
    play(world, 1)
    assert [*body[Position]] == near((1000, 0) + 2 * centre, 1e-6)


@each_rigid_system
def test_a_capsule_has_the_moment_of_its_area(system):
    import pymunk

    turns = np.linspace(-math.pi / 2, math.pi / 2, 2000)
    cap = np.column_stack([30 + 10 * np.cos(turns), 10 * np.sin(turns)])
    gyration = pymunk.moment_for_poly(1, [*map(tuple, cap), *map(tuple, -cap)])
    world = World(system())
    capsule = world.spawn(Position(0, 0), Spin(0), Capsule((-30, 0), (30, 0), 10), Restitution(1))
    ball_at(world, (25, -30), (0, 100), radius=5)
    play(world, 0.2)
    assert capsule[Spin].rate / capsule[Velocity].y == pytest.approx(25 / gyration, rel=1e-5)


@each_system
def test_a_box_that_lands_flat_rebounds_flat_with_one_hit(system):
    world, floor = on_floor(system())
    bounds = crate_at(world, (0, 16 + 125), (0, 0), Restitution(0.5))
    (hit,) = play(world, 0.75)
    assert {hit.a, hit.b} == {bounds, floor}
    assert hit.speed == pytest.approx(500, rel=5e-3)
    assert bounds[Position].y - 16 == pytest.approx(125 / 4, rel=0.02)
    assert bounds[Spin].rate * 16 == near(0, 500 * 1e-6)  # The springs' rtol.


@each_system
@pytest.mark.parametrize("shape", [Box(20, 4), Capsule((-10, 0), (10, 0), 2), Polygon(ELL)], ids=str)
@pytest.mark.parametrize("spin", [0, 300])
def test_a_fast_body_stays_in_a_thin_room(system, shape, spin):
    world = World(system())
    room(world, 300, 200)
    body = world.spawn(Position(100, 100), Velocity(5e4, 2e4), Spin(spin), shape, Restitution(0.9))
    for _ in range(30):
        world.step(1 / 60)
        assert 0 < body.center_of_mass.x < 300 and 0 < body.center_of_mass.y < 200


@each_system
def test_a_tumbling_box_ends_on_a_face(system):
    world, _ = on_floor(system())
    bounds = crate_at(world, (0, 100), (150, 0), Friction(0.6), Restitution(0.3), spin=5)
    play(world, 5)
    assert bounds[Position].y == near(16, 0.05)
    assert math.sin(2 * bounds[Rotation].angle) == near(0, 1e-3)
    assert bounds.is_asleep


@each_system
def test_a_box_topples_only_past_its_edge(system):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(-100, -10), Box(200, 20))
    world.spawn(Position(900, -10), Box(200, 20))
    safe, doomed = (crate_at(world, (x, 16), (0, 0), Friction(0.8)) for x in (-0.5, 1000.5))
    play(world, 3)
    assert safe[Position].y == near(16, 0.05)
    assert doomed[Position].y < -100


def test_a_box_on_springs_sags_by_its_weight():
    world, _ = on_floor(SpringContactSystem())
    bounds = crate_at(world, (0, 16), (0, 0), ContactSpring(2000, 60), Mass(2))
    play(world, 3)
    assert 16 - bounds[Position].y == pytest.approx(2 * G / 2000, rel=1e-3)
    assert load_on(world, bounds) == pytest.approx(2 * G, rel=1e-3)


@each_system
def test_a_crate_rides_a_lift_and_a_belt(system):
    world = World(system(), gravity=(0, -G))
    lift = world.spawn(Position(0, -5), Box(400, 10), Kinematic(), Velocity(60, 40))
    crate = crate_at(world, (0, 16), (0, 40), Friction(0.5))
    play(world, 2)
    # It slips for v^2 / (2 mu g) before it has the lift's speed.
    assert crate[Position].x - lift[Position].x == near(-(60**2) / G, 0.2)
    assert crate[Position].y - lift[Position].y == near(21, 0.05)


@each_system
def test_a_crate_passes_up_through_a_one_way_platform_and_a_sensor(system):
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, 100), Box(200, 10), OneWay())
    world.spawn(Position(0, 50), Circle(5), Sensor())
    crate = crate_at(world, (0, 0), (0, 600))
    steps = [world.step(1 / 60) for _ in range(120)]
    assert [sum(len(getattr(step, kind)) for step in steps) for kind in ("entries", "exits")] == [1, 1]
    assert crate[Position].y == near(121, 0.05)


@pytest.mark.parametrize("system", [ExactSystem, SpringContactSystem])
def test_the_frame_rate_changes_no_bit_of_a_heap_of_shapes(system):
    def heap(dt):
        world = World(system(), gravity=(0, -G))
        room(world, 200, 600)
        shapes = [Box(40, 20), Circle(12), Capsule((-15, 0), (15, 0), 8), Polygon(ELL)]
        for i in range(8):
            world.spawn(Position(60 + 7 * i, 40 + 70 * i), Spin(i - 3), shapes[i % 4], Friction(0.6))
        play(world, 1.5, dt=dt)
        return world.query(Spin)[Position].tolist()

    assert heap(1 / 32) == heap(1 / 128) == heap(1.5)


@each_system
def test_a_tumbling_box_flies_as_predicted(system):
    world, _ = on_floor(system())
    bounds = crate_at(world, (0, 100), (150, 0), Friction(0.6), Restitution(0.5), spin=5)
    path = world.predict(bounds, 2)
    for _ in range(120):
        world.step(1 / 60)
        assert path.at(min(world.time, 2)) == near([*bounds[Position]], 1e-9)


def test_a_self_crossing_outline_is_refused():
    with pytest.raises(ValueError, match="cross"):
        Polygon([(0, 0), (10, 10), (10, 0), (0, 10)])
