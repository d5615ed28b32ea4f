"""A queue of events: a four-way heap, in which the event of a row can be changed or taken out."""

from dataclasses import replace

from carom.engine.core.kernel import helper, inlined, prefetch
from carom.engine.core.records import Bundle, Index, Record, Small, Table, grown
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.timeline.tolerances import INSTANT

# The kinds of event. At equal times they happen in this order.
NO_EVENT = 0
LEAVES_BOUNDS = 1
PATH_ENDS = 2
CROSSES = 3  # The boundary of a zone.
SEPARATES = 4
IMPACT = 5

_CACHED = 256
"""About so many places at the top of a heap stay in the cache."""


class Event(Record, whole_lines=True):
    """The next thing to happen to a body, or an impact within the cell list."""

    time: float
    delay: float
    """For IMPACT, the seconds from the start of the search: `time` without the clock's rounding.

    For CROSSES, likewise from the start of the path.
    """
    first_id: int
    second_id: int
    version: int
    """That of the other's path, or in the cell list the sum of both. Once it changes, the event is void."""
    part: int
    other: Index
    own: Index
    collider: Index
    kind: Small
    tied: bool
    """Whether the body has another impact in about the same instant."""


class Entry(Record):
    """A place in the heap. It repeats the event's time, so that ordering seldom leaves this small table."""

    time: float
    row: int


class Size(Record):
    length: int


class Queue(Bundle):
    size: Size
    events: Table[Event]
    heap: Table[Entry]
    """From place 1 on."""
    places: Table[Index]
    """Each row's place in the heap; 0 if it is not queued."""


def grown_queue(old: Queue, rows: int) -> Queue:
    return replace(
        old, events=grown(old.events, rows), heap=grown(old.heap, rows + 1), places=grown(old.places, rows)
    )


@helper
def comes_before(a: Event, b: Event) -> bool:
    """The order of events. Ties go by entity ids, so that slots, cells and frames have no say."""
    if a.time != b.time:
        return a.time < b.time
    if a.kind != b.kind:
        return a.kind < b.kind
    if a.first_id != b.first_id:
        return a.first_id < b.first_id
    if a.second_id != b.second_id:
        return a.second_id < b.second_id
    return a.part < b.part


@inlined
def end_of_instant(time: float) -> float:
    """What comes later than this is surely not simultaneous with a time."""
    return time + 4.0 * INSTANT + GAP_ROUNDING * time


@helper
def requeue(queue: Queue, row: int) -> None:
    """Put a row where its event belongs, or take it out if it has none."""
    event, place = queue.events[row], queue.places[row]
    if event.kind != NO_EVENT:
        if place:
            _sink(queue, row, event.time, _rise(queue, row, event.time, place))
        else:
            enqueue(queue, row)
    elif place:
        _take_out(queue, row, place)


@inlined
def enqueue(queue: Queue, row: int) -> None:
    queue.size.length += 1
    time = queue.events[row].time
    _enter(queue, row, time, _rise(queue, row, time, queue.size.length))


@inlined
def drop_first(queue: Queue) -> None:
    _take_out(queue, queue.heap[1].row, 1)


@inlined
def _take_out(queue: Queue, row: int, place: int) -> None:
    last, queue.places[row] = queue.heap[queue.size.length], 0
    queue.size.length -= 1
    if last.row != row:
        _sink(queue, last.row, last.time, _rise(queue, last.row, last.time, place))


@inlined
def runner_up(queue: Queue) -> Entry:
    """That whose event comes after the first; that itself if there is no other."""
    return queue.heap[_first_child(queue, 1) if queue.size.length > 1 else 1]


@inlined
def _is_earlier(queue: Queue, row: int, time: float, entry: Entry) -> bool:
    if time != entry.time:
        return time < entry.time
    return comes_before(queue.events[row], queue.events[entry.row])


@inlined
def _first_child(queue: Queue, place: int) -> int:
    """Of a place that has any. Without ties it is found without a branch."""
    heap, child = queue.heap, 4 * place - 2
    if child + 3 <= queue.size.length:
        a, b, c, d = heap[child].time, heap[child + 1].time, heap[child + 2].time, heap[child + 3].time
        if (a != b) & (c != d) & (min(a, b) != min(c, d)):
            left, right = child + (b < a), child + 2 + (d < c)
            return right if min(c, d) < min(a, b) else left
    return _first_in_order(queue, child)


@helper
def _first_in_order(queue: Queue, start: int) -> int:
    heap, first = queue.heap, start
    for rival in range(start + 1, min(start + 3, queue.size.length) + 1):
        first = rival if _is_earlier(queue, heap[rival].row, heap[rival].time, heap[first]) else first
    return first


@inlined
def _rise(queue: Queue, row: int, time: float, place: int) -> int:
    """Move a hole up until an event may go into it, and return its place."""
    while place > 1 and _is_earlier(queue, row, time, queue.heap[place + 2 >> 2]):
        parent = queue.heap[place + 2 >> 2]
        _enter(queue, parent.row, parent.time, place)
        place = place + 2 >> 2
    return place


@helper
def _sink(queue: Queue, row: int, time: float, place: int) -> None:
    """Move a hole down until an event belongs there, and put it in."""
    while 4 * place - 2 <= queue.size.length:
        if _CACHED < 16 * place + 2 <= queue.size.length:  # The grandchildren start at 16 * place - 10.
            prefetch(queue.heap[16 * place - 10], 1)
            prefetch(queue.heap[16 * place - 6], 1)
            prefetch(queue.heap[16 * place - 2], 1)
            prefetch(queue.heap[16 * place + 2], 1)
        child = _first_child(queue, place)
        if _is_earlier(queue, row, time, queue.heap[child]):
            break
        _enter(queue, queue.heap[child].row, queue.heap[child].time, place)
        place = child
    _enter(queue, row, time, place)


@inlined
def _enter(queue: Queue, row: int, time: float, place: int) -> None:
    queue.heap[place].row, queue.heap[place].time, queue.places[row] = row, time, place
