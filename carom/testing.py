"""Tells whether a system is right: a conformance suite, and a comparison with other systems."""

from carom.systems.testing.comparison import Comparison, Parting, Run
from carom.systems.testing.conformance import Conformance, check_system
from carom.systems.testing.lockstep import cross_check

__all__ = ["Comparison", "Conformance", "Parting", "Run", "check_system", "cross_check"]
