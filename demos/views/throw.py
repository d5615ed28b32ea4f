"""A throw with the mouse: press where the ball starts, drag the way it should go, and let go."""

import math

import numpy as np

from carom import Box, Circle, Polygon, Position, Sensor, Velocity
from carom.demos import palette
from carom.demos.track import Track, Vector
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.stage import Stage

# A drag as long as the stage is high throws at this many times the speed that just reaches its top.
_STRENGTH = 2.0
_LONGEST_DRAG = 1.0


class Throw:
    """`start` and `end` are on the canvas."""

    HINT = "throw a ball"
    STOPS_TIME = False

    def __init__(self, stage: Stage, start: Vector) -> None:
        self.stage, self.start, self.end = stage, start, start

    def draw(self, canvas: Canvas) -> None:
        (x, y), tip = self.stage.to_canvas(self._position()), complex(*self.end)
        canvas.circle(x, y, self.stage.radius_of(self.stage.tracks[0].lane.ball), palette.TEXT, stroke=1.5)
        if abs(way := tip - complex(x, y)) > 12:
            barbs = [tip - way / abs(way) * complex(10, side) for side in (-5, 5)]
            canvas.line([(x, y), self.end], palette.TEXT)
            canvas.line([(point.real, point.imag) for point in (barbs[0], tip, barbs[1])], palette.TEXT)

    def release(self) -> None:
        """Throw a ball into each of the stage's worlds."""
        position, bounds = self._position(), self.stage.tracks[0].lane.bounds
        height = abs(bounds.top - bounds.bottom)
        drag = np.subtract(self.stage.to_world(*self.end), position) / height
        drag /= max(1, math.hypot(*drag) / _LONGEST_DRAG)
        for track in self.stage.tracks:
            to_the_top = math.sqrt(2 * math.hypot(*track.lane.world.gravity) * height)
            vx, vy = drag * (track.lane.throw_speed or _STRENGTH * to_the_top)
            track.throw(position, (vx, vy))

    def _position(self) -> Vector:
        """Where the mouse went down, moved in from the walls and up out of the scenery."""
        track, (x, y) = self.stage.tracks[0], self.stage.to_world(*self.start)
        bounds, radius = track.lane.bounds, track.lane.ball[Circle].radius
        x = min(max(x, bounds.left + radius), bounds.right - radius)
        if not any(track.lane.world.gravity):  # Such a lane has a lid.
            y = min(y, bounds.top - radius)
        lift = max(_surface_under(track, x - radius, x + radius) + radius - track.height_of(y), 0)
        return x, y + math.copysign(lift, bounds.top - bounds.bottom)


def _surface_under(track: Track, left: float, right: float) -> float:
    """The greatest height of the scenery between two x."""
    world, spans = track.lane.world, []
    for block in world.query(Box, Position, without=[Sensor, Velocity]):
        (x, y), box = block[Position], block[Box]
        spans.append((x - box.width / 2, x + box.width / 2, track.height_of(y) + box.height / 2))
    for block in world.query(Polygon, without=[Velocity]):
        points = block[Polygon].points
        for (ax, ay), (bx, by) in zip(points, (*points[1:], points[0]), strict=True):
            spans.append((min(ax, bx), max(ax, bx), max(track.height_of(ay), track.height_of(by))))
    return max([0.0, *(height for start, end, height in spans if start < right and left < end)])
