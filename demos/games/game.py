"""What the games share: a screen of one size in any window, a few lines of text, and the common keys."""

from collections.abc import Callable

import arcade

from carom import ExactSystem, System
from carom.arcade import PhysicsPlugin
from carom.demos import palette

WIDTH, HEIGHT = 1280, 760
FONT = "Liberation Sans"

arcade.resources.load_liberation_fonts()


class Game(arcade.View):
    """A game fills in `start`, `play` and `draw`, and takes Arcade's key and mouse events as usual."""

    KEYS = ""
    SKY = palette.BACKGROUND
    HAS_OVERLAY = True
    physics: PhysicsPlugin

    def __init__(self, system: System | None = None, leave: Callable[[], None] = arcade.exit) -> None:
        super().__init__()
        self.system, self._leave = system or ExactSystem(), leave
        self.camera, self._text_camera = arcade.Camera2D(), arcade.Camera2D()
        self._status = _text(24, HEIGHT - 24, 17, "left")
        self._banner = _text(WIDTH / 2, HEIGHT * 0.42, 26, "center")
        self._keys = _text(WIDTH / 2, 14, 11, "center")
        overlay = "     Tab: show the physics" * self.HAS_OVERLAY
        self._keys.text = f"{self.KEYS}{overlay}     R: restart     Esc: leave"
        self._debug = False
        self.restart()

    def start(self) -> None:
        """Make `physics` and the level."""
        raise NotImplementedError

    def play(self, dt: float) -> None:
        """Advance by a frame."""
        raise NotImplementedError

    def draw(self) -> None:
        """Draw the level, through `camera`."""
        raise NotImplementedError

    def status(self) -> str:
        """The line at the top of the screen."""
        return f"Score {self.score}"

    def restart(self) -> None:
        self.score = 0
        self.banner = ""
        """A line in the middle of the screen."""
        self.camera.position = self._text_camera.position = WIDTH / 2, HEIGHT / 2
        self.start()

    def point(self, x: float, y: float) -> arcade.Vec2:
        """Where in the world the mouse is."""
        return arcade.Vec2(*self.camera.unproject((x, y))[:2])

    def on_show_view(self) -> None:
        self.on_resize(*self.window.size)

    def on_resize(self, width: int, height: int) -> None:
        scale = max(min(width / WIDTH, height / HEIGHT), 0.01)  # A minimised window can have no size.
        for camera in (self.camera, self._text_camera):
            camera.viewport = arcade.XYWH(width / 2, height / 2, WIDTH * scale, HEIGHT * scale)
            camera.projection = arcade.XYWH(0, 0, WIDTH, HEIGHT)

    def on_update(self, delta_time: float) -> None:
        self.play(delta_time)

    def on_draw(self) -> None:
        self.clear(arcade.color.BLACK)
        self.clear(self.SKY, viewport=self.camera.viewport.lbwh_int)
        with self.camera.activate():
            self.draw()
            if self._debug:
                self.physics.draw_debug()
        self._status.text, self._banner.text = self.status(), self.banner
        with self._text_camera.activate():
            for line in (self._status, self._banner, self._keys):
                if line.text:
                    plate = arcade.LRBT(line.left - 10, line.right + 10, line.bottom - 4, line.top + 4)
                    arcade.draw_rect_filled(plate, (*palette.BACKGROUND, 190))
                    line.draw()

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == arcade.key.R:
            self.restart()
        elif symbol == arcade.key.TAB:
            self._debug = self.HAS_OVERLAY and not self._debug
        elif symbol == arcade.key.ESCAPE:
            self._leave()


def block(
    width: int, height: int, x: float, y: float, color: palette.Color, angle: float = 0
) -> arcade.Sprite:
    return arcade.SpriteSolidColor(width, height, x, y, (*color, 255), angle)


def disc(radius: int, x: float, y: float, color: palette.Color) -> arcade.Sprite:
    return arcade.SpriteCircle(radius, (*color, 255), center_x=x, center_y=y)


def _text(x: float, y: float, size: float, side: str) -> arcade.Text:
    return arcade.Text("", x, y, palette.TEXT, size, font_name=FONT, anchor_x=side, anchor_y="center")
