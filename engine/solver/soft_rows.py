"""Rows of the direct solve that go on into the soft step, where Gauss-Seidel keeps them satisfied.

Their bodies are the soft step's, their impulses a substep's, and their leaders count from their own places.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.core.records import Table
from carom.engine.solver.contacts import ContactSolver, substeps_at
from carom.engine.solver.rows import Row, bound_friction, speed_between
from carom.engine.solver.tolerances import MOST_ROW_ROUNDS


@helper
def divide_row(solver: ContactSolver, row: Row, level: int) -> None:
    """Make a tick's row that of a substep."""
    a, b = solver.inverse_masses[row.a], solver.inverse_masses[row.b]
    count = solver.tally.substeps * substeps_at(level)
    row.impulse, row.least, row.most = row.impulse / count, row.least / count, row.most / count
    row.softness *= count
    row.change = row.speed - speed_between(row, solver.velocities[row.a], solver.velocities[row.b])
    response = a.x * (row.of_a.x**2 + row.of_a.y**2) + b.x * (row.of_b.x**2 + row.of_b.y**2)
    response += a.angle * row.of_a.angle**2 + b.angle * row.of_b.angle**2
    row.mass = 1.0 / (response + row.softness) if response > 0.0 else 0.0


@helper
def solve_rows(solver: ContactSolver, rows: Table[Row], left: float) -> None:
    """Those of the batch, in a substep after which a share of the tick is left.

    A light body between a heavy one and a wall passes little on in one round, so each island takes as many as
    it needs.
    """
    end = len(rows)
    for i in range(solver.tally.islands):
        island = solver.islands[i]
        for _ in range(MOST_ROW_ROUNDS if island.level == solver.batch.size.level else 0):
            if _take_round(solver, rows, end - island.rows, end, left) <= island.allowed_slip:
                break
        end -= island.rows


@inlined
def _take_round(solver: ContactSolver, rows: Table[Row], first: int, end: int, left: float) -> float:
    """Return the greatest change of speed that a row has given a body."""
    most = 0.0
    for i in range(first, end):
        total, jolt = try_row(solver, rows, i, left)
        give_impulse(solver, rows[i], total)
        most = max(most, jolt)
    return most


@inlined
def try_row(solver: ContactSolver, rows: Table[Row], index: int, left: float) -> tuple[float, float]:
    """The impulse that would satisfy a row, and the most by which that would change a body's speed."""
    row = rows[index]
    bound_friction(rows, row, index)
    speed = speed_between(row, solver.velocities[row.a], solver.velocities[row.b]) + left * row.change
    total = row.impulse + row.mass * (row.target - row.softness * row.impulse - speed)
    total = min(max(total, row.least), row.most)
    lightest = max(solver.inverse_masses[row.a].x, solver.inverse_masses[row.b].x)
    return total, abs(total - row.impulse) * lightest * (abs(row.of_a.x) + abs(row.of_a.y))


@inlined
def give_impulse(solver: ContactSolver, row: Row, total: float) -> None:
    a, b = solver.velocities[row.a], solver.velocities[row.b]
    change, row.impulse = total - row.impulse, total
    of_a, of_b = solver.inverse_masses[row.a], solver.inverse_masses[row.b]
    store(a, load(a) + change * (load(of_a) * load(row.of_a)))
    store(b, load(b) - change * (load(of_b) * load(row.of_b)))
