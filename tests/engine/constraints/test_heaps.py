"""Many bodies in lasting contact."""

import dataclasses
import math

import numpy as np
import pytest
import scenes
from scipy.spatial.distance import pdist

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    ContactSpring,
    Density,
    EulerSystem,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    Polygon,
    Position,
    PymunkSystem,
    Restitution,
    Rotation,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from support import G, ball_at, crate_at, each_rigid_system, each_system, load_on, near, on_floor, play, room
from support.tables import check_tables


def pile(system):
    world, floor = on_floor(system())
    world.allow_sleep = False
    places = [(32 * i + 16 * row, 16 + 32 * row) for row in range(8) for i in range(8 - row)]
    boxes = world.spawn_many({Position: places}, Spin(0), Box(32, 32), Friction(0.7))
    play(world, 1.1)
    return world, floor, boxes


DISTURBANCES = {
    "a blow": lambda world, floor, boxes: ball_at(world, (60, 240), (900, 0), Mass(5)),
    "a write": lambda world, floor, boxes: boxes[35].apply_impulse((300, 0)),
    "no floor": lambda world, floor, boxes: floor.despawn(),
    "no support": lambda world, floor, boxes: (boxes[34].despawn(), boxes[33].despawn()),
    "a wedge": lambda world, floor, boxes: world.spawn(Position(90, 245), Circle(12)),
}


@each_system
@pytest.mark.parametrize("disturb", DISTURBANCES.values(), ids=DISTURBANCES)
def test_a_pile_answers_a_disturbance_at_once(system, disturb):
    world, floor, boxes = pile(system)
    top = boxes[35]
    before = [*top[Position]]
    disturb(world, floor, boxes)
    play(world, 0.1)
    assert np.hypot(*np.subtract([*top[Position]], before)) > 2


@each_system
def test_a_pile_bears_a_new_load_and_goes_as_predicted(system):
    world, floor, _ = pile(system)
    load = crate_at(world, (110, 280), (0, 0), Mass(4), Friction(0.7))
    path = world.predict(load, 1, others="moving")
    play(world, 1)
    assert path.at(1) == near([*load[Position]], 1e-9)
    play(world, 2)
    assert load_on(world, floor) == pytest.approx(40 * G, rel=0.01)


def test_the_frame_rate_changes_no_bit_of_a_pile():
    def end(dt):
        world, _, boxes = pile(ExactSystem)
        ball_at(world, (60, 400), (10, 0), Restitution(0.5))
        play(world, 2, dt=dt)
        return boxes[Position].tolist()

    assert end(1 / 128) == end(2)


@pytest.mark.parametrize(("seed", "sprung"), [(1, 0), (3, 0), (0, 200)])
def test_a_copy_of_a_bouncing_heap_goes_the_same_way(seed, sprung):
    """A copy lays its contacts into other blocks, so this fails if one lane has a say in another."""
    world = World(SpringContactSystem() if sprung else ExactSystem(), gravity=(300, -900))
    for x, y, width, height in ((200, -20, 440, 40), (-20, 500, 40, 1000), (420, 500, 40, 1000)):
        world.spawn(Position(x, y), Box(width, height))
    places = np.column_stack(np.divmod(np.arange(sprung or 800), 20)[::-1]) * 19.0 + 15
    velocities = np.random.default_rng(seed).uniform(-300, 300, places.shape)
    balls = world.spawn_many({Position: places, Velocity: velocities}, Circle(8), Restitution(0.6))
    for ball in list(balls)[:sprung:4]:
        ball.set(ContactSpring(2e4, 50))
    for _ in range(6):
        twin = world.copy()
        world.step(0.2)
        twin.step(0.2)
        assert twin.checksum() == world.checksum()


@each_rigid_system
def test_a_deep_heap_is_not_crushed_as_it_lands(system):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(0)
    room(world, 144, 2000)
    places = np.array([(9 + 18 * i, 9 + 18 * j) for j in range(80) for i in range(8)])
    balls = world.spawn_many({Position: places + random.uniform(-0.9, 0.9, (640, 2))}, Circle(8), Spin(0))
    for _ in range(30):
        world.step(0.05)
        points = balls[Position] @ [1, 1j]
        assert abs(points[:, None] - points)[np.triu_indices(640, 1)].min() > 16 - 8 / 4


@each_rigid_system
def test_a_tilted_heap_flows_as_far_as_in_pymunk(system):
    def flow(system, seed):
        world, material = World(system(), gravity=(0, -900)), (Friction(0.7), Restitution(0.45))
        room(world, 720, 720, *material)
        places = np.array([(9 + 18 * i, 9 + 18 * j) for j in range(10) for i in range(40)])
        places = places + np.random.default_rng(seed).uniform(-0.9, 0.9, places.shape)
        balls = world.spawn_many({Position: places}, Circle(8), Spin(0), *material)
        play(world, 2)
        start, world.gravity = balls[Position][:, 0].mean(), (900 * math.sqrt(0.5), -900 * math.sqrt(0.5))
        play(world, 2)
        return balls[Position][:, 0].mean() - start

    # Heaps that start a little differently flow up to a tenth more or less.
    ours, theirs = (np.mean([flow(each, seed) for seed in range(4)]) for each in (system, PymunkSystem))
    assert ours == pytest.approx(theirs, rel=0.2)


@each_system
@pytest.mark.parametrize("shape", [Circle(10), Box(20, 20)], ids=["ball", "box"])
def test_a_sleeper_is_moved_out_of_a_new_wall(system, shape):
    world, _ = on_floor(system())
    body = world.spawn(Position(0, 10), Spin(0), shape)
    play(world, 2)
    assert body.is_asleep
    world.spawn(Position(26, 40), Box(40, 80))
    play(world, 2)
    assert body[Position].x == near(-4, 0.2)


@each_system
def test_the_tables_stay_sound_in_a_busy_drum(system):
    world, random = World(system(), gravity=(0, -G)), np.random.default_rng(3)
    corners = [(-130, -130), (130, -130), (130, 130), (-130, 130)]
    world.spawn(Chain(corners, loop=True), Kinematic(), Spin(1.5), Friction(0.7))
    shapes, bodies = [Circle(8), Box(14, 14), Capsule((-4, 0), (4, 0), 5)], []
    for frame in range(150):
        if frame % 2 == 0:
            place, weight = Position(*random.uniform(-80, 80, 2)), Mass(100 if frame % 20 == 0 else 1)
            bodies.append(world.spawn(place, shapes[frame % 3], Spin(0), Friction(0.7), weight))
        if frame % 9 == 8:
            bodies.pop(random.integers(len(bodies))).despawn()
        world.step(1 / 60)
        check_tables(world)


@each_rigid_system
@pytest.mark.parametrize("count", [200, 300])
def test_no_contact_of_a_pressed_crowd_caves_in(system, count):
    scene, world = scenes.crowd(count), World(system())
    crowd = world.spawn_many(
        {Position: scene.positions}, Velocity(0, 0), Polygon(scene.corners), Friction(scene.friction**0.5)
    )
    for _ in range(90):
        crowd.set(Velocity, scene.steered(crowd[Position]))
        world.step(1 / 60)
        # Box2D v3 lets 200 of them overlap by 1.7 px.
        assert max((contact.depth for contact in world.contacts()), default=0) < 1.7


@each_system
@pytest.mark.parametrize("rate", [100, 144])
@pytest.mark.parametrize("sides", [0, 8])
@pytest.mark.parametrize("heaviest", [1, 200])
def test_nor_does_it_if_the_writes_come_between_ticks(system, rate, sides, heaviest):
    scene, world = dataclasses.replace(scenes.crowd(80), sides=sides), World(system())
    columns = {Position: scene.positions, Mass: heaviest ** np.random.default_rng(0).random(80)}
    crowd = world.spawn_many(columns, Velocity(0, 0), Polygon(scene.corners) if sides else Circle(10))
    for _ in range(2 * rate):
        crowd.set(Velocity, velocities := scene.steered(crowd[Position]))
        if not sides:
            crowd.set(Rotation, angle=np.arctan2(*velocities.T))
        world.step(1 / rate)
    width = 20 * math.cos(math.pi / sides) if sides else 20
    assert pdist(crowd[Position]).min() > width - 1.7


@pytest.mark.parametrize("seed", [43, 59, 70, 103, 154, 487])
def test_overlaps_do_not_add_up_in_a_jostled_crowd_of_unequal_masses(seed):
    scene, world = scenes.crowd(80), World(EulerSystem())
    columns = {Position: scene.positions, Mass: 200 ** np.random.default_rng(seed).random(80)}
    crowd = world.spawn_many(columns, Velocity(0, 0), Circle(10))
    for _ in range(200):
        crowd.set(Velocity, scene.steered(crowd[Position]))
        world.step(1 / 100)
        assert pdist(crowd[Position]).min() > 15


@each_system
def test_a_velocity_that_is_written_in_a_stack_between_ticks_holds_at_once_and_acts_in_full(system):
    world, _ = on_floor(system())
    *_, top = (crate_at(world, (0, 16 + 32 * n)) for n in range(3))
    world.allow_sleep = False
    world.step(1.001)
    top.set(Velocity(0, 400), Spin(1))
    world.step(0)
    assert (*top[Velocity], top[Spin].rate) == near((0, 400, 1), 1e-9)
    play(world, 400 / G)
    # Euler's steps are short by v h / 2.
    assert top[Position].y == near(80 + 400**2 / (2 * G), 400 / 240)


def test_no_body_goes_on_rattling_in_a_bouncy_crowd():
    scene, world = scenes.crowd(200), World(ExactSystem())
    material = Friction(0), Restitution(0.5**0.5)
    crowd = world.spawn_many({Position: scene.positions}, Velocity(0, 0), Polygon(scene.corners), *material)
    for _ in range(200):
        crowd.set(Velocity, scene.steered(crowd[Position]))
        world.step(1 / 60)
    assert not any(body.is_exact for body in crowd)


@each_system
@pytest.mark.parametrize("height", [2, 3, 5])
@pytest.mark.parametrize("shape", [Box(32, 32), Circle(16)], ids=["crates", "balls"])
def test_a_stack_without_restitution_does_not_hop_when_a_body_lands_on_it(system, height, shape):
    world, _ = on_floor(system())
    places = [(0, 16 + 32 * row + 200 * (row == height)) for row in range(height + 1)]
    stack, rising = world.spawn_many({Position: places}, Spin(0), shape, Friction(0.6)), 0
    for _ in range(240):
        world.step(1 / 240)
        rising = max(rising, stack[Velocity][:, 1].max())
    # Rigid bodies would not rise at all. This speed lifts one by half a pixel.
    assert rising < math.sqrt(2 * G * 0.5)
    assert stack[Position][:, 1] == near(16 + 32 * np.arange(height + 1), 0.1)


@pytest.mark.parametrize("seed", [0, 5, 9, 22, 63, 90, 91, 124])
def test_planks_that_lie_on_each_other_by_their_ends_fall_asleep(seed):
    random, world = np.random.default_rng(seed), World(ExactSystem(), gravity=(0, -900))
    world.spawn(Position(0, -20), Box(4000, 40))
    for row in range(12):
        pose = Position(random.uniform(-60, 60), 60 + 110 * row), Rotation(random.uniform(0, 6))
        world.spawn(*pose, Spin(0), Box(random.uniform(40, 110), 14), Density(0.001), Friction(0.8))
    world.step(10)
    assert world.at_rest
