"""Factorises an island's sparse matrix, M + J' K J, as L D L' in blocks of 3 x 3, and solves with that.

An entry is kept as that of L D. Each column of a block lies in one vector.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.solver.rows import GROUND, Constraints, Jacobian, Matrix, Node, Row, dot


@helper
def factorise(island: Constraints) -> None:
    """For the rows that are not at a bound."""
    for i in range(island.extent.size):
        _clear(island.nodes[i].diagonal)
    for i in range(island.extent.entries):
        _clear(island.entries[i].block)
    for i in range(island.extent.count):
        if island.rows[i].bound == 0:
            _add_row(island, island.rows[i])
    for i in range(island.extent.size - 1):
        node = island.nodes[island.order[i]]
        _factorise_diagonal(node)
        for place in range(node.first, node.first + node.degree):
            block = island.entries[place].block
            y = load(block.y) - node.y_x * load(block.x)
            store(block.angle, load(block.angle) - node.angle_x * load(block.x) - node.angle_y * y)
            store(block.y, y)
        _update_later(island, node)
        island.extent.work += 1 + (node.degree * node.degree >> 3)


@inlined
def _clear(block: Matrix) -> None:
    store(block.x, 0.0)
    store(block.y, 0.0)
    store(block.angle, 0.0)


@inlined
def _add_row(island: Constraints, row: Row) -> None:
    a, b = island.nodes[row.a], island.nodes[row.b]
    _add_product(a.diagonal, row.of_a, row.stiffness, row.of_a)
    _add_product(b.diagonal, row.of_b, row.stiffness, row.of_b)
    if min(row.a, row.b) != GROUND:
        later, earlier = (row.of_a, row.of_b) if a.rank > b.rank else (row.of_b, row.of_a)
        _add_product(island.entries[row.entry].block, later, -row.stiffness, earlier)


@inlined
def _add_product(block: Matrix, left: Jacobian, factor: float, right: Jacobian) -> None:
    column = factor * load(left)
    store(block.x, load(block.x) + column * right.x)
    store(block.y, load(block.y) + column * right.y)
    store(block.angle, load(block.angle) + column * right.angle)


@inlined
def _factorise_diagonal(node: Node) -> None:
    block, inverse = node.diagonal, node.inverse_pivots
    inverse.x = _inverse_pivot(node.mass.x, block.x.x)
    node.y_x, node.angle_x = block.x.y * inverse.x, block.x.angle * inverse.x
    inverse.y = _inverse_pivot(node.mass.y, block.y.y - node.y_x * block.x.y)
    coupling = block.y.angle - node.y_x * block.x.angle
    node.angle_y = coupling * inverse.y
    rest = block.angle.angle - node.angle_x * block.x.angle - node.angle_y * coupling
    inverse.angle = _inverse_pivot(node.mass.angle, rest)


@inlined
def _inverse_pivot(mass: float, added: float) -> float:
    """Rows only add to a mass, so less than that is rounding."""
    return 1.0 / (mass + max(added, 0.0)) if mass > 0.0 else 0.0


@inlined
def _update_later(island: Constraints, node: Node) -> None:
    """Take a column's share out of the later ones. Each of those has all the entries that this needs."""
    entries, end, inverse = island.entries, node.first + node.degree, node.inverse_pivots
    for j in range(node.first, end):
        right, later = entries[j].block, island.nodes[entries[j].member]
        scaled = island.extent.scaled
        store(scaled.x, load(right.x) * inverse.x)
        store(scaled.y, load(right.y) * inverse.y)
        store(scaled.angle, load(right.angle) * inverse.angle)
        _subtract_product(later.diagonal, right, scaled)
        place = later.first
        for i in range(j + 1, end):
            while entries[place].member != entries[i].member:
                place += 1
            _subtract_product(entries[place].block, entries[i].block, scaled)
            place += 1


@inlined
def _subtract_product(block: Matrix, left: Matrix, right: Matrix) -> None:
    """That of `left` and the transpose of `right`."""
    x, y, angle = load(left.x), load(left.y), load(left.angle)
    store(block.x, load(block.x) - (x * right.x.x + y * right.y.x + angle * right.angle.x))
    store(block.y, load(block.y) - (x * right.x.y + y * right.y.y + angle * right.angle.y))
    store(
        block.angle, load(block.angle) - (x * right.x.angle + y * right.y.angle + angle * right.angle.angle)
    )


@helper
def substitute(island: Constraints) -> None:
    """Replace each node's `step`, an impulse, by the change of velocity that it makes."""
    for i in range(island.extent.size - 1):
        node = island.nodes[island.order[i]]
        step, inverse = node.step, node.inverse_pivots
        step.y -= node.y_x * step.x
        step.angle -= node.angle_x * step.x + node.angle_y * step.y
        x, y, angle = step.x * inverse.x, step.y * inverse.y, step.angle * inverse.angle
        for place in range(node.first, node.first + node.degree):
            block, later = island.entries[place].block, island.nodes[island.entries[place].member].step
            store(later, load(later) - (load(block.x) * x + load(block.y) * y + load(block.angle) * angle))
    for i in range(island.extent.size - 2, -1, -1):
        node = island.nodes[island.order[i]]
        step, inverse = node.step, node.inverse_pivots
        x, y, angle = step.x, step.y, step.angle
        for place in range(node.first + node.degree - 1, node.first - 1, -1):
            block, later = island.entries[place].block, island.nodes[island.entries[place].member].step
            x, y, angle = x - dot(block.x, later), y - dot(block.y, later), angle - dot(block.angle, later)
        step.angle = angle * inverse.angle
        step.y = y * inverse.y - node.angle_y * step.angle
        step.x = x * inverse.x - node.y_x * step.y - node.angle_x * step.angle
    store(island.nodes[GROUND].step, 0.0)
