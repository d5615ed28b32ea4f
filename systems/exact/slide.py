"""A ball on one static face, in closed form: sliding, slipping, rolling, and lying still.

Along the face's tangent (-ny, nx), per unit of mass, with the load N, the rim speed w = spin * r
and q = I / (m r^2):

    v'   = pull - k v + f                |f| <= friction N, against the slip v - w
    q w' = -f - q spin_k w - R           |R| <= rolling N (1 + q), against w

Dry drag is part of the pull. While it, f and R stay at their limits, or hold their speeds at zero, that is
the equation of a Path. A path ends where one of them changes, at a cap, or at the face's edge.
"""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.core.tolerances import DIRECTION_ROUNDING, GAP_ROUNDING
from carom.engine.geometry.convex import is_one_way, on_face
from carom.engine.motion.caps import time_to_cap
from carom.engine.motion.forces import time_to_stop
from carom.engine.motion.roots import time_to_zero
from carom.engine.scene.accounts import set_load
from carom.engine.scene.body_tables import (
    CARRIES_ON,
    OPEN,
    SLIDING,
    STARTS_ROLLING,
    STATIC,
    STOPS,
    STOPS_ROLLING,
    STOPS_TURNING,
    BodyState,
)
from carom.engine.scene.contact import pair_precedes
from carom.engine.scene.endings import fade_out
from carom.engine.scene.forces import feel_places
from carom.engine.scene.materials import pair_friction
from carom.engine.scene.modes import path_changed
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, release_contacts
from carom.engine.scene.tolerances import ONE_WAY_FACE
from carom.engine.scene.touches import begin_touch
from carom.systems.exact.tolerances import SNAP

Phase = tuple[float, float, float, float, float, float, int]
"""The `a` and `k` of the speed, those of the rim speed, the friction f, the span, and the finish."""


@helper
def slide_on(sim: Simulation, slot: int) -> bool:
    """Go on from the end of a slide, on the same face or one flush with it. False if there is none."""
    state = sim.states[slot]
    link = state.first_link
    while link:
        index, _, link = follow_link(sim, link)
        pair = sim.pairs[index]
        if pair.held:
            if state.finish == STARTS_ROLLING:
                rim = state.path.spin * state.radius
                state.path.vx, state.path.vy = -pair.ny * rim, pair.nx * rim
            return try_slide(sim, slot, pair.nx, pair.ny)
    return False


@helper
def try_slide(sim: Simulation, slot: int, nx: float, ny: float) -> bool:
    """Lay a ball, whose path starts now, on a face with this normal. False if no closed form serves."""
    state = sim.states[slot]
    feel_places(sim, slot)
    forces = state.forces
    pull = abs(forces.ax) + abs(forces.ay)
    if (
        forces.quadratic > 0.0
        or state.medium.is_pulled
        or state.medium.is_stepped
        or abs(forces.spin_a) + forces.spin_dry > 0.0
        or nx * forces.ax + ny * forces.ay >= -DIRECTION_ROUNDING * pull
    ):
        return False
    chosen, chosen_face = 0, 0
    link = state.first_link
    while link:
        index, _, link = follow_link(sim, link)
        pair = sim.pairs[index]
        is_floor = sim.states[pair.b].mode == STATIC and not (pair.sensor or pair.inside)
        if not is_floor or (chosen and pair_precedes(sim, sim.pairs[chosen], pair)):
            continue
        collider = sim.colliders[pair.collider]
        bears = not is_one_way(collider) or collider.way_x * nx + collider.way_y * ny > ONE_WAY_FACE
        if bears and collider.count > 1:
            for face in range(collider.count):
                faces_up = collider.nx[face] * nx + collider.ny[face] * ny > 1.0 - DIRECTION_ROUNDING
                if faces_up and _plan(sim, pair, face, False):
                    chosen, chosen_face = index, face
    if chosen:
        state.mode = SLIDING
        release_contacts(sim, slot)
        _plan(sim, sim.pairs[chosen], chosen_face, True)
        state.exact = state.supported = True
        state.lag_x = state.lag_y = state.sunk = 0.0
        path_changed(sim, slot)
    return chosen != 0


@helper
def _plan(sim: Simulation, pair: Pair, face: int, commit: bool) -> bool:
    """Tell whether the ball can slide on a face for some time, and if `commit`, put it on that path."""
    state, collider = sim.states[pair.a], sim.colliders[pair.collider]
    path, forces, r = state.path, state.forces, state.radius
    nx, ny = collider.nx[face], collider.ny[face]
    out, behind, ahead = on_face(collider, face, path.x, path.y)
    gap = out - (r + collider.radius)
    rounding = 4.0 * GAP_ROUNDING * (collider.extent + abs(path.x) + abs(path.y))
    if abs(gap) > SNAP * r + rounding or min(behind, ahead) < -rounding:
        return False
    load, pull = -(nx * forces.ax + ny * forces.ay), nx * forces.ay - ny * forces.ax
    if abs(pull) <= DIRECTION_ROUNDING * load:
        pull = 0.0
    v, w = nx * path.vy - ny * path.vx, path.spin * r
    if abs(v - w) <= DIRECTION_ROUNDING * abs(w):
        v = w
    friction, rolling, surface_speed = pair_friction(sim, pair)
    if friction * surface_speed != 0.0:
        return False
    if forces.dry > 0.0:
        pull = _less_dry_drag(pull, forces.dry, v, math.copysign(friction * load, w) if w != 0.0 else 0.0)
    a, k, rim_a, rim_k, f, span, finish = _phase(state, v, w, pull, friction * load, rolling * load)
    if forces.dry > 0.0 and a * v < 0.0 and finish != STOPS_ROLLING:
        stop = time_to_stop(abs(v), abs(a), k)
        span, finish = (stop, STOPS) if stop < span else (span, finish)
    edge = min(
        time_to_zero(behind if behind > rounding else 0.0, v, a, k, 0.0, 0.0),
        time_to_zero(ahead if ahead > rounding else 0.0, -v, -a, k, 0.0, 0.0),
    )
    rolls, rate = finish == STOPS_ROLLING, a - k * v
    edge = min(edge, time_to_cap(state.caps, -ny * v, nx * v, -ny * rate, nx * rate, k))
    if edge < span:
        span, finish = edge, CARRIES_ON
    if commit:
        path.x, path.y = path.x - gap * nx, path.y - gap * ny
        path.vx, path.vy, path.ax, path.ay, path.k = 0.0 - ny * v, 0.0 + nx * v, -ny * a, nx * a, k
        path.spin_a, path.spin_k, path.span = rim_a / r, rim_k, span
        state.finish = finish if span < math.inf else OPEN
        if span == math.inf and sim.world.allow_sleep:
            fade_out(state, rolls)
        pair.held = pair.touching = True
        pair.nx, pair.ny = nx, ny
        pair.force, pair.friction_force = load / state.inverse_mass, f / state.inverse_mass
        set_load(sim, pair, pair.force, 0.0)
        begin_touch(sim, pair)
    return span > 0.0


@helper
def _less_dry_drag(pull: float, dry: float, v: float, friction: float) -> float:
    """Dry drag is steady until the ball stops. Then it holds against the pull and the rim's friction."""
    if v == 0.0 and abs(pull + friction) <= dry:
        return -friction
    return pull - math.copysign(dry, v if v != 0.0 else pull + friction)


@helper
def _phase(state: BodyState, v: float, w: float, pull: float, most_friction: float, rolling: float) -> Phase:
    """How the speeds change from here. `rolling` is the rolling resistance times N."""
    k, spin_k = state.forces.k, state.forces.spin_k
    q = state.inverse_mass / (state.inverse_moment * state.radius**2)
    brake = rolling * (1.0 + q) if state.inverse_moment > 0.0 else math.inf
    slip = v - w
    if slip == 0.0 and v == 0.0 and abs(pull) <= brake:
        if abs(pull) <= most_friction:
            return 0.0, 0.0, 0.0, 0.0, -pull, math.inf, OPEN
        slip = pull
    elif slip == 0.0 and most_friction > 0.0:
        way = math.copysign(1.0, v if v != 0.0 else pull)
        a, rate = (pull - way * brake) / (1.0 + q), (k + q * spin_k) / (1.0 + q)
        f = a - pull + (k - rate) * v
        if abs(f) <= most_friction:
            stop = (
                time_to_zero(abs(v), way * (a - rate * v), 0.0, rate, 0.0, 0.0) if way * a < 0.0 else math.inf
            )
            # Under drag f moves with the speed, and there is no closed form if it comes to pass its limit.
            last = 0.0 if stop < math.inf or rate == 0.0 else a / rate
            return (
                a,
                rate,
                a,
                rate,
                f,
                stop if abs(a - pull + (k - rate) * last) <= most_friction else 0.0,
                STOPS_ROLLING,
            )
        slip = -f
    way = math.copysign(1.0, slip)
    f = -way * most_friction
    turn = math.copysign(1.0, w if w != 0.0 else -f)
    rim_a = 0.0 if w == 0.0 and most_friction <= brake else (-f - turn * brake) / q
    rate, rim_rate = pull + f - k * v, rim_a - spin_k * w
    grips = (
        time_to_zero(abs(v - w), way * rate, 0.0, k, -way * rim_rate, spin_k)
        if most_friction > 0.0
        else math.inf
    )
    if brake > 0.0 and turn * rim_a < 0.0:
        halts = time_to_zero(abs(w), turn * rim_rate, 0.0, spin_k, 0.0, 0.0)
        if halts < grips:
            return pull + f, k, rim_a, spin_k, f, halts, STOPS_TURNING
    return pull + f, k, rim_a, spin_k, f, grips, STARTS_ROLLING
