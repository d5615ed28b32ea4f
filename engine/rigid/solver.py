"""Finds the impulses of an island's lasting contacts.

They are those that leave the least kinetic energy, and every stage here only goes downhill on
that measure: however early it stops, the solver has added no energy.
"""

import math

from carom.engine.jit.helper import helper, inlined
from carom.engine.records import Table
from carom.engine.rigid.axes import hold, shortfall, take_trial, trial_energy, try_impulse
from carom.engine.rigid.tables import GROUND, Constraint, Member
from carom.engine.tolerances import (
    COMPLIANCE,
    CONVERGED,
    MAX_GRADIENT_STEPS,
    SMALL_ISLAND,
    SWEEPS,
    UNEVEN_MASSES,
)


@helper
def solve(members: Table[Member], size: int, constraints: Table[Constraint], count: int) -> None:
    """Solve the first `count` constraints among the first `size` members, from their last impulses."""
    _warm_start(members, size, constraints, count)
    for sweep in range(2 * SWEEPS):
        if sweep == SWEEPS and count > 1 and (count <= SMALL_ISLAND or _is_uneven(members, size)):
            _conjugate_gradients(members, size, constraints, count)
        for i in range(count):
            _relax(constraints[i], members[constraints[i].a], members[constraints[i].b])
    for i in range(count if count > 1 else 0):
        if constraints[i].firm:
            hold(constraints[i].normal, members[constraints[i].a], members[GROUND], 0.0, math.inf)


@inlined
def _relax(contact: Constraint, a: Member, b: Member) -> None:
    hold(contact.normal, a, b, 0.0, math.inf)
    if contact.rolling > 0.0:
        most = contact.rolling * contact.normal.impulse
        hold(contact.roll, a, b, -most, most)
    if contact.friction > 0.0:
        most = contact.friction * contact.normal.impulse
        hold(contact.tangent, a, b, -most, most)


@helper
def _warm_start(members: Table[Member], size: int, constraints: Table[Constraint], count: int) -> None:
    """Apply the last tick's impulses, scaled down if they would now do more than is needed."""
    slope = 0.0
    for i in range(count):
        contact = constraints[i]
        a, b = members[contact.a], members[contact.b]
        if contact.normal.impulse > 0.0:
            slope += try_impulse(contact.normal, a, b, contact.normal.impulse)
            if contact.friction > 0.0:
                slope += try_impulse(contact.tangent, a, b, contact.tangent.impulse)
            if contact.rolling > 0.0:
                slope += try_impulse(contact.roll, a, b, contact.roll.impulse)
    curvature = 0.0
    for i in range(1, size):
        curvature += trial_energy(members[i])
    # A share s of the impulses changes the energy by s^2 curvature / 2 - s slope.
    share = 1.0
    if 2.0 * slope < curvature:
        share = max(slope / curvature, 0.0) if curvature > 0.0 else 0.0
        for i in range(count):
            constraints[i].normal.impulse *= share
            constraints[i].tangent.impulse *= share
            constraints[i].roll.impulse *= share
    for i in range(1, size):
        take_trial(members[i], share)


@helper
def _is_uneven(members: Table[Member], size: int) -> bool:
    least = most = members[1].inverse_mass
    for i in range(2, size):
        least, most = min(least, members[i].inverse_mass), max(most, members[i].inverse_mass)
    return most > UNEVEN_MASSES * least


@helper
def _shortfall(contact: Constraint, members: Table[Member]) -> float:
    return shortfall(contact.normal, members[contact.a], members[contact.b])


@helper
def _conjugate_gradients(
    members: Table[Member], size: int, constraints: Table[Constraint], count: int
) -> None:
    """Improve the normal impulses together. It takes about a step for each contact, whatever the masses."""
    last = math.inf
    for _ in range(min(2 * count + 4, MAX_GRADIENT_STEPS)):
        error = scale = 0.0
        for i in range(count):
            contact = constraints[i]
            lack = _shortfall(contact, members)
            if contact.normal.impulse > 0.0 or lack > 0.0:
                error += lack * lack * contact.normal.mass
            scale = max(scale, contact.normal.impulse**2 / contact.normal.mass)
        if error <= CONVERGED * CONVERGED * scale:
            return
        slope = curvature = 0.0
        room = math.inf
        for i in range(count):
            contact = constraints[i]
            axis, lack = contact.normal, _shortfall(contact, members)
            contact.direction = lack * axis.mass + error / last * contact.direction
            if axis.impulse <= 0.0 and (contact.direction < 0.0 or lack < 0.0):
                contact.direction = 0.0
            if contact.direction < 0.0:
                room = min(room, axis.impulse / -contact.direction)
            curvature += COMPLIANCE * contact.direction**2 / axis.mass
            slope += try_impulse(axis, members[contact.a], members[contact.b], contact.direction)
        for i in range(1, size):
            curvature += trial_energy(members[i])
        best = slope / curvature if slope > 0.0 else 0.0
        # A contact that would have to pull lets go, and the directions start afresh without it.
        share, last = min(best, room), error if 0.0 < best < room else math.inf
        for i in range(count):
            axis, direction = constraints[i].normal, constraints[i].direction
            lets_go = direction < 0.0 and axis.impulse / -direction <= share
            axis.impulse = 0.0 if lets_go else axis.impulse + share * direction
        for i in range(1, size):
            take_trial(members[i], share)
