"""The tables of the cell list: the balls in free flight that find each other without pairs."""

from dataclasses import replace

from carom.engine.core.lanes import QUAD
from carom.engine.core.records import Bundle, Index, Record, Table, grown
from carom.engine.timeline.queue import Queue, grown_queue

BATCH = 2 * QUAD
MOST_BATCHES = 128
_MEETINGS_PER_ROW = 4


class Candidate(Record):
    """A ball that could be a member, at the start of a window."""

    x: float
    y: float
    vx: float
    vy: float
    radius: float
    pull: float
    """A bound on its acceleration."""
    version: int
    slot: Index
    cell: Index
    """NONE if it is left out."""


class Member(Record):
    home_x: float
    home_y: float
    """The point by which it was sorted into its cell."""
    version: int
    """That of the path for which its course is. It also rises as the ball leaves."""
    slot: Index
    is_sheltered: bool
    """Its fat bounds hold all that it can reach in this window."""


class Courses(Bundle):
    """For each member, a straight line that it stays near until the window ends. Quad read four at once."""

    x: Table[float]
    y: Table[float]
    """Where that line is at the window's start."""
    vx: Table[float]
    vy: Table[float]
    reach: Table[float]
    """The ball's radius, and how far it may stray from the line."""


Course = tuple[float, float, float, float, float]
"""One row of those."""


class Batch(Record):
    """BATCH members in a row, which one other has looked at. Those from `stop` on do not count."""

    member: Index
    first: Index
    stop: Index
    close: Index
    """A bit for each that comes close."""


class Window(Record):
    """The time for which the cell list has been sorted into cells, and how."""

    start: float
    end: float
    """Without a cell list: the time before which none is formed."""
    count: int
    impacts: int
    suspects: int
    """How many rows of the queue have been given to impacts, and how many more await their times."""
    batches: int
    layers: int
    radius: float
    """The layers of its members, and about their size."""
    cell: float
    scale: float
    """The side of a cell, and one over that."""
    crowding: float
    """How many shared a ball's cell, on average, at the last sorting."""
    roam: float
    """No member reaches further from its home than this, along either axis."""
    is_among_others: bool
    """Whether many bodies are no members. Their searches would have to go through all wide bounds."""
    stride: int
    mask: int
    """Column i of row j has the bucket `i + j * stride & mask`."""


class CellList(Bundle):
    window: Window
    members: Table[Member]
    courses: Courses
    """Both in the order of their cells. Row 0 is spare."""
    starts: Table[Index]
    """The first member of each bucket."""
    places: Table[Index]
    """The member of each slot of the timeline, or 0."""
    impacts: Queue
    """An event's `own` and `collider` are its two members."""
    # Scratch space.
    candidates: Table[Candidate]
    batches: Table[Batch]


def grown_cell_list(cells: CellList, slots: int) -> CellList:
    columns = {name: grown(column, slots + 1 + BATCH) for name, column in cells.courses.by_name().items()}
    return replace(
        cells,
        members=grown(cells.members, slots + 1),
        courses=Courses(**columns),
        starts=grown(cells.starts, 6 * slots + 2),
        places=grown(cells.places, slots),
        impacts=grown_queue(cells.impacts, _MEETINGS_PER_ROW * slots),
        candidates=grown(cells.candidates, slots, used=0),
        batches=grown(cells.batches, MOST_BATCHES),
    )
