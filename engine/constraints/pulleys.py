"""The rows of a rope over two fixed points, and of the stop that an end runs into there."""

import math

from carom.engine.constraints.joint_ends import add_damper, add_joint_row, aim_row, next_row
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import JOINT_TURN
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.scene.joint_tables import HIGH, LOW
from carom.engine.scene.joints import shortest_length
from carom.engine.solver.rows import UNILATERAL, Triple

_NEITHER = 0.0, 0.0, 0.0


@helper
def add_pulley(sim: Simulation, index: int) -> None:
    joint, ends, row = sim.joints[index], sim.island.task.ends, next_row(sim)
    spec, ratio, first = joint.spec, joint.spec.ratio, sim.island.extent.count
    joint.high = spec.high
    x, y, span, bend = _strand(
        sim, joint.x - spec.over_a_x, joint.y - spec.over_a_y, ends.vx + ends.b_vx, ends.vy + ends.b_vy
    )
    other_x, other_y, other_span, other_bend = _strand(
        sim, joint.x - ends.x - spec.over_b_x, joint.y - ends.y - spec.over_b_y, ends.b_vx, ends.b_vy
    )
    out_a, out_b, fastest = (
        x * ends.a_x + y * ends.a_y,
        other_x * ends.b_x + other_y * ends.b_y,
        JOINT_TURN * sim.island.task.rate,
    )
    bend -= min(abs(ends.a_spin), fastest) ** 2 * out_a
    other_bend -= min(abs(ends.b_spin), fastest) ** 2 * out_b
    of_a = -x, -y, ends.a_y * x - ends.a_x * y
    of_b = ratio * other_x, ratio * other_y, ratio * (ends.b_x * other_y - ends.b_y * other_x)
    if add_joint_row(sim, index, HIGH, UNILATERAL, of_a, of_b, math.inf):
        aim_row(sim, row, spec.high - span - ratio * other_span, -bend - ratio * other_bend, ends.play)
        add_damper(sim, index, (-y, x, out_a), _NEITHER, first, first + 1, 1.0 / span)
        add_damper(sim, index, _NEITHER, (other_y, -other_x, -out_b), first, first + 1, ratio / other_span)
    if span <= ratio * other_span:
        _add_stop(sim, index, (x, y, -of_a[2]), _NEITHER, span, bend)
    else:
        _add_stop(sim, index, _NEITHER, (-other_x, -other_y, -of_b[2] / ratio), other_span, other_bend)


@helper
def _add_stop(sim: Simulation, index: int, of_a: Triple, of_b: Triple, span: float, bend: float) -> None:
    """Keep a strand from shrinking to nothing, where it would have no direction."""
    joint, row = sim.joints[index], next_row(sim)
    if add_joint_row(sim, index, LOW, UNILATERAL, of_a, of_b, math.inf):
        row.most, row.is_static = math.inf, True  # It never breaks, and wins against the rope.
        aim_row(sim, row, span - shortest_length(sim, joint.spec), bend, sim.island.task.ends.play)


@helper
def _strand(sim: Simulation, x: float, y: float, vx: float, vy: float) -> tuple[float, float, float, float]:
    """For a rope from a fixed point to (x, y): its direction, its length, and what swinging adds to that."""
    span = length(x, y)
    if span == 0.0:
        return 0.0, -1.0, 0.0, 0.0
    swing = min(abs(x * vy - y * vx) / (span * span), JOINT_TURN * sim.island.task.rate)
    return x / span, y / span, span, swing * swing * span
