"""A shot with the mouse: press on the table, move until the predicted path suits you, and let go."""

import math

import numpy as np

from carom import Position
from carom.demos import palette
from carom.demos.scenes.billiards import RADIUS, TOP_SPEED, Forecast, Table
from carom.demos.track import Track, Vector
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.stage import Stage

_FULL_REACH = 0.9
"""The pointer's distance from the cue ball, in metres, that gives the top speed."""
_STICK = 0.6
_STRIDE = 8


class Cue:
    """`end` is the pointer on the canvas."""

    HINT = "aim and shoot"
    # Then the prediction is for the very state that the shot starts from.
    STOPS_TIME = True

    def __init__(self, stage: Stage, start: Vector) -> None:
        self.end = start
        self._stage, self._table = stage, table_of(stage.tracks[0])
        self._latest: tuple[object, Forecast] | None = None

    def draw(self, canvas: Canvas) -> None:
        stage, table, velocity = self._stage, self._table, self._velocity()
        if velocity is None:
            return
        question = velocity, table.world.system
        if self._latest is None or self._latest[0] != question:
            self._latest = question, table.foresee(velocity)
        forecast, speed = self._latest[1], math.hypot(*velocity)
        draw_forecast(canvas, stage, forecast, palette.RED if forecast.scratch else palette.TEXT)
        drawn_back = RADIUS * (1.5 + 3 * speed / TOP_SPEED)
        stick = forecast.points[0] - np.outer([drawn_back, drawn_back + _STICK], velocity) / speed
        with canvas.clipped(stage.room):
            canvas.line(stage.to_canvas(stick), palette.AMBER, 5)
        canvas.text(f"{speed:.2f} m/s", self.end[0] + 14, self.end[1] - 14, palette.AMBER, 13)

    def release(self) -> None:
        if velocity := self._velocity():
            self._table.shoot(velocity)
            self._stage.tracks[0].note_strike()

    def _velocity(self) -> Vector | None:
        """None while the pointer is on the cue ball, which calls the shot off."""
        way = np.subtract(self._stage.to_world(*self.end), tuple(self._table.ball[Position]))
        if (distance := math.hypot(*way)) <= RADIUS:
            return None
        x, y = (way * TOP_SPEED / max(distance, _FULL_REACH)).tolist()
        return x, y


def table_of(track: Track) -> Table:
    assert isinstance(track.lane, Table)
    return track.lane


def draw_forecast(canvas: Canvas, stage: Stage, forecast: Forecast, color: palette.Color) -> None:
    """The path, with a dot at each bounce and a ring where it ends."""
    points, radius = forecast.points, RADIUS * stage.scale
    kept = (np.arange(len(points)) % _STRIDE == 0) | np.isin(points[:, 0], [x for x, _ in forecast.bounces])
    kept[-1] = True
    path = stage.to_canvas(points[kept])
    canvas.line(path, color)
    canvas.circles(stage.to_canvas(np.reshape(forecast.bounces, (-1, 2))), max(radius / 3, 1), color)
    canvas.circle(path[-1, 0], path[-1, 1], radius, color, stroke=1.5)
