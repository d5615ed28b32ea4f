"""Draws lines through the current camera, at widths that are given in pixels."""

from __future__ import annotations

from itertools import product

import arcade
import numpy as np
from arcade.types import RGBOrA255
from numpy.typing import NDArray

# Points are complex numbers here, so that turning one is a product.
Points = NDArray[np.complex128]


def strokes(paths: Points) -> Points:
    """The two ends of each stretch of some paths, which are the rows of an array."""
    return np.stack([paths[..., :-1], paths[..., 1:]], axis=-1).reshape(-1, 2)


class Pen:
    """Leaves out what the camera cannot see, as Arcade takes its points one by one."""

    def __init__(self) -> None:
        context = arcade.get_window().ctx
        # From the plane z = 0 to the viewport, whose corners are at 1 and -1.
        matrix = np.reshape(context.projection_matrix @ context.view_matrix, (4, 4)).T
        back = np.linalg.pinv(matrix[np.ix_((0, 1, 3), (0, 1, 3))])
        seen = back @ np.array([(x, y, 1) for x, y in product((-1, 1), repeat=2)]).T
        corners = (seen[0] + 1j * seen[1]) / seen[2]
        self.pixel = float(abs(corners[2] - corners[0]) / max(context.viewport[2], 1))
        """The size of a pixel in the world."""
        self._left, self._right = corners.real.min(), corners.real.max()
        self._bottom, self._top = corners.imag.min(), corners.imag.max()

    def sees(self, points: Points, reach: float | NDArray[np.float64]) -> NDArray[np.bool_]:
        """Which points may have something within `reach` of them on the screen."""
        x, y = points.real, points.imag
        seen: NDArray[np.bool_] = (
            (x >= self._left - reach)
            & (x <= self._right + reach)
            & (y >= self._bottom - reach)
            & (y <= self._top + reach)
        )
        return seen

    def lines(self, ends: Points, color: RGBOrA255, width: float = 1) -> None:
        """Join the two points in each row."""
        lengths = np.abs(ends[:, 1] - ends[:, 0])
        ends = ends[(lengths > 0) & self.sees(ends[:, 0], lengths + width * self.pixel)]
        if len(ends):
            arcade.draw_lines(_pairs(ends.ravel()), color, width * self.pixel)

    def dots(self, points: Points, color: RGBOrA255, size: float) -> None:
        points = points[self.sees(points, size * self.pixel)]
        if len(points):
            arcade.draw_points(_pairs(points), color, size * self.pixel)


def _pairs(points: Points) -> list[tuple[float, float]]:
    return list(zip(points.real.tolist(), points.imag.tolist(), strict=True))
