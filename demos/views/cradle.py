"""The rail with each ball's velocity, over a plot of where the balls have been."""

import numpy as np

from carom import Velocity
from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.cradle import BALLS, BOUNDS, RADIUS, Cradle
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = 0.95
_COLORS = (
    palette.AMBER,
    palette.ORANGE,
    palette.ROSE,
    palette.VIOLET,
    palette.BLUE,
    palette.TEAL,
    palette.LIME,
)
_BUFFER = 3 * RADIUS


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    cradle = _cradle_of(playback)
    assert cradle.crowd is not None
    above, below = area.rows(1, 1)
    panel(canvas, above, "Velocities (m/s)")
    stage = _rail(canvas, above.inset(24, 36, 24, 14), playback)
    places, velocities = stage.places_of(cradle.crowd, playback.time), cradle.crowd[Velocity][:, 0]
    for (x, y), velocity, color in zip(places, velocities, _COLORS, strict=True):
        ink = color if abs(velocity) >= 0.005 else palette.MUTED
        canvas.text(f"{velocity:z.2f}", x, y - RADIUS * stage.scale - 16, ink, align="center")
    _plot(Chart(canvas, below, "Place on the rail (m)", time_span(playback), BOUNDS[:2]), cradle)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    """The rail, and above it the balls' past places, drifting upward."""
    stage = _rail(canvas, area, playback)
    history = np.array(_cradle_of(playback).recorder.places)
    rises = (playback.time - history[:, 0]) * area.height / POSTER
    with canvas.clipped(area.inset(0, 0, 0, (2 * RADIUS - BOUNDS.bottom) * stage.scale)):
        for places, color in zip(history.T[1:], _COLORS, strict=True):
            points = stage.to_canvas(np.column_stack([places, np.full(len(places), RADIUS)]))
            points[:, 1] -= rises
            canvas.line(points, palette.mix(palette.PANEL, color, 0.45))


def _cradle_of(playback: Playback) -> Cradle:
    cradle = playback.tracks[0].lane
    assert isinstance(cradle, Cradle)
    return cradle


def _plot(chart: Chart, cradle: Cradle) -> None:
    history = np.array(cradle.recorder.places)
    for ball in range(BALLS):
        chart.curve(history[:, 0], history[:, 1 + ball], _COLORS[ball])


def _rail(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage, balls = Stage(room, playback.tracks), _cradle_of(playback).crowd
    assert balls is not None
    stage.draw_floor(canvas)
    rect, top, width = stage.rect, stage.to_canvas((0, _BUFFER))[1], max(0.015 * stage.scale, 2)
    for x in (rect.left - width, rect.right):
        canvas.box(Rect(x, top, width, rect.bottom - top), palette.EDGE, radius=2)
    stage.draw_balls(canvas, playback.time, trails=False)
    canvas.circles(stage.places_of(balls, playback.time), RADIUS * stage.scale, _COLORS)
    return stage
