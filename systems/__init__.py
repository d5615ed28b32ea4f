"""The systems that move a world."""

from carom.systems.euler import EulerSystem
from carom.systems.exact import ExactSystem
from carom.systems.integrator import FreeBodies, Integrator
from carom.systems.pymunk import PymunkSystem
from carom.systems.spring import SpringContactSystem

__all__ = ["EulerSystem", "ExactSystem", "FreeBodies", "Integrator", "PymunkSystem", "SpringContactSystem"]
