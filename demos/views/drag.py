"""The throws on one stage, over plots of their first flights."""

import numpy as np

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = 2.7
_FLIGHT = 0.0, 3.2


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    field, charts = area.rows(8, 5)
    panel(canvas, field)
    x = field.left + 14
    for track in playback.tracks:
        x += canvas.text(track.lane.label, x, field.top + 20, track.lane.color, bold=True) + 8
        x += canvas.text(track.lane.note, x, field.top + 20, palette.MUTED, 13) + 30
    stage = _throws(canvas, field.inset(14, 36, 14, 30), playback)
    for metres in range(-5, 51, 5):
        x = stage.to_canvas((metres, 0))[0]
        canvas.text(f"{metres} m", x, field.bottom - 15, palette.MUTED, 12, align="center")
    left, middle, right = charts.columns(1, 1, 1)
    accelerations = Chart(canvas, left, "Upward acceleration (m/s²)", _FLIGHT, (-25, 0))
    velocities = Chart(canvas, middle, "Upward velocity (m/s)", _FLIGHT, (-16, 16))
    heights = Chart(canvas, right, "Height (m)", _FLIGHT, (0, 12.5))
    for track in playback.tracks:
        flight = track.samples[track.samples["time"] < track.first_hit]
        times, color = flight["time"], track.lane.color
        accelerations.curve(times[1:], np.diff(flight["vy"]) / np.diff(times), color)
        velocities.curve(times, flight["vy"], color)
        heights.curve(times, flight["y"], color)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    _throws(canvas, area, playback)


def _throws(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage = Stage(room, playback.tracks)
    stage.draw_floor(canvas)
    stage.draw_paths(canvas)
    stage.draw_balls(canvas, playback.time)
    return stage
