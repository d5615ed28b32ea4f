"""The game's springs act in the solver too, and springs that stand in for a restitution behave as that."""

import io
import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.distance import pdist

from carom import (
    Box,
    Chain,
    Character,
    Circle,
    ContactSpring,
    DistanceJoint,
    Drag,
    Force,
    Friction,
    Mass,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Spin,
    SpringContactSystem,
    Steer,
    Velocity,
    World,
)
from support import G, near, on_floor, play
from support.saving import saved

each_shape = pytest.mark.parametrize("shape", [Circle(20), Box(40, 40)], ids=["ball", "box"])
each_cause = pytest.mark.parametrize("cause", ["rope", "character", "steered"])


def over_a_mattress(spring, shape, cause, height):
    world = World(SpringContactSystem(), gravity=(0, -G))
    world.spawn(Position(0, -50), Box(4000, 100), spring)
    body = world.spawn(Position(0, 20 + height), Velocity(0, 0), shape)
    if cause == "rope":
        world.spawn(DistanceJoint(body, None, at_b=(0, 300), length=9000, rope=True))
    else:
        body.set(Character() if cause == "character" else Steer(0, 0, 1e-9))
    return world, body


@each_shape
@each_cause
@pytest.mark.parametrize("stiffness", [200, 5000, 1e6])
def test_at_rest_it_sinks_by_its_weight_over_the_stiffness(shape, cause, stiffness):
    world, body = over_a_mattress(ContactSpring(stiffness, math.sqrt(stiffness)), shape, cause, 10)
    world.allow_sleep = False
    play(world, 4)
    (contact,) = world.contacts(body)
    assert (20 - body[Position].y, contact.depth, contact.force) == pytest.approx(
        (G / stiffness,) * 2 + (G,), 1e-3
    )


@each_shape
@each_cause
@pytest.mark.parametrize(("damping", "push_only"), [(0, False), (25, False), (25, True)])
def test_a_bounce_agrees_with_scipy(shape, cause, damping, push_only):
    def slope(_, state):
        force = -(800 * state[0] + damping * state[1]) * (state[0] < 0)
        return state[1], (max(force, 0) if push_only else force) - G

    world, body = over_a_mattress(ContactSpring(800, damping, push_only=push_only), shape, cause, 30)
    times = np.arange(1, 61) / 60
    true = solve_ivp(slope, (0, 1), (30, 0), t_eval=times, max_step=1e-3).y[0]
    frames = [(world.step(1 / 60).hits, body[Position].y - 20) for _ in times]
    # It meets the spring within a tick of the true time, at 245 a second. Euler's flight is out by g t h / 2.
    assert [height for _, height in frames] == near(true, 245 / 240 + G / 480 * (cause == "steered"))
    assert next(hit for hits, _ in frames for hit in hits).speed == near(245, 15)


@each_shape
@pytest.mark.parametrize("cause", ["rope", "character"])
@pytest.mark.parametrize("speed", [1000, 1e5])
def test_it_rebounds_from_the_bottom_and_never_goes_through(shape, cause, speed):
    world, body = over_a_mattress(ContactSpring(200, 0), shape, cause, 3)
    body.set(Velocity(0, -speed))
    assert min((world.step(1e-3), body[Position].y)[1] for _ in range(50)) > 1.9
    assert body[Velocity].y == pytest.approx(speed - 0.05 * G, rel=0.05)


@each_shape
def test_in_a_heap_each_spring_bears_what_lies_on_it(shape):
    world = World(SpringContactSystem(), gravity=(0, -G))
    world.spawn(Position(0, -50), Box(4000, 100))
    column = world.spawn_many(
        {Position: [(0, 20 + 40 * n) for n in range(40)]},
        shape,
        Velocity(0, 0),
        Drag(4),
        ContactSpring(2e4, 400),
    )
    play(world, 0.3)
    twin = World.load(io.BytesIO(saved(world)), SpringContactSystem())
    for each in (world, twin):
        play(each, 12)
    assert twin.checksum() == world.checksum()
    # Two springs in series are half as stiff as that at the floor.
    depths = G * np.arange(40, 0, -1) / np.array([2e4] + [1e4] * 39)
    assert 40 - np.diff(column[Position][:, 1], prepend=-20) == near(depths, 0.01)


FLOORS = {
    "tiles": [(Position(32 * n + 5, -16), Box(32, 32)) for n in range(-9, 30)],
    "one-way tiles": [(Position(32 * n + 5, -4), Box(32, 8), OneWay()) for n in range(-9, 30)],
    "chain": [(Chain([(32 * n + 5, 0) for n in range(-9, 30)]),)],
}


@each_shape
@pytest.mark.parametrize("floor", FLOORS)
@pytest.mark.parametrize("drift", [0, 8, 300])
def test_a_bounce_on_a_seam_is_that_of_the_restitution(shape, floor, drift):
    world = World(SpringContactSystem(), gravity=(0, -G))
    for piece in FLOORS[floor]:
        world.spawn(*piece)
    body = world.spawn(Position(0, 220), Velocity(drift, 0), Rotation(0), Spin(0), shape, Restitution(0.5))
    world.step(0.7)
    rise = body[Position].y - 20 + body[Velocity].y ** 2 / (2 * G)
    assert (rise, body[Velocity].x, body[Spin].rate) == (near(50, 1), near(drift, 1), near(0, 0.05))


@each_shape
@pytest.mark.parametrize("mass", [10, 1000])
@pytest.mark.parametrize("restitution", [0, 0.3])
def test_a_heavy_drop_on_a_light_body_rebounds_by_its_restitution(shape, mass, restitution):
    world, _ = on_floor(SpringContactSystem())
    world.spawn(Position(0, 20), Velocity(0, 0), shape)
    heavy = world.spawn(Position(0, 260), Velocity(0, 0), shape, Mass(mass), Restitution(restitution))
    world.step(0.65)
    assert max((world.step(1 / 60), heavy[Position].y - 60)[1] for _ in range(60)) == near(
        200 * restitution**2, 1
    )


@each_shape
@pytest.mark.parametrize("how", ["despawn", "force"])
def test_nothing_leaps_when_a_load_is_taken_off(shape, how):
    world, _ = on_floor(SpringContactSystem())
    light = world.spawn(Position(0, 20), Velocity(0, 0), shape, Force(0, -1e4 * G * (how == "force")))
    heavy = world.spawn(Position(0, 60), Velocity(0, 0), shape, Mass(30)) if how == "despawn" else None
    world.step(0.3)
    heavy.despawn() if heavy else light.remove(Force)
    assert max((world.step(1 / 240), light[Position].y)[1] for _ in range(100)) == near(20, 0.1)


def test_soft_balls_that_all_lie_in_each_other_part_and_keep_their_momentum():
    world, places = World(SpringContactSystem()), 4.0 * np.column_stack(np.divmod(np.arange(36), 6))
    balls = world.spawn_many({Position: places}, Velocity(0, 0), Circle(10), ContactSpring(20, 0))
    play(world, 3)
    assert pdist(balls[Position]).min() > 19 and balls[Velocity].sum(axis=0) == near((0, 0), 1e-6)


def in_a_well(shape, spring, width, masses, seed=1):
    world, random = World(SpringContactSystem(), gravity=(0, -G)), np.random.default_rng(seed)
    world.spawn(Chain([(0, 3000), (0, 0), (width, 0), (width, 3000)]))
    rows, columns = np.divmod(np.arange(len(masses)), width // 26)
    places = np.column_stack([13 + 26 * columns + random.uniform(-2, 2, len(masses)), 20 + 24 * rows])
    material = Friction(0.5, rolling=0.1), spring
    return world, world.spawn_many({Position: places, Mass: masses}, Spin(0), shape, *material)


@pytest.mark.parametrize("stiffness", [5e6, 1e8])
@pytest.mark.parametrize(
    "shape",
    [Circle(10), Polygon([(10, 0), (3, 9.5), (-8, 6), (-8, -6), (3, -9.5)])],
    ids=["balls", "pentagons"],
)
def test_a_heap_on_very_stiff_springs_comes_to_rest(shape, stiffness):
    world, _ = in_a_well(shape, ContactSpring(stiffness, 0.6 * math.sqrt(stiffness)), 160, np.ones(60))
    play(world, 8)
    assert world.at_rest


@pytest.mark.parametrize("seed", [1, 2, 14, 26])
@pytest.mark.parametrize("every", [5, 7, 9])
@pytest.mark.parametrize(
    ("spring", "mass"),
    [((1e8, 2e4), 300.0), ((4e8, 4e3), 30.0), ((2e4, 0), 30.0)],
    ids=["stiff", "sagging in the soft step", "undamped"],
)
def test_heavy_boxes_that_crash_down_on_springs_gain_no_energy(spring, mass, every, seed):
    masses = np.where(np.arange(40) % every == every - 1, mass, 1.0)
    world, heap = in_a_well(Box(20, 20), ContactSpring(*spring), 60, masses, seed)
    start = G * masses @ heap[Position][:, 1]
    for _ in range(80):
        world.step(1 / 60)
        assert masses @ (G * heap[Position][:, 1] + (heap[Velocity] ** 2).sum(axis=1) / 2) < 1.01 * start
