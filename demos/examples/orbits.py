"""A force system with a component of its own: bodies that attract each other."""

import numpy as np

from carom import Position, Velocity, World, component


@component
class Attractor:
    """Two of them pull on each other with the product of their strengths, over the distance squared."""

    strength: float


def attraction(world: World, dt: float) -> None:
    bodies = world.query(Attractor, Position, Velocity)
    strength, velocity, pairs = bodies[Attractor].strength, bodies[Velocity], bodies.pairs()
    # The force holds for the whole step, so take it at the middle. That keeps an orbit's energy.
    offset = pairs.offset + (velocity[pairs.b] - velocity[pairs.a]) * dt / 2
    distance = np.linalg.norm(offset, axis=1).clip(min=1e-9)
    pull = strength[pairs.a] * strength[pairs.b] / distance**2
    bodies.apply_force(pairs.total(offset * (pull / distance)[:, None]))
