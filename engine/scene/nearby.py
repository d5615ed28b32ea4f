"""Each pair of a body of the solver is either a contact of the soft step, or listed as nearby."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.geometry.convex import POINT
from carom.engine.motion.path import Path, is_straight
from carom.engine.scene.accounts import close_contact
from carom.engine.scene.body_tables import STATIC, STEPPED, BodyState
from carom.engine.scene.pair_tables import Nearby, Pair
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import SLOP
from carom.engine.solver.colouring import contact_at, remove_contact
from carom.engine.solver.contacts import STILL


@inlined
def is_solved(state: BodyState) -> bool:
    """Whether the solver moves a body."""
    return state.mode == STEPPED and not state.soft


@inlined
def solver_body(scene: Scene, slot: int) -> int:
    return STILL if scene.states[slot].mode == STATIC else slot + 1


@helper
def review_pair(scene: Scene, pair: Pair) -> None:
    """Take a pair out of the soft step, keeping its forces, and have the next tick look at it afresh."""
    if scene.solver.places[pair.index]:
        read_forces_into(scene, pair.index, pair)
        close_contact(scene, pair)
        remove_contact(scene.solver, pair.index)
    if not (is_solved(scene.states[pair.a]) or is_solved(scene.states[pair.b])):
        drop_nearby(scene, pair)
        return
    if not pair.nearby:
        pair.nearby = scene.counts.nearby = scene.counts.nearby + 1
    entry = scene.nearby[pair.nearby]
    entry.pair, entry.a, entry.b, entry.foreign, entry.distance = pair.index, STILL, STILL, False, -math.inf


@helper
def drop_nearby(scene: Scene, pair: Pair) -> None:
    if pair.nearby:
        last = scene.nearby[scene.counts.nearby]
        scene.nearby[pair.nearby] = last
        scene.pairs[last.pair].nearby = pair.nearby
        pair.nearby, scene.counts.nearby = 0, scene.counts.nearby - 1


@helper
def read_forces_into(scene: Scene, index: int, pair: Pair) -> None:
    """Give a pair the forces with which the soft step holds the one at an index."""
    contact, rate = contact_at(scene.solver, scene.solver.places[index]), 1.0 / scene.solver.tally.substep
    # A field that is surely 0 is not read, since each is a cache line of its own.
    second = 0.0 if pair.own == POINT else contact.second_impulse
    pair.force, pair.second_force = (contact.impulse + second) * rate, second * rate
    pair.friction_force = contact.friction_impulse * rate
    pair.rolling_torque = contact.rolling_impulse * rate if scene.solver.tally.has_rolling else 0.0


@inlined
def read_manifold(scene: Scene, pair: Pair) -> None:
    """Give a pair that the soft step holds the normal and the points to which its contact has been turned."""
    contact = contact_at(scene.solver, scene.solver.places[pair.index])
    pair.nx, pair.ny = contact.nx, contact.ny
    if pair.own != POINT:
        pair.middle -= contact.arm_a + pair.touch.along[0]
        pair.touch.lever, pair.touch.along[0] = contact.lever_a, -contact.arm_a
        pair.touch.along[1] = -contact.second_arm_a


@inlined
def force_of(scene: Scene, pair: Pair) -> float:
    """The last force along a contact's normal, whichever method holds it."""
    if not scene.solver.places[pair.index]:
        return pair.force
    contact = contact_at(scene.solver, scene.solver.places[pair.index])
    impulse: float = contact.impulse + (0.0 if pair.own == POINT else contact.second_impulse)
    return impulse / scene.solver.tally.substep


@inlined
def least_gap(entry: Nearby, dx: float, dy: float, angle_a: float, angle_b: float) -> float:
    """A lower bound on a nearby pair's gap, with a at (dx, dy) from b. It is concave in those four."""
    if entry.radius == 0.0:
        return least_gap_along_normal(entry, dx, dy, angle_a, angle_b)
    # The ends of a drum's wall swing far across a fixed normal, but not at all across its own.
    turn, moved = angle_b - entry.angle_b, (dx - entry.dx) ** 2 + (dy - entry.dy) ** 2
    along = entry.nx * (dx + turn * entry.dy) + entry.ny * (dy - turn * entry.dx)
    remainder = entry.radius * turn * turn + 0.5 * moved / entry.radius
    return entry.distance + along - remainder - entry.swing_a * abs(angle_a - entry.angle_a - turn)


@inlined
def least_gap_along_normal(entry: Nearby, dx: float, dy: float, angle_a: float, angle_b: float) -> float:
    """The same, for a normal that does not turn."""
    turned = entry.swing_a * abs(angle_a - entry.angle_a) + entry.swing_b * abs(angle_b - entry.angle_b)
    return entry.distance + (entry.nx * dx + entry.ny * dy) - turned


@inlined
def stays_apart(entry: Nearby, ours: Path, theirs: Path, until: float) -> bool:
    """Whether a nearby pair surely does not touch. On straight paths the bound is least at one end."""
    if not (is_straight(ours) and is_straight(theirs)):
        return False
    least = min(
        _least_gap_at(entry, ours, theirs, max(ours.t0, theirs.t0)), _least_gap_at(entry, ours, theirs, until)
    )
    return least > SLOP * entry.reach


@inlined
def _least_gap_at(entry: Nearby, p: Path, q: Path, time: float) -> float:
    s, t = time - p.t0, time - q.t0
    dx, dy = (p.x + p.vx * s) - (q.x + q.vx * t), (p.y + p.vy * s) - (q.y + q.vy * t)
    return least_gap(entry, dx, dy, p.angle + p.spin * s, q.angle + q.spin * t)
