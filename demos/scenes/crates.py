"""A ball shot into a tower of boxes, planks, a capsule and a concave piece, in metres."""

from collections import Counter, deque
from dataclasses import dataclass

from carom import (
    Box,
    Capsule,
    Chain,
    Circle,
    Drag,
    Entity,
    Friction,
    Mass,
    Polygon,
    Position,
    Query,
    Restitution,
    Rotation,
    Spin,
    System,
    Velocity,
    World,
)
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene

GRAVITY = 9.81
BOUNDS = Bounds(0.0, 14.0, -0.15, 5.1)
RADIUS, MASS = 0.22, 45.0
START = 1.2, 0.6 + RADIUS
SHOT_TIME, SHOT = 1.5, (9.0, 4.6)
"""By then the tower has had time to fall asleep."""
STATES = "asleep", "exact", "stepped"
TOWER_X, STACK_X = 7.6, 3.2
CRATE = 0.5
_DENSITY = 30.0
"""In kilograms a square metre."""
_POST, _PLANK = (0.2, 0.9), 0.14
_ARCH = (-0.5, -0.4), (-0.25, -0.4), (0, -0.1), (0.25, -0.4), (0.5, -0.4), (0.3, 0.2), (-0.3, 0.2)
_SECONDS = 9.0
_RECORDS_A_SECOND = 30


def state_of(body: Entity) -> str:
    """How its system treats a body now."""
    return "asleep" if body.is_asleep else "exact" if body.is_exact else "stepped"


class Census:
    """Counts the bodies in each state, at a steady rate."""

    def __init__(self, bodies: Query) -> None:
        self._bodies = bodies
        self._records = 0
        self.counts: deque[tuple[float, ...]] = deque(maxlen=round(_SECONDS * _RECORDS_A_SECOND) + 1)
        """Each is a time, and then a count for each of STATES."""

    def step(self, world: World, dt: float, /) -> None:
        if world.time * _RECORDS_A_SECOND >= self._records:
            found = Counter(map(state_of, self._bodies))
            self.counts.append((world.time, *(found[state] for state in STATES)))
            self._records += 1


@dataclass(frozen=True, kw_only=True)
class Yard(Lane):
    bodies: Query
    census: Census

    def headline(self) -> tuple[str, str]:
        return "Asleep", f"{self.census.counts[-1][1]} of {len(self.bodies)}"


def build(system: System) -> list[Lane]:
    world = World(system, gravity=(0, -GRAVITY))
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Box(right - left + 2, 1), Position((left + right) / 2, -0.5))
    for x in (left, right):
        world.spawn(Chain([(x, 0), (x, 50)]))
    world.spawn(Box(0.7, START[1] - RADIUS), Position(START[0], (START[1] - RADIUS) / 2))
    ball = world.spawn(
        Position(*START), Rotation(0), Spin(0), Circle(RADIUS), Mass(MASS), Restitution(0.3), Friction(0.8)
    )
    ball.set(Drag(angular=2))  # It stands in for rolling resistance, which Pymunk lacks.
    _build_tower(world)
    _build_pyramid(world, STACK_X, 2)
    _build_pyramid(world, 11.4, 3)

    def fire(world: World, dt: float) -> None:
        if world.time + dt / 2 >= SHOT_TIME:
            ball.set(Velocity(*SHOT))
            world.remove_system(fire)

    bodies = world.query(Velocity)
    census = Census(bodies)
    census.step(world, 0)
    world.add_system(fire)
    world.add_system(census, after=True)
    return [Yard("Ball", palette.TEXT, world, ball, BOUNDS, bodies=bodies, census=census)]


def _build_tower(world: World) -> None:
    """Storeys of posts under a plank, each with something inside, and an arch on top."""
    storey = _POST[1] + _PLANK
    for level, posts in enumerate([(-1.2, 0, 1.2), (-1.0, 1.0), (-0.7, 0.7)]):
        for x in posts:
            _add_box(world, TOWER_X + x, level * storey, *_POST)
        _add_box(world, TOWER_X, level * storey + _POST[1], 2 * posts[-1] + 0.6, _PLANK)
    for x in (-0.6, 0.6):
        _add_box(world, TOWER_X + x, 0, CRATE, CRATE)
    _add(world, Capsule((-0.4, 0), (0.4, 0), 0.2), TOWER_X, storey + 0.2, 0.45)
    _add_box(world, TOWER_X, 2 * storey, CRATE, CRATE)
    _add(world, Polygon(_ARCH), TOWER_X, 3 * storey + 0.4, 0.4)
    _add_box(world, TOWER_X, 3 * storey + 0.6, 0.36, 0.36)


def _build_pyramid(world: World, x: float, rows: int) -> None:
    for row in range(rows):
        for place in range(rows - row):
            across = (place - (rows - row - 1) / 2) * 1.08 * CRATE
            _add_box(world, x + across, row * CRATE, CRATE, CRATE)


def _add_box(world: World, x: float, base: float, width: float, height: float) -> None:
    _add(world, Box(width, height), x, base + height / 2, width * height)


def _add(world: World, shape: object, x: float, y: float, area: float) -> None:
    world.spawn(shape, Position(x, y), Rotation(0), Spin(0), Mass(_DENSITY * area), Friction(0.7))


SCENE = Scene("crates", "A ball topples a sleeping tower. Drag anything with the mouse.", build, _SECONDS)
