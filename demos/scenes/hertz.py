"""Pairs of soft balls of 1 kg that meet head on at three speeds, under the example of a contact law."""

from dataclasses import dataclass

import numpy as np

from carom import Chain, Circle, Position, Query, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.examples.hertz import SOFT, Elastic, hertz
from carom.demos.scene import Bounds, Lane, Scene

RADIUS = 0.5
MODULUS = 1000.0
TOUCH = 0.6
"""The time at which every pair first meets."""
BOUNDS = Bounds(-4, 4, 0, 2)
# Two equal spheres push with this times the depth to the power of 3/2.
_STIFFNESS = 4 / 3 * MODULUS / 2 * (RADIUS / 2) ** 0.5


@dataclass(frozen=True, kw_only=True)
class Meeting(Lane):
    balls: Query
    closing: float
    """The speed at which the two approach."""

    @property
    def deepest(self) -> float:
        """Where the energy of the reduced mass, which is 1/2, has all become 2/5 k depth^(5/2)."""
        return float((5 / 8 * self.closing**2 / _STIFFNESS) ** 0.4)


def energy(world: World) -> float:
    """That of motion, and what the dents hold."""
    balls = world.query(Elastic, Velocity)
    depths = 2 * RADIUS - balls.pairs(within=2 * RADIUS).distance
    return float(np.sum(balls[Velocity] ** 2) / 2 + 0.4 * _STIFFNESS * np.sum(depths**2.5))


def meeting(system: System, closing: float, color: palette.Color) -> Lane:
    world, (left, right, bottom, top) = World(system), BOUNDS
    world.add_system(hertz)
    world.spawn(Chain([(left, bottom), (right, bottom), (right, top), (left, top)], loop=True))
    x, y = RADIUS + TOUCH * closing / 2, top / 2
    columns = {Position: [(-x, y), (x, y)], Velocity: [(closing / 2, 0), (-closing / 2, 0)]}
    balls = world.spawn_many(columns, Circle(RADIUS), Elastic(MODULUS), Restitution(1), SOFT)
    return Meeting(
        f"{closing:g} m/s",
        color,
        world,
        balls[0],
        BOUNDS,
        throw_speed=6.0,
        energy=energy,
        inherited=(Elastic,),
        balls=balls,
        closing=closing,
    )


def build(system: System) -> list[Lane]:
    return [meeting(system, *row) for row in ((1, palette.BLUE), (3, palette.TEAL), (9, palette.AMBER))]


SCENE = Scene("hertz", "A contact law of one's own: under Hertz's, a harder blow is over sooner.", build, 4.0)
