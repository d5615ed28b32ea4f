"""This room's tolerances, each with its reason. Lengths are shares of the smaller body's size."""

# --- Contacts ---

# A manifold is turned once its bodies have strayed this far from where it last was. For polygons their two
# turns are added to that. With something that cannot give way, a ball may have to follow a corner closely.
# With a quarter of the second, tall walls whose springs are near to buckling would fall at the least sway.
MANIFOLD_MARGIN = 1 / 64
POLYGON_MANIFOLD_MARGIN = 1 / 32
FIXED_MANIFOLD_MARGIN = 0.002
# It is measured again after at most so many radians, or at a gap or depth of so many speculative distances.
MOST_RANGE = 0.6
TRACKED_GAP = 1.5
# Between two round corners, beside which there may be faces, it is after a way of so many margins.
CORNER_MARGINS = 8.0
# A polygon or a wall that a body lies deeper in than this is measured in full. The body may be crushed.
FOLLOWED_DEPTH = 0.2
# An approach that covers less than this in a tick is the soft step's own error, and no impact.
LEAST_IMPACT = 1e-5
# The solver's rounding may sink a supported ball this far without causing an impact.
SETTLING = 1e-6
# Any other body may rest this deep without being pushed out, which spares an island the second solve.
LEEWAY = 1e-3
# However hard it is pressed, a ball's centre keeps this far from a rigid wall.
CORE = 0.5
# A kinematic body that has pressed another this deep into something static passes through it instead.
# Two balls that it has pressed so deep into each other are moved apart, or their spring would fire them off.
CRUSHED_DEPTH = 0.2
# It also passes once it is that deep in the other, if it pushes at the wall with more than this cosine.
OPPOSED = 0.9
# What it wedges may gain at once this many times the energy that its island has at the speed of the push.
MOST_WEDGING = 25.0
# Its contacts are softened for that at most so many times in one solve.
WEDGE_SOLVES = 3
# Overlap is removed by this share a tick, but no faster than this many sizes a second.
CORRECTION_SHARE = 0.2
CORRECTION_SPEED = 10.0
# Along a row of overlaps those speeds add up, to at most this. That is an eighth of a size in a tick.
FASTEST_CORRECTION = 30.0
# Where it contradicts a joint, the overlap of two bodies that are interlocked counts for this share. So
# linkages that cannot be parted stay whole.
INTERLOCKED = 1e-3

# --- What the direct solve takes ---

# The soft step sags in proportion to the ratio of the masses: at this one, by 1% of a ball of 10 px.
MASS_RATIO = 32.0
# Ratios above this from one body to the next are multiplied. A ball cannot rock, so at the light end
# of such a run it may sag by 8%.
GRADE = 1.5
BALL_RUN_RATIO = 256.0
# A body is a hub if its shares in its contacts' responses along one direction add up to this, as with seven
# crates of its own mass or four heavy ones. A linear model of the soft step grows from about 3.5 on.
HUB_SHARES = 3.2
# A heap of more bodies than this for each of its contacts damps it, unless those stand in regular columns.
HUB_DEPTH = 12
# The soft step does not start from a force that would speed a pair up by more sizes a second squared. Its
# spring would be a tenth compressed. Such forces are left by a wedge, and would fire the two apart.
MOST_INHERITED = 5e4
# Round a heavy body, the direct solve takes in others until they bear its mass, each so many times its own.
# Crates rock and slip under far less than balls do.
CRATE_BEARS = 0.5
BALL_BEARS = 16.0
# Round a body that is forced out of something or crushed, it goes on to a layer of this many times its mass.
FORCED_LAYER = 8.0
# It stops short once the squares of the layers' widths add up to this for each such body, since the cost
# grows with those. That is a tower of 1,500, a pyramid of 16 rows, or about 100 bodies of a heap.
MOST_BREADTH = 1500
# A heap of so many bodies is cheap even as one layer, and a calm one with so many junctions.
SMALL_HEAP = 38
# A contact of two hulls is overloaded if its force would part them by so many sizes a second squared, which
# compresses it by 1.3% of a size. A column that leans is once the sum of such loads times its bodies comes
# to the second figure, which is half of what buckles it under its own weight. Loads under the third are none.
OVERLOAD = 6400.0
BUCKLING_LOAD = 3.6e5
LEAST_OVERLOAD = 400.0
# A column need not be calm if its weight alone is such a load. Most that are overloaded are only landing.
CRUSHING_LOAD = 4.0 * OVERLOAD
# It leans if a body has turned by this share of a margin, and topples if it does between two looks.
LEAN = 0.125
# It stays so down to a share of the least load, and is looked for every so many ticks.
RELIEF = 0.5
LOAD_TICKS = 16
# A heap gets more substeps once the direct solve has strained to carry its burden for so many ticks,
STRAIN_TICKS = 3
# while some body has moved this far against another in each.
FLOW = 2e-3
# Whether it still needs them, or is still overloaded, is looked at every so many ticks.
REVIEW_TICKS = 128
# A simple one goes back to the direct solve once it is calm at so many reviews. Most are asleep before that.
CALM_REVIEWS = 3
# A thrust takes a heap up to this level. A strong motor would jam rigid crates, and ask for any stiffness.
THRUST_LEVEL = 2
# Of what joints press with, this share counts as a thrust. Its peaks in a stirred heap soon pass.
PULL_SHARE = 0.125
# In the soft step an island's rows are iterated until no body would move by more than this in a tick.
ROW_SLIP = 0.01
# That would keep an island trembling, so it is at most a share of its members' speeds among each other, down
# to the second length.
SLIP_SHARE = 0.1
LEAST_ROW_SLIP = 2e-5
# A span is taut if its anchors pull it apart with this many times what they carry. Its rows would take
# about the square of that in rounds.
TAUT = 10.0

# --- Joints ---

# A joint may be out by this share of its body's reach, or this angle, before that is corrected.
JOINT_PLAY = 1e-4
# The arc of a joint's point is followed for turns up to this angle a tick. Faster ones lose energy.
# A correction turns a body by no more, so that its levers stay nearly true.
JOINT_TURN = 0.25
# A pull may swing a light link at up to (its frequency times a tick) squared of this, undamped. With twice as
# much, a loaded bridge flutters for ever.
STABLE_SWING = 0.5
# Of a joint's two arms, one that is this many times the other swings its body like a bob.
LONG_ARM = 2.0
# An island is solved again if a pull is this many times what it was damped for, at most so often in a tick.
# At 8 the swing would grow.
JERK = 3.0
MOST_JERKS = 6
# It is too if aiming for the chords does work of this share of its energy. A steady turn needs half as much.
MOST_CHORD_WORK = 2.0 * JOINT_TURN * JOINT_TURN
# A correction is damped for so many times its pull, since the tick's velocities straighten the same kinks. At
# 2 the two together keep a zigzag going.
CORRECTION_DAMPING = 3.0
# Joints are overstretched if they pull with this many times its cause, as a chain does that is within a
# degree of straight. They are then damped for so many times that pull, and so straighten without overshoot.
MOST_LEVERAGE = 100.0
OVERSTRETCH_DAMPING = 12.0
# A spring that swings through more radians a tick than this is made implicit, and so damped.
SPRING_TURN = 0.25
# It keeps this share of an implicit step even if it is slower, so that its softness is finite.
LEAST_IMPLICIT = 1e-9
# A DragJoint pulls at most as hard as when stretched by this many times its body's reach.
DRAG_STRETCH = 5.0

# --- Impacts ---

# The soft step takes up to this many ticks over a hit, whose impulse is then no further blow.
HIT_TICKS = 1.5
# A blow is over once a tick adds no more than this share to its impulse.
BLOW_TAIL = 0.1
# A pair that still closes in at this share of its speed after an impact is wedged.
WEDGED = 0.25
# A rebound is levered if it would add this share to the energy, beyond the work of what moves by itself.
LEVERED = 0.1
# A character is stopped in its fall by what has more than this cosine between its normal and up.
LEAST_RISE = 1e-3
# One whose fall is within this share of a free one follows the true parabola.
FREE_FALL = 1e-3
# Each impact that follows another on the spot, within a tick, adds the share of energy that it takes,
# 1 - e^2, and at least LEAST_COLLAPSE_LOSS. Above COLLAPSE_LOSS the impacts are taken to be endless (an
# inelastic collapse).
COLLAPSE_LOSS = 3.0
LEAST_COLLAPSE_LOSS = COLLAPSE_LOSS / 16384
# With a mass ratio beyond the square of this, the least is lower, in step with the impacts that it needs.
SQUEEZE_ALLOWANCE = 1024.0
# An impact zone takes so many contacts of dynamic bodies. Each new impact solves it again, so the cost of a
# whole heap would grow with its square. With 16, a heap that crashes down overlaps more deeply.
ZONE_CONTACTS = 32
# A body that collapses more often than this in a tick is being crushed.
MOST_COLLAPSES = 16
# A contact spring needs no added damping up to (its frequency times a substep) squared of this, even if
# sixteen act on one body.
STABLE_SPRING = 0.25
# Above this it is as stiff as the soft step's own contacts, which then take its place.
STIFFEST_SPRING = 2.0
# One on a fixed shape has only one body to shake.
STIFFEST_FIXED_SPRING = 5.0
