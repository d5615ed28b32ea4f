"""The independent reference: the same world, moved by Pymunk."""

from carom.systems.pymunk.system import PymunkSystem

__all__ = ["PymunkSystem"]
