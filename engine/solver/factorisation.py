"""Factorises an island's sparse matrix, M + J' K J, as L D U in blocks of 3 x 3, and solves with that.

Only friction that slips makes U other than the transpose of L, and doubles the work. An entry is kept as that
of L D, or of U' D. Each column of a block lies in one vector.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.lanes import load, store
from carom.engine.solver.rows import GROUND, Constraints, Jacobian, Matrix, Node, Row, Triangle, dot


@helper
def factorise(island: Constraints) -> None:
    """For the rows' `slope` and `slip`."""
    _assemble(island)
    across = island.extent.across
    for i in range(island.extent.size - 1):
        node = island.nodes[island.order[i]]
        _factorise_diagonal(node, across == 0)
        _divide_column(island, node, 0, node.upper)
        if across:
            _divide_column(island, node, across, node.lower)
            _update_later(island, node, across, 0)
        _update_later(island, node, 0, across)
        island.extent.work += 1 + (node.degree * node.degree >> 3)


@inlined
def _assemble(island: Constraints) -> None:
    extent, rows, trials = island.extent, island.rows, island.trials
    extent.across = 0
    for i in range(extent.count):
        if trials[i].slip != 0.0 and trials[rows[i].leader].slope + trials[rows[i].last_leader].slope > 0.0:
            extent.across = extent.entries + 1
    for i in range(extent.size):
        _clear(island.nodes[i].diagonal)
    for i in range(extent.across + extent.entries):
        _clear(island.entries[i].block)
    for i in range(extent.count):
        row, trial = rows[i], trials[i]
        if trial.slope > 0.0:
            _add_rows(island, trial.entry, row, trial.slope, row)
        if trial.slip != 0.0:
            for leader in range(row.leader, row.last_leader + 1):
                if trials[leader].slope > 0.0:
                    _add_rows(island, trial.entry, row, trial.slip * trials[leader].slope, rows[leader])


@inlined
def _clear(block: Matrix) -> None:
    store(block.x, 0.0)
    store(block.y, 0.0)
    store(block.angle, 0.0)


@inlined
def _add_rows(island: Constraints, entry: int, row: Row, slope: float, cause: Row) -> None:
    """One row's impulse falls as the speed of another, between the same two members, rises."""
    a, b, across = island.nodes[row.a], island.nodes[row.b], island.extent.across
    _add_product(a.diagonal, row.of_a, slope, cause.of_a)
    _add_product(b.diagonal, row.of_b, slope, cause.of_b)
    if min(row.a, row.b) != GROUND:
        later, earlier = (row.of_a, cause.of_b) if a.rank > b.rank else (row.of_b, cause.of_a)
        _add_product(island.entries[entry].block, later, -slope, earlier)
        if across:
            later, earlier = (cause.of_a, row.of_b) if a.rank > b.rank else (cause.of_b, row.of_a)
            _add_product(island.entries[across + entry].block, later, -slope, earlier)


@inlined
def _add_product(block: Matrix, left: Jacobian, factor: float, right: Jacobian) -> None:
    column = factor * load(left)
    store(block.x, load(block.x) + column * right.x)
    store(block.y, load(block.y) + column * right.y)
    store(block.angle, load(block.angle) + column * right.angle)


@inlined
def _factorise_diagonal(node: Node, is_symmetric: bool) -> None:
    block, inverse, lower, upper = node.diagonal, node.inverse_pivots, node.lower, node.upper
    if is_symmetric:  # But for rounding.
        block.y.x, block.angle.x, block.angle.y = block.x.y, block.x.angle, block.y.angle
    inverse.x = _inverse_pivot(node.mass.x, block.x.x, is_symmetric)
    lower.y_x, lower.angle_x = block.x.y * inverse.x, block.x.angle * inverse.x
    upper.y_x, upper.angle_x = block.y.x * inverse.x, block.angle.x * inverse.x
    inverse.y = _inverse_pivot(node.mass.y, block.y.y - lower.y_x * block.y.x, is_symmetric)
    below, above = block.y.angle - upper.y_x * block.x.angle, block.angle.y - lower.y_x * block.angle.x
    lower.angle_y, upper.angle_y = below * inverse.y, above * inverse.y
    rest = block.angle.angle - lower.angle_x * block.angle.x - lower.angle_y * above
    inverse.angle = _inverse_pivot(node.mass.angle, rest, is_symmetric)


@inlined
def _inverse_pivot(mass: float, added: float, is_symmetric: bool) -> float:
    """Unless friction slips, rows only add to a mass, so less than that is rounding."""
    return 1.0 / (mass + (max(added, 0.0) if is_symmetric else added)) if mass > 0.0 else 0.0


@inlined
def _divide_column(island: Constraints, node: Node, offset: int, by: Triangle) -> None:
    for place in range(offset + node.first, offset + node.first + node.degree):
        block = island.entries[place].block
        y = load(block.y) - by.y_x * load(block.x)
        store(block.angle, load(block.angle) - by.angle_x * load(block.x) - by.angle_y * y)
        store(block.y, y)


@inlined
def _update_later(island: Constraints, node: Node, own: int, other: int) -> None:
    """Take a column's share out of the later ones, on the side of the diagonal with the offset `own`.

    Each of those has all the entries that this needs.
    """
    entries, end, inverse = island.entries, node.first + node.degree, node.inverse_pivots
    for j in range(node.first, end):
        right, later = entries[other + j].block, island.nodes[entries[j].member]
        scaled = island.extent.scaled
        store(scaled.x, load(right.x) * inverse.x)
        store(scaled.y, load(right.y) * inverse.y)
        store(scaled.angle, load(right.angle) * inverse.angle)
        if own == 0:
            _subtract_product(later.diagonal, entries[j].block, scaled)
        place = later.first
        for i in range(j + 1, end):
            while entries[place].member != entries[i].member:
                place += 1
            _subtract_product(entries[own + place].block, entries[own + i].block, scaled)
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
        step.y -= node.lower.y_x * step.x
        step.angle -= node.lower.angle_x * step.x + node.lower.angle_y * step.y
        x, y, angle = step.x * inverse.x, step.y * inverse.y, step.angle * inverse.angle
        for place in range(node.first, node.first + node.degree):
            block, later = island.entries[place].block, island.nodes[island.entries[place].member].step
            store(later, load(later) - (load(block.x) * x + load(block.y) * y + load(block.angle) * angle))
    for i in range(island.extent.size - 2, -1, -1):
        node = island.nodes[island.order[i]]
        step, inverse = node.step, node.inverse_pivots
        x, y, angle = step.x, step.y, step.angle
        for place in range(node.first + node.degree - 1, node.first - 1, -1):
            block = island.entries[island.extent.across + place].block
            later = island.nodes[island.entries[place].member].step
            x, y, angle = x - dot(block.x, later), y - dot(block.y, later), angle - dot(block.angle, later)
        step.angle = angle * inverse.angle
        step.y = y * inverse.y - node.upper.angle_y * step.angle
        step.x = x * inverse.x - node.upper.y_x * step.y - node.upper.angle_x * step.angle
    store(island.nodes[GROUND].step, 0.0)
