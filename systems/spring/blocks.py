"""The forces of an island's springs, eight at a time."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import (
    WIDTH,
    Lane,
    Lanes,
    bits_of,
    copy_lane,
    gather,
    lane_of,
    larger,
    square_root,
    where,
)
from carom.engine.solver.blocks import bounded
from carom.systems.spring.law import normal_force
from carom.systems.spring.tables import SpringSimulation, Touch, TouchBlock


@inlined
def blocks_for(count: int) -> int:
    return (count + WIDTH - 1) // WIDTH


@inlined
def lane_of_touch(sim: SpringSimulation, place: int) -> Lane[TouchBlock]:
    return lane_of(sim.touch_blocks[place // WIDTH], place % WIDTH)


@helper
def fill_blocks(sim: SpringSimulation, count: int) -> None:
    """Spare lanes repeat the last touch, and so lead into no branch that it does not take."""
    for place in range(count):
        _fill_lane(sim, sim.touches[place], lane_of_touch(sim, place))
    for place in range(count, WIDTH * blocks_for(count)):
        copy_lane(lane_of_touch(sim, place), lane_of_touch(sim, count - 1))


@inlined
def _fill_lane(sim: SpringSimulation, touch: Touch, lane: Lane[TouchBlock]) -> None:
    pair, spring = sim.pairs[touch.pair], sim.springs[touch.pair]
    a, b = sim.states[pair.a], sim.states[pair.b]
    lane.a, lane.b, lane.pair, lane.nx, lane.ny = touch.a, touch.b, touch.pair, pair.nx, pair.ny
    lane.distance, lane.first_depth = 0.0 if touch.plane else touch.distance, touch.first_depth
    lane.surface_vx, lane.surface_vy, lane.surface_spin = (
        touch.surface_vx,
        touch.surface_vy,
        touch.surface_spin,
    )
    lane.along, lane.other_along, lane.shift = touch.along, touch.other_along, touch.shift
    lane.weight, lane.spare = touch.weight * spring.pressed, touch.spare if touch.points == 2 else math.inf
    lane.stiffness, lane.damping, lane.wall = spring.stiffness, spring.damping, spring.wall
    lane.least_force = 0.0 if spring.push_only else -math.inf
    lane.friction, lane.rolling, lane.belt_speed = touch.friction, touch.rolling, touch.belt_speed
    lane.lever_a, lane.lever_b = touch.lever_a, touch.lever_b
    lane.frequency = math.sqrt(spring.stiffness * (a.inverse_mass + b.inverse_mass))
    turning = a.inverse_moment * touch.lever_a**2 + b.inverse_moment * touch.lever_b**2
    lane.inverse_mass = a.inverse_mass + b.inverse_mass + turning
    lane.inverse_moment = a.inverse_moment + b.inverse_moment
    lane.first_shear, lane.first_twist = spring.shear.stretch, spring.twist.stretch


@helper
def evaluate_block(sim: SpringSimulation, block: TouchBlock, seconds: float, crowded: bool) -> None:
    """Find the depths and the forces for `poses` and `velocities`, some seconds into the step."""
    (xa, ya, turn_a), (xb, yb, turn_b) = gather(sim.poses, block.a), gather(sim.poses, block.b)
    (vxa, vya, spin_a), (vxb, vyb, spin_b) = gather(sim.velocities, block.a), gather(sim.velocities, block.b)
    dx, dy = xa - xb - block.surface_vx * seconds, ya - yb - block.surface_vy * seconds
    dvx, dvy = vxa - vxb - block.surface_vx, vya - vyb - block.surface_vy
    turn_b, spin_b = turn_b + block.surface_spin * seconds, spin_b + block.surface_spin
    nx, ny, opened = _follow_normal(block, dx, dy)
    arm_a, arm_b = block.along, block.along + block.shift
    block.depth = block.first_depth - opened + (turn_a * arm_a - turn_b * arm_b)
    block.rate = -(nx * dvx + ny * dvy) + (spin_a * arm_a - spin_b * arm_b)
    push, moment = _push(sim, block, turn_a - turn_b, spin_a - spin_b, crowded)
    friction = torque = block.shear = block.twist = 0.0 * block.weight
    if bits_of(block.friction + block.rolling > 0.0):
        load = larger(push, 0.0)
        shear = block.first_shear + nx * dy - ny * dx + turn_a * block.lever_a - turn_b * block.lever_b
        slip = nx * dvy - ny * dvx + spin_a * block.lever_a - spin_b * block.lever_b
        shear, slip = shear + block.belt_speed * seconds, slip + block.belt_speed
        friction, block.shear = _friction(block, shear, slip, block.inverse_mass, block.friction * load)
        if bits_of(block.rolling > 0.0):
            twist = block.first_twist + turn_a - turn_b
            torque, block.twist = _friction(
                block, twist, spin_a - spin_b, block.inverse_moment, block.rolling * load
            )
    block.push, block.fx, block.fy = push, nx * push - ny * friction, ny * push + nx * friction
    block.torque_a = torque + moment + friction * block.lever_a
    block.torque_b = push * block.shift - (torque + moment + friction * block.lever_b)


@inlined
def _follow_normal(block: TouchBlock, dx: Lanes, dy: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """The normal once a has moved that far against b, and by how much they have parted."""
    nx, ny, is_round = block.nx, block.ny, block.distance > 0.0
    opened = nx * dx + ny * dy
    if not bits_of(is_round):
        return nx, ny, opened
    x, y = nx * block.distance + dx, ny * block.distance + dy
    distance = square_root(x * x + y * y)
    # The change of distance, from the difference of squares, which does not cancel.
    change = (2.0 * block.distance * opened + dx * dx + dy * dy) / (distance + block.distance)
    return (
        where(is_round, x / distance, nx),
        where(is_round, y / distance, ny),
        where(is_round, change, opened),
    )


@inlined
def _push(
    sim: SpringSimulation, block: TouchBlock, turn: Lanes, spin: Lanes, crowded: bool
) -> tuple[Lanes, Lanes]:
    """The normal force of both points, and its torque on a.

    Outside a crowd a contact keeps its law to the step's end, so that the step is smooth. But either of
    two points may lift off while the other stays down. The error control finds that moment.
    """
    apart = block.other_along - block.along
    other_depth = block.depth - block.spare + turn * apart
    is_lifted = block.depth < 0.0 if crowded else (block.depth < 0.0) & (other_depth > 0.0)
    push = where(is_lifted, 0.0, _normal_force(sim, block, block.depth, block.rate))
    moment = -push * block.along
    if bits_of(other_depth > 0.0):
        other = where(
            other_depth > 0.0, _normal_force(sim, block, other_depth, block.rate + spin * apart), 0.0
        )
        push, moment = push + other, moment - other * block.other_along
    return push, moment


@inlined
def _normal_force(sim: SpringSimulation, block: TouchBlock, depth: Lanes, rate: Lanes) -> Lanes:
    force = larger(block.stiffness * depth + block.damping * rate, block.least_force)
    if bits_of(depth > block.wall):
        block.point_depth, block.point_rate = depth, rate
        _harden(sim, block)
        force = block.point_force
    return where(block.weight > 0.0, block.weight * force, 0.0)


@helper
def _harden(sim: SpringSimulation, block: TouchBlock) -> None:
    for place in range(WIDTH):
        lane = lane_of(block, place)
        lane.point_force = normal_force(sim.springs[lane.pair], lane.point_depth, lane.point_rate)


@inlined
def _friction(
    block: TouchBlock, stretch: Lanes, rate: Lanes, inverse_mass: Lanes, most: Lanes
) -> tuple[Lanes, Lanes]:
    """The force of a critically damped spring that slips at `most`, and the stretch that it keeps."""
    stiffness, grips = block.frequency * block.frequency / inverse_mass, most > 0.0
    force = -stiffness * stretch - 2.0 * block.frequency / inverse_mass * rate
    return where(grips, bounded(force, most), 0.0), where(grips, bounded(stretch, most / stiffness), 0.0)
