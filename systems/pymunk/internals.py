"""The two things that Pymunk keeps to itself: a constraint's signed impulse, and the last step's length."""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import pymunk
from pymunk._chipmunk_cffi import ffi, lib

# The arguments, after the two bodies, that put each kind of constraint under load in `_place_of`.
_SAMPLES: dict[type[Any], tuple[Any, ...]] = {
    pymunk.PivotJoint: ((1, 0),),
    pymunk.GrooveJoint: ((-9, -5), (11, 5), (0, 0)),
    pymunk.PinJoint: ((0, 0), (0, 0)),
    pymunk.SlideJoint: ((0, 0), (0, 0), 0, 0.5),
    pymunk.DampedSpring: ((0, 0), (0, 0), 0.5, 3, 0.7),
    pymunk.GearJoint: (0, 1),
    pymunk.RotaryLimitJoint: (-2, -1),
    pymunk.SimpleMotor: (1,),
}
_PLANAR = (pymunk.PivotJoint, pymunk.GrooveJoint)

# No constraint of Pymunk's is longer than this many numbers.
_LONGEST = 48


def assume_last_step(space: pymunk.Space, h: float) -> None:
    """Make Pymunk start its next step, of `h` seconds, from the last one's impulses as they are.

    It would scale them by the ratio of the steps' lengths, but book them unscaled. The difference can
    never be taken back: after an impact it is a kick, and in a joint a false force.
    """
    lib.cpSpaceSetCurrentTimeStep(space._space, h)


class Impulse:
    """What a constraint gave its second body in the last step, and starts the next one from.

    `Constraint.impulse` is only the size of this. It is a vector in world axes for a pivot or a groove,
    and for the others a real number: along the line from the first anchor to the second, or a turn.
    """

    def __init__(self, constraint: pymunk.Constraint) -> None:
        self.constraint = constraint
        kind: Any = type(constraint)
        self._planar = kind in _PLANAR
        self._numbers = _numbers_of(constraint) + _place_of(kind)

    @property
    def value(self) -> complex:
        return complex(self._numbers[0], self._numbers[1] if self._planar else 0.0)

    @value.setter
    def value(self, value: complex) -> None:
        self._numbers[0] = value.real
        if self._planar:
            self._numbers[1] = value.imag


def _numbers_of(constraint: pymunk.Constraint) -> Any:
    return ffi.cast("double *", constraint._constraint)


@cache
def _place_of(kind: Any) -> int:
    """Where the impulse lies differs between versions, so look for it in a constraint under a known load."""
    space, body = pymunk.Space(), pymunk.Body(1.7, 2.3)
    body.position, body.velocity, body.angular_velocity = (1, 0), (3.1, 0.7), 1.3
    constraint = kind(space.static_body, body, *_SAMPLES[kind])
    space.add(body, constraint)
    space.step(0.1)
    gained = (body.velocity - (3.1, 0.7)) * body.mass
    if kind in _PLANAR:
        wanted = [*gained]
    else:
        wanted = [gained.dot(body.position.normalized()) or (body.angular_velocity - 1.3) * body.moment]
    numbers = _numbers_of(constraint)
    for place in range(_LONGEST):
        if all(math.isclose(numbers[place + n], value) for n, value in enumerate(wanted)):
            return place
    raise RuntimeError(f"Carom cannot read the force of a {kind.__name__} in Pymunk {pymunk.version}")
