"""A world's subscriptions: found by their sides, and gone with their entities unless a copy holds those."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from carom.engine.ecs.body import SLOT_BITS, SLOT_MASK
from carom.engine.ecs.columns import Slots
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.events import Side
from carom.engine.ecs.handlers.watches import Watches
from carom.engine.ecs.lineage import UNKNOWN, Lineage
from carom.engine.ecs.state import State
from carom.engine.ecs.store import Store

Name = int | type[Any] | None
"""A side as it is looked up: an entity's id, a component type, or None for anything."""


class Subscription:
    """A handler that `World.on_hit` or its like has registered."""

    def __init__(
        self, owner: Subscriptions, number: int, channel: int, sides: tuple[Side, Side | None], handler: Any
    ) -> None:
        self._owner = owner
        self._number = number
        self._rank = channel, number
        self._channel = channel
        self._sides = sides
        self._handler = handler
        """None once it is cancelled."""
        first, second = (side.id if isinstance(side, Entity) else side for side in sides)
        self._key: tuple[int, Name, Name] = channel, first, second
        self._entities = {side for side in sides if isinstance(side, Entity)}

    def cancel(self) -> None:
        """Stop calling the handler. Cancelling again does nothing."""
        with self._owner.lock:
            self._owner.cancel(self)


class Keeper:
    """Goes with a copy, and keeps alive the subscriptions of its entities that have left the original."""

    def __init__(self, next_id: int, lineage: Lineage) -> None:
        self.next_id = next_id
        self.lineage = lineage
        self.kept: set[Subscription] = set()

    def holds(self, entity: Entity) -> bool:
        """Whether the copy has an entity that has lived until now in the original."""
        return entity.id < self.next_id and self.lineage.agrees(entity._lineage, entity.id)


Keepers = dict[weakref.ref["Subscriptions"], Keeper]


class Subscriptions:
    """Those whose entities live are active. The others are dormant, and held only weakly."""

    def __init__(self, state: State) -> None:
        self._store, self.lock = state.store, state.lock
        self.watches = Watches(state)
        self.made = 0
        """How many there have been, which numbers them in the order of subscription."""
        self._active: dict[tuple[int, Name, Name], set[Subscription]] = {}
        self._by_slot: dict[int, set[Subscription]] = {}
        self._dormant: weakref.WeakSet[Subscription] = weakref.WeakSet()
        self._saved = Keeper(0, Lineage(marks=(UNKNOWN,)))
        """Stands for all files and pickles, of which nobody can tell when they are gone."""
        self._keepers = weakref.WeakSet([self._saved])
        self._held: Keepers = {}
        """This world's keepers for the worlds that it is a copy of."""

    def __bool__(self) -> bool:
        return bool(self._active)

    def add(self, channel: int, a: Side, b: Side | None, handler: Callable[[Any], object]) -> Subscription:
        if not self.made:
            # First, as a later listener runs the game's code, which may raise.
            self._store.on_despawn.insert(0, self._sweep)
        subscription = Subscription(self, self.made, channel, (a, b), handler)
        self.made += 1
        if _can_run(subscription):
            self._activate(subscription)
        else:
            self._retire(subscription)
        return subscription

    def cancel(self, subscription: Subscription) -> None:
        self._deactivate(subscription)
        self._dormant.discard(subscription)
        for keeper in self._keepers:
            keeper.kept.discard(subscription)
        subscription._handler = None

    def names_of(self, entity_id: int) -> list[Name]:
        """All that a subscription may call an entity, or a part's body: nothing, once it is despawned."""
        slot = entity_id & SLOT_MASK
        if self._store.id_cells[slot] != entity_id:
            return []
        body = self._store.compounds.body_of.get(slot)
        others = [None] if body is None else self.names_of(self._store.id_cells[body])
        return [entity_id, *self.watches.kinds_in(slot), *others]

    def between(self, channels: Sequence[int], a: list[Name], b: list[Name]) -> list[Subscription]:
        """The active ones for two entities with these names, either way round, in order of rank."""
        active = self._active
        found: list[Subscription] = []
        for channel in filter(self.watches.is_heard, channels):
            for x in a:
                for y in b:
                    if (channel, x, y) in active:
                        found += active[channel, x, y]
                    if (channel, y, x) in active:
                        found += active[channel, y, x]
        return sorted(set(found), key=attrgetter("_rank")) if len(found) > 1 else found

    def keepers_for_copy(self) -> Keepers:
        """What a copy of this world, as it is now, has to hold on to."""
        keeper = Keeper(next_id(self._store), self._store.lineage)
        self._keepers.add(keeper)
        return {original: each for original, each in self._held.items() if original() is not None} | {
            weakref.ref(self): keeper
        }

    def become_copy(self, keepers: Keepers, lost: Slots) -> None:
        """Note that the store was filled from another's, and has lost the entities in some slots."""
        self._sweep(lost)
        if self._dormant:
            for subscription in [*filter(_can_run, self._dormant)]:
                self._dormant.remove(subscription)
                self._activate(subscription)
        self._held = {original: keeper for original, keeper in keepers.items() if original() is not self}

    def note_saved(self) -> None:
        """Keep for good the subscriptions of the present entities, here and in the originals."""
        self._saved.next_id = max(self._saved.next_id, next_id(self._store))
        for reference, keeper in self._held.items():
            if (original := reference()) is not None:
                original._saved.next_id = max(original._saved.next_id, keeper.next_id)
                original._saved.kept |= keeper.kept

    def _sweep(self, slots: Slots) -> None:
        """Retire the subscriptions of the entities that have left these slots."""
        if not self._by_slot:
            return
        for slot in np.atleast_1d(slots).tolist():
            for subscription in [*self._by_slot.get(slot, ())]:
                if not _can_run(subscription):
                    self._deactivate(subscription)
                    self._retire(subscription)

    def _retire(self, subscription: Subscription) -> None:
        self._dormant.add(subscription)
        for keeper in self._keepers:
            if all(map(keeper.holds, subscription._entities)):
                keeper.kept.add(subscription)

    def _activate(self, subscription: Subscription) -> None:
        self._active.setdefault(subscription._key, set()).add(subscription)
        for entity in subscription._entities:
            self._by_slot.setdefault(entity.id & SLOT_MASK, set()).add(subscription)
        self.watches.count(subscription._channel, *subscription._sides, 1)

    def _deactivate(self, subscription: Subscription) -> None:
        if subscription in self._active.get(subscription._key, ()):
            _take_out(self._active, subscription._key, subscription)
            for entity in subscription._entities:
                _take_out(self._by_slot, entity.id & SLOT_MASK, subscription)
            self.watches.count(subscription._channel, *subscription._sides, -1)


def next_id(store: Store) -> int:
    """A number above the id of every entity so far, and above that of none to come."""
    return store.spawned + 1 << SLOT_BITS


def _can_run(subscription: Subscription) -> bool:
    return all(entity.alive for entity in subscription._entities)


def _take_out(index: dict[Any, set[Subscription]], key: object, subscription: Subscription) -> None:
    index[key].remove(subscription)
    if not index[key]:
        del index[key]
