"""The soft step's tables: contacts in blocks of eight, coloured so that no two of a colour share a body."""

from typing import Annotated

import numpy as np

from carom.engine.core.kernel import inlined
from carom.engine.core.lanes import Indices, Lanes
from carom.engine.core.records import Bundle, Index, Record, Table, lines_of

# A body has a bit for each colour that it is in. Contacts with something that cannot give way have the
# last colours, so that they have the last word.
FIRST_FIXED_COLOUR = 48
COLOURS = 62
MOVABLE_COLOURS = (1 << FIRST_FIXED_COLOUR) - 1

# Each level has four times the substeps of the one below. Bodies in contact are on one level.
LEVELS = 4

# A shelf's number is `SHELVES_PER_COLOUR * colour + 2 * level + two_points`.
SHELVES_PER_COLOUR = 2 * LEVELS
FIRST_FIXED_SHELF = SHELVES_PER_COLOUR * FIRST_FIXED_COLOUR

STILL = 0
"""The body that stands for everything static, and fills unused lanes."""


class Twist(Record):
    """A pose, a velocity, or a change of either."""

    x: float
    y: float
    angle: float
    padding: float


class Block(Record):
    """Eight contacts. A point's separation is `offset + n . (xa - xb) + arm_a angle_a - arm_b angle_b`.

    The normal n leads from b to a. With one point, a is a ball, which has no arm about the normal.
    """

    # Each field is a cache line. A large heap's do not stay in the cache, so a pass reads as few as it can.
    owner: Indices
    # The manifold is turned once the bodies have strayed from these poses by the margin.
    dx: Lanes
    dy: Lanes
    angle_a: Lanes
    angle_b: Lanes
    extent_a: Lanes
    extent_b: Lanes
    margin: Lanes
    parting: Lanes
    """It is measured again if they are further apart than this, or bear a load while it is infinite."""
    range: Lanes
    farthest: Lanes
    """And in place of a turn, once turns have used up its range, or its gap or its depth is this large."""
    hit_speed: Lanes
    """Of the first impact in this tick, until its owner has heard of it."""
    restitution: Lanes
    threshold: Lanes
    """A slower rebound is none, and a slower approach is no impact."""
    a: Indices
    b: Indices
    nx: Lanes
    ny: Lanes
    offset: Lanes
    arm_b: Lanes
    impulse: Lanes
    mass: Lanes
    """The impulse that changes the point's speed by 1."""
    inverse_mass_a: Lanes
    inverse_mass_b: Lanes
    tick_impulse: Lanes
    last_impulse: Lanes
    earlier_impulse: Lanes
    """Along the normal: in this tick, in the last, and in all but this since its owner last cleared that."""
    separation: Lanes
    inverse_moment_a: Lanes
    inverse_moment_b: Lanes
    recovery: Lanes
    """The greatest speed at which it is pushed out of an overlap."""
    # Friction acts along (-ny, nx), on one line through both points.
    lever_a: Lanes
    lever_b: Lanes
    friction: Lanes
    friction_impulse: Lanes
    friction_mass: Lanes
    surface_speed: Lanes
    """What running surfaces add to the slip."""
    rolling: Lanes
    """The greatest torque against rolling, for each unit of load."""
    # To turn the manifold:
    side: Lanes
    """The normal is that of a face of a if this is -1, and of b if 1. If 0, it joins two round corners."""
    rounding_a: Lanes
    rounding_b: Lanes
    """From the line of friction to the centre of a body's corner, less the separation if it is on a face."""
    face_middle: Lanes
    face_reach: Lanes
    """A point's arm about the body with the face may differ from the first by the second."""
    # Only with two points:
    second_impulse: Lanes
    arm_a: Lanes
    second_arm_a: Lanes
    second_arm_b: Lanes
    second_offset: Lanes
    second_separation: Lanes
    second_mass: Lanes
    response: Lanes
    second_response: Lanes
    coupling: Lanes
    """The symmetric matrix that turns the two impulses into speeds."""
    inverse_determinant: Lanes
    second_face_middle: Lanes
    second_face_reach: Lanes
    # Seldom read:
    rolling_impulse: Lanes
    rolling_mass: Lanes
    hit_delay: Lanes
    hit_impulse: Lanes
    """Of that impact. The impulse is 0 if it is dead."""
    # Only on a level with more substeps:
    compression: Lanes
    """The overlap that its spring saw at the end of the last tick."""
    allowance: Lanes
    second_allowance: Lanes
    """That which is hidden from it in this one."""
    # Only with a spring, which acts at each point while its separation is below `give`:
    give: Lanes
    stiffness: Lanes
    damping: Lanes
    least_spring_impulse: Lanes
    spring_impulse: Lanes
    second_spring_impulse: Lanes


Lines = tuple[int, int]
"""The cache lines of a block that a pass reads, and the further ones that it does for two points."""


def _lines(first: str, second: str) -> Lines:
    return lines_of(Block, f"a b {first}"), lines_of(Block, second)


_NORMAL, _ARMS = "nx ny arm_b", "arm_a second_arm_a second_arm_b"
_PUSH = (
    f"{_NORMAL} separation impulse friction_impulse lever_a lever_b "
    "inverse_mass_a inverse_mass_b inverse_moment_a inverse_moment_b"
)
_SECOND_PUSH = f"{_ARMS} second_separation second_impulse"
_SOLVE = f"{_PUSH} mass friction friction_mass"
_SECOND_SOLVE = f"{_SECOND_PUSH} second_mass response second_response coupling inverse_determinant"

STALE_LINES = _lines(
    f"{_NORMAL} dx dy angle_b extent_b margin parting offset impulse",
    f"{_ARMS} angle_a extent_a second_offset second_impulse",
)
IMPACT_LINES = _lines(f"{_NORMAL} parting restitution threshold", _ARMS)
WARM_LINES = _lines(
    f"{_PUSH} offset tick_impulse last_impulse earlier_impulse", f"{_SECOND_PUSH} second_offset"
)
SOFT_LINES = _lines(_SOLVE, _SECOND_SOLVE)
RELAXED_LINES = _lines(f"{_SOLVE} offset tick_impulse", f"{_SECOND_SOLVE} second_offset")
JUMP_LINES = lines_of(Block, "restitution threshold last_impulse"), 0


class Shock(Record):
    """How a body stands while impacts are absorbed."""

    residue: float
    """Its contacts are stopped if they close in faster. Infinite until a shock reaches it."""
    is_struck: float
    """1 if it has had an impact of its own."""
    padding: Annotated[float, (np.float64, 2)]


class Shelf(Record):
    """The contacts of one colour, one level and one number of points. All blocks but the last are full."""

    last: Index
    count: Index


class Link(Record):
    """Where a block belongs."""

    shelf: Index
    previous: Index
    """The block before it on its shelf, or the next free one; 0 for none."""
    is_stirred: bool
    """Whether one of its bodies has been struck since it was last searched for impacts."""
    has_new_arms: bool
    """Whether its masses are out of date. Until they are renewed, no contact comes or goes."""


class OpenIsland(Record):
    """One of the direct solve, whose rows go on into the soft step."""

    rows: Index
    level: Index
    allowed_slip: float
    """The most that a last round may add to a body's speed."""


class Tally(Record):
    contacts: int
    blocks: int
    """How many are listed in `order`."""
    is_listed: bool
    """Whether those are the ones in use."""
    levels: int
    """A bit for each that they are on."""
    blocks_made: int
    free_block: int
    bodies: int
    """How many are listed in `active`."""
    islands: int
    substeps: int
    substep: float
    """The seconds for which the impulses are."""
    has_springs: int
    has_rolling: bool
    has_belts: bool
    """Whether any contact may have a spring, rolling resistance, or a surface that runs."""


class BatchSize(Record):
    level: int
    bodies: int
    blocks: int


class Batch(Bundle):
    """The bodies and the blocks of one level, which take their substeps together."""

    size: BatchSize
    bodies: Table[Index]
    blocks: Table[Index]


class ContactSolver(Bundle):
    tally: Tally
    shelves: Table[Shelf]
    blocks: Table[Block]
    """Block 0 stays blank. A contact's place is `WIDTH * block + lane`."""
    links: Table[Link]
    places: Table[Index]
    """The place of each owner's contact, or 0."""
    # For each body:
    colours: Table[int]
    owners: Table[Index]
    """At `COLOURS * body + colour`, that of its contact, for the colours that it has."""
    poses: Table[Twist]
    velocities: Table[Twist]
    kicks: Table[Twist]
    """The change of velocity that it would have without these contacts. The soft step uses it up."""
    loads: Table[float]
    """The sum of the normal forces on it in the last substep, for each unit of its mass."""
    # These hold nothing between two ticks.
    inverse_masses: Table[Twist]
    """Of the bodies that have rows."""
    shocks: Table[Shock]
    roots: Table[Index]
    """Another of the same set, or itself for a root."""
    active: Table[Index]
    """The bodies that a step moves."""
    order: Table[Index]
    """The blocks in use, by colour."""
    islands: Table[OpenIsland]
    """The rows of each lie before those of the one before it."""
    batch: Batch


@inlined
def substeps_at(level: int) -> int:
    """Into how many a level divides each substep."""
    return 1 << 2 * level
