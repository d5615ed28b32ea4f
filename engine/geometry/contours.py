"""The smooth outline of the solid cells in one tile of a grid.

The centres of the cells are **nodes**. Marching squares finds the **links** between a solid and an empty
node, in their order along the outline. A height function tells where the outline crosses each, and Douglas
and Peucker's method joins those points by chords. A chord must cross the same links as what it replaces, so
no wall is breached and no gap is closed. Neighbouring tiles find the same points on their common side.
"""

from typing import Annotated

import numpy as np

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.records import NONE, Index, Record, Table
from carom.engine.core.vectors import length
from carom.engine.geometry.cells import Cells, is_solid

TILE = 32
"""Its side, in cells. Tile 0 starts at the node just outside the grid."""
UNITS = 32
"""Points are whole numbers of this many to a cell, from the tile's corner."""

# A height is averaged over this many cells to either side, while it changes by at most the second in each.
_SMOOTHING, _STEEPEST = 6, 3
# The stairs of a slope that is nearly level are long, so there it reaches further.
_LEVEL_SMOOTHING = 18
INFLUENCE = _SMOOTHING * _STEEPEST + 3
"""No cell further from a tile than this has a say in its outline."""
# A chord keeps this near to the points that it replaces.
_TOLERANCE = 0.25 * UNITS

_NODES = TILE + 1
_LINKS = 2 * _NODES * _NODES
MOST_EDGES = _LINKS + 2 * _NODES
PerLink = Annotated[Table[Index], (np.int32, _LINKS + 2)]
PerEdge = Annotated[Table[Index], (np.int32, MOST_EDGES)]


class Edges(Record):
    """The sides of a tile's solid region. None runs from right to left."""

    count: int
    chords: int
    """The first so many are on the surface, and the rest on the tile's top or bottom."""
    x: PerEdge
    y: PerEdge
    last_x: PerEdge
    last_y: PerEdge


class Tracer(Record):
    """Link 2 n goes to the right from the tile's node n, and link 2 n + 1 goes up."""

    i: int
    j: int
    """The tile's first node."""
    following: PerLink
    """With the solid side on the left."""
    is_entered: PerLink
    # Along the chain at hand:
    links: PerLink
    x: PerLink
    y: PerLink
    stops: PerLink
    """A stack of the points that are sure to be ends of chords."""


@helper
def trace_tile(cells: Cells, tracer: Tracer, column: int, row: int, edges: Edges) -> None:
    tracer.i, tracer.j, edges.count = column * TILE - 1, row * TILE - 1, 0
    if _march(cells, tracer):
        for loops in (False, True):
            for link in range(_LINKS):
                if tracer.following[link] != NONE and (loops or not tracer.is_entered[link]):
                    _add_chords(cells, tracer, _follow_chain(cells, tracer, link), edges)
    edges.chords = edges.count
    for b in (0, TILE):
        start = 0
        for a in range(TILE + 1):
            here = is_solid(cells, tracer.i + a, tracer.j + b)
            if a < TILE and here != is_solid(cells, tracer.i + a + 1, tracer.j + b):
                x = _point_on(cells, tracer, 2 * (b * _NODES + a))[0]
                _add_edge(edges, start if here else x, b * UNITS, x, b * UNITS)
                start = x
            elif a == TILE and here:
                _add_edge(edges, start, b * UNITS, TILE * UNITS, b * UNITS)


@helper
def _march(cells: Cells, tracer: Tracer) -> bool:
    """Chain the links, and tell whether there are any. Solid cells that meet at a corner are joined."""
    found, above = False, _row_of(cells, tracer.i, tracer.j)
    for b in range(TILE):
        below, above = above, _row_of(cells, tracer.i, tracer.j + b + 1)
        if below == above and (below == 0 or below == (1 << _NODES) - 1):
            continue
        if not found:
            for link in range(_LINKS):
                tracer.following[link], tracer.is_entered[link] = NONE, False
        found = True
        for a in range(TILE):
            # Counter-clockwise from the lower left, and round again.
            corners = below >> a & 3 | above >> a + 1 << 2 & 4 | above >> a << 3 & 8
            corners |= corners << 4
            for side in range(4):
                if corners >> side & 3 == 1:
                    other = side + 1
                    while corners >> other & 3 != 2:
                        other += 1
                    link = _link_of(a, b, other & 3)
                    tracer.following[_link_of(a, b, side)], tracer.is_entered[link] = link, True
    return found


@helper
def _row_of(cells: Cells, i: int, j: int) -> int:
    """A bit for each of a tile's nodes in a row."""
    bits = 0
    for a in range(_NODES):
        bits |= is_solid(cells, i + a, j) << a
    return bits


@inlined
def _link_of(a: int, b: int, side: int) -> int:
    """A square's bottom, right, top or left."""
    return 2 * ((b + (side == 2)) * _NODES + a + (side == 1)) + (side & 1)


@inlined
def _ends_of(link: int) -> tuple[int, int, int, int]:
    """Its first node, and the way to the other."""
    return (link >> 1) % _NODES, (link >> 1) // _NODES, 1 - (link & 1), link & 1


@helper
def _follow_chain(cells: Cells, tracer: Tracer, link: int) -> int:
    """List the points from a link to the tile's side, or round to the same link, and count them."""
    count = 0
    while link != NONE:
        tracer.links[count] = link
        tracer.x[count], tracer.y[count] = _point_on(cells, tracer, link)
        following, tracer.following[link] = tracer.following[link], NONE
        link, count = following + 0, count + 1
    return count


@helper
def _point_on(cells: Cells, tracer: Tracer, link: int) -> tuple[int, int]:
    a, b, di, dj = _ends_of(link)
    i, j = tracer.i + a, tracer.j + b
    is_first = is_solid(cells, i, j)
    way = _height(cells, i, j, di, dj) if is_first else UNITS - _height(cells, i + di, j + dj, -di, -dj)
    return a * UNITS + way * di, b * UNITS + way * dj


@helper
def _height(cells: Cells, i: int, j: int, di: int, dj: int) -> int:
    """How far from a solid node towards its empty neighbour the surface is: a weighted mean of heights.

    The mean is as wide on both sides, so a straight slope stays straight, and it stops short of a corner.
    """
    left = right = total = moment = 0
    k = 1
    while k <= (_LEVEL_SMOOTHING if max(abs(left), abs(right)) <= 1 else _SMOOTHING):
        has_left, left = _next_height(cells, i - k * dj, j - k * di, di, dj, left)
        has_right, right = _next_height(cells, i + k * dj, j + k * di, di, dj, right)
        if not (has_left and has_right) or abs(left + right) > 1:
            break
        total, moment, k = total + left + right, moment + k * (left + right), k + 1
    # The weights fall from k in the middle to 0 where it stopped, and add up to k squared.
    return min(max((UNITS * (k * k + 2 * (k * total - moment)) + k * k) // (2 * k * k), 1), UNITS - 1)


@helper
def _next_height(cells: Cells, i: int, j: int, di: int, dj: int, near: int) -> tuple[bool, int]:
    """Whether a column has a surface near a height, and the height of the solid node there."""
    rises = is_solid(cells, i + near * di, j + near * dj)
    for step in range(1, _STEEPEST + 1 + rises):
        height = near + step if rises else near - step
        if is_solid(cells, i + height * di, j + height * dj) != rises:
            return True, height - rises
    return False, near


@helper
def _add_chords(cells: Cells, tracer: Tracer, count: int, edges: Edges) -> None:
    first, waiting, tracer.stops[0] = 0, 1, count - 1
    while waiting:
        last = tracer.stops[waiting - 1] + 0
        split = _split_of(cells, tracer, first, last)
        if split == NONE:
            _add_edge(edges, tracer.x[first], tracer.y[first], tracer.x[last], tracer.y[last])
            first, waiting = last, waiting - 1
        else:
            tracer.stops[waiting], waiting = split, waiting + 1


@helper
def _split_of(cells: Cells, tracer: Tracer, first: int, last: int) -> int:
    """NONE if the chord between two points serves, and else the point that is furthest from it."""
    x, y = tracer.x[first], tracer.y[first]
    dx, dy = tracer.x[last] - x, tracer.y[last] - y
    furthest, most, serves = (first + last) // 2, 0, True
    for point in range(first + 1, last):
        u, v = tracer.x[point] - x, tracer.y[point] - y
        aside = abs(dx * v - dy * u) if dx or dy else u * u + v * v
        if aside > most:
            furthest, most = point, aside
        a, b, di, dj = _ends_of(tracer.links[point])
        side = 1 if is_solid(cells, tracer.i + a, tracer.j + b) else -1
        own = dx * (b * UNITS - y) - dy * (a * UNITS - x)
        serves = serves and side * own > 0 > side * (own + UNITS * (dx * dj - dy * di))
    return NONE if serves and most <= _TOLERANCE * length(dx, dy) else furthest


@helper
def _add_edge(edges: Edges, x: int, y: int, other_x: int, other_y: int) -> None:
    if x != other_x or y != other_y:
        at, edges.count = edges.count, edges.count + 1
        edges.x[at], edges.y[at] = (x, y) if x < other_x else (other_x, other_y)
        edges.last_x[at], edges.last_y[at] = (other_x, other_y) if x < other_x else (x, y)
