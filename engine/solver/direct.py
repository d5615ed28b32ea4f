"""Solves an island's rows to rounding, whatever its masses: an augmented Lagrangian with an active set.

Each row acts as a very stiff damper about its last impulse. Newton's method finds the velocities at
which those balance, the dampers' impulses become the next guess, and each such update gains six digits.
Working on velocities keeps the matrix definite where rows are redundant, and rows that contradict each
other end in a compromise between their speeds.
"""

import math

from carom.engine.core.kernel import helper, inlined, tail
from carom.engine.solver.rows import (
    Constraints,
    Row,
    apply,
    bound_of,
    restore_velocities,
    save_velocities,
    speed_along,
)
from carom.engine.solver.skyline import factorise, first_freedom, lay_out, substitute
from carom.engine.solver.tolerances import (
    CONTRADICTION,
    CONVERGED,
    FALLBACK_ITERATIONS,
    FIRST_PENALTY,
    FRICTION_CONVERGED,
    FULL_STEPS,
    ITERATIONS,
    MOST_PENALTY,
    MOST_STEPS,
    MOST_UPDATES,
    PENALTY,
    SEARCH_STEPS,
    STATIC_PENALTY,
    STIFFENING,
)


@helper
def solve(island: Constraints) -> None:
    """Find the rows' impulses, starting from those that they have, and add them to the velocities."""
    rows, members, count = island.rows, island.members, island.extent.count
    scale, island.extent.factorised = 0.0, False
    for i in range(count):
        row = rows[i]
        row.speed = speed_along(row, members[row.a], members[row.b])
        scale = max(scale, abs(row.speed - row.target) * _weight(row))
    if not lay_out(island):
        _warm_start(island)
        for _ in range(FALLBACK_ITERATIONS):
            _iterate(island)
        return
    save_velocities(island)
    _warm_start(island)
    error = 0.0
    for _ in range(ITERATIONS):
        error = _iterate(island)
    if error <= CONVERGED * CONVERGED * scale or count == 1:
        return
    restore_velocities(island)
    _solve_by_newton(island, scale)
    for i in range(1, island.extent.size):
        member, at = members[i], first_freedom(island, i)
        member.vx += island.freedoms[at].change
        member.vy += island.freedoms[at + 1].change
        member.spin += island.freedoms[at + 2].change


@inlined
def _weight(row: Row) -> float:
    """Turns a row's speed into the root of an energy, so that rows that turn compare with those that push."""
    return math.sqrt(row.mass)


@helper
def _warm_start(island: Constraints) -> None:
    for i in range(island.extent.count):
        row = island.rows[i]
        apply(row, island.members[row.a], island.members[row.b], row.impulse)


@inlined
def _bound_friction(island: Constraints, row: Row) -> None:
    if row.friction > 0.0:
        load = island.rows[row.leader].impulse
        row.most = row.friction * (
            load + island.rows[row.last_leader].impulse if row.last_leader > row.leader else load
        )
        row.least = -row.most


@helper
def _iterate(island: Constraints) -> float:
    """A round of projected Gauss-Seidel. Returns the greatest weighted speed that it had to mend."""
    error = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        a, b = island.members[row.a], island.members[row.b]
        _bound_friction(island, row)
        residual = row.target - row.softness * row.impulse - speed_along(row, a, b)
        total = min(
            max(row.impulse + residual * row.mass / (1.0 + row.mass * row.softness), row.least), row.most
        )
        apply(row, a, b, total - row.impulse)
        error, row.impulse = max(error, (total - row.impulse) ** 2 / row.mass), total
    island.extent.work += island.extent.count
    return math.sqrt(error)


@helper
def _solve_by_newton(island: Constraints, scale: float) -> None:
    """Try the stiffest dampers first, which serve if the guess of the active rows is nearly right.

    Otherwise start again with soft ones, for which Newton's method is sure, and stiffen them by degrees.
    """
    penalty, steps, violation = PENALTY, 0, 0.0
    _set_stiffness(island, penalty)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.bound = bound_of(row, row.impulse)
    is_factorised = _try_full_steps(island)
    if not is_factorised:
        penalty = FIRST_PENALTY
        _start_again(island, penalty)
    for update in range(MOST_UPDATES):
        if update or not is_factorised:
            is_factorised, steps = _descend(island, is_factorised, steps)
            if not is_factorised:  # The velocities are the best so far, and the impulses the last sound ones.
                return
        violation, slipping = _update_multipliers(island)
        if violation <= CONVERGED * scale and slipping <= FRICTION_CONVERGED * scale:
            return
        if penalty < PENALTY and violation > slipping * CONTRADICTION:
            penalty, is_factorised = min(penalty * STIFFENING, PENALTY), False
            _set_stiffness(island, penalty)
        is_factorised = _take_step(island, 0.0, False) and is_factorised
    # The impulses of rows that contradict each other would grow from tick to tick without end.
    if violation > CONTRADICTION * scale:
        for i in range(island.extent.count):
            island.rows[i].impulse *= 0.5


@helper
def _set_stiffness(island: Constraints, penalty: float) -> None:
    mass = 0.0
    for i in range(1, island.extent.size):
        mass += island.freedoms[first_freedom(island, i)].mass
    for i in range(island.extent.count):
        row = island.rows[i]
        ratio = mass * max(island.members[row.a].inverse_mass, island.members[row.b].inverse_mass)
        rigid = row.mass * min(ratio * penalty * (STATIC_PENALTY if row.is_static else 1.0), MOST_PENALTY)
        row.stiffness = rigid / (1.0 + rigid * row.softness)


@helper
def _try_full_steps(island: Constraints) -> bool:
    """The primal-dual active set method. It is quick, but may cycle. True if it has settled."""
    for _ in range(FULL_STEPS):
        factorise(island)
        _find_step(island)
        if _take_step(island, 1.0, True):
            return True
    return False


@helper
def _start_again(island: Constraints, penalty: float) -> None:
    for i in range(3 * island.extent.size):
        island.freedoms[i].change = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed = speed_along(row, island.members[row.a], island.members[row.b])
    _set_stiffness(island, penalty)
    _take_step(island, 0.0, False)


@helper
def _descend(island: Constraints, is_factorised: bool, steps: int) -> tuple[bool, int]:
    """Newton's method with a line search. Tell whether it has settled, and the steps taken in all."""
    for step in range(steps, MOST_STEPS):
        if not is_factorised:
            factorise(island)
        _find_step(island)
        share = _line_search(island)
        is_factorised = _take_step(island, share, False)
        if is_factorised:
            return True, step + 1
    return False, MOST_STEPS


@inlined
def _unbounded(row: Row, speed: float) -> float:
    """The impulse of a row's damper at a speed."""
    return row.impulse + row.stiffness * (row.target - row.softness * row.impulse - speed)


@helper
def _update_multipliers(island: Constraints) -> tuple[float, float]:
    """Take the dampers' impulses. Return how far the rigid rows are out, and friction's bounds have moved."""
    violation = slipping = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        impulse = min(max(_unbounded(row, row.speed), row.least), row.most)
        violation = max(
            violation, abs(impulse - row.impulse) * (1.0 / row.stiffness - row.softness) * _weight(row)
        )
        row.impulse = impulse
        if row.friction > 0.0:
            most = row.most
            _bound_friction(island, row)
            if row.bound or abs(impulse) > row.most:
                slipping = max(slipping, abs(row.most - most) / _weight(row))
    return violation, slipping


@helper
def _find_step(island: Constraints) -> None:
    """Newton's step, if every row stays at its bound or between its bounds."""
    freedoms = island.freedoms
    for i in range(3 * island.extent.size):
        freedoms[i].step = -freedoms[i].mass * freedoms[i].change
    for i in range(island.extent.count):
        row = island.rows[i]
        impulse = _unbounded(row, row.speed) if row.bound == 0 else row.least if row.bound < 0 else row.most
        a, b = tail(freedoms, first_freedom(island, row.a)), tail(freedoms, first_freedom(island, row.b))
        a[0].step, a[1].step, a[2].step = (
            a[0].step + impulse * row.x,
            a[1].step + impulse * row.y,
            a[2].step + impulse * row.arm_a,
        )
        b[0].step, b[1].step, b[2].step = (
            b[0].step - impulse * row.x_b,
            b[1].step - impulse * row.y_b,
            b[2].step - impulse * row.arm_b,
        )
    substitute(island)
    for i in range(island.extent.count):
        row = island.rows[i]
        a, b = tail(freedoms, first_freedom(island, row.a)), tail(freedoms, first_freedom(island, row.b))
        row.change = (row.x * a[0].step - row.x_b * b[0].step) + (row.y * a[1].step - row.y_b * b[1].step)
        row.change += row.arm_a * a[2].step - row.arm_b * b[2].step
    island.extent.work += island.extent.count


@helper
def _take_step(island: Constraints, share: float, is_guess: bool) -> bool:
    """Take a share of Newton's step, and tell whether the same rows as before are between their bounds."""
    for i in range(3 * island.extent.size):
        island.freedoms[i].change += share * island.freedoms[i].step
    same = True
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed += share * row.change
        bound = bound_of(row, _unbounded(row, row.speed))
        if row.least == row.most:
            bound = row.bound or 1
        elif is_guess and bound * row.bound < 0:
            bound = 0  # Friction that has turned a slip round can probably hold.
        same, row.bound = same and bound == row.bound, bound
    return same


@helper
def _line_search(island: Constraints) -> float:
    """The share of Newton's step that leads furthest downhill. The slope is linear in pieces, and rises."""
    start = curvature = 0.0
    for i in range(3 * island.extent.size):
        freedom = island.freedoms[i]
        start += freedom.mass * freedom.change * freedom.step
        curvature += freedom.mass * freedom.step * freedom.step
    low, high, share = 0.0, 1.0, 1.0
    for _ in range(SEARCH_STEPS):
        slope, bend = start + share * curvature, curvature
        for i in range(island.extent.count):
            row = island.rows[i]
            impulse = _unbounded(row, row.speed + share * row.change)
            slope -= min(max(impulse, row.least), row.most) * row.change
            bend += row.stiffness * row.change * row.change if row.least < impulse < row.most else 0.0
        low, high = (low, share) if slope > 0.0 else (share, high)
        if low == 1.0 or not abs(slope) > CONVERGED * bend * share:
            break
        share -= slope / bend
        share = share if low < share < high else 0.5 * (low + high)
    return share
