"""A world's copy in a `pymunk.Space`, kept in step with the columns."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import pymunk
from numpy.typing import NDArray

from carom.components import OneWay
from carom.engine.ecs.body import HAS_ONE_WAY, HAS_SHAPE, HAS_VELOCITY, Body, is_dynamic
from carom.engine.ecs.store import ROW_MASK, Store
from carom.engine.state import State, Workspace
from carom.systems.pymunk.batches import LOAD, MOTION, Batches
from carom.systems.pymunk.bodies import Twin, place, twin_of
from carom.systems.pymunk.forces import Floats, Forces
from carom.systems.pymunk.limits import GENTLE_CHANGE, ROUNDING, SLOP
from carom.systems.pymunk.one_way import OneWays
from carom.systems.pymunk.overlaps import Overlaps
from carom.systems.pymunk.pairs import Rules, give_material
from carom.systems.pymunk.touches import Touches

# A write that changes none of these keeps the Pymunk body, and the impulses that Pymunk has cached for it.
_BUILT_FROM = ("id", "has", "radius", "outline", "mass", "moment", "dry_drag")


class Mirror(Workspace):
    """The workspace of `PymunkSystem`. Its arrays follow Pymunk's order of bodies, the moving ones first."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.movers: NDArray[Any] = np.zeros(0, Body.dtype)
        """The rows of the moving bodies, as of the last write to any entity."""
        self.inverse_radii: Floats = np.zeros(0)
        """0 for a body that is kinematic or has no shape."""
        self.speeds: Floats = np.zeros(0)
        self.wall_speed = 0.0
        """That of the fastest point of any kinematic shape."""
        self.arrival = math.inf
        """The world time at which the next `move_to` ends."""
        self._space = pymunk.Space()
        self._ground = self._space.static_body
        self._batches = Batches(self._space)
        self._twins: dict[int, Twin] = {}
        self._sources: dict[int, Any] = {}
        """For each Pymunk body's id, a copy of the row that it was made from."""
        self._listed = False
        self._motions: NDArray[Any] = np.zeros(0, MOTION)
        self._touches: Touches | None = None
        self._hits: NDArray[Any] | None = None
        self._overlaps, self._one_ways = Overlaps(self._sources), OneWays(self._sources)
        self._rules = Rules(self._space, self._sources, self._overlaps, self._one_ways)

    def contacts(self) -> NDArray[Any]:
        return super().contacts() if self._touches is None else self._touches.contacts()

    def close(self) -> None:
        self._overlaps.forget(self._state)

    def take_changes(self) -> None:
        """Bring the space up to date with all that was written since the last step."""
        store, settings = self._state.store, self._state.globals
        rows = store.changes()
        if not len(rows):
            return
        bodies = store.bodies
        for axis in "xy":
            bodies[axis][rows] += bodies[f"lift_{axis}"][rows]
            bodies[f"lift_{axis}"][rows] = 0.0
        # In order of spawning, as Pymunk's result depends on the order in which bodies are added.
        for row in rows[np.argsort(store.ids[rows], kind="stable")].tolist():
            self._take_row(store, row)
        if not self._listed:
            self._list_bodies()
        self.movers = bodies[self._ids[self._moves] & ROW_MASK]
        radii = self.movers["radius"] * is_dynamic(self.movers["has"])
        self.inverse_radii = np.divide(1, radii, out=np.zeros(len(radii)), where=radii > 0)
        if radii.any():
            self._space.collision_slop = SLOP / self.inverse_radii.max()
        else:
            self._touches = None
        self._forces = Forces(self.movers, self._moments, settings)
        self._max_speed = float(settings["max_speed"][0])
        self._read_motions()
        self._survey_walls()
        if self._rules.has_sensors:
            self._survey_sensors(rows.tolist())
        store.forget_changes()

    def push(self, h: float) -> None:
        """Let Pymunk take a substep."""
        if self._touches is not None:
            change = abs(math.log(h / self._touches.h))
            if change > GENTLE_CHANGE:
                self._forget_impulses(self._touches.ids)
            elif change > ROUNDING and self._hits is not None:
                self._forget_impulses(np.concatenate([self._hits["a"], self._hits["b"]]))
        count = len(self.movers)
        motions, loads = self._motions[:count], self._loads[:count]
        loads["force"], loads["torque"] = self._forces.during(h, motions["velocity"], motions["spin"])
        self._batches.load(self._loads)
        self._one_ways.before_substep(h, self._touches)
        self._space.step(h)

    def pull(self, h: float, end: float) -> bool:
        """Read the outcome of the substep, log its events, and tell whether any may have a handler."""
        state, start, before = self._state, self._state.time, self._motions
        body_ids, found = self._batches.touches()
        earlier, self._touches, self._hits = self._touches, None, None
        self._read_motions()
        if len(found):
            sides = self._by_body_id[np.searchsorted(self._sorted_body_ids, body_ids)]
            self._touches = Touches(h, found, self._ids[sides], ~self._dynamic[sides])
            velocities = before["velocity"][sides]
            accelerations = self._loads["force"][sides] / self._masses[sides][..., None]
            if self._walls_turn:
                motions = before[sides]
                motions["position"] = self._motions["position"][sides]
                sweeps, swerves = self._touches.turning(motions)
                velocities, accelerations = velocities + sweeps, accelerations + swerves
            self._hits = self._touches.hits(start, velocities, accelerations)
        state.time = end
        if self._hits is not None:
            state.add_events(self._hits)
        if earlier and (ended := earlier.separations(self._touches, end)) is not None:
            state.add_events(ended[state.store.are_alive(ended["a"]) & state.store.are_alive(ended["b"])])
        self._overlaps.after_substep(state, start, h)
        entered, self._overlaps.entered = self._overlaps.entered, False
        watchers = state.globals
        return bool(
            (self._hits is not None and watchers["hit_watchers"][0])
            or (entered and watchers["entry_watchers"][0])
        )

    def write_back(self, store: Store) -> None:
        """Put the motion at the last whole substep in the columns."""
        rows, motions, bodies = self.movers["id"] & ROW_MASK, self._motions[: len(self.movers)], store.bodies
        bodies["x"][rows], bodies["y"][rows] = motions["position"].T
        bodies["vx"][rows], bodies["vy"][rows] = motions["velocity"].T
        bodies["angle"][rows], bodies["spin"][rows] = motions["angle"], motions["spin"]

    def _forget_impulses(self, ids: NDArray[np.int64]) -> None:
        """Make Pymunk solve these balls' contacts afresh, by taking them out and putting them back.

        Pymunk starts a substep from the last one's impulses times the ratio of their lengths, but
        books them unscaled. The difference can never be taken back: after an impact it is a kick.
        """
        twins = map(self._twins.get, (np.unique(ids) & ROW_MASK).tolist())
        moving = (twin for twin in twins if twin and twin.body.body_type == pymunk.Body.DYNAMIC)
        balls = [shape for twin in moving for shape in twin.body.shapes]
        self._space.remove(*balls)
        self._space.add(*balls)

    def _survey_walls(self) -> None:
        kinematic = ~is_dynamic(self.movers["has"])
        walls = self.movers[kinematic]
        reaches = [self._twins[row].reach for row in (walls["id"] & ROW_MASK).tolist()]
        speeds = self.speeds[kinematic] + np.abs(walls["spin"]) * reaches
        self.wall_speed = float(speeds[walls["has"] & HAS_SHAPE != 0].max(initial=0))
        self.arrival = float(walls["arrival"][walls["arrival"] > 0].min(initial=math.inf))
        self._walls_turn = bool(walls["spin"].any())

    def _survey_sensors(self, rows: list[int]) -> None:
        """Find the overlaps that writes have begun or ended, at the instant of the writes."""
        twins = [twin for row in rows if (twin := self._twins.get(row))]
        for twin in twins:
            self._space.reindex_shapes_for_body(twin.body)
        shapes = [part for twin in twins for part in twin.attached if isinstance(part, pymunk.Shape)]
        self._overlaps.after_writes(
            self._state, self._space, set(self._state.store.ids[rows].tolist()), shapes
        )

    def _take_row(self, store: Store, row: int) -> None:
        source = store.bodies[row : row + 1].copy()[0]
        if twin := self._twins.get(row):
            old = self._sources[twin.body.id]
            if source["has"] & HAS_VELOCITY and all(source[name] == old[name] for name in _BUILT_FROM):
                self._sources[twin.body.id] = source
                place(twin.body, source)
                for shape in twin.body.shapes:
                    give_material(shape, source)
                return
            self._space.remove(*twin.attached, twin.body)
            del self._twins[row], self._sources[twin.body.id]
            self._one_ways.directions.pop(twin.body.id, None)
            self._listed = False
        if source["has"] & (HAS_VELOCITY | HAS_SHAPE):
            twin = self._twins[row] = twin_of(source, store.shape_in(row), self._ground)
            self._sources[twin.body.id] = source
            if source["has"] & HAS_ONE_WAY:
                direction = pymunk.Vec2d(*store.columns(OneWay).read(row).direction)
                self._one_ways.directions[twin.body.id] = direction / math.hypot(*direction)
            self._rules.admit(source)
            self._space.add(twin.body, *twin.attached)
            self._listed = False

    def _list_bodies(self) -> None:
        body_ids = self._batches.body_ids()
        self._by_body_id = np.argsort(body_ids)
        self._sorted_body_ids = body_ids[self._by_body_id]
        # The space's own static body stands for no entity.
        sources = [self._sources.get(body_id) for body_id in body_ids.tolist()]
        self._ids = np.array([0 if source is None else source["id"] for source in sources], np.int64)
        self._dynamic = np.array([s is not None and is_dynamic(s["has"]) for s in sources], bool)
        self._masses = np.array(
            [s["mass"] if s is not None and is_dynamic(s["has"]) else math.inf for s in sources]
        )
        self._moves = np.array([s is not None and s["has"] & HAS_VELOCITY != 0 for s in sources], bool)
        rows = (self._ids[self._moves] & ROW_MASK).tolist()
        self._moving_bodies = [self._twins[row].body for row in rows]
        self._moments = np.array([body.moment for body in self._moving_bodies])
        self._loads = np.zeros(len(body_ids), LOAD)
        self._listed = True

    def _read_motions(self) -> None:
        motions = self._batches.motions()
        moving = motions[: len(self.movers)]
        if not np.isfinite(moving.view(float)).all():
            raise RuntimeError("Pymunk's numbers overflowed: the world's masses or sizes lie too far apart")
        velocities = moving["velocity"]
        speeds = np.hypot(velocities[:, 0], velocities[:, 1])
        for index in np.flatnonzero((speeds > self._max_speed) & self._dynamic[: len(speeds)]):
            velocities[index] *= self._max_speed / speeds[index]
            speeds[index] = self._max_speed
            self._moving_bodies[index].velocity = tuple(velocities[index])
        self._motions, self.speeds = motions, speeds
