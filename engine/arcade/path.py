"""Draws a prediction."""

from __future__ import annotations

import math

import numpy as np
from arcade.types import RGBOrA255

from carom.components.rules import POSITIVE
from carom.engine.arcade.pen import Pen, strokes
from carom.engine.prediction.result import Prediction

# Under a gravity of 2,000 pixels a second squared, a chord this long in seconds is within 0.1 of its arc.
_CHORD = 1 / 60
_MOST_POINTS = 20_000


def draw_prediction(path: Prediction, color: RGBOrA255, width: float, dot_every: float | None) -> None:
    if not isinstance(path, Prediction):
        raise TypeError(f"draw_path takes what World.predict returns, not {path!r}")
    width = POSITIVE.check("width", width)
    if dot_every is None:
        even = np.linspace(0, path.seconds, min(math.ceil(path.seconds / _CHORD), _MOST_POINTS) + 1)
        # With a point at each hit, the line does not cut the corners.
        times = np.union1d(even, [hit.time - path._start for hit in path.hits])
    else:
        count = path.seconds / POSITIVE.check("dot_every", dot_every)
        if count > _MOST_POINTS:
            raise ValueError(f"dot_every={dot_every} would give over {_MOST_POINTS} dots: it is in seconds")
        times = np.arange(math.floor(round(count, 6)) + 1) * dot_every
    points = path.at(times.clip(0, path.seconds)) @ np.array([1, 1j])
    if dot_every is None:
        Pen().lines(strokes(points), color, width)
    else:
        Pen().dots(points, color, width)
