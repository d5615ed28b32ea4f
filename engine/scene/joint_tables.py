"""The records of joints."""

from typing import Annotated

import numpy as np

from carom.engine.core.records import Index, Record, Table

# The kinds of joint.
DISTANCE = 0
HINGE = 1
SLIDER = 2
DRAG = 3
WHEEL = 4
GEAR = 5
PULLEY = 6

ROWS_PER_JOINT = 6
# The roles of its rows.
FIRST, SECOND, LOW, HIGH, MOTOR, SPRING = range(ROWS_PER_JOINT)

TwoLinks = Annotated[Table[int], (np.int32, 2)]


class JointSpec(Record):
    """What a joint is. Points are from the bodies' origins, in their own axes; for NONE, in the world's."""

    id: int
    slot: Index
    """That of its own entity; NONE in a prediction."""
    kind: Index
    a: Index
    b: Index
    collide: bool
    only_pulls: bool
    winds: bool
    """Whether its motor changes the length."""
    a_x: float
    a_y: float
    b_x: float
    b_y: float
    axis_x: float
    axis_y: float
    angle: float
    """That of a against b from which a hinge counts, and which a slider keeps."""
    low: float
    high: float
    """The range of its free coordinate."""
    stiffness: float
    damping: float
    """Of an elastic length."""
    target: float
    frequency: float
    damping_ratio: float
    spring_force: float
    """Of a servo, a wheel's spring or a drag. The frequency is in radians a second, and 0 without one."""
    speed: float
    max_force: float
    """Of a motor."""
    ratio: float
    over_a_x: float
    over_a_y: float
    over_b_x: float
    over_b_y: float
    strength: float
    torque_strength: float


class Joint(Record):
    spec: JointSpec
    next: TwoLinks
    """The next link in the list of a, and in that of b: see Edge."""
    stamp: int
    loads: Annotated[Table[float], (np.float64, ROWS_PER_JOINT)]
    """The last force along each of its rows."""
    force_x: float
    force_y: float
    torque: float
    x: float
    y: float
    """Where it holds a."""
    low: float
    high: float
    """The range that it keeps now. After a write this moves to that of the spec, and so does work."""
    pace: float
    written: float
    """How fast it moves, and when the spec's range last changed."""


class JointBreak(Record):
    """The break of a joint."""

    joint: int
    slot: int
    time: float
    x: float
    y: float
    force: float
    torque: float
