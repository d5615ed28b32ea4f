"""A spring's hits: one as its contact starts, and one after each squeeze that brings a further blow."""

from carom.engine.core.kernel import helper
from carom.engine.scene.contact import approach_at, impact_mass, pressing, reduced_mass
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.thresholds import restitution_between
from carom.engine.scene.touches import least_blow, report_hit
from carom.systems.spring.tables import SpringSimulation, Swing, Touch
from carom.systems.spring.tolerances import ECHO, ECHO_SWINGS, ENDS_SWING, UNREPORTED


@helper
def report_impact(sim: SpringSimulation, pair: Pair, speed: float) -> None:
    """The impulse is yet to come, so it is that of a rigid impact."""
    swing, mass = sim.springs[pair.index].swing, impact_mass(sim, pair)
    # A touch that has outlasted a change of shape, as by the hit's own handler, has had its hit.
    if pair.touching or not pair.reported:
        report_hit(sim, pair, speed, mass * (1.0 + restitution_between(sim, pair)) * speed, False)
    if swing.speed == 0.0:
        _start(sim, pair, swing)
    swing.speed, swing.impulse = max(swing.speed, speed), swing.impulse - mass * speed


@helper
def follow_swing(sim: SpringSimulation, touch: Touch, seconds: float) -> None:
    """Catch up with a step of some seconds."""
    pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
    swing, is_flat = spring.swing, touch.points == 2 and touch.first_depth > touch.spare
    speed = max(touch.first_rate, approach_at(sim, pair, touch.other_along) if is_flat else 0.0)
    points = 3 if is_flat else 1 if touch.along <= touch.other_along else 2
    if points & ~spring.points:
        swing.echo = 0.0
    spring.points = points
    if swing.speed > 0.0:
        swing.impulse += (pair.load - swing.base) * seconds
    least = least_blow(sim, pair)
    if spring.pressed and speed > (ENDS_SWING * swing.speed if swing.speed > 0.0 else least):
        if swing.speed == 0.0:
            _start(sim, pair, swing)
            swing.impulse = (pair.load - swing.base) * seconds
        swing.speed = max(swing.speed, speed)
    elif swing.speed > 0.0:
        is_new = swing.speed > max(least, ECHO * swing.echo if sim.world.time < swing.echo_until else 0.0)
        if is_new and pair.reported and swing.impulse > UNREPORTED * impact_mass(sim, pair) * swing.speed:
            report_hit(sim, pair, swing.speed, (1.0 + restitution_between(sim, pair)) * swing.impulse, False)
        swing.echo_until = sim.world.time + ECHO_SWINGS * (sim.world.time - swing.since)
        swing.echo, swing.speed = swing.speed, 0.0
    elif spring.pressed:
        swing.base = pair.load if sim.world.time > swing.echo_until else min(swing.base, pair.load)


@helper
def _start(sim: SpringSimulation, pair: Pair, swing: Swing) -> None:
    a, b = sim.states[pair.a], sim.states[pair.b]
    swing.since, swing.impulse = sim.world.time, 0.0
    swing.base = max(swing.base, pressing(pair, a, b) * reduced_mass(a, b))
