"""How a body has to start, against the schoolbook and against flights in mpmath."""

import math

import numpy as np
import pytest
from scipy.optimize import brentq, minimize_scalar

from carom import ballistics
from tests.engine.ballistics.oracle import (
    DRAG_RATES,
    exact,
    moved,
    mp,
    pair,
    polar,
    random_air,
    random_vector,
)

pytestmark = pytest.mark.filterwarnings("error")

EARTH = {"gravity": (0, -10)}


@pytest.mark.parametrize("k", DRAG_RATES)
def test_each_way_of_aiming_recovers_a_flight(k):
    rng = np.random.default_rng(4)
    for _ in range(40):
        air, start = random_air(rng, k), random_vector(rng, 1, 10)
        speed, angle, seconds = 10 ** rng.uniform(1.5, 3), rng.uniform(-3, 3), 10 ** rng.uniform(-1, 0.7)
        target = pair(exact(start) + moved(polar(speed, angle), seconds, **air))
        velocity = ballistics.velocity_to_reach(start, target, seconds, **air)
        assert velocity == pytest.approx(polar(speed, angle), abs=1e-9 * speed)
        assert ballistics.speed_to_reach(start, target, angle, **air) == pytest.approx(speed, rel=1e-9)
        angles = ballistics.angles_to_reach(start, target, speed, **air)
        assert min(abs(found - angle) for found in angles) < 1e-9


@pytest.mark.parametrize("share", [1e-6, 0.5, 0.99, 1 - 1e-8, 1 - 1e-12])
def test_the_two_angles_for_a_level_range(share):
    # The range is speed^2 sin(2 angle) / g.
    direct = float(mp.asin(mp.mpf(40 * share) / 40) / 2)
    assert ballistics.angles_to_reach((0, 0), (40 * share, 0), 20, **EARTH) == pytest.approx(
        (direct, math.pi / 2 - direct), abs=1e-15 / math.sqrt(1 - share)
    )


def test_the_greatest_range_has_one_angle_and_beyond_it_there_is_none():
    direct, lob = ballistics.angles_to_reach((0, 0), (40, 0), 20, **EARTH)
    assert direct == lob == pytest.approx(math.pi / 4, abs=1e-15)
    assert np.isnan(ballistics.angles_to_reach((0, 0), (40 + 1e-11, 0), 20, **EARTH)).all()


@pytest.mark.parametrize("k", DRAG_RATES[:-1])
def test_the_edge_of_reach_under_drag_and_wind(k):
    air = {"gravity": (0, -10), "drag_rate": k, "wind": (-0.1, 0)}

    def level_range(angle):
        velocity = polar(20, angle)
        seconds = brentq(lambda t: float(moved(velocity, t, **air).imag), 1e-6, 10, xtol=1e-15)
        return float(moved(velocity, seconds, **air).real)

    best = minimize_scalar(lambda a: -level_range(a), bounds=(0.01, 1), options={"xatol": 1e-9})
    direct, lob = ballistics.angles_to_reach((0, 0), (-best.fun * (1 - 1e-10), 0), 20, **air)
    assert direct < best.x < lob < direct + 1e-4
    assert np.isnan(ballistics.angles_to_reach((0, 0), (-best.fun * (1 + 1e-10), 0), 20, **air)).all()


def test_without_any_pull_the_only_way_is_straight():
    air = {"gravity": (0, 0), "drag_rate": 2}
    assert ballistics.angles_to_reach((0, 0), (3, 4), 10.1, **air) == pytest.approx([math.atan2(4, 3)] * 2)
    assert np.isnan(ballistics.angles_to_reach((0, 0), (3, 4), 9.9, **air)).all()


def test_a_shot_at_its_own_start_goes_straight_up():
    assert ballistics.angles_to_reach((1, 2), (1, 2), 20, **EARTH) == (math.pi / 2, math.pi / 2)


def test_the_speed_for_an_angle():
    assert ballistics.speed_to_reach((0, 0), (40, 0), math.pi / 4, **EARTH) == pytest.approx(20, rel=1e-15)
    assert ballistics.speed_to_reach((0, 0), (0, -5), 1, **EARTH) == pytest.approx(0, abs=1e-14)
    above_on_and_behind = [(10, 11), (10, 10), (-10, -20)]
    assert np.isnan(ballistics.speed_to_reach((0, 0), above_on_and_behind, math.pi / 4, **EARTH)).all()


def test_along_the_pull_the_speed_is_the_least_that_will_do():
    up, down = math.pi / 2, -math.pi / 2
    assert ballistics.speed_to_reach((0, 0), (0, 20), up, **EARTH) == pytest.approx(20, rel=1e-15)
    assert ballistics.speed_to_reach((0, 0), (0, -20), [up, down], **EARTH).tolist() == [0, 0]
    assert np.isnan(ballistics.speed_to_reach((0, 0), [(0, 20), (1, 20)], [down, up], **EARTH)).all()
    assert ballistics.speed_to_reach((0, 0), (5, 0), 0, gravity=(0, 0), drag_rate=2) == 10
    # Thrown up at v, a body rises by v / k - g ln(1 + k v / g) / k^2.
    height = 30 / 2 - 10 * math.log(7) / 4
    assert ballistics.speed_to_reach((0, 0), (0, height), up, drag_rate=2, **EARTH) == pytest.approx(
        30, rel=1e-14
    )
