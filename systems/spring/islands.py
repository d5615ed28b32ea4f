"""Gathers the bodies that springs join, and starts and ends their contacts."""

import math

from carom.engine.constraints.contact_rows import contact_friction
from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper
from carom.engine.core.tolerances import GAP_ROUNDING
from carom.engine.core.vectors import length
from carom.engine.geometry.axes import THEIR_FACE
from carom.engine.geometry.convex import POINT
from carom.engine.scene.accounts import set_load
from carom.engine.scene.body_tables import KINEMATIC, BodyState
from carom.engine.scene.contact import (
    approach_at,
    depth_of,
    hidden_by,
    in_reach,
    insert_in_order,
    point_count,
    pressing,
    speeds_of,
    update_manifold,
)
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, hold
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.tolerances import SLOP
from carom.engine.scene.touches import begin_touch, separate
from carom.engine.solver.rows import GROUND
from carom.engine.timeline.tolerances import BITE
from carom.systems.spring.hits import follow_swing, report_impact
from carom.systems.spring.law import keep_energy, soften, tune
from carom.systems.spring.points import effective_mass, prepare_points, stored_squeeze
from carom.systems.spring.tables import FrictionSpring, SpringSimulation, Touch
from carom.systems.spring.tolerances import CROWD, HUM, MOST_LIFT, STEP_TRAVEL, SWITCH_RTOL


@helper
def gather_island(sim: SpringSimulation, root: int) -> tuple[int, int]:
    """Fill the tables of particles and touches with a body's island, and return both lengths."""
    size, count, visited = _join(sim, root, 1), 0, 1
    while visited < size:
        slot = sim.particles[visited].slot
        visited += 1
        near = _held_pairs(sim, slot)
        first = count
        for place in range(near):
            index = sim.found[place]
            pair = sim.pairs[index]
            cover = hidden_by(sim, sim.found, near, place)
            if cover:
                _pass_on(sim, index, cover)
            elif point_count(pair) == 0:
                sim.springs[index].pressed = False
                set_load(sim, pair, 0.0, 0.0)
                size = _join(sim, pair.b, _join(sim, pair.a, size))
            else:
                size = _join(sim, pair.b, _join(sim, pair.a, size))
                sim.touches[count].pair = index
                count += 1
        for i in range(first, count):
            _prepare_touch(sim, sim.touches[i])
        if not sim.states[slot].noncircular:
            _lift(sim, sim.states[slot], first, count)
    for i in range(count):
        # Bodies that were put deep into each other have no moment of contact worth locating.
        touch = sim.touches[i]
        shallow = sim.springs[touch.pair].offset < SLOP * sim.states[sim.pairs[touch.pair].a].size
        touch.located = shallow and count <= CROWD
    return size, count


@helper
def _join(sim: SpringSimulation, slot: int, size: int) -> int:
    state = sim.states[slot]
    if state.stamp == sim.clock.stamp or state.mode <= KINEMATIC:
        return size
    state.stamp, state.solver_index = sim.clock.stamp, size
    sim.particles[size].slot = slot
    return size + 1


@helper
def _held_pairs(sim: Simulation, slot: int) -> int:
    """List in `found` a body's springs that have not been seen yet, and let go of those that have parted."""
    count = kept = 0
    link = sim.states[slot].first_link
    while link:
        index, _, link = follow_link(sim, link)
        if sim.pairs[index].held and sim.pair_marks[index] != sim.clock.stamp:
            count = insert_in_order(sim, sim.found, count, index)
    for place in range(count):
        pair = sim.pairs[sim.found[place]]
        sim.pair_marks[pair.index] = sim.clock.stamp
        update_manifold(sim, pair)
        hold(
            sim, pair, in_reach(sim, pair) or depth_of(pair, sim.states[pair.a]) > 0.0 or _at_seam(sim, pair)
        )
        sim.found[kept], kept = pair.index, kept + pair.held
        if not pair.held:
            separate(sim, pair)
    return kept


@helper
def _at_seam(sim: Simulation, pair: Pair) -> bool:
    """Whether the colliders of the last manifold overlap, though its points are clear.

    Let go of, the pair would meet again at once.
    """
    axes = sim.scratch.axes
    overlaps = pair.own != POINT
    if overlaps:
        for axis in range(axes.count):
            overlaps = overlaps and axes.gap[axis] < 0.0
    return overlaps


@helper
def _pass_on(sim: SpringSimulation, index: int, cover: int) -> None:
    """At a seam, the collider that now carries the ball takes over the spring as it is."""
    if sim.springs[index].pressed and not sim.springs[cover].pressed:
        sim.springs[cover] = sim.springs[index]
        sim.pairs[cover].touching = True
        begin_touch(sim, sim.pairs[cover])
    sim.springs[index].pressed = False
    set_load(sim, sim.pairs[index], 0.0, 0.0)


@helper
def _prepare_touch(sim: SpringSimulation, touch: Touch) -> None:
    pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
    a, b = sim.states[pair.a], sim.states[pair.b]
    touch.a, touch.b = a.solver_index, b.solver_index if b.mode > KINEMATIC else GROUND
    lifted = pair.collider != POINT and (a.lift_x != 0.0 or a.lift_y != 0.0)
    touch.distance = pair.gap + a.radius + b.radius + sim.colliders[pair.collider].radius
    touch.plane = (
        pair.feature == THEIR_FACE or lifted or touch.distance == 0.0 or a.noncircular or b.noncircular
    )
    touch.friction, touch.rolling, touch.belt_speed = contact_friction(sim, pair)
    prepare_points(sim, touch, pair)
    touch.first_rate = approach_at(sim, pair, touch.along)
    surface = (b.path.vx, b.path.vy, b.path.spin) if b.mode == KINEMATIC else (0.0, 0.0, 0.0)
    if b.mode == KINEMATIC and not touch.plane:  # A corner is followed as a point that moves straight.
        surface, touch.lever_b, touch.shift = (pair.vx, pair.vy, b.path.spin), 0.0, 0.0
    touch.surface_vx, touch.surface_vy, touch.surface_spin = surface
    depth = depth_of(pair, a)
    size = sim.colliders[pair.collider].extent + abs(a.path.x) + abs(a.path.y) + a.size
    touch.rounding = GAP_ROUNDING * size
    _stretch(spring.shear, sim.world.time - spring.since, spring.pressed)
    _stretch(spring.twist, sim.world.time - spring.since, spring.pressed)
    touch.first_depth = depth - spring.offset
    follow_swing(sim, touch, sim.world.time - spring.since)
    was_pressed = spring.pressed
    _switch(sim, touch, depth)
    touch.first_depth = depth - spring.offset
    if (a.noncircular or b.noncircular) and was_pressed and sim.paces[pair.a].until == sim.world.time:
        keep_energy(spring, stored_squeeze(touch, touch.first_depth, 0.0))
    spring.since, spring.fresh = sim.world.time, False


@helper
def _stretch(spring: FrictionSpring, seconds: float, pressed: bool) -> None:
    spring.stretch = spring.stretch + spring.rate * seconds if pressed else 0.0
    spring.rate = 0.0


@helper
def _switch(sim: SpringSimulation, touch: Touch, depth: float) -> None:
    """Start or end a contact whose depth is zero, as nearly as a step can locate that, or has passed it."""
    pair, spring, rate = sim.pairs[touch.pair], sim.springs[touch.pair], touch.first_rate
    a, b = sim.states[pair.a], sim.states[pair.b]
    mass = effective_mass(sim, pair)
    slowness = math.sqrt(mass / spring.stiffness)
    near = touch.rounding + min(sim.settings.rtol, SWITCH_RTOL) * abs(rate) * slowness
    if not spring.pressed:
        spring.offset = min(spring.offset, max(depth, 0.0))
    else:
        # More than the last step can account for is a jump of the geometry, which must bring no energy.
        spring.offset = max(spring.offset, depth - spring.deepest)
    squeeze, was_pressed = depth - spring.offset, spring.pressed
    spring.pressed = squeeze > (near if rate < 0.0 else -near)
    # A resting contact may open and close as it hums. Those are not events.
    press = pressing(pair, a, b)
    hum = max(0.5 * press * slowness, HUM * speeds_of(pair, a), touch.rounding / slowness)
    # Nor is the fall to the depth at which a non-circular body's contact is found.
    if a.noncircular or b.noncircular:
        hum = max(hum, math.sqrt(4.0 * press * BITE * smaller_size(a, b)))
    shallow = squeeze < SLOP * smaller_size(a, b)
    if not spring.pressed:
        if was_pressed and -rate > hum:
            separate(sim, pair)
    elif not was_pressed:
        tune(sim, pair, spring, rate, sim.settings.contact_time)
        # A spring that the user gave is taken at its word when a body is put into it.
        if squeeze > near:
            spring.offset = max(depth - spring.wall, 0.0) if spring.given and spring.fresh else depth
        if rate > hum and not pair.touching and (shallow or not spring.fresh):
            report_impact(sim, pair, rate)
        pair.touching = True
        begin_touch(sim, pair)
    elif spring.settling and shallow and rate > 2.0 * max(spring.tuned_for, hum):
        # A hit on a resting contact is an impact like any other.
        tune(sim, pair, spring, rate, sim.settings.contact_time)
        if not spring.settling:
            report_impact(sim, pair, rate)
    else:
        soften(sim, pair, spring, squeeze, rate, sim.settings.contact_time)


@helper
def _lift(sim: SpringSimulation, ball: BodyState, first: int, count: int) -> None:
    """Find a point near a ball's centre that stays in front of its static contacts throughout the step.

    A soft ball can sink deeper than its radius. Walls are measured from that point, so they keep their side.
    """
    x = y = 0.0
    for turn in range(3):
        for i in range(first, count):
            touch = sim.touches[i]
            pair = sim.pairs[touch.pair]
            # In a crush, the static ones have the last word.
            if touch.b == GROUND and (turn < 2 or sim.states[pair.b].mode != KINEMATIC):
                reach = ball.radius + sim.colliders[pair.collider].radius
                out = reach - depth_of(pair, ball) + pair.nx * x + pair.ny * y
                short = 2.0 * STEP_TRAVEL * reach - out
                if short > 0.0:
                    x, y, touch.plane = x + short * pair.nx, y + short * pair.ny, True
    share = min(MOST_LIFT * ball.size / length(x, y), 1.0)
    ball.lift_x, ball.lift_y = share * x, share * y
