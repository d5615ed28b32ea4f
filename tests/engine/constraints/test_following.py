"""The contacts that follow a flowing heap of polygons, against the separating axis test in numpy."""

import numpy as np
import pytest

from carom import Box, Circle, ExactSystem, Friction, Polygon, Position, Rotation, Spin, Velocity, World
from carom.engine.core.lanes import WIDTH
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.state import state_of
from support import G, near, play, room

OUTLINES = {
    "triangle": [10, -5 + 9j, -5 - 9j],
    "plank": [10 + 4j, -10 + 4j, -10 - 4j, 10 - 4j],
    "heptagon": 9 * np.exp(2j * np.pi * np.arange(7) / 7),
}


def widest_gap(ours, theirs):
    sides = np.roll(ours, -1) - ours
    return ((theirs - ours[:, None]) / (-1j * sides / abs(sides))[:, None]).real.min(axis=1).max()


def tilted_heap(outline, radius, seed=0):
    world, random = World(ExactSystem(), gravity=(0.6 * G, -G)), np.random.default_rng(seed)
    room(world, 400, 400, Friction(0.4))
    places = np.column_stack(np.divmod(np.arange(80), 10)) * 24.0 + 15
    shape = Polygon([(corner.real, corner.imag) for corner in outline], radius=radius)
    columns = {Position: places, Rotation: random.uniform(0, 6, 80)}
    return world, world.spawn_many(columns, Velocity(0, 0), Spin(0), shape, Friction(0.4))


def errors_of_gaps(outline, radius, seed):
    (world, bodies), errors = tilted_heap(outline, radius, seed), []
    for _ in range(8):
        play(world, 1 / 8, dt=1 / 16)
        sim = state_of(world).workspace.sim
        placed = (bodies[Position] @ [1, 1j])[:, None] + np.exp(1j * bodies[Rotation].angle)[
            :, None
        ] * outline
        corners = dict(zip((bodies.ids & SLOT_MASK).tolist(), placed, strict=True))
        for index in np.flatnonzero(sim.solver.places):
            a, b = (corners.get(sim.pairs[side][index]) for side in "ab")
            block, lane = divmod(sim.solver.places[index], WIDTH)
            contact = sim.solver.blocks[block]
            if b is not None and contact["impulse"][lane] + contact["second_impulse"][lane] > 0:
                gap = min(contact["separation"][lane], contact["second_separation"][lane])
                errors.append(abs(gap + 2 * radius - max(widest_gap(a, b), widest_gap(b, a))))
    return errors


@pytest.mark.parametrize("radius", [0, 1])
@pytest.mark.parametrize("outline", OUTLINES.values(), ids=OUTLINES)
def test_the_gaps_that_the_soft_step_goes_by_are_the_true_ones(outline, radius):
    errors = [
        error for seed in range(8) for error in errors_of_gaps(np.array(outline, complex), radius, seed)
    ]
    # A manifold is kept while its bodies move by an eighth of their size, which errs by the square of that.
    assert len(errors) > 1600 and np.percentile(errors, 90) < 5 / 64


@pytest.mark.parametrize("outline", OUTLINES.values(), ids=OUTLINES)
def test_a_colliders_swing_is_the_fastest_that_its_reach_changes(outline):
    world, _ = tilted_heap(np.array(outline, complex), 0)
    world.step(0)
    colliders = state_of(world).workspace.sim.colliders
    angles = np.linspace(0, 2 * np.pi, 100_000)
    reach = (np.exp(1j * angles)[:, None] * outline).real.max(axis=1)
    assert colliders["swing"][colliders["moves"]] == pytest.approx(
        abs(np.gradient(reach, angles)).max(), rel=1e-3
    )


@pytest.mark.parametrize("shape", [Circle(8), Box(14, 14)], ids=["balls", "crates"])
def test_a_heap_slides_over_the_seams_of_tiles_as_over_one_floor(shape):
    world = World(ExactSystem(), gravity=(0, -G))
    world.spawn_many({Position: [(32 * column, -16) for column in range(-2, 30)]}, Box(32, 32), Friction(0))
    half = 8 if isinstance(shape, Circle) else 7
    places = [(0, half), (0, 3 * half)]
    stack = world.spawn_many({Position: places}, Velocity(300, 0), Spin(0), shape, Friction(0))
    play(world, 2)
    assert stack[Position] == near(np.add(places, (600, 0)), 0.01)


def test_reading_a_heap_in_every_frame_changes_nothing():
    worlds = [tilted_heap(np.array(OUTLINES["plank"]), 0)[0] for _ in range(2)]
    for frame in range(60):
        for world in worlds:
            world.gravity = 10 * frame, -G
            next(iter(world.query(Velocity))).apply_impulse((5, 0))
            world.step(1 / 60)
        worlds[1].contacts()
    assert worlds[0].checksum() == worlds[1].checksum()
