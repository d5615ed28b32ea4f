"""What becomes of bodies that a kinematic one presses against a wall."""

from carom.engine.constraints.tables import FIRST_POINT, FRICTION, Simulation
from carom.engine.constraints.tolerances import CRUSHED_DEPTH, OPPOSED
from carom.engine.core.kernel import helper
from carom.engine.scene.body_tables import KINEMATIC
from carom.engine.scene.identity import ids_of
from carom.engine.scene.pair_tables import Pair
from carom.engine.scene.pairs import follow_link, release_pair
from carom.engine.scene.policy import give_of
from carom.engine.scene.polygon_contact import smaller_size
from carom.engine.scene.touches import separate
from carom.engine.solver.rows import BOUNDED, GROUND, Row


@helper
def give_way_to_walls(sim: Simulation) -> None:
    """In the gathered island, free the kinematic contacts that have crushed a hull against a wall.

    Unlike a ball, a hull may sink a little further at each impact, and so would end up behind the wall.
    """
    for i in range(sim.island.extent.count):
        wall = sim.island.rows[i]
        if wall.is_static and wall.role == FIRST_POINT and sim.states[sim.pairs[wall.owner].a].noncircular:
            _free_against(sim, wall)


@helper
def note_crushed(sim: Simulation) -> None:
    """Have bodies that a kinematic one has pressed deep into each other parted without gaining speed."""
    rows, is_pressed = sim.island.rows, False
    for i in range(sim.island.extent.count):
        if rows[i].role == FIRST_POINT and rows[i].b == GROUND:
            is_pressed = is_pressed or sim.states[sim.pairs[rows[i].owner].b].mode == KINEMATIC
    if is_pressed:
        for i in range(sim.island.extent.count):
            if rows[i].role == FIRST_POINT and rows[i].b != GROUND:
                sim.pairs[rows[i].owner].displaced |= _is_deep(sim, sim.pairs[rows[i].owner])


@helper
def are_crushed_balls(sim: Simulation, pair: Pair) -> bool:
    """Whether two balls are deep in each other, and a kinematic body has a contact with either."""
    a, b = sim.states[pair.a], sim.states[pair.b]
    if b.mode <= KINEMATIC or a.noncircular or b.noncircular or not _is_deep(sim, pair):
        return False
    for slot in (pair.a, pair.b):
        link = sim.states[slot].first_link
        while link:
            index, other, link = follow_link(sim, link)
            if sim.pairs[index].held and sim.states[other].mode == KINEMATIC:
                return True
    return False


@helper
def _is_deep(sim: Simulation, pair: Pair) -> bool:
    return pair.gap + give_of(sim, pair) < -CRUSHED_DEPTH * smaller_size(
        sim.states[pair.a], sim.states[pair.b]
    )


@helper
def _free_against(sim: Simulation, wall: Row) -> None:
    for i in range(sim.island.extent.count):
        row = sim.island.rows[i]
        if row.role > FRICTION or row.b != GROUND:
            continue
        pair = sim.pairs[row.owner]
        facing = -(pair.nx * wall.of_a.x + pair.ny * wall.of_a.y)
        crushes = _is_deep(sim, sim.pairs[wall.owner]) or (facing > OPPOSED and _is_deep(sim, pair))
        if sim.states[pair.b].mode == KINEMATIC and facing > 0.0 and crushes:
            separate(sim, pair)
            release_pair(sim, pair)
            pair.inside, pair.stands, sim.states[pair.a].has_crossed = True, 0, True
            if sim.states[pair.a].walks:
                sim.bodies[pair.a].footing.crusher = ids_of(sim, pair)[1]
            row.kind = BOUNDED
            row.impulse = row.least = row.most = row.friction = row.correction = 0.0
