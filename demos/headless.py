"""Plays `bounce` without a window, prints each system's error and writes the plot."""

import sys
from pathlib import Path

import numpy as np

from carom.demos import palette
from carom.demos.playback import Playback
from carom.demos.scenes import bounce
from carom.demos.track import Track

PLOT = Path("carom-bounce.png")


def report_bounce() -> int:
    """Return the command's exit status."""
    playback = Playback(bounce.SCENE)
    playback.advance(bounce.SCENE.seconds)
    tracks = [track for track in playback.tracks if track.lane.pinned]
    print(f"\nA ball drops {bounce.DROP:g} m and bounces with restitution {bounce.RESTITUTION:g}.")
    print(f"The largest error in its height over {playback.time:g} s, against the closed form:\n")
    for track in tracks:
        print(f"  {track.lane.label:<8}{track.worst_error:.1e} m")
    try:
        _write_plot(tracks)
    except OSError as error:
        print(f"\ncarom: cannot write {PLOT} here: {error.strerror}. Try another folder.", file=sys.stderr)
        return 1
    print(f"\nThe plot is in {PLOT}.")
    return 0


def _write_plot(tracks: list[Track]) -> None:
    # A Figure needs no backend, whereas pyplot would look for a display.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 6.5), layout="constrained", facecolor=_hex(palette.BACKGROUND))
    heights, errors = figure.subplots(2, sharex=True)
    for track in tracks:
        samples, color = track.samples, _hex(track.lane.color)
        heights.plot(samples["time"], samples["y"], color=color, linewidth=1.4, label=track.lane.label)
        errors.semilogy(samples["time"], np.maximum(samples["error"], 1e-17), color=color, linewidth=1)
    times, ink = tracks[0].samples["time"], _hex(palette.TEXT)
    heights.plot(times, [bounce.true_height(time) for time in times], ":", color=ink, label="Closed form")
    heights.set_title(bounce.SCENE.summary, color=ink, loc="left")
    heights.legend(labelcolor=ink, frameon=False, ncols=5)
    errors.set_xlabel("Time (s)", color=ink)
    for axes, label in ((heights, "Height (m)"), (errors, "Error (m)")):
        axes.set_facecolor(_hex(palette.PANEL))
        axes.set_ylabel(label, color=ink)
        axes.tick_params(colors=_hex(palette.MUTED))
        axes.grid(color=_hex(palette.GRID))
        axes.spines[:].set_visible(False)
    figure.savefig(PLOT, dpi=120)


def _hex(color: palette.Color) -> str:
    return f"#{bytes(color).hex()}"
