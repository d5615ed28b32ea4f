"""Scenes and readings that many tests share."""

import math

import numpy as np
import pytest

from carom import (
    Box,
    Chain,
    Circle,
    EulerSystem,
    ExactSystem,
    Position,
    PymunkSystem,
    Rotation,
    Segment,
    Spin,
    SpringContactSystem,
    Velocity,
    World,
)

SYSTEMS = {"euler": EulerSystem, "exact": ExactSystem, "spring": SpringContactSystem}
each_system = pytest.mark.parametrize("system", SYSTEMS.values(), ids=SYSTEMS)
each_system_and_pymunk = pytest.mark.parametrize(
    "system", [*SYSTEMS.values(), PymunkSystem], ids=[*SYSTEMS, "pymunk"]
)
each_rigid_system = pytest.mark.parametrize("system", [EulerSystem, ExactSystem], ids=["euler", "exact"])

G = 1000.0


class Still:
    """A system that moves nothing."""

    def step(self, world, dt):
        pass


def on_floor(system, *material, gravity=(0, -G)):
    """A world with a long floor along y = 0, and that floor."""
    world = World(system, gravity=gravity)
    return world, world.spawn(Segment((-1e4, 0), (1e4, 0)), *material)


def room(world, width, height, *material):
    return world.spawn(Chain([(0, 0), (width, 0), (width, height), (0, height)], loop=True), *material)


def ball_at(world, position, velocity=(0, 0), *more, radius=10):
    return world.spawn(Position(*position), Velocity(*velocity), Circle(radius), *more)


def play(world, seconds, kind="hits", dt=1 / 60):
    """Step for some seconds, and return all events of one kind."""
    return [event for _ in range(round(seconds / dt)) for event in getattr(world.step(dt), kind)]


def motion(*entities):
    return [(*entity[Position], *entity[Velocity]) for entity in entities]


def load_on(world, entity):
    return sum(contact.force for contact in world.contacts(entity))


def near(value, tolerance):
    return pytest.approx(value, abs=tolerance, rel=0)


def by_system(system, **values):
    """The value that is given under the name of this system class."""
    return values[next(name for name, kind in SYSTEMS.items() if kind is system)]


def kinetic_energy(bodies):
    return (
        sum(
            body.mass * math.hypot(*body[Velocity]) ** 2 + body.moment * body[Spin].rate ** 2
            for body in bodies
        )
        / 2
    )


def energy(world, balls):
    """Kinetic energy, that of the spin of uniform discs included, and potential energy from the origin."""
    total = 0.0
    for ball in balls:
        velocity, position = np.array([*ball[Velocity]]), np.array([*ball[Position]])
        rim = ball[Circle].radius * ball[Spin].rate if Spin in ball else 0.0
        total += ball.mass * (velocity @ velocity / 2 + rim**2 / 4 - position @ world.gravity)
    return total


def crate_at(world, position, velocity=(0, 0), *more, size=(32, 32), angle=0.0, spin=0.0):
    parts = Position(*position), Rotation(angle), Velocity(*velocity), Spin(spin), Box(*size)
    return world.spawn(*parts, *more)
