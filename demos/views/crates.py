"""The yard with each body coloured by how its system treats it, over a plot of how many are in each state."""

import numpy as np

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.crates import STATES, Yard, state_of
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.solids import Solids
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import legend, panel

POSTER = 2.55
COLORS = dict(zip(STATES, (palette.BLUE, palette.TEAL, palette.AMBER), strict=True))
_MEANINGS = "Asleep: costs nothing", "Exact: on a closed-form path", "Stepped: by a solver"


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    yard = _yard_of(playback)
    above, below = area.rows(10, 3)
    panel(canvas, above)
    legend(canvas, above, zip(_MEANINGS, COLORS.values(), strict=True))
    stage = _yard(canvas, above.inset(14, 14, 14, 14), playback)
    history, most = np.array(yard.census.counts), 10 * (len(yard.bodies) // 10 + 1)
    chart = Chart(canvas, below, "Bodies in each state", time_span(playback), (0, most), tick=most / 2)
    for counts, color in zip(history.T[1:], COLORS.values(), strict=True):
        chart.curve(history[:, 0], counts, color)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    """Only the middle of the yard, as all of it would be too small."""
    with canvas.clipped(area):
        _yard(canvas, area.inset(-0.85 * area.width, 0, -0.55 * area.width, 0), playback)


def _yard_of(playback: Playback) -> Yard:
    yard = playback.tracks[0].lane
    assert isinstance(yard, Yard)
    return yard


def _yard(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage, yard = Stage(room, playback.tracks), _yard_of(playback)
    solids = Solids(canvas, stage, playback.time)
    solids.draw_scenery()
    stage.draw_paths(canvas)
    with canvas.clipped(room):
        for body in yard.bodies:
            solids.draw(body, COLORS[state_of(body)])
        canvas.circles(solids.place(yard.ball, [(0, 0)]), stage.radius_of(yard.ball) / 3, yard.color)
    return stage
