"""Prints Carom's frames beside those of Pymunk and Box2D v3: python benchmarks/peers.py [SCENE ...]

It needs the extra `bench`. A run of all scenes also draws docs/speed.png.
"""

import sys
from dataclasses import replace
from pathlib import Path

import scenes
import speed_plot
from engines import Engine, InCarom
from quality import energy, escaped, rest, sinking
from race import RESULTS, race, run

import carom


def few() -> None:
    # A heat takes 2 ms, in which one interrupt would show.
    race("10 balls", scenes.rain(10), "Euler Exact", 60, 300, escaped, heats=15)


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
    race("pile 1000", scenes.pile(1000), "Euler Exact Spring", 300, 300, rest)
    race("pile 1000 as it falls", scenes.pile(1000), "Euler Exact Spring", 1, 120, rest)


def springs() -> None:
    for label, scene in (
        ("800 balls", scenes.pile(800)),
        ("150 crates", replace(scenes.rocked(150, "crates"), swing=0)),
    ):
        race(f"{label} as they fall", scene, "Exact Spring", 1, 120)
        race("the same, bouncy", scenes.bouncy(scene), "Exact Spring", 1, 120)


def heap() -> None:
    kept: list[InCarom] = []

    def rest_and_keep(engine: Engine) -> str:
        kept.extend([engine] if isinstance(engine, InCarom) else [])
        return rest(engine)

    awake = race("pile 10000", scenes.pile(10_000), "Euler", 300, 300, rest_and_keep)["Euler"]
    (ours,) = kept
    ours.world.allow_sleep = True
    while ours.world.time < 25 and ours.velocities().any():
        run(ours, 30)
    share, asleep = run(ours, 60).mean() / awake, sum(body.is_asleep for body in ours.bodies)
    print(f"With sleep allowed, {asleep} sleep at {ours.world.time:.0f} s, for {share:.1%} of that time")


def pyramid() -> None:
    for rows in (20, 50):
        race(f"pyramid {rows}", scenes.pyramid(rows), "Euler Exact", 60, 300, sinking)


def rocked() -> None:
    for count, shape in ((1500, "balls"), (600, "pentagons"), (1000, "balls"), (1000, "crates")):
        race(f"rocked {count} {shape}", scenes.rocked(count, shape), "Euler Exact", 60, 240)


def tumbler() -> None:
    for count in (200, 300):
        race(f"tumbler {count}", scenes.tumbler(count), "Euler Exact", 60, 300)


def crowd() -> None:
    for count in (200, 300):
        race(f"crowd {count}", scenes.crowd(count), "Euler Exact", 60, 240)


def falling() -> None:
    race("pile 10000 as it falls", scenes.pile(10_000), "Euler Exact", 1, 120)


def chains() -> None:
    race("20 chains of 50 links", scenes.chains(), "Euler Exact", 1, 300)


def mixed() -> None:
    race("60 loose chains of 5 links", scenes.tangle(60), "Euler Exact", 60, 240)
    race("rocked 300 uneven crates", scenes.uneven(scenes.rocked(300, "crates")), "Euler Exact", 60, 240)
    race("rocked 1000 balls with boulders", scenes.with_boulders(scenes.rocked(1000)), "Euler Exact", 60, 240)


def bouncy() -> None:
    for name, scene, skipped, timed in (
        ("rocked 1500 balls", scenes.rocked(1500), 60, 240),
        ("rocked 600 pentagons", scenes.rocked(600, "pentagons"), 60, 240),
        ("rocked 1000 crates", scenes.rocked(1000, "crates"), 60, 240),
        ("tumbler 300", scenes.tumbler(300), 60, 300),
        ("crowd 200", scenes.crowd(200), 60, 240),
        ("pile 10000 as it falls", scenes.pile(10_000), 1, 120),
        ("pyramid 50", scenes.pyramid(50), 60, 300),
    ):
        race(f"bouncy {name}", scenes.bouncy(scene), "Euler Exact", skipped, timed)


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


MOVING = rocked, tumbler, crowd, falling, chains, mixed, bouncy
BENCHMARKS = {
    each.__name__: each for each in (memory, few, rain, gas, sparse, pile, springs, pyramid, heap, *MOVING)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - BENCHMARKS.keys():
        sys.exit(f"no benchmark is called {', '.join(sorted(unknown))}: choose from {', '.join(BENCHMARKS)}")
    carom.warm_up()
    for chosen in sys.argv[1:] or BENCHMARKS:
        BENCHMARKS[chosen]()
    if not sys.argv[1:]:
        speed_plot.draw(RESULTS)
