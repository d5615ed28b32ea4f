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
    """Its scale is logarithmic, as settings span decades."""

    name: str
    setting: Setting
    rect: Rect

    @property
    def rail(self) -> Rect:
        return Rect(self.rect.left + 104, self.rect.y - 2, self.rect.width - 220, 4)

    def value_at(self, x: float) -> float:
        """To two digits."""
        share = min(max((x - self.rail.left) / self.rail.width, 0), 1)
        return float(f"{self.setting.low * (self.setting.high / self.setting.low) ** share:.2g}")

    def draw(self, canvas: Canvas, value: float) -> None:
        rect, rail, setting = self.rect, self.rail, self.setting
        filled = rail._replace(width=rail.width * math.log(value / setting.low, setting.high / setting.low))
        panel(canvas, rect)
        canvas.text(self.name.capitalize(), rect.left + 14, rect.y, bold=True)
        canvas.text(f"{value:,g} {setting.unit}", rect.right - 14, rect.y, align="right")
        canvas.box(rail, palette.GROUND, radius=2)
        canvas.box(filled, palette.TEAL, radius=2)
        canvas.circle(filled.right, rail.y, 8, palette.TEXT)
