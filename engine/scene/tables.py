"""The tables of a scene: plain arrays that can always be built again from the world's columns."""

from carom.engine.core.records import Bundle, Index, Record, Table
from carom.engine.ecs.body import Body
from carom.engine.ecs.log import EventRow, Watch
from carom.engine.ecs.state import Globals
from carom.engine.geometry.axes import SeparatingAxes
from carom.engine.geometry.convex import Collider
from carom.engine.geometry.grid import Grid, Proxy
from carom.engine.motion.path import Path
from carom.engine.scene.body_tables import (
    Account,
    BodyState,
    Compound,
    Disc,
    Resident,
)
from carom.engine.scene.joint_tables import Joint, JointBreak, JointSpec
from carom.engine.scene.pair_tables import Blow, Edge, Nearby, Neighbours, Pair
from carom.engine.scene.place_tables import Environment
from carom.engine.solver.contacts import ContactSolver


class Clock(Record):
    tick_start: float
    tick_end: float
    laid_at: float
    laid_span: float
    """The start and the length of the residents' segments."""
    period: float
    """The length of a tick, where a system chooses it anew for each frame."""
    step: int
    step_start: float
    """Which of the world's steps the accounts are for, and when it began."""
    published: float
    """The world time at which the columns were last written."""
    continuous: bool
    """Whether impacts are looked for along paths, and not just at their starts."""
    watched: bool
    """Whether a handler waits for an event that has just been logged."""
    rejoined: bool
    """Whether what joints tie together has changed since the last tick."""
    stamp: int
    """Rises with each pass that marks what it has visited."""
    work: int
    """Operations since Python last looked."""


class Counts(Record):
    """How much of each table is in use. A table with holes also has a count made, and a free list."""

    moving: int
    kinematic: int
    noncircular: int
    characters: int
    pending: int
    stepped: int
    unplanned: int
    flights_started: int
    """By balls, since the cell list was last sorted."""
    pairs: int
    pairs_made: int
    free_pair: int
    nearby: int
    blows: int
    credited: int
    neighbours: int
    neighbours_kept: int
    """When those that had lapsed were last dropped."""
    colliders: int
    colliders_made: int
    free_collider: int
    joints: int
    joints_made: int
    free_joint: int
    breaks: int
    """Those that the world has yet to hear of."""
    pairs_wanted: int
    joints_wanted: int
    rows_wanted: int
    """How many pairs, joints and rows of the direct solve a kernel needed in all when it gave up."""
    events_wanted: int
    """Likewise, the free rows of the log."""


class Scratch(Record):
    """What is being tried or measured. It means nothing between two events."""

    bounds: Proxy
    axes: SeparatingAxes
    neighbour: Collider
    spec: JointSpec


class Loans(Record):
    """How far the scene of a prediction has got. In a world's own it is all zeros."""

    borrows: bool
    freezes: bool
    """Whether the real world's other balls stand in the way."""
    borrowed_at: float
    stamp: int
    slots_made: int
    wanted: int
    traced_slot: int
    traced: int
    traced_version: int
    """Whose paths are kept, how many so far, and the version of the last."""


class Loan(Record):
    """Where a real slot or collider was copied to in the prediction with this stamp; NONE if left out."""

    stamp: int
    copy: int


class Lender(Bundle):
    """What a prediction's scene reads of the real one. In that, these tables are empty."""

    bodies: Table[Body]
    states: Table[BodyState]
    ball_grid: Grid
    colliders: Table[Collider]
    collider_grid: Grid
    found: Table[Index]
    slot_loans: Table[Loan]
    collider_loans: Table[Loan]


class Scene(Bundle):
    # The world's own tables.
    world: Globals
    bodies: Table[Body]
    log: Table[EventRow]
    watches: Table[Watch]

    clock: Clock
    counts: Counts
    states: Table[BodyState]
    compounds: Table[Compound]
    discs: Table[Disc]
    residents: Table[Resident]
    accounts: Table[Account]
    residence: Table[Index]
    on_parabola: Table[bool]
    """Whether it is a ball in free flight, without drag or a cap of its own, that turns steadily.

    It may be False for such a ball. These seven have a row for each slot.
    """
    blank: BodyState
    blank_compound: Compound
    colliders: Table[Collider]
    joints: Table[Joint]
    """Row 0 stays blank."""
    breaks: Table[JointBreak]
    ball_grid: Grid
    collider_grid: Grid
    pairs: Table[Pair]
    blows: Table[Blow]
    nearby: Table[Nearby]
    """Row 0 of these three is spare."""
    edges: Table[Edge]
    neighbours: Neighbours
    solver: ContactSolver
    """Its owners are pairs, and its bodies are as `solver_body` numbers them."""
    environment: Environment

    # Lists of slots.
    credited: Table[Index]
    """Those whose accounts are of this step."""
    moving: Table[Index]
    pending: Table[Index]
    """Those whose paths have changed."""
    stepped: Table[Index]
    """The rigid solver's bodies."""
    unplanned: Table[Index]
    """Soft bodies that wait for their next step."""

    loans: Loans
    lender: Lender
    trace: Table[Path]
    """The paths that the subject of a prediction has been on."""

    # These hold nothing between two events.
    scratch: Scratch
    found: Table[Index]
    adjoining: Table[Index]
    """The colliders at one point, while `found` is in use."""
    slot_marks: Table[int]
    collider_marks: Table[int]
    pair_marks: Table[int]
