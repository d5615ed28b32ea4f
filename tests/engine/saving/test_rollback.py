"""A world that is copied, led astray, restored and loaded stays the same as one that is left alone."""

import io
import multiprocessing
import random

import numpy as np
import pytest
from random_scenes import RandomScene

from carom import (
    Box,
    Circle,
    DistanceJoint,
    DragJoint,
    EulerSystem,
    ExactSystem,
    Friction,
    Kinematic,
    Position,
    PymunkSystem,
    Restitution,
    Sensor,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)
from carom.demos.games import arena
from carom.demos.games.netcode import STEP, Link, Peer
from carom.engine.ecs import pages
from carom.engine.ecs.pages import PAGE_BITS
from carom.engine.stepping.runner import Runner
from support import G, ball_at, crate_at, each_rigid_system, each_system, near, on_floor, play
from support.saving import Coin, Health, Note, happenings, members_of, saved
from support.tables import check_tables


def write_something(world, seed):
    chance = random.Random(seed)
    bodies, scenery = (
        world.query(Velocity, without=[Kinematic]),
        world.query(Position, without=[Velocity, DragJoint]),
    )
    if not (bodies and scenery):
        return
    body, still = chance.choice(list(bodies)), chance.choice(list(scenery))
    (x, y), size = body[Position], abs(world.gravity[1]) / 200 + 1e-3
    writes = [
        lambda: body.set(Velocity(body[Velocity].y, body[Velocity].x)),
        lambda: body.apply_force((50 * body.mass, 80 * body.mass)),
        lambda: body.set(Friction(chance.random())),
        lambda: still.set(Restitution(chance.random())),
        lambda: world.spawn(Position(x, y), Circle(size), *[Spin(0)] * chance.randrange(2)),
        lambda: world.spawn(DistanceJoint(body, None, at_b=(x, y + 1))),
        lambda: setattr(world, "gravity", (world.gravity[0] + 1e-3, world.gravity[1])),
        body.despawn,
        still.despawn,
    ]
    chance.choice(writes + [lambda: None] * 9)()


def led_astray(world, chance):
    twin = world.copy()
    for _ in range(chance.randrange(4)):
        write_something(world, chance.random())
        world.step(1 / 60)
    write_something(world, chance.random())
    world.restore(twin)
    return world


def foreseen(world, chance):
    if bodies := list(world.query(Velocity)):
        world.predict(chance.choice(bodies), 0.05, others=chance.choice(["frozen", "moving"]))
    return world


def loaded(world, chance):
    data = saved(world)
    assert members_of(data)["carom.json"]["work"] or world.time == 0
    return World.load(io.BytesIO(data), world.system)


@each_system
@pytest.mark.parametrize("seed", [*range(12), 41])  # In the last, a prediction leaves idle pairs by joints.
def test_nothing_of_a_detour_shows(system, seed):
    (quiet, world), chance = (RandomScene(system(), seed).world for _ in range(2)), random.Random(seed)
    for frame in range(25):
        for each in (quiet, world):
            write_something(each, 100 * seed + frame)
        detours = [led_astray] * 4 + [foreseen] * 2 + [loaded, lambda world, _: world.copy()]
        world = chance.choice(detours)(world, chance)
        assert world.checksum() == quiet.checksum()
        for each in (quiet, world):
            write_something(each, 100 * seed + frame + 50)
        dt = chance.choice([1 / 60, 0.003, 0.05])
        assert happenings(world.step(dt)) == happenings(quiet.step(dt))
        check_tables(world)


@pytest.mark.parametrize(
    ("system", "seed", "clustered"),
    [
        pytest.param(ExactSystem, 899, False, id="a slide ends in the tick in which it reaches a heap"),
        pytest.param(ExactSystem, 1001, False, id="a place changes the drag of a held ball between ticks"),
        pytest.param(SpringContactSystem, 1365, False, id="a body in terrain gets behind the face of a part"),
        pytest.param(
            SpringContactSystem, 10799, False, id="a source takes balls of the cell list into a tick"
        ),
        pytest.param(ExactSystem, 100294, True, id="a corner cuts into a concave body beside a seam"),
        pytest.param(ExactSystem, 101260, True, id="a ball strikes a ball and a hull at once"),
        pytest.param(EulerSystem, 101729, True, id="a ball strikes a ball and a wall that it has sunk into"),
        pytest.param(
            ExactSystem, 101400, True, id="an island takes a body's last contacts, which have let go"
        ),
    ],
)
def test_a_copy_made_in_any_frame_takes_the_same_step(system, seed, clustered):
    scene = RandomScene(system(), seed)
    if clustered:
        scene.add_clusters()
    while scene.world.time < 0.8:
        scene.disturb()
        twin, dt = scene.world.copy(), scene.pick([1 / 60, 0.003, 0.1])
        assert happenings(twin.step(dt)) == happenings(scene.world.step(dt))
        assert twin.checksum() == scene.world.checksum()


@pytest.fixture
def counts(monkeypatch):
    """How many entities have been copied out of a store or into one, and taken up by a system."""
    counted = [0]

    def count(owner, name, measure):
        original = getattr(owner, name)

        def counting(*arguments):
            counted[0] += measure(arguments[1])
            return original(*arguments)

        monkeypatch.setattr(owner, name, counting)

    count(pages, "take_rows", len)
    count(pages, "put_rows", lambda groups: sum(len(rows.slots) for rows in groups))
    count(Runner, "take_up", len)
    return counted


@pytest.mark.parametrize("stepped", [False, True])
def test_the_scenery_is_neither_copied_nor_taken_up_again(counts, stepped):
    world = World(ExactSystem(), gravity=(0, -G))
    tiles = world.spawn_many({Position: [(20 * i, -10) for i in range(20_000)]}, Box(20, 20), Health(3))
    ball = ball_at(world, (10, 15))
    if stepped:
        world.step(0.3)
    twin = world.copy()
    twin.checksum(), world.step(0.1), world.copy().step(0.1)
    counts[0] = 0
    tiles[0].despawn(), tiles[9000].set(Health(0)), world.step(1), ball.apply_force((1, 0))
    assert world.copy().checksum() == world.checksum() != twin.checksum()
    world.restore(twin)
    world.copy().step(0.1), world.step(1)
    assert counts[0] < 20 << PAGE_BITS
    assert (tiles[9000][Health].points, len(tiles), ball[Position].y) == (3, 20_000, near(10, 1e-6))


def test_what_changes_unseen_in_the_scenery_is_rolled_back():
    world = World(ExactSystem())
    chest, sign = world.spawn(Box(9, 9), Note(["key"])), world.spawn(Note("shut"), Coin())
    twin, before = world.copy(), world.checksum()
    for _ in range(2):
        chest[Note].value.append("map")
        assert world.checksum() != before
        sign.remove(Coin), sign.set(Note(["open"]))
        world.copy()
        sign[Note].value.clear()
        world.restore(twin)
        assert (chest[Note].value, sign[Note].value, Coin in sign) == (["key"], "shut", True)
        assert world.checksum() == before


@each_system
@pytest.mark.parametrize("head_start", [None, 0.02])
@pytest.mark.parametrize("detour", [ExactSystem, EulerSystem, PymunkSystem])
def test_walls_stand_after_a_restore_to_before_a_change_of_system(system, detour, head_start):
    world = World(system(), gravity=(0, 0))
    world.spawn(Position(110, 0), Box(20, 200), Restitution(1))
    ball = world.spawn(Position(0, 0), Velocity(900, 0), Circle(10), Restitution(1))
    if head_start:
        world.step(head_start)
    twin = world.copy()
    for each in (detour, system):
        world.step(0.5)
        world.system = each()
    world.step(0.5)
    world.restore(twin)
    world.step(0.2 - world.time)
    assert ball[Velocity].x == pytest.approx(-900, rel=1e-3)


def test_a_new_entity_gets_the_lowest_free_slot_in_a_world_and_in_its_twins():
    world = World(ExactSystem())
    entities = [world.spawn() for _ in range(9)]
    for place in (2, 7, 4):
        entities[place].despawn()
    for each in (world.copy(), World.load(io.BytesIO(saved(world)), ExactSystem()), world):
        ids = [each.spawn().id, *each.spawn_many({Position: np.zeros((3, 2))}).ids]
        assert [each & 0xFFFFFF for each in ids] == [2, 4, 7, 9]


@each_rigid_system
def test_a_body_that_the_solver_moves_leaves_a_sensor_on_time(system):
    world, _ = on_floor(system(), Friction(0))
    world.spawn(Position(100, 10), Box(40, 40), Sensor())
    crate_at(world, (0, 10), (100, 0), Friction(0), size=(20, 20))
    events = world.step(2)
    assert [each.time for each in (*events.entries, *events.exits)] == near([0.7, 1.3], 1e-3)


@each_system
def test_a_world_is_at_rest_when_every_dynamic_body_sleeps(system):
    world, _ = on_floor(system(), Friction(1))
    world.spawn(Position(0, 500), Box(9, 9), Kinematic(), Velocity(5, 0))
    assert world.at_rest
    ball, crate = ball_at(world, (0, 40)), crate_at(world, (99, 30), (0, 0))
    for _ in range(180):
        assert world.at_rest == (ball.is_asleep and crate.is_asleep)
        world.step(1 / 60)
    assert world.at_rest and world.copy().at_rest
    ball.set(Velocity(0, 300))
    assert not world.at_rest
    play(world, 0.1)
    assert not world.at_rest
    ball.despawn()
    assert world.at_rest


FRAMES = 10_000


def play_over_a_bad_link(player, pipe, results):
    peer, link, chance = (
        Peer(arena.build(ExactSystem()), player, arena.obey),
        Link(player),
        random.Random(player),
    )
    for turn in range(FRAMES + 100):
        pipe.send(link.carry(peer.message(), turn * STEP, chance.uniform(0, 0.25), 0.2))
        peer.receive(pipe.recv())
        if chance.random() < 0.08:
            peer.input = chance.choice([arena.advice(peer.world, player), chance.randrange(8)])
        peer.world.step(STEP)
    results.put(([peer.checksums[frame] for frame in range(FRAMES)], peer.replayed))


def test_two_processes_agree_on_every_confirmed_frame():
    context = multiprocessing.get_context(
        "fork" if "fork" in multiprocessing.get_all_start_methods() else None
    )
    results = context.Queue()
    for player, pipe in enumerate(context.Pipe()):
        context.Process(target=play_over_a_bad_link, args=(player, pipe, results), daemon=True).start()
    (ours, replayed), (theirs, _) = results.get(timeout=300), results.get(timeout=300)
    assert ours == theirs and len(set(ours)) == FRAMES and replayed > FRAMES / 4
