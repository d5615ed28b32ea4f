"""A contact law of one's own: Hertz's, for elastic spheres."""

import numpy as np

from carom import Circle, Layers, Position, Velocity, World, component

SOFT = Layers(member=0b10, mask=0b01)
"""The engine keeps such balls off the walls, and lets them sink into each other."""


@component
class Elastic:
    modulus: float  # Young's, over 1 - Poisson's ratio squared


def hertz(world: World, dt: float) -> None:
    balls = world.query(Elastic, Circle, Position, Velocity)
    radius, modulus, velocity = balls[Circle].radius, balls[Elastic].modulus, balls[Velocity]
    reach = radius + np.linalg.norm(velocity, axis=1) * dt / 2
    pairs = balls.pairs(within=2 * reach.max(initial=0))
    a, b = pairs.a, pairs.b
    offset = pairs.offset + (velocity[b] - velocity[a]) * dt / 2  # at the middle of the step
    distance = np.linalg.norm(offset, axis=1).clip(min=1e-9)
    depth = (radius[a] + radius[b] - distance).clip(min=0)
    stiffness = 4 / 3 / (1 / modulus[a] + 1 / modulus[b]) / np.sqrt(1 / radius[a] + 1 / radius[b])
    balls.apply_force(pairs.total(-offset * (stiffness * depth**1.5 / distance)[:, None]))
