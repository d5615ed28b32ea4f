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


class Gallery(arcade.View):
    """Calls `open_demo` with the name on the card that is picked."""

    def __init__(self, canvas: Canvas, open_demo: Callable[[str], None]) -> None:
        super().__init__()
        self._canvas, self._open_demo = canvas, open_demo
        self._previews = [Playback(scene) for scene in SCENES.values()]
        self._across = math.ceil(math.sqrt(len(self._previews)))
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
            rows = screen.inset(40, 100, 40, 36).rows(*[1] * math.ceil(len(SCENES) / self._across), gap=18)
            cells = [cell for row in rows for cell in row.columns(*[1] * self._across, gap=18)]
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
        LOOKS[scene.name].preview(canvas, rect.inset(20, 18, 20, 100), playback)
        x, y = rect.left + 20, rect.bottom - 74
        canvas.text(scene.name.capitalize(), x, y, size=20, bold=True)
        if index < 9:
            key_cap(canvas, str(index + 1), rect.right - 40, y)
        for line, text in enumerate(wrapped(canvas, scene.summary, rect.width - 40, 14)):
            canvas.text(text, x, y + 28 + 19 * line, palette.MUTED)

    def _draw_systems(self, rect: Rect) -> None:
        canvas = self._canvas
        canvas.box(rect, palette.RAISED, radius=10, stroke=1)
        canvas.text("Swap the system in mid-flight", rect.left + 20, rect.top + 32, size=16, bold=True)
        rows = rect.inset(20, 58, 20, 14).rows(*[1] * len(SYSTEMS), gap=0)
        for row, choice in zip(rows, SYSTEMS.values(), strict=True):
            canvas.circle(row.left + 8, row.y, 8, choice.color)
            canvas.text(choice.label, row.left + 30, row.y - 10, choice.color, bold=True)
            canvas.text(choice.method, row.left + 30, row.y + 10, palette.MUTED)
