"""The textbook formulas of flight, in enough digits that 50 outlast their cancellation."""

import mpmath
import numpy as np

mp = mpmath.mp.clone()
mp.dps = 100

DRAG_RATES = [0.0, 1e-12, 1e-8, 1e-4, 0.05, 0.7, 6.0, 50.0, 1e4]


def exact(pair):
    return mp.mpc(*map(float, pair))


def pair(vector):
    return np.array([float(vector.real), float(vector.imag)])


def moved(velocity, t, *, gravity, drag_rate, wind):
    """The displacement: drift at the terminal velocity, and the excess over it dying away."""
    v, g, k, t = exact(velocity), exact(gravity), mp.mpf(drag_rate), mp.mpf(t)
    if k == 0:
        return v * t + g * t * t / 2
    terminal = exact(wind) + g / k
    return terminal * t + (v - terminal) * (1 - mp.exp(-k * t)) / k


def polar(size, angle):
    return float(size * np.cos(angle)), float(size * np.sin(angle))


def random_vector(rng, low, high):
    """In any direction, with a length that is even on a logarithmic scale."""
    return polar(low * (high / low) ** rng.random(), rng.uniform(-np.pi, np.pi))


def random_air(rng, drag_rate):
    return {
        "gravity": random_vector(rng, 5, 2000),
        "drag_rate": drag_rate,
        "wind": random_vector(rng, 1, 300),
    }
