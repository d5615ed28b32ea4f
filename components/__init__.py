"""Components: immutable, typed values that are checked when made."""

from carom.components.character import Character
from carom.components.declare import component
from carom.components.filtering import Layers, OneWay, Sensor
from carom.components.joint import DistanceJoint, DragJoint, HingeJoint, Motor, SliderJoint, WeldJoint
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
    "Character",
    "Circle",
    "ContactSpring",
    "DistanceJoint",
    "Drag",
    "DragJoint",
    "Force",
    "Friction",
    "GravityScale",
    "HingeJoint",
    "Kinematic",
    "Layers",
    "Mass",
    "Motor",
    "OneWay",
    "Polygon",
    "Position",
    "Restitution",
    "Rotation",
    "Segment",
    "Sensor",
    "SliderJoint",
    "Spin",
    "Velocity",
    "WeldJoint",
    "component",
]
