"""A scene's joints, listed for each of their bodies in order of id."""

import math

from carom.engine.core.kernel import helper, kernel
from carom.engine.core.records import NONE, Table
from carom.engine.scene.contact import update_manifold
from carom.engine.scene.joint_tables import ROWS_PER_JOINT, Joint, JointSpec
from carom.engine.scene.modes import ask_for_event, hand_to_solver, lose_support
from carom.engine.scene.pairs import drop_pair, follow_joint, follow_link, is_dynamic, review_pairs
from carom.engine.scene.residents import evict
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import EASING, SHORTEST_ROPE
from carom.engine.scene.touches import end_touch


@kernel
def add_joints(scene: Scene, specs: Table[JointSpec]) -> None:
    """Make joints, or change those that their slots have. The caller has seen to the room."""
    for i in range(len(specs)):
        spec, owner = specs[i], scene.states[specs[i].slot]
        old = scene.joints[owner.joint].spec
        if owner.joint and (old.a != spec.a or old.b != spec.b or old.kind != spec.kind):
            drop_joint(scene, owner.joint)
        if not owner.joint:
            owner.joint = new_joint(scene, spec)
        _note_new_range(scene.joints[owner.joint], spec, scene.world.time)
        scene.joints[owner.joint].spec = spec
        _disturb(scene, spec)
        link = 0 if spec.collide or spec.b == NONE else scene.states[spec.a].first_link
        while link:
            index, other, link = follow_link(scene, link)
            if other == spec.b:
                if scene.pairs[index].held:
                    lose_support(scene, spec.a)
                update_manifold(scene, scene.pairs[index])
                end_touch(scene, scene.pairs[index])
                drop_pair(scene, index)


@helper
def _note_new_range(joint: Joint, spec: JointSpec, now: float) -> None:
    """A range that is written again and again moves as fast as the writes do, whatever the frame rate."""
    old, interval = joint.spec, now - joint.written
    if old.low == spec.low and old.high == spec.high:
        return
    is_run, joint.written = 0.0 < interval < EASING, now
    if is_run:
        joint.pace = (
            max(distance_between(old.low, spec.low), distance_between(old.high, spec.high)) / interval
        )
    elif spec.low < spec.high:  # Nothing holds back a limit that opens.
        joint.low, joint.high = min(joint.low, spec.low), max(joint.high, spec.high)


@helper
def distance_between(bound: float, other: float) -> float:
    """0 if either is infinite, as nothing moves from there or to there."""
    return abs(bound - other) if abs(bound) + abs(other) < math.inf else 0.0


@helper
def shortest_length(scene: Scene, spec: JointSpec) -> float:
    """That to which a winch winds in, or a pulley hauls up."""
    return SHORTEST_ROPE * (
        scene.states[spec.a].size or (1.0 if spec.b == NONE else scene.states[spec.b].size)
    )


@helper
def new_joint(scene: Scene, spec: JointSpec) -> int:
    index = scene.counts.free_joint
    if index:
        scene.counts.free_joint = scene.joints[index].next[0]
    else:
        scene.counts.joints_made += 1
        index = scene.counts.joints_made
    scene.counts.joints, scene.clock.rejoined = scene.counts.joints + 1, True
    scene.joints[index] = scene.joints[0]
    joint = scene.joints[index]
    joint.spec, joint.low, joint.high, joint.written = spec, spec.low, spec.high, scene.world.time - EASING
    for side in range(1 if spec.b == NONE else 2):
        slot = spec.b if side else spec.a
        before, after = _place_of(scene, slot, spec.id)
        scene.joints[index].next[side] = after
        _link(scene, slot, before, 2 * index + side)
    return index


@helper
def adopt_joint(scene: Scene, spec: JointSpec, original: Joint) -> int:
    """Make a joint that starts with the forces and the range of another."""
    index = new_joint(scene, spec)
    joint = scene.joints[index]
    for role in range(ROWS_PER_JOINT):
        joint.loads[role] = original.loads[role]
    joint.force_x, joint.force_y, joint.torque = original.force_x, original.force_y, original.torque
    joint.x, joint.y, joint.low, joint.high = original.x, original.y, original.low, original.high
    joint.pace, joint.written = original.pace, original.written
    return index


@helper
def drop_joint(scene: Scene, index: int) -> None:
    joint = scene.joints[index]
    _disturb(scene, joint.spec)
    for side in range(1 if joint.spec.b == NONE else 2):
        slot = joint.spec.b if side else joint.spec.a
        _link(scene, slot, _place_of(scene, slot, joint.spec.id)[0], joint.next[side])
        scene.states[slot].is_anchored &= scene.states[slot].first_joint != 0
    if joint.spec.slot != NONE:
        scene.states[joint.spec.slot].joint = 0
    joint.spec.id, joint.next[0], scene.counts.free_joint = 0, scene.counts.free_joint, index
    scene.counts.joints, scene.clock.rejoined = scene.counts.joints - 1, True


@helper
def _place_of(scene: Scene, slot: int, joint_id: int) -> tuple[int, int]:
    """The last link of a body's list whose joint has a lower id, and the one after it."""
    before, link = 0, scene.states[slot].first_joint
    while link and scene.joints[link >> 1].spec.id < joint_id:
        before, link = link, follow_joint(scene, link)[2]
    return before, link


@helper
def _link(scene: Scene, slot: int, before: int, link: int) -> None:
    if before:
        scene.joints[before >> 1].next[before & 1] = link
    else:
        scene.states[slot].first_joint = link


@helper
def _disturb(scene: Scene, spec: JointSpec) -> None:
    """Wake a joint's bodies, and have them look again at whom they meet."""
    for slot in (spec.a, spec.b):
        if is_dynamic(scene, slot):
            hand_to_solver(scene, slot)
            evict(scene, slot)
            scene.states[slot].has_bounds, scene.states[slot].sleep_since = False, scene.world.time
            review_pairs(scene, slot)
            ask_for_event(scene, slot)
