"""Takes the self-stress out of a loop of joints: impulses that cancel on every body.

Where rows are redundant, as in a cross-braced truss, the velocities leave that part open. It is carried from
tick to tick, and the least mismatch between the rows' targets adds to it without end. The least impulses that
give the same velocities are those of equally stiff joints that were put together without strain.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.solver.rows import BILATERAL, BOUNDED, JOINT, Constraints, Row
from carom.engine.solver.tolerances import MOST_PENALTY, PENALTY


@helper
def has_loop(island: Constraints) -> bool:
    """Find the linkages, and tell whether a joint or a loaded contact ties one of them to itself."""
    found, joint = False, NONE
    for i in range(island.extent.size):
        island.nodes[i].mark = i
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.role >= JOINT and row.owner != joint and _is_rigid(row):
            a, b, joint = _linkage_of(island, row.a), _linkage_of(island, row.b), row.owner
            island.nodes[max(a, b)].mark, found = min(a, b), found or a == b
    for i in range(island.extent.count if joint != NONE else 0):
        row = island.rows[i]
        found = found or (row.role < JOINT and row.impulse > 0.0 and _is_inner(island, row))
    return found


@helper
def unload_linkages(island: Constraints, mismatch: float) -> None:
    """Have their solved rows ask for the speeds that they have, from no impulse and with one stiffness.

    A slack one stays slack. So does one slip that has given all that it can, and is out by over a mismatch.
    """
    mass = 0.0
    for i in range(1, island.extent.size):
        mass += island.nodes[i].mass.x
    for i in range(island.extent.count):
        row = island.rows[i]
        if _is_inner(island, row):
            is_near = row.mass * (row.target - row.speed) ** 2 <= mismatch**2
            if row.bound == 0 or (is_near and (row.kind == BILATERAL or row.bound > 0)):
                row.target, row.impulse = row.speed, 0.0
            if row.of_a.x != 0.0 or row.of_a.y != 0.0:
                row.stiffness = min(PENALTY * mass, MOST_PENALTY * row.mass)


@inlined
def _is_rigid(row: Row) -> bool:
    return row.kind != BOUNDED and row.softness == 0.0


@inlined
def _is_inner(island: Constraints, row: Row) -> bool:
    """Whether a row is rigid, and between two members of one linkage."""
    return _is_rigid(row) and _linkage_of(island, row.a) == _linkage_of(island, row.b)


@inlined
def _linkage_of(island: Constraints, member: int) -> int:
    """The first of the members that joints tie to one. The ground is a member."""
    while island.nodes[member].mark != member:
        member = island.nodes[member].mark
    return member
