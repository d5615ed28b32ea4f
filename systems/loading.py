"""Compiles every kernel ahead of time."""

from carom.engine.jit.kernel import load
from carom.engine.jit.progress import Progress
from carom.engine.prediction.lend import lend, positions_along
from carom.engine.spatial.index import KERNELS as SPATIAL_KERNELS
from carom.engine.timeline.runner import KERNELS, SOLID_KERNELS
from carom.systems.euler import EulerRunner
from carom.systems.exact import ExactRunner
from carom.systems.integrator.steps import KERNELS as INTEGRATOR_KERNELS
from carom.systems.spring import SpringRunner


def warm_up(*, progress: Progress | None = None) -> None:
    """Make all of Carom's machine code ready, so that nothing compiles in the middle of a game.

    The first call after installing compiles it, and later ones load it from the disk.
    `progress(done, total, label)` is called before each kernel, and at the end with `done == total`.
    Without it, a bar shows on stderr while anything compiles. It may be called from a thread.
    """
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be a function (done, total, label), not {progress!r}")
    systems = KERNELS + SOLID_KERNELS + ExactRunner.kernels + EulerRunner.kernels + SpringRunner.kernels
    load((*systems, lend, positions_along, *SPATIAL_KERNELS, *INTEGRATOR_KERNELS), progress)
