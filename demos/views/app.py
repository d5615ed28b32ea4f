"""Leads from one screen of the gallery to the next."""

from collections.abc import Mapping
from importlib import import_module

import arcade

from carom.demos.games import GAMES
from carom.demos.playback import Playback
from carom.demos.scenes import SCENES
from carom.demos.systems import SYSTEMS, Choice
from carom.demos.ui.canvas import LEAST_SIZE, Canvas
from carom.demos.views.gallery import Gallery
from carom.demos.views.loading import Loading
from carom.demos.views.player import Player


class App:
    """The screens of one window."""

    def __init__(self, window: arcade.Window) -> None:
        self._window = window
        self._canvas = Canvas(window)
        self._gallery: Gallery | None = None
        window.set_minimum_size(LEAST_SIZE[0] // 2, LEAST_SIZE[1] // 2)

    def start(
        self,
        name: str | None = None,
        system: str | Choice | None = None,
        settings: Mapping[str, float] | None = None,
    ) -> None:
        """Show the loading screen, and then the demo with this name or else the gallery."""
        then = self.show_gallery if name is None else lambda: self.show_demo(name, system, settings)
        self._window.show_view(Loading(self._canvas, then))

    def show_gallery(self) -> None:
        self._gallery = self._gallery or Gallery(self._canvas, self.show_demo)
        self._window.set_caption("Carom")
        self._window.show_view(self._gallery)

    def show_demo(
        self, name: str, system: str | Choice | None = None, settings: Mapping[str, float] | None = None
    ) -> None:
        self._window.set_caption(f"Carom: {name}")
        if name in GAMES:
            game = getattr(import_module(f"carom.demos.games.{name}"), name.capitalize())
            choice = system if isinstance(system, Choice) else SYSTEMS[system or "exact"]
            self._window.show_view(game(choice.make(), self.show_gallery))
        else:
            playback = Playback(SCENES[name], system, settings)
            self._window.show_view(Player(self._canvas, playback, self.show_gallery))
