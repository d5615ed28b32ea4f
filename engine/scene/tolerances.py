"""This room's tolerances, each with its reason. None is in pixels or metres."""

# An approach slower than this share of the bodies' speeds is a graze, and not reported as a hit.
GRAZE = 1e-9
# Static colliders this close, as a share of the ball's radius, are one surface.
WELD = 1e-6

# Lengths are shares of the smaller body's size: a radius, or half a thickness.

# A body that a solver holds is in a sensor from this gap on, and so enters one that is flush with its floor.
SENSOR_SKIN = 2e-5
# Bodies nearer than this are in reach of the rigid solver, or of a contact spring.
SLOP = 0.01
# Two bodies of the solver that are nearer than this have a speculative contact.
SPECULATIVE = 0.1
# So has a body in a heap with something static or kinematic, at this distance.
FIXED_SPECULATIVE = 0.5 * SPECULATIVE
# So each body's fat bounds keep this far from it.
CLEARANCE = 0.5 * SPECULATIVE + SLOP
# For these a slender body counts as up to so many times its size. More would reach across a third body.
WIDEST_BERTH = 8.0
# A closed-form path that starts deeper than this in another body goes to a solver to be parted.
OVERLAP = 2 * SLOP
# A one-way shape is solid where the cosine between its normal and its direction is above these: on a
# face for slopes up to 84 degrees, and on a corner only for a ball that is all but over it.
ONE_WAY_FACE = 0.1
ONE_WAY_CORNER = 0.9

# A surface's normal replaces that of its seam unless a body lies this many times deeper along it.
BURIED = 3.0
# A body that turns its outline by more than this in a tick may dip a corner that is in no manifold.
FAST_TURN = 0.1
# An arc is laid anew after this many radians, which bounds the steps of a search along it.
ARC_TURN = 3.0

# Two that touch strike each other only if they close in faster than their forces could make them in this many
# ticks, and by the second share of their size in a tick. Anything slower is how a heap settles.
BLOW_TICKS = 4.0
LEAST_BLOW = 1e-3

# The soft step's ratios of masses are for weights at this many sizes a second squared, or else at the world's
# gravity. A body whose own forces give it so many times as much may crush what its mass would not.
USUAL_ACCELERATION = 100.0
PROPELLED = 4.0

# Seconds between the solver's ticks, unless a system chooses them. The excess is more than a clock gains by
# rounding in a day of frames. So the tick at a frame's end always comes after the game's writes.
TICK = (1 + 2.0**-32) / 240

# A joint whose length or limits are written once takes this many seconds to get there. Writes that follow
# each other sooner are one steady motion.
EASING = 0.2
# A winch or a pulley stops at this share of its body's size, short of where its rope would have no direction.
SHORTEST_ROPE = 0.1
# A force within this share of the most that a joint's row may give has reached it.
SATURATED = 1e-9

# A waterline is measured by dipping a body this share of its reach.
DIP = 1e-4

# --- Sleep ---

# An island sleeps once each body has stayed within SLEEP_DRIFT of its size for SLEEP_TIME times
# sqrt(size / gravity): half a second for a ball of 10 px, long enough for one off balance to show it.
SLEEP_DRIFT = 1e-3
SLEEP_TIME = 5.0
# Without gravity it takes this many seconds.
WEIGHTLESS_SLEEP_TIME = 0.5
# A free body whose linear drag leaves it this share of its size to go gets there in a finite time.
LAST_STRETCH = 1e-4
# A place wakes a body when it changes the forces on it by this share.
WAKING_CHANGE = 1e-3
# Sleep is looked at in every tick whose number is a multiple of this.
SLEEP_TICKS = 4

# A blow takes this many seconds to pass through a body, so that those from several sides advance in step.
# That is some hundred times the error of a ball's time of impact, or a hull's. A late clock adds a share.
TRANSIT = 1e-13
HULL_TRANSIT = 1e-9
TRANSIT_SHARE = 2.0**-50

# --- The broad phase. These decide only the cost, never the result. ---

# Fat bounds reach at least this many radii ahead, and for a fast one grow up to LONG_LOOK
# seconds of travel while they hold at most FEW_NEIGHBOURS. A slow one looks SHORT_LOOK ahead.
LEAST_REACH = 3.0
LONG_LOOK = 0.5
SHORT_LOOK = 0.1
FEW_NEIGHBOURS = 1
# Those of any other body reach this many times its extent ahead. While they hold nothing, they grow from
# the second to the third.
COLLIDER_REACH = 1.75
LONE_REACH = 8.0
MOST_LONE_REACH = 32.0
# With more than this in them, they are tried again shorter.
MANY_NEIGHBOURS = 12
# The bounds of a kinematic body hold for this many seconds.
KINEMATIC_LOOK = 0.05
# The least margin all round, in radii.
BOUNDS_MARGIN = 0.25
# And the margin as a share of the way ahead. It is wide for a ball whose bounds cost few pairs: one that
# casts its path, or one of the cell list that nothing pulls to a floor.
BOUNDS_SPREAD = 1 / 8
WIDE_SPREAD = 0.5
# Those of the cell list may last this many seconds. If they hold anything, they reach only so many cells.
CELLS_LOOK = 4.0
CELLS_NEAR = 2.5
# They stop short of any collider that is this many cells away.
CELLS_CLEAR = 0.2
# A disc is wider than its segment needs by this share of the body's size, so a light blow leaves it alone.
DISC_MARGIN = 0.03
# The list of neighbours has room for the lesser of these. Any more become pairs.
NEIGHBOURS_PER_PAIR = 4
NEIGHBOURS_PER_BODY = 24
# It is cleared of those that have lapsed whenever it has grown by this factor.
NEIGHBOUR_GROWTH = 1.3
# In the solver a ball sinks at most this share of its radius into a collider, so its centre keeps its side.
MOST_GIVE = 0.9
