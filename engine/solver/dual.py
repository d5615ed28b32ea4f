"""Solves for the impulses of independent rows at once, by factorising J W J' (Baraff, 1996).

This serves the joints of a chain, a rope or a rag doll in one step, where `direct` takes several. It
gives up on friction and on rows that are redundant. Rows are eliminated from the last to the first,
so from the leaves of a tree to its root, and kept in skyline storage.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import (
    GROUND,
    Constraints,
    apply,
    bound_of,
    restore_velocities,
    save_velocities,
    speed_along,
)
from carom.engine.solver.tolerances import FULL_STEPS, LEAST_PIVOT, WIDEST_BAND


@helper
def solve_dual(island: Constraints) -> bool:
    """As `solve`, by the primal-dual active set method. False, and no change, if it gives up.

    The factor is used again for as long as the same rows are between their bounds.
    """
    extent, is_first = island.extent, not island.extent.factorised
    for i in range(extent.count):
        row = island.rows[i]
        if row.friction > 0.0:
            return False
        bound = bound_of(row, row.impulse) if is_first or row.bound or row.least == row.most else 0
        extent.factorised &= bound == row.bound
        row.bound = bound
    save_velocities(island)
    for _ in range(FULL_STEPS):
        if not (extent.factorised or _factorise(island)):
            break
        _find_impulses(island)
        extent.factorised = _revise_bounds(island)
        if extent.factorised:
            for i in range(extent.count):
                island.rows[i].impulse = island.rows[i].change
            return True
    restore_velocities(island)
    return False


@helper
def _factorise(island: Constraints) -> bool:
    """Give each row that is between its bounds an equation, and its row of L D L'."""
    members, equations, factor, count, used = island.members, island.equations, island.factor, 0, 0
    for i in range(island.extent.size):
        members[i].vx = members[i].vy = members[i].spin = 0.0
        members[i].first = island.extent.count
    for index in range(island.extent.count - 1, -1, -1):
        row = island.rows[index]
        if row.bound:
            continue
        a, b, equation = members[row.a], members[row.b], equations[count]
        a.first, b.first = min(a.first, count), min(b.first, count)
        first, members[GROUND].first = min(a.first, b.first), island.extent.count
        if count - first > WIDEST_BAND or used + count - first > len(factor):
            return False
        equation.row, equation.first, equation.start = index, first, used - first
        # An entry of the matrix is the speed that a unit impulse along this row gives to another.
        apply(row, a, b, 1.0)
        pivot = diagonal = speed_along(row, a, b) + row.softness
        for j in range(first, count):
            earlier, other = equations[j], island.rows[equations[j].row]
            entry = speed_along(other, members[other.a], members[other.b])
            for k in range(max(first, earlier.first), j):
                entry -= equations[k].value * factor[earlier.start + k]
            earlier.value, factor[used] = entry, entry * earlier.inverse_pivot
            pivot, used = pivot - entry * factor[used], used + 1
        if not pivot > LEAST_PIVOT * diagonal or count + 1 == len(equations):
            return False
        a.vx = a.vy = a.spin = b.vx = b.vy = b.spin = 0.0
        equation.inverse_pivot, count = 1.0 / pivot, count + 1
    island.extent.equations = count
    island.extent.work += count
    return True


@inlined
def _find_impulses(island: Constraints) -> None:
    """Leave each row's impulse in its `change`, and add it to the saved velocities."""
    members, equations, factor, count = (
        island.members,
        island.equations,
        island.factor,
        island.extent.equations,
    )
    restore_velocities(island)
    if count < island.extent.count:
        for i in range(island.extent.count):
            row = island.rows[i]
            if row.bound:
                row.change = row.least if row.bound < 0 else row.most
                apply(row, members[row.a], members[row.b], row.change)
    for i in range(count):
        equation, row = equations[i], island.rows[equations[i].row]
        value = row.target - speed_along(row, members[row.a], members[row.b])
        for j in range(equation.first, i):
            value -= factor[equation.start + j] * equations[j].value
        equation.value, equation.impulse = value, value * equation.inverse_pivot
    for i in range(count - 1, -1, -1):
        equation, row = equations[i], island.rows[equations[i].row]
        impulse = row.change = equation.impulse
        for j in range(equation.first, i):
            equations[j].impulse -= factor[equation.start + j] * impulse
        apply(row, members[row.a], members[row.b], impulse)


@inlined
def _revise_bounds(island: Constraints) -> bool:
    """Bound the rows that give too much, and free those that would give less. True if there are none."""
    settled = True
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.bound == 0:
            if not row.least <= row.change <= row.most:
                row.bound, settled = bound_of(row, row.change), False
        elif row.least < row.most:
            speed = speed_along(row, island.members[row.a], island.members[row.b])
            if row.bound * (row.target - row.softness * row.change - speed) < 0.0:
                row.bound, settled = 0, False
    return settled
