"""Spawns many entities at once, although their shapes and materials differ."""

from __future__ import annotations

from typing import Any, NamedTuple

import arcade
import numpy as np
from numpy.typing import NDArray

from carom.components import PartOf, Position, Rotation, Spin
from carom.components.shape import SHAPES
from carom.engine.arcade.parts import Parts
from carom.engine.arcade.shapes import Shapes
from carom.engine.arcade.sprites import CANNOT_TURN, angle_of, poses_of
from carom.engine.core.records import NONE
from carom.engine.ecs import bulk
from carom.engine.ecs.body import HAS_CIRCLE, SLOT_MASK
from carom.engine.ecs.kits import combined, kit_of
from carom.engine.ecs.store import Store

Components = tuple[object, ...]
"""The components of an entity, other than its pose."""


def check_kit(kit: Components) -> None:
    """Raise unless one entity can have all these components, and take its pose from elsewhere."""
    parts = kit_of(kit)
    for kind in (Position, Rotation):
        if kind in parts:
            raise ValueError(f"{kind.__name__} comes from the sprite: set its position or angle instead")
    combined(HAS_CIRCLE * parts.keys().isdisjoint(SHAPES) * (PartOf in parts), parts)


def check_sprite(sprite: object) -> None:
    if not isinstance(sprite, arcade.BasicSprite):
        hint = ": use add_sprite_list" if isinstance(sprite, arcade.SpriteList) else ""
        raise TypeError(f"expected an arcade.Sprite, not {sprite!r}{hint}")


class Piece(NamedTuple):
    """A shape to be, and the components that go with it. Those with the same objects are stored together."""

    kit: Components
    shape: object = None
    """None for that of the sprite. One in the kit comes before both."""


class Batch:
    """Entities to be. All is checked as it is added, so that `spawn` cannot fail half-way."""

    def __init__(self, store: Store, taken: dict[arcade.BasicSprite, int]) -> None:
        self._taken = taken
        self.sprites: dict[arcade.BasicSprite, int] = {}
        """Each sprite's place in the batch."""
        self.count = 0
        self.parts = Parts()
        self._shapes = Shapes()
        self._poses: dict[int, tuple[float, float, float]] = {}
        """By place, for the entities without a sprite."""
        self._store = store
        self._groups: dict[tuple[int, int], tuple[Components, Components, list[int]]] = {}
        """By the identities of a kit and a shape: the kit, the kit with the shape, and their places."""
        self._has_shape: dict[int, bool] = {}

    def add_sprite(self, sprite: arcade.BasicSprite, body: Piece, *parts: Piece) -> None:
        check_sprite(sprite)
        if sprite in self.sprites or sprite in self._taken:
            raise ValueError(f"the sprite at {tuple(sprite.position)} is added twice")
        if not hasattr(sprite, "angle") and any(type(part) is Spin for part in body.kit):
            raise TypeError(CANNOT_TURN)
        if body.shape is None and not self._brings_shape(body.kit):
            body = Piece(body.kit, self._shapes.of(sprite))
        self._add(body, parts)
        self.sprites[sprite] = self.count - 1

    def add_shape(self, pose: tuple[float, float, float], body: Piece, *parts: Piece) -> None:
        Position(*pose[:2]), Rotation(pose[2])
        self._add(body, parts)
        self._poses[self.count - 1] = pose

    def spawn(self) -> NDArray[np.int64]:
        """Make the entities, in the order in which they were added, and return their ids."""
        store, poses = self._store, np.empty((3, self.count))
        poses[:, [*self.sprites.values()]] = poses_of([*self.sprites])
        for place, pose in self._poses.items():
            poses[:, place] = pose
        if np.isnan(poses).any():
            self._refuse_pose(np.isnan(poses.sum(axis=0)))
        if self.count == 1:
            ((_, kit, _),) = self._groups.values()
            x, y, angle = poses[:, 0].tolist()
            return np.array([store.spawn(kit_of([Position(x, y), Rotation(angle), *kit]))])
        ids = store.spawn_many(
            self.count, {Position: {"x": poses[0], "y": poses[1]}, Rotation: {"angle": poses[2]}}
        )
        slots = ids & SLOT_MASK
        for _, kit, places in self._groups.values():
            if len(places) == 1:
                store.set(slots.item(places[0]), kit_of(kit))
            else:
                store.set(slots[places], _shared(kit))
        return ids

    def _brings_shape(self, kit: Components) -> bool:
        if (known := self._has_shape.get(id(kit))) is None:
            known = self._has_shape[id(kit)] = any(type(part) in SHAPES for part in kit)
        return known

    def _add(self, body: Piece, parts: tuple[Piece, ...]) -> None:
        kit, shape = body
        if self._brings_shape(kit):
            shape, parts = None, ()
        if (group := self._groups.get(key := (id(kit), id(shape)))) is None:
            whole = kit if shape is None else (*kit, shape)
            check_kit(whole)
            if PartOf in (values := kit_of(whole)):
                self._store.compounds.check([NONE], [combined(0, values)], values, self._store)
            group = self._groups[key] = kit, whole, []
        for part in parts:
            self.parts.add(self.count, *part)
        group[2].append(self.count)
        self.count += 1

    def _refuse_pose(self, bad: NDArray[np.bool_]) -> None:
        sprite = next(sprite for sprite, place in self.sprites.items() if bad[place])
        try:
            Position(*sprite.position), Rotation(angle_of(sprite))
        except (TypeError, ValueError) as error:
            raise type(error)(f"the sprite at {tuple(sprite.position)} has no usable pose: {error}") from None


def _shared(kit: Components) -> dict[type[Any], dict[str, Any]]:
    return {
        kind: bulk.check_fields(kind, bulk.shared_fields(kind, values), 1)
        for kind, values in kit_of(kit).items()
    }
