"""Shows worlds in a rectangle: their ground, their balls and the balls' trails."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom import Box, Chain, Circle, Entity, Polygon, Position, Query, Velocity
from carom.demos import palette
from carom.demos.scene import FRAME
from carom.demos.track import Track, Vector
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect

_LEAST_RADIUS = 2.5
_TRAIL_STRIDE = 4


class Stage:
    """Lanes with the same bounds and scenery, overlaid, as large as fits, on the base or `centred`."""

    def __init__(self, room: Rect, tracks: Sequence[Track], *, centred: bool = False) -> None:
        self.tracks = tracks
        self._lane = lane = tracks[0].lane
        left, right, bottom, top = lane.bounds
        self.scale = min(room.width / (right - left), room.height / abs(top - bottom))
        """Canvas units for one of the world's."""
        width, spare = self.scale * (right - left), centred * (room.height - self.scale * abs(top - bottom))
        self.room = room = room.inset(0, spare / 2, 0, spare / 2)
        self.rect = room._replace(left=room.x - width / 2, width=width)
        self._stretch = np.array([self.scale, math.copysign(self.scale, bottom - top)])
        self._origin = (self.rect.left, room.bottom) - self._stretch * (left, bottom)

    def to_canvas(self, points: ArrayLike) -> NDArray[np.float64]:
        placed: NDArray[np.float64] = self._origin + self._stretch * np.asarray(points)
        return placed

    def to_world(self, x: float, y: float) -> Vector:
        x, y = ((x, y) - self._origin) / self._stretch
        return float(x), float(y)

    def lag_at(self, clock: float) -> float:
        """How far behind its world to draw a body: like the watched ball, by up to a frame."""
        lane = self._lane
        return min(max(lane.world.time + lane.frame - clock, 0), lane.frame) if lane.world.time else 0

    def places_of(self, balls: Query, clock: float) -> NDArray[np.float64]:
        """Where on the canvas to draw many balls."""
        return self.to_canvas(balls[Position] - self.lag_at(clock) * balls[Velocity])

    def draw_floor(self, canvas: Canvas, *, solid: bool = True) -> None:
        """The level ground, and its walls if it has any."""
        rect, y = self.rect, self.to_canvas((0, self._lane.ground))[1]
        if self._lane.world.query(Chain):
            for x in (rect.left, rect.right - 1):
                canvas.box(Rect(x, rect.top, 1, y - rect.top), palette.GRID)
        _draw_ground(canvas, rect, y, solid=solid)

    def draw_blocks(self, canvas: Canvas) -> None:
        """The boxes, and the polygons, whose edges must be level or upright and whose base must be flat."""
        for block in self._lane.world.query(Polygon):
            corners = self.to_canvas(block[Polygon].points)
            base = corners[:, 1].max()
            for (left, top), (right, _) in pairwise(corners):
                if right > left:
                    canvas.box(Rect(left, top, right - left, base - top), palette.GROUND)
            canvas.line(corners[corners[:, 1] < base], palette.EDGE, 2)
        for block in self._lane.world.query(Box, Position):
            x, y = self.to_canvas(tuple(block[Position]))
            width, height = block[Box].width * self.scale, block[Box].height * self.scale
            canvas.box(Rect(x - width / 2, y - height / 2, width, height), palette.EDGE, radius=2)

    def draw_paths(self, canvas: Canvas) -> None:
        """The way that each watched ball has come."""
        with canvas.clipped(self.room):
            for track in self.tracks:
                samples = _thinned(track)
                canvas.line(self.to_canvas(np.column_stack([samples["x"], samples["y"]])), _faint(track))

    def draw_wakes(self, canvas: Canvas, pace: float) -> None:
        """Each watched ball's past heights, drifting to the left at `pace` canvas units a second."""
        with canvas.clipped(self.room):
            for track in self.tracks:
                samples = _thinned(track, track.lane.world.time - self.room.width / pace)
                points = self.to_canvas(np.column_stack([samples["x"], samples["y"]]))
                points[:, 0] -= pace * (track.lane.world.time - samples["time"])
                canvas.line(points, _faint(track))

    def draw_balls(self, canvas: Canvas, clock: float, *, trails: bool = True) -> None:
        with canvas.clipped(self.room):
            for track in self.tracks:
                for ball in track.trails if trails else ():
                    self._draw_trail(canvas, track, ball)
            for track in self.tracks:
                for ball in track.trails:
                    self._draw_ball(canvas, track, ball, clock)

    def radius_of(self, ball: Entity) -> float:
        return max(ball[Circle].radius * self.scale, _LEAST_RADIUS)

    def _draw_trail(self, canvas: Canvas, track: Track, ball: Entity) -> None:
        stride = _TRAIL_STRIDE if track.lane.frame <= FRAME else 1
        points = self.to_canvas(list(track.trails[ball])[::-stride][::-1])
        widths = np.linspace(0, min(1.4 * self.radius_of(ball), 8), len(points))[1:]
        canvas.line(points, _faint(track), widths)

    def _draw_ball(self, canvas: Canvas, track: Track, ball: Entity, clock: float) -> None:
        lane, trail, radius = track.lane, track.trails[ball], self.radius_of(ball)
        x, y = trail[-1]
        if lane.frame <= FRAME and len(trail) > 1:
            # Between the last two frames, for smooth slow motion. Coarser frames are meant to be seen.
            lag = min(max(1 - (clock - lane.world.time) / lane.frame, 0), 1)
            x, y = x + (trail[-2][0] - x) * lag, y + (trail[-2][1] - y) * lag
        x, y = self.to_canvas((x, y)).tolist()
        if ball == lane.ball:
            canvas.circle(x, y, radius + min(radius / 2, 4), lane.color, alpha=0.16)
            canvas.circle(x, y, radius, lane.color)
        else:
            canvas.circle(x, y, radius, palette.mix(palette.PANEL, lane.color, 0.35))
            canvas.circle(x, y, radius, lane.color, stroke=1.5)


def draw_in_a_row(canvas: Canvas, area: Rect, tracks: Sequence[Track], clock: float, seconds: float) -> None:
    """Balls that only rise and fall, each in a column with its last `seconds` drifting away to the left."""
    for rect, track in zip(area.columns(*[1] * len(tracks), gap=6), tracks, strict=True):
        # The stage is as high as the column, however wide its lane is, and has its ball off centre.
        stage = Stage(rect.inset(0.2 * rect.width - area.width, 0, -area.width, 0), [track])
        with canvas.clipped(rect):
            _draw_ground(canvas, rect, stage.to_canvas((0, track.lane.ground))[1], solid=True)
            stage.draw_wakes(canvas, 0.6 * rect.width / seconds)
            stage.draw_balls(canvas, clock, trails=False)


def _draw_ground(canvas: Canvas, rect: Rect, y: float, *, solid: bool) -> None:
    if solid:
        canvas.box(Rect(rect.left, y, rect.width, rect.bottom - y), palette.GROUND)
    canvas.box(Rect(rect.left, y, rect.width, 2), palette.EDGE)


def _faint(track: Track) -> palette.Color:
    # Opaque, as the stretches of a see-through line would show where they overlap.
    return palette.mix(palette.PANEL, track.lane.color, 0.45)


def _thinned(track: Track, since: float = 0.0) -> NDArray[Any]:
    """Enough samples for a smooth line: every few, and those at the corners that bounces make."""
    samples = track.samples
    kept = np.arange(len(samples)) % (2 * _TRAIL_STRIDE) == 0
    bounces = np.searchsorted(samples["time"], [hit.time for hit in track.hits])
    kept[np.minimum(bounces, len(kept) - 1)] = kept[-1] = True
    thinned: NDArray[Any] = samples[kept & (samples["time"] >= since)]
    return thinned
