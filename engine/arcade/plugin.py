"""The plug-in that ties sprites to entities and frames to steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import arcade
import numpy as np
from arcade.types import RGBOrA255

from carom.components import PartOf, Terrain
from carom.components.rules import FINITE, PairLike, check_point
from carom.engine.arcade.clock import Clock, Frame
from carom.engine.arcade.debug import draw_world
from carom.engine.arcade.forces import FrameForces
from carom.engine.arcade.links import Links
from carom.engine.arcade.makers import Make, Makers
from carom.engine.arcade.parts import mounted, unplaced_part
from carom.engine.arcade.path import draw_prediction
from carom.engine.arcade.pictures import Pictures
from carom.engine.arcade.spawning import Batch, Piece, check_kit, check_sprite
from carom.engine.arcade.sprites import angle_of
from carom.engine.arcade.sync import Sync
from carom.engine.arcade.tiled.reader import MapReader
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.events import Events, joined
from carom.engine.ecs.locking import locked
from carom.engine.ecs.pages import Replaced
from carom.engine.ecs.state import state_of
from carom.engine.prediction.result import Prediction
from carom.engine.stepping.pipeline import pipeline_of
from carom.engine.stepping.system import is_compiled
from carom.engine.world import World


class PhysicsPlugin:
    """Moves sprites by a world's physics. Call `update` once a frame.

    The world advances in whole steps of `fixed_step` seconds, and sprites are drawn between the
    last two. With `fixed_step=None` each frame is one step of its own length. What a frame has
    beyond `max_frame` seconds is dropped, so that a hitch does not slow the frames after it.
    """

    def __init__(self, world: World, *, fixed_step: float | None = 1 / 60, max_frame: float = 0.25) -> None:
        if not isinstance(world, World):
            raise TypeError(f"PhysicsPlugin takes a World, such as World(ExactSystem()), not {world!r}")
        self._world = world
        self._state = state_of(world)
        self._clock = Clock(fixed_step, max_frame)
        self._links = Links(self._state.store, self)
        self._sync = Sync(self._state, self._links)
        self._makers = Makers(self._state, self._links)
        self._pictures = Pictures(self._state.store, self._links.id_of)
        self._forces = FrameForces(world)
        self._undelivered: list[Events] = []
        self._updating = False
        self._interrupted = False
        self._state.store.on_restore.append(self._after_restore)

    @property
    def world(self) -> World:
        """The world that holds the sprites' entities."""
        return self._world

    def add_sprite(self, sprite: arcade.BasicSprite, *components: object) -> Entity:
        """Spawn an entity for a sprite, with these components. With nothing to move it, it is static.

        Position and rotation come from the sprite, and so does the shape unless one is given: a true
        circle for a `SpriteCircle` or a round hit box, and otherwise the hit box. A `PartOf` without an
        offset or an angle takes both from where the sprite is.
        """
        return self.add_sprite_list([sprite], *components)[0]

    @locked
    def add_sprite_list(self, sprites: Iterable[arcade.BasicSprite], *components: object) -> list[Entity]:
        """Add each sprite as `add_sprite` does, or if any is refused, none."""
        if not isinstance(sprites, Iterable):
            raise TypeError(f"add_sprite_list takes a SpriteList or other sprites in a row, not {sprites!r}")
        batch = Batch(self._state.store, self._links.id_of)
        part = unplaced_part(components)
        for sprite in sprites:
            kit = components
            if part is not None:
                check_sprite(sprite)
                kit = mounted(components, part, sprite, self.sprite_of(part.body))
            batch.add_sprite(sprite, Piece(kit))
        if not batch.count:
            check_kit(components)
        terrain = next((each for each in components if type(each) is Terrain), None)
        pictures = {} if terrain is None else self._pictures.fitting(batch.sprites, terrain)
        entities = self._spawn(batch)
        self._pictures.hang(pictures)
        return entities

    @locked
    def add_terrain(self, sprite: arcade.Sprite, *components: object) -> Entity:
        """Like `add_sprite`, with a `Terrain` that is solid where the sprite's texture is opaque.

        A pixel is a cell. The sprite gets a texture of its own, in which each `update` shows the edits.
        """
        check_sprite(sprite)
        picture, batch = self._pictures.picture_for(sprite), Batch(self._state.store, self._links.id_of)
        batch.add_sprite(sprite, Piece((picture.terrain, *components)))
        (entity,) = self._spawn(batch)
        self._pictures.hang({sprite: picture})
        return entity

    @locked
    def add_tilemap(
        self, tilemap: arcade.TileMap, layers: str | Iterable[str] | Mapping[str, Any] | None = None
    ) -> dict[str, list[Entity]]:
        """Add the tiles and shapes of a Tiled map, or if any is refused, none. Returns them by layer.

        The map's sprites are put where Tiled shows them.
        `layers` names the layers or groups to add, or maps their names to components; by default all
        tile and object layers are added. Custom properties such as `friction`, `restitution`,
        `one_way`, `sensor` and `fluid` become components, and override those given here.
        """
        batch = Batch(self._state.store, self._links.id_of)
        read = MapReader(tilemap, layers, batch)
        entities = self._spawn(batch)
        self._pictures.hang(read.pictures)
        self._links.properties.update({entities[place].id: each for place, each in read.properties.items()})
        return {name: [entities[place] for place in places] for name, places in read.places.items()}

    @locked
    def attach_sprite(self, sprite: arcade.BasicSprite, entity: Entity) -> None:
        """Give a sprite to an entity that has none, as after a load or a restore. The sprite goes to it.

        If it has a pixel for each cell of the entity's `Terrain`, it shows the edits, as with `add_terrain`.
        """
        check_sprite(sprite)
        entity_id = id_in(self._state, entity)
        if not entity.alive:
            raise LookupError(f"entity {entity.id} has been despawned")
        if sprite in self._links.id_of:
            raise ValueError(f"the sprite at {tuple(sprite.position)} already has an entity")
        if self._links.sprite_of(entity_id) is not None:
            raise ValueError(f"{entity!r} already has a sprite")
        if Terrain in entity:
            self._pictures.hang(self._pictures.fitting([sprite], entity[Terrain]))
        self._links.link([sprite], np.array([entity_id]))
        self._sync.attached(entity_id & SLOT_MASK)

    @locked
    def auto_sprites(self, kind: type[Any], make: Make, sprites: arcade.SpriteList[Any]) -> None:
        """At each `update`, give every entity that has a `kind` and no sprite `make(entity)`, in `sprites`.

        Such a sprite outlasts a restore until the next update, so an entity that a replay has brought
        back under the same id keeps it. After a restore from a loaded or a separate world, all are made anew.
        """
        self._makers.add(kind, make, sprites)

    @locked
    def place_sprite(
        self, sprite: arcade.BasicSprite, position: PairLike, angle: float | None = None
    ) -> None:
        """Put a sprite and its entity somewhere at once, striking nothing. This moves a static sprite too.

        `angle` is in clockwise degrees, like `sprite.angle`, which is the default.
        """
        entity, point = self.entity_of(sprite), check_point("position", position)
        self._sync.place(entity, point, FINITE.check("angle", angle_of(sprite) if angle is None else angle))

    @locked
    def remove_sprite(self, sprite: arcade.BasicSprite) -> None:
        """Despawn a sprite's entity, and leave the sprite in its lists. `sprite.kill()` removes both."""
        check_sprite(sprite)
        if sprite not in self._links.id_of and sprite in self._links.departed.values():
            return  # One removal may set off another that has been quicker.
        entity = self.entity_of(sprite)
        self._links.unlink(sprite)
        if entity.alive:
            entity.despawn()

    def sprite_of(self, entity: Entity) -> arcade.Sprite | None:
        """An entity's sprite, or None. A despawned entity is still known until the next update."""
        return self._links.sprite_of(id_in(self._state, entity))

    def entity_of(self, sprite: arcade.BasicSprite) -> Entity:
        """A sprite's entity. Raises `LookupError` if the sprite was not added, or has been removed."""
        check_sprite(sprite)
        if sprite not in self._links.id_of:
            raise LookupError(f"the sprite at {tuple(sprite.position)} is not in this PhysicsPlugin")
        return Entity(self._state, self._links.id_of[sprite])

    def properties_of(self, entity: Entity) -> dict[str, Any]:
        """The custom properties of an entity's sprite or Tiled object, with its "name" and "class" if any."""
        sprite = self.sprite_of(entity)
        if sprite is None and entity.alive and PartOf in entity:
            return self.properties_of(entity.body)
        return (
            self._links.properties.get(entity.id, {}) if sprite is None else getattr(sprite, "properties", {})
        )

    @locked
    def update(self, dt: float) -> Events:
        """Advance by a frame of `dt` seconds, move the sprites, and return the events of the frame's steps.

        Forces applied, and moves of kinematic sprites made, since the last update take this frame's time.
        If a step raises, the rest of the frame is dropped, and the next update delivers its events.
        """
        if self._updating:
            raise RuntimeError("PhysicsPlugin.update was called during an update of the same plug-in")
        frame = self._clock.advance(dt)
        taken: list[Any] = []
        if not self._interrupted:
            self._links.forget_departed()
            self._state.store.forget_departed()
        self._updating = self._interrupted = self._state.store.keeps_departed = True
        try:
            self._state.lock.updates += 1
            self._forces.take(frame)
            self._makers.run(self.attach_sprite)
            self._sync.resume()
            self._sync.catch_up(over_frame=True)
            for number in range(1, frame.steps + 1):
                self._step(frame, number)
                taken += self._state.taken() if frame.steps > 1 else ()
            if frame.steps != 1:
                self._state.impulses = self._state.impulses._replace(frame=tuple(taken))
            if self._makers.run(self.attach_sprite):
                self._sync.catch_up()
        finally:
            self._state.lock.updates -= 1
            self._updating = self._state.store.keeps_departed = False
            self._sync.show(self._clock.fraction)
            self._pictures.show()
        # Events of a step that raised wait in the world until it is stepped again.
        self._interrupted = frame.steps == 0 and self._state.reserve_events(0) > 0
        steps, self._undelivered = self._undelivered, []
        return joined(self._state, steps)

    def draw_path(
        self,
        path: Prediction,
        color: RGBOrA255 = arcade.color.WHITE,
        width: float = 2,
        *,
        dot_every: float | None = None,
    ) -> None:
        """Draw a prediction as a line `width` pixels wide, or as a dot for every `dot_every` seconds."""
        draw_prediction(path, color, width, dot_every)

    @locked
    def draw_debug(self) -> None:
        """Draw shapes, velocities, joints and contacts where the physics has them, with the current camera.

        Static shapes are blue, kinematic ones violet, sensors yellow, areas tan and fluids cyan. A dynamic
        body is green while it is exact, orange while it is stepped, and grey while it sleeps.
        """
        draw_world(self._world)

    def _spawn(self, batch: Batch) -> list[Entity]:
        ids = batch.spawn()
        with_sprites = ids[[*batch.sprites.values()]]
        self._links.link([*batch.sprites], with_sprites)
        self._sync.follow(with_sprites & SLOT_MASK)
        entities = [Entity(self._state, entity_id) for entity_id in ids.tolist()]
        batch.parts.spawn(self._world, entities)
        return entities

    def _after_restore(self, replaced: Replaced) -> None:
        self._undelivered.clear()
        self._forces.forget()
        self._makers.after_restore()
        parted = self._links.after_restore(replaced.lost)
        self._sync.after_restore(replaced)
        # These entities never died, so no `kill` of the game's runs: their sprites just go.
        for entity_id, sprite in parted:
            if not self._makers.has_made(entity_id, sprite):
                sprite.remove_from_sprite_lists()

    def _step(self, frame: Frame, number: int) -> None:
        # Handlers, added systems and a game's own system may write too.
        game_runs = pipeline_of(self._world).runs_game_code or not is_compiled(self._world.system)
        self._forces.apply(number)
        try:
            self._undelivered.append(self._sync.step(self._world.step, frame.step, frame.share_until(number)))
        finally:
            self._sync.catch_up(game_ran=game_runs)
