"""The areas, fluids and point gravities of a world, as kernels read them."""

from carom.engine.core.records import Bundle, Index, Record, Table
from carom.engine.geometry.convex import Collider
from carom.engine.geometry.grid import Grid, Proxy
from carom.engine.geometry.immersion import Clipper
from carom.engine.motion.forces import Forces
from carom.engine.motion.orbits import Field
from carom.engine.motion.path import Path

# The kinds of zone.
AREA = 0
FLUID = 1
REACH = 2  # The disc in which a source pulls.

EVERY_LAYER = 1 << 32
"""A layer that all bodies are on, whatever their Layers say."""


class Carrier(Record):
    """Where a place is in the world's own scene."""

    entity: Index
    body: Index
    """Their slots, which differ for a part."""
    moves: bool


class Zone(Record):
    """A convex part of a place, at whose boundary the forces change."""

    id: int
    kind: Index
    carrier: Carrier
    has_gravity: bool
    has_wind: bool
    gravity_x: float
    gravity_y: float
    wind_x: float
    wind_y: float
    """For a fluid, its flow."""
    drag_rate: float
    deceleration: float
    priority: float
    density: float
    collider: Collider


class Source(Record):
    """A PointGravity."""

    carrier: Carrier
    zone: Index
    """That of its reach, or NONE."""
    x: float
    y: float
    """From its carrier's path, in that body's axes. A static body's path is at the origin."""
    strength: float
    falloff: float
    min_distance: float


class Medium(Record):
    """What places did to a body when it last felt them, beyond what its Forces have."""

    is_pulled: bool
    is_stepped: bool
    """Only the solver can move it: it is at a fluid, is a source, or is pulled by one that can move."""
    is_driven: bool
    """Such a fluid or source is on the move, so it must not sleep."""
    steady_x: float
    steady_y: float
    pull_x: float
    pull_y: float
    """The steady acceleration without the sources, and theirs."""
    lift: float
    """The size of the acceleration that fluids add."""
    gravity_x: float
    gravity_y: float
    has_gravity: bool
    """The gravity that says which way is down, and whether a place has a say in it."""


class Sampling(Record):
    moving_zones: int
    """The first so many are not in the grid."""
    # These mean nothing between two events.
    carried: Path
    """That of the place last located."""
    bounds: Proxy
    clipper: Clipper
    forces: Forces
    medium: Medium


class Environment(Bundle):
    """It follows from the columns alone, is made anew when a place is written, and serves predictions too."""

    zones: Table[Zone]
    """The moving ones, then the static ones, each in order of id."""
    grid: Grid
    """It has an entry with the layers of each zone."""
    sources: Table[Source]
    """In order of id."""
    sampling: Sampling
    found: Table[Index]
    field: Field
