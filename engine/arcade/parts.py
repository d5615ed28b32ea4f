"""Puts sprites on bodies as their parts, and gives the entities of a batch their further shapes."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import arcade
import numpy as np

from carom.components import (
    Area,
    Density,
    Fluid,
    Friction,
    Ladder,
    Mass,
    OneWay,
    PartOf,
    Restitution,
    Sensor,
)
from carom.engine.arcade.poses import poses_in
from carom.engine.arcade.sprites import poses_of
from carom.engine.core.vectors import turned_by
from carom.engine.ecs.body import HAS_DENSITY, HAS_MASS, HAS_SENSOR, SLOT_MASK, is_dynamic
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.kits import combined, kit_of
from carom.engine.ecs.mass import shares_of
from carom.engine.ecs.state import state_of
from carom.engine.world import World

_OF_A_PART = Area, Density, Fluid, Friction, Ladder, OneWay, Restitution, Sensor


def unplaced_part(kit: tuple[Any, ...]) -> PartOf | None:
    """A kit's `PartOf`, if it has neither an offset nor an angle."""
    return next((each for each in kit if type(each) is PartOf and each == PartOf(each.body)), None)


def mounted(
    kit: tuple[Any, ...], part: PartOf, sprite: arcade.BasicSprite, under: arcade.BasicSprite | None
) -> tuple[Any, ...]:
    """The kit, with its part where a sprite is. The body counts as where its own sprite is drawn."""
    if under is None:
        body = poses_in(part.body._state.store, np.array([part.body.id & SLOT_MASK]))
    else:
        body = poses_of([under])
    x, y, angle = (poses_of([sprite]) - body).ravel().tolist()
    placed = PartOf(part.body, turned_by(x, y, -body.item(2)), angle)
    return tuple(placed if each is part else each for each in kit)


class Parts:
    def __init__(self) -> None:
        self._groups: dict[tuple[int, int], tuple[tuple[Any, ...], Any, list[int]]] = {}
        """By the identities of a kit and a shape: those two, and the places of their bodies."""

    def add(self, body: int, kit: tuple[Any, ...], shape: object) -> None:
        """Raise unless the body, which has a kit like this one, can have the shape."""
        if (key := (id(kit), id(shape))) not in self._groups:
            if any(type(each) is PartOf for each in kit):
                raise ValueError("it has several shapes, and so cannot be a part")
            combined(0, kit_of((*kit, shape)))
            self._groups[key] = kit, shape, []
        self._groups[key][2].append(body)

    def spawn(self, world: World, entities: list[Entity]) -> None:
        """`entities` are those of the batch."""
        for kit, shape, places in self._groups.values():
            own = [each for each in kit if type(each) in _OF_A_PART]
            world.spawn_many({PartOf: {"body": [entities[place] for place in places]}}, shape, *own)
        for place in sorted({place for _, _, places in self._groups.values() for place in places}):
            _spread_mass(world, entities[place])


def _spread_mass(world: World, body: Entity) -> None:
    """Share out by area the mass that it would have had with one shape."""
    store, slot = state_of(world).store, body.id & SLOT_MASK
    if (has := store.has.item(slot)) & HAS_DENSITY or not (has & HAS_MASS or is_dynamic(has)):
        return
    members, whole = store.compounds.members_of(slot), body[Mass] if Mass in body else Mass(1)
    areas = (shares_of(store, members)["area"] * (store.has[members] & HAS_SENSOR == 0)).tolist()
    for member, area in zip(store.ids[members].tolist(), areas, strict=True):
        if area > 0:
            share = area / math.fsum(areas)
            moment = whole.moment and whole.moment * share
            world.entity(member).set(replace(whole, value=whole.value * share, moment=moment))
