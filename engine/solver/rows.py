"""The tables of the direct solve: one island's bodies, and a row for each way in which two are held."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import Quad, load, quad_of, store, sum_of_three
from carom.engine.core.records import Bundle, Index, Record, Small, Table
from carom.engine.solver.contacts import Twist

GROUND = 0
"""The member that stands for everything static or kinematic."""

Triple = tuple[float, float, float]

# What a row does to its speed.
UNILATERAL = 0  # Keeps it from falling below the target: a contact, a rope or a limit.
BILATERAL = 1  # Holds it at the target, and its position too.
BOUNDED = 2  # Draws it towards the target with a bounded force: friction, a motor or a spring.

JOINT = 6
"""The roles of a joint's rows count on from this."""


class SolverBody(Record, whole_lines=True):
    vx: float
    vy: float
    spin: float
    padding: float
    saved: Twist
    response: Twist
    """To a unit impulse along the row that is being factorised."""
    inverse_mass: float
    inverse_moment: float
    owner: Index
    first: Index
    """The first equation that it has a part in."""


class Jacobian(Record):
    """What a row's speed gains from one member's velocity and spin."""

    x: float
    y: float
    angle: float


class Row(Record):
    """Its speed is `of_a . va - of_b . vb`."""

    a: Index
    b: Index
    leader: Index
    last_leader: Index
    """For friction: the rows of the contact's normal."""
    of_a: Jacobian
    of_b: Jacobian
    """Each is loaded as four floats, of which the last has no say."""
    mass: float
    """The impulse that changes that speed by 1, if the row is rigid."""
    target: float
    impulse: float
    least: float
    most: float
    """The bounds of the impulse."""
    friction: float
    """If not 0, the bounds are this times the leaders' impulses."""
    softness: float
    """For a spring: by how much the speed gives way to each unit of impulse."""
    correction: float
    """The speed that mends its position, and that the bodies do not keep."""
    priority: float
    """How much it counts where rows contradict each other."""
    owner: Index
    role: Small
    """Whose it is, and which of its rows."""
    kind: Small
    is_static: bool
    """Whether it is a contact with something static or a pulley, and so has the last word."""
    # While it is being solved:
    bound: Small
    """-1 or 1 while its impulse is at the least or the most; else 0."""
    speed: float
    change: float
    """That of its speed along Newton's step, or the impulse that the dual solve tries."""


class Side(Record):
    """One of a row's two bounds, in the interior point method."""

    slack: float
    price: float
    slack_step: float
    price_step: float


class Trial(Record):
    """A row in Newton's method."""

    entry: Index
    """Of its two members in the factor."""
    is_fixed: bool
    stiffness: float
    """Of its damper."""
    guess: float
    """Its impulse if no speed changes."""
    slope: float
    """What that loses as its speed rises."""
    slip: float
    """What friction gains as its leaders' impulses rise."""
    # In the interior point method:
    impulse: float
    step: float
    lower: Side
    upper: Side


class Matrix(Record):
    """The columns of 3 x 3 numbers."""

    x: Twist
    y: Twist
    angle: Twist


class Triangle(Record):
    """The numbers on one side of the diagonal of a unit triangular block."""

    y_x: float
    angle_x: float
    angle_y: float


class Node(Record):
    """A member in Newton's method, and its column of the island's matrix."""

    mass: Twist
    """0 for a coordinate that is locked."""
    change: Twist
    """Of its velocity so far."""
    step: Twist
    diagonal: Matrix
    inverse_pivots: Twist
    lower: Triangle
    upper: Triangle
    """D, L and the transpose of U of the diagonal block."""
    rank: Index
    """Its place in the order of elimination."""
    first: Index
    degree: Index
    """Where its `neighbours` start and how many there are; once it is eliminated, its `entries`."""
    room: Index
    mark: Index
    padding: Twist


class Entry(Record):
    """A block below the diagonal, in the row of a member; or the transpose of the one across from it."""

    block: Matrix
    member: int


class Equation(Record):
    """A row that is between its bounds, in the dual solve."""

    row: Index
    first: Index
    """The first column that is not zero."""
    start: Index
    """Where column 0 would lie in the factor."""
    inverse_pivot: float
    entry: float
    """In the row that is being factorised."""
    value: float
    impulse: float


class Extent(Record):
    size: int
    count: int
    """How many members, the ground included, and how many rows."""
    overlaps: int
    """How many pairs of members without joints lie deep in each other."""
    equations: int
    factorised: bool
    """Whether the factor is that of these equations."""
    drops_impulses: bool
    """Whether they are not kept for a later tick, so that no self-stress can build up."""
    is_laid_out: bool
    """Whether the order and the entries are those of these rows."""
    neighbours: int
    entries: int
    """How much of those tables is in use."""
    across: int
    """From an entry to the one across the diagonal: 0 while the matrix is symmetric."""
    scaled: Matrix
    mass: float
    scale: float
    """The greatest speed that a row lacks at first, as the root of an energy."""
    work: int
    has_searched: bool
    """Whether the last impulses were too far out for a few steps of the active set method."""


class Constraints(Bundle):
    """One island. A member's neighbours should be near it in order, as after a search breadth first."""

    extent: Extent
    members: Table[SolverBody]
    rows: Table[Row]
    # For Newton's method:
    trials: Table[Trial]
    nodes: Table[Node]
    linkages: Table[Index]
    """The roots of the sets of members that joints tie together. The ground is a member."""
    order: Table[Index]
    neighbours: Table[Index]
    entries: Table[Entry]
    # For the dual solve:
    equations: Table[Equation]
    factor: Table[float]


@inlined
def dot(a: Twist, b: Twist) -> float:
    return a.x * b.x + a.y * b.y + a.angle * b.angle


@inlined
def _speed_at(row: Row, a: Quad, b: Quad) -> float:
    return sum_of_three(load(row.of_a) * a - load(row.of_b) * b)


@inlined
def speed_along(row: Row, a: SolverBody, b: SolverBody) -> float:
    return _speed_at(row, load(a), load(b))


@inlined
def speed_between(row: Row, a: Twist, b: Twist) -> float:
    """As `speed_along`, for two velocities or changes of them."""
    return _speed_at(row, load(a), load(b))


@inlined
def only_turns(row: Row) -> bool:
    """Whether a row's impulse is a pure torque."""
    return row.of_a.x == 0.0 and row.of_a.y == 0.0 and row.of_b.x == 0.0 and row.of_b.y == 0.0


@inlined
def bound_friction(rows: Table[Row], row: Row, origin: int) -> None:
    """Bound a row of friction by the impulses of its leaders, which count from the row `origin`."""
    if row.friction > 0.0:
        pressure = rows[origin + row.leader].impulse
        if row.last_leader > row.leader:
            pressure += rows[origin + row.last_leader].impulse
        row.least, row.most = -row.friction * pressure, row.friction * pressure


@inlined
def apply(row: Row, a: SolverBody, b: SolverBody, impulse: float) -> None:
    store(a, load(a) + impulse * _inverse_masses(a) * load(row.of_a))
    store(b, load(b) - impulse * _inverse_masses(b) * load(row.of_b))


@inlined
def respond(row: Row, a: SolverBody, b: SolverBody) -> float:
    """As `apply` with a unit impulse, to the `response` of two members at rest. Returns the row's speed."""
    of_a, of_b = _inverse_masses(a) * load(row.of_a), -_inverse_masses(b) * load(row.of_b)
    speed = _speed_at(row, of_a, of_b)
    store(a.response, of_a)
    store(b.response, of_b)
    return speed


@inlined
def _inverse_masses(member: SolverBody) -> Quad:
    return quad_of(member.inverse_mass, member.inverse_mass, member.inverse_moment, 0.0)


@inlined
def coupling(island: Constraints, p: Row, q: Row) -> float:
    """The speed that a unit impulse along one row gives to another between the same two members."""
    a, b = island.members[p.a], island.members[p.b]
    linear = a.inverse_mass * (p.of_a.x * q.of_a.x + p.of_a.y * q.of_a.y) + b.inverse_mass * (
        p.of_b.x * q.of_b.x + p.of_b.y * q.of_b.y
    )
    return linear + (
        a.inverse_moment * p.of_a.angle * q.of_a.angle + b.inverse_moment * p.of_b.angle * q.of_b.angle
    )


@inlined
def bound_of(row: Row, impulse: float) -> int:
    return int(impulse >= row.most) * (impulse > row.least) - (impulse <= row.least)


@helper
def save_velocities(island: Constraints) -> None:
    for i in range(1, island.extent.size):
        store(island.members[i].saved, load(island.members[i]))


@helper
def restore_velocities(island: Constraints) -> None:
    for i in range(island.extent.size):
        store(island.members[i], load(island.members[i].saved))


@helper
def greatest_lack(island: Constraints) -> float:
    """The most by which the saved velocities missed a contact or a joint that has had to act."""
    lack = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.impulse != 0.0 and row.kind != BOUNDED and not only_turns(row):
            speed = speed_between(row, island.members[row.a].saved, island.members[row.b].saved)
            lack = max(lack, abs(row.target - speed))
    return lack
