"""Elementary functions made of + - * / and square roots alone, so that every platform gives the same bits.

IEEE 754 fixes the result of those five operations, but not that of a C library's `sin` or `exp`.
Each function here reduces its argument to a small range, where a Taylor series is cut off below
the last bit. All are within two units of the last place, but see `cos_sin`. None raises: as in
IEEE 754, an argument outside the domain gives NaN.
"""

import math

from carom.engine.core.kernel import helper, inlined, kernel
from carom.engine.core.lanes import WHOLE_QUAD, Quad, bits_of, lane_at, quad_of, where

# Constants as sums of parts, whose short leading ones can be multiplied by a small integer exactly
# (Cody and Waite).
_QUARTER_TURN_1 = float.fromhex("0x1.921fb544p+0")
_QUARTER_TURN_2 = float.fromhex("0x1.0b4611a6p-34")
_QUARTER_TURN_3 = float.fromhex("0x1.3198a2ep-69")
_QUARTER_TURN_4 = float.fromhex("0x1.b839a252049c1p-104")
_LN2_1 = float.fromhex("0x1.62e42fefa4p-1")
_LN2_2 = float.fromhex("-0x1.8432a1b0e2634p-43")
_ATAN_HALF_1 = float.fromhex("0x1.dac670561bb4fp-2")
_ATAN_HALF_2 = float.fromhex("0x1.a2b7f222f65e2p-56")

# A sum with this has no bits below the units.
WHOLE = 1.5 * (1 << 52)
# Veltkamp's factor, which keeps the leading 20 bits of a number.
_SPLIT = float((1 << 33) + 1)
# Up to this angle, what the last two parts of a quarter turn add is small enough for the series.
_FEW_TURNS = 1e4
# The series of sine and cosine hold up to a little over an eighth of a turn.
_EIGHTH_TURN = 0.786
# Beyond these, exp is infinite or 0, and expm1 has no trace of its 1, or nothing else.
_EXP_RANGE = 750.0
_EXPM1_RANGE = 40.0
# Between this and its inverse a square neither overflows nor loses bits.
_SAFE_SQUARE = 1e150


@kernel
def cos_sin(angle: float) -> tuple[float, float]:
    """The cosine and the sine.

    Beyond a million radians they may be off by a further 1e-36 of the angle, which shows only near a zero.
    Beyond 1e15 they are those of an angle within rounding.
    """
    if abs(angle) < _FEW_TURNS:
        cos, sin = _cos_sin_within_few_turns(quad_of(angle, angle, angle, angle))
    else:
        cos, sin = _cos_sin_beyond(angle)
    return lane_at(cos, 0), lane_at(sin, 0)


@inlined
def cos_sin_of_lanes(angles: Quad) -> tuple[Quad, Quad]:
    """The same bits, for four angles at the cost of one."""
    if bits_of(abs(angles) < _FEW_TURNS) == WHOLE_QUAD:
        return _cos_sin_within_few_turns(angles)
    return _cos_sin_of_each(angles)


@helper
def _cos_sin_of_each(angles: Quad) -> tuple[Quad, Quad]:
    p, q = cos_sin(lane_at(angles, 0)), cos_sin(lane_at(angles, 1))
    r, s = cos_sin(lane_at(angles, 2)), cos_sin(lane_at(angles, 3))
    return quad_of(p[0], q[0], r[0], s[0]), quad_of(p[1], q[1], r[1], s[1])


@inlined
def _cos_sin_within_few_turns(angles: Quad) -> tuple[Quad, Quad]:
    count = (angles * (2 / math.pi) + WHOLE) - WHOLE
    high, part = angles - count * _QUARTER_TURN_1, -count * _QUARTER_TURN_2
    x = high + part
    low = (high - (x - (x - high))) + (part - (x - high))  # As `two_sum`.
    return _cos_sin_of_parts(x, low - count * _QUARTER_TURN_3 - count * _QUARTER_TURN_4, count)


@helper
def _cos_sin_beyond(angle: float) -> tuple[Quad, Quad]:
    x, low, quarters, ones = angle, 0.0, 0, quad_of(1.0, 1.0, 1.0, 1.0)
    while abs(x) > _EIGHTH_TURN:
        x, low, taken = _take_quarter_turns(x, low)
        quarters += taken
    return _cos_sin_of_parts(x * ones, low * ones, float(quarters) * ones)


@inlined
def _cos_sin_of_parts(x: Quad, low: Quad, quarters: Quad) -> tuple[Quad, Quad]:
    """Of `x + low`, and a whole number of quarter turns."""
    z = x * x
    w = z * z
    odd = (1 / 120 - z * (1 / 5040)) + w * (1 / 362880 - z * (1 / 39916800))
    odd += w * w * (1 / 6227020800 - z * (1 / 1307674368000) + w * (1 / 355687428096000))
    even = (1 / 24 - z * (1 / 720)) + w * (1 / 40320 - z * (1 / 3628800))
    even += w * w * (1 / 479001600 - z * (1 / 87178291200) + w * (1 / 20922789888000))
    leading = 1.0 - 0.5 * z
    sin = x + (x * z * (z * odd - 1 / 6) + low * leading)
    cos = leading + (((1.0 - leading) - 0.5 * z) + (w * even - x * low))
    quarters -= 4.0 * ((0.25 * (quarters - 1.5) + WHOLE) - WHOLE)
    sign = where(quarters > 1.0, -1.0, 1.0)
    swap = quarters + (sign - 1.0)
    keep = 1.0 - swap
    return sign * (keep * cos - swap * sin), sign * (keep * sin + swap * cos)


@helper
def _take_quarter_turns(x: float, low: float) -> tuple[float, float, int]:
    """Take the nearest count of quarter turns with 20 bits from `x + low`. Return that count modulo 4 too."""
    if abs(x) > _SAFE_SQUARE:  # The split might overflow, and rounding spans many turns: any angle will do.
        x /= _SAFE_SQUARE
    count = x * (2 / math.pi)
    count = _nearest(count * _SPLIT - (count * _SPLIT - count))
    x, first = two_sum(x - count * _QUARTER_TURN_1, -count * _QUARTER_TURN_2)
    x, second = two_sum(x, -count * _QUARTER_TURN_3)
    x, low = two_sum(x, low + (first + second) - count * _QUARTER_TURN_4)
    return x, low, int(count - 4.0 * _nearest(0.25 * count))


@helper
def _nearest(x: float) -> float:
    return (x + WHOLE) - WHOLE


@helper
def two_sum(a: float, b: float) -> tuple[float, float]:
    """A sum and its rounding error (Knuth)."""
    total = a + b
    part = total - a
    return total, (a - (total - part)) + (b - part)


@kernel
def exp(x: float) -> float:
    rest, power = _split_exp(min(max(x, -_EXP_RANGE), _EXP_RANGE))
    return math.ldexp(1.0 + rest, power)


@kernel
def expm1(x: float) -> float:
    if abs(x) > _EXPM1_RANGE:
        return exp(x) - 1.0
    rest, power = _split_exp(x)
    scale = math.ldexp(1.0, power)
    return (scale - 1.0) + scale * rest


@inlined
def _split_exp(x: float) -> tuple[float, int]:
    """The m and the whole n for which exp(x) = (1 + m) 2^n."""
    power = _nearest(x * (1.0 / _LN2_1))
    high, low = x - power * _LN2_1, power * _LN2_2
    r = high - low
    z = r * r
    w = z * z
    series = (1 / 2 + r * (1 / 6)) + z * (1 / 24 + r * (1 / 120))
    later = (1 / 720 + r * (1 / 5040)) + z * (1 / 40320 + r * (1 / 362880))
    later += w * ((1 / 3628800 + r * (1 / 39916800)) + z * (1 / 479001600 + r * (1 / 6227020800)))
    return high + (z * (series + w * later) - low), int(power)


@kernel
def log(x: float) -> float:
    if not 0.0 < x < math.inf:
        return -math.inf if x == 0.0 else x if x > 0.0 else math.nan
    return _log_of_sum(x, 0.0)


@kernel
def log1p(x: float) -> float:
    total, error = two_sum(1.0, x)
    return _log_of_sum(total, error) if 0.0 < total < math.inf else log(total)


@helper
def _log_of_sum(x: float, low: float) -> float:
    """With x = (1 + f) 2^n and s = f / (2 + f): ln(1 + f) = 2 atanh(s) = f - s (f - 2 s^2 / 3 - ...)."""
    share, power = math.frexp(x)
    if share * share < 0.5:
        share, power = 2.0 * share, power - 1
    f = share - 1.0
    s = f / (2.0 + f)
    series = 0.0
    for n in range(21, 1, -2):
        series = s * s * (2.0 / n + series)
    return power * _LN2_1 + (f - (s * (f - series) - (power * _LN2_2 + low / x)))


@kernel
def cbrt(x: float) -> float:
    """The cube root of a number that is not negative: a step of Newton's method from exp(ln(x) / 3)."""
    root = exp(log(x) / 3.0)
    return root - (root - x / (root * root)) / 3.0 if 0.0 < root < math.inf else root


@kernel
def hypot(x: float, y: float) -> float:
    """The length of (x, y), also where its square would overflow or vanish."""
    larger = max(abs(x), abs(y))
    if 1.0 / _SAFE_SQUARE < larger < _SAFE_SQUARE:
        return math.sqrt(x * x + y * y)
    power = math.frexp(larger)[1]
    x, y = math.ldexp(x, -power), math.ldexp(y, -power)
    return math.ldexp(math.sqrt(x * x + y * y), power)


@kernel
def atan2(y: float, x: float) -> float:
    """The angle of a finite (x, y), from -pi to pi."""
    small, large = min(abs(x), abs(y)), max(abs(x), abs(y))
    angle = _atan(small / large) if large != 0.0 else 0.0
    if abs(y) > abs(x):
        angle = _QUARTER_TURN_1 + (_QUARTER_TURN_2 - math.copysign(angle, x))
    elif math.copysign(1.0, x) < 0.0:
        angle = 2.0 * _QUARTER_TURN_1 + (2.0 * _QUARTER_TURN_2 - angle)
    return math.copysign(angle, y) if x == x and y == y else math.nan


@helper
def _atan(t: float) -> float:
    """For t from 0 to 1, by atan(t) = atan(c) + atan((t - c) / (1 + c t)) with c = 0 or 1/2."""
    high = low = 0.0
    if t > 0.4:
        t, high, low = (2.0 * t - 1.0) / (2.0 + t), _ATAN_HALF_1, _ATAN_HALF_2
    series = 0.0
    for n in range(41, 1, -2):
        series = -t * t * (1.0 / n + series)
    return high + (t + (t * series + low))


@kernel
def acos(x: float) -> float:
    return atan2(math.sqrt((1.0 - x) * (1.0 + x)), x)


@kernel
def acosh(x: float) -> float:
    if x > _SAFE_SQUARE:
        return log(x) + (_LN2_1 + _LN2_2)
    return log1p(x - 1.0 + math.sqrt((x - 1.0) * (x + 1.0))) if x >= 1.0 else math.nan
