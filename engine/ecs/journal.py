"""The slots that have changed since a reader last looked."""

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.records import Index, Table, cells_of, grown, table
from carom.engine.ecs.columns import Slots


class Journal:
    """A set of slots, in the order in which they were first noted."""

    def __init__(self, capacity: int) -> None:
        self._slots: Table[int] = table(Index, 0)
        self._noted: Table[bool] = table(bool, 0)
        self.length = 0
        self.grow(capacity)

    def __len__(self) -> int:
        return self.length

    def slots(self) -> NDArray[np.int32]:
        return self._slots[: self.length]

    def note(self, slots: Slots) -> None:
        length = self.length
        if isinstance(slots, int):
            if not self._noted_cells[slots]:
                self._slot_cells[length] = slots
                self.length += 1
                self._noted_cells[slots] = True
        elif len(slots):
            slots = slots[~self._noted[slots]]
            self._slots[length : length + len(slots)] = slots
            self.length += len(slots)
            self._noted[slots] = True

    def mute(self, slots: Slots, muted: bool) -> None:
        """Pass over some slots from now on, or no longer. The journal must be empty."""
        self._noted[slots] = muted

    def clear(self) -> None:
        if self.length == 1:
            self._noted_cells[self._slot_cells[0]] = False
        elif self.length:
            self._noted[self.slots().astype(np.intp)] = False  # Numpy's own cast takes longer.
        self.length = 0

    def grow(self, capacity: int) -> None:
        self._slots, self._noted = grown(self._slots, capacity), grown(self._noted, capacity)
        self._slot_cells, self._noted_cells = cells_of(self._slots[:]), cells_of(self._noted[:])
