"""How a body goes from one kind of path to another."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE
from carom.engine.core.tolerances import NEGLIGIBLE
from carom.engine.core.vectors import length
from carom.engine.ecs.body import HAS_MAX_SPEED
from carom.engine.motion.caps import capped
from carom.engine.motion.forces import plan_flight
from carom.engine.motion.orbits import plan_orbit
from carom.engine.motion.path import Path, elapsed, restart, straighten
from carom.engine.scene.body_tables import (
    ASLEEP,
    CARRIES_ON,
    COUPLED,
    FLYING,
    KINEMATIC,
    OPEN,
    SLIDING,
    STEPPED,
    STOPS,
    STOPS_ROLLING,
    STOPS_TURNING,
    BodyState,
)
from carom.engine.scene.endings import end_flight, end_orbit, has_petered_out
from carom.engine.scene.forces import feel_places
from carom.engine.scene.pairs import (
    follow_joint,
    follow_link,
    release_contacts,
    release_held,
    release_pair,
    review_pairs,
)
from carom.engine.scene.policy import adapt_arc, body_velocity, catch_up_tick, has_soft_contacts
from carom.engine.scene.residents import catch_up, drop_correction
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import MOST_GIVE


@inlined
def ask_for_event(scene: Scene, slot: int) -> None:
    """Have a body's next event found before time moves on."""
    state = scene.states[slot]
    if not state.pending:
        state.pending = True
        scene.pending[scene.counts.pending] = slot
        scene.counts.pending += 1


@helper
def path_changed(scene: Scene, slot: int) -> None:
    """Void all events that counted on a body's old path."""
    scene.states[slot].version += 1
    scene.residence[slot], scene.on_parabola[slot] = 0, False
    ask_for_event(scene, slot)


@helper
def bring_to(state: BodyState, s: float, now: float) -> None:
    """Restart a body's path from `s` seconds along it, with its true velocity."""
    # The usual case gets a copy of its own, from which the compiler leaves out drag.
    if state.path.k == 0.0 and state.path.spin_k == 0.0:
        restart(state.path, s, now)
    else:
        _restart_under_drag(state.path, s, now)
    drop_correction(state)


@helper
def _restart_under_drag(path: Path, s: float, now: float) -> None:
    restart(path, s, now)


@helper
def bring_to_now(scene: Scene, slot: int) -> None:
    state = scene.states[slot]
    catch_up(scene, slot)
    bring_to(state, elapsed(state.path, scene.world.time), scene.world.time)


@helper
def bring_to_end(scene: Scene, slot: int) -> None:
    """Restart a path from its end, in exactly the state that it was to end in."""
    state = scene.states[slot]
    path = state.path
    bring_to(state, path.span, scene.world.time)
    if state.finish == STOPS or state.finish == STOPS_ROLLING:
        path.vx = path.vy = 0.0
    if state.finish == STOPS_TURNING or state.finish == STOPS_ROLLING:
        path.spin = 0.0


@inlined
def limit_speed(state: BodyState, most: float) -> None:
    """Slow a body that is too fast, and stop one whose motion has all but faded. `most` is for its rim."""
    path = state.path
    squared = path.vx * path.vx + path.vy * path.vy
    if abs(path.spin) < NEGLIGIBLE:
        path.spin = 0.0
    elif abs(path.spin) * state.extent > most:
        path.spin = math.copysign(most / state.extent, path.spin)
    if squared < NEGLIGIBLE * NEGLIGIBLE:
        path.vx = path.vy = 0.0
    else:
        path.vx, path.vy = capped(state.caps, path.vx, path.vy)


@inlined
def clear_collapse(state: BodyState) -> None:
    state.has_collapsed, state.collapses, state.gives_way, state.is_crushed = False, 0, False, False


@helper
def is_bound(state: BodyState) -> bool:
    """Whether only the rigid solver can move a body."""
    return state.first_joint != 0 or state.walks


@helper
def needs_solver(state: BodyState) -> bool:
    """Whether that is so for what it is, or for where it is."""
    return is_bound(state) or state.forces.steer > 0.0 or state.medium.is_stepped


@helper
def enter_flight(scene: Scene, slot: int) -> None:
    """Send a body, whose path starts now, into free flight, if that is open to it."""
    state = scene.states[slot]
    feel_places(scene, slot)
    if needs_solver(state):
        if state.soft:
            make_rigid(scene, slot)
        enter_solver(scene, slot)
        return
    was_flying, state.mode, state.soft = state.mode == FLYING, FLYING, has_soft_contacts(scene)
    if was_flying:  # How near it is to the solver's bodies is known, whatever its path.
        release_held(scene, slot, False)
    else:
        scene.solver.loads[slot + 1] = 0.0
        release_contacts(scene, slot)
    state.supported, state.level, state.strain = False, 0, 0
    clear_collapse(state)
    state.lag_x = state.lag_y = state.sunk = 0.0
    state.stays_soft = False
    if state.forces.quadratic > 0.0 and scene.world.allow_sleep and has_petered_out(state):
        state.path.vx = state.path.vy = 0.0
    if state.medium.is_pulled:
        is_arc, stops, is_kepler = plan_orbit(state.path, state.forces, scene.environment.field)
    else:
        (is_arc, stops), is_kepler = plan_flight(state.path, state.forces), False
    state.exact = is_arc
    state.finish = OPEN if state.path.span == math.inf else STOPS if stops else CARRIES_ON
    adapt_arc(scene, state)
    end_flight(state, is_arc, scene.world.allow_sleep)
    if state.medium.is_pulled:
        end_orbit(state, is_kepler)
    scene.counts.flights_started += state.meets_own_layers
    path_changed(scene, slot)
    path = state.path
    is_plain = is_arc and not (
        state.noncircular or state.medium.is_pulled or scene.bodies[slot].has & HAS_MAX_SPEED
    )
    rates = path.k + path.spin_k + abs(path.spin_a) + abs(path.bend_x) + abs(path.bend_y)
    scene.on_parabola[slot] = is_plain and rates == 0.0


@helper
def enter_solver(scene: Scene, slot: int) -> None:
    """Hand a body, whose path starts now, to the solver. It coasts until that plans its next step."""
    state, clock, now = scene.states[slot], scene.clock, scene.world.time
    catch_up_tick(scene)
    if state.mode != STEPPED:
        state.landed = clock.stamp if state.mode == FLYING else 0
        if state.mode != COUPLED:
            state.sleep_since, state.sleep_x, state.sleep_y = now, state.path.x, state.path.y
        state.mode, state.finish, state.exact = STEPPED, OPEN, False
        state.plain_ticks = 0
        state.lag_x = state.lag_y = state.kick_x = state.kick_y = state.spin_kick = 0.0
        if not state.soft:
            review_pairs(scene, slot)
    straighten(state.path, clock.tick_end - now)
    # Its walls have held the segment that the tick laid. This one has its velocity, which may lead into them.
    state.swept |= scene.solver.colours[slot + 1] != 0
    list_as_stepped(scene, slot)
    path_changed(scene, slot)


@helper
def list_as_stepped(scene: Scene, slot: int) -> None:
    state = scene.states[slot]
    if state.soft and not state.unplanned:
        state.unplanned, scene.unplanned[scene.counts.unplanned] = True, slot
        scene.counts.unplanned += 1
    elif not (state.soft or state.listed):
        state.listed, scene.stepped[scene.counts.stepped] = True, slot
        scene.counts.stepped += 1


@inlined
def slot_ahead(scene: Scene, place: int) -> int:
    """In a pass over `moving`: the slot some places on, whose rows are to be prefetched."""
    return scene.moving[min(place + 24, scene.counts.moving - 1)]


@helper
def join_moving(scene: Scene, slot: int) -> None:
    """Add a body to those whose columns a step writes."""
    state = scene.states[slot]
    state.place = scene.counts.moving
    scene.moving[state.place] = slot
    scene.counts.moving += 1
    scene.counts.kinematic += state.mode == KINEMATIC


@helper
def lose_support(scene: Scene, slot: int) -> None:
    """Set a body going again, now that something which held it is gone."""
    wake(scene, slot)
    scene.states[slot].sleep_since = scene.world.time
    if scene.states[slot].mode == SLIDING:
        bring_to_now(scene, slot)
        enter_flight(scene, slot)


@helper
def wake(scene: Scene, slot: int) -> None:
    """If a body's path holds only together with its island's, hand the whole island to the solver."""
    if scene.states[slot].mode < ASLEEP:
        return
    # The slots yet to be visited are chained through `next_woken`.
    last = slot
    _wake_one(scene, slot)
    while True:
        link = scene.states[slot].first_link
        while link:
            index, other, link = follow_link(scene, link)
            pair = scene.pairs[index]
            if pair.held and scene.states[other].mode >= ASLEEP:
                _wake_one(scene, other)
                scene.states[last].next_woken = other
                last = other
        link = scene.states[slot].first_joint
        while link:
            _, other, link = follow_joint(scene, link)
            if other != NONE and scene.states[other].mode >= ASLEEP:
                _wake_one(scene, other)
                scene.states[last].next_woken = other
                last = other
        if slot == last:
            return
        slot = scene.states[slot].next_woken


@helper
def wake_joined(scene: Scene, slot: int) -> None:
    """Wake whatever hangs on a body whose motion is about to change."""
    link = scene.states[slot].first_joint
    while link:
        _, other, link = follow_joint(scene, link)
        if other != NONE:
            wake(scene, other)


@helper
def hand_to_solver(scene: Scene, slot: int) -> None:
    """Make a dynamic body the rigid solver's, whatever path it is on."""
    state = scene.states[slot]
    if state.mode == STEPPED and not state.soft:
        return
    wake(scene, slot)
    bring_to_now(scene, slot)
    state.path.vx, state.path.vy = body_velocity(scene, state, state.path.vx, state.path.vy)
    if state.soft:
        make_rigid(scene, slot)
    enter_solver(scene, slot)


@helper
def make_rigid(scene: Scene, slot: int) -> None:
    """Take the springs from a body whose island is awake and whose path starts now."""
    state = scene.states[slot]
    # Its lift leads to a point half a radius in front of its walls. The solver lets it lie deeper than that.
    lift = length(state.lift_x, state.lift_y)
    share = max(1.0 - (MOST_GIVE - 0.5) * state.size / lift, 0.0) if lift > 0.0 else 0.0
    state.path.x, state.path.y = state.path.x + share * state.lift_x, state.path.y + share * state.lift_y
    state.soft, state.lift_x, state.lift_y, state.plain_ticks = False, 0.0, 0.0, 0
    link = state.first_link
    while link:
        index, _, link = follow_link(scene, link)
        release_pair(scene, scene.pairs[index])


@helper
def _wake_one(scene: Scene, slot: int) -> None:
    bring_to_now(scene, slot)
    enter_solver(scene, slot)
