"""Tells apart the entities that have the same id on different branches of a world's history."""

from __future__ import annotations

import os
from bisect import bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

UNKNOWN = -1
"""The mark of entities from a file, which are taken at their ids."""

_SPARE_BRANCHES = 64


class Lineage(NamedTuple):
    """The first id of each branch that leads to the present, and a mark that only that branch has.

    A replay hands out the same ids again, so a handle keeps the lineage in which it was made.
    """

    starts: tuple[int, ...] = (0,)
    marks: tuple[int, ...] = (0,)

    def agrees(self, other: Lineage, entity_id: int) -> bool:
        """Whether an id stands for the same entity in both."""
        ours, theirs = (each.marks[bisect_right(each.starts, entity_id) - 1] for each in (self, other))
        return ours == theirs or UNKNOWN in (ours, theirs)

    def agrees_on(self, other: Lineage, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
        """`agrees` for many ids."""
        ours, theirs = (
            np.array(each.marks)[np.searchsorted(each.starts, ids, side="right") - 1]
            for each in (self, other)
        )
        agreed: NDArray[np.bool_] = (ours == theirs) | (ours == UNKNOWN) | (theirs == UNKNOWN)
        return agreed

    def forked(self, next_id: int, ids: NDArray[np.int64]) -> Lineage:
        """This lineage with a new branch from `next_id` on. `ids` is the store's column."""
        starts, marks = self
        if starts[-1] == next_id:
            starts, marks = starts[:-1], marks[:-1]
        if len(starts) > _SPARE_BRANCHES + len(ids):
            living = np.unique(np.searchsorted(starts, np.append(ids, 0), side="right") - 1).tolist()
            starts, marks = tuple(starts[i] for i in living), tuple(marks[i] for i in living)
        return Lineage((*starts, next_id), (*marks, int.from_bytes(os.urandom(7))))
