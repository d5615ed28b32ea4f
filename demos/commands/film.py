"""The pictures of a recording: in the gallery's looks where there is OpenGL, and else plain."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from PIL import Image

from carom import Velocity
from carom.demos import palette
from carom.demos.commands import sketch
from carom.demos.commands.subject import Subject, Take
from carom.demos.scene import Bounds
from carom.demos.systems import Choice

if TYPE_CHECKING:
    import arcade

SIZE = 960, 570
_GAME_RATE = 60


def gallery_pictures(
    window: arcade.Window, subject: Subject, choice: Choice | None, count: int, fps: float
) -> Iterator[Image.Image]:
    import arcade

    from carom.demos.views.app import App
    from carom.demos.views.player import Player

    App(window).show_demo(subject.name, choice, subject.settings)
    view, frames = window.current_view, math.ceil(_GAME_RATE / fps)
    assert view
    for number in range(count):
        if isinstance(view, Player):
            view.playback.advance(number / fps - view.playback.time)
        for _ in range(frames if number and not isinstance(view, Player) else 0):
            view.on_update(1 / fps / frames)
        view.on_draw()
        yield arcade.get_image().convert("RGB")


def plain_pictures(
    takes: Sequence[Take], bounds: Sequence[Bounds], count: int, fps: float
) -> Iterator[Image.Image]:
    """The worlds side by side."""
    across = math.ceil(math.sqrt(len(takes)))
    width, height = SIZE[0] // across, SIZE[1] // math.ceil(len(takes) / across)
    for _ in zip(*(play(take, count, fps) for take in takes), strict=True):
        image = Image.new("RGB", SIZE, palette.BACKGROUND)
        for place, (take, view) in enumerate(zip(takes, bounds, strict=True)):
            figures = sorted(sketch.figures_of(take.world.query()), key=lambda figure: figure.moves)
            picture = sketch.picture(figures, view, (width, height), f"{take.label}  {take.world.time:.2f} s")
            image.paste(picture, (place % across * width, place // across * height))
        yield image


def survey(take: Take, moments: Iterator[None]) -> Bounds:
    """A view that holds a world's action, from a rehearsal that uses the world up."""
    moving = take.world.query(Velocity)
    figures = [
        figure for number, _ in enumerate(moments) if number % 2 == 0 for figure in sketch.figures_of(moving)
    ]
    return sketch.bounds_of(figures + sketch.figures_of(take.world.query()), take.world.gravity[1] > 0)


def play(take: Take, count: int, fps: float) -> Iterator[None]:
    """Yield at the time of each picture. The steps are the scene's own, whatever the pictures' rate."""
    sketch.reveal_turning(take.world)
    steps = 0
    for number in range(count):
        while steps < round(number / fps / take.frame):
            take.world.step(take.frame)
            steps += 1
        yield None
