"""Tells which other pairs collide in the instant of an impact, so that they are treated with it.

Taken one by one, the first would get more than its share, and a symmetric blow would come out lopsided.
The collisions that those cause are the next round, which comes a `TRANSIT` later (Smith and others, 2012).
"""

import math

from carom.engine.constraints.collapse import is_dead
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.geometry.convex import POINT
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import motion_now, point_count, speeds_of, transit_time, update_manifold
from carom.engine.scene.crossing import is_solid
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.policy import spring_of
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import catch_up
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import GRAZE, SLOP, WELD
from carom.engine.timeline.cell_impacts import pair_up_ties
from carom.engine.timeline.tolerances import BITE, INSTANT


@helper
def is_simultaneous_impact(sim: Simulation, pair: Pair) -> bool:
    """Whether the impact that has been handed out is more than one between a ball and one other thing."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if a.noncircular or b.noncircular or a.first_joint != 0 or (b.first_joint != 0 and b.mode > KINEMATIC):
        return True
    if is_dead(sim, pair):
        return True
    # An impact with a hull, or with a wall that a ball has sunk into, is queued too late to show as a tie.
    may_tie = sim.agenda.tied or sim.counts.noncircular > 0 or a.sunk + b.sunk > 0.0
    return may_tie and _has_tie(sim, pair)


@helper
def _has_tie(sim: Simulation, first: Pair) -> bool:
    speed = _approach_now(sim, first)
    if speed == 0.0:
        return False
    nx, ny = sim.pairs[0].nx, sim.pairs[0].ny
    for slot in (first.a, first.b):
        pair_up_ties(sim, slot)
        link = sim.states[slot].first_link if sim.states[slot].mode > KINEMATIC else 0
        while link:
            index, _, link = follow_link(sim, link)
            pair = sim.pairs[index]
            if index != first.index and _approach_now(sim, pair) > GRAZE * speed:
                # Where two walls adjoin in a line, they are one.
                aslant = abs(nx * sim.pairs[0].ny - ny * sim.pairs[0].nx) > WELD
                if (
                    aslant
                    or pair.a != first.a
                    or min(sim.states[pair.b].mode, sim.states[first.b].mode) > KINEMATIC
                ):
                    return True
    return False


@helper
def _approach_now(sim: Simulation, pair: Pair) -> float:
    """The speed of a pair's impact within the instant, or 0. A measured copy of the pair is left in row 0."""
    if pair.sensor or pair.inside:
        return 0.0
    a, b, is_lasting = sim.states[pair.a], sim.states[pair.b], pair.held or pair.touching
    # A blow that rebounds from one lasting contact does from the others at once. A dead one is a shock.
    if is_lasting and not (sim.pairs[sim.agenda.pair].held and (a.struck or b.struck)):
        return 0.0
    if max(a.passed, b.passed) > sim.world.time + 0.5 * transit_time(sim.world.time, False):
        return 0.0  # It is of the next round.
    copy, size = sim.pairs[0], smaller_size(a, b)
    sim.pairs[0] = pair
    approach = update_manifold(sim, copy)
    reach = approach * INSTANT
    if a.noncircular or b.noncircular:
        # A hull's impact is found no more finely than that. A dead one can be looked ahead to.
        reach = (BITE if restitution_between(sim, pair) > 0.0 else SLOP) * size
    speed = approach * restitution_between(sim, pair) if is_lasting else approach
    is_hard = speed > restitution_threshold(sim, copy) + GRAZE * speeds_of(copy, a)
    deepest = math.inf if is_lasting else SLOP * size
    meets = is_hard and -deepest < copy.gap <= reach and point_count(copy) > 0 and is_solid(sim, copy)
    return approach if meets else 0.0


@helper
def is_tied(sim: Simulation, pair: Pair) -> bool:
    """Whether a pair of dynamic bodies, one of them in the island of an impact, collides with it.

    Two that the last round has left at rest differ by its rounding, which is no approach.
    """
    a, b = sim.states[pair.a], sim.states[pair.b]
    if a.walks or b.walks or a.gives_way or b.gives_way or (pair.collider == POINT and not sim.agenda.tied):
        return False
    if (a.soft or b.soft) and spring_of(sim, pair)[0] > 0.0:
        return False
    catch_up(sim, pair.a)
    catch_up(sim, pair.b)
    (x, y, _, _), (other_x, other_y, _, _) = motion_now(a, sim.world.time), motion_now(b, sim.world.time)
    reach = (1.0 + SLOP) * (reach_of_body(a) + reach_of_body(b))
    is_near = (x - other_x) ** 2 + (y - other_y) ** 2 <= reach * reach
    return is_near and _approach_now(sim, pair) > GRAZE * abs(sim.island.strikes[0].speed)
