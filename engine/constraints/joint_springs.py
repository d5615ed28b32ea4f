"""The soft rows of joints: elastic lengths, servos, wheels' springs and drags."""

import math

from carom.engine.constraints.joint_ends import Axis, add_axis_row, next_row, speed_on
from carom.engine.constraints.joint_ranges import lengthen, wind
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import DRAG_STRETCH, LEAST_IMPLICIT, SPRING_TURN
from carom.engine.core.kernel import helper
from carom.engine.core.vectors import length
from carom.engine.scene.joint_tables import FIRST, SECOND, SPRING
from carom.engine.solver.rows import BILATERAL, BOUNDED, Row, coupling
from carom.engine.solver.tolerances import LEAST_PIVOT


@helper
def add_elastic(sim: Simulation, index: int, axis: Axis, distance: float) -> None:
    joint, task, row = sim.joints[index], sim.island.task, next_row(sim)
    spec = joint.spec
    joint.low, joint.high = spec.low, spec.high  # A spring does work as soon as its length changes.
    wound = wind(sim, joint, distance) if spec.winds and not task.struck else 0.0
    stretch, most = distance - spec.high, spec.max_force if spec.winds else math.inf
    if (stretch > 0.0 or not spec.only_pulls) and add_axis_row(sim, index, SPRING, BOUNDED, axis, most):
        row.target += wound * task.rate
        speed = speed_on(task.ends, axis) - wound * task.rate
        soften(row, spec.stiffness, spec.damping, row.mass, stretch, speed, task.h)
        _keep_from_pushing(row, spec.only_pulls)
    lengthen(joint, wound)


@helper
def add_servo(sim: Simulation, index: int, axis: Axis, value: float, first: int) -> None:
    """The joint's rows start at `first`."""
    spec, task, row = sim.joints[index].spec, sim.island.task, next_row(sim)
    is_slack = spec.only_pulls and value <= spec.target
    if not is_slack and add_axis_row(sim, index, SPRING, BOUNDED, axis, spec.spring_force or math.inf):
        mass, rate = _mass_behind(sim, row, first), spec.frequency
        stiffness, damping = mass * rate * rate, 2.0 * spec.damping_ratio * mass * rate
        soften(row, stiffness, damping, mass, value - spec.target, speed_on(task.ends, axis), task.h)
        _keep_from_pushing(row, spec.only_pulls)


@helper
def _keep_from_pushing(row: Row, only_pulls: bool) -> None:
    if only_pulls:
        row.most, row.impulse = 0.0, min(row.impulse, 0.0)


@helper
def _mass_behind(sim: Simulation, row: Row, first: int) -> float:
    """The mass that the last row moves while the joint's rigid rows, of which there are up to two, hold.

    That is a Schur complement: for a rod on a hinge, its moment about the pin.
    """
    island, count = sim.island, sim.island.extent.count - 1 - first
    p, q, response = island.rows[first], island.rows[first + 1], 1.0 / row.mass
    if count >= 1 and p.kind == BILATERAL:
        along = coupling(island, p, row)
        response -= along * along * p.mass
        if count >= 2 and q.kind == BILATERAL:
            shared = coupling(island, p, q)
            pivot, along = (
                1.0 / q.mass - shared * shared * p.mass,
                coupling(island, q, row) - along * shared * p.mass,
            )
            response -= along * along / pivot if pivot * q.mass > LEAST_PIVOT else 0.0
    return 1.0 / response if response * row.mass > LEAST_PIVOT else row.mass


@helper
def add_drag(sim: Simulation, index: int) -> None:
    spec, ends, state = sim.joints[index].spec, sim.island.task.ends, sim.states[sim.joints[index].spec.a]
    stiffness, damping = spec.frequency**2 / state.inverse_mass, 2.0 * spec.frequency / state.inverse_mass
    most = spec.spring_force or stiffness * DRAG_STRETCH * max(state.extent, state.size)
    # The first row lies along the pull, so that it is the whole force which is bounded.
    x, y = stiffness * ends.x + damping * ends.vx, stiffness * ends.y + damping * ends.vy
    pull = length(x, y)
    x, y = (x / pull, y / pull) if pull > 0.0 else (1.0, 0.0)
    for role in (FIRST, SECOND):
        row, axis = next_row(sim), (x, y, 0.0, 0.0)
        if add_axis_row(sim, index, role, BOUNDED, axis, most):
            soften(
                row,
                stiffness,
                damping,
                row.mass,
                x * ends.x + y * ends.y,
                speed_on(ends, axis),
                sim.island.task.h,
            )
        x, y = -y, x


@helper
def soften(
    row: Row, stiffness: float, damping: float, mass: float, stretch: float, speed: float, h: float
) -> None:
    """Make a row give the impulse -h (stiffness (stretch + implicit h v) + damping u) at the new speed v.

    u is the mean of v and the old speed. So a spring keeps its energy and a damper its ratio. Where either
    is too strong for a tick, it leans towards v, which is stable.
    """
    implicit = max(1.0 - SPRING_TURN**2 * mass / (stiffness * h * h), LEAST_IMPLICIT)
    early = min(0.5 * damping * (1.0 - implicit), mass / h)
    late = damping - early + implicit * stiffness * h
    row.softness = 1.0 / (h * late)
    row.target -= (stiffness * stretch + early * speed) / late
