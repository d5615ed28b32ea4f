"""Gives a contact of the soft step the manifold of its measured pair, and says how far that may be turned."""

from carom.engine.constraints.contact_rows import force_at
from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import CORNER_MARGINS, MOST_RANGE, SETTLING, TRACKED_GAP
from carom.engine.core.kernel import inlined
from carom.engine.core.lanes import Lane
from carom.engine.core.records import NONE
from carom.engine.geometry.axes import CORNERS, OUR_FACE
from carom.engine.geometry.convex import POINT, Collider, least_bend
from carom.engine.geometry.manifold import face_span
from carom.engine.scene.contact import point_count, point_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.speculation import speculative_distance
from carom.engine.solver.blocks import FAR
from carom.engine.solver.contacts import Block


@inlined
def set_points(pair: Pair, contact: Lane[Block], shift: float, give: float, size: float, h: float) -> None:
    """The contact has its poses and its levers already. Its masses must be renewed."""
    contact.nx, contact.ny, angle_a, angle_b = pair.nx, pair.ny, contact.angle_a, contact.angle_b
    apart = pair.nx * contact.dx + pair.ny * contact.dy
    along, gap = point_of(pair, 0)
    gap += give
    if pair.own == POINT and gap < 0.0:  # To push a ball out of that little would only stir it.
        gap = min(gap + SETTLING * size, 0.0)
    contact.arm_a = contact.second_arm_a = -along
    contact.arm_b = contact.second_arm_b = -(along + shift)
    contact.offset = gap - apart + along * angle_a - (along + shift) * angle_b
    contact.impulse, contact.range = pair.force * h, 0.0
    if pair.own != POINT:
        contact.second_offset, contact.second_impulse = FAR, 0.0
    if point_count(pair) == 2:
        along, gap = point_of(pair, 1)
        contact.second_arm_a, contact.second_arm_b = -along, -(along + shift)
        contact.second_offset = gap + give - apart + along * angle_a - (along + shift) * angle_b
        contact.impulse, contact.second_impulse = force_at(pair, 0, size) * h, force_at(pair, 1, size) * h


@inlined
def set_range(sim: Simulation, pair: Pair, contact: Lane[Block], give: float) -> None:
    """Let a manifold that has its points be turned, unless it is between two sharp corners."""
    a, ours, theirs = sim.states[pair.a], sim.colliders[pair.own], sim.colliders[pair.collider]
    contact.farthest = give + TRACKED_GAP * speculative_distance(a, sim.states[pair.b])
    if pair.collider == POINT:
        contact.range = MOST_RANGE
    elif pair.feature == CORNERS:
        distance = a.radius + ours.radius + theirs.radius + pair.gap
        contact.side, contact.range = 0.0, max(min(CORNER_MARGINS * contact.margin, 0.25 * distance), 0.0)
        contact.rounding_a = a.radius if pair.own == POINT else ours.radius + 0.5 * pair.gap
        contact.rounding_b = distance - contact.rounding_a
    elif pair.own == POINT:
        contact.side, contact.range = 1.0, MOST_RANGE
        contact.face_middle, contact.face_reach = contact.arm_b, pair.room + contact.margin
    elif pair.touch.face != NONE:
        is_ours = pair.feature == OUR_FACE
        _set_face(contact, ours if is_ours else theirs, pair.touch.face, is_ours)
        other = theirs if is_ours else ours
        # Its edge is the flattest, so it takes half a bend at least to lay another on the face.
        contact.range = min(0.5 * least_bend(other), MOST_RANGE)
        contact.rounding_a = contact.rounding_b = other.radius - (give + 0.5 * pair.gap)


@inlined
def _set_face(contact: Lane[Block], base: Collider, face: int, is_ours: bool) -> None:
    low, high = face_span(base, face, -base.ny[face], base.nx[face])
    middle, half = (0.5 if is_ours else -0.5) * (low + high), 0.5 * (high - low)
    first = contact.arm_a if is_ours else contact.arm_b
    second = contact.second_arm_a if is_ours else contact.second_arm_b
    contact.side = -1.0 if is_ours else 1.0
    contact.face_middle, contact.face_reach = _room_of(first, middle, half, contact.margin)
    contact.second_face_middle, contact.second_face_reach = _room_of(second, middle, half, contact.margin)


@inlined
def _room_of(arm: float, middle: float, half: float, margin: float) -> tuple[float, float]:
    """A corner may slide all along a face. A point that the face's end has cut must stay there."""
    return (middle, half) if abs(arm - middle) < half - margin else (arm, 0.0)
