"""Adds contacts to the blocks and takes them out, by greedy graph colouring.

A contact keeps its colour for as long as it lasts. Contacts of one colour do not affect each other, so
results depend on the colours alone, and not on which block or lane a contact lies in.
"""

from carom.engine.core.kernel import helper, inlined, prefetch_lines
from carom.engine.core.lanes import WIDTH, Lane, copy_lane, lane_of
from carom.engine.core.records import NONE, Index, Table
from carom.engine.solver.contacts import (
    COLOURS,
    FIRST_FIXED_COLOUR,
    MOVABLE_COLOURS,
    SHELVES_PER_COLOUR,
    Block,
    ContactSolver,
    Lines,
)

_AHEAD = 2
# About so many stay in a processor's own cache, where a prefetch is a waste.
_CACHED_BLOCKS = 250
# The blocks are compacted once more than a few, and one in so many, do not follow the last of their shelf.
_FEW_STRAYS = 8
_BLOCKS_PER_STRAY = 4


@inlined
def contact_at(solver: ContactSolver, place: int) -> Lane[Block]:
    return lane_of(solver.blocks[place // WIDTH], place % WIDTH)


@inlined
def owner_of(solver: ContactSolver, body: int, colour: int) -> int:
    """That of a body's contact in a colour that it has."""
    return solver.owners[COLOURS * body + colour]


@inlined
def contact_of(solver: ContactSolver, body: int, colour: int) -> Lane[Block]:
    return contact_at(solver, solver.places[owner_of(solver, body, colour)])


@inlined
def partner_of(solver: ContactSolver, body: int, colour: int) -> int:
    contact = contact_of(solver, body, colour)
    partner: int = contact.a + contact.b - body
    return partner


@inlined
def has_three_partners(solver: ContactSolver, body: int) -> bool:
    """Or more: contacts with dynamic bodies."""
    colours = solver.colours[body] & MOVABLE_COLOURS
    colours &= colours - 1
    return colours & colours - 1 != 0


@inlined
def prefetch_block(solver: ContactSolver, blocks: Table[Index], place: int, count: int, lines: Lines) -> None:
    """In a pass over a list: start to load some lines of the block some places on."""
    if place + _AHEAD < count and count > _CACHED_BLOCKS:
        block = blocks[place + _AHEAD]
        prefetch_lines(solver.blocks[block], lines[0])
        if solver.links[block].shelf & 1:
            prefetch_lines(solver.blocks[block], lines[1])


@inlined
def list_owners(block: Block, lanes: int, owners: Table[Index], count: int) -> int:
    """Add those of some lanes to a list, and return its length. The row after its end may be written too."""
    if lanes:
        for lane in range(WIDTH):
            owners[count] = block.owner[lane]
            count += lanes >> lane & 1
    return count


@helper
def colour_at(solver: ContactSolver, place: int) -> int:
    return solver.links[place // WIDTH].shelf // SHELVES_PER_COLOUR


@inlined
def level_of_block(solver: ContactSolver, block: int) -> int:
    return solver.links[block].shelf >> 1 & 3


@helper
def free_colour(solver: ContactSolver, a: int, b: int, b_is_fixed: bool) -> int:
    """The first colour that a new contact can have; NONE if its bodies have too many."""
    used = solver.colours[a] | (0 if b_is_fixed else solver.colours[b])
    first, end = (FIRST_FIXED_COLOUR, COLOURS) if b_is_fixed else (0, FIRST_FIXED_COLOUR)
    for colour in range(first, end):
        if not used >> colour & 1:
            return colour
    return NONE


@helper
def add_contact(
    solver: ContactSolver, owner: int, a: int, b: int, colour: int, level: int, two_points: bool
) -> int:
    """Return the place of a new, blank contact."""
    place = solver.places[owner] = _take_place(solver, SHELVES_PER_COLOUR * colour + 2 * level + two_points)
    contact = contact_at(solver, place)
    contact.owner, contact.a, contact.b = owner, a, b
    solver.colours[a] |= 1 << colour
    solver.colours[b] |= (colour < FIRST_FIXED_COLOUR) << colour
    solver.owners[COLOURS * a + colour] = solver.owners[COLOURS * b + colour] = owner
    return place


@inlined
def note_materials(solver: ContactSolver, contact: Lane[Block]) -> None:
    """Have the passes read the rolling resistance and the surface speed, if a contact has just got any."""
    solver.tally.has_rolling |= contact.rolling > 0.0
    solver.tally.has_belts |= contact.surface_speed != 0.0


@helper
def remove_contact(solver: ContactSolver, owner: int) -> None:
    place = solver.places[owner]
    contact, others = contact_at(solver, place), ~(1 << colour_at(solver, place))
    solver.colours[contact.a] &= others
    solver.colours[contact.b] &= others
    _vacate(solver, place)
    solver.places[owner] = 0


@helper
def move_to_level(solver: ContactSolver, owner: int, level: int) -> None:
    old = solver.places[owner]
    rise = level - level_of_block(solver, old // WIDTH)
    if rise:
        new = _take_place(solver, solver.links[old // WIDTH].shelf + 2 * rise)
        copy_lane(contact_at(solver, new), contact_at(solver, old))
        _vacate(solver, old)
        solver.places[owner], contact_at(solver, new).compression = new, 0.0


@inlined
def _take_place(solver: ContactSolver, number: int) -> int:
    tally = solver.tally
    shelf = solver.shelves[number]
    if shelf.count % WIDTH == 0:
        block = tally.free_block
        if block:
            tally.free_block = solver.links[block].previous
        else:
            block = tally.blocks_made = tally.blocks_made + 1
        solver.blocks[block], tally.is_listed = solver.blocks[0], False
        solver.links[block].shelf, solver.links[block].previous, shelf.last = number, shelf.last, block
    shelf.count += 1
    tally.contacts += 1
    return WIDTH * shelf.last + (shelf.count - 1) % WIDTH


@helper
def _vacate(solver: ContactSolver, place: int) -> None:
    """The last contact of the shelf takes that place."""
    shelf, contact, tally = (
        solver.shelves[solver.links[place // WIDTH].shelf],
        contact_at(solver, place),
        solver.tally,
    )
    shelf.count -= 1
    tally.contacts -= 1
    block = shelf.last
    last = lane_of(solver.blocks[block], shelf.count % WIDTH)
    solver.places[last.owner] = place
    copy_lane(contact, last)
    copy_lane(last, contact_at(solver, 0))
    if shelf.count % WIDTH == 0:
        link, tally.is_listed = solver.links[block], False
        shelf.last, link.previous, tally.free_block = link.previous, tally.free_block, block


@helper
def list_blocks(solver: ContactSolver) -> None:
    """Fill `order`, if a block has come or gone."""
    if solver.tally.is_listed:
        return
    count = listed = solver.tally.levels = 0
    for number in range(len(solver.shelves)):
        if listed == solver.tally.contacts:
            break
        block = solver.shelves[number].last
        listed += solver.shelves[number].count
        while block:
            solver.order[count] = block
            solver.tally.levels |= 1 << level_of_block(solver, block)
            count, block = count + 1, solver.links[block].previous
    solver.tally.blocks, solver.tally.is_listed = count, True


@helper
def compact_blocks(solver: ContactSolver) -> None:
    """Put the listed blocks in memory as they are in `order`, if many are not. Passes then stream them."""
    tally, order, strays = solver.tally, solver.order, 0
    for i in range(1, tally.blocks):
        strays += order[i] != order[i - 1] + 1 and solver.links[order[i - 1]].previous == order[i]
    if strays <= _FEW_STRAYS + tally.blocks // _BLOCKS_PER_STRAY:
        return
    spare = tally.blocks_made + 1
    for block in range(1, tally.blocks + 1):
        source = order[block - 1]
        while source < block:  # An earlier swap has moved it.
            source = order[source - 1]
        order[block - 1] = source
        if source != block:
            _copy_block(solver, block, spare)
            _copy_block(solver, source, block)
            _copy_block(solver, spare, source)
    for block in range(tally.blocks, 0, -1):
        link = solver.links[block]
        link.previous = block + 1 if link.previous else 0
        order[block - 1] = solver.shelves[link.shelf].last = block
        for lane in range(WIDTH):
            solver.places[solver.blocks[block].owner[lane]] = WIDTH * block + lane
    solver.places[0], tally.blocks_made, tally.free_block = 0, tally.blocks, 0


@inlined
def _copy_block(solver: ContactSolver, source: int, target: int) -> None:
    solver.blocks[target], solver.links[target] = solver.blocks[source], solver.links[source]


@helper
def clear_contacts(solver: ContactSolver) -> None:
    list_blocks(solver)
    for i in range(solver.tally.blocks):
        block, shelf = solver.blocks[solver.order[i]], solver.shelves[solver.links[solver.order[i]].shelf]
        shelf.last = shelf.count = 0
        for lane in range(WIDTH):
            solver.places[block.owner[lane]] = solver.colours[block.a[lane]] = solver.colours[
                block.b[lane]
            ] = 0
    solver.tally.contacts = solver.tally.blocks_made = solver.tally.free_block = solver.tally.blocks = 0
    solver.tally.levels = 0
