"""Cuts a step into substeps that are short enough for Pymunk, and keeps the world whole throughout."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carom.components import PulleyJoint
from carom.engine.ecs.body import BITS, HAS_CHARACTER, HAS_SHAPE, is_dynamic
from carom.engine.ecs.state import State
from carom.engine.ecs.store import Store
from carom.systems.pymunk.callbacks import CallbackErrors
from carom.systems.pymunk.interrupts import DeferredInterrupt
from carom.systems.pymunk.mirror import Mirror
from carom.systems.pymunk.tolerances import MAX_RATE, ROUNDING, TRAVEL


def advance(state: State, dt: float, max_step: float) -> None:
    """Move the world by `dt`. If this raises, the world is as the last whole substep left it."""
    if not isinstance(mirror := state.workspace, Mirror):
        with DeferredInterrupt():
            state.discard_workspace()
            mirror = Mirror(state)
            state.store.start_system()
    end, left = state.time + dt, dt
    # An arrival this near to now, or to the end, is not worth a substep of its own.
    instant = ROUNDING * max_step + 4 * math.ulp(end)
    while True:
        state.run_handlers()
        if state.store.journal.length:
            _check_supported(state.store.bodies[state.store.changes()])
        with DeferredInterrupt() as interrupt:
            # A mirror that raises may be half-way through anything, so it is kept only on success.
            state.workspace = None
            try:
                logged = len(state.logged())
                mirror.take_changes(interrupt.deliver)
                # If a write has begun or ended an overlap, its handler is due.
                if len(state.logged()) > logged:
                    state.workspace = mirror
                    continue
                until_arrival = max(mirror.arrival - state.time, 0.0)
                later = left - until_arrival if until_arrival < left - instant else 0.0
                if mirror.arrival > state.time + instant:
                    left = later + _substeps(state, mirror, left - later, end - later, max_step, interrupt)
            except BaseException:
                mirror.close()
                raise
            state.workspace = mirror
            if mirror.arrival <= state.time + instant:
                _arrive(state.store, state.time + instant)
            elif not left:
                return


def _substeps(
    state: State, mirror: Mirror, left: float, end: float, max_step: float, interrupt: DeferredInterrupt
) -> float:
    """Run to the end, a break, Ctrl-C or an event that may have a handler. Returns the time that is left."""
    try:
        with CallbackErrors() as errors:
            while left > 0 and len(mirror.moving):
                state.check_events()
                h = left / max(1, math.ceil(left * _rate(mirror, max_step) * (1 - ROUNDING)))
                mirror.push(h)
                errors.raise_first()
                left -= h
                if mirror.pull(h, end - left) or interrupt.pending:
                    return left
    finally:
        mirror.write_back(state.store)
    return 0.0


def _arrive(store: Store, time: float) -> None:
    """Stop on their very goals the bodies whose `move_to` ends by this time."""
    bodies = store.bodies
    slots = np.flatnonzero((bodies["arrival"] > 0) & (bodies["arrival"] <= time))
    for name in ("x", "y", "angle"):
        bodies[name][slots] = bodies[f"goal_{name}"][slots]
    for name in ("vx", "vy", "spin", "arrival"):
        bodies[name][slots] = 0.0
    store.note(slots)


def _check_supported(bodies: NDArray[Any]) -> None:
    rolling = bodies[(bodies["rolling"] > 0) & (bodies["has"] & HAS_SHAPE != 0)]
    if len(rolling):
        raise ValueError(
            f"Pymunk cannot model rolling resistance, but entity {rolling['id'][0]} has "
            f"Friction(rolling={rolling['rolling'][0]}): set it to 0, or use another system"
        )
    if len(pulleys := bodies[bodies["has"] & BITS[PulleyJoint] != 0]):
        raise ValueError(
            f"Pymunk cannot model a PulleyJoint, but entity {pulleys['id'][0]} is one: use another system"
        )
    walkers = bodies[(bodies["has"] & HAS_CHARACTER != 0) & is_dynamic(bodies["has"])]
    if len(walkers):
        raise ValueError(
            f"Pymunk cannot model a Character, but entity {walkers['id'][0]} is one: "
            "remove the component, or use another system"
        )


def _rate(mirror: Mirror, max_step: float) -> float:
    """The substeps a second that the half-radius rule and springs need."""
    rate, fastest, speed = mirror.pace(max_step)
    if rate > MAX_RATE * (1 + ROUNDING):
        raise RuntimeError(
            f"entity {mirror.moving['id'][fastest]}, {2 * speed / rate / TRAVEL:g} thick, closes "
            f"in at {speed:g} a second: Pymunk would need {rate:.3g} substeps a second to keep it "
            f"from tunnelling, and the limit is {MAX_RATE:g}. Lower world.max_speed or its spin, or use "
            "another system"
        )
    if mirror.joints.rate > MAX_RATE:
        raise RuntimeError(
            f"joint {mirror.joints.stiffest} is too stiff for its bodies: Pymunk would need "
            f"{mirror.joints.rate:.3g} substeps a second to keep it stable, and the limit is {MAX_RATE:g}. "
            "Soften it, or use another system"
        )
    return max(rate, mirror.joints.rate)
