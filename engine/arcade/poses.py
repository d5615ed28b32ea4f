"""Where the entities that have sprites were, are, and were last drawn."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from carom.engine.core.complex_vectors import length
from carom.engine.ecs.mass import centre_arm
from carom.engine.ecs.store import Store

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Slots = NDArray[np.intp]

# A body that covers this many times the way that its speed explains was put there by a system.
_JUMP = 2.0


def poses_in(store: Store, slots: Slots) -> Floats:
    """A table of poses has rows for x, y and the angle, and a column for each entity."""
    bodies = store.bodies
    return np.array([bodies["x"][slots], bodies["y"][slots], bodies["angle"][slots]])


def _put(table: Floats, slots: Slots, poses: Floats) -> None:
    """Row by row, which takes numpy half the time of `table[:, slots] = poses`."""
    table[0][slots], table[1][slots], table[2][slots] = poses[0], poses[1], poses[2]


class Poses:
    """Tables of poses with a column for each slot."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._tables = np.zeros((3, 3, 0))
        self._previous, self._latest, self._shown = self._tables

    def start(self, slots: Slots) -> None:
        """Start on entities whose sprites are where they are."""
        if (more := len(self._store.bodies) - self._shown.shape[1]) > 0:
            self._tables = np.pad(self._tables, ((0, 0), (0, 0), (0, more)))
            self._previous, self._latest, self._shown = self._tables
        self._tables[:, :, slots] = poses_in(self._store, slots)

    def pin(self, slots: Slots, poses: Floats, axes: Flags) -> None:
        """Note that on some axes the game has put the sprites at these poses, where they are to stay."""
        self._tables[:, :, slots] = np.where(axes, poses, self._tables.take(slots, axis=2))

    def wind(self, slots: Slots, turns: Floats) -> None:
        """Note that the game has added whole turns to the angles of sprites, which go on as they did."""
        self._tables[:, 2, slots] += turns

    def shown(self, slots: Slots) -> Floats:
        return self._shown[:, slots]

    def forget_shown(self, slots: Slots) -> None:
        """Have these sprites written again."""
        self._shown[:, slots] = np.nan

    def notice(self, slots: Slots, now: Floats) -> Flags:
        """On which axes entities were placed since the last step. There is no way there to draw."""
        placed: Flags = now != self._latest.take(slots, axis=1)
        if np.count_nonzero(placed):
            placed[0] = placed[1] = placed[0] | placed[1]
            self._previous[:, slots] = np.where(placed, now, self._previous[:, slots])
            self._latest[:, slots] = now
        return placed

    def rest(self, slots: Slots) -> None:
        """Draw entities that no longer move where they are."""
        self._previous[:, slots] = self._latest[:, slots] = poses_in(self._store, slots)

    def last_step(self, slots: Slots) -> tuple[Floats, Floats]:
        return self._previous[:, slots], self._latest[:, slots]

    def repeat_step(self, slots: Slots, previous: Floats, latest: Floats) -> None:
        """Draw entities along a step like an earlier one, which is moved to end where they are now."""
        self._previous[:, slots] = previous + (self._latest[:, slots] - latest)

    def speeds(self, slots: Slots) -> Floats:
        """The squares of the speeds."""
        bodies = self._store.bodies
        vx, vy = bodies["vx"][slots], bodies["vy"][slots]
        squares: Floats = vx * vx + vy * vy
        return squares

    def advance(self, slots: Slots, speeds_before: Floats, dt: float) -> None:
        """Make the step just taken the one that these sprites are drawn along."""
        previous, latest = self._latest.take(slots, axis=1), poses_in(self._store, slots)
        moves = latest - previous
        squares, seconds = moves * moves, _JUMP * dt
        way, explained = (
            squares[0] + squares[1],
            seconds * seconds * np.maximum(speeds_before, self.speeds(slots)),
        )
        if np.count_nonzero(far := way > explained):
            way, explained = np.sqrt(way), np.sqrt(explained)
            # The speed is that of the centre of mass, about which an origin beside it swings as well.
            turns = np.abs(moves[2])
            for place in np.flatnonzero(far & (turns > 0)).tolist():
                explained[place] += turns[place] * self._reach(slots.item(place))
            # Taking a slow body's small correction for a jump does no harm: it is merely not smoothed.
            previous = np.where(way > explained, latest, previous)
        _put(self._previous, slots, previous)
        _put(self._latest, slots, latest)

    def to_show(self, slots: Slots, fraction: float) -> tuple[Floats, Flags]:
        """The poses to draw, and on which axes the sprites are not there yet."""
        latest = self._latest.take(slots, axis=1)
        poses = latest + (self._previous.take(slots, axis=1) - latest) * (1 - fraction)
        differs = poses != self._shown.take(slots, axis=1)
        _put(self._shown, slots, poses)
        return poses, differs

    def _reach(self, slot: int) -> float:
        """How far a body's centre of mass lies from its origin."""
        return length(centre_arm(self._store, slot))
