"""Finds the loads that come from forces, and not from masses.

A motor that presses a stack, a strong `Force`, or the lift on a cork under water crush soft contacts as a
heavy body would. So a body's thrust counts as the mass that would weigh as much.
"""

from carom.engine.constraints.gradation import bearable_ratio
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import PULL_SHARE
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.joint_tables import HINGE, MOTOR, SPRING, WHEEL, Joint
from carom.engine.scene.nearby import force_of
from carom.engine.scene.pairs import follow_joint, follow_link
from carom.engine.scene.weights import is_propelled, usual_acceleration


@helper
def thrust_of(sim: Simulation, slot: int) -> tuple[float, float]:
    """A body's thrust as a mass, and how many times that is the mass of the weakest that must bear it.

    What joints or a walk give counts as far as one contact has passed it on, since a drum spreads its force.
    """
    state = sim.states[slot]
    own = length(state.forces.ax, state.forces.ay) / state.inverse_mass * is_propelled(sim.world, state)
    pull = max(_greatest_pull(sim, slot), abs(sim.compounds[slot].drive) if state.walks else 0.0)
    passed, weakest, per_force, link = 0.0, slot, 0.0, state.first_link if own + pull > 0.0 else 0
    while link:
        index, other, link = follow_link(sim, link)
        if sim.pairs[index].held and sim.states[other].mode > KINEMATIC:
            passed = max(passed, force_of(sim, sim.pairs[index]))
            for each in (other, other if state.is_anchored or state.walks else slot):
                bearer = sim.states[each]
                weakness = bearer.inverse_mass / usual_acceleration(sim.world, bearer)
                if weakness > per_force or (weakness == per_force and bearer.id < sim.states[weakest].id):
                    weakest, per_force = each, weakness
    ratio = max(own, PULL_SHARE * min(pull, passed)) * per_force
    return ratio / sim.states[weakest].inverse_mass, ratio


@inlined
def overload_of(sim: Simulation, slot: int) -> float:
    """That mass, if the soft step would not bear it; else 0."""
    mass, ratio = thrust_of(sim, slot)
    return mass if ratio > bearable_ratio(sim.states[slot]) else 0.0


@inlined
def _greatest_pull(sim: Simulation, slot: int) -> float:
    """Of a body's joints in the last tick. A torque counts as a force at its rim.

    What is not anchored can press only with its own motors and springs. Other pulls are passing jerks.
    """
    state, most = sim.states[slot], 0.0
    link = state.first_joint
    while link:
        index, _, link = follow_joint(sim, link)
        joint = sim.joints[index]
        spec = joint.spec
        if state.is_anchored or spec.winds:
            most = max(most, length(joint.force_x, joint.force_y) + abs(joint.torque) / state.extent)
        else:
            most = max(most, _drive_of(joint, state.extent))
    return most


@inlined
def _drive_of(joint: Joint, lever: float) -> float:
    motor = abs(joint.loads[MOTOR]) / (lever if joint.spec.kind in (HINGE, WHEEL) else 1.0)
    spring = abs(joint.loads[SPRING]) / (lever if joint.spec.kind == HINGE else 1.0)
    return motor + spring
