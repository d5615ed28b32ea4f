"""Too many pairs near each other are refused, under every system, and the world goes on."""

import tracemalloc

import numpy as np
import pytest

from carom import (
    Box,
    Circle,
    ExactSystem,
    HingeJoint,
    Layers,
    Position,
    PymunkSystem,
    Sensor,
    Velocity,
    World,
)
from carom.engine.ecs.state import state_of
from carom.engine.scene import crowding
from carom.engine.stepping import allocate, runner
from carom.engine.timeline.tolerances import CELLS_ROOM
from support import SYSTEMS, ball_at, crate_at, near, room

every_system = pytest.mark.parametrize("system", [*SYSTEMS.values(), PymunkSystem])


@every_system
@pytest.mark.parametrize("shape", [Circle(5), Box(10, 10)])
def test_a_crowd_on_one_spot_is_refused_within_2_gb_and_can_be_thinned(system, shape):
    world = World(system())
    ball = ball_at(world, (500, 0), (1, 0))
    world.spawn(Position(0, 0), Velocity(0, 0), shape)
    world.step(0.5)
    crowd = world.spawn_many({Position: np.zeros((20_000, 2))}, Velocity(0, 0), shape)
    tracemalloc.start()
    try:
        for _ in range(2):
            with pytest.raises(RuntimeError, match="over 1000000 pairs"):
                world.step(0.5)
        assert tracemalloc.get_traced_memory()[1] < 2 << 30
    finally:
        tracemalloc.stop()
    assert world.time == 0.5
    crowd.despawn()
    world.step(0.5)
    assert tuple(ball[Position]) == near((501, 0), 1e-9)


@every_system
def test_a_crowd_that_gathers_during_a_step_is_refused_at_that_instant(system, monkeypatch):
    monkeypatch.setattr(crowding, "MAX_NEAR_PAIRS", 2000)
    world, angles = World(system()), np.linspace(0, 2 * np.pi, 100, endpoint=False)
    ring = 500 * np.column_stack([np.cos(angles), np.sin(angles)])
    crowd = world.spawn_many({Position: ring, Velocity: -ring}, Circle(5), Sensor())
    ball = ball_at(world, (900, 0), (1, 0))
    with pytest.raises(RuntimeError, match="over 2000 pairs"):
        world.step(2)
    assert 0.5 < world.time < 1 and ball[Position].x == near(900 + world.time, 1e-9)
    crowd.despawn()
    world.step(2 - world.time)
    assert ball[Position].x == near(902, 1e-9)


@every_system
def test_a_dense_lattice_of_any_size_and_sparks_that_meet_nothing_are_not_refused(system, monkeypatch):
    monkeypatch.setattr(crowding, "MAX_NEAR_PAIRS", 1000)
    world = World(system())
    places = [(10 * i + 5 * (j % 2), 8.67 * j) for i in range(50) for j in range(50)]
    world.spawn_many({Position: places}, Velocity(0, 0), Circle(5))
    world.spawn_many({Position: [(-99, 0)] * 300}, Velocity(0, 0), Circle(5), Layers(member=1, mask=0))
    world.step(0.02)
    assert world.time == 0.02


def test_the_cell_list_takes_few_of_a_crowd_as_each_member_looks_at_all_others():
    world = World(ExactSystem())
    world.spawn_many({Position: np.zeros((500, 2))}, Velocity(1, 0), Circle(5))
    world.step(0)
    assert 0 < state_of(world).workspace.sim.cells.window["count"].item() <= CELLS_ROOM


def test_a_tick_that_has_to_ask_for_the_rows_of_its_islands_gives_the_same(monkeypatch):
    def tangle():
        world = World(ExactSystem(), gravity=(0, -900))
        room(world, 130, 900)
        for n in range(30):
            ends = [crate_at(world, (x + n % 3, 5 + 6 * n), size=(40, 4)) for x in (45, 85)]
            world.spawn(HingeJoint(*ends, (65 + n % 3, 5 + 6 * n)))
        world.step(1)
        return world.checksum(), state_of(world).workspace.sim

    roomy, _ = tangle()
    monkeypatch.setattr(allocate, "_MANY_PAIRS", 0)
    monkeypatch.setattr(runner, "room_for_pairs", lambda pairs, *_: pairs + 1)
    tight, sim = tangle()
    assert tight == roomy
    assert len(sim.island.rows) > 3 * len(sim.pairs) + 7 * len(sim.joints) + 2 * len(sim.island.members)
