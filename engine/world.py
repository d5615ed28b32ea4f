"""The world, as a game sees it. Each method hands its work to a room."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, overload

from carom.components.filtering import ALL_LAYERS
from carom.components.rules import FLAG, POSITIVE, PairLike, check_point
from carom.components.shape import Shape
from carom.engine.ballistics.aim import Shot, aim
from carom.engine.ballistics.known_forces import has_known_forces
from carom.engine.ecs.contacts import Contact, contacts_in
from carom.engine.ecs.entity import Entity, living_entity
from carom.engine.ecs.events import Break, Encounter, Events, Hit, Side
from carom.engine.ecs.handlers.subscriptions import Subscription
from carom.engine.ecs.ignored import Ignored
from carom.engine.ecs.limits import DEFAULT_MAX_SPEED
from carom.engine.ecs.locking import locked
from carom.engine.ecs.log import BREAKS, ENTRIES, EXITS, HITS, SEPARATIONS, TOUCHES
from carom.engine.ecs.query import Query, query_of
from carom.engine.ecs.reporting import report_hit
from carom.engine.ecs.rows import NO_SLOTS
from carom.engine.ecs.spawning import spawn, spawn_many
from carom.engine.ecs.state import State
from carom.engine.prediction.request import Others, predict
from carom.engine.prediction.result import Prediction
from carom.engine.queries.blasts import Blast, explode
from carom.engine.queries.queries import CastHit, SpatialQueries
from carom.engine.saving.archive import File
from carom.engine.saving.checksum import checksum, checksum_of
from carom.engine.saving.reading import load
from carom.engine.saving.restoring import Snapshot, refuse_during_step, restore, snapshot_of
from carom.engine.saving.writing import save
from carom.engine.stepping.pipeline import Pipeline, Stepper, System, checked_system

_UNFOLDING = threading.RLock()


class World:
    """Entities under gravity and wind, moved by a system.

    Lengths and masses are in the game's own units, and time is in seconds.
    """

    _snapshot: Snapshot | None = None
    """All that a twin holds until it is first used, when it gets a state and what goes with that."""

    def __init__(self, system: System, gravity: PairLike = (0, 0), wind: PairLike = (0, 0)) -> None:
        self._surround(State(), checked_system(system))
        self.gravity = gravity
        self.wind = wind
        self.max_speed = DEFAULT_MAX_SPEED
        self.allow_sleep = True

    @locked
    def __getstate__(self) -> tuple[State, System, System]:
        self._pipeline.handlers.subscriptions.note_saved()
        return self._state, self._pipeline.system, self._pipeline.workspace_owner

    def __setstate__(self, parts: tuple[State, System, System]) -> None:
        self._surround(*parts[:2])
        self._pipeline.workspace_owner = parts[2]

    def __copy__(self) -> World:
        return self.copy()

    @locked
    def __deepcopy__(self, memo: dict[int, Any]) -> World:
        twin = memo[id(self)] = World.__new__(World)
        parts = self._state, self._pipeline.system, self._pipeline.workspace_owner
        twin.__setstate__(copy.deepcopy(parts, memo))
        twin._pipeline.forces_left = self._pipeline.forces_left
        keepers = self._pipeline.handlers.subscriptions.keepers_for_copy()
        twin._pipeline.handlers.subscriptions.become_copy(keepers, NO_SLOTS)
        return twin

    def __repr__(self) -> str:
        return (
            f"<World of {len(self.query())} entities at time {self.time:g}, under {self._pipeline.system!r}>"
        )

    @property
    def time(self) -> float:
        """The seconds simulated so far."""
        snapshot = self._snapshot
        return self._state.time if snapshot is None else float(snapshot.image.settings[0])

    @property
    @locked
    def at_rest(self) -> bool:
        """Whether every dynamic body is asleep, and none has been written since the last step."""
        return self._state.is_at_rest()

    @property
    def system(self) -> System:
        """What moves the bodies. Another can be assigned at any time, and carries on from the same state."""
        return self._pipeline.system

    @system.setter
    def system(self, system: System) -> None:
        with self._state.lock:
            self._pipeline.system = checked_system(system)

    @property
    def gravity(self) -> tuple[float, float]:
        """The acceleration of a free body, in units a second squared."""
        return self._state.setting("gravity_x"), self._state.setting("gravity_y")

    @gravity.setter
    def gravity(self, value: PairLike) -> None:
        x, y = check_point("gravity", value)
        self._state.change_settings(gravity_x=x, gravity_y=y)

    @property
    def wind(self) -> tuple[float, float]:
        """The velocity of the air, in units a second, which bodies feel through their `Drag`."""
        return self._state.setting("wind_x"), self._state.setting("wind_y")

    @wind.setter
    def wind(self, value: PairLike) -> None:
        x, y = check_point("wind", value)
        self._state.change_settings(wind_x=x, wind_y=y)

    @property
    def max_speed(self) -> float:
        """No dynamic body is ever faster than this many units a second, so bumpers have a limit."""
        return self._state.setting("max_speed")

    @max_speed.setter
    def max_speed(self, value: float) -> None:
        self._state.change_settings(max_speed=POSITIVE.check("max_speed", value))

    @property
    def allow_sleep(self) -> bool:
        """Whether bodies that have come to rest are left alone until something disturbs them."""
        return bool(self._state.setting("allow_sleep"))

    @allow_sleep.setter
    def allow_sleep(self, value: bool) -> None:
        self._state.change_settings(allow_sleep=FLAG.check("allow_sleep", value))

    def spawn(self, *components: object) -> Entity:
        """Make an entity with these components."""
        return spawn(self._state, components)

    @locked
    def spawn_many(self, columns: Mapping[type[Any], Any], *shared: object) -> Query:
        """Make one entity for each row of `columns`, all with the `shared` components as well.

        For each component type `columns` holds an (n, 2) array if its fields are `x` and `y`, a
        mapping from field names to columns, the column of its first field, or a list of components.
        """
        return spawn_many(self._state, columns, shared)

    def entity(self, entity_id: int) -> Entity:
        """The living entity with this id. Raises `LookupError` if there is none."""
        return living_entity(self._state, entity_id)

    def query(self, *having: type[Any], without: type[Any] | Iterable[type[Any]] = ()) -> Query:
        """A live selection of the entities that have all of some components and none of others."""
        return query_of(self._state, having, without)

    @locked
    def contacts(self, entity: Entity | None = None) -> list[Contact]:
        """The contacts at the end of the last step: all, or those of `entity` and its parts as side `a`."""
        return contacts_in(self._state, entity)

    def raycast(
        self,
        start: PairLike,
        end: PairLike,
        *,
        mask: int = ALL_LAYERS,
        ignore: Ignored | Iterable[Ignored] = (),
        sensors: bool = False,
    ) -> CastHit | None:
        """The first shape that a ray from `start` to `end` runs into, or None. Changes nothing.

        It sees the entities whose `Layers.member` shares a bit with `mask`, and sensors only if
        `sensors`. `ignore` is as in `predict`. Shapes that contain the start are passed.
        """
        return self._spatial.cast(start, end, 0.0, (mask, ignore, sensors))

    def cast_circle(
        self,
        start: PairLike,
        end: PairLike,
        radius: float,
        *,
        mask: int = ALL_LAYERS,
        ignore: Ignored | Iterable[Ignored] = (),
        sensors: bool = False,
    ) -> CastHit | None:
        """Like `raycast`, for a circle whose centre goes from `start` to `end`.

        What the circle touches or overlaps at the start is hit at distance 0 if it moves further in.
        """
        return self._spatial.cast(start, end, radius, (mask, ignore, sensors))

    def entities_at(
        self,
        point: PairLike,
        *,
        mask: int = ALL_LAYERS,
        ignore: Ignored | Iterable[Ignored] = (),
        sensors: bool = False,
    ) -> list[Entity]:
        """The entities whose shapes contain or touch a point, in order of id. Options as in `raycast`."""
        return self._spatial.at(point, (mask, ignore, sensors))

    def entities_in(
        self,
        shape: Shape,
        position: PairLike = (0, 0),
        angle: float = 0,
        *,
        mask: int = ALL_LAYERS,
        ignore: Ignored | Iterable[Ignored] = (),
        sensors: bool = False,
    ) -> list[Entity]:
        """Like `entities_at`, for the area of a shape component at this position and angle in radians."""
        return self._spatial.within(shape, position, angle, (mask, ignore, sensors))

    @locked
    def explode(
        self,
        point: PairLike,
        radius: float,
        impulse: float,
        *,
        mask: int = ALL_LAYERS,
        ignore: Ignored | Iterable[Ignored] = (),
        blocked_by: int = 0,
    ) -> list[Blast]:
        """Strike each dynamic body at its nearest point, outwards, falling linearly to 0 at `radius`.

        One around the point is struck away from it through its centre. The layers in `blocked_by` shield a
        body if they hide both that point and its centre. `mask` and `ignore` are as in `raycast`.
        """
        return explode(self._state, self._spatial, point, radius, impulse, mask, ignore, blocked_by)

    @locked
    def on_hit(self, a: Side, b: Side | None, handler: Callable[[Hit], object]) -> Subscription:
        """Call `handler(hit)` for each hit between `a` and `b`: each an entity or a component type.

        `b=None` is anything, and a body stands for its parts too. The handler runs just after the bounce,
        at that instant of world time, with `hit.a` on the side `a`. It may spawn, despawn and set anything,
        and call `hit.pass_through()`. It goes with an entity that is a side, and comes back if a restore
        brings that back.
        """
        return self._pipeline.handlers.add(HITS, a, b, handler)

    @locked
    def on_touch(self, a: Side, b: Side | None, handler: Callable[[Encounter], object]) -> Subscription:
        """Like `on_hit`, for the start of a touch."""
        return self._pipeline.handlers.add(TOUCHES, a, b, handler)

    @locked
    def on_separate(self, a: Side, b: Side | None, handler: Callable[[Encounter], object]) -> Subscription:
        """Like `on_hit`, for the end of a touch."""
        return self._pipeline.handlers.add(SEPARATIONS, a, b, handler)

    @locked
    def on_enter(self, a: Side, b: Side | None, handler: Callable[[Encounter], object]) -> Subscription:
        """Like `on_hit`, for the start of an overlap in which either side is a `Sensor`."""
        return self._pipeline.handlers.add(ENTRIES, a, b, handler)

    @locked
    def on_exit(self, a: Side, b: Side | None, handler: Callable[[Encounter], object]) -> Subscription:
        """Like `on_hit`, for the end of such an overlap."""
        return self._pipeline.handlers.add(EXITS, a, b, handler)

    @overload
    def on_break(self, a: Side, handler: Callable[[Break], object], /) -> Subscription: ...
    @overload
    def on_break(self, a: Side, b: Side | None, handler: Callable[[Break], object]) -> Subscription: ...
    @locked
    def on_break(self, a: Side, b: Any = None, handler: Any = None) -> Subscription:
        """Like `on_hit`, for a break. A side names the joint or one of its bodies; `b` may be left out."""
        return self._pipeline.handlers.add(BREAKS, a, *((None, b) if handler is None else (b, handler)))

    @locked
    def add_system(self, system: System | Stepper, *, after: bool = False, predicted: bool = False) -> None:
        """Run a system, or a function `(world, dt)`, in every step: before the motion, or `after` it.

        If it is `predicted`, `predict` and `aim` run it too, and hand it a scratch world to work on.
        """
        if has_known_forces(system) and has_known_forces(self.system):
            raise ValueError(f"{system!r} would move every body a second time: assign it to world.system")
        self._pipeline.add(system, after, predicted)

    @locked
    def remove_system(self, system: System | Stepper) -> None:
        """Stop running a system that was added."""
        self._pipeline.remove(system)

    @locked
    def report_hit(
        self,
        a: Entity,
        b: Entity,
        *,
        point: PairLike,
        normal: PairLike,
        speed: float,
        impulse: float,
        time: float | None = None,
    ) -> None:
        """Add a hit to this step's events: for systems. The arguments are the fields of a `Hit`.

        `time` is world time, and by default the world's own.
        """
        report_hit(self._state, a, b, point, normal, speed, impulse, time)

    def step(self, dt: float) -> Events:
        """Advance `time` by `dt` seconds, however long a frame that is, and return what happened.

        If this raises, the world is whole, `time` is the instant reached, and the next step
        delivers the events not yet delivered.
        """
        return self._pipeline.step(self, dt)

    @locked
    def predict(
        self,
        body: Entity | Sequence[object],
        seconds: float,
        *,
        velocity: PairLike | None = None,
        others: Others = "frozen",
        ignore: Ignored | Iterable[Ignored] = (),
        dt: float = 1 / 60,
    ) -> Prediction:
        """Where a body will go in the next `seconds`, under this world's own system. Changes nothing.

        `body` is an entity, or the components of a shot not yet fired; `velocity` replaces its own.
        Other dynamic bodies stand still as obstacles, or are `"absent"`, or `"moving"`. Kinematic ones
        carry on. `ignore` leaves out entities, queries, and all that have a component type. No handlers
        run, and of added systems only those that are `predicted`. `dt` is the frame, in seconds, that
        stepping systems assume.
        """
        return predict(self._pipeline, body, seconds, velocity, others, ignore, dt, _around)

    @locked
    def aim(
        self,
        body: Entity | Sequence[object],
        target: Entity | PairLike,
        *,
        seconds: float | None = None,
        speed: float | None = None,
        angle: float | None = None,
        ignore: Ignored | Iterable[Ignored] = (),
    ) -> list[Shot]:
        """The shots that take a body to a point or an entity, quickest first. Changes nothing.

        Give exactly one of the time of flight, the launch speed in units a second, and the launch angle
        in radians, counter-clockwise from the x axis. `body` and `ignore` are as in `predict`. A moving
        target is led. The list is empty if it is out of reach.
        """
        return aim(self, self._state, body, target, seconds, speed, angle, ignore)

    def copy(self) -> World:
        """A world with the same state, ids and system, and no handlers or added systems.

        Under Carom's own systems, equal writes give it the same future to the bit. Objects in
        components are copied, and the entities in them are the twin's.
        """
        twin = World.__new__(World)
        twin._snapshot = self._snapshot or snapshot_of(self._pipeline)
        return twin

    def restore(self, twin: World) -> None:
        """Take on the state and the system of another world, usually an earlier copy, which stays as it is.

        Handles, queries, handlers and added systems are kept. A handle is alive if the twin has its entity.
        """
        if not isinstance(twin, World):
            raise TypeError(f"restore takes a World, such as one from World.copy, not {twin!r}")
        if twin is self:
            with self._state.lock:
                refuse_during_step(self._state)
            return
        snapshot = twin._snapshot or snapshot_of(twin._pipeline)
        if self._snapshot is not None:
            with _UNFOLDING:
                if self._snapshot is not None:
                    self._snapshot = snapshot
                    return
        restore(self._pipeline, snapshot, self._spatial)

    def checksum(self) -> str:
        """Sixteen hex digits over the clock, the settings, all components and the system's working state.

        Under Carom's own systems and one release, worlds that had the same writes and steps have the same
        checksum on any platform. Fields declared as not saved are left out. Changes nothing.
        """
        if (snapshot := self._snapshot) is not None:
            return checksum_of(snapshot)
        with self._state.lock:
            return checksum(self._state, self._pipeline.system, with_work=self._pipeline.owns_workspace)

    @locked
    def save(self, file: File) -> None:
        """Write the world to a path, wholly or not at all, or to a file open in binary mode.

        Handlers, added systems and fields declared as not saved are left out. Any other value that would not
        load as it is raises `ValueError`, naming its entity, component and field, before anything is written.
        """
        save(self._state, file, with_work=self._pipeline.owns_workspace)
        self._pipeline.handlers.subscriptions.note_saved()

    @staticmethod
    def load(
        file: File, system: System, components: Iterable[type[Any]] = (), *, trusted: bool = True
    ) -> World:
        """The world in a file, under `system`. `components` lists the game's own classes that are in it.

        With an equal system and the same release it carries on to the bit. `trusted=False` does without
        the system's working state, and starts from the components alone. Any file is checked, and
        `ValueError` is raised if it is cut off, altered, foreign or newer.
        """
        return _around(load(file, checked_system(system), components, trusted), system)

    def _surround(self, state: State, system: System) -> None:
        self._state = state
        self._pipeline = Pipeline(state, system)
        self._spatial = SpatialQueries(state)

    @cached_property
    def _state(self) -> State:
        return self._unfolded()._state

    @cached_property
    def _pipeline(self) -> Pipeline:
        return self._unfolded()._pipeline

    @cached_property
    def _spatial(self) -> SpatialQueries:
        return self._unfolded()._spatial

    def _unfolded(self) -> World:
        with _UNFOLDING:
            if (snapshot := self._snapshot) is not None:
                world = _around(snapshot.spares.take(), snapshot.system)
                restore(world._pipeline, snapshot, world._spatial)
                self._state, self._pipeline, self._spatial = world._state, world._pipeline, world._spatial
                self._snapshot = None
        return self


def _around(state: State, system: System) -> World:
    """A world without handlers or added systems around a state that is already filled."""
    world = World.__new__(World)
    world._surround(state, system)
    return world
