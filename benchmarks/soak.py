"""Runs random scenes in closed rooms, and reports each escape, hang, crash, blow-up or NaN.

python benchmarks/soak.py [--scenes 10000] [--first 0] [--systems exact euler spring]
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
"""A scene that takes this many seconds has hung."""


def fault_in(system, seed):
    """What went wrong in a scene, or None. Reaching a limit counts."""
    try:
        return RandomScene(SYSTEMS[system](), seed).run()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def work(system, seeds, pipe):
    for seed in seeds:
        pipe.send(fault_in(system, seed))


def outcomes(system, seeds):
    """Each seed with its fault. They run in a process of their own, which a crash or a hang only replaces."""
    while seeds:
        ours, theirs = multiprocessing.Pipe(duplex=False)
        worker = multiprocessing.Process(target=work, args=(system, seeds, theirs), daemon=True)
        worker.start()
        theirs.close()
        lost = None
        while seeds and not lost:
            seed, seeds = seeds[0], seeds[1:]
            try:
                lost = None if ours.poll(PATIENCE) else "hang"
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
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    options = parser.parse_args()
    carom.warm_up()
    seeds, failed = range(options.first, options.first + options.scenes), False
    for system in options.systems:
        start, faults = time.perf_counter(), 0
        for seed, fault in tqdm(outcomes(system, seeds), system, len(seeds), leave=False, disable=None):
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
