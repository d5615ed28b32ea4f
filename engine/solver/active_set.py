"""The primal-dual active set method (Hintermueller, Ito and Kunisch, 2002), with Coulomb's friction.

It guesses which rows are at a bound, solves for that, and mends the guess by the result. From the last tick's
impulses that takes a step or two. From further away it may cycle.
"""

from carom.engine.core.kernel import helper, inlined
from carom.engine.solver.factorisation import factorise
from carom.engine.solver.newton import find_step, take_step, unbounded
from carom.engine.solver.rows import Constraints, Row
from carom.engine.solver.tolerances import FEW_GUESSES, MOST_GUESSES, MOST_SETBACKS, SETTLED


@helper
def settle(island: Constraints, is_factorised: bool) -> bool:
    """Start from each row's `bound`. If this returns True, each `guess` is the impulse that balances.

    It gives up after a few steps that change no fewer rows than an earlier one (Judice and Pires, 1994).
    """
    fewest, setbacks = island.extent.count + 1, 0
    for step in range(MOST_GUESSES):
        island.extent.has_searched |= step == FEW_GUESSES
        _linearise(island)
        if step or not is_factorised:
            factorise(island)
        find_step(island)
        take_step(island, 1.0)
        changes = _revise_bounds(island)
        setbacks, fewest = setbacks + (changes >= fewest), min(changes, fewest)
        if changes == 0 or setbacks > MOST_SETBACKS:
            return changes == 0
    return False


@inlined
def _linearise(island: Constraints) -> None:
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        trial.slope, trial.slip = 0.0 if row.bound else trial.stiffness, row.bound * row.friction
        if row.bound == 0:
            trial.guess = unbounded(row, trial)
        elif row.friction > 0.0:
            trial.guess = trial.slip * _pressure(island, row)
        else:
            trial.guess = row.least if row.bound < 0 else row.most


@inlined
def _pressure(island: Constraints, row: Row) -> float:
    second = island.trials[row.last_leader].guess if row.last_leader > row.leader else 0.0
    return island.trials[row.leader].guess + second


@inlined
def _revise_bounds(island: Constraints) -> int:
    """Count the rows that reach or leave a bound. One that is out by mere rounding stays as it is."""
    changes, rounding = 0, (SETTLED * island.extent.scale) ** 2
    for i in range(island.extent.count):
        row, trial = island.rows[i], island.trials[i]
        least, most, wanted = row.least, row.most, unbounded(row, trial)
        if row.friction > 0.0:
            most = row.friction * _pressure(island, row)
            least = -most
        allowed = min(max(wanted, least), most)
        if row.bound == 0:
            trial.guess = allowed
            if (wanted - allowed) ** 2 > rounding * row.mass:
                row.bound, changes = 1 if wanted > allowed else -1, changes + 1
            continue
        was_open, limit = row.friction > 0.0 and trial.guess == 0.0, least if row.bound < 0 else most
        trial.guess = limit
        if allowed != limit and (wanted - limit) ** 2 * row.mass > rounding * trial.stiffness**2:
            # Friction that has turned a slip round can probably hold. A contact that closes slips at first.
            row.bound = (1 if wanted > 0.0 else -1) if was_open else 0
            trial.guess, changes = allowed, changes + 1
    return changes
