"""Sends kinematic bodies, in one step, to where the game has put their sprites."""

from __future__ import annotations

import math

import numpy as np

from carom.components import Position, Rotation, Spin, Velocity
from carom.engine.arcade.poses import Flags, Floats, Rows, poses_in
from carom.engine.ecs.body import HAS_KINEMATIC, HAS_SPIN
from carom.engine.ecs.store import ROW_MASK
from carom.engine.state import State

# In a step shorter than this, in seconds, a trip would have an absurd speed, so it waits for the next.
_SHORTEST = 1e-6
_RATES, _GOALS = ("vx", "vy", "spin"), ("goal_x", "goal_y", "goal_angle")


class Trips:
    """The goals that wait for a step, and the trips of the step under way."""

    def __init__(self, state: State) -> None:
        self._state = state
        self.waiting: dict[int, Floats] = {}
        """By entity id, a pose with NaN on the axes that were not written."""
        self._under_way: tuple[Rows, Floats, Flags, Floats, float] | None = None

    def ask(self, rows: Rows, poses: Floats, axes: Flags) -> None:
        ids = self._state.store.ids[rows].tolist()
        for entity_id, goal in zip(ids, np.where(axes, poses, np.nan).T, strict=True):
            earlier = self.waiting.get(entity_id)
            self.waiting[entity_id] = goal if earlier is None else np.where(np.isnan(goal), earlier, goal)

    def goals(self) -> tuple[Rows, Floats]:
        """The rows of the kinematic bodies that wait, and their goals."""
        store = self._state.store
        ids = np.fromiter(self.waiting, np.int64, len(self.waiting))
        valid = store.are_alive(ids) & (store.has[ids & ROW_MASK] & HAS_KINEMATIC != 0)
        return ids[valid] & ROW_MASK, np.array([*self.waiting.values()]).T[:, valid]

    def start(self, dt: float) -> None:
        """As `Entity.move_to` for each, except that on the other axes a body keeps its own motion."""
        if not self.waiting or dt < _SHORTEST:
            return
        store, bodies = self._state.store, self._state.store.bodies
        rows, goals = self.goals()
        self.waiting.clear()
        here, written = poses_in(store, rows), ~np.isnan(goals)
        # The speed of an earlier trip is not the body's own.
        own = np.array([bodies[rate][rows] for rate in _RATES]) * (bodies["arrival"][rows] == 0)
        # Games keep their angles within a turn, so 359 to 1 degrees means the short way round.
        goals[2] -= math.tau * np.round((goals[2] - here[2]) / math.tau)
        goals = np.where(written, goals, here + own * dt)
        self._set_rates(rows, np.where(written, (goals - here) / dt, own), written[2])
        for name, values in zip(_GOALS, goals, strict=True):
            bodies[name][rows] = values
        bodies["arrival"][rows] = arrival = self._state.time + dt
        self._under_way = store.ids[rows], goals, written, own, arrival

    def finish(self) -> tuple[Rows, Flags] | None:
        """Give the bodies their own motion back. Returns the rows that arrived, and their written axes."""
        if self._under_way is None:
            return None
        (ids, goals, written, own, arrival), self._under_way = self._under_way, None
        store, rows = self._state.store, ids & ROW_MASK
        stopped = ~np.any([store.bodies[name][rows] for name in (*_RATES, "arrival")], axis=0)
        # A system may stop a body only as its next step begins. Any other was sent elsewhere by a handler.
        arrived = stopped & (poses_in(store, rows) == goals).all(axis=0)
        arrived |= store.bodies["arrival"][rows] == arrival
        arrived &= store.are_alive(ids) & (store.has[rows] & HAS_KINEMATIC != 0)
        if (restless := arrived & own.any(axis=0)).any():
            self._set_rates(rows[restless], own[:, restless], written[2, restless])
        return rows[arrived], written[:, arrived]

    def _set_rates(self, rows: Rows, rates: Floats, turning: Flags) -> None:
        store = self._state.store
        store.set(rows, {Position: {}, Velocity: {"x": rates[0], "y": rates[1]}})
        if (turning := turning | (store.has[rows] & HAS_SPIN != 0)).any():
            store.set(rows[turning], {Rotation: {}, Spin: {"rate": rates[2, turning]}})
