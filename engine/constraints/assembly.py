"""Starts an island, and adds members and rows to it."""

import math

from carom.engine.constraints.tables import Simulation
from carom.engine.constraints.tolerances import JOINT_PLAY
from carom.engine.core.elementary import cos_sin, cos_sin_of_lanes
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import QUAD, lane_at, load, quad_of, store
from carom.engine.core.records import NONE
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.mass import centre_offset
from carom.engine.scene.pairs import is_dynamic
from carom.engine.scene.residents import start_of_tick
from carom.engine.scene.tolerances import SATURATED
from carom.engine.solver.direct import solve, uphold_walls
from carom.engine.solver.dual import solve_dual
from carom.engine.solver.rows import BOUNDED, GROUND, UNILATERAL, Row, SolverBody, Triple, coupling


@helper
def start_island(sim: Simulation, h: float) -> None:
    extent, task = sim.island.extent, sim.island.task
    extent.size, extent.count, extent.overlaps, task.strikes = 1, 0, 0, 0
    task.h, task.rate, task.overdamping = h, 1.0 / h, 0.0
    task.jointed = task.breakable = task.walks = task.displaced = task.struck = task.is_open = False
    task.has_contacts = extent.factorised = extent.is_laid_out = extent.has_searched = False
    extent.drops_impulses = task.is_dead = False


@helper
def is_outside(sim: Simulation, slot: int) -> bool:
    """Whether a slot is a dynamic body that is in no island yet."""
    return is_dynamic(sim, slot) and sim.states[slot].stamp != sim.clock.stamp


@helper
def is_member(sim: Simulation, slot: int) -> bool:
    """Whether a dynamic body is in the island at hand."""
    place, island = sim.states[slot].solver_index, sim.island
    return not is_outside(sim, slot) and place < island.extent.size and island.members[place].owner == slot


@helper
def take_turns(sim: Simulation, count: int) -> None:
    """Spare `add_member` the sines of the bodies in `keys`, by taking them four at a time."""
    keys, poses = sim.keys, sim.solver.poses
    for first in range(1, count - QUAD + 2, QUAD):
        p, q, r, s = keys[first].item, keys[first + 1].item, keys[first + 2].item, keys[first + 3].item
        angles = quad_of(poses[p + 1].angle, poses[q + 1].angle, poses[r + 1].angle, poses[s + 1].angle)
        cos, sin = cos_sin_of_lanes(angles)
        for lane in range(QUAD):
            turn = sim.island.turns[keys[first + lane].item]
            turn.angle, turn.cos, turn.sin = lane_at(angles, lane), lane_at(cos, lane), lane_at(sin, lane)


@inlined
def add_member(sim: Simulation, slot: int, is_resident: bool) -> SolverBody:
    """Add a body with its velocity now. Its path starts now, unless it `is_resident` in a tick."""
    state, extent = sim.states[slot], sim.island.extent
    state.stamp, state.solver_index = sim.clock.stamp, extent.size
    member, path, own = sim.island.members[extent.size], state.path, sim.island.loads[extent.size]
    member.owner, member.inverse_mass, member.inverse_moment = slot, state.inverse_mass, state.inverse_moment
    if is_resident:
        pose, velocity = start_of_tick(sim, slot), load(sim.residents[slot].before)
    else:
        pose, velocity = quad_of(path.x, path.y, path.angle, 0.0), quad_of(path.vx, path.vy, path.spin, 0.0)
    store(own.pose, pose)
    store(own.velocity, velocity)
    store(member, velocity)
    own.is_pushed, own.swung_moment, own.added_moment, own.added_momentum = False, 0.0, 0.0, 0.0
    if state.first_joint:
        turn, angle = sim.island.turns[slot], lane_at(pose, 2)
        own.cos, own.sin = (turn.cos, turn.sin) if turn.cos and turn.angle == angle else cos_sin(angle)
        own.centre_x, own.centre_y = centre_offset(sim, slot, 0.0)
        own.play = JOINT_PLAY * max(state.size, state.extent)
    extent.size += 1
    return member


@inlined
def add_row(sim: Simulation, a: int, b: int, x: float, y: float, arm_a: float, arm_b: float) -> bool:
    """Add a row that would hold two bodies, or one and NONE, together. False if it could move neither."""
    of_a, of_b = (x, y, arm_a), (x, y, arm_b)
    target = driven_speed(sim, b, of_b) - driven_speed(sim, a, of_a)
    return add_bent_row(sim, member_of(sim, a), member_of(sim, b), of_a, of_b, target)


@inlined
def add_bent_row(sim: Simulation, a: int, b: int, of_a: Triple, of_b: Triple, target: float) -> bool:
    """Likewise between two members, with a direction and an arm for either."""
    island = sim.island
    row = sim.island.rows[island.extent.count]
    (row.of_a.x, row.of_a.y, row.of_a.angle), (row.of_b.x, row.of_b.y, row.of_b.angle) = of_a, of_b
    row.a, row.b = a, b
    response = coupling(island, row, row)
    if not response > 0.0:
        return False
    row.mass, row.target, row.priority, row.is_static = 1.0 / response, target, 1.0, False
    row.impulse = row.friction = row.softness = row.correction = 0.0
    island.extent.count += 1
    return True


@inlined
def member_of(sim: Simulation, slot: int) -> int:
    return sim.states[slot].solver_index if is_dynamic(sim, slot) else GROUND


@inlined
def driven_speed(sim: Simulation, slot: int, along: Triple) -> float:
    """That of a kinematic body along a row, although its member is the still ground; else 0."""
    if slot == NONE or sim.states[slot].mode != KINEMATIC:
        return 0.0
    path = sim.states[slot].path
    return along[0] * path.vx + along[1] * path.vy + along[2] * path.spin


@inlined
def bound_row(row: Row, kind: int, owner: int, role: int, last: float, most: float) -> None:
    """Say what a new row is, the most impulse that it may have, and the impulse to start from."""
    row.kind, row.owner, row.role = kind, owner, role
    row.least, row.most = 0.0 if kind == UNILATERAL else -most, most
    row.impulse = min(max(last, row.least), most)


@inlined
def is_saturated(row: Row) -> bool:
    """Whether a solved row gives the most that it may."""
    return abs(row.impulse) >= row.most * (1.0 - SATURATED)


@helper
def make_friction(
    row: Row, owner: int, role: int, last: float, friction: float, first: int, final: int
) -> None:
    """Bound a new row by the impulses of the rows from `first` to `final`."""
    bound_row(row, BOUNDED, owner, role, last, math.inf)
    row.friction, row.leader, row.last_leader = friction, first, final


@helper
def solve_island(sim: Simulation) -> None:
    task = sim.island.task
    task.is_satisfied = (task.jointed and solve_dual(sim.island)) or solve(sim.island)
    if not task.is_satisfied and (task.jointed or task.is_dead):
        uphold_walls(sim.island)  # Unlike an overlap, a joint or a crush may ask for any speed.
    sim.clock.work += sim.island.extent.work
    sim.island.extent.work = 0
