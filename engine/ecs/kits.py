"""Components on their way into the store: their checked fields, and the bit set that they add up to."""

from collections.abc import Iterable, Mapping
from typing import Any

from carom.components.declare import spec_of
from carom.components.vector import Vector
from carom.engine.ecs.body import (
    BITS,
    HAS_POSITION,
    HAS_ROTATION,
    HAS_VELOCITY,
    IS_PART,
    NEEDS_VELOCITY,
    check_combination,
)

Kit = Mapping[type[Any], Mapping[str, Any]]
"""Some components as checked values to store, by type and field."""


def kit_of(components: Iterable[object]) -> dict[type[Any], Mapping[str, Any]]:
    """The fields of each component, refusing what is not one and a type given twice."""
    kit: dict[type[Any], Mapping[str, Any]] = {}
    for value in components:
        kind = type(value)
        if kind not in BITS and "__carom__" not in kind.__dict__:
            if isinstance(value, type):
                spec_of(value)
                raise TypeError(f"expected a component, not its class: write {value.__name__}(...)")
            if isinstance(value, Vector):
                raise TypeError(f"{value!r} is not a component: write Position(*vector) or Velocity(*vector)")
            if isinstance(value, list | tuple):
                raise TypeError(f"{value!r} is not a component: unpack a list of components with *")
            raise TypeError(f"{value!r} is not a component: declare its class with @carom.component")
        if kind in kit:
            raise ValueError(f"{kind.__name__} is given twice")
        kit[kind] = value.__dict__
    return kit


def bits_of(kit: Kit) -> int:
    bits = 0
    for kind in kit:
        bits |= BITS.get(kind, 0)
    return bits


def with_implied(has: int) -> int:
    """A bit set with what some components bring along."""
    if has & IS_PART:
        has |= HAS_POSITION | HAS_ROTATION
    return has | HAS_VELOCITY if has & NEEDS_VELOCITY else has


def combined(has: int, kit: Kit) -> int:
    """The checked bit set of an entity that had `has` and is given `kit`."""
    has = with_implied(has | bits_of(kit))
    check_combination(has)
    return has
