"""The tolerances and limits of the Pymunk reference, with their reasons."""

# Pymunk does not sweep, so a ball may travel this share of its radius between two checks.
TRAVEL = 0.5

# Substeps a simulated second. Each costs tens of microseconds, so more would look like a hang.
MAX_RATE = 1e6

# The overlap that Pymunk leaves alone, as a share of the smallest moving radius. Its own default,
# 0.1, assumes pixels.
SLOP = 0.01

# A share this small of a speed or of a substep is rounding error.
ROUNDING = 1e-9

# Resting contacts keep their cached impulses while the substep's length changes by less than this
# (a logarithm), so that uneven frames do not soften a heap.
GENTLE_CHANGE = 0.25

# A body that is laid on a floor falls for up to two substeps before Pymunk notices the contact.
# An approach is a hit only if it is faster than this many substeps of acceleration explain.
SETTLING_STEPS = 2.5

# Two parts of one outline whose normals are within 60 degrees (this cosine) make one touch.
SAME_TOUCH = 0.5

# A normal this near to square with an edge (a cosine) is that of a face, and any other a corner's.
ON_A_FACE = 1e-6
