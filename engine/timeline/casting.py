"""Casts the path of a lone ball through the static colliders, a stretch at a time, up to its first impact.

Fat bounds that held a whole flight would overlap many of them, and small ones are left again and again.
Such a ball is paired with each collider that it comes near before its event, and bounds ensure no more.
"""

from carom.engine.core.kernel import helper, prefetch
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import search
from carom.engine.motion.path import elapsed, follow, most_pull
from carom.engine.motion.roots import time_to_close
from carom.engine.scene.ball_bounds import chord_until, misses
from carom.engine.scene.pairs import add_pair, find_pair, may_meet
from carom.engine.scene.tolerances import MANY_NEIGHBOURS
from carom.engine.timeline.impacts import schedule_pair
from carom.engine.timeline.queue import Event
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import FIRST_STRETCH


@helper
def cast_path(timeline: Timeline, event: Event, slot: int) -> bool:
    """Schedule the colliders that it comes near, and mark them with a new stamp. False if they do not fit."""
    state, bounds, clock = timeline.states[slot], timeline.scratch.bounds, timeline.clock
    bounds.member, bounds.mask = (
        timeline.ball_grid.entries[slot].member,
        timeline.ball_grid.entries[slot].mask,
    )
    start, stretch = timeline.world.time, FIRST_STRETCH * state.radius
    clock.stamp += 1
    while True:
        _, _, vx, vy = follow(state.path, elapsed(state.path, start))
        seconds = time_to_close(stretch, -abs(vx) - abs(vy), -most_pull(state.path, vx, vy))
        end = min(max(start + seconds, start * (1.0 + GAP_ROUNDING)), event.time)
        x, y, dx, dy, reach = chord_until(state, start, end)
        bounds.left, bounds.right = x - abs(dx) - reach, x + abs(dx) + reach
        bounds.bottom, bounds.top = y - abs(dy) - reach, y + abs(dy) + reach
        count = search(timeline.collider_grid, bounds, timeline.found, 0)
        clock.work += 1 + count
        if count > MANY_NEIGHBOURS and stretch > state.radius:
            stretch *= 0.25
            continue
        timeline.counts.pairs_wanted = timeline.counts.pairs + count
        if timeline.counts.pairs_wanted >= len(timeline.pairs):
            return False
        for i in range(count):
            index = timeline.found[i]
            entry = timeline.collider_grid.entries[index]
            is_new = entry.aloof & (timeline.collider_marks[index] != clock.stamp)
            if is_new & (not misses(entry, x, y, dx, dy, reach)):
                _meet(timeline, event, slot, index)
        if end >= event.time:
            return True
        start, stretch = end, stretch if count else 2.0 * stretch


@helper
def _meet(timeline: Timeline, event: Event, slot: int, collider: int) -> None:
    prefetch(timeline.colliders[collider], 4)
    other, timeline.collider_marks[collider] = timeline.colliders[collider].slot, timeline.clock.stamp
    prefetch(timeline.states[other], 5)
    prefetch(timeline.bodies[other], 2)
    prefetch(timeline.accounts[other], 1)
    if may_meet(timeline, slot, other):
        index = find_pair(timeline, slot, POINT, other, collider) or add_pair(
            timeline, slot, POINT, other, collider
        )
        schedule_pair(timeline, event, timeline.pairs[index], other)
