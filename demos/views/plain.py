"""The screen on which a user's own world plays, as the plug-in's debug overlay draws it."""

import math
from collections.abc import Callable

import arcade

from carom import World
from carom.arcade import PhysicsPlugin
from carom.demos import palette
from carom.demos.scene import Bounds


class Plain(arcade.View):
    """Space pauses, R builds the world again, and Escape quits."""

    def __init__(self, build: Callable[[], World], bounds: Bounds) -> None:
        super().__init__(background_color=(*palette.BACKGROUND, 255))
        self._build, self._bounds, self._paused = build, bounds, False
        self._camera = arcade.Camera2D()
        self.physics = PhysicsPlugin(build())

    def on_update(self, delta_time: float) -> None:
        if not self._paused:
            self.physics.update(delta_time)

    def on_key_press(self, symbol: int, modifiers: int) -> None:
        if symbol == arcade.key.SPACE:
            self._paused = not self._paused
        elif symbol == arcade.key.R:
            self.physics = PhysicsPlugin(self._build())
        elif symbol == arcade.key.ESCAPE:
            self.window.close()

    def on_draw(self) -> None:
        (left, right, bottom, top), camera = self._bounds, self._camera
        width, height = max(self.width, 1), max(self.height, 1)
        pixel = max((right - left) / width, abs(top - bottom) / height)
        x, y = pixel * width / 2, math.copysign(pixel * height / 2, top - bottom)
        camera.viewport, camera.projection = self.window.rect, arcade.LRBT(-x, x, -y, y)
        camera.position = arcade.Vec2((left + right) / 2, (bottom + top) / 2)
        self.clear()
        with camera.activate():
            self.physics.draw_debug()
