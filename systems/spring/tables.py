"""The tables that SpringContactSystem adds to a simulation."""

from typing import Any

from carom.engine.constraints.tables import Simulation
from carom.engine.core.lanes import WIDTH, Indices, Lanes
from carom.engine.core.records import Index, Record, Small, Table, grown
from carom.engine.solver.contacts import Twist
from carom.systems.spring.tolerances import CROWD, TOUCHES_PER_BODY


class Settings(Record):
    contact_time: float
    rtol: float
    fineness: float
    """The cube root of that: about the share of a bounce that one step takes."""
    max_step: float


class FrictionSpring(Record):
    """A sideways or twisting spring that slips at Coulomb's limit: static friction (Cundall and Strack)."""

    stretch: float
    rate: float
    """How fast the stretch changes during the present step."""


class Swing(Record):
    """A spring's squeeze, from when the two close in until they no longer do."""

    speed: float
    """The greatest so far; 0 between two swings."""
    since: float
    base: float
    """The force that it bore before."""
    impulse: float
    """Beyond that force, and beyond what has been reported."""
    echo: float
    echo_until: float
    """The speed of the last swing. Until that time, one that is no faster is only its ringing."""


class Spring(Record):
    """The spring of the pair with the same index, while that is held."""

    stiffness: float
    damping: float
    wall: float
    """The depth at which it starts to harden."""
    hardening: float
    """The further depth over which its force then grows by a factor of e."""
    offset: float
    """Overlap that it was found in and does not push against, lest the bodies be fired off."""
    deepest: float
    """The most that it can be squeezed by the end of the present step."""
    stored: float
    """Its `stored_squeeze` as the present step will leave it."""
    tuned_for: float
    """The speed of approach that its constants were chosen for."""
    since: float
    shear: FrictionSpring
    twist: FrictionSpring
    swing: Swing
    points: Small
    """A bit for each that was pressed when its swing was last looked at."""
    given: bool
    """Whether its stiffness is the user's."""
    settling: bool
    """Whether it is critically damped for a body that was not going to get clear again."""
    push_only: bool
    pressed: bool
    """Its contact has started, and not ended."""
    fresh: bool
    """It has yet to be part of a step."""


class Pace(Record):
    """The step that the error control suggests for the body in the same slot."""

    step: float
    until: float
    """When the present one ends, unless something cuts it short."""
    strain: float
    """How many steps it has taken, since it flew free, beyond those that their time allows."""


class Phase(Record):
    """A point of a body's phase space, or a rate of change in it."""

    x: float
    y: float
    angle: float
    vx: float
    vy: float
    spin: float


class Particle(Record):
    """A member of the island at hand. Positions count from the step's start, to keep their digits."""

    slot: Index
    frequency: float
    """A bound on how fast anything happens to it, per second."""
    stiffness: float
    damping: float
    start: Phase
    first_rate: Phase
    state: Phase
    rate: Phase
    result: Phase
    error: Phase


class Touch(Record):
    """A spring in the island being integrated, between the particles `a` and `b`."""

    pair: Index
    a: Index
    b: Index
    located: bool
    """Whether a step ends where its contact starts or ends."""
    plane: bool
    """Whether its normal stays as it is for the step."""
    distance: float
    """If not, that between the two centres at the start."""
    first_depth: float
    first_rate: float
    rounding: float
    """The error of a depth."""
    surface_vx: float
    surface_vy: float
    surface_spin: float
    """The motion of the centre of a kinematic `b`, which is taken to be steady for the step."""
    friction: float
    rolling: float
    belt_speed: float
    """As given by `contact_friction`."""
    points: Index
    weight: float
    """The share of the spring at each."""
    along: float
    other_along: float
    """Where along the tangent the deeper point is, from the centre of a, and the other."""
    spare: float
    """How much shallower the other is at the start."""
    lever_a: float
    lever_b: float
    shift: float
    """As given by `arms_of`."""


class TouchBlock(Record):
    """Eight touches and their springs, as the forces need them. Fields of the same name mean the same."""

    a: Indices
    b: Indices
    pair: Indices
    nx: Lanes
    ny: Lanes
    distance: Lanes
    """0 for a plane."""
    first_depth: Lanes
    surface_vx: Lanes
    surface_vy: Lanes
    surface_spin: Lanes
    weight: Lanes
    """0 unless the spring is pressed."""
    along: Lanes
    other_along: Lanes
    spare: Lanes
    """Infinite with one point."""
    shift: Lanes
    stiffness: Lanes
    damping: Lanes
    wall: Lanes
    least_force: Lanes
    # Only with friction:
    friction: Lanes
    rolling: Lanes
    belt_speed: Lanes
    lever_a: Lanes
    lever_b: Lanes
    frequency: Lanes
    inverse_mass: Lanes
    inverse_moment: Lanes
    first_shear: Lanes
    first_twist: Lanes
    """Of the springs against slipping and against rolling: their rate, what they move, and their stretch."""
    # As last evaluated:
    depth: Lanes
    rate: Lanes
    shear: Lanes
    twist: Lanes
    push: Lanes
    fx: Lanes
    fy: Lanes
    torque_a: Lanes
    torque_b: Lanes
    # Of the normal force in the step at hand:
    first_push: Lanes
    mean_push: Lanes
    # Scratch space, for a point that is squeezed into the hard end of its spring.
    point_depth: Lanes
    point_rate: Lanes
    point_force: Lanes


class SpringSimulation(Simulation):
    settings: Settings
    springs: Table[Spring]
    paces: Table[Pace]
    particles: Table[Particle]
    """Row 0 stands for everything static."""
    poses: Table[Twist]
    velocities: Table[Twist]
    """Each particle's `state`, as lanes gather it."""
    touches: Table[Touch]
    touch_blocks: Table[TouchBlock]

    def own_tables(self, slots: int, pairs: int) -> dict[str, Any]:
        touches = min(pairs, CROWD + TOUCHES_PER_BODY * (slots + 1))
        return {
            "springs": grown(self.springs, pairs),
            "paces": grown(self.paces, slots),
            "particles": grown(self.particles, slots + 1, used=0),
            "poses": grown(self.poses, slots + 1, used=0),
            "velocities": grown(self.velocities, slots + 1, used=0),
            "touches": grown(self.touches, pairs, used=0),
            "touch_blocks": grown(self.touch_blocks, touches // WIDTH + 1, used=0),
        }
