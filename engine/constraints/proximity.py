"""Follows how far the nearby pairs have strayed, to tell which may touch without measuring them."""

from carom.engine.constraints.tables import Simulation
from carom.engine.core.kernel import helper, inlined
from carom.engine.core.tolerances import DIRECTION_ROUNDING
from carom.engine.motion.path import most_pull, pose_at
from carom.engine.scene.body_tables import KINEMATIC, STATIC, BodyState
from carom.engine.scene.contact import update_manifold
from carom.engine.scene.modes import ask_for_event
from carom.engine.scene.nearby import is_solved, least_gap, solver_body
from carom.engine.scene.neighbours import discs_meet, drop_lapsed, has_lapsed
from carom.engine.scene.pair_tables import Nearby, Pair
from carom.engine.scene.pairs import add_pair, may_meet
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.tolerances import FIXED_SPECULATIVE, SLOP, SPECULATIVE
from carom.engine.solver.contacts import STILL


@inlined
def extents_of(sim: Simulation, pair: Pair) -> tuple[float, float]:
    """How far the outline of each of a pair's two moves for a radian that it turns."""
    theirs = sim.colliders[pair.collider]
    return sim.colliders[pair.own].extent, theirs.extent if theirs.moves else 0.0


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
    entry.extent_a, entry.extent_b = extents_of(sim, pair)
    entry.distance = pair.distance - (pair.nx * (x - other_x) + pair.ny * (y - other_y))
    entry.reach = (speculative_share(b) + SLOP) * smaller_size(a, b)


@inlined
def _may_come_within(sim: Simulation, entry: Nearby, reach: float, time: float) -> bool:
    """Whether a pair may be that near at a time, which is that of the solver's poses."""
    if entry.foreign:
        return _foreign_may_come_within(sim, entry, reach, time)
    a, b = sim.solver.poses[entry.a], sim.solver.poses[entry.b]
    return least_gap(entry, a.x - b.x, a.y - b.y, a.angle, b.angle) <= reach


@helper
def _foreign_may_come_within(sim: Simulation, entry: Nearby, reach: float, time: float) -> bool:
    """The other's path may be curved, and so come nearer on the way than at its ends."""
    x, y, angle_a, our_pull = _pose_of(sim, entry.a, time)
    other_x, other_y, angle_b, their_pull = _pose_of(sim, entry.b, time)
    bow = (our_pull + their_pull) * (time - sim.world.time) ** 2
    return least_gap(entry, x - other_x, y - other_y, angle_a, angle_b) <= reach + bow


@inlined
def _pose_of(sim: Simulation, body: int, time: float) -> tuple[float, float, float, float]:
    """With a bound on its acceleration."""
    if body == STILL or sim.residence[body - 1]:
        pose = sim.solver.poses[body]
        return pose.x, pose.y, pose.angle, 0.0
    path = sim.states[body - 1].path
    x, y, angle = pose_at(path, time)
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
    for i in range(sim.counts.neighbours - 1, -1, -1):
        entry = sim.neighbours[i]
        if discs_meet(sim.discs[entry.a], sim.discs[entry.b]):
            if not has_lapsed(sim, entry):
                _pair_up(sim, entry.a, entry.b)
            sim.counts.neighbours -= 1
            sim.neighbours[i] = sim.neighbours[sim.counts.neighbours]


@helper
def _pair_up(sim: Simulation, a: int, b: int) -> None:
    if sim.counts.pairs + 1 >= len(sim.pairs):  # Its new bounds will ask for room.
        sim.states[a].has_bounds = False
        ask_for_event(sim, a)
    elif may_meet(sim, a, b):
        pair = sim.pairs[add_pair(sim, a, sim.states[a].first_collider, b, sim.states[b].first_collider)]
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


@inlined
def speculative_share(b: BodyState) -> float:
    return SPECULATIVE if b.mode > KINEMATIC else FIXED_SPECULATIVE
