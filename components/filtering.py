"""Who meets whom."""

from typing import Annotated

from carom.components.declare import component
from carom.components.rules import Number

ALL_LAYERS = 2**32 - 1

Bits = Annotated[int, Number(int, 0, ALL_LAYERS, "a set of up to 32 bits (0 to 0xFFFFFFFF)")]


@component
class Layers:
    """Bit sets: two entities meet only if each one's `member` shares a bit with the other's `mask`.

    Absent, an entity is a member of layer 1 (the lowest bit) and meets all layers.
    """

    member: Bits
    mask: Bits
