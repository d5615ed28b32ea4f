"""The discs, coloured by speed, beside the histogram of their speeds and a plot of their energy."""

import numpy as np

from carom import Velocity
from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.gas import EDGES, RADIUS, SPEED, Gas, maxwell
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import legend, panel

POSTER = 3.0
_COLD_TO_HOT = np.array([palette.BLUE, palette.TEAL, palette.AMBER, palette.RED])
_SPEEDS = np.linspace(0, EDGES[-1], 90)


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    gas = playback.tracks[0].lane
    assert isinstance(gas, Gas)
    box, side = area.columns(3, 2)
    panel(canvas, box)
    stage = _box(canvas, box.inset(14, 14, 14, 14), playback)
    above, below = side.rows(3, 2)
    times, energies = np.array(gas.census.energies).T
    speeds = Chart(canvas, above, "Density of speeds (s/m)", (0, EDGES[-1]), (0, 1), unit="m/s")
    legend(canvas, above, [("last 2 s", palette.TEAL), ("Maxwell", palette.AMBER)])
    speeds.bars(EDGES, gas.census.density, palette.TEAL)
    speeds.curve(_SPEEDS, maxwell(_SPEEDS, energies[-1]), palette.AMBER)
    chart = Chart(canvas, below, "Mean energy of a disc (J)", time_span(playback), (0, 1.4 * energies.max()))
    canvas.text(f"{energies[-1]:.9f}", below.right - 22, below.top + 20, palette.ROSE, 13, align="right")
    chart.curve(times, energies, palette.ROSE)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    _box(canvas, area, playback)


def _box(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage, discs = Stage(room, playback.tracks, centred=True), playback.tracks[0].lane.crowd
    assert discs is not None
    canvas.box(stage.rect.inset(-2, -2, -2, -2), palette.EDGE, radius=2, stroke=2)
    speeds, stops = np.hypot(*discs[Velocity].T), np.linspace(0, 2 * SPEED, len(_COLD_TO_HOT))
    colors = np.column_stack([np.interp(speeds, stops, channel) for channel in _COLD_TO_HOT.T])
    canvas.circles(stage.places_of(discs, playback.time), max(RADIUS * stage.scale, 1.6), colors)
    stage.draw_balls(canvas, playback.time)
    return stage
