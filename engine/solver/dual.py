"""Solves for the impulses of independent rows at once, by factorising J W J' (Baraff, 1996).

This serves the joints of a chain, a rope or a rag doll in one step, where `direct` takes several. It
gives up on friction and on rows that are redundant. Rows are eliminated from the last to the first,
so from the leaves of a tree to its root, and kept in skyline storage. Each has at least the three
entries before its diagonal, which are all that a chain has, and which are taken without a loop.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import store
from carom.engine.core.records import Table
from carom.engine.solver.rows import (
    GROUND,
    Constraints,
    Equation,
    Row,
    apply,
    bound_of,
    respond,
    restore_velocities,
    save_velocities,
    speed_along,
    speed_between,
)
from carom.engine.solver.tolerances import FULL_STEPS, LEAST_PIVOT, WIDEST_BAND

NEAR = 3
"""The equations before this one are blank."""


@helper
def solve_dual(island: Constraints) -> bool:
    """As `solve`, by the primal-dual active set method. False, and no change, if it gives up.

    The factor is used again for as long as the same rows are between their bounds.
    """
    extent, is_first, is_bounded = island.extent, not island.extent.factorised, False
    for i in range(extent.count):
        row = island.rows[i]
        if row.friction > 0.0:
            return False
        if row.least < row.impulse < row.most and row.bound == 0:  # For speed: nothing would change.
            continue
        bound = bound_of(row, row.impulse) if is_first or row.bound or row.least == row.most else 0
        extent.factorised &= bound == row.bound
        row.bound, is_bounded = bound, is_bounded | (bound != 0)
    save_velocities(island)
    for _ in range(FULL_STEPS):
        if is_bounded:
            _apply_bounds(island)
        if extent.factorised:
            _substitute_forwards(island)
        elif not _factorise(island):
            restore_velocities(island)
            break
        is_within = _substitute_backwards(island)
        extent.factorised = (is_within and not is_bounded) or _revise_bounds(island)
        if extent.factorised:
            for i in range(extent.count):
                island.rows[i].impulse = island.rows[i].change
            return True
        restore_velocities(island)
        is_bounded = True
    return False


@helper
def _apply_bounds(island: Constraints) -> None:
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.bound:
            row.change = row.least if row.bound < 0 else row.most
            apply(row, island.members[row.a], island.members[row.b], row.change)


@helper
def _factorise(island: Constraints) -> bool:
    """Give each row that is between its bounds an equation, and its row of L D L'.

    The forward substitution goes along, in the time that the processor waits for each pivot.
    """
    members, equations, factor = island.members, island.equations, island.factor
    count = used = NEAR
    for i in range(NEAR):
        equations[i].first, equations[i].value, equations[i].impulse = i, 0.0, 0.0
    for i in range(island.extent.size):
        store(members[i].response, 0.0)
        members[i].first = len(equations)
    x = y = z = 0.0
    p = q = r = island.rows[0]
    for index in range(island.extent.count - 1, -1, -1):
        row = island.rows[index]
        if row.bound:
            continue
        a, b, equation = members[row.a], members[row.b], equations[count]
        first = min(a.first, b.first, count - NEAR)
        a.first, b.first, members[GROUND].first = min(a.first, count), min(b.first, count), len(equations)
        used += count - first
        if used > len(factor):
            return False
        equation.row, equation.first, equation.start = index, first, used - count
        # An entry of the matrix is the speed that a unit impulse along this row gives to another.
        diagonal, lack = respond(row, a, b) + row.softness, row.target - speed_along(row, a, b)
        if first == count - NEAR:
            pivot = _eliminate_near(island, count, used, diagonal, p, q, r)
        elif count - first <= WIDEST_BAND:
            pivot, lack = _eliminate(island, count, diagonal), _substitute_far(island, equation, count, lack)
        else:
            return False
        (p, q, r), (x, y, z) = (q, r, row), (y, z, _substitute_near(factor, used, lack, x, y, z))
        count += 1
        if not pivot > LEAST_PIVOT * diagonal or count == len(equations):
            return False
        store(a.response, 0.0)
        store(b.response, 0.0)
        inverse = 1.0 / pivot
        equation.inverse_pivot, equation.value, equation.impulse = inverse, z, z * inverse
    island.extent.equations = count
    island.extent.work += count
    return True


@inlined
def _speed_of(island: Constraints, row: Row) -> float:
    return speed_between(row, island.members[row.a].response, island.members[row.b].response)


@helper
def _eliminate(island: Constraints, i: int, pivot: float) -> float:
    """Fill in an equation's row of the factor, and return what is left of its diagonal."""
    equations, factor, own = island.equations, island.factor, island.equations[i]
    for j in range(own.first, i):
        earlier = equations[j]
        entry = _speed_of(island, island.rows[earlier.row])
        for k in range(max(own.first, earlier.first), j):
            entry -= equations[k].entry * factor[earlier.start + k]
        earlier.entry, factor[own.start + j] = entry, entry * earlier.inverse_pivot
        pivot -= entry * factor[own.start + j]
    return pivot


@inlined
def _eliminate_near(
    island: Constraints, i: int, end: int, pivot: float, of_p: Row, of_q: Row, of_r: Row
) -> float:
    """Likewise with three entries, given where they end and the rows of the three equations before it.

    The entries of the equation before it end where its own begin.
    """
    p, q, r, factor = island.equations[i - 3], island.equations[i - 2], island.equations[i - 1], island.factor
    first = _speed_of(island, of_p)
    second = _speed_of(island, of_q) - first * factor[q.start + i - 3]
    third = _speed_of(island, of_r) - first * factor[end - 5] - second * factor[end - 4]
    x, y, z = first * p.inverse_pivot, second * q.inverse_pivot, third * r.inverse_pivot
    factor[end - 3], factor[end - 2], factor[end - 1] = x, y, z
    return pivot - first * x - second * y - third * z


@inlined
def _substitute_far(island: Constraints, equation: Equation, i: int, value: float) -> float:
    """Take from an equation's value the share of all but the three before it."""
    for j in range(equation.first, i - NEAR):
        value -= island.factor[equation.start + j] * island.equations[j].value
    return value


@inlined
def _substitute_near(factor: Table[float], end: int, value: float, x: float, y: float, z: float) -> float:
    """And that of those three, given their values."""
    return value - factor[end - 3] * x - factor[end - 2] * y - factor[end - 1] * z


@inlined
def _substitute_forwards(island: Constraints) -> None:
    x = y = z = 0.0
    for i in range(NEAR, island.extent.equations):
        equation, row = island.equations[i], island.rows[island.equations[i].row]
        lack = row.target - speed_along(row, island.members[row.a], island.members[row.b])
        lack = _substitute_far(island, equation, i, lack)
        x, y, z = y, z, _substitute_near(island.factor, equation.start + i, lack, x, y, z)
        equation.value, equation.impulse = z, z * equation.inverse_pivot


@inlined
def _substitute_backwards(island: Constraints) -> bool:
    """Leave each equation's impulse in its row's `change`, and add it to the velocities.

    Returns whether all are within their bounds.
    """
    members, equations, factor = island.members, island.equations, island.factor
    count = island.extent.equations
    x, y, z, is_within = (
        equations[count - 3].impulse,
        equations[count - 2].impulse,
        equations[count - 1].impulse,
        True,
    )
    for i in range(count - 1, NEAR - 1, -1):
        equation, row, at, impulse = equations[i], island.rows[equations[i].row], equations[i].start + i, z
        for j in range(equation.first, i - NEAR):
            equations[j].impulse -= factor[equation.start + j] * impulse
        x, y, z = (
            equations[i - 3].impulse - factor[at - 3] * impulse,
            x - factor[at - 2] * impulse,
            y - factor[at - 1] * impulse,
        )
        row.change, is_within = impulse, is_within & (row.least <= impulse) & (impulse <= row.most)
        apply(row, members[row.a], members[row.b], impulse)
    return is_within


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
