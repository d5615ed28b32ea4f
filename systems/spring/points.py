"""Where a spring acts. That of a non-circular body is split between the two ends of its contact."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.geometry.convex import POINT
from carom.engine.scene.contact import arms_of, impact_mass, point_count, point_of, reduced_mass
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.tolerances import SLOP
from carom.systems.spring.tables import Touch


@helper
def prepare_points(sim: Simulation, touch: Touch, pair: Pair) -> None:
    """Fill in the arms of a pair from its manifold, with its deeper point first."""
    touch.lever_a, touch.lever_b, touch.shift = arms_of(sim, pair)
    deepest = 0 if pair.own == POINT else pair.touch.deepest
    touch.points = point_count(pair)
    touch.along, touch.weight = point_of(pair, deepest)[0], 0.5 if touch.points == 2 else 1.0
    touch.other_along, touch.spare = touch.along, 0.0
    if touch.points == 2:
        touch.other_along, gap = point_of(pair, 1 - deepest)
        touch.spare = gap - pair.gap


@helper
def stored_squeeze(touch: Touch, depth: float, turn: float) -> float:
    """Twice the energy for each unit of stiffness, once its bodies have turned against each other."""
    other = depth - touch.spare + turn * (touch.other_along - touch.along) if touch.points == 2 else 0.0
    return touch.weight * (max(depth, 0.0) ** 2 + max(other, 0.0) ** 2)


@helper
def effective_mass(sim: Simulation, pair: Pair) -> float:
    """The mass that a pair's whole spring would have to swing to do as its pressed part does."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if not (a.noncircular or b.noncircular):
        return reduced_mass(a, b)
    on_a_corner = pair.own != POINT and pair.touch.points == 2 and not lies_flat(sim, pair)
    return (2.0 if on_a_corner else 1.0) * impact_mass(sim, pair)


@helper
def lies_flat(sim: Simulation, pair: Pair) -> bool:
    """For a pair with two points."""
    spare = pair.touch.gap[1 - pair.touch.deepest] - pair.gap
    return spare <= SLOP * smaller_size(sim.states[pair.a], sim.states[pair.b])
