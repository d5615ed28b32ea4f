"""Prints the cost of copies and files, the wait after Ctrl-C, and memory: python benchmarks/endurance.py"""

import io
import itertools
import os
import signal
import time
import timeit
from pathlib import Path

import numpy as np

import carom as c

SYSTEMS = c.ExactSystem, c.EulerSystem, c.SpringContactSystem


def copies():
    for count in (100, 1000, 10_000):
        world = heap(c.ExactSystem(), count, c.Circle(5))
        world.step(0.2)
        twin = world.copy()
        world.save(file := io.BytesIO())
        actions = [
            world.copy,
            lambda world=world, twin=twin: world.restore(twin),
            lambda world=world: world.save(io.BytesIO()),
            lambda file=file: c.World.load(io.BytesIO(file.getvalue()), c.ExactSystem()),
        ]
        seconds = [
            np.median(timeit.repeat(each, timer=time.process_time, repeat=5, number=1)) for each in actions
        ]
        times = ", ".join(f"{1000 * each:.1f} ms" for each in seconds)
        print(f"{count} balls: copy, restore, save, load {times}; {file.tell() / 1000:.0f} kB")


def heap(system, count, shape):
    world, side = c.World(system, gravity=(0, -900)), round(count**0.5)
    world.allow_sleep = False
    world.spawn(c.Chain([(0, 1e4), (0, 0), (11 * side + 6, 0), (11 * side + 6, 1e4)]), c.Friction(0.5))
    places = [(6 + 11 * (i % side) + 5 * (i // side % 2), 6 + 10.5 * (i // side)) for i in range(count)]
    world.spawn_many({c.Position: places}, shape, c.Spin(0))
    return world


def longest_deafness(world, seconds=2):
    """The most processor time between two chances for Python to handle a signal, in one endless step."""
    heard = [time.process_time()]

    def hear(*_):
        heard.append(time.process_time())
        if heard[-1] > heard[0] + seconds:
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, hear)
    signal.setitimer(signal.ITIMER_REAL, 0.005, 0.005)
    try:
        world.step(1e6)
    except KeyboardInterrupt:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
    signal.setitimer(signal.ITIMER_REAL, 0)
    return max(np.diff(heard))


def ctrl_c():
    for system in SYSTEMS:
        worlds = {
            f"{count} {name}": heap(system(), count, shape)
            for count, (name, shape) in itertools.product(
                (25, 2500), {"balls": c.Circle(5), "boxes": c.Box(10, 10)}.items()
            )
        }
        waits = ", ".join(f"{name} {longest_deafness(world):.2f} s" for name, world in worlds.items())
        print(f"Ctrl-C under {system.__name__}: {waits}")


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def memory():
    world, alive = heap(c.ExactSystem(), 25, c.Circle(5)), []
    for number in range(1_000_001):
        alive.append(world.spawn(c.Position(100 + number % 97 * 12, 50), c.Velocity(0, 0), c.Circle(5)))
        if len(alive) > 50:
            alive.pop(0).despawn()
        if number % 100 == 0:
            world.step(1 / 240)
        if number in (10_000, 100_000, 1_000_000):
            print(f"After {number} spawns and despawns, one by one: {resident_megabytes():.1f} MB")


if __name__ == "__main__":
    c.warm_up()
    memory()
    copies()
    ctrl_c()
