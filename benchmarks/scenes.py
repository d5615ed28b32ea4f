"""The scenes that the benchmarks time, in pixels and seconds, described for any engine."""

import math
from dataclasses import dataclass, field

import numpy as np

FRAME = 1 / 60
WALL = 20


@dataclass(frozen=True)
class Scene:
    """Bodies of mass 1 in a closed room. Restitution and friction are those of every pair."""

    width: float
    height: float
    positions: np.ndarray
    velocities: np.ndarray
    size: float
    """A ball's radius, or half the side of a box."""
    boxes: bool = False
    gravity: float = 0.0
    restitution: float = 0.0
    friction: float = 0.0
    """With friction the bodies also turn."""
    meet: bool = True
    """Whether they meet each other."""
    pegs: list[tuple[float, float]] = field(default_factory=list)
    """Of radius 10."""

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        """The centre, width and height of each."""
        w, h = self.width, self.height
        level = [(w / 2, y, w + 2 * WALL, WALL) for y in (-WALL / 2, h + WALL / 2)]
        return level + [(x, h / 2, WALL, h) for x in (-WALL / 2, w + WALL / 2)]


def _headings(count: int) -> np.ndarray:
    angles = np.random.default_rng(0).uniform(0, 2 * math.pi, count)
    return np.column_stack([np.cos(angles), np.sin(angles)])


def _lattice(count: int, columns: int) -> np.ndarray:
    return np.column_stack(np.divmod(np.arange(count), columns)[::-1]) + 0.5


def rain(count: int) -> Scene:
    """Balls at 200 px/s that fall among 200 pegs, and do not meet each other."""
    pegs = [(50.0 + 92 * i + 46 * (row % 2), 100.0 + 60 * row) for i in range(20) for row in range(10)]
    places = np.random.default_rng(1).uniform((10, 700), (1910, 1070), (count, 2))
    speeds = 200 * _headings(count)
    return Scene(1920, 1080, places, speeds, 4, gravity=900, restitution=0.9, meet=False, pegs=pegs)


def gas(count: int, covered: float = 0.2) -> Scene:
    """Elastic balls at 200 px/s that cover a share of the room, without gravity."""
    side, columns = math.sqrt(count * math.pi * 16 / covered), math.ceil(math.sqrt(count))
    return Scene(
        side, side, _lattice(count, columns) * side / columns, 200 * _headings(count), 4, restitution=1
    )


def sparse(count: int) -> Scene:
    return gas(count, 0.01)


def pile(count: int) -> Scene:
    """Balls that fall into a heap, from a loose lattice that is twice as wide as it is high."""
    columns = round(2 * math.sqrt(count))
    places = 18 * _lattice(count, columns) + np.random.default_rng(2).uniform(-0.9, 0.9, (count, 2))
    size = 18 * columns
    return Scene(size, size, places, 0 * places, 8, gravity=900, restitution=0.2, friction=0.5)


def pyramid(rows: int) -> Scene:
    """Boxes of 32 px, side by side."""
    places = np.array(
        [(116.0 + 32 * i + 16 * row, 16 + 32 * row) for row in range(rows) for i in range(rows - row)]
    )
    return Scene(
        32 * rows + 200, 32 * rows + 200, places, 0 * places, 16, boxes=True, gravity=900, friction=0.6
    )
