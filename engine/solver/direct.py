"""Solves an island's rows to rounding, whatever its masses: an augmented Lagrangian with an active set.

Each row acts as a very stiff damper about its last impulse. Newton's method finds the velocities at
which those balance, the dampers' impulses become the next guess, and each such update gains six digits.
Working on velocities keeps the matrix definite where rows are redundant, and rows that contradict each
other end in a compromise between their speeds.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import store
from carom.engine.core.tolerances import NEGLIGIBLE
from carom.engine.solver.coulomb import extrapolate_bounds, renew_bounds
from carom.engine.solver.elimination import lay_out
from carom.engine.solver.newton import descend, take_step, try_full_steps, unbounded
from carom.engine.solver.rows import (
    UNILATERAL,
    Constraints,
    Row,
    apply,
    bound_friction,
    bound_of,
    coupling,
    restore_velocities,
    save_velocities,
    speed_along,
)
from carom.engine.solver.self_stress import has_loop, unload_linkages
from carom.engine.solver.tolerances import (
    CONTRADICTION,
    CONVERGED,
    FALLBACK_ITERATIONS,
    FRICTION_CONVERGED,
    ITERATIONS,
    MISMATCH,
    MOST_PENALTY,
    MOST_UPDATES,
    PENALTY,
    PLANAR,
    STALLED,
    STATIC_PENALTY,
    STIFFENING,
    WALL_ITERATIONS,
)


@helper
def solve(island: Constraints) -> bool:
    """Find the rows' impulses, starting from those that they have, and add them to the velocities.

    Returns whether all rows are satisfied.
    """
    rows, members, count = island.rows, island.members, island.extent.count
    scale, island.extent.factorised = 0.0, False
    for i in range(count):
        row = rows[i]
        row.speed = speed_along(row, members[row.a], members[row.b])
        scale = max(scale, abs(row.speed - row.target) * _weight(row))
    save_velocities(island)
    _warm_start(island)
    error = 0.0
    for _ in range(ITERATIONS):
        error = _iterate(island)
    if (error <= CONVERGED * CONVERGED * scale or count == 1) and not has_loop(island):
        return True
    if island.extent.overlaps > PLANAR * (island.extent.size - 1) or not lay_out(island):
        for _ in range(FALLBACK_ITERATIONS):
            _iterate(island)
        uphold_walls(island)
        return False
    if _objective(island) > 0.0:  # None are a better guess, as when a wedge has just come loose.
        for i in range(count):
            rows[i].impulse = min(max(0.0, rows[i].least), rows[i].most)
            bound_friction(rows, rows[i], 0)
    restore_velocities(island)
    for i in range(1, island.extent.size):
        member, mass = members[i], island.nodes[i].mass
        mass.x = mass.y = 1.0 / member.inverse_mass
        mass.angle = 1.0 / member.inverse_moment if member.inverse_moment > 0.0 else 0.0
        store(island.nodes[i].change, 0.0)
    violation = _solve_by_newton(island, scale)
    if violation <= MISMATCH * scale and has_loop(island):
        _relieve(island, scale)
    elif CONTRADICTION * scale < violation < math.inf:
        # The impulses of rows that contradict each other would grow from tick to tick without end.
        for i in range(count):
            rows[i].impulse *= 0.5
    for i in range(1, island.extent.size):
        member, change = members[i], island.nodes[i].change
        member.vx, member.vy = member.vx + change.x, member.vy + change.y
        member.spin += change.angle
    return violation <= CONVERGED * scale


@helper
def uphold_walls(island: Constraints) -> None:
    """Take out what a compromise has left against static contacts, or it would add up from tick to tick."""
    for _ in range(WALL_ITERATIONS):
        for i in range(island.extent.count):
            row = island.rows[i]
            if row.is_static and row.most == math.inf:
                a, b = island.members[row.a], island.members[row.b]
                lacking = max(min(row.target, 0.0) - speed_along(row, a, b), 0.0)
                apply(row, a, b, lacking / coupling(island, row, row))


@helper
def _objective(island: Constraints) -> float:
    """What the solution makes least, for the impulses that have been applied. It is 0 without any."""
    total = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        speed = speed_along(row, island.members[row.a], island.members[row.b])
        total += row.impulse * (0.5 * (row.speed + speed + row.softness * row.impulse) - row.target)
    return total


@inlined
def _weight(row: Row) -> float:
    """Turns a row's speed into the root of an energy, so that rows that turn compare with those that push."""
    return math.sqrt(row.mass)


@helper
def _warm_start(island: Constraints) -> None:
    for i in range(island.extent.count):
        row = island.rows[i]
        apply(row, island.members[row.a], island.members[row.b], row.impulse)


@helper
def _iterate(island: Constraints) -> float:
    """A round of projected Gauss-Seidel. Returns the greatest weighted speed that it had to mend."""
    error = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        a, b = island.members[row.a], island.members[row.b]
        bound_friction(island.rows, row, 0)
        residual = row.target - row.softness * row.impulse - speed_along(row, a, b)
        total = min(
            max(row.impulse + residual * row.mass / (1.0 + row.mass * row.softness), row.least), row.most
        )
        apply(row, a, b, total - row.impulse)
        error, row.impulse = max(error, (total - row.impulse) ** 2 / row.mass), total
    island.extent.work += island.extent.count
    return math.sqrt(error)


@helper
def _solve_by_newton(island: Constraints, scale: float) -> float:
    """Try the stiffest dampers first, which serve if the guess of the active rows is nearly right.

    Otherwise start again with soft ones, for which Newton's method is sure, and stiffen them by degrees.
    Returns how far the rigid rows are out.
    """
    penalty, steps, violation = math.inf, 0, math.inf
    _set_stiffness(island, penalty)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.bound = bound_of(row, row.impulse)
    is_factorised = try_full_steps(island)
    if not is_factorised:
        penalty, island.extent.has_searched = 1.0, True
        _start_again(island)
    for update in range(MOST_UPDATES):
        before = steps
        if update or not is_factorised:
            is_factorised, steps = descend(island, is_factorised, steps)
            if not is_factorised:  # The velocities are the best so far, and the impulses the last sound ones.
                return math.inf
        last, violation = violation, _update_multipliers(island)
        slipping, ratio = renew_bounds(island)
        has_stalled = penalty >= PENALTY and STALLED * last < violation <= CONTRADICTION * scale
        is_done = violation <= CONVERGED * scale or (has_stalled and has_loop(island))
        if is_done and slipping <= FRICTION_CONVERGED * scale:
            return violation
        if penalty < PENALTY and violation > slipping * CONTRADICTION:
            penalty *= STIFFENING * STIFFENING if steps == before + 1 else STIFFENING
            _set_stiffness(island, penalty)
            is_factorised = False
        elif ratio != 0.0 and update < MOST_UPDATES - 2:  # An update must be left to check the leap.
            extrapolate_bounds(island, ratio)
        is_factorised = take_step(island, 0.0, False) == 0 and is_factorised
    return violation


@helper
def _relieve(island: Constraints, scale: float) -> None:
    """Find the least impulses that give the solved velocities."""
    unload_linkages(island, MISMATCH * scale)
    is_factorised, steps, violation = False, 0, math.inf
    for _ in range(MOST_UPDATES):
        is_factorised = take_step(island, 0.0, False) == 0 and is_factorised
        is_factorised, steps = descend(island, is_factorised, steps)
        if not is_factorised:
            return
        last, violation = violation, _update_multipliers(island)
        if not CONVERGED * scale < violation <= STALLED * last:
            return


@helper
def _set_stiffness(island: Constraints, penalty: float) -> None:
    """Make each damper `penalty` times as stiff as the mass that it bears, but no stiffer than the last.

    That is its own bodies', and a share of the island's by its load. A contact that bears little is then
    soft enough to open and close without upsetting Newton's step.
    """
    mass, greatest = 0.0, NEGLIGIBLE
    for i in range(1, island.extent.size):
        mass += island.nodes[i].mass.x
    for i in range(island.extent.count):
        if island.rows[i].kind == UNILATERAL:
            greatest = max(greatest, island.rows[i].impulse)
    for i in range(island.extent.count):
        row = island.rows[i]
        ratio = mass * max(island.members[row.a].inverse_mass, island.members[row.b].inverse_mass)
        pressure = row.most / row.friction if row.friction > 0.0 else row.impulse
        share = pressure / greatest if row.friction > 0.0 or row.kind == UNILATERAL else 1.0
        factor = min(penalty * (1.0 + ratio * share), PENALTY * ratio)
        rigid = row.mass * min(factor * (STATIC_PENALTY if row.is_static else 1.0), MOST_PENALTY)
        row.stiffness, row.rise = rigid / (1.0 + rigid * row.softness), 0.0


@helper
def _start_again(island: Constraints) -> None:
    for i in range(1, island.extent.size):
        store(island.nodes[i].change, 0.0)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed = speed_along(row, island.members[row.a], island.members[row.b])
    _set_stiffness(island, 1.0)
    take_step(island, 0.0, False)


@helper
def _update_multipliers(island: Constraints) -> float:
    """Take the dampers' impulses, and return how far the rigid rows are out."""
    violation = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        impulse = min(max(unbounded(row, row.speed), row.least), row.most)
        violation = max(
            violation, abs(impulse - row.impulse) * (1.0 / row.stiffness - row.softness) * _weight(row)
        )
        row.impulse = impulse
    return violation
