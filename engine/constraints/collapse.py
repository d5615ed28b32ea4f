"""Ends impacts that would go on for ever on one spot, as in an inelastic collapse.

The next impact of such a body is dead, and is solved together with the contacts of all the struck bodies
round it: an impact zone (Harmon and others, 2008). What one zone cannot settle is left to the next tick.
"""

import math

from carom.engine.constraints.tables import SECOND_POINT, Simulation
from carom.engine.constraints.tolerances import (
    COLLAPSE_LOSS,
    LEAST_COLLAPSE_LOSS,
    MOST_COLLAPSES,
    SQUEEZE_ALLOWANCE,
    ZONE_CONTACTS,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT
from carom.engine.scene.body_tables import KINEMATIC, STATIC, BodyState
from carom.engine.scene.nearby import is_solved, review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tolerances import OVERLAP, SLOP, TICK
from carom.engine.solver.rows import Row, speed_along
from carom.engine.solver.tolerances import CONTRADICTION


@inlined
def loss_for(sim: Simulation, pair: Pair, slot: int, restitution: float) -> float:
    """What the impact that has been handed out counts for one of its bodies.

    A ball turns back one of M times its mass in pi sqrt(M) elastic impacts (Galperin, 2003). Those do
    end, so each takes back most of what the wall's has added.
    """
    state, other = sim.states[slot], sim.states[pair.a + pair.b - slot]
    # One that is buried does not get away, whatever velocity it is given.
    # A hull that rattles on a wall is buried by degrees, a bite at each impact.
    sinks = sim.agenda.delay == 0.0 or (pair.own != POINT and other.mode <= KINEMATIC)
    if sinks and pair.gap < -OVERLAP * state.size:
        return 1.0
    if restitution < 1.0 or other.mode <= KINEMATIC or sim.agenda.delay == 0.0:
        return max(1.0 - restitution * restitution, LEAST_COLLAPSE_LOSS)
    share = min(SQUEEZE_ALLOWANCE * math.sqrt(other.inverse_mass / state.inverse_mass), 1.0)
    return LEAST_COLLAPSE_LOSS * (2.0 * share - 1.0)


@inlined
def count_towards_collapse(state: BodyState, loss: float, now: float) -> None:
    """Count an impact against a body, which collapses if its impacts seem endless."""
    moved = length(state.path.x - state.collapse_x, state.path.y - state.collapse_y)
    if moved > SLOP * state.size or now - state.collapse_since > TICK:
        state.collapse, state.collapse_since = 0.0, now
    state.collapse_x, state.collapse_y = state.path.x, state.path.y
    state.collapse = max(state.collapse + loss, 0.0)
    state.has_collapsed |= state.collapse > COLLAPSE_LOSS


@inlined
def is_dead(sim: Simulation, pair: Pair) -> bool:
    """Whether a pair's impact is to end a collapse, or is that of a crushed body."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    return a.has_collapsed | b.has_collapsed | a.is_crushed | b.is_crushed


@inlined
def start_zone(sim: Simulation, struck: Pair) -> None:
    a, b, task = sim.states[struck.a], sim.states[struck.b], sim.island.task
    task.is_dead, task.zone_contacts = is_dead(sim, struck), 0
    task.is_zone = task.is_dead and not (a.is_crushed or b.is_crushed)


@inlined
def is_in_zone(sim: Simulation, pair: Pair) -> bool:
    """Whether a pair of a member takes part in the impact at hand, if it touches."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if not sim.island.task.is_zone or a.is_crushed or b.is_crushed:
        return False
    return b.mode <= KINEMATIC or (is_solved(a) and is_solved(b) and (a.struck or b.struck))


@inlined
def overflows_zone(sim: Simulation, pair: Pair) -> bool:
    """Count a touching pair, and tell whether it is one too many."""
    is_inner = is_in_zone(sim, pair) and sim.states[pair.b].mode > KINEMATIC
    sim.island.task.zone_contacts += is_inner
    return is_inner and sim.island.task.zone_contacts > ZONE_CONTACTS


@helper
def end_collapse(sim: Simulation) -> None:
    """After the solve of an impact that `is_dead`."""
    island, struck = sim.island, sim.pairs[sim.agenda.pair]
    a, b = sim.states[struck.a], sim.states[struck.b]
    if island.task.is_zone:
        _close_zone(sim, struck)
    elif b.mode > KINEMATIC:
        a.gives_way = b.gives_way = True
    elif b.mode == STATIC:
        for i in range(1, island.extent.size):
            member = island.members[i]
            if sim.states[member.owner].is_crushed:  # To stand still satisfies every wall.
                member.vx = member.vy = member.spin = 0.0


@inlined
def keep_shove(state: BodyState, vx: float, vy: float) -> None:
    """Move a body at its zone's velocity, although a cap has left it less. Or the zone would run into it."""
    path = state.path
    state.correction_x, state.correction_y, path.vx, path.vy = vx - path.vx, vy - path.vy, vx, vy


@inlined
def _close_zone(sim: Simulation, struck: Pair) -> None:
    island, a, b = sim.island, sim.states[struck.a], sim.states[struck.b]
    for i in range(island.extent.count):
        if island.rows[i].role <= SECOND_POINT and island.rows[i].impulse > 0.0:
            _hold(sim, island.rows[i])
    a.collapses += a.has_collapsed
    b.collapses += b.has_collapsed
    if max(a.collapses, b.collapses) > MOST_COLLAPSES:
        _crush(sim, struck)
    for i in range(1, island.extent.size):
        state = sim.states[island.members[i].owner]
        # It counts as one dead impact, which the next tick passes on as a shock.
        state.has_collapsed, state.collapse = False, 1.0
        state.gives_way |= island.task.zone_contacts > ZONE_CONTACTS


@inlined
def _hold(sim: Simulation, row: Row) -> None:
    """Make a contact that has pushed a lasting one. If it still closes in, its bodies cannot get away."""
    island, pair = sim.island, sim.pairs[row.owner]
    closing = row.target - speed_along(row, island.members[row.a], island.members[row.b])
    if closing > CONTRADICTION * abs(island.strikes[0].speed):
        _crush(sim, pair)
    sim.states[pair.a].struck = True
    sim.states[pair.b].struck |= sim.states[pair.b].mode > KINEMATIC
    if not pair.held:
        review_pair(sim, pair)
        pair.held = True


@inlined
def _crush(sim: Simulation, pair: Pair) -> None:
    for slot in (pair.a, pair.b):
        state = sim.states[slot]
        state.gives_way = state.is_crushed = state.mode > KINEMATIC
