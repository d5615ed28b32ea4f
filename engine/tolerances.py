"""Every tolerance and limit of the engine, with its reason. None is in pixels or metres."""

# Ten times the fastest shot that games are tested with, in the game's units a second.
DEFAULT_MAX_SPEED = 1e7
