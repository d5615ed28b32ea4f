"""Catto's soft step (Solver2D, 2024): substeps of warm-started Gauss-Seidel, each followed by a relaxation.

In the first pass of a substep an overlap is a heavily damped spring. The bodies then move, and the
second pass, which is rigid, takes the spring's speed out of them again. A contact that is still open
is speculative: it lets its bodies close the gap, and no more.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import (
    add_to,
    bits_of,
    gather,
    larger,
    load,
    scatter,
    smaller,
    store,
)
from carom.engine.core.records import Index, Table
from carom.engine.solver.blocks import (
    LAST_RELAX,
    RELAX,
    RIGID,
    SOFT,
    SOFT_ON_FIXED,
    Softness,
    measure_block,
    solve_block,
)
from carom.engine.solver.colouring import compact_blocks, list_blocks, list_owners, prefetch_block
from carom.engine.solver.contacts import (
    FIRST_FIXED_SHELF,
    JUMP_LINES,
    RELAXED_LINES,
    SOFT_LINES,
    WARM_LINES,
    Block,
    ContactSolver,
    substeps_at,
)
from carom.engine.solver.rows import Row
from carom.engine.solver.soft_rows import solve_rows
from carom.engine.solver.tolerances import (
    BALL_OVER_RELAXATION,
    BALL_SUBSTEPS_PER_SWING,
    DAMPING_RATIO,
    FIXED_DAMPING_RATIO,
    FIXED_SHARE,
    JUMP,
    JUMP_THRESHOLDS,
    LONGEST_SUBSTEP,
    MOST_GROWTH,
    MOST_SUBSTEPS,
    OVER_RELAXATION,
    RECOVERY_MARGINS,
    RECOVERY_RATE,
    SUBSTEPS_PER_SWING,
)


@helper
def choose_substeps(solver: ContactSolver, h: float) -> None:
    """Start a tick of `h` seconds."""
    tally = solver.tally
    tally.substeps = min(max(math.ceil(h / LONGEST_SUBSTEP - 1e-6), 1), MOST_SUBSTEPS)
    growth, tally.substep = min(h / tally.substeps / tally.substep, MOST_GROWTH), h / tally.substeps
    list_blocks(solver)
    compact_blocks(solver)
    if growth != 1.0:
        for i in range(tally.blocks):
            _scale_impulses(solver.blocks[solver.order[i]], growth)


@helper
def _scale_impulses(block: Block, factor: float) -> None:
    block.impulse, block.second_impulse = factor * block.impulse, factor * block.second_impulse
    block.friction_impulse *= factor
    block.rolling_impulse *= factor


@helper
def soft_step(solver: ContactSolver, rows: Table[Row], jumps: Table[Index], count: int) -> int:
    """Take the velocities and poses of the batch through a tick, and sum its loads. It follows `warm_start`.

    Add to a list the owners of the contacts whose impulse has jumped, and return its length.
    """
    tally, batch, times = solver.tally, solver.batch, substeps_at(solver.batch.size.level)
    if times > 1:
        _make_allowances(solver, tally.substeps * tally.substep)
        _divide_substeps(solver, 1.0 / times)
        for i in range(batch.size.bodies):
            store(solver.kicks[batch.bodies[i]], load(solver.kicks[batch.bodies[i]]) / float(times))
    for substep in range(tally.substeps * times):
        # The arms stay as they are, so warm starting gives a body the last substep's change once more.
        # From the first on, a kick's row holds the velocity at the start of the substep.
        for i in range(batch.size.bodies):
            body = batch.bodies[i]
            v, kick = load(solver.velocities[body]), load(solver.kicks[body])
            store(solver.kicks[body], v)
            store(solver.velocities[body], v + (v - kick if substep else kick))
            solver.loads[body] = 0.0
        h, left = tally.substep, (tally.substeps * times - 1 - substep) / (tally.substeps * times)
        _solve_softly(solver, max(h, LONGEST_SUBSTEP / times))
        solve_rows(solver, rows, left)
        for i in range(batch.size.bodies):
            pose = solver.poses[batch.bodies[i]]
            store(pose, load(pose) + h * load(solver.velocities[batch.bodies[i]]))
        count = _relax(solver, LAST_RELAX if left == 0.0 else RELAX, jumps, count)
        solve_rows(solver, rows, left)
    if times > 1:
        _divide_substeps(solver, times)
        for i in range(batch.size.blocks):
            block = solver.blocks[batch.blocks[i]]
            block.compression = larger(-smaller(block.separation, block.second_separation), 0.0)
            _allow(block, -1.0)
    return count


@helper
def _divide_substeps(solver: ContactSolver, share: float) -> None:
    """Make the batch's impulses those of a share of a substep. As a power of 2, it rounds nothing."""
    solver.tally.substep *= share
    for i in range(solver.batch.size.blocks):
        _scale_impulses(solver.blocks[solver.batch.blocks[i]], share)


@helper
def _make_allowances(solver: ContactSolver, h: float) -> None:
    """Hide from the batch's springs any overlap that they have not made, and show them a little more of it.

    Impacts, new manifolds and the direct solve leave such overlaps, which so stiff a spring would fire apart.
    """
    for i in range(solver.batch.size.blocks):
        block, shelf = solver.blocks[solver.batch.blocks[i]], solver.links[solver.batch.blocks[i]].shelf
        hidden = -smaller(block.separation, block.second_separation) - block.compression
        recovery = larger(RECOVERY_MARGINS * block.margin, RECOVERY_RATE * hidden)
        shown = block.compression + (h if shelf < FIRST_FIXED_SHELF else 1e30) * recovery
        block.allowance = larger(-block.separation - shown, 0.0)
        block.second_allowance = larger(-block.second_separation - shown, 0.0)
        _allow(block, 1.0)


@inlined
def _allow(block: Block, sign: float) -> None:
    block.offset += sign * block.allowance
    block.separation += sign * block.allowance
    block.second_offset += sign * block.second_allowance
    block.second_separation += sign * block.second_allowance


@helper
def warm_start(solver: ContactSolver) -> None:
    """Add the last impulses to the `kicks` of one substep, and measure the listed blocks."""
    for i in range(solver.tally.blocks):
        block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1 != 0
        prefetch_block(solver, solver.order, i, solver.tally.blocks, WARM_LINES)
        measure_block(solver, block, two_points)
        block.earlier_impulse += block.tick_impulse
        block.last_impulse, block.tick_impulse = block.tick_impulse, 0.0 * block.tick_impulse
        normal, tangent = block.impulse, block.friction_impulse
        torque_a, torque_b = tangent * block.lever_a, tangent * block.lever_b + normal * block.arm_b
        if two_points:
            torque_a += normal * block.arm_a + block.second_impulse * block.second_arm_a
            torque_b += block.second_impulse * block.second_arm_b
            normal += block.second_impulse
        if solver.tally.has_rolling and bits_of(block.rolling > 0.0):
            torque_a, torque_b = torque_a + block.rolling_impulse, torque_b + block.rolling_impulse
        xa, ya, angle_a = gather(solver.kicks, block.a)
        xb, yb, angle_b = gather(solver.kicks, block.b)
        x, y = normal * block.nx - tangent * block.ny, normal * block.ny + tangent * block.nx
        mass_a, mass_b = block.inverse_mass_a, block.inverse_mass_b
        scatter(
            solver.kicks,
            block.a,
            xa + mass_a * x,
            ya + mass_a * y,
            angle_a + block.inverse_moment_a * torque_a,
        )
        scatter(
            solver.kicks,
            block.b,
            xb - mass_b * x,
            yb - mass_b * y,
            angle_b - block.inverse_moment_b * torque_b,
        )


@helper
def _softness(solver: ContactSolver, period: float, damping: float) -> tuple[float, float]:
    """An implicit step of a spring asks for the speed `rate * depth`, and gives a `share` of that impulse.

    With the frequency w and the damping ratio z: rate = w / (2 z + h w), and share = q / (1 + q) for
    q = h w (2 z + h w). It sags by its load / (mass w^2).
    """
    frequency = math.tau / period
    turn = solver.tally.substep * frequency
    stiffness = turn * (2.0 * damping + turn)
    return frequency / (2.0 * damping + turn), stiffness / (1.0 + stiffness)


@inlined
def sag_at(level: int) -> float:
    """How far a ball's contact gives, for each unit of the acceleration that its force would cause."""
    return (BALL_SUBSTEPS_PER_SWING * LONGEST_SUBSTEP / (math.tau * substeps_at(level))) ** 2


@helper
def _solve_softly(solver: ContactSolver, substep: float) -> None:
    """The contacts are as soft as suits substeps of some length."""
    rate, share = _softness(solver, SUBSTEPS_PER_SWING * substep, DAMPING_RATIO)
    ball_rate, ball_share = _softness(solver, BALL_SUBSTEPS_PER_SWING * substep, DAMPING_RATIO)
    fixed_rate, _ = _softness(solver, SUBSTEPS_PER_SWING * substep, FIXED_DAMPING_RATIO)
    per_second = 1.0 / solver.tally.substep
    for i in range(solver.batch.size.blocks):
        block, shelf = solver.blocks[solver.batch.blocks[i]], solver.links[solver.batch.blocks[i]].shelf
        prefetch_block(solver, solver.batch.blocks, i, solver.batch.size.blocks, SOFT_LINES)
        is_fixed = shelf >= FIRST_FIXED_SHELF
        softness = (fixed_rate, FIXED_SHARE, 1.0) if is_fixed else (rate, share, OVER_RELAXATION)
        if not (is_fixed or shelf & 1):
            softness = ball_rate, ball_share, BALL_OVER_RELAXATION
        if solver.tally.has_springs and bits_of(block.give > 0.0):
            _solve_sprung(solver, block, shelf & 1 != 0, softness, SOFT_ON_FIXED if is_fixed else SOFT)
        elif is_fixed:
            solve_block(solver, block, shelf & 1 != 0, per_second, softness, SOFT_ON_FIXED, False)
        elif shelf & 1:
            solve_block(solver, block, True, per_second, softness, SOFT, False)
        else:
            solve_block(solver, block, False, per_second, softness, SOFT, False)


@helper
def _relax(solver: ContactSolver, stage: int, jumps: Table[Index], count: int) -> int:
    per_second = 1.0 / solver.tally.substep
    for i in range(solver.batch.size.blocks):
        block = solver.blocks[solver.batch.blocks[i]]
        two_points = solver.links[solver.batch.blocks[i]].shelf & 1 != 0
        prefetch_block(solver, solver.batch.blocks, i, solver.batch.size.blocks, RELAXED_LINES)
        if solver.tally.has_springs and bits_of(block.give > 0.0):
            measure_block(solver, block, two_points)
            _solve_sprung(solver, block, two_points, RIGID, stage)
        elif two_points:
            measure_block(solver, block, True)
            solve_block(solver, block, True, per_second, RIGID, stage, False)
        else:
            measure_block(solver, block, False)
            solve_block(solver, block, False, per_second, RIGID, stage, False)
        pressure = block.impulse + block.second_impulse if two_points else block.impulse
        block.tick_impulse += pressure
        if stage == LAST_RELAX:
            prefetch_block(solver, solver.batch.blocks, i, solver.batch.size.blocks, JUMP_LINES)
            add_to(solver.loads, block.a, per_second * pressure * block.inverse_mass_a)
            add_to(solver.loads, block.b, per_second * pressure * block.inverse_mass_b)
            usual = JUMP * block.last_impulse + JUMP_THRESHOLDS * block.threshold * block.mass
            count = list_owners(block, bits_of(block.tick_impulse > usual), jumps, count)
    return count


@helper
def _solve_sprung(
    solver: ContactSolver, block: Block, two_points: bool, softness: Softness, stage: int
) -> None:
    solve_block(solver, block, two_points, 1.0 / solver.tally.substep, softness, stage, True)
