"""One drop under every system, in metres, and the closed form that they are measured against."""

import math

from carom import Chain, Circle, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene
from carom.demos.systems import SYSTEMS

GRAVITY = 9.81
DROP = 2.0
RADIUS = 0.12
RESTITUTION = 0.8
BOUNDS = Bounds(-1.05, 1.05, -0.12, 2.4)


def true_height(time: float) -> float:
    """The height of the ball's centre.

    The fall takes t1 = sqrt(2 DROP / g). Hop n leaves the floor at e^n g t1 and lasts 2 e^n t1, so
    from its start all the hops to come last 2 t1 e^n / (1 - e). That gives n from the time left.
    """
    e, fall = RESTITUTION, math.sqrt(2 * DROP / GRAVITY)
    if time <= fall:
        return RADIUS + DROP - GRAVITY * time**2 / 2
    left = fall * (1 + e) / (1 - e) - time
    if left <= 0:
        return RADIUS
    hop = 2 * fall * e ** math.floor(math.log(left * (1 - e) / (2 * fall), e))
    aloft = hop / (1 - e) - left
    return RADIUS + GRAVITY * aloft * (hop - aloft) / 2


def drop(system: System, label: str, color: palette.Color, *, pinned: bool) -> Lane:
    world = World(system, gravity=(0, -GRAVITY))
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Chain([(left, 50), (left, 0), (right, 0), (right, 50)]))
    ball = world.spawn(Position(0, RADIUS + DROP), Velocity(0, 0), Circle(RADIUS), Restitution(RESTITUTION))
    return Lane(label, color, world, ball, BOUNDS, pinned=pinned, true_height=true_height)


def build(system: System) -> list[Lane]:
    """A lane for each built-in system, and one more for `system`."""
    lanes = [drop(choice.make(), choice.label, choice.color, pinned=True) for choice in SYSTEMS.values()]
    return [*lanes, drop(system, "Your choice", palette.TEXT, pinned=False)]


SCENE = Scene("bounce", "One drop under all four systems, each measured against the closed form.", build, 7.0)
