"""An island is open if its members have contacts in the soft step.

The direct solve takes those contacts to act as they last did. Its rows then go on into the soft step,
where they answer whatever the contacts change.
"""

import math

from carom.engine.constraints.assembly import add_bent_row, bound_row
from carom.engine.constraints.bodies import is_substepped, masses_under_drag
from carom.engine.constraints.joint_ends import next_row
from carom.engine.constraints.tables import DAMPER, ROWS_PER_PAIR, Simulation
from carom.engine.constraints.tolerances import JOINT_TURN, LEAST_ROW_SLIP, ROW_SLIP, SLIP_SHARE
from carom.engine.core.kernel import helper, inlined, tail
from carom.engine.core.lanes import first_lane, quad_of, store
from carom.engine.core.records import NONE, Table
from carom.engine.scene.joint_tables import ROWS_PER_JOINT
from carom.engine.solver.blocks import impulse_on
from carom.engine.solver.colouring import contact_of
from carom.engine.solver.contacts import STILL, substeps_at
from carom.engine.solver.rows import BOUNDED, GROUND, UNILATERAL, Row, only_turns, speed_along
from carom.engine.solver.soft_rows import divide_row


@helper
def apply_soft_contacts(sim: Simulation) -> None:
    """Add their last impulses to the members' velocities, and keep the warm start from doing so again."""
    solver, substeps = sim.solver, sim.solver.tally.substeps
    for i in range(1, sim.island.extent.size):
        member, body, x, y, torque = sim.island.members[i], sim.island.members[i].owner + 1, 0.0, 0.0, 0.0
        colours = solver.colours[body]
        while colours:
            contact = contact_of(solver, body, first_lane(colours))
            given, colours = impulse_on(contact, contact.a == body), colours & colours - 1
            x, y, torque = x + given[0], y + given[1], torque + given[2]
        member.vx += substeps * x * member.inverse_mass
        member.vy += substeps * y * member.inverse_mass
        member.spin += substeps * torque * member.inverse_moment
        state, kick = sim.states[member.owner], solver.kicks[body]
        inverse_mass, inverse_moment = masses_under_drag(state, sim.island.task.h)
        kick.x, kick.y, kick.angle = -x * inverse_mass, -y * inverse_mass, -torque * inverse_moment
        store(solver.inverse_masses[body], quad_of(inverse_mass, inverse_mass, inverse_moment, 0.0))


@helper
def spread_velocities(sim: Simulation) -> None:
    """Have the members reach their solved velocities by equal kicks, as all other bodies do.

    The rows are aimed for a whole tick at those velocities, so each gets a start that makes up for that.
    On a refined level, what the soft contacts last gave a light body is too great to go by for so long.
    """
    share = 1.0 / sim.solver.tally.substeps
    level = sim.states[sim.island.members[1].owner].level
    lead = 0.5 * (1.0 - share / substeps_at(level)) * sim.island.task.h
    for i in range(1, sim.island.extent.size):
        member = sim.island.members[i]
        velocity, kick = sim.solver.velocities[member.owner + 1], sim.solver.kicks[member.owner + 1]
        kick.x, kick.y = kick.x + share * (member.vx - velocity.x), kick.y + share * (member.vy - velocity.y)
        kick.angle += share * (member.spin - velocity.angle)
        pose = sim.solver.poses[member.owner + 1]
        start = lead if level == 0 or sim.solver.inverse_masses[member.owner + 1].x == 0.0 else 0.0
        pose.x, pose.y = pose.x + start * (member.vx - velocity.x), pose.y + start * (member.vy - velocity.y)
        pose.angle += start * (member.spin - velocity.angle)


@inlined
def most_rows(pairs: int, joints: int, characters: int) -> int:
    return ROWS_PER_PAIR * pairs + (ROWS_PER_JOINT + 2) * joints + 2 * characters


@inlined
def has_room_for_rows(sim: Simulation) -> bool:
    """For those of all islands of a tick, and for their copies."""
    counts = sim.counts
    counts.rows_wanted = 2 * most_rows(counts.pairs, counts.joints, counts.characters)
    return counts.rows_wanted <= len(sim.island.rows)


@inlined
def kept_rows(sim: Simulation) -> Table[Row]:
    return tail(sim.island.rows, len(sim.island.rows) - sim.progress.kept_rows)


@helper
def keep_rows(sim: Simulation) -> None:
    """Copy the solved rows to the end of their table, before those of earlier islands."""
    island, solved, kept = sim.island, sim.island.extent.count, sim.solver.islands[sim.solver.tally.islands]
    for i in range(1, island.extent.size):
        if island.loads[i].added_moment > 0.0:
            _add_spin_damper(sim, i)
    kept.allowed_slip, kept.level = _allowed_slip(sim), sim.states[island.members[1].owner].level
    earlier = sim.progress.kept_rows
    for i in range(island.extent.count - 1, -1, -1):
        source = island.rows[i]
        speed = speed_along(source, island.members[source.a], island.members[source.b])
        if not _is_idle(source, speed, island.task.rate):
            sim.progress.kept_rows += 1
            kept_rows(sim)[0] = source
            row = kept_rows(sim)[0]
            row.a, row.b, row.speed = _body(sim, row.a), _body(sim, row.b), speed
            row.leader, row.last_leader = row.leader - i, row.last_leader - i
            divide_row(sim.solver, row, kept.level)
    kept.rows, island.extent.count = sim.progress.kept_rows - earlier, solved
    sim.solver.tally.islands += 1


@inlined
def _is_idle(row: Row, speed: float, rate: float) -> bool:
    """Whether a row is a damper that is not needed, or an angle's limit that is out of reach in this tick."""
    is_far = row.kind == UNILATERAL and only_turns(row) and speed - row.target > JOINT_TURN * rate
    return row.role >= DAMPER and (is_far or row.most == row.least == 0.0)


@helper
def _add_spin_damper(sim: Simulation, member: int) -> None:
    """A row answers the soft contacts. A mere kick would go on opposing those that have let go."""
    row, own = next_row(sim), sim.island.loads[member]
    target = own.added_momentum / own.added_moment
    if add_bent_row(sim, member, GROUND, (0.0, 0.0, 1.0), (0.0, 0.0, 0.0), target):
        given = own.added_momentum - own.added_moment * sim.island.members[member].spin
        bound_row(row, BOUNDED, NONE, DAMPER, given, math.inf)
        row.softness = 1.0 / own.added_moment


@inlined
def _allowed_slip(sim: Simulation) -> float:
    """The speed by which the rows may leave a member out. An island that is coming to rest allows less."""
    island, size, spread = sim.island, math.inf, 0.0
    for i in range(1, island.extent.size):
        member, first = island.members[i], island.members[1]
        size = min(size, sim.states[member.owner].size)
        spread = max(spread, abs(member.vx - first.vx) + abs(member.vy - first.vy))
    pace = size * island.task.rate
    return min(max(SLIP_SHARE * spread, LEAST_ROW_SLIP * pace), ROW_SLIP * pace)


@inlined
def _body(sim: Simulation, member: int) -> int:
    return STILL if member == GROUND else sim.island.members[member].owner + 1


@helper
def list_active(sim: Simulation) -> None:
    """List the bodies of the soft step again, now that the direct solve has had its say."""
    count = 0
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        sim.solver.active[count] = slot + 1
        count += is_substepped(sim, slot)
    sim.solver.tally.bodies = count
