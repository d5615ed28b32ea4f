"""Draws bodies of any solid shape, turned as they lie."""

import cmath
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from carom import Box, Capsule, Circle, Entity, Polygon, Position, Rotation, Spin, Velocity
from carom.demos import palette
from carom.demos.palette import Color
from carom.demos.track import Vector
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.stage import Stage


class Solids:
    """The bodies on a stage, at a time of its clock."""

    def __init__(self, canvas: Canvas, stage: Stage, clock: float) -> None:
        self._canvas, self._stage, self._lag = canvas, stage, stage.lag_at(clock)
        self.stroke = min(max(stage.scale / 45, 0.8), 1.8)
        """The width of an outline."""

    def place(self, body: Entity, points: Iterable[Vector]) -> NDArray[np.float64]:
        """Where on the canvas some points lie that are given in the axes of a body."""
        origin, angle = complex(*body[Position]), body[Rotation].angle if Rotation in body else 0.0
        if Velocity in body:
            origin -= self._lag * complex(*body[Velocity])
        turn = cmath.rect(1, angle - self._lag * (body[Spin].rate if Spin in body else 0))
        placed = (origin + turn * complex(*point) for point in points)
        return self._stage.to_canvas([(point.real, point.imag) for point in placed])

    def draw_scenery(self) -> None:
        """The floor and the static boxes, which must stand upright."""
        canvas, stage = self._canvas, self._stage
        stage.draw_floor(canvas)
        for block in stage.tracks[0].lane.world.query(Box, without=[Velocity]):
            width, height = block[Box].width, block[Box].height
            left, top = self.place(block, [(-width / 2, height / 2)])[0]
            with canvas.clipped(stage.rect):
                canvas.box(Rect(left, top, width * stage.scale, height * stage.scale + 2), palette.GROUND)
                canvas.box(Rect(left, top, width * stage.scale, 2), palette.EDGE)

    def draw(self, body: Entity, color: Color) -> None:
        """All of a polygon must be in sight of its origin. A body without a shape is not drawn."""
        canvas, scale, stroke = self._canvas, self._stage.scale, self.stroke
        fill, grain = (palette.mix(palette.PANEL, color, share) for share in (0.24, 0.5))
        if Circle in body:
            radius = body[Circle].radius
            (x, y), *spoke = self.place(body, [(0, 0), (-0.75 * radius, 0), (0.75 * radius, 0)])
            canvas.circle(x, y, radius * scale, fill)
            canvas.line(spoke, grain, stroke)
            canvas.circle(x, y, radius * scale, color, stroke=stroke)
        elif Box in body:
            width, height = body[Box].width, body[Box].height
            ends = self.place(body, [(-width / 2, 0), (width / 2, 0)])
            canvas.slab(ends, height * scale, fill, radius=stroke)
            if width == height:
                x = 0.32 * width
                brace = [(-x, -x), (x, -x), (x, x), (-x, x), (-x, -x), (x, x)]
                canvas.line(self.place(body, brace), grain, stroke)
            canvas.slab(ends, height * scale, color, radius=stroke, stroke=stroke)
        elif Capsule in body:
            core, width = (
                self.place(body, [body[Capsule].a, body[Capsule].b]),
                2 * body[Capsule].radius * scale,
            )
            canvas.line(core, color, width)
            canvas.line(core, fill, width - 2 * stroke)
        elif Polygon in body:
            points = body[Polygon].points
            placed = self.place(body, [(0, 0), *points, points[0]])
            canvas.fan(placed[0], placed[1:], fill)
            canvas.line(placed[1:], color, stroke)
