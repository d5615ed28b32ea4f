"""Roots of functions whose roots are known."""

import math

import numpy as np
import pytest

from carom.engine.ballistics.search import all_roots, rising_root, root_between

PLACES = np.linspace(0, 10, 21)


@pytest.mark.parametrize("root", [1e-200, 1e-9, 0.3, 7e11])
@pytest.mark.parametrize("shape", [math.log, math.cbrt, lambda x: float(x >= 1)])
def test_a_rising_root_is_found_to_rounding_from_any_guess(root, shape):
    level = 0.5 if shape(2) == 1 else shape(1)
    assert rising_root(lambda x: shape(x / root) - level, 1) == pytest.approx(root, rel=2e-15, abs=0)


def test_a_function_that_stays_negative_has_its_root_at_infinity():
    assert rising_root(lambda x: -1 / x, 1) == math.inf


def test_a_smooth_root_takes_far_fewer_steps_than_halving():
    calls = []
    assert root_between(lambda x: calls.append(x) or math.cos(x), 0, 3) == pytest.approx(
        math.pi / 2, abs=1e-15
    )
    assert len(calls) < 15


@pytest.mark.parametrize("sign", [1, -1])
def test_roots_that_hide_between_two_samples(sign):
    roots = [1.2, 4.1, 4.1 + 1e-7, 7.7, 7.8]
    found = all_roots(lambda x: sign * math.prod(x - root for root in roots), PLACES)
    assert [first for first, _ in found] == pytest.approx(roots, rel=1e-14)


def test_a_dip_that_stops_short_has_no_root():
    assert all_roots(lambda x: (x - 4.1) ** 2 + 1e-15, PLACES) == []


def test_a_stretch_of_zeros_is_one_root():
    assert all_roots(lambda x: x - np.clip(x, 2, 4), PLACES) == [(2, 4)]
