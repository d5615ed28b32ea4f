"""This room's tolerances, each with its reason. None is in pixels or metres."""

# Lengths are shares of the smaller body's size: a radius, or half a thickness.

# A ball whose path starts deeper than this in a collider strikes it at once.
START_DEPTH = 1e-4

# A non-circular body strikes on sinking this far into something, so that one which only grazes goes on.
BITE = 1e-5
# One that something fixed holds strikes it on sinking in by OVERLAP. Such bites add up faster than overlap is
# removed, so beyond this depth they are smaller.
DEEP = 0.2
DEEP_BITE = 1e-3
# An impact may send one body of the solver this far into the next, for the next tick to deal with.
UNSOLVED_DEPTH = 0.1
# A non-circular body's touch ends at this gap.
CLEAR = 1e-4
# An impact logs the events of at most this many pairs that collide in its instant.
EVENTS_PER_IMPACT = 24
# Those of the cell list may need so many new pairs. A dozen can touch a ball, as their sizes are alike.
PAIRS_PER_IMPACT = 12 * EVENTS_PER_IMPACT
# Impacts of balls within this many seconds of each other are simultaneous. Rounding makes such differences.
INSTANT = 1e-10
# Zones are searched this many seconds ahead at a time. It decides only the cost.
ZONE_LOOK = 1.0
# So do the first stretch of a path that is cast, in radii, and the most seconds of a cast.
FIRST_STRETCH = 40.0
LONGEST_CAST = 1.0

# --- The cell list. These decide only the cost, never the result. ---

# A cell list has at least this many balls, whose radii are within this factor of the typical one.
CELLS_LEAST = 32
CELLS_SIZES = 2.0
# Its cells grow until a ball shares its own with this many.
CELLS_CROWDING = 1.5
# Each is cut into so many columns, a power of 2, so that a search takes no more of a row than it needs.
CELLS_COLUMNS = 4
# A column takes no more, as each looks at all the others. The rest keep pairs, which have a limit.
CELLS_ROOM = 64
# Within a window, the fastest ball goes this share of a cell, unless it has this many times the mean speed.
CELLS_SPEEDS = 4.0
CELLS_TRAVEL = 0.75
# Those speeds are taken from so many balls.
CELLS_SAMPLE = 256
# A member's fat bounds reach this many cells ahead; or one, once the other bodies are this share of them.
CELLS_REACH = 8.0
CELLS_OUTSIDERS = 1 / 32
# Of the solver's bodies a smaller share will do, and ends the window at once.
CELLS_LANDED = 1 / 256
# As a window starts, possible impacts are timed once so many have been listed.
CELLS_SUSPECTS = 24
# The bounds on a window's seconds, and the pause after a cell list has proved not to be worthwhile.
CELLS_SHORTEST = 1e-4
CELLS_LONGEST = 1.0
CELLS_PAUSE = 0.1

# --- Work ---

# Work is counted in events, planned paths and examined pairs. A kernel returns to Python after
# this much, a small part of a second, so that Ctrl-C is heard.
WORK_PER_CALL = 1_000_000
