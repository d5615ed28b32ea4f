"""This room's tolerances, each with its reason. None is in pixels or metres."""

# --- The soft step ---

# A tick is cut into substeps of at most this many seconds, but into no more than so many.
LONGEST_SUBSTEP = 1 / 480
MOST_SUBSTEPS = 64
# A contact is a spring that is damped this many times critically. With less, a tower sways for longer.
DAMPING_RATIO = 7.0
# It swings once in this many substeps, whose first pass over-relaxes it by a factor. Under a heavy load the
# passes are far from converged, and a column would ring without end unless (2 pi / substeps)^2 < 1 + factor.
# With a greater factor, heavy crates tremble on a light bridge.
SUBSTEPS_PER_SWING = 4.3
OVER_RELAXATION = 1.15
# A ball cannot rock, and so takes a harder one. At a factor of 1.75 its contacts open and close in turn.
BALL_SUBSTEPS_PER_SWING = 3.9
BALL_OVER_RELAXATION = 1.6
# With more substeps, a spring is shown other overlaps than its own at this many of its margins a second.
# Under a heavy body the relaxation fails to take that speed out again, so it must be slow.
RECOVERY_MARGINS = 32.0
# But a deep one shrinks by so many times itself a second, or a jostled crowd would gain them faster.
RECOVERY_RATE = 16.0
# A contact with something that cannot give way is rigid, but for a leak that bounds a wedged body's load.
FIXED_SHARE = 1.0 - 1e-4
# So it cannot sway, and removes an overlap as quickly as a spring of this damping.
FIXED_DAMPING_RATIO = 2.5
# Two points that coincide, or whose bodies cannot turn, have a singular matrix. Its diagonal is raised by
# this share.
TWIN_POINTS = 1e-3
# A manifold may turn with its face by its range over this. Its threshold depends on where its normal points.
FACE_TURN_SHARE = 0.125
# A point may lie so many of its contact's margins beyond the end of its face. One that is lower than the
# other must keep further in, by up to the second figure. A higher one gets a share of its height on top.
OVERHANG_MARGINS = 4.0
TIPPING_MARGINS = 6.0
RAISED_OVERHANG = 0.25
# When substeps get longer, the last impulses grow with them by at most this factor. Those of a
# sliver of time say nothing about forces.
MOST_GROWTH = 4.0
# Each round of reflections takes a blow at least one body further. What is left after so many is lost.
MOST_REFLECTIONS = 64
# A struck body starts a shock if it closes in on another at this many times their threshold. It is passed
# on until no contact has over a share of that speed, or for so many rounds. The soft step takes the rest.
# A blow that rebounds at so many times the threshold is the timeline's.
# A heavy body on a stack of light ones needs about three times the ratio of the masses times their number.
SHOCK_THRESHOLDS = 8.0
SHOCK_RESIDUE = 0.03
MOST_ABSORPTIONS = 768
# Nor does it go through a contact that closes in at under this share of its threshold, as a heap's always do.
SHOCK_FLOOR = 0.5
# A contact's impulse has jumped if it is this many times that of the last tick, and on top of that would stop
# so many times the speed of its threshold.
JUMP = 2.0
JUMP_THRESHOLDS = 4.0
# An island's rows get at most so many rounds after a pass, and need about its ratio of masses.
MOST_ROW_ROUNDS = 512

# --- The direct solve ---

# Rounds of Gauss-Seidel, which settle a few independent rows, and guess for the rest which are active.
ITERATIONS = 2
# And the rounds that have to do where a factor would have more than so many entries.
FALLBACK_ITERATIONS = 16
MOST_ENTRIES = 1 << 17
MOST_ROWS = 1 << 16
# Bodies that only touch form a planar graph, with under so many edges for each. More overlaps than that are a
# clump, whose factor would be dense. Each of its bodies is near to every other, so those rounds serve it too.
PLANAR = 3
# A row is this many times as stiff as the whole island is heavy. A static contact is stiffer again, so that
# it wins against a kinematic body or a joint. No row is more than the third figure times as stiff as
# its own bodies are heavy, or their masses would be lost in its rounding.
PENALTY = 1e6
STATIC_PENALTY = 100.0
MOST_PENALTY = 1e13
# The multipliers are updated until no speed is out by this share of the island's, or this often.
CONVERGED = 1e-10
MOST_UPDATES = 10
# Or until one leaves over this share of the last error, as rows do that are nearly redundant.
STALLED = 0.5
# Rows that are then still out by this share contradict each other.
CONTRADICTION = 1e-3
# Static contacts then get so many rounds of their own.
WALL_ITERATIONS = 8
# The joints of a loop that turns aim for its chords, and disagree by up to this share. More is a true strain.
MISMATCH = 0.05
# A contact in such a loop needs no pressure for friction that is under this share of its bound.
IDLE_FRICTION = 1e-3
# The active set method tries this many guesses, which cost half as much as the interior point method, with
# so many setbacks. To need more than the third figure counts as a search.
MOST_GUESSES = 15
MOST_SETBACKS = 3
FEW_GUESSES = 4
# A row that is out by less than this share stays as it is.
SETTLED = 1e-9
# Friction that starts within this share of its bound has been slipping.
SLIPPING = 1e-6
# The interior point method goes this share of the way to the nearest bound, until the roots of the products
# are down to the second share, or for so many steps.
TO_BOUNDARY = 0.995
COMPLEMENTARY = 1e-7
MOST_STEPS = 70
# So many steps that are under this share of Newton's tell of a fold. Friction's bounds stay after the third.
SHORT_STEPS = 3
SHORT_STEP = 0.2
FRICTION_STEPS = 40

# --- The dual solve ---

# It guesses at most so often which rows are at a bound.
FULL_STEPS = 5
# A row counts as redundant if the earlier ones leave it less than this share of its response.
LEAST_PIVOT = 1e-7
# With more entries than this in a row of the factor, or in all, the direct solve is the cheaper.
WIDEST_BAND = 48
LARGEST_FACTOR = 1 << 21
