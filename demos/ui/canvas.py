"""Smooth shapes and text, gathered over a frame and drawn in one call."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, Literal

import arcade
import numpy as np
from arcade.gl import BufferDescription
from numpy.typing import ArrayLike, NDArray

from carom.demos import palette
from carom.demos.palette import Color
from carom.demos.ui import shaders
from carom.demos.ui.glyphs import Glyphs
from carom.demos.ui.rect import Rect

LEAST_SIZE = 1280, 760
"""The canvas is scaled to be at least this large in its own units, so a layout fits any window."""

Align = Literal["left", "center", "right"]
_SHIFTS = {"left": 0.0, "center": 0.5, "right": 1.0}
_HALF_CAPITAL = 0.345
_FLOATS_A_MARK = 18


class Canvas:
    """Draws in the order of the calls, with y pointing down.

    Edges are smoothed by the shader: multisampling and Arcade's one call a shape are both too slow
    where OpenGL runs in software.
    """

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        context = window.ctx
        self._glyphs = Glyphs(context)
        self._program = context.program(vertex_shader=shaders.VERTEX, fragment_shader=shaders.FRAGMENT)
        self._buffer = context.buffer(reserve=4 * _FLOATS_A_MARK, usage="stream")
        corners = context.buffer(data=np.array([-1, -1, 1, -1, -1, 1, 1, 1], np.float32).tobytes())
        names = ["in_box", "in_style", "in_color", "in_clip", "in_glyph"]
        marks = BufferDescription(self._buffer, "4f 4f 4f 4f 2f", names, instanced=True)
        self._geometry = context.geometry(
            [BufferDescription(corners, "2f", ["corner"]), marks], mode=context.TRIANGLE_STRIP
        )
        self._scale = 0.0
        self._clip: tuple[float, ...] = ()
        self._batches: list[NDArray[Any]] = []
        self._marks: list[float] = []

    @contextmanager
    def frame(self) -> Iterator[Rect]:
        """Clear the window, give its area, and at the end draw what was asked for."""
        width, height = self._pixels()
        scale = min(width / LEAST_SIZE[0], height / LEAST_SIZE[1])
        if scale != self._scale:
            self._scale = scale
            self._glyphs.clear()
        self._clip, self._batches, self._marks = (0, 0, width, height), [], []
        yield Rect(0, 0, width / scale, height / scale)
        self._close_batch()
        marks, context = np.concatenate(self._batches, dtype=np.float32), self._window.ctx
        self._window.clear(palette.BACKGROUND)
        self._buffer.orphan(size=marks.nbytes)
        self._buffer.write(marks.tobytes())
        self._glyphs.texture.use(0)
        self._program["screen"] = width, height
        with context.enabled(context.BLEND):
            # The window stays opaque, whatever is blended into it.
            context.blend_func = context.SRC_ALPHA, context.ONE_MINUS_SRC_ALPHA, context.ZERO, context.ONE
            self._geometry.render(self._program, instances=len(marks))
            context.blend_func = context.BLEND_DEFAULT

    @contextmanager
    def clipped(self, rect: Rect) -> Iterator[None]:
        """Show only what lies in `rect`, and in any rectangle that is in force already."""
        outer, inner = self._clip, self._edges(rect)
        self._clip = (*map(max, outer[:2], inner[:2]), *map(min, outer[2:], inner[2:]))
        yield
        self._clip = outer

    def point(self, x: float, y: float) -> tuple[float, float]:
        """Where on the canvas the mouse is."""
        width, height = max(self._window.width, 1), max(self._window.height, 1)
        scale = min(width / LEAST_SIZE[0], height / LEAST_SIZE[1])
        return x / scale, (height - y) / scale

    def box(self, rect: Rect, color: Color, *, radius: float = 0, stroke: float = 0) -> None:
        """Filled, or with a `stroke` only its outline. Its edges fall on whole pixels."""
        left, top, right, bottom = self._edges(rect)
        half_width, half_height = max(right - left, 1) / 2, max(bottom - top, 1) / 2
        box = left + half_width, top + half_height, half_width, half_height
        radius = min(radius * self._scale, half_width, half_height)
        self._marks += (*box, 1, 0, radius, stroke * self._scale, *color, 1, *self._clip, 0, 0)

    def circle(
        self, x: float, y: float, radius: float, color: Color, *, alpha: float = 1, stroke: float = 0
    ) -> None:
        x, y, radius, stroke = x * self._scale, y * self._scale, radius * self._scale, stroke * self._scale
        self._marks += (x, y, radius, radius, 1, 0, radius, stroke, *color, alpha, *self._clip, 0, 0)

    def circles(self, centres: ArrayLike, radius: float, color: ArrayLike) -> None:
        """Many discs at (n, 2) points. The colour is one for all, or one for each."""
        points = np.asarray(centres, float) * self._scale
        marks = np.zeros((len(points), _FLOATS_A_MARK))
        marks[:, :2], marks[:, [2, 3, 6]], marks[:, 4] = points, radius * self._scale, 1
        self._add_batch(marks, color)

    def line(self, points: ArrayLike, color: ArrayLike, width: ArrayLike = 1.5) -> None:
        """Join (n, 2) points. The colour and the width are one for all, or one for each stretch."""
        path = np.asarray(points, float) * self._scale
        if len(path) < 2:
            return
        ways = path[1:] - path[:-1]
        angles, radii = np.arctan2(ways[:, 1], ways[:, 0]), np.multiply(width, self._scale / 2)
        marks = np.zeros((len(ways), _FLOATS_A_MARK))
        marks[:, :2], marks[:, 2] = path[:-1] + ways / 2, np.hypot(ways[:, 0], ways[:, 1]) / 2 + radii
        marks[:, 3] = marks[:, 6] = radii
        marks[:, 4], marks[:, 5] = np.cos(angles), np.sin(angles)
        self._add_batch(marks, color)

    def slab(
        self, ends: ArrayLike, width: float, color: Color, *, radius: float = 0, stroke: float = 0
    ) -> None:
        """A turned box, between the middles of two opposite sides."""
        start, end = (complex(*point) * self._scale for point in np.asarray(ends).tolist())
        centre, way = (start + end) / 2, (end - start) / abs(end - start)
        box = centre.real, centre.imag, abs(end - start) / 2, width * self._scale / 2
        style = way.real, way.imag, radius * self._scale, stroke * self._scale
        self._marks += (*box, *style, *color, 1, *self._clip, 0, 0)

    def fan(self, hub: ArrayLike, points: ArrayLike, color: Color) -> None:
        """Fill the triangles from a hub to a line of points. The edges are hard, and want an outline."""
        apex, *rim = (complex(*point) * self._scale for point in np.vstack([hub, points]).tolist())
        for start, end in pairwise(rim):
            # On its longest side a triangle fits in a box, with its third corner on the opposite side.
            turns = (start, end, apex), (end, apex, start), (apex, start, end)
            a, b, c = max(turns, key=lambda corners: abs(corners[1] - corners[0]))
            if ((c - a) / (b - a)).imag < 0:
                a, b = b, a
            way = (b - a) / abs(b - a)
            tip = (c - (a + b) / 2) / way
            centre = (a + b) / 2 + way * 0.5j * tip.imag
            box = centre.real, centre.imag, abs(b - a) / 2, tip.imag / 2
            self._marks += (*box, way.real, way.imag, tip.real, -2, *color, 1, *self._clip, 0, 0)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        color: Color = palette.TEXT,
        size: float = 14,
        *,
        bold: bool = False,
        align: Align = "left",
    ) -> float:
        """Write a line whose capitals are centred on `y`, and return its width."""
        glyphs = self._glyphs.of(text, self._font_size(size), bold)
        total = sum(glyph.advance for glyph in glyphs)
        pen = float(round(x * self._scale - total * _SHIFTS[align]))
        baseline = round((y + size * _HALF_CAPITAL) * self._scale)
        style = (1, 0, 0, -1, *color, 1, *self._clip)
        for advance, left, top, width, height, u, v in glyphs:
            centre = round(pen) + left + width / 2, baseline + top + height / 2
            self._marks += (*centre, width / 2, height / 2, *style, u, v)
            pen += advance
        return total / self._scale

    def width_of(self, text: str, size: float = 14, *, bold: bool = False) -> float:
        return (
            sum(glyph.advance for glyph in self._glyphs.of(text, self._font_size(size), bold)) / self._scale
        )

    def _pixels(self) -> tuple[int, int]:
        width, height = self._window.get_framebuffer_size()
        return max(width, 1), max(height, 1)  # A minimised window can have no size.

    def _font_size(self, size: float) -> int:
        return max(1, round(size * self._scale))

    def _edges(self, rect: Rect) -> tuple[int, ...]:
        return tuple(round(edge * self._scale) for edge in (rect.left, rect.top, rect.right, rect.bottom))

    def _add_batch(self, marks: NDArray[Any], color: ArrayLike) -> None:
        marks[:, 8:11], marks[:, 11:16] = color, (1, *self._clip)
        self._close_batch()
        self._batches.append(marks)

    def _close_batch(self) -> None:
        self._batches.append(np.array(self._marks, np.float32).reshape(-1, _FLOATS_A_MARK))
        self._marks = []
