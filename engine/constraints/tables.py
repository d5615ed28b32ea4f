"""The tables that the hand-over between a timeline and the solver adds."""

from typing import Any

from carom.engine.core.records import Index, Record, Table
from carom.engine.scene.ordering import Key
from carom.engine.solver.contacts import Twist
from carom.engine.solver.rows import Constraints
from carom.engine.timeline.tables import Timeline

# What a row is part of, and so where its force is kept, unless it is a JOINT's.
FIRST_POINT = 0
SECOND_POINT = 1
ROLLING = 2
FRICTION = 3
WALK = 4
DAMPER = 5
ROWS_PER_PAIR = 3  # Only a ball rolls, and that has one point.


class Ends(Record):
    """How the two points of the joint at hand lie and move."""

    a: Index
    b: Index
    """The members."""
    a_x: float
    a_y: float
    b_x: float
    b_y: float
    """From each body's centre."""
    x: float
    y: float
    vx: float
    vy: float
    """The point of a, as seen from that of b."""
    b_vx: float
    b_vy: float
    a_spin: float
    b_spin: float
    a_angle: float
    b_angle: float
    play: float
    is_driven: bool
    """Whether an end is kinematic."""


class Strike(Record):
    """One of the pairs that collide in an impact."""

    pair: Index
    first: Index
    last: Index
    """Its rows along the normal."""
    speed: float
    threshold: float
    restitution: float
    """0 if it does not part."""


class Task(Record):
    """What the island at hand is solved for."""

    h: float
    rate: float
    """The seconds for which its impulses act, and the inverse of that."""
    overdamping: float
    """If not 0, its links are damped for so many times their pull."""
    has_contacts: bool
    jointed: bool
    breakable: bool
    walks: bool
    """Whether it has a contact, a joint, one that can break, and a character."""
    is_satisfied: bool
    """Whether the last solve has met all rows. Else it has ended in a compromise."""
    displaced: bool
    """Whether some row's position needs correcting."""
    struck: bool
    """Whether it is that of the last impact."""
    is_dead: bool
    is_zone: bool
    zone_contacts: int
    """Whether that ends a collapse, whether the contacts round it take part, and how many would."""
    is_open: bool
    """Whether a member has a soft contact with a dynamic body outside."""
    strikes: int
    ends: Ends


class Survey(Record):
    """How far the choice of an island's members has got."""

    chosen: int
    laden: int
    sources: int
    """How many bodies are chosen, how many of those a burden has reached, and at how many one starts."""
    breadth: int
    """The sum of the squares of the layers' widths."""
    heaviest: float
    burden: float
    borne: float
    """The greatest mass, the sum of those that must be borne, and how much of that is."""
    least_layer: float
    """The mass that the last layer must have, for the sake of a thrust or a body that is forced."""
    is_overloaded: bool
    """Whether a contact is, among the chosen."""
    last_climb: Index
    last_top: Index
    """The body from which a run was last followed upwards, and where that ended."""


class Load(Record):
    """What a member has beside its SolverBody."""

    pose: Twist
    velocity: Twist
    """At the start of the tick, or before the impact."""
    is_pushed: bool
    """By a contact."""
    stiffness: float
    """That of its joints' pull against its turning which it is damped for, times the tick."""
    swung_moment: float
    """What it has beyond its own, since it cannot turn on a long arm without swinging."""
    added_moment: float
    added_momentum: float
    """Of the flywheel that stands for the damping of its spin."""
    cos: float
    sin: float
    centre_x: float
    centre_y: float
    """With a joint: how it is turned, and where its centre of mass is in its own axes."""
    play: float
    """By how much its joints may be out."""


class Arc(Record):
    """How a joint's row curves."""

    out_a: float
    out_b: float
    """From each body's centre to its point, along the row."""
    bend: float
    """The part of the target that aims along the chord, or for a DAMPER the swing that it leaves."""
    curvature: float
    stiffness: float
    """For a DAMPER: that across its rope, for each unit of its leaders' impulses and for all of those."""


class Turn(Record):
    """An angle of a jointed body. The cosine is 0 until one has been taken."""

    angle: float
    cos: float
    sin: float


class Choice(Record):
    """A body that the survey has chosen for an island."""

    slot: Index
    is_laden: bool
    is_source: bool
    """Whether a burden has reached it, and whether that starts here."""
    is_uneven: bool
    """False if all that it touches are soft contacts with bodies of its own mass."""


class Island(Constraints):
    task: Task
    loads: Table[Load]
    arcs: Table[Arc]
    """For each row that is a joint's."""
    turns: Table[Turn]
    """For each slot."""
    strikes: Table[Strike]
    survey: Survey
    chosen: Table[Choice]
    chosen_places: Table[Index]
    """For each slot: where it is in `chosen`, if it is."""
    laden: Table[Index]
    """The slots that a burden has reached, in that order."""


class Progress(Record):
    first_stamp: int
    """The clock's stamp as this tick began. A body that has `landed` since then flew in it."""
    prepared: int
    """How many of the stepped bodies this tick has handed to the solver."""
    touches: int
    jumps: int
    """How many pairs `stale` lists whose impulse has jumped."""
    is_review: bool
    """Whether in this tick heaps go back to a cheaper method, if that will do for them."""
    kept_rows: int
    """How many rows, at the end of the island's table, go on into the soft step."""
    hits: int
    hits_logged: int


class Simulation(Timeline):
    """A timeline with the solver's tables. Each system has a subclass, by which its policy is chosen."""

    progress: Progress
    hits: Table[Key]
    """From row 1: the pairs whose impacts the soft step takes in this tick, in order of time.

    Before those are found, it lists the `touches` that begin or end in the narrow phase.
    """
    # These hold nothing between two events.
    island: Island
    keys: Table[Key]
    stale: Table[Index]
    blow_speeds: Table[float]
    """For each slot, that of the hardest blow that has reached it."""

    def own_tables(self, slots: int, pairs: int) -> dict[str, Any]:
        """The tables that a subclass adds, grown to serve so many slots and pairs."""
        return {}
