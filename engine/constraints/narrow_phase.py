"""Decides at each tick who holds each pair of the solver's bodies, looking only at those that have moved.

Outside a heap, a pair that is about to rebound or to strike something fixed is the timeline's. Any
other near pair is a contact: of the direct solve if the soft step would not do for it, and else of that.
"""

from carom.engine.constraints.bodies import prepare_bodies
from carom.engine.constraints.crushing import are_crushed_balls
from carom.engine.constraints.following import follow_contact
from carom.engine.constraints.gradation import are_even, forget_runs, is_in_steep_run
from carom.engine.constraints.hubs import joins_hub
from carom.engine.constraints.proximity import find_stale_nearby, note_distance
from carom.engine.constraints.refinement import refine_around
from carom.engine.constraints.soft_contacts import note_touch, prepare_contact
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import (
    CRUSHED_DEPTH,
    GRADE,
    LEAST_IMPACT,
    LEEWAY,
    MASS_RATIO,
    MOST_INHERITED,
)
from carom.engine.core.kernel import helper, inlined, prefetch, prefetch_lines
from carom.engine.core.records import NONE, lines_of
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.convex import POINT
from carom.engine.scene.accounts import set_load
from carom.engine.scene.body_tables import FLYING, KINEMATIC, STEPPED, BodyState
from carom.engine.scene.contact import (
    approach_at,
    hides,
    impact_mass,
    pair_precedes,
    point_count,
    point_of,
    pressing,
    reduced_mass,
    speeds_of,
    update_manifold,
)
from carom.engine.scene.crossing import is_newly_placed, is_solid
from carom.engine.scene.modes import hand_to_solver, is_bound
from carom.engine.scene.nearby import drop_nearby, is_solved, read_forces_into, review_pair, solver_body
from carom.engine.scene.ordering import key_pair, sort_keys
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import clear_forces, follow_link, release_pair
from carom.engine.scene.policy import give_of, tick_length, yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import evict, prefetch_state
from carom.engine.scene.speculation import speculative_distance
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import OVERLAP, SLOP
from carom.engine.scene.touches import begin_touch, end_touch, least_blow, report_hit
from carom.engine.solver.colouring import add_contact, contact_at, free_colour
from carom.engine.solver.soft_step import sag_at
from carom.engine.solver.tracking import renew_masses, track_manifolds

_AHEAD = 4
_FOLLOWED_STATE = lines_of(BodyState, "mode size placed first_collider")
_REST_OF_PAIR = lines_of(Pair, "load touch")


@helper
def update_contacts(sim: Simulation) -> None:
    """Bring the contacts up to date. Bodies that they lean on are handed to the solver on the way."""
    done = new = 0
    count = find_stale_nearby(sim, _follow_contacts(sim, track_manifolds(sim.solver, sim.stale)))
    for i in range(count):
        sim.pair_marks[sim.stale[i]] = sim.clock.stamp
    while done < count:
        # No body changes its mode within a round, so the order of the pairs has no say.
        first = new
        for i in range(done - _AHEAD, count):
            _prefetch_for_update(sim, sim.pairs[sim.stale[min(i + _AHEAD, count - 1)]])
            if i >= done and _update_pair(sim, sim.pairs[sim.stale[i]]):
                new += 1
                key_pair(sim, sim.keys[new], sim.pairs[sim.stale[i]], 0.0)
        done, count = count, _take_in_partners(sim, first, new, count)
    sim.clock.work += count
    _report_touches(sim)
    sort_keys(sim.keys, new)
    for i in range(1, new + 1):
        sim.pairs[sim.keys[i].item].held = True  # A soft body lets go of all its pairs as it joins.
    for i in range(1, new + 1):
        refine_around(sim, sim.pairs[sim.keys[i].item])
    forget_runs(sim)
    for i in range(1, new + 1):
        _hold(sim, sim.pairs[sim.keys[i].item])


@inlined
def _follow_contacts(sim: Simulation, end: int) -> int:
    """Follow the contacts in `stale`. Move to its front those that need more, and count them."""
    left = 0
    for i in range(end):
        prefetch(sim.pairs[sim.stale[min(i + 4 * _AHEAD, end - 1)]], 3)
        _prefetch_for_following(sim, sim.pairs[sim.stale[min(i + _AHEAD, end - 1)]])
        pair = sim.pairs[sim.stale[i]]
        sim.pair_marks[pair.index], sim.stale[left] = sim.clock.stamp, sim.stale[i]
        left += not follow_contact(sim, pair)
    sim.clock.work += end - left
    renew_masses(sim.solver)
    return left


@inlined
def _prefetch_for_following(sim: Simulation, pair: Pair) -> None:
    for slot in (pair.a, pair.b):
        prefetch_lines(sim.states[slot], _FOLLOWED_STATE)
    if pair.own != POINT:
        prefetch_lines(pair, _REST_OF_PAIR)
        prefetch(sim.colliders[pair.own], 6)
        prefetch(sim.colliders[pair.collider], 6)


@inlined
def _prefetch_for_update(sim: Simulation, pair: Pair) -> None:
    prefetch_lines(pair, _REST_OF_PAIR)
    for slot in (pair.a, pair.b):
        prefetch_state(sim, slot)
        prefetch(sim.bodies[slot], 2)


@helper
def _report_touches(sim: Simulation) -> None:
    sort_keys(sim.hits, sim.progress.touches)
    for i in range(1, sim.progress.touches + 1):
        pair = sim.pairs[sim.hits[i].item]
        speed = _blow_of(sim, pair) if yields(sim, pair) and not pair.reported else 0.0
        if pair.reported:
            end_touch(sim, pair)
        elif speed > 0.0:
            # The impulse is yet to come, so it is that of a rigid impact.
            impulse = impact_mass(sim, pair) * (1.0 + restitution_between(sim, pair)) * speed
            report_hit(sim, pair, speed, impulse, False)
        else:
            begin_touch(sim, pair)
    sim.progress.touches = 0


@helper
def _blow_of(sim: Simulation, pair: Pair) -> float:
    """The speed at which a pair closes in, or 0 if it only leans, or passes a seam."""
    approach = update_manifold(sim, pair)
    return approach if approach > least_blow(sim, pair) and not _is_hidden(sim, pair) else 0.0


@helper
def _update_pair(sim: Simulation, pair: Pair) -> bool:
    """Measure a pair. True if it is a contact that has no place in the soft step yet."""
    a, b, place = sim.states[pair.a], sim.states[pair.b], sim.solver.places[pair.index]
    # Two balls that were both in flight may have no pair yet, so they wait for the next tick.
    if pair.inside or (pair.collider == POINT and not pair.touching and _flew(sim, a) and _flew(sim, b)):
        return False
    if place:
        read_forces_into(sim, pair.index, pair)
    approach, size = update_manifold(sim, pair), smaller_size(a, b)
    speculates = _speculates(a, b)
    reach = speculative_distance(a, b) if speculates or _is_rammed(pair, a, b) else SLOP * size
    in_range = pair.gap < reach and is_solid(sim, pair)
    is_near = point_count(pair) > 0 and (pair.stands != 0 or in_range)
    if is_near and (pair.stands or pair.gap < SLOP * size):
        pair.touching = pair.touching or (place != 0 and pair.force > 0.0)
        note_touch(sim, pair, pair.touching or pair.reported or pair.gap < -2.0 * LEEWAY * size)
    else:
        pair.touching = False
        note_touch(sim, pair, False)
    if not (is_near and _is_lasting(sim, pair, approach, speculates)) or _is_hidden(sim, pair):
        release_pair(sim, pair)
        pair.stands = pair.stands if is_near else 0
        note_distance(sim, pair)
        return False
    pair.held = True
    if place and not _needs_direct_solve(sim, pair):
        prepare_contact(sim, pair)
        return False
    review_pair(sim, pair)
    return True


@inlined
def _suit_soft_step(a: BodyState, b: BodyState) -> bool:
    if b.mode <= KINEMATIC:
        return not (is_bound(a) or _is_rickety(a))
    if _is_rickety(a) or _is_rickety(b):
        return False
    return are_even(a, b) and not (a.walks or b.walks or a.is_anchored or b.is_anchored)


@inlined
def _is_rickety(state: BodyState) -> bool:
    """Whether a hull turns so easily that its corners are far lighter than it is."""
    at_corner = 2.0 * state.size * state.size * state.inverse_moment
    return state.noncircular and at_corner > MASS_RATIO * state.inverse_mass


@inlined
def _speculates(a: BodyState, b: BodyState) -> bool:
    """Whether a pair gets its contact before it touches."""
    if not (is_solved(a) and _suit_soft_step(a, b)):
        return False
    if b.mode <= KINEMATIC:
        return a.in_heap
    return is_solved(b) and (a.in_heap or b.in_heap or not (a.first_joint or b.first_joint))


@inlined
def _is_rammed(pair: Pair, a: BodyState, b: BodyState) -> bool:
    """Whether a body in a heap has been struck beside a heavier one, which goes on following it.

    Left to the timeline, that would strike it again in every tick, and never feel the heap behind it.
    """
    light, heavy = a if a.inverse_mass > b.inverse_mass else b, b if a.inverse_mass > b.inverse_mass else a
    is_heavier = heavy.mode > KINEMATIC and light.inverse_mass > GRADE * heavy.inverse_mass
    return (
        is_heavier
        and is_solved(light)
        and (light.in_heap or light.was_seeded)
        and (pair.held or light.struck)
    )


@inlined
def _flew(sim: Simulation, state: BodyState) -> bool:
    return state.mode == FLYING or state.landed >= sim.progress.first_stamp


@inlined
def _is_lasting(sim: Simulation, pair: Pair, approach: float, speculates: bool) -> bool:
    """Whether a near pair is the solver's. Otherwise it is about to collide, or merely passes by."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if pair.stands or a.is_crushed or b.is_crushed or yields(sim, pair):
        return True
    if pair.held and pair.touching and (not (a.struck or b.struck) or _stays_at_wall(sim, pair)):
        return True
    # Impacts have failed to keep them apart, as those of a light body between two heavy ones do.
    if b.mode > KINEMATIC and (a.struck or b.struck) and pair.gap < -OVERLAP * smaller_size(a, b):
        return True
    slow = restitution_threshold(sim, pair) + DIRECTION_ROUNDING * speeds_of(pair, a)
    if speculates:
        if a.in_heap or b.in_heap:
            return True
        is_slow = approach <= slow or approach * restitution_between(sim, pair) <= slow
        return is_slow and not _only_adjoin(sim, pair, approach)
    if _is_rammed(pair, a, b) and (pair.held or approach <= slow):
        return True
    if a.noncircular and a.supported and approach > slow and restitution_between(sim, pair) == 0.0:
        slow += length(a.forces.ax, a.forces.ay) * tick_length(sim)  # Crates jostle as they settle.
    passing = a.mode != STEPPED or (b.mode != STEPPED and b.mode > KINEMATIC)
    return approach <= slow and not (passing and approach < -slow) and not _far_end_rebounds(sim, pair, slow)


@inlined
def _far_end_rebounds(sim: Simulation, pair: Pair, slow: float) -> bool:
    """Whether an open pair is about to collide at its higher point, where a row would swallow the rebound."""
    if pair.touching or point_count(pair) < 2:
        return False
    along, gap = point_of(pair, 1 - pair.touch.deepest)
    speed = approach_at(sim, pair, along)
    return speed * tick_length(sim) > gap and speed * restitution_between(sim, pair) > slow


@inlined
def _only_adjoin(sim: Simulation, pair: Pair, approach: float) -> bool:
    """Whether two bouncy bodies lie side by side with nothing to press them together, as in a rack or a row.

    The timeline takes a blow through those as simultaneous impacts, and so keeps its symmetry.
    """
    a, b, h = sim.states[pair.a], sim.states[pair.b], tick_length(sim)
    size = smaller_size(a, b)
    is_still = max(abs(approach), pressing(pair, a, b) * h) < LEAST_IMPACT * size / h
    return is_still and not pair.held and pair.gap > -LEEWAY * size and restitution_between(sim, pair) > 0.0


@inlined
def _stays_at_wall(sim: Simulation, pair: Pair) -> bool:
    """Whether a struck body cannot rebound from something fixed that it touches, or has failed to."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    return b.mode <= KINEMATIC and (pair.gap < -OVERLAP * a.size or restitution_between(sim, pair) == 0.0)


@helper
def _is_hidden(sim: Simulation, pair: Pair) -> bool:
    """Whether a ball's contact with a collider is a seam of a surface that it has another contact with."""
    if pair.own != POINT or pair.collider == POINT:
        return False
    count, link = 0, sim.states[pair.a].first_link
    while link:
        index, _, link = follow_link(sim, link)
        other = sim.pairs[index]
        if other.collider != POINT and not (other.sensor or other.inside):
            sim.found[count], count = index, count + 1
    near = 0
    if count > 1:
        for i in range(count):
            other = sim.pairs[sim.found[i]]
            # A copy is measured, since whether a pair is looked at must depend on its own motion alone.
            sim.pairs[0] = other
            update_manifold(sim, sim.pairs[0])
            if other.index != pair.index and is_solid(sim, sim.pairs[0]):
                near += hides(sim, sim.pairs[0], pair, pair_precedes(sim, other, pair))
    return near > 0


@inlined
def _needs_direct_solve(sim: Simulation, pair: Pair) -> bool:
    """Whether the soft step would give way too far at a measured contact, or fire its bodies off."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    return _is_forced(sim, pair) or pair.burdened or a.is_crushed or b.is_crushed or not _suit_soft_step(a, b)


@inlined
def _is_forced(sim: Simulation, pair: Pair) -> bool:
    """Whether a measured pair has been put into each other, or is being crushed."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    depth = -(pair.gap + give_of(sim, pair)) / smaller_size(a, b)
    if pair.displaced:
        pair.displaced = depth > 2.0 * LEEWAY
    elif depth > OVERLAP:
        pair.displaced = is_newly_placed(sim, pair) or are_crushed_balls(sim, pair)
    return pair.displaced or (b.mode <= KINEMATIC and depth > CRUSHED_DEPTH)


@helper
def _take_in_partners(sim: Simulation, first: int, last: int, count: int) -> int:
    """Hand both bodies of some new contacts to the solver. Add their pairs to `stale`, and count those."""
    before = sim.counts.stepped
    for i in range(first + 1, last + 1):
        pair = sim.pairs[sim.keys[i].item]
        for slot in (pair.a, pair.b):
            if sim.states[slot].mode > KINEMATIC:
                hand_to_solver(sim, slot)
    prepare_bodies(sim)
    for i in range(before, sim.counts.stepped):
        link = sim.states[sim.stepped[i]].first_link
        while link:
            index, _, link = follow_link(sim, link)
            if sim.pair_marks[index] != sim.clock.stamp:
                sim.pair_marks[index], sim.stale[count], count = sim.clock.stamp, index, count + 1
    return count


@helper
def _hold(sim: Simulation, pair: Pair) -> None:
    """Give a new contact to the soft step, or else mark its bodies for the direct solve."""
    a, b, fixed = solver_body(sim, pair.a), solver_body(sim, pair.b), sim.states[pair.b].mode <= KINEMATIC
    pair.burdened = pair.burdened or (not fixed and is_in_steep_run(sim, pair))
    is_direct = _needs_direct_solve(sim, pair) or (not fixed and joins_hub(sim, pair))
    colour = NONE if is_direct else free_colour(sim.solver, a, b, fixed)
    if colour == NONE:
        evict(sim, pair.a)
        evict(sim, pair.b)
        sim.states[pair.a].seeded = sim.states[pair.b].seeded = True
        sim.states[pair.a].is_forced |= _is_forced(sim, pair)
    else:
        p, q = sim.states[pair.a], sim.states[pair.b]
        if pair.force > MOST_INHERITED * reduced_mass(p, q) * smaller_size(p, q):
            clear_forces(pair)
        drop_nearby(sim, pair)
        contact = contact_at(
            sim.solver, add_contact(sim.solver, pair.index, a, b, colour, p.level, pair.own != POINT)
        )
        # It goes on from its last force, which is booked already.
        contact.tick_impulse = pair.load * tick_length(sim)
        contact.earlier_impulse = -contact.tick_impulse
        if p.level:  # Or it would sink in anew whenever it is made again, as after each impact.
            contact.compression = sag_at(p.level) * max(pair.load, pair.force) / reduced_mass(p, q)
        set_load(sim, pair, 0.0, 0.0)
        prepare_contact(sim, pair)
