"""Carries touches and overlaps over a change of shape or of system, which drops their pairs.

Each is logged as a doubt. Once the new shapes are in place, it goes on unnoticed or is logged as ended.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined, kernel
from carom.engine.core.records import NONE, Table
from carom.engine.ecs.body import SLOT_MASK
from carom.engine.ecs.log import EXIT, MAYBE_EXIT, MAYBE_SEPARATION, SEPARATION, EventRow
from carom.engine.geometry.convex import POINT
from carom.engine.geometry.grid import search
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.contact import motion_now, update_manifold
from carom.engine.scene.identity import entities_of, ids_of
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import review_pair
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.ordering import key_pair, sort_keys
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import add_pair, find_pair, follow_link, may_meet, start_pair
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.report import other_parts, report
from carom.engine.scene.residents import catch_up
from carom.engine.scene.tolerances import SENSOR_SKIN, SLOP
from carom.engine.scene.touches import drop_blow, end_blow


@kernel
def forget_touches(sim: Simulation) -> None:
    """Log them all as doubts. The log must have room for every pair."""
    count = 0
    for index in range(1, sim.counts.pairs_made + 1):
        count = _list(sim, sim.pairs[index], count)
    _forget_listed(sim, count)


@helper
def forget_touches_of(sim: Simulation, slot: int) -> None:
    count, link = 0, sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        count = _list(sim, sim.pairs[index], count)
    _forget_listed(sim, count)


@helper
def forget_marked_touches(sim: Simulation, slot: int) -> None:
    """Those of a static shape's colliders whose marks are the present stamp."""
    count, link = 0, sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        if sim.collider_marks[sim.pairs[index].collider] == sim.clock.stamp:
            count = _list(sim, sim.pairs[index], count)
    _forget_listed(sim, count)


@helper
def _list(sim: Simulation, pair: Pair, count: int) -> int:
    if not (pair.inside or pair.reported or pair.blow):
        return count
    (ours, theirs), (our_id, their_id) = entities_of(sim, pair), ids_of(sim, pair)
    if sim.bodies[ours].id != our_id or sim.bodies[theirs].id != their_id:
        drop_blow(sim, pair)
        return count
    key_pair(sim, sim.keys[count + 1], pair, 0.0)
    return count + 1


@helper
def _forget_listed(sim: Simulation, count: int) -> None:
    sort_keys(sim.keys, count)
    for i in range(1, count + 1):
        pair = sim.pairs[sim.keys[i].item]
        update_manifold(sim, pair)
        end_blow(sim, pair)
        touches, overlaps = other_parts(sim, pair)
        if pair.reported and not touches:
            report(sim, pair, MAYBE_SEPARATION, 0.0, 0.0)
        if pair.inside and pair.sensor and not overlaps:
            report(sim, pair, MAYBE_EXIT, 0.0, 0.0)
        pair.inside = pair.reported = False


@kernel
def resume(sim: Simulation, doubts: Table[EventRow], done: int) -> int:
    """Turn into their ends the doubts that no longer hold. Returns how many are done before room runs out."""
    for i in range(done, len(doubts)):
        doubt = doubts[i]
        first, second = _body_of(sim, doubt.a), _body_of(sim, doubt.b)
        is_turned = sim.states[first].mode <= KINEMATIC
        slot, other = (second, first) if is_turned else (first, second)
        ours, theirs = (doubt.b, doubt.a) if is_turned else (doubt.a, doubt.b)
        p, q = sim.bodies[ours & SLOT_MASK], sim.bodies[theirs & SLOT_MASK]
        found = 0
        if (
            sim.states[slot].mode > KINEMATIC
            and p.member & q.mask
            and q.member & p.mask
            and may_meet(sim, slot, other)
        ):
            found = _resume_between(sim, doubt.kind == MAYBE_EXIT, slot, ours, other, theirs)
        if found == NONE:
            return i
        if not found:
            doubt.kind = EXIT if doubt.kind == MAYBE_EXIT else SEPARATION
    return len(doubts)


@inlined
def _body_of(sim: Simulation, entity_id: int) -> int:
    return (sim.bodies[entity_id & SLOT_MASK].owner or entity_id) & SLOT_MASK


@helper
def _resume_between(sim: Simulation, overlaps: bool, slot: int, ours: int, other: int, theirs: int) -> int:
    """Mark the pairs by which two entities still touch or overlap, and count them; NONE without room."""
    count, found, trial = _near_colliders(sim, slot, other), 0, sim.pairs[0]
    own = sim.states[slot].first_collider
    while own != POINT or sim.states[slot].radius > 0.0:
        for i in range(count):
            start_pair(sim, trial, slot, own, other, sim.found[i])
            a, b = ids_of(sim, trial)
            if trial.sensor != overlaps or min(a, b) != min(ours, theirs) or max(a, b) != max(ours, theirs):
                continue
            update_manifold(sim, trial)
            if trial.gap < (SENSOR_SKIN if overlaps else SLOP) * smaller_size(
                sim.states[trial.a], sim.states[trial.b]
            ):
                sim.counts.pairs_wanted = sim.counts.pairs + 1
                if sim.counts.pairs_wanted >= len(sim.pairs):
                    return NONE
                index = find_pair(sim, trial.a, trial.own, trial.b, trial.collider)
                pair, found = sim.pairs[index or add_pair(sim, slot, own, other, sim.found[i])], found + 1
                pair.inside, pair.reported = overlaps, not overlaps
                update_manifold(sim, pair)
                review_pair(sim, pair)
                ask_for_event(sim, pair.a)
        own = sim.colliders[own].next
        if own == POINT:
            break
    return found


@helper
def _near_colliders(sim: Simulation, slot: int, other: int) -> int:
    """List in `found` at least those of another body's colliders that a body may touch; POINT for a ball."""
    state, bounds, count = sim.states[slot], sim.scratch.bounds, 0
    if sim.states[other].mode == STATIC:
        catch_up(sim, slot)
        (x, y, _, _), reach = motion_now(state, sim.world.time), 2.0 * reach_of_body(state)
        bounds.left, bounds.right, bounds.bottom, bounds.top = x - reach, x + reach, y - reach, y + reach
        bounds.member, bounds.mask = -1, -1
        for i in range(search(sim.collider_grid, bounds, sim.found, 0)):
            sim.found[count] = sim.found[i]
            count += sim.colliders[sim.found[i]].slot == other
        return count
    index, sim.found[0] = sim.states[other].first_collider, POINT
    while index != POINT:
        sim.found[count] = index
        count, index = count + 1, sim.colliders[index].next
    return count or int(sim.states[other].radius > 0.0)
