"""The safe time step and frame rate."""

import math

import numpy as np
import pytest

from carom import ballistics

pytestmark = pytest.mark.filterwarnings("error")


def test_a_faster_or_smaller_ball_needs_a_shorter_step():
    assert ballistics.safe_time_step(600, 10) == 1 / 120
    assert ballistics.safe_frame_rate([600, 1200, 600], [10, 10, 5]).tolist() == [120, 240, 240]


def test_a_ball_that_never_moves_needs_no_steps():
    assert ballistics.safe_time_step(0, 10) == math.inf
    assert ballistics.safe_frame_rate(0, 10) == 0
    assert ballistics.safe_frame_rate([0, 5], 10).tolist() == [0, 1]


def test_a_safe_step_of_euler_moves_an_accelerating_ball_by_half_its_radius():
    speed = np.array([0, 1e-9, 3, 1e9])
    h = ballistics.safe_time_step(speed, 10, acceleration=900)
    assert (speed + 900 * h) * h == pytest.approx(5, rel=1e-15)
