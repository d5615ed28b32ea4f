"""The shortcuts for crowds, the flock and the pile, against worlds and predictions that do without them."""

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    Drag,
    EulerSystem,
    ExactSystem,
    Friction,
    Kinematic,
    Mass,
    Position,
    Restitution,
    Sensor,
    Spin,
    Velocity,
    World,
)
from carom.engine.state import state_of
from support import G, ball_at, crate_at, each_rigid_system, each_system, near, on_floor, play, room


def count_of(world, table, name):
    line = state_of(world).workspace.line
    return (line.flock.window if table == "flock" else line.clock)[name].item()


def swarm(system, gravity, restitution):
    """Balls of mixed sizes and drags, with a bullet, a giant, a crate, a paddle and a sensor among them."""
    world, random = World(system(), gravity=gravity), np.random.default_rng(3)
    room(world, 400, 400)
    places = [(x, y) for x in range(20, 400, 24) for y in range(120, 400, 24)]
    sizes = {Circle: random.uniform(3, 7, len(places)), Drag: random.choice([0, 0.3], len(places))}
    speeds = random.normal(0, 120, (len(places), 2))
    balls = world.spawn_many({Position: places, Velocity: speeds} | sizes, Restitution(restitution))
    ball_at(world, (10, 10), (4000, 3000), Restitution(1), radius=4)
    ball_at(world, (100, 50), (0, 100), Mass(20), Restitution(1), radius=35)
    crate_at(world, (200, 50), (30, 100), Restitution(1))
    world.spawn(Position(320, 50), Box(80, 6), Kinematic(), Spin(3))
    world.spawn(Position(200, 200), Circle(50), Sensor())
    return world, balls


@each_system
@pytest.mark.parametrize(("gravity", "restitution"), [((0, 0), 1), ((0, -300), 0.8), ((0, 0), 0)])
def test_a_flock_goes_where_a_prediction_without_one_does(system, gravity, restitution):
    world, balls = swarm(system, gravity, restitution)
    play(world, 0.05)
    assert count_of(world, "flock", "count") > 50
    paths = [world.predict(balls[i], 0.5, others="moving") for i in (0, 77, 150)]
    play(world, 0.5)
    assert [path.at(0.5) for path in paths] == [near([*balls[i][Position]], 1e-9) for i in (0, 77, 150)]


@each_rigid_system
def test_no_two_of_a_flock_ever_overlap(system):
    world, balls = swarm(system, (0, -300), 1)
    for frame in range(90):
        world.step(1 / 60)
        if frame % 10 == 0:
            balls[frame].despawn()
            balls[frame + 1].apply_impulse((3000, 0))
        places, radii = balls[Position] @ [1, 1j], balls[Circle].radius
        gaps = abs(places[:, None] - places) - radii[:, None] - radii
        assert gaps[np.triu_indices(len(radii), 1)].min() > -0.03


@pytest.mark.parametrize("drag", [0, 1e-6, 0.5, 20, 100])
def test_eulers_arcs_end_on_its_steps(drag):
    world = World(EulerSystem(), gravity=(0, -G), wind=(30, 0))
    ball = ball_at(world, (0, 0), (200, 300), Drag(drag))
    position, velocity = np.zeros(2), np.array([200.0, 300.0])
    for dt, steps in [(1 / 60, 4)] * 20 + [(0.01, 3), (0.002, 1), (0.1, 24)] * 3:
        world.step(dt)
        for _ in range(steps):
            h = dt / steps
            velocity = (velocity + h * np.array([30 * drag, -G])) / (1 + drag * h)
            position += h * velocity
        assert [*ball[Position], *ball[Velocity]] == near([*position, *velocity], 1e-9)


def pile(system):
    world, floor = on_floor(system())
    world.allow_sleep = False
    places = [(32 * i + 16 * row, 16 + 32 * row) for row in range(8) for i in range(8 - row)]
    boxes = world.spawn_many({Position: places}, Spin(0), Box(32, 32), Friction(0.7))
    play(world, 1.1)
    assert count_of(world, "clock", "pile_count") == 1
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
    assert sum(contact.force for contact in world.contacts(floor)) == pytest.approx(40 * G, rel=0.01)


def test_the_frame_rate_changes_no_bit_of_a_pile():
    def end(dt):
        world, _, boxes = pile(ExactSystem)
        ball_at(world, (60, 400), (10, 0), Restitution(0.5))
        play(world, 2, dt=dt)
        return boxes[Position].tolist()

    assert near(np.array(end(1 / 128)), 1e-12) == np.array(end(2))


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
