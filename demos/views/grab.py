"""The mouse as a hand: a `DragJoint` on the body that is pressed, or a throw from empty air."""

import cmath

from carom import DragJoint, Entity, Position, Rotation, Velocity
from carom.demos import palette
from carom.demos.track import Vector
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.stage import Stage
from carom.demos.views.throw import Throw

# The hand can pull with this many times a body's weight: enough to fling it, too little to crush it.
_STRENGTH = 30


class Grab:
    """`end` is the pointer on the canvas."""

    HINT = "grab or throw"
    STOPS_TIME = False

    def __init__(self, stage: Stage, start: Vector) -> None:
        self._stage, self._throw = stage, Throw(stage, start)
        self._hand: Entity | None = None
        track, at = stage.tracks[0], stage.to_world(*start)
        world = track.lane.world
        if bodies := [body for body in world.entities_at(at) if Velocity in body]:
            body = bodies[-1]
            force = _STRENGTH * body.mass * abs(complex(*world.gravity))
            self._hand = world.spawn(DragJoint(body, at, max_force=force), Position(*at))
            self._grip = (complex(*at) - complex(*body[Position])) / _turn_of(body)
            track.note_strike()

    @property
    def end(self) -> Vector:
        return self._throw.end

    @end.setter
    def end(self, point: Vector) -> None:
        self._throw.end = point
        if self._hand and self._hand.alive:
            lane, (x, y) = self._stage.tracks[0].lane, self._stage.to_world(*point)
            left, right, _, top = lane.bounds
            self._hand.set(Position(min(max(x, left), right), min(max(y, lane.ground), top)))

    def draw(self, canvas: Canvas) -> None:
        if not self._hand:
            self._throw.draw(canvas)
        elif self._hand.alive:
            body = self._hand[DragJoint].a
            grip = complex(*body[Position]) + self._grip * _turn_of(body)
            ends = self._stage.to_canvas([(grip.real, grip.imag), tuple(self._hand[Position])])
            canvas.line(ends, palette.TEXT)
            canvas.circles(ends, 3.5, palette.TEXT)

    def release(self) -> None:
        if not self._hand:
            self._throw.release()
        elif self._hand.alive:
            self._hand.despawn()


def _turn_of(body: Entity) -> complex:
    return cmath.rect(1, body[Rotation].angle if Rotation in body else 0)
