"""Plays a scene, with or without a window."""

from collections.abc import Mapping

from carom.demos.scene import Scene
from carom.demos.systems import SYSTEMS, Choice
from carom.demos.track import Track


class Playback:
    """A scene's lanes on one clock, under a chosen system and settings."""

    def __init__(
        self, scene: Scene, system: str | Choice | None = None, settings: Mapping[str, float] | None = None
    ) -> None:
        self.scene = scene
        self.choice = system if isinstance(system, Choice) else SYSTEMS[system or scene.system]
        self.settings = {name: setting.default for name, setting in scene.settings.items()} | dict(
            settings or {}
        )
        self.reset()

    @property
    def system(self) -> str | None:
        """The name of the chosen system, unless it is the user's own."""
        return next((name for name, choice in SYSTEMS.items() if choice is self.choice), None)

    @property
    def chosen(self) -> list[Track]:
        """The tracks that run under the chosen system."""
        return [track for track in self.tracks if not track.lane.pinned]

    @property
    def is_over(self) -> bool:
        """Whether the scene has made its point, and nobody is playing with it."""
        return self.time >= self.scene.seconds and not any(track.is_played for track in self.tracks)

    def reset(self) -> None:
        """Start again, with the same system and settings."""
        self.time = 0.0
        self.tracks = [Track(lane) for lane in self.scene.build(self.choice.make(), **self.settings)]

    def advance(self, seconds: float) -> None:
        self.time += seconds
        for track in self.tracks:
            track.advance_to(self.time)

    def choose(self, system: str) -> None:
        """Swap the system in mid-flight."""
        self.choice = SYSTEMS[system]
        for track in self.chosen:
            track.lane.world.system = self.choice.make()

    def tune(self, name: str, value: float) -> None:
        """Change a setting: in mid-flight if the scene can, or else by starting again."""
        changed, self.settings[name] = value != self.settings[name], value
        if self.scene.tune:
            self.scene.tune([track.lane for track in self.tracks], **self.settings)
        elif changed:
            self.reset()
