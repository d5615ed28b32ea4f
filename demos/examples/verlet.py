"""An integrator: velocity Verlet."""

from numpy.typing import ArrayLike

from carom import FreeBodies, Integrator


class VerletSystem(Integrator):
    def advance(self, bodies: FreeBodies, h: float) -> tuple[ArrayLike, ArrayLike]:
        before = bodies.acceleration(bodies.velocity)
        # Drag depends on the velocity at the end, for which Euler's guess is good enough.
        after = bodies.acceleration(bodies.velocity + before * h)
        position = bodies.position + bodies.velocity * h + before * h**2 / 2
        return position, bodies.velocity + (before + after) * h / 2
