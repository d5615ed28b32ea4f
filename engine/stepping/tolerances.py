"""This room's tolerances, each with its reason. None is in pixels or metres."""

# A step gives up beyond this much work for each simulated second (plus WORK_GRACE seconds).
WORK_PER_SECOND = 2e8
WORK_PER_BODY_SECOND = 2e6
WORK_GRACE = 0.1
# What a return to Python counts as, so that handlers cannot keep one instant going for ever.
WORK_PER_HANDLER = 300
# A body goes back to a closed-form path after this many ticks in which one would have served.
PLAIN_TICKS = 3
# One that has left a heap first stays with the solver for so many. Most fall back, and a flight among the
# solver's bodies costs several times as much as a place there.
LINGERING_TICKS = 60
# A write that moves a body by less than this share of its size leaves it its contacts.
NUDGE = 0.25
