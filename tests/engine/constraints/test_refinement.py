"""Flowing heaps of unequal masses, which get more substeps."""

import numpy as np
import pytest
import scenes
from scipy.spatial.distance import pdist

from carom import (
    Box,
    Chain,
    Circle,
    ExactSystem,
    Friction,
    HingeJoint,
    Kinematic,
    Mass,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Spin,
    Velocity,
    World,
)
from carom.engine.ecs.state import state_of
from support import G, each_rigid_system, each_system, play, room
from support.tables import check_tables

ROUGH = Friction(0.5)


def levels(world, bodies):
    states = state_of(world).workspace.sim.states
    return set(states["level"][np.isin(states["id"], bodies.ids)].tolist())


def heap(world, left, heaviest, shape=None):
    """Sixty bodies of masses from 1 up, about to fall into a bin that is 160 px wide."""
    random = np.random.default_rng(heaviest)
    for x in (left - 10, left + 170):
        world.spawn(Position(x, 1040), Box(20, 2000), ROUGH)
    places = (
        np.column_stack(np.divmod(np.arange(60), 8)[::-1]) * 19.0
        + (left + 13, 70)
        + random.uniform(-1, 1, (60, 2))
    )
    columns = {Position: places, Rotation: random.uniform(0, 6, 60), Mass: heaviest ** random.random(60)}
    return world.spawn_many(columns, Velocity(0, 0), Spin(0), shape or Box(12, 12), ROUGH)


def bins(system, *heaviest, shape=None):
    """Heaps side by side, all on one floor that rises."""
    world = World(system(), gravity=(0, -G))
    world.spawn(Position(0, 20), Box(4000, 40), Kinematic(), Velocity(0, 5), ROUGH)
    return world, [heap(world, 300 * n, mass, shape) for n, mass in enumerate(heaviest)]


@each_rigid_system
def test_each_heap_gets_the_substeps_that_its_masses_need_for_as_long_as_they_do(system):
    world, heaps = bins(system, 20, 300, 4000, 100_000)
    for _ in range(12):
        play(world, 0.05)
        check_tables(world)
    assert [max(levels(world, each)) for each in heaps] == [0, 1, 2, 3]
    heaps[1].set(Mass(1))
    play(world, 0.6)
    check_tables(world)
    assert levels(world, heaps[1]) == {0}


@each_rigid_system
def test_a_heap_goes_the_same_way_whatever_the_level_of_the_next(system):
    ends = []
    for other in (2, 4000):
        world, (ours, _) = bins(system, 300, other)
        play(world, 1)
        ends.append(ours[Position])
    assert (ends[0] == ends[1]).all()


@each_system
def test_a_copy_and_a_file_go_on_like_a_refined_heap(system, tmp_path):
    world, heaps = bins(system, 300, 4000)
    for _ in range(30):
        world.step(1 / 60)
        check_tables(world)
    assert max(levels(world, heaps[1])) == 2
    world.save(tmp_path / "heaps.carom")
    worlds = world, world.copy(), World.load(tmp_path / "heaps.carom", system())
    for each in worlds:
        play(each, 0.6)
    assert len({each.checksum() for each in worlds}) == 1


def test_a_prediction_and_one_long_step_go_as_the_frames_do():
    world, (bodies,) = bins(ExactSystem, 300)
    play(world, 0.25, dt=1 / 64)
    path, twin = world.predict(bodies[30], 0.75, others="moving"), world.copy()
    play(world, 0.75, dt=1 / 64)
    twin.step(0.75)
    assert path.at(0.75) == tuple(bodies[30][Position]) and twin.checksum() == world.checksum()


@each_rigid_system
@pytest.mark.parametrize("shape", [Box(12, 12), Circle(8)], ids=["crates", "balls"])
@pytest.mark.parametrize("heaviest", [100, 300, 1000, 3000, 100_000])
def test_a_heap_that_crashes_down_is_not_fired_apart(system, shape, heaviest):
    world, (bodies,) = bins(system, heaviest, shape=shape)
    world.query(Kinematic).set(Velocity(0, 0))
    energies = []
    for _ in range(60):
        world.step(1 / 60)
        energies.append(bodies.mass @ (G * bodies[Position][:, 1] + (bodies[Velocity] ** 2).sum(axis=1) / 2))
    # The soft contacts give back some of what they take. A body fired out of an overlap gains far more.
    assert (energies - np.minimum.accumulate(energies)).max() < 0.02 * energies[0]


@each_rigid_system
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("restitution", [0, 0.2, 0.5])
def test_boulders_that_fall_with_a_heap_do_not_drive_its_balls_into_each_other(system, seed, restitution):
    scene, world = scenes.with_boulders(scenes.pile(150, seed)), World(system(), gravity=(0, -G))
    material = ROUGH, Restitution(restitution**0.5)
    room(world, scene.width, scene.height, *material)
    columns = {Position: scene.positions, Mass: scene.masses}
    balls = world.spawn_many(columns, Velocity(0, 0), Spin(0), Circle(scene.size), *material)
    for _ in range(50):
        world.step(1 / 60)
        assert pdist(balls[Position]).min() > 1.75 * scene.size


@each_system
@pytest.mark.parametrize("seed", [1, 4, 7, 9, 19, 24])
def test_a_few_bodies_of_very_different_masses_come_to_rest_after_a_crash(system, seed):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(seed)
    rough = Friction(1, rolling=0.05)
    # The lid stops a light body that a heavy one catapults, which could fly for longer than the test lasts.
    world.spawn(Chain([(-100, 900), (-100, 60), (0, 0), (100, 60), (100, 900)], loop=True), rough)
    shapes = Box(40, 20), Box(80, 8), Circle(15), Polygon([(-20, -10), (20, -10), (0, 20)])
    for n in range(12):
        place = Position(random.uniform(-40, 40), 100 + 60 * n)
        world.spawn(place, Spin(0), shapes[random.integers(4)], rough, Mass(1000 if n % 4 == 3 else 1))
    play(world, 10)
    check_tables(world)
    assert world.at_rest


def gain_in_crash(system, seed, count, abreast, rough):
    """The most that the energy of hinged triples of very different masses rises, as a share of itself."""
    world, random, links = World(system(), gravity=(0, -G)), np.random.default_rng(seed), []
    room(world, 50 + 50 * abreast, 900, rough)
    for n in range(count):
        x, y = 50 + 50 * (n % abreast), 40 + 60 * (n // abreast)
        motion = Position(x, y), Velocity(*random.normal(0, 80, 2)), Spin(random.normal(0, 2))
        links.append(world.spawn(*motion, Box(40, 14), Mass(1e4 ** random.random()), rough))
        if n % 3:
            world.spawn(HingeJoint(links[-1], links[-2], (x - 25, y)))
    bodies, heads = world.query(Velocity), []
    for _ in range(120):
        world.step(1 / 60)
        squares = (bodies[Velocity] ** 2).sum(axis=1) + (40**2 + 14**2) / 12 * bodies[Spin].rate ** 2
        heads.append(np.average(bodies[Position][:, 1] + squares / (2 * G), weights=bodies.mass))
    return (heads - np.minimum.accumulate(heads)).max() / heads[0]


@each_system
@pytest.mark.parametrize("seed", range(4))
def test_a_small_heap_with_joints_crashes_without_gaining_energy(system, seed):
    assert gain_in_crash(system, seed, 18, 3, Friction(2)) < 0.01


def test_so_do_three_in_four_large_ones():
    gains = [gain_in_crash(ExactSystem, seed, 60, 6, Friction(0.7)) for seed in range(16)]
    assert np.percentile(gains, 75) < 0.01
