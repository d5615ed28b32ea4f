"""An impact between two rigid bodies, treated apart from lasting contact so that it keeps its energy."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined
from carom.engine.scene.accounts import book
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.contact import (
    inverse_tangent_mass,
    middle_of,
    reduced_mass,
    speeds_of,
    transit_time,
)
from carom.engine.scene.materials import pair_friction
from carom.engine.scene.modes import limit_speed
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import body_velocity
from carom.engine.scene.tolerances import GRAZE
from carom.engine.scene.touches import add_blow, begin_touch, least_blow, report_hit


@helper
def resolve_ball_impact(
    sim: Simulation, pair: Pair, approach: float, restitution: float, threshold: float
) -> bool:
    """Bounce a measured pair whose paths start now, and tell whether it parts.

    A rebound no faster than `threshold` is none.
    """
    a, b = sim.states[pair.a], sim.states[pair.b]
    speed = approach + lateness(sim, pair)
    parts = restitution * speed > threshold
    impulse = reduced_mass(a, b) * max((1.0 + restitution) * speed if parts else 0.0, max(approach, 0.0))
    note_impact(sim, pair, speed, impulse, parts, threshold)
    book(sim, pair, impulse)

    slip = pair.nx * (a.path.vy - pair.vy) - pair.ny * (a.path.vx - pair.vx)
    coefficient, _, surface_speed = pair_friction(sim, pair)
    slip -= a.path.spin * a.radius + b.path.spin * b.radius - surface_speed
    most = coefficient * impulse
    friction = min(max(-slip / inverse_tangent_mass(a, b), -most), most)
    jx, jy = pair.nx * impulse - pair.ny * friction, pair.ny * impulse + pair.nx * friction
    _kick(sim, a, jx, jy, friction, parts)
    _kick(sim, b, -jx, -jy, friction, parts)
    return parts


@helper
def lateness(sim: Simulation, pair: Pair) -> float:
    """By how much a measured pair closes in faster than its paths do.

    A straight segment's velocity is that of mid-tick. What is reflected is the velocity at the
    surface; the same shift back is then part of the new segment, and the energy is kept.
    """
    a, b, clock = sim.states[pair.a], sim.states[pair.b], sim.clock
    late = sim.world.time - 0.5 * (clock.tick_start + clock.tick_end)
    return late * (pair.nx * (b.lag_x - a.lag_x) + pair.ny * (b.lag_y - a.lag_y))


@helper
def note_impact(
    sim: Simulation, pair: Pair, speed: float, impulse: float, parts: bool, threshold: float
) -> None:
    """Log an impact unless it is a graze, and note whether the two now touch."""
    least = max(GRAZE * speeds_of(pair, sim.states[pair.a]), 0.0 if parts else threshold)
    if speed > least and (parts or not pair.touching):
        report_hit(sim, pair, speed, impulse, parts)
        pair.touching = not parts
    elif not parts:
        pair.touching = True
        begin_touch(sim, pair)
        if pair.blow or speed > max(least, least_blow(sim, pair)):
            add_blow(sim, pair, speed, impulse, pair.load, middle_of(pair))


@inlined
def _kick(sim: Simulation, state: BodyState, jx: float, jy: float, friction: float, parts: bool) -> None:
    if state.mode > KINEMATIC:
        path, state.struck = state.path, True
        if parts:
            state.passed = sim.world.time + transit_time(sim.world.time, False)
        vx, vy = path.vx + jx * state.inverse_mass, path.vy + jy * state.inverse_mass
        set_velocity(sim, state, vx, vy, path.spin - friction * state.radius * state.inverse_moment)


@inlined
def set_velocity(sim: Simulation, state: BodyState, vx: float, vy: float, spin: float) -> None:
    """Give a body its velocity after an impact, and keep that from before."""
    path = state.path
    (state.before_vx, state.before_vy), state.before_spin = (
        body_velocity(sim, state, path.vx, path.vy),
        path.spin,
    )
    path.vx, path.vy, path.spin = vx, vy, spin
    limit_speed(state, sim.world.max_speed)
    # What a cap takes back is lost like a dead impact's energy, and may bring the same impact again.
    state.collapse += (path.vx != vx) | (path.vy != vy)
