"""Newton's method for the velocities at which an island's dampers balance, each within its bounds."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.core.records import NONE
from carom.engine.solver.factorisation import factorise, substitute
from carom.engine.solver.rows import (
    Constraints,
    Row,
    bound_of,
    dot,
    speed_between,
)
from carom.engine.solver.tolerances import (
    CONVERGED,
    FEW_CHANGES,
    FULL_STEPS,
    MOST_STEPS,
    ROWS_PER_CHANGE,
    SEARCH_STEPS,
)


@helper
def try_full_steps(island: Constraints) -> bool:
    """The primal-dual active set method. It is quick, but may cycle. True if it has settled.

    It gives up once a step changes many rows, or more than the last did.
    """
    last = FEW_CHANGES + island.extent.count // ROWS_PER_CHANGE
    for _ in range(FULL_STEPS):
        factorise(island)
        _find_step(island)
        changes = take_step(island, 1.0, True)
        if changes == 0 or changes > last:
            return changes == 0
        last = changes
    return False


@helper
def descend(island: Constraints, is_factorised: bool, steps: int) -> tuple[bool, int]:
    """Newton's method with a line search. Tell whether it has settled, and the steps taken in all."""
    for step in range(steps, MOST_STEPS):
        if not is_factorised:
            factorise(island)
        _find_step(island)
        share = _line_search(island)
        is_factorised = take_step(island, share, False) == 0
        if is_factorised:
            return True, step + 1
    return False, MOST_STEPS


@inlined
def unbounded(row: Row, speed: float) -> float:
    """The impulse of a row's damper at a speed."""
    return row.impulse + row.stiffness * (row.target - row.softness * row.impulse - speed)


@helper
def _find_step(island: Constraints) -> None:
    """Newton's step, if every row stays at its bound or between its bounds."""
    nodes = island.nodes
    for i in range(1, island.extent.size):
        store(nodes[i].step, -load(nodes[i].mass) * load(nodes[i].change))
    for i in range(island.extent.count):
        row = island.rows[i]
        impulse = unbounded(row, row.speed) if row.bound == 0 else row.least if row.bound < 0 else row.most
        a, b = nodes[row.a].step, nodes[row.b].step
        store(a, load(a) + impulse * load(row.of_a))
        store(b, load(b) - impulse * load(row.of_b))
    substitute(island)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.change = speed_between(row, nodes[row.a].step, nodes[row.b].step)
    island.extent.work += island.extent.count


@helper
def take_step(island: Constraints, share: float, is_guess: bool) -> int:
    """Take a share of Newton's step, and count the rows that reach or leave a bound."""
    for i in range(1, island.extent.size):
        node = island.nodes[i]
        store(node.change, load(node.change) + share * load(node.step))
    changes = 0
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed += share * row.change
        bound = bound_of(row, unbounded(row, row.speed))
        if row.least == row.most:
            bound = row.bound or 1
        elif is_guess and bound * row.bound < 0:
            bound = 0  # Friction that has turned a slip round can probably hold.
        changes, row.bound = changes + (bound != row.bound), bound
    return changes


@helper
def _line_search(island: Constraints) -> float:
    """The share of Newton's step that leads furthest downhill. The slope is linear in pieces, and rises."""
    start = curvature = 0.0
    for i in range(1, island.extent.size):
        node, momentum = island.nodes[i], island.extent.scaled.x
        store(momentum, load(node.mass) * load(node.step))
        start, curvature = start + dot(momentum, node.change), curvature + dot(momentum, node.step)
    # Most rows stay as they are all the way. Only the others, which are listed, make the slope bend.
    first = NONE
    for i in range(island.extent.count):
        row = island.rows[i]
        impulse = unbounded(row, row.speed)
        bound = bound_of(row, impulse)
        if bound != bound_of(row, impulse - row.stiffness * row.change):
            row.next, first = first, i
        else:
            start -= min(max(impulse, row.least), row.most) * row.change
            curvature += row.stiffness * row.change * row.change * (bound == 0)
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(SEARCH_STEPS):
        slope, bend, i = start + share * curvature, curvature, first
        while i != NONE:
            row = island.rows[i]
            impulse, i = unbounded(row, row.speed + share * row.change), row.next
            slope -= min(max(impulse, row.least), row.most) * row.change
            bend += row.stiffness * row.change * row.change if row.least < impulse < row.most else 0.0
        low, high = (low, share) if slope > 0.0 else (share, high)
        if low == 1.0 or not abs(slope) > CONVERGED * bend * share:
            break
        share -= slope / bend
        share = share if low < share < high else 0.5 * (low + high)
    return share
