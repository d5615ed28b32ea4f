"""Measures how fast a system's error in free flight falls with its step."""

from __future__ import annotations

import math

import numpy as np

from carom.components import Drag
from carom.systems.testing.trials import Factory, G, ball_in, on_floor, where

_SECONDS = 0.125
_RATE = 8.0
_START, _LAUNCH = (0.0, 100.0), (300.0, 200.0)
# The first frame, of 1/256 s, is one substep for a system whose longest is the usual 1/240 s.
_FRAMES = [32 << halvings for halvings in range(8)]
# An error this small, on a flight of about 100, is that of rounding.
_ROUNDING = 1e-11
# Two estimates this near each other show that the frames have become shorter than the system's own step.
_AGREEMENT = 0.1
# An error that falls more slowly than this is that of the system's own step.
_LEAST_ORDER = 0.5


def observed_order(make: Factory, *, drag: bool) -> float:
    """The power of two by which halving the frame divides the error; inf for none, NaN if it never does."""
    errors: list[float] = []
    order = math.inf
    for frames in _FRAMES:
        errors.append(_error(make, frames, _RATE if drag else 0.0))
        if errors[-1] < _ROUNDING:
            return order
        if len(errors) > 1:
            earlier, order = order, math.log2(errors[-2] / errors[-1])
            if abs(order - earlier) < _AGREEMENT and order > _LEAST_ORDER:
                return order
    return math.nan


def _error(make: Factory, frames: int, rate: float) -> float:
    world, _ = on_floor(make())
    ball = ball_in(world, _START, _LAUNCH, Drag(rate))
    for _step in range(frames):
        world.step(_SECONDS / frames)
    f1 = -math.expm1(-rate * _SECONDS) / rate if rate else _SECONDS
    f2 = (_SECONDS - f1) / rate if rate else _SECONDS**2 / 2
    return math.dist(where(ball), np.add(_START, np.multiply(_LAUNCH, f1)) - (0, G * f2))
