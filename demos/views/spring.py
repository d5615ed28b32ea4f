"""The soft drops side by side with their contacts' depth and force, over plots of their heights."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.spring import build, first_contact
from carom.demos.systems import Choice
from carom.demos.track import Track
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage, draw_in_a_row
from carom.demos.ui.widgets import panel, reading

Floats = NDArray[np.float64]

POSTER = 0.9
_VARIATIONS = 5
"""The lanes before the soft grounds."""
_RADIANS_SHOWN = 8


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    lanes, charts = area.rows(8, 5)
    cards = lanes.columns(*[1] * len(playback.tracks), gap=8)
    stages = [
        _card(canvas, rect, track, playback) for rect, track in zip(cards, playback.tracks, strict=True)
    ]
    left, right = charts.columns(5, 3, gap=8)
    heights = Chart(canvas, left, "Height of the centre (m)", time_span(playback), (-0.012, 0.36))
    for track in reversed(playback.tracks[:_VARIATIONS]):
        heights.curve(track.samples["time"], track.samples["y"], track.lane.color, 1.5)
    _draw_first_contacts(canvas, right, playback)
    return stages


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    draw_in_a_row(canvas, area, [playback.tracks[index] for index in (1, 2, 4, 5)], playback.time, POSTER)


def _draw_first_contacts(canvas: Canvas, rect: Rect, playback: Playback) -> None:
    times, curves = _first_contacts(playback.choice, **playback.settings)
    # The reference ball lands at about 2 m/s, and an undamped spring would stop it after v / omega.
    reach = 2 * times[-1] / _RADIANS_SHOWN
    title = "First contact: the ball's underside (mm)"
    chart = Chart(canvas, rect, title, (times[0], times[-1]), (-reach, reach), unit="ms")
    for heights, color in curves:
        chart.curve(times, heights, color)


@lru_cache(maxsize=64)
def _first_contacts(
    choice: Choice, stiffness: float, damping: float
) -> tuple[Floats, list[tuple[Floats, palette.Color]]]:
    """In ms and mm, for the grounds and the reference. A contact is too short to plot from the frames."""
    lanes = build(choice.make(), stiffness=stiffness, damping=damping)
    times = np.linspace(-0.5, _RADIANS_SHOWN, 80) / math.sqrt(stiffness / lanes[0].ball.mass)
    shown = [lanes[0], *lanes[_VARIATIONS:]]
    return 1000 * times, [(1000 * first_contact(lane, times), lane.color) for lane in shown]


def _card(canvas: Canvas, rect: Rect, track: Track, playback: Playback) -> Stage:
    lane, latest = track.lane, track.samples[-1]
    panel(canvas, rect, lane.label, lane.color)
    canvas.text(lane.note, rect.left + 14, rect.top + 39, palette.MUTED, 12)
    reading(canvas, "Depth", f"{1000 * latest['depth']:.2f} mm", rect, rect.bottom - 38)
    reading(canvas, "Force", f"{latest['force']:z.2f} N", rect, rect.bottom - 18)
    stage = Stage(rect.inset(14, 50, 14, 54), [track])
    stage.draw_floor(canvas)
    stage.draw_balls(canvas, playback.time)
    return stage
