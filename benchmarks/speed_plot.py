"""Draws the results of `peers.py` for the manual."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "speed.png"
LABELS = {
    "sparse 100000": "Sparse gas, 100,000",
    "rain 10000": "Rain, 10,000",
    "rain 1000": "Rain, 1,000",
    "gas 10000": "Gas, 10,000",
    "gas 1000": "Gas, 1,000",
    "10 balls": "10 balls of rain",
    "pile 1000": "Pile, 1,000, settled",
    "pile 10000 as it falls": "Pile, 10,000, as it falls",
    "pyramid 50": "Pyramid, 50 rows",
    "rocked 1500 balls": "1,500 balls, rocked",
    "rocked 1000 crates": "1,000 crates, rocked",
    "crowd 200": "200 octagons, steered",
    "rocked 600 pentagons": "600 pentagons, rocked",
    "tumbler 300": "300 crates in a drum",
    "bouncy tumbler 300": "The same, bouncy",
    "20 chains of 50 links": "20 chains of 50 links",
    "60 loose chains of 5 links": "60 loose chains, rocked",
    "rocked 1000 balls with boulders": "1,000 balls with boulders",
    "rocked 300 uneven crates": "300 crates of masses 1 to 200",
}


def draw(results: dict[str, dict[str, float]]) -> None:
    figure, rows = Figure(figsize=(8, 6), layout="constrained"), np.arange(len(LABELS))
    axes = figure.subplots()
    for peer, shift in (("Pymunk", -0.2), ("Box2D", 0.2)):
        ratios = np.array([results[name][peer] / results[name]["Exact"] for name in LABELS])
        axes.barh(rows + shift, ratios - 1, 0.4, left=1, label=f"against {peer}")
    axes.set(xscale="log", xlim=(0.2, 32), xlabel="ExactSystem is so many times as fast")
    axes.set_xticks(ticks := [0.25, 0.5, 1, 2, 4, 8, 16, 32], map(str, ticks))
    axes.set_xticks([], minor=True)
    axes.set_yticks(rows, LABELS.values())
    axes.invert_yaxis()
    axes.axvline(1, color="black", linewidth=1)
    axes.grid(axis="x", alpha=0.3)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(PICTURE, dpi=90)
