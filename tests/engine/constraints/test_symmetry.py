"""Blows that fork and meet again. Each scene is its own mirror image, and elastic ones keep their energy."""

import math

import numpy as np
import pytest

from carom import Box, Circle, Position, Restitution, Rotation, Spin, Velocity, World
from support import ball_at, each_rigid_system, each_system, kinetic_energy, near, on_floor, play
from support.tables import check_tables


def spawn_shuffled(world, places, seed, *components):
    """The bodies in the order of their places, which is not that of their ids."""
    bodies = {
        i: world.spawn(Position(*places[i]), Rotation(0), Spin(0), *components)
        for i in np.random.default_rng(seed).permutation(len(places))
    }
    return [bodies[i] for i in range(len(places))]


def rack(rows):
    return [(20 * n - 10 * row, -row * 10 * math.sqrt(3)) for row in range(rows) for n in range(row + 1)]


@each_system
@pytest.mark.parametrize("restitution", [0, 0.5, 1])
def test_a_ball_that_strikes_the_seam_of_two_crates_drives_both_alike(system, restitution):
    world = World(system())
    crates = [world.spawn(Position(x, 0), Velocity(0, 0), Box(20, 20)) for x in (-10, 10)]
    ball_at(world, (0, 50), (0, -300), Restitution(restitution))
    play(world, 0.2)
    # As one crate of twice the ball's mass would go.
    assert [crate[Velocity].y for crate in crates] == near([-100 * (1 + restitution)] * 2, 0.1)


@each_system
@pytest.mark.parametrize("speed", [100, 600])
@pytest.mark.parametrize("count", [4, 5, 6, 7])
@pytest.mark.parametrize("seed", range(3))
def test_two_blows_cross_in_a_row_of_elastic_crates_that_can_turn(system, speed, count, seed):
    world = World(system())
    places = [(20 * n - 10 * (count - 1), 10) for n in range(count)]
    places = [(places[0][0] - 50, 10), *places, (places[-1][0] + 50, 10)]
    crates = spawn_shuffled(world, places, seed, Box(20, 20), Restitution(1))
    crates[0].set(Velocity(speed, 0))
    crates[-1].set(Velocity(-speed, 0))
    play(world, 0.5)
    assert [crate[Velocity].x for crate in crates] == near([-speed, *[0] * count, speed], 1e-3 * speed)


@each_system
@pytest.mark.parametrize("rows", [4, 6, 8])
@pytest.mark.parametrize("seed", range(4))
def test_an_elastic_rack_keeps_its_energy_in_whatever_order_it_was_spawned(system, rows, seed):
    world = World(system())
    balls = spawn_shuffled(world, rack(rows), seed, Circle(10), Restitution(1))
    cue = ball_at(world, (0, 40), (0, -600), Restitution(1), Spin(0))
    play(world, 0.2)
    assert kinetic_energy([cue, *balls]) == pytest.approx(600**2 / 2, rel=0.01)


@each_rigid_system
@pytest.mark.parametrize("speed", [0, 600])
@pytest.mark.parametrize("restitution", [0.9, 1])
@pytest.mark.parametrize("seed", range(3))
def test_a_ball_that_falls_on_three_in_a_heap_leaves_them_symmetric(system, speed, restitution, seed):
    world, _ = on_floor(system())
    for side in (-1, 1):
        world.spawn(Position(30 * side, 5), Box(20, 10))
    top = 10 + 10 * math.sqrt(3)
    heap = spawn_shuffled(
        world, [(x, y + top) for x, y in rack(2)], seed, Circle(10), Restitution(restitution)
    )
    play(world, 2)
    cue = ball_at(world, (0, top + 40), (0, -speed), Restitution(restitution))
    while not world.step(1 / 240).hits.between(cue):
        pass
    play(world, 1 / 60)
    middle, left, right = (complex(*ball[Velocity]) for ball in heap)
    assert [cue[Velocity].x, middle.real, left + right.conjugate()] == near([0, 0, 0], 1)


@each_system
def test_a_crate_that_has_a_dead_and_an_elastic_impact_at_once_goes_on_to_a_third(system):
    world = World(system())
    crates = [
        world.spawn(Position(*place), Velocity(*velocity), Box(*size), Restitution(restitution))
        for place, velocity, size, restitution in [
            ((0, 25.1), (0, -100), (10, 10), 1),
            ((-25.1, 0), (100, 0), (10, 10), 0),
            ((0, 0), (0, 0), (20, 20), 1),
            ((0, -15.15), (0, 0), (10, 10), 1),
        ]
    ]
    for _ in range(240):
        world.step(0.0005)
        check_tables(world)
    # The blow from above passes through to the last. The one from the side is shared.
    assert [complex(*crate[Velocity]) for crate in crates] == near([0, 50, 50, -100j], 0.1)
