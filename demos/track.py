"""Steps one lane and records what its ball does."""

from __future__ import annotations

import math
import time
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom import (
    Circle,
    ContactSpring,
    Drag,
    Entity,
    Friction,
    Hit,
    Layers,
    Mass,
    Position,
    Restitution,
    Rotation,
    Spin,
    Velocity,
)
from carom.demos.scene import Lane

Vector = tuple[float, float]

SAMPLE = np.dtype([(name, float) for name in ("time", "x", "y", "vx", "vy", "error", "depth", "force")])

MAX_THROWN = 12
_LIKENESS = Circle, Mass, Restitution, Friction, ContactSpring, Drag, Layers
_MAX_SAMPLES = 8192
_MAX_HITS = 200
_TRAIL_SECONDS = 0.35
# A clock that falls short of a frame by this share has done so by rounding.
_ROUNDING = 1e-6


class Track:
    """A lane in play: its ball's history, the balls thrown in, and what a step costs."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane
        self.hits: deque[Hit] = deque(maxlen=_MAX_HITS)
        """The watched ball's latest hits."""
        self.hit_count = 0
        self.first_hit = math.inf
        self.worst_error = 0.0
        self.disturbed = False
        """Whether a thrown ball has met the watched one, after which no closed form holds."""
        self.thrown: list[Entity] = []
        self.trails = {lane.ball: self._new_trail(lane.ball)}
        self.step_cost = 0.0
        """Seconds of real time, averaged over the last half second or so."""
        self._frames = 0
        self._energy_given = self._energy_held()
        self._struck = False
        self._samples = np.zeros(_MAX_SAMPLES, SAMPLE)
        self._count = 0
        self._record()

    @property
    def samples(self) -> NDArray[Any]:
        """A SAMPLE for each of the latest frames. The error is NaN where no closed form holds."""
        return self._samples[: self._count]

    @property
    def energy(self) -> float:
        """The energy of motion and height, as a share of all that the balls started with."""
        # A ball that rests in soft ground lies a little below zero.
        return max(self._energy_held(), 0) / self._energy_given if self._energy_given else 0.0

    @property
    def is_played(self) -> bool:
        """Whether somebody has taken a hand in it."""
        return self._struck or bool(self.thrown)

    def height_of(self, y: Any) -> Any:
        """How far above the ground a y lies, whichever way y points."""
        return (y - self.lane.ground) * math.copysign(1, self.lane.bounds.top - self.lane.bounds.bottom)

    def advance_to(self, clock: float) -> None:
        """Take every whole frame that has ended by this time."""
        while self._frames + 1 <= clock / self.lane.frame + _ROUNDING:
            self._step()

    def throw(self, position: Vector, velocity: Vector) -> Entity:
        """Add a ball that is like the watched one."""
        model = self.lane.ball
        likeness: list[object] = [model[kind] for kind in (*_LIKENESS, *self.lane.inherited) if kind in model]
        if Spin in model:
            likeness += [Rotation(0), Spin(0)]
        ball = self.lane.world.spawn(Position(*position), Velocity(*velocity), *likeness)
        self.thrown.append(ball)
        self.trails[ball] = self._new_trail(ball)
        self._count_energy(self._energy_of(ball))
        if len(self.thrown) > MAX_THROWN:
            self._take_out(self.thrown[0])
        return ball

    def note_strike(self) -> None:
        """Count the energy from now on, as the player has just struck a ball."""
        self._struck, self._energy_given = True, self._energy_held()

    def _step(self) -> None:
        lane, started = self.lane, time.perf_counter()
        hits = lane.world.step(lane.frame).hits
        self._frames += 1
        weight = max(1 / self._frames, 2 * lane.frame)
        self.step_cost += (time.perf_counter() - started - self.step_cost) * weight
        for hit in hits.between(lane.ball) if hits else ():
            self.hits.append(hit)
            self.hit_count += 1
            self.first_hit = min(self.first_hit, hit.time)
            self.disturbed |= hit.b in self.thrown
        for ball, trail in self.trails.items():
            x, y = ball[Position]
            trail.append((x, y))
        for ball in [ball for ball in self.thrown if self._is_lost(ball)]:
            self._take_out(ball)
        self._record()

    def _record(self) -> None:
        lane = self.lane
        (x, y), now, error = self.trails[lane.ball][-1], lane.world.time, math.nan
        if lane.true_height and not self.disturbed:
            error = abs(y - lane.true_height(now))
            self.worst_error = max(self.worst_error, error)
        depth = force = 0.0
        # Listing contacts costs more than a step, so ask only while the ball is at the ground.
        if self.height_of(y) <= lane.ball[Circle].radius:
            for contact in lane.world.contacts(lane.ball):
                depth, force = max(depth, contact.depth), force + contact.force
        if self._count == _MAX_SAMPLES:
            self._count //= 2
            self._samples[: self._count] = self._samples[self._count :]
        self._samples[self._count] = now, x, y, *lane.ball[Velocity], error, depth, force
        self._count += 1

    def _new_trail(self, ball: Entity) -> deque[Vector]:
        x, y = ball[Position]
        return deque([(x, y)], maxlen=1 + math.ceil(_TRAIL_SECONDS / self.lane.frame))

    def _count_energy(self, brought: float) -> None:
        """Note a ball's coming or going. A lane with an energy of its own counts afresh."""
        self._energy_given = self._energy_held() if self.lane.energy else self._energy_given + brought

    def _energy_held(self) -> float:
        if self.lane.energy:
            return abs(self.lane.energy(self.lane.world))
        crowd = self.lane.crowd
        if crowd is None:
            return sum(map(self._energy_of, self.trails))
        lifts = self.height_of(crowd[Position][:, 1]) - crowd[Circle].radius
        each = (crowd[Velocity] ** 2).sum(axis=1) / 2 + math.hypot(*self.lane.world.gravity) * lifts
        return float(crowd.mass @ each) + sum(map(self._energy_of, self.thrown))

    def _energy_of(self, ball: Entity) -> float:
        lift = self.height_of(ball[Position].y) - ball[Circle].radius
        speed, gravity = math.hypot(*ball[Velocity]), math.hypot(*self.lane.world.gravity)
        return float(ball.mass * (speed**2 / 2 + gravity * lift))

    def _is_lost(self, ball: Entity) -> bool:
        return bool(self.height_of(self.trails[ball][-1][1]) < -self.height_of(self.lane.bounds.top))

    def _take_out(self, ball: Entity) -> None:
        lost = self._energy_of(ball)
        self.thrown.remove(ball)
        del self.trails[ball]
        ball.despawn()
        self._count_energy(-lost)
