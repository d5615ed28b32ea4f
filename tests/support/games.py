"""Plays a game by the events of a real window. Import it once Arcade is known to load."""

import arcade


class Hands:
    """Points are the world's, and reach the game as the window's pixels."""

    def __init__(self, window, game):
        self.window, self.game = window, game
        window.show_view(game)

    def send(self, event, *arguments):
        # The window's own dispatch_event would queue it for a running event loop.
        super(arcade.pyglet.window.BaseWindow, self.window).dispatch_event(event, *arguments)

    def wait(self, seconds=1 / 60):
        for _ in range(round(seconds * 60)):
            self.send("on_update", 1 / 60)

    def wait_for(self, condition, seconds, meanwhile=lambda: None):
        for _ in range(round(seconds * 60)):
            if condition():
                return
            meanwhile()
            self.wait()
        raise AssertionError(f"it did not happen in {seconds} s")

    def look(self):
        self.send("on_draw")

    def move(self, x, y):
        self.send("on_mouse_motion", *self.game.camera.project((x, y)), 0, 0)

    def click(self, x, y):
        for event in ("on_mouse_press", "on_mouse_release"):
            self.send(event, *self.game.camera.project((x, y)), arcade.MOUSE_BUTTON_LEFT, 0)

    def hold(self, symbol):
        self.send("on_key_press", symbol, 0)

    def release(self, symbol):
        self.send("on_key_release", symbol, 0)

    def tap(self, symbol):
        self.hold(symbol)
        self.release(symbol)
