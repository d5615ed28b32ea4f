"""Chooses the order in which an island's members are eliminated, and so which entries its factor has.

Eliminating a member makes neighbours of all its neighbours. Those with the fewest go first (minimum degree:
Tinney and Walker, 1967). A chain or a tree then gains no entry, and a heap only a few for each body.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.rows import GROUND, Constraints, Node


@helper
def lay_out(island: Constraints) -> bool:
    """Fill `order`, each node's column and each row's entry. False if the factor does not fit."""
    extent = island.extent
    if extent.is_laid_out:
        return True
    if not (extent.count <= len(island.trials) and _link_neighbours(island) and _eliminate_all(island)):
        return False
    for i in range(1, extent.size):
        _sort_column(island, island.nodes[i])
    for i in range(extent.count):
        row = island.rows[i]
        if min(row.a, row.b) != GROUND:
            is_a_first = island.nodes[row.a].rank < island.nodes[row.b].rank
            place, later = island.nodes[row.a if is_a_first else row.b].first, row.b if is_a_first else row.a
            while island.entries[place].member != later:
                place += 1
            island.trials[i].entry = place
    extent.is_laid_out = True
    return True


@helper
def _link_neighbours(island: Constraints) -> bool:
    island.extent.neighbours = 0
    for i in range(1, island.extent.size):
        node = island.nodes[i]
        node.degree = node.room = node.mark = 0
    for i in range(island.extent.count):
        a, b = island.rows[i].a, island.rows[i].b
        is_new = min(a, b) != GROUND and not _are_neighbours(island, max(a, b), min(a, b))
        if is_new and not (_append(island, island.nodes[a], b) and _append(island, island.nodes[b], a)):
            return False
    return True


@inlined
def _are_neighbours(island: Constraints, member: int, other: int) -> bool:
    node = island.nodes[member]
    place = node.first + node.degree - 1
    while place >= node.first and island.neighbours[place] != other:
        place -= 1
    return place >= node.first


@inlined
def _append(island: Constraints, node: Node, member: int) -> bool:
    """Give a node one more neighbour. False if there is no room."""
    if node.degree == node.room and not _make_room(island, node):
        return False
    island.neighbours[node.first + node.degree] = member
    node.degree += 1
    return True


@helper
def _make_room(island: Constraints, node: Node) -> bool:
    first, room = island.extent.neighbours, 2 * node.room + 8
    if first + room > len(island.neighbours):
        return False
    for i in range(node.degree):
        island.neighbours[first + i] = island.neighbours[node.first + i]
    node.first, node.room, island.extent.neighbours = first, room, first + room
    return True


@helper
def _eliminate_all(island: Constraints) -> bool:
    """In rounds, each of which allows a greater degree. The leaves of a tree come first."""
    order, count = island.order, island.extent.size - 1
    for i in range(count):
        order[i] = count - i
    done = used = 0
    most = 1
    while done < count:
        for i in range(done, count):
            member = order[i]
            node = island.nodes[member]
            if node.degree <= most:
                if 2 * (used + node.degree) >= len(island.entries) or not _eliminate(island, member, used):
                    return False
                order[i], order[done] = order[done], member
                node.rank, node.first = done, used
                done, used = done + 1, used + node.degree
        most += 1 + (most >> 3)
    island.extent.entries = used
    island.extent.work += used
    return True


@inlined
def _eliminate(island: Constraints, member: int, column: int) -> bool:
    """Make a member's neighbours those of each other instead, and its entries from `column` on."""
    node, neighbours = island.nodes[member], island.neighbours
    for i in range(node.degree):
        index = island.entries[column + i].member = neighbours[node.first + i]
        other, mark, kept = island.nodes[index], column + i + 1, 0
        other.mark = mark
        for place in range(other.first, other.first + other.degree):
            third = neighbours[other.first + kept] = neighbours[place]
            island.nodes[third].mark, kept = mark, kept + (third != member)
        other.degree = kept
        for place in range(node.first, node.first + node.degree):
            if island.nodes[neighbours[place]].mark != mark and not _append(island, other, neighbours[place]):
                return False
    return True


@inlined
def _sort_column(island: Constraints, node: Node) -> None:
    entries = island.entries
    for i in range(node.first + 1, node.first + node.degree):
        member, place = entries[i].member, i
        while place > node.first and island.nodes[entries[place - 1].member].rank > island.nodes[member].rank:
            entries[place].member = entries[place - 1].member
            place -= 1
        entries[place].member = member
