"""The impacts that the soft step takes: each is logged when its time comes, within the tick."""

import math

from carom.engine.constraints.open_islands import kept_rows
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, prefetch
from carom.engine.scene.accounts import book
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import impact_mass
from carom.engine.scene.nearby import read_manifold
from carom.engine.scene.ordering import key_pair, sort_keys
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.residents import catch_up, prefetch_state
from carom.engine.scene.tolerances import SLOP
from carom.engine.scene.touches import report_hit
from carom.engine.solver.absorption import absorb_shocks, clear_shocks, start_shock
from carom.engine.solver.colouring import contact_at
from carom.engine.solver.reflection import reflect_impacts


@helper
def next_hit_time(sim: Simulation) -> float:
    progress = sim.progress
    return sim.hits[progress.hits_logged + 1].time if progress.hits_logged < progress.hits else math.inf


@helper
def take_impacts(sim: Simulation) -> None:
    """Let the soft step reflect its contacts that collide, and note their hits."""
    solver = sim.solver
    count = sim.progress.hits = reflect_impacts(solver, sim.stale)
    for i in range(count):
        prefetch(sim.pairs[sim.stale[i]], 4)
    for i in range(count):
        prefetch_state(sim, sim.pairs[sim.stale[i]].a)
        prefetch_state(sim, sim.pairs[sim.stale[i]].b)
    for i in range(count):
        pair, contact = sim.pairs[sim.stale[i]], contact_at(solver, solver.places[sim.stale[i]])
        pair.hit_time = min(sim.clock.tick_start + contact.hit_delay, sim.clock.tick_end)
        pair.hit_speed, pair.hit_impulse, pair.touching = (
            contact.hit_speed,
            contact.hit_impulse,
            contact.hit_impulse == 0.0,
        )
        read_manifold(sim, pair)
        size = smaller_size(sim.states[pair.a], sim.states[pair.b])
        # A spring acts only in a touch. To get its own, the contact must be measured at the next tick.
        gap = -size if solver.tally.has_springs else contact.hit_speed * contact.hit_delay + SLOP * size
        contact.parting, contact.hit_speed, contact.hit_impulse = gap if pair.touching else math.inf, 0.0, 0.0
        if pair.hit_impulse > 0.0:
            book(sim, pair, pair.hit_impulse)
        key_pair(sim, sim.hits[i + 1], pair, pair.hit_time)
        for slot in (pair.a, pair.b):
            state = sim.states[slot]
            catch_up(sim, slot)
            state.before_vx, state.before_vy, state.before_spin = (
                state.path.vx,
                state.path.vy,
                state.path.spin,
            )
    for i in range(count):
        for slot in (sim.pairs[sim.stale[i]].a, sim.pairs[sim.stale[i]].b):
            if sim.states[slot].mode > KINEMATIC:
                path, velocity = sim.states[slot].path, solver.velocities[slot + 1]
                path.vx, path.vy, path.spin = velocity.x, velocity.y, velocity.angle
    sort_keys(sim.hits, count)


@helper
def absorb_impacts(sim: Simulation) -> None:
    """Pass on this tick's dead impacts, and any that has driven a body into its contacts since the last."""
    solver, count = sim.solver, 0
    for i in range(1, sim.progress.hits + 1):
        pair = sim.pairs[sim.hits[i].item]
        if pair.hit_impulse == 0.0:
            count = _shock(sim, pair.a, count)
    for i in range(sim.counts.stepped):
        slot = sim.stepped[i]
        if not sim.residence[slot] and solver.colours[slot + 1] and sim.states[slot].collapse > 0.0:
            count = _shock(sim, slot, count)
    if count:
        absorb_shocks(solver, kept_rows(sim))


@helper
def _shock(sim: Simulation, slot: int, count: int) -> int:
    """Start and count a shock at a struck body. A steered one needs none: its drive takes back any hop."""
    if sim.states[slot].forces.steer != 0.0:
        return count
    if not count:
        clear_shocks(sim.solver)
    start_shock(sim.solver, slot + 1)
    return count + 1


@helper
def log_next_hit(sim: Simulation) -> None:
    """There must be room in the log."""
    sim.progress.hits_logged += 1
    pair = sim.pairs[sim.hits[sim.progress.hits_logged].item]
    if pair.hit_speed > 0.0:
        catch_up(sim, pair.a)
        catch_up(sim, pair.b)
        report_hit(
            sim, pair, pair.hit_speed, pair.hit_impulse or _dead_impulse(sim, pair), pair.hit_impulse > 0.0
        )
        pair.hit_speed, sim.island.task.struck = 0.0, False


@helper
def _dead_impulse(sim: Simulation, pair: Pair) -> float:
    """That which stops the two, or that which the tick has given them if more stands behind."""
    place = sim.solver.places[pair.index]
    given: float = contact_at(sim.solver, place).tick_impulse if place else 0.0
    return max(pair.hit_speed * impact_mass(sim, pair), given)
