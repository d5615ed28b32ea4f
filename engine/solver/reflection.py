"""The impacts among a tick's contacts, taken before their lasting forces (Guendelman and others, 2003).

Each contact that would close in this tick, fast enough to rebound, is reflected as a lone pair. That
is repeated until none is left, so a blow runs through a row of bodies as in Newton's cradle. A body is
also moved as if it were struck when the two meet, in this tick or the last, so that it ends in its place.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import WIDTH, Indices, Lanes, bits_of, first_lane, gather, larger, scatter, where
from carom.engine.core.records import Index, Table
from carom.engine.solver.blocks import AWAY, bounded, measure_block, solve_two_points
from carom.engine.solver.colouring import list_owners, owner_of, prefetch_block
from carom.engine.solver.contacts import IMPACT_LINES, Block, ContactSolver
from carom.engine.solver.tolerances import MOST_REFLECTIONS


@helper
def reflect_impacts(solver: ContactSolver, struck: Table[Index]) -> int:
    """List the owners of the contacts that have had an impact, dead ones too, and return how many."""
    count = 0
    for turn in range(MOST_REFLECTIONS):
        rebounds = False
        for i in range(solver.tally.blocks):
            if turn == 0:
                prefetch_block(solver, solver.order, i, solver.tally.blocks, IMPACT_LINES)
            elif not solver.links[solver.order[i]].is_stirred:
                continue
            solver.links[solver.order[i]].is_stirred = False
            block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1 != 0
            is_open = block.parting >= math.inf
            if not bits_of(is_open | (block.restitution > 0.0)):
                continue
            speed, second_speed = approach_of(solver, block, two_points)
            fastest = larger(speed, second_speed)
            is_struck = is_open & (fastest > block.threshold)
            if bits_of((fastest * block.restitution > block.threshold) | is_struck):
                lanes, any_rebound = _reflect(solver, block, two_points, speed, second_speed)
                rebounds = rebounds or any_rebound
                count = list_owners(block, lanes, struck, count)
        if not rebounds:
            break
    return count


@inlined
def stir(solver: ContactSolver, body: int) -> None:
    colours = solver.colours[body]
    while colours:
        place = solver.places[owner_of(solver, body, first_lane(colours))]
        solver.links[place // WIDTH].is_stirred, colours = True, colours & colours - 1


@inlined
def approach_of(solver: ContactSolver, block: Block, two_points: bool) -> tuple[Lanes, Lanes]:
    vxa, vya, spin_a = gather(solver.velocities, block.a)
    vxb, vyb, spin_b = gather(solver.velocities, block.b)
    closing = block.nx * (vxb - vxa) + block.ny * (vyb - vya)
    speed = closing + block.arm_b * spin_b
    if two_points:
        return (
            speed - block.arm_a * spin_a,
            closing + block.second_arm_b * spin_b - block.second_arm_a * spin_a,
        )
    return speed, speed


@helper
def _reflect(
    solver: ContactSolver, block: Block, two_points: bool, speed: Lanes, second_speed: Lanes
) -> tuple[int, bool]:
    """Return the lanes that have their first impact, and whether any has rebounded.

    A dead impact counts if it comes up to a substep after the tick, whose last pass will already slow it.
    """
    beyond = where(
        larger(speed, second_speed) * block.restitution > block.threshold, 0.0, solver.tally.substep
    )
    speed, second_speed, delay = meeting(solver, block, two_points, speed, second_speed, beyond)
    fastest = larger(speed, second_speed)
    rebounds = (fastest > 0.0) & (fastest * block.restitution > block.threshold)
    is_first = (block.hit_speed <= 0.0) & (
        rebounds | ((block.parting >= math.inf) & (fastest > block.threshold))
    )
    block.hit_speed, block.hit_delay = (
        where(is_first, fastest, block.hit_speed),
        where(is_first, larger(delay, 0.0), block.hit_delay),
    )
    if bits_of(rebounds):
        share = where(rebounds, 1.0 + block.restitution, 0.0)
        block.hit_impulse += strike(solver, block, two_points, speed, second_speed, share, delay)
    return bits_of(is_first), bits_of(rebounds) != 0


@inlined
def meeting(
    solver: ContactSolver, block: Block, two_points: bool, speed: Lanes, second_speed: Lanes, beyond: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """The speeds of the points that close within the tick or some seconds beyond, and the faster's delay."""
    measure_block(solver, block, two_points)
    h, gap = solver.tally.substeps * solver.tally.substep + beyond, block.separation
    second_gap = block.second_separation if two_points else gap
    closes, second_closes = gap <= larger(speed, 0.0) * h, second_gap <= larger(second_speed, 0.0) * h
    speed, second_speed = where(closes, speed, -AWAY), where(second_closes, second_speed, -AWAY)
    fastest = larger(speed, second_speed)
    delay = where(fastest > 0.0, larger(where(speed > second_speed, gap, second_gap) / fastest, -h), 0.0)
    return speed, second_speed, delay


@helper
def strike(
    solver: ContactSolver,
    block: Block,
    two_points: bool,
    speed: Lanes,
    second_speed: Lanes,
    share: Lanes,
    delay: Lanes,
) -> Lanes:
    """Apply and return a share of the impulse that stops two points, with friction, as if after a delay."""
    first, second = speed * block.mass, 0.0 * share
    if two_points:
        first, second = solve_two_points(block, -speed, -second_speed)
        share *= _shortfall(block, first, second, first * speed + second * second_speed)
    first, second = share * first, share * second
    vxa, vya, spin_a = gather(solver.velocities, block.a)
    vxb, vyb, spin_b = gather(solver.velocities, block.b)
    turn_a = block.inverse_moment_a * (first * block.arm_a + second * block.second_arm_a)
    turn_b = block.inverse_moment_b * (first * block.arm_b + second * block.second_arm_b)
    slip = block.nx * (vya - vyb) - block.ny * (vxa - vxb)
    slip += block.lever_a * (spin_a + turn_a) - block.lever_b * (spin_b - turn_b) + block.surface_speed
    normal = first + second
    tangent = bounded(-block.friction_mass * slip, block.friction * normal)
    turn_a += block.inverse_moment_a * block.lever_a * tangent
    turn_b += block.inverse_moment_b * block.lever_b * tangent
    x, y = normal * block.nx - tangent * block.ny, normal * block.ny + tangent * block.nx
    _kick(solver, block.a, block.inverse_mass_a * x, block.inverse_mass_a * y, turn_a, delay)
    _kick(solver, block.b, -block.inverse_mass_b * x, -block.inverse_mass_b * y, -turn_b, delay)
    lanes = bits_of(share > 0.0)
    while lanes:
        stir(solver, block.a[first_lane(lanes)])
        stir(solver, block.b[first_lane(lanes)])
        lanes &= lanes - 1
    return normal


@inlined
def _shortfall(block: Block, first: Lanes, second: Lanes, power: Lanes) -> Lanes:
    """By what factor two impulses must grow to stop their points, whose matrix `TWIN_POINTS` has raised."""
    push = first + second
    turn_a, turn_b = (
        first * block.arm_a + second * block.second_arm_a,
        first * block.arm_b + second * block.second_arm_b,
    )
    response = (block.inverse_mass_a + block.inverse_mass_b) * push * push
    response += block.inverse_moment_a * turn_a * turn_a + block.inverse_moment_b * turn_b * turn_b
    return where(response > 0.0, power / response, 0.0)


@inlined
def _kick(solver: ContactSolver, bodies: Indices, x: Lanes, y: Lanes, turn: Lanes, delay: Lanes) -> None:
    vx, vy, spin = gather(solver.velocities, bodies)
    scatter(solver.velocities, bodies, vx + x, vy + y, spin + turn)
    at_x, at_y, angle = gather(solver.poses, bodies)
    scatter(solver.poses, bodies, at_x - delay * x, at_y - delay * y, angle - delay * turn)
