"""The rows of each kind of joint."""

import math

from carom.engine.constraints.damping import note_long_arm
from carom.engine.constraints.joint_ends import (
    TURN,
    Axis,
    add_damper,
    add_joint_row,
    aim_row,
    find_ends,
    hold,
    next_row,
)
from carom.engine.constraints.joint_ranges import add_limits, add_motor, nearest_turn
from carom.engine.constraints.joint_springs import add_drag, add_elastic, add_servo
from carom.engine.constraints.pulleys import add_pulley
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import JOINT_PLAY, JOINT_TURN, STABLE_SWING
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length, turned_by
from carom.engine.scene.joint_tables import DISTANCE, DRAG, FIRST, GEAR, HINGE, PULLEY, SECOND, SLIDER
from carom.engine.solver.rows import BILATERAL


@inlined
def add_joint_rows(sim: Simulation, index: int) -> None:
    """Add the rows of a joint whose dynamic bodies are members."""
    spec, task = sim.joints[index].spec, sim.island.task
    task.jointed = True
    task.breakable |= min(spec.strength, spec.torque_strength) < math.inf
    if spec.kind == HINGE:
        _add_hinge(sim, index)
    else:
        _add_unpinned(sim, index)


@helper
def _add_hinge(sim: Simulation, index: int) -> None:
    joint, ends, first = sim.joints[index], sim.island.task.ends, sim.island.extent.count
    spec = joint.spec
    find_ends(sim, joint, True)
    _add_pin(sim, index)
    note_long_arm(sim, ends.a_x**2 + ends.a_y**2, ends.b_x**2 + ends.b_y**2)
    if spec.max_force + spec.frequency > 0.0 or min(spec.high, joint.high) < math.inf:
        low, high = (joint.low, joint.high) if joint.high < math.inf else (spec.low, spec.high)
        turn = ends.a_angle - ends.b_angle - spec.angle
        _add_drives(sim, index, TURN, TURN, nearest_turn(turn, low, high), first)


@helper
def _add_unpinned(sim: Simulation, index: int) -> None:
    joint, ends, first = sim.joints[index], sim.island.task.ends, sim.island.extent.count
    spec = joint.spec
    find_ends(sim, joint, False)
    if spec.kind == DISTANCE:
        _add_distance(sim, index)
    elif spec.kind == DRAG:
        add_drag(sim, index)
    elif spec.kind == GEAR:
        _add_gear(sim, index)
    elif spec.kind == PULLEY:
        add_pulley(sim, index)
    else:
        x, y = turned_by(spec.axis_x, spec.axis_y, ends.b_angle)
        line = x, y, 0.0, ends.b_spin
        _lock(sim, index, FIRST, (-y, x, 0.0, ends.b_spin), x * ends.y - y * ends.x)
        note_long_arm(sim, (x * ends.a_x + y * ends.a_y) ** 2, (x * ends.b_x + y * ends.b_y) ** 2)
        if spec.kind == SLIDER:
            _lock(sim, index, SECOND, TURN, nearest_turn(ends.a_angle - ends.b_angle - spec.angle, 0.0, 0.0))
        _add_drives(sim, index, line, line if spec.kind == SLIDER else TURN, x * ends.x + y * ends.y, first)


@inlined
def _lock(sim: Simulation, index: int, role: int, axis: Axis, gap: float) -> None:
    hold(sim, index, role, BILATERAL, axis, gap, 0.0, math.inf)


@inlined
def _add_pin(sim: Simulation, index: int) -> None:
    """As `_lock` along x and along y. Most joints are hinges, and these axes spare most of the work."""
    ends, fastest = sim.island.task.ends, JOINT_TURN * sim.island.task.rate
    turn_a, turn_b = min(abs(ends.a_spin), fastest) ** 2, min(abs(ends.b_spin), fastest) ** 2
    row, of_a, of_b = next_row(sim), (1.0, 0.0, -ends.a_y), (1.0, 0.0, -(ends.b_y + ends.y))
    if add_joint_row(sim, index, FIRST, BILATERAL, of_a, of_b, math.inf):
        aim_row(sim, row, ends.x, turn_b * ends.b_x - turn_a * ends.a_x, ends.play)
    row, of_a, of_b = next_row(sim), (0.0, 1.0, ends.a_x), (0.0, 1.0, ends.b_x + ends.x)
    if add_joint_row(sim, index, SECOND, BILATERAL, of_a, of_b, math.inf):
        aim_row(sim, row, ends.y, turn_b * ends.b_y - turn_a * ends.a_y, ends.play)


@helper
def _add_drives(sim: Simulation, index: int, axis: Axis, driven: Axis, value: float, first: int) -> None:
    """The spring and the limits of the free coordinate, and the motor of that or of a wheel's turn."""
    spec = sim.joints[index].spec
    if spec.frequency > 0.0:
        add_servo(sim, index, axis, value, first)
    if spec.max_force > 0.0 and not spec.winds:
        add_motor(sim, index, driven)
    add_limits(sim, index, axis, value)


@helper
def _add_distance(sim: Simulation, index: int) -> None:
    joint, ends = sim.joints[index], sim.island.task.ends
    distance = length(ends.x, ends.y)
    x, y = (ends.x / distance, ends.y / distance) if distance > 0.0 else (1.0, 0.0)
    line = x, y, 0.0, (x * ends.vy - y * ends.vx) / distance if distance > 0.0 else 0.0
    first = sim.island.extent.count
    if joint.spec.stiffness > 0.0:
        add_elastic(sim, index, line, distance)
        # Across itself a spring is less stiff than along, so a soft one needs no damper.
        is_slack, h = sim.island.extent.count == first, sim.island.task.h
        if is_slack or joint.spec.stiffness * h**2 < STABLE_SWING * sim.island.rows[first].mass:
            return
    else:
        _add_drives(sim, index, line, line, distance, first)
    across_a, across_b = ends.a_x * x + ends.a_y * y, ends.b_x * x + ends.b_y * y
    add_damper(
        sim, index, (-y, x, across_a), (-y, x, across_b), first, sim.island.extent.count, 1.0 / distance
    )


@helper
def _add_gear(sim: Simulation, index: int) -> None:
    spec, ends, row = sim.joints[index].spec, sim.island.task.ends, next_row(sim)
    if add_joint_row(sim, index, FIRST, BILATERAL, (0.0, 0.0, 1.0), (0.0, 0.0, spec.ratio), math.inf):
        slip = ends.a_angle - spec.ratio * ends.b_angle - spec.angle
        aim_row(sim, row, nearest_turn(slip, 0.0, 0.0), 0.0, JOINT_PLAY)
