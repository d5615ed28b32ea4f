"""Who meets whom."""

from typing import Annotated

from carom.components.declare import component
from carom.components.rules import Number, Object, check_direction

ALL_LAYERS = 2**32 - 1

Bits = Annotated[int, Number(int, 0, ALL_LAYERS, "a set of up to 32 bits (0 to 0xFFFFFFFF)")]


@component
class Layers:
    """Bit sets: two entities meet only if each one's `member` shares a bit with the other's `mask`.

    Absent, an entity is a member of bit 0 and meets all layers.
    """

    member: Bits
    mask: Bits


@component
class Sensor:
    """Blocks nothing. Overlaps with it are reported as entries and exits."""


@component
class OneWay:
    """Makes a static or kinematic shape solid only from the side that `direction` points to.

    The direction turns with the entity. A body that has not wholly cleared the shape passes through.
    """

    direction: Annotated[tuple[float, float], Object(check_direction)] = (0.0, 1.0)
