"""The systems that a demo can run under, by their names on the command line."""

from collections.abc import Callable
from dataclasses import dataclass

from carom import EulerSystem, ExactSystem, PymunkSystem, SpringContactSystem, System
from carom.demos import palette


@dataclass(frozen=True)
class Choice:
    label: str
    color: palette.Color
    make: Callable[[], System]
    method: str


SYSTEMS = {
    "euler": Choice("Euler", palette.AMBER, EulerSystem, "Small equal steps, with impulses at contacts"),
    "exact": Choice("Exact", palette.TEAL, ExactSystem, "Closed-form arcs and exact times of impact"),
    "spring": Choice("Spring", palette.ROSE, SpringContactSystem, "Soft contacts, by adaptive Runge-Kutta"),
    "pymunk": Choice("Pymunk", palette.BLUE, PymunkSystem, "The same world in Pymunk, as a reference"),
}
