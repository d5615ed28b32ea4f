"""Brings a simulation's motion and contacts out to the world."""

from carom.engine.character.senses import publish_footing
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined, kernel, prefetch
from carom.engine.core.records import NONE, Table
from carom.engine.core.vectors import turned_by
from carom.engine.ecs.body import HAS_MAX_SPEED
from carom.engine.ecs.log import ContactRow
from carom.engine.motion.caps import capped
from carom.engine.motion.path import elapsed, follow_parabola, state_at
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.contact import depth_of, update_manifold, where_they_touch
from carom.engine.scene.identity import ids_of
from carom.engine.scene.mass import centre_offset
from carom.engine.scene.modes import slot_ahead
from carom.engine.scene.nearby import read_forces_into
from carom.engine.scene.pairs import follow_link
from carom.engine.scene.policy import arc_lead, body_velocity
from carom.engine.scene.residents import OFF_CENTRE, UNWRITTEN
from carom.engine.stepping.policy import contact_force


@kernel
def publish(sim: Simulation) -> None:
    """Write where every body is now to the world's columns."""
    now = sim.clock.published = sim.world.time
    lead, most = arc_lead(sim), sim.world.max_speed**2
    for i in range(sim.counts.moving):
        slot, later = sim.moving[i], slot_ahead(sim, i)
        prefetch(sim.bodies[later], 1)
        if sim.residence[later]:
            prefetch(sim.residents[later].start, 2)
        else:
            prefetch(sim.states[later], 2)
        body, path = sim.bodies[slot], sim.states[slot].path
        # Memory sets the pace here, and such a ball needs no more than its path.
        if sim.on_parabola[slot]:
            s = elapsed(path, now)
            body.x, body.y, vx, vy = follow_parabola(path, s)
            body.angle, body.spin = path.angle + path.spin * s, path.spin
            body.vx, body.vy = vx - lead * path.ax, vy - lead * path.ay
            if body.vx**2 + body.vy**2 <= most:
                continue
        if sim.residence[slot] & UNWRITTEN:
            _publish_resident(sim, slot, now)
        else:
            prefetch(sim.states[later], 4)
            _publish_body(sim, slot, now)


@inlined
def _publish_resident(sim: Simulation, slot: int, now: float) -> None:
    """As `_publish_body`, and its state stays behind."""
    body, clock, resident = sim.bodies[slot], sim.clock, sim.residents[slot]
    start, after, correction = resident.start, resident.after, resident.correction
    s = clock.laid_span if now >= clock.laid_at + clock.laid_span else now - clock.laid_at
    vx, vy, spin = after.x + correction.x, after.y + correction.y, after.angle + correction.angle
    body.x, body.y, body.angle = start.x + vx * s, start.y + vy * s, start.angle + spin * s
    body.vx, body.vy, body.spin = vx - correction.x, vy - correction.y, spin - correction.angle
    if sim.residence[slot] & OFF_CENTRE:
        dx, dy = turned_by(sim.compounds[slot].centre_x, sim.compounds[slot].centre_y, body.angle)
        body.x, body.y = body.x - dx, body.y - dy


@helper
def _publish_body(sim: Simulation, slot: int, now: float) -> None:
    body, state = sim.bodies[slot], sim.states[slot]
    body.x, body.y, vx, vy, body.angle, body.spin = state_at(state.path, elapsed(state.path, now))
    if state.noncircular:
        dx, dy = centre_offset(sim, slot, body.angle)
        body.x, body.y = body.x - dx, body.y - dy
        if state.walks:
            publish_footing(sim, slot)
    body.spin -= state.correction_spin
    body.vx, body.vy = vx, vy = body_velocity(sim, state, vx, vy)
    # Within a numerical step a path's velocity may stray a little beyond those at its ends.
    if state.mode > KINEMATIC and (body.has & HAS_MAX_SPEED or vx * vx + vy * vy > sim.world.max_speed**2):
        body.vx, body.vy = capped(state.caps, vx, vy)


@kernel
def list_contacts(sim: Simulation, slot: int, contacts: Table[ContactRow]) -> int:
    """Fill a table with the pairs that are in contact, and count them: those of a body, or for NONE all."""
    count, link = 0, 0 if slot == NONE else sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        count += _read_contact(sim, index, contacts[count])
    if slot == NONE:
        for index in range(1, sim.counts.pairs_made + 1):
            count += _read_contact(sim, index, contacts[count])
    return count


@helper
def _read_contact(sim: Simulation, index: int, contact: ContactRow) -> bool:
    if not sim.pairs[index].held:
        return False
    # Looking must change nothing, so it is a copy in the spare row that is measured.
    sim.pairs[0] = sim.pairs[index]
    pair = sim.pairs[0]
    a = sim.states[pair.a]
    if sim.solver.places[index]:
        read_forces_into(sim, index, pair)
    update_manifold(sim, pair)
    depth, force = max(depth_of(pair, a), 0.0), contact_force(sim, pair)
    contact.a, contact.b = ids_of(sim, pair)
    contact.nx, contact.ny = 0.0 - pair.nx, 0.0 - pair.ny
    contact.x, contact.y = where_they_touch(sim, pair, depth)
    # What a blow adds will be the impulse of its hit.
    contact.depth, contact.force = depth, min(force, sim.blows[pair.blow].base) if pair.blow else force
    return force != 0.0 or (a.soft and pair.touching and depth > 0.0)


@kernel
def are_all_asleep(sim: Simulation) -> bool:
    """Whether every dynamic body that is still there is at rest."""
    for i in range(sim.counts.moving):
        slot = sim.moving[i]
        is_there = sim.states[slot].id == sim.bodies[slot].id
        if is_there and sim.states[slot].mode > KINEMATIC and not is_asleep(sim, slot):
            return False
    return True


@kernel
def is_asleep(sim: Simulation, slot: int) -> bool:
    state = sim.states[slot]
    path = state.path
    motion = abs(path.vx) + abs(path.vy) + abs(path.ax) + abs(path.ay) + abs(path.spin) + abs(path.spin_a)
    return state.mode > KINEMATIC and state.exact and motion == 0.0
