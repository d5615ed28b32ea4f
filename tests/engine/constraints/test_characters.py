"""Characters, and crates on the same tiles."""

import itertools
import math

import numpy as np
import pytest

from carom import (
    Box,
    Capsule,
    Character,
    Circle,
    ExactSystem,
    Friction,
    Kinematic,
    Layers,
    Mass,
    OneWay,
    Polygon,
    Position,
    Rotation,
    Segment,
    Spin,
    Velocity,
    World,
)
from support import G, crate_at, each_rigid_system, each_system, load_on, near, on_floor, play

SHAPES = {"box": Box(20, 40), "capsule": Capsule((0, -10), (0, 10), 10), "circle": Circle(20)}
each_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
TILE = 32
APART = Layers(2, 1)


def walker_at(world, x, y, *more, shape=SHAPES["box"], **settings):
    """A character whose feet are at (x, y)."""
    return world.spawn(Position(x, y + 20), shape, Character(**settings), *more)


def lay_tiles(world, rises):
    """A column of flush tiles for each rise, from x = 0; returns the corners of the surface."""
    heights = np.concatenate([[0], np.cumsum(rises)])
    for i, (left, right) in enumerate(itertools.pairwise(heights)):
        low = min(left, right)
        world.spawn(Position((i + 0.5) * TILE, low - TILE / 2), Box(TILE, TILE))
        if left != right:
            top = (TILE, right - low) if right > left else (0, left - low)
            world.spawn(Position(i * TILE, low), Polygon([(0, 0), (TILE, 0), top]))
    return np.arange(len(heights)) * TILE, heights


@each_system
@each_shape
def test_characters_cross_tiles_with_slopes_without_a_snag_or_a_hop(system, shape):
    world = World(system(), gravity=(0, -G))
    pattern = [0] * 4 + [32, 32, 0, 0, -32, -32, 0, 16, 16, -16, -16, 0, -32, 32, 0, 0]
    lay_tiles(world, pattern * 10 + [0] * 20)
    walkers = [walker_at(world, 20 + 0.8 * i, 0, APART, shape=shape, walk=400) for i in range(40)]
    bodies = world.query(Character)
    play(world, 0.1)
    while bodies[Position][:, 0].min() < 200 * TILE:
        before = bodies[Position].copy()
        world.step(1 / 60)
        assert np.hypot(*bodies[Velocity].T) == near(400, 1)
        # No slope is steeper than 45 degrees.
        assert (bodies[Position] - before)[:, 0].min() > 0.95 * 400 / 60 / math.sqrt(2)
        assert all(walker.ground for walker in walkers)


@each_system
@pytest.mark.parametrize("rise", [0, -8, 4], ids=["level", "downhill", "uphill"])
def test_crates_slide_over_flush_tiles_as_over_one_face(system, rise):
    world, slope = World(system(), gravity=(0, -G)), math.atan2(rise, TILE)
    lay_tiles(world, [rise] * 215)
    along, across = (
        np.array([math.cos(slope), math.sin(slope)]),
        np.array([-math.sin(slope), math.cos(slope)]),
    )
    places = [along * (20 + 0.8 * i) + across * 12 for i in range(40)]
    parts = Rotation(slope), Spin(0), Box(24, 24), Friction(0.02), APART, Velocity(*2000 * along)
    crates = world.spawn_many({Position: places}, *parts)
    while crates[Position][:, 0].min() < 200 * TILE:
        assert not world.step(1 / 60).hits
        speed = 2000 - G * (math.sin(slope) + 0.02 * math.cos(slope)) * world.time
        assert crates[Velocity] @ along == near(speed, G * (abs(math.sin(slope)) + 0.02) / 240)
        assert crates[Position] @ across == near(12, 0.12)  # Springs may sink by 1% of a body's size.


@each_rigid_system
def test_crates_cross_tiled_hills_as_they_cross_the_same_hills_in_one_collider(system):
    def track(tiled):
        world = World(system(), gravity=(0, -G))
        xs, ys = lay_tiles(world if tiled else World(system()), ([0] * 6 + [-2] * 8 + [0] * 6) * 11)
        if not tiled:
            bends = np.flatnonzero(np.diff(ys, 2)) + 1
            outline = [(xs[i], ys[i]) for i in (0, *bends, -1)]
            world.spawn(Polygon([*outline, (xs[-1], -500), (0, -500)]))
        places = [(20 + 0.8 * i, 8) for i in range(40)]
        crates = world.spawn_many({Position: places}, Spin(0), Box(40, 16), APART, Velocity(150, 0))
        while crates[Position][:, 0].min() < 200 * TILE:
            before = crates[Velocity][:, 0].copy()
            world.step(1 / 30)
            assert (crates[Velocity][:, 0] > 0.97 * before).all()
        return world.time

    assert track(True) == pytest.approx(track(False), rel=0.01)


@each_system
@pytest.mark.parametrize("fps", [24, 30, 60, 144, 500])
def test_a_jump_is_as_high_at_any_frame_rate(system, fps):
    world, _ = on_floor(system())
    walker = walker_at(world, 0, 0, walk=100)
    play(world, 0.3, dt=1 / fps)
    walker.jump(500)
    times, heights = [], []
    for _ in range(round(0.8 * fps)):
        world.step(1 / fps)
        times.append(world.time)
        heights.append(walker[Position].y - 20)
        assert walker.ground is None
    a, b, c = np.polyfit(times, heights, 2)
    assert c - b * b / (4 * a) == pytest.approx(500**2 / (2 * G), rel=0.005)


@each_system
@each_shape
def test_only_a_jump_that_clears_a_one_way_platform_ends_on_top(system, shape):
    world, floor = on_floor(system())
    platform = world.spawn(Position(0, 95), Box(4000, 10), OneWay())
    heights = [*np.linspace(40, 99, 30), 99.5, 100.5, 110, 150]
    walkers = [walker_at(world, 50 * i - 1000, 0, shape=shape, step=8) for i in range(len(heights))]
    play(world, 0.1)
    for walker, height in zip(walkers, heights, strict=True):
        walker.jump(math.sqrt(2 * G * height))
    play(world, 1.5)
    assert [walker.ground for walker in walkers] == [
        platform if height > 100 else floor for height in heights
    ]
    for walker in walkers:
        walker.drop()
    play(world, 1)
    assert {walker.ground for walker in walkers} == {floor}


@each_system
@each_shape
@pytest.mark.parametrize("way", [(0, 300), (200, 0), (150, -400)])
@pytest.mark.parametrize("kind", [(), (OneWay(),)], ids=["solid", "one-way"])
def test_a_character_is_grounded_in_every_frame_on_a_reversing_lift(system, shape, way, kind):
    world = World(system(), gravity=(0, -G))
    lift = world.spawn(Position(0, -5), Box(60, 10), Kinematic(), *kind)
    walker = walker_at(world, 0, 0, shape=shape)
    play(world, 0.1)
    for turn in range(6):
        if turn < 3:
            lift.set(Velocity(*np.multiply(way, (-1) ** turn)))
        else:
            lift.move_to(np.multiply(way, turn % 2), seconds=0.43)
        for _ in range(31):
            world.step(1 / 60)
            assert walker.ground == lift
            assert np.subtract([*walker[Position]], [*lift[Position]]) == near([0, 25], 0.05)


@each_system
@pytest.mark.parametrize("turn", [0, math.pi / 2, math.pi, 4.0])
def test_walking_and_jumping_follow_gravity(system, turn):
    up = np.array([-math.sin(turn), math.cos(turn)])
    world = World(system(), gravity=-G * up)
    floor = world.spawn(Segment((-1e4, 0), (1e4, 0)), Rotation(turn))
    walker = world.spawn(Position(*30 * up), Rotation(turn), Box(20, 40), Character(120))
    play(world, 0.5)
    assert walker.ground == floor
    assert math.hypot(*walker[Velocity]) == near(120, 1e-6)
    walker.jump(300)
    play(world, 0.3)
    assert up @ [*walker[Position]] - 20 == near(45, 0.05)


@each_system
@each_shape
@pytest.mark.parametrize(("degrees", "climbs"), [(20, True), (44, True), (46, False), (80, False)])
def test_a_character_climbs_and_stands_on_slopes_up_to_its_limit(system, shape, degrees, climbs):
    world, _ = on_floor(system())
    world.spawn(Position(100, 0), Segment((0, 0), (1e3, 0)), Rotation(math.radians(degrees)))
    walker = walker_at(world, 0, 0, shape=shape, walk=200, max_slope=math.radians(45))
    play(world, 2)
    walker.walk(0)
    play(world, 0.2)
    stopped = [*walker[Position]]
    play(world, 1)
    assert (walker[Position].y > 100) if climbs else walker[Position].y == near(20, 0.05)
    assert [*walker[Position]] == near(stopped, 0.01)


@each_system
@each_shape
@pytest.mark.parametrize(("height", "climbs"), [(3, True), (9.5, True), (10.5, False), (30, False)])
def test_a_character_walks_up_and_down_steps_to_its_limit(system, shape, height, climbs):
    world, _ = on_floor(system())
    for i in range(3):
        world.spawn(Position(300, (i + 0.5) * height), Box(400 - 120 * i, height))
    walker = walker_at(world, 0, 0, shape=shape, walk=200, step=10)
    play(world, 0.1)
    highest = 0
    for _ in range(210):
        world.step(1 / 60)
        highest = max(highest, walker[Position].y - 20)
        assert walker.ground is not None
    assert highest == near(3 * height * climbs, 0.1)
    assert (walker[Position].x > 600) == climbs


@each_system
@pytest.mark.parametrize(("mass", "moves"), [(2, True), (20, False)])
def test_a_character_pushes_the_crates_that_it_has_the_force_for(system, mass, moves):
    world, _ = on_floor(system())
    crate = crate_at(world, (60, 16), (0, 0), Mass(mass), Friction(0.5), size=(48, 32))
    walker = walker_at(world, 0, 0, walk=100)
    play(world, 2)
    assert (walker[Velocity].x, crate[Velocity].x) == near((100 * moves, 100 * moves), 0.01)
    assert crate[Position].y == near(16, 0.05)


@each_system
def test_a_character_stands_on_a_crate_and_weighs_on_it(system):
    world, floor = on_floor(system())
    crate = crate_at(world, (0, 16), (0, 0), Friction(0.5))
    walker = walker_at(world, 0, 50, Mass(3))
    play(world, 1)
    assert walker.ground == crate
    assert load_on(world, floor) == pytest.approx(4 * G, rel=1e-3)


@each_system
def test_a_character_falls_freely_along_a_tiled_wall_that_it_presses_on(system):
    world = World(system(), gravity=(0, -G))
    for i in range(40):
        world.spawn(Position(26, -TILE * i), Box(TILE, TILE), Friction(1))
    walker = walker_at(world, 0, -20, Friction(1), walk=300, step=8)
    play(world, 1)
    assert [*walker[Position]] == near([0, -G / 2], 0.05)


def test_only_characters_walk():
    world = World(ExactSystem())
    with pytest.raises(ValueError, match="not a Character"):
        crate_at(world, (0, 0)).jump(1)
    with pytest.raises(ValueError, match="upright"):
        crate_at(world, (0, 0), (0, 0), Character())
