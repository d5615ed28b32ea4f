"""Puts a spring between two bodies that meet, and reads its force."""

from carom.engine.core.kernel import helper
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import approach_at, depth_of, point_count, update_manifold
from carom.engine.scene.crossing import is_solid
from carom.engine.scene.modes import enter_solver
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.timeline.schedule import bring_to_impact
from carom.systems.spring.law import normal_force, tune
from carom.systems.spring.points import prepare_points
from carom.systems.spring.tables import SpringSimulation


@helper
def spring_force(sim: SpringSimulation, pair: Pair) -> float:
    """That of a measured pair at this instant."""
    spring, touch, force = sim.springs[pair.index], sim.touches[0], 0.0
    prepare_points(sim, touch, pair)
    if spring.pressed:
        for point in range(point_count(pair)):
            depth = depth_of(pair, sim.states[pair.a]) - spring.offset - (touch.spare if point else 0.0)
            if depth > 0.0 or not point:
                rate = approach_at(sim, pair, touch.other_along if point else touch.along)
                force += touch.weight * normal_force(spring, depth, rate)
    return force


@helper
def engage(sim: SpringSimulation, index: int) -> None:
    """Put a spring between two that meet. Its contact starts when their island is next gathered."""
    pair = sim.pairs[index]
    bring_to_impact(sim, pair)
    _attach(sim, index)
    for each in (pair.a, pair.b):
        state = sim.states[each]
        if state.mode > KINEMATIC:
            enter_solver(sim, each)
        # A ball that starts out sunk needs all its walls at once, to stay in front of each.
        link = state.first_link if state.lift_x != 0.0 or state.lift_y != 0.0 else 0
        while link:
            near, _, link = follow_link(sim, link)
            wall = sim.pairs[near]
            if sim.states[wall.b].mode <= KINEMATIC and not wall.held:
                update_manifold(sim, wall)
                if wall.gap < 0.0 and is_solid(sim, wall):
                    _attach(sim, near)


@helper
def _attach(sim: SpringSimulation, index: int) -> None:
    pair, spring = sim.pairs[index], sim.springs[index]
    tune(sim, pair, spring, update_manifold(sim, pair), sim.settings.contact_time)
    pair.held, spring.pressed = True, False
    spring.fresh, spring.since = True, sim.world.time
    spring.offset = spring.deepest = spring.shear.stretch = spring.twist.stretch = 0.0
    spring.shear.rate = spring.twist.rate = spring.stored = 0.0
    swing = spring.swing
    swing.speed = swing.since = swing.base = swing.impulse = swing.echo = swing.echo_until = 0.0
    spring.points = 0
