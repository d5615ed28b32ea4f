"""Carom in an Arcade game."""

from carom.engine.arcade.plugin import PhysicsPlugin

__all__ = ["PhysicsPlugin"]
