"""Small parts that several screens share."""

from collections.abc import Iterable

from carom.demos import palette
from carom.demos.palette import Color
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect


def panel(canvas: Canvas, rect: Rect, title: str = "", color: Color = palette.TEXT) -> None:
    canvas.box(rect, palette.PANEL, radius=10)
    canvas.text(title, rect.left + 14, rect.top + 20, color, bold=True)


def key_cap(canvas: Canvas, key: str, x: float, y: float) -> float:
    """Draw a key from `x` on, and return its width."""
    cap = Rect(x, y - 10, max(20, canvas.width_of(key, 12, bold=True) + 12), 20)
    canvas.box(cap, palette.GROUND, radius=5)
    canvas.text(key, cap.x, y, size=12, bold=True, align="center")
    return cap.width


def key_hints(canvas: Canvas, hints: Iterable[tuple[str, str]], right: float, y: float) -> None:
    """A row of keys and what they do, which ends at `right`."""
    for key, action in reversed(list(hints)):
        right -= canvas.text(action, right, y, palette.MUTED, 13, align="right") + 6
        right -= max(20, canvas.width_of(key, 12, bold=True) + 12)
        key_cap(canvas, key, right, y)
        right -= 16


def legend(canvas: Canvas, rect: Rect, entries: Iterable[tuple[str, Color]]) -> None:
    """Name a panel's colours, across from its title."""
    right, y = rect.right - 22, rect.top + 20
    for label, color in reversed(list(entries)):
        right -= canvas.text(label, right, y, palette.MUTED, 13, align="right") + 10
        canvas.circle(right, y, 4, color)
        right -= 20


def reading(
    canvas: Canvas, label: str, value: str, rect: Rect, y: float, color: Color = palette.TEXT
) -> None:
    """A label at the left of a panel and its value at the right."""
    canvas.text(label, rect.left + 14, y, palette.MUTED, 13)
    canvas.text(value, rect.right - 14, y, color, 13, align="right")


def wrapped(canvas: Canvas, text: str, width: float, size: float) -> list[str]:
    """Break a text into lines that fit."""
    lines: list[str] = []
    for word in text.split():
        if lines and canvas.width_of(f"{lines[-1]} {word}", size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
