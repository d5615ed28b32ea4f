"""An interior point method (Mehrotra, 1992), for when no guess of the active rows is near.

Each bound of a row has a slack, the impulse that is left before it, and a price, the speed that the row lacks
because of it. In the solution one of the two is 0. Here both stay positive, and their products shrink
together. That takes some fifteen steps, however many rows have to open or close.

With Coulomb's friction that path may fold back. The steps then get short, and from there on friction's bounds
follow the pressures only between steps, which leaps the fold. At last they stay, and the problem is convex.
"""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.factorisation import factorise
from carom.engine.solver.newton import find_step, mass_ratio, start_from_saved, take_step, unbounded
from carom.engine.solver.rows import Constraints, Row, Side
from carom.engine.solver.tolerances import (
    COMPLEMENTARY,
    FRICTION_STEPS,
    MOST_STEPS,
    SHORT_STEP,
    SHORT_STEPS,
    TO_BOUNDARY,
)


@helper
def search(island: Constraints) -> bool:
    """Find each trial's `impulse` and each row's `bound`, and tell whether that has converged."""
    start_from_saved(island)
    sides, short_steps = _start(island), 0
    for step in range(MOST_STEPS):
        is_coupled = short_steps < SHORT_STEPS and step < FRICTION_STEPS
        if not is_coupled and step < FRICTION_STEPS:
            _follow_pressures(island)
        products = _linearise(island, is_coupled)
        if products <= sides * (COMPLEMENTARY * island.extent.scale) ** 2:
            _read_bounds(island)
            return _work_of_rows(island) <= island.extent.scale**2
        factorise(island)
        # A first step aims for products of 0. The shorter it is, the more the second one evens them out.
        share = min(_aim(island, 0.0, 0.0, is_coupled), 1.0)
        product = (1.0 - share) ** 2 * (1.0 - share) * products / sides
        share = min(TO_BOUNDARY * _aim(island, product, share, is_coupled), 1.0)
        _advance(island, share)
        short_steps += share < SHORT_STEP
    return False


@inlined
def _start(island: Constraints) -> int:
    """From the last impulses, but well within the bounds. Returns how many of those there are."""
    sides = 0
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        speed = island.extent.scale / math.sqrt(row.mass)
        least, most, margin = row.least, row.most, speed * row.mass * math.sqrt(mass_ratio(island, row))
        if row.friction > 0.0:
            most = _most_friction(island, row)
            least = -most
        inset = min(margin, 0.5 * (most - least)) if trial.stiffness > 0.0 else 0.0
        trial.impulse = min(max(row.impulse, least + inset), most - inset)
        trial.is_fixed, price = inset == 0.0, speed if inset > 0.0 else 0.0
        sides += _start_side(
            trial.lower, max(trial.impulse - least, inset), price, abs(trial.impulse) + margin
        )
        sides += _start_side(
            trial.upper, max(most - trial.impulse, inset), price, abs(trial.impulse) + margin
        )
    return sides


@inlined
def _start_side(side: Side, slack: float, price: float, near: float) -> int:
    """A bound that is not near starts at a lower price. One that is missing has none."""
    side.price = price * min(near / slack, 1.0)
    side.slack = slack if side.price > 0.0 else 1.0
    side.slack_step = side.price_step = 0.0
    return int(side.price > 0.0)


@inlined
def _most_friction(island: Constraints, row: Row) -> float:
    second = island.trials[row.last_leader].impulse if row.last_leader > row.leader else 0.0
    return row.friction * (island.trials[row.leader].impulse + second)


@inlined
def _pressure_step(island: Constraints, row: Row) -> float:
    second = island.trials[row.last_leader].step if row.last_leader > row.leader else 0.0
    return island.trials[row.leader].step + second


@inlined
def _follow_pressures(island: Constraints) -> None:
    """Friction keeps its place between its bounds."""
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        if row.friction > 0.0 and not trial.is_fixed:
            ratio = 2.0 * _most_friction(island, row) / (trial.lower.slack + trial.upper.slack)
            trial.impulse *= ratio
            trial.lower.slack *= ratio
            trial.upper.slack *= ratio


@inlined
def _linearise(island: Constraints, is_coupled: bool) -> float:
    """Each bound is a spring in series with the row's damper. Returns the sum of the products."""
    products = 0.0
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        below, above = trial.lower.price / trial.lower.slack, trial.upper.price / trial.upper.slack
        trial.slope = 0.0 if trial.is_fixed else trial.stiffness / (1.0 + trial.stiffness * (below + above))
        trial.slip = trial.slope * row.friction * (above - below) if is_coupled else 0.0
        products += trial.lower.slack * trial.lower.price + trial.upper.slack * trial.upper.price
    return products


@helper
def _aim(island: Constraints, product: float, trust: float, is_coupled: bool) -> float:
    """Find the step to a product, and return the share of it that would use up a slack or a price.

    The product of the two parts of the last step is allowed for, as far as that is trusted.
    """
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        lacking = _aim_side(trial.lower, product, trust) - _aim_side(trial.upper, product, trust)
        lacking += 0.0 if trial.is_fixed else (unbounded(row, trial) - trial.impulse) / trial.stiffness
        trial.step = trial.slope * lacking
        if trial.slip != 0.0:
            trial.step += trial.slip * _pressure_step(island, row)
        trial.guess = trial.impulse + trial.step
    find_step(island)
    loss = 0.0
    for i in range(island.extent.count):
        row, trial, rise = island.rows[i], island.trials[i], 0.0
        trial.step -= trial.slope * row.change
        if is_coupled and row.friction > 0.0:
            for leader in range(row.leader, row.last_leader + 1):
                trial.step -= trial.slip * island.trials[leader].slope * island.rows[leader].change
            rise = row.friction * _pressure_step(island, row)
        loss = max(loss, _end_step(trial.lower, rise + trial.step), _end_step(trial.upper, rise - trial.step))
    return 1.0 / loss


@inlined
def _aim_side(side: Side, product: float, trust: float) -> float:
    """Return the price that it would have if its slack stayed."""
    if side.price == 0.0:
        return 0.0
    price = (product - trust * side.slack_step * side.price_step) / side.slack
    side.price_step = price - side.price
    return price


@inlined
def _end_step(side: Side, slack_step: float) -> float:
    """Return the greater share that the step takes of its slack and of its price."""
    if side.price == 0.0:
        return 0.0
    gain = slack_step / side.slack
    side.slack_step, side.price_step = slack_step, side.price_step - gain * side.price
    return max(-gain, -side.price_step / side.price)


@inlined
def _advance(island: Constraints, share: float) -> None:
    take_step(island, share)
    for i in range(island.extent.count):
        trial = island.trials[i]
        trial.impulse += share * trial.step
        for side in (trial.lower, trial.upper):
            side.slack += share * side.slack_step
            side.price += share * side.price_step


@inlined
def _work_of_rows(island: Constraints) -> float:
    """The work that they do beyond their dampers'. A solution has none: no contact pushes as it parts.

    Small products imply that only while each slack fits its impulse. A path that strays may lose that.
    """
    work = 0.0
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        if not trial.is_fixed:
            excess = (trial.impulse - unbounded(row, trial)) / trial.stiffness
            work += (trial.impulse - min(max(0.0, row.least), row.most)) * excess
    return work


@inlined
def _read_bounds(island: Constraints) -> None:
    """A row is at a bound whose price outweighs its slack, and then gets just that impulse."""
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        below, above = trial.lower.price / trial.lower.slack, trial.upper.price / trial.upper.slack
        if max(below, above) * row.mass > 1.0:
            row.bound = -1 if below > above else 1
            trial.impulse += -trial.lower.slack if below > above else trial.upper.slack
        elif not trial.is_fixed:
            row.bound = 0
