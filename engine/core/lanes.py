"""Several floats that compiled code treats as one value, so that the processor works on them at once.

Each lane rounds as a lone float does, so the bits do not depend on the width of the processor's
vectors. These names have a meaning in compiled code alone; `compiler/lanes.py` gives it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Generic, Self, TypeVar

import numpy as np

from carom.engine.core.records import Record, Table

WIDTH = 8
QUAD = 4
WHOLE_QUAD = (1 << QUAD) - 1
"""As `bits_of` gives it."""

_COMPILED_ONLY = "lanes exist in compiled code alone"

R = TypeVar("R", bound=Record)
V = TypeVar("V", bound="Vector")


class Mask(Generic[V]):
    """A truth for each lane."""

    if TYPE_CHECKING:

        def __and__(self, other: Self) -> Self: ...
        def __or__(self, other: Self) -> Self: ...


class Vector:
    """A float that meets one in arithmetic stands in every lane."""

    if TYPE_CHECKING:

        def __add__(self, other: Self | float) -> Self: ...
        def __lt__(self, other: Self | float) -> Mask[Self]: ...
        def __neg__(self) -> Self: ...

        __sub__ = __mul__ = __truediv__ = __radd__ = __rsub__ = __rmul__ = __rtruediv__ = __add__
        __gt__ = __le__ = __ge__ = __lt__
        __abs__ = __neg__


class Quad(Vector):
    """Four floats of one thing: a pose or a velocity with its padding, a box, or four corners."""

    dtype = np.dtype((np.float64, QUAD))


class Lanes(Vector):
    """One float of each of eight things, such as the contacts of a block."""

    dtype = np.dtype((np.float64, WIDTH))


Indices = Annotated[Table[int], (np.int64, WIDTH)]


class Lane(Generic[R]):
    """One lane of a record whose fields are all Lanes or Indices. It has the same fields, as numbers."""

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: float) -> None: ...


def where(mask: Mask[V], chosen: V | float, other: V | float) -> V:
    raise TypeError(_COMPILED_ONLY)


def larger(a: V, b: V | float) -> V:
    raise TypeError(_COMPILED_ONLY)


def smaller(a: V, b: V | float) -> V:
    raise TypeError(_COMPILED_ONLY)


def square_root(lanes: V) -> V:
    raise TypeError(_COMPILED_ONLY)


def lane_at(lanes: Vector, lane: int) -> float:
    raise TypeError(_COMPILED_ONLY)


def bits_of(mask: Mask[V]) -> int:
    """A bit for each lane, the lowest for lane 0."""
    raise TypeError(_COMPILED_ONLY)


def first_lane(bits: int) -> int:
    """The lowest of such bits that is set."""
    raise TypeError(_COMPILED_ONLY)


def quad_of(first: float, second: float, third: float, fourth: float) -> Quad:
    raise TypeError(_COMPILED_ONLY)


def load(floats: Record | Table[float]) -> Quad:
    """The first four floats of a record or a table."""
    raise TypeError(_COMPILED_ONLY)


def store(floats: Record | Table[float], value: Quad | float) -> None:
    raise TypeError(_COMPILED_ONLY)


def sum_of_three(quad: Quad) -> float:
    """Of the first three, in order."""
    raise TypeError(_COMPILED_ONLY)


def lane_of(block: R, lane: int) -> Lane[R]:
    raise TypeError(_COMPILED_ONLY)


def copy_lane(target: Lane[R], source: Lane[R]) -> None:
    raise TypeError(_COMPILED_ONLY)


def gather(rows: Table[R], indices: Indices) -> tuple[Lanes, Lanes, Lanes]:
    """The first three floats of each of eight rows, which are a Quad long."""
    raise TypeError(_COMPILED_ONLY)


def scatter(rows: Table[R], indices: Indices, x: Lanes, y: Lanes, z: Lanes) -> None:
    """The inverse of `gather`. It makes each row's fourth float 0."""
    raise TypeError(_COMPILED_ONLY)


def add_to(totals: Table[float], indices: Indices, values: Lanes) -> None:
    """Add each lane, in turn, to the total at its index."""
    raise TypeError(_COMPILED_ONLY)
