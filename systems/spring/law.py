"""The force of a contact spring, and the choice of its constants."""

import math

from carom.engine.collision.materials import damping_ratio_for, pair_spring
from carom.engine.collision.piece import POINT
from carom.engine.ecs.body import HAS_RESTITUTION
from carom.engine.jit.helper import helper
from carom.engine.rigid.impact import restitution_between
from carom.engine.timeline.contact import pressing, reduced_mass, smaller_radius
from carom.engine.timeline.tables import Pair, Timeline
from carom.engine.tolerances import (
    CENTRES_APART,
    DEAD_RESTITUTION,
    DERIVED_DEEPEST,
    DERIVED_LINEAR,
    GIVEN_DEEPEST,
    GIVEN_LINEAR,
    HARDENINGS,
)
from carom.systems.spring.tables import Spring


@helper
def tune(line: Timeline, pair: Pair, spring: Spring, approach: float, contact_time: float) -> bool:
    """Set the constants for a measured pair that meets at this speed; tell whether the user gave them."""
    a, b = line.movers[pair.a], line.movers[pair.b]
    ours, theirs = line.bodies[pair.a], line.bodies[pair.b]
    mass, radius = reduced_mass(a, b), smaller_radius(a, b)
    restitution = restitution_between(line, pair)
    ratio = damping_ratio_for(restitution)
    spring.stiffness, spring.damping = pair_spring(ours, theirs)
    given = spring.stiffness > 0.0
    if given:
        deepest = GIVEN_DEEPEST * radius
        if pair.piece == POINT:
            deepest = min(deepest, (1.0 - CENTRES_APART) * (a.radius + b.radius))
        spring.wall = GIVEN_LINEAR * deepest
    else:
        spring.wall, deepest = DERIVED_LINEAR * radius, DERIVED_DEEPEST * radius
        # Half a damped period is the contact time. Undamped, the depth is approach / frequency.
        frequency = math.hypot(math.pi, math.log(max(restitution, DEAD_RESTITUTION))) / contact_time
        frequency = max(frequency, approach * max(restitution, 1.0) / spring.wall)
        spring.stiffness = mass * frequency * frequency
        if restitution * approach * frequency < pressing(pair, a, b):
            ratio = 1.0  # It would never get clear again, so it had better settle than hum.
    spring.hardening = (deepest - spring.wall) / HARDENINGS
    own_damping = given and not (ours.has | theirs.has) & HAS_RESTITUTION
    spring.push_only = own_damping and (ours.push_only or theirs.push_only)
    if not own_damping:
        spring.damping = 2.0 * ratio * math.sqrt(spring.stiffness * mass)
    return given


@helper
def response(spring: Spring, depth: float) -> tuple[float, float, float]:
    """The elastic force at a depth, and the stiffness and damping there."""
    force = spring.stiffness * depth
    if depth <= spring.wall:
        return force, spring.stiffness, spring.damping
    x = min((depth - spring.wall) / spring.hardening, 2.0 * HARDENINGS)
    growth = math.expm1(x) - x
    force += spring.stiffness * spring.hardening * (growth - 0.5 * x * x)
    # An exponential wall with the damping ratio z takes 8 z of the speed, where a linear spring takes pi z.
    damping = spring.damping * math.sqrt(1.0 + growth * (math.pi / 8.0) ** 2)
    return force, spring.stiffness * (1.0 + growth), damping


@helper
def normal_force(spring: Spring, depth: float, rate: float) -> float:
    force, _, damping = response(spring, depth)
    force += damping * rate
    return max(force, 0.0) if spring.push_only else force


@helper
def grip_force(
    stretch: float, rate: float, give: float, frequency: float, most: float
) -> tuple[float, float]:
    """The force of a critically damped spring that slips at `most`, and the stretch that it keeps."""
    stiffness = frequency * frequency / give
    force = -stiffness * stretch - 2.0 * frequency / give * rate
    return min(max(force, -most), most), min(max(stretch, -most / stiffness), most / stiffness)
