"""The rows that describe two bodies near each other."""

from carom.engine.core.records import Bundle, Index, Record, Table
from carom.engine.geometry.manifold import Manifold


class Pair(Record, whole_lines=True):
    """A ball or a collider of `a`, and one of `b`, whose fat bounds overlap.

    A ball is `a` unless both are. Of two balls or two compounds, the one with the lower id is.
    """

    index: Index
    a: Index
    b: Index
    own: Index
    collider: Index
    """The collider of a and that of b: POINT for a ball."""
    held: bool
    """A solver or a slide keeps the two apart, so they need no impacts."""
    touching: bool
    """Their last impact had no rebound, and they have not parted."""
    reported: bool
    """The world has heard that they touch, and has yet to hear that they part. No motion depends on this."""
    sensor: bool
    inside: bool
    """They overlap without pushing: one is a sensor, or the ball is on its way through."""
    displaced: bool
    """They were put or crushed into each other, and are being parted without gaining speed."""
    burdened: bool
    """The direct solve holds them for the sake of a heavy body's weight."""
    nearby: Index
    """Its row of Scene.nearby, or 0."""
    stands: Index
    """Bit 0 is set if a is a character that stands on b here, and bit 1 the other way round."""
    blow: Index
    """Its row of Scene.blows, or 0."""
    origin: Index
    """In a prediction, its index in the real scene."""
    feature: Index
    """What the normal belongs to: THEIR_FACE, OUR_FACE or CORNERS."""
    room: float
    """For a ball on a face: the way to its nearer end."""
    gap: float
    nx: float
    ny: float
    """From b to a. These, the three above and the three below are as of the last `update_manifold`."""
    vx: float
    vy: float
    """The velocity of b where they touch, apart from a ball's spin."""
    frame_acceleration: float
    """What the turning of a kinematic b adds to the gap's acceleration."""
    force: float
    friction_force: float
    rolling_torque: float
    """While the soft step holds the pair, its forces are there, and these are as of the last manifold."""
    distance: float
    """The two are at least this far apart."""
    hit_time: float
    hit_speed: float
    hit_impulse: float
    """Of an impact that the soft step takes in this tick. The speed is 0 if there is none to log."""
    last_load: float
    """In the direct solve: its normal force in the tick before."""
    load: float
    load_since: float
    load_until: float
    """Outside the soft step: its normal force, since when that is not booked, and the end of its tick."""
    # Only if a is a non-circular body:
    touch: Manifold
    middle: float
    """Where along the tangent they touch: at the deeper point, or midway if both are near."""
    second_force: float
    """The part of the force that is at the second point."""


class Edge(Record):
    """A pair in the list of one of its bodies. Its row, a link, is 2 * pair + side; 0 ends a list.

    These lie apart from the pairs, so that a walk along a list stays in the cache.
    """

    other: Index
    collider: Index
    """The slot and the collider at its far end."""
    next: Index
    previous: Index


class Blow(Record):
    """A dead impact of a pair that already touches. It may take some ticks, and is logged when it is over."""

    pair: int
    speed: float
    impulse: float
    base: float
    """The force that the pair bore before."""
    along: float
    """As a Pair's `middle`."""


class Nearby(Record):
    """A pair of a solver's body that the soft step does not hold, and how it stood when it was measured.

    Until the two have used up their distance along that normal, nothing more need be known of it.
    """

    a: Index
    b: Index
    """As the solver numbers them."""
    pair: Index
    foreign: bool
    """Whether either moves, and is not the solver's."""
    distance: float
    """Less the way from b to a along the normal. Minus infinity if the next tick is to measure it anyway."""
    reach: float
    """The distance at which it could become a contact."""
    nx: float
    ny: float
    angle_a: float
    angle_b: float
    swing_a: float
    swing_b: float
    radius: float
    """If b is kinematic and turns, so does the normal, and this is at least the way from b to a. Else 0."""
    dx: float
    dy: float
    """That way."""


class Neighbours(Bundle):
    """What would be pairs, if their bodies' discs met. Lanes read eight at once."""

    a: Table[int]
    b: Table[int]
    own: Table[Index]
    collider: Table[Index]
    renewed: Table[int]
    """The later of those of the two discs. A row has lapsed once that is no longer so."""
