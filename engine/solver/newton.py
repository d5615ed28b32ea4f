"""Newton's step for an island's velocities, while each row's impulse is taken to be linear in the speeds."""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.solver.factorisation import substitute
from carom.engine.solver.rows import Constraints, Row, Trial, speed_between


@inlined
def unbounded(row: Row, trial: Trial) -> float:
    """The impulse of a row's damper at its present speed."""
    return row.impulse + trial.stiffness * (row.target - row.softness * row.impulse - row.speed)


@inlined
def mass_ratio(island: Constraints, row: Row) -> float:
    """How many times as heavy the island is as the lighter of a row's members."""
    return island.extent.mass * max(island.members[row.a].inverse_mass, island.members[row.b].inverse_mass)


@helper
def start_from_saved(island: Constraints) -> None:
    """Go back to the velocities without any impulse."""
    for i in range(island.extent.size):
        store(island.nodes[i].change, 0.0)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.speed = speed_between(row, island.members[row.a].saved, island.members[row.b].saved)


@helper
def find_step(island: Constraints) -> None:
    """The step that balances the momenta, from each row's `guess`. It is the `change` of the rows' speeds."""
    nodes = island.nodes
    for i in range(1, island.extent.size):
        store(nodes[i].step, -load(nodes[i].mass) * load(nodes[i].change))
    for i in range(island.extent.count):
        row, impulse = island.rows[i], island.trials[i].guess
        a, b = nodes[row.a].step, nodes[row.b].step
        store(a, load(a) + impulse * load(row.of_a))
        store(b, load(b) - impulse * load(row.of_b))
    substitute(island)
    for i in range(island.extent.count):
        row = island.rows[i]
        row.change = speed_between(row, nodes[row.a].step, nodes[row.b].step)
    island.extent.work += island.extent.count


@inlined
def take_step(island: Constraints, share: float) -> None:
    for i in range(1, island.extent.size):
        node = island.nodes[i]
        store(node.change, load(node.change) + share * load(node.step))
    for i in range(island.extent.count):
        island.rows[i].speed += share * island.rows[i].change
