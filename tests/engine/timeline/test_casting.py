"""Lone balls, which cast their paths, against predictions, which pair all that their bounds overlap."""

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    Drag,
    ExactSystem,
    Layers,
    OneWay,
    Position,
    Restitution,
    Sensor,
    Velocity,
    World,
)
from carom.engine.ecs.state import state_of
from support import G, ball_at, each_rigid_system, each_system, near, play, room


def scene_of(world):
    return state_of(world).workspace.sim


def pegboard(system, seed, *more):
    """Twenty balls that do not meet each other, among pegs, planks, sensors and one-way shapes."""
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(seed)
    room(world, 800, 800)
    for n, place in enumerate(random.uniform((20, 20), (780, 600), (150, 2)).tolist()):
        kinds = [Circle(6)], [Box(40, 4)], [Circle(15), Sensor()], [Box(50, 6), OneWay()]
        world.spawn(Position(*place), *kinds[n % 4])
    columns = {
        Position: random.uniform((20, 650), (780, 780), (20, 2)),
        Velocity: random.normal(0, 500, (20, 2)),
    }
    return world, world.spawn_many(columns, Circle(3), Restitution(0.9), Layers(2, 1), *more)


@each_system
@pytest.mark.parametrize(
    "more", [(), (Drag(0.4),), (Drag(quadratic=0.002),)], ids=["free", "linear", "quadratic"]
)
@pytest.mark.parametrize("seed", range(2))
def test_a_ball_that_casts_its_path_goes_where_its_prediction_does(system, seed, more):
    world, balls = pegboard(system, seed, *more)
    world.step(1 / 60)
    paths = [world.predict(ball, 1.5) for ball in balls]
    hits = play(world, 1.5)
    assert len(hits) == sum(len(path.hits) for path in paths) > 40
    assert np.array([path.at(1.5) for path in paths]) == near(balls[Position], 1e-6)


def test_it_has_pairs_with_few_of_the_colliders_around_it():
    world = World(ExactSystem())
    tiles = [(10.0 * i, 10.0 * j) for i in range(-100, 100) for j in (-3, -2, 2, 3)]
    world.spawn_many({Position: tiles}, Box(10, 10))
    ball_at(world, (-900, 0), (900, 0), radius=4)
    play(world, 1)
    assert scene_of(world).states["casts"].sum() == 1 and scene_of(world).counts["pairs"].item() == 0


@each_rigid_system
def test_it_meets_a_wall_that_is_put_in_its_way(system):
    world = World(system())
    ball = ball_at(world, (0, 0), (600, 0), Restitution(1))
    play(world, 0.5)
    assert scene_of(world).states["casts"].any()
    world.spawn(Position(380, 0), Box(20, 20))
    assert [hit.time for hit in play(world, 0.5)] == [near(0.6, 1e-9)] and ball[Velocity].x == near(
        -600, 1e-9
    )


@each_rigid_system
def test_it_meets_a_wall_beside_its_path_when_another_ball_knocks_it_there(system):
    world = World(system())
    world.spawn(Position(0, -20.5), Box(4000, 20))
    ball = ball_at(world, (-600, 0), (600, 0), Restitution(1))
    ball_at(world, (-600, 6020), (600, -6000), Restitution(0))
    for _ in range(90):
        world.step(1 / 60)
        assert ball[Position].y > -0.51
    assert ball[Position].y == near(-0.5, 0.01)


def test_two_fast_balls_side_by_side_keep_their_bounds_for_long():
    world = World(ExactSystem())
    ball_at(world, (0, 0), (1e5, 0)), ball_at(world, (0, 30), (1e5, 0))
    world.step(1)
    world.step(10)
    assert scene_of(world).clock["work"].item() < 1000
