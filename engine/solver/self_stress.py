"""Takes the self-stress out of a loop of joints: impulses that cancel on every body.

Where rows are redundant, as in a cross-braced truss, the velocities leave that part open. It is carried from
tick to tick, and the least mismatch between the rows' targets adds to it without end. The least impulses that
give the same velocities are those of equally stiff joints that were put together without strain.
"""

from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.solver.rows import BILATERAL, Constraints


@helper
def has_loop(island: Constraints) -> bool:
    """Whether some joint ties two members that others have tied before it. The ground is one."""
    owner = NONE
    for i in range(island.extent.size):
        island.nodes[i].mark = False
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.kind == BILATERAL and row.owner != owner:
            a, b, owner = island.nodes[row.a], island.nodes[row.b], row.owner
            if a.mark and b.mark:
                return True
            a.mark = b.mark = True
    return False


@helper
def unload_joints(island: Constraints, mismatch: float) -> None:
    """Have the solved rows ask for the speeds that they have, and start from no impulse.

    One that is out by more than a mismatch has given all that it can, and stays so.
    """
    for i in range(island.extent.count):
        row = island.rows[i]
        is_slipping = row.bound != 0 and row.mass * (row.target - row.speed) ** 2 > mismatch**2
        if row.kind == BILATERAL and row.softness == 0.0 and not is_slipping:
            row.target, row.impulse = row.speed, 0.0
