"""Moves a contact of a heap on to where its two bodies are now, from the solver's poses alone.

That is most of a flowing heap's narrow phase. Whatever may change more than its geometry is measured in full.
"""

import math

from carom.engine.constraints.contact_rows import along_chord
from carom.engine.constraints.manifolds import set_points, set_range
from carom.engine.constraints.soft_contacts import note_touch
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import FOLLOWED_DEPTH, LEAST_IMPACT, LEEWAY, MOST_RANGE, SETTLING
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import WIDTH, Lane
from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_SPRING
from carom.engine.geometry.axes import OUR_FACE, THEIR_FACE, turn_both
from carom.engine.geometry.convex import POINT, is_one_way, nearest_turned
from carom.engine.geometry.manifold import follow_face
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.contact import arms_at
from carom.engine.scene.identity import entities_of
from carom.engine.scene.nearby import force_of, read_forces_into, read_manifold
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import has_soft_contacts, tick_length
from carom.engine.scene.polygon_contact import lies_flat, smaller_size
from carom.engine.scene.residents import lies_in_heap
from carom.engine.scene.speculation import speculative_distance
from carom.engine.scene.tolerances import SLOP, SPECULATIVE
from carom.engine.solver.colouring import contact_at
from carom.engine.solver.contacts import Block, Twist


@inlined
def follow_contact(sim: Simulation, pair: Pair) -> bool:
    """False if the pair must be measured in full."""
    solver, a, b = sim.solver, sim.states[pair.a], sim.states[pair.b]
    is_fixed = b.mode <= KINEMATIC
    if not solver.places[pair.index] or a.is_crushed or b.is_crushed:
        return False
    if is_fixed and not _lies_on_face(sim, pair):
        return False
    if has_soft_contacts(sim) and _has_spring(sim, pair):
        return False
    if max(a.placed, b.placed) >= sim.world.time - 2.0 * tick_length(sim):
        return False
    contact, size = contact_at(solver, solver.places[pair.index]), smaller_size(a, b)
    p, q = solver.poses[contact.a], solver.poses[contact.b]
    if pair.collider == POINT:
        if not _follow_balls(pair, contact, p.x - q.x, p.y - q.y, a.radius + b.radius, size):
            return False
    elif contact.range > 0.0 and -FOLLOWED_DEPTH * size < contact.separation < speculative_distance(a, b):
        read_manifold(sim, pair)  # It has only begun or ceased to touch.
        pair.gap = contact.separation
    elif not _follow_colliders(sim, pair, contact, size):
        return False
    is_near, pair.force = pair.gap < SLOP * size, force_of(sim, pair)
    pair.touching = is_near & (pair.touching | (pair.force > 0.0))
    note_touch(sim, pair, is_near & (pair.touching | pair.reported | (pair.gap < -2.0 * LEEWAY * size)))
    contact.parting = max(pair.gap, 0.0) + SLOP * size if pair.touching else math.inf
    tick = solver.tally.substeps * solver.tally.substep
    load = min(solver.loads[contact.a], math.inf if is_fixed else solver.loads[contact.b])
    pull = max(
        abs(pair.nx * a.forces.ax + pair.ny * a.forces.ay), abs(pair.nx * b.forces.ax + pair.ny * b.forces.ay)
    )
    contact.threshold = max(max(pull, load) * tick, LEAST_IMPACT * size / tick)
    return True


@inlined
def _lies_on_face(sim: Simulation, pair: Pair) -> bool:
    """Whether a body of a heap is on a plain, fixed face. That stays a surface, whatever adjoins it."""
    is_plain = pair.feature == THEIR_FACE and not (pair.displaced or is_one_way(sim.colliders[pair.collider]))
    return is_plain and lies_in_heap(sim, pair.a)


@inlined
def _has_spring(sim: Simulation, pair: Pair) -> bool:
    ours, theirs = entities_of(sim, pair)
    return (sim.bodies[ours].has | sim.bodies[theirs].has) & HAS_SPRING != 0


@inlined
def _follow_balls(pair: Pair, contact: Lane[Block], dx: float, dy: float, reach: float, size: float) -> bool:
    """Two that part are measured in full."""
    distance = math.sqrt(dx * dx + dy * dy)
    gap = distance - reach
    if not -size < gap < (SLOP if pair.touching else SPECULATIVE) * size:
        return False
    pair.nx, pair.ny, pair.gap = dx / distance, dy / distance, gap
    contact.nx, contact.ny, contact.dx, contact.dy = pair.nx, pair.ny, dx, dy
    contact.range = MOST_RANGE
    contact.offset = (min(gap + SETTLING * size, 0.0) if gap < 0.0 else gap) - (pair.nx * dx + pair.ny * dy)
    return True


@helper
def _follow_colliders(sim: Simulation, pair: Pair, contact: Lane[Block], size: float) -> bool:
    a, b, tally = sim.states[pair.a], sim.states[pair.b], sim.solver.tally
    p, q = sim.solver.poses[contact.a], sim.solver.poses[contact.b]
    dx, dy = p.x - q.x, p.y - q.y
    if pair.own == POINT:
        holds = b.mode <= KINEMATIC and _follow_ball_on_face(sim, pair, dx, dy, q.angle)
    else:
        holds = _follow_polygons(sim, pair, p, q, size)
    if not (holds and -FOLLOWED_DEPTH * size < pair.gap < speculative_distance(a, b)):
        return False
    contact.dx, contact.dy, contact.angle_a, contact.angle_b = dx, dy, p.angle, q.angle
    arms = arms_at(pair, a, b, dx, dy)
    if b.mode == STATIC:  # Its arms do nothing but tell where on its face a point is.
        arms = arms[0], arms[0] + pair.nx * dx + pair.ny * dy, pair.nx * dy - pair.ny * dx
    contact.lever_a, contact.lever_b, shift = along_chord(pair, b, arms, tally.substeps * tally.substep)
    read_forces_into(sim, pair.index, pair)
    set_points(pair, contact, shift, 0.0, size, tally.substep)
    if b.mode != KINEMATIC:
        set_range(sim, pair, contact, 0.0)
    sim.solver.links[sim.solver.places[pair.index] // WIDTH].has_new_arms = True
    return True


@inlined
def _follow_ball_on_face(sim: Simulation, pair: Pair, dx: float, dy: float, angle: float) -> bool:
    collider = sim.colliders[pair.collider]
    distance, pair.nx, pair.ny, pair.room = nearest_turned(collider, angle, dx, dy)
    pair.gap = distance - (sim.states[pair.a].radius + collider.radius)
    return pair.room >= 0.0


@inlined
def _follow_polygons(sim: Simulation, pair: Pair, p: Twist, q: Twist, size: float) -> bool:
    """The reference face is the last one, or else that which was incident on it."""
    ours, theirs, touch = sim.colliders[pair.own], sim.colliders[pair.collider], pair.touch
    b = sim.states[pair.b]
    has_seams = b.mode > KINEMATIC and sim.colliders[b.first_collider].next != POINT
    if touch.face == NONE or min(ours.count, theirs.count) < 3 or has_seams:
        return False
    dx, dy, holds = p.x - q.x, p.y - q.y, False
    turn_both(ours, p.angle, theirs, q.angle)
    for _ in range(2 if b.mode > KINEMATIC else 1):
        is_ours = pair.feature == OUR_FACE
        base, other, side = ours if is_ours else theirs, theirs if is_ours else ours, -1.0 if is_ours else 1.0
        holds, pair.nx, pair.ny, edge = follow_face(
            touch, base, other, side, side * dx, side * dy, SLOP * size
        )
        if holds:
            break
        pair.feature, touch.face = THEIR_FACE if is_ours else OUR_FACE, edge
    pair.gap = touch.gap[touch.deepest]
    pair.middle = (
        0.5 * (touch.along[0] + touch.along[1]) if lies_flat(pair, size) else touch.along[touch.deepest]
    )
    return holds
