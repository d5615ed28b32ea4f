"""The soak script, and the scenes in which it once found a fault."""

import os
import time

import pytest
import soak

from carom import (
    Box,
    Capsule,
    ContactSpring,
    Kinematic,
    MaxSpeed,
    Position,
    Restitution,
    Spin,
    SpringContactSystem,
    Velocity,
    WeldJoint,
    World,
)
from support import each_system, near, on_floor, play


@each_system
def test_a_kinematic_body_runs_through_one_that_is_welded_in_place(system):
    world = World(system())
    post = world.spawn(Position(0, 0), Box(20, 30), Spin(0))
    arm = world.spawn(Position(7, 40), Box(10, 30), Spin(0))
    world.spawn(WeldJoint(post, None))
    world.spawn(WeldJoint(arm, post))
    world.spawn(Position(-50, -3), Box(40, 17), Velocity(900, 70), Spin(1), Kinematic())
    play(world, 1)
    assert (*post[Position], *arm[Position], *arm[Velocity]) == near((0, 0, 7, 40, 0, 0), 0.01)


@pytest.mark.parametrize("length", [10, 23, 60])
def test_a_capsule_on_a_weak_spring_does_not_sink_through_a_thin_floor(length):
    world, _ = on_floor(SpringContactSystem(), ContactSpring(100, 0))
    capsule = world.spawn(Position(0, 20), Velocity(0, -600), Capsule((-length / 2, 0), (length / 2, 0), 10))
    assert min((world.step(0.001), capsule[Position].y)[1] for _ in range(100)) > 0


@pytest.mark.parametrize(
    ("system", "seed"),
    [
        pytest.param("exact", 63, id="a search along a path of no length"),
        pytest.param("exact", 17, id="a rebound between a kinematic body and a wall"),
        pytest.param("exact", 1343, id="the forces of a wedge handed to the soft step"),
        pytest.param("exact", 2489, id="a crate crushed into a corner of tiles"),
        pytest.param("exact", 2598, id="a capsule crushed against a thin wall"),
        pytest.param("exact", 3464, id="contradicting rows in a crush"),
        pytest.param("exact", 4365, id="contradicting rows among welds"),
        pytest.param("exact", 20057, id="a capped ball that cannot outrun a turning body"),
        pytest.param("euler", 6661, id="an elastic ball crushed in a corner"),
        pytest.param("euler", 7539, id="rebounds that cannot part a hinged body from a kinematic one"),
        pytest.param("euler", 9329, id="an impact through a joint to a body that is buried"),
        pytest.param("spring", 74, id="a spring without a point to act at"),
        pytest.param("spring", 190, id="a sunken ball between a wall and a kinematic body"),
        pytest.param("spring", 228, id="a corner sunk beside a seam"),
        pytest.param("spring", 1865, id="a rebound through joints that cancel"),
        pytest.param("spring", 2180, id="a rebound of a wedged body on a joint"),
        pytest.param("spring", 2690, id="a rebound through a weld and two hinges"),
        pytest.param("spring", 242, id="springs that stiffen without end"),
        *(pytest.param(each, 1378, id=f"dynamic ground hidden at a seam, {each}") for each in soak.SYSTEMS),
        *(pytest.param(each, 2781, id=f"whirling joints at a wall, {each}") for each in soak.SYSTEMS),
        *(pytest.param(each, 1187, id=f"a blow on a cushioned hull, {each}") for each in soak.SYSTEMS),
    ],
)
def test_a_scene_that_once_failed(system, seed):
    assert soak.fault_in(system, seed) is None


@pytest.mark.parametrize("system", soak.SYSTEMS)
def test_a_short_soak(system):
    assert [seed for seed in range(30) if soak.fault_in(system, seed)] == []


def test_the_script_reports_each_kind_of_fault_and_goes_on(monkeypatch):
    def spoil(scene):
        way = ways.pop(scene.seed, lambda scene: None)
        way(scene)

    ways = {
        1: lambda scene: os._exit(1),
        2: lambda scene: time.sleep(60),
        3: lambda scene: scene.bodies[0].set(Position(-1e5, 0)),
        4: lambda scene: scene.world.step(-1),
    }
    assert soak.fault_in("exact", 0) is None  # The workers are forked with the kernels loaded.
    monkeypatch.setattr(soak.RandomScene, "disturb", spoil)
    monkeypatch.setattr(soak, "PATIENCE", 2)
    monkeypatch.setattr(soak, "multiprocessing", soak.multiprocessing.get_context("fork"))
    faults = [fault and fault.split()[0] for _, fault in soak.outcomes("exact", range(6), 1.0)]
    assert faults == [None, "crash", "hang", "escape", "ValueError:", None]


@each_system
def test_a_capped_crate_that_a_faster_wall_drives_is_struck_a_few_times_a_tick(system):
    world = World(system())
    world.spawn(Position(-20, 0), Box(20, 60), Velocity(400, 0), Kinematic())
    world.spawn(Position(1, 0), Box(20, 20), Velocity(0, 0), Restitution(1), MaxSpeed(300))
    assert 0 < len(world.step(0.05).hits) < 0.05 * 240 * 20
