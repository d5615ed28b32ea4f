"""Keeps a simulation in a world: feeds it writes, makes room in its tables, and runs its kernel."""

from __future__ import annotations

import weakref
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.components import DistanceJoint
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import machine_code_of
from carom.engine.core.records import NONE, cells_of, table
from carom.engine.ecs.body import (
    HAS_JOINT,
    HAS_PARTS,
    HAS_SHAPE,
    HAS_TERRAIN,
    HAS_VELOCITY,
    IS_PART,
    SLOT_MASK,
    is_dynamic,
    is_noncircular,
)
from carom.engine.ecs.impulses import NOTHING, Taken
from carom.engine.ecs.log import EXIT, SEPARATION, ContactRow
from carom.engine.ecs.mass import totals_of
from carom.engine.ecs.pages import Replaced
from carom.engine.ecs.shapes import colliders_of
from carom.engine.ecs.state import Packed, Remains, State, Workspace
from carom.engine.ecs.terrain import Built, built_from, patch_for
from carom.engine.scene.accounts import count_impulses, count_pairs, list_impulses
from carom.engine.scene.colliders import add_colliders
from carom.engine.scene.crowding import most_pairs, room_for_pairs, too_many_pairs
from carom.engine.scene.joint_specs import specs_of
from carom.engine.scene.joints import add_joints
from carom.engine.scene.mass import set_mass_data
from carom.engine.scene.place_specs import environment_of
from carom.engine.scene.report import EVENTS_PER_PAIR
from carom.engine.scene.residents import catch_up_all
from carom.engine.scene.zones import has_places
from carom.engine.stepping import copies
from carom.engine.stepping.allocate import empty_simulation, fitted
from carom.engine.stepping.copies import OwnRows, PackedRunner
from carom.engine.stepping.doubts import forget_touches, resume
from carom.engine.stepping.loop import advance
from carom.engine.stepping.passing import let_pass
from carom.engine.stepping.places import follow_places, has_place_among
from carom.engine.stepping.reads import are_all_asleep, is_asleep, list_contacts
from carom.engine.stepping.terrain import drop_outdated
from carom.engine.stepping.tolerances import (
    WORK_GRACE,
    WORK_PER_BODY_SECOND,
    WORK_PER_HANDLER,
    WORK_PER_SECOND,
)
from carom.engine.stepping.writes import take_fields, take_plain_writes, take_writes
from carom.engine.timeline.tables import DONE, FULL, SPENT, WATCHED


def _has_colliders(has: Any) -> Any:
    """Whether a bit set, or each of an array of them, is that of a body with a shape but no dynamic ball."""
    return (
        (has & (HAS_SHAPE | HAS_PARTS) != 0) & (has & IS_PART == 0) & (is_dynamic(has) == is_noncircular(has))
    )


class Runner(Workspace):
    """The workspace of a compiled system."""

    sees_frames = False
    """Whether the result depends on where steps end."""
    first_period = 0.0
    """As in Clock."""
    is_new: bool
    """Until the first delivery, it remembers nothing."""
    _is_behind: bool

    def __init__(self, state: State, settings: object, kind: type[Simulation], /, **own: Any) -> None:
        self.scratch: Runner | None = None
        self.scratch_state: State | None = None
        self.move_to(state)
        self.settings = settings
        self.terrains: dict[int, Built] = {}
        """By slot. One whose colliders came from a file is missing."""
        self.sim = empty_simulation(state, kind, **own)
        self._cells = {
            name: cells_of(record[name])
            for record in (self.sim.clock, self.sim.counts, self.sim.loans)
            for name in record.dtype.names or ()
        }
        self._work, self._breaks, self._published = (
            self._cells[name] for name in ("work", "breaks", "published")
        )
        self._advance = machine_code_of(advance)
        self._cells["continuous"][0] = True
        self._start_clock()
        state.store.start_system()

    @property
    def sim(self) -> Simulation:
        """Its tables. Only what can do without the residents' states, or has no lock, goes past this."""
        if self._is_behind:
            catch_up_all(self._sim)
            self._is_behind = False
        return self._sim

    @sim.setter
    def sim(self, sim: Simulation) -> None:
        self._sim, self._is_behind = sim, False

    @property
    def has_places(self) -> bool:
        return has_places(self._sim)

    def own_rows(self) -> OwnRows:
        """All that a system remembers beyond a `Simulation`: copies, files and predictions get no more."""
        return {}, {}

    def check_kept(self, packed: PackedRunner, speed: float) -> str | None:
        """Name what is wrong in the system's own part of a working state, given the greatest speed."""
        return "modes" if packed.kept.bodies["state"]["soft"].any() else None

    def take_over(self, real: Runner) -> None:
        """As a scratch runner, copy what the real one keeps about the slots and pairs just lent."""
        origins = self.sim.states[: self.count("slots_made")], self.sim.pairs[: self.count("pairs_made") + 1]
        for ours, theirs, rows in zip(self.own_rows(), real.own_rows(), origins, strict=True):
            for name, own in ours.items():
                own[: len(rows)] = theirs[name][rows["origin"]]

    def serves(self, settings: object) -> bool:
        """Whether this runner is for these settings, and nothing else has moved the world's time."""
        same = settings is self.settings or settings == self.settings
        return same and self._published[0] == self._time[0]

    def count(self, name: str) -> int:
        """A field of the scene's `clock`, `counts` or `loans`."""
        count: int = self._cells[name][0]
        return count

    def step(self, state: State, dt: float) -> None:
        """Deliver the writes, and advance the world's time by `dt`, stopping for handlers on the way."""
        store, sim, start, work = state.store, self._sim, self._time[0], 0
        is_current = sim.bodies is store.bodies and sim.log is state.log and not self.is_new
        status = SPENT if is_current and not (state.has_handlers or store.journal.length) else WATCHED
        while status != DONE:
            if status == WATCHED:
                state.run_handlers()
                self.deliver()
            elif status == FULL:
                self.make_wanted_room()
            try:
                self._is_behind = True
                status = self._advance(self._sim, start + dt)
            finally:  # Ctrl-C arrives as the kernel returns.
                if self._breaks[0]:
                    self._report_breaks()
                if store.joints.holds:
                    self._publish_winches()
            if status != DONE:
                work += self._work[0] + WORK_PER_HANDLER
                self._check_work(work, state.time - start)
                state.check_events()

    def deliver(self) -> None:
        """Bring the timeline up to date with the world's columns."""
        state, store = self.state, self.state.store
        self.follow_world()
        if not store.journal.length:
            self.is_new = False
            return
        if self.is_new or not take_plain_writes(self._sim, store.changes()):  # type: ignore[arg-type]
            self._take_up_changes()
        store.forget_changes()
        self.is_new = False
        if state.cells["doubts"][0]:
            self._settle_doubts()

    def _take_up_changes(self) -> None:
        state, store = self.state, self.state.store
        slots = store.changes()
        self._make_room_for_events()
        has = store.has[slots]
        combinations = set(has.tolist())
        has_place = not self.count("borrows") and has_place_among(self.sim, slots)  # type: ignore[arg-type]
        if has_place:
            self.read_places()
        self.take_up(slots, combinations)
        if has_place:
            follow_places(self.sim)
        if not all(each & HAS_VELOCITY for each in combinations):
            self._date_scenery(slots[has & HAS_VELOCITY == 0])
        if store.joints.holds and len(joints := slots[has & HAS_JOINT != 0]):
            if (needed := self.count("joints") + len(joints) + 1) > len(self.sim.joints):
                self.sim = fitted(self.sim, state, joints=2 * needed)
            add_joints(self.sim, specs_of(store, joints))

    def _date_scenery(self, slots: NDArray[np.int32]) -> None:
        """A new runner keeps the old dates, since a restore may take it back to before its start."""
        store = self.state.store
        if self.is_new:
            self.sim.states["path"]["t0"][slots] = store.since[slots]
        else:
            store.note_placed(slots, self.state.time)

    def read_places(self) -> None:
        self.sim = replace(self.sim, environment=environment_of(self.state.store))

    def _settle_doubts(self) -> None:
        doubts, done = self.state.take_doubts(), 0
        try:
            while (done := resume(self.sim, doubts, done)) < len(doubts):  # type: ignore[arg-type]
                self.make_wanted_room()
        finally:
            is_over = (doubts["kind"] == EXIT) | (doubts["kind"] == SEPARATION)
            self.state.add_events(doubts[is_over | (np.arange(len(doubts)) >= done)])
            self._cells["watched"][0] |= bool(is_over.any())
            self.follow_world()

    def _make_room_for_events(self) -> None:
        self.state.reserve_events(EVENTS_PER_PAIR * self.count("pairs"))
        self.follow_world()

    def take_up(self, slots: NDArray[np.int32], combinations: set[int]) -> None:
        """Start slots afresh from their columns, given the different bit sets among them."""
        store = self.state.store
        take_writes(self.sim, slots)  # type: ignore[arg-type]
        if any(each & HAS_TERRAIN for each in combinations):
            for slot in slots[store.has[slots] & HAS_TERRAIN != 0].tolist():
                self.follow_terrain(slot)
        if any(map(_has_colliders, combinations)) and len(bare := self._bare(slots)):
            if len(dynamic := bare[is_dynamic(store.has[bare])]):
                set_mass_data(self.sim, totals_of(store, dynamic))
            self._add_colliders(colliders_of(store, bare))
            take_writes(self.sim, dynamic)

    def follow_terrain(self, slot: int) -> None:
        """Patch a terrain's colliders, unless it has none and is about to get them all."""
        store, states, old = self.state.store, self.sim.states, self.terrains.get(slot)
        self.terrains = {at: built for at, built in self.terrains.items() if store.has.item(at) & HAS_TERRAIN}
        self.terrains[slot] = built_from(store, slot)
        states["path"]["t0"][slot] = self.state.time
        if states["first_collider"][slot]:
            patch = patch_for(store, slot, old and old.bitmap, len(self.sim.colliders))
            drop_outdated(self.sim, patch)
            self._add_colliders(patch.parts[patch.parts["slot"] != NONE])

    def _add_colliders(self, parts: Any) -> None:
        if (needed := self.count("colliders") + len(parts) + 1) > len(self.sim.colliders):
            # A terrain's first edit must not have to grow the tables.
            self.sim = fitted(
                self.sim, self.state, colliders=max(needed + needed // 4, 2 * len(self.sim.colliders))
            )
        add_colliders(self.sim, parts)

    def make_wanted_room(self) -> None:
        """Grow whichever table a kernel found too small."""
        sim, loans, pairs = self.sim, self.count("wanted"), self.count("pairs_wanted")
        joints, limit = self.count("joints_wanted"), most_pairs(0)
        if pairs > limit:
            limit = most_pairs(int(np.count_nonzero(sim.states["first_link"])))
        if pairs > limit:
            self._cells["pairs_wanted"][0] = 0
            raise too_many_pairs(limit)
        self.state.reserve_events(self.count("events_wanted"))
        rows, short_of_loans = self.count("rows_wanted"), loans > min(len(sim.states), len(sim.colliders))
        if short_of_loans:
            self.state.store.reserve(2 * loans)
        self.sim = fitted(
            sim,
            self.state,
            colliders=2 * loans if short_of_loans else 0,
            pairs=room_for_pairs(pairs, self._count_heaping(), limit) if pairs >= len(sim.pairs) else 0,
            joints=2 * joints if joints >= len(sim.joints) else 0,
            paths=2 * self.count("traced"),
            rows=2 * rows if rows > len(sim.island.rows) else 0,
        )

    def _count_heaping(self) -> int:
        """How many bodies could form a heap. Drops of rain that pass through each other cannot."""
        return int(np.count_nonzero(self._sim.states["meets_own_layers"])) + self.count("noncircular")

    def contacts(self, slot: int = NONE) -> NDArray[Any]:
        self.follow_world()
        count = self.count("pairs") if slot == NONE else count_pairs(self.sim, slot)
        contacts: NDArray[Any] = table(ContactRow, count + 1)
        return contacts[: list_contacts(self.sim, slot, contacts)]  # type: ignore[arg-type]

    def impulses(self, slot: int = NONE) -> NDArray[Any]:
        if self._cells["step"][0] != self.state.cells["steps"][0]:
            return NOTHING
        self.follow_world()
        body = self.state.store.compounds.body_of.get(slot, slot)
        rows = np.empty(count_impulses(self.sim, slot, body) + 1, Taken.dtype)
        return rows[: list_impulses(self.sim, slot, body, rows)].copy()  # type: ignore[arg-type]

    def is_exact(self, slot: int, entity_id: int) -> bool:
        states = self._sim.states
        return bool(slot < len(states) and states["id"][slot] == entity_id and states["exact"][slot])

    def is_asleep(self, slot: int, entity_id: int) -> bool:
        return self.is_exact(slot, entity_id) and is_asleep(self._sim, slot)

    def is_at_rest(self) -> bool:
        self.follow_world()
        return are_all_asleep(self._sim)

    def joint_load(self, slot: int, entity_id: int) -> tuple[float, float, float]:
        states = self._sim.states
        known = slot < len(states) and states["id"][slot] == entity_id
        index = states["joint"][slot] if known else 0
        x, y, torque = (self._sim.joints[name].item(index) for name in ("force_x", "force_y", "torque"))
        return x, y, torque

    def let_pass(self, a: int, b: int, has_hit: bool = True) -> None:
        self._make_room_for_events()
        slots = (self.state.store.bodies_of(np.array([a, b])) & SLOT_MASK).tolist()
        moved = self.sim.found[: let_pass(self.sim, a, b, slots[0], slots[1], has_hit)]
        self.state.store.note(moved[is_dynamic(self.state.store.has[moved])])

    def velocity_before(self, slot: int) -> tuple[float, float] | None:
        return self.sim.states["before_vx"].item(slot), self.sim.states["before_vy"].item(slot)

    def follow_fields(self) -> bool:
        if self.has_places:
            return False
        self.follow_world()
        self.state.store.note(self._sim.found[: take_fields(self._sim)])
        return True

    def close(self) -> None:
        self._make_room_for_events()
        forget_touches(self.sim)

    def pack(self) -> Packed:
        return Remains() if self.is_new else copies.packed(self)

    def start_over(self, replaced: Replaced) -> bool:
        copies.start_over(self, replaced)
        self._start_clock()
        return True

    def move_to(self, state: State) -> bool:
        # In a cycle, the copies that a game drops in every frame would wait long for the collector.
        self.state: State = weakref.proxy(state)
        self._time = state.cells["time"]
        if self.scratch is not None and self.scratch_state is not None:
            # The collector may have cleared their weak references too.
            self.scratch_state.store.forget_readers()
            self.scratch.move_to(self.scratch_state)
        return True

    def _start_clock(self) -> None:
        self.is_new = True
        for name in ("published", "tick_start", "tick_end"):
            self._cells[name][0] = self.state.time
        self._cells["period"][0] = self.first_period
        self.sim.solver.tally["substep"][0] = self.sim.solver.tally["substeps"][0] = 0

    def _bare(self, slots: NDArray[np.int32]) -> NDArray[np.int32]:
        """Those of the slots that collide by colliders, and have none yet."""
        bare: NDArray[np.int32] = slots[self.sim.states["first_collider"][slots] == 0]
        if len(bare):
            shaped: NDArray[np.bool_] = _has_colliders(self.state.store.has[bare])
            return bare[shaped]
        return bare

    def _report_breaks(self) -> None:
        for _, slot, time, x, y, force, torque in self.sim.breaks[: self.count("breaks")].tolist():
            self.state.break_joint(slot, time, (x, y), force, torque)
        self._cells["breaks"][0] = 0

    def _publish_winches(self) -> None:
        store = self.state.store
        if len(slots := store.joints.winches()):
            specs = self._sim.joints["spec"][self._sim.states["joint"][slots]]
            store.columns(DistanceJoint).fields["length"][slots[specs["winds"]]] = specs["high"][
                specs["winds"]
            ]

    def follow_world(self) -> None:
        sim, state = self._sim, self.state
        if (
            sim.bodies is not state.store.bodies
            or sim.log is not state.log
            or sim.watches is not state.watches
        ):
            self.sim = fitted(self.sim, state)

    def _check_work(self, work: int, seconds: float) -> None:
        limit = WORK_PER_SECOND + WORK_PER_BODY_SECOND * self.count("moving")
        if work > limit * (seconds + WORK_GRACE):
            raise RuntimeError(
                f"{type(self.settings).__name__} reached its work limit at time {self.state.time:.9g}: "
                f"{work} operations in {seconds:.3g} simulated seconds. The usual causes are a tiny "
                "max_step, a very stiff spring, a very fast body in a tight space, many bodies on one "
                "spot, and a handler that causes its own event again."
            )
