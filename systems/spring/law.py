"""The force of a contact spring, and the choice of its constants."""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.core.elementary import expm1, hypot, log
from carom.engine.core.kernel import helper
from carom.engine.ecs.body import HAS_RESTITUTION
from carom.engine.geometry.convex import POINT
from carom.engine.motion.oscillator import damping_ratio_for
from carom.engine.scene.contact import pressing, reduced_mass
from carom.engine.scene.identity import entities_of
from carom.engine.scene.materials import pair_spring
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.thresholds import restitution_between
from carom.engine.scene.tolerances import MOST_GIVE, TICK
from carom.systems.spring.points import effective_mass
from carom.systems.spring.tables import Spring
from carom.systems.spring.tolerances import (
    CENTRES_APART,
    DEAD_RESTITUTION,
    DERIVED_DEEPEST,
    DERIVED_LINEAR,
    GIVEN_DEEPEST,
    GIVEN_LINEAR,
    HARDENINGS,
    MOST_RETUNING,
    NONCIRCULAR_DEEPEST,
    SLOW_TURN,
    SPENT_SPRING,
)


@helper
def tune(sim: Simulation, pair: Pair, spring: Spring, approach: float, contact_time: float) -> None:
    """Set the constants for a pair, whose manifold is up to date, that closes at this speed."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    mass, radius = effective_mass(sim, pair), smaller_size(a, b)
    spring.stiffness, spring.damping, spring.push_only = _given_spring(sim, pair, mass)
    spring.given, spring.settling, spring.tuned_for = spring.stiffness > 0.0, False, approach
    if spring.given:
        deepest = _deepest_given(sim, pair)
        spring.wall = GIVEN_LINEAR * deepest
    else:
        restitution = restitution_between(sim, pair)
        spring.wall, deepest, ratio = (
            DERIVED_LINEAR * radius,
            DERIVED_DEEPEST * radius,
            damping_ratio_for(restitution),
        )
        # Undamped, the depth is approach / frequency.
        press, least = pressing(pair, a, b), approach * max(restitution, 1.0) / spring.wall
        frequency = max(_base_frequency(restitution, contact_time), least)
        if restitution * max(approach, 0.0) * frequency < press:
            ratio, spring.settling = 1.0, True
            if approach < press * contact_time:  # It only leans, so there is no contact time to keep.
                frequency = max(math.pi / contact_time, least)
        spring.stiffness = mass * frequency * frequency
        spring.damping = 2.0 * ratio * math.sqrt(spring.stiffness * mass)
    spring.hardening = (deepest - spring.wall) / HARDENINGS


@helper
def _given_spring(sim: Simulation, pair: Pair, mass: float) -> tuple[float, float, bool]:
    """The stiffness and damping of the game's spring, or zeros, and whether it only pushes."""
    first, second = entities_of(sim, pair)
    ours, theirs = sim.bodies[first], sim.bodies[second]
    stiffness, damping = pair_spring(ours, theirs)
    if stiffness == 0.0:
        return 0.0, 0.0, False
    if (ours.has | theirs.has) & HAS_RESTITUTION:
        ratio = damping_ratio_for(restitution_between(sim, pair))
        return stiffness, 2.0 * ratio * math.sqrt(stiffness * mass), False
    return stiffness, damping, ours.push_only or theirs.push_only


@helper
def _deepest_given(sim: Simulation, pair: Pair) -> float:
    a, b = sim.states[pair.a], sim.states[pair.b]
    if pair.collider == POINT:
        return min(GIVEN_DEEPEST * smaller_size(a, b), (1.0 - CENTRES_APART) * (a.radius + b.radius))
    return (NONCIRCULAR_DEEPEST if a.noncircular or b.noncircular else GIVEN_DEEPEST) * smaller_size(a, b)


@helper
def given_stiffness(sim: Simulation, pair: Pair) -> float:
    """That of the game's spring, or 0."""
    first, second = entities_of(sim, pair)
    return pair_spring(sim.bodies[first], sim.bodies[second])[0]


@helper
def is_slow(sim: Simulation, pair: Pair) -> bool:
    """Whether a pair has the game's spring, and the solver's ticks can follow a bounce on that."""
    most = reduced_mass(sim.states[pair.a], sim.states[pair.b]) * (SLOW_TURN / TICK) ** 2
    return 0.0 < given_stiffness(sim, pair) <= most


@helper
def soft_row(sim: Simulation, pair: Pair) -> tuple[float, float, float, bool]:
    """See `spring_of`. A spring that is not slow collides rigidly, and gives way only in a lasting touch."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    stiffness, damping, push_only = _given_spring(sim, pair, reduced_mass(a, b))
    slow = stiffness > 0.0 and is_slow(sim, pair)
    if stiffness == 0.0 or not (pair.touching or slow):
        return 0.0, 0.0, 0.0, False
    give = GIVEN_LINEAR * _deepest_given(sim, pair)
    give = give if pair.collider == POINT else min(give, MOST_GIVE * smaller_size(a, b))
    return stiffness, damping, give, slow and not push_only


@helper
def _base_frequency(restitution: float, contact_time: float) -> float:
    """That of the spring for which half a damped period is the contact time."""
    return hypot(math.pi, log(max(restitution, DEAD_RESTITUTION))) / contact_time


@helper
def soften(
    sim: Simulation, pair: Pair, spring: Spring, depth: float, rate: float, contact_time: float
) -> None:
    """Once a spring that was made stiff for a bullet has spent its energy, let it allow longer steps."""
    frequency = math.sqrt(spring.stiffness / effective_mass(sim, pair))
    stiffened = not spring.given and spring.tuned_for * contact_time > spring.wall
    if stiffened and abs(rate) + frequency * abs(depth) < SPENT_SPRING * frequency * spring.wall:
        share = max(0.5, _base_frequency(restitution_between(sim, pair), contact_time) / frequency)
        spring.stiffness *= share * share
        spring.damping *= share
        spring.tuned_for *= share


@helper
def keep_energy(spring: Spring, squeeze: float) -> None:
    """Retune a derived spring to hold, at the `stored_squeeze` now measured, what the last step left in it.

    A step holds a hull's normal and points, so the two differ by what that misses, most of all at a corner.
    """
    if not spring.given and min(squeeze, spring.stored) > 0.0:
        share = min(max(spring.stored / squeeze, 1.0 / MOST_RETUNING), MOST_RETUNING)
        spring.stiffness *= share
        spring.damping *= math.sqrt(share)


@helper
def response(spring: Spring, depth: float) -> tuple[float, float, float]:
    """The elastic force at a depth, and the stiffness and damping there."""
    force = spring.stiffness * depth
    if depth <= spring.wall:
        return force, spring.stiffness, spring.damping
    x = min((depth - spring.wall) / spring.hardening, 2.0 * HARDENINGS)
    growth = expm1(x) - x
    force += spring.stiffness * spring.hardening * (growth - 0.5 * x * x)
    # An exponential wall with the damping ratio z takes 8 z of the speed, where a linear spring takes pi z.
    damping = spring.damping * math.sqrt(1.0 + growth * (math.pi / 8.0) ** 2)
    return force, spring.stiffness * (1.0 + growth), damping


@helper
def normal_force(spring: Spring, depth: float, rate: float) -> float:
    force, _, damping = response(spring, depth)
    force += damping * rate
    return max(force, 0.0) if spring.push_only else force
