"""A body that nothing but soft contacts and joints hold lives in the solver's arrays.

Its state is written when it is read. Both ways give the same bits, so this decides the cost alone. Once its
state has caught up, any resident can be made an ordinary body by clearing its flag.
"""

import math

from carom.engine.core.kernel import helper, inlined, kernel, prefetch
from carom.engine.core.lanes import Quad, load, store
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.ecs.body import HAS_MAX_SPEED
from carom.engine.motion.path import elapsed
from carom.engine.scene.body_tables import BodyState, Resident
from carom.engine.scene.neighbours import clearance, disc_reach
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import FAST_TURN
from carom.engine.scene.weights import is_propelled
from carom.engine.solver.contacts import Twist

# The bits of Scene.residence, which is 0 for any other body.
RESIDENT = 1
DRAGGED = 2
UNWRITTEN = 4  # Its state lacks the last tick's segment.
RESTARTED = 8  # A tick is under way, so its path must start now.
IN_HEAP = 16  # As in its state.
STEERED = 32
OFF_CENTRE = 64  # Its origin is not its centre of mass.
JOINTED = 128

# A resident keeps within this share of each limit on speed, so that rounding has no say.
_SAFE = 0.7


@inlined
def catch_up(scene: Scene, slot: int) -> None:
    """Call this before reading the path, the lag or the support of a body that may be the solver's."""
    if scene.residence[slot] & (UNWRITTEN | RESTARTED):
        _write_state(scene, slot)


@inlined
def prefetch_state(scene: Scene, slot: int) -> None:
    """Start to load what `catch_up` needs."""
    prefetch(scene.states[slot], 5)
    prefetch(scene.residents[slot], 3)


@inlined
def stepped_ahead(scene: Scene, place: int) -> int:
    """In a pass over `stepped`: the slot some places on, whose rows are to be prefetched."""
    return scene.stepped[min(place + 24, scene.counts.stepped - 1)]


@kernel
def catch_up_all(scene: Scene) -> None:
    for i in range(scene.counts.stepped):
        prefetch(scene.states[stepped_ahead(scene, i)], 5)
        catch_up(scene, scene.stepped[i])


@inlined
def evict(scene: Scene, slot: int) -> None:
    catch_up(scene, slot)
    scene.residence[slot] = 0


@inlined
def lies_in_heap(scene: Scene, slot: int) -> bool:
    """Its `in_heap`, without catching up."""
    residence = scene.residence[slot]
    return residence & IN_HEAP != 0 if residence else scene.states[slot].in_heap


@inlined
def is_jointed(scene: Scene, slot: int) -> bool:
    """A resident's state need not be loaded for this."""
    residence = scene.residence[slot]
    return residence & JOINTED != 0 if residence else scene.states[slot].first_joint != 0


@inlined
def clear_solver_rows(scene: Scene, slot: int) -> None:
    """For a slot whose body has gone: no disc, no residence and no load."""
    scene.discs[slot].radius, scene.residence[slot], scene.solver.loads[slot + 1] = 0.0, 0, 0.0
    scene.on_parabola[slot] = False


@helper
def _write_state(scene: Scene, slot: int) -> None:
    state, resident, clock = scene.states[slot], scene.residents[slot], scene.clock
    residence = scene.residence[slot]
    path, start, after, correction = state.path, resident.start, resident.after, resident.correction
    if residence & UNWRITTEN:
        before, rate = resident.before, 1.0 / clock.laid_span
        state.lag_x, state.lag_y = _lag_of(resident, rate)
        state.supported, state.sunk = False, 0.0
        note_support(state, before.x, before.y, after, rate, True)
        path.t0, path.span, path.x, path.y, path.angle = (
            clock.laid_at,
            clock.laid_span,
            start.x,
            start.y,
            start.angle,
        )
        path.vx, path.vy, path.spin = (
            after.x + correction.x,
            after.y + correction.y,
            after.angle + correction.angle,
        )
        state.correction_x, state.correction_y, state.correction_spin = (
            correction.x,
            correction.y,
            correction.angle,
        )
        state.version += 1
    if residence & RESTARTED:
        s = elapsed(path, scene.world.time)
        path.x, path.y, path.angle = path.x + path.vx * s, path.y + path.vy * s, path.angle + path.spin * s
        path.t0, path.span = scene.world.time, math.inf
        drop_correction(state)
    scene.residence[slot], state.in_heap = residence & ~(UNWRITTEN | RESTARTED), residence & IN_HEAP != 0


@inlined
def start_of_tick(scene: Scene, slot: int) -> Quad:
    """The pose in which a resident's last segment has ended."""
    resident = scene.residents[slot]
    return load(resident.start) + (load(resident.after) + load(resident.correction)) * scene.clock.laid_span


@inlined
def drop_correction(state: BodyState) -> None:
    """Give a path its body's true velocity."""
    path = state.path
    path.vx -= state.correction_x
    path.vy -= state.correction_y
    path.spin -= state.correction_spin
    state.correction_x = state.correction_y = state.correction_spin = 0.0


@inlined
def _lag_of(resident: Resident, rate: float) -> tuple[float, float]:
    return (resident.free.x - resident.before.x) * rate, (resident.free.y - resident.before.y) * rate


@inlined
def _is_pushed(vx: float, vy: float, after: Twist, lag_x: float, lag_y: float, rate: float) -> bool:
    """Whether a tick's change of velocity differs from the free one."""
    noise = DIRECTION_ROUNDING * rate * (abs(after.x) + abs(after.y) + abs(vx) + abs(vy))
    return abs((after.x - vx) * rate - lag_x) + abs((after.y - vy) * rate - lag_y) > noise


@inlined
def is_borne(scene: Scene, slot: int) -> bool:
    """Whether a body is a resident whose state, once written, will have it `supported`."""
    resident, rate = scene.residents[slot], 1.0 / scene.clock.laid_span
    (lag_x, lag_y), before = _lag_of(resident, rate), resident.before
    return scene.residence[slot] & UNWRITTEN != 0 and _is_pushed(
        before.x, before.y, resident.after, lag_x, lag_y, rate
    )


@inlined
def note_support(state: BodyState, vx: float, vy: float, after: Twist, rate: float, is_held: bool) -> None:
    """Tell from a tick's change of velocity whether the solver has pushed a body, and what lag is left."""
    state.supported |= is_held & _is_pushed(vx, vy, after, state.lag_x, state.lag_y, rate)
    if state.supported:
        ax, ay = (after.x - vx) * rate, (after.y - vy) * rate
        # What is left of the free acceleration, as on a slope. More than that was a jolt.
        steady = ax * ax + ay * ay <= state.lag_x * state.lag_x + state.lag_y * state.lag_y
        state.lag_x, state.lag_y = (ax, ay) if steady else (0.0, 0.0)


@helper
def admit(scene: Scene, slot: int) -> None:
    """Make a body, which has just been given its segment, a resident if its forces allow."""
    state, resident, velocity = scene.states[slot], scene.residents[slot], scene.solver.velocities[slot + 1]
    path = state.path
    velocity.x, velocity.y = path.vx - state.correction_x, path.vy - state.correction_y
    velocity.angle = path.spin - state.correction_spin
    resident.start.x, resident.start.y, resident.start.angle = path.x, path.y, path.angle
    resident.after.x, resident.after.y, resident.after.angle = path.vx, path.vy, path.spin
    store(resident.correction, 0.0)
    read_residence(scene, slot)


@helper
def read_residence(scene: Scene, slot: int) -> None:
    """Give a resident its forces, and the limits within which nothing else need hear of its motion."""
    state, resident, home = scene.states[slot], scene.residents[slot], scene.ball_grid.entries[slot]
    forces, most = state.forces, _SAFE * scene.world.max_speed
    is_dragged = forces.k != 0.0 or forces.spin_k != 0.0
    residence = RESIDENT | DRAGGED * is_dragged | IN_HEAP * state.in_heap | STEERED * (forces.steer > 0.0)
    residence |= JOINTED * (state.first_joint != 0)
    is_plain = forces.quadratic + forces.dry + forces.spin_dry == 0.0 and not (
        scene.bodies[slot].has & HAS_MAX_SPEED or is_propelled(scene.world, state)
    )
    scene.residence[slot] = residence if is_plain else 0
    resident.pull.x, resident.pull.y, resident.pull.angle = forces.ax, forces.ay, forces.spin_a
    if is_dragged:
        resident.drag.x, resident.drag.y, resident.drag.angle = forces.k, forces.k, forces.spin_k
    resident.most_speed, resident.most_spin = most, most / state.extent
    resident.reach, resident.most_turn = disc_reach(state), _SAFE * FAST_TURN * state.size / state.extent
    clear, low, high = clearance(state), resident.low, resident.high
    low.x, low.y, high.x, high.y = (
        home.left + clear,
        home.bottom + clear,
        home.right - clear,
        home.top - clear,
    )
    low.angle, high.angle = -math.inf, math.inf
    if state.noncircular:
        compound = scene.compounds[slot]
        scene.residence[slot] |= OFF_CENTRE * (
            is_plain and abs(compound.centre_x) + abs(compound.centre_y) > 0.0
        )
        low.angle, high.angle = (
            compound.bounds_angle - compound.bounds_turn,
            compound.bounds_angle + compound.bounds_turn,
        )
