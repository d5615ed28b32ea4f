"""Finds friction's bounds, which depend on the impulses that they help to decide.

The direct solve takes them from its last result, again and again. Where friction itself raises the pressure,
as at a ladder's foot or under a wedge, each round gains but little, and a heavy load would creep. The
rises are then a geometric series, whose sum can be taken at once (Aitken, 1926).
"""

import math

from carom.engine.core.kernel import helper
from carom.engine.solver.rows import Constraints, bound_friction
from carom.engine.solver.tolerances import ALIGNED, LONGEST_LEAP


@helper
def renew_bounds(island: Constraints) -> tuple[float, float]:
    """Return the greatest rise of a bound that is reached, as the root of an energy, and the series' ratio.

    That is 0 unless the rises are in proportion to the last ones.
    """
    greatest = earlier = later = product = 0.0
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.friction > 0.0:
            most, last = row.most, row.rise
            bound_friction(island.rows, row, 0)
            row.rise = row.most - most if row.bound or abs(row.impulse) > row.most else 0.0
            square = row.rise * row.rise / row.mass
            greatest, later = max(greatest, square), later + square
            earlier, product = earlier + last * last / row.mass, product + last * row.rise / row.mass
    is_series = product * product > ALIGNED * ALIGNED * earlier * later
    return math.sqrt(greatest), product / earlier if is_series else 0.0


@helper
def extrapolate_bounds(island: Constraints, ratio: float) -> None:
    """Add the rest of the series to the bounds, and start a new one."""
    rest = 1.0 / max(1.0 - ratio, 1.0 / LONGEST_LEAP) - 1.0
    for i in range(island.extent.count):
        row = island.rows[i]
        if row.friction > 0.0:
            row.most = max(row.most + rest * row.rise, 0.0)
            row.least, row.rise = -row.most, 0.0
