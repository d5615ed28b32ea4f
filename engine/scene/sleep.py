"""When bodies come to rest."""

import math

from carom.engine.core.kernel import helper, inlined, prefetch
from carom.engine.core.records import NONE
from carom.engine.core.vectors import length
from carom.engine.ecs.body import Body
from carom.engine.motion.path import pose_at, straighten
from carom.engine.scene.body_tables import ASLEEP, KINEMATIC, BodyState
from carom.engine.scene.endings import has_petered_out
from carom.engine.scene.joint_tables import HIGH, LOW, MOTOR, SPRING, Joint
from carom.engine.scene.joints import shortest_length
from carom.engine.scene.materials import is_conveyed
from carom.engine.scene.modes import bring_to_now, clear_collapse, path_changed
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.pairs import follow_joint, follow_link, is_dynamic, review_pairs
from carom.engine.scene.residents import is_borne, stepped_ahead
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import SATURATED, SLEEP_DRIFT, SLEEP_TIME, WEIGHTLESS_SLEEP_TIME
from carom.engine.solver.contacts import LEVELS, STILL
from carom.engine.solver.union_find import root_of, unite_contacts


@inlined
def run_sleep_timer(
    state: BodyState, pose: tuple[float, float, float], now: float, disturbed: bool, share: float
) -> bool:
    """Whether a body, which has a pose now, has stayed within a share of its size for long enough."""
    (x, y, angle), near = pose, share * state.size
    strays = (x - state.sleep_x) ** 2 + (y - state.sleep_y) ** 2 > near * near
    if disturbed or strays or abs(angle - state.sleep_angle) * max(state.extent, state.size) > near:
        state.sleep_since, state.sleep_x, state.sleep_y, state.sleep_angle = now, x, y, angle
        return False
    pull, calm = length(state.forces.ax, state.forces.ay) + state.medium.lift, now - state.sleep_since
    return (
        calm * calm * pull > SLEEP_TIME * SLEEP_TIME * state.size
        if pull > 0.0
        else calm > WEIGHTLESS_SLEEP_TIME
    )


@helper
def stays_put(state: BodyState) -> bool:
    """Whether a calm body would stay so with nothing to hold it: no force is left, and it has brakes."""
    forces = state.forces
    still = state.path.vx == 0.0 and state.path.vy == 0.0
    if forces.steer > 0.0 and (forces.steer_x != 0.0 or forces.steer_y != 0.0):
        return False
    dry = forces.dry + forces.steer
    is_held = forces.ax**2 + forces.ay**2 <= dry**2 and abs(forces.spin_a) <= forces.spin_dry
    return is_held and (
        still or forces.k > 0.0 or dry > 0.0 or (forces.quadratic > 0.0 and has_petered_out(state))
    )


@helper
def put_to_sleep(scene: Scene, slot: int) -> None:
    state = scene.states[slot]
    state.mode, state.exact = ASLEEP, True
    state.path.vx = state.path.vy = state.path.spin = state.lag_x = state.lag_y = 0.0
    state.struck = False
    clear_collapse(state)
    straighten(state.path, math.inf)
    review_pairs(scene, slot)
    path_changed(scene, slot)


@helper
def collect_island(scene: Scene, root: int, below: int, enough: int) -> int:
    """List in `found` a body and all that lean or hang on it, mark them with the stamp, and count them.

    Only bodies below a level are taken in, and the search ends once it has more than `enough`.
    """
    count, visited = _collect(scene, root, below, 0), 0
    while visited < count <= enough:
        state, visited = scene.states[scene.found[visited]], visited + 1
        link = state.first_link
        while link:
            index, other, link = follow_link(scene, link)
            if scene.pairs[index].held:
                count = _collect(scene, other, below, count)
        link = state.first_joint
        while link:
            _, other, link = follow_joint(scene, link)
            if other != NONE:
                count = _collect(scene, other, below, count)
    scene.clock.work += count
    return count


@inlined
def _collect(scene: Scene, slot: int, below: int, count: int) -> int:
    state = scene.states[slot]
    if not is_solved(state) or state.level >= below or state.stamp == scene.clock.stamp:
        return count
    state.stamp, scene.found[count] = scene.clock.stamp, slot
    return count + 1


@helper
def put_islands_to_sleep(scene: Scene) -> None:
    """Run the sleep timers of the solver's bodies, and stop each island that is ready."""
    solver, sleepy = scene.solver, 0
    for i in range(scene.counts.stepped):
        later = stepped_ahead(scene, i)
        prefetch(scene.residents[later], 3)
        prefetch(scene.states[later].forces, 6)
        slot = scene.stepped[i]
        state = scene.states[slot]
        if is_solved(state):
            state.sleepy = _has_become_sleepy(scene, slot)
        is_sleepy = is_solved(state) and state.sleepy
        solver.roots[slot + 1], sleepy = slot + 1 if is_sleepy else STILL, sleepy + is_sleepy
    if not sleepy:
        return
    # One restless body keeps a whole heap awake, which its contacts tell sooner than its pairs.
    unite_contacts(solver)
    scene.clock.stamp += 1
    for i in range(scene.counts.stepped):
        slot = scene.stepped[i]
        if root_of(solver.roots, slot + 1) != STILL and scene.states[slot].stamp != scene.clock.stamp:
            count = collect_island(scene, slot, LEVELS, len(scene.states))
            if _may_sleep(scene, count):
                for place in range(count):
                    put_to_sleep(scene, scene.found[place])


@inlined
def _has_become_sleepy(scene: Scene, slot: int) -> bool:
    state, pose, now = scene.states[slot], scene.solver.poses[slot + 1], scene.world.time
    if is_borne(scene, slot):
        return run_sleep_timer(state, (pose.x, pose.y, pose.angle), now, False, SLEEP_DRIFT)
    bring_to_now(scene, slot)
    falls = not (state.supported or state.medium.lift > 0.0 or stays_put(state))
    return run_sleep_timer(state, pose_at(state.path, now), now, falls, SLEEP_DRIFT)


@helper
def _may_sleep(scene: Scene, count: int) -> bool:
    """Whether the island in `found` is sleepy and undriven, and held by something still or free of forces."""
    anchored, free = False, True
    for place in range(count):
        if not scene.states[scene.found[place]].sleepy:
            return False
    for place in range(count):
        bring_to_now(scene, scene.found[place])
        held, driven = ties_of(scene, scene.found[place])
        if driven:
            return False
        anchored, free = anchored or held, free and stays_put(scene.states[scene.found[place]])
    return anchored or free


@helper
def ties_of(scene: Scene, slot: int) -> tuple[bool, bool]:
    """Whether something that cannot give way holds a body, and whether it may be moved at any time.

    It may be by a walk, a motor, a belt, or a kinematic body or a place under way. A fluid holds.
    """
    state = scene.states[slot]
    anchored, link = state.medium.lift > 0.0, state.first_link
    driven = state.medium.is_driven or (state.walks and is_active(scene.bodies[slot], scene.world.time))
    while link:
        index, other, link = follow_link(scene, link)
        driven = driven or (scene.pairs[index].held and is_conveyed(scene, scene.pairs[index]))
        if scene.pairs[index].held and scene.states[other].mode <= KINEMATIC:
            anchored, driven = (
                anchored or scene.pairs[index].touching,
                driven or _is_under_way(scene.states[other]),
            )
    link = state.first_joint
    while link:
        index, other, link = follow_joint(scene, link)
        driven = driven or _is_working(scene, scene.joints[index])
        if not is_dynamic(scene, other):
            anchored, driven = True, driven or (other != NONE and _is_under_way(scene.states[other]))
    return anchored, driven


@helper
def is_active(body: Body, now: float) -> bool:
    """Whether a character walks, climbs or dashes, or has yet to feel that it is crushed no longer."""
    footing = body.footing
    return body.walk != 0.0 or footing.climbs or now < footing.dash_until or footing.crusher != 0


@helper
def _is_working(scene: Scene, joint: Joint) -> bool:
    """Whether a joint's range is on the move, or its motor is neither off nor stalled."""
    spec = joint.spec
    load = abs(
        joint.loads[LOW] + joint.loads[HIGH] + joint.loads[SPRING] if spec.winds else joint.loads[MOTOR]
    )
    is_wound_in = (
        spec.winds and spec.speed < 0.0 and spec.high * (1.0 - SATURATED) <= shortest_length(scene, spec)
    )
    runs = spec.speed != 0.0 and load < spec.max_force * (1.0 - SATURATED) and not is_wound_in
    return runs or joint.low != spec.low or joint.high != spec.high


@helper
def _is_under_way(state: BodyState) -> bool:
    return state.path.vx != 0.0 or state.path.vy != 0.0 or state.path.spin != 0.0
