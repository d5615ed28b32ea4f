"""The drop of `bounce` under the simplest whole system, and under one that does not step back."""

from dataclasses import replace

import numpy as np

from carom import Circle, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.examples.floor import FloorSystem
from carom.demos.scene import Lane, Scene
from carom.demos.scenes import bounce

FRAME = 1 / 60


class Sticky:
    """Turns round whatever is below the floor. A rebound that does not get clear is turned round again."""

    def step(self, world: World, dt: float) -> None:
        balls = world.query(Position, Velocity, Circle, Restitution)
        velocity = balls[Velocity] + np.multiply(world.gravity, dt)
        position = balls[Position] + velocity * dt
        below = position[:, 1] < balls[Circle].radius
        velocity[below, 1] *= -balls[Restitution].value[below]
        balls.set(Position, position)
        balls.set(Velocity, velocity)


def build(system: System) -> list[Lane]:
    pinned = [
        bounce.drop(FloorSystem(), "Steps back", palette.LIME, pinned=True),
        bounce.drop(Sticky(), "Does not step back", palette.RED, pinned=True),
    ]
    lanes = [replace(lane, frame=FRAME) for lane in pinned]
    return [*lanes, bounce.drop(system, "Your choice", palette.TEXT, pinned=False)]


SCENE = Scene(
    "floor", "A whole system of one's own: Euler and a floor, where a ball must not stick.", build, 7.0
)
