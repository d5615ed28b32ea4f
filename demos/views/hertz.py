"""The three meetings, beside a plot of the depth of each first contact."""

import numpy as np

from carom.demos import palette, units
from carom.demos.playback import Playback
from carom.demos.scenes.hertz import RADIUS, TOUCH, Meeting
from carom.demos.track import Track
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = TOUCH + 0.08
_SHOWN = 0.3


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    lanes, side = area.columns(3, 2)
    chart, stages = Chart(canvas, side, "Depth in the first contact (m)", (0, _SHOWN), (0, 0.5)), []
    for rect, track in zip(lanes.rows(1, 1, 1), playback.tracks, strict=True):
        lane = track.lane
        assert isinstance(lane, Meeting)
        panel(canvas, rect, f"Closing at {lane.label}", lane.color)
        stages.append(_meeting(canvas, rect.inset(14, 40, 14, 14), track, playback))
        # The two mirror each other about x = 0.
        times, depths = track.samples["time"] - TOUCH, np.maximum(2 * (RADIUS + track.samples["x"]), 0)
        chart.curve(times, depths, lane.color)
        measured = "disturbed" if track.is_played else units.length(depths[times < _SHOWN].max())
        text = f"Deepest: {measured}. By Hertz's formula: {units.length(lane.deepest)}"
        canvas.text(text, rect.right - 14, rect.top + 20, palette.MUTED, 13, align="right")
    return stages


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    for rect, track in zip(area.rows(1, 1, 1, gap=6), playback.tracks, strict=True):
        _meeting(canvas, rect, track, playback)


def _meeting(canvas: Canvas, room: Rect, track: Track, playback: Playback) -> Stage:
    lane, stage = track.lane, Stage(room, [track], centred=True)
    assert isinstance(lane, Meeting)
    canvas.box(stage.rect, palette.GROUND, radius=2, stroke=1.5)
    stage.draw_balls(canvas, playback.time, trails=False)
    x, y = stage.places_of(lane.balls, playback.time)[1]
    canvas.circle(x, y, RADIUS * stage.scale, palette.TEXT, alpha=0.6)
    return stage
