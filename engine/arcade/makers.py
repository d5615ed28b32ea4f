"""Makes sprites for the entities that lack one, and keeps those through a rollback."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import arcade
import numpy as np

from carom.engine.arcade.links import Links
from carom.engine.core.callbacks import takes
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.query import Query
from carom.engine.ecs.state import State

Make = Callable[[Entity], arcade.Sprite]


class _Maker(NamedTuple):
    entities: Query
    make: Make
    sprites: arcade.SpriteList[Any]
    made: dict[int, arcade.Sprite]
    """By entity id, as of the last update."""


class Makers:
    def __init__(self, state: State, links: Links) -> None:
        self._state, self._links = state, links
        self._makers: dict[type[Any], _Maker] = {}
        self._version_seen = -1
        self._origin = state.store.lineage.origin

    def add(self, kind: type[Any], make: Make, sprites: arcade.SpriteList[Any]) -> None:
        """See `PhysicsPlugin.auto_sprites`."""
        entities = Query(self._state, [kind])
        maker = _Maker(entities, make, sprites, self._makers[kind].made if kind in self._makers else {})
        if not takes(make, 1):
            raise TypeError(f"make must be a function from an entity to a sprite, not {make!r}")
        if not isinstance(sprites, arcade.SpriteList):
            raise TypeError(f"the sprites go into a SpriteList, not {sprites!r}")
        self._makers[kind], self._version_seen = maker, -1

    def after_restore(self) -> None:
        """Take all sprites away if the world has become another, whose ids stand for other things."""
        if self._origin == self._state.store.lineage.origin:
            return
        self._origin, self._version_seen = self._state.store.lineage.origin, -1
        for maker in self._makers.values():
            for entity_id, sprite in maker.made.items():
                if self._links.id_of.get(sprite) == entity_id:
                    self._links.unlink(sprite)
                if sprite not in self._links.id_of:
                    sprite.remove_from_sprite_lists()
            maker.made.clear()

    def has_made(self, entity_id: int, sprite: arcade.Sprite) -> bool:
        return any(maker.made.get(entity_id) is sprite for maker in self._makers.values())

    def run(self, attach: Callable[[arcade.Sprite, Entity], None]) -> bool:
        """Give out sprites, and take away those whose entities have not come back. False if none was due."""
        version, links = self._state.store.version, self._links
        if not self._makers or self._version_seen == version:
            return False
        for maker in [*self._makers.values()]:
            ids = maker.entities.ids
            for entity_id in ids[~np.isin(ids & SLOT_MASK, links.among(ids & SLOT_MASK))].tolist():
                if (entity := Entity(self._state, entity_id)).alive:
                    self._supply(maker, entity, attach)
            made = np.fromiter(maker.made, np.int64, len(maker.made))
            for entity_id in made[links.ids[made & SLOT_MASK] != made].tolist():
                if (sprite := maker.made.pop(entity_id)) not in links.id_of:
                    sprite.remove_from_sprite_lists()
        self._version_seen = version
        return True

    def _supply(self, maker: _Maker, entity: Entity, attach: Callable[[arcade.Sprite, Entity], None]) -> None:
        sprite = maker.made.get(entity.id)
        if sprite is None or sprite in self._links.id_of:
            sprite = maker.make(entity)
        attach(sprite, entity)
        maker.made[entity.id] = sprite
        if maker.sprites not in sprite.sprite_lists:
            maker.sprites.append(sprite)
