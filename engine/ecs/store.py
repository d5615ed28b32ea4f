"""A slot for each entity, the columns of their components, and the journals of slots that changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.components import Position, Rotation
from carom.components.declare import spec_of
from carom.components.shape import SHAPES, Shape
from carom.engine.core.records import NONE, Table, cells_of, grown, table
from carom.engine.ecs.body import (
    ABSENT,
    APPLIED,
    BITS,
    FIELDS,
    HAS_CHARACTER,
    HAS_JOINT,
    HAS_KINEMATIC,
    HAS_MOTION,
    HAS_OUTLINE,
    HAS_PARTS,
    HAS_TERRAIN,
    HAS_VELOCITY,
    IS_PART,
    MAX_ENTITIES,
    SLOT_BITS,
    SLOT_MASK,
    Body,
    check_combination,
)
from carom.engine.ecs.columns import Columns, Slots
from carom.engine.ecs.compounds import Compounds
from carom.engine.ecs.derived import SOURCES, derive
from carom.engine.ecs.joints import Hold, Joints
from carom.engine.ecs.journal import Journal
from carom.engine.ecs.kits import Kit, bits_of, combined, with_implied
from carom.engine.ecs.lineage import Lineage, new_mark
from carom.engine.ecs.upright import interrupt

if TYPE_CHECKING:
    from carom.engine.ecs.pages import Replaced

C = TypeVar("C")


RECORD = np.dtype((np.void, Body.dtype.itemsize))
"""A Body as bytes."""

_FIRST_CAPACITY = 16
_SPARE_BRANCHES = 64
_BUILT_IN = frozenset(BITS)


ALL_SEEN = 1 << 62 - SLOT_BITS
"""As `Store.seen` during a step, whose events may name entities that are yet to come."""

Departure = tuple[Any, Any, dict[type[Any], Any], Any]
"""Of one despawn: the ids, their bit sets, the marks of a game's own components, and parts' owners."""


class Store:
    """All entities of a world. Each keeps its slot for life, and a new one gets the lowest that is free."""

    def __init__(self) -> None:
        self.bodies: Table[Body] = table(Body, 0)
        self.count = 0
        self.is_read_only = False
        self.version = 0
        """Rises whenever some entity gains or loses a component or the table grows: queries look again."""
        self.regrouped = Journal(0)
        """The slots in which that has happened since the world's handlers last looked."""
        self.keeps_departed = False
        """Set while several steps make up one frame, whose events are read together."""
        self.writes = 0
        """Rises with every entry in the journal, also when the slot is there already."""
        self.on_despawn: list[Callable[[Slots], None]] = []
        """Called with the slots after each despawn, when the store is whole again."""
        self.on_restore: list[Callable[[Replaced], None]] = []
        self.since: NDArray[np.float64] = np.zeros(0)
        """When each static entity was last taken up. As a system begins, any earlier time serves."""
        self.growing = threading.RLock()
        """Held while columns are made or grown. A mere read, without the world's lock, may make some."""
        self.lineage, self._most_branches = Lineage(origin=new_mark()), _SPARE_BRANCHES
        self._forked_from: Lineage | None = None
        self.joints, self.compounds = Joints(self), Compounds(self)
        self._columns: dict[type[Any], Columns[Any]] = {}
        self.apart: list[Columns[Any]] = []
        """Those of the components whose fields are not a Body's."""
        self._taken, self._first_free = bytearray(), 0
        """1 for each slot in use, as all before that one are."""
        self.spawned = 0
        """How many entities there have been, and so the last serial number."""
        self.departed: list[Departure] = []
        """Since `forget_departed`."""
        self.seen = 0
        """No event names an entity with a later serial number, so nothing need be kept of it when it goes."""
        self.journal = Journal(0)
        """The system's: see `changes`."""
        self._journals = [self.journal]
        self._unpaged: Journal | None = None
        blank = table(Body, 1)
        for name, value in ABSENT.items():
            blank[name] = value
        self._blank = blank.view(np.uint8)
        self.grow(_FIRST_CAPACITY)

    def take_history(self, serial: int, lineage: Lineage, departed: Iterable[Departure]) -> bool:
        """Go on from another store's past. Returns whether each id that both have used means the same."""
        next_id, agreed = serial + 1 << SLOT_BITS, True
        # A branch on which nothing has been spawned serves again.
        if not (
            lineage is self._forked_from and next_id == self.lineage.starts[-1] and serial == self.spawned
        ):
            agreed = self.lineage.agrees(lineage, (min(serial, self.spawned) + 1 << SLOT_BITS) - 1)
            self.lineage, self._forked_from = lineage.forked(next_id), lineage
        self.spawned, self.seen, self.departed = serial, serial, [*departed]
        return agreed

    def prune_lineage(self) -> None:
        """Keep the record of restores small. The longer that takes, the less often it is done."""
        if len(self.lineage.starts) > self._most_branches:
            self.lineage = self.lineage.pruned(self.ids)
            self._most_branches = 2 * len(self.lineage.starts) + _SPARE_BRANCHES + (len(self.ids) >> 6)

    def occupy(self, slots: NDArray[np.intp]) -> None:
        """Count free slots as used."""
        self._taken_column[slots] = 1
        self.count += len(slots)
        self.regroup(slots)

    def vacate(self, slots: NDArray[np.intp]) -> None:
        """Empty slots, as if their entities had never been."""
        for slot in slots[self.has[slots] & HAS_JOINT != 0].tolist():
            self.joints.detach(slot)
        for slot in slots[self.has[slots] & IS_PART != 0].tolist():
            self.compounds.detach(slot)
        self._clear(slots)

    @contextmanager
    def read_only(self) -> Iterator[None]:
        """Refuse writes while a game's systems run on a copy, in which its own handles would not lead."""
        self.is_read_only = True
        try:
            yield
        finally:
            self.is_read_only = False

    def refuse_write(self) -> NoReturn:
        raise RuntimeError(
            "a system wrote to the real world during a prediction: "
            "find its entities in the world that it is given, by world.query or world.entity"
        )

    def columns(self, kind: type[C]) -> Columns[C]:
        """The columns of a component type, made on first use."""
        try:
            return self._columns[kind]
        except (KeyError, TypeError):
            spec_of(kind)
        with self.growing:
            if kind not in self._columns:
                columns = Columns(kind, self.bodies)
                if kind not in FIELDS:
                    self.apart.append(columns)
                self._columns[kind] = columns
        return self._columns[kind]

    def kinds_in(self, slot: int) -> list[type[Any]]:
        """The types of the components in a slot."""
        return [kind for kind in {**BITS, **self._columns} if self.columns(kind).has(slot)]

    def shape_in(self, slot: int) -> Shape | None:
        has = self.has.item(slot)
        return next((self.columns(kind).read(slot) for kind in SHAPES if has & BITS[kind]), None)

    def are_alive(self, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        alive: NDArray[np.bool_] = self.ids[ids & SLOT_MASK] == ids
        return alive

    def have(self, ids: NDArray[np.int64], kind: type[Any]) -> NDArray[np.bool_]:
        """Which of these entities have a component, or had it when they were lately despawned."""
        columns, slots = self.columns(kind), ids & SLOT_MASK
        alive = self.are_alive(ids)
        found: NDArray[np.bool_] = alive & (columns.marks[slots] & columns.bit != 0)
        if self.departed and not alive.all():
            had = [
                np.where((has if columns.built_in else own.get(kind, 0)) & np.int64(columns.bit), gone, 0)
                for gone, has, own, _ in self.departed
            ]
            found |= np.isin(ids, np.hstack(had))
        return found

    def bodies_of(self, ids: NDArray[np.int64]) -> NDArray[np.int64]:
        """The same ids, with its body's for each part, also one that was lately despawned."""
        alive = self.are_alive(ids)
        owners = self.bodies["owner"][ids & SLOT_MASK] * alive
        if self.departed and not alive.all():
            gone, theirs = (
                np.hstack([each[0] for each in self.departed]),
                np.hstack([each[3] for each in self.departed]),
            )
            order = np.argsort(gone)
            found = order.take(np.searchsorted(gone, ids, sorter=order), mode="clip")
            owners += theirs[found] * (gone[found] == ids)
        return np.where(owners, owners, ids)

    def mark_seen(self) -> None:
        """Note that events may name any entity so far."""
        self.seen = max(self.seen, self.spawned)

    def forget_departed(self) -> None:
        if not self.keeps_departed:
            self.departed.clear()

    def spawn(self, kit: Kit) -> int:
        """Make one entity and return its id."""
        if self.is_read_only:
            self.refuse_write()
        has = combined(0, kit)
        holds = self.joints.resolve(None, 1, kit) if has & HAS_JOINT else []
        if has & IS_PART:
            self.compounds.check([NONE], [has], kit, self)
        if self.count == len(self._taken):
            self.reserve(1)
        slot = self._first_free = self._taken.index(0, self._first_free)
        self._taken[slot] = 1
        self.spawned += 1
        self.id_cells[slot] = entity_id = self.spawned << SLOT_BITS | slot
        self.count += 1
        self.regroup(slot)
        self._has_cells[slot] = has
        self._write(slot, kit, holds, has)
        return entity_id

    def spawn_many(self, count: int, kit: Kit) -> NDArray[np.int64]:
        """Make `count` entities and return their ids."""
        if self.is_read_only:
            self.refuse_write()
        has = combined(0, kit)
        holds = self.joints.resolve(None, count, kit)
        if has & IS_PART:
            self.compounds.check([NONE] * count, [has] * count, kit, self)
        self.reserve(count)
        first = self._first_free
        slots = first + np.flatnonzero(self._taken_column[first : self.count + count] == 0)[:count]
        ids: NDArray[np.int64] = np.arange(self.spawned + 1, self.spawned + 1 + count) << SLOT_BITS | slots
        self.ids[slots] = ids
        self.spawned += count
        self.occupy(slots)
        self.has[slots] = has
        self._write(slots, kit, holds, has)
        return ids

    def overwrite(self, slot: int, entity_id: int, kit: Kit) -> None:
        """Put an entity in a slot of a scratch store, whose slots a kernel hands out."""
        has = combined(0, kit)
        if has & (HAS_JOINT | IS_PART):
            raise ValueError("a joint or a part has no path of its own to predict")
        self._bytes[slot] = self._blank
        self.ids[slot] = entity_id
        self.has[slot] = has
        self._write(slot, kit, (), has)

    def despawn(self, slots: Slots) -> None:
        if self.is_read_only:
            self.refuse_write()
        ids = self.ids[slots]
        unseen = self.seen + 1 << SLOT_BITS
        if (ids if isinstance(slots, int) else ids.min(initial=unseen)) < unseen:
            own = {columns.kind: columns.marks[slots] for columns in self.apart if not columns.built_in}
            self.departed.append((ids, self.has[slots], own, self.bodies["owner"][slots]))
        self._clear(slots)
        self.note(slots)
        if self.joints.holds and (orphans := self.joints.forget(np.atleast_1d(slots).tolist())):
            self.despawn(np.array(orphans))
        if self.compounds.body_of and (
            orphans := self.compounds.after_despawn(np.atleast_1d(slots).tolist())
        ):
            self.despawn(np.array(orphans))
        for listener in self.on_despawn:
            listener(slots)

    def set(self, slots: Slots, kit: Kit) -> None:
        """Add or replace components, in all the slots or, if any slot cannot take them, in none."""
        if self.is_read_only:
            self.refuse_write()
        written = bits_of(kit)
        if isinstance(slots, int):
            old = self._has_cells[slots]
            has: Any = old if old & written == written else combined(old, kit)
            gained, either = has != old, has
        else:
            has = self.has[slots]
            if gained := bool(written & ~int(np.bitwise_and.reduce(has))):
                for old in np.unique(has).tolist():
                    combined(old, kit)  # It raises for a slot that cannot take them.
                has = has | with_implied(written)
            either = int(np.bitwise_or.reduce(has))
        if either & (IS_PART | HAS_PARTS):
            self.compounds.check(np.atleast_1d(slots).tolist(), np.atleast_1d(has).tolist(), kit, self)
        holds = self.joints.resolve(slots, 0, kit) if written & HAS_JOINT else []
        if not _BUILT_IN.issuperset(kit):
            for kind in kit:
                gained = gained or not (kind in BITS or self.columns(kind).marks[slots].all())
        if gained:
            self.has[slots] = has
            self.regroup(slots)
        if either & HAS_CHARACTER and written & HAS_MOTION:
            interrupt(self.bodies, slots, kit)
        if Position in kit:
            self._lift_x[slots] = self._lift_y[slots] = 0.0
        if self.joints.holds and "angle" in kit.get(Rotation, ()):
            self.joints.follow_turns(slots, kit[Rotation]["angle"])
        if written & HAS_MOTION:
            self._arrival[slots] = 0.0
        if (either & HAS_TERRAIN and written) or (
            written & HAS_OUTLINE and (gained or self._reshapes(slots, kit))
        ):
            self.bodies["outline"][slots] += 1
        self._write(slots, kit, holds, either)

    def _reshapes(self, slots: Slots, kit: Kit) -> bool:
        """False for one entity that is given the shape that it has, which so keeps its contacts."""
        shapes = (kind for kind in kit if BITS.get(kind, 0) & HAS_OUTLINE)
        return not (
            isinstance(slots, int) and all(self.columns(kind).holds(slots, kit[kind]) for kind in shapes)
        )

    def remove(self, slot: int, kinds: Iterable[type[Any]]) -> None:
        """Take components from a slot; those that it lacks are passed over."""
        if self.is_read_only:
            self.refuse_write()
        present = [columns for columns in map(self.columns, kinds) if columns.has(slot)]
        lost = sum({columns.bit for columns in present if columns.built_in})
        has = self.has.item(slot) & ~lost
        check_combination(has)
        if has & IS_PART and with_implied(has) != has:
            raise ValueError("a part keeps its Position and Rotation: remove PartOf first")
        if has & HAS_PARTS:
            self.compounds.check([slot], [has], {}, self)
        for columns in present:
            columns.clear(slot)
        self.has[slot] = has
        self.regroup(slot)
        if lost & (HAS_MOTION | HAS_KINEMATIC):
            self._arrival[slot] = 0.0
        for name in APPLIED if lost & HAS_VELOCITY else ():
            self.bodies[name][slot] = 0.0
        if lost & HAS_JOINT:
            self.joints.detach(slot)
        if lost & HAS_CHARACTER:
            self.bodies["ground"][slot] = self.bodies["footing"][slot] = 0
        if lost:
            self.bodies["outline"][slot] += has & HAS_TERRAIN != 0
            self.note(slot)
            derive(self, slot, lost, has | lost)
        else:
            self._note_unpaged(slot)

    def note(self, slots: Slots) -> None:
        """Enter slots in the journal, once each, for the system to pick up at its next step."""
        self.writes += 1
        for journal in self._journals:
            journal.note(slots)

    def note_moving(self) -> None:
        self.note(np.flatnonzero(self.has & HAS_VELOCITY))

    def changes(self) -> NDArray[np.int32]:
        """The slots whose built-in components were written, spawned or despawned since `forget_changes`."""
        return self.journal.slots()

    def forget_changes(self) -> None:
        self.journal.clear()

    def set_changes(self, slots: NDArray[Any]) -> None:
        """Make these the only slots that the system has yet to pick up."""
        self.writes += 1
        self.journal.clear()
        if len(slots):
            self.journal.note(slots)

    def start_system(self, slots: NDArray[np.intp] | None = None) -> None:
        """Have a system with no past pick up every entity, or those in some slots, oldest first."""
        ids = self.ids if slots is None else self.ids[slots]
        self.set_changes(np.unique(ids[ids != 0]) & SLOT_MASK)

    def note_placed(self, slots: NDArray[Any], time: ArrayLike) -> None:
        """Say that the system has taken up static entities."""
        self.since[slots] = time
        self._note_unpaged(slots)

    def forget_readers(self) -> None:
        """Leave only the system and the pages to hear of changes."""
        self.on_despawn, self.on_restore, self.keeps_departed = [], [], False
        self._journals = [each for each in self._journals if each in (self.journal, self._unpaged)]
        self.joints.follow(self)
        self.compounds.follow(self)

    def start_paging(self) -> Journal:
        """A journal that also hears of writes to a game's own components."""
        self._unpaged = self.open_journal()
        return self._unpaged

    def open_journal(self) -> Journal:
        """A journal for a reader other than the system. It starts with every entity in it."""
        journal = Journal(len(self.bodies))
        journal.note(np.flatnonzero(self.ids))
        self._journals.append(journal)
        return journal

    def _clear(self, slots: Slots) -> None:
        self._bytes[slots], self._taken_column[slots], self.since[slots] = self._blank, 0, 0.0
        for columns in self.apart:
            columns.clear(slots)
        if isinstance(slots, int):
            self.count, self._first_free = self.count - 1, min(self._first_free, slots)
        else:
            self.count, self._first_free = self.count - len(slots), int(slots.min(initial=self._first_free))
        self.regroup(slots)

    def regroup(self, slots: Slots) -> None:
        """Note that entities have gained or lost components."""
        self.regrouped.note(slots)
        self.version += 1

    def _write(self, slots: Slots, kit: Kit, holds: Sequence[Hold], has: int) -> None:
        """`has` is all the bits that any of the slots now has."""
        if holds:
            self.joints.attach(slots, holds)
        for kind, values in kit.items():
            (self._columns.get(kind) or self.columns(kind)).write(slots, values)
        if holds and self.compounds.body_of:
            self.joints.name_bodies(slots)
        if not _BUILT_IN.isdisjoint(kit):
            self.note(slots)
            if has & SOURCES:
                derive(self, slots, bits_of(kit), has)
        else:
            self._note_unpaged(slots)

    def _note_unpaged(self, slots: Slots) -> None:
        if self._unpaged is not None:
            self._unpaged.note(slots)

    def reserve(self, count: int) -> None:
        """Make room for `count` more entities."""
        if self.count + count > len(self.bodies):
            self.check_room(count)
            self.grow(min(max(self.count + count, 2 * len(self.bodies)), MAX_ENTITIES))

    def check_room(self, count: int) -> None:
        if (needed := self.count + count) > MAX_ENTITIES:
            raise ValueError(f"a world holds at most {MAX_ENTITIES} entities, not {needed}")

    def grow(self, capacity: int) -> None:
        """Have at least so many slots."""
        if capacity <= len(self.bodies):
            return
        with self.growing:
            old = len(self.bodies)
            self.bodies = bodies = grown(self.bodies, capacity)
            self.ids: NDArray[np.int64] = bodies["id"]
            self.has: NDArray[np.int64] = bodies["has"]
            self.id_cells, self._has_cells = cells_of(self.ids), cells_of(self.has)
            self._lift_x, self._lift_y, self._arrival = bodies["lift_x"], bodies["lift_y"], bodies["arrival"]
            self._bytes = bodies.view(np.uint8).reshape(capacity, -1)
            self._bytes[old:] = self._blank
            for journal in (*self._journals, self.regrouped):
                journal.grow(capacity)
            self.records = self._bytes.view(RECORD)[:, 0]
            self.since, self._taken = grown(self.since, capacity), self._taken + bytes(capacity - old)
            self._taken_column = np.frombuffer(self._taken, np.uint8)
            for columns in self._columns.values():
                columns.fit(bodies)
            self.version += 1
