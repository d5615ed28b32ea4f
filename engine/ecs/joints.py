"""A store's joints, with their points taken into the axes of their bodies."""

from __future__ import annotations

import math
import weakref
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.components import DistanceJoint, DragJoint, GearJoint, PulleyJoint, WeldJoint
from carom.components.joint import JOINTS
from carom.engine.core.complex_vectors import length, turned
from carom.engine.core.records import NONE
from carom.engine.ecs.body import BITS, HAS_JOINT, WINCH
from carom.engine.ecs.columns import Slots
from carom.engine.ecs.limits import SAME_POSE

if TYPE_CHECKING:
    from carom.engine.ecs.store import Store

_KINDS = {BITS[kind]: kind for kind in JOINTS}
_TWO_POINTS = DistanceJoint, GearJoint, PulleyJoint
_PLACING = ("a", "b", "at", "at_a", "at_b", "axis", "over_a", "over_b", "ratio")


class Hold(NamedTuple):
    """How a joint holds its bodies. Points are complex numbers, from each body's origin in its own axes."""

    a: int
    b: int
    """Slots. For NONE, `on_b` and `axis` are in the world's axes."""
    on_a: complex
    on_b: complex
    axis: complex
    """A slider's or a wheel's unit direction, in the axes of b."""
    angle: float
    length: float
    """The angle of a against b, and the distance of the two points, when the joint was made.

    For a gear that of b counts `ratio` times. For a pulley the length is that of the whole rope.
    Whole turns that the game has since written to either body are added to the angle.
    """
    placing: tuple[object, ...]
    """What the component said of its bodies and points."""


class Joints:
    """The hold of each slot that has a joint, and the joints of each body."""

    def __init__(self, store: Store) -> None:
        self._owner = weakref.ref(store)
        self.holds: dict[int, Hold] = {}
        self._attached: dict[int, set[int]] = {}
        self._winches: tuple[int, Any] = -1, None
        """With the store's version for which they hold."""

    def follow(self, store: Store) -> None:
        """Refer to the store again. The collector clears the reference before it asks whether that goes."""
        self._owner = weakref.ref(store)

    @property
    def _store(self) -> Store:
        store = self._owner()
        assert store is not None
        return store

    def resolve(self, slots: Slots | None, count: int, kit: Mapping[type[Any], Any]) -> list[Hold]:
        """The hold of the joint among `kit`, if any, for each of the slots; None stands for new ones."""
        kind = next((kind for kind in JOINTS if kind in kit), None)
        if kind is None:
            return []
        columns, holds = self._store.columns(kind), []
        for place, slot in enumerate([NONE] * count if slots is None else np.atleast_1d(slots).tolist()):
            fields = {name: column[slot] for name, column in columns.fields.items()}
            for name, value in kit[kind].items():
                fields[name] = value.item(place * value.ndim) if isinstance(value, np.ndarray) else value
            holds.append(self._hold_of(kind, fields, self.holds.get(slot), slot))
        return holds

    def attach(self, slots: Slots, holds: Iterable[Hold]) -> None:
        for slot, hold in zip(np.atleast_1d(slots).tolist(), holds, strict=True):
            self.detach(slot)
            self.holds[slot] = hold
            for body in {hold.a, hold.b} - {NONE}:
                self._attached.setdefault(body, set()).add(slot)

    def detach(self, slot: int) -> None:
        hold = self.holds.pop(slot, None)
        for body in {hold.a, hold.b} - {NONE} if hold else ():
            self._attached[body].discard(slot)
            if not self._attached[body]:
                del self._attached[body]

    def follow_turns(self, slots: Slots, angles: ArrayLike) -> None:
        """Before some angles are written: where they go whole turns away, move the joints' zeros along."""
        if isinstance(slots, int) and not self.holds_on_to(slots):
            return
        store, slots = self._store, np.atleast_1d(slots)
        turns = whole_turns(angles - store.bodies["angle"][slots])
        for slot, turn in zip(slots[turns != 0].tolist(), turns[turns != 0].tolist(), strict=True):
            for joint in sorted(self._attached.get(slot, ())):
                hold, is_gear = self.holds[joint], self.kind_in(joint) is GearJoint
                ratio = store.columns(GearJoint).fields["ratio"].item(joint) if is_gear else 1.0
                self.holds[joint] = hold._replace(
                    angle=hold.angle + (1.0 if slot == hold.a else -ratio) * turn
                )
                store.note(joint)

    def name_bodies(self, slots: Slots) -> None:
        """Put their bodies in the place of any parts that some joints name, which may go before those."""
        for slot in np.atleast_1d(slots).tolist():
            fields = self._store.columns(self.kind_in(slot)).fields
            for ends in (fields[side] for side in "ab" if side in fields):
                ends[slot] = ends[slot] and ends[slot].body

    def kind_in(self, slot: int) -> type[Any]:
        return _KINDS[self._store.has.item(slot) & HAS_JOINT]

    def winches(self) -> NDArray[np.intp]:
        store = self._store
        if self._winches[0] != store.version:
            slots = np.fromiter(self.holds, np.intp, len(self.holds))
            self._winches = store.version, slots[store.has[slots] & WINCH == WINCH]
        winches: NDArray[np.intp] = self._winches[1]
        return winches

    def holds_on_to(self, slot: int) -> bool:
        return slot in self._attached

    def forget(self, slots: Iterable[int]) -> list[int]:
        """Drop what is known of slots that were despawned, and return the joints that must go with them."""
        slots = list(slots)
        for slot in slots:
            self.detach(slot)
        return sorted({joint for slot in slots for joint in self._attached.get(slot, ())})

    def _hold_of(self, kind: type[Any], fields: Mapping[str, Any], old: Hold | None, slot: int) -> Hold:
        named = [self._slot_of(kind, side, fields.get(side)) for side in "ab"]
        a, b = (self._store.compounds.body_of.get(each, each) for each in named)
        if a == b or (slot != NONE and slot in (a, b)):
            raise ValueError(f"a {kind.__name__} and its two bodies must be three different entities")
        ids = {side: self._store.id_cells[body] for side, body in (("a", a), ("b", b)) if body != NONE}
        placing = placing_of(kind, {**fields, **ids})
        if old is not None and old.placing == placing:
            hold = old
        else:
            (origin_a, angle_a), (origin_b, angle_b) = self._pose(a), self._pose(b)
            at_a = _point(fields.get("at") or fields.get("at_a"), self._pose(named[0])[0])
            at_b = _point(fields.get("at_b"), self._pose(named[1])[0]) if kind in _TWO_POINTS else at_a
            masses = self._store.bodies["mass"]
            if kind is WeldJoint and b != NONE and masses[b] < masses[a]:
                at_a = at_b = origin_b  # A light body on a long lever would be slow to solve.
            axis = turned(complex(*fields["axis"]), -angle_b) if "axis" in fields else 1.0
            on_a, on_b = turned(at_a - origin_a, -angle_a), turned(at_b - origin_b, -angle_b)
            angle, span = (
                angle_a - (fields["ratio"] if kind is GearJoint else 1.0) * angle_b,
                length(at_a - at_b),
            )
            if kind is PulleyJoint:
                sides = length(at_a - complex(*fields["over_a"])), length(at_b - complex(*fields["over_b"]))
                if not all(sides):
                    raise ValueError("an end of a PulleyJoint is on the point that it hangs from")
                span = sides[0] + fields["ratio"] * sides[1]
            hold = Hold(a, b, on_a, on_b, axis / length(axis), angle, span, placing)
        if kind is DistanceJoint and not (fields["length"] or fields["stiffness"] or hold.length):
            raise ValueError(
                "the ends of a DistanceJoint are on one spot: give a length, or use a HingeJoint"
            )
        return hold

    def _slot_of(self, kind: type[Any], side: str, entity: Any) -> int:
        return NONE if entity is None else int(entity._slot_in(self._store, f"{kind.__name__}.{side}"))

    def _pose(self, slot: int) -> tuple[complex, float]:
        if slot == NONE:
            return 0j, 0.0
        x, y, angle = (self._store.bodies[name].item(slot) for name in ("x", "y", "angle"))
        return complex(x, y), angle


def whole_turns(changes: NDArray[np.float64]) -> NDArray[np.float64]:
    """Those changes of angle that leave a pose as it was, rounded to whole turns; 0 for the others."""
    turns = math.tau * np.rint(changes / math.tau)
    return np.where(np.abs(changes - turns) < SAME_POSE, turns, 0.0)


def placing_of(kind: type[Any], fields: Mapping[str, Any]) -> tuple[object, ...]:
    return (kind, *(getattr(value, "id", value) for value in map(fields.get, _PLACING)))


def _point(given: tuple[float, float] | None, default: complex) -> complex:
    return default if given is None else complex(*given)


def range_of(joint: Any, hold: Hold) -> tuple[float, float]:
    """The least and the most that a joint's free coordinate may be: a distance, an angle or a travel."""
    if isinstance(joint, DistanceJoint):
        longest = joint.length or hold.length
        return -math.inf if joint.rope else longest, longest
    if isinstance(joint, PulleyJoint):
        return -math.inf, hold.length
    if isinstance(joint, WeldJoint | GearJoint | DragJoint):
        return 0.0, 0.0
    return joint.limits or (-math.inf, math.inf)
