"""A slider for one of a scene's settings."""

import math
from dataclasses import dataclass

from carom.demos import palette
from carom.demos.scene import Setting
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.widgets import panel


@dataclass(frozen=True)
class Slider:
    """Its scale is logarithmic, as settings span decades, but even for a count."""

    name: str
    setting: Setting
    rect: Rect

    @property
    def rail(self) -> Rect:
        return Rect(self.rect.left + 104, self.rect.y - 2, self.rect.width - 220, 4)

    def value_at(self, x: float) -> float:
        """To two digits, or to a whole count."""
        share = min(max((x - self.rail.left) / self.rail.width, 0), 1)
        if self.setting.whole:
            return round(self.setting.low + share * (self.setting.high - self.setting.low))
        return float(f"{self.setting.low * (self.setting.high / self.setting.low) ** share:.2g}")

    def draw(self, canvas: Canvas, value: float) -> None:
        rect, rail, setting = self.rect, self.rail, self.setting
        filled = rail._replace(width=rail.width * self._share_of(value))
        panel(canvas, rect)
        canvas.text(self.name.capitalize(), rect.left + 14, rect.y, bold=True)
        canvas.text(f"{value:,g} {setting.unit}".strip(), rect.right - 14, rect.y, align="right")
        canvas.box(rail, palette.GROUND, radius=2)
        canvas.box(filled, palette.TEAL, radius=2)
        for count in range(round(setting.low), round(setting.high) + 1) if setting.whole else ():
            x = rail.left + rail.width * self._share_of(count)
            canvas.circle(x, rail.y, 4, palette.TEAL if count <= value else palette.EDGE)
        canvas.circle(filled.right, rail.y, 8, palette.TEXT)

    def _share_of(self, value: float) -> float:
        low, high = self.setting.low, self.setting.high
        return (value - low) / (high - low) if self.setting.whole else math.log(value / low, high / low)
