"""The staircase with a mark at each hit, beside a plot of y and a list of the latest hits."""

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.track import Track
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.chart import Chart, time_span
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage
from carom.demos.ui.widgets import panel

POSTER = 6.6
_LINE = 22


def draw(canvas: Canvas, area: Rect, playback: Playback) -> list[Stage]:
    (track,) = playback.tracks
    room, side = area.columns(5, 2)
    panel(canvas, room)
    stage = _staircase(canvas, room.inset(14, 14, 14, 14), playback)
    above, below = side.rows(1, 1)
    chart = Chart(canvas, above, "y (px), growing downward", time_span(playback), (track.lane.ground, 0))
    chart.curve(track.samples["time"], track.samples["y"], track.lane.color)
    _list_hits(canvas, below, track)
    return [stage]


def preview(canvas: Canvas, area: Rect, playback: Playback) -> None:
    _staircase(canvas, area, playback)


def _staircase(canvas: Canvas, room: Rect, playback: Playback) -> Stage:
    stage = Stage(room, playback.tracks)
    stage.draw_floor(canvas)
    stage.draw_blocks(canvas)
    stage.draw_paths(canvas)
    for hit in playback.tracks[0].hits:
        x, y = stage.to_canvas(hit.point)
        canvas.circle(x, y, max(3.5 * stage.scale, 1.5), palette.TEAL)
    stage.draw_balls(canvas, playback.time)
    return stage


def _list_hits(canvas: Canvas, rect: Rect, track: Track) -> None:
    panel(canvas, rect, "Hits", palette.TEAL)
    rows = [
        (str(number), f"{hit.time:.4f}", "{:.0f}, {:.0f}".format(*hit.point), f"{hit.speed:.1f}")
        for number, hit in enumerate(track.hits, start=track.hit_count - len(track.hits) + 1)
    ]
    room = int((rect.height - 64) // _LINE)
    for line, cells in enumerate([("No.", "Time (s)", "Point (px)", "Speed (px/s)"), *rows[-room:]]):
        color = palette.TEXT if line else palette.MUTED
        for cell, share in zip(cells, (0.075, 0.36, 0.66, 1), strict=True):
            x, y = rect.left + 14 + share * (rect.width - 28), rect.top + 48 + line * _LINE
            canvas.text(cell, x, y, color, 13, align="right")
