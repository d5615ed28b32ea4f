"""The mechanics of a block of eight contacts: their masses, separations and impulses."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import (
    Lane,
    Lanes,
    bits_of,
    gather,
    larger,
    scatter,
    smaller,
    where,
)
from carom.engine.solver.contacts import Block, ContactSolver
from carom.engine.solver.tolerances import (
    TWIN_POINTS,
)

AWAY = 1e100
"""A speed of parting at which a point takes no part."""
FAR = 1e100
"""Stands for the separation of a second point that is not there."""

# The passes of a substep. A caller names one as a constant where it can, so that a block has no branches.
SOFT, SOFT_ON_FIXED, RELAX, LAST_RELAX = range(4)
Softness = tuple[float, float, float]
"""The rate at which an overlap is to open, the share of that impulse to give, and the over-relaxation."""
RIGID = 0.0, 1.0, 1.0


@helper
def set_masses(block: Block, two_points: bool) -> None:
    """Work out how contacts respond to impulses, from their arms and their bodies' masses."""
    linear, turn_a, turn_b = (
        block.inverse_mass_a + block.inverse_mass_b,
        block.inverse_moment_a,
        block.inverse_moment_b,
    )
    unit = where(linear > 0.0, 1.0, 0.0 * linear)  # An unused lane has no mass.
    linear = where(linear > 0.0, linear, 1.0)
    rubbing = linear + turn_a * block.lever_a * block.lever_a + turn_b * block.lever_b * block.lever_b
    first = linear + turn_b * block.arm_b * block.arm_b
    if two_points:
        arm_a, arm_b = block.second_arm_a, block.second_arm_b
        first += turn_a * block.arm_a * block.arm_a
        second = linear + turn_a * arm_a * arm_a + turn_b * arm_b * arm_b
        coupling = linear + turn_a * block.arm_a * arm_a + turn_b * block.arm_b * arm_b
        coupling = where(block.second_offset < FAR, unit * coupling, 0.0)
        are_twins = coupling * coupling > (1.0 - TWIN_POINTS) * first * second
        first, second = (
            where(are_twins, (1.0 + TWIN_POINTS) * first, first),
            where(are_twins, (1.0 + TWIN_POINTS) * second, second),
        )
        block.response, block.second_response, block.coupling = first, second, coupling
        block.second_mass = unit / second
        block.inverse_determinant = unit / (first * second - coupling * coupling)
    block.mass, block.friction_mass = unit / first, unit / rubbing


@inlined
def measure_block(solver: ContactSolver, block: Block, two_points: bool) -> None:
    xa, ya, angle_a = gather(solver.poses, block.a)
    xb, yb, angle_b = gather(solver.poses, block.b)
    apart = block.nx * (xa - xb) + block.ny * (ya - yb)
    separation = block.offset + apart - block.arm_b * angle_b
    if two_points:
        separation += block.arm_a * angle_a
        block.second_separation = (
            block.second_offset + apart + block.second_arm_a * angle_a - block.second_arm_b * angle_b
        )
    block.separation = separation


@inlined
def _spring_impulse(block: Block, separation: Lanes, free_speed: Lanes, response: Lanes, h: float) -> Lanes:
    """Of a point that would part at a speed without any. Its damper acts on the speed that it leaves."""
    depth = block.give - separation
    impulse = (
        h * (block.stiffness * depth - block.damping * free_speed) / (1.0 + h * block.damping * response)
    )
    return where(depth > 0.0, larger(impulse, block.least_spring_impulse), 0.0)


@inlined
def _harder(rigid: Lanes, spring: Lanes) -> Lanes:
    return where(rigid > 0.0, larger(rigid, spring), spring)


@inlined
def _gaps(block: Block) -> tuple[Lanes, Lanes]:
    """How far each of two points is from bearing a load.

    The springs give way as the bodies respond to an impulse. Where that lifts one point as the other sinks,
    the first touches while it is still that far apart, or its force would jump there and chatter.
    """
    lift, first, second = smaller(block.coupling, 0.0), block.separation, block.second_separation
    first_gap = first - lift * block.second_mass * smaller(second, 0.0)
    second_gap = second - lift * block.mass * smaller(first, 0.0)
    return first_gap, second_gap


@inlined
def _excess(
    block: Block,
    speed: Lanes,
    separation: Lanes,
    gap: Lanes,
    per_second: float,
    softness: Softness,
    stage: int,
) -> Lanes:
    """By how much a point parts faster than it must.

    A tick's last relaxation spares one that bears no load and is about to rebound, which the next reflects.
    """
    if stage >= RELAX:
        excess = speed + larger(gap, 0.0) * per_second
        if stage == LAST_RELAX:
            is_free = block.impulse < block.threshold * block.mass
            return where(is_free & (-speed * block.restitution > block.threshold), AWAY, excess)
        return excess
    rate, _, gain = softness
    push = larger(separation * rate, -block.recovery) if stage == SOFT_ON_FIXED else separation * rate
    return where(gap > 0.0, speed + gap * per_second, gain * speed + push)


@inlined
def solve_block(
    solver: ContactSolver,
    block: Block,
    two_points: bool,
    per_second: float,
    softness: Softness,
    stage: int,
    sprung: bool,
) -> None:
    """Solve the normals of eight contacts, then their friction. A relaxation leaves springs as they are.

    Between two hulls friction is left to the relaxation. In both passes it would set a wall of crates
    fluttering, unless the springs were damped far less.
    """
    vxa, vya, spin_a = gather(solver.velocities, block.a)
    vxb, vyb, spin_b = gather(solver.velocities, block.b)
    nx, ny, turn_a, turn_b = block.nx, block.ny, block.inverse_moment_a, block.inverse_moment_b
    parting, slip = nx * (vxa - vxb) + ny * (vya - vyb), nx * (vya - vyb) - ny * (vxa - vxb)
    speed, share = parting - block.arm_b * spin_b, softness[1]
    if two_points:
        gap, second_gap = _gaps(block)
        second_speed = parting + block.second_arm_a * spin_a - block.second_arm_b * spin_b
        excess = _excess(
            block, speed + block.arm_a * spin_a, block.separation, gap, per_second, softness, stage
        )
        second_excess = _excess(
            block, second_speed, block.second_separation, second_gap, per_second, softness, stage
        )
        excess -= block.response * block.impulse + block.coupling * block.second_impulse
        second_excess -= block.coupling * block.impulse + block.second_response * block.second_impulse
        softening, second_softening = where(gap > 0.0, 1.0, share), where(second_gap > 0.0, 1.0, share)
        pressure, second = solve_two_points(block, softening * excess, second_softening * second_excess)
        if sprung and stage < RELAX:
            h, own = solver.tally.substep, speed + block.arm_a * spin_a - block.response * block.impulse
            block.spring_impulse = _spring_impulse(block, block.separation, own, block.response, h)
            own = second_speed - block.second_response * block.second_impulse
            own += block.coupling * (_harder(pressure, block.spring_impulse) - block.impulse)
            block.second_spring_impulse = _spring_impulse(
                block, block.second_separation, own, block.second_response, h
            )
        if sprung:
            pressure = _harder(pressure, block.spring_impulse)
            second = _harder(second, block.second_spring_impulse)
        normal, second_normal = pressure - block.impulse, second - block.second_impulse
        block.impulse, block.second_impulse = pressure, second
        spin_a += turn_a * (block.arm_a * normal + block.second_arm_a * second_normal)
        spin_b -= turn_b * (block.arm_b * normal + block.second_arm_b * second_normal)
        pressure, normal = pressure + second, normal + second_normal
    else:
        excess = _excess(block, speed, block.separation, block.separation, per_second, softness, stage)
        softening = where(block.separation > 0.0, 1.0, share)
        pressure = softening * larger(block.impulse - block.mass * excess, 0.0)
        if sprung and stage < RELAX:
            response = where(block.mass > 0.0, 1.0 / block.mass, 0.0)
            own = speed - response * block.impulse
            block.spring_impulse = _spring_impulse(
                block, block.separation, own, response, solver.tally.substep
            )
        if sprung:
            pressure = _harder(pressure, block.spring_impulse)
        normal, block.impulse = pressure - block.impulse, pressure
        spin_b -= turn_b * block.arm_b * normal
    x, y = normal * nx, normal * ny
    if stage != SOFT or not two_points:
        pressure = larger(pressure, 0.0) if sprung else pressure
        tangent, spin_a, spin_b = _solve_friction(solver, block, pressure, slip, spin_a, spin_b)
        x, y = x - tangent * ny, y + tangent * nx
    mass_a, mass_b = block.inverse_mass_a, block.inverse_mass_b
    scatter(solver.velocities, block.a, vxa + mass_a * x, vya + mass_a * y, spin_a)
    scatter(solver.velocities, block.b, vxb - mass_b * x, vyb - mass_b * y, spin_b)


@inlined
def _solve_friction(
    solver: ContactSolver, block: Block, pressure: Lanes, slip: Lanes, spin_a: Lanes, spin_b: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """From the slip of the centres: the change of the impulse along the tangent, and the new spins."""
    turn_a, turn_b = block.inverse_moment_a, block.inverse_moment_b
    if solver.tally.has_rolling and bits_of(block.rolling > 0.0):
        torque = bounded(
            block.rolling_impulse - block.rolling_mass * (spin_a - spin_b), block.rolling * pressure
        )
        spin_a += turn_a * (torque - block.rolling_impulse)
        spin_b -= turn_b * (torque - block.rolling_impulse)
        block.rolling_impulse = torque
    rubbing = block.lever_a * spin_a - block.lever_b * spin_b
    slip += rubbing + block.surface_speed if solver.tally.has_belts else rubbing
    friction = bounded(block.friction_impulse - block.friction_mass * slip, block.friction * pressure)
    tangent, block.friction_impulse = friction - block.friction_impulse, friction
    return tangent, spin_a + turn_a * block.lever_a * tangent, spin_b - turn_b * block.lever_b * tangent


@inlined
def bounded(impulse: Lanes, most: Lanes) -> Lanes:
    return larger(smaller(impulse, most), -most)


@inlined
def solve_two_points(block: Block, q: Lanes, r: Lanes) -> tuple[Lanes, Lanes]:
    """The impulses x >= 0 of two points at once, for which K x + (q, r) >= 0 and one of each pair is 0."""
    first = (block.coupling * r - block.second_response * q) * block.inverse_determinant
    second = (block.coupling * q - block.response * r) * block.inverse_determinant
    both = smaller(first, second) > 0.0
    first_alone, second_alone = larger(-q * block.mass, 0.0), larger(-r * block.second_mass, 0.0)
    first_serves = block.coupling * first_alone + r >= 0.0
    return where(both, first, where(first_serves, first_alone, 0.0)), where(
        both, second, where(first_serves, 0.0, second_alone)
    )


@helper
def impulse_on(contact: Lane[Block], is_a: bool) -> tuple[float, float, float]:
    """What a contact gave one of its bodies in the last substep: along x, along y, and about its centre."""
    first, second, tangent = contact.impulse, contact.second_impulse, contact.friction_impulse
    x, y = (
        (first + second) * contact.nx - tangent * contact.ny,
        (first + second) * contact.ny + tangent * contact.nx,
    )
    if is_a:
        return (
            x,
            y,
            first * contact.arm_a
            + second * contact.second_arm_a
            + tangent * contact.lever_a
            + contact.rolling_impulse,
        )
    return (
        -x,
        -y,
        -(
            first * contact.arm_b
            + second * contact.second_arm_b
            + tangent * contact.lever_b
            + contact.rolling_impulse
        ),
    )
