"""What a checksum sees, what it does not, and that it is the same wherever it is taken."""

import collections
import copy
import dataclasses
import enum
import io
import math
import os
import pickle
import random
import struct
import subprocess
import sys
import threading

import checksums
import numpy as np
import pytest
from checksums import FRAME, SCENES

from carom import Box, ExactSystem, Mass, Position, Velocity, WeldJoint, World, component


class Team(enum.Enum):
    RED, BLUE = 1, 2


@dataclasses.dataclass
class Order:
    teams: set[Team]
    cache: object = dataclasses.field(default=None, metadata={"saved": False})


@component
class Bag:
    things: Order | Team | object
    sprite: object = dataclasses.field(default=None, metadata={"saved": False})


class Room:
    def __init__(self, name):
        self.name, self.doors = name, set()


def holding(things, **more):
    world = World(ExactSystem())
    world.spawn(Bag(things, **more))
    return world


def loaded(world):
    world.save(file := io.BytesIO())
    return World.load(io.BytesIO(file.getvalue()), world.system, [Bag])


def twins_of(world):
    roomy = checksums.gas()
    roomy.step(0.1)
    roomy.restore(world)
    return [world.copy(), copy.deepcopy(world), pickle.loads(pickle.dumps(world)), loaded(world), roomy]


def output_of(*arguments, **variables):
    environment = {**os.environ, "PYTHONHASHSEED": "1", **variables}
    return subprocess.check_output([sys.executable, *arguments], env=environment, text=True)


def test_the_scenes_are_the_same_on_a_plainer_processor():
    features = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    usual = output_of(checksums.__file__)
    plain = output_of(
        checksums.__file__,
        GLIBC_TUNABLES="glibc.cpu.hwcaps=-FMA,-AVX2,-FMA4",
        CAROM_VECTOR_BITS="128",
        NPY_DISABLE_CPU_FEATURES=" ".join(features),
        PYTHONHASHSEED="2",
    )
    assert plain == usual == output_of(checksums.__file__, CAROM_VECTOR_BITS="256")
    assert len({line.split()[1] for line in usual.splitlines()}) == len(SCENES)


def test_sets_hash_alike_under_any_seed():
    program = (
        "from carom import *\n@component\nclass Tags:\n  names: object\n"
        "world = World(ExactSystem())\n"
        "world.spawn(Tags([{frozenset('abcdef'), frozenset('uvw'), 'x'}, dict.fromkeys(set('ghijkl'))]))\n"
        "print(world.checksum())"
    )
    assert output_of("-c", program) == output_of("-c", program, PYTHONHASHSEED="2")


@pytest.mark.parametrize("scene", SCENES)
def test_twins_agree_now_and_later(scene):
    world = scene()
    for frames in (0, 40):
        for _ in range(frames):
            world.step(FRAME)
        twins = twins_of(world)
        for _ in range(2):
            assert {twin.checksum() for twin in twins} == {world.checksum()}
            for each in (world, *twins):
                each.step(0.1)
                each.query(Velocity)[-1].set(Velocity(20, 30))


@pytest.mark.parametrize("scene", SCENES)
def test_looking_changes_no_checksum(scene):
    quiet, watched = scene(), scene()
    watched.on_hit(Velocity, Position, lambda hit: watched.checksum() if hit.speed > 500 else None)
    for frame in range(90):
        if frame % 30 == 29:
            for each in (quiet, watched):
                each.query(Velocity)[-1].set(Velocity(20, 30))
        watched.contacts()
        watched.raycast((0, 500), (10, -50))
        if frame % 10 in (0, 9):
            before = watched.checksum()
            watched.predict(watched.query(Velocity)[-1], 0.1, others="moving")
            assert watched.checksum() == before == quiet.checksum()
        quiet.step(FRAME)
        watched.step(FRAME)
    assert watched.checksum() == quiet.checksum()


def test_each_kind_of_write_shows():
    world = checksums.crates()
    world.step(1)
    crate, other = world.query(Box)[0], world.query(Box)[1]
    changes = [
        lambda: world.step(1e-9),
        lambda: setattr(world, "wind", (1e-20, 0)),
        lambda: setattr(world, "max_speed", 5e4),
        lambda: crate.set(Position(math.nextafter(crate[Position].x, 1e9), crate[Position].y)),
        lambda: crate.set(Box(40, 29)),
        lambda: crate.set(Mass(1)),
        lambda: crate.apply_force((0, 1)),
        lambda: crate.set(Bag(1)),
        lambda: world.spawn(WeldJoint(crate, other)),
        lambda: world.spawn().despawn(),
    ]
    seen = {world.checksum()}
    for change in changes:
        change()
        seen.add(world.checksum())
    assert len(seen) == len(changes) + 1


@pytest.mark.parametrize("scene", [checksums.heap, checksums.joints, checksums.given_springs])
def test_the_working_state_shows(scene):
    world = scene()
    world.step(1)
    world.save(file := io.BytesIO())
    afresh = World.load(io.BytesIO(file.getvalue()), world.system, trusted=False)
    assert checksums.motion_of(afresh) == checksums.motion_of(world)
    assert afresh.checksum() != world.checksum()


def test_different_values_differ_and_survive_a_copy():
    values = [
        None,
        0,
        0.0,
        False,
        "0",
        b"0",
        (),
        [],
        {},
        set(),
        [[]],
        [1, 2],
        [2, 1],
        [[1], 2],
        {1: 2},
        {2: 1},
    ]
    values += [Team.RED, Team.BLUE, Order({Team.RED}), Order(set()), np.zeros(2), np.zeros((2, 1)), 1j, 2j]
    values += [random.Random(1), random.Random(2), collections.deque([1]), collections.deque([2]), len, abs]
    worlds = [holding(value) for value in values]
    assert len({world.checksum() for world in worlds}) == len(values)
    assert [world.copy().checksum() for world in worlds] == [world.checksum() for world in worlds]


def test_nested_values_and_entities_survive_every_twin():
    world = World(ExactSystem())
    gone, kept, shared = world.spawn(), world.spawn(), [np.arange(3), np.float32(0.1)]
    kept.set(Bag({"a": [Order({*Team}, cache=5), {gone, kept}], "b": (shared, shared, math.nan)}, sprite=7))
    gone.despawn()
    assert {twin.checksum() for twin in twins_of(world)} == {world.checksum()}


def test_nans_are_one_and_unsaved_fields_do_not_count():
    (odd,) = struct.unpack("<d", struct.pack("<Q", 0xFFF8000000000123))
    one = holding([odd, np.array([odd]), Order(set(), cache=1)], sprite=threading.Lock())
    assert one.checksum() == holding([math.nan, np.array([math.nan]), Order(set())]).checksum()


def test_a_graph_with_cycles_is_hashed_by_its_contents():
    def maze(last):
        rooms = [Room(name) for name in [*"a" * 29, last]]
        for place, room in enumerate(rooms):
            room.doors.update(rooms[max(place - 3, 0) : place + 3])
        return holding(rooms[0])

    assert maze("y").checksum() == maze("y").copy().checksum() != maze("z").checksum()


def test_an_object_without_readable_contents_is_named():
    with pytest.raises(TypeError, match=r"cannot hash Bag\.things.*saved"):
        holding([threading.Lock()]).checksum()
