"""Cuts a step into substeps that are short enough for Pymunk, and keeps the world whole throughout."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.components import Kinematic, OneWay, Sensor
from carom.engine.ecs.body import BITS, HAS_SHAPE
from carom.engine.state import State
from carom.systems.pymunk.callbacks import CallbackErrors
from carom.systems.pymunk.limits import MAX_RATE, ROUNDING, TRAVEL
from carom.systems.pymunk.mirror import Mirror


def advance(state: State, dt: float, max_step: float) -> None:
    """Move the world by `dt`. If this raises, the world is as the last whole substep left it."""
    if not isinstance(mirror := state.workspace, Mirror):
        mirror = Mirror()
        state.store.note_all()
    end, left = state.time + dt, dt
    while True:
        state.run_handlers()
        _check_supported(state.store.bodies[state.store.changes()])
        # A mirror that is interrupted may be half-way through anything, so it is kept only on success.
        state.discard_workspace()
        mirror.take_changes(state)
        try:
            left = _substeps(state, mirror, left, end, max_step)
        finally:
            mirror.write_back(state.store)
        state.workspace = mirror
        if not left:
            return


def _substeps(state: State, mirror: Mirror, left: float, end: float, max_step: float) -> float:
    """Run to the end, or to a hit that may have a handler, and return the time that is left."""
    with CallbackErrors() as errors:
        while left > 0 and len(mirror.movers):
            h = left / max(1, math.ceil(left * _rate(mirror, max_step) * (1 - ROUNDING)))
            mirror.push(h)
            errors.raise_first()
            left -= h
            if mirror.pull(state, h, end - left) and state.globals["hit_watchers"][0]:
                return left
    return 0.0


def _check_supported(bodies: NDArray[Any]) -> None:
    if not len(bodies):
        return
    for kind in (Kinematic, Sensor, OneWay):
        if len(having := bodies["id"][bodies["has"] & BITS[kind] != 0]):
            raise ValueError(
                f"PymunkSystem does not support {kind.__name__}, which entity {having[0]} has: "
                "use another system"
            )
    rolling = bodies[(bodies["rolling"] > 0) & (bodies["has"] & HAS_SHAPE != 0)]
    if len(rolling):
        raise ValueError(
            f"Pymunk cannot model rolling resistance, but entity {rolling['id'][0]} has "
            f"Friction(rolling={rolling['rolling'][0]}): set it to 0, or use another system"
        )


def _rate(mirror: Mirror, max_step: float) -> float:
    """The substeps a second that the half-radius rule asks for. Pymunk moves before it accelerates."""
    radii_a_second = mirror.speeds * mirror.inverse_radii
    fastest = int(np.argmax(radii_a_second))
    rate = float(radii_a_second[fastest]) / TRAVEL
    if rate > MAX_RATE:
        body = mirror.movers[fastest]
        raise RuntimeError(
            f"entity {body['id']} of radius {body['radius']:g} moves at {mirror.speeds[fastest]:g} a second: "
            f"Pymunk would need {rate:.3g} substeps a second to keep it from tunnelling, and the limit "
            f"is {MAX_RATE:g}. Lower world.max_speed, or use another system"
        )
    return max(rate, 1 / max_step)
