"""Passes a hard impact on through the contacts behind it, where nothing rebounds.

The soft step would let a stack give way, carry the impulse over into its next substep, and so throw the
stack up again. So, as in `reflection.py` but without restitution, each contact that the shock has reached
is stopped as a lone pair, until little of it is left. None of these impulses is used for a warm start.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import bits_of, gather, larger, scatter, smaller, where
from carom.engine.core.records import Table
from carom.engine.solver.blocks import measure_block
from carom.engine.solver.contacts import STILL, Block, ContactSolver
from carom.engine.solver.reflection import approach_of, meeting, stir, strike
from carom.engine.solver.rows import Row
from carom.engine.solver.soft_rows import give_impulse, try_row
from carom.engine.solver.tolerances import MOST_ABSORPTIONS, SHOCK_FLOOR, SHOCK_RESIDUE, SHOCK_THRESHOLDS


@helper
def clear_shocks(solver: ContactSolver) -> None:
    solver.shocks[STILL].residue, solver.shocks[STILL].is_struck = math.inf, 0.0
    for i in range(solver.tally.bodies):
        solver.shocks[solver.active[i]] = solver.shocks[STILL]


@inlined
def start_shock(solver: ContactSolver, body: int) -> None:
    """Note that a dynamic body has had an impact, since `clear_shocks`."""
    solver.shocks[body].is_struck = 1.0
    stir(solver, body)


@helper
def absorb_shocks(solver: ContactSolver, rows: Table[Row]) -> None:
    """The impulses count towards the tick's, so this comes after the warm start."""
    has_moved = False
    for i in range(len(rows)):  # Set aside, since the substeps would carry a shock over as a lasting force.
        rows[i].speed = rows[i].impulse
    for _ in range(MOST_ABSORPTIONS):
        goes_on = False
        for i in range(solver.tally.blocks):
            link = solver.links[solver.order[i]]
            if link.is_stirred:
                link.is_stirred = False
                goes_on |= _absorb(solver, solver.blocks[solver.order[i]], link.shelf & 1 != 0)
        for i in range(len(rows)):
            goes_on |= _absorb_in_row(solver, rows, i)
        if not goes_on:
            break
        has_moved = True
    for i in range(len(rows)):
        rows[i].impulse = rows[i].speed
    if has_moved:
        for i in range(solver.tally.blocks):
            index = solver.order[i]
            measure_block(solver, solver.blocks[index], solver.links[index].shelf & 1 != 0)


@inlined
def _absorb(solver: ContactSolver, block: Block, two_points: bool) -> bool:
    """Return whether any of the eight contacts has been stopped."""
    speed, second_speed = approach_of(solver, block, two_points)
    floor = SHOCK_FLOOR * block.threshold
    if not bits_of(larger(speed, second_speed) > floor):
        return False
    residue_a, struck_a, padding = gather(solver.shocks, block.a)
    residue_b, struck_b, padding = gather(solver.shocks, block.b)
    residue = smaller(residue_a, residue_b)
    least = where(struck_a + struck_b > 0.0, smaller(residue, SHOCK_THRESHOLDS * block.threshold), residue)
    least = larger(least, floor)
    if not bits_of(larger(speed, second_speed) > least):
        return False
    speed, second_speed, delay = meeting(solver, block, two_points, speed, second_speed, 0.0 * speed)
    fastest = larger(speed, second_speed)
    stops = fastest > least
    if not bits_of(stops):
        return False
    residue = where(residue < math.inf, residue, SHOCK_RESIDUE * fastest)
    scatter(solver.shocks, block.a, where(stops, residue, residue_a), struck_a, padding)
    reaches_b = stops & (block.inverse_mass_b > 0.0)
    scatter(solver.shocks, block.b, where(reaches_b, residue, residue_b), struck_b, padding)
    block.tick_impulse += strike(
        solver, block, two_points, speed, second_speed, where(stops, 1.0, 0.0), delay
    )
    return True


@inlined
def _absorb_in_row(solver: ContactSolver, rows: Table[Row], index: int) -> bool:
    """Likewise for a row of an open island."""
    row = rows[index]
    residue = min(solver.shocks[row.a].residue, solver.shocks[row.b].residue)
    if residue == math.inf:
        return False
    total, jolt = try_row(solver, rows, index, 1.0)
    if jolt > residue:
        give_impulse(solver, row, total)
        for body in (row.a, row.b):
            if solver.inverse_masses[body].x > 0.0:
                solver.shocks[body].residue = residue
                stir(solver, body)
    return jolt > residue
