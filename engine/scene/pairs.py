"""The contact graph: the pairs whose fat bounds overlap. A pair keeps what its contact must remember."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.ecs.body import HAS_SENSOR
from carom.engine.geometry.convex import POINT
from carom.engine.scene.accounts import close_contact, set_load
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.identity import entities_of
from carom.engine.scene.nearby import drop_nearby, is_solved, review_pair
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.tables import Scene
from carom.engine.solver.colouring import remove_contact


@inlined
def is_dynamic(scene: Scene, slot: int) -> bool:
    """False for NONE too."""
    return slot != NONE and scene.states[slot].mode > KINEMATIC


@helper
def follow_link(scene: Scene, link: int) -> tuple[int, int, int]:
    """The index of a link's pair, the slot at its other end, and the next link of the same list."""
    return link >> 1, scene.edges[link].other, scene.edges[link].next


@helper
def follow_joint(scene: Scene, link: int) -> tuple[int, int, int]:
    """As `follow_link`, in a list of joints. The slot at the other end may be NONE."""
    joint = scene.joints[link >> 1]
    return link >> 1, joint.spec.a if link & 1 else joint.spec.b, joint.next[link & 1]


@helper
def part_number(scene: Scene, pair: Pair) -> int:
    """Orders the pairs between two bodies."""
    return scene.colliders[pair.own].part << 32 | scene.colliders[pair.collider].part


@helper
def clear_forces(pair: Pair) -> None:
    pair.force = pair.friction_force = pair.rolling_torque = pair.second_force = 0.0


@inlined
def hold(scene: Scene, pair: Pair, held: bool) -> None:
    """A pair that is let go forgets its past, since it may be dropped at a time that must not matter."""
    pair.held = held
    if not held:
        clear_forces(pair)
        set_load(scene, pair, 0.0, 0.0)
        pair.displaced = pair.burdened = False
        pair.hit_time, pair.hit_speed = -math.inf, 0.0


@inlined
def is_idle(pair: Pair) -> bool:
    """Whether a pair remembers nothing, and so could be dropped and made again."""
    return not (pair.held or pair.touching or pair.reported or pair.inside or pair.stands or pair.blow)


@inlined
def find_pair(scene: Scene, slot: int, own: int, other: int, collider: int) -> int:
    """The index of the pair between two slots that has these two colliders, or 0."""
    link = scene.states[slot].first_link
    while link:
        index, partner, link = follow_link(scene, link)
        if partner == other and scene.pairs[index].collider == collider and scene.pairs[index].own == own:
            return index
    return 0


@helper
def may_meet(scene: Scene, slot: int, other: int) -> bool:
    """Whether two slots are different bodies, and no joint between them keeps them from colliding."""
    link = scene.states[slot].first_joint
    while link:
        index, partner, link = follow_joint(scene, link)
        if partner == other and not scene.joints[index].spec.collide:
            return False
    return slot != other


@helper
def add_pair(scene: Scene, slot: int, own: int, other: int, collider: int) -> int:
    """Join a collider or the ball of one slot to that of another, and return the pair's index."""
    index = scene.counts.free_pair
    if index:
        scene.counts.free_pair = scene.edges[2 * index].next
    else:
        scene.counts.pairs_made += 1
        index = scene.counts.pairs_made
    scene.counts.pairs += 1
    pair = scene.pairs[index]
    pair.index, scene.pair_marks[index] = index, 0
    start_pair(scene, pair, slot, own, other, collider)
    for side in range(2):
        state, link = scene.states[pair.b if side else pair.a], 2 * index + side
        edge = scene.edges[link]
        edge.other, edge.collider = (pair.a, pair.own) if side else (pair.b, pair.collider)
        edge.next, edge.previous = state.first_link, 0
        scene.edges[edge.next].previous = state.first_link = link
    if is_solved(scene.states[slot]) or is_solved(scene.states[other]):
        review_pair(scene, pair)
    return index


@inlined
def start_pair(scene: Scene, pair: Pair, slot: int, own: int, other: int, collider: int) -> None:
    """Fill in a pair that remembers nothing, and is in no list."""
    alike = collider == POINT if own == POINT else scene.states[other].noncircular
    if scene.states[other].id < scene.states[slot].id if alike else collider == POINT:
        slot, own, other, collider = other, collider, slot, own
    pair.a, pair.own, pair.b, pair.collider = slot, own, other, collider
    pair.hit_time, pair.hit_speed = -math.inf, 0.0
    pair.held = pair.touching = pair.reported = pair.inside = pair.displaced = pair.burdened = False
    ours, theirs = entities_of(scene, pair)
    pair.sensor = (scene.bodies[ours].has | scene.bodies[theirs].has) & HAS_SENSOR != 0
    pair.stands = pair.nearby = pair.blow = 0
    pair.frame_acceleration = pair.last_load = pair.load = pair.load_since = pair.load_until = 0.0
    clear_forces(pair)


@helper
def drop_pair(scene: Scene, index: int) -> None:
    pair = scene.pairs[index]
    if scene.solver.places[index]:
        close_contact(scene, pair)
        remove_contact(scene.solver, index)
    set_load(scene, pair, 0.0, 0.0)
    drop_nearby(scene, pair)
    pair.hit_speed = 0.0
    for side in range(2):
        after, before = scene.edges[2 * index + side].next, scene.edges[2 * index + side].previous
        scene.edges[after].previous = before
        if before:
            scene.edges[before].next = after
        else:
            scene.states[pair.b if side else pair.a].first_link = after
    pair.a, pair.held, pair.inside, pair.reported = NONE, False, False, False
    scene.edges[2 * index].next = scene.counts.free_pair
    scene.counts.free_pair = index
    scene.counts.pairs -= 1


@helper
def release_pair(scene: Scene, pair: Pair) -> None:
    """Let impacts treat a pair again."""
    review_pair(scene, pair)
    hold(scene, pair, False)


@inlined
def release_held(scene: Scene, slot: int, nearby_too: bool) -> None:
    link = scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        if scene.pairs[index].held or (nearby_too and scene.pairs[index].nearby != 0):
            release_pair(scene, scene.pairs[index])


@helper
def release_contacts(scene: Scene, slot: int) -> None:
    release_held(scene, slot, True)


@helper
def review_pairs(scene: Scene, slot: int) -> None:
    link = scene.states[slot].first_link
    while link:
        index, _, link = follow_link(scene, link)
        review_pair(scene, scene.pairs[index])
