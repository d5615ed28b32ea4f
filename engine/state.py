"""All that a world knows, in the form in which systems work on it."""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.store import Store
from carom.engine.records import Record, Table, grown, table

_FIRST_HIT_CAPACITY = 64


class Globals(Record):
    """What holds for the whole world. Kernels write here, so an interrupted step loses nothing."""

    time: float
    gravity_x: float
    gravity_y: float
    wind_x: float
    wind_y: float
    max_speed: float
    hit_count: int


class HitRow(Record):
    """An impact between the entities with ids `a` and `b`; the normal points from a to b."""

    time: float
    a: int
    b: int
    x: float
    y: float
    nx: float
    ny: float
    speed: float
    impulse: float


class ContactRow(Record):
    """A lasting contact between the entities with ids `a` and `b`; the normal points from a to b."""

    a: int
    b: int
    x: float
    y: float
    nx: float
    ny: float
    depth: float
    force: float


class Workspace(Protocol):
    """A system's working state, which it can always build again from the columns."""

    def contacts(self) -> NDArray[Any]:
        """The contacts at the end of the last step, as a table of ContactRow."""

    def is_exact(self, row: int, entity_id: int) -> bool:
        """Whether the entity is on a closed-form path."""


class State:
    """A world's columns, clock and undelivered events, and a slot for its system's workspace."""

    def __init__(self) -> None:
        self.store = Store()
        self.globals: Globals = table(Globals, 1)
        self.hits: Table[HitRow] = table(HitRow, _FIRST_HIT_CAPACITY)
        self.workspace: Workspace | None = None
        self._time = self.globals["time"]
        self._hit_count = self.globals["hit_count"]

    @property
    def time(self) -> float:
        time: float = self._time.item()
        return time

    @time.setter
    def time(self, value: float) -> None:
        self._time[0] = value

    def reserve_hits(self, more: int) -> int:
        """Make room for `more` hits, and return how many there are."""
        count: int = self._hit_count.item()
        if count + more > len(self.hits):
            self.hits = grown(self.hits, 2 * (count + more))
        return count

    def add_hits(self, rows: NDArray[Any]) -> None:
        count = self.reserve_hits(len(rows))
        self.hits[count : count + len(rows)] = rows
        self._hit_count[0] = count + len(rows)

    def take_hits(self) -> NDArray[Any]:
        """Hand over the undelivered hits, in order of time."""
        hits = self.hits[: self._hit_count.item()]
        if len(hits):
            hits = hits.take(np.argsort(hits["time"], kind="stable"))
            self._hit_count[0] = 0
        return hits
