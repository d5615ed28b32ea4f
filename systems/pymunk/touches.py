"""Turns Pymunk's contacts into Carom's events and contacts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.store import ROW_BITS, ROW_MASK
from carom.engine.log import HIT, SEPARATION, ContactRow, EventRow
from carom.systems.pymunk.forces import Floats
from carom.systems.pymunk.limits import ROUNDING, SAME_TOUCH, SETTLING_STEPS


@dataclass(frozen=True, slots=True)
class Touches:
    """The contacts of one substep of `h` seconds. Arrays have a row for each, then a column for each side."""

    h: float
    found: NDArray[Any]
    """What Pymunk reports, as TOUCH."""
    ids: NDArray[np.int64]
    firm: NDArray[np.bool_]
    """Whether the side is static or kinematic."""

    def contacts(self) -> NDArray[Any]:
        """As a table of ContactRow."""
        rows = self._rows(ContactRow.dtype)
        rows["depth"] = np.maximum(-self.found["gap"], 0)
        rows["force"] = self._impulses() / self.h
        return _one_a_touch(rows, rows["depth"], "force")

    def hits(self, start: float, velocities: Floats, accelerations: Floats) -> NDArray[Any] | None:
        """Those that are impacts, as a table of EventRow, given how each side moved since `start`."""
        normals = self.found["normal"]
        speeds = ((velocities[:, 0] - velocities[:, 1]) * normals).sum(axis=1)
        pressing = np.abs((accelerations * normals[:, None]).sum(axis=2))
        pressing = np.where(self.firm.any(axis=1), pressing.sum(axis=1), pressing.max(axis=1))
        # After a dead stop, only the depth is left to tell the size of the speed that was rounded.
        rounding = ROUNDING * (np.abs(velocities).max(axis=(1, 2)) + np.abs(self.found["gap"]) / self.h)
        struck = speeds > SETTLING_STEPS * self.h * pressing + rounding
        if not struck.any():
            return None
        rows, depths = self._rows(EventRow.dtype)[struck], -self.found["gap"][struck]
        rows["kind"], rows["speed"], rows["impulse"] = HIT, speeds[struck], self._impulses()[struck]
        # Pymunk finds a contact at the end of a straight move, so its depth tells when it began.
        rows["time"] = start + np.clip(self.h - depths / rows["speed"], 0, self.h)
        return _one_a_touch(rows, depths, "impulse")

    def turning(self, motions: NDArray[Any]) -> tuple[Floats, Floats]:
        """What the spin in each side's MOTION adds to its velocity and its acceleration at the contact.

        A ball's own spin moves nothing along the normal. On a turning wall at arm r, a ball feels the
        centripetal w^2 r, and the Coriolis 2 w u for its velocity u over the wall.
        """
        spins = (motions["spin"] * self.firm)[..., None]
        arms = (self.found["on_a"] + self.found["on_b"])[:, None] / 2 - motions["position"]
        sweeps = spins * _quarter_turned(arms)
        passing = motions["velocity"][:, ::-1] - motions["velocity"] - sweeps
        return sweeps, spins * _quarter_turned(sweeps + 2 * passing)

    def separations(self, later: Touches | None, time: float) -> NDArray[Any] | None:
        """The pairs that no longer touch in the next substep, as a table of EventRow."""
        pairs = self._pairs()
        ended = np.ones(len(pairs), bool) if later is None else ~np.isin(pairs, later._pairs())
        if not ended.any():
            return None
        rows = self._rows(EventRow.dtype)[ended][np.unique(pairs[ended], return_index=True)[1]]
        rows["kind"], rows["time"] = SEPARATION, time
        return rows

    def _pairs(self) -> NDArray[np.int64]:
        """A number for each contact's two entities, in either order."""
        a, b = (self.ids & ROW_MASK).T
        pairs: NDArray[np.int64] = np.minimum(a, b) << ROW_BITS | np.maximum(a, b)
        return pairs

    def _impulses(self) -> Floats:
        impulses: Floats = np.abs((self.found["impulse"] * self.found["normal"]).sum(axis=1))
        return impulses

    def _rows(self, dtype: np.dtype[Any]) -> NDArray[Any]:
        """A table with the sides, the earlier entity first, the normal, and a point on the firmer side."""
        rows = np.zeros(len(self.ids), dtype)
        rows["a"], rows["b"] = self.ids.min(axis=1), self.ids.max(axis=1)
        rows["nx"], rows["ny"] = self.found["normal"].T * np.sign(self.ids[:, 1] - self.ids[:, 0])
        # Pymunk 6 may list the two surface points in either order, so go from their middle.
        middles = (self.found["on_a"] + self.found["on_b"]).T / 2
        towards_b = (1.0 * self.firm[:, 1] - self.firm[:, 0]) * self.found["gap"] / 2
        rows["x"], rows["y"] = middles + towards_b * self.found["normal"].T
        return rows


def _quarter_turned(vectors: Floats) -> Floats:
    turned: Floats = vectors[..., ::-1] * (-1, 1)
    return turned


def _one_a_touch(rows: NDArray[Any], depths: Floats, shared: str) -> NDArray[Any]:
    """Sort by entity, and merge into the deepest the rows of a ball that lies across parts of one shape."""
    rows = rows[np.lexsort((-depths, rows["b"], rows["a"]))]
    a, b, nx, ny = rows["a"], rows["b"], rows["nx"], rows["ny"]
    kept = np.ones(len(rows), bool)
    for later in np.flatnonzero((a[1:] == a[:-1]) & (b[1:] == b[:-1])) + 1:
        alike = kept & (a == a[later]) & (b == b[later]) & (nx * nx[later] + ny * ny[later] > SAME_TOUCH)
        if (first := alike.argmax()) < later:
            rows[shared][first] += rows[shared][later]
            kept[later] = False
    return rows[kept]
