"""Takes the self-stress out of a loop of joints: impulses that cancel on every body.

Where rows are redundant, as in a cross-braced truss, the velocities leave that part open. It is carried from
tick to tick, and the least mismatch between the rows' targets adds to it without end. The least impulses that
give the same velocities are those of equally stiff joints that were put together without strain.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.solver.rows import BOUNDED, JOINT, Constraints, Row, Trial, only_turns
from carom.engine.solver.tolerances import IDLE_FRICTION, MOST_PENALTY, PENALTY
from carom.engine.solver.union_find import root_of, unite


@helper
def has_loop(island: Constraints) -> bool:
    """Find the linkages, and tell whether a joint or a loaded contact ties one of them to itself."""
    found, joint = False, NONE
    for i in range(island.extent.size):
        island.linkages[i] = i
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.role >= JOINT and row.owner != joint and _is_rigid(row):
            found |= not unite(island.linkages, row.a, row.b)
            joint = row.owner
    for i in range(island.extent.count if joint != NONE else 0):
        row = island.rows[i]
        if row.role < JOINT and row.impulse > 0.0 and _is_rigid(row):
            found = found or _is_inner(island, row)
    return found


@helper
def unload_linkages(island: Constraints, mismatch: float) -> None:
    """Have the solved rows within them start again from no impulse, and all others keep theirs.

    So does a contact whose friction is in use, which needs its pressure.
    """
    rubbing = NONE
    for i in range(island.extent.count - 1, -1, -1):
        row = island.rows[i]
        if row.friction > 0.0 and abs(row.impulse) > IDLE_FRICTION * row.most:
            rubbing = row.owner
        is_free = row.friction > 0.0 or (_is_rigid(row) and (row.role >= JOINT or row.owner != rubbing))
        if is_free and _is_inner(island, row):
            _unload(row, island.trials[i], island.extent.mass, mismatch)
        else:
            island.trials[i].stiffness = 0.0


@inlined
def _unload(row: Row, trial: Trial, mass: float, mismatch: float) -> None:
    """It asks for the speed that it has. A slack one stays slack, and one that slips goes on slipping."""
    is_near = row.mass * (row.target - row.speed) ** 2 <= mismatch**2
    if row.bound == 0 or (is_near and row.impulse != 0.0 and row.friction == 0.0):
        row.target, row.impulse = row.speed, 0.0
    if not only_turns(row):
        trial.stiffness = min(PENALTY * mass, MOST_PENALTY * row.mass)


@inlined
def _is_rigid(row: Row) -> bool:
    return row.kind != BOUNDED and row.softness == 0.0


@inlined
def _is_inner(island: Constraints, row: Row) -> bool:
    """Whether a row is between two members of one linkage."""
    return root_of(island.linkages, row.a) == root_of(island.linkages, row.b)
