"""Newton's cradle without strings: touching balls on a level rail between two buffers, in metres."""

from collections import deque
from dataclasses import dataclass

from carom import Chain, Circle, Position, Query, Restitution, Segment, System, Velocity, World
from carom.demos import palette
from carom.demos.scene import Bounds, Lane, Scene, Setting

GRAVITY = 9.81
BALLS = 7
# Sums of a power of two are exact, so that the balls touch with neither gap nor overlap.
RADIUS = 1 / 16
SPEED = 1.0
RUN_UP = 0.5
STRIKERS = Setting(2, 1, BALLS - 1, "", whole=True)
BOUNDS = Bounds(-1.125, 1.125, -0.03, 0.4)
_SECONDS = 8.0
_RECORDS_A_SECOND = 60


class Recorder:
    """Notes where along the rail each ball is, at a steady rate."""

    def __init__(self, balls: Query) -> None:
        self._balls = balls
        self._records = 0
        self.places: deque[tuple[float, ...]] = deque(maxlen=round(_SECONDS * _RECORDS_A_SECOND) + 1)
        """Each is a time, and then an x for each ball."""

    def step(self, world: World, dt: float, /) -> None:
        if world.time * _RECORDS_A_SECOND >= self._records:
            self.places.append((world.time, *self._balls[Position][:, 0]))
            self._records += 1


@dataclass(frozen=True, kw_only=True)
class Cradle(Lane):
    recorder: Recorder


def build(system: System, *, strikers: float = STRIKERS.default) -> list[Lane]:
    world = World(system, gravity=(0, -GRAVITY))
    left, right = BOUNDS.left, BOUNDS.right
    world.spawn(Segment((left, 0), (right, 0)), Restitution(0))
    for x in (left, right):
        world.spawn(Chain([(x, 0), (x, 50)]))
    places = [((2 * ball + 1 - BALLS) * RADIUS - RUN_UP * (ball < strikers), RADIUS) for ball in range(BALLS)]
    velocities = [(SPEED * (ball < strikers), 0) for ball in range(BALLS)]
    balls = world.spawn_many({Position: places, Velocity: velocities}, Circle(RADIUS), Restitution(1))
    recorder = Recorder(balls)
    recorder.step(world, 0)
    world.add_system(recorder, after=True)
    return [Cradle("Ball", palette.AMBER, world, balls[0], BOUNDS, crowd=balls, recorder=recorder)]


SCENE = Scene(
    "cradle",
    "Newton's cradle on a rail: as many balls leave the row as strike it.",
    build,
    _SECONDS,
    settings={"strikers": STRIKERS},
)
