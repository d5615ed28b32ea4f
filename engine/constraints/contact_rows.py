"""The rows of a contact: one along the normal at each point, one for friction, and one against rolling."""

import math

from carom.engine.character.footing import wall_normal
from carom.engine.constraints.assembly import add_row, bound_row, make_friction
from carom.engine.constraints.joint_springs import soften
from carom.engine.constraints.tables import FIRST_POINT, FRICTION, ROLLING, Simulation
from carom.engine.constraints.tolerances import (
    CORRECTION_SHARE,
    JOINT_TURN,
    LEEWAY,
    SETTLING,
    STIFFEST_FIXED_SPRING,
    STIFFEST_SPRING,
)
from carom.engine.core.kernel import helper, inlined
from carom.engine.geometry.axes import THEIR_FACE
from carom.engine.geometry.convex import POINT
from carom.engine.scene.body_tables import KINEMATIC, STATIC, BodyState
from carom.engine.scene.contact import approach_at, arms_of, point_count, point_of, reduced_mass
from carom.engine.scene.materials import pair_friction
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.policy import give_of, spring_of, yields
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.thresholds import restitution_between, restitution_threshold
from carom.engine.scene.tolerances import OVERLAP, SLOP
from carom.engine.solver.rows import BOUNDED, GROUND, UNILATERAL, Row, Triple


@helper
def add_contact_rows(sim: Simulation, index: int, near_only: bool) -> int:
    """Add the rows of a measured pair of members, and return how many are along the normal."""
    pair, island = sim.pairs[index], sim.island
    a, b, h, first = sim.states[pair.a], sim.states[pair.b], island.task.h, island.extent.count
    size, points = smaller_size(a, b), point_count(pair)
    lever_a, lever_b, shift = chord_arms(sim, pair, 0.0 if near_only else h)
    nx, ny, closing = wall_normal(sim, pair) if a.walks or b.walks else (pair.nx, pair.ny, 0.0)
    leeway = (SETTLING if pair.own == POINT else LEEWAY) * size
    # A character's ground carries it even while it steps down to it.
    hover = max(pair.gap, 0.0) if pair.stands and not yields(sim, pair) else 0.0
    give, pulls = give_of(sim, pair) if not near_only else 0.0, False
    island.task.displaced = island.task.displaced or pair.gap + give < -leeway or hover > leeway
    bend = 0.0 if near_only else _corner_bend(sim, pair, h)
    for point in range(points):
        along, gap = point_of(pair, point)
        is_near = gap < max(pair.gap, 0.0) + SLOP * size
        if near_only and not is_near:
            continue
        row = sim.island.rows[island.extent.count]
        add_row(sim, pair.a, pair.b, nx, ny, -along, -(along + shift))
        last = pair.force if points == 1 else force_at(pair, point, size)
        bound_row(row, UNILATERAL, index, FIRST_POINT + point, last * h, math.inf)
        if give > 0.0 and _cushion(sim, pair, row, along, gap):
            pulls = pulls or row.most == 0.0
            continue
        row.is_static, gap = b.mode == STATIC, gap + give if hover == 0.0 else gap
        row.target -= max(gap - hover, 0.0) / h + bend - closing
        if hover > 0.0:
            row.correction = -gap / h
        elif gap < 0.0:
            depth = -gap if pair.own == POINT else max(-gap - 0.5 * leeway, 0.0)
            row.correction = depth * CORRECTION_SHARE / h
    final = island.extent.count - 1
    # A clump gets only some rounds of Gauss-Seidel, in which joints would open.
    if pair.gap + give < -OVERLAP * size and not (a.first_joint or b.first_joint):
        island.extent.overlaps += _is_new_link(sim, first)
    friction, rolling, surface_speed = (0.0, 0.0, 0.0) if pulls else contact_friction(sim, pair)
    row = sim.island.rows[island.extent.count]
    if rolling > 0.0 and add_row(sim, pair.a, pair.b, 0.0, 0.0, 1.0, 1.0):
        make_friction(row, index, ROLLING, pair.rolling_torque * h, rolling, first, final)
    row = sim.island.rows[island.extent.count]
    # The points lie on one tangent, so one row serves both.
    if friction > 0.0 and add_row(sim, pair.a, pair.b, -pair.ny, pair.nx, lever_a, lever_b):
        make_friction(row, index, FRICTION, pair.friction_force * h, friction, first, final)
        row.target -= surface_speed
    return final + 1 - first


@inlined
def _is_new_link(sim: Simulation, index: int) -> bool:
    """Whether a row joins two members, and the one before it does not join the same by other colliders."""
    row, last = sim.island.rows[index], sim.island.rows[max(index - 1, 0)]
    return row.b != GROUND and not (index > 0 and row.a == last.a and row.b == last.b)


@helper
def _cushion(sim: Simulation, pair: Pair, row: Row, along: float, gap: float) -> bool:
    """Make the row of a point that has sunk in its spring, and tell whether it did.

    If it is about to bottom out, the row stays rigid, and pushes at least as hard as the spring, unless
    that would undo more than its depth in a tick. A stiff spring acts in the very tick in which it closes.
    Or it would sink in for nothing, and then throw off a heavy load with energy that it never took.
    """
    (stiffness, damping, give, may_pull), h = spring_of(sim, pair), sim.island.task.h
    turn_squared = h * h * stiffness / row.mass
    if gap >= 0.0 and turn_squared <= 1.0:
        return False
    share, approach = 1.0 / point_count(pair), approach_at(sim, pair, along)
    damping = damping if gap < 0.0 else 0.0
    # A body that will rebound from the bottom is left to its impact there.
    is_dead = approach * restitution_between(sim, pair) <= restitution_threshold(sim, pair)
    sinking = h * max(approach, 0.0) / math.sqrt(max(turn_squared, 1.0))
    room = gap + give - sinking - SLOP * smaller_size(sim.states[pair.a], sim.states[pair.b])
    if room < 0.0 and (is_dead or pair.collider == POINT):
        row.least = share * min(h * stiffness, row.mass / h) * min(max(-gap, 0.0), give)
        row.impulse = max(row.impulse, row.least)
        return False
    if is_too_stiff(sim, pair, stiffness):
        gap = _shed_sag(sim, pair, row, gap, share * stiffness)
    soften(row, share * stiffness, share * damping, share * row.mass, gap, -approach, h)
    if may_pull and gap < 0.0 and damping * approach < stiffness * gap:
        row.kind, row.least, row.most, row.impulse = BOUNDED, -math.inf, 0.0, 0.0
    return True


@inlined
def is_too_stiff(sim: Simulation, pair: Pair, stiffness: float) -> bool:
    """Whether a spring swings too far in a substep. A heap of those would boil for ever."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    turn_squared = stiffness / reduced_mass(a, b) * sim.solver.tally.substep**2
    return turn_squared > (STIFFEST_SPRING if b.mode > KINEMATIC else STIFFEST_FIXED_SPRING)


@inlined
def _shed_sag(sim: Simulation, pair: Pair, row: Row, gap: float, stiffness: float) -> float:
    """Return the gap that the last force accounts for. Any more is the soft step's sag, and an overlap."""
    task, size = sim.island.task, smaller_size(sim.states[pair.a], sim.states[pair.b])
    sag = -gap - pair.force / stiffness - LEEWAY * size
    if sag <= 0.0:
        return gap
    row.correction, task.displaced = sag * CORRECTION_SHARE * task.rate, task.displaced or sag > LEEWAY * size
    return gap + sag


@inlined
def _corner_bend(sim: Simulation, pair: Pair, h: float) -> float:
    """How much faster than its speed tells a turning corner gets clear of a face, over a tick.

    Joints allow for that too, so a hinge on that very corner would otherwise fight the contact, and lock.
    """
    if pair.own == POINT or pair.feature != THEIR_FACE:
        return 0.0
    spin = min(abs(sim.states[pair.a].path.spin), JOINT_TURN / h)
    return -0.5 * h * spin * spin * (pair.touch.lever + sim.colliders[pair.own].radius)


@inlined
def chord_arms(sim: Simulation, pair: Pair, h: float) -> Triple:
    return along_chord(pair, sim.states[pair.b], arms_of(sim, pair), h)


@inlined
def along_chord(pair: Pair, b: BodyState, arms: Triple, h: float) -> Triple:
    """What `arms_of` gives, with a kinematic body's arm turned on by half of its turn in `h` seconds.

    Its point then moves along the chord of its arc, as what rides on it must in order not to creep.
    """
    lever_a, lever_b, shift = arms
    if b.mode != KINEMATIC:
        return arms
    half, along = 0.5 * h * b.path.spin, shift + (0.0 if pair.own == POINT else pair.middle)
    # Pade's forms of sin(t) / t and (1 - cos(t)) / t for the whole turn t, which are bounded at any spin.
    share, half = 1.0 / (1.0 + half * half * (2.0 / 3.0)), half / (1.0 + half * half * (1.0 / 3.0))
    return lever_a, share * lever_b - half * along, shift + half * lever_b - (1.0 - share) * along


@helper
def force_at(pair: Pair, point: int, size: float) -> float:
    """A point's part of the last force. When a body rocks over a corner, that changes its place."""
    if pair.touch.gap[point] >= max(pair.gap, 0.0) + SLOP * size:
        return 0.0
    if pair.touch.gap[1 - point] >= max(pair.gap, 0.0) + SLOP * size:
        return pair.force
    return pair.second_force if point else pair.force - pair.second_force


@helper
def contact_friction(sim: Simulation, pair: Pair) -> tuple[float, float, float]:
    """As `pair_friction`, with the most torque for each unit of load. A character has none."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if a.walks or b.walks:
        return 0.0, 0.0, 0.0
    friction, rolling, surface_speed = pair_friction(sim, pair)
    return friction, rolling * _rolling_arm(a, b) if rolling > 0.0 else 0.0, surface_speed


@helper
def _rolling_arm(a: BodyState, b: BodyState) -> float:
    """The torque, for each unit of load and of rolling resistance, that slows a ball at `rolling * g`.

    A torque T slows a rolling ball at T / (m r + I / r). Of two that can turn, the smaller counts.
    """
    b_rolls = b.radius > 0.0 and b.inverse_moment > 0.0
    ball = b if b_rolls and (a.inverse_moment == 0.0 or b.radius < a.radius) else a
    if ball.inverse_moment == 0.0 or ball.radius == 0.0:
        return 0.0
    return ball.radius + ball.inverse_mass / (ball.inverse_moment * ball.radius)
