"""The limits that Python enforces around a step. Those that kernels know are among the tolerances."""

# Three centuries, after which the clock still tells apart two microseconds. Much later a
# tick or a spring's step would be lost in its rounding.
MAX_TIME = 1e10
# Events that one step may store, at 80 bytes each.
MAX_EVENTS = 5_000_000
