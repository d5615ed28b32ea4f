"""This system's tolerances, each with its reason. None is in pixels or metres."""

# The share of its size that a body may drift and still fall asleep. It is less than with rigid contacts,
# as springs show what little is left of a swing in their force.
SPRING_SLEEP_DRIFT = 1e-5
# A spring hardens so steeply before its deepest point that no body gets there: its force grows by
# exp(HARDENINGS) on the way. A derived spring is linear to DERIVED_LINEAR of the smaller radius and
# ends at DERIVED_DEEPEST; one that the user gave ends at GIVEN_DEEPEST, and is linear to
# GIVEN_LINEAR of that. Two balls' centres also stay CENTRES_APART of their radii's sum apart.
HARDENINGS = 40.0
DERIVED_LINEAR = 0.25
DERIVED_DEEPEST = 0.5
GIVEN_DEEPEST = 2.0
GIVEN_LINEAR = 0.98
CENTRES_APART = 0.1
# A given spring on a non-circular body ends at this share of the size, which for a stubby capsule is 1.45
# radii. Deeper, its middle could cross a thin wall, which would then push it out on the far side.
NONCIRCULAR_DEEPEST = 0.6
# A body that a kinematic one squeezes by this many hardenings goes to the rigid solver.
CRUSHING = 6.0
# The solver follows the bounce on a spring that swings by at most this many radians in a tick.
SLOW_TURN = 0.5
# A bounce takes about 1 / cbrt(rtol) steps. An island goes to the rigid solver too once it has taken the
# steps of SHORT_STEPS bounces, without flying free, at less than SHORT_STEP of their usual length.
SHORT_STEP = 0.25
SHORT_STEPS = 10.0
# A stiffened spring softens again once its swing is below this share of its linear range.
SPENT_SPRING = 1e-3
# A spring keeps its energy by at most this factor a step. More is asked only where it holds next to none.
MOST_RETUNING = 4.0
# A contact's start and end are located to rtol of its time scale, and at least to this.
SWITCH_RTOL = 1e-6
# Below this restitution a derived spring gets no stiffer to keep its contact time, which for 0 is endless.
DEAD_RESTITUTION = 1e-3
# Within a step a contact moves by at most this share of its radii's sum, so that it keeps its side.
STEP_TRAVEL = 0.25
# A non-circular body's normal is held for the step, so there the sum is this share of the smaller size.
NONCIRCULAR_TRAVEL = 0.25
# The point from which a sunken ball's walls are measured is at most this many radii from its centre.
# A sharp corner needs about 2; contacts that oppose each other inside a shape would ask for no end of it.
MOST_LIFT = 4.0
# Within a step a surface whose normal is held, a kinematic or non-circular one, turns by at most this angle.
STEP_TURN = 0.002
# Steps are at most this many radians of the fastest oscillation, within the method's stable 1.73.
STABLE_STEP = 1.5
# With more contacts than this, one of them always starts or ends, and locating each would cost the
# square of their number. They are then switched between steps, at a tolerance of at least CROWD_RTOL.
CROWD = 32
CROWD_RTOL = 1e-3
# Bodies in a plane have under three contacts each, unless they lie in each other. Runge-Kutta has room for
# this many.
TOUCHES_PER_BODY = 4
# A body's error is judged against at least the speed of a swing by this share of its radius.
LEAST_SWING = 1e-9
# A contact that opens or closes at less than this share of its bodies' speeds only hums, and gives no event.
HUM = 1e-9
# The longest step of a lone body under quadratic drag, in seconds.
LONGEST_STEP = 0.1
# A squeeze is over once it has slowed to this share of its greatest speed.
ENDS_SWING = 0.01
# It is a hit if it has taken this share more than the impulse that was reported for it, or than none.
UNREPORTED = 0.25
# But not if it follows another within ECHO_SWINGS of that one's durations, and is not ECHO times as fast.
ECHO = 1.1
ECHO_SWINGS = 16.0
