"""Finds the impacts within the cell list: many balls of about one size, in free flight.

Keeping a pair for every two near each other would cost more than their impacts. So time is cut
into windows, for each of which they are sorted into cells, and a ball on a new path looks through
the cells around it. With all else they have pairs as usual. Who is in the cell list changes no result.
"""

import math

from carom.engine.core.kernel import helper, inlined, prefetch, tail
from carom.engine.core.lanes import QUAD, bits_of, first_lane, larger, load, smaller
from carom.engine.core.tolerances import DIRECTION_ROUNDING, GAP_ROUNDING, NEGLIGIBLE
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import cell_number
from carom.engine.motion.path import elapsed, follow, most_pull
from carom.engine.scene.body_tables import FLYING
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.pairs import add_pair, find_pair
from carom.engine.scene.tolerances import SLOP
from carom.engine.timeline.cell_list import BATCH, MOST_BATCHES, CellList, Course, Courses, Member, Window
from carom.engine.timeline.impacts import time_of_ball_impact
from carom.engine.timeline.queue import IMPACT, Event, drop_first, end_of_instant, enqueue, runner_up
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import CELLS_COLUMNS


@inlined
def straying(radius: float, x: float, y: float, pull: float, seconds: float) -> float:
    """The reach of a ball at (x, y) from its tangent, over some seconds with at most this acceleration."""
    rounding = 4.0 * GAP_ROUNDING * (abs(x) + abs(y))
    return radius * (1.0 + SLOP) + 0.5 * pull * seconds * seconds + rounding


@helper
def leave_cell_list(timeline: Timeline, slot: int) -> None:
    """Have a member make pairs with the others again."""
    cells = timeline.cells
    cells.courses.x[cells.places[slot]] = math.nan  # Which passes no test.
    cells.members[cells.places[slot]].version += 1
    cells.places[slot], timeline.states[slot].has_bounds = 0, False
    ask_for_event(timeline, slot)


@inlined
def column_of(window: Window, x: float) -> int:
    return cell_number(x, CELLS_COLUMNS * window.scale)


@inlined
def set_course(cells: CellList, place: int, course: Course) -> None:
    courses = cells.courses
    courses.x[place], courses.y[place], courses.vx[place], courses.vy[place], courses.reach[place] = course


@inlined
def course_at(cells: CellList, place: int) -> Course:
    courses = cells.courses
    return courses.x[place], courses.y[place], courses.vx[place], courses.vy[place], courses.reach[place]


@inlined
def note_shelter(timeline: Timeline, member: Member, radius: float) -> None:
    bounds, x, y = timeline.ball_grid.entries[member.slot], member.home_x, member.home_y
    room = min(x - bounds.left, bounds.right - x, y - bounds.bottom, bounds.top - y)
    member.is_sheltered = room > timeline.cells.window.roam + radius


@helper
def follow_member(timeline: Timeline, slot: int) -> None:
    """Find the impacts of a member's path, if that is new, or put it out if it no longer fits in."""
    state, window, now = timeline.states[slot], timeline.cells.window, timeline.world.time
    place = timeline.cells.places[slot]
    member, path = timeline.cells.members[place], state.path
    if member.version == state.version:
        return
    x, y, vx, vy = follow(path, elapsed(path, now))
    left, gone = window.end - now, now - window.start
    reach = straying(state.radius, x, y, most_pull(path, vx, vy), left)
    member.version = state.version
    dx, dy = x - member.home_x, y - member.home_y
    furthest = max(abs(dx), abs(dy), abs(dx + vx * left), abs(dy + vy * left))
    course = x - vx * gone, y - vy * gone, vx, vy, reach
    timeline.cells.courses.x[place] = math.nan  # It must not find itself.
    if (
        state.mode == FLYING
        and furthest + reach <= window.roam
        and scan_cells(timeline, place, course, False)
    ):
        set_course(timeline.cells, place, course)
        list_suspects(timeline)
    else:
        leave_cell_list(timeline, slot)


@inlined
def scan_cells(timeline: Timeline, place: int, course: Course, is_new: bool) -> bool:
    """Add to the batches those in which a member comes close to others. False, and no change, without room.

    In a window that `is_new` all members look, so each leaves out those before it, by row and by place.
    """
    cells, window, (x, y, vx, vy, reach) = timeline.cells, timeline.cells.window, course
    gone, left = 0.0 if is_new else timeline.world.time - window.start, window.end - timeline.world.time
    x, y, dx, dy, far = x + vx * gone, y + vy * gone, vx * left, vy * left, reach + window.roam
    low = column_of(window, x + min(dx, 0.0) - far)
    width = column_of(window, x + max(dx, 0.0) + far) + 1 - low
    bottom = cell_number(y if is_new else y + min(dy, 0.0) - far, window.scale)
    skipped, listed, seconds = place * is_new, window.batches, window.end - window.start
    for j in range(bottom, cell_number(y + max(dy, 0.0) + far, window.scale) + 1):
        first = low + j * window.stride & window.mask
        end = first + width
        while True:  # Twice, if the row wraps round the table.
            start, stop = max(cells.starts[first], skipped + 1), cells.starts[min(end, window.mask + 1)]
            while True:
                batch = cells.batches[listed]
                batch.member, batch.first, batch.stop = place, start, stop
                batch.close = _come_close(cells.courses, course, start, gone, seconds)
                batch.close |= _come_close(cells.courses, course, start + QUAD, gone, seconds) << QUAD
                listed, start = listed + (batch.close != 0), start + BATCH
                if listed == MOST_BATCHES:
                    return False
                if start >= stop:
                    break
            if end <= window.mask + 1:
                break
            first, end = 0, end - window.mask - 1
        skipped = 0
    timeline.clock.work += 1
    window.batches = listed
    return True


@inlined
def _come_close(courses: Courses, course: Course, first: int, since: float, until: float) -> int:
    """A bit for each of four other courses that comes within reach of one, between two times of the window.

    The squared distance less the squared reach is `clear + 2 parting s + squared s^2`. It is least at
    `s = -way / squared`, and is tested times `squared`, which spares a division.
    """
    x, y = course[0] - load(tail(courses.x, first)), course[1] - load(tail(courses.y, first))
    vx, vy = course[2] - load(tail(courses.vx, first)), course[3] - load(tail(courses.vy, first))
    reach, squared = course[4] + load(tail(courses.reach, first)), vx * vx + NEGLIGIBLE + vy * vy
    clear, parting = (1.0 - DIRECTION_ROUNDING) * (x * x + y * y) - reach * reach, x * vx + y * vy
    way = larger(smaller(parting, squared * -since), squared * -until)
    return bits_of(squared * clear < way * (parting + parting - way))


@helper
def list_suspects(timeline: Timeline) -> None:
    """Turn the batches into possible impacts. A member for whose there is no room is put out.

    `time_suspects` must follow. Meanwhile their bodies' states are on their way from memory.
    """
    cells, window = timeline.cells, timeline.cells.window
    for i in range(window.batches):
        batch = cells.batches[i]
        close = batch.close & (1 << min(max(batch.stop - batch.first, 0), BATCH)) - 1
        if window.impacts + window.suspects + BATCH > len(cells.impacts.events):
            leave_cell_list(timeline, cells.members[batch.member].slot)
            continue
        while close:
            _suspect(timeline, batch.member, batch.first + first_lane(close))
            close &= close - 1
    window.batches = 0


@inlined
def _suspect(timeline: Timeline, place: int, other: int) -> None:
    cells, window = timeline.cells, timeline.cells.window
    ours, theirs = cells.members[place], cells.members[other]
    suspect = cells.impacts.events[window.impacts + window.suspects]
    suspect.own, suspect.collider, suspect.version = place, other, ours.version + theirs.version
    window.suspects += 1
    prefetch(timeline.states[ours.slot], 3)
    prefetch(timeline.states[theirs.slot], 3)


@helper
def time_suspects(timeline: Timeline) -> None:
    """Queue those that are impacts within the window."""
    cells, window = timeline.cells, timeline.cells.window
    for row in range(window.impacts, window.impacts + window.suspects):
        suspect, new = cells.impacts.events[row], cells.impacts.events[window.impacts]
        a, b = (
            timeline.states[cells.members[suspect.own].slot],
            timeline.states[cells.members[suspect.collider].slot],
        )
        if a.version + b.version != suspect.version:  # The one with the new path looks for itself.
            continue
        a, b = a if a.id < b.id else b, b if a.id < b.id else a
        horizon = min(window.end, a.path.t0 + a.path.span, b.path.t0 + b.path.span)
        delay = time_of_ball_impact(timeline, a, b, POINT, False, 0.0, horizon)
        time = timeline.agenda.ball_search.start + delay
        if time <= horizon:
            new.time, new.delay, new.first_id, new.second_id = (
                max(time, timeline.world.time),
                delay,
                a.id,
                b.id,
            )
            new.kind, new.own, new.collider, new.version = (
                IMPACT,
                suspect.own,
                suspect.collider,
                suspect.version,
            )
            enqueue(cells.impacts, window.impacts)
            window.impacts += 1
    timeline.clock.work += window.suspects
    window.suspects = 0
    second = cells.impacts.events[runner_up(cells.impacts).row]
    prefetch(cells.members[second.own], 1)
    prefetch(cells.members[second.collider], 1)


@inlined
def first_impact(cells: CellList) -> Event:
    return cells.impacts.events[cells.impacts.heap[1].row]


@helper
def take_impact(timeline: Timeline) -> int:
    """Take the first impact from the heap, and return a pair for it; 0 if it is void. There must be room."""
    cells, impact, index = timeline.cells, first_impact(timeline.cells), 0
    a, b = impact.first_id & SLOT_MASK, impact.second_id & SLOT_MASK
    drop_first(cells.impacts)
    while cells.impacts.size.length and not _holds(cells, first_impact(cells)):
        drop_first(cells.impacts)
    following = first_impact(cells)
    prefetch_body(timeline, following.first_id & SLOT_MASK)
    prefetch_body(timeline, following.second_id & SLOT_MASK)
    for place in range(2, min(cells.impacts.size.length, 5) + 1):
        prefetch(cells.impacts.events[cells.impacts.heap[place].row], 1)
    if _holds(cells, impact):
        index = find_pair(timeline, a, POINT, b, POINT) or add_pair(timeline, a, POINT, b, POINT)
        timeline.agenda.delay = impact.delay
    # A pair that remembers something has its own events.
    pair = timeline.pairs[index]
    return 0 if index and (pair.touching or pair.reported or pair.inside) else index


@inlined
def prefetch_body(timeline: Timeline, slot: int) -> None:
    """Start to load all that an impact reads of a ball."""
    prefetch(timeline.states[slot], 9)
    prefetch(timeline.bodies[slot], 2)
    prefetch(timeline.accounts[slot], 1)


@helper
def pair_up_ties(timeline: Timeline, slot: int) -> None:
    """Make pairs for the impacts that a ball has with members in this instant, as far as there is room."""
    impacts, limit = timeline.cells.impacts, end_of_instant(timeline.world.time)
    place = int(timeline.cells.places[slot] != 0)
    while place and timeline.counts.pairs + 1 < len(timeline.pairs):
        if place <= impacts.size.length and impacts.heap[place].time <= limit:
            impact = impacts.events[impacts.heap[place].row]
            a, b = impact.first_id & SLOT_MASK, impact.second_id & SLOT_MASK
            is_ours = a == slot or b == slot
            if is_ours and _holds(timeline.cells, impact) and not find_pair(timeline, a, POINT, b, POINT):
                add_pair(timeline, a, POINT, b, POINT)
            place = 4 * place - 2
        else:
            while place > 1 and place & 3 == 1:  # The last of four children.
                place = place + 2 >> 2
            place = place + 1 if place > 1 else 0


@inlined
def _holds(cells: CellList, impact: Event) -> bool:
    return cells.members[impact.own].version + cells.members[impact.collider].version == impact.version
