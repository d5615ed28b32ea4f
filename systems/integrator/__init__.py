"""The base for users' integrators: they step free flight, and ExactSystem's machinery does all else."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from carom.components.rules import LARGEST, Number, as_array
from carom.engine.core.complex_vectors import hypots
from carom.engine.core.records import table
from carom.engine.ecs.state import state_of
from carom.engine.stepping.runner import Runner
from carom.engine.stepping.system import runner_of
from carom.engine.world import World
from carom.systems.exact import ExactSystem
from carom.systems.integrator.steps import FreeBody, list_free_bodies, set_steps

Floats = NDArray[np.float64]

# A substep costs about a tenth of a millisecond, so shorter ones would look like a hang.
_MAX_STEP = Number(float, 1e-6, LARGEST, "a number of seconds from 1e-06 to 1e30")
# Rounding must not turn four substeps into five.
_ROUNDING = 1e-9


class FreeBodies:
    """The bodies that touch nothing as a substep starts, in the order of spawning."""

    ids: NDArray[np.int64]
    """The id of each entity."""
    position: Floats
    """Of the centres of mass, in an array of shape (n, 2) that an integrator may overwrite."""
    velocity: Floats
    """Likewise, in units a second."""

    def __init__(self, free: NDArray[Any]) -> None:
        self.ids = free["id"].copy()
        self.position = np.column_stack([free["x"], free["y"]])
        self.velocity = np.column_stack([free["vx"], free["vy"]])
        forces = free["forces"]
        self._steady = np.column_stack([forces["ax"], forces["ay"]])
        self._wind = np.column_stack([forces["wind_x"], forces["wind_y"]])
        self._linear, self._quadratic = forces["k"][:, None], forces["quadratic"][:, None]

    def acceleration(self, velocity: Floats) -> Floats:
        """That of each body at these velocities: from gravity, drag, wind, and steady and applied forces."""
        air = velocity - self._wind
        drag = self._linear * velocity + self._quadratic * hypots(air[:, :1], air[:, 1:]) * air
        total: Floats = self._steady - drag
        return total


class Integrator(ABC):
    """A system whose subclass says only how free bodies advance, in substeps of at most `max_step` seconds.

    Each substep's way is swept for impacts. Bounces, lasting contacts, spin, joints, sensors and
    events are the engine's, as under `ExactSystem`, and so is the rest of a substep after a bounce.
    """

    max_step: float = 1 / 240
    """The longest substep, in seconds. A subclass may give it another default."""

    _carom_engine = ExactSystem()

    def __init__(self, *, max_step: float | None = None) -> None:
        if max_step is not None:
            self.max_step = _MAX_STEP.check(f"{type(self).__name__}.max_step", max_step)

    @abstractmethod
    def advance(self, bodies: FreeBodies, h: float, /) -> tuple[ArrayLike, ArrayLike]:
        """Return the positions and the velocities that the bodies have after `h` seconds."""

    def step(self, world: World, dt: float, /) -> None:
        """Advance the bodies of `world` by `dt` seconds."""
        max_step = _MAX_STEP.check(f"{type(self).__name__}.max_step", self.max_step)
        state, start = state_of(world), world.time
        runner = runner_of(state, self._carom_engine)
        runner.step(state, 0.0)  # Writes are delivered, and what lies on something is not taken for free.
        count = math.ceil(dt / max_step * (1 - _ROUNDING))
        for done in range(1, count + 1):
            # From the second substep on the two times are within a factor of 2, so this is exact.
            h = dt if count == 1 else start + dt * (done / count) - state.time
            if state.time + h > state.time:
                self._plan(runner, h, world.max_speed)
                runner.step(state, h)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(max_step={self.max_step:g})"

    def _plan(self, runner: Runner, h: float, max_speed: float) -> None:
        free = table(FreeBody, runner.count("moving"))
        free = free[: list_free_bodies(runner.sim, free, h)]
        if not len(free):
            return
        free, writes = free.take(np.argsort(free["id"])), runner.state.store.writes
        positions, velocities = self._checked(self.advance(FreeBodies(free), h), free["id"])
        if runner.state.store.writes != writes:
            raise RuntimeError(
                f"{type(self).__name__}.advance wrote to the world: do that in an added system"
            )
        starts = np.column_stack([free["x"], free["y"]])
        positions = np.where(
            (share := _share_allowed(positions - starts, max_speed * h)) < 1,
            starts + share * (positions - starts),
            positions,
        )
        free["x"], free["y"] = positions.T
        free["vx"], free["vy"] = (velocities * _share_allowed(velocities, max_speed)).T
        set_steps(runner.sim, free, h)

    def _checked(self, result: Any, ids: NDArray[np.int64]) -> tuple[Floats, Floats]:
        label = f"{type(self).__name__}.advance"
        if not isinstance(result, tuple | list) or len(result) != 2:
            raise TypeError(f"{label} must return (positions, velocities), not {type(result).__name__}")
        arrays = [as_array(label, values) for values in result]
        for name, array in zip(("position", "velocity"), arrays, strict=True):
            if array.shape != (len(ids), 2) or array.dtype.kind not in "fiu":
                raise ValueError(
                    f"{label} must return the {name} as numbers of shape ({len(ids)}, 2), "
                    f"not {array.dtype} of shape {array.shape}"
                )
            if not (good := (np.abs(array) <= LARGEST).all(axis=1)).all():
                raise ValueError(
                    f"{label} gave entity {ids[good.argmin()]} the {name} {array[good.argmin()].tolist()}, "
                    "which is not finite: is max_step too long for its drag?"
                )
        return arrays[0].astype(float), arrays[1].astype(float)


def _share_allowed(vectors: Floats, most: float) -> Floats:
    share: Floats = most / np.maximum(hypots(vectors[:, :1], vectors[:, 1:]), most)
    return share
