"""The same throw of a ball of 1 kg through four kinds of air, in metres."""

from carom import Chain, Circle, Drag, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

GRAVITY = 9.81
RADIUS = 0.35
LAUNCH = Velocity(14, 15)
BOUNDS = Bounds(-6, 51, -0.7, 13.5)


def throw(
    system: System,
    label: str,
    note: str,
    color: palette.Color,
    drag: Drag,
    wind: tuple[float, float] = (0, 0),
) -> Lane:
    world = World(system, gravity=(0, -GRAVITY), wind=wind)
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Chain([(left, 500), (left, 0), (right, 0), (right, 500)]))
    ball = world.spawn(Position(0, RADIUS), LAUNCH, Circle(RADIUS), Restitution(0.45), drag)
    return Lane(label, color, world, ball, BOUNDS, note=note)


def build(system: System) -> list[Lane]:
    return [
        throw(system, "Vacuum", "no drag", palette.BLUE, Drag()),
        throw(system, "Still air", "Drag(0.4)", palette.TEAL, Drag(0.4)),
        throw(system, "Headwind", "Drag(0.4), wind (-12, 4) m/s", palette.AMBER, Drag(0.4), wind=(-12, 4)),
        throw(system, "Quadratic", "Drag(quadratic=0.045)", palette.ROSE, Drag(quadratic=0.045)),
    ]


SCENE = Scene("drag", "The same throw in a vacuum, in still air and against the wind.", build, 4.5)
