"""Live plots, against time or another quantity."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.widgets import panel

Span = tuple[float, float]

# Of a smooth curve every eighth sample is drawn, and every one at which it bends by this much:
# gentler bends stay within half a pixel of the chord.
_STRIDE = 8
_SHARP_BEND = 0.06


def time_span(playback: Playback) -> Span:
    """The scene's length, or the latest stretch of that length if it plays on."""
    end = max(playback.time, playback.scene.seconds)
    return end - playback.scene.seconds, end


class Chart:
    """Draws its panel and axes when made, and then takes curves."""

    def __init__(
        self,
        canvas: Canvas,
        rect: Rect,
        title: str,
        times: Span,
        values: Span,
        label: Callable[[float], str] = "{:g}".format,
        tick: float | None = None,
        unit: str = "s",
    ) -> None:
        self._canvas, self._times, self._values = canvas, times, values
        self._area = area = rect.inset(54, 44, 22, 30)
        panel(canvas, rect, title)
        for value in _ticks(values, tick or _round_step(values, area.height / 30)):
            y = self._y(value)
            canvas.box(Rect(area.left, y, area.width, 1), palette.GRID if value else palette.GROUND)
            canvas.text(label(value), area.left - 8, y, palette.MUTED, 12, align="right")
        for time in _ticks(times, _round_step(times, area.width / 50)):
            x = self._x(time)
            canvas.box(Rect(x, area.top, 1, area.height), palette.GRID)
            canvas.text(f"{time:g} {unit}".strip(), x, area.bottom + 15, palette.MUTED, 12, align="center")

    def curve(
        self,
        times: NDArray[Any],
        values: NDArray[Any],
        color: palette.Color,
        width: float = 1.8,
        *,
        dots: bool = False,
    ) -> None:
        """Plot the values that are not NaN, with a dot on the last, or with `dots` on each."""
        known = np.flatnonzero(~np.isnan(values) & (times >= self._times[0]) & (times <= self._times[1]))
        if not len(known):
            return
        area = self._area
        # Far outside the chart a stretch would cost many pixels to draw and show none.
        y = np.clip(self._y(values[known]), area.top - area.height, area.bottom + area.height)
        points = np.column_stack([self._x(times[known]), y])
        if area.width < 2 * len(known):
            kept = known % _STRIDE == 0
            kept[1:-1] |= np.abs(np.diff(y, 2)) > _SHARP_BEND
            kept[[0, -1]] = True
            points = points[kept]
        with self._canvas.clipped(area.inset(-4, -4, -4, -4)):
            self._canvas.line(points, color, width)
            self._canvas.circles(points if dots else points[-1:], 3, color)

    def bars(self, edges: NDArray[Any], values: NDArray[Any], color: palette.Color) -> None:
        """A histogram, with one more edge than values."""
        area, sides, fill = self._area, self._x(edges), palette.mix(palette.PANEL, color, 0.7)
        for left, right, top in zip(sides, sides[1:], np.maximum(self._y(values), area.top), strict=False):
            if top < area.bottom:
                self._canvas.box(Rect(left + 1.5, top, right - left - 2, area.bottom - top), fill, radius=2)

    def _x(self, time: Any) -> Any:
        start, end = self._times
        return self._area.left + self._area.width * (time - start) / (end - start)

    def _y(self, value: Any) -> Any:
        bottom, top = self._values
        return self._area.bottom - self._area.height * (value - bottom) / (top - bottom)


def _round_step(span: Span, most: float) -> float:
    """1, 2 or 5 times a power of ten, giving at most so many steps."""
    least = abs(span[1] - span[0]) / most
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)


def _ticks(span: Span, step: float) -> Iterator[float]:
    first, last = (round(end / step, 9) for end in sorted(span))
    return (index * step for index in range(math.ceil(first), math.floor(last) + 1))
