"""A ball that leaves a bench and bounces down the stairs, in screen pixels with y pointing down."""

from carom import Box, Chain, Circle, Polygon, Position, Restitution, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

GRAVITY = 980.0
RADIUS = 11.0
SEAT, LANDING = 70.0, 150.0
STEPS, FIRST_EDGE, TREAD, RISE = 8, 285.0, 72.0, 48.0
FLOOR = LANDING + STEPS * RISE
BOUNDS = Bounds(0, 900, FLOOR + 36, -54)


def staircase() -> Polygon:
    """The landing, the steps and the floor, as one concave outline."""
    edges = [(FIRST_EDGE + step * TREAD, LANDING + step * RISE) for step in range(STEPS)]
    corners = [corner for x, y in edges for corner in ((x, y), (x, y + RISE))]
    left, right, bottom, _ = BOUNDS
    return Polygon([(left, LANDING), *corners, (right, FLOOR), (right, bottom), (left, bottom)])


def build(system: System) -> list[Lane]:
    world = World(system, gravity=(0, GRAVITY))
    world.spawn(staircase())
    world.spawn(Position(125, SEAT + 6), Box(170, 12))
    for x in (62, 188):
        world.spawn(Position(x, (SEAT + 12 + LANDING) / 2), Box(12, LANDING - SEAT - 12))
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Chain([(left, LANDING), (left, -5000), (right, -5000), (right, FLOOR)]))
    ball = world.spawn(Position(60, SEAT - RADIUS), Velocity(100, 0), Circle(RADIUS), Restitution(0.68))
    return [Lane("Ball", palette.AMBER, world, ball, BOUNDS, ground=FLOOR)]


SCENE = Scene(
    "stairs", "Off a bench and down a flight of stairs, in screen pixels with y pointing down.", build, 10.0
)
