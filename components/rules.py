"""What a field may hold, stated once for single values and for whole columns."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice
from numbers import Integral, Real
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

# Products and quotients of a few such numbers stay finite, so no overflow can become a NaN.
LARGEST = 1e30
SMALLEST = 1e-30

_UNLIKE_PAIRS = (set, frozenset, dict, bytes)
"""These unpack into two numbers, but not into the x and y that were meant."""


@dataclass(frozen=True, slots=True)
class Number:
    """The rule for a field that is stored in a numeric column."""

    kind: type[Any]
    low: float
    high: float
    wanted: str
    optional: bool = False
    """Whether None is accepted. A column holds it as 0, which such a rule must exclude."""

    def check(self, label: str, value: Any) -> Any:
        """Return `value` as a plain Python number, or raise an error that names `label`."""
        if type(value) is not self.kind:
            if value is None and self.optional:
                return None
            if isinstance(value, np.ndarray) and not value.ndim:
                value = value[()]
            if not self._accepts(value):
                raise TypeError(f"{label} must be {self.wanted}, not {value!r}")
            if not isinstance(value, int | Fraction):  # These may be too large for a float.
                value = self.kind(value)
        if not self.low <= value <= self.high:
            raise ValueError(f"{label} must be {self.wanted}, not {value!r}")
        return self.kind(value)

    def check_column(self, label: str, values: Any, count: int) -> NDArray[Any]:
        """Return a checked copy of `count` values, or of one value that all rows share."""
        column = as_array(label, values)
        if column.size and column.dtype.kind not in {float: "fiuO", int: "iuO", bool: "bO"}[self.kind]:
            raise TypeError(f"{label} must be {self.wanted}, not values of type {column.dtype}")
        if column.shape not in ((), (count,)):
            raise ValueError(f"{label} needs one value or {count}, not an array of shape {column.shape}")
        if column.dtype == object:
            checked = [self.check(label, value) for value in column.flat]
            return np.array([0 if each is None else each for each in checked], self.kind).reshape(
                column.shape
            )
        if self.kind is float:
            column = column.astype(float)
        # These take a third of the time of `min` and `max`, and find a NaN too.
        if column.size and not (
            self.low <= column.item(column.argmin()) <= column.item(column.argmax()) <= self.high
        ):
            index = int(((column >= self.low) & (column <= self.high)).argmin())
            raise ValueError(f"{label} must be {self.wanted}, not {column.flat[index]} (at index {index})")
        return column.astype(self.kind, copy=self.kind is not float)

    def _accepts(self, value: object) -> bool:
        if isinstance(value, bool | np.bool_):
            return self.kind is bool
        return self.kind is not bool and isinstance(value, Real if self.kind is float else Integral)


@dataclass(frozen=True, slots=True)
class Object:
    """The rule for a field that is stored as a Python object."""

    check: Callable[[str, Any], Any] = lambda label, value: value


Rule = Number | Object

FINITE = Number(float, -LARGEST, LARGEST, "a finite number (at most 1e30 in size)")
NON_NEGATIVE = Number(float, 0.0, LARGEST, "a number from 0 to 1e30")
POSITIVE = Number(float, SMALLEST, LARGEST, "a positive number (from 1e-30 to 1e30)")
WHOLE = Number(int, -(2**63), 2**63 - 1, "a whole number that fits in 64 bits")
FLAG = Number(bool, False, True, "True or False")

PairLike = Iterable[float]
"""What `check_point` takes: a tuple, a list, an array, a `Position`, an Arcade vector."""

NonNegative = Annotated[float, NON_NEGATIVE]
Positive = Annotated[float, POSITIVE]
MaybePositive = Annotated[float | None, replace(POSITIVE, optional=True)]


def as_array(label: str, values: Any) -> NDArray[Any]:
    """View `values` as an array, naming `label` if its rows are ragged."""
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{label} needs a rectangular array: {error}") from None


def check_point(label: str, value: Any) -> tuple[float, float]:
    """Return any pair of finite numbers as a tuple of floats."""
    try:
        if isinstance(value, _UNLIKE_PAIRS):
            raise TypeError
        x, y = value
    except (TypeError, ValueError):
        raise TypeError(f"{label} must be a pair (x, y), not {value!r}") from None
    return FINITE.check(f"{label}.x", x), FINITE.check(f"{label}.y", y)


def check_direction(label: str, value: Any) -> tuple[float, float]:
    """Return a pair that is long enough to be made a unit vector."""
    x, y = check_point(label, value)
    if math.sqrt(x * x + y * y) < SMALLEST:
        raise ValueError(f"{label} must point somewhere, not ({x:g}, {y:g})")
    return x, y


def check_points(label: str, values: Any, most: int) -> tuple[tuple[float, float], ...]:
    """Return any sequence of up to `most` pairs as a tuple of points."""
    try:
        points = list(islice(values, most + 1))
    except TypeError:
        raise TypeError(f"{label} must be a sequence of (x, y) pairs, not {values!r}") from None
    if len(points) > most:
        raise ValueError(f"{label} takes at most {most} points: split the shape among several entities")
    return tuple(check_point(f"{label}[{index}]", point) for index, point in enumerate(points))


def check_entity(label: str, value: Any) -> Any:
    if not hasattr(type(value), "despawn") or not hasattr(value, "id"):
        raise TypeError(f"{label} must be an Entity, not {value!r}")
    return value


def check_range(label: str, value: Any, rule: Number = FINITE) -> tuple[float, float]:
    try:
        low, high = value
    except (TypeError, ValueError):
        raise TypeError(f"{label} must be a pair (low, high), not {value!r}") from None
    low, high = rule.check(label, low), rule.check(label, high)
    if low > high:
        raise ValueError(f"{label} must be (low, high), but {low} is above {high}")
    return low, high


def or_none(check: Callable[[str, Any], Any]) -> Object:
    return Object(lambda label, value: None if value is None else check(label, value))


Body = Annotated[Any, Object(check_entity)]
