"""Finds the sets of bodies that contacts or joints tie together. A set's root is its lowest body."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import WIDTH
from carom.engine.core.records import Index, Table
from carom.engine.solver.contacts import FIRST_FIXED_SHELF, ContactSolver


@inlined
def root_of(roots: Table[Index], body: int) -> int:
    """It halves the path on the way."""
    while roots[body] != body:
        roots[body] = roots[roots[body]]
        body = roots[body]
    return body


@inlined
def unite(roots: Table[Index], body: int, other: int) -> bool:
    """Join the sets of two bodies, and tell whether they were apart."""
    a, b = root_of(roots, body), root_of(roots, other)
    roots[max(a, b)] = min(a, b)
    return a != b


@helper
def unite_contacts(solver: ContactSolver) -> None:
    """Join the sets in `roots` across each listed contact between two dynamic bodies."""
    for i in range(solver.tally.blocks):
        block = solver.blocks[solver.order[i]]
        if solver.links[solver.order[i]].shelf >= FIRST_FIXED_SHELF:
            break
        for lane in range(WIDTH):
            unite(solver.roots, block.a[lane], block.b[lane])
