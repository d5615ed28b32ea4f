"""The sky, beside plots of the comet's distance and speed."""

import numpy as np

from carom import Circle, Position
from carom.demos import palette
from carom.demos.examples.orbits import Attractor
from carom.demos.playback import Playback
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = 4.0
_STAR_PLANET_MOON = palette.AMBER, palette.BLUE, palette.TEXT


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    sky, side = area.columns(3, 2)
    panel(canvas, sky)
    stage = _sky(canvas, sky.inset(14, 14, 14, 14), playback)
    samples, span = playback.tracks[0].samples, time_span(playback)
    above, below = side.rows(1, 1)
    distances = Chart(canvas, above, "The comet's distance from the centre", span, (0, 4))
    distances.curve(samples["time"], np.hypot(samples["x"], samples["y"]), palette.TEAL)
    speeds = Chart(canvas, below, "Its speed", span, (0, 12))
    speeds.curve(samples["time"], np.hypot(samples["vx"], samples["vy"]), palette.ROSE)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    _sky(canvas, area, playback)


def _sky(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage = Stage(room, playback.tracks, centred=True)
    stage.draw_paths(canvas)
    bodies = playback.tracks[0].lane.world.query(Attractor, Position, Circle)
    with canvas.clipped(stage.room):
        for body, (x, y), color in zip(
            bodies, stage.places_of(bodies, playback.time), _STAR_PLANET_MOON, strict=False
        ):
            canvas.circle(x, y, 1.6 * stage.radius_of(body), color, alpha=0.16)
            canvas.circle(x, y, stage.radius_of(body), color)
    stage.draw_balls(canvas, playback.time)
    return stage
