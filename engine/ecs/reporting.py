"""Checks and logs the hits that a game's own system reports."""

import numpy as np

from carom.components.rules import FINITE, NON_NEGATIVE, PairLike, check_direction, check_point
from carom.engine.core.elementary import hypot
from carom.engine.ecs.entity import Entity, id_in
from carom.engine.ecs.log import HIT, EventRow
from carom.engine.ecs.state import State


def report_hit(
    state: State,
    a: Entity,
    b: Entity,
    point: PairLike,
    normal: PairLike,
    speed: float,
    impulse: float,
    time: float | None,
) -> None:
    """See `World.report_hit`."""
    nx, ny = check_direction("normal", normal)
    size = hypot(nx, ny)
    if id_in(state, a) == id_in(state, b):
        raise ValueError(f"a hit is between two entities, but both are {a!r}")
    row = (
        state.time if time is None else FINITE.check("time", time),
        id_in(state, a),
        id_in(state, b),
        *check_point("point", point),
        nx / size,
        ny / size,
        NON_NEGATIVE.check("speed", speed),
        NON_NEGATIVE.check("impulse", impulse),
        HIT,
    )
    state.add_events(np.array([row], EventRow.dtype))
    state.impulses = state.impulses.with_contacts(state.store, np.array([row[1:3]]), [row[8]])
    state.store.mark_seen()
