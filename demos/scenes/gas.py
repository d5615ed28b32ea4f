"""Elastic discs in a box, all at one speed to begin with, in metres."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from carom import Chain, Circle, Position, Query, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

Floats = NDArray[np.float64]

ACROSS, DOWN = 20, 15
RADIUS = 0.075
SPEED = 1.5
BOUNDS = Bounds(0, 10, 0, 8)
EDGES = np.linspace(0, 3 * SPEED, 21)
"""Of the histogram's bins."""
_COUNTS_A_SECOND = 20
_COUNTS_AVERAGED = 40
_COUNTS_KEPT = 1200


class Census:
    """Measures the gas at a steady rate."""

    def __init__(self, discs: Query) -> None:
        self._discs = discs
        self._histograms: deque[Floats] = deque(maxlen=_COUNTS_AVERAGED)
        self._counts = 0
        self.energies: deque[tuple[float, float]] = deque(maxlen=_COUNTS_KEPT)
        """Times, and the mean energy of a disc."""
        self._count(0.0)

    @property
    def density(self) -> Floats:
        """The share of the discs in each bin, over its width, averaged over the last two seconds."""
        mean: Floats = np.mean(self._histograms, axis=0)
        return mean

    def step(self, world: World, dt: float, /) -> None:
        if world.time * _COUNTS_A_SECOND >= self._counts:
            self._count(world.time)

    def _count(self, time: float) -> None:
        speeds = np.hypot(*self._discs[Velocity].T)
        self._histograms.append(np.histogram(speeds, EDGES)[0] / len(speeds) / np.diff(EDGES))
        self.energies.append((time, float(np.mean(speeds**2) / 2)))
        self._counts += 1


@dataclass(frozen=True, kw_only=True)
class Gas(Lane):
    census: Census


def maxwell(speeds: Floats, energy: float) -> Floats:
    """The density of speeds in two dimensions, for discs of mass 1 with this mean energy, which is kT."""
    return speeds / energy * np.exp(-(speeds**2) / (2 * energy))


def build(system: System) -> list[Lane]:
    world = World(system)
    left, right, bottom, top = BOUNDS
    world.spawn(Chain([(left, bottom), (right, bottom), (right, top), (left, top)], loop=True))
    places = [
        ((column + 0.5) * right / ACROSS, (row + 0.5) * top / DOWN)
        for row in range(DOWN)
        for column in range(ACROSS)
    ]
    angles = np.random.default_rng(1).uniform(0, math.tau, len(places))
    velocities = SPEED * np.column_stack([np.cos(angles), np.sin(angles)])
    discs = world.spawn_many({Position: places, Velocity: velocities}, Circle(RADIUS), Restitution(1))
    census = Census(world.query(Velocity))
    world.add_system(census, after=True)
    watched = discs[len(discs) // 2]
    return [Gas("Disc", palette.TEXT, world, watched, BOUNDS, crowd=discs, throw_speed=30.0, census=census)]


SCENE = Scene("gas", "Elastic discs start at one speed, and settle into Maxwell's distribution.", build, 20.0)
