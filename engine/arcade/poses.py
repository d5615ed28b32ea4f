"""Where the entities that have sprites were, are, and were last drawn."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.body import HAS_VELOCITY
from carom.engine.ecs.store import ROW_MASK, Store

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]

# A body that covers this many times the way that its speed explains was put there by a system.
_JUMP = 2.0


class Poses:
    """Arrays with a row for each row of the store. A pose is x, y and the angle."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids = np.zeros(0, np.int64)
        """0 in a row without a sprite."""
        self._previous, self._latest, self._shown = np.zeros((3, 0, 3))
        self._rows: Rows | None = None

    def follow(self, entity_id: int) -> None:
        """Start on an entity whose sprite is where the entity is."""
        row, bodies = entity_id & ROW_MASK, self._store.bodies
        if (more := len(bodies) - len(self._ids)) > 0:
            self._ids = np.pad(self._ids, (0, more))
            self._previous, self._latest, self._shown = (
                np.pad(poses, ((0, more), (0, 0))) for poses in (self._previous, self._latest, self._shown)
            )
        self._ids[row], self._rows = entity_id, None
        pose = bodies["x"][row], bodies["y"][row], bodies["angle"][row]
        self._previous[row] = self._latest[row] = self._shown[row] = pose

    def drop(self, entity_id: int) -> None:
        self._ids[entity_id & ROW_MASK], self._rows = 0, None

    def holder_of_row(self, entity_id: int) -> int:
        """The id of the followed entity in this one's row, or 0."""
        row = entity_id & ROW_MASK
        return int(self._ids[row]) if row < len(self._ids) else 0

    def despawned(self) -> list[int]:
        """The ids of the followed entities that are gone."""
        rows = self._followed()
        ids = self._ids[rows]
        gone: list[int] = ids[self._store.ids[rows] != ids].tolist()
        return gone

    def before_step(self) -> tuple[Rows, NDArray[np.int64], Floats, Floats]:
        """The moving entities' rows, ids, poses and speeds, for `after_step`."""
        rows = self._followed()
        rows = rows[self._store.has[rows] & HAS_VELOCITY != 0]
        return rows, self._ids[rows], self._read(rows), self._speeds(rows)

    def after_step(self, before: tuple[Rows, NDArray[np.int64], Floats, Floats], dt: float) -> None:
        """Make the step just taken the one that sprites are drawn along."""
        rows, ids, previous, speeds = before
        latest = self._read(rows)
        way = np.hypot(latest[:, 0] - previous[:, 0], latest[:, 1] - previous[:, 1])
        # Taking a slow body's small correction for a jump does no harm: it is merely not smoothed.
        jumped = (way > _JUMP * dt * np.maximum(speeds, self._speeds(rows))) | (self._ids[rows] != ids)
        previous[jumped] = latest[jumped]
        self._previous[:] = self._latest
        self._previous[rows], self._latest[rows] = previous, latest

    def moved(self, fraction: float) -> list[tuple[int, Any]]:
        """The id and the pose to draw for each entity whose sprite is not there yet."""
        rows = self._followed()
        now, previous = self._read(rows), self._previous.take(rows, axis=0)
        written = now != self._latest.take(rows, axis=0)
        if written.any():
            # Written since the last step: there is no way there to draw the sprite along.
            written[:, 0] = written[:, 1] = written[:, 0] | written[:, 1]
            previous[written] = now[written]
            self._previous[rows], self._latest[rows] = previous, now
        poses = now + (previous - now) * (1 - fraction)
        differs = poses != self._shown.take(rows, axis=0)
        moved = differs[:, 0] | differs[:, 1] | differs[:, 2]
        rows, poses = rows[moved], poses[moved]
        self._shown[rows] = poses
        return list(zip(self._ids[rows].tolist(), poses.tolist(), strict=True))

    def _followed(self) -> Rows:
        if self._rows is None:
            self._rows = np.flatnonzero(self._ids)
        return self._rows

    def _read(self, rows: Rows) -> Floats:
        bodies, poses = self._store.bodies, np.empty((len(rows), 3))
        poses[:, 0], poses[:, 1], poses[:, 2] = bodies["x"][rows], bodies["y"][rows], bodies["angle"][rows]
        return poses

    def _speeds(self, rows: Rows) -> Floats:
        speeds: Floats = np.hypot(self._store.bodies["vx"][rows], self._store.bodies["vy"][rows])
        return speeds
