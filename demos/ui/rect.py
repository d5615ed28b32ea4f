"""Rectangles for laying out a screen, with y pointing down."""

from __future__ import annotations

from typing import NamedTuple


class Rect(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    @property
    def x(self) -> float:
        """Of the centre."""
        return self.left + self.width / 2

    @property
    def y(self) -> float:
        """Of the centre."""
        return self.top + self.height / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def inset(self, left: float, top: float, right: float, bottom: float) -> Rect:
        return Rect(self.left + left, self.top + top, self.width - left - right, self.height - top - bottom)

    def columns(self, *shares: float, gap: float = 12) -> list[Rect]:
        """Split from left to right, in proportion to `shares`."""
        unit = (self.width - gap * (len(shares) - 1)) / sum(shares)
        return [
            self._replace(left=self.left + unit * sum(shares[:index]) + gap * index, width=unit * share)
            for index, share in enumerate(shares)
        ]

    def rows(self, *shares: float, gap: float = 12) -> list[Rect]:
        """Split from top to bottom, in proportion to `shares`."""
        return [part._transposed() for part in self._transposed().columns(*shares, gap=gap)]

    def _transposed(self) -> Rect:
        return Rect(self.top, self.left, self.height, self.width)
