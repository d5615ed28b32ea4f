"""Components: immutable, typed values that are checked when made."""

from carom.components.declare import component
from carom.components.filtering import Layers, OneWay, Sensor
from carom.components.material import ContactSpring, Friction, Restitution
from carom.components.motion import (
    Drag,
    Force,
    GravityScale,
    Kinematic,
    Mass,
    Position,
    Rotation,
    Spin,
    Velocity,
)
from carom.components.shape import Box, Capsule, Chain, Circle, Polygon, Segment

__all__ = [
    "Box",
    "Capsule",
    "Chain",
    "Circle",
    "ContactSpring",
    "Drag",
    "Force",
    "Friction",
    "GravityScale",
    "Kinematic",
    "Layers",
    "Mass",
    "OneWay",
    "Polygon",
    "Position",
    "Restitution",
    "Rotation",
    "Segment",
    "Sensor",
    "Spin",
    "Velocity",
    "component",
]
