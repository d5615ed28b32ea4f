"""Mends overlaps and joints that have slipped, by a motion that the bodies do not keep."""

import math

from carom.engine.character.footing import stands_here, up_for
from carom.engine.constraints.assembly import is_saturated
from carom.engine.constraints.damping import pull_at
from carom.engine.constraints.jerks import solve_through_jerks
from carom.engine.constraints.tables import DAMPER, FIRST_POINT, Simulation
from carom.engine.constraints.tolerances import (
    CORE,
    CORRECTION_DAMPING,
    CORRECTION_SPEED,
    FASTEST_CORRECTION,
    INTERLOCKED,
    JOINT_TURN,
    LEEWAY,
    SETTLING,
)
from carom.engine.core.elementary import cos_sin
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT
from carom.engine.scene.modes import is_bound
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import give_of
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.solver.rows import (
    BILATERAL,
    BOUNDED,
    GROUND,
    JOINT,
    UNILATERAL,
    Row,
    SolverBody,
    speed_along,
)


@helper
def correct_positions(sim: Simulation) -> None:
    """Solve the island again, for its rows' corrections alone (split impulses). The members get those."""
    island, members = sim.island, sim.island.members
    for i in range(island.extent.count):
        row = island.rows[i]
        spare = row.target - speed_along(row, members[row.a], members[row.b])
        row.target = row.correction if row.correction != 0.0 or row.kind != UNILATERAL else min(spare, 0.0)
        is_within = not is_saturated(row)
        # A winch that slips gives way here too, or it would squeeze out what it presses.
        holds = row.kind != BOUNDED and (row.role < JOINT or is_within)
        # Friction that holds does so here too, or a heavy body would squeeze light ones out from under it.
        row.friction *= is_within
        row.most = math.inf if holds else 0.0
        row.least = -math.inf if holds and row.kind == BILATERAL else 0.0
        row.impulse = 0.0
        if row.role >= DAMPER:
            island.arcs[i].bend = 0.0
        elif row.correction > 0.0:
            _limit_speed(sim, row)
    for i in range(1, island.extent.size):
        members[i].vx = members[i].vy = members[i].spin = 0.0
    if island.task.walks:
        for i in range(island.extent.count):
            if island.rows[i].role == FIRST_POINT:
                step_down(sim, island.rows[i].owner)
    island.task.overdamping, island.extent.drops_impulses = CORRECTION_DAMPING, True
    solve_through_jerks(sim)
    share = _allowed_share(sim)
    for i in range(1, island.extent.size):
        store(members[i], share * load(members[i]))


@inlined
def _allowed_share(sim: Simulation) -> float:
    """One for all: a joint's ends must move together, and a load must not be lifted off what bears it."""
    island, members, share = sim.island, sim.island.members, 1.0
    for i in range(1, island.extent.size):
        share = min(share, JOINT_TURN / (abs(members[i].spin) * island.task.h))
        share = min(share, _share_for_speed(sim, members[i]))
    for i in range(island.extent.count if island.task.jointed else 0):
        row = island.rows[i]
        if row.role == DAMPER and pull_at(sim, i) > 0.0:
            swing = abs(speed_along(row, members[row.a], members[row.b])) * island.arcs[i].curvature
            share = min(share, JOINT_TURN / (swing * island.task.h))
    return share


@helper
def _share_for_speed(sim: Simulation, member: SolverBody) -> float:
    """Only joints and characters are moved at any speed."""
    state = sim.states[member.owner]
    speed = length(member.vx, member.vy) + abs(member.spin) * state.extent
    return 1.0 if is_bound(state) else FASTEST_CORRECTION * state.size / speed


@inlined
def _limit_speed(sim: Simulation, row: Row) -> None:
    """A deep contact counts for as much more as it asks for less.

    So bodies that do not fit share their overlap evenly. Otherwise a few would take it all, and never rest.
    """
    pair = sim.pairs[row.owner]
    row.target = min(row.target, CORRECTION_SPEED * smaller_size(sim.states[pair.a], sim.states[pair.b]))
    row.priority = row.correction / row.target
    if row.b != GROUND and sim.island.task.jointed and _may_be_interlocked(sim, pair):
        row.priority *= INTERLOCKED


@inlined
def _may_be_interlocked(sim: Simulation, pair: Pair) -> bool:
    """Whether joints may be all that keeps two in each other. Anchored ones may be under a strain instead."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    is_loose = (a.first_joint != 0 or b.first_joint != 0) and not (a.is_anchored or b.is_anchored)
    return pair.displaced or is_loose


@helper
def correct_poses(sim: Simulation) -> None:
    """Make the members' corrections at once, so that any soft contacts can resist.

    A character that the soft step does not move gets its own as a speed, for it may fall along a curve.
    """
    island = sim.island
    for i in range(1, island.extent.size):
        member = island.members[i]
        state, pose = sim.states[member.owner], sim.solver.poses[member.owner + 1]
        if state.walks and not island.task.is_open:
            state.correction_x, state.correction_y, state.correction_spin = member.vx, member.vy, member.spin
        else:
            store(pose, load(pose) + island.task.h * load(member))


@helper
def step_down(sim: Simulation, index: int) -> None:
    """Send a character that stands on a pair across its gap."""
    pair = sim.pairs[index]
    for slot in (pair.a, pair.b):
        if pair.gap > 0.0 and stands_here(pair, slot):
            member, compound = sim.island.members[sim.states[slot].solver_index], sim.compounds[slot]
            x, y = up_for(sim, slot)
            rise = x * compound.nx + y * compound.ny
            if rise < cos_sin(sim.bodies[slot].max_slope)[0]:  # Straight down, it would miss a step's edge.
                x, y, rise = compound.nx, compound.ny, 1.0
            speed = pair.gap / (rise * sim.island.task.h)
            member.vx, member.vy = -x * speed, -y * speed


@helper
def note_sinking(sim: Simulation) -> None:
    """Let each body lie as deep in all static colliders as it does in those that hold it.

    So it passes over the seams of a floor, and meets a wall only if it would go deeper.
    """
    for i in range(sim.island.extent.count):
        if sim.island.rows[i].role == FIRST_POINT and sim.island.rows[i].b == GROUND:
            pair = sim.pairs[sim.island.rows[i].owner]
            body = sim.states[pair.a]
            least, spare = pair.gap + give_of(sim, pair), 2.0 * LEEWAY
            if pair.own == POINT:
                v, member = sim.solver.velocities[pair.a + 1], sim.island.members[body.solver_index]
                x, y = (v.x + member.vx, v.y + member.vy) if sim.island.task.displaced else (v.x, v.y)
                rate = pair.nx * (x - pair.vx) + pair.ny * (y - pair.vy)
                least, spare = least + min(sim.island.task.h * rate, 0.0), SETTLING
            if pair.force > 0.0 or least < 0.0:
                sunk = max(-least, 0.0) + spare * body.size
                body.sunk = min(max(body.sunk, sunk), (1.0 - CORE) * body.size)
