"""Keeps the forces of joints, breaks those that are overloaded, and steadies bodies under a great pull."""

import math

from carom.engine.constraints.assembly import add_bent_row, bound_row
from carom.engine.constraints.joint_ends import next_row
from carom.engine.constraints.tables import DAMPER, JOINT, Simulation
from carom.engine.constraints.tolerances import STABLE_SWING
from carom.engine.core.kernel import helper
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.joint_tables import ROWS_PER_JOINT, Joint
from carom.engine.scene.joints import drop_joint
from carom.engine.scene.tolerances import SATURATED
from carom.engine.solver.rows import BOUNDED, Row, Triple


@helper
def clear_loads(joint: Joint) -> None:
    joint.force_x = joint.force_y = joint.torque = 0.0
    for role in range(ROWS_PER_JOINT):
        joint.loads[role] = 0.0


@helper
def keep_load(joint: Joint, row: Row, force: float) -> None:
    """Add the force along one of a joint's rows to its load."""
    joint.loads[row.role - JOINT] = force
    joint.force_x, joint.force_y = joint.force_x + force * row.of_a.x, joint.force_y + force * row.of_a.y
    if row.of_a.x == 0.0 and row.of_a.y == 0.0:
        joint.torque += force * row.of_a.angle


@helper
def break_if_overloaded(sim: Simulation, index: int) -> None:
    joint = sim.joints[index]
    spec, force, torque = joint.spec, length(joint.force_x, joint.force_y), abs(joint.torque)
    if force >= spec.strength * (1.0 - SATURATED) or torque >= spec.torque_strength * (1.0 - SATURATED):
        if spec.slot != NONE:
            event = sim.breaks[sim.counts.breaks]
            event.slot, event.time, event.x, event.y = spec.slot, sim.world.time, joint.x, joint.y
            event.force, event.torque, sim.clock.watched = force, torque, True
            sim.counts.breaks += 1
        drop_joint(sim, index)
        spec.strength = spec.torque_strength = math.inf  # Its other rows must not break it again.


@helper
def note_stiffness(sim: Simulation, joint: Joint) -> None:
    """A pull F on an arm r turns a body back with the geometric stiffness F r."""
    ends, force = sim.island.task.ends, length(joint.force_x, joint.force_y)
    for slot, x, y in ((joint.spec.a, ends.a_x, ends.a_y), (joint.spec.b, ends.b_x, ends.b_y)):
        if slot != NONE and sim.states[slot].mode > KINEMATIC:
            sim.island.loads[sim.states[slot].solver_index].stiffness += force * length(x, y)


@helper
def damp_turning(sim: Simulation) -> None:
    """Damp each member's spin just enough to make its geometric stiffness k stable (Andrews, 2017).

    Rows are straight for a tick, so k acts as an explicit spring, which grows without end once h^2 k
    is a few times the moment. Below STABLE_SWING times that, nothing is damped.
    """
    island = sim.island
    for i in range(1, island.extent.size):
        member = island.members[i]
        excess = island.task.h**2 * island.loads[i].stiffness * member.inverse_moment / STABLE_SWING
        if excess > 1.0:
            member.spin, member.inverse_moment = member.spin / excess, member.inverse_moment / excess


@helper
def damp_swing(sim: Simulation, index: int, of_a: Triple, of_b: Triple, stiffness: float) -> None:
    """The same across a rod or a rope, whose geometric stiffness is its pull over its length."""
    spec, island, row = sim.joints[index].spec, sim.island, next_row(sim)
    if 0.0 < stiffness < math.inf and add_bent_row(sim, spec.a, spec.b, of_a, of_b):
        damping = island.task.h**2 * stiffness - STABLE_SWING * row.mass
        bound_row(row, BOUNDED, index, DAMPER, 0.0, spec.strength * island.task.h)
        row.softness = 1.0 / damping
        island.extent.count -= not damping > 0.0
