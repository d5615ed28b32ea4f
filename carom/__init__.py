"""Carom: entity-component physics for the Arcade game library."""

from carom.components import (
    Box,
    Capsule,
    Chain,
    Circle,
    ContactSpring,
    Drag,
    Force,
    Friction,
    GravityScale,
    Layers,
    Mass,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Spin,
    Velocity,
    component,
)
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.query import Query
from carom.engine.events import Contact, Events, Hit, Hits
from carom.engine.world import System, World
from carom.systems import EulerSystem, ExactSystem, SpringContactSystem
from carom.systems.loading import warm_up

__all__ = [
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "Contact",
    "ContactSpring",
    "Drag",
    "Entity",
    "EulerSystem",
    "Events",
    "ExactSystem",
    "Force",
    "Friction",
    "GravityScale",
    "Hit",
    "Hits",
    "Layers",
    "Mass",
    "Polygon",
    "Position",
    "Query",
    "Restitution",
    "Rotation",
    "Segment",
    "Spin",
    "SpringContactSystem",
    "System",
    "Velocity",
    "World",
    "component",
    "warm_up",
]
