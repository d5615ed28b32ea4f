"""Finds the bodies that joints tie to something fixed, be it through other bodies.

Such a body may be as hard to move as a wall, whatever its own mass.
"""

from carom.engine.core.kernel import helper
from carom.engine.scene.pairs import follow_joint, is_dynamic, review_pairs
from carom.engine.scene.tables import Scene


@helper
def find_anchored(scene: Scene) -> None:
    """Bring each jointed body's `is_anchored` up to date, and review the contacts of those that change."""
    scene.clock.rejoined = False
    scene.clock.stamp += 1
    count = 0
    for index in range(1, scene.counts.joints_made + 1):
        spec = scene.joints[index].spec
        if spec.id and not (is_dynamic(scene, spec.a) and is_dynamic(scene, spec.b)):
            count = _reach(scene, spec.b, _reach(scene, spec.a, count))
    _follow_joints(scene, count)
    for index in range(1, scene.counts.joints_made + 1):
        spec = scene.joints[index].spec
        if spec.id:
            _note(scene, spec.a)
            _note(scene, spec.b)


@helper
def list_linkage(scene: Scene, root: int) -> int:
    """List in `found` a body and all that joints tie to it, and count them; 0 if this stamp has done so."""
    return _follow_joints(scene, _reach(scene, root, 0))


@helper
def _follow_joints(scene: Scene, count: int) -> int:
    """Add to the `count` bodies in `found` all that joints tie to them. Return the new count."""
    done = 0
    while done < count:
        link, done = scene.states[scene.found[done]].first_joint, done + 1
        while link:
            _, other, link = follow_joint(scene, link)
            count = _reach(scene, other, count)
    return count


@helper
def _reach(scene: Scene, slot: int, count: int) -> int:
    """Add a body to the `count` in `found`, unless it is there. Return the new count."""
    if not is_dynamic(scene, slot) or scene.slot_marks[slot] == scene.clock.stamp:
        return count
    scene.found[count], scene.slot_marks[slot] = slot, scene.clock.stamp
    return count + 1


@helper
def _note(scene: Scene, slot: int) -> None:
    if is_dynamic(scene, slot):
        state, is_anchored = scene.states[slot], scene.slot_marks[slot] == scene.clock.stamp
        if state.is_anchored != is_anchored:
            state.is_anchored = is_anchored
            review_pairs(scene, slot)
