"""Finds the blows of a tick: the slaps of bodies that already touch, and what those pass on through a stack.

The solvers take these as part of a lasting contact, so they show only as jumps in its impulse. A jump is a
blow if its pair closes in, or is joined by other jumps to one that does.
"""

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import BLOW_TAIL, HIT_TICKS
from carom.engine.core.kernel import helper, inlined, prefetch
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import approach_at, point_count, point_of, reduced_mass, update_manifold
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import is_solved, read_manifold
from carom.engine.scene.ordering import key_pair, sort_keys
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.residents import catch_up, prefetch_state
from carom.engine.scene.touches import add_blow, end_blow, least_blow
from carom.engine.solver.colouring import contact_at
from carom.engine.solver.union_find import root_of


@helper
def follow_blows(sim: Simulation) -> None:
    """After the solvers, while the paths still have the velocities from before the tick."""
    h, jumps = sim.clock.tick_end - sim.clock.tick_start, sim.progress.jumps
    _spread_speeds(sim)
    for i in range(jumps):
        pair = sim.pairs[sim.stale[i]]
        speed = sim.blow_speeds[root_of(sim.solver.roots, pair.a)]
        if not (pair.blow or _has_own_hit(sim, pair)) and speed > least_blow(sim, pair):
            (own, along), (force, base) = _fastest_point(sim, pair), _forces_of(sim, pair)
            passed_on = (force - base) * h / reduced_mass(sim.states[pair.a], sim.states[pair.b])
            add_blow(sim, pair, max(own, min(speed, passed_on)), 0.0, base, along)
    over = 0
    for i in range(1, sim.counts.blows + 1):
        blow = sim.blows[i]
        excess = max(_forces_of(sim, sim.pairs[blow.pair])[0] - blow.base, 0.0) * h
        if excess <= BLOW_TAIL * blow.impulse:
            over += 1
            key_pair(sim, sim.keys[over], sim.pairs[blow.pair], 0.0)
        blow.impulse += excess
    sort_keys(sim.keys, over)
    for i in range(1, over + 1):
        pair = sim.pairs[sim.keys[i].item]
        end_blow(sim, pair)
        _keep_velocity(sim, pair)
        if not (is_solved(sim.states[pair.a]) or is_solved(sim.states[pair.b])):
            ask_for_event(sim, pair.a)  # No tick will look for the end of a touch that has just begun.


@helper
def _spread_speeds(sim: Simulation) -> None:
    """Unite the slots of each group of jumps. Its root gets the greatest speed at which any has struck."""
    speeds, jumps = sim.blow_speeds, sim.progress.jumps
    for i in range(jumps):
        prefetch(sim.pairs[sim.stale[i]], 5)
    for i in range(jumps):
        for slot in (sim.pairs[sim.stale[i]].a, sim.pairs[sim.stale[i]].b):
            speeds[slot], sim.solver.roots[slot] = 0.0, slot
            prefetch_state(sim, slot)
    for i in range(jumps + (sim.counts.blows if jumps else 0)):
        pair = sim.pairs[sim.stale[i] if i < jumps else sim.blows[i - jumps + 1].pair]
        speed = sim.blows[pair.blow].speed if pair.blow else pair.hit_speed or _fastest_point(sim, pair)[0]
        speeds[pair.a], speeds[pair.b] = max(speeds[pair.a], speed), max(speeds[pair.b], speed)
    for i in range(jumps):
        pair = sim.pairs[sim.stale[i]]
        if sim.states[pair.b].mode > KINEMATIC:
            a, b = root_of(sim.solver.roots, pair.a), root_of(sim.solver.roots, pair.b)
            sim.solver.roots[max(a, b)], speeds[min(a, b)] = min(a, b), max(speeds[a], speeds[b])


@inlined
def _has_own_hit(sim: Simulation, pair: Pair) -> bool:
    return sim.world.time - pair.hit_time < HIT_TICKS * (sim.clock.tick_end - sim.clock.tick_start)


@helper
def _fastest_point(sim: Simulation, pair: Pair) -> tuple[float, float]:
    """The speed and the place of the point that closes in fastest, of those that meet within two ticks."""
    contact, h = (
        contact_at(sim.solver, sim.solver.places[pair.index]),
        sim.clock.tick_end - sim.clock.tick_start,
    )
    if contact.owner:  # The soft step has gone by its own manifold.
        measured = pair
        read_manifold(sim, pair)
        catch_up(sim, pair.a)
        catch_up(sim, pair.b)
    else:
        sim.pairs[0], measured = pair, sim.pairs[0]
        update_manifold(sim, measured)
    fastest, place = 0.0, measured.middle
    # A character that walks on to a slope strikes nothing.
    if not pair.stands:
        for point in range(point_count(measured)):
            along, gap = point_of(measured, point)
            speed = approach_at(sim, measured, along)
            if contact.owner:
                give = contact.give if sim.solver.tally.has_springs else 0.0
                gap = (contact.second_separation if point else contact.separation) - give + speed * h
            if speed > fastest and gap <= 2.0 * speed * h:
                fastest, place = speed, along
    return fastest, place


@helper
def _forces_of(sim: Simulation, pair: Pair) -> tuple[float, float]:
    """A pair's normal force in this tick, and in the last if that has jumped."""
    if not sim.solver.places[pair.index]:
        return pair.load if pair.load_until == sim.clock.tick_end else 0.0, pair.last_load
    contact, h = (
        contact_at(sim.solver, sim.solver.places[pair.index]),
        sim.clock.tick_end - sim.clock.tick_start,
    )
    return contact.tick_impulse / h, contact.last_impulse / h


@helper
def _keep_velocity(sim: Simulation, pair: Pair) -> None:
    """A blow that is over cannot be undone, so `pass_through` goes on from the velocities that it left."""
    for slot in (pair.a, pair.b):
        state, velocity = sim.states[slot], sim.solver.velocities[slot + 1]
        if is_solved(state):
            state.before_vx, state.before_vy, state.before_spin = velocity.x, velocity.y, velocity.angle
    sim.island.task.struck = False
