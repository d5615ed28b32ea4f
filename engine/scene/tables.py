"""The tables of a scene: plain arrays that can always be built again from the world's columns."""

from carom.engine.core.records import Bundle, Index, Record, Table
from carom.engine.ecs.body import Body
from carom.engine.ecs.log import EventRow, Watch
from carom.engine.ecs.state import Globals
from carom.engine.geometry.axes import SeparatingAxes
from carom.engine.geometry.convex import Collider
from carom.engine.geometry.grid import Grid, Proxy
from carom.engine.geometry.manifold import Manifold
from carom.engine.motion.caps import Caps
from carom.engine.motion.forces import Forces
from carom.engine.motion.path import Path
from carom.engine.scene.joint_tables import Joint, JointBreak, JointSpec, TwoLinks
from carom.engine.scene.place_tables import Environment, Medium
from carom.engine.solver.contacts import ContactSolver, Twist

# The modes of a body: what kind of path it is on.
STATIC = 0  # None: a static entity, or an empty slot.
KINEMATIC = 1  # The steady motion of a kinematic body. All modes after this are those of dynamic bodies.
FLYING = 2  # An arc, or one step of flight that has no closed form.
SLIDING = 3  # Sliding, rolling or lying on one face, in closed form.
STEPPED = 4  # A straight segment, until a solver plans the next.
ASLEEP = 5  # Still, for as long as nothing disturbs its island.
COUPLED = 6  # One step of an island that is integrated as a whole, and holds only as a whole.

# How a stepped body spends the rest of a tick in which its impacts would not end.
FREE = 0  # They do end.
JAMMED = 1  # It stays where it is.
CARRIED = 2  # It goes along with the kinematic body that pushes it.
CRUSHED = 3  # It stays where it is, whatever runs into it.


# What a path ends in. Rounding would miss these states, so they are set.
OPEN = 0  # The path has no event at its end.
CARRIES_ON = 1
STOPS = 2
STARTS_ROLLING = 3  # Slipping turns to rolling.
STOPS_TURNING = 4
STOPS_ROLLING = 5


class BodyState(Record, whole_lines=True):
    """How the entity in a slot moves. A static one has no inverse mass, and its path stays at the origin."""

    # What every frame reads comes first, then what a tick reads, so that each fills few cache lines.
    path: Path
    correction_x: float
    correction_y: float
    correction_spin: float
    """The part of a segment's speed that parts overlapping bodies, and is not velocity."""
    version: int
    mode: Index
    noncircular: bool
    """It is dynamic, and collides by colliders: a box, a capsule, a polygon, or any character or compound."""
    walks: bool
    soft: bool
    """Its contacts are springs, and not the rigid solver's."""
    pending: bool
    """It is in Scene.pending: its event has yet to be found."""
    id: int
    radius: float
    """That of a ball; else 0."""
    size: float
    """The length that a dynamic body's tolerances are shares of: a radius, or half a thickness."""
    meets_own_layers: bool
    """It is a solid ball that meets others on its own layers."""
    unplanned: bool
    """It is in Scene.unplanned."""
    listed: bool
    """It is in Scene.stepped."""
    has_bounds: bool
    """Its fat bounds and its pairs are up to date."""
    has_disc: bool
    """Some of its neighbours may have no pair with it: see Disc."""
    struck: bool
    """An impact or a write has changed its velocity since the last tick."""
    supported: bool
    """A lasting contact pushes it."""
    has_crossed: bool
    """It may be on its way through something solid."""
    exact: bool
    seeded: bool
    """It has a contact in this tick that needs the direct solve."""
    was_seeded: bool
    """It had one in the last. It stays a tick longer, so that the soft step starts from forces that last."""
    swept: bool
    """Its segment must be searched for impacts with what the soft step holds it on."""
    sleepy: bool
    in_heap: bool
    """It began this tick with a contact of the soft step to another dynamic body."""
    paced: bool
    """What a system keeps of its own for this slot is this body's."""
    lost_support: bool
    """In a prediction: something that it leans on is left out."""
    first_link: Index
    """The first of its pairs; see Pair.next."""
    first_joint: Index
    """The first of its joints, likewise."""
    jam: Index
    plain_ticks: Index
    """For how many ticks a closed-form path would have served."""
    lag_x: float
    lag_y: float
    """The acceleration that a straight segment stands in for. Its velocity is that of mid-tick."""
    placed: float
    """When a write last put it in a new place. For a static entity that is the start of its path."""
    sunk: float
    """How deep the rigid solver has it in static colliders. No impact happens short of that."""
    collapse_since: float
    inverse_mass: float
    inverse_moment: float
    extent: float
    """How far its colliders reach from its centre."""
    stamp: int
    collapse: float
    """The shares of energy that its impacts have taken since `collapse_since`, all on one spot."""
    lift_x: float
    lift_y: float
    """As in Body. Static colliders are measured from the lifted centre."""
    finish: Index
    solver_index: Index
    """Its place in the island that was gathered at `stamp`."""
    forces: Forces
    caps: Caps
    passed: float
    sensed: float
    """When it last entered or left something solid, and anything at all. Searches start no earlier."""
    friction: float
    rolling: float
    """Those that its contacts were made with. The friction is negative if it has none."""
    landed: int
    """The stamp of the tick that last took it out of its flight."""
    place: Index
    """Its place in Scene.moving."""
    reach: float
    """How far ahead its last bounds reached."""
    collapse_x: float
    collapse_y: float
    last_partner: int
    floor: int
    """Keys of what it last met, and of what it last lay down on."""
    before_vx: float
    before_vy: float
    before_spin: float
    """Its velocity before its last impact."""
    carried_x: float
    carried_y: float
    carrier: Index
    """While CARRIED, the kinematic slot that it keeps its place on, or NONE."""
    sleep_since: float
    sleep_x: float
    sleep_y: float
    sleep_angle: float
    """The sleep timer: since when it has stayed near this pose."""
    form: int
    layers: int
    given_radius: float
    outline: Index
    """What its pairs and colliders were made for: see Body."""
    first_collider: Index
    joint: Index
    """For the entity of a joint: that joint."""
    origin: Index
    """In a prediction, its slot in the real scene."""
    next_woken: Index
    """While its island is being woken: the next body to visit."""
    restitution: float
    stiffness: float
    damping: float
    surface_speed: float
    """Those that its contacts were made with, likewise."""
    kick_x: float
    kick_y: float
    spin_kick: float
    """Under dry drag: by how much its contacts and joints changed its motion in the last tick."""
    medium: Medium


class Compound(Record):
    """What a non-circular body has beyond its BodyState, whose path is that of the centre of mass."""

    centre_x: float
    centre_y: float
    """From the origin, in its own axes."""
    gyration: float
    """The moment of the uniform shape, for each unit of mass."""
    bounds_angle: float
    bounds_turn: float
    """The angle for which its fat bounds were made, and how far from it they hold."""
    # For a character:
    ground: int
    """The id of what it stands on, or 0."""
    nx: float
    ny: float
    vx: float
    vy: float
    """The normal and the velocity of the ground that it last stood on."""
    drive: float
    """The force with which it walks."""
    met: float
    """The end of the tick in which it last walked on to new ground. A second time is an impact."""


class Pair(Record):
    """A ball or a collider of `a`, and one of `b`, whose fat bounds overlap.

    A ball is `a` unless both are. Of two balls or two compounds, the one with the lower id is.
    """

    index: Index
    a: Index
    b: Index
    own: Index
    collider: Index
    """The collider of a and that of b: POINT for a ball."""
    next: TwoLinks
    """The next link in the list of a, and in that of b. A link is 2 * pair + side; 0 ends a list."""
    previous: TwoLinks
    held: bool
    """A solver or a slide keeps the two apart, so they need no impacts."""
    touching: bool
    """Their last impact had no rebound, and they have not parted."""
    reported: bool
    """The world has heard that they touch, and has yet to hear that they part. No motion depends on this."""
    sensor: bool
    inside: bool
    """They overlap without pushing: one is a sensor, or the ball is on its way through."""
    displaced: bool
    """They were put into each other, and are being parted without gaining speed."""
    nearby: Index
    """Its row of Scene.nearby, or 0."""
    stands: Index
    """Bit 0 is set if a is a character that stands on b here, and bit 1 the other way round."""
    stamp: int
    feature: Index
    """What the normal belongs to: THEIR_FACE, OUR_FACE or CORNERS."""
    room: float
    """For a ball on a face: the way to its nearer end."""
    gap: float
    nx: float
    ny: float
    """From b to a. These, the three above and the three below are as of the last `update_manifold`."""
    vx: float
    vy: float
    """The velocity of b where they touch, apart from a ball's spin."""
    frame_acceleration: float
    """What the turning of a kinematic b adds to the gap's acceleration."""
    force: float
    friction_force: float
    rolling_torque: float
    """While the soft step holds the pair, its forces are there, and these are as of the last manifold."""
    distance: float
    """The two are at least this far apart."""
    hit_time: float
    hit_speed: float
    hit_impulse: float
    """Of an impact that the soft step takes in this tick. The speed is 0 if there is none to log."""
    origin: Index
    """In a prediction, its index in the real scene."""
    blow: Index
    """Its row of Scene.blows, or 0."""
    last_load: float
    """In the direct solve: its normal force in the tick before."""
    load: float
    load_since: float
    load_until: float
    """Outside the soft step: its normal force, since when that is not booked, and the end of its tick."""
    # Only if a is a non-circular body:
    touch: Manifold
    middle: float
    """Where along the tangent they touch: at the deeper point, or midway if both are near."""
    second_force: float
    """The part of the force that is at the second point."""


class Blow(Record):
    """A dead impact of a pair that already touches. It may take some ticks, and is logged when it is over."""

    pair: int
    speed: float
    impulse: float
    base: float
    """The force that the pair bore before."""
    along: float
    """As a Pair's `middle`."""


class Account(Record):
    """The normal impulses that an entity has taken in a step, but for those that its pairs still have."""

    id: int
    step: int
    total: float
    error: float
    """That of the total's rounding, so that the order of the entries has no say."""


class Nearby(Record):
    """A pair of a solver's body that the soft step does not hold, and how it stood when it was measured.

    Until the two have used up their distance along that normal, nothing more need be known of it.
    """

    a: Index
    b: Index
    """As the solver numbers them."""
    pair: Index
    foreign: bool
    """Whether either moves, and is not the solver's."""
    distance: float
    """Less the way from b to a along the normal. Minus infinity if the next tick is to measure it anyway."""
    reach: float
    """The distance at which it could become a contact."""
    nx: float
    ny: float
    angle_a: float
    angle_b: float
    extent_a: float
    extent_b: float


class Resident(Record):
    """A body's last segment as the solver has it, and what the next needs."""

    before: Twist
    """Its velocity before the tick."""
    pull: Twist
    start: Twist
    after: Twist
    correction: Twist
    reach: float
    most_spin: float
    most_turn: float
    """In a tick. Beyond these two it needs a closer look."""
    most_speed: float
    low: Twist
    high: Twist
    """Between these poses its fat bounds hold."""
    drag: Twist
    padding: Twist


class Disc(Record):
    """All that a body of the solver comes near until the tick's end.

    The radius is 0 for any other, for a character, and for a body of several colliders.
    """

    x: float
    y: float
    radius: float
    renewed: int
    """The stamp at which the body last got fat bounds."""


class Neighbour(Record):
    """What would be a pair, if its bodies' discs met."""

    a: Index
    b: Index
    renewed: int
    """The later of those of its discs. It has lapsed once that is no longer so."""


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
    events_wanted: int
    """The pairs and joints in all, and the free rows of the log, that a kernel needed when it gave up."""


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
    """These six have a row for each slot."""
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
    neighbours: Table[Neighbour]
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
    ball_marks: Table[int]
    collider_marks: Table[int]
