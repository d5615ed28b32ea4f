"""Two of the solver's bodies whose fat bounds overlap get a pair only once their discs meet.

A flowing heap has several times as many such neighbours as contacts, and they change all the time. So
they are a plain list (Verlet's), to which new bounds add their own. Those of old bounds lapse unseen.
"""

from carom.engine.core.kernel import helper, inlined, tail
from carom.engine.core.lanes import WIDTH, bits_of, gather
from carom.engine.scene.body_tables import BodyState, Disc
from carom.engine.scene.nearby import is_solved
from carom.engine.scene.speculation import berth_of
from carom.engine.scene.tables import Scene
from carom.engine.scene.tolerances import CLEARANCE, DISC_MARGIN, NEIGHBOUR_GROWTH


@inlined
def lay_disc(state: BodyState, disc: Disc) -> None:
    """Put a disc round all that a body comes near on its straight segment."""
    path, state.has_disc = state.path, True
    place_disc(disc, path.x, path.y, path.span * path.vx, path.span * path.vy, disc_reach(state))


@inlined
def place_disc(disc: Disc, x: float, y: float, dx: float, dy: float, reach: float) -> None:
    way = max(abs(dx), abs(dy)) + 0.42 * min(abs(dx), abs(dy))  # At least the length, and without a root.
    disc.x, disc.y, disc.radius = x + 0.5 * dx, y + 0.5 * dy, reach + 0.5 * way


@inlined
def disc_reach(state: BodyState) -> float:
    return reach_of_body(state) + CLEARANCE * berth_of(state) + DISC_MARGIN * state.size


@inlined
def clearance(state: BodyState) -> float:
    """How far inside its bounds the centre stays, so that whatever is near enough to touch is paired."""
    return state.radius * (1.0 + CLEARANCE) + abs(state.lift_x) + abs(state.lift_y)


@helper
def follow_disc(scene: Scene, slot: int) -> None:
    """After a change of path: a body that leaves its disc, or the solver, must look for its pairs again."""
    state, disc = scene.states[slot], scene.discs[slot]
    path = state.path
    if not is_solved(state):
        state.has_disc, state.has_bounds, disc.radius = False, False, 0.0
        return
    x, y, room = path.x - disc.x, path.y - disc.y, disc.radius - disc_reach(state) + DISC_MARGIN * state.size
    last_x, last_y = x + path.span * path.vx, y + path.span * path.vy
    if room < 0.0 or max(x * x + y * y, last_x * last_x + last_y * last_y) > room * room:
        state.has_bounds = False
        lay_disc(state, disc)


@inlined
def discs_meet(a: Disc, b: Disc) -> bool:
    return (a.x - b.x) ** 2 + (a.y - b.y) ** 2 <= (a.radius + b.radius) ** 2


@inlined
def need_no_pair(scene: Scene, slot: int, other: int) -> bool:
    a, b = scene.discs[slot], scene.discs[other]
    return (min(a.radius, b.radius) > 0.0) & (not discs_meet(a, b))


@inlined
def forget_neighbours(scene: Scene, slot: int) -> None:
    scene.clock.stamp += 1
    scene.discs[slot].renewed = scene.clock.stamp


@inlined
def list_neighbour(scene: Scene, slot: int, own: int, other: int, collider: int, is_new: bool) -> bool:
    """Note what a body's new bounds overlap if it `is_new`, unless that needs a pair or the list is full."""
    count, rows = scene.counts.neighbours, scene.neighbours
    is_listed = is_new & (count + WIDTH < len(rows.a)) & need_no_pair(scene, slot, other)
    rows.a[count], rows.b[count], rows.renewed[count] = slot, other, scene.discs[slot].renewed
    rows.own[count], rows.collider[count], scene.counts.neighbours = own, collider, count + is_listed
    return is_listed


@inlined
def meeting_neighbours(scene: Scene, first: int) -> int:
    """A bit for each of the eight rows from one on, whose discs meet."""
    x, y, radius = gather(scene.discs, tail(scene.neighbours.a, first))
    other_x, other_y, other_radius = gather(scene.discs, tail(scene.neighbours.b, first))
    x, y, radius = x - other_x, y - other_y, radius + other_radius
    return bits_of(x * x + y * y <= radius * radius)


@inlined
def has_lapsed(scene: Scene, row: int) -> bool:
    rows = scene.neighbours
    return rows.renewed[row] != max(scene.discs[rows.a[row]].renewed, scene.discs[rows.b[row]].renewed)


@inlined
def move_neighbour(scene: Scene, source: int, target: int) -> None:
    rows = scene.neighbours
    rows.a[target], rows.b[target] = rows.a[source], rows.b[source]
    rows.own[target], rows.collider[target] = rows.own[source], rows.collider[source]
    rows.renewed[target] = rows.renewed[source]


@helper
def drop_lapsed(scene: Scene) -> None:
    """Shorten the list, if it has grown enough to pay for that."""
    counts, kept = scene.counts, 0
    counts.neighbours_kept = min(counts.neighbours_kept, counts.neighbours)
    if counts.neighbours > NEIGHBOUR_GROWTH * counts.neighbours_kept:
        for i in range(counts.neighbours):
            holds = not has_lapsed(scene, i)
            move_neighbour(scene, i, kept)
            kept += holds
        counts.neighbours = counts.neighbours_kept = kept


@helper
def reach_of_body(state: BodyState) -> float:
    return max(state.radius, state.extent)
