"""Lets a pair pass through each other after a hit."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, kernel
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import in_reach, reduced_mass, update_manifold
from carom.engine.scene.identity import ids_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, release_pair
from carom.engine.scene.policy import body_velocity
from carom.engine.scene.tolerances import WELD
from carom.engine.scene.touches import separate


@kernel
def let_pass(sim: Simulation, a: int, b: int, slot: int, other: int, has_hit: bool) -> int:
    """Let two entities cross. If they have just hit, put back in the columns the velocities from before.

    They are given by id, and by their bodies' slots. List in `found` the slots that the hit moved, and
    return how many.
    """
    island, count, has_island = sim.island, 2, has_hit and _is_among_strikes(sim, slot, other)
    sim.found[0], sim.found[1] = slot, other
    if has_island:
        count = island.extent.size - 1
        for i in range(count):
            sim.found[i] = sim.island.members[i + 1].owner
    if has_hit:
        for i in range(count):
            body, state = sim.bodies[sim.found[i]], sim.states[sim.found[i]]
            if body.id == state.id and state.mode > KINEMATIC and (has_island or not state.soft):
                # What the handler has written since the bounce stands.
                vx, vy = body_velocity(sim, state, state.path.vx, state.path.vy)
                if body.vx == vx and body.vy == vy:
                    body.vx, body.vy = state.before_vx, state.before_vy
                if body.spin == state.path.spin - state.correction_spin:
                    body.spin = state.before_spin
    link = sim.states[slot].first_link
    while link:
        index, partner, link = follow_link(sim, link)
        pair = sim.pairs[index]
        ours, theirs = ids_of(sim, pair)
        if partner == other and ((ours == a and theirs == b) or (ours == b and theirs == a)):
            update_manifold(sim, pair)
            is_tied = has_hit and in_reach(sim, pair) and pair.gap > WELD * sim.states[pair.a].size
            if is_tied or (pair.hit_time == sim.world.time and pair.gap > 0.0):
                _close_gap(sim, pair)
            if in_reach(sim, pair):
                release_pair(sim, pair)
                separate(sim, pair)
                pair.inside = True
                sim.states[pair.a].has_crossed = True
    return count


@helper
def _is_among_strikes(sim: Simulation, slot: int, other: int) -> bool:
    """Whether the island at hand is that of an impact in which two bodies have struck each other."""
    for i in range(sim.island.task.strikes if sim.island.task.struck else 0):
        pair = sim.pairs[sim.island.strikes[i].pair]
        if min(pair.a, pair.b) == min(slot, other) and max(pair.a, pair.b) == max(slot, other):
            return True
    return False


@helper
def _close_gap(sim: Simulation, pair: Pair) -> None:
    """Bring two into touch, whom a speculative contact or a simultaneous impact has met too early."""
    share = pair.gap * reduced_mass(sim.states[pair.a], sim.states[pair.b])
    for slot, way in ((pair.a, -share), (pair.b, share)):
        body, shift = sim.bodies[slot], way * sim.states[slot].inverse_mass
        body.x, body.y = body.x + shift * pair.nx, body.y + shift * pair.ny
    pair.gap = 0.0
