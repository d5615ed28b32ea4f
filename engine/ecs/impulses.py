"""The normal impulses that entities have taken, as rows that are added up when someone asks."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.engine.core.elementary import two_sum
from carom.engine.core.kernel import kernel
from carom.engine.core.records import Record, Table, table
from carom.engine.ecs.store import Store

# Beyond this many tables they are merged, so that a long step stays small.
_MOST_TABLES = 64


class Taken(Record):
    id: int
    impulse: float


NOTHING: NDArray[Any] = table(Taken, 0)


class Impulses(NamedTuple):
    """Tables of Taken, which are never written."""

    step: tuple[NDArray[Any], ...] = ()
    frame: tuple[NDArray[Any], ...] | None = None
    """Those of all the steps of a plug-in's update, unless that took exactly one."""

    def with_contacts(self, store: Store, ids: NDArray[np.int64], impulses: ArrayLike) -> Impulses:
        """These, and an impulse for both entities in each row of `ids`, and for their bodies."""
        rows = table(Taken, ids.size)
        rows["id"], rows["impulse"] = ids.ravel(), np.repeat(impulses, 2)
        tables = *self.step, rows
        if store.compounds.body_of:
            shared = rows.copy()
            shared["id"] = store.bodies_of(rows["id"])
            tables = *tables, shared[shared["id"] != rows["id"]]
        return self._replace(step=(merged(tables),) if len(tables) > _MOST_TABLES else tables)


NO_IMPULSES = Impulses()


def merged(tables: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One row for each entity, in order of id."""
    ids = np.unique(np.concatenate([NOTHING, *tables])["id"])
    rows: NDArray[Any] = table(Taken, len(ids))
    rows["id"], rows["impulse"] = ids, totals_for(ids, tables)
    return rows


def totals_for(ids: NDArray[np.int64], tables: Sequence[NDArray[Any]]) -> NDArray[np.float64]:
    """The sum for each of some rising ids. It keeps its rounding errors, so the rows' order has no say."""
    totals, errors = np.zeros((2, len(ids)))
    for rows in tables:
        _add_up(np.array(ids), rows, totals, errors)  # type: ignore[arg-type]
    return np.maximum(totals + errors, 0.0, dtype=np.float64)


@kernel
def _add_up(ids: Table[int], rows: Table[Taken], totals: Table[float], errors: Table[float]) -> None:
    if not len(ids):
        return
    for i in range(len(rows)):
        low, high = 0, len(ids)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if ids[middle] <= rows[i].id else (low, middle)
        if ids[low] == rows[i].id:
            totals[low], error = two_sum(totals[low], rows[i].impulse)
            errors[low] += error
