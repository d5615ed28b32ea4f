"""Finds the sets of bodies that contacts join. A set's root is its lowest body."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import WIDTH
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, ContactSolver


@inlined
def root_of(solver: ContactSolver, body: int) -> int:
    """It halves the path on the way."""
    roots = solver.roots
    while roots[body] != body:
        roots[body] = roots[roots[body]]
        body = roots[body]
    return body


@helper
def unite_contacts(solver: ContactSolver) -> None:
    """Join the sets in `roots` across each listed contact between two dynamic bodies."""
    for i in range(solver.tally.blocks):
        block = solver.blocks[solver.order[i]]
        if solver.links[solver.order[i]].shelf >= FIRST_FIXED_SHELF:
            break
        for lane in range(WIDTH):
            a, b = root_of(solver, block.a[lane]), root_of(solver, block.b[lane])
            solver.roots[max(a, b)] = min(a, b)
