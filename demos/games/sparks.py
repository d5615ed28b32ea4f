"""Bursts of sparks: entities without a shape or a sprite, which fall until they are out of sight."""

import numpy as np

from carom import Drag, Position, Velocity, World, component
from carom.arcade import Swarm
from carom.demos.palette import Color


@component
class Spark:
    pass


class Sparks:
    def __init__(self, world: World, *colors: Color) -> None:
        self._world, self._random = world, np.random.default_rng(0)
        self._sparks = world.query(Spark, Position)
        self.draw = Swarm(self._sparks, colors=colors, size=4).draw

    def burst(self, at: tuple[float, float], count: int, speed: float) -> None:
        self._sparks[self._sparks[Position][:, 1] < 0].despawn()
        velocities = self._random.normal((0, speed / 2), speed / 2, (count, 2))
        self._world.spawn_many({Velocity: velocities}, Position(*at), Drag(1), Spark())
