"""Compiled functions that Python calls.

Neither they nor their helpers may allocate: they work on tables that they are given, and return
when one is full. That lets Numba leave out reference counting, which would dominate small functions.
"""

from __future__ import annotations

import gc
import threading
from collections.abc import Callable, Iterable
from typing import Any, Generic, ParamSpec, TypeVar, get_type_hints

import numba

from carom.engine.jit.cache import cache_for
from carom.engine.jit.layout import check_table, element_of, is_record, is_table
from carom.engine.jit.pipeline import Pipeline, for_compiling
from carom.engine.jit.pointers import numba_type
from carom.engine.jit.progress import Progress, terminal_progress

P = ParamSpec("P")
R = TypeVar("R")

# No fastmath: without it the bits are the same in every process.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": Pipeline}

# Compiling makes millions of objects, and at Python's usual pace a tenth of its time goes to collecting them.
_OBJECTS_PER_COLLECTION = 200_000

_loading = threading.RLock()


class Kernel(Generic[P, R]):
    """A function compiled for the one signature that its annotations give, so never compiled again."""

    def __init__(self, label: str, function: Callable[P, R]) -> None:
        self.label = label
        self._function = function
        self._hints = get_type_hints(function, include_extras=True)
        del self._hints["return"]
        self._tables = [
            (n, element_of(hint))
            for n, hint in enumerate(self._hints.values())
            if is_table(hint) or is_record(hint)
        ]
        self._dispatcher: Any = None
        self._entry: Callable[..., R] | None = None

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._entry is None:
            load([self])
            assert self._entry is not None
        for place, dtype in self._tables:
            check_table(args[place], dtype)
        return self._entry(*args)

    def load_cached(self) -> bool:
        """Take the machine code from the disk if it is there, and tell whether the kernel is ready."""
        if self._entry is None:
            self._dispatcher = numba.njit(**_OPTIONS)(for_compiling(self._function))
            self._dispatcher._cache = cache = cache_for(self._function)
            if (found := cache.load_overload(self._signature(), self._dispatcher.targetctx)) is not None:
                self._dispatcher.add_overload(found)
                self._entry = found.entry_point
        return self._entry is not None

    def compile(self) -> None:
        """Make the machine code and save it, after `load_cached` has found none."""
        thresholds = gc.get_threshold()
        gc.set_threshold(max(thresholds[0], _OBJECTS_PER_COLLECTION) if thresholds[0] else 0, *thresholds[1:])
        try:
            self._dispatcher.compile(self._signature())
        except OSError:  # A full disk costs the cache, not the game.
            if not self._dispatcher.overloads:
                raise
        finally:
            gc.set_threshold(*thresholds)
        self._entry = self._dispatcher.overloads[self._signature()].entry_point

    def _signature(self) -> tuple[Any, ...]:
        return tuple(map(numba_type, self._hints.values()))


def kernel(label: str) -> Callable[[Callable[P, R]], Kernel[P, R]]:
    """Declare a kernel. `label` names it to someone who waits for it to compile."""
    return lambda function: Kernel(label, function)


def load(kernels: Iterable[Kernel[..., Any]], progress: Progress | None = None) -> None:
    """Make kernels ready. Without `progress`, a bar shows on stderr if any has to be compiled."""
    kernels = list(kernels)
    with _loading:
        if progress is None:
            kernels = [each for each in kernels if not each.load_cached()]
            if not kernels:
                return
            progress = terminal_progress(len(kernels))
        for done, each in enumerate(kernels):
            progress(done, len(kernels), each.label)
            if not each.load_cached():
                each.compile()
        progress(len(kernels), len(kernels), "ready")
