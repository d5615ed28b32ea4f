"""What a demo is made of, apart from its looks."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from carom import Entity, Query, World
from carom.demos.palette import Color

FRAME = 1 / 240
"""Fine enough to plot a contact of 20 ms, and the same in slow motion, so that results are too."""


class Bounds(NamedTuple):
    """The part of a world that is on show. With y pointing down, `top` is less than `bottom`."""

    left: float
    right: float
    bottom: float
    top: float


@dataclass(frozen=True)
class Lane:
    """One world of a scene, and the ball to watch in it."""

    label: str
    color: Color
    world: World
    ball: Entity
    bounds: Bounds
    note: str = ""
    ground: float = 0.0
    """The y of the lowest floor, from which height and energy count."""
    frame: float = FRAME
    """The length of each `world.step`."""
    pinned: bool = False
    """Whether the lane is about its system, and so keeps it when another is chosen."""
    true_height: Callable[[float], float] | None = None
    """The ball's y at a time, where a closed form is known."""
    crowd: Query | None = None
    """The balls whose energy counts, the watched one among them, if it is not alone."""
    throw_speed: float | None = None
    """That of the strongest throw, where there is no gravity to go by."""
    energy: Callable[[World], float] | None = None
    """The world's whole energy, where forces of its own hold some."""
    inherited: tuple[type, ...] = ()
    """The scene's own components that a thrown ball takes from the watched one."""

    def headline(self) -> tuple[str, str] | None:
        """A label and a value for the panel, where the energy of the balls would say little."""
        return None


@dataclass(frozen=True)
class Setting:
    """A positive number that a scene can be tuned by."""

    default: float
    low: float
    high: float
    unit: str
    whole: bool = False
    """Whether it is a count."""


@dataclass(frozen=True)
class Scene:
    """A demo: worlds to run side by side."""

    name: str
    summary: str
    build: Callable[..., list[Lane]]
    """Takes a system, and any settings by name."""
    seconds: float
    """How long it takes to make its point."""
    system: str = "exact"
    settings: Mapping[str, Setting] = field(default_factory=dict)
    tune: Callable[..., None] | None = None
    """Takes the lanes and all settings by name, and applies them in mid-flight. Else a change resets."""
