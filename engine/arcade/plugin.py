"""The plug-in that ties sprites to entities and frames to steps."""

from __future__ import annotations

import math
from collections.abc import Iterable

import arcade

from carom.components import Kinematic, Position, Rotation, Spin, Velocity
from carom.components.shape import SHAPES
from carom.engine.arcade.clock import Clock
from carom.engine.arcade.debug import draw_world
from carom.engine.arcade.poses import Poses
from carom.engine.arcade.shapes import pose_of, shape_of
from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.store import parts_of
from carom.engine.events import Events, joined
from carom.engine.state import state_of
from carom.engine.world import World


class PhysicsPlugin:
    """Moves sprites by a world's physics. Call `update` once a frame.

    The world advances in whole steps of `fixed_step` seconds, and sprites are drawn between the
    last two. With `fixed_step=None` each frame is one step of its own length. What a frame has
    beyond `max_frame` seconds is dropped, so that a hitch does not slow the frames after it.
    """

    def __init__(self, world: World, fixed_step: float | None = 1 / 60, max_frame: float = 0.25) -> None:
        if not isinstance(world, World):
            raise TypeError(f"PhysicsPlugin takes a World, such as World(ExactSystem()), not {world!r}")
        self._world = world
        self._state = state_of(world)
        self._clock = Clock(fixed_step, max_frame)
        self._poses = Poses(self._state.store)
        self._entities: dict[arcade.Sprite, Entity] = {}
        self._sprites: dict[int, arcade.Sprite] = {}
        self._departed: dict[int, arcade.Sprite] = {}
        self._undelivered: list[Events] = []
        self._updating = False
        self._interrupted = False

    @property
    def world(self) -> World:
        """The world that holds the sprites' entities."""
        return self._world

    def add_sprite(self, sprite: arcade.Sprite, *components: object) -> Entity:
        """Spawn an entity for a sprite, with these components. With nothing to move it, it is static.

        Position and rotation come from the sprite, and so does the shape unless one is given: a
        circle for a `SpriteCircle` and for a dynamic body, and otherwise the hit box.
        """
        return self.add_sprite_list([sprite], *components)[0]

    def add_sprite_list(self, sprites: Iterable[arcade.Sprite], *components: object) -> list[Entity]:
        """Add each sprite as `add_sprite` does, or if any is refused, none."""
        if not isinstance(sprites, Iterable):
            raise TypeError(f"add_sprite_list takes a SpriteList or other sprites in a row, not {sprites!r}")
        given = parts_of(components)
        for kind in (Position, Rotation):
            if kind in given:
                raise ValueError(f"{kind.__name__} comes from the sprite: set its position or angle instead")
        dynamic = (Velocity in given or Spin in given) and Kinematic not in given
        has_shape = any(kind in given for kind in SHAPES)
        planned: dict[arcade.Sprite, list[object]] = {}
        for sprite in sprites:
            _check_sprite(sprite)
            if sprite in planned or (sprite in self._entities and self._entities[sprite].alive):
                raise ValueError(f"the sprite at {tuple(sprite.position)} is added twice")
            planned[sprite] = [*pose_of(sprite), *([] if has_shape else [shape_of(sprite, dynamic=dynamic)])]
        # All have the same kinds of components, so the world refuses the first of them or none.
        entities = [self._world.spawn(*own, *components) for own in planned.values()]
        for sprite in planned.keys() & self._entities.keys():
            self._unlink(sprite)  # It is being used again, so it must not leave with its old entity.
        for sprite, entity in zip(planned, entities, strict=True):
            self._link(sprite, entity)
        return entities

    def remove_sprite(self, sprite: arcade.Sprite) -> None:
        """Despawn a sprite's entity, and leave the sprite in its lists. `sprite.kill()` removes both."""
        entity = self.entity_of(sprite)
        self._unlink(sprite)
        if entity.alive:
            entity.despawn()

    def sprite_of(self, entity: Entity) -> arcade.Sprite | None:
        """An entity's sprite, or None. A despawned entity is still known until the next update."""
        entity_id = id_in(self._state, entity)
        return self._sprites.get(entity_id, self._departed.get(entity_id))

    def entity_of(self, sprite: arcade.Sprite) -> Entity:
        """A sprite's entity. Raises `LookupError` if the sprite was not added, or has been removed."""
        _check_sprite(sprite)
        if sprite not in self._entities:
            raise LookupError(f"the sprite at {tuple(sprite.position)} is not in this PhysicsPlugin")
        return self._entities[sprite]

    def update(self, dt: float) -> Events:
        """Advance by a frame of `dt` seconds, move the sprites, and return the events of the frame's steps.

        If a step raises, the rest of the frame is dropped, and the next update delivers its events.
        """
        if self._updating:
            raise RuntimeError("PhysicsPlugin.update was called during an update of the same plug-in")
        count, length = self._clock.steps_in(dt)
        self._remove_despawned()
        if not self._interrupted:
            self._departed.clear()
            self._state.store.forget_departed()
        self._updating = self._interrupted = self._state.store.keeps_departed = True
        try:
            self._step(count, length)
        finally:
            self._updating = self._state.store.keeps_departed = False
            self._remove_despawned()
            self._move_sprites()
        # Events of a step that raised wait in the world until it is stepped again.
        self._interrupted = count == 0 and self._state.reserve_events(0) > 0
        steps, self._undelivered = self._undelivered, []
        return joined(self._state, steps)

    def draw_debug(self) -> None:
        """Draw every shape and contact where the physics has it, with the current camera."""
        draw_world(self._world)

    def _step(self, count: int, length: float) -> None:
        for _ in range(count - 1):
            self._undelivered.append(self._world.step(length))
        if count:
            before = self._poses.before_step()
            self._undelivered.append(self._world.step(length))
            self._poses.after_step(before, length)

    def _move_sprites(self) -> None:
        for entity_id, (x, y, angle) in self._poses.moved(self._clock.fraction):
            sprite = self._sprites[entity_id]
            sprite.position = x, y
            sprite.angle = -math.degrees(angle)

    def _link(self, sprite: arcade.Sprite, entity: Entity) -> None:
        if despawned := self._poses.holder_of_row(entity.id):
            self._retire(despawned)
        self._entities[sprite], self._sprites[entity.id] = entity, sprite
        self._poses.follow(entity.id)
        sprite.register_physics_engine(self)

    def _unlink(self, sprite: arcade.Sprite) -> None:
        entity_id = self._entities.pop(sprite).id
        self._departed[entity_id] = self._sprites.pop(entity_id)
        self._poses.drop(entity_id)
        # A new list, as `sprite.kill()` may be looping over the old one.
        sprite.physics_engines = [engine for engine in sprite.physics_engines if engine is not self]

    def _remove_despawned(self) -> None:
        # A sprite's own `remove_from_sprite_lists` may despawn more.
        while despawned := self._poses.despawned():
            for entity_id in despawned:
                self._retire(entity_id)

    def _retire(self, entity_id: int) -> None:
        if (sprite := self._sprites.get(entity_id)) is not None:
            self._unlink(sprite)
            sprite.remove_from_sprite_lists()


def _check_sprite(sprite: object) -> None:
    if not isinstance(sprite, arcade.Sprite):
        hint = ": use add_sprite_list" if isinstance(sprite, arcade.SpriteList) else ""
        raise TypeError(f"expected an arcade.Sprite, not {sprite!r}{hint}")
