"""The screen with a card for each demo."""

import math
from collections.abc import Callable

import arcade

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes import SCENES
from carom.demos.systems import SYSTEMS
from carom.demos.ui.canvas import Canvas
from carom.demos.ui.rect import Rect
from carom.demos.ui.widgets import key_cap, key_hints, panel, wrapped
from carom.demos.views.looks import LOOKS
from carom.demos.views.player import LONGEST_FRAME

_HINTS = (("← ↑ ↓ →", "choose"), ("Enter", "open"), ("Esc", "quit"))
_ROWS = 2


class Gallery(arcade.View):
    """Calls `open_demo` with the name on the card that is picked."""

    def __init__(self, canvas: Canvas, open_demo: Callable[[str], None]) -> None:
        super().__init__()
        self._canvas, self._open_demo = canvas, open_demo
        self._previews = [Playback(scene) for scene in SCENES.values()]
        self._across = math.ceil(len(self._previews) / _ROWS)
        self.selected = 0
        self.cards: list[Rect] = []

    def on_update(self, delta_time: float) -> None:
        for index, playback in enumerate(self._previews):
            if index == self.selected and playback.is_over:
                playback.reset()
            # Only one card plays for ever, so that the gallery stays cheap however many demos it has.
            if index == self.selected or playback.time < LOOKS[playback.scene.name].POSTER:
                playback.advance(min(delta_time, LONGEST_FRAME))

    def on_draw(self) -> None:
        canvas = self._canvas
        with canvas.frame() as screen:
            x = 40 + canvas.text("Carom", 40, 52, size=34, bold=True) + 18
            canvas.text("Physics for Arcade, under four interchangeable systems", x, 58, palette.MUTED, 16)
            key_hints(canvas, _HINTS, screen.right - 40, 58)
            rows = screen.inset(40, 100, 40, 36).rows(*[1] * _ROWS, gap=14)
            cells = [cell for row in rows for cell in row.columns(*[1] * self._across, gap=14)]
            self.cards = cells[: len(SCENES)]
            for index, rect in enumerate(self.cards):
                self._draw_card(rect, index)
            if len(cells) > len(SCENES):
                self._draw_systems(cells[-1])

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        key, count = arcade.key, len(self._previews)
        moves = {key.LEFT: -1, key.RIGHT: 1, key.UP: -self._across, key.DOWN: self._across}
        if symbol in moves and self.selected + moves[symbol] >= 0:
            self.selected = min(self.selected + moves[symbol], count - 1)
        elif key.KEY_1 <= symbol < key.KEY_1 + min(count, 9):
            self._open(symbol - key.KEY_1)
        elif symbol in (key.ENTER, key.NUM_ENTER, key.SPACE):
            self._open(self.selected)
        elif symbol == key.ESCAPE:
            self.window.close()

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> None:
        if (index := self._card_at(x, y)) is not None:
            self.selected = index

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> None:
        if button == arcade.MOUSE_BUTTON_LEFT and (index := self._card_at(x, y)) is not None:
            self._open(index)

    def _card_at(self, x: float, y: float) -> int | None:
        point = self._canvas.point(x, y)
        return next((index for index, rect in enumerate(self.cards) if rect.holds(*point)), None)

    def _open(self, index: int) -> None:
        self.selected = index
        self._open_demo(self._previews[index].scene.name)

    def _draw_card(self, rect: Rect, index: int) -> None:
        canvas, playback = self._canvas, self._previews[index]
        scene = playback.scene
        panel(canvas, rect)
        if index == self.selected:
            canvas.box(rect, palette.TEAL, radius=10, stroke=2)
        LOOKS[scene.name].preview(canvas, rect.inset(16, 16, 16, 116), playback)
        x, y = rect.left + 16, rect.bottom - 90
        canvas.text(scene.name.capitalize(), x, y, size=20, bold=True)
        if index < 9:
            key_cap(canvas, str(index + 1), rect.right - 36, y)
        for line, text in enumerate(wrapped(canvas, scene.summary, rect.width - 32, 13)):
            canvas.text(text, x, y + 28 + 18 * line, palette.MUTED, 13)

    def _draw_systems(self, rect: Rect) -> None:
        canvas = self._canvas
        canvas.box(rect, palette.RAISED, radius=10, stroke=1)
        canvas.text("Swap systems in mid-flight", rect.left + 16, rect.top + 28, size=15, bold=True)
        rows = rect.inset(16, 50, 16, 6).rows(*[1] * len(SYSTEMS), gap=0)
        for row, choice in zip(rows, SYSTEMS.values(), strict=True):
            canvas.circle(row.left + 7, row.top + 12, 7, choice.color)
            canvas.text(choice.label, row.left + 24, row.top + 12, choice.color, bold=True)
            for line, text in enumerate(wrapped(canvas, choice.method, row.width - 24, 13)):
                canvas.text(text, row.left + 24, row.top + 30 + 16 * line, palette.MUTED, 13)
