"""Gives bodies new forces as they cross into places, as places change, and at each tick."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, kernel
from carom.engine.core.records import NONE, Index, Table
from carom.engine.core.vectors import length
from carom.engine.ecs.body import HAS_PLACE
from carom.engine.motion.ball_search import look
from carom.engine.motion.forces import Forces
from carom.engine.motion.orbits import pull_at
from carom.engine.motion.path import elapsed, pose_at
from carom.engine.scene.body_tables import ASLEEP, KINEMATIC, STEPPED, BodyState
from carom.engine.scene.forces import feel_at, feel_places, gather_attractors
from carom.engine.scene.modes import ask_for_event, bring_to, enter_solver, hand_to_solver, wake
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.neighbours import reach_of_body
from carom.engine.scene.pairs import review_pairs
from carom.engine.scene.place_tables import Medium
from carom.engine.scene.policy import body_velocity
from carom.engine.scene.residents import catch_up
from carom.engine.scene.tolerances import TICK, WAKING_CHANGE
from carom.engine.scene.zones import locate
from carom.engine.stepping.policy import resume_path


@kernel
def has_place_among(sim: Simulation, slots: Table[Index]) -> bool:
    """Whether any of some slots is a place in the columns, or was one when it was last taken up."""
    bits = 0
    for i in range(len(slots)):
        bits |= sim.bodies[slots[i]].has | sim.states[slots[i]].form
    return bits & HAS_PLACE != 0


@kernel
def renews_places(sim: Simulation, still: Table[Index], moving: Table[int]) -> bool:
    """Whether a restore of the columns, which has written these slots, may have changed a place."""
    bits = 0
    for i in range(len(moving)):
        bits |= sim.bodies[moving[i]].has
    had_moving = sim.environment.sampling.moving_zones > 0
    for i in range(len(sim.environment.sources)):
        had_moving |= sim.environment.sources[i].carrier.moves
    return had_moving or bits & HAS_PLACE != 0 or has_place_among(sim, still)


@helper
def cross_boundary(sim: Simulation, slot: int) -> None:
    """Carry on from the boundary of a zone.

    A body that both sides push towards it would cross ever more often. Once it cannot get clear for a tick,
    the solver takes it, and it hovers there.
    """
    state, event = sim.states[slot], sim.queue.events[slot]
    ax, ay, is_brief = state.forces.ax, state.forces.ay, event.delay < 2.0 * TICK
    _restart(sim, slot, event.delay)
    feel_places(sim, slot)
    if (
        is_brief
        and (ax, ay) != (state.forces.ax, state.forces.ay)
        and _turns_back(sim, state, event.collider)
    ):
        if state.mode < STEPPED:
            enter_solver(sim, slot)
        hand_to_solver(sim, slot)
    elif state.mode < STEPPED:
        resume_path(sim, slot)


@helper
def _turns_back(sim: Simulation, state: BodyState, index: int) -> bool:
    """Whether the steady force on a body, whose path is about to be replaced, undoes a crossing in a tick."""
    zone, search, path = sim.environment.zones[index], sim.agenda.ball_search, state.path
    path.ax, path.ay, path.k = state.forces.ax, state.forces.ay, 0.0
    if state.supported:  # It can go only along what it lies on.
        return path.vx * (path.vx + path.ax * TICK) + path.vy * (path.vy + path.ay * TICK) < 0.0
    locate(sim, zone.carrier)
    search.start = sim.world.time
    look(search, path, sim.environment.sampling.carried, zone.collider, 0.0)
    return search.rate * (search.rate + search.accel * TICK) < 0.0


@helper
def _restart(sim: Simulation, slot: int, s: float) -> None:
    """Start a body's path, with its true velocity, from `s` seconds along it. Wake it if it needs that."""
    state = sim.states[slot]
    bring_to(state, s, sim.world.time)
    state.path.vx, state.path.vy = body_velocity(sim, state, state.path.vx, state.path.vy)
    wake(sim, slot)


@kernel
def follow_places(sim: Simulation) -> None:
    """Now that some place has changed, restart the bodies that feel it, and look for all crossings anew."""
    for i in range(sim.counts.moving):
        slot = sim.moving[i]
        if is_solved(sim.states[slot]):
            _feel_in_solver(sim, slot)
        elif sim.states[slot].mode > KINEMATIC:
            _follow(sim, slot)


@helper
def feel_places_at_tick(sim: Simulation) -> None:
    """The solver's bodies have no crossings, and no other body sees a dynamic source coming."""
    sources, is_awake = sim.environment.sources, False
    for i in range(len(sources)):
        owner = locate(sim, sources[i].carrier)[1]
        is_awake |= owner != NONE and is_solved(sim.states[owner])
    if is_awake:
        for i in range(sim.counts.moving):
            if sim.states[sim.moving[i]].mode > KINEMATIC and not is_solved(sim.states[sim.moving[i]]):
                _follow(sim, sim.moving[i])
    for i in range(sim.counts.stepped):
        if is_solved(sim.states[sim.stepped[i]]):
            _feel_in_solver(sim, sim.stepped[i])


@helper
def _sample(sim: Simulation, slot: int) -> None:
    """Give a body the forces where it is now, and keep those that it had in `sampling`."""
    state, sampling = sim.states[slot], sim.environment.sampling
    catch_up(sim, slot)
    sampling.forces, sampling.medium = state.forces, state.medium
    x, y, angle = pose_at(state.path, sim.world.time)
    feel_at(sim, slot, x, y, angle)


@helper
def _feel_in_solver(sim: Simulation, slot: int) -> None:
    state, old = sim.states[slot], sim.environment.sampling.forces
    _sample(sim, slot)
    new = state.forces
    if (new.k, new.spin_k) != (old.k, old.spin_k):
        review_pairs(sim, slot)
        ask_for_event(sim, slot)
    if (new.ax, new.ay, new.spin_a, new.k, new.spin_k, new.dry) != (
        old.ax,
        old.ay,
        old.spin_a,
        old.k,
        old.spin_k,
        old.dry,
    ):
        sim.residence[slot] = 0
        if _would_wake(state, old):
            state.sleep_since = sim.world.time


@helper
def _follow(sim: Simulation, slot: int) -> None:
    state, sampling, field = sim.states[slot], sim.environment.sampling, sim.environment.field
    old, path = sampling.medium, state.path
    _sample(sim, slot)
    if state.mode == ASLEEP:
        differs = state.medium.is_driven or _would_wake(state, sampling.forces)
    else:
        differs = state.medium.is_stepped or _signature(state.forces, state.medium) != _signature(
            sampling.forces, old
        )
        if old.is_pulled and not differs:
            gather_attractors(sim, slot, path.x, path.y)
            differs = pull_at(field, path.x, path.y, TICK) != (old.pull_x, old.pull_y)
    state.forces, state.medium = sampling.forces, old
    ask_for_event(sim, slot)
    if differs:
        _restart(sim, slot, elapsed(path, sim.world.time))
        feel_at(sim, slot, path.x, path.y, path.angle)
        if state.mode < STEPPED:
            resume_path(sim, slot)


@helper
def _signature(forces: Forces, medium: Medium) -> tuple[float, float, float, float, float, float, bool]:
    """What stays the same along a path."""
    ax, ay = (medium.steady_x, medium.steady_y) if medium.is_pulled else (forces.ax, forces.ay)
    return ax, ay, forces.k, forces.dry, forces.wind_x, forces.wind_y, medium.is_pulled


@helper
def _would_wake(state: BodyState, old: Forces) -> bool:
    new = state.forces
    change = length(new.ax - old.ax, new.ay - old.ay) + abs(new.spin_a - old.spin_a) * reach_of_body(state)
    return change > WAKING_CHANGE * (length(old.ax, old.ay) + state.medium.lift) or new.dry < old.dry
