"""When a gap closes, in one dimension."""

import math

from carom.engine.core.kernel import helper, inlined
from carom.engine.core.tolerances import GAP_ROUNDING, NEGLIGIBLE
from carom.engine.motion.path import decay
from carom.engine.motion.tolerances import FAR_FUTURE, MAX_SEARCH_STEPS


@inlined
def time_to_close(gap: float, rate: float, accel: float) -> float:
    """The first s at which `gap + rate s + accel s^2 / 2` falls through zero; infinity if never.

    Of the two forms of the root, each case takes the one whose terms add rather than cancel.
    """
    if rate >= 0.0 and accel >= -NEGLIGIBLE:
        return math.inf
    discriminant = rate * rate - 2.0 * accel * gap
    if discriminant < 0.0:
        return math.inf
    if rate < 0.0:
        return 2.0 * gap / (math.sqrt(discriminant) - rate)
    return (rate + math.sqrt(discriminant)) / -accel


@inlined
def least_acceleration(first: float, first_k: float, second: float, second_k: float) -> float:
    """A lower bound, for all later times, on the sum of two accelerations that fade at their rates k."""
    if first_k == second_k:
        first, second = first + second, 0.0
    if first_k > 0.0 and first > 0.0:
        first = 0.0
    if second_k > 0.0 and second > 0.0:
        second = 0.0
    return first + second


@helper
def time_to_zero(gap: float, rate: float, a: float, k: float, other_rate: float, other_k: float) -> float:
    """When a gap that is not negative falls to zero; infinity if never, and 0 if that cannot be told.

    Two motions change it: one from `rate` under `v' = a - k v`, and one from `other_rate` that
    fades at `other_k`. Each step goes as far as a parabola below the gap allows, so no root is
    passed over, and near one this is Newton's method.
    """
    s = 0.0
    for _ in range(MAX_SEARCH_STEPS):
        fade, f1, f2 = decay(k, s)
        other_fade, other_f1, _ = decay(other_k, s)
        left = gap + rate * f1 + a * f2 + other_rate * other_f1
        speed = rate * fade + a * f1 + other_rate * other_fade
        rounding = GAP_ROUNDING * (gap + abs(rate * f1) + abs(a * f2) + abs(other_rate * other_f1))
        least = least_acceleration((a - k * rate) * fade, k, -other_k * other_rate * other_fade, other_k)
        step = time_to_close(max(left, 0.0), speed, least)
        s += step
        if step == 0.0 or (left <= rounding and speed < 0.0):
            return s
        if s > FAR_FUTURE:
            return math.inf
    return 0.0
