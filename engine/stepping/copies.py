"""Copies a runner for a twin, and makes a runner carry on from such a copy after a restore."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.lanes import WIDTH
from carom.engine.ecs.body import HAS_TERRAIN, HAS_VELOCITY
from carom.engine.ecs.pages import Replaced
from carom.engine.ecs.state import State
from carom.engine.ecs.terrain import Built, built_from
from carom.engine.geometry.convex import Collider
from carom.engine.scene.body_tables import STEPPED
from carom.engine.scene.joint_tables import Joint
from carom.engine.solver.contacts import Block
from carom.engine.stepping.allocate import fitted
from carom.engine.stepping.packing import KeptBody, KeptClock, KeptPair, clear, count_kept, pack, unpack
from carom.engine.stepping.places import renews_places

if TYPE_CHECKING:
    from carom.engine.stepping.runner import Runner

OwnRows = tuple[dict[str, Any], dict[str, Any]]
"""By name, the tables of a system's own that have a row for each slot, and for each pair."""

_NO_CHANGES = np.zeros(0, np.int32)
_KEPT_TYPES = [kind.dtype for kind in (KeptClock, KeptBody, Collider, KeptPair, Block, Joint)]


class Kept(NamedTuple):
    """The tables of `packing`."""

    clock: Any
    bodies: Any
    colliders: Any
    pairs: Any
    contacts: Any
    joints: Any

    def are_sprung(self) -> NDArray[np.bool_]:
        """Which pairs a spring holds, and not the rigid solver."""
        pairs, soft = self.pairs["pair"], self.bodies["slot"][self.bodies["state"]["soft"]]
        sprung: NDArray[np.bool_] = pairs["held"] & np.isin(pairs["a"], soft)
        return sprung


class PackedRunner(NamedTuple):
    """What a runner remembers of moving bodies, and the writes that it has yet to take up."""

    settings: Any
    kept: Kept
    own: OwnRows
    """With a row for each kept body, and for each kept pair."""
    changes: NDArray[np.int32]
    terrains: Mapping[int, Built]
    """What the kept colliders of written terrains were made from."""

    def unpack(self, state: State, replaced: Replaced) -> None:
        runner: Any = state.workspace
        if (settings := getattr(runner, "settings", None)) is not self.settings and settings != self.settings:
            runner = self.settings._new_runner(state)
        state.workspace = None  # An error may leave it half filled.
        if len(cleared := _clear(runner, replaced, self.changes)):
            _place_scenery(runner, cleared, self.changes)
        runner.terrains |= self.terrains
        _fill(runner, self)
        state.store.set_changes(self.changes)
        state.workspace, runner.is_new = runner, False


def are_solved(states: NDArray[Any]) -> NDArray[np.bool_]:
    """`is_solved` for a column of states."""
    solved: NDArray[np.bool_] = (states["mode"] == STEPPED) & ~states["soft"]
    return solved


def packed(runner: Runner) -> PackedRunner:
    runner.follow_world()
    sim, store = runner.sim, runner.state.store
    changes: Any = store.changes().copy() if store.journal.length else _NO_CHANGES
    bodies, colliders, pairs = count_kept(sim, changes)
    lengths = 1, bodies, colliders, pairs, (pairs + WIDTH - 1) // WIDTH, runner.count("joints")
    kept = Kept(*map(np.zeros, lengths, _KEPT_TYPES))
    pack(sim, *kept)
    by_slot, by_pair = runner.own_rows()
    own = (
        {name: rows[kept.bodies["slot"]] for name, rows in by_slot.items()},
        {name: rows[kept.pairs["pair"]["index"]] for name, rows in by_pair.items()},
    )
    terrains = {slot: built for slot, built in runner.terrains.items() if slot in changes}
    return PackedRunner(runner.settings, kept, own, changes, terrains)


def start_over(runner: Runner, replaced: Replaced) -> None:
    """Have a runner take up all anew, but for the static entities that a restore has left as they were."""
    store = runner.state.store
    joints = np.fromiter(store.joints.holds, np.intp, len(store.joints.holds))
    store.start_system(np.concatenate([_clear(runner, replaced, joints), replaced.moving]))


def _clear(runner: Runner, replaced: Replaced, others: NDArray[Any]) -> NDArray[np.int32]:
    """Keep only the static entities outside some slots and the written ones. Returns all those slots."""
    runner.follow_world()
    store, slots, still = runner.state.store, _NO_CHANGES, replaced.still
    if store.journal.length or len(still) or len(others):
        slots = np.concatenate([store.changes(), still, others], dtype=np.int32)
    if renews_places(runner.sim, slots, replaced.moving):  # type: ignore[arg-type]
        runner.read_places()
    edited = _edited_terrains(runner, slots, others) if runner.terrains and len(slots) else []
    if edited:
        slots = slots[~np.isin(slots, edited)]
    clear(runner.sim, slots)  # type: ignore[arg-type]
    for slot in edited:
        runner.follow_terrain(slot)
        states = runner.sim.states
        states["outline"][slot], states["path"]["t0"][slot] = store.bodies["outline"][slot], store.since[slot]
    return slots


def _edited_terrains(runner: Runner, slots: NDArray[np.int32], others: NDArray[Any]) -> list[int]:
    """The terrains in some slots, but not in others, that differ by edits at most. The rest are forgotten."""
    store, edited = runner.state.store, []
    for slot, built in [each for each in runner.terrains.items() if each[0] in slots]:
        is_kept = (
            slot not in others
            and store.has.item(slot) & HAS_TERRAIN
            and runner.sim.states["first_collider"][slot]
        )
        if is_kept and built.frame == built_from(store, slot).frame:
            edited.append(slot)
        else:
            del runner.terrains[slot]
    return edited


def _place_scenery(runner: Runner, slots: NDArray[np.int32], waiting: NDArray[np.int32]) -> None:
    """Take up again the static entities in some slots, but for those whose writes are waiting."""
    store = runner.state.store
    if len(slots := slots[store.has[slots] & HAS_VELOCITY == 0]):
        slots = np.setdiff1d(slots[store.ids[slots] != 0], waiting)
        runner.take_up(slots, set(store.has[slots].tolist()))
        runner.sim.states["path"]["t0"][slots] = store.since[slots]


def _fill(runner: Runner, original: PackedRunner) -> None:
    sim, kept = runner.sim, original.kept
    colliders, pairs, joints = (
        runner.count("colliders") + len(kept.colliders),
        len(kept.pairs) + 1,
        len(kept.joints),
    )
    if colliders >= len(sim.colliders) or pairs >= len(sim.pairs) or joints >= len(sim.joints):
        runner.sim = fitted(sim, runner.state, colliders=2 * colliders, pairs=2 * pairs, joints=2 * joints)
    if not unpack(runner.sim, *kept):
        raise ValueError("a contact names a part that its shape does not have")
    by_slot, by_pair = runner.own_rows()
    for name, rows in by_slot.items():
        rows[kept.bodies["slot"]] = original.own[0][name]
    for name, rows in by_pair.items():
        rows[1:pairs] = original.own[1][name]
