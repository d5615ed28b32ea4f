"""The plot of `carom run`: some bodies' paths, heights and speeds."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from carom import Position, Query, Velocity
from carom.demos.commands.subject import Take

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BODIES = 10
_SAMPLES = 20_000


class Paths:
    """Follows the first few bodies of each world. Of a demo with several lanes, only each watched ball."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._takes: list[Take] = []
        self._samples: list[dict[int, list[tuple[float, ...]]]] = []
        self._frame = 0

    def start(self, take: Take) -> None:
        self._takes.append(take)
        self._samples.append({take.lane.ball.id: []} if take.lane else {})
        self._frame = 0

    def note(self, bodies: Query) -> None:
        take, samples = self._takes[-1], self._samples[-1]
        self._frame += 1
        if (self._frame - 1) % math.ceil(self._seconds / take.frame / _SAMPLES):
            return
        ids, motions = bodies.ids, np.hstack([bodies[Position], bodies[Velocity]])
        for entity in ids[:_BODIES].tolist():
            if len(samples) < _BODIES:
                samples.setdefault(entity, [])
        for place in np.flatnonzero(np.isin(ids, list(samples))).tolist():
            samples[ids.item(place)].append((take.world.time, *motions[place]))

    def figure(self, title: str) -> Figure:
        # A Figure needs no backend, whereas pyplot would look for a display.
        from matplotlib.figure import Figure

        figure = Figure(figsize=(11, 6), layout="constrained")
        axes = figure.subplot_mosaic([["path", "y"], ["path", "speed"]])
        figure.suptitle(title, parse_math=False)
        lines, names = [], []
        for take, samples in zip(self._takes, self._samples, strict=True):
            alone = len(self._takes) == 1
            for entity in list(samples)[: None if alone else 1]:
                time, x, y, vx, vy = np.reshape(samples[entity], (-1, 5)).T
                lines += axes["path"].plot(x, y, linewidth=1)
                axes["y"].plot(time, y, linewidth=1)
                axes["speed"].plot(time, np.hypot(vx, vy), linewidth=1)
                note = f", {take.lane.note}" if take.lane and take.lane.note else ""
                names.append(f"Entity {entity}" if alone else take.label + note)
        axes["path"].set(xlabel="x", ylabel="y")
        axes["path"].set_aspect("equal", "datalim")
        axes["y"].set(ylabel="y")
        axes["speed"].set(xlabel="Time (s)", ylabel="Speed")
        for name, each in axes.items():
            each.grid(alpha=0.3)
            if name != "speed" and self._takes[0].world.gravity[1] > 0:
                each.invert_yaxis()
        if lines:
            figure.legend(lines, names, loc="outside lower center", ncols=min(len(lines), 4), frameon=False)
        return figure
