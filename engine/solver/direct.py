"""Solves an island's rows to rounding, whatever its masses: an augmented Lagrangian with an active set.

Each row acts as a very stiff damper about its last impulse. Newton's method finds the velocities at
which those balance, the dampers' impulses become the next guess, and each such update gains six digits.
Working on velocities keeps the matrix definite where rows are redundant, and rows that contradict each
other end in a compromise between their speeds.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.solver.active_set import settle
from carom.engine.solver.elimination import lay_out
from carom.engine.solver.interior import search
from carom.engine.solver.newton import mass_ratio
from carom.engine.solver.rows import (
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
    ITERATIONS,
    MISMATCH,
    MOST_PENALTY,
    MOST_UPDATES,
    PENALTY,
    PLANAR,
    SLIPPING,
    STALLED,
    STATIC_PENALTY,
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
        scale = max(scale, abs(row.speed - row.target) * _weight(row) / (1.0 + row.mass * row.softness))
        bound_friction(rows, row, 0)
        row.bound = abs(row.impulse) > (1.0 - SLIPPING) * row.most
    save_velocities(island)
    _warm_start(island)
    error = 0.0
    for _ in range(ITERATIONS):
        error = _iterate(island)
    if (error <= CONVERGED * CONVERGED * scale or count == 1) and not _may_be_stressed(island):
        return True
    if island.extent.overlaps > PLANAR * (island.extent.size - 1) or not lay_out(island):
        _make_do(island)
        return False
    if _objective(island) > 0.0:  # None are a better guess, as when a wedge has just come loose.
        for i in range(count):
            rows[i].impulse = min(max(0.0, rows[i].least), rows[i].most)
            bound_friction(rows, rows[i], 0)
    island.extent.scale = scale
    _prepare_newton(island)
    violation, is_settled = _solve_by_newton(island)
    if violation == math.inf:
        restore_velocities(island)
        _warm_start(island)
        _make_do(island)
    elif is_settled and violation <= MISMATCH * scale and _may_be_stressed(island):
        unload_linkages(island, MISMATCH * scale)
        _solve_by_newton(island)
    elif violation > CONTRADICTION * scale:
        # The impulses of rows that contradict each other would grow from tick to tick without end.
        for i in range(count):
            rows[i].impulse *= 0.5
    return violation <= CONVERGED * scale


@inlined
def _may_be_stressed(island: Constraints) -> bool:
    return not island.extent.drops_impulses and has_loop(island)


@helper
def _make_do(island: Constraints) -> None:
    for _ in range(FALLBACK_ITERATIONS):
        _iterate(island)
    uphold_walls(island)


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
def _prepare_newton(island: Constraints) -> None:
    """Make each damper far stiffer than the island is heavy, and guess its row's bound by its impulse.

    But friction that did not slip before is taken to hold. So it does where Coulomb's law allows both.
    """
    island.extent.mass = 0.0
    for i in range(1, island.extent.size):
        member, mass = island.members[i], island.nodes[i].mass
        mass.x = mass.y = 1.0 / member.inverse_mass
        mass.angle = 1.0 / member.inverse_moment if member.inverse_moment > 0.0 else 0.0
        island.extent.mass += mass.x
        store(island.nodes[i].change, load(member) - load(member.saved))
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed = speed_along(row, island.members[row.a], island.members[row.b])
        penalty = (
            PENALTY * mass_ratio(island, row) * row.priority * (STATIC_PENALTY if row.is_static else 1.0)
        )
        rigid = row.mass * min(penalty, MOST_PENALTY)
        island.trials[i].stiffness = rigid / (1.0 + rigid * row.softness)
        holds = row.friction > 0.0 and row.most > 0.0 and not row.bound
        row.bound = 0 if holds else bound_of(row, row.impulse)


@helper
def _solve_by_newton(island: Constraints) -> tuple[float, bool]:
    """Return how far the rigid rows are out: infinity, and no change of an impulse, if nothing is found.

    And tell whether the active set has settled. Only then do the rows' speeds and bounds fit the result.
    """
    extent = island.extent
    if not settle(island, False):
        extent.has_searched = True
        if not search(island):
            return math.inf, False
        _keep_velocities(island)
        if not settle(island, False):  # Many rows may be at a bound and need none. The search is near enough.
            for i in range(extent.count):
                island.trials[i].guess = island.trials[i].impulse
            return _update_multipliers(island), False
    violation = math.inf
    for updates_left in range(MOST_UPDATES - 1, -1, -1):
        _keep_velocities(island)
        last, violation = violation, _update_multipliers(island)
        if not (updates_left and CONVERGED * extent.scale < violation <= STALLED * last):
            break
        if not settle(island, True):
            return violation, False
    return violation, True


@helper
def _keep_velocities(island: Constraints) -> None:
    for i in range(1, island.extent.size):
        member, change = island.members[i], island.nodes[i].change
        member.vx, member.vy = member.saved.x + change.x, member.saved.y + change.y
        member.spin = member.saved.angle + change.angle


@helper
def _update_multipliers(island: Constraints) -> float:
    """Take the dampers' impulses, and return how far the rigid rows are out."""
    violation = 0.0
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        give = 1.0 / trial.stiffness - row.softness if trial.stiffness > 0.0 else 0.0
        violation = max(violation, abs(trial.guess - row.impulse) * give * _weight(row))
        row.impulse = trial.guess
        bound_friction(island.rows, row, 0)
    return violation
