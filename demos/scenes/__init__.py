"""The demos' worlds, built by plain functions that need no window."""

from carom.demos.scenes import bounce, drag, spring, stairs, tunnel

SCENES = {module.SCENE.name: module.SCENE for module in (bounce, tunnel, drag, stairs, spring)}
