"""The island that the rigid solver is working on. It knows masses and axes, and nothing of shapes."""

from carom.engine.records import Index, Record

GROUND = 0
"""The member that stands for everything static."""


class Member(Record):
    vx: float
    vy: float
    spin: float
    inverse_mass: float
    inverse_moment: float
    trial_vx: float
    trial_vy: float
    trial_spin: float
    """The change that a trial set of impulses would make."""
    row: Index


class Axis(Record):
    """One way in which two members are held: its speed is `(va - vb) . (x, y) + arm_a wa - arm_b wb`."""

    x: float
    y: float
    arm_a: float
    arm_b: float
    mass: float
    """The impulse that changes that speed by 1."""
    target: float
    """The speed to hold; along a normal, the least that is allowed."""
    impulse: float


class Constraint(Record):
    """A lasting contact between the members `a` and `b`."""

    a: Index
    b: Index
    pair: Index
    firm: bool
    """Whether it is with something static, and so has the last word."""
    normal: Axis
    friction: float
    rolling: float
    """The most impulse along the tangent, and about the contact, for each unit along the normal."""
    tangent: Axis
    roll: Axis
    direction: float
    """Its part of the conjugate-gradient direction."""
