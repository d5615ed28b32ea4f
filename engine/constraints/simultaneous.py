"""A simultaneous impact: of all pairs that collide in one instant, with all that cannot give way to them.

So a box that lands flat rebounds flat, and a ball rebounds from a crate on the floor, or from a
door, as from the mass that is really behind it. The rows are first solved so that nothing closes
in. Each pair that parts then gets its restitution times that impulse again (Poisson's rule).
"""

import math

from carom.engine.character.footing import (
    fall,
    is_walkable,
    leave_ground,
    normal_towards,
    rising_speed,
    stand_on,
    up_for,
)
from carom.engine.character.senses import feel_impact
from carom.engine.character.walking import climb, slip_round_corner
from carom.engine.constraints.assembly import add_member, is_outside, solve_island, start_island
from carom.engine.constraints.coasting import carry_on, outrun_turning_walls
from carom.engine.constraints.collapse import (
    count_towards_collapse,
    end_collapse,
    is_in_zone,
    keep_shove,
    loss_for,
    overflows_zone,
    start_zone,
)
from carom.engine.constraints.contact_rows import add_contact_rows
from carom.engine.constraints.damping import damp_for_last_pulls
from carom.engine.constraints.impact import lateness, note_impact, set_velocity
from carom.engine.constraints.joint_rows import add_joint_rows
from carom.engine.constraints.overstretch import yield_if_overstretched
from carom.engine.constraints.tables import FIRST_POINT, SECOND_POINT, Simulation
from carom.engine.constraints.ties import is_tied
from carom.engine.constraints.tolerances import LEAST_RISE, LEVERED, WEDGED
from carom.engine.constraints.wedges import yield_if_wedged
from carom.engine.core.kernel import helper
from carom.engine.core.lanes import load, store
from carom.engine.scene.accounts import book
from carom.engine.scene.body_tables import FLYING, KINEMATIC, SLIDING, STEPPED
from carom.engine.scene.contact import (
    approach_at,
    hidden_by,
    in_reach,
    insert_in_order,
    middle_of,
    point_count,
    point_of,
    speeds_of,
    transit_time,
    update_manifold,
)
from carom.engine.scene.crossing import is_solid
from carom.engine.scene.identity import are_of_same_entities
from carom.engine.scene.modes import bring_to_now, enter_flight, enter_solver, make_rigid, wake
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_joint, follow_link, hold
from carom.engine.scene.policy import give_of, tick_length, yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import lies_in_heap
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import GRAZE, SLOP
from carom.engine.scene.touches import add_blow, begin_touch, end_touch, least_blow
from carom.engine.solver.rows import BILATERAL, BOUNDED, JOINT, Row, speed_along
from carom.engine.solver.tolerances import CONTRADICTION
from carom.engine.timeline.cell_impacts import pair_up_ties
from carom.engine.timeline.schedule import bring_to_impact
from carom.engine.timeline.tolerances import BITE, EVENTS_PER_IMPACT


@helper
def resolve_simultaneous_impact(sim: Simulation) -> None:
    """Treat the meeting that has been handed out, and put all whom it moves on their next paths."""
    index = sim.agenda.pair
    pair = sim.pairs[index]
    bring_to_impact(sim, pair)
    approach = update_manifold(sim, pair)
    touches = in_reach(sim, pair) and point_count(pair) > 0 and not _is_cushioned(sim, pair)
    if touches and _only_leans(sim, pair, approach):
        for each in (pair.a, pair.b):
            sim.states[each].supported = sim.states[each].mode > KINEMATIC
    elif touches and not (_walks_on(sim, pair, pair.a) or _walks_on(sim, pair, pair.b)):
        _gather(sim, index)
        _solve(sim)
        if sim.island.task.is_dead:
            end_collapse(sim)
        _report(sim)
        _pass_on(sim)
        _carry_on(sim)
        return
    # It leans, has met a slow spring, has passed a seam or stepped up, or the search has paused.
    # The next tick sees to it.
    for each in (pair.a, pair.b):
        if sim.states[each].soft:
            make_rigid(sim, each)
    pair.held = True
    for each in (pair.a, pair.b):
        if sim.states[each].mode > KINEMATIC:
            carry_on(sim, pair, each)
            _keep_falling(sim, each)


@helper
def _is_cushioned(sim: Simulation, pair: Pair) -> bool:
    """Whether a measured pair has a spring that takes its time, and has yet to bottom out."""
    size = smaller_size(sim.states[pair.a], sim.states[pair.b])
    return yields(sim, pair) and pair.gap + give_of(sim, pair) > SLOP * size


@helper
def _only_leans(sim: Simulation, pair: Pair, approach: float) -> bool:
    """Whether a hull meets something so gently that the next tick is soon enough, as in a new stack."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    is_plain = (a.noncircular or b.noncircular) and not (a.walks or b.walks or pair.held)
    return is_plain and approach <= restitution_threshold(sim, pair)


@helper
def _walks_on(sim: Simulation, pair: Pair, slot: int) -> bool:
    """Let a character go on to a slope, up a step or round a corner that it meets, if it can."""
    if not sim.states[slot].walks or sim.states[slot].has_collapsed or yields(sim, pair):
        return False
    if not sim.compounds[slot].ground:
        return slip_round_corner(sim, pair, slot)
    if not is_walkable(sim, pair, slot):
        return climb(sim, pair, slot)
    if sim.states[pair.a + pair.b - slot].mode > KINEMATIC or sim.compounds[slot].met == sim.clock.tick_end:
        return False
    sim.compounds[slot].met = sim.clock.tick_end
    stand_on(sim, pair, slot)
    return True


@helper
def _gather(sim: Simulation, index: int) -> None:
    """Make an island of a pair, all that its bodies are joined to, and the fixed things that those touch."""
    island, clock = sim.island, sim.clock
    clock.stamp += 1
    start_island(sim, tick_length(sim))
    island.task.struck = island.extent.drops_impulses = True
    start_zone(sim, sim.pairs[index])
    _join(sim, sim.pairs[index].a)
    _join(sim, sim.pairs[index].b)
    sim.pair_marks[index], visited = clock.stamp, 1
    _add_rows(sim, index, index)
    while visited < island.extent.size:
        slot, visited = island.members[visited].owner, visited + 1
        if sim.agenda.tied and island.task.strikes < EVENTS_PER_IMPACT:
            pair_up_ties(sim, slot)
        near = _near_pairs(sim, slot, index)
        for place in range(near):
            pair = sim.pairs[sim.found[place]]
            has_room = island.task.strikes < EVENTS_PER_IMPACT or _is_parallel(sim, pair, sim.pairs[index])
            is_wanted = pair.index != index and has_room and not hidden_by(sim, sim.found, near, place)
            if is_wanted and not overflows_zone(sim, pair):
                _join(sim, pair.a)
                _join(sim, pair.b)
                _add_rows(sim, pair.index, index)
        link = sim.states[slot].first_joint
        while link:
            joint, other, link = follow_joint(sim, link)
            if sim.joints[joint].stamp != clock.stamp:
                sim.joints[joint].stamp = clock.stamp
                _join(sim, other)
                add_joint_rows(sim, joint)


@helper
def _join(sim: Simulation, slot: int) -> None:
    if is_outside(sim, slot):
        wake(sim, slot)
        bring_to_now(sim, slot)
        add_member(sim, slot, False)


@helper
def _near_pairs(sim: Simulation, slot: int, struck: int) -> int:
    """List in `found` a member's pairs that take part. Bodies that merely touch feel it afterwards."""
    count, first, link = 0, sim.pairs[struck], sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        pair = sim.pairs[index]
        if index == struck and slot == pair.a:  # It may hide a seam.
            count = insert_in_order(sim, sim.found, count, index)
        elif sim.pair_marks[pair.index] != sim.clock.stamp and not (pair.sensor or pair.inside):
            sim.pair_marks[pair.index] = sim.clock.stamp
            if _is_parallel(sim, pair, first) or is_tied(sim, pair):
                update_manifold(sim, pair)
                is_near = (in_reach(sim, pair) or pair.stands != 0) and not _is_cushioned(sim, pair)
                if is_near and point_count(pair) and is_solid(sim, pair):
                    count = insert_in_order(sim, sim.found, count, index)
    return count


@helper
def _is_parallel(sim: Simulation, pair: Pair, first: Pair) -> bool:
    """Whether a pair takes part if it merely touches: it is with something fixed, or of the first's two."""
    is_same = pair.a == first.a and pair.b == first.b
    return sim.states[pair.b].mode <= KINEMATIC or is_same or is_in_zone(sim, pair)


@helper
def _add_rows(sim: Simulation, index: int, struck: int) -> None:
    """Add a measured pair's rows, and list it among the strikes if it closes in."""
    island, pair, first = sim.island, sim.pairs[index], sim.island.extent.count
    last = first + add_contact_rows(sim, index, True) - 1
    if island.task.strikes == EVENTS_PER_IMPACT:
        return
    strike, approach, late = (
        sim.island.strikes[island.task.strikes],
        update_manifold(sim, pair),
        lateness(sim, pair),
    )
    strike.pair, strike.first, strike.last = index, first, last
    strike.speed, strike.threshold = approach + late, restitution_threshold(sim, pair)
    restitution = 0.0 if island.task.is_dead else restitution_between(sim, pair)
    is_speculative = sim.solver.places[index] != 0 and not pair.touching
    if restitution > 0.0 and (is_speculative or not pair.held):
        slow = strike.threshold + GRAZE * speeds_of(pair, sim.states[pair.a])
        for i in range(first, last + 1):
            _leave_out_if_parting(sim, pair, island.rows[i], slow)
    if index == struck or approach > strike.threshold:
        strike.restitution = restitution if restitution * strike.speed > strike.threshold else 0.0
        island.task.strikes += 1
        for i in range(first, last + 1):
            if strike.restitution > 0.0:
                _aim_rebound(sim, pair, sim.island.rows[i], max(late, -0.5 * approach))
    elif restitution > 0.0:  # What stands close behind must take no energy either.
        for i in range(first, last + 1):
            _aim_rebound(sim, pair, sim.island.rows[i], 0.0)


@helper
def _leave_out_if_parting(sim: Simulation, pair: Pair, row: Row, slow: float) -> None:
    """A point that has just rebounded may be driven back, for its own impact (Smith and others, 2012)."""
    if approach_at(sim, pair, point_of(pair, row.role - FIRST_POINT)[0]) < -slow:
        row.most = 0.0


@helper
def _aim_rebound(sim: Simulation, pair: Pair, row: Row, late: float) -> None:
    """A point that has yet to touch has an impact of its own later. To stop it now would take energy."""
    gap = point_of(pair, row.role - FIRST_POINT)[1]
    row.target += late + (max(gap, 0.0) * sim.island.task.rate if pair.stands == 0 else 0.0)
    if gap > max(pair.gap, 0.0) + BITE * smaller_size(sim.states[pair.a], sim.states[pair.b]):
        row.most = 0.0


@helper
def _solve(sim: Simulation) -> None:
    island, members, rows = sim.island, sim.island.members, sim.island.rows
    next_strike, is_hemmed = 0, False
    for i in range(island.extent.count):
        row = rows[i]
        speed = speed_along(row, members[row.a], members[row.b])
        if next_strike < island.task.strikes and i >= island.strikes[next_strike].first:
            next_strike += i == island.strikes[next_strike].last
        # Whatever else is amiss is left for the tick, but in a collapse. Forces have no time to act.
        elif row.kind != BOUNDED:
            is_hemmed = True
            # A joint's drift along its chord is stopped. Kept, it would do work at any leverage.
            if (row.role < JOINT and not island.task.is_dead) or row.softness > 0.0:
                row.target = speed if row.kind == BILATERAL else min(speed, row.target)
        elif row.friction == 0.0:
            row.least = row.most = 0.0
    if island.task.jointed:
        damp_for_last_pulls(sim)
    for i in range(island.extent.count):
        rows[i].impulse = 0.0
    for i in range(1, island.extent.size):
        store(island.loads[i].velocity, load(members[i]))
    solve_island(sim)
    if island.task.jointed and yield_if_overstretched(sim):
        solve_island(sim)
    yield_if_wedged(sim)
    rebounds = False
    for i in range(island.task.strikes):
        strike = island.strikes[i]
        if strike.restitution > 0.0:
            for place in range(strike.first, strike.last + 1):
                row = rows[place]
                row.least = row.most = row.impulse = (1.0 + strike.restitution) * row.impulse
            rebounds = True
    if rebounds:
        _solve_again(sim)
    # A body that is wedged cannot get away. Its impacts must be dead ones, or they would not end.
    if rebounds and (is_hemmed or island.task.strikes > 1) and (_is_wedged(sim) or _is_levered(sim)):
        for i in range(island.task.strikes):
            island.strikes[i].restitution = 0.0
            for place in range(island.strikes[i].first, island.strikes[i].last + 1):
                rows[place].least, rows[place].most, rows[place].impulse = 0.0, math.inf, 0.0
        _solve_again(sim)


@helper
def _energies(sim: Simulation) -> tuple[float, float]:
    """The island's kinetic energy before the impact, and what it has gained."""
    energy = gain = 0.0
    for i in range(1, sim.island.extent.size):
        after, before = sim.island.members[i], sim.island.loads[i].velocity
        energy += (before.x**2 + before.y**2) / after.inverse_mass
        gain += (after.vx**2 + after.vy**2 - before.x**2 - before.y**2) / after.inverse_mass
        if after.inverse_moment > 0.0:
            energy += before.angle**2 / after.inverse_moment
            gain += (after.spin**2 - before.angle**2) / after.inverse_moment
    return 0.5 * energy, 0.5 * gain


@helper
def _is_levered(sim: Simulation) -> bool:
    """Whether a rebound has made energy. It does if friction has locked the bodies, and then lets them go."""
    (energy, gain), work, most = _energies(sim), 0.0, 0.0
    for i in range(sim.island.extent.count):
        work += abs(sim.island.rows[i].impulse * sim.island.rows[i].target)
    for i in range(sim.island.task.strikes):
        most = max(most, sim.island.strikes[i].restitution)
    return most <= 1.0 and gain > work + LEVERED * energy


@helper
def _solve_again(sim: Simulation) -> None:
    """From the velocities before the impact."""
    for i in range(1, sim.island.extent.size):
        store(sim.island.members[i], load(sim.island.loads[i].velocity))
    solve_island(sim)
    yield_if_wedged(sim)


@helper
def _is_wedged(sim: Simulation) -> bool:
    """Whether a point that was struck still closes in. That may be any, if the first pair got no impulse."""
    island, given, rounding = sim.island, 0.0, 0.0
    for i in range(island.task.strikes):
        rounding = max(rounding, CONTRADICTION * island.strikes[i].speed)
    for place in range(island.strikes[0].first, island.strikes[0].last + 1):
        given += island.rows[place].impulse
    for i in range(island.task.strikes):
        for place in range(island.strikes[i].first, island.strikes[i].last + 1):
            row = island.rows[place]
            closing = row.target - speed_along(row, island.members[row.a], island.members[row.b])
            was_struck = row.impulse > 0.0 or (i == 0 and given == 0.0)
            if was_struck and closing > WEDGED * island.strikes[i].speed + rounding:
                return True
    return False


@helper
def _report(sim: Simulation) -> None:
    """One hit for each pair of entities, with the impulses of all their parts. An empty rebound is none."""
    for i in range(sim.island.task.strikes):
        strike, pair = sim.island.strikes[i], sim.pairs[sim.island.strikes[i].pair]
        impulse, is_first = 0.0, True
        for j in range(sim.island.task.strikes):
            other = sim.island.strikes[j]
            if are_of_same_entities(sim, sim.pairs[other.pair], pair):
                is_first = is_first and j >= i
                for place in range(other.first, other.last + 1):
                    impulse += sim.island.rows[place].impulse
        parts = strike.restitution > 0.0
        if is_first and (impulse > 0.0 or not parts):
            note_impact(sim, pair, strike.speed, impulse, parts, strike.threshold)
        pair.touching = not parts
    for i in range(sim.island.task.strikes):
        strike = sim.island.strikes[i]
        if strike.restitution == 0.0:
            begin_touch(sim, sim.pairs[strike.pair])
    for i in range(sim.island.task.strikes):
        strike = sim.island.strikes[i]
        if strike.restitution > 0.0:
            end_touch(sim, sim.pairs[strike.pair])


@helper
def _pass_on(sim: Simulation) -> None:
    """Book every contact's impulse. That of a pair which only stood behind the others is a blow."""
    island, next_strike = sim.island, 0
    for i in range(island.extent.count):
        row = island.rows[i]
        is_strike = next_strike < island.task.strikes and i >= island.strikes[next_strike].first
        next_strike += is_strike and i == island.strikes[next_strike].last
        if row.role <= SECOND_POINT and row.impulse > 0.0:
            pair = sim.pairs[row.owner]
            book(sim, pair, row.impulse)
            speed = min(island.strikes[0].speed, row.impulse / row.mass)
            if not is_strike and (pair.blow or speed > least_blow(sim, pair)):
                add_blow(sim, pair, speed, row.impulse, pair.load, middle_of(pair))


@helper
def _carry_on(sim: Simulation) -> None:
    island = sim.island
    for i in range(1, island.extent.size):
        member = sim.island.members[i]
        slot, state = member.owner, sim.states[member.owner]
        set_velocity(sim, state, member.vx, member.vy, member.spin)
        if island.task.is_zone:
            keep_shove(state, member.vx, member.vy)
        strike = island.strikes[_first_strike(sim, slot)]
        pair, restitution = sim.pairs[strike.pair], strike.restitution
        is_struck = slot == pair.a or slot == pair.b
        if restitution > 0.0:
            state.passed = sim.world.time + transit_time(sim.world.time, state.noncircular)
        flies = (state.mode == FLYING or state.mode == SLIDING) and not _rattles(sim, pair, slot)
        if is_struck:
            state.struck = True
            count_towards_collapse(state, loss_for(sim, pair, slot, restitution), sim.world.time)
        if restitution > 0.0 and flies and not state.has_collapsed:
            enter_flight(sim, slot)
            continue
        if state.soft:
            make_rigid(sim, slot)
        if is_struck:
            carry_on(sim, pair, slot)
        else:
            enter_solver(sim, slot)
        if state.walks:
            if restitution > 0.0 and rising_speed(sim, slot) > strike.threshold:
                leave_ground(sim, slot, False)
            if is_struck:
                feel_impact(sim, pair, slot)
            (nx, ny), (x, y) = normal_towards(pair, slot), up_for(sim, slot)
            if not (is_struck and restitution == 0.0 and nx * x + ny * y > LEAST_RISE):
                _keep_falling(sim, slot)
    outrun_turning_walls(sim)
    for i in range(island.task.strikes):
        struck = sim.pairs[sim.island.strikes[i].pair]
        review_pair(sim, struck)
        struck.hit_speed = 0.0
        # Its other body may have rebounded from a third. Under springs it has then left the solver.
        is_solvers = sim.states[struck.a].mode == STEPPED and not sim.states[struck.b].soft
        hold(sim, struck, sim.island.strikes[i].restitution == 0.0 and is_solvers)


@helper
def _rattles(sim: Simulation, pair: Pair, slot: int) -> bool:
    """Whether a body strikes a loaded heap within a tick of its last impact, and so belongs to that heap."""
    other = pair.b if slot == pair.a else pair.a
    if sim.world.time - sim.states[slot].collapse_since >= tick_length(sim):
        return False
    is_loaded = sim.states[other].mode == STEPPED and sim.solver.loads[other + 1] > 0.0
    return is_loaded and lies_in_heap(sim, other)


@helper
def _first_strike(sim: Simulation, slot: int) -> int:
    """The strike that has brought a member into the impact. For one that a joint has, the first."""
    for i in range(sim.island.task.strikes):
        pair = sim.pairs[sim.island.strikes[i].pair]
        if (slot == pair.a or slot == pair.b) and (i == 0 or sim.states[pair.b].mode > KINEMATIC):
            return i
    return 0


@helper
def _keep_falling(sim: Simulation, slot: int) -> None:
    if sim.states[slot].walks and not (sim.states[slot].has_collapsed or sim.compounds[slot].ground):
        fall(sim, slot)
