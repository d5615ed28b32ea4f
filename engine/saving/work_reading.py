"""Builds a runner from a file's working state, of which nothing is taken on trust.

What follows from the columns comes from a runner that has started afresh on them. Every index is built
again from entity ids. What is left is held to the rules in `work_rules`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.constraints.soft_contacts import renew_contacts
from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_PLACE, SLOT_MASK, Body
from carom.engine.ecs.state import State
from carom.engine.ecs.store import Store
from carom.engine.saving import work_rules
from carom.engine.saving.flat import CONTACT, Flat, blocks_of, whole
from carom.engine.saving.work_rules import require
from carom.engine.saving.work_writing import FLATS, keep_their_form, known_ids, scenery_of
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.stepping.copies import Kept, PackedRunner
from carom.engine.stepping.reads import publish
from carom.engine.stepping.system import TimelineSystem, runner_of

_OF_THE_SHAPE = ("radius", "size", "extent", "noncircular", "walks", "meets_own_layers", "caps")
_OF_THE_MATERIAL = (
    "inverse_mass",
    "inverse_moment",
    "friction",
    "rolling",
    "restitution",
    "stiffness",
    "damping",
    "surface_speed",
)
_OF_THE_AIR = ("k", "quadratic", "dry", "spin_k", "spin_dry", "steer", "steer_x", "steer_y")


class SavedWork:
    def __init__(
        self, column: Callable[[str, str], NDArray[Any]], check_ids: Callable[[str, NDArray[np.int64]], None]
    ) -> None:
        """`column` reads an array by its name and kind. `check_ids` sees to the slots of some ids."""
        self._read = column
        self._bodies, self._written = self._table("bodies"), self._column("written")
        check_ids("work/bodies", self._bodies["state"]["id"])
        check_ids("work/written", self._written)
        grounds = self._bodies["compound"]["ground"]
        check_ids("work/bodies", grounds[grounds != 0])
        self._colliders = self._table("colliders")
        check_ids("work/colliders", self._colliders["id"])
        self._bodies["slot"] = self._bodies["state"]["id"] & SLOT_MASK

    def put_into(self, state: State, system: TimelineSystem) -> None:
        """Give it to a state that has the file's columns and no workspace, or raise `ValueError`."""
        store, since = state.store, self._column("since", "f")
        scenery = scenery_of(store)
        require(len(since) == len(scenery) and ((since >= 0) & (since <= state.time)).all(), "since")
        store.bodies["outline"][:] = 0
        store.note_placed(scenery, since)
        columns = state.image()._replace(owner=None)
        runner = runner_of(state, system)
        runner.deliver()
        runner.sim.states["path"]["t0"][scenery] = since
        fresh = runner.pack()
        assert isinstance(fresh, PackedRunner)
        work, altered = self._joined_with(fresh, store)
        work_rules.check(work, runner)

        state.fill(columns._replace(work=work))
        settled = np.setdiff1d(work.kept.bodies["slot"], work.changes)
        published = store.records.copy().view(Body.dtype)
        publish(replace(runner.sim, bodies=published))
        work_rules.check_poses(
            store.bodies[settled], published[settled], runner.sim.states[settled], state.setting("max_speed")
        )
        renew_contacts(runner.sim, altered)

    def _joined_with(self, fresh: PackedRunner, store: Store) -> tuple[PackedRunner, Any]:
        """And, for each slot, whether a waiting write has changed what its contacts are made from."""
        bodies, changes = self._bodies, (self._written & SLOT_MASK).astype(np.int32)
        slots = bodies["slot"]
        require(len(np.unique(changes)) == len(changes) and len(np.unique(slots)) == len(slots), "slots")
        self._ids = known_ids(store, changes, bodies)
        self._waits = np.zeros(len(self._ids), bool)
        self._waits[changes] = True
        self._has_places = bool((store.has & HAS_PLACE).any() or (bodies["state"]["form"] & HAS_PLACE).any())
        same_form, altered = keep_their_form(bodies, store), np.zeros(len(store.ids), bool)
        missing = np.setdiff1d(fresh.kept.bodies["slot"], slots)
        require(same_form[~self._waits[slots]].all() and self._waits[missing].all(), "bodies")

        altered[slots[same_form]] = self._derive(np.flatnonzero(same_form), fresh.kept.bodies)
        colliders = self._colliders
        colliders["slot"] = self._slots("colliders/owner", len(colliders))
        colliders["entity"] = colliders["id"] & SLOT_MASK
        require(np.isin(colliders["slot"], slots[~same_form]).all(), "colliders/owner")
        made = fresh.kept.colliders[np.isin(fresh.kept.colliders["slot"], slots[same_form])]
        colliders = np.concatenate([colliders, made], dtype=made.dtype)

        pairs = self._table("pairs")
        for end in "ab":
            pairs["pair"][end] = self._slots(f"pairs/{end}", len(pairs))
        contacts, held = np.zeros(len(pairs), CONTACT), pairs["colour"] != NONE
        contacts[held] = self._table("contacts", int(held.sum()))
        kept = Kept(
            self._table("clock", 1), bodies, colliders, pairs, blocks_of(contacts), self._joints(fresh)
        )
        by_slot, by_pair = (
            {name: self._table(name, length, whole(rows.dtype)) for name, rows in tables.items()}
            for tables, length in zip(fresh.own, (len(bodies), len(pairs)), strict=True)
        )
        return PackedRunner(fresh.settings, kept, (by_slot, by_pair), changes, {}), altered

    def _derive(self, rows: NDArray[np.intp], fresh: NDArray[Any]) -> NDArray[np.bool_]:
        """Overwrite what follows from the columns. Tell which bodies differ in it by a write that waits."""
        ours, order = self._bodies[rows], np.argsort(fresh["slot"])
        theirs = fresh[order[np.searchsorted(fresh["slot"], ours["slot"], sorter=order)]]
        waits, differs = self._waits[ours["slot"]], np.zeros(len(rows), bool)
        state, other = ours["state"], theirs["state"]
        for name in _OF_THE_SHAPE:
            state[name] = other[name]
        for name in ("centre_x", "centre_y", "gyration"):
            ours["compound"][name] = theirs["compound"][name]
        columns = [(state[name], other[name]) for name in _OF_THE_MATERIAL]
        if not self._has_places:  # Else these depend on where a body last felt them.
            columns += [(state["forces"][name], other["forces"][name]) for name in _OF_THE_AIR]
        for column, right in columns:
            column[~waits] = right[~waits]
            differs |= column != right
        require(((state["mode"] > KINEMATIC) == (other["mode"] > KINEMATIC)).all(), "bodies' modes")
        self._bodies[rows] = ours
        return differs

    def _joints(self, fresh: PackedRunner) -> NDArray[Any]:
        """One whose write waits is about to get its values, or to go, so only what it joins is needed."""
        joints = self._table("joints")
        specs, made = joints["spec"], fresh.kept.joints["spec"]
        specs["slot"] = self._slots_of(specs["id"], "joints")
        specs["a"], specs["b"] = (
            self._slots("joints/a", len(joints)),
            self._slots("joints/b", len(joints), True),
        )
        require((np.diff(specs["id"]) > 0).all() and (specs["a"] != specs["b"]).all(), "joints")
        settled, made = ~self._waits[specs["slot"]], made[~self._waits[made["slot"]]]
        made = made[np.argsort(made["id"])]
        require(all(np.array_equal(specs[name][settled], made[name]) for name in ("id", "a", "b")), "joints")
        specs[settled] = made
        return joints

    def _column(self, name: str, kind: str = "i") -> NDArray[Any]:
        return self._read(f"work/{name}", kind)

    def _table(self, name: str, length: int | None = None, flat: Flat | None = None) -> NDArray[Any]:
        flat = flat or FLATS[name]
        floats, ints = self._column(f"{name}/floats", "f"), self._column(f"{name}/ints")
        wide, count = len(flat.int_names), len(floats) // len(flat.float_names) if length is None else length
        require((len(floats), len(ints)) == (count * len(flat.float_names), count * wide), f"{name}' lengths")
        floats = floats.reshape(len(flat.float_names), count).T
        work_rules.check_numbers(name, flat.float_names, floats)
        return flat.rows(floats, ints.reshape(wide, count).T)

    def _slots(self, name: str, length: int, optional: bool = False) -> NDArray[np.int64]:
        ids = self._column(name)
        require(len(ids) == length, name)
        slots, given = np.full(length, NONE), (ids != 0) | (not optional)
        slots[given] = self._slots_of(ids[given], name)
        return slots

    def _slots_of(self, ids: NDArray[np.int64], name: str) -> NDArray[np.int64]:
        require((ids != 0).all() and (self._ids.take(ids & SLOT_MASK, mode="clip") == ids).all(), name)
        return ids & SLOT_MASK
