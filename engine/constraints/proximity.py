"""Follows how far the nearby pairs have strayed, to tell which may touch without measuring them."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import WIDTH
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.motion.path import is_straight, most_pull, pose_at, state_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC
from carom.engine.scene.contact import update_manifold
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import is_solved, least_gap, least_gap_along_normal, solver_body
from carom.engine.scene.neighbours import (
    drop_lapsed,
    has_lapsed,
    meeting_neighbours,
    move_neighbour,
)
from carom.engine.scene.pair_tables import Nearby, Pair
from carom.engine.scene.pairs import add_pair, may_meet
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.speculation import speculative_distance
from carom.engine.scene.tolerances import SLOP
from carom.engine.solver.contacts import STILL


@helper
def note_distance(sim: Simulation, pair: Pair) -> None:
    """Remember how a measured pair stands, which is listed as nearby.

    A character feels for more, and a pair that touches must be seen to part.
    """
    a, b, entry = sim.states[pair.a], sim.states[pair.b], sim.nearby[pair.nearby]
    if a.walks or b.walks or pair.touching or pair.reported:
        return
    (x, y, entry.angle_a), (other_x, other_y, entry.angle_b) = (
        pose_at(a.path, sim.world.time),
        pose_at(b.path, sim.world.time),
    )
    entry.a, entry.b, entry.nx, entry.ny = (
        solver_body(sim, pair.a),
        solver_body(sim, pair.b),
        pair.nx,
        pair.ny,
    )
    entry.foreign = not (is_solved(a) and (is_solved(b) or b.mode == STATIC))
    theirs = sim.colliders[pair.collider]
    entry.swing_a, entry.swing_b = sim.colliders[pair.own].swing, theirs.swing if theirs.moves else 0.0
    entry.dx, entry.dy, turns = x - other_x, y - other_y, b.mode == KINEMATIC and b.path.spin != 0.0
    entry.radius = max(abs(entry.dx) + abs(entry.dy), theirs.extent) if turns else 0.0
    entry.distance = pair.distance - (pair.nx * entry.dx + pair.ny * entry.dy)
    entry.reach = speculative_distance(a, b) + SLOP * smaller_size(a, b)


@inlined
def _may_come_within(sim: Simulation, entry: Nearby, reach: float, time: float) -> bool:
    """Whether a pair may be that near at a time, which is that of the solver's poses."""
    if entry.foreign:
        return _foreign_may_come_within(sim, entry, reach, time)
    a, b = sim.solver.poses[entry.a], sim.solver.poses[entry.b]
    return least_gap_along_normal(entry, a.x - b.x, a.y - b.y, a.angle, b.angle) <= reach


@helper
def _foreign_may_come_within(sim: Simulation, entry: Nearby, reach: float, time: float) -> bool:
    """The other's path may be curved, and so come nearer on the way than at its ends."""
    x, y, angle_a, our_pull = _pose_of(sim, entry.a, time)
    other_x, other_y, angle_b, their_pull = _pose_of(sim, entry.b, time)
    bow = (our_pull + their_pull) * (time - sim.world.time) ** 2
    return least_gap(entry, x - other_x, y - other_y, angle_a, angle_b) <= reach + bow


@inlined
def _pose_of(sim: Simulation, body: int, time: float) -> tuple[float, float, float, float]:
    """With a bound on its acceleration. A path is followed past its end, where its body does not stop."""
    if body == STILL or sim.residence[body - 1]:
        pose = sim.solver.poses[body]
        return pose.x, pose.y, pose.angle, 0.0
    path = sim.states[body - 1].path
    s = time - path.t0
    if is_straight(path):
        return path.x + path.vx * s, path.y + path.vy * s, path.angle + path.spin * s, 0.0
    x, y, _, _, angle, _ = state_at(path, s)
    return x, y, angle, most_pull(path, path.vx, path.vy)


@helper
def find_stale_nearby(sim: Simulation, count: int) -> int:
    """Add to `stale` the nearby pairs that may have become contacts, and return its length."""
    for i in range(1, sim.counts.nearby + 1):
        entry = sim.nearby[i]
        sim.stale[count] = entry.pair
        count += _may_come_within(sim, entry, entry.reach, sim.world.time)
    return count


@helper
def pair_up_neighbours(sim: Simulation) -> None:
    """Make pairs of the neighbours whose discs have met."""
    drop_lapsed(sim)
    for first in range(sim.counts.neighbours - 1 & -WIDTH, -1, -WIDTH):
        lanes = meeting_neighbours(sim, first)
        if lanes:
            for row in range(min(first + WIDTH, sim.counts.neighbours) - 1, first - 1, -1):
                if lanes >> row - first & 1:
                    _take_neighbour(sim, row)


@inlined
def _take_neighbour(sim: Simulation, row: int) -> None:
    """Pair it up unless it has lapsed. The last row takes its place."""
    if not has_lapsed(sim, row):
        _pair_up(sim, row)
    sim.counts.neighbours -= 1
    move_neighbour(sim, sim.counts.neighbours, row)


@helper
def _pair_up(sim: Simulation, row: int) -> None:
    rows, a, b = sim.neighbours, sim.neighbours.a[row], sim.neighbours.b[row]
    if sim.counts.pairs + 1 >= len(sim.pairs):  # Its new bounds will ask for room.
        sim.states[a].has_bounds = False
        ask_for_event(sim, a)
    elif may_meet(sim, a, b):
        pair = sim.pairs[add_pair(sim, a, rows.own[row], b, rows.collider[row])]
        update_manifold(sim, pair)
        note_distance(sim, pair)


@helper
def guard_nearby(sim: Simulation) -> None:
    """Have the timeline search the segment of each body that may touch something new in this tick."""
    for i in range(1, sim.counts.nearby + 1):
        entry = sim.nearby[i]
        if _may_come_within(sim, entry, DIRECTION_ROUNDING * entry.reach, sim.clock.tick_end):
            pair = sim.pairs[entry.pair]
            ask_for_event(sim, pair.a if is_solved(sim.states[pair.a]) else pair.b)
