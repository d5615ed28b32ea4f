"""Times a scene in every engine. They take turns in one thread, and all times are of the processor."""

import gc
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from engines import Engine, InBox2D, InCarom, InPymunk
from quality import in_motion, motion
from scenes import Scene
from tqdm import tqdm

import carom

SYSTEMS = {"Euler": carom.EulerSystem, "Exact": carom.ExactSystem, "Spring": carom.SpringContactSystem}
HASH_CELLS = 1.5, 3.0
CHEAP = 1e-3
"""A rival whose frames take less than this is always timed: its trial is too short to judge it by."""
TURN = 10
"""Frames in a row, so that each engine runs with its own data in the caches."""
RESULTS: dict[str, dict[str, float]] = {}
"""Each engine's seconds a frame, by the name of the race."""

Quality = Callable[[Engine], str]


def run(engine: Engine, frames: int) -> np.ndarray:
    """The seconds of each of some frames."""
    clock = [time.thread_time()]
    for _ in range(frames):
        engine.frame()
        clock.append(time.thread_time())
    return np.diff(clock)


def _rivals(pymunk: InPymunk, skipped: int) -> list[InPymunk]:
    """Pymunk with its other broad phases, as far on as it has got, unless they are far slower."""
    scene = pymunk.scene
    # Positions and velocities are all the state of undriven balls, so those need not be run again.
    if not (scene.corners or scene.swing):
        scene, skipped = replace(scene, positions=pymunk.positions.copy(), velocities=pymunk.velocities()), 0
    rivals = [InPymunk(scene, cell) for cell in (None, *HASH_CELLS[1:])]
    for rival in rivals:
        run(rival, skipped)
    first, *trials = (run(each, 5)[2:].mean() for each in (pymunk, *rivals))
    return [rival for rival, trial in zip(rivals, trials, strict=True) if trial < max(1.2 * first, CHEAP)]


def _heat(
    name: str, scene: Scene, systems: str, skipped: int, timed: int, quality: Quality | None
) -> dict[str, tuple[list[float], str]]:
    """Each engine's seconds for every frame, and its quality."""
    engines: dict[str, Engine] = {"Pymunk": InPymunk(scene, HASH_CELLS[0]), "Box2D": InBox2D(scene)}
    engines |= {each: InCarom(scene, SYSTEMS[each]()) for each in systems.split()}
    for engine in tqdm(engines.values(), name, leave=False, disable=None):
        run(engine, skipped)
    rivals = _rivals(engines["Pymunk"], skipped)
    gc.freeze()  # A collection of the engines' objects would count as someone's worst frame.
    times = {runner: [] for runner in (*engines.values(), *rivals)}
    samples = {engine: [] for engine in engines.values()}
    for _ in tqdm(range(timed // TURN), name, leave=False, disable=None):
        for runner, own in times.items():
            own.extend(run(runner, TURN))
        for engine in () if quality else samples:
            samples[engine].append(motion(engine))
    gc.unfreeze()
    frames = {each: times[engine] for each, engine in engines.items()}
    frames["Pymunk"] = min((times[each] for each in (engines["Pymunk"], *rivals)), key=sum)
    return {
        each: (frames[each], quality(engine) if quality else in_motion(engine, samples[engine]))
        for each, engine in engines.items()
    }


def race(
    name: str,
    scene: Scene,
    systems: str,
    skipped: int,
    timed: int,
    quality: Quality | None = None,
    heats: int = 1,
) -> dict[str, float]:
    """Time some frames after skipping others, print the result, and return each engine's seconds a frame.

    A `quality` judges the last frame. Without one, the motion is sampled after every turn.
    Of several heats, each engine's median counts.
    """
    runs = [_heat(name, scene, systems, skipped, timed, quality) for _ in range(heats)]
    medians = {
        each: sorted((own[each] for own in runs), key=lambda heat: sum(heat[0]))[heats // 2]
        for each in runs[0]
    }
    seconds = RESULTS[name] = {each: float(np.mean(frames)) for each, (frames, _) in medians.items()}
    print(name)
    for each, (frames, judged) in medians.items():
        print(
            f"  {each:<7}{seconds[each] * 1e3:9.4f} ms",
            *(f"{seconds[peer] / seconds[each]:5.2f} x {peer}" for peer in ("Pymunk", "Box2D")),
            f"worst {max(frames) * 1e3:7.2f} ms, {max(frames) / max(medians['Box2D'][0]):5.2f} of Box2D's",
            judged,
            sep="   ",
            flush=True,
        )
    return seconds
