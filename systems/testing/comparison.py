"""The result of a cross-check, as numbers, as a table and as a plot."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from carom.engine.ecs.entity import Entity

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Floats = NDArray[np.float64]

_HEADINGS = (
    "System",
    "Position error",
    "Energy drift",
    "Hits",
    "First hit",
    "Hit time error",
    "Cost",
    "Parts at",
)


@dataclass(frozen=True, slots=True)
class Parting:
    """The first frame in which a run differs from the reference."""

    time: float
    """The world time at the end of that frame, in seconds."""
    entity: Entity | None
    """The one that strays furthest, or that only one of the two has; None if the system failed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    """How one system fared against the reference."""

    name: str
    """The system's class, or its key in the mapping."""
    position_error: float
    """The furthest that a body was from its place in the reference, in units, in any frame."""
    energy_drift: float
    """The energy gained from start to end, as a share of that in play: -1 if all ends at rest."""
    hit_times: Floats = field(repr=False)
    """The world time of each of its hits, in seconds."""
    hit_time_error: float
    """The largest shift of a hit, in seconds, each pair's n-th against its n-th; inf if none correspond."""
    cost: float
    """The real seconds spent in `step`."""
    parting: Parting | None
    """Where it first differs from the reference; None if it never does."""
    failure: Exception | None
    """What the system raised, which ended its run. Its errors are then inf."""
    position_errors: Floats = field(repr=False)
    """The position error at each of `Comparison.times`."""
    energy_drifts: Floats = field(repr=False)
    """The energy drift at each of them."""


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `cross_check` found. It prints as a table, and `comparison[name or place]` is one `Run`."""

    times: Floats
    """The world time at the start and after each frame, in seconds."""
    runs: tuple[Run, ...]
    """One for each system. The first is the reference."""
    _note: str = ""

    def __getitem__(self, key: str | int) -> Run:
        """A run, by its name or its place."""
        if not isinstance(key, str):
            return self.runs[key]
        named = {run.name: run for run in self.runs}
        if key not in named:
            raise KeyError(f"there is no run {key!r}: choose from {', '.join(named)}")
        return named[key]

    def __repr__(self) -> str:
        rows = [_HEADINGS, *(_cells(run, run is self.runs[0]) for run in self.runs)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        notes = [
            f"{run.name} failed: {type(run.failure).__name__}: {run.failure}"
            for run in self.runs
            if run.failure
        ]
        return "\n".join([*lines, *notes, self._note]).rstrip()

    def plot(self, file: str | os.PathLike[str] | None = None) -> Figure:
        """Draw the errors, the energies and the hits against time, and write them to `file` if given."""
        # A Figure needs no backend, whereas pyplot would look for a display.
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 7), layout="constrained")
        errors, energies, hits = figure.subplots(3, sharex=True, height_ratios=(3, 3, 2))
        lines = []
        for place, run in enumerate(self.runs):
            color = f"C{place}"
            errors.plot(
                self.times, np.where(run.position_errors > 0, run.position_errors, np.nan), color=color
            )
            if run.parting and run.parting.entity:
                errors.plot(
                    run.parting.time,
                    np.interp(run.parting.time, self.times, run.position_errors),
                    "o",
                    color=color,
                )
            lines += energies.plot(self.times, 100 * run.energy_drifts, color=color)
            hits.plot(run.hit_times, np.full(len(run.hit_times), place), "|", color=color, markersize=9)
        if any((run.position_errors > 0).any() for run in self.runs):
            errors.set_yscale("log")
        errors.set_ylabel("Position error")
        errors.set_title(
            f"Against {self.runs[0].name}. A dot marks where a run parts.", loc="left", parse_math=False
        )
        energies.set_ylabel("Energy drift (%)")
        names = [run.name for run in self.runs]
        hits.set_yticks(range(len(names)), names, parse_math=False)
        hits.set(xlabel="Time (s)", ylabel="Hits", ylim=(len(names) - 0.5, -0.5))
        for axes in (errors, energies):
            axes.grid(alpha=0.3)
        # Set afterwards, as a legend would leave out a name that starts with an underscore.
        legend = figure.legend(lines, ["."] * len(names), loc="outside lower center", ncols=4, frameon=False)
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set(text=name, parse_math=False)
        if file is not None:
            figure.savefig(file, dpi=100)
        return figure


def _cells(run: Run, is_reference: bool) -> tuple[str, ...]:
    parting = "" if is_reference else "never"
    if run.parting:
        entity = run.parting.entity
        parting = f"{run.parting.time:.4g} s" + (f", entity {entity.id}" if entity else "")
    if run.failure:
        return run.name, "failed", "", "", "", "", "", parting
    return (
        run.name,
        "reference" if is_reference else f"{run.position_error:.2e}",
        f"{100 * run.energy_drift:+.4g}%",
        str(len(run.hit_times)),
        f"{run.hit_times[0]:.6f} s" if len(run.hit_times) else "none",
        "" if is_reference else f"{run.hit_time_error:.2e} s",
        f"{1e3 * run.cost:.1f} ms",
        parting,
    )
