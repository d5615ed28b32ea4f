"""Prints how far a tilted heap flows, and its angle of repose: python benchmarks/heaps.py [options]

It needs the extra `bench`. Each figure is a mean over heaps that start a little differently, with its
standard error and its ratio to the figure of each peer.
"""

import argparse
import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import scenes
from engines import Engine, InBox2D, InCarom, InPymunk
from race import HASH_CELLS, SYSTEMS, run
from scenes import FRAME, Scene
from scipy.stats import sem
from tqdm import trange

Maker = Callable[[Scene], Engine]

PEERS: dict[str, Maker] = {"Pymunk": partial(InPymunk, cell=HASH_CELLS[0]), "Box2D": InBox2D}
ENGINES = PEERS | {
    name: lambda scene, name=name: InCarom(scene, SYSTEMS[name]()) for name in ("Euler", "Exact")
}
TRIALS = {100: 400, 400: 40, 3000: 3}
"""For each count of bodies. Small heaps differ more from one another, so it takes more to fix their mean."""
TILT = math.radians(45)


def flow(make: Maker, count: int, seed: int, shape: str) -> float:
    """How far the centre of a heap moves in 2 s of tilted gravity, after 2 s to settle."""
    scene = replace(scenes.pile(count, seed), **scenes.SHAPES[shape])
    engine = make(scene)
    run(engine, 120)
    start = engine.positions[:, 0].mean()
    engine.set_gravity(scene.tilted(TILT))
    run(engine, 120)
    return engine.positions[:, 0].mean() - start


def repose(make: Maker, count: int, seed: int) -> float:
    """The slope in degrees that a wedge keeps, when gravity turns slowly from across its face to downwards.

    A triangle's centroid lies a third of the way along each leg, so the centre of mass gives the slope.
    Every body counts in that, which makes it far steadier than a line through those at the surface.
    The wedge starts at about 72 degrees, so one that does not flow is far from the peers.
    """
    scene = scenes.wedge(count, seed)
    engine = make(scene)
    # The time that a heap takes to slump grows as the root of its height.
    unit = round(math.sqrt(scene.height / scene.gravity) / FRAME)
    for tilt in np.interp(np.arange(10 * unit) / unit, (1, 8), (-math.atan(scenes.WEDGE_SLOPE), 0)).tolist():
        engine.set_gravity(scene.tilted(tilt))
        engine.frame()
    x, y = engine.positions.mean(axis=0)
    return math.degrees(math.atan2(y, x))


MEASURES = {
    "flow of balls, px": partial(flow, shape="balls"),
    "flow of pentagons, px": partial(flow, shape="pentagons"),
    "repose of pentagons, degrees": repose,
}


def compare(title: str, count: int, names: list[str]) -> None:
    print(f"{count} bodies: {title}")
    means = {}
    for name in dict.fromkeys([*PEERS, *names]):
        seeds = trange(TRIALS[count], desc=name, leave=False, disable=None)
        found = [MEASURES[title](ENGINES[name], count, seed) for seed in seeds]
        means[name] = np.mean(found)
        ratios = (f"{means[name] / means[peer]:4.2f} x {peer}" for peer in PEERS if peer in means)
        print(f"  {name:<7}{means[name]:7.1f} +- {sem(found):3.1f}", *ratios, sep="   ", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", nargs="+", type=int, choices=TRIALS, default=list(TRIALS))
    parser.add_argument(
        "--engines", nargs="+", choices=ENGINES, default=list(ENGINES), help="beside the peers"
    )
    options = parser.parse_args()
    for count in options.counts:
        for title in MEASURES:
            compare(title, count, options.engines)
