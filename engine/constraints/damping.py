"""Keeps light bodies steady under a great pull of their joints.

A pull F on an arm r turns a body back with the geometric stiffness k = F r, and one on a rope of length l
swings it back with F / l. Rows are straight for a tick, so k acts as an explicit spring, which grows without
end once h^2 k is a few times the inertia. So each is damped just enough (Andrews, Teichmann and Kry, 2017).
A pull that turns along with its body is no such spring, so the damping leaves the turn that all share.
"""

from carom.engine.constraints.tables import DAMPER, Simulation
from carom.engine.constraints.tolerances import JOINT_TURN, LONG_ARM, STABLE_SWING
from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import GROUND, JOINT, Row, speed_along, speed_between


@inlined
def note_long_arm(sim: Simulation, of_a: float, of_b: float) -> None:
    """Spare a bob the damping that its own small moment would seem to need.

    This takes the squares of the arms across which the joint at hand is rigid. Links with arms alike can
    zigzag while their centres stay, but a body with much the longer arm cannot. Half of each one's inertia
    is left to its other joints.
    """
    island, ends = sim.island, sim.island.task.ends
    of_a, of_b = of_a if ends.a != GROUND else 0.0, of_b if ends.b != GROUND else 0.0
    if max(of_a, of_b) > LONG_ARM**2 * min(of_a, of_b):
        bob, other = (ends.a, island.members[ends.b]) if of_a > of_b else (ends.b, island.members[ends.a])
        response = (
            island.members[bob].inverse_mass + other.inverse_mass + min(of_a, of_b) * other.inverse_moment
        )
        island.loads[bob].swung_moment += 0.5 * max(of_a, of_b) / response


@helper
def damp_for_last_pulls(sim: Simulation) -> None:
    """Go by the impulses that the rows start from."""
    if measure_pulls(sim)[0] > 1.0:
        damp(sim)


@helper
def measure_pulls(sim: Simulation) -> tuple[float, float]:
    """Note the stiffness to damp for, of each member and of each rope's swing.

    Return how many times the greatest is as much as is stable, and the work of aiming for the chords.
    """
    island, loads, rows, arcs = sim.island, sim.island.loads, sim.island.rows, sim.island.arcs
    most = work = 0.0
    for i in range(island.extent.size):
        loads[i].stiffness = 0.0
    for i in range(island.extent.count):
        row, arc = rows[i], arcs[i]
        if row.role >= JOINT:
            loads[row.a].stiffness -= row.impulse * arc.out_a
            loads[row.b].stiffness += row.impulse * arc.out_b
            work += row.impulse * arc.bend
        elif row.role == DAMPER:
            speed = speed_along(row, island.members[row.a], island.members[row.b]) - row.target
            arc.stiffness = pull_at(sim, i) * arc.curvature * _caution(sim, speed * arc.curvature)
            most = max(most, _inertia_for_swing(sim, i) / (row.mass + _added_inertia(row)))
            work += row.impulse * arc.bend
    for i in range(1, island.extent.size):
        loads[i].stiffness *= _caution(sim, island.members[i].spin)
        most = max(most, _excess_of(sim, i))
    return most, work


@inlined
def _caution(sim: Simulation, rate: float) -> float:
    """How many times its pull a link is damped for, if it turns at a rate.

    One that turns faster than its rows can follow would flip beyond straight, and let its load go on.
    """
    task = sim.island.task
    return task.overdamping or max((rate * (task.h / JOINT_TURN)) ** 2, 1.0)


@inlined
def _excess_of(sim: Simulation, member: int) -> float:
    island = sim.island
    moment = abs(island.loads[member].stiffness) * (island.task.h / STABLE_SWING)
    return (moment - island.loads[member].swung_moment) * island.members[member].inverse_moment


@inlined
def pull_at(sim: Simulation, damper: int) -> float:
    """The size of the impulse along the rod or the rope that a row lies across."""
    rows, pull = sim.island.rows, 0.0
    for i in range(rows[damper].leader, rows[damper].last_leader + 1):
        pull += abs(rows[i].impulse)
    return pull


@inlined
def _inertia_for_swing(sim: Simulation, damper: int) -> float:
    """The mass across a rope at which its pull would be stable."""
    return sim.island.arcs[damper].stiffness * (sim.island.task.h / STABLE_SWING)


@inlined
def _added_inertia(damper: Row) -> float:
    return 1.0 / (STABLE_SWING * damper.softness) if damper.most > 0.0 else 0.0


@helper
def _common_spin(sim: Simulation) -> float:
    """The mean of the bodies' last spins and the ropes' swings, each by its stiffness.

    For a taut chain that is the rate at which the line between its ends turns, and so its pull.
    """
    island, total, weights = sim.island, 0.0, 0.0
    for i in range(1, island.extent.size):
        weight = abs(island.loads[i].stiffness)
        total, weights = total + weight * island.loads[i].velocity.angle, weights + weight
    for i in range(island.extent.count):
        if island.rows[i].role == DAMPER:
            row, pull = island.rows[i], pull_at(sim, i)
            speed = speed_between(row, island.loads[row.a].velocity, island.loads[row.b].velocity)
            total += pull * (speed - row.target)
            weights += pull / island.arcs[i].curvature
    fastest = JOINT_TURN * island.task.rate
    return min(max(total / weights, -fastest), fastest) if weights > 0.0 else 0.0


@inlined
def _shared(own: float, common: float) -> float:
    """The part of a rate that it has in common with another. So damping never makes it greater."""
    return min(max(common, min(own, 0.0)), max(own, 0.0))


@helper
def damp(sim: Simulation) -> None:
    """After `measure_pulls`, and before the rows have changed the velocities."""
    island = sim.island
    common_spin = 0.0 if island.task.struck else _common_spin(sim)
    for i in range(1, island.extent.size):
        member, excess = island.members[i], _excess_of(sim, i)
        if excess > 1.0:
            own, added = island.loads[i], (excess - 1.0) / member.inverse_moment
            kept = _shared(member.spin, _shared(own.velocity.angle, common_spin))
            own.added_moment, own.added_momentum = own.added_moment + added, own.added_momentum + added * kept
            member.spin = kept + (member.spin - kept) / excess
            member.inverse_moment /= excess
    for i in range(island.extent.count):
        row = island.rows[i]
        lacking = _inertia_for_swing(sim, i) - row.mass if row.role == DAMPER else 0.0
        if lacking > 0.0 and lacking > _added_inertia(row):
            most = sim.joints[row.owner].spec.strength * island.task.h
            row.softness, row.least, row.most = 1.0 / (STABLE_SWING * lacking), -most, most
        if row.role == DAMPER and row.most > 0.0:
            speed = speed_along(row, island.members[row.a], island.members[row.b]) - row.target
            island.arcs[i].bend = _shared(speed, common_spin / island.arcs[i].curvature)
            row.target += island.arcs[i].bend
