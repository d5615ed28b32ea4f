"""The limits of a world, each with its reason."""

# Three centuries, after which the clock still tells apart two microseconds. Much later a
# tick or a spring's step would be lost in its rounding.
MAX_TIME = 1e10
# Events that one step may store, at 80 bytes each.
MAX_EVENTS = 5_000_000
# How often a handler that writes may be called for one pair within so many seconds of world time. A ball at
# the default max_speed, in a gap of a hundredth of a unit, strikes each wall half as often.
MAX_REPEATS = 1000
REPEAT_SECONDS = 1e-6
# Ten times a very fast shot in pixels a second.
DEFAULT_MAX_SPEED = 1e7
# The pairs that `Query.pairs` may look at.
MAX_PAIRS = 10_000_000
# A body's tolerances follow its thinnest part, down to this share of the thickest, lest a hair slow a hull.
THINNEST_PART = 0.125
# A write that is within this many radians of whole turns leaves the pose as it was. A float32 angle is.
SAME_POSE = 1e-4
# A character feels a ceiling for this long after a bump, which is over at once: a frame at 20 a second.
BUMP_SECONDS = 0.05
