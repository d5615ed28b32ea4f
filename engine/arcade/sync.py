"""Keeps the poses of sprites and entities the same, whichever of the two is written."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from carom.components import Position, Rotation
from carom.engine.arcade.links import Links
from carom.engine.arcade.poses import Flags, Floats, Poses, Slots, poses_in
from carom.engine.arcade.sprites import Watch, angle_of, turn, write_poses
from carom.engine.arcade.trips import Trips
from carom.engine.ecs.body import HAS_KINEMATIC, IS_PART, MOVES, SLOT_MASK
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.events import Events
from carom.engine.ecs.joints import whole_turns
from carom.engine.ecs.pages import Replaced
from carom.engine.ecs.state import State

# A replay in steps of other lengths ends within this share of the same time.
_SAME_TIME = 1e-12


class Sync:
    """Looks at moving sprites in every frame, and at a static one only when its entity is written."""

    def __init__(self, state: State, links: Links) -> None:
        self._store = state.store
        self._links = links
        self._poses = Poses(state.store)
        self._trips = Trips(state)
        self._watch = Watch()
        self._ids = self._moving = np.zeros(0, np.int64)
        """The ids and the slots of the entities that have a sprite and move, in the watch's order."""
        self._journal = state.store.open_journal()
        self._version_seen = 0
        self._state = state
        self._shown_at = state.time
        self._interrupted: tuple[NDArray[np.int64], Floats, Floats] | None = None
        """After a restore: the ids of those that moved, and their poses before and after the last step."""

    def follow(self, slots: Slots) -> None:
        """Start on new entities, whose sprites are where they are, or for parts go there."""
        self._poses.start(slots)
        if len(parts := slots[self._store.has[slots] & IS_PART != 0]):
            poses = poses_in(self._store, parts)
            write_poses(self._links.sprites[parts].tolist(), poses, np.ones(poses.shape, bool))

    def place(self, entity: Entity, point: tuple[float, float], angle: float) -> None:
        """Put an entity and its sprite in the same place. The angle is the sprite's."""
        entity_id, slot = entity.id, entity.id & SLOT_MASK
        sprite = self._links.sprites[slot]
        turn(sprite, angle)
        self._trips.stop(entity_id)
        entity.set(Position(*point), Rotation(0.0 - math.radians(angle)))
        sprite.position = point
        self._poses.start(np.array([slot]))
        for place in np.flatnonzero(self._ids == entity_id).tolist():
            self._watch.accept(place)

    def catch_up(self, *, game_ran: bool = True, over_frame: bool = False) -> None:
        """Take in what the game has written to entities and sprites. If it wrote both, the sprite counts.

        With `over_frame`, kinematic sprites take the coming frame to get where they were put.
        """
        # A despawn runs the sprite's `kill`, which is the game's code too.
        game_ran = game_ran or self._version_seen != self._store.version
        self._read_entities()
        if game_ran and (changes := self._watch.changes()):
            places, poses, axes = changes
            slots, bad = self._moving[places], np.isnan(poses)
            if np.count_nonzero(bad):
                usable = ~bad.any(axis=0)
                self._obey(slots[usable], poses[:, usable], axes[:, usable], over_frame)
                self._refuse(slots[~usable])
            else:
                self._obey(slots, poses, axes, over_frame)

    def step(self, step: Callable[[float], Events], dt: float, share: float) -> Events:
        """Take a step, for the sprites to be drawn along. It ends after a share of the frame."""
        ids, slots = self._ids, self._moving
        self._trips.start(dt, share)
        speeds, version = self._poses.speeds(slots), self._store.version
        try:
            return step(dt)
        finally:
            arrivals = self._trips.finish()
            if self._store.version != version:
                same = self._store.ids[slots] == ids
                slots, speeds = slots[same], speeds[same]
            self._poses.advance(slots, speeds, dt)
            if arrivals:
                self._poses.pin(arrivals[0], poses_in(self._store, arrivals[0]), arrivals[1])

    def show(self, fraction: float) -> None:
        """End a frame: write the moving sprites that are not at their place between the last two steps."""
        self._shown_at = self._state.time
        poses, axes = self._poses.to_show(self._moving, fraction)
        if self._trips.waiting:
            self._trips.end_frame()
            # Such a sprite is ahead of its body, and `center_x += 5` must go on from there.
            slots, (_, goals) = self._trips.goals()
            order = np.argsort(self._moving)
            places = order[np.searchsorted(self._moving, slots, sorter=order)]
            poses[:, places] = np.where(np.isnan(goals), poses[:, places], goals)
            axes[:, places] &= np.isnan(goals)
        self._watch.write(poses, axes)

    def attached(self, slot: int) -> None:
        """Start on an entity that has been given a sprite, and put that where the entity is."""
        slots = np.array([slot])
        self._poses.start(slots)
        write_poses([self._links.sprites[slot]], poses_in(self._store, slots), np.ones((3, 1), bool))
        self._journal.note(slot)
        self._version_seen = 0

    def after_restore(self, replaced: Replaced) -> None:
        """Drop what the game has asked of the present that is gone, and put the sprites in place."""
        if self._interrupted is None:
            self._interrupted = self._ids, *self._poses.last_step(self._moving)
        self._trips.forget()
        self._watch = Watch()
        self._ids = self._moving = np.zeros(0, np.int64)
        moving = self._links.among(replaced.moving)
        self._poses.start(moving)
        poses = poses_in(self._store, moving)
        write_poses(self._links.sprites[moving].tolist(), poses, np.ones(poses.shape, bool))
        self._journal.note(moving)
        self._journal.note(replaced.still)
        self._version_seen = 0
        self._read_entities()

    def resume(self) -> None:
        """After a restore, follow the steps that the game has taken itself.

        If those have led back to the time of the last update, the sprites glide on as they did.
        """
        if self._interrupted is None:
            return
        (ids, previous, latest), self._interrupted = self._interrupted, None
        self._read_entities()
        self._poses.rest(self._moving)
        if math.isclose(self._state.time, self._shown_at, rel_tol=_SAME_TIME):
            same = self._links.ids[ids & SLOT_MASK] == ids
            same &= self._store.has[ids & SLOT_MASK] & MOVES != 0
            self._poses.repeat_step(ids[same] & SLOT_MASK, previous[:, same], latest[:, same])

    def _read_entities(self) -> None:
        store = self._store
        if not self._journal:
            return
        self._trips.drop_borrowed_speeds()
        if self._version_seen != store.version:
            self._links.sweep(self._journal.slots().astype(np.intp))
        written = self._links.among(self._journal.slots().astype(np.intp))
        self._journal.clear()
        moves = store.has[written] & MOVES != 0
        if self._version_seen != store.version:
            self._version_seen = store.version
            self._update_watch(written[moves])
        if len(slots := written[moves]):
            self._trips.overrule(slots, self._poses.notice(slots, poses_in(store, slots)))
        if len(slots) < len(written):
            still = written[~moves]
            self._poses.rest(still)
            poses, axes = self._poses.to_show(still, 1.0)
            moved = axes.any(axis=0)
            write_poses(self._links.sprites[still[moved]].tolist(), poses[:, moved], axes[:, moved])

    def _update_watch(self, candidates: Slots) -> None:
        """Drop the sprites that have gone or stopped, and add those of the candidates that are new."""
        links = self._links
        kept = (links.ids[self._moving] == self._ids) & (self._store.has[self._moving] & MOVES != 0)
        if not kept.all():
            self._watch.keep(kept)
            self._ids, self._moving = self._ids[kept], self._moving[kept]
        if len(new := candidates[~np.isin(candidates, self._moving, kind="table")]):
            self._watch.extend(links.sprites[new].tolist(), self._poses.shown(new))
            self._moving = np.concatenate([self._moving, new])
            self._ids = links.ids[self._moving]

    def _obey(self, slots: Slots, poses: Floats, axes: Flags, over_frame: bool) -> None:
        """Only the axes that were written count: on the others the sprite lags behind its body."""
        store = self._store
        if (parts := store.has[slots] & IS_PART != 0).any():  # These go back to their bodies.
            self._poses.forget_shown(slots[parts])
            slots, poses, axes = slots[~parts], poses[:, ~parts], axes[:, ~parts]
        kinematic = store.has[slots] & HAS_KINEMATIC != 0
        if count := np.count_nonzero(kinematic):
            asked = poses.compress(kinematic, axis=1), axes.compress(kinematic, axis=1)
            self._trips.ask(slots[kinematic], *asked, over_frame=over_frame)
            if count == len(slots):
                return
            slots, poses, axes = slots[~kinematic], poses[:, ~kinematic], axes[:, ~kinematic]
        if len(slots):
            x, y, angle = np.where(axes, poses, poses_in(store, slots))
            moved, turned = axes[0] | axes[1], axes[2]
            if moved.any():
                store.set(slots[moved], {Position: {"x": x[moved], "y": y[moved]}})
            if turned.any():
                # As by `sprite.angle %= 360`, which must not take the body back to where it is drawn.
                turns = whole_turns(angle - self._poses.shown(slots)[2]) * turned
                angle = np.where(turns, store.bodies["angle"][slots] + turns, angle)
                store.set(slots[turned], {Rotation: {"angle": angle[turned]}})
                self._poses.wind(slots, turns)
                axes[2] &= turns == 0
            self._poses.pin(slots, poses, axes)

    def _refuse(self, slots: Slots) -> None:
        sprite = self._links.sprites[slots[0]]
        error = ValueError(
            f"a sprite was set to the position {sprite.position} and the angle {angle_of(sprite)!r}, "
            "but these must be finite numbers (at most 1e30 in size); it goes back to its body"
        )
        self._poses.forget_shown(slots)
        raise error
