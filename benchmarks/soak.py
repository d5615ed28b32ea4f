"""Runs random scenes in closed rooms, and reports each escape, hang, crash, blow-up or NaN.

python benchmarks/soak.py [--scenes 10000] [--first 0] [--seconds 1] [--systems exact euler spring]
"""

import argparse
import multiprocessing
import sys
import time

from random_scenes import RandomScene
from tqdm import tqdm

import carom

SYSTEMS = {"exact": carom.ExactSystem, "euler": carom.EulerSystem, "spring": carom.SpringContactSystem}
PATIENCE = 120
"""A scene has hung if it takes this many seconds, and as many again for each ten that it simulates."""


def fault_in(system, seed, seconds=1.0):
    """What went wrong in a scene, or None. Reaching a limit counts."""
    try:
        return RandomScene(SYSTEMS[system](), seed).run(seconds)
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def work(system, seeds, seconds, pipe):
    for seed in seeds:
        pipe.send(fault_in(system, seed, seconds))


def outcomes(system, seeds, seconds):
    """Each seed with its fault. They run in a process of their own, which a crash or a hang only replaces."""
    while seeds:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=work, args=(system, seeds, seconds, theirs), daemon=True)
        worker.start()
        theirs.close()
        lost = None
        while seeds and not lost:
            seed, seeds = seeds[0], seeds[1:]
            try:
                lost = None if ours.poll(PATIENCE * (1 + seconds // 10)) else "hang"
                fault = lost or ours.recv()
            except EOFError:
                lost = fault = "crash"
            yield seed, fault
        worker.kill()
        worker.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenes", type=int, default=10_000, help="how many to run under each system")
    parser.add_argument("--first", type=int, default=0, help="the seed of the first")
    parser.add_argument("--seconds", type=float, default=1.0, help="how long each lasts")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    carom.warm_up()
    seeds, failed = range(options.first, options.first + options.scenes), False
    for system in options.systems:
        start, faults = time.perf_counter(), 0
        results = outcomes(system, seeds, options.seconds)
        for seed, fault in tqdm(results, system, len(seeds), leave=False, disable=None):
            if fault:
                faults += 1
                tqdm.write(f"{system}, seed {seed}: {fault}")
                sys.stdout.flush()
        print(
            f"{system}: {faults} of {len(seeds)} scenes failed, in {time.perf_counter() - start:.0f} s",
            flush=True,
        )
        failed |= faults > 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
