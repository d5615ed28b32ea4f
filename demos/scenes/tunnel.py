"""A ball that falls on a thin floor at three frame rates, in pixels."""

from carom import Chain, Circle, EulerSystem, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

RATES = (120, 40, 10)
GRAVITY = 980.0
HEIGHT = 390.0
RADIUS = 10.0
BOUNDS = Bounds(-52, 52, -90, 420)


def fall(system: System, rate: int, label: str, color: palette.Color, *, pinned: bool) -> Lane:
    world = World(system, gravity=(0, -GRAVITY))
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Chain([(left, 5000), (left, 0), (right, 0), (right, 5000)]))
    ball = world.spawn(Position(0, HEIGHT), Velocity(0, 0), Circle(RADIUS), Restitution(0.8))
    return Lane(label, color, world, ball, BOUNDS, note=f"{rate} fps", frame=1 / rate, pinned=pinned)


def build(system: System) -> list[Lane]:
    """A lane at each rate for unprotected Euler, for protected Euler, and for `system`."""
    # With so long a max_step, Euler takes each frame in one step.
    groups = [
        (EulerSystem(max_step=1, continuous=False), "Unprotected Euler", palette.RED, True),
        (EulerSystem(max_step=1), "Protected Euler", palette.AMBER, True),
        (system, "Your choice", palette.TEAL, False),
    ]
    return [
        fall(mover, rate, label, color, pinned=pinned)
        for mover, label, color, pinned in groups
        for rate in RATES
    ]


SCENE = Scene("tunnel", "At a low frame rate a ball skips a thin floor, unless its way is swept.", build, 4.0)
