"""What holds under each of the three compiled systems."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    Drag,
    Force,
    Friction,
    Layers,
    Mass,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import (
    G,
    Still,
    ball_at,
    by_system,
    each_rigid_system,
    each_system,
    energy,
    motion,
    near,
    on_floor,
    play,
    room,
)


@each_system
@pytest.mark.parametrize(
    ("shape", "reach"),
    [
        (Circle(20), 20),
        (Box(50, 40), 20),
        (Capsule((-30, 5), (30, 5), 15), 20),
        (Capsule((0, 5), (0, 5), 15), 20),
        (Segment((30, 7), (-30, 7)), 7),
        (Chain([(-50, 0), (-30, 9), (30, 9), (50, 0)]), 9),
        (Polygon([(-30, -9), (-30, 40), (-20, 40), (-20, 3), (20, 3), (20, 40), (30, 40), (30, -9)]), 3),
    ],
)
def test_every_static_shape_is_met_where_it_is_placed(system, shape, reach):
    up = np.array([-math.sin(0.7), math.cos(0.7)])
    world = World(system())
    wall = world.spawn(Position(300, -200), Rotation(0.7), shape)
    ball = ball_at(world, (300, -200) + 100 * up, -100 * up, Restitution(1))
    (hit,) = play(world, 1)
    assert (hit.a, hit.b) == (ball, wall)
    assert (hit.time, *hit.normal) == near(((90 - reach) / 100, *-up), 1e-12)
    assert tuple(ball[Velocity]) == near(100 * up, 0.01)


@each_system
@pytest.mark.parametrize(("scale", "angle"), [(1e-3, 0), (1e3, 2), (1, math.pi)])
def test_units_and_the_direction_of_gravity_change_nothing(system, scale, angle):
    def run(turn):
        def at(x, y):
            return ((z := complex(x, y) * turn).real, z.imag)

        world = World(system(), gravity=at(0, -900))
        world.spawn(Chain([at(-50, 40), at(0, 0), at(900, 0)]))
        ball = ball_at(
            world, at(-30, 90), at(0, 0), Restitution(0.6), Friction(0.3), Spin(0), radius=8 * abs(turn)
        )
        play(world, 3)
        return complex(*ball[Position]) / turn

    assert abs(run(scale * complex(math.cos(angle), math.sin(angle))) - run(1)) < 1e-3


@each_system
@pytest.mark.parametrize("restitution", [0, 0.6])
def test_rest_is_quiet_and_gives_no_events(system, restitution):
    world, floor = on_floor(system())
    ball = ball_at(world, (0, 60), (0, 0), Restitution(restitution), Mass(3))
    hits = play(world, 3)
    assert len(hits) == 1 or restitution
    events = world.step(5)
    assert not events.hits
    assert not events.separations
    assert motion(ball)[0] == near((0, 10, 0, 0), 1e-3)
    (contact,) = world.contacts(floor)
    assert (contact.a, contact.b, contact.normal, contact.force) == (floor, ball, (0, 1), near(3 * G, 1e-3))


@each_system
def test_a_bounce_and_a_jump_each_end_in_one_separation(system):
    world, _ = on_floor(system())
    bouncer, jumper = ball_at(world, (0, 135), (0, 0), Restitution(1)), ball_at(world, (50, 12))
    (parting,) = world.step(0.75).separations
    assert (parting.a, parting.time) == (bouncer, near(0.5, 0.005))
    jumper.set(Velocity(0, 200))
    events = world.step(0.5)
    assert [(each.a, each.time) for each in events.separations] == [(jumper, near(0.75, 0.005))]
    assert [(each.a, each.time) for each in events.hits] == [(jumper, near(1.15, 0.01))]


@each_system
@pytest.mark.parametrize("change", ["despawn", "move", "layers", "gravity", "force", "shrink"])
@pytest.mark.parametrize("stacked", [False, True])
def test_every_write_is_noticed_by_a_body_at_rest(system, change, stacked):
    world, floor = on_floor(system())
    lower = ball_at(world, (0, 10))
    ball = ball_at(world, (0, 30)) if stacked else lower
    world.step(2)
    height = ball[Position].y
    {
        "despawn": floor.despawn,
        "move": lambda: floor.set(Position(0, -500)),
        "layers": lambda: floor.set(Layers(2, 2)),
        "gravity": lambda: setattr(world, "gravity", (0, G)),
        "force": lambda: ball.set(Force(0, 2 * G)),
        "shrink": lambda: lower.set(Circle(1)),
    }[change]()
    world.step(0.1)
    assert ball[Position].y - height == near(5 if change in ("gravity", "force") else -5, 0.5)


@each_system
def test_a_wall_put_behind_a_flying_ball_is_not_hit_and_one_in_front_is(system):
    world = World(system())
    ball_at(world, (0, 0), (100, 0))
    world.step(1)
    _, ahead = (world.spawn(Segment((x, -50), (x, 50))) for x in (85, 115))
    assert [(hit.b, hit.time) for hit in world.step(1).hits] == [(ahead, near(1.05, 1e-12))]


@each_system
def test_layers_and_missing_shapes_decide_who_meets(system):
    world, _ = on_floor(system(), Layers(1, 0b011))
    lands = [ball_at(world, (0, 50), (0, 0), Layers(2, 1)) for _ in range(2)]
    falls = [ball_at(world, (0, 50), (0, 0), Layers(4, 1)), world.spawn(Position(0, 50), Velocity(0, 0))]
    play(world, 1)
    assert [tuple(ball[Position]) for ball in lands] == [near((0, 10), 0.01)] * 2
    assert [ball[Position].y for ball in falls] == near([-450, -450], 2.1)


@each_system
@pytest.mark.parametrize("slope", [0, 0.5, -1])
@pytest.mark.parametrize("restitution", [0, 0.8])
def test_flush_tiles_are_one_surface(system, slope, restitution):
    def run(tiled):
        world = World(system(), gravity=(0, -G))
        size, count = (32, 60) if tiled else (32 * 60, 1)
        tile = Polygon([(0, 0), (size, size * slope), (size, size * slope - 50), (0, -50)])
        world.spawn_many({Position: [(n * size, n * size * slope) for n in range(count)]}, tile)
        starts = [(100 + n, (100 + n) * slope + 30) for n in range(0, 32, 4)]
        parts = Velocity(500, 500 * slope), Circle(10), Restitution(restitution), Layers(2, 1)
        balls = world.spawn_many({Position: starts}, *parts)
        normals = {hit.normal for hit in play(world, 1.5)}
        assert np.array(list(normals)) == near(
            np.tile((slope, -1), (len(normals), 1)) / math.hypot(1, slope), 1e-9
        )
        return np.array(motion(*balls))

    assert run(True) == near(run(False), by_system(system, exact=1e-7, euler=1e-3, spring=0.1))


@each_system
def test_a_tiles_corner_comes_back_when_its_neighbour_is_removed(system):
    world = World(system())
    left, right = world.spawn_many({Position: [(-16, -16), (16, -16)]}, Box(32, 32))
    ball = ball_at(world, (6, 50), (0, -100), Restitution(1))
    assert [(hit.b, hit.normal) for hit in play(world, 1)] == [(right, (0, -1))]
    right.despawn()
    ball.set(Velocity(0, -100))
    assert [(hit.b, hit.normal) for hit in play(world, 0.7)] == [(left, near((-0.6, -0.8), 1e-9))]


@each_system
@pytest.mark.parametrize(
    ("spin", "friction", "share"), [(True, 0.5, 2 / 3), (True, 0.1, 0.8), (False, 0.4, 0.2), (False, 0.6, 0)]
)
def test_a_ball_on_a_slope_rolls_slips_slides_or_holds(system, spin, friction, share):
    # On a slope of 1 in 2, a disc rolls at 2/3 of the pull if friction is above 1/6; else that takes 2 mu.
    world, _ = on_floor(system(), gravity=(400, -800))
    ball = ball_at(world, (0, 10), (0, 0), Friction(friction), *[Spin(0)] * spin)
    play(world, 2)
    tolerance = by_system(system, exact=1e-9, euler=0.01, spring=0.5)
    assert ball[Velocity].x == near(800 * share, tolerance)
    assert ball[Position].x == near(800 * share, max(tolerance, 2 * ("Euler" in repr(system))))


@each_system
def test_friction_at_an_impact_trades_speed_for_spin(system):
    world, _ = on_floor(system(), Friction(0.1), gravity=(0, 0))
    ball = ball_at(world, (0, 20), (300, -100), Spin(0), Restitution(1))
    play(world, 0.5)
    assert (*ball[Velocity], ball[Spin].rate) == near((280, 100, -4), 0.01)


@each_rigid_system
@pytest.mark.parametrize("ratio", [1e3, 1e6])
def test_a_heavy_ball_does_not_press_light_ones_into_the_floor(system, ratio):
    world, _ = on_floor(system())
    stack = [ball_at(world, (0, y)) for y in (10, 30, 50)] + [ball_at(world, (0, 150), (0, 0), Mass(ratio))]
    for _ in range(120):
        world.step(1 / 60)
        assert stack[0][Position].y > 9.9
    assert [ball[Position].y for ball in stack] == near([10, 30, 50, 70], 0.01)


@each_system
def test_bodies_put_into_each_other_part_without_being_fired_off(system):
    world = World(system())
    world.spawn(Position(500, 0), Box(100, 100))
    twins, buried = [ball_at(world, (0, 0)), ball_at(world, (0, 0))], ball_at(world, (520, 5))
    play(world, 2)
    assert math.dist(*(twin[Position] for twin in twins)) == near(20, 0.1)
    assert tuple(buried[Position]) == near((560, 5), 0.1)
    assert energy(world, [*twins, buried]) < 1e-6


@each_system
def test_bumpers_stop_at_the_worlds_speed_limit(system):
    world = World(system())
    world.max_speed = 5000
    room(world, 200, 200, Restitution(1.5))
    ball = ball_at(world, (100, 100), (300, 170))
    play(world, 3)
    assert math.hypot(*ball[Velocity]) <= 5000 * 1.5  # A spring may be caught in mid-bounce.
    assert len(world.step(1).hits) == near(40, 16)
    assert all(0 < value < 200 for value in ball[Position])


@each_system
def test_a_far_away_world_with_an_old_clock_still_bounces_and_rests(system):
    world, _ = on_floor(Still(), Position(1e7, 1e7))
    world.step(7 * 86400)
    world.system = system()
    ball = ball_at(world, (1e7, 1e7 + 135), (0, 0), Restitution(0.5), Drag(1e-9))
    assert play(world, 3)[0].speed == near(500, 0.1)
    assert motion(ball)[0] == near((1e7, 1e7 + 10, 0, 0), 1e-3)


@each_system
def test_a_resting_ball_that_is_kicked_into_the_floor_rebounds(system):
    world, _ = on_floor(system())
    ball = ball_at(world, (0, 10), (0, 0), Restitution(0.5))
    world.step(1)
    ball.set(Velocity(0, -500))
    lead = by_system(system, exact=0, spring=0, euler=G / 480)  # Euler's velocity is half a substep old.
    assert [hit.speed for hit in world.step(0.1).hits] == near([500 + lead], 0.1)
    assert ball[Velocity].y == near(150 + 1.5 * lead, 2.1 if system is SpringContactSystem else 1e-9)
