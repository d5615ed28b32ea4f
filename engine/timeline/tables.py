"""The tables that the queue of events adds to a scene."""

from carom.engine.core.records import Record
from carom.engine.motion.advancement import Advancement
from carom.engine.motion.ball_search import BallSearch
from carom.engine.scene.tables import Scene
from carom.engine.timeline.cell_list import CellList
from carom.engine.timeline.queue import Event, Queue

# What a kernel returns.
DONE = 0
SPENT = 1  # It has done its share of work, and can be called again.
FULL = 2  # It needs more room in some table.
WATCHED = 3  # A handler waits for the last event.


class Agenda(Record):
    pair: int
    delay: float
    """The pair of the impact that `next_event` has handed out, or 0 for the end of a path; and its delay."""
    tied: bool
    """False if no other impact can be in its instant."""
    following: int
    """The body whose event came second in the queue."""
    # What is being tried.
    rival: Event
    ball_search: BallSearch
    advancement: Advancement


class Timeline(Scene):
    """A scene in which each moving body has its next event in one queue."""

    agenda: Agenda
    queue: Queue
    """Its rows are slots."""
    cells: CellList
