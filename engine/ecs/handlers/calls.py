"""Runs the handlers of events."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import numpy as np

from carom.engine.core.callbacks import takes
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.events import Side, break_from, encounter_from, hit_from, matches
from carom.engine.ecs.handlers.loops import LoopGuard
from carom.engine.ecs.handlers.subscriptions import Name, Subscription, Subscriptions, next_id
from carom.engine.ecs.limits import MAX_REPEATS, REPEAT_SECONDS
from carom.engine.ecs.log import BREAKS, CHANNELS, HITS, BreakRow
from carom.engine.ecs.state import State, Workspace

# A handler that spawns or despawns has the events after its own sifted again, so they go this many at a time.
_BATCH = 256
_NO_RANK = -1, -1

_SAME_PAIR = (
    f"It has run {MAX_REPEATS} times for them: what it writes sends one back into the other. Give it a "
    "velocity that leads away faster than the other follows, or a position clear of the other's way."
)
_OFFSPRING = "What it spawns calls it again at once. Spawn that clear of the other, or after the step."


class Handlers:
    """A world's subscriptions, and how far through its log their handlers have got."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.subscriptions = Subscriptions(state)
        self._next_row = 0
        self._last_rank = _NO_RANK
        """Subscriptions up to this one have had the event in that row, so an exception does not repeat it."""
        self._guard: LoopGuard | None = None
        self._breaks: deque[tuple[Subscription, BreakRow]] = deque()
        """The calls that are due. They are found while the joint is still there."""

    def add(self, channel: int, a: Side, b: Side | None, handler: Callable[[Any], object]) -> Subscription:
        for side in (a,) if b is None else (a, b):
            matches(self._state, np.zeros(0, np.int64), side)
        if not takes(handler, 1):
            raise TypeError(f"a handler must be a function of one event, not {handler!r}")
        if not self.subscriptions:
            self._next_row, self._last_rank = self._state.reserve_events(0), _NO_RANK
        self._state.has_handlers = True
        return self.subscriptions.add(channel, a, b, handler)

    def rewind(self) -> None:
        """Note that the log has been emptied or replaced. What it holds now calls no handler."""
        self._next_row, self._last_rank, self._guard = self._state.cells["logged"][0], _NO_RANK, None
        self._breaks.clear()

    def note_break(self, row: BreakRow) -> None:
        names = self.subscriptions.names_of
        joint, a, b = names(row.joint), names(row.a), names(row.b) if row.b else list[Name]([None])
        due = {
            *self.subscriptions.between([BREAKS], joint, a + b),
            *self.subscriptions.between([BREAKS], a, b),
        }
        self._breaks.extend((each, row) for each in sorted(due, key=attrgetter("_rank")))

    def run(self) -> None:
        """Call the handlers of the events logged since the last call, and bring the watches up to date."""
        self._run_log()
        while self._breaks:
            subscription, row = self._breaks.popleft()
            if subscription._handler is not None:
                subscription._handler(break_from(self._state, row))
                self._run_log()

    def _run_log(self) -> None:
        state, watches, logged = self._state, self.subscriptions.watches, self._state.cells["logged"]
        while self.subscriptions:
            if watches.are_stale:
                watches.refresh()
            if (start := self._next_row) >= logged[0]:
                return
            rows = state.log[start : min(start + _BATCH, logged[0])]
            for place in watches.among(rows):
                self._handle(start + place, rows.item(place))
                if watches.are_stale:
                    break  # Other events may match now.
            else:
                self._next_row, self._last_rank = start + len(rows), _NO_RANK
                if self._next_row >= logged[0] and not watches.are_stale:
                    return

    def _handle(self, index: int, row: tuple[Any, ...]) -> None:
        """Call the handlers of the event in a row of the log, and raise if they are in an endless loop."""
        state, store, a, b = self._state, self._state.store, row[1], row[2]
        if index != self._next_row:
            self._next_row, self._last_rank = index, _NO_RANK
        first_new, logged = next_id(store), state.cells["logged"][0]
        writer = self._call_all(row)
        self._next_row, self._last_rank = index + 1, _NO_RANK
        if writer is None:
            return
        if self._guard is None or state.time - self._guard.time > REPEAT_SECONDS:
            self._guard = LoopGuard(state.time, first_new)
        same_pair = self._guard.pair_repeats(a, b, index, logged)
        if same_pair or self._guard.offspring_repeats(a, b, range(first_new, next_id(store))):
            self._guard = None
            raise RuntimeError(
                f"the handler {getattr(writer, '__name__', writer)} causes its own event again and again, at "
                f"time {state.time:.9g}, last for {Entity(state, a)!r} and {Entity(state, b)!r}. "
                + (_SAME_PAIR if same_pair else _OFFSPRING)
            )

    def _call_all(self, row: tuple[Any, ...]) -> object:
        """Call an event's handlers in order of rank. Returns the last that changed the world."""
        time, a, b, x, y, nx, ny, speed, impulse, kind = row
        subscriptions, store, channels = self.subscriptions, self._state.store, CHANNELS.get(kind, ())
        made, writer = subscriptions.made, None
        names = subscriptions.names_of(a), subscriptions.names_of(b)
        due = subscriptions.between(channels, *names)[::-1]
        while due:
            subscription = due.pop()
            handler, (channel, first, second) = subscription._handler, subscription._key
            if handler is None or subscription._rank <= self._last_rank or subscription._number >= made:
                continue
            self._last_rank = subscription._rank
            version, before = store.version, self._changes()
            forward = first in names[0] and second in names[1]
            turned = row if forward else (time, b, a, x, y, 0.0 - nx, 0.0 - ny, speed, impulse, kind)
            if channel == HITS:
                self._call(handler, turned)
            else:
                handler(encounter_from(self._state, turned))
            if self._changes() != before:
                writer = handler
            if store.version != version:
                earlier, names = names, (subscriptions.names_of(a), subscriptions.names_of(b))
                if names != earlier:
                    due = subscriptions.between(channels, *names)[::-1]
        return writer

    def _changes(self) -> int:
        """A count that rises with all that can cause an event."""
        state = self._state
        count: int = state.store.writes + state.store.version + state.cells["logged"][0]
        return count

    def _call(self, handler: Callable[[Any], object], row: tuple[Any, ...]) -> None:
        running = True

        def undo() -> None:
            if not running:
                raise RuntimeError("pass_through came too late: this hit's handler has returned")
            with self._state.lock:
                (self._state.workspace or Workspace()).let_pass(row[1], row[2])

        try:
            handler(hit_from(self._state, row, undo))
        finally:
            running = False
