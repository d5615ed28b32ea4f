"""The scenes that the benchmarks time, in pixels and seconds, described for any engine."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

FRAME = 1 / 60
WALL = 20
SWING_PERIOD = 4
LINK_WIDTH = 4
WEDGE_SLOPE = 3


@dataclass(frozen=True)
class Scene:
    """Bodies in a closed room. Restitution and friction are those of every pair."""

    width: float
    height: float
    positions: np.ndarray
    velocities: np.ndarray
    size: float
    """The radius of a ball or of a polygon's corners, or half the length of a box or a link."""
    boxes: bool = False
    gravity: float = 0.0
    restitution: float = 0.0
    friction: float = 0.0
    """With friction the bodies also turn."""
    meet: bool = True
    """Whether they meet each other."""
    pegs: list[tuple[float, float]] = field(default_factory=list)
    """Of radius 10."""
    sides: int = 0
    """If any, the bodies are regular polygons."""
    swing: float = 0.0
    """The radians by which gravity swings each way."""
    spin: float = 0.0
    """The rate at which the room turns about its centre."""
    steering: float = 0.0
    """The speed towards the centre that each frame gives every body."""
    links: int = 0
    """If any, the bodies are the links of level chains of this many, each hinged to the world at its left."""
    loose: bool = False
    """Whether the chains lack that hinge."""
    masses: np.ndarray | float = 1.0

    @property
    def centre(self) -> tuple[float, float]:
        return self.width / 2, self.height / 2

    @property
    def turns(self) -> bool:
        return bool(self.friction or self.links)

    @property
    def corners(self) -> list[tuple[float, float]]:
        """Those of a body, anticlockwise. A ball has none."""
        if self.boxes:
            return rectangle(0, 0, 2 * self.size, LINK_WIDTH if self.links else 2 * self.size)
        angles = (2 * math.pi * (n + 0.5) / self.sides for n in range(self.sides))
        return [(self.size * math.sin(angle), -self.size * math.cos(angle)) for angle in angles]

    @property
    def hinges(self) -> list[tuple[int, int | None, tuple[float, float]]]:
        """Each link, the link before it if there is one, and the point that they share."""
        places = enumerate(self.positions.tolist() if self.links else [])
        hinges = [(n, n - 1 if n % self.links else None, (x - self.size, y)) for n, (x, y) in places]
        return [hinge for hinge in hinges if hinge[1] is not None or not self.loose]

    @property
    def each_mass(self) -> list[float]:
        return np.broadcast_to(self.masses, len(self.positions)).tolist()

    def gravity_at(self, time: float) -> tuple[float, float]:
        return self.tilted(self.swing * math.sin(2 * math.pi * time / SWING_PERIOD))

    def tilted(self, angle: float) -> tuple[float, float]:
        """Gravity, turned to the right by an angle."""
        return self.gravity * math.sin(angle), -self.gravity * math.cos(angle)

    def steered(self, positions: np.ndarray) -> np.ndarray:
        """The velocities of bodies that are steered from these positions."""
        ways = self.centre - positions
        return ways * (self.steering / np.maximum(np.hypot(*ways.T), 1e-9))[:, None]

    @property
    def walls(self) -> list[tuple[float, float, float, float]]:
        """The centre, width and height of each."""
        w, h = self.width, self.height
        level = [(w / 2, y, w + 2 * WALL, WALL) for y in (-WALL / 2, h + WALL / 2)]
        return level + [(x, h / 2, WALL, h) for x in (-WALL / 2, w + WALL / 2)]


def rectangle(x: float, y: float, width: float, height: float) -> list[tuple[float, float]]:
    return [(x + i * width / 2, y + j * height / 2) for i, j in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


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


def pile(count: int, seed: int = 2) -> Scene:
    """Balls that fall into a heap, from a loose lattice that is twice as wide as it is high."""
    columns = round(2 * math.sqrt(count))
    places = 18 * _lattice(count, columns) + np.random.default_rng(seed).uniform(-0.9, 0.9, (count, 2))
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


SHAPES = {"balls": {}, "crates": {"boxes": True, "size": 7}, "pentagons": {"sides": 5}}


def rocked(count: int, shape: str = "balls") -> Scene:
    """The pile, of one of the `SHAPES`, while gravity swings 50 degrees each way."""
    return replace(pile(count), swing=math.radians(50), **SHAPES[shape])


def wedge(count: int, seed: int) -> Scene:
    """Pentagons in a steep, loose triangle in the left corner of a long room. Balls would roll away."""
    side = math.ceil(math.sqrt(2 * count * WEDGE_SLOPE))
    cells = _lattice(side**2, side)
    nearest = cells[np.argsort(cells @ (WEDGE_SLOPE, 1), kind="stable")[:count]]
    places = 18 * nearest + np.random.default_rng(seed).uniform(-0.9, 0.9, (count, 2))
    return Scene(36 * side, 18 * side, places, 0 * places, 8, sides=5, gravity=900, friction=0.5)


def tumbler(count: int) -> Scene:
    """Crates of 14 px in a square drum of 400 px that turns at 1 rad/s."""
    places = 20 + 18 * _lattice(count, 20) + np.random.default_rng(3).uniform(-0.9, 0.9, (count, 2))
    return Scene(400, 400, places, 0 * places, 7, boxes=True, gravity=900, friction=0.5, spin=1)


def crowd(count: int) -> Scene:
    """Octagons of 20 px that cannot turn, steered to one point at 100 px/s, without gravity."""
    places = 24 * _lattice(count, math.ceil(math.sqrt(count)))
    places += 500 - places.mean(axis=0) + np.random.default_rng(4).uniform(-0.9, 0.9, (count, 2))
    return Scene(1000, 1000, places, 0 * places, 10, sides=8, steering=100)


def chains(count: int = 20, links: int = 50) -> Scene:
    """Chains of hinged links of 20 px that do not meet, let go level, each with room to swing."""
    cell = 20 * links * np.array([3, 2])
    anchors = cell * (_lattice(count, 5) + np.array([0, 0.25]))
    places = (anchors[:, None] + [(10 + 20 * n, 0) for n in range(links)]).reshape(-1, 2)
    width, height = (cell * (5, math.ceil(count / 5))).tolist()
    return Scene(width, height, places, 0 * places, 10, boxes=True, gravity=900, meet=False, links=links)


def tangle(count: int, links: int = 5) -> Scene:
    """Loose chains that fall into a heap, three abreast, while gravity swings as in `rocked`."""
    starts = (20 * links + 20, 12) * _lattice(count, 3) - (10 * links, 0)
    starts[:, 0] += np.random.default_rng(5).uniform(-9, 9, count)
    places = (starts[:, None] + [(10 + 20 * n, 0) for n in range(links)]).reshape(-1, 2)
    heap = replace(rocked(len(places), "crates"), width=60 * links + 60, height=4 * count + 200)
    return replace(heap, positions=places, size=10, links=links, loose=True)


def uneven(scene: Scene) -> Scene:
    """With masses from 1 to 200, spread evenly on a logarithmic scale."""
    return replace(scene, masses=200 ** np.random.default_rng(6).random(len(scene.positions)))


def with_boulders(scene: Scene) -> Scene:
    """With one body in a hundred that has the mass of 300."""
    return replace(scene, masses=np.where(np.arange(len(scene.positions)) % 100 == 50, 300.0, 1.0))


def bouncy(scene: Scene) -> Scene:
    return replace(scene, restitution=0.5)
