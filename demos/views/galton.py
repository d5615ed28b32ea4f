"""The board with its bins filling, beside a plot of their shares against the binomial distribution."""

import numpy as np
from numpy.typing import NDArray

from carom import Position
from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes.galton import BIN_DEPTH, PEG, PITCH, RADIUS, ROWS, Bead, Bin, Peg, binomial
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import legend, panel, reading

POSTER = 6.0
_BINS = np.arange(ROWS + 1)
_LEAST_FULL = 40
"""The beads that fill a bin, until one holds more."""


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    board, side = area.columns(1, 1)
    panel(canvas, board)
    stage, counts = _board(canvas, board.inset(14, 14, 14, 32), playback), _counts(playback)
    for place, count in enumerate(counts):
        x = stage.to_canvas(((place - ROWS / 2) * PITCH, 0))[0]
        canvas.text(str(count), x, board.bottom - 17, palette.MUTED, 12, align="center")
    above, below = side.rows(4, 1)
    total = counts.sum()
    shares = counts / max(total, 1)
    top = max(0.35, 1.05 * shares.max())
    chart = Chart(
        canvas,
        above,
        "Share of the beads in each bin",
        (-0.6, ROWS + 0.6),
        (0, top),
        "{:.0%}".format,
        unit="",
    )
    legend(canvas, above, [("counted", palette.TEAL), ("binomial", palette.AMBER)])
    chart.bars(np.arange(ROWS + 2) - 0.5, shares, palette.TEAL)
    chart.curve(_BINS, binomial(), palette.AMBER, dots=True)
    mean = shares @ _BINS
    panel(canvas, below)
    readings = (
        ("Beads counted", str(total)),
        (f"Mean bin (binomial: {ROWS / 2:g})", f"{mean:.2f}" if total else ""),
        (f"Variance (binomial: {ROWS / 4:g})", f"{shares @ (_BINS - mean) ** 2:.2f}" if total else ""),
    )
    for (label, value), row in zip(readings, below.inset(0, 12, 0, 12).rows(1, 1, 1, gap=0), strict=True):
        reading(canvas, label, value, below, row.y)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    _board(canvas, area, playback)


def _counts(playback: Playback) -> NDArray[np.int64]:
    counts: NDArray[np.int64] = playback.tracks[0].lane.world.query(Bin)[Bin].count
    return counts


def _board(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage, counts = Stage(room, playback.tracks), _counts(playback)
    world, width = playback.tracks[0].lane.world, PITCH * stage.scale
    (left, mouth), (_, floor) = stage.to_canvas([(-(ROWS + 1) / 2 * PITCH, BIN_DEPTH), (0, 0)])
    heights = 0.85 * (floor - mouth) * counts / max(counts.max(), _LEAST_FULL)
    for place, height in enumerate(heights.tolist()):
        if height:
            bar = Rect(left + (place + 0.12) * width, floor - height, 0.76 * width, height)
            canvas.box(bar, palette.mix(palette.PANEL, palette.TEAL, 0.7), radius=2)
    for wall in range(ROWS + 2):
        canvas.box(Rect(left + wall * width, mouth, 1, floor - mouth), palette.GROUND)
    canvas.box(Rect(left, floor, (ROWS + 1) * width, 2), palette.EDGE)
    canvas.circles(stage.to_canvas(world.query(Peg)[Position]), PEG * stage.scale, palette.EDGE)
    with canvas.clipped(room):
        beads = stage.places_of(world.query(Bead), playback.time)
        canvas.circles(beads, max(RADIUS * stage.scale, 1.6), palette.TEAL)
    stage.draw_balls(canvas, playback.time, trails=False)
    return stage
