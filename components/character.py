"""A body that walks."""

import math
from dataclasses import KW_ONLY
from typing import Annotated

from carom.components.declare import component
from carom.components.rules import MaybePositive, NonNegative, Number

_SLOPE = Number(float, 0.0, 1.5, "an angle from 0 to 1.5 radians")


@component
class Character:
    """Makes a dynamic body walk, upright, on whatever lies against gravity. Brings `Velocity(0, 0)` along.

    It keeps to the ground over crests, steps and moving platforms until it jumps or is struck
    upwards, and has no friction with walls. See `Entity.walk`, `jump`, `drop` and `ground`.
    """

    walk: float = 0.0
    """The speed along the ground, in units a second, towards +x; towards +y if gravity lies along x."""
    _: KW_ONLY
    max_slope: Annotated[float, _SLOPE] = math.radians(50)
    """In radians. Anything steeper is a wall."""
    step: NonNegative = 0.0
    """The height, in units, of the steps that it walks up, and down without falling."""
    acceleration: MaybePositive = None
    """In units a second squared, which also sets how hard it pushes; by default five times gravity."""
    air_control: NonNegative = 0.5
    """The share of that acceleration which it has off the ground."""
