"""Looks for the next time that a body's centre crosses the boundary of a zone."""

import math

from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.motion.boundaries import time_to_cross
from carom.engine.scene.ball_bounds import chord_until
from carom.engine.scene.body_tables import ASLEEP, KINEMATIC
from carom.engine.scene.place_tables import FLUID
from carom.engine.scene.zones import find_zones, locate, pad_for
from carom.engine.timeline.queue import CROSSES, LEAVES_BOUNDS, Event
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import ZONE_LOOK


@helper
def schedule_crossing(timeline: Timeline, event: Event, slot: int) -> None:
    """Make that the event of a body that is not the solver's, if it comes before the one found so far."""
    state, environment, now = timeline.states[slot], timeline.environment, timeline.world.time
    path, theirs, search = state.path, environment.sampling.carried, timeline.agenda.ball_search
    if abs(path.vx) + abs(path.vy) + abs(path.ax) + abs(path.ay) + environment.sampling.moving_zones == 0.0:
        return
    if now + ZONE_LOOK < event.time:
        event.time, event.kind = now + ZONE_LOOK, LEAVES_BOUNDS
    (x, y, dx, dy, reach), horizon = chord_until(state, now, event.time), event.time
    for i in range(find_zones(timeline, slot, x, y, abs(dx) + reach, abs(dy) + reach)):
        zone = environment.zones[environment.found[i]]
        (is_there, owner), pad = locate(timeline, zone.carrier), pad_for(zone, state)
        # While a dynamic source is awake, each tick looks for the bodies in its reach.
        is_awake = owner != NONE and KINEMATIC < timeline.states[owner].mode != ASLEEP
        if not is_there or is_awake or owner == slot or (zone.kind == FLUID and pad == 0.0):
            continue
        search.start = max(path.t0, theirs.t0)
        delay = time_to_cross(search, path, theirs, zone.collider, pad, min(horizon, theirs.t0 + theirs.span))
        time, along = max(search.start + delay, now), (search.start - path.t0) + delay
        if delay < math.inf and (along < event.delay if event.kind == CROSSES else time < event.time):
            event.time, event.kind, event.delay, event.collider = time, CROSSES, along, environment.found[i]
            event.other = slot if owner == NONE else owner
            event.version = timeline.states[event.other].version
