"""Starts a window of the cell list: chooses its members and its length, and sorts them into cells."""

import math

from carom.engine.core.kernel import helper, inlined, prefetch
from carom.engine.core.records import NONE
from carom.engine.geometry.grid import cell_number
from carom.engine.motion.path import elapsed, follow, most_pull
from carom.engine.scene.body_tables import FLYING
from carom.engine.scene.modes import ask_for_event, slot_ahead
from carom.engine.timeline.cell_impacts import (
    column_of,
    course_at,
    leave_cell_list,
    list_suspects,
    note_shelter,
    scan_cells,
    set_course,
    straying,
    time_suspects,
)
from carom.engine.timeline.cell_list import Candidate, CellList, Window
from carom.engine.timeline.tables import Timeline
from carom.engine.timeline.tolerances import (
    CELLS_COLUMNS,
    CELLS_CROWDING,
    CELLS_LANDED,
    CELLS_LEAST,
    CELLS_LONGEST,
    CELLS_OUTSIDERS,
    CELLS_PAUSE,
    CELLS_ROOM,
    CELLS_SAMPLE,
    CELLS_SHORTEST,
    CELLS_SIZES,
    CELLS_SPEEDS,
    CELLS_SUSPECTS,
    CELLS_TRAVEL,
)

# Rows of cells must lie further apart in the table than any ball looks.
_LEAST_CELLS = 256


@inlined
def window_is_due(timeline: Timeline) -> bool:
    window = timeline.cells.window
    if timeline.world.time >= window.end:
        worth_a_try = (
            timeline.counts.flights_started >= max(CELLS_LEAST, timeline.counts.moving >> 3)
            and not timeline.loans.borrows
        )
        return window.count > 0 or worth_a_try
    return not window.is_among_others and _has_heap(timeline)


@inlined
def _has_heap(timeline: Timeline) -> bool:
    """Whether so many have landed that the long bounds of those which follow would make a flood of pairs."""
    members = timeline.cells.window.count
    return members > 0 and timeline.counts.stepped > CELLS_LEAST + CELLS_LANDED * members


@helper
def start_window(timeline: Timeline) -> None:
    cells, window, now = timeline.cells, timeline.cells.window, timeline.world.time
    if window.count == 0:
        _elect(timeline)
    count, seconds = _list_candidates(timeline), 0.0
    if count >= CELLS_LEAST and len(cells.starts) > _LEAST_CELLS + 1:
        seconds = _choose_length(cells, count)
    window.start, window.end, timeline.counts.flights_started = now, now + seconds, 0
    window.impacts = window.suspects = cells.impacts.size.length = 0
    timeline.clock.work += timeline.counts.moving
    _count_into_cells(timeline, count)
    if window.count == 0:
        window.end = now + CELLS_PAUSE
        return
    outsiders, was_among = timeline.counts.moving - window.count, window.is_among_others
    window.is_among_others = outsiders > (0.5 if was_among else 1.0) * CELLS_OUTSIDERS * window.count
    window.is_among_others |= _has_heap(timeline)
    _sort(timeline, count, window.is_among_others and not was_among)
    window.crowding = _measure_crowding(cells)
    for place in range(1, window.count + 1):
        if not scan_cells(timeline, place, course_at(cells, place), True):
            leave_cell_list(timeline, cells.members[place].slot)
        if window.batches > CELLS_SUSPECTS or place == window.count:
            time_suspects(timeline)  # The last ones, whose states have arrived by now.
            list_suspects(timeline)


@helper
def _elect(timeline: Timeline) -> None:
    """Take the layers and the size of most balls in flight, by Boyer and Moore's vote."""
    window, votes = timeline.cells.window, 0
    for i in range(timeline.counts.moving):
        state = timeline.states[timeline.moving[i]]
        if state.mode == FLYING and state.meets_own_layers:
            if votes == 0:
                window.layers, window.radius = state.layers, state.radius
            votes += 1 if _is_alike(timeline, timeline.moving[i]) else -1


@inlined
def _is_alike(timeline: Timeline, slot: int) -> bool:
    state, window = timeline.states[slot], timeline.cells.window
    sized = state.radius <= CELLS_SIZES * window.radius and window.radius <= CELLS_SIZES * state.radius
    return state.mode == FLYING and state.meets_own_layers and state.layers == window.layers and sized


@helper
def _list_candidates(timeline: Timeline) -> int:
    """Fill `candidates`, and return their number."""
    cells, count, largest = timeline.cells, 0, 0.0
    for i in range(timeline.counts.moving):
        slot = timeline.moving[i]
        prefetch(timeline.states[slot_ahead(timeline, i)], 4)
        if _is_alike(timeline, slot):
            state, ball = timeline.states[slot], cells.candidates[count]
            path = state.path
            ball.x, ball.y, ball.vx, ball.vy = follow(path, elapsed(path, timeline.world.time))
            ball.pull = most_pull(path, ball.vx, ball.vy)
            ball.radius, ball.version, ball.slot = state.radius, state.version, slot
            count, largest = count + 1, max(largest, state.radius)
        elif cells.places[slot]:
            leave_cell_list(timeline, slot)
    window = cells.window
    change = min(max(math.sqrt(CELLS_CROWDING / window.crowding), 0.5), 2.0)
    window.cell = max(window.cell * change, 3.0 * largest)
    window.scale, window.roam = 1.0 / window.cell, CELLS_TRAVEL * window.cell + 1.1 * largest
    return count


@inlined
def _pace(ball: Candidate) -> float:
    return max(abs(ball.vx), abs(ball.vy))


@helper
def _choose_length(cells: CellList, count: int) -> float:
    """The seconds in which all but a few balls stay near their homes, judged by a sample."""
    speed = pull = math.inf
    fastest, size = 0.0, min(count, CELLS_SAMPLE)
    for _ in range(2):  # The second round keeps a lone bullet from raising the means.
        speeds = pulls = 0.0
        for i in range(size):
            ball = cells.candidates[int(i * (count / size))]
            fastest = max(fastest, _pace(ball))
            speeds += min(_pace(ball), CELLS_SPEEDS * speed)
            pulls += min(ball.pull, CELLS_SPEEDS * pull)
        speed, pull = speeds / size, pulls / size
    # An impact between equals can leave one with sqrt(2) times their speed.
    speed, way = min(CELLS_SPEEDS * speed, math.sqrt(2.0) * fastest), CELLS_TRAVEL * cells.window.cell
    return min(
        2.0 * way / (speed + math.sqrt(speed * speed + 4.0 * CELLS_SPEEDS * pull * way)), CELLS_LONGEST
    )


@inlined
def _reach(window: Window, ball: Candidate) -> float:
    return straying(ball.radius, ball.x, ball.y, ball.pull, window.end - window.start)


@inlined
def _bucket_of(window: Window, x: float, y: float) -> int:
    return column_of(window, x) + cell_number(y, window.scale) * window.stride & window.mask


@helper
def _count_into_cells(timeline: Timeline, count: int) -> None:
    """Give each candidate that fits its cell. The cells wrap round a table, so the world needs no bounds."""
    cells, window, buckets = timeline.cells, timeline.cells.window, _LEAST_CELLS
    seconds, kept = window.end - window.start, 0
    while buckets < 3 * count:
        buckets *= 2
    window.mask, window.stride = buckets - 1, math.floor(math.sqrt(CELLS_COLUMNS * buckets)) | 1
    if seconds > CELLS_SHORTEST:
        for cell in range(buckets + 1):
            cells.starts[cell] = 0
    for i in range(count):
        ball = cells.candidates[i]
        ball.cell = _bucket_of(window, ball.x, ball.y)
        stays_near = seconds > CELLS_SHORTEST and _pace(ball) * seconds + _reach(window, ball) <= window.roam
        if stays_near and cells.starts[ball.cell] < CELLS_ROOM:
            kept += 1
            cells.starts[ball.cell] += 1
        else:
            ball.cell = NONE
            if cells.places[ball.slot]:
                leave_cell_list(timeline, ball.slot)
    window.count = kept


@helper
def _measure_crowding(cells: CellList) -> float:
    """How many share a member's cell, judged by a sample. Those that wrap on to it do not count."""
    window, shared, size = cells.window, 0, min(cells.window.count, CELLS_SAMPLE // 4)
    for i in range(size):
        member = cells.members[1 + int(i * (window.count / size))]
        first = _bucket_of(window, member.home_x, member.home_y) & -CELLS_COLUMNS
        for place in range(cells.starts[first], cells.starts[first + CELLS_COLUMNS]):
            other = cells.members[place]
            shared += max(abs(other.home_x - member.home_x), abs(other.home_y - member.home_y)) <= window.cell
    return shared / size - 1.0


@helper
def _sort(timeline: Timeline, count: int, renews: bool) -> None:
    """The second half of a counting sort, which makes members of the candidates. It `renews` all bounds."""
    cells, window, end = timeline.cells, timeline.cells.window, 1
    for cell in range(window.mask + 2):
        end += cells.starts[cell]
        cells.starts[cell] = end
    for i in range(count):
        ball = cells.candidates[i]
        if ball.cell == NONE:
            continue
        place = cells.starts[ball.cell] = cells.starts[ball.cell] - 1
        member = cells.members[place]
        member.home_x, member.home_y, member.version, member.slot = ball.x, ball.y, ball.version, ball.slot
        set_course(cells, place, (ball.x, ball.y, ball.vx, ball.vy, _reach(window, ball)))
        note_shelter(timeline, member, ball.radius)
        is_exposed = (not member.is_sheltered) & (timeline.queue.places[ball.slot] == 0)
        if renews | (cells.places[ball.slot] == 0) | (is_exposed & (_pace(ball) + ball.pull > 0.0)):
            timeline.states[ball.slot].has_bounds = False
            ask_for_event(timeline, ball.slot)
        cells.places[ball.slot] = place
