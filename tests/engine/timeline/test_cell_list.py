"""The cell list, against predictions that do without one."""

import numpy as np
import pytest

from carom import Box, Circle, Drag, Kinematic, Mass, Position, Restitution, Sensor, Spin, Velocity, World
from carom.engine.ecs.state import state_of
from support import ball_at, crate_at, each_rigid_system, each_system, near, play, room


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
def test_a_cell_list_goes_where_a_prediction_without_one_does(system, gravity, restitution):
    world, balls = swarm(system, gravity, restitution)
    play(world, 0.05)
    assert state_of(world).workspace.sim.cells.window["count"].item() > 50
    paths = [world.predict(balls[i], 0.5, others="moving") for i in (0, 77, 150)]
    play(world, 0.5)
    assert [path.at(0.5) for path in paths] == [near([*balls[i][Position]], 1e-9) for i in (0, 77, 150)]


@each_rigid_system
def test_no_two_of_a_cell_list_ever_overlap(system):
    world, balls = swarm(system, (0, -300), 1)
    for frame in range(90):
        world.step(1 / 60)
        if frame % 10 == 0:
            balls[frame].despawn()
            balls[frame + 1].apply_impulse((3000, 0))
        places, radii = balls[Position] @ [1, 1j], balls[Circle].radius
        gaps = abs(places[:, None] - places) - radii[:, None] - radii
        assert gaps[np.triu_indices(len(radii), 1)].min() > -0.03
