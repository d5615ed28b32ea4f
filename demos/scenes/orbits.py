"""A star, a planet with a moon, and a comet, under the example of a force system. G is 1."""

import math

import numpy as np

from carom import Circle, Entity, Mass, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.examples.orbits import Attractor, attraction
from carom.demos.scene import Bounds, Lane, Scene

STAR, PLANET, SMALL = 60.0, 1.0, 1e-3
BOUNDS = Bounds(-7.5, 7.5, -6.2, 6.2)


def energy(world: World) -> float:
    """That of motion and attraction."""
    bodies = world.query(Attractor, Velocity)
    strength, pairs = bodies[Attractor].strength, bodies.pairs()
    binding = strength[pairs.a] * strength[pairs.b] / pairs.distance.clip(min=1e-9)
    return float(bodies.mass @ np.sum(bodies[Velocity] ** 2, axis=1) / 2 - binding.sum())


def build(system: System) -> list[Lane]:
    world = World(system)
    world.add_system(attraction)

    def body(mass: float, radius: float, x: float, speed: float) -> Entity:
        parts = Mass(mass), Attractor(mass), Circle(radius), Restitution(1)
        return world.spawn(Position(x, 0), Velocity(0, speed), *parts)

    circling = math.sqrt(STAR / 5.3)
    body(STAR, 0.4, -5.3 * PLANET / STAR, -circling * PLANET / STAR)
    body(PLANET, 0.14, 5.3, circling)
    body(SMALL, 0.06, 5.7, circling - math.sqrt(PLANET / 0.4))
    comet = body(SMALL, 0.09, -3.4, -0.65 * math.sqrt(STAR / 3.4))
    return [
        Lane(
            "Comet",
            palette.TEAL,
            world,
            comet,
            BOUNDS,
            ground=BOUNDS.bottom,
            throw_speed=20.0,
            energy=energy,
            inherited=(Attractor,),
        )
    ]


SCENE = Scene("orbits", "A force system of one's own: a star, a planet, a moon and a comet.", build, 20.0)
