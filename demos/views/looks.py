"""Finds the looks of a demo by its name."""

from typing import Protocol

from carom.demos.playback import Playback
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.views import bounce, drag, spring, stairs, tunnel


class Looks(Protocol):
    """What a demo's module in this package offers."""

    POSTER: float
    """The time at which its card in the gallery holds still."""

    def draw(self, canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
        """Draw the whole demo, and return the stages that a ball can be thrown into."""

    def preview(self, canvas: Canvas, area: Rect, playback: Playback) -> None:
        """Draw its card's picture in the gallery."""


LOOKS: dict[str, Looks] = {
    "bounce": bounce,
    "tunnel": tunnel,
    "drag": drag,
    "stairs": stairs,
    "spring": spring,
}
