"""Carom in an Arcade game."""

from carom.engine.arcade.plugin import PhysicsPlugin
from carom.engine.arcade.swarm import Swarm

__all__ = ["PhysicsPlugin", "Swarm"]
