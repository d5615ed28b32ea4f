"""The one event queue: a binary heap that holds each body once, by its next event."""

from carom.engine.jit.helper import helper
from carom.engine.timeline.tables import NO_EVENT, Event, Timeline


@helper
def comes_before(a: Event, b: Event) -> bool:
    """The order of events. Ties go by entity ids, so that rows, cells and frames have no say."""
    if a.time != b.time:
        return a.time < b.time
    if a.kind != b.kind:
        return a.kind < b.kind
    if a.first_id != b.first_id:
        return a.first_id < b.first_id
    if a.second_id != b.second_id:
        return a.second_id < b.second_id
    return a.part < b.part


@helper
def requeue(line: Timeline, row: int) -> None:
    """Put a body where its event belongs, or take it out if it has none."""
    event, clock = line.movers[row].event, line.clock
    place = event.place
    if event.kind != NO_EVENT:
        if place == 0:
            clock.queue_length += 1
            place = clock.queue_length
        _sift(line, row, place)
    elif place:
        event.place = 0
        last = line.queue[clock.queue_length]
        clock.queue_length -= 1
        if last != row:
            _sift(line, last, place)


@helper
def _sift(line: Timeline, row: int, place: int) -> None:
    queue, movers, length = line.queue, line.movers, line.clock.queue_length
    event = movers[row].event
    while True:
        step = place // 2
        if step == 0 or not comes_before(event, movers[queue[step]].event):
            step = 2 * place
            if step < length and comes_before(movers[queue[step + 1]].event, movers[queue[step]].event):
                step += 1
            if step > length or not comes_before(movers[queue[step]].event, event):
                break
        queue[place] = queue[step]
        movers[queue[place]].event.place = place
        place = step
    queue[place] = row
    event.place = place
