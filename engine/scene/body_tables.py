"""The rows that describe how one body moves, and the modes that it can be in."""

from carom.engine.core.records import Index, Record, Small
from carom.engine.motion.caps import Caps
from carom.engine.motion.forces import Forces
from carom.engine.motion.path import Path
from carom.engine.scene.place_tables import Medium
from carom.engine.solver.contacts import Twist

# The modes of a body: what kind of path it is on.
STATIC = 0  # None: a static entity, or an empty slot.
KINEMATIC = 1  # The steady motion of a kinematic body. All modes after this are those of dynamic bodies.
FLYING = 2  # An arc, or one step of flight that has no closed form.
SLIDING = 3  # Sliding, rolling or lying on one face, in closed form.
STEPPED = 4  # A straight segment, until a solver plans the next.
ASLEEP = 5  # Still, for as long as nothing disturbs its island.
COUPLED = 6  # One step of an island that is integrated as a whole, and holds only as a whole.

# What a path ends in. Rounding would miss these states, so they are set.
OPEN = 0  # The path has no event at its end.
CARRIES_ON = 1
STOPS = 2
STARTS_ROLLING = 3  # Slipping turns to rolling.
STOPS_TURNING = 4
STOPS_ROLLING = 5


class BodyState(Record, whole_lines=True):
    """How the entity in a slot moves. A static one has no inverse mass, and its path stays at the origin."""

    # What every frame reads comes first, then what an impact and a tick read, to fill few cache lines.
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
    passed: float
    """When it last entered or left something solid, or a blow has crossed it. Searches start there."""
    layers: int
    """Those that its pairs were made for: see Body."""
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
    casts: bool
    """A ball that was alone in its bounds: of the static colliders, only those on its path are paired."""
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
    is_forced: bool
    """That is because it has been put into something, or is being crushed."""
    was_seeded: bool
    """It had one in the last. It stays a tick longer, so that the soft step starts from forces that last."""
    swept: bool
    """Its segment must be searched for impacts with what the soft step holds it on."""
    sleepy: bool
    in_heap: bool
    """It began this tick with a contact of the soft step to another dynamic body."""
    is_anchored: bool
    """Joints tie it to something fixed."""
    is_substepped: bool
    """The rows of its island go on into the soft step."""
    paced: bool
    """What a system keeps of its own for this slot is this body's."""
    lost_support: bool
    """In a prediction: something that it leans on is left out."""
    level: Small
    """That of its substeps in the soft step."""
    strain: Small
    """For how many ticks in a row the direct solve has strained to carry a burden through it."""
    stays_soft: bool
    """Its heap flows or is deep, so until the next review it is no hub, and is not overloaded."""
    calm_reviews: Small
    """At how many reviews in a row its refined heap has been simple and calm."""
    first_link: Index
    """The first of its pairs; see Edge."""
    first_joint: Index
    """The first of its joints, likewise."""
    has_collapsed: bool
    """Its impacts seem endless, so the next is solved together with the contacts round it."""
    collapses: Small
    """How many such it has had in this tick."""
    gives_way: bool
    """They have not sufficed, so its contacts with others of the kind are left to the next tick."""
    is_crushed: bool
    """It cannot get away at all. So those with kinematic bodies are left too, and at a wall it stops."""
    lag_x: float
    lag_y: float
    """The acceleration that a straight segment stands in for. Its velocity is that of mid-tick."""
    sunk: float
    """How deep the rigid solver has it in static colliders. No impact happens short of that."""
    inverse_mass: float
    inverse_moment: float
    extent: float
    """How far its colliders reach from its centre."""
    placed: float
    """When a write last put it in a new place. For a static entity that is the start of its path."""
    stamp: int
    solver_index: Index
    """Its place in the island that was gathered at `stamp`."""
    plain_ticks: Index
    """For how many ticks a closed-form path would have served. Negative while it lingers after a heap."""
    lift_x: float
    lift_y: float
    """As in Body. Static colliders are measured from the lifted centre."""
    collapse_since: float
    collapse: float
    """The shares of energy that its impacts have taken since `collapse_since`, all on one spot."""
    collapse_x: float
    collapse_y: float
    last_partner: int
    """The key of what it last met."""
    before_vx: float
    before_vy: float
    before_spin: float
    """Its velocity before its last impact."""
    finish: Index
    first_collider: Index
    forces: Forces
    caps: Caps
    sensed: float
    """As `passed`, for anything at all."""
    medium: Medium
    friction: float
    rolling: float
    """Those that its contacts were made with. The friction is negative if it has none."""
    landed: int
    """The stamp at which the solver last took it out of its flight."""
    place: Index
    """Its place in Scene.moving."""
    reach: float
    """How far ahead its last bounds reached."""
    floor: int
    """The key of what it last lay down on."""
    reviewed_x: float
    reviewed_y: float
    """Where it was at the last review of its level."""
    sleep_since: float
    sleep_x: float
    sleep_y: float
    sleep_angle: float
    """The sleep timer: since when it has stayed near this pose."""
    form: int
    given_radius: float
    outline: Index
    """What its pairs and colliders were made for, likewise."""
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


class Account(Record):
    """The normal impulses that an entity has taken in a step, but for those that its pairs still have."""

    id: int
    step: int
    total: float
    error: float
    """That of the total's rounding, so that the order of the entries has no say."""


class Resident(Record):
    """A body's last segment as the solver has it, and what the next needs."""

    before: Twist
    pull: Twist
    free: Twist
    """Its velocity before the tick, its acceleration, and the velocity that this alone would give it."""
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


class Disc(Record):
    """All that a body of the solver comes near until the tick's end.

    The radius is 0 for any other, for a character, and for a body of several colliders.
    """

    x: float
    y: float
    radius: float
    renewed: int
    """The stamp at which the body last got fat bounds."""
