"""Prints Carom's frames beside those of Pymunk and Box2D v3: python benchmarks/peers.py [SCENE ...]

It needs the extra `bench`. The engines take turns in one thread, and all times are of the processor.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import scenes
from engines import InBox2D, InCarom, InPymunk
from scenes import Scene
from scipy.spatial import KDTree
from tqdm import tqdm

import carom

Engine = InCarom | InPymunk | InBox2D
Quality = Callable[[Scene, Engine], str]

SYSTEMS = {"Euler": carom.EulerSystem, "Exact": carom.ExactSystem, "Spring": carom.SpringContactSystem}
HASH_CELLS = 1.5, 3.0
TURN = 10
"""Frames in a row, so that each engine runs with its own data in the caches."""


def run(engine: Engine, frames: int) -> float:
    """The mean seconds of some frames."""
    start = time.thread_time()
    for _ in range(frames):
        engine.frame()
    return (time.thread_time() - start) / frames


def race(
    name: str, scene: Scene, systems: str, skipped: int, timed: int, quality: Quality
) -> dict[str, float]:
    """Time some frames after skipping others, print the result, and return each engine's seconds a frame."""
    engines: dict[str, Engine] = {"Pymunk": InPymunk(scene, HASH_CELLS[0]), "Box2D": InBox2D(scene)}
    engines |= {each: InCarom(scene, SYSTEMS[each]()) for each in systems.split()}
    for engine in tqdm(engines.values(), name, leave=False, disable=None):
        run(engine, skipped)
    # Pymunk's other broad phases start from where it has got to, and stay in the race unless far behind.
    pymunk = engines["Pymunk"]
    later = replace(scene, positions=pymunk.frame().copy(), velocities=pymunk.velocities())
    rivals = [pymunk, *(InPymunk(later, cell) for cell in (None, *HASH_CELLS[1:]))]
    trials = [(run(rival, 2), run(rival, 3))[1] for rival in rivals]
    rivals = [rival for rival, trial in zip(rivals[1:], trials[1:], strict=True) if trial < 1.2 * trials[0]]
    runners = [*engines.values(), *rivals]
    turns = tqdm(range(timed // TURN), name, leave=False, disable=None)
    means = np.mean([[run(runner, TURN) for runner in runners] for _ in turns], axis=0).tolist()
    seconds = dict(zip(engines, means, strict=False))
    seconds["Pymunk"] = min([means[0], *means[len(engines) :]])
    print(name)
    for each, engine in engines.items():
        ratios = (f"{seconds[peer] / seconds[each]:5.2f} x {peer}" for peer in ("Pymunk", "Box2D"))
        print(
            f"  {each:<7}{seconds[each] * 1e3:9.4f} ms",
            *ratios,
            quality(scene, engine),
            sep="   ",
            flush=True,
        )
    return seconds


def escaped(scene: Scene, engine: Engine) -> str:
    places = engine.frame()
    return f"{((places < 0) | (places > (scene.width, scene.height))).any(axis=1).sum()} escaped"


def energy(scene: Scene, engine: Engine) -> str:
    return f"energy {np.sum(engine.velocities() ** 2) / np.sum(scene.velocities**2) - 1:+.1e}"


def overlap(scene: Scene, engine: Engine) -> str:
    places, speeds = engine.frame(), np.hypot(*engine.velocities().T)
    deepest = 2 * scene.size - KDTree(places).query(places, 2)[0][:, 1].min()
    return f"overlap {deepest:.2f} px, speed {np.median(speeds):.3f} px/s and at most {speeds.max():.2f}"


def sinking(scene: Scene, engine: Engine) -> str:
    return f"top sinks {scene.positions[-1, 1] - engine.frame()[-1, 1]:.2f} px"


def few() -> None:
    race("10 balls", scenes.rain(10), "Euler Exact", 60, 300, escaped)


def rain() -> None:
    for count in (1000, 10_000):
        race(f"rain {count}", scenes.rain(count), "Euler Exact", 60, 300, escaped)


def gas() -> None:
    for count in (1000, 10_000):
        race(f"gas {count}", scenes.gas(count), "Euler Exact", 30, 570, energy)


def sparse() -> None:
    counts = 1000, 100_000
    small, large = (race(f"sparse {n}", scenes.sparse(n), "Euler Exact", 20, 40, energy) for n in counts)
    for each in ("Euler", "Exact"):
        print(f"A body's cost under {each} grows {large[each] / small[each] * counts[0] / counts[1]:.2f} x")


def pile() -> None:
    race("pile 1000", scenes.pile(1000), "Euler Exact Spring", 300, 300, overlap)
    race("pile 1000 as it falls", scenes.pile(1000), "Euler Exact Spring", 1, 120, overlap)


def heap() -> None:
    kept: list[InCarom] = []

    def overlap_and_keep(scene: Scene, engine: Engine) -> str:
        kept.extend([engine] if isinstance(engine, InCarom) else [])
        return overlap(scene, engine)

    awake = race("pile 10000", scenes.pile(10_000), "Euler", 300, 300, overlap_and_keep)["Euler"]
    (ours,) = kept
    ours.world.allow_sleep = True
    while ours.world.time < 25 and ours.velocities().any():
        run(ours, 30)
    share, asleep = run(ours, 60) / awake, sum(body.is_asleep for body in ours.bodies)
    print(f"With sleep allowed, {asleep} sleep at {ours.world.time:.0f} s, for {share:.1%} of that time")


def pyramid() -> None:
    for rows in (20, 50):
        race(f"pyramid {rows}", scenes.pyramid(rows), "Euler", 60, 300, sinking)


def memory() -> None:
    if not (status := Path("/proc/self/status")).exists():
        return

    def resident() -> int:
        return int(status.read_text().split("VmRSS:")[1].split()[0])

    scene = scenes.sparse(400_000)
    before = resident()
    ours = InCarom(scene, carom.ExactSystem())
    run(ours, 20)
    print(f"Resident memory with 400,000 free balls: {(resident() - before) * 1.024 / 400_000:.2f} kB each")


BENCHMARKS = {each.__name__: each for each in (memory, few, rain, gas, sparse, pile, pyramid, heap)}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"no benchmark is called {', '.join(sorted(unknown))}: choose from {', '.join(BENCHMARKS)}")
    carom.warm_up()
    for chosen in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[chosen]()
