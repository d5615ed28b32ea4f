"""The rows that have changed since a reader last looked."""

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.columns import Rows
from carom.engine.records import Index, Table, grown, table


class Journal:
    """A set of rows, in the order in which they were first noted."""

    def __init__(self, capacity: int) -> None:
        self._rows: Table[int] = table(Index, capacity)
        self._noted: Table[bool] = table(bool, capacity)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    def rows(self) -> NDArray[np.int32]:
        return self._rows[: self._length]

    def note(self, rows: Rows) -> None:
        length = self._length
        if isinstance(rows, int):
            if not self._noted[rows]:
                self._rows[length] = rows
                self._length += 1
        else:
            rows = rows[~self._noted[rows]]
            self._rows[length : length + len(rows)] = rows
            self._length += len(rows)
        self._noted[rows] = True

    def clear(self) -> None:
        self._noted[self.rows()] = False
        self._length = 0

    def grow(self, capacity: int) -> None:
        self._rows, self._noted = grown(self._rows, capacity), grown(self._noted, capacity)
