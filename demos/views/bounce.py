"""The drops side by side, over plots of their heights and errors."""

import numpy as np

from carom.demos import palette, units
from carom.demos.playback import Playback
from carom.demos.track import Track
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage, draw_in_a_row
from carom.demos.ui.widgets import panel, reading

POSTER = 2.1
_LEAST_EXPONENT = -16


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    lanes, charts = area.rows(3, 2)
    cards = lanes.columns(*[1] * len(playback.tracks))
    stages = [
        _card(canvas, rect, track, playback) for rect, track in zip(cards, playback.tracks, strict=True)
    ]
    left, right = charts.columns(1, 1)
    span = time_span(playback)
    heights = Chart(canvas, left, "Height (m)", span, (0, 2.25))
    title = "Error against the closed form (m)"
    errors = Chart(canvas, right, title, span, (_LEAST_EXPONENT, 0), _power_label, tick=4)
    # The chosen system comes first, to lie under the lane that it repeats.
    for track in reversed(playback.tracks):
        samples, color = track.samples, track.lane.color
        heights.curve(samples["time"], samples["y"], color, 1.5)
        errors.curve(
            samples["time"], np.log10(np.maximum(samples["error"], 10.0**_LEAST_EXPONENT)), color, 1.2
        )
    return stages


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    draw_in_a_row(
        canvas, area, [track for track in playback.tracks if track.lane.pinned], playback.time, POSTER
    )


def _power_label(power: float) -> str:
    return f"1e{power:.0f}" if power else "1"


def _card(canvas: Canvas, rect: Rect, track: Track, playback: Playback) -> Stage:
    lane = track.lane
    panel(canvas, rect, lane.label, lane.color)
    if not lane.pinned:
        choice = playback.choice
        canvas.text(choice.label, rect.right - 14, rect.top + 20, choice.color, bold=True, align="right")
    stage = Stage(rect.inset(14, 36, 14, 58), [track])
    stage.draw_floor(canvas)
    stage.draw_wakes(canvas, 60)
    stage.draw_balls(canvas, playback.time)
    assert lane.true_height
    y = stage.to_canvas((0, lane.true_height(lane.world.time)))[1]
    canvas.line([(rect.x + 32, y - 5), (rect.x + 25, y), (rect.x + 32, y + 5)], palette.MUTED)
    canvas.text("true", rect.x + 38, y, palette.MUTED, 12)
    error = "disturbed" if track.disturbed else units.length(track.samples["error"][-1])
    reading(canvas, "Error now", error, rect, rect.bottom - 40)
    reading(canvas, "Largest", units.length(track.worst_error), rect, rect.bottom - 19, lane.color)
    return stage
