"""Many entities at once: their columns as arrays, and checked bulk writes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.components import Force, Position, Velocity
from carom.components.rules import FINITE, LARGEST, NON_NEGATIVE
from carom.engine.ecs import bulk
from carom.engine.ecs.applied import add_loads, loads_of, loads_on
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.columns import Columns
from carom.engine.ecs.contacts import Contacts, contacts_of
from carom.engine.ecs.entity import Entity
from carom.engine.ecs.joint_readings import anchors_in, read_joints
from carom.engine.ecs.kits import kit_of
from carom.engine.ecs.locking import locked
from carom.engine.ecs.pairs import Pairs, pairs_within

if TYPE_CHECKING:
    from carom.engine.ecs.state import State

_WHOLE_NUMBERS = (int, np.integer)
_FEW = 100
"""Up to so many rows, the calls that set up a copy cost more than copying it float by float."""


class Query:
    """A live selection of entities in the order of spawning, made by `World.query` or `World.spawn_many`.

    Arrays read from it are read-only copies, with one row for each entity.
    """

    def __init__(
        self,
        state: State,
        having: Sequence[type[Any]] = (),
        without: Sequence[type[Any]] = (),
        among: NDArray[np.int64] | None = None,
    ) -> None:
        self._state = state
        self._having = [state.store.columns(kind).kind for kind in having]
        self._without = [state.store.columns(kind).kind for kind in without]
        self._among = among
        self._lineage = state.store.lineage
        self._version = -1
        self._selected: NDArray[np.intp] = np.zeros(0, np.intp)
        self._index: NDArray[np.intp] | slice = self._selected
        """The same slots, as a slice if they follow each other."""
        self._views: dict[type[Any], NDArray[np.float64]] = {}
        """If they are few too: a view of each component that has been read as pairs."""
        self._shared: set[type[Any]] = set()
        """Component types that all selected entities are known to have."""

    def __getstate__(self) -> dict[str, Any]:
        """A copy selects anew on first use, as its world may not be whole before."""
        return vars(self) | {"_version": -1, "_views": {}}

    def __len__(self) -> int:
        """How many entities are selected now."""
        return len(self._slots())

    def __iter__(self) -> Iterator[Entity]:
        """The entities selected now. One that is despawned before its turn is passed over."""
        entities = (Entity(self._state, entity_id) for entity_id in self.ids.tolist())
        return (entity for entity in entities if entity.alive)

    def __repr__(self) -> str:
        return f"<Query of {len(self)} entities>"

    @property
    def ids(self) -> NDArray[np.int64]:
        """The id of each entity."""
        return _read_only(self._state.store.ids[self._slots()])

    @property
    def mass(self) -> NDArray[np.float64]:
        """The mass in effect of each entity."""
        return _read_only(self._state.store.bodies["mass"][self._slots()])

    @property
    def contact_impulse(self) -> NDArray[np.float64]:
        """The `Entity.contact_impulse` of each entity."""
        return _read_only(self._state.contact_impulses(self.ids))

    @property
    def joint_position(self) -> NDArray[np.float64]:
        """The `Entity.joint_position` of each joint."""
        return _read_only(read_joints(self._state.store, self._slots())["position"].copy())

    @property
    def joint_speed(self) -> NDArray[np.float64]:
        """The `Entity.joint_speed` of each joint."""
        return _read_only(read_joints(self._state.store, self._slots())["speed"].copy())

    @property
    def joint_length(self) -> NDArray[np.float64]:
        """The `Entity.joint_length` of each joint."""
        return _read_only(read_joints(self._state.store, self._slots())["length"].copy())

    @property
    def joint_anchors(self) -> NDArray[np.float64]:
        """The `Entity.joint_anchors` of each joint, as an (n, 2, 2) array."""
        return _read_only(anchors_in(read_joints(self._state.store, self._slots())))

    @property
    def joint_force(self) -> NDArray[np.float64]:
        """The `Entity.joint_force` of each joint, as an (n, 2) array."""
        return _read_only(np.array([joint.joint_force for joint in self], float).reshape(-1, 2))

    @property
    def joint_torque(self) -> NDArray[np.float64]:
        """The `Entity.joint_torque` of each joint."""
        return _read_only(np.array([joint.joint_torque for joint in self], float))

    @property
    def applied_force(self) -> NDArray[np.float64]:
        """The sum of what `apply_force` has given each entity for this step, as an (n, 2) array."""
        return _read_only(loads_on(self._state, self._slots())[:, :2].copy())

    @overload
    def __getitem__(self, key: int) -> Entity: ...
    @overload
    def __getitem__(self, key: type[Position | Velocity | Force]) -> NDArray[np.float64]: ...
    @overload
    def __getitem__(self, key: type[Any]) -> Any: ...
    @overload
    def __getitem__(self, key: NDArray[np.bool_]) -> Query: ...
    def __getitem__(self, key: Any) -> Any:
        """A component's values: an (n, 2) array if its fields are `x` and `y`, else columns by name.

        With a number in place of the component type, the entity at that place. With an array of one
        bool for each entity, a query of those that are marked, to write or despawn only them.
        """
        if (
            isinstance(key, type)
            and self._version == self._state.store.version
            and key in (views := self._views)
        ):
            pairs = views[key].copy()
            pairs.setflags(False)  # type: ignore[call-arg]
            return pairs
        slots = self._slots()
        views, index = self._views, self._index  # As in `_all_have`, before the selection is tested.
        if not isinstance(key, type):
            if isinstance(key, _WHOLE_NUMBERS):
                return Entity(self._state, self._state.store.ids.item(slots[key]))
            if isinstance(key, np.ndarray):
                return self._marked(slots, key)
        columns = self._state.store.columns(key)
        if key not in self._shared and not self._all_have(columns):
            raise KeyError(f"not every entity here has {key.__name__}: name it in the query")
        if columns.is_pair:
            index = index if slots is self._selected else slots
            if len(slots) <= _FEW and isinstance(index, slice) and columns.points is not None:
                views[key] = columns.points[index].view(float)
            return _read_only(columns.pairs(index))
        return SimpleNamespace(**{name: _read_only(column[slots]) for name, column in columns.fields.items()})

    @locked
    def set(self, kind: Any, values: Any = None, /, **fields: Any) -> None:
        """Write a component to every entity, or on any bad value to none.

        `set(Velocity, array)` takes what `World.spawn_many` takes, `set(Circle, radius=r)` takes
        columns or single values by name, and `set(Drag(0.5))` gives all the same component. Fields
        left out keep their values if every entity has the component, and else take their defaults.
        """
        if values is None and not fields:
            kit_of([kind])
            kind, values = type(kind), kind
        slots, columns = self._slots(), self._state.store.columns(kind)
        if values is not None and fields:
            raise TypeError(f"give {kind.__name__} either as one array or by field names, not both")
        given = bulk.split_fields(kind, fields if values is None else values)
        if not self._all_have(columns):
            given = bulk.with_defaults(kind, given, len(slots))
        checked = bulk.check_fields(kind, given, len(slots))
        kept = {name: column[slots] for name, column in columns.fields.items() if name not in checked}
        bulk.run_own_check(kind, kept | checked, len(slots))
        self._state.store.set(slots, {kind: checked})

    @locked
    def apply_force(self, force: ArrayLike, at: ArrayLike | None = None) -> None:
        """Add one force to all, or an (n, 2) array, for one step: the one that is running, or else the next.

        It acts at the world points `at`, or else at the centres of mass. Only dynamic bodies take it.
        """
        add_loads(self._state, self._slots(), loads_of(self._state, self._slots(), force, at))

    @locked
    def apply_torque(self, torque: ArrayLike) -> None:
        """Likewise add one torque to all, or one to each. Only dynamic bodies that have a `Spin` take it."""
        loads = np.zeros((len(self), 3))
        loads[:, 2] = FINITE.check_column("torque", torque, len(self))
        add_loads(self._state, self._slots(), loads)

    def pairs(self, within: float = math.inf) -> Pairs:
        """Each pair of these entities whose positions are at most `within` units apart."""
        within = (
            within if isinstance(within, float) and within > LARGEST else NON_NEGATIVE.check("within", within)
        )
        slots, bodies = self._slots(), self._state.store.bodies
        return pairs_within(np.column_stack([bodies["x"][slots], bodies["y"][slots]]), within)

    @locked
    def contacts(self) -> Contacts:
        """These entities' contacts at the end of the last step: those of `World.contacts`, as arrays."""
        return contacts_of(self._state, self.ids)

    @locked
    def despawn(self) -> None:
        """Remove every selected entity from the world."""
        if len(slots := self._slots()):
            self._state.store.despawn(slots)

    def _marked(self, slots: NDArray[np.intp], marks: NDArray[Any]) -> Query:
        if marks.dtype != bool or marks.shape != slots.shape:
            raise ValueError(
                f"to choose among {len(slots)} entities give as many bools, "
                f"not an array of {marks.dtype} with the shape {marks.shape}"
            )
        return Query(self._state, among=self._state.store.ids[slots[marks]])

    def _all_have(self, columns: Columns[Any]) -> bool:
        slots = self._slots()
        shared = self._shared  # A new selection brings a new set, so read it before the next test.
        if slots is not self._selected:
            shared = set(self._having)
        if columns.kind not in shared and np.all(columns.marks[slots] & columns.bit):
            shared.add(columns.kind)
        return columns.kind in shared

    def _slots(self) -> NDArray[np.intp]:
        store, lock = self._state.store, self._state.lock
        if self._version == store.version:
            return self._selected
        if not lock.take_unless_stepping():
            with store.growing:  # A selection made amid another thread's writes must not be kept.
                return self._select()
        try:
            self._selected = slots = self._select()
            follow = len(slots) and slots[-1] - slots[0] == len(slots) - 1 and (slots[1:] > slots[:-1]).all()
            self._index = slice(slots.item(0), slots.item(-1) + 1) if follow else slots
            self._shared, self._views = set(self._having), {}
            self._version = store.version
            return slots
        finally:
            lock.release()

    def _select(self) -> NDArray[np.intp]:
        store = self._state.store
        if self._among is None:
            chosen = store.ids != 0
            for columns in map(store.columns, self._having):
                chosen &= columns.marks & columns.bit != 0
            for columns in map(store.columns, self._without):
                chosen &= columns.marks & columns.bit == 0
            ids = np.sort(store.ids[chosen], kind="stable")
        else:
            ids = self._among[store.are_alive(self._among)]
            if self._lineage is not store.lineage:
                ids = ids[self._lineage.agrees_on(store.lineage, ids)]
        slots: NDArray[np.intp] = ids & SLOT_MASK
        return slots


def query_of(state: State, having: Sequence[type[Any]], without: Any) -> Query:
    """See `World.query`. A component class may be iterable itself, and still stands for one type."""
    many = isinstance(without, Iterable) and not hasattr(without, "__carom__")
    return Query(state, having, list(without) if many else [without])


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    array.setflags(False)  # type: ignore[call-arg]  # `write`, which by name takes twice as long.
    return array
