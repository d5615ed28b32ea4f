"""The broad phase: a hierarchical hash grid, with one level of cells for each power of two in size.

A proxy is an axis-aligned bounding box. It is kept in the one cell that holds its lower left corner, on
the finest level whose cells are as large as it is. Adding, moving and removing are O(1), and the grid
needs to be told neither the units nor the extent of the world.
"""

import math
from dataclasses import replace

import numpy as np

from carom.engine.core.elementary import WHOLE
from carom.engine.core.kernel import bit_pattern, helper, inlined, kernel, prefetch
from carom.engine.core.lanes import WHOLE_QUAD, bits_of, load, quad_of
from carom.engine.core.records import NONE, Bundle, Index, Record, Table, grown, table

_LEVELS = 256
_UNIT_LEVEL = 112  # The level of cells of size 1; shapes range from 2^-100 to 2^100.
_VISITS = 64
_FEW = 6  # So many entries are looked through sooner than their cells are worked out.
_LAST_CELL = 2.0**40  # Cells further out than this are one, so that their numbers stay whole.


class Proxy(Record, whole_lines=True):
    left: float
    bottom: float
    right: float
    top: float
    member: int
    mask: int
    cell: int
    level: Index
    """0 while the entry is not in the grid."""
    next: Index
    previous: Index
    next_on_level: Index
    previous_on_level: Index
    aloof: bool
    """`search_ordinary` does not find it. Such proxies lie on levels of their own."""


class Level(Record):
    scale: float
    """Cells to a unit of length."""
    largest: float
    """No entry here is wider or higher."""
    members: int
    """Has every layer that an entry here is a member of."""
    count: Index
    first: Index
    next: Index
    """The next level in use. The list starts and ends at level 0, which holds nothing."""


class Visit(Record):
    """An entry that a search has yet to look at, and the cell in whose bucket it lies."""

    cell: int
    index: int


class Grid(Bundle):
    entries: Table[Proxy]
    buckets: Table[Index]
    levels: Table[Level]
    visits: Table[Visit]


def empty_grid() -> Grid:
    return Grid(table(Proxy, 0), table(Index, 0), table(Level, 2 * _LEVELS), table(Visit, _VISITS))


def grown_grid(grid: Grid, capacity: int) -> Grid:
    """The grid with room for entries up to `capacity`."""
    if capacity <= len(grid.entries):
        return grid
    buckets = np.full(1 << (4 * capacity - 1).bit_length(), NONE, np.int32)
    larger = replace(grid, entries=grown(grid.entries, capacity), buckets=buckets)  # type: ignore[arg-type]
    fill_buckets(larger)
    return larger


@kernel
def fill_buckets(grid: Grid) -> None:
    for index in range(len(grid.entries)):
        if grid.entries[index].level:
            _enter_bucket(grid, index)


@inlined
def overlap(a: Proxy, b: Proxy) -> bool:
    """Whether two proxies touch, and their layers meet."""
    signs, limits = quad_of(1.0, 1.0, -1.0, -1.0), quad_of(b.right, b.top, -b.left, -b.bottom)
    touch = bits_of(load(a) * signs <= limits) == WHOLE_QUAD
    return touch & (a.member & b.mask != 0) & (b.member & a.mask != 0)


@helper
def insert(grid: Grid, index: int) -> None:
    """Put an entry, whose bounds and layers are filled in, into the grid."""
    entry = grid.entries[index]
    size = max(entry.right - entry.left, entry.top - entry.bottom)
    power = min(max(math.frexp(size)[1] + _UNIT_LEVEL, 1), _LEVELS - 1)
    entry.level = power + _LEVELS * entry.aloof
    level = grid.levels[entry.level]
    if level.count == 0:
        level.scale = math.ldexp(1.0, _UNIT_LEVEL - power)
        level.largest, level.members, level.first = 0.0, 0, NONE
        level.next = grid.levels[0].next
        grid.levels[0].next = entry.level
    level.count += 1
    level.largest = max(level.largest, size)
    level.members |= entry.member
    entry.next_on_level, entry.previous_on_level = level.first, NONE
    if level.first != NONE:
        grid.entries[level.first].previous_on_level = index
    level.first = index
    entry.cell = _cell(
        entry.level, cell_number(entry.left, level.scale), cell_number(entry.bottom, level.scale)
    )
    _enter_bucket(grid, index)


@helper
def remove(grid: Grid, index: int) -> None:
    """Take an entry out of the grid, if it is in."""
    entry = grid.entries[index]
    if entry.level == 0:
        return
    level = grid.levels[entry.level]
    if entry.next != NONE:
        grid.entries[entry.next].previous = entry.previous
    if entry.previous != NONE:
        grid.entries[entry.previous].next = entry.next
    else:
        grid.buckets[entry.cell & (len(grid.buckets) - 1)] = entry.next
    if entry.next_on_level != NONE:
        grid.entries[entry.next_on_level].previous_on_level = entry.previous_on_level
    if entry.previous_on_level != NONE:
        grid.entries[entry.previous_on_level].next_on_level = entry.next_on_level
    else:
        level.first = entry.next_on_level
    level.count -= 1
    if level.count == 0:
        before = grid.levels[0]
        while before.next != entry.level:
            before = grid.levels[before.next]
        before.next = level.next
    entry.level = 0


@helper
def search(grid: Grid, bounds: Proxy, found: Table[Index], count: int) -> int:
    """Write the entries that overlap `bounds` to `found` from place `count` on, and return the new count.

    The row after the last may be written too.
    """
    return _search(grid, bounds, found, count, 2 * _LEVELS) if grid.levels[0].next else count


@helper
def search_ordinary(grid: Grid, bounds: Proxy, found: Table[Index], count: int) -> int:
    """Likewise, without those that are aloof."""
    return _search(grid, bounds, found, count, _LEVELS) if grid.levels[0].next else count


@helper
def _search(grid: Grid, bounds: Proxy, found: Table[Index], count: int, levels: int) -> int:
    number, listed = grid.levels[0].next + 0, 0
    while number:
        level = grid.levels[number]
        is_wanted = level.members & bounds.mask != 0 and number < levels
        if is_wanted and level.count <= _FEW:
            count = _search_level(grid, level, bounds, found, count)
        elif is_wanted:
            left = cell_number(bounds.left - level.largest, level.scale)
            bottom = cell_number(bounds.bottom - level.largest, level.scale)
            right, top = cell_number(bounds.right, level.scale), cell_number(bounds.top, level.scale)
            if float(right - left + 1) * float(top - bottom + 1) >= level.count:
                count = _search_level(grid, level, bounds, found, count)
            else:
                # One loop over all the cells, and no branch on what they hold: few could be predicted.
                cell, i = _cell(number, left, bottom), left
                for _ in range((right - left + 1) * (top - bottom + 1)):
                    visit, first = grid.visits[listed], grid.buckets[cell & (len(grid.buckets) - 1)]
                    visit.cell, visit.index, listed = cell, first, listed + (first != NONE)
                    prefetch(grid.entries[max(first, 0)], 1)
                    cell += _cell(0, left - right, 1) if i == right else 1
                    i = left if i == right else i + 1
                    if listed == _VISITS:
                        count, listed = _visit(grid, listed, bounds, found, count), 0
        number = level.next
    return _visit(grid, listed, bounds, found, count)


@inlined
def _search_level(grid: Grid, level: Level, bounds: Proxy, found: Table[Index], count: int) -> int:
    index = level.first
    while index != NONE:
        found[count] = index
        count, index = count + overlap(grid.entries[index], bounds), grid.entries[index].next_on_level
    return count


@inlined
def _visit(grid: Grid, listed: int, bounds: Proxy, found: Table[Index], count: int) -> int:
    """Go down the listed buckets side by side."""
    while listed:
        kept = 0
        for i in range(listed):
            cell, index = grid.visits[i].cell, grid.visits[i].index
            entry, found[count] = grid.entries[index], index
            count += (entry.cell == cell) & overlap(entry, bounds)
            grid.visits[kept].cell, grid.visits[kept].index = cell, entry.next
            kept += entry.next != NONE
            prefetch(grid.entries[max(entry.next, 0)], 1)
        listed = kept
    return count


@helper
def cell_number(coordinate: float, scale: float) -> int:
    """It never falls as the coordinate rises. The sum rounds to a whole number, which its last bits hold."""
    return bit_pattern(min(_LAST_CELL, max(-_LAST_CELL, coordinate * scale)) + WHOLE)


@helper
def _cell(level: int, i: int, j: int) -> int:
    """A cell's hash. Neighbours in a row get neighbouring buckets, which share a cache line."""
    return i + j * 0x1E3779B97F4A7C15 + level * 0x42B2AE3D27D4EB4F


@helper
def _enter_bucket(grid: Grid, index: int) -> None:
    entry = grid.entries[index]
    bucket = entry.cell & (len(grid.buckets) - 1)
    entry.next, entry.previous = grid.buckets[bucket], NONE
    if entry.next != NONE:
        grid.entries[entry.next].previous = index
    grid.buckets[bucket] = index
