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
    Kinematic,
    Layers,
    Mass,
    OneWay,
    Polygon,
    Position,
    Restitution,
    Rotation,
    Segment,
    Sensor,
    Spin,
    Velocity,
    component,
)
from carom.engine.aim import Shot
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.query import Query
from carom.engine.events import Contact, Encounter, EventList, Events, Hit
from carom.engine.handlers import Subscription
from carom.engine.prediction.result import Prediction
from carom.engine.world import System, World
from carom.systems import EulerSystem, ExactSystem, PymunkSystem, SpringContactSystem
from carom.systems.loading import warm_up

__all__ = [
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "Contact",
    "ContactSpring",
    "Drag",
    "Encounter",
    "Entity",
    "EulerSystem",
    "EventList",
    "Events",
    "ExactSystem",
    "Force",
    "Friction",
    "GravityScale",
    "Hit",
    "Kinematic",
    "Layers",
    "Mass",
    "OneWay",
    "Polygon",
    "Position",
    "Prediction",
    "PymunkSystem",
    "Query",
    "Restitution",
    "Rotation",
    "Segment",
    "Sensor",
    "Shot",
    "Spin",
    "SpringContactSystem",
    "Subscription",
    "System",
    "Velocity",
    "World",
    "component",
    "warm_up",
]
