"""All that a world knows, in the form in which systems work on it."""

from __future__ import annotations

import copy
import struct
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.extension import build_identity
from carom.engine.core.records import NONE, Record, Table, bytes_of, cells_of, grown, table
from carom.engine.ecs import twins
from carom.engine.ecs.body import SLOT_MASK, is_dynamic
from carom.engine.ecs.impulses import NO_IMPULSES, NOTHING, Impulses, totals_for
from carom.engine.ecs.journal import Journal
from carom.engine.ecs.kits import Kit
from carom.engine.ecs.limits import MAX_EVENTS
from carom.engine.ecs.locking import WorldLock
from carom.engine.ecs.log import (
    EXIT,
    MAYBE_EXIT,
    MAYBE_SEPARATION,
    SEPARATION,
    VOID,
    BreakRow,
    ContactRow,
    EventRow,
    Watch,
)
from carom.engine.ecs.pages import Contents, Pager, Replaced, whole_contents
from carom.engine.ecs.store import ALL_SEEN, Store

_EVENT_SIZE = EventRow.dtype.itemsize
_FIRST_LOG_CAPACITY = 256
_MOST_SPARES = 2
_NO_EVENTS = np.frombuffer(b"", EventRow.dtype)

SETTINGS = ("time", "gravity_x", "gravity_y", "wind_x", "wind_y", "max_speed", "allow_sleep")
"""The globals that a copy takes over, which come first in the record."""


class Globals(Record):
    """What holds for the whole world. Kernels write here, so an interrupted step loses nothing."""

    time: float
    gravity_x: float
    gravity_y: float
    wind_x: float
    wind_y: float
    max_speed: float
    allow_sleep: bool
    applying: bool
    """Whether the forces that last one step act now."""
    logged: int
    """How many rows of the log are in use."""
    doubts: int
    """How many of them are doubts."""
    steps: int
    """Rises as the motion of each step begins, and with each restore."""
    touch_watchers: int
    hit_watchers: int
    separation_watchers: int
    entry_watchers: int
    exit_watchers: int
    open_watchers: int
    """The bits of a Watch that stand for the subscriptions to each channel, and for those to anything."""


WATCHERS = [name for name in Globals.dtype.names or () if name.endswith("_watchers")]


_SETTINGS_LAYOUT = struct.Struct("".join(Globals.dtype[name].char for name in SETTINGS))


class Packed(Protocol):
    """A workspace apart from its world."""

    def unpack(self, state: State, replaced: Replaced) -> None:
        """Put a copy in place of the workspace of a world whose columns have just been restored."""


class Remains(NamedTuple):
    """Stands for a workspace that is not copied: the events that closing it would log."""

    events: NDArray[Any] = _NO_EVENTS

    def unpack(self, state: State, replaced: Replaced) -> None:
        if state.workspace is not None and not state.workspace.start_over(replaced):
            state.workspace = None
        state.add_events(self.events)


class Image(NamedTuple):
    """All that a state holds. It stays as it is, but for the objects in its components."""

    contents: Contents
    settings: tuple[Any, ...]
    """In the order of SETTINGS."""
    events: NDArray[Any]
    breaks: tuple[BreakRow, ...]
    impulses: Impulses
    work: Packed
    owner: State | None
    """The state whose entities those objects name, or None if they are to be taken as they are."""

    @property
    def kit(self) -> Kit:
        """The columns that may hold objects which can change."""
        return self.contents.loose.kit

    def with_kit(self, kit: Kit, owner: State | None) -> Image:
        contents = self.contents._replace(loose=self.contents.loose.with_kit(kit))
        return self._replace(contents=contents, owner=owner)


class Spares:
    """States that a world's twins have done with. They still have its scenery, and so are quickly filled."""

    def __init__(self) -> None:
        self._states: deque[State] = deque(maxlen=_MOST_SPARES)

    def take(self) -> State:
        """One that comes back by itself when nothing refers to it any more."""
        try:
            state = self._states.pop()
        except IndexError:
            state = State()
        state.spares, state.is_borrowed = self, True
        return state

    @contextmanager
    def filled(self, image: Image) -> Iterator[State]:
        """One for the engine's own use, to which nothing may refer afterwards."""
        state = self.take()
        state.is_borrowed = False  # An error may leave it half filled.
        state.fill(image)
        yield state
        del state.spares
        self._states.append(state)

    def inherit(self, state: State) -> None:
        """Keep the tables of a state that is about to be freed."""
        heir = State.__new__(State)
        vars(heir).update(vars(state), is_borrowed=False, spares=None)
        heir.forget_past_use()
        self._states.append(heir)


_FIELDS = {"gravity_x", "gravity_y", "wind_x", "wind_y"}


class Workspace:
    """A system's working state, which it can always build again from the columns."""

    def contacts(self, slot: int = NONE) -> NDArray[Any]:
        """The contacts at the end of the last step, as a table of ContactRow: at least those of a body."""
        return np.zeros(0, ContactRow.dtype)

    def impulses(self, slot: int = NONE) -> NDArray[Any]:
        """What it has on its books of the last step, as a table of Taken: at least for an entity."""
        return NOTHING

    def is_exact(self, slot: int, entity_id: int) -> bool:
        """Whether the entity is on a closed-form path."""
        return False

    def is_asleep(self, slot: int, entity_id: int) -> bool:
        """Whether the entity is a dynamic body at rest."""
        return False

    def is_at_rest(self) -> bool | None:
        """Whether it has left every dynamic body at rest. None if it lets none sleep."""
        return None

    def joint_load(self, slot: int, entity_id: int) -> tuple[float, float, float]:
        """The force and the torque with which the entity's joint last acted on its body a."""
        return 0.0, 0.0, 0.0

    def velocity_before(self, slot: int) -> tuple[float, float] | None:
        """That of a dynamic body before the hit that it has just made, if that is known."""
        return None

    def let_pass(self, a: int, b: int, has_hit: bool = True) -> None:
        """Let the entities with these ids cross, and undo the hit that they have just made."""
        raise RuntimeError("this system runs handlers after its step, too late for pass_through")

    def follow_fields(self) -> bool:
        """Take up a new gravity or wind. False if every dynamic body is to count as written instead."""
        return False

    def close(self) -> None:
        """Log what would be forgotten with this workspace."""

    def pack(self) -> Packed:
        """What a copy of the world gets of this workspace."""
        return Remains()

    def move_to(self, state: State) -> bool:
        """Go on in a state that has taken over the tables of its own, or else return False."""
        return False

    def start_over(self, replaced: Replaced) -> bool:
        """After a restore of the columns: become as good as a new workspace, or else return False."""
        return False


class State:
    """A world's columns, clock and undelivered events, and its system's workspace."""

    is_borrowed = False
    """Whether it goes back to its `spares`."""

    def __init__(self) -> None:
        self.lock = WorldLock()
        self.store = Store()
        self.globals: Globals = table(Globals, 1)
        self.cells = {name: cells_of(self.globals[name]) for name in Globals.dtype.names or ()}
        """The globals by name, each as a sequence of one value."""
        self.forced = Journal(0)
        """The slots that may have a force that lasts one step."""
        self._use_log(table(EventRow, _FIRST_LOG_CAPACITY))
        self.watches: Table[Watch] = table(Watch, 0)
        """A row for each slot, once any handler is subscribed."""
        self.breaks: list[BreakRow] = []
        """The undelivered breaks of joints."""
        self.impulses = NO_IMPULSES
        """Those of the last step that the workspace does not have."""
        self.workspace: Workspace | None = None
        self.before_break: Callable[[BreakRow], None] = lambda row: None
        self.run_handlers: Callable[[], None] = lambda: None
        """Runs the handlers of the events logged so far, and brings `watches` up to date."""
        self.has_handlers = False
        """Whether any has ever been subscribed."""
        self.handovers = 0
        """Rises whenever the system, which may have moved bodies, hands over to the game's code."""
        self.spares = Spares()
        self.stand_in: tuple[object, State] | None = None
        """A twin for predictions, after the moment at which it was filled."""
        self._settings = memoryview(self.globals.view(np.uint8))
        self._steps = self.cells["steps"]
        self._most_events = MAX_EVENTS
        self._time, self._logged, self._doubts = (self.cells[name] for name in ("time", "logged", "doubts"))

    @property
    def time(self) -> float:
        time: float = self._time[0]
        return time

    @time.setter
    def time(self, value: float) -> None:
        self._time[0] = value

    def setting(self, name: str) -> float:
        return float(self.cells[name][0])

    def change_settings(self, **values: float) -> None:
        """Write some of the SETTINGS. If any differs, the system takes up every moving body anew."""
        with self.lock:
            if any(self.setting(name) != value for name, value in values.items()):
                for name, value in values.items():
                    self.cells[name][0] = value
                if self.workspace is None or values.keys() - _FIELDS or not self.workspace.follow_fields():
                    self.store.note_moving()

    @cached_property
    def spare_store(self) -> Store:
        """Scratch space in which components that are no entity's can be laid out as a Body."""
        return Store()

    @cached_property
    def _pager(self) -> Pager:
        return Pager(self.store)

    def is_at_rest(self) -> bool:
        """See `World.at_rest`."""
        store = self.store
        if self.workspace is not None and (known := self.workspace.is_at_rest()) is not None:
            return known and not is_dynamic(store.has[store.changes()]).any()
        return not is_dynamic(store.has).any()

    def __del__(self) -> None:
        if self.is_borrowed:
            self.spares.inherit(self)

    def forget_past_use(self) -> None:
        """Drop all that still leads to the world whose tables these were. A `fill` must follow."""
        self.lock, self.run_handlers, self.stand_in = WorldLock(), lambda: None, None
        self.before_break, self.has_handlers = lambda row: None, False
        for name in (*WATCHERS, "applying"):
            self.cells[name][0] = False
        self.store.forget_readers()
        self._pager.forget_handles()
        if self.workspace is not None and not self.workspace.move_to(self):
            self.workspace = None

    def __getstate__(self) -> tuple[str, Image]:
        with self.lock:
            image = self.image(whole=True)
            return build_identity(), image.with_kit(twins.for_pickle(image.kit, self), None)

    def __deepcopy__(self, memo: dict[int, Any]) -> State:
        twin = memo[id(self)] = State()
        with self.lock:
            image = self.image(whole=True)._replace(owner=None)
            for value in twins.shared_in(image.kit, self):
                memo.setdefault(id(value), value)
            twin.fill(copy.deepcopy(image, memo))
        return twin

    def __setstate__(self, pickled: tuple[str, Image]) -> None:
        if pickled[0] != build_identity():
            raise ValueError(
                "this World was pickled by another release of Carom: only World.save outlasts one"
            )
        State.__init__(self)
        self.fill(pickled[1])

    def image(self, *, whole: bool = False) -> Image:
        """A `whole` one shares no scenery."""
        contents = whole_contents(self.store) if whole else self._pager.contents()
        settings = _SETTINGS_LAYOUT.unpack_from(self._settings)
        work = Remains() if self.workspace is None else self.workspace.pack()
        logged = self._logged[0]
        events = np.frombuffer(self.log[:logged].tobytes(), EventRow.dtype) if logged else _NO_EVENTS
        return Image(contents, settings, events, tuple(self.breaks), self._all_impulses(), work, self)

    def fill(self, image: Image) -> Replaced:
        """Become a copy of another state."""
        if image.owner is not None and image.contents.loose.has_objects:
            # This may raise, so it comes before any change.
            image = image.with_kit(twins.for_twin(image.kit, image.owner, self), None)
        replaced, loose = self._pager.fill(self, image.contents), image.contents.loose
        self.store.prune_lineage()
        _SETTINGS_LAYOUT.pack_into(self._settings, 0, *image.settings)
        if self.forced.length or len(loose.forced):
            self.forced.clear()
            self.forced.grow(len(self.store.bodies))
            self.forced.note(loose.forced)
        self._logged[0] = self._doubts[0] = 0
        self.add_events(image.events)
        self.breaks = list(image.breaks)
        self.handovers += 1
        image.work.unpack(self, replaced)
        self.impulses = image.impulses
        self._steps[0] += 1
        return replaced

    def taken(self, slot: int = NONE) -> list[NDArray[Any]]:
        """Tables of the impulses of the last step: at least those of the entity in a slot."""
        return [*self.impulses.step, NOTHING if self.workspace is None else self.workspace.impulses(slot)]

    def contact_impulses(self, ids: NDArray[np.int64]) -> NDArray[np.float64]:
        """See `Entity.contact_impulse`. The ids are in rising order."""
        if self.impulses.frame is not None and not self.lock.stepping:
            return totals_for(ids, self.impulses.frame)
        with self.lock:
            return totals_for(ids, self.taken(ids.item() & SLOT_MASK if len(ids) == 1 else NONE))

    def _all_impulses(self) -> Impulses:
        return Impulses(tuple(self.taken()), self.impulses.frame)

    def discard_workspace(self) -> None:
        if self.workspace is not None:
            self.impulses = self._all_impulses()
            self.workspace.close()
            self.workspace = None

    def reserve_events(self, more: int) -> int:
        """Make room in the log for `more` events, and return how many it holds.

        It grows little beyond the step's allowance, so that a kernel returns soon after that is used up.
        """
        count: int = self._logged[0]
        if count + more > len(self.log):
            rows = max(min(2 * count, self._most_events), count) + more + more // 4 + 1
            self._use_log(grown(self.log, rows, used=count))
        return count

    def _use_log(self, log: Table[EventRow]) -> None:
        self.log, self._log_bytes = log, cells_of(bytes_of(log))

    def begin_step(self) -> None:
        """Start a step's allowance. One that has reached the limit leaves the next room to deliver them."""
        self.store.seen = ALL_SEEN
        if waiting := self._logged[0]:
            self._most_events = MAX_EVENTS + min(waiting, MAX_EVENTS)
        else:  # No undelivered event can name the departed.
            self._most_events = MAX_EVENTS
            if self.store.departed:
                self.store.forget_departed()

    def check_events(self) -> None:
        if self._logged[0] > self._most_events:
            raise RuntimeError(
                f"one step has reached the limit of {MAX_EVENTS} events, at time {self.time:.9g}: "
                "take shorter steps. The next delivers these."
            )

    def add_events(self, rows: NDArray[Any]) -> None:
        if not len(rows):
            return
        count = self.reserve_events(len(rows))
        self.log[count : count + len(rows)] = rows
        self._logged[0] = count + len(rows)
        self._doubts[0] += np.count_nonzero(_are_doubts(rows))

    def break_joint(
        self, slot: int, time: float, point: tuple[float, float], force: float, torque: float
    ) -> None:
        """Despawn the entity of a joint that has broken, and keep the event."""
        hold, ids = self.store.joints.holds[slot], self.store.ids
        b = 0 if hold.b == NONE else ids.item(hold.b)
        self.breaks.append(BreakRow(time, ids.item(slot), ids.item(hold.a), b, point, force, torque))
        self.before_break(self.breaks[-1])
        self.store.despawn(slot)

    def logged(self) -> NDArray[Any]:
        """The undelivered events."""
        return self.log[: self._logged[0]]

    def take_doubts(self) -> NDArray[Any]:
        """Take the doubts out of the log, and return those whose entities live."""
        rows = self.logged() if self._doubts[0] else _NO_EVENTS
        doubted = _are_doubts(rows)
        doubts = rows.compress(doubted)
        if len(doubts):
            rows["kind"][doubted], self._doubts[0] = VOID, 0
        return doubts.compress(self.store.are_alive(doubts["a"]) & self.store.are_alive(doubts["b"]))

    def end_doubts(self) -> None:
        """Log the ends of the touches and overlaps that no system has taken over."""
        rows = self.take_doubts()
        rows["kind"] = np.where(rows["kind"] == MAYBE_EXIT, EXIT, SEPARATION)
        self.add_events(rows)

    def take_events(self) -> bytes:
        """Hand over the rows of the undelivered events, in the order of the log."""
        if self._doubts[0]:
            self.end_doubts()
        count, self._logged[0] = self._logged[0], 0
        rows: bytes = self._log_bytes[: count * _EVENT_SIZE].tobytes()
        if count > MAX_EVENTS // 8:  # A rare long step must not hold on to its memory.
            self._use_log(table(EventRow, _FIRST_LOG_CAPACITY))
        return rows


def _are_doubts(rows: NDArray[Any]) -> NDArray[np.bool_]:
    doubted: NDArray[np.bool_] = (rows["kind"] == MAYBE_EXIT) | (rows["kind"] == MAYBE_SEPARATION)
    return doubted


class HasState(Protocol):
    @property
    def _state(self) -> State: ...


def state_of(world: HasState) -> State:
    """The inside of a world, for the built-in systems and the plug-in."""
    return world._state
