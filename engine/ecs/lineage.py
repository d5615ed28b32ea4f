"""Tells apart the entities that have the same id on different branches of a world's history."""

from __future__ import annotations

import os
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1
"""The mark of entities from a file, which are taken at their ids."""


def new_mark() -> int:
    return int.from_bytes(os.urandom(7))


class Lineage(NamedTuple):
    """The first id of each branch that leads to the present, and a mark that only that branch has.

    A replay hands out the same ids again, so a handle keeps the lineage in which it was made.
    """

    starts: tuple[int, ...] = (0,)
    marks: tuple[int, ...] = (0,)
    origin: int = 0
    """Shared by a new or loaded world and all that are copied or restored from it."""

    def agrees(self, other: Lineage, entity_id: int) -> bool:
        """Whether an id stands for the same entity in both."""
        ours = self.marks[bisect_right(self.starts, entity_id) - 1]
        theirs = other.marks[bisect_right(other.starts, entity_id) - 1]
        return ours == theirs or UNKNOWN in (ours, theirs)

    def agrees_on(self, other: Lineage, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        """`agrees` for many ids."""
        ours, theirs = (
            np.array(each.marks)[np.searchsorted(each.starts, ids, side="right") - 1]
            for each in (self, other)
        )
        agreed: NDArray[np.bool_] = (ours == theirs) | (ours == UNKNOWN) | (theirs == UNKNOWN)
        return agreed

    def forked(self, next_id: int) -> Lineage:
        """This lineage with a new branch from `next_id` on."""
        starts, marks, origin = self
        if starts[-1] == next_id:
            starts, marks = starts[:-1], marks[:-1]
        return Lineage((*starts, next_id), (*marks, new_mark()), origin)

    def pruned(self, ids: NDArray[np.int64]) -> Lineage:
        """Without the branches, but for the last, on which none of these ids lies."""
        starts, marks, origin = self
        kept = np.unique(np.searchsorted(starts, np.append(ids, (0, starts[-1])), side="right") - 1).tolist()
        return Lineage(tuple(starts[i] for i in kept), tuple(marks[i] for i in kept), origin)
