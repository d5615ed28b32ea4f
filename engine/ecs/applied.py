"""Forces that last one step: they add up in the columns, act during the motion, and are then cleared."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.components.rules import FINITE, as_array
from carom.engine.core.kernel import kernel
from carom.engine.core.records import Table
from carom.engine.core.vectors import turned_by
from carom.engine.ecs.body import APPLIED, HAS_SPIN, SLOT_MASK, Body, is_dynamic
from carom.engine.ecs.mass import centres_of

if TYPE_CHECKING:
    from carom.engine.ecs.state import State

Slots = NDArray[np.intp]
Loads = NDArray[np.float64]
"""A row for each body: the force along x and along y, and the torque."""


class Kept(NamedTuple):
    """The applied forces at one moment, by entity id."""

    ids: NDArray[np.int64]
    forces: Loads


NO_FORCES = Kept(np.zeros(0, np.int64), np.zeros((0, 3)))


def loads_of(state: State, slots: Slots, forces: ArrayLike, at: ArrayLike | None) -> Loads:
    """One force, or one for each slot, and its torque about each centre of mass if it acts at points."""
    loads = np.zeros((len(slots), 3))
    loads[:, :2] = _pairs("force", forces, len(slots))
    if at is not None:
        x, y = (_pairs("at", at, len(slots)) - centres_of(state.store, slots)).T
        loads[:, 2] = x * loads[:, 1] - y * loads[:, 0]
    return loads


def add_loads(state: State, slots: Slots, loads: Loads) -> None:
    """Add a row to each dynamic body among the slots; on a bad value, to none."""
    if state.store.is_read_only:
        state.store.refuse_write()
    bodies, has = state.store.bodies, state.store.has[slots]
    moved = is_dynamic(has)
    totals = loads_on(state, slots) + loads * np.column_stack([moved, moved, moved & (has & HAS_SPIN != 0)])
    for label, total in zip(("force.x", "force.y", "torque"), totals.T, strict=True):
        FINITE.check_column(f"the sum of {label}", total, len(slots))
    state.forced.grow(len(bodies))
    state.forced.note(slots)
    for name, total in zip(APPLIED, totals.T, strict=True):
        bodies[name][slots] = total
    if state.cells["applying"][0]:
        state.store.note(slots[moved])


def loads_on(state: State, slots: Slots) -> Loads:
    return np.column_stack([state.store.bodies[name][slots] for name in APPLIED])


def _pairs(label: str, values: ArrayLike, count: int) -> NDArray[np.float64]:
    given, pairs = as_array(label, values), np.empty((count, 2))
    if given.shape not in ((2,), (count, 2)):
        raise ValueError(f"{label} needs a pair, or an array of shape ({count}, 2), not {given.shape}")
    for place, axis in enumerate("xy"):
        pairs[:, place] = FINITE.check_column(f"{label}.{axis}", given[..., place], count)
    return pairs


def keep_forces(state: State) -> Kept:
    if not state.forced.length:
        return NO_FORCES
    slots = _forced(state)
    return Kept(state.store.ids[slots], loads_on(state, slots))


def note_forces(state: State) -> None:
    """As the motion starts. Until now a prediction, which runs no force systems, has not seen them."""
    state.store.note(_forced(state))


def stop_applying(state: State, left: Kept | None = None) -> None:
    """Clear the forces, and leave only those given for the next step."""
    state.cells["applying"][0] = False
    if state.forced.length:
        bodies, slots = state.store.bodies, _forced(state)
        state.store.note(slots)  # First, so that a second call can finish one that Ctrl-C cut short.
        for name in APPLIED:
            bodies[name][slots] = 0.0
        state.forced.clear()
    if left is not None and len(left.ids):
        alive = state.store.are_alive(left.ids)
        add_loads(state, left.ids[alive] & SLOT_MASK, left.forces[alive])


def _forced(state: State) -> Slots:
    slots = np.sort(state.forced.slots()).astype(np.intp)
    return slots.compress(loads_on(state, slots).any(axis=1))


def turn_loads(state: State, slots: Slots, loads: Loads) -> Loads:
    """From the bodies' own axes into the world's."""
    turned = loads.copy()
    _turn(state.store.bodies, slots, turned.reshape(-1))  # type: ignore[arg-type]
    return turned


@kernel
def _turn(bodies: Table[Body], slots: Table[int], loads: Table[float]) -> None:
    for i in range(len(slots)):
        loads[3 * i], loads[3 * i + 1] = turned_by(loads[3 * i], loads[3 * i + 1], bodies[slots[i]].angle)
