"""The rows that bound and drive a joint's free coordinate: limits that may move, motors and winches."""

import math

from carom.engine.constraints.joint_ends import Axis, add_axis_row, hold, next_row
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import JOINT_TURN
from carom.engine.core.kernel import helper, inlined
from carom.engine.scene.joint_tables import HIGH, LOW, MOTOR, SPRING, Joint
from carom.engine.scene.joints import distance_between, shortest_length
from carom.engine.scene.tolerances import EASING, SATURATED
from carom.engine.solver.rows import BILATERAL, BOUNDED, UNILATERAL


@helper
def nearest_turn(turn: float, low: float, high: float) -> float:
    """Of the angles that are whole turns from this one, and so the same pose, that for a joint's limits."""
    if high - low < math.tau:
        return turn - math.tau * math.floor((turn - 0.5 * (low + high)) / math.tau + 0.5)
    if turn > high + JOINT_TURN:
        return turn - math.tau * math.ceil((turn - high - JOINT_TURN) / math.tau)
    if turn < low - JOINT_TURN:
        return turn + math.tau * math.ceil((low - JOINT_TURN - turn) / math.tau)
    return turn


@helper
def add_motor(sim: Simulation, index: int, axis: Axis) -> None:
    spec, row = sim.joints[index].spec, next_row(sim)
    if add_axis_row(sim, index, MOTOR, BOUNDED, axis, spec.max_force):
        row.target += spec.speed


@helper
def add_limits(sim: Simulation, index: int, axis: Axis, value: float) -> None:
    """In a tick this moves them on, too."""
    joint, task, (x, y, twist, swing) = sim.joints[index], sim.island.task, axis
    spec, low_step, high_step, wound = joint.spec, 0.0, 0.0, 0.0
    if not task.struck:
        wound = wind(sim, joint, value) if spec.winds else 0.0
        if joint.low != spec.low or joint.high != spec.high:
            low_step, high_step = _approach_spec(joint, value, task.h)
    most, rate = spec.max_force if spec.winds else math.inf, task.rate
    if joint.low > -math.inf:
        kind = BILATERAL if joint.low == joint.high and low_step == high_step else UNILATERAL
        hold(sim, index, LOW, kind, axis, value - joint.low, (wound + low_step) * rate, most)
    if joint.high < math.inf and (joint.low < joint.high or low_step != high_step):
        hold(
            sim,
            index,
            HIGH,
            UNILATERAL,
            (-x, -y, -twist, swing),
            joint.high - value,
            -(wound + high_step) * rate,
            most,
        )
    if not task.struck:
        joint.low, joint.high = (
            _moved(joint.low, low_step, spec.low),
            _moved(joint.high, high_step, spec.high),
        )
        lengthen(joint, wound)
        joint.pace *= joint.low != spec.low or joint.high != spec.high


@helper
def _approach_spec(joint: Joint, value: float, h: float) -> tuple[float, float]:
    """How far each limit moves in this tick. Room that is not in use is given up at once."""
    spec = joint.spec
    if joint.low < joint.high or spec.low < spec.high:
        joint.low = max(joint.low, min(spec.low, value)) if spec.low > -math.inf else spec.low
        joint.high = min(joint.high, max(spec.high, value)) if spec.high < math.inf else spec.high
    low, high = distance_between(joint.low, spec.low), distance_between(joint.high, spec.high)
    joint.pace = max(joint.pace, max(low, high) / EASING)
    low, high = min(low, joint.pace * h), min(high, joint.pace * h)
    return low if spec.low > joint.low else -low, high if spec.high > joint.high else -high


@inlined
def _moved(bound: float, step: float, goal: float) -> float:
    return goal if distance_between(bound, goal) <= abs(step) else bound + step


@helper
def wind(sim: Simulation, joint: Joint, distance: float) -> float:
    """Let an overloaded winch slip to the distance of its ends. Returns how far it winds in this tick."""
    spec = joint.spec
    if abs(joint.loads[LOW] + joint.loads[HIGH] + joint.loads[SPRING]) >= spec.max_force * (1.0 - SATURATED):
        slip, stretch = (
            distance - joint.high,
            spec.max_force / spec.stiffness if spec.stiffness > 0.0 else 0.0,
        )
        lengthen(joint, max(slip - stretch, 0.0) + (0.0 if spec.only_pulls else min(slip + stretch, 0.0)))
    return max(spec.speed * sim.island.task.h, min(shortest_length(sim, spec) - spec.high, 0.0))


@inlined
def lengthen(joint: Joint, by: float) -> None:
    spec = joint.spec
    spec.low, spec.high, joint.low, joint.high = (
        spec.low + by,
        spec.high + by,
        joint.low + by,
        joint.high + by,
    )
