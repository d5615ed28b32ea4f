"""Numbers in a form that is quick to read."""

_LENGTHS = (("m", 1.0), ("mm", 1e-3), ("µm", 1e-6), ("nm", 1e-9))


def length(metres: float) -> str:
    """Three digits in the unit that suits them, or a power of ten for what is only rounding error."""
    for unit, size in _LENGTHS:
        if abs(metres) >= 0.9995 * size:
            return f"{metres / size:.3g} {unit}"
    return f"{metres:.0e} m" if metres else "0 m"


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.0f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.1f} ms"
