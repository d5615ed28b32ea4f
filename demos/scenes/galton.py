"""Beads that fall through rows of pegs and are counted by a sensor in each bin, in centimetres."""

import math
import random

import numpy as np
from numpy.typing import NDArray

from carom import (
    Box,
    Circle,
    Drag,
    Encounter,
    Entity,
    Layers,
    Position,
    Restitution,
    Sensor,
    System,
    Velocity,
    World,
    component,
)
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

GRAVITY = 400.0
ROWS, PITCH, RISE = 10, 4.0, 2.7
PEG, RADIUS = 0.57, 0.48
# A lively bounce scatters a bead, and thick air makes it forget its way before the next row.
RESTITUTION = 0.79
AIR = Drag(8)
BEADS_A_SECOND = 20
BIN_DEPTH = 22.0
LAST_ROW = BIN_DEPTH + RISE
SPOUT = LAST_ROW + ROWS * RISE
BOUNDS = Bounds(-(ROWS / 2 + 1) * PITCH, (ROWS / 2 + 1) * PITCH, -0.4, SPOUT + 1.5)
# Beads do not meet each other, so that each is a trial of its own.
_APART = Layers(member=2, mask=1)


@component
class Bin:
    count: int


@component
class Bead:
    """Marks the balls that are counted."""


@component
class Peg:
    """Marks the circles that stand still."""


class Spout:
    """Lets beads out at a steady rate, each a little off centre, and takes them back from the bins."""

    def __init__(self, world: World) -> None:
        self._random = random.Random(1)
        self._made = 0
        self.watched = self._make(world)

    def step(self, world: World, dt: float, /) -> None:
        while self._made <= world.time * BEADS_A_SECOND:
            self._make(world)

    def count(self, entry: Encounter) -> None:
        if entry.a[Position].y == SPOUT:  # It grazed two bins at once, and the first has sent it back.
            return
        entry.b.set(Bin(entry.b[Bin].count + 1))
        if entry.a == self.watched:
            entry.a.set(*self._start())
        else:
            entry.a.despawn()

    def _make(self, world: World) -> Entity:
        self._made += 1
        return world.spawn(*self._start(), Circle(RADIUS), Restitution(RESTITUTION), AIR, _APART, Bead())

    def _start(self) -> tuple[Position, Velocity]:
        return Position(self._random.uniform(-RADIUS, RADIUS), SPOUT), Velocity(0, 0)


def binomial() -> NDArray[np.float64]:
    """Each bin's share of the beads, if every row sends a bead left or right with equal chance."""
    return np.array([math.comb(ROWS, rights) / 2**ROWS for rights in range(ROWS + 1)])


def build(system: System) -> list[Lane]:
    world = World(system, gravity=(0, -GRAVITY))
    pegs = [
        ((place - row / 2) * PITCH, LAST_ROW + (ROWS - 1 - row) * RISE)
        for row in range(ROWS)
        for place in range(row + 1)
    ]
    world.spawn_many({Position: pegs}, Circle(PEG), Peg())
    mouths = [((place - ROWS / 2) * PITCH, BIN_DEPTH - RISE / 2) for place in range(ROWS + 1)]
    # The outer bins reach far out, to catch the beads that leave the pegs at the side.
    for place, (x, y) in enumerate(mouths):
        extra = 0 if 0 < place < ROWS else math.copysign(100 * PITCH, x)
        world.spawn(Position(x + extra / 2, y), Box(PITCH + abs(extra), RISE), Sensor(), Bin(0))
    spout = Spout(world)
    world.add_system(spout)
    world.on_enter(Bead, Bin, spout.count)
    return [Lane("Bead", palette.AMBER, world, spout.watched, BOUNDS)]


SCENE = Scene("galton", "Beads fall through pegs, and sensors count them into a bell curve.", build, 60.0)
