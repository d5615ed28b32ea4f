"""Keeps the forces of joints, and breaks those that are overloaded."""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.scene.joint_tables import LOW, PULLEY, ROWS_PER_JOINT, Joint
from carom.engine.scene.joints import drop_joint
from carom.engine.scene.tolerances import SATURATED
from carom.engine.solver.rows import JOINT, Row, only_turns


@helper
def clear_loads(joint: Joint) -> None:
    joint.force_x = joint.force_y = joint.torque = 0.0
    for role in range(ROWS_PER_JOINT):
        joint.loads[role] = 0.0


@helper
def keep_load(joint: Joint, row: Row, force: float) -> None:
    """Add the force along one of a joint's rows to its load."""
    joint.loads[row.role - JOINT] = force
    if row.role == JOINT + LOW and joint.spec.kind == PULLEY:  # Its stop is no part of its rope.
        return
    joint.force_x, joint.force_y = joint.force_x + force * row.of_a.x, joint.force_y + force * row.of_a.y
    if only_turns(row):
        joint.torque += force * row.of_a.angle


@helper
def note_if_overloaded(sim: Simulation, index: int) -> None:
    joint = sim.joints[index]
    spec, force, torque = joint.spec, length(joint.force_x, joint.force_y), abs(joint.torque)
    if force >= spec.strength * (1.0 - SATURATED) or torque >= spec.torque_strength * (1.0 - SATURATED):
        event = sim.breaks[sim.counts.breaks]
        event.joint, event.slot, event.time, event.x, event.y = (
            index,
            spec.slot,
            sim.world.time,
            joint.x,
            joint.y,
        )
        event.force, event.torque = force, torque
        sim.counts.breaks += 1
        spec.strength = spec.torque_strength = math.inf  # Its other rows must not break it again.


@helper
def break_joints(sim: Simulation, first: int) -> None:
    """Drop those of the rows of `breaks` from one on, once the segments are laid.

    Sooner, that would take their bodies' contacts out of a soft step that counts on them.
    """
    for i in range(first, sim.counts.breaks):
        drop_joint(sim, sim.breaks[i].joint)
    if sim.loans.borrows:  # No world hears of a prediction's.
        sim.counts.breaks = first
    sim.clock.watched |= sim.counts.breaks > first
