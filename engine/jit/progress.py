"""Shows that kernels are being compiled."""

import sys
from collections.abc import Callable

Progress = Callable[[int, int, str], object]
"""Called with the kernels done, their total, and the name of the next."""


def terminal_progress(total: int) -> Progress:
    """A progress bar on stderr."""
    from tqdm import tqdm

    bar = tqdm(
        bar_format="Carom compiles once for this installation: {n}/{total} |{bar:20}| {elapsed} {desc}",
        total=total,
        disable=sys.stderr is None,  # A windowed executable has no stderr.
    )

    def show(done: int, total: int, label: str) -> None:
        bar.n = done
        bar.set_description_str(label)
        if done == total:
            bar.close()

    return show
