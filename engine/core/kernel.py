"""Marks the functions that the package's build compiles.

Each has the one signature that its annotations give. None may allocate or call Python: they work
on the tables that they are given, and return when one is full.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, wraps
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from carom.engine.core.extension import extension
from carom.engine.core.records import Table, element_of, is_bundle, is_table

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

KERNELS: list[Callable[..., Any]] = []
HELPERS: set[Callable[..., Any]] = set()
INLINED: set[Callable[..., Any]] = set()
OVERRIDES: dict[Callable[..., Any], dict[type[Any], Callable[..., Any]]] = {}


def helper(function: F) -> F:
    """Let compiled code call a function. Called from Python it stays plain Python."""
    HELPERS.add(function)
    return function


def inlined(function: F) -> F:
    """A helper on a hot path, whose code goes into its callers. Each use costs time to compile."""
    INLINED.add(function)
    return helper(function)


def virtual(function: F) -> F:
    """A helper that compiled code replaces by an override, if the class of its first argument has one."""
    OVERRIDES[function] = {}
    return helper(function)


def overrides(base: Callable[..., Any]) -> Callable[[F], F]:
    """Declare the override of a virtual helper for the class of its first parameter, and its subclasses."""

    def declare(function: F) -> F:
        OVERRIDES[base][next(iter(get_type_hints(function).values()))] = function
        return helper(function)

    return declare


def kernel(function: F) -> F:
    """A function whose machine code both Python and compiled code call, with arguments by position."""
    return _entry_to(function, releases_gil=False)


def nogil_kernel(function: F) -> F:
    """A kernel that may run for long, and lets other threads run meanwhile."""
    return _entry_to(function, releases_gil=True)


def prefetch(record: object, lines: int) -> None:
    """In compiled code: start to load the first cache lines of a record, a constant number of them."""


def prefetch_lines(record: object, lines: int) -> None:
    """Likewise those that `lines_of` has given."""


def bit_pattern(x: float) -> int:
    """The 64 bits of a float as a whole number."""
    return int(np.float64(x).view(np.int64))


def tail(rows: Table[T], start: int) -> Table[T]:
    """`rows[start:]` for compiled code, which has no slices."""
    return rows[start:]  # type: ignore[return-value]


def symbol_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


@cache
def machine_code_of(function: F) -> F:
    """A kernel's bare entry, which is quicker to call. Asking for it loads the machine code."""
    *hints, _ = get_type_hints(function, include_extras=True).values()
    kinds = [element_of(h) if is_table(h) else h if is_bundle(h) else None for h in hints]
    return cast(F, extension().bind(symbol_of(function), tuple(kinds), vars(function)["releases_gil"]))


def _entry_to(function: F, *, releases_gil: bool) -> F:
    KERNELS.append(function)
    vars(function)["releases_gil"] = releases_gil
    entry = None

    @wraps(function)
    def call(*args: Any) -> Any:
        nonlocal entry
        if entry is None:
            entry = machine_code_of(function)
        return entry(*args)

    return cast(F, call)
