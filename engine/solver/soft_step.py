"""Catto's soft step (Solver2D, 2024): substeps of warm-started Gauss-Seidel, each followed by a relaxation.

In the first pass of a substep an overlap is a heavily damped spring. The bodies then move, and the
second pass, which is rigid, takes the spring's speed out of them again. A contact that is still open
is speculative: it lets its bodies close the gap, and no more.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import (
    WIDTH,
    Lane,
    Lanes,
    add_to,
    bits_of,
    gather,
    larger,
    load,
    scatter,
    smaller,
    store,
    where,
)
from carom.engine.core.records import Index, Table
from carom.engine.solver.colouring import list_blocks
from carom.engine.solver.contacts import FIRST_FIXED_COLOUR, Block, ContactSolver
from carom.engine.solver.tolerances import (
    BALL_DAMPING_RATIO,
    BALL_SUBSTEPS_PER_SWING,
    DAMPING_RATIO,
    FIXED_SHARE,
    JUMP,
    JUMP_THRESHOLDS,
    LONGEST_SUBSTEP,
    MOST_GROWTH,
    MOST_SUBSTEPS,
    OVER_RELAXATION,
    SUBSTEPS_PER_SWING,
    TWIN_POINTS,
)


@helper
def choose_substeps(solver: ContactSolver, h: float) -> None:
    """Start a tick of `h` seconds."""
    tally = solver.tally
    tally.substeps = min(max(math.ceil(h / LONGEST_SUBSTEP - 1e-6), 1), MOST_SUBSTEPS)
    growth, tally.substep = min(h / tally.substeps / tally.substep, MOST_GROWTH), h / tally.substeps
    list_blocks(solver)
    if growth != 1.0:
        for i in range(tally.blocks):
            block = solver.blocks[solver.order[i]]
            block.impulse, block.second_impulse = growth * block.impulse, growth * block.second_impulse
            block.friction_impulse *= growth
            block.rolling_impulse *= growth


@helper
def set_masses(contact: Lane[Block]) -> None:
    """Work out how a contact responds to impulses, from its arms and its bodies' masses."""
    linear, turn_a, turn_b = (
        contact.inverse_mass_a + contact.inverse_mass_b,
        contact.inverse_moment_a,
        contact.inverse_moment_b,
    )
    first = linear + turn_a * contact.arm_a**2 + turn_b * contact.arm_b**2
    contact.mass = 1.0 / first
    contact.friction_mass = 1.0 / (linear + turn_a * contact.lever_a**2 + turn_b * contact.lever_b**2)
    contact.rolling_mass = 1.0 / (turn_a + turn_b) if contact.rolling > 0.0 else 0.0


@helper
def couple_points(contact: Lane[Block], has_second: bool) -> None:
    """As `set_masses`, for the second point."""
    linear, turn_a, turn_b = (
        contact.inverse_mass_a + contact.inverse_mass_b,
        contact.inverse_moment_a,
        contact.inverse_moment_b,
    )
    second = linear + turn_a * contact.second_arm_a**2 + turn_b * contact.second_arm_b**2
    contact.coupling = (
        linear + turn_a * contact.arm_a * contact.second_arm_a + turn_b * contact.arm_b * contact.second_arm_b
    )
    first = 1.0 / contact.mass
    contact.coupling *= has_second
    margin = 1.0 + (TWIN_POINTS if contact.coupling**2 > (1.0 - TWIN_POINTS) * first * second else 0.0)
    contact.response, contact.second_response = margin * first, margin * second
    contact.mass, contact.second_mass = 1.0 / contact.response, 1.0 / contact.second_response
    contact.inverse_determinant = 1.0 / (contact.response * contact.second_response - contact.coupling**2)


@helper
def find_stale(solver: ContactSolver, stale: Table[Index], count: int) -> int:
    """Add to a list the owners of the contacts whose manifolds must be updated, and return its length."""
    for i in range(solver.tally.blocks):
        block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1
        xa, ya, angle_a = gather(solver.poses, block.a)
        xb, yb, angle_b = gather(solver.poses, block.b)
        strayed = abs(xa - xb - block.dx) + abs(ya - yb - block.dy)
        strayed += block.extent_a * abs(angle_a - block.angle_a) + block.extent_b * abs(
            angle_b - block.angle_b
        )
        apart = block.nx * (xa - xb) + block.ny * (ya - yb)
        gap, pressure = block.offset + apart - block.arm_b * angle_b, block.impulse
        second_gap = gap
        if two_points:
            gap, pressure = gap + block.arm_a * angle_a, pressure + block.second_impulse
            second_gap = (
                block.second_offset + apart + block.second_arm_a * angle_a - block.second_arm_b * angle_b
            )
        is_open = block.parting >= math.inf
        due = (
            (strayed > block.margin)
            | (smaller(gap, second_gap) > block.parting)
            | (is_open & (pressure > 0.0))
        )
        lanes = bits_of(due)
        if lanes:
            for lane in range(WIDTH):
                stale[count] = block.owner[lane]
                count += lanes >> lane & 1
    return count


@helper
def soft_step(solver: ContactSolver, jumps: Table[Index], count: int) -> int:
    """Take the active bodies' velocities and poses through a tick.

    It follows `warm_start`. Adds to a list the owners of the
    contacts whose impulse has jumped, and returns its length.
    """
    tally, h = solver.tally, solver.tally.substep
    for substep in range(tally.substeps):
        # The arms stay as they are, so warm starting gives a body the last substep's change once more.
        for i in range(tally.bodies):
            body = solver.active[i]
            v = load(solver.velocities[body])
            change = v - load(solver.before[body]) if substep else load(solver.kicks[body])
            store(solver.before[body], v)
            store(solver.velocities[body], v + change)
        _solve_softly(solver)
        for i in range(tally.bodies):
            pose = solver.poses[solver.active[i]]
            store(pose, load(pose) + h * load(solver.velocities[solver.active[i]]))
        _relax(solver)
    return _sum_loads(solver, jumps, count)


@helper
def _sum_loads(solver: ContactSolver, jumps: Table[Index], count: int) -> int:
    for i in range(solver.tally.bodies):
        solver.loads[solver.active[i]] = 0.0
    rate = 1.0 / solver.tally.substep
    for i in range(solver.tally.blocks):
        block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1
        force = rate * (block.impulse + block.second_impulse if two_points else block.impulse)
        add_to(solver.loads, block.a, force * block.inverse_mass_a)
        add_to(solver.loads, block.b, force * block.inverse_mass_b)
        usual = JUMP * block.last_impulse + JUMP_THRESHOLDS * block.threshold * block.mass
        lanes = bits_of(block.tick_impulse > usual)
        if lanes:
            for lane in range(WIDTH):
                jumps[count] = block.owner[lane]
                count += lanes >> lane & 1
    return count


@helper
def warm_start(solver: ContactSolver) -> None:
    """Add the last impulses to the `kicks`, which are for one substep. The blocks must be listed."""
    for i in range(solver.tally.blocks):
        block, two_points = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf & 1 != 0
        measure_block(solver, block, two_points)
        block.earlier_impulse += block.tick_impulse
        block.last_impulse, block.tick_impulse = block.tick_impulse, 0.0 * block.tick_impulse
        normal, tangent = block.impulse, block.friction_impulse
        torque_a, torque_b = tangent * block.lever_a, tangent * block.lever_b + normal * block.arm_b
        if two_points:
            torque_a += normal * block.arm_a + block.second_impulse * block.second_arm_a
            torque_b += block.second_impulse * block.second_arm_b
            normal += block.second_impulse
        if bits_of(block.rolling > 0.0):
            torque_a, torque_b = torque_a + block.rolling_impulse, torque_b + block.rolling_impulse
        xa, ya, angle_a = gather(solver.kicks, block.a)
        xb, yb, angle_b = gather(solver.kicks, block.b)
        x, y = normal * block.nx - tangent * block.ny, normal * block.ny + tangent * block.nx
        mass_a, mass_b = block.inverse_mass_a, block.inverse_mass_b
        scatter(
            solver.kicks,
            block.a,
            xa + mass_a * x,
            ya + mass_a * y,
            angle_a + block.inverse_moment_a * torque_a,
        )
        scatter(
            solver.kicks,
            block.b,
            xb - mass_b * x,
            yb - mass_b * y,
            angle_b - block.inverse_moment_b * torque_b,
        )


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


@helper
def _softness(solver: ContactSolver, substeps: float, damping: float) -> tuple[float, float]:
    """An implicit step of a spring asks for the speed `rate * depth`, and gives a `share` of that impulse.

    With the frequency w and the damping ratio z: rate = w / (2 z + h w), and share = q / (1 + q) for
    q = h w (2 z + h w). It sags by its load / (mass w^2).
    """
    frequency = math.tau / (substeps * max(solver.tally.substep, LONGEST_SUBSTEP))
    turn = solver.tally.substep * frequency
    stiffness = turn * (2.0 * damping + turn)
    return frequency / (2.0 * damping + turn), stiffness / (1.0 + stiffness)


@helper
def _solve_softly(solver: ContactSolver) -> None:
    rate, share = _softness(solver, SUBSTEPS_PER_SWING, DAMPING_RATIO)
    ball_rate, ball_share = _softness(solver, BALL_SUBSTEPS_PER_SWING, BALL_DAMPING_RATIO)
    per_second = 1.0 / solver.tally.substep
    for i in range(solver.tally.blocks):
        block, shelf = solver.blocks[solver.order[i]], solver.links[solver.order[i]].shelf
        fixed = shelf >= 2 * FIRST_FIXED_COLOUR
        if solver.tally.has_springs and bits_of(block.give > 0.0):
            _solve_sprung(solver, block, shelf & 1 != 0, rate, FIXED_SHARE if fixed else share)
        elif shelf & 1:
            _solve_block(solver, block, True, per_second, rate, FIXED_SHARE if fixed else share, 1.0, False)
        elif fixed:
            _solve_block(solver, block, False, per_second, rate, FIXED_SHARE, 1.0, False)
        else:
            _solve_block(solver, block, False, per_second, ball_rate, ball_share, OVER_RELAXATION, False)


@helper
def _relax(solver: ContactSolver) -> None:
    per_second = 1.0 / solver.tally.substep
    for i in range(solver.tally.blocks):
        block = solver.blocks[solver.order[i]]
        if solver.tally.has_springs and bits_of(block.give > 0.0):
            two_points = solver.links[solver.order[i]].shelf & 1 != 0
            measure_block(solver, block, two_points)
            _solve_sprung(solver, block, two_points, 0.0, 1.0)
            block.tick_impulse += block.impulse + block.second_impulse if two_points else block.impulse
        elif solver.links[solver.order[i]].shelf & 1:
            measure_block(solver, block, True)
            _solve_block(solver, block, True, per_second, 0.0, 1.0, 1.0, False)
            block.tick_impulse += block.impulse + block.second_impulse
        else:
            measure_block(solver, block, False)
            _solve_block(solver, block, False, per_second, 0.0, 1.0, 1.0, False)
            block.tick_impulse += block.impulse


@helper
def _solve_sprung(solver: ContactSolver, block: Block, two_points: bool, rate: float, share: float) -> None:
    _solve_block(solver, block, two_points, 1.0 / solver.tally.substep, rate, share, 1.0, True)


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
    return first - lift * block.second_mass * smaller(second, 0.0), second - lift * block.mass * smaller(
        first, 0.0
    )


@inlined
def _excess(
    block: Block, speed: Lanes, separation: Lanes, gap: Lanes, per_second: float, rate: float, gain: float
) -> Lanes:
    """By how much a point parts faster than it must."""
    if rate == 0.0:
        return speed + larger(gap, 0.0) * per_second
    overlapping = gain * speed + larger(separation * rate, -block.recovery)
    return where(gap > 0.0, speed + gap * per_second, overlapping)


@inlined
def _solve_block(
    solver: ContactSolver,
    block: Block,
    two_points: bool,
    per_second: float,
    rate: float,
    share: float,
    gain: float,
    sprung: bool,
) -> None:
    """Solve the normals of four contacts, then their friction. A relaxation leaves springs as they are."""
    vxa, vya, spin_a = gather(solver.velocities, block.a)
    vxb, vyb, spin_b = gather(solver.velocities, block.b)
    nx, ny, turn_a, turn_b = block.nx, block.ny, block.inverse_moment_a, block.inverse_moment_b
    parting, slip = nx * (vxa - vxb) + ny * (vya - vyb), nx * (vya - vyb) - ny * (vxa - vxb)
    speed = parting - block.arm_b * spin_b
    if two_points:
        gap, second_gap = _gaps(block)
        second_speed = parting + block.second_arm_a * spin_a - block.second_arm_b * spin_b
        excess = _excess(block, speed + block.arm_a * spin_a, block.separation, gap, per_second, rate, gain)
        second_excess = _excess(
            block, second_speed, block.second_separation, second_gap, per_second, rate, gain
        )
        excess -= block.response * block.impulse + block.coupling * block.second_impulse
        second_excess -= block.coupling * block.impulse + block.second_response * block.second_impulse
        softening, second_softening = where(gap > 0.0, 1.0, share), where(second_gap > 0.0, 1.0, share)
        pressure, second = solve_two_points(block, softening * excess, second_softening * second_excess)
        if sprung and rate != 0.0:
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
        excess = _excess(block, speed, block.separation, block.separation, per_second, rate, gain)
        softening = where(block.separation > 0.0, 1.0, share)
        pressure = softening * larger(block.impulse - block.mass * excess, 0.0)
        if sprung and rate != 0.0:
            response = where(block.mass > 0.0, 1.0 / block.mass, 0.0)
            own = speed - response * block.impulse
            block.spring_impulse = _spring_impulse(
                block, block.separation, own, response, solver.tally.substep
            )
        if sprung:
            pressure = _harder(pressure, block.spring_impulse)
        normal, block.impulse = pressure - block.impulse, pressure
        spin_b -= turn_b * block.arm_b * normal
    if sprung:
        pressure = larger(pressure, 0.0)
    if bits_of(block.rolling > 0.0):
        torque = bounded(
            block.rolling_impulse - block.rolling_mass * (spin_a - spin_b), block.rolling * pressure
        )
        spin_a += turn_a * (torque - block.rolling_impulse)
        spin_b -= turn_b * (torque - block.rolling_impulse)
        block.rolling_impulse = torque
    slip += block.lever_a * spin_a - block.lever_b * spin_b + block.surface_speed
    friction = bounded(block.friction_impulse - block.friction_mass * slip, block.friction * pressure)
    tangent, block.friction_impulse = friction - block.friction_impulse, friction
    x, y = normal * nx - tangent * ny, normal * ny + tangent * nx
    mass_a, mass_b = block.inverse_mass_a, block.inverse_mass_b
    scatter(
        solver.velocities,
        block.a,
        vxa + mass_a * x,
        vya + mass_a * y,
        spin_a + turn_a * block.lever_a * tangent,
    )
    scatter(
        solver.velocities,
        block.b,
        vxb - mass_b * x,
        vyb - mass_b * y,
        spin_b - turn_b * block.lever_b * tangent,
    )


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
