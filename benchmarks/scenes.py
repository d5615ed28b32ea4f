"""The worlds that the benchmarks time, in pixels and seconds."""

import math

import numpy as np

from carom import Box, Chain, Circle, Position, Query, Restitution, System, Velocity, World


def gas(system: System, count: int) -> tuple[World, Query]:
    """Elastic balls of radius 4 at 200 px/s, covering a fifth of a closed box, without gravity."""
    world = World(system)
    side, columns = math.sqrt(count * math.pi * 16 / 0.2), math.ceil(math.sqrt(count))
    world.spawn(Chain([(0, 0), (side, 0), (side, side), (0, side)], loop=True))
    places = (np.column_stack(np.divmod(np.arange(count), columns)) + 0.5) * side / columns
    angles = np.random.default_rng(0).uniform(0, 2 * math.pi, count)
    velocities = 200 * np.column_stack([np.cos(angles), np.sin(angles)])
    return world, world.spawn_many({Position: places, Velocity: velocities}, Circle(4), Restitution(1))


def level(system: System) -> tuple[World, Query]:
    """10,000 tiles of 32 px in 20 floors, 320 px apart, with 1,000 elastic balls between them."""
    world = World(system, gravity=(0, -900))
    tiles = [(32 * column, 320 * floor - 16) for floor in range(20) for column in range(500)]
    world.spawn_many({Position: tiles}, Box(32, 32))
    places = [(300 * column + 450, 320 * floor + 200) for floor in range(20) for column in range(50)]
    return world, world.spawn_many({Position: places}, Velocity(0, 0), Circle(8), Restitution(1))
