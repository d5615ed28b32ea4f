"""Bodies that live in the solver's arrays move as any others do."""

import numpy as np
import pytest

from carom import ExactSystem, Friction, HingeJoint, Mass, Polygon, Position, Restitution, Spin, Velocity
from carom.engine.ecs.state import state_of
from support import G, ball_at, crate_at, each_system, near, on_floor
from support.tables import check_tables


def rubble_and_chains(system, seed):
    """Bouncy crates, on to which a hung chain swings until it breaks, and a loose one falls."""
    world, _ = on_floor(system(), Friction(0.6))
    chance = np.random.default_rng(seed)
    for n in range(12):
        place = 22 * (n % 4) + chance.uniform(-1, 1), 12 + 26 * (n // 4)
        crate_at(world, place, (0, 0), Friction(0.6), Restitution(0.7), size=(18, 18))
    for height, is_hung in ((150, True), (200, False)):
        before = None
        for n in range(6):
            link = crate_at(world, (20 * n + 10, height), (0, 0), Mass(chance.uniform(1, 3)), size=(20, 4))
            if before or is_hung:
                world.spawn(HingeJoint(link, before, (20 * n, height), break_force=20 * G))
            before = link
    return world


@each_system
@pytest.mark.parametrize("seed", [0, 1, 57])  # In the last, a joint breaks while its link is being struck.
def test_a_world_whose_residents_are_evicted_in_every_frame_stays_the_same(system, seed):
    quiet, world, residents, breaks = rubble_and_chains(system, seed), rubble_and_chains(system, seed), 0, 0
    for frame in range(120):
        quiet.gravity = world.gravity = 5 * frame, -G
        world = world.copy()  # A copy starts without any.
        breaks += len(quiet.step(1 / 60).breaks)
        world.step(1 / 60)
        assert world.checksum() == quiet.checksum()
        residents = max(residents, np.count_nonzero(state_of(quiet).workspace.sim.residence))
    assert residents > 12 and breaks


def brackets(system):
    world, _ = on_floor(system(), Friction(0.6))
    outline = [(-12, -12), (12, -12), (12, -4), (-4, -4), (-4, 12), (-12, 12)]
    for n in range(24):
        world.spawn(Position(30 * (n % 4) + n // 4, 20 + 36 * (n // 4)), Spin(n % 5 - 2), Polygon(outline))
    return world


@each_system
def test_a_heap_of_concave_bodies_that_are_evicted_in_every_frame_stays_the_same(system):
    quiet, world, residents = brackets(system), brackets(system), 0
    for _ in range(120):
        world = world.copy()
        quiet.step(1 / 60)
        world.step(1 / 60)
        check_tables(quiet)
        assert world.checksum() == quiet.checksum()
        residents = max(residents, np.count_nonzero(state_of(quiet).workspace.sim.residence))
    assert residents > 12


def test_a_ball_that_is_thrown_off_another_keeps_to_one_parabola_and_becomes_exact():
    world, _ = on_floor(ExactSystem())
    ball_at(world, (0, 10))
    ball = ball_at(world, (0, 30))
    world.step(0.1)
    ball.set(Velocity(0, 600))
    heights = [(world.step(0.05), ball[Position].y)[1] for _ in range(12)]
    assert np.diff(heights, 2) == near(-G * 0.05**2, 1e-9)
    assert ball.is_exact
