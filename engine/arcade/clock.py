"""Turns frames of any length into whole steps."""

from carom.components.rules import NON_NEGATIVE, POSITIVE

# A frame that falls short of a step by this share has done so by rounding.
_ROUNDING = 1e-9


class Clock:
    """Saves up frame time. Arcade's own fixed clock never drops a backlog, so a hitch would snowball."""

    def __init__(self, fixed_step: float | None, max_frame: float) -> None:
        self._fixed_step = None if fixed_step is None else POSITIVE.check("fixed_step", fixed_step)
        self._max_frame = POSITIVE.check("max_frame", max_frame)
        self._saved = 0.0

    @property
    def fraction(self) -> float:
        """How far between the last two steps sprites are drawn."""
        return 1.0 if self._fixed_step is None else max(self._saved, 0.0)

    def steps_in(self, dt: float) -> tuple[int, float]:
        """How many steps a frame of `dt` seconds completes, and their length."""
        dt = min(NON_NEGATIVE.check("dt", dt), self._max_frame)
        if self._fixed_step is None:
            return 1, dt
        self._saved += dt / self._fixed_step
        count = int(self._saved + _ROUNDING)
        self._saved -= count
        return count, self._fixed_step
