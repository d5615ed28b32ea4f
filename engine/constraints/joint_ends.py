"""Finds how the two ends of the joint at hand lie and move, and adds rows that act at them.

A segment is a chord of the arc that a joint's point should follow. Each row aims along that chord,
as in the SHAKE method. Holding the tangent instead would bleed a pendulum's energy at every tick.
"""

import math

from carom.engine.constraints.assembly import add_bent_row, bound_row, driven_speed, member_of
from carom.engine.constraints.tables import DAMPER, Arc, Ends, Simulation
from carom.engine.constraints.tolerances import JOINT_PLAY, JOINT_TURN
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.core.vectors import turned, turned_by
from carom.engine.motion.path import elapsed, state_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.joint_tables import Joint
from carom.engine.solver.rows import BOUNDED, GROUND, JOINT, UNILATERAL, Row, Triple, only_turns

Axis = tuple[float, float, float, float]
"""What a row measures, a way along (x, y) plus `twist` times the turn; and how fast (x, y) swings."""

TURN = 0.0, 0.0, 1.0, 0.0


@inlined
def find_ends(sim: Simulation, joint: Joint, is_pinned: bool) -> None:
    """The points of a pinned joint move as one, so no row needs their velocities."""
    spec, ends = joint.spec, sim.island.task.ends
    ends.a, ends.b, ends.play, ends.is_driven = (
        member_of(sim, spec.a),
        member_of(sim, spec.b),
        math.inf,
        False,
    )
    x, y, vx, vy, ends.a_x, ends.a_y, ends.a_angle, ends.a_spin = _end_of(
        sim, spec.a, ends.a, spec.a_x, spec.a_y
    )
    bx, by, bvx, bvy, ends.b_x, ends.b_y, ends.b_angle, ends.b_spin = _end_of(
        sim, spec.b, ends.b, spec.b_x, spec.b_y
    )
    ends.x, ends.y, joint.x, joint.y = x - bx, y - by, x, y
    if is_pinned:
        ends.vx = ends.vy = 0.0
    else:
        ends.vx, ends.vy, ends.b_vx, ends.b_vy = vx - bvx, vy - bvy, bvx, bvy


@inlined
def _end_of(
    sim: Simulation, slot: int, member: int, x: float, y: float
) -> tuple[float, float, float, float, float, float, float, float]:
    """The position and velocity of a body's point, its arm from the centre, and the body's angle and spin."""
    load, ends = sim.island.loads[member], sim.island.task.ends
    if member != GROUND:
        at_x, at_y, angle, ends.play = load.pose.x, load.pose.y, load.pose.angle, min(ends.play, load.play)
        vx, vy, spin = load.velocity.x, load.velocity.y, load.velocity.angle
        x, y = turned(x - load.centre_x, y - load.centre_y, load.cos, load.sin)
    elif slot == NONE:
        return x, y, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    else:
        at_x, at_y, vx, vy, angle, spin = _fixed_motion(sim, slot)
        x, y = turned_by(x, y, angle)
        ends.is_driven |= sim.states[slot].mode == KINEMATIC
    return at_x + x, at_y + y, vx - spin * y, vy + spin * x, x, y, angle, spin


@helper
def _fixed_motion(sim: Simulation, slot: int) -> tuple[float, float, float, float, float, float]:
    body, path = sim.bodies[slot], sim.states[slot].path
    if sim.states[slot].mode == STATIC:
        return body.x, body.y, 0.0, 0.0, body.angle, 0.0
    return state_at(path, elapsed(path, sim.world.time))


@inlined
def next_row(sim: Simulation) -> Row:
    return sim.island.rows[sim.island.extent.count]


@inlined
def last_arc(sim: Simulation) -> Arc:
    return sim.island.arcs[sim.island.extent.count - 1]


@helper
def speed_on(ends: Ends, axis: Axis) -> float:
    """That which the bodies had along an axis before this tick."""
    x, y, twist, _ = axis
    return (
        x * ends.vx
        + y * ends.vy
        + twist * (ends.a_spin - ends.b_spin)
        + ends.b_spin * (x * ends.y - y * ends.x)
    )


@inlined
def add_axis_row(sim: Simulation, index: int, role: int, kind: int, axis: Axis, most: float) -> bool:
    """Add a row that acts at the point of a, with a bound on its force. False if it could move nothing."""
    ends, (x, y, twist, _) = sim.island.task.ends, axis
    arm_a = twist + ends.a_x * y - ends.a_y * x
    arm_b = twist + (ends.b_x + ends.x) * y - (ends.b_y + ends.y) * x
    return add_joint_row(sim, index, role, kind, (x, y, arm_a), (x, y, arm_b), most)


@inlined
def _add_between_ends(sim: Simulation, index: int, of_a: Triple, of_b: Triple) -> bool:
    ends, spec, target = sim.island.task.ends, sim.joints[index].spec, 0.0
    if ends.is_driven:
        target = driven_speed(sim, spec.b, of_b) - driven_speed(sim, spec.a, of_a)
    return add_bent_row(sim, ends.a, ends.b, of_a, of_b, target)


@inlined
def add_joint_row(
    sim: Simulation, index: int, role: int, kind: int, of_a: Triple, of_b: Triple, most: float
) -> bool:
    joint, row, h = sim.joints[index], next_row(sim), sim.island.task.h
    if not _add_between_ends(sim, index, of_a, of_b):
        return False
    # A joint that breaks gives no more than it can.
    most = min(most, joint.spec.torque_strength if only_turns(row) else joint.spec.strength)
    bound_row(row, kind, index, JOINT + role, joint.loads[role] * h, most * h)
    ends, arc = sim.island.task.ends, last_arc(sim)
    arc.out_a, arc.out_b = of_a[0] * ends.a_x + of_a[1] * ends.a_y, of_b[0] * ends.b_x + of_b[1] * ends.b_y
    arc.bend = 0.0
    return True


@helper
def hold(
    sim: Simulation, index: int, role: int, kind: int, axis: Axis, gap: float, rate: float, most: float
) -> None:
    """Keep a gap at 0, or for a UNILATERAL above it, while the joint itself closes it at a rate.

    With u its direction, d from point to point and J a quarter turn,
    (u . d)'' = u . d'' + 2 swing Ju . d' - swing^2 u . d.
    """
    ends, row, (x, y, twist, swing) = sim.island.task.ends, next_row(sim), axis
    if add_axis_row(sim, index, role, kind, axis, most):
        fastest = JOINT_TURN * sim.island.task.rate
        swing = min(max(swing, -fastest), fastest)
        bend = min(abs(ends.b_spin), fastest) ** 2 * (x * ends.b_x + y * ends.b_y)
        bend -= min(abs(ends.a_spin), fastest) ** 2 * (x * ends.a_x + y * ends.a_y)
        bend += swing * (2.0 * (x * ends.vy - y * ends.vx) - swing * (x * ends.x + y * ends.y))
        row.target += rate
        aim_row(sim, row, gap, bend, ends.play if twist == 0.0 else JOINT_PLAY)


@inlined
def aim_row(sim: Simulation, row: Row, gap: float, bend: float, play: float) -> None:
    """For a gap whose second derivative has `bend` beyond what the row's speed accounts for."""
    task = sim.island.task
    if not task.struck:  # An impact takes no time. To aim for the bend there would do work, at any leverage.
        last_arc(sim).bend = -0.5 * task.h * bend
        row.target += last_arc(sim).bend
    if row.kind == UNILATERAL and gap >= 0.0:
        row.target -= gap * task.rate
    else:
        row.correction = -gap * task.rate
        task.displaced = task.displaced or abs(gap) > play


@helper
def add_damper(
    sim: Simulation, index: int, of_a: Triple, of_b: Triple, first: int, end: int, curvature: float
) -> None:
    """Add a row across a rod or a rope, which is idle until the pull of some earlier rows needs it."""
    row = next_row(sim)
    is_pulled = first < end and curvature < math.inf
    if is_pulled and _add_between_ends(sim, index, of_a, of_b):
        bound_row(row, BOUNDED, index, DAMPER, 0.0, 0.0)
        row.leader, row.last_leader = first, end - 1
        last_arc(sim).curvature, last_arc(sim).bend = curvature, 0.0
